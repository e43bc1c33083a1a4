"""Cases and known mistakes for exercise 09."""

from itertools import combinations
from math import factorial

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.inspection import partial_dependence

import course_lib
from course_lib import datasets
from course_lib.classroom.exercises import ALGORITHMS, EXPLAINERS, Case, Checks, Code, Part, at_most

checks = Checks(__file__)

PRODUCT = Code("lambda X: X[:, 0] * X[:, 1] ** 2")


def black_box(rng):
    a, b, c = rng.integers(2, 9, size=3)
    return Code(
        f"lambda X: {a} * X[:, 0] * X[:, 1] ** 2 + {b} * np.maximum(X[:, 2] * {c}, X[:, 0])"
    )


def curve_and_table(dependence_curve, predict, X, feature, grid):
    """Your function is called once, and X is then compared with a copy made before."""
    before = X.copy()
    curve = dependence_curve(predict, X, feature, grid)
    return {"curve": curve, "X is unchanged": np.array_equal(X, before)}


INTEGERS = "an X of integers"
CARE_OF_X = [Part("X is left as it was", of="X is unchanged"), Part(INTEGERS)]


@checks.question(
    barred=EXPLAINERS,
    call=curve_and_table,
    replaced_by="dependence_surface",
    parts=[Part("the curve", 2), *CARE_OF_X],
)
def dependence_curve(rng):
    yield Case(PRODUCT, np.array([[1.0, 1.0], [2.0, 3.0]]), 0, [0.0, 1.0, 2.0])
    for feature in range(3):
        X = rng.normal(size=(6, 3)).round(1)
        yield Case(black_box(rng), X, feature, np.sort(rng.normal(size=4).round(2)))
    yield Case(
        black_box(rng),
        rng.integers(9, size=(5, 3)),
        1,
        [0.5, 2.5],
        note="X holds integers.",
        part=INTEGERS,
    )


@dependence_curve.mistake("Predicting for the average row")
def _(predict, X, feature, grid):
    """The mean of the predictions is not the prediction at the mean. Predict for every row."""
    rows = np.tile(X.mean(axis=0), (len(grid), 1))
    rows[:, feature] = grid
    return predict(rows)


@dependence_curve.mistake("The grid is cut to whole numbers")
def _(predict, X, feature, grid):
    """A copy of an array of integers holds only integers, so 2.5 is stored as 2."""
    changed, means = X.copy(), []
    for value in grid:
        changed[:, feature] = value
        means.append(predict(changed).mean())
    return means


UNSORTED = "A grid need not be sorted."


def surface_and_table(dependence_surface, predict, X, features, grids):
    """Your function is called once, and X is then compared with a copy made before."""
    before = X.copy()
    surface = dependence_surface(predict, X, features, grids)
    return {"surface": surface, "X is unchanged": np.array_equal(X, before)}


@checks.question(
    barred=EXPLAINERS, call=surface_and_table, parts=[Part("the surface", 2), *CARE_OF_X]
)
def dependence_surface(rng):
    squares = Code("lambda X: X[:, 0] * X[:, 1] ** 2 + X[:, 2] ** 2")
    X = np.array([[1.0, 1.0, 0.0], [2.0, 3.0, 1.0], [5.0, 4.0, 5.0]])
    yield Case(squares, X, [0, 1], [[0.0, 1.0], [1.0, 2.0, 3.0]])
    for features in ([0, 2], [2, 1], [1, 0]):
        grids = [np.sort(rng.normal(size=n).round(2)).tolist() for n in (3, 2)]
        yield Case(black_box(rng), rng.normal(size=(6, 3)).round(1), features, grids)
    yield Case(squares, X, [0, 1], [[1.0, 0.0], [3.0, 1.0, 2.0]], note=UNSORTED)
    yield Case(
        squares, X.astype(int), [1, 2], [[0.5, 2.5], [1.5]], note="X holds integers.", part=INTEGERS
    )
    note = "X and the grids hold integers, but a mean need not be one."
    yield Case(squares, X.astype(int), [0, 1], [[1, 2], [0, 3]], note=note, part=INTEGERS)


