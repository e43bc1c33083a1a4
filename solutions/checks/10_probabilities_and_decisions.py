"""Cases and known mistakes for exercise 10."""

import numpy as np
from scipy.stats import rankdata
from sklearn.ensemble import RandomForestClassifier
from sklearn.isotonic import IsotonicRegression

from course_lib import datasets
from course_lib.classroom.exercises import ALGORITHMS, Case, Checks, Part, near

checks = Checks(__file__)

METRICS = [*ALGORITHMS, "sklearn.metrics"]
TIED = "tied scores"
SPECIES = ["Gentoo", "Adelie", "Chinstrap", "Emperor"]


def scored_rows(rng, n, decimals):
    """Classes and scores. Few decimals make ties, and with None all the scores differ."""
    score = (rng.permutation(999)[:n] + 1) / 1000
    y = (rng.random(n) < score).astype(int)
    y[:2] = 0, 1
    return y, score if decimals is None else score.round(decimals)


ABSENT = "a class with no rows"


@checks.question(
    barred=METRICS,
    parts=[Part("the matrix", 3, of=0), Part("the precisions", 3, of=1), Part(ABSENT, 2)],
)
def confusion_and_precision(rng):
    yield Case(np.array(list("aaabbc")), np.array(list("abbbcc")), list("abc"))
    note = "One class is never predicted, and the classes are not in alphabetical order."
    yield Case(np.array(list("aabc")), np.array(list("acaa")), list("cab"), note=note)
    note = "One class is predicted but has no rows, and another is in neither array."
    yield Case(np.array(list("aacc")), np.array(list("abcc")), list("abcd"), note=note, part=ABSENT)
    for K in (2, 3, 4, 4):
        yield Case(*rng.choice(SPECIES[:K], size=(2, 25)), rng.permutation(SPECIES[:K]).tolist())
    for _ in range(2):
        truth, predicted = rng.choice(SPECIES[:3], size=20), rng.choice(SPECIES, size=20)
        yield Case(truth, predicted, rng.permutation(SPECIES).tolist(), part=ABSENT)


@confusion_and_precision.mistake("The lines and the columns are swapped", keeps=0.75)
def _(truth, predicted, classes):
    """Some books do that. Here each line is a true class, as in scikit-learn."""
    matrix, precision = checks.solution.confusion_and_precision(truth, predicted, classes)
    return matrix.T, precision


@confusion_and_precision.mistake("Recall in place of precision")
def _(truth, predicted, classes):
    """Precision divides by the number of rows that were predicted to be in the class."""
    matrix, _ = checks.solution.confusion_and_precision(truth, predicted, classes)
    return matrix, np.diag(matrix) / np.maximum(matrix.sum(axis=1), 1)


@confusion_and_precision.mistake("Divided by the sums of the lines")
def _(truth, predicted, classes):
    """That gives the recall. A class's column holds the rows that were predicted to be in it."""
    matrix, _ = checks.solution.confusion_and_precision(truth, predicted, classes)
    with np.errstate(invalid="ignore"):
        return matrix, np.diag(matrix) / matrix.sum(axis=1)


@confusion_and_precision.mistake("A class that is never predicted gets NaN", keeps=0.5)
def _(truth, predicted, classes):
    """That comes from dividing 0 by 0. Give such a class the precision 0."""
    matrix, precision = checks.solution.confusion_and_precision(truth, predicted, classes)
    return matrix, np.where(matrix.any(axis=0), precision, np.nan)


@confusion_and_precision.mistake("The classes are in alphabetical order", keeps=0.5)
def _(truth, predicted, classes):
    """Keep the order of the list `classes`."""
    return checks.solution.confusion_and_precision(truth, predicted, sorted(classes))


@checks.question(
    barred=[*METRICS, "scipy.stats.mannwhitneyu"],
    parts=[Part("the sum of the ranks", of=0), Part("the AUC", of=1), Part(TIED)],
)
def auc_from_ranks(rng):
    yield Case(np.array([0, 1, 0, 1, 0]), np.array([0.1, 0.4, 0.6, 0.9, 0.3]))
    note = "These scores are worse than chance."
    yield Case(np.array([1, 0, 1, 1, 0]), np.array([0.1, 0.4, 0.6, 0.3, 0.9]), note=note)
    tied = np.array([1, 1, 0, 0, 0]), np.array([0.8, 0.5, 0.6, 0.5, 0.2])
    yield Case(*tied, note="Two rows tie.", part=TIED)
    yield Case(tied[0], np.array([8, 5, 6, 5, 2]), note="The scores are integers.", part=TIED)
    for n, decimals in [(11, None), (21, 1), (31, None), (41, 1)]:
        yield Case(*scored_rows(rng, n, decimals), part=TIED if decimals else "")


