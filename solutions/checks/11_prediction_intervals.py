"""Cases and known mistakes for exercise 11."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor

from course_lib.classroom.exercises import ALGORITHMS, Case, Checks, Code, Part, at_least, at_most

checks = Checks(__file__)

TOO_FEW = "too few rows, or just enough"
JUST_ENOUGH = "Three rows are just enough for this level."
# Multiples of 1/16 are exact in binary, so no rank depends on how a product is rounded.
LEVELS = [0.625, 0.75, 0.8125, 0.875]


@checks.question(barred=ALGORITHMS)
def oob_weights(rng):
    leaves = np.array([[1, 1, 1], [1, 1, 2], [1, 2, 1], [2, 1, 1]])
    yield Case(leaves, np.array([[0, 3, 1, 0], [1, 1, 1, 1], [0, 2, 0, 2]]), 0)
    for n, B in rng.integers([8, 5], [12, 8], size=(4, 2)):
        row = int(rng.integers(3, n))
        leaves, counts = rng.integers(3, size=(n, B)), rng.integers(4, size=(B, n))
        # Rows 0 to 2 keep every leaf filled. Three trees leave the row out, and two draw it.
        leaves[:3], counts[:, :3] = np.arange(3)[:, None], rng.integers(1, 4, size=(B, 3))
        counts[rng.permutation(B)[:5], row] = 0, 0, 0, 1, 2
        yield Case(leaves, counts, row)


def copies_in_leaf(leaves, counts, row):
    return counts * (leaves == leaves[row]).T


def mean_share(copies):
    return np.mean(copies / copies.sum(axis=1, keepdims=True), axis=0)


@oob_weights.mistake("Every tree is used")
def _(leaves, counts, row):
    """A tree that drew the row has seen its target. Keep only the trees that did not."""
    return mean_share(copies_in_leaf(leaves, counts, row))


@oob_weights.mistake("Divided by the number of all the trees", keeps=0.5)
def _(leaves, counts, row):
    """The weights must sum to 1, so average over the out-of-bag trees alone."""
    return checks.solution.oob_weights(leaves, counts, row) * np.mean(counts[:, row] == 0)


@oob_weights.mistake("The trees' shares are added up", keeps=0.5)
def _(leaves, counts, row):
    """The weights must sum to 1, so take the mean over those trees."""
    return checks.solution.oob_weights(leaves, counts, row) * np.sum(counts[:, row] == 0)


@oob_weights.mistake("The trees' copies are pooled", keeps=0.5)
def _(leaves, counts, row):
    """That lets a large leaf count for more. Each tree shares out a weight of exactly 1."""
    copies = copies_in_leaf(leaves, counts, row)[counts[:, row] == 0]
    return copies.sum(axis=0) / copies.sum()


@oob_weights.mistake("A row that was drawn twice counts once", keeps=0.5)
def _(leaves, counts, row):
    """The shares are in proportion to the counts."""
    return checks.solution.oob_weights(leaves, np.minimum(counts, 1), row)


EXACTLY = "a share that is met exactly"


@checks.question(barred=ALGORITHMS, parts=[Part("the price", 3), Part(EXACTLY)])
def price_reached(rng):
    def case(prices, weights, chance, note=""):
        is_exact = chance * weights.sum() in np.cumsum(weights[np.argsort(-prices, kind="stable")])
        return Case(prices, weights, chance, note=note, part=EXACTLY if is_exact else "")

    four = np.array([100, 140, 180, 220]), np.ones(4)
    yield case(*four, 0.8)
    yield case(*four, 0.75, note="Exactly 75% of the weight is at or above the answer.")
    yield case(*four, 1.0)
    yield case(*four, 0.125)
    yield case(np.array([150, 90, 150, 200]), np.array([1, 4, 2, 1]) / 8, 0.5)
    yield case(np.array([100, 200]), np.array([51, 49]), 0.5, note="It is close.")
    yield case(np.array([100.25, 100.5]), np.ones(2), 0.75)
    for chance in rng.choice([0.25, *LEVELS], size=6).tolist():
        prices, weights = rng.integers(80, 300, size=12), rng.integers(1, 10, size=12)
        # An odd total is never met exactly, where rounding could fail a sum of shares.
        weights[0] += 1 - weights.sum() % 2
        yield case(prices, weights, chance)


def lower_quantile(prices, weights, tau):
    return np.quantile(prices, tau, weights=weights, method="inverted_cdf")


@price_reached.mistake("Counted from the bottom")
def _(prices, weights, chance):
    """That is a price that will probably *not* be passed. The seller wants the other side."""
    return lower_quantile(prices, weights, chance)


@price_reached.mistake("One price too low when the share is met exactly")
def _(prices, weights, chance):
    """A share that equals `chance` is enough. Look at the example in the question."""
    return lower_quantile(prices, weights, 1 - chance)


@price_reached.mistake("The weights are ignored")
def _(prices, weights, chance):
    """Add up the prices' weights, and not their number."""
    return checks.solution.price_reached(prices, np.ones(len(prices)), chance)


