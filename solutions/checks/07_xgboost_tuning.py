"""Cases and known mistakes for exercise 07."""

import numpy as np
import pandas as pd

from course_lib import datasets
from course_lib.classroom.exercises import TREES_AND_ENSEMBLES, Case, Checks, Part, at_most, near

checks = Checks(__file__)

LOANS_G, LOANS_H = 0.5 - np.array([0, 0, 1, 0, 0, 1, 1, 1]), np.full(8, 0.25)


def derivatives(y, rng):
    """g and h for log loss, part of the way through a fit."""
    p = rng.uniform(0.1, 0.9, size=len(y)).round(2)
    return (p - y).round(2), (p * (1 - p)).round(4)


DERIVATIVES = [Part("the gradient", of=0), Part("the Hessian", of=1)]


@checks.question(barred=["sklearn._loss"], parts=DERIVATIVES)
def poisson_derivatives(rng):
    yield Case(np.array([0, 3]), np.array([0.0, 1.0]))
    for n in rng.integers(4, 9, size=3):
        yield Case(rng.poisson(4, size=n), rng.normal(size=n).round(2))


@poisson_derivatives.mistake("The pseudo-residual", keeps=0.5)
def _(y, F):
    """The pseudo-residual is −g. Here g is the derivative itself."""
    return y - np.exp(F), np.exp(F)


@poisson_derivatives.mistake("The derivatives of log loss")
def _(y, F):
    """This loss has no sigmoid. Differentiate the formula in the question, twice."""
    p = 1 / (1 + np.exp(-F))
    return p - y, p * (1 - p)


@poisson_derivatives.mistake("The derivatives are cut to integers", keeps=0.5)
def _(y, F):
    """An array made like the counts holds only integers. Make arrays of floats."""
    return np.array(checks.solution.poisson_derivatives(y, F)).astype(int)


@checks.question(barred=TREES_AND_ENSEMBLES)
def leaf_value_towards(rng):
    yield Case(LOANS_G[:5], LOANS_H[:5], 2.0, -0.5)
    for reg_lambda in (0.0, 1.0, 2.5, 10.0):
        g, h = derivatives(rng.integers(2, size=rng.integers(3, 9)), rng)
        yield Case(g, h, reg_lambda, round(rng.normal(), 2))


@leaf_value_towards.mistake("The value is shrunk towards 0")
def _(g, h, reg_lambda, v0):
    """That is the lecture's formula. The derivative of the new penalty contains v0."""
    return -g.sum() / (h.sum() + reg_lambda)


@leaf_value_towards.mistake("v0 is added afterwards")
def _(g, h, reg_lambda, v0):
    """With λ = 0 there is no penalty, so v0 should have no effect. Solve for v again."""
    return v0 - g.sum() / (h.sum() + reg_lambda)


@leaf_value_towards.mistake("The penalty pushes away from v0", keeps=0.5)
def _(g, h, reg_lambda, v0):
    """With a huge λ, the value should come close to v0. Check the sign of that term."""
    return checks.solution.leaf_value_towards(g, h, reg_lambda, -v0)


@leaf_value_towards.mistake("λ is paid for every row", keeps=0.5)
def _(g, h, reg_lambda, v0):
    """The leaf has one value, and one penalty. Add λ after you have summed h."""
    return (reg_lambda * v0 - g.sum()) / np.sum(h + reg_lambda)


EDGES = "ties, a value on the threshold, and negative values of x"


@checks.question(
    barred=TREES_AND_ENSEMBLES,
    parts=[Part("the gain", 2), Part("the direction", of=1), Part(EDGES)],
)
def gain_with_missing(rng):
    debts = np.array([*range(1, 9), np.nan, np.nan])
    for extra in (-0.5, 0.5):
        yield Case(debts, np.append(LOANS_G, [extra, extra]), np.full(10, 0.25), 5.5, 1.0)
    yield Case(
        debts[:8],
        LOANS_G,
        LOANS_H,
        5.0,
        2.0,
        note="Nothing is missing, and 5 goes left.",
        part=EDGES,
    )
    even = np.array([1.0, 2.0, np.nan]), np.array([1.0, 1.0, -2.0]), np.array([1.0, 1.0, 2.0])
    yield Case(*even, 1.5, 1.0, note="Both directions give the same gain.", part=EDGES)
    below_zero = debts - 10, np.append(LOANS_G, [0.5, 0.5]), np.full(10, 0.25)
    yield Case(*below_zero, -5.0, 1.0, note="The values are negative. −5 goes left.", part=EDGES)
    alike = np.array([1.0, 2.0, 3.0, np.nan]), np.array([1.0, 1.0, 1.0, 0.5]), np.ones(4)
    yield Case(*alike, 1.5, 4.0, note="With λ, both gains can be negative.", part="the gain")
    for reg_lambda in (0.5, 1.0, 5.0):
        x = rng.permutation([*range(9), np.nan, np.nan, np.nan])
        # The jitter keeps the two directions from tying.
        g, h = derivatives(rng.integers(2, size=12), rng)
        yield Case(x, g + rng.normal(0, 0.01, 12).round(4), h, rng.integers(2, 6) + 0.5, reg_lambda)