def from_rank_sum(y, rank_sum, least):
    return rank_sum, (rank_sum - least) / (y.sum() * np.sum(1 - y))


@auc_from_ranks.mistake("Tied scores get different ranks")
def _(y, score):
    """Sorting puts tied rows in some order. They must share the mean of their ranks."""
    ranks = rankdata(score, method="ordinal").astype(float)  # older SciPy gives integers
    return from_rank_sum(y, ranks @ y, np.arange(y.sum() + 1).sum())


@auc_from_ranks.mistake("Too little is subtracted", keeps=0.5)
def _(y, score):
    """The ranks start at 1. Try your formula on one positive row that has the lowest score."""
    return from_rank_sum(y, rankdata(score) @ y, np.arange(y.sum()).sum())


NO_SAVING = "when reviews save nothing"


@checks.question(
    barred=ALGORITHMS,
    parts=[Part("when reviews save money", 2), Part("equal scores"), Part(NO_SAVING)],
)
def cheapest_review(rng):
    y, score = np.array([0, 1, 0, 1, 0]), np.array([0.1, 0.3, 0.5, 0.9, 0.7])
    yield Case(y, score, np.array([70, 100, 20, 50, 40]), 10)
    amount = np.array([70, 30, 20, 50, 40])
    for order in (1, -1):
        yield Case(y[::order], score[::order], amount[::order], 10, note="Two thresholds tie.")
    # These scores lie on no round grid of thresholds.
    yield Case(1 - y, score / 16, amount, 3, note="Review every payment.")
    note = "Payments with equal scores are flagged together."
    yield Case(
        y, np.array([0.3, 0.3, 0.3, 0.9, 0.3]), np.full(5, 25), 10, note=note, part="equal scores"
    )
    note = "Reviewing nothing would be cheaper, but the threshold must be one of the scores."
    yield Case(1 - y, score, amount, 100, note=note, part=NO_SAVING)
    for n, decimals in [(12, 1), (20, None), (30, None), (30, 1), (30, 1)]:
        y, score = scored_rows(rng, n, decimals)
        amount, review_cost = rng.integers(5, 90, n), int(rng.integers(12, 25))
        saves = checks.solution.cheapest_review(y, score, amount, review_cost)[1] < amount @ y
        part = "equal scores" if decimals else ""
        yield Case(y, score, amount, review_cost, part=part if saves else NO_SAVING)


def search(score, cost, order=-1):
    best = min(np.unique(score)[::order], key=lambda s: cost(score >= s))
    return best, cost(score >= best)


@cheapest_review.mistake("Your ties go to the lowest threshold", keeps=0.75)
def _(y, score, amount, review_cost):
    """Of equally cheap thresholds, take the highest, which needs the fewest reviews."""
    return search(score, lambda flagged: review_cost * flagged.sum() + amount @ (y * ~flagged), 1)


@cheapest_review.mistake("Only false positives pay for a review", keeps=0.5)
def _(y, score, amount, review_cost):
    """Here a review costs money even when it finds a fraud."""
    return search(score, lambda flagged: np.where(flagged, review_cost * (1 - y), amount * y).sum())


@cheapest_review.mistake("A score that equals the threshold is not flagged", keeps=0.5)
def _(y, score, amount, review_cost):
    """A payment is reviewed if its score is at least the threshold."""
    thresholds = np.unique(score)[::-1]
    costs = [np.where(score > s, review_cost, amount * y).sum() for s in thresholds]
    return thresholds[np.argmin(costs)], min(costs)


@cheapest_review.mistake("The search stops between equal scores")
def _(y, score, amount, review_cost):
    """No threshold can part payments with the same score. Try each distinct score once."""
    order = np.argsort(-score, kind="stable")
    costs = amount @ y + np.cumsum((review_cost - amount * y)[order])
    return score[order][costs.argmin()], costs.min()


@cheapest_review.mistake("Honest payments lose their amounts")
def _(y, score, amount, review_cost):
    """A payment that is not reviewed loses money only if it is a fraud."""
    return search(score, lambda flagged: np.where(flagged, review_cost, amount).sum())


@cheapest_review.mistake("The lowest score is never tried", keeps=0.75)
def _(y, score, amount, review_cost):
    """It may be cheapest to review every payment. Check where your loop ends."""
    kept = score > score.min()
    best, cost = checks.solution.cheapest_review(y[kept], score[kept], amount[kept], review_cost)
    return best, cost + amount[~kept] @ y[~kept]


