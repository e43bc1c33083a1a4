"""Cases and known mistakes for exercise 05."""

import numpy as np
from sklearn.inspection import permutation_importance
from sklearn.model_selection import KFold, TimeSeriesSplit

import course_lib
from course_lib import datasets
from course_lib.classroom.exercises import (
    ALGORITHMS,
    EXPLAINERS,
    Case,
    Checks,
    Code,
    Part,
    generator,
)

checks = Checks(__file__)


def draw_bags(n_trees, n_rows, rng):
    return np.array(
        [np.bincount(rng.integers(n_rows, size=n_rows), minlength=n_rows) for _ in range(n_trees)]
    )


NEVER_OUT = "rows that every tree drew"


def part_for(counts):
    return NEVER_OUT if counts.all(axis=0).any() else ""


@checks.question(
    barred=ALGORITHMS,
    parts=[Part("the mean of the OOB trees", 5), Part(NEVER_OUT, 2), Part("integers")],
)
def oob_predictions(rng):
    predictions = np.array([[10.0, 24.0, 36.0], [13.0, 20.0, 30.0], [10.0, 28.0, 30.0]])
    yield Case(predictions, np.array([[3, 0, 0], [0, 1, 2], [2, 0, 1]]))
    yield Case(
        predictions,
        np.array([[3, 0, 0], [1, 1, 1], [2, 0, 1]]),
        note="No tree missed row 0.",
        part=NEVER_OUT,
    )
    yield Case(
        np.array([[5.0, 0.0], [0.0, 7.0]]),
        np.array([[2, 0], [0, 2]]),
        note="Each row has an OOB tree, which predicts 0, so neither row gets NaN.",
        part=NEVER_OUT,
    )
    whole = np.array([[10, 20], [13, 21], [11, 25]])
    note = "The predictions are integers, but their mean need not be one."
    yield Case(whole, np.array([[0, 2], [0, 2], [2, 0]]), note=note, part="integers")
    for n_trees, n_rows in ((4, 9), (12, 5), (7, 7), (25, 3), (30, 2)):
        predictions = (2 * rng.integers(-300, 300, (n_trees, n_rows)) + 1) / 10  # odd, so never 0
        counts = draw_bags(n_trees, n_rows, rng)
        yield Case(predictions, counts, part=part_for(counts))


@oob_predictions.mistake("In-bag trees in an OOB vote")
def _(predictions, counts):
    """A tree that drew a row has memorised it. Only trees with a count of 0 may be used."""
    return predictions.mean(axis=0)


@oob_predictions.mistake("Dividing by the number of all trees", keeps=0.25)
def _(predictions, counts):
    """Each row has its own number of OOB trees."""
    return np.where(counts.all(axis=0), np.nan, (predictions * (counts == 0)).mean(axis=0))


@oob_predictions.mistake("In-bag trees count as predictions of 0", keeps=0.25)
def _(predictions, counts):
    """A mean over all trees still counts the masked ones. Divide by the row's OOB trees."""
    return (predictions * (counts == 0)).mean(axis=0)


@oob_predictions.mistake("A prediction of 0 for a row without OOB trees")
def _(predictions, counts):
    """Such a row has no prediction at all, and 0 would count as a very bad one."""
    return np.nan_to_num(checks.solution.oob_predictions(predictions, counts))


@oob_predictions.mistake("The means are cut to integers")
def _(predictions, counts):
    """An array made like one of integers holds only integers. Make an array of floats."""
    return checks.solution.oob_predictions(predictions, counts).astype(predictions.dtype)


@checks.question(barred=ALGORITHMS, parts=[Part("the error of the OOB vote", 3), Part(NEVER_OUT)])
def oob_error(rng):
    votes = np.array([[0, 1, 0, 1], [0, 1, 1, 0], [0, 1, 1, 0], [0, 1, 1, 1]])
    counts = np.array([[2, 1, 0, 1], [0, 2, 2, 0], [0, 1, 3, 0], [1, 2, 1, 0]])
    yield Case(votes, counts, np.array([0, 1, 1, 0]), note="No tree missed row 1.", part=NEVER_OUT)
    sizes = [(4, 2, 25), (6, 3, 25), (11, 4, 25), (5, 3, 25), (20, 4, 17), (20, 5, 19), (20, 6, 23)]
    for n_trees, n_classes, n_rows in sizes:
        y = rng.permutation(n_rows) % n_classes  # a real tree votes only for classes that y has
        counts = draw_bags(n_trees, n_rows, rng)
        guesses = (counts == 0) & (rng.random(counts.shape) < 0.7)
        votes = np.where(guesses, rng.integers(n_classes, size=counts.shape), y)
        yield Case(votes, counts, y, part=part_for(counts))