@gain_with_missing.mistake("The paper's factor of ½", keeps=0.75)
def _(x, g, h, threshold, reg_lambda):
    """The paper halves the gain. The lecture and the library do not."""
    gain, direction = checks.solution.gain_with_missing(x, g, h, threshold, reg_lambda)
    return gain / 2, direction


@gain_with_missing.mistake("The parent's score is not subtracted", keeps=0.5)
def _(x, g, h, threshold, reg_lambda):
    """The gain is the children's scores minus the score of all the node's rows together."""
    gain, direction = checks.solution.gain_with_missing(x, g, h, threshold, reg_lambda)
    return gain + g.sum() ** 2 / (h.sum() + reg_lambda), direction


@gain_with_missing.mistake("The parent's score leaves out the missing rows", keeps=0.5)
def _(x, g, h, threshold, reg_lambda):
    """The parent holds all the node's rows, whether or not their value is missing."""
    gain, direction = checks.solution.gain_with_missing(x, g, h, threshold, reg_lambda)
    whole, present = (g[r].sum() ** 2 / (h[r].sum() + reg_lambda) for r in (..., ~np.isnan(x)))
    return gain + whole - present, direction


@gain_with_missing.mistake("A negative gain is returned as 0", keeps=0.75)
def _(x, g, h, threshold, reg_lambda):
    """The larger of two negative gains is negative. Does your best gain so far start too high?"""
    gain, direction = checks.solution.gain_with_missing(x, g, h, threshold, reg_lambda)
    return max(gain, 0), direction


@gain_with_missing.mistake("Missing values always go right", keeps=0.25)
def _(x, g, h, threshold, reg_lambda):
    """A comparison with np.nan is always False. Try those rows on the left as well."""
    filled = np.nan_to_num(x, nan=np.inf)
    return checks.solution.gain_with_missing(filled, g, h, threshold, reg_lambda)


@gain_with_missing.mistake("The gradients are squared before they are added", keeps=0.25)
def _(x, g, h, threshold, reg_lambda):
    """G² is the square of the sum, so that gradients of opposite signs can cancel."""

    def score(rows):
        return np.sum(g[rows] ** 2) / (h[rows].sum() + reg_lambda)

    lefts = {"right": x <= threshold, "left": ~(x > threshold)}
    gains = {side: score(left) + score(~left) for side, left in lefts.items()}
    direction = max(gains, key=gains.get)
    return gains[direction] - score(...), direction


SHRUNK = "λ in the leaf values, and negative gains"
SIGNS = "a feature of integers, or below 0"