@dependence_surface.mistake("Predicting for the average row")
def _(predict, X, features, grids):
    """The mean of the predictions is not the prediction at the mean. Predict for every row."""
    return checks.solution.dependence_surface(predict, X.mean(axis=0)[None], features, grids)


@dependence_surface.mistake("Rows and columns are swapped", keeps=0.75)
def _(predict, X, features, grids):
    """The result needs a row for each value of the first feature."""
    return checks.solution.dependence_surface(predict, X, features, grids).T


@dependence_surface.mistake("The grids are cut to whole numbers")
def _(predict, X, features, grids):
    """A copy of an array of integers holds only integers, so 2.5 is stored as 2."""
    grids = [np.array(grid).astype(X.dtype) for grid in grids]
    return checks.solution.dependence_surface(predict, X, features, grids)


@dependence_surface.mistake("The grids are sorted", keeps=0.75)
def _(predict, X, features, grids):
    """Keep each grid's values in the order in which they are given."""
    return checks.solution.dependence_surface(predict, X, features, [sorted(g) for g in grids])


@dependence_surface.mistake("The features are taken in the columns' order", keeps=0.5)
def _(predict, X, features, grids):
    """The first grid belongs to features[0], even if that is the later column."""
    return checks.solution.dependence_surface(predict, X, sorted(features), grids)


def curves_and_steps(curves):
    return {"curves": curves, "steps along each curve": np.diff(curves)}


@checks.question(
    barred=EXPLAINERS,
    parts=[Part("the curves' shapes"), Part("starting at 0", of="curves")],
    measure=curves_and_steps,
)
def centred_ice(rng):
    yield Case(PRODUCT, np.array([[1.0, 1.0], [2.0, 3.0]]), 0, [1.0, 2.0, 4.0])
    yield Case(PRODUCT, np.array([[1.0, 1.0], [2.0, 3.0]]), 0, [2.0, 4.0, 1.0], note=UNSORTED)
    for feature in range(3):
        X = rng.normal(size=(5, 3)).round(1)
        yield Case(black_box(rng), X, feature, np.sort(rng.normal(size=4).round(2)))


def ice(predict, X, feature, grid):
    is_set = np.arange(X.shape[1]) == feature
    return np.column_stack([predict(np.where(is_set, value, X)) for value in grid])


@centred_ice.mistake("The curves are not centred")
def _(predict, X, feature, grid):
    """These are the plain ICE curves. Every row of the result should start with 0."""
    return ice(predict, X, feature, grid)


@centred_ice.mistake("One shift for all the curves")
def _(predict, X, feature, grid):
    """That centres only their mean. Each curve needs a shift of its own."""
    curves = ice(predict, X, feature, grid)
    return curves - curves[:, 0].mean()


@centred_ice.mistake("The first curve is subtracted", keeps=0.5)
def _(predict, X, feature, grid):
    """Subtract each row's own first value. That is the first column, and not the first row."""
    curves = ice(predict, X, feature, grid)
    return curves - curves[0]


@centred_ice.mistake("Only the first column is shifted", keeps=0.5)
def _(predict, X, feature, grid):
    """Once that column is 0, subtracting it changes nothing. Keep a copy of it."""
    return ice(predict, X, feature, grid) * (np.arange(len(grid)) > 0)


@centred_ice.mistake("Rows and columns are swapped", keeps=0.75)
def _(predict, X, feature, grid):
    """The result needs a row for each row of X, and a column for each value of the grid."""
    return checks.solution.centred_ice(predict, X, feature, grid).T


@centred_ice.mistake("The grid is sorted", keeps=0.75)
def _(predict, X, feature, grid):
    """Keep the grid's values in the order in which they are given."""
    return checks.solution.centred_ice(predict, X, feature, sorted(grid))