@oob_error.mistake("In-bag trees in an OOB vote")
def _(votes, counts, y):
    """With all trees voting, this is the training error. A count above 0 bars a tree."""
    return np.mean([np.bincount(column).argmax() for column in votes.T] != y)


@oob_error.mistake("The error of single trees")
def _(votes, counts, y):
    """Take each row's vote first, and then compare its winner with the truth."""
    return np.mean((votes != y)[counts == 0])


@oob_error.mistake("The mean of the trees' own OOB errors")
def _(votes, counts, y):
    """That describes one tree, not the forest. Go row by row: vote first, then score."""
    by_tree = zip(votes != y, counts == 0, strict=True)
    return np.mean([wrong[out].mean() for wrong, out in by_tree if out.any()])


@oob_error.mistake("Rows without OOB trees vote for class 0")
def _(votes, counts, y):
    """argmax of an empty tally is 0. Leave such rows out altogether."""
    tallies = [((votes == k) & (counts == 0)).sum(axis=0) for k in range(votes.max() + 1)]
    return np.mean(np.argmax(tallies, axis=0) != y)


@oob_error.mistake("Rows without OOB trees count as right")
def _(votes, counts, y):
    """Divide by the number of rows that were tested, not by the number of all rows."""
    return checks.solution.oob_error(votes, counts, y) * np.mean((counts == 0).any(axis=0))


@oob_error.mistake("Your ties go to the first tree's class", keeps=0.75)
def _(votes, counts, y):
    """The order of the trees should not matter. Give a tie to the lowest class."""
    said = [column[drawn == 0].tolist() for column, drawn in zip(votes.T, counts.T, strict=True)]
    return np.mean([max(s, key=s.count) != label for s, label in zip(said, y, strict=True) if s])


@oob_error.mistake("Accuracy in place of error", keeps=0.75)
def _(votes, counts, y):
    """That is the share of rows that get the right class."""
    return 1 - checks.solution.oob_error(votes, counts, y)


@oob_error.mistake("Class numbers are averaged", keeps=0.25)
def _(votes, counts, y):
    """Classes are names, not amounts: votes for 0 and 2 say nothing for 1. Count them."""
    means = checks.solution.oob_predictions(votes, counts)
    return np.mean((np.round(means) != y)[~np.isnan(means)])


def as_case(feature, left, classes, n_features, right=None):
    left, n_rows = np.array(left), np.sum(classes, axis=1)
    gini = 1 - np.sum((classes / n_rows[:, None]) ** 2, axis=1)
    right = np.where(left < 0, -1, left + 1) if right is None else np.array(right)
    return Case(np.array(feature), left, right, n_rows, gini.round(6), n_features)


@checks.question(barred=ALGORITHMS, atol=1e-5)
def gini_importance(rng):
    lecture = np.array([[4, 4], [4, 1], [0, 3], [4, 0], [0, 1]])
    yield as_case([0, 1, -1, -1, -1], [1, 3, -1, -1, -1], lecture, 2)
    depth_first = np.array([[9, 8], [7, 3], [6, 1], [1, 2], [2, 5]])
    yield as_case([2, 0, -1, -1, -1], [1, 2, -1, -1, -1], depth_first, 4, right=[4, 3, -1, -1, -1])
    for n_splits, n_features in ((3, 5), (5, 3), (7, 4)):
        feature, left, classes = [-1], [-1], [rng.integers(100, 200, size=2)]
        for _ in range(n_splits):
            node = np.argmax(np.sum(classes, axis=1) * (np.array(left) < 0))
            # The root is not on column 0, so an answer that skips that column still has a total.
            feature[node], left[node] = rng.integers(int(node == 0), n_features), len(left)
            goes_left = np.ceil(classes[node] * rng.uniform([0.1, 0.6], [0.4, 0.9])).astype(int)
            feature, left = [*feature, -1, -1], [*left, -1, -1]
            classes += [goes_left, classes[node] - goes_left]
        yield as_case(feature, left, np.array(classes), n_features)