@checks.question(
    barred=TREES_AND_ENSEMBLES,
    parts=[
        Part("the best rising split", 5),
        *(Part(name, 2) for name in ("min_child_weight", "gamma", SHRUNK)),
        Part(SIGNS),
    ],
)
def best_rising_split(rng):
    debts = np.arange(1.0, 9)
    loans = debts, LOANS_G, LOANS_H
    yield Case(*loans, 1.0, 0.0, 0.0)
    yield Case(debts, -LOANS_G, LOANS_H, 1.0, 0.0, 0.0, note="Every split lowers the prediction.")
    yield Case(
        *loans,
        1.0,
        0.0,
        1.0,
        note="Only one split gives both children enough H.",
        part="min_child_weight",
    )
    pair = debts[:2], np.array([1.0, -1.0]), np.ones(2)
    yield Case(*pair, 1.0, 1.0, 0.0, note="A gain that equals gamma is not enough.", part="gamma")
    note = "The best threshold is 0."
    yield Case(np.array([-1.0, 1.0]), *pair[1:], 1.0, 0.0, 0.0, note=note, part=SIGNS)
    note = "Every value is a negative integer."
    yield Case(np.arange(-19, -11), *loans[1:], 1.0, 0.0, 0.0, note=note, part=SIGNS)
    hump = np.array([2.0, -3.0, -1.0, 5.0]), np.ones(4)
    yield Case(debts[:4], *hump, 1.0, 0.0, 0.0, note="The split with the largest gain falls.")
    order = [2, 7, 0, 5, 3, 6, 1, 4]
    shuffled = debts[order] ** 3, LOANS_G[order], LOANS_H[order]
    yield Case(*shuffled, 1.0, 0.0, 0.0, note="The rows are in no order.")
    for end, g in {"first": [3.0, -1.0, 0.0, -1.0], "last": [1.0, 0.0, 1.0, -3.0]}.items():
        rows = debts[:4], np.array(g), np.ones(4)
        yield Case(*rows, 1.0, 0.0, 0.0, note=f"The {end} threshold is the best.")
    # Both children move the same way, so each part of the leaf value decides which is higher.
    note = "Compare the two leaf values, with λ. A gamma below 0 allows a negative gain."
    for g in ([-5.0, -6.0, -6.0], [-5.0, -7.0, -7.0]):
        for x in ([1.0, 2.0, 2.0], [2.0, 1.0, 1.0]):
            rows = np.array(x), np.array(g), np.array([1.0, 4.5, 4.5])
            yield Case(*rows, 4.0, -100.0, 0.0, note=note, part=SHRUNK)
    rows = debts[:4], np.array([-5.0, -7.0, -6.0, -9.0]), np.ones(4)
    note = "Every gain is negative, and the last split falls. It must not count as a gain of 0."
    yield Case(*rows, 4.0, -100.0, 0.0, note=note, part=SHRUNK)
    for gamma in (0.1, 0.5, 2.0):
        x = rng.permutation(np.repeat(rng.choice(40, size=8, replace=False), 3)).astype(float)
        low, high = np.sort(x)[[rng.integers(3, 9), rng.integers(12, 20)]]
        g, h = derivatives((x > low) & (x <= high), rng)
        # No sum of Hessians, which have four decimals, lies on this limit.
        limit = round(rng.uniform(0.05, 0.2) * h.sum(), 2) + 0.00005
        yield Case(x, g, h, 2.0, 0.0, 0.0)
        yield Case(x, g, h, 2.0, 0.0, limit, part="min_child_weight")
        yield Case(x, g, h, 2.0, gamma, 0.0, part="gamma")


@best_rising_split.mistake("The constraint is the wrong way round", keeps=0.5)
def _(x, g, h, reg_lambda, gamma, min_child_weight):
    """A leaf value has a minus sign: a child with a positive G lowers the prediction."""
    return checks.solution.best_rising_split(x, -g, h, reg_lambda, gamma, min_child_weight)


@best_rising_split.mistake("The constraint is not applied", keeps=0.25)
def _(x, g, h, reg_lambda, gamma, min_child_weight):
    """The gain is the same for a rise and a fall. Compare the two leaf values as well."""
    rules = h, reg_lambda, gamma, min_child_weight
    found = [checks.solution.best_rising_split(x, sign * g, *rules) for sign in (1, -1)]
    return max(filter(None, found), key=lambda split: split[1], default=None)


@best_rising_split.mistake("The paper's factor of ½", keeps=0.75)
def _(x, g, h, reg_lambda, gamma, min_child_weight):
    """The paper halves the gain. The lecture and the library do not."""
    split = checks.solution.best_rising_split(x, g, h, reg_lambda, 2 * gamma, min_child_weight)
    return split and (split[0], split[1] / 2)


@best_rising_split.mistake("The threshold is one of the values", keeps=0.75)
def _(x, g, h, reg_lambda, gamma, min_child_weight):
    """The rows are divided correctly, but the threshold belongs halfway to the next value."""
    split = checks.solution.best_rising_split(x, g, h, reg_lambda, gamma, min_child_weight)
    return split and (x[x <= split[0]].max(), split[1])


@best_rising_split.mistake("A negative gain is never chosen", keeps=0.75)
def _(x, g, h, reg_lambda, gamma, min_child_weight):
    """A gamma below 0 allows one. Does your best gain so far start too high?"""
    return checks.solution.best_rising_split(x, g, h, reg_lambda, max(gamma, 0), min_child_weight)


@best_rising_split.mistake("The first threshold is never tried", keeps=0.5)
def _(x, g, h, *rules):
    """The two lowest distinct values have a threshold between them too."""
    return checks.solution.best_rising_split(x.clip(min=np.unique(x)[1]), g, h, *rules)


@best_rising_split.mistake("The last threshold is never tried", keeps=0.5)
def _(x, g, h, *rules):
    """The two highest distinct values have a threshold between them too."""
    return checks.solution.best_rising_split(x.clip(max=np.unique(x)[-2]), g, h, *rules)