@price_reached.mistake("The prices are sorted without their weights", keeps=0.25)
def _(prices, weights, chance):
    """Find the order of the prices once, and put both arrays into that order."""
    return checks.solution.price_reached(np.sort(prices)[::-1], weights, chance)


@price_reached.mistake("Equal prices keep only one weight", keeps=0.5)
def _(prices, weights, chance):
    """A dict has each key once. Two houses with the same price both count."""
    weight_of = dict(zip(prices, weights, strict=True))
    return checks.solution.price_reached(*np.transpose(list(weight_of.items())), chance)


@checks.question(barred=ALGORITHMS, parts=[Part("before", of=0), Part("after", of=1)])
def losses_by_quantile(rng):
    yield Case(np.array([100, 200]), np.array([[90, 130], [190, 170]]), np.array([0.1, 0.9]))
    for n in rng.integers(5, 9, size=4):
        y, taus = rng.integers(100, 300, size=n), np.sort(rng.choice(19, 3, replace=False) + 1) / 20
        yield Case(y, y[:, None] + rng.integers(-40, 40, size=(n, 3)), taus)


@losses_by_quantile.mistake("The two costs are swapped", keeps=0.5)
def _(y, predicted, taus):
    """A prediction that is too low costs τ for each unit."""
    return checks.solution.losses_by_quantile(y, predicted, 1 - taus)


@losses_by_quantile.mistake("The losses are added up", keeps=0.75)
def _(y, predicted, taus):
    """Take each column's mean."""
    return np.multiply(checks.solution.losses_by_quantile(y, predicted, taus), len(y))


@losses_by_quantile.mistake("The columns are sorted")
def _(y, predicted, taus):
    """That moves predictions from one house to another. Sort each house's own quantiles."""
    tables = predicted, np.sort(predicted, axis=0)
    return [checks.solution.losses_by_quantile(y, table, taus)[0] for table in tables]


def at_rank(scores, k):
    return np.sort(scores)[int(k) - 1] if k <= len(scores) else np.inf


def rank(scores, level):
    return np.ceil(level * (len(scores) + 1))


def kth(scores, level):
    return at_rank(scores, rank(scores, level))


def quantile_at_rank(scores, level):
    share = rank(scores, level) / len(scores)
    return np.quantile(scores, share) if share <= 1 else np.inf


def add_slips_in_Q(question, answer):
    """`answer(find_Q, *inputs)` is right but for how it finds Q from the scores and the level.

    Add these after the slips about too few rows: of two that fit a part, the first is named.
    """

    @question.mistake("The rank leaves out the new row", keeps=0.5)
    def _(*inputs):
        """n calibration scores make n + 1 gaps."""
        return answer(lambda s, level: at_rank(s, np.ceil(level * len(s))), *inputs)

    @question.mistake("The rank is rounded down", keeps=0.5)
    def _(*inputs):
        """The coverage then falls short of the level. Round up."""
        return answer(lambda s, level: at_rank(s, int(level * (len(s) + 1))), *inputs)

    @question.mistake("The score after the one of rank k", keeps=0.5)
    def _(*inputs):
        """Ranks count from 1, and positions from 0. `np.quantile` works in positions too."""
        return answer(lambda s, level: at_rank(s, rank(s, level) + 1), *inputs)

    @question.mistake("A whole-number rank is raised by 1", keeps=0.75)
    def _(*inputs):
        """Rounding up leaves a whole number as it is, but int(…) + 1 does not."""
        return answer(lambda s, level: at_rank(s, int(level * (len(s) + 1)) + 1), *inputs)

    @question.mistake("An interpolated quantile", keeps=0.5)
    def _(*inputs):
        """np.quantile gives no guarantee. Take the score of rank k, as in Algorithm 11.2."""
        return answer(np.quantile, *inputs)

    @question.mistake("A quantile at k / n", keeps=0.75)
    def _(*inputs):
        """The rank k is right, but np.quantile interpolates. Take that score itself."""
        return answer(quantile_at_rank, *inputs)