@gini_importance.mistake("Every node counts the same, whatever its size", keeps=0.5)
def _(feature, left, right, n_rows, gini, n_features):
    """Use the decrease in rows × impurity, so that a split of many rows counts for more."""
    decreases = gini - (n_rows[left] * gini[left] + n_rows[right] * gini[right]) / n_rows
    totals = np.bincount(feature[feature >= 0], decreases[feature >= 0], n_features)
    return totals / totals.sum()


@gini_importance.mistake("Impurities are not weighted by rows", keeps=0.25)
def _(feature, left, right, n_rows, gini, n_features):
    """Multiply each node's impurity by its number of rows before you subtract."""
    decreases = gini - gini[left] - gini[right]
    totals = np.bincount(feature[feature >= 0], decreases[feature >= 0], n_features)
    return totals / totals.sum()


@gini_importance.mistake("Only one split of each feature is kept", keeps=0.5)
def _(feature, left, right, n_rows, gini, n_features):
    """Add every split. `=` keeps only the last, and so does `+=` with an array of indices."""
    impurity, totals = n_rows * gini, np.zeros(n_features)
    totals[feature[feature >= 0]] += (impurity - impurity[left] - impurity[right])[feature >= 0]
    return totals / totals.sum()


@gini_importance.mistake("Totals, not shares", keeps=0.75)
def _(feature, left, right, n_rows, gini, n_features):
    """The decreases are right. Divide them by their total, so that they add up to 1."""
    impurity = n_rows * gini
    decreases = impurity - impurity[left] - impurity[right]
    return np.bincount(feature[feature >= 0], decreases[feature >= 0], n_features)


@gini_importance.mistake("Splits on column 0 are taken for leaves", keeps=0.5)
def _(feature, left, right, n_rows, gini, n_features):
    """A leaf has the feature −1. Column 0 is a feature like any other."""
    shares = checks.solution.gini_importance(feature, left, right, n_rows, gini, n_features)
    return np.append(0, shares[1:]) / shares[1:].sum()


@gini_importance.mistake("Features after the last one used are lost", keeps=0.75)
def _(feature, left, right, n_rows, gini, n_features):
    """A feature that no split uses has a share of 0. Only n_features tells you that it exists."""
    return checks.solution.gini_importance(feature, left, right, n_rows, gini, feature.max() + 1)


def watch_shuffles(shuffle_importance, slopes, X, y, columns, n_repeats, seed):
    """Your function's predict is `X @ slopes`, and reports the rows that it is given."""
    batches = []

    def predict(X):
        if np.ndim(X) != 2:
            raise ValueError("predict needs a 2-D array of rows, even for one row")
        batches.append(np.array(X))
        return np.asarray(X) @ slopes

    def shuffled_among(tables):
        return [table for table in tables if not np.array_equal(table, X)]

    def put_in_order():
        # Rows may come a few at a time, in any order. The columns outside the group tell which
        # row each one is, and a row's k-th appearance belongs to the k-th table.
        rows = np.concatenate([X[:0], *batches])
        places = np.delete(abs(rows[:, None] - X), columns, axis=2).sum(axis=2).argmin(axis=1)
        tables = np.tile(X, (np.bincount(places, minlength=1).max(), 1, 1))
        for i in range(len(X)):
            tables[: np.sum(places == i), i] = rows[places == i]
        return shuffled_among(tables)

    def shuffles_seen():
        rows = np.concatenate([X[:0], *batches])
        as_given = [] if len(rows) % len(X) else shuffled_among(rows.reshape(-1, *X.shape))
        if all(len(batch) % len(X) == 0 for batch in batches):  # shuffles may come stacked
            return as_given
        return put_in_order() or as_given  # whole rows may have been shuffled

    def run(table, seed):
        batches.clear()
        rng = np.random.default_rng(seed)
        rise = shuffle_importance(predict, table, y.copy(), list(columns), n_repeats, rng)
        return rise, np.unique(shuffles_seen(), axis=0)

    rise, tables = run(given := X.copy(), seed)
    in_order = np.unique(put_in_order(), axis=0)
    repeated, reseeded = run(X.copy(), seed)[0], run(X.copy(), seed + 1)[1]
    follows_seed = not np.array_equal(tables, reseeded)
    return rise, tables, in_order, np.array_equal(given, X), repeated, follows_seed