@best_rising_split.mistake("A pair in place of None", keeps=0.75)
def _(x, g, h, reg_lambda, gamma, min_child_weight):
    """If no split is allowed, return None by itself."""
    split = checks.solution.best_rising_split(x, g, h, reg_lambda, gamma, min_child_weight)
    return split or (None, None)


ROUNDS = [Part("the rounds that are run", of=0), Part("the rounds that are kept", of=1)]


@checks.question(barred=["xgboost.callback"], parts=ROUNDS)
def stop_on_folds(rng):
    def two_folds(*means):
        return np.array(means)[:, None] + [-2, 2]

    yield Case(two_folds(70, 80, 78, 84, 81, 83, 90), 2)
    yield Case(two_folds(70, 75, 80), 2, note="The array ends first.")
    yield Case(two_folds(70, 80, 75), 3, note="The array ends first, after its best round.")
    yield Case(two_folds(70, 80, 80, 80, 90), 2, note="Equalling the best does not beat it.")
    yield Case(two_folds(70, 80, 80, 75, 75), 2, note="Equalling the best uses up patience.")
    yield Case(two_folds(70, 80, 80.02), 2, note="Any rise beats the best, however small.")
    yield Case(two_folds(80, 60, 65, 70, 75, 90), 3, note="It rises, but not above the best.")
    yield Case(two_folds(70, 60, 80, 75, 90), 2, note="A new best starts the count again.")
    yield Case(np.array([[70, 70, 70], [60, 72, 72], [90, 65, 65]]), 2, note="Use the mean.")
    for patience in rng.integers(1, 6, size=8):
        hill = 85 - (np.arange(20) - rng.integers(6, 14)) ** 2 // 8
        # Unlike rounds must not tie with the best: in other units, rounding would break the tie.
        while ties_with_the_best(accuracy := hill[:, None] + rng.integers(-3, 4, size=(20, 4))):
            pass
        yield Case(accuracy, patience)


def ties_with_the_best(accuracy):
    sums = accuracy.sum(axis=1)
    return np.any(sums[1:] == np.maximum.accumulate(sums)[:-1])


@stop_on_folds.mistake("Lower is taken to be better")
def _(accuracy, patience):
    """The lecture watched a loss. An accuracy improves when it rises."""
    return checks.solution.stop_on_folds(-accuracy, patience)


@stop_on_folds.mistake("The last round is kept")
def _(accuracy, patience):
    """The rounds after the best one made the model no better. Leave them out."""
    n_run, _ = checks.solution.stop_on_folds(accuracy, patience)
    return n_run, n_run


@stop_on_folds.mistake("A position, not a number of rounds", keeps=0.5)
def _(accuracy, patience):
    """Positions count from 0. The model has one round more than its best position."""
    n_run, n_kept = checks.solution.stop_on_folds(accuracy, patience)
    return n_run, n_kept - 1


@stop_on_folds.mistake("Equalling the best counts as beating it", keeps=0.75)
def _(accuracy, patience):
    """A round that only equals the best adds trees for nothing. It uses up patience."""
    later_wins = 1e-6 * np.arange(len(accuracy))[:, None]
    return checks.solution.stop_on_folds(accuracy + later_wins, patience)


@stop_on_folds.mistake("It waits one round too long", keeps=0.75)
def _(accuracy, patience):
    """Stop as soon as the count of rounds without a new best reaches `patience`."""
    return checks.solution.stop_on_folds(accuracy, patience + 1)


@stop_on_folds.mistake("The count is never reset", keeps=0.5)
def _(accuracy, patience):
    """Only failures in a row count. After a new best, start again from 0."""
    means = accuracy.mean(axis=1)
    failures = np.cumsum(means[1:] <= np.maximum.accumulate(means)[:-1])
    n_run = min(np.sum(failures < patience) + 2, len(means))
    return n_run, means[:n_run].argmax() + 1


def by_row_and_by_size(codes):
    return {"codes": codes, "codes, smallest first": np.sort(codes)}


@checks.question(
    barred=["catboost"],
    measure=by_row_and_by_size,
    parts=[Part("the codes", 3), Part("their order", 1, of="codes")],
)
def codes_by_day(rng):
    towns, days = np.array(["Ash", "Elm", "Ash", "Oak", "Ash", "Elm"]), np.array([3, 1, 1, 2, 3, 2])
    yield Case(towns, days, np.array([1, 0, 1, 1, 0, 0]), 0.5, 1)
    yield Case(towns, days, np.array([3.0, 8, 5, 2, 4, 7]), 4.5, 3, note="The target is a price.")
    for n in rng.integers(12, 20, size=3):
        rows = rng.choice(towns, size=n), rng.integers(1, 6, size=n), rng.integers(2, size=n)
        yield Case(*rows, round(rng.random(), 2), rng.integers(1, 6))