@checks.question(barred=ALGORITHMS)
def group_weight(rng):
    yield from (Case(1, 3), Case(0, 3), Case(0, 1))
    for p in rng.integers(4, 10, size=6):
        yield Case(int(rng.integers(1, p)), int(p))


@group_weight.mistake("All coalitions weigh the same")
def _(size, p):
    """It is the orders that are equally likely, and some coalitions arise from more orders."""
    return 1 / 2 ** (p - 1)


@group_weight.mistake("The feature is counted among those that come later", keeps=0.5)
def _(size, p):
    """The feature's own place is fixed: it comes straight after the coalition."""
    return factorial(size) * factorial(p - size) / factorial(p)


def random_tree(rng, n_rows, depth):
    if depth == 0 or n_rows < 4:
        return int(rng.integers(100))
    rows = [left := int(rng.integers(1, n_rows)), n_rows - left]
    children = {side: random_tree(rng, n, depth - 1) for side, n in zip(SIDES, rows, strict=True)}
    feature, threshold = rng.integers(4, size=2).tolist()
    return {"feature": feature, "threshold": threshold, "rows": rows, **children}


SIDES = ("left", "right")


KINDS_OF_SPLIT = [Part("unknown features"), Part("known features", 2)]


@checks.question(barred=EXPLAINERS, replaced_by="leaf_shares", parts=KINDS_OF_SPLIT)
def tree_worth(rng):
    yield from rows_in_trees(rng)


@checks.question(barred=EXPLAINERS, parts=KINDS_OF_SPLIT)
def leaf_shares(rng):
    yield from rows_in_trees(rng)


def rows_in_trees(rng):
    stump = {"feature": 0, "threshold": 5, "rows": [3, 1], "left": 10, "right": 50}
    yield Case(stump, [7, 0], [])
    yield Case(stump, [7, 0], [0], note="Feature 0 is known.", part="known features")
    yield Case(stump, [5, 0], [0], note="The value equals the threshold.", part="known features")
    nested = {"feature": 1, "threshold": 0, "rows": [4, 6], "left": stump, "right": 0}
    yield Case(
        nested,
        [7, 1],
        [0],
        note="A known feature comes below an unknown one.",
        part="known features",
    )
    for size in (0, 1, 2, 2, 3, 4, 0, 0):
        known = sorted(rng.permutation(4)[:size].tolist())
        part = "known features" if known else ""
        yield Case(random_tree(rng, 60, 3), rng.integers(5, size=4).tolist(), known, part=part)


def halved(tree):
    if not isinstance(tree, dict):
        return tree
    return {**tree, "rows": [1, 1], **{side: halved(tree[side]) for side in SIDES}}


@leaf_shares.mistake("Both branches count equally", keeps=0.5)
def _(tree, x, known):
    """A branch that few training rows took should get a smaller share."""
    return checks.solution.leaf_shares(halved(tree), x, known)


@leaf_shares.mistake("Leaves that are not reached are left out", keeps=0.5)
def _(tree, x, known):
    """The list needs an entry for every leaf, even if its share is 0."""
    return [share for share in checks.solution.leaf_shares(tree, x, known) if share]


@leaf_shares.mistake("You send a value on the threshold right", keeps=0.75)
def _(tree, x, known):
    """The question is "at most the threshold?", so equality means yes."""
    return checks.solution.leaf_shares(tree, np.add(x, 1e-9), known)


@tree_worth.mistake("Both branches count equally", keeps=0.5)
def _(tree, x, known):
    """A branch that few training rows took should count for less."""
    return checks.solution.tree_worth(halved(tree), x, known)


@tree_worth.mistake("The walk ends at the first unknown feature", keeps=0.25)
def _(tree, x, known):
    """Below an unknown split, the tree may still ask about a feature that you know."""
    while isinstance(tree, dict) and tree["feature"] in known:
        tree = tree[SIDES[x[tree["feature"]] > tree["threshold"]]]
    return checks.solution.tree_worth(tree, x, [])