def describe_shuffles(result, slopes, X, y, columns):
    rise, tables, in_order, is_unchanged, repeated, follows_seed = result
    if not tables:
        return {"different shuffles": 0}

    def excess_over(tables):
        before, after = (np.mean((np.array(rows) @ slopes - y) ** 2) for rows in (X, tables))
        excess = rise - (after - before)
        return excess if abs(excess) > 1e-4 * after else 0

    # Moving y and all the other columns, while the group stays, is a shuffle of the group too.
    if in_order and not excess_over(in_order):
        tables = in_order
    tables, others = np.array(tables), np.delete(np.arange(X.shape[1]), columns)
    group = sorted(X[:, columns].tolist())
    return {
        "different shuffles": len(tables),
        "only the group's columns move": (tables[:, :, others] == X[:, others]).all(),
        "they move by one permutation": all(
            sorted(t[:, columns].tolist()) == group for t in tables
        ),
        "result − their mean rise": excess_over(tables),
        "X is unchanged": is_unchanged,
        "same seed, same result": np.isclose(rise, repeated),
        "another seed, other shuffles": follows_seed,
    }


@checks.question(
    barred=EXPLAINERS,
    call=watch_shuffles,
    measure=describe_shuffles,
    parts=[
        Part("the rise in error", 3, of="result − their mean rise"),
        Part("one permutation for the group", of="they move by one permutation"),
        Part("X is left as it was", of="X is unchanged"),
        Part("randomness from rng", of=["same seed, same result", "another seed, other shuffles"]),
    ],
)
def shuffle_importance(rng):
    misled = "The model has its slopes the wrong way round, so the rise is below zero."
    for columns, note in (([0], ""), ([2], ""), ([3], ""), ([2, 0], ""), ([0, 1, 2], misled)):
        X = rng.choice(range(-200, 200), (20, 4), replace=False) / 100  # a value tells its row
        slopes = [*rng.integers(2, 4, size=3).tolist(), 0]
        y = ((-X if note else X) @ slopes + rng.normal(scale=2, size=20)).round(1)
        n_repeats = rng.integers(3, 9)
        expected = {
            "different shuffles": n_repeats,
            "only the group's columns move": True,
            "they move by one permutation": True,
            "result − their mean rise": 0,
            "X is unchanged": True,
            "same seed, same result": True,
            "another seed, other shuffles": True,
        }
        given = {"slopes": slopes, "X": X, "y": y, "columns": columns}
        seed = rng.integers(1000)
        yield Case(*given.values(), n_repeats, seed, facts=given, expect=expected, note=note)


@shuffle_importance.mistake("The error itself, not its rise", keeps=0.5)
def _(predict, X, y, columns, n_repeats, rng):
    """The model makes errors before any shuffle too. Subtract those."""
    rise = checks.solution.shuffle_importance(predict, X, y, columns, n_repeats, rng)
    return rise + np.mean((predict(X) - y) ** 2)


@shuffle_importance.mistake("Each column of the group gets its own order")
def _(predict, X, y, columns, n_repeats, rng):
    """That tears the columns apart from each other. Draw one order of the rows for them all."""
    many = np.tile(X, (n_repeats, 1, 1))
    many[:, :, columns] = rng.permuted(many[:, :, columns], axis=1)
    return np.mean([(predict(rows) - y) ** 2 - (predict(X) - y) ** 2 for rows in many])