@codes_by_day.mistake("The order of the rows is used", keeps=0.25)
def _(labels, days, y, prior, n_prior):
    """A row further down the table can be from an earlier day. Compare the days."""
    return checks.solution.codes_by_day(labels, np.arange(len(y)), y, prior, n_prior)


@codes_by_day.mistake("Rows of the same day are used", keeps=0.5)
def _(labels, days, y, prior, n_prior):
    """That lets in the row's own target. Only strictly earlier days are known."""
    known = (labels[:, None] == labels) & (days[:, None] >= days)
    return (known @ y + n_prior * prior) / (known.sum(axis=1) + n_prior)


@codes_by_day.mistake("The prior is added once", keeps=0.5)
def _(labels, days, y, prior, n_prior):
    """Each of the n_prior imaginary rows adds `prior` to the sum of the targets."""
    return checks.solution.codes_by_day(labels, days, y, prior / n_prior, n_prior)


@codes_by_day.mistake("There is always one imaginary row", keeps=0.5)
def _(labels, days, y, prior, n_prior):
    """The lecture had one. Here n_prior of them add to both the sum and the count."""
    return checks.solution.codes_by_day(labels, days, y, prior, 1)


@codes_by_day.mistake("The codes are cut to whole numbers", keeps=0.75)
def _(labels, days, y, prior, n_prior):
    """An array made like an integer y holds only integers. Make an array of floats."""
    return checks.solution.codes_by_day(labels, days, y, prior, n_prior).astype(y.dtype)


def fit_with_your_settings(tune, tables, seed):
    """Your function gets each named table. Its settings are fitted, and tried on other rows."""
    from xgboost import XGBClassifier

    results = {}
    for table in tables:
        rng = np.random.default_rng(0)
        if table == "census":
            X, income = datasets.load_adult()
            rows = rng.permutation(len(X))[:10_000]
            X, y = X.iloc[rows].reset_index(drop=True), (income == ">50K").to_numpy()[rows]
        else:
            X, y = datasets.make_nested_spheres(9500, n_features=5, random_state=rng)
            is_flipped = rng.random(len(y)) < (0.3 if table == "noisy" else 0)
            X, y = pd.DataFrame(X.round(1)).add_prefix("x"), y != is_flipped
        # The seed changes only the units, by powers of two, which make no difference to a tree.
        numbers = X.select_dtypes("number").columns
        X[numbers] = X[numbers] * 2 ** np.random.default_rng(seed).integers(8, size=len(numbers))
        X_given, y_given = X[:-8000], pd.Series(y[:-8000], dtype=int)
        settings = tune(X_given.copy(), y_given.copy())
        model = XGBClassifier(**{"enable_categorical": True, "n_jobs": 1, **settings})
        p = model.fit(X_given, y_given).predict_proba(X[-8000:])[:, 1]
        results[table] = p, model.get_booster().num_boosted_rounds()
    return results


def held_out_losses(results):
    found = {}
    for table, (p, _) in results.items():
        # The labels are drawn again here, so that the grader does the scoring itself.
        rng = np.random.default_rng(0)
        if table == "census":
            is_high = (datasets.load_adult()[1] == ">50K").to_numpy()
            y = is_high[rng.permutation(len(is_high))[:10_000]]
        else:
            _, y = datasets.make_nested_spheres(9500, n_features=5, random_state=rng)
            y = y != (rng.random(len(y)) < (0.3 if table == "noisy" else 0))
        chance_of_truth = np.where(y[-8000:], p, 1 - np.asarray(p))
        found[f"log loss, {table}"] = -np.log(chance_of_truth.clip(1e-15, 1)).mean()
    if len(results) > 1:
        found["each table gets its own rounds"] = len({n for _, n in results.values()}) > 1
    return found


@checks.question(
    barred=[],
    call=fit_with_your_settings,
    measure=held_out_losses,
    slow=True,
    parts=[
        Part("census", 3),
        Part("clean", 2, of="log loss, clean"),
        Part("noisy", 3, of="log loss, noisy"),
    ],
)
def tune(rng):
    # Every seed gets the same rows. On fresh samples, luck would decide for settings near a target.
    seed = rng.integers(2**31)
    spheres = {
        "log loss, noisy": at_most(0.68),
        "log loss, clean": at_most(0.18),
        "each table gets its own rounds": True,
    }
    note = "Noise is soon overfitted, and clean labels repay many rounds. Do held-out rows choose?"
    yield Case(["noisy", "clean"], seed, expect=spheres, note=note)
    note = "Is the learning rate small, and do held-out rows choose the rounds?"
    yield Case(
        ["census"], seed, expect={"log loss, census": at_most(0.345)}, note=note, part="census"
    )