def scaled_case(rng, n, level, **options):
    pred, scale = rng.integers(100, 300, size=n + 3), rng.uniform(5, 30, size=n + 3).round(1)
    y = (pred + scale * rng.normal(size=n + 3)).round(2)
    return Case(y[:n], pred[:n], scale[:n], pred[n:], scale[n:], level, **options)


@checks.question(barred=ALGORITHMS, parts=[Part("plenty of calibration rows", 2), Part(TOO_FEW)])
def scaled_interval(rng):
    known = np.array([110, 170, 380]), np.array([100, 200, 300]), np.array([10, 15, 20])
    new = np.array([150, 250]), np.array([5, 10])
    yield Case(*known, *new, 0.5)
    yield Case(*known, *new, 0.75, note=JUST_ENOUGH, part=TOO_FEW)
    yield Case(*known, *new, 0.8, part=TOO_FEW)
    pred, scale = np.arange(-3, 4), np.array([0.5, 0.25, 1, 0.5, 0.25, 0.5, 0.25])
    y = pred + scale * [2, -4, 0, -2, 1, 3, 2]
    note = "Some scores are equal, and the targets can be negative."
    yield Case(y, pred, scale, np.array([-1.5, 0.25]), np.array([0.25, 2]), 0.625, note=note)
    drawn = zip(rng.integers(15, 30, 4), LEVELS, strict=True)
    for n, level in [(16, 0.75), (15, 0.875), (18, 0.625), *drawn]:
        yield scaled_case(rng, n, level)
    yield scaled_case(rng, 6, 0.875, part=TOO_FEW)


def around(pred_new, reach):
    return pred_new - reach, pred_new + reach


def kth_or_largest(scores, level):
    return min(kth(scores, level), scores.max())


@scaled_interval.mistake("With too few rows, the largest score is used", keeps=0.5)
def _(y_cal, pred_cal, scale_cal, pred_new, scale_new, level):
    """If the rank k is above the number of scores, no score is large enough."""
    return around(pred_new, scale_new * kth_or_largest(abs(y_cal - pred_cal) / scale_cal, level))


@scaled_interval.mistake("Q is used as the half-width")
def _(y_cal, pred_cal, scale_cal, pred_new, scale_new, level):
    """Q counts scales, and not units of the target. Each new row has a scale of its own."""
    return around(pred_new, kth(abs(y_cal - pred_cal) / scale_cal, level))


def kth_below_largest(scores, level):
    return kth(np.where(scores < scores.max(), scores, np.inf), level)


@scaled_interval.mistake("The largest score is never used", keeps=0.5)
def _(*inputs):
    """The rank k may equal the number of rows. Only a higher rank gives infinite ends."""
    return scaled_ends(kth_below_largest, *inputs)


def scaled_ends(find_Q, y_cal, pred_cal, scale_cal, pred_new, scale_new, level):
    return around(pred_new, scale_new * find_Q(abs(y_cal - pred_cal) / scale_cal, level))


add_slips_in_Q(scaled_interval, scaled_ends)


def grouped_case(rng, sizes, level, **options):
    groups = rng.permutation(np.repeat(list(sizes), list(sizes.values())))
    low = rng.integers(100, 200, size=len(groups))
    high = low + rng.integers(30, 90, size=len(groups))
    y = ((low + high) / 2 + rng.normal(scale=25, size=len(groups))).round(2)
    return Case(y, low, high, groups, level, **options)