@shuffle_importance.mistake("Nothing shuffled reaches predict")
def _(predict, X, y, columns, n_repeats, rng):
    """Indexing with a list makes a copy, so shuffling `X[:, columns]` in place changes nothing."""
    return 0.0


@shuffle_importance.mistake("The caller's X is left shuffled")
def _(predict, X, y, columns, n_repeats, rng):
    """`shuffled = X` is a second name for the same array. Work on a copy."""
    rise = checks.solution.shuffle_importance(predict, X, y, columns, n_repeats, rng)
    X[:, columns] = rng.permutation(X[:, columns])
    return rise


@shuffle_importance.mistake("Every repeat uses the same shuffle", keeps=0.5)
def _(predict, X, y, columns, n_repeats, rng):
    """The repeats then average out no luck. Draw a new order inside the loop."""
    return checks.solution.shuffle_importance(predict, X, y, columns, 1, rng)


def watch_trees(oob_importance, n_trees, n_columns, seed):
    """Your function gets 80 rows of integers, and stand-in trees that report what they get."""
    rng = np.random.default_rng(seed)
    X = rng.permuted(np.outer(range(80), [1] * n_columns), axis=0)  # a value tells its row
    y = X[:, :-1].sum(axis=1) - X[:, -1] + rng.normal(scale=20, size=80)
    counts = rng.multinomial(80, np.full(80, 1 / 80), size=n_trees)

    class Tree:
        def __init__(self):
            self.slopes, self.seen = rng.uniform(0.5, 1.5, size=n_columns), []

        def predict(self, X):
            self.seen += np.asarray(X).tolist()
            return np.asarray(X) @ self.slopes

    trees = [Tree() for _ in range(n_trees)]
    returned = oob_importance(list(trees), counts.copy(), X.copy(), y.copy(), rng)
    return returned, X, y, counts, [(tree.slopes, tree.seen) for tree in trees]


def describe_trees(result):
    returned, X, y, counts = map(np.array, result[:4])
    rises, moved, is_oob, is_alone, is_reordered = [], [], True, True, True
    for (slopes, seen), drawn in zip(result[4], counts, strict=True):
        seen = np.unique(seen, axis=0)
        sources = np.take_along_axis(X.argsort(axis=0), seen.astype(int), axis=0)
        rows = np.sort(sources)[:, 1]  # where a row's values came from, but for at most one
        is_moved = sources != rows[:, None]
        is_alone &= is_moved.sum(axis=1).max() <= 1
        is_oob &= not drawn[sources[is_moved.any(axis=1)]].any()
        for source, has_moved in zip(sources.T, is_moved.T, strict=True):
            is_reordered &= set(source[has_moved]) == set(rows[has_moved])
        rise = (seen @ slopes - y[rows]) ** 2 - (X[rows] @ slopes - y[rows]) ** 2
        rises.append(rise @ is_moved / np.sum(drawn == 0))
        moved.append(is_moved.sum(axis=0) / np.sum(drawn == 0))
    expected = np.mean(rises, axis=0)
    is_mean = returned.shape == expected.shape and np.allclose(returned, expected, 1e-4, 1e-3)
    is_traced = is_oob and is_alone  # otherwise the shuffles cannot be told apart
    return {
        "only a tree's OOB rows are shuffled": is_oob,
        "one column at a time": is_alone,
        "a shuffle uses each value once": is_reordered if is_traced else None,
        "shuffles of each column, for each tree": np.round(np.mean(moved, axis=0))
        if is_traced
        else None,
        "returns those shuffles' mean rises": is_mean,
    }


@checks.question(
    barred=EXPLAINERS,
    call=watch_trees,
    measure=describe_trees,
    parts=[
        Part("the shuffles", of="a shuffle uses each value once"),
        Part("the mean rises", of="returns those shuffles' mean rises"),
    ],
)
def oob_importance(rng):
    for n_trees, n_columns, seed in ((5, 3, 0), rng.integers([6, 4, 0], [12, 6, 1000])):
        expected = {
            "only a tree's OOB rows are shuffled": True,
            "one column at a time": True,
            "a shuffle uses each value once": True,
            "shuffles of each column, for each tree": [1] * n_columns,
            "returns those shuffles' mean rises": True,
        }
        note = (
            "A rise is one tree's OOB error after a shuffle, minus that same tree's OOB error "
            "before it. Every tree counts equally, and a rise may be below zero."
        )
        yield Case(n_trees, n_columns, seed, expect=expected, note=note)