def fit_your_search(income_search, label_columns, n_folds, n_trials, seed):
    """Your search is fitted to 600 rows of Adult, and examined. It then predicts 2,000 others."""
    from sklearn.metrics import log_loss
    from sklearn.model_selection import KFold, RandomizedSearchCV
    from sklearn.preprocessing import TargetEncoder

    def encoded(step, columns):
        # A step that is given an array has no names, so it takes those of the step around it.
        columns = getattr(step, "feature_names_in_", columns)
        if isinstance(step, TargetEncoder):
            return list(columns)
        lists = (getattr(step, name, []) for name in ("steps", "transformers_", "transformer_list"))
        return [name for parts in lists for part in parts for name in encoded(part[1], columns)]

    rng = np.random.default_rng(seed)
    X, income = datasets.load_adult()
    X = X.assign(**{f"postcode {seed}": rng.integers(300, size=len(X)).astype(str)})
    rows = rng.permutation(len(X))[:2600]
    X = X.iloc[rows][["age", *label_columns, "education-num", "capital-gain"]]
    y = (income == ">50K").to_numpy(dtype=int)[rows]
    folds = KFold(n_folds, shuffle=True, random_state=seed)
    search = income_search(list(label_columns), folds, n_trials, seed)
    if not isinstance(search, RandomizedSearchCV):
        raise TypeError(f"Return a RandomizedSearchCV, and not a {type(search).__name__}.")

    pipeline = search.fit(X[:600], y[:600]).best_estimator_
    loss = log_loss(y[600:], search.predict_proba(X[600:]))
    table = pipeline[:-1].transform(X[:600])
    reached = pd.DataFrame(table.toarray() if hasattr(table, "toarray") else table).T.to_numpy()
    numbers = X[:600].select_dtypes("number")
    kept = [name for name in numbers if (reached == numbers[name].to_numpy()).all(axis=1).any()]
    drawn, ranges = {}, search.param_distributions
    for name, values in (ranges if isinstance(ranges, dict) else ranges[0]).items():
        sample = values.rvs(20_000, random_state=0) if hasattr(values, "rvs") else list(values)
        # Interpolation would give the depths [2, 4] a median of 3.
        method = "lower" if name.endswith("max_depth") else "linear"
        drawn[name.rpartition("__")[2]] = np.quantile(sample, [0, 0.5, 1], method=method)
    return {
        "target-encoded columns": sorted(encoded(pipeline, X.columns)),
        "features that reach XGBoost": pipeline[-1].n_features_in_,
        "numeric features kept as they are": kept,
        "rounds": pipeline[-1].get_booster().num_boosted_rounds(),
        "lowest, median and highest value drawn": drawn,
        "trials": len(search.cv_results_["params"]),
        "random_state": search.random_state,
        "uses the given folds": repr(search.cv) == repr(folds),
        "compares by log loss": bool(np.isclose(search.score(X[600:], y[600:]), -loss)),
        "log loss on other rows": loss,
    }


@checks.question(
    barred=[],
    call=fit_your_search,
    slow=True,
    parts=[
        Part(
            "the pipeline",
            2,
            of=[
                "target-encoded columns",
                "features that reach XGBoost",
                "numeric features kept as they are",
                "rounds",
                "log loss on other rows",
            ],
        ),
        Part("the ranges", 2, of="lowest, median and highest value drawn"),
        Part("the trials, seed and folds", of=["trials", "random_state", "uses the given folds"]),
        Part("comparing by log loss", of="compares by log loss"),
    ],
)
def income_search(rng):
    def case(others, n_folds, n_trials, seed):
        # With the seed in a column's name, a search that ignores its arguments earns nothing.
        label_columns = [*others, f"postcode {seed}"]
        wanted = {
            "target-encoded columns": sorted(label_columns),
            "features that reach XGBoost": len(label_columns) + 3,
            "numeric features kept as they are": ["age", "education-num", "capital-gain"],
            "rounds": 40,
            "lowest, median and highest value drawn": {
                "learning_rate": [near(0.1, 0.002), near(0.224, 0.01), near(0.5, 0.002)],
                "reg_lambda": [near(1, 0.05), near(10, 1), near(100, 0.5)],
                "max_depth": [2, 3, 4],
            },
            "trials": n_trials,
            "random_state": seed,
            "uses the given folds": True,
            "compares by log loss": True,
            "log loss on other rows": at_most(0.5),
        }
        return Case(label_columns, n_folds, n_trials, seed, expect=wanted)

    yield case(["relationship"], 3, 2, 7)
    others = rng.choice(["occupation", "workclass", "native-country", "race"], 2, replace=False)
    yield case(["marital-status", *others.tolist()], 2, 3, int(rng.integers(2**31)))