@checks.question(barred=ALGORITHMS, parts=[Part("large groups", 2), Part(TOO_FEW)])
def corrections_by_group(rng):
    y, groups = np.array([120, 80, 135, 230, 160, 150]), np.array(["flat", "farm"] * 3)
    ends = np.full(6, 100), np.full(6, 200)
    yield Case(y, *ends, groups, 0.5)
    yield Case(y, *ends, groups, 0.75, note=JUST_ENOUGH, part=TOO_FEW)
    y, ends = np.array([210, 100, 240, 200, 90, 200, 230]), (np.full(7, 100), np.full(7, 200))
    yield Case(y, *ends, np.full(7, "flat"), 0.625, note="Equal scores each have a rank.")
    for level in LEVELS:
        sizes = {"farm": 16, "flat": 15, "loft": 18, "villa": rng.integers(17, 24)}
        yield grouped_case(rng, sizes, level)
    for _ in range(2):
        sizes = {"castle": rng.integers(1, 7), "flat": 12}
        yield grouped_case(rng, sizes, 0.875, part=TOO_FEW)
    y, groups = np.array([120, 80, 135, 230]), np.array(3 * ["castle"] + ["flat"])
    note = "A group with too few rows comes after one with enough."
    yield Case(y, np.full(4, 100), np.full(4, 200), groups, 0.75, note=note, part=TOO_FEW)


def for_each_group(find, scores, groups):
    return {group: find(scores[groups == group]) for group in np.unique(groups)}


@corrections_by_group.mistake("One Q for all the groups")
def _(y, low, high, groups, level):
    """That gives only marginal coverage. Use each group's own scores."""
    return dict.fromkeys(np.unique(groups), kth(np.maximum(low - y, y - high), level))


@corrections_by_group.mistake("With too few rows, the largest score is used", keeps=0.5)
def _(y, low, high, groups, level):
    """If the rank k is above the number of scores, no score is large enough."""
    return for_each_group(
        lambda own: kth_or_largest(own, level), np.maximum(low - y, y - high), groups
    )


@corrections_by_group.mistake("The scores are clipped at 0", keeps=0.5)
def _(y, low, high, groups, level):
    """A target inside its interval has a negative score, so that an interval can shrink."""
    scores = np.maximum(low - y, y - high).clip(0)
    return for_each_group(lambda own: kth(own, level), scores, groups)


@corrections_by_group.mistake("The largest score is never used", keeps=0.5)
def _(*inputs):
    """The rank k may equal the number of rows. Only a higher rank gives an infinite Q."""
    return own_corrections(kth_below_largest, *inputs)


def own_corrections(find_Q, y, low, high, groups, level):
    return for_each_group(lambda own: find_Q(own, level), np.maximum(low - y, y - high), groups)


add_slips_in_Q(corrections_by_group, own_corrections)


def some_hours(start, step):
    """Without the day: it has over 255 values, which scikit-learn's versions bin differently."""
    parts = ("[0].drop(columns='day')", "[1]")
    return [Code(f"datasets.load_bikeshare(){part}.iloc[{start}::{step}]") for part in parts]


@checks.question(barred=ALGORITHMS, slow=True, atol=0.01)
def enough_bicycles(rng):
    # With 42 calibration rows, these levels tell the usual wrong ranks from k and from each other.
    for level in (0.875, 0.625, 0.75):
        yield Case(*some_hours(0, 29), *some_hours(7, 207), some_hours(11, 1500)[0], level)
    fit, cal, new = rng.choice(29, size=3, replace=False)
    yield Case(*some_hours(fit, 29), *some_hours(cal, 203), some_hours(new, 1450)[0], 0.75)


def booster(X, y, **loss):
    return HistGradientBoostingRegressor(max_iter=20, max_depth=3, **loss).fit(X, y).predict


def upper_end(predict, X_cal, y_cal, X_new, level, find_Q=kth):
    return predict(X_new) + find_Q(y_cal - predict(X_cal), level)


def quantile_end(find_Q, X, y, X_cal, y_cal, X_new, level):
    predict = booster(X, y, loss="quantile", quantile=level)
    return upper_end(predict, X_cal, y_cal, X_new, level, find_Q)