@oob_importance.mistake("In-bag rows in an OOB test")
def _(trees, counts, X, y, rng):
    """A tree needs even its noise columns to memorise the rows it drew. Use rows with count 0."""
    return checks.solution.oob_importance(trees, 0 * counts, X, y, rng)


@oob_importance.mistake("A shuffled column is never put back", keeps=0.25)
def _(trees, counts, X, y, rng):
    """Shuffle a fresh copy for each column. `X[:, j]` is a view, so it cannot save the values."""
    for tree, drawn in zip(trees, counts, strict=True):
        rows = X[drawn == 0]
        for j in range(X.shape[1]):
            rows[:, j] = rng.permutation(rows[:, j])
            tree.predict(rows)
    return np.zeros(X.shape[1])


def on_hours(ruined_column, _X, _y, _rng):
    """Your function gets 1,500 hours of bike hire or more, in four or five columns."""
    return ruined_column(_X, _y, _rng)


@checks.question(barred=[], call=on_hours, slow=True)
def ruined_column(fresh):
    hours, riders = datasets.load_bikeshare()
    hours = hours.assign(rain=hours["weathersit"].str.contains("rain").astype(int))
    dry, wet = (["hr", "day", "workingday", "temp", weather] for weather in ("hum", "rain"))
    # Rain is real but weak. On the training rows a ruined `day` outranks it, and its importance
    # varies less between shuffles than that of a ruined `temp`.
    tables = [("day", wet, 2500), ("temp", wet[:1] + wet[2:], 2500)]
    tables += [("temp", dry, 1500), ("hum", dry, 1500)]
    fixed = np.random.default_rng(0)
    for k, rng in [(0, fixed), (1, fixed), *((k, fresh) for k in fresh.permutation([2, 3]))]:
        ruined, columns, n_rows = tables[k]
        rows = rng.choice(len(hours), n_rows, replace=False)
        X = hours.iloc[rows][rng.permutation(columns)]
        X = X.assign(**{ruined: rng.permutation(X[ruined])})
        yield Case(X, riders.to_numpy()[rows], generator(rng), expect=ruined)


@ruined_column.mistake("The column with the most values")
def _(X, y, rng):
    """Many values inflate an impurity importance, but such a column can still be real. Test it."""
    return X.nunique().idxmax()


@ruined_column.mistake("The lowest impurity importance")
def _(X, y, rng):
    """Impurity importance is measured on the training rows, where noise looks useful."""
    forest = course_lib.RandomForestRegressor(20, random_state=0).fit(X, y)
    return X.columns[forest.feature_importances_.argmin()]


@ruined_column.mistake("A weak column is taken for the ruined one")
def _(X, y, rng):
    """Noise looks useful on the training rows. Measure on plenty of rows the model never saw."""
    forest = course_lib.RandomForestRegressor(20, random_state=0).fit(X, y)
    falls = course_lib.permutation_importance(forest, X, y, n_repeats=2, random_state=0)
    return falls["importance"].idxmin()


@ruined_column.mistake("The weakest correlation with y")
def _(X, y, rng):
    """A correlation sees only a straight trend in one column. Ask a model what it relies on."""
    return X.apply(lambda column: abs(np.corrcoef(column, y)[0, 1])).idxmin()


@ruined_column.mistake("A position, not a name", keeps=0.75)
def _(X, y, rng):
    """That is the right column. Look its name up in `X.columns`."""
    return X.columns.get_loc(checks.solution.ruined_column(X, y, rng))


def with_a_tree(forecast_importance, max_depth, table, n_splits, index_from_0):
    """`model` is scikit-learn's DecisionTreeRegressor, and `X` and `y` are rows of bikeshare."""
    from sklearn.tree import DecisionTreeRegressor

    # One tree draws no rows, so its result is the same in every version of scikit-learn.
    model = DecisionTreeRegressor(max_depth=max_depth, min_samples_leaf=15, random_state=0)
    y = datasets.load_bikeshare()[1].loc[table.index]
    if index_from_0:
        table, y = table.reset_index(drop=True), y.reset_index(drop=True)
    return forecast_importance(model, table, y, n_splits)