@checks.question(
    barred=ALGORITHMS,
    parts=[Part("probabilities between 0 and 1", 5), Part("exactly 0 or 1", 2), Part("w below 1")],
)
def undo_class_weight(rng):
    yield Case(np.array([0.5, 0.9, 0.1]), 9)
    for w in (0.5, 4, int(rng.integers(5, 50))):
        yield Case(rng.uniform(0.02, 0.98, 5).round(2), w, part="w below 1" if w < 1 else "")
    note = "0 and 1 must come back exactly, so do not clip them or add a tiny number."
    # Dividing by 4 is exact in binary, so no right formula rounds either end.
    exact = [near(0, 0), 0.2, near(1, 0)]
    yield Case(np.array([0, 0.5, 1]), 4, expect=exact, note=note, part="exactly 0 or 1")


@undo_class_weight.mistake("The probability is divided by the weight")
def _(p, w):
    """The weight multiplies the odds, and not the probability."""
    return p / w


@undo_class_weight.mistake("The weight is applied again", keeps=0.5)
def _(p, w):
    """The model's odds are too high already. Divide them."""
    return w * p / (w * p + 1 - p)


@checks.question(
    barred=[*ALGORITHMS, "sklearn.calibration"],
    parts=[Part("the table", 2, of=[0, 1]), Part("the calibration error", 1, of=2)],
)
def reliability_by_size(rng):
    yield Case(np.array([1, 0, 0, 1]), np.array([0.3, 0.1, 0.9, 0.2]), 2)
    note = "The first bin has three rows, and the second has two."
    yield Case(np.array([1, 0, 0, 1, 1]), np.array([0.3, 0.1, 0.9, 0.2, 0.8]), 2, note=note)
    for n, n_bins in [(14, 3), (23, 5), (30, 4)]:
        yield Case(*scored_rows(rng, n, None), n_bins)


@reliability_by_size.mistake("Every bin counts equally", keeps=0.5)
def _(y, p, n_bins):
    """The bins can differ in size by a row. Weight each by its number of rows."""
    predicted, observed, _ = checks.solution.reliability_by_size(y, p, n_bins)
    return predicted, observed, np.abs(predicted - observed).mean()


@reliability_by_size.mistake("The errors cancel")
def _(y, p, n_bins):
    """Take the absolute value in each bin, before you average."""
    return *checks.solution.reliability_by_size(y, p, n_bins)[:2], abs(p.mean() - y.mean())


@reliability_by_size.mistake("The classes are sorted apart from their rows", keeps=0.25)
def _(y, p, n_bins):
    """Find the order of p once, and put both arrays into that order."""
    return checks.solution.reliability_by_size(np.sort(y), np.sort(p), n_bins)


@reliability_by_size.mistake("Only the probabilities are sorted", keeps=0.25)
def _(y, p, n_bins):
    """Each class must stay with its row. Put y into the same order as p."""
    return checks.solution.reliability_by_size(y, np.sort(p), n_bins)


@reliability_by_size.mistake("The spare rows go to the highest bins", keeps=0.75)
def _(y, p, n_bins):
    """Sort from the lowest probability up before you cut, so that the lowest bins come first."""
    predicted, observed, error = checks.solution.reliability_by_size(1 - y, 1 - p, n_bins)
    return 1 - predicted[::-1], 1 - observed[::-1], error


@checks.question(barred=ALGORITHMS)
def thresholds_for_recall(rng):
    y, score = np.array([1, 1, 0, 1, 1, 1, 0]), np.array([0.9, 0.6, 0.7, 0.5, 0.3, 0.2, 0.1])
    group = np.array(3 * ["north"] + 4 * ["south"])
    yield Case(y, score, group, 0.5, note="In the north, the recall can equal the target.")
    yield Case(y, score, group, 1.0)
    tied = np.ones(4, dtype=int), np.array([0.9, 0.9, 0.9, 0.2]), np.repeat("north", 4)
    yield Case(*tied, 0.75, note="Three patients have the same score.")
    yield Case(y, np.maximum(score - 0.25, 0).round(2), group, 1.0, note="A score can be 0.")
    # Groups of 7 and 6 tell each way of rounding a quantile from each slip in the rank.
    rising, sizes = np.arange(1, 14) / 20, np.repeat(["north", "south"], [7, 6])
    for target in (0.25, 0.75):
        yield Case(np.ones(13, dtype=int), rising, sizes, target)
    for target, decimals in [(0.25, None), (0.5, 1), (0.75, 2), (0.875, 1)]:
        y, score = scored_rows(rng, 36, decimals)
        group = rng.choice(["north", "south", "west"], 36)
        y[:3], group[:3] = 1, ["west", "north", "south"]
        yield Case(y, score, group, target)


def quantiles(y, score, group, target, method):
    return {
        name: np.quantile(score[(group == name) & (y == 1)], 1 - target, method=method)
        for name in np.unique(group)
    }


@thresholds_for_recall.mistake("A quantile between two scores", keeps=0.5)
def _(y, score, group, target):
    """The recall changes only at a positive row's score, so the answer is one of those scores."""
    return quantiles(y, score, group, target, "linear")