@tree_worth.mistake("You send a value on the threshold right", keeps=0.75)
def _(tree, x, known):
    """The question is "at most the threshold?", so equality means yes."""
    return checks.solution.tree_worth(tree, np.add(x, 1e-9), known)


@checks.question(barred=EXPLAINERS)
def shapley_by_groups(rng):
    yield Case(Code("lambda group: 10 + 6 * (0 in group and 1 in group)"), 2)
    for p in (1, 3, 5, 11):
        sizes, base = rng.integers(-4, 9, size=p).tolist(), rng.integers(1, 50)
        yield Case(Code(f"lambda group: {base} + sum({sizes}[j] for j in group) ** 3"), p)
    opposed = Code("lambda group: 10 + 3 * (0 in group) - 3 * (1 in group)")
    yield Case(opposed, 2, note="The two values cancel.")
    risk = Code("lambda group: 0.02 + 0.01 * (0 in group) * len(group) ** 2")
    yield Case(risk, 3, note="The values can be small, as for a probability. Do not round them.")


@shapley_by_groups.mistake("All coalitions weigh the same", keeps=0.25)
def _(worth, p):
    """These values do not add up to V(all) − V(none). Weigh each coalition as in question 3."""
    groups = [list(group) for size in range(p) for group in combinations(range(p), size)]
    return [np.mean([worth([*g, j]) - worth(g) for g in groups if j not in g]) for j in range(p)]


@shapley_by_groups.mistake("Leaving one feature out")
def _(worth, p):
    """That is only the marginal contribution on arriving last. A feature can join any coalition."""
    return [worth(list(range(p))) - worth([k for k in range(p) if k != j]) for j in range(p)]


@shapley_by_groups.mistake("The empty coalition is left out", keeps=0.5)
def _(worth, p):
    """A feature can also arrive first. The sizes of the coalitions start at 0."""
    first = [worth([j]) - worth([]) for j in range(p)]
    return checks.solution.shapley_by_groups(worth, p) - np.divide(first, p)


@shapley_by_groups.mistake("The empty coalition is worth 0", keeps=0.5)
def _(worth, p):
    """With no feature known, the prediction is the base value. Call V on the empty list too."""
    return checks.solution.shapley_by_groups(worth, p) + worth([]) / p


@shapley_by_groups.mistake("The coalition of all the others is left out", keeps=0.5)
def _(worth, p):
    """A feature can also arrive last. The sizes of the coalitions go up to p − 1."""
    last = [worth(list(range(p))) - worth([k for k in range(p) if k != j]) for j in range(p)]
    return checks.solution.shapley_by_groups(worth, p) - np.divide(last, p)


@shapley_by_groups.mistake("The values are rounded", keeps=0.75)
def _(worth, p):
    """Rounding can wipe out a small value. Round only what you print."""
    return np.round(checks.solution.shapley_by_groups(worth, p), 2)


@checks.question(barred=[], slow=True)
def main_reasons(rng):
    model = Code("course_lib.GradientBoostingRegressor(n_estimators=20).fit(*datasets.load_ames())")
    X, y = datasets.load_ames()
    drawn = X.iloc[rng.choice(len(X), size=40, replace=False)]
    values = course_lib.shapley_values(
        course_lib.GradientBoostingRegressor(n_estimators=20).fit(X, y), drawn
    ).to_frame()
    # With fewer positive values, ties at 0 would hide the mistake of ranking by signed value.
    rows = drawn.index[(values > 0).sum(axis=1).to_numpy() >= 3][:12].tolist()
    yield Case(model, Code(f"datasets.load_ames()[0].iloc[{rows}]"))


@main_reasons.mistake("Only the features that raise the price", keeps=0.5)
def _(model, X):
    """A large negative value is a reason too."""
    values = course_lib.shapley_values(model, X).to_frame()
    return [list(row.nlargest(3).index) for _, row in values.iterrows()]


@main_reasons.mistake("One ranking for all the houses")
def _(model, X):
    """That is an importance for the whole table. Each house has values of its own."""
    return [list(course_lib.shapley_values(model, X).importances.nlargest(3).index)] * len(X)