# Questions that only older copies of the set have.


@checks.question(barred=["sklearn._loss"], replaced_by="poisson_derivatives", parts=DERIVATIVES)
def gradient_and_hessian(rng):
    yield Case(np.array([0, 1]), np.array([0.0, 0.0]))
    for n in rng.integers(4, 9, size=3):
        yield Case(rng.integers(2, size=n), rng.normal(scale=2, size=n).round(2))


@gradient_and_hessian.mistake("The negative gradient", keeps=0.5)
def _(y, F):
    """That was the tree's target in lecture 06. Here g is the derivative itself."""
    g, h = checks.solution.gradient_and_hessian(y, F)
    return -g, h


@gradient_and_hessian.mistake("Log-odds used as a probability")
def _(y, F):
    """F can be any number. Pass it through the sigmoid first."""
    return F - y, F * (1 - F)


@checks.question(barred=TREES_AND_ENSEMBLES, replaced_by="leaf_value_towards")
def leaf_weight(rng):
    yield Case(LOANS_G[:5], LOANS_H[:5], 1.0)
    for reg_lambda in (0.0, 1.0, 2.5, 10.0):
        yield Case(*derivatives(rng.integers(2, size=rng.integers(3, 9)), rng), reg_lambda)


@leaf_weight.mistake("The step goes uphill", keeps=0.5)
def _(g, h, reg_lambda):
    """A positive G means that the predictions are too high, so the leaf must lower them."""
    return g.sum() / (h.sum() + reg_lambda)


@leaf_weight.mistake("Rows in place of Hessians")
def _(g, h, reg_lambda):
    """H equals the number of rows only for squared loss."""
    return -g.sum() / (len(g) + reg_lambda)


@leaf_weight.mistake("λ is paid for every row", keeps=0.5)
def _(g, h, reg_lambda):
    """The penalty is paid once for the leaf. G and H are sums, not means."""
    return -g.mean() / (h.mean() + reg_lambda)


@checks.question(barred=TREES_AND_ENSEMBLES, replaced_by="gain_with_missing")
def split_gain(rng):
    yield Case(LOANS_G, LOANS_H, np.arange(8) < 5, 1.0)
    for reg_lambda in (0.0, 1.0, 5.0):
        n = rng.integers(6, 12)
        yield Case(*derivatives(rng.random(n) < 0.2, rng), rng.permutation(n) < 3, reg_lambda)


@split_gain.mistake("The paper's factor of ½", keeps=0.75)
def _(g, h, left, reg_lambda):
    """The paper halves the gain. The library reports it, and compares it with γ, unhalved."""
    return checks.solution.split_gain(g, h, left, reg_lambda) / 2


@split_gain.mistake("The parent's score is not subtracted", keeps=0.5)
def _(g, h, left, reg_lambda):
    """The node could take a step without splitting. The gain is only what the split adds."""
    return sum(g[side].sum() ** 2 / (h[side].sum() + reg_lambda) for side in (left, ~left))


@checks.question(barred=TREES_AND_ENSEMBLES, replaced_by="best_rising_split")
def best_split(rng):
    loans = np.arange(1.0, 9), LOANS_G, LOANS_H
    yield Case(*loans, 1.0, 0.0, 0.0)
    yield Case(*loans, 1.0, 0.0, 1.0, note="The split with the largest gain is not allowed.")
    yield Case(*loans, 1.0, 1.0, 1.0, note="The best allowed gain equals gamma, which is enough.")
    yield Case(*loans, 1.0, 1.5, 1.0, note="No allowed split reaches gamma.")
    order = [2, 7, 0, 5, 3, 6, 1, 4]
    shuffled = loans[0][order] ** 3, LOANS_G[order], LOANS_H[order]
    yield Case(*shuffled, 1.0, 0.0, 0.0, note="The rows are in no order.")
    for share_of_gain in (0.0, 0.7, 1.3, 0.7):
        x = rng.permutation(np.repeat(rng.choice(40, size=8, replace=False), 3)).astype(float)
        g, h = derivatives(x > np.sort(x)[rng.integers(3, 20)], rng)
        # No sum of Hessians, which have four decimals, lies on this limit.
        limit = round(rng.uniform(0.1, 0.3) * h.sum(), 2) + 0.00005
        _, gain = checks.solution.best_split(x, g, h, 2.0, -np.inf, limit)
        yield Case(x, g, h, 2.0, round(max(0, share_of_gain * gain), 3), limit)