@thresholds_for_recall.mistake("A quantile that is rounded down to a score", keeps=0.5)
def _(y, score, group, target):
    """That reaches the target, but a higher score may too. Count the patients to be found."""
    return quantiles(y, score, group, target, "lower")


@thresholds_for_recall.mistake("A quantile that is rounded up to a score", keeps=0.5)
def _(y, score, group, target):
    """The recall can then fall short of the target. Count the patients to be found."""
    return quantiles(y, score, group, target, "higher")


@thresholds_for_recall.mistake("A quantile that is rounded to the nearest score", keeps=0.5)
def _(y, score, group, target):
    """That score can be too high or too low. Count the patients to be found."""
    return quantiles(y, score, group, target, "nearest")


def from_the_top(y, score, group, rank):
    """Each group's positive score whose rank is rank(their number), from 1 for the highest."""
    falling = {name: -np.sort(-score[(group == name) & (y == 1)]) for name in np.unique(group)}
    return {name: own[min(rank(len(own)), len(own)) - 1] for name, own in falling.items()}


@thresholds_for_recall.mistake("One score too low when the target is met exactly", keeps=0.75)
def _(y, score, group, target):
    """A recall that equals the target is enough."""
    return from_the_top(y, score, group, lambda n: int(target * n) + 1)


@thresholds_for_recall.mistake("The number of patients to find is rounded down", keeps=0.5)
def _(y, score, group, target):
    """The recall then falls short of the target. Round up."""
    return from_the_top(y, score, group, lambda n: int(target * n))


@thresholds_for_recall.mistake("One score too low", keeps=0.5)
def _(y, score, group, target):
    """Positions count from 0, and a row whose score equals the threshold is flagged."""
    return from_the_top(y, score, group, lambda n: int(np.ceil(target * n)) + 1)


@thresholds_for_recall.mistake("The negative rows are counted")
def _(y, score, group, target):
    """Recall is a share of the group's positive rows, and not of all its rows."""
    return checks.solution.thresholds_for_recall(np.ones_like(y), score, group, target)


@thresholds_for_recall.mistake("Patients with equal scores count as one", keeps=0.5)
def _(y, score, group, target):
    """Recall is a share of the patients, and `np.unique` drops some of them."""
    distinct = set(zip(y, score, group, strict=True))
    return checks.solution.thresholds_for_recall(
        *map(np.array, zip(*distinct, strict=True)), target
    )


@checks.question(
    barred=[],
    atol=2e-3,
    rtol=0,
    slow=True,
    parts=[Part("the forest", 1, of=0), Part("the calibration", 2, of=1)],
)
def calibrated_forest(rng):
    emails, kind = datasets.load_spam()
    emails = emails[["your", "free", "hp", "charExclamation", "capitalAve"]]
    y = (kind == "spam").to_numpy().astype(int)
    few_signs = np.flatnonzero((emails > emails.quantile(0.7)).drop(columns="hp").sum(axis=1) < 2)
    rows = np.random.default_rng(0).choice(few_signs, 120, replace=False)
    X_new = emails.iloc[:4].copy()
    X_new.iloc[0] = [9, 9, 0, 9, 99]
    note = "The first new email scores higher than any training email."
    yield Case(emails.iloc[rows], y[rows], X_new, note=note)
    for _ in range(2):
        rows = rng.choice(len(y), 130, replace=False)
        yield Case(emails.iloc[rows[:120]], y[rows[:120]], emails.iloc[rows[120:]])


@calibrated_forest.mistake("The calibrator is fitted to in-sample predictions")
def _(X, y, X_new):
    """The trees have seen those rows. Fit the calibrator to the OOB probabilities."""
    forest = RandomForestClassifier(40, min_samples_leaf=10, random_state=1).fit(X, y)
    calibrator = IsotonicRegression(out_of_bounds="clip").fit(forest.predict_proba(X)[:, 1], y)
    raw = forest.predict_proba(X_new)[:, 1]
    return raw, calibrator.predict(raw)


@calibrated_forest.mistake("A score beyond the fitted range gets NaN", keeps=0.75)
def _(X, y, X_new):
    """Give the calibrator the option that the question names."""
    forest = RandomForestClassifier(40, min_samples_leaf=10, oob_score=True, random_state=1)
    calibrator = IsotonicRegression().fit(forest.fit(X, y).oob_decision_function_[:, 1], y)
    raw = forest.predict_proba(X_new)[:, 1]
    return raw, calibrator.predict(raw)


@calibrated_forest.mistake("These are the probabilities of the other class", keeps=0.5)
def _(X, y, X_new):
    """Column 0 belongs to the class 0, and spam is the class 1."""
    return tuple(1 - p for p in checks.solution.calibrated_forest(X, y, X_new))