@main_reasons.mistake("The largest comes last", keeps=0.75)
def _(model, X):
    """These are the right three. Sorting is from the smallest up, unless you turn it round."""
    return [names[::-1] for names in checks.solution.main_reasons(model, X)]


def error(predictions, truth):
    # Noise adds exactly 1 to the mean squared error. Drawing it would add luck as well.
    squares = (np.reshape(predictions, len(truth)) - truth) ** 2 + 1
    return {
        "RMSE": squares[:1000].mean() ** 0.5,
        "RMSE on spare rows": squares[1000:].mean() ** 0.5,
    }


@checks.question(
    barred=[],
    measure=error,
    slow=True,
    parts=[Part("at most 1.85 on the further rows"), Part("at most 1.6 as well", of="RMSE")],
)
def fit_and_predict(rng):
    # Every seed gets the same rows, or luck would decide for a model near the target. The spare
    # rows are fresh, and their bound is loose: they only catch predictions copied from the key.
    fixed = np.random.default_rng(0)
    X, y = datasets.make_friedman1(800, random_state=fixed)
    parts = [
        datasets.make_friedman1(n, noise=0, random_state=r) for n, r in ((1000, fixed), (500, rng))
    ]
    X_new, truth = map(np.concatenate, zip(*parts, strict=True))
    order, units = fixed.permutation(10), fixed.choice([-9, -5, -2, 3, 4, 8], size=10)
    X, X_new = ((rows[:, order] * units).round(2) for rows in (X, X_new))
    expected = {"RMSE": at_most(1.6), "RMSE on spare rows": at_most(1.85)}
    yield Case(X, y.round(2), X_new, facts={"truth": truth.round(2)}, expect=expected)


def some_houses(rows, areas):
    columns = ["Overall Qual", "Gr Liv Area", "Year Built", "Lot Area"]
    X, y = f"datasets.load_ames()[0][{columns}]", "datasets.load_ames()[1]"
    return Case(Code(f"{X}.iloc[{rows}]"), Code(f"{y}.iloc[{rows}]"), areas)


@checks.question(
    barred=["course_lib.partial_dependence", "course_lib.shapley_values"],
    atol=0.1,
    parts=[Part("the partial dependence", of=0), Part("the Shapley values", of=1)],
)
def explain_prices(rng):
    yield some_houses("0:2900:29", [1500.0, 988.75, 2000.0])
    areas = rng.choice(np.arange(900.0, 2200.0), size=4, replace=False).tolist()
    yield some_houses(f"{rng.integers(2400, 2900)}::-30", areas)


def price_model(X, y):
    return GradientBoostingRegressor(n_estimators=20, min_samples_leaf=10, random_state=0).fit(X, y)


@explain_prices.mistake("scikit-learn's short cut", keeps=0.5)
def _(X, y, areas):
    """This curve is not a mean of predicted prices. Look at the `method` argument."""
    floats, grid = X.astype(float), {"Gr Liv Area": areas}
    curve = partial_dependence(price_model(floats, y), floats, list(grid), custom_values=grid)
    return curve["average"][0], checks.solution.explain_prices(X, y, areas)[1]


@explain_prices.mistake("The areas are sorted", keeps=0.75)
def _(X, y, areas):
    """Keep the areas in the order in which they are given."""
    return checks.solution.explain_prices(X, y, sorted(areas))


@explain_prices.mistake("Path-dependent values", keeps=0.5)
def _(X, y, areas):
    """The explainer needs the background data to give interventional values."""
    import shap  # slow to import, and needed only here

    values = shap.TreeExplainer(price_model(X, y))(X).values[0]
    return checks.solution.explain_prices(X, y, areas)[0], values


@explain_prices.mistake("The areas are cut to integers", keeps=0.75)
def _(X, y, areas):
    """The column holds integers, and so does an array made like it. Use floats."""
    return checks.solution.explain_prices(X, y, np.floor(areas).tolist())