def allowed_splits(x, g, h, reg_lambda, sizes, least):
    """(threshold, gain) wherever the `sizes` of both sides reach `least`, with the best last."""
    values = np.unique(x)
    splits = [
        (at, checks.solution.split_gain(g, h, x < at, reg_lambda))
        for at in (values[:-1] + values[1:]) / 2
        if min(sizes @ (x < at), sizes @ (x > at)) >= least
    ]
    return sorted(splits, key=lambda split: split[1])


@best_split.mistake("min_child_weight counts rows", keeps=0.5)
def _(x, g, h, reg_lambda, gamma, min_child_weight):
    """It is a limit on each child's sum of Hessians."""
    best = allowed_splits(x, g, h, reg_lambda, np.ones(len(x)), min_child_weight)[-1]
    return best if best[1] >= gamma else None


@best_split.mistake("γ is compared with half the gain", keeps=0.75)
def _(x, g, h, reg_lambda, gamma, min_child_weight):
    """That is the paper's rule. The library compares γ with the gain of question 3."""
    return checks.solution.best_split(x, g, h, reg_lambda, 2 * gamma, min_child_weight)


@best_split.mistake("Giving up when the best split is forbidden", keeps=0.5)
def _(x, g, h, reg_lambda, gamma, min_child_weight):
    """Another threshold may satisfy min_child_weight. Choose the best among those that do."""
    best = allowed_splits(x, g, h, reg_lambda, h, 0)[-1]
    is_allowed = best in allowed_splits(x, g, h, reg_lambda, h, min_child_weight)
    return best if is_allowed and best[1] >= gamma else None


@checks.question(barred=["xgboost.callback"], replaced_by="stop_on_folds", parts=ROUNDS)
def early_stopping(rng):
    yield Case([0.50, 0.40, 0.42, 0.38, 0.39, 0.41, 0.30], 2)
    yield Case([0.5, 0.4, 0.3], 2, note="The list ends first.")
    yield Case([0.5, 0.4, 0.4, 0.4, 0.3], 2, note="Equalling the best does not beat it.")
    yield Case([0.3, 0.6, 0.5, 0.4, 0.35, 0.2], 3, note="The loss falls, but not below the best.")
    for patience in rng.integers(1, 6, size=8):
        valley = 0.3 + (np.arange(25) - rng.integers(8, 18)) ** 2 / 1000
        yield Case((valley + rng.normal(scale=0.01, size=25)).round(3).tolist(), patience)


@early_stopping.mistake("Looking past the stopping point")
def _(losses, patience):
    """Rounds after the stop are never run, so their losses cannot be the best."""
    n_kept = np.argmin(losses) + 1
    return min(n_kept + patience, len(losses)), n_kept


@early_stopping.mistake("The last round is kept")
def _(losses, patience):
    """The rounds after the best one made the model no better. Leave them out."""
    n_fitted, _ = checks.solution.early_stopping(losses, patience)
    return n_fitted, n_fitted


@early_stopping.mistake("A position, not a number of rounds", keeps=0.5)
def _(losses, patience):
    """XGBoost's best_iteration counts from 0. The model has one round more than that."""
    n_fitted, n_kept = checks.solution.early_stopping(losses, patience)
    return n_fitted, n_kept - 1


@checks.question(barred=["catboost"], replaced_by="codes_by_day")
def ordered_codes(rng):
    towns = np.array(["Ash", "Elm", "Ash", "Oak", "Ash", "Elm"])
    yield Case(towns, np.array([1, 0, 1, 1, 0, 0]), 0.5)
    yield Case(towns, np.array([3.0, 8.0, 5.0, 2.0, 4.0, 7.0]), 4.5, note="The target is a price.")
    for n in rng.integers(10, 20, size=3):
        yield Case(rng.choice(towns, size=n), rng.integers(2, size=n), round(rng.random(), 2))


@ordered_codes.mistake("Naive target encoding")
def _(categories, y, prior):
    """The category's mean holds the row's own target, and the later rows' too."""
    return pd.Series(y).groupby(categories).transform("mean")


@ordered_codes.mistake("The row's own target leaks in", keeps=0.5)
def _(categories, y, prior):
    """A running sum includes the current row. Only the rows before it may count."""
    so_far = pd.Series(y).groupby(categories)
    return (so_far.cumsum() + prior) / (so_far.cumcount() + 2)