add_slips_in_Q(enough_bicycles, quantile_end)


@enough_bicycles.mistake("The booster predicts the mean")
def _(X, y, X_cal, y_cal, X_new, level):
    """The default loss is the squared error. Choose the loss that leads to a quantile."""
    return upper_end(booster(X, y), X_cal, y_cal, X_new, level)


@enough_bicycles.mistake("The quantile of an interval with two ends", keeps=0.5)
def _(X, y, X_cal, y_cal, X_new, level):
    """There is no lower end, so all the misses may lie above the upper one."""
    predict = booster(X, y, loss="quantile", quantile=(1 + level) / 2)
    return upper_end(predict, X_cal, y_cal, X_new, level)


@enough_bicycles.mistake("Calibrated on the training rows")
def _(X, y, X_cal, y_cal, X_new, level):
    """The booster has seen those targets. The scores must come from the calibration rows."""
    return upper_end(booster(X, y, loss="quantile", quantile=level), X, y, X_new, level)


@enough_bicycles.mistake("The scores are absolute errors", keeps=0.5)
def _(X, y, X_cal, y_cal, X_new, level):
    """Spare bicycles do no harm, so a target below the end has a negative score."""
    predict = booster(X, y, loss="quantile", quantile=level)
    return predict(X_new) + kth(abs(y_cal - predict(X_cal)), level)


@enough_bicycles.mistake("The end is never lowered", keeps=0.5)
def _(*inputs):
    """If the booster's end is higher than it needs to be, Q is negative."""
    return quantile_end(lambda scores, level: max(kth(scores, level), 0), *inputs)


# Over 5% break down, so an interval that leaves out 5% on each side must span the delay.
BREAKDOWNS = {"share": 0.07, "delay": 60}


def deliveries(n, rng):
    """Distance, hour and weight; and the minutes' mean and deviation, without a breakdown."""
    X = rng.uniform([1, 8, 0], [10, 20, 30], size=(n, 3)).round(1)
    is_rush_hour = X[:, 1] > 16
    return X, 30 + 3 * X[:, 0] + 10 * is_rush_hour, np.where(is_rush_hour, 12.0, 1.5)


def quality(ends, mean, sd, share, delay):
    from scipy.special import ndtr, ndtri

    low, high = np.reshape(ends, (2, len(mean)))
    usual, late = (ndtr((high - at) / sd) - ndtr((low - at) / sd) for at in (mean, mean + delay))
    chances = (1 - share) * usual + share * late
    narrowest = 2 * sd * ndtri((1 + 0.9 / (1 - share)) / 2)
    ratio = np.mean(np.maximum(high - low, 0)) / np.mean(narrowest)
    return {
        "coverage": np.mean(np.maximum(chances, 0)),
        "width ratio": ratio,
        "width ratio, for all the points": ratio,
    }


@checks.question(
    barred=[],
    measure=quality,
    slow=True,
    parts=[
        Part("the coverage, and a ratio of at most 2"),
        Part("a ratio of at most 1.5 as well", of=["width ratio, for all the points"]),
    ],
)
def narrow_intervals(rng):
    # Every seed gets the same training rows, or luck would decide for an answer near the target.
    fixed = np.random.default_rng(0)
    X, mean, sd = deliveries(2400, fixed)
    y = fixed.normal(mean, sd).round(1)
    y += BREAKDOWNS["delay"] * (fixed.random(len(y)) < BREAKDOWNS["share"])
    pool = deliveries(3000, rng)
    # A fixed share of the new rows is in the rush hour, since that share sets the widths.
    calm, rush = (np.flatnonzero((pool[2] > 2) == is_rush) for is_rush in (False, True))
    rows = rng.permutation([*calm[:400], *rush[:200]])
    X_new, mean, sd = (part[rows] for part in pool)
    expected = {
        "coverage": at_least(0.87),
        "width ratio": at_most(2),
        "width ratio, for all the points": at_most(1.5),
    }
    yield Case(X, y, X_new, facts={"mean": mean.round(2), "sd": sd, **BREAKDOWNS}, expect=expected)