def some_hours(columns, start, step):
    return Code(f"datasets.load_bikeshare()[0][{columns}].iloc[{start}::{step}]")


@checks.question(
    barred=[], call=with_a_tree, parts=[Part("the importances", 3), Part("any index", 1)]
)
def forecast_importance(rng):
    def drawn():
        columns = rng.permutation(["hr", "day", "temp", "hum"]).tolist()
        return int(rng.integers(3, 7)), some_hours(columns, rng.integers(500), 7), 3

    yield Case(4, some_hours(["temp", "workingday", "hr"], 0, 7), 2, True)
    note = "Shuffling the wind speed happens to lower the error."
    yield Case(4, some_hours(["temp", "hum", "windspeed"], 4, 7), 2, True, note=note)
    yield Case(*drawn(), True)
    note = "A splitter gives positions. The index of `X` and `y` is not 0, 1, 2, … here."
    yield Case(*drawn(), False, note=note, part="any index")


def over_folds(model, X, y, folds, scoring="neg_mean_absolute_error"):
    """The mean importance, for pairs of the rows to fit and the rows to shuffle."""
    by_fold = []
    for fitted, shuffled in folds:
        model.fit(X.iloc[fitted], y.iloc[fitted])
        rows = X.iloc[shuffled], y.iloc[shuffled]
        result = permutation_importance(model, *rows, scoring=scoring, n_repeats=3, random_state=0)
        by_fold.append(result.importances_mean)
    return np.mean(by_fold, axis=0)


@forecast_importance.mistake("Shuffling on the training rows", keeps=0.25)
def _(model, X, y, n_splits):
    """Fit on the earlier rows of each fold, and shuffle and score the later ones."""
    folds = TimeSeriesSplit(n_splits).split(X)
    return over_folds(model, X, y, [(train, train) for train, _ in folds])


@forecast_importance.mistake("The model has seen the test rows", keeps=0.25)
def _(model, X, y, n_splits):
    """Fit the model inside the loop, to that fold's training rows only."""
    folds = TimeSeriesSplit(n_splits).split(X)
    return over_folds(model, X, y, [(np.arange(len(X)), test) for _, test in folds])


@forecast_importance.mistake("The folds ignore time", keeps=0.5)
def _(model, X, y, n_splits):
    """KFold also trains on rows that come after the test rows. A forecast cannot do that."""
    return over_folds(model, X, y, KFold(n_splits).split(X))


@forecast_importance.mistake("The fall in R²", keeps=0.75)
def _(model, X, y, n_splits):
    """Without `scoring=`, scikit-learn scores a regressor by R²."""
    return over_folds(model, X, y, TimeSeriesSplit(n_splits).split(X), scoring=None)


@forecast_importance.mistake("The sign is reversed", keeps=0.75)
def _(model, X, y, n_splits):
    """A fall in the negated error is already a rise in the error. Do not negate it again."""
    return -over_folds(model, X, y, TimeSeriesSplit(n_splits).split(X))


@forecast_importance.mistake("A fall in the error counts as a rise", keeps=0.75)
def _(model, X, y, n_splits):
    """An importance can be below zero. Keep its sign, or a useless column looks useful."""
    return np.abs(checks.solution.forecast_importance(model, X, y, n_splits))


@forecast_importance.mistake("Only the last fold counts", keeps=0.5)
def _(model, X, y, n_splits):
    """Keep each fold's importances, and average them after the loop."""
    return over_folds(model, X, y, list(TimeSeriesSplit(n_splits).split(X))[-1:])


@forecast_importance.mistake("A fall in one fold's error counts as a rise", keeps=0.75)
def _(model, X, y, n_splits):
    """An importance can be below zero. Keep its sign in every fold."""
    folds = TimeSeriesSplit(n_splits).split(X)
    return np.abs([over_folds(model, X, y, [fold]) for fold in folds]).mean(axis=0)
