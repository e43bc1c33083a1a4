"""Cases and known mistakes for exercise 04."""

import math

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score

from course_lib import datasets
from course_lib.classroom.exercises import (
    ALGORITHMS,
    ENSEMBLES,
    TREES_AND_ENSEMBLES,
    Case,
    Checks,
    Code,
    Part,
    near,
)

checks = Checks(__file__)


@checks.question(barred=ALGORITHMS)
def useful_chance(rng):
    yield Case(4, 2, 2)
    yield Case(6, 2, 5, note="There are too few noise features to fill a draw.")
    yield from (Case(5, 2, 1), Case(5, 2, 3), Case(5, 5, 5))
    for p in rng.integers(20, 200, size=4):
        yield Case(p, rng.integers(1, 6), rng.integers(2, 12))


@useful_chance.mistake("Features drawn with replacement", keeps=0.25)
def _(p, r, m):
    """The candidates are all different, so each noise feature drawn leaves one fewer to draw."""
    return 1 - (1 - r / p) ** m


@useful_chance.mistake("The chance of only noise", keeps=0.5)
def _(p, r, m):
    """That is the share of draws with no useful feature."""
    return math.comb(p - r, m) / math.comb(p, m)


@useful_chance.mistake("The expected number of useful candidates")
def _(p, r, m):
    """That counts a draw with two useful features twice. Start from the draws that have none."""
    return r * m / p


@useful_chance.mistake("A useful candidate is taken as certain too soon", keeps=0.5)
def _(p, r, m):
    """With exactly m noise features, a draw can still hold nothing else."""
    return 1.0 if m >= p - r else checks.solution.useful_chance(p, r, m)


def many_draws(draw_candidates, p, m, seed):
    """Your function is called 500 times with p, m and one generator, then with a new one."""
    rng = np.random.default_rng(seed)
    draws = [sorted(draw_candidates(p, m, rng)) for _ in range(500)]
    return draws, sorted(draw_candidates(p, m, np.random.default_rng(seed)))


def describe_draws(result, p):
    draws, repeated = result
    drawn = np.concatenate(draws)
    return {
        "features in a draw": np.mean([len(draw) for draw in draws]),
        "all are column numbers": drawn.dtype.kind == "i" and np.isin(drawn, range(p)).all(),
        "no feature twice in a draw": all(len(set(draw)) == len(draw) for draw in draws),
        "share of draws with the rarest": min(sum(j in d for d in draws) for j in range(p)) / 500,
        "calls differ": len({tuple(draw) for draw in draws}) > 50,
        "same seed, same features": draws[0] == repeated,
    }


def many_varying(draw_varying, X, m, seed):
    """Your function is called 300 times with X, m and one generator, then with a new one."""
    rng = np.random.default_rng(seed)
    draws = [sorted(draw_varying(X.copy(), m, rng)) for _ in range(300)]
    return draws, sorted(draw_varying(X.copy(), m, np.random.default_rng(seed)))


def describe_varying(result):
    draws, repeated = result
    return {
        "features in a draw": sorted({len(draw) for draw in draws}),
        "different features in a draw": sorted({len(set(draw)) for draw in draws}),
        "columns that are ever drawn": sorted({j for draw in draws for j in draw}),
        "different draws": len({tuple(draw) for draw in draws}),
        "same seed, same features": draws[0] == repeated,
    }


TOO_FEW = "fewer than m that vary"
SEEDED = Part("randomness from rng", of="same seed, same features")


@checks.question(
    barred=ALGORITHMS,
    call=many_varying,
    measure=describe_varying,
    parts=[Part("drawing among the columns that vary", 2), Part(TOO_FEW), SEEDED],
)
def draw_varying(rng):
    for n_varying, m, n_subsets in [(4, 2, 6), (5, 3, 10), (2, 3, 1)]:
        varying, size = np.sort(rng.choice(8, n_varying, replace=False)), min(m, n_varying)
        X = np.tile(rng.integers(1, 9, size=8), (3, 1))
        X[np.arange(n_varying) % 3, varying] += 1
        expected = {
            "features in a draw": [size],
            "different features in a draw": [size],
            "columns that are ever drawn": varying,
            "different draws": n_subsets,
            "same seed, same features": True,
        }
        yield Case(X, m, rng.integers(1000), expect=expected, part=TOO_FEW if size < m else "")
    X = np.array([[0.1, 1, 0.7], [0.1, 2, 0.7], [0.1, 4, 0.7]])
    note = "Rounding can give a constant column a standard deviation above 0. Compare its values."
    yield Case(X, 2, 0, note=note, part=TOO_FEW)
    yield Case(X[:, [0, 2]], 1, 0, note="No column varies, so none is returned.", part=TOO_FEW)


@draw_varying.mistake("Constant columns are drawn too")
def _(X, m, rng):
    """First list the columns that vary in X, and then draw from that list."""
    return rng.permutation(X.shape[1])[:m]


@draw_varying.mistake("Always the first columns")
def _(X, m, rng):
    """Every split would get the same features. Take the first m only from a shuffled list."""
    return np.flatnonzero(np.ptp(X, axis=0))[:m]


@draw_varying.mistake("Features drawn with replacement", keeps=0.5)
def _(X, m, rng):
    """A split's candidates are all different, and rng.choice repeats unless it is told not to."""
    varying = np.flatnonzero(np.ptp(X, axis=0))
    return rng.choice(varying, min(m, len(varying)))


@checks.question(
    barred=ALGORITHMS,
    call=many_draws,
    measure=describe_draws,
    replaced_by="draw_varying",
    parts=[Part("drawing without replacement", 3), SEEDED],
)
def draw_candidates(rng):
    for p, m in zip(rng.integers(12, 18, size=2), (4, 5), strict=True):
        expected = {
            "features in a draw": m,
            "all are column numbers": True,
            "no feature twice in a draw": True,
            "share of draws with the rarest": near(m / p, 0.13),  # six standard deviations
            "calls differ": True,
            "same seed, same features": True,
        }
        yield Case(p, m, rng.integers(1000), facts={"p": p}, expect=expected)


@draw_candidates.mistake("Features drawn with replacement")
def _(p, m, rng):
    """Rows may repeat, but a split's candidates are m different features."""
    return rng.integers(p, size=m)


@draw_candidates.mistake("The last feature is never drawn", keeps=0.75)
def _(p, m, rng):
    """numpy's upper bounds are exclusive."""
    return rng.permutation(p - 1)[:m]


def ranked_splits(X, y, candidates, error=lambda side: len(side) * side.var()):
    """Every (error, feature, threshold), best first."""
    splits = []
    for j in candidates:
        values = np.unique(X[:, j])
        for s in (values[:-1] + values[1:]) / 2:
            splits.append((error(y[X[:, j] <= s]) + error(y[X[:, j] > s]), j, s))
    return sorted(splits)


CONSTANT = "a constant candidate"


@checks.question(
    barred=TREES_AND_ENSEMBLES,
    replaced_by="best_allowed_split",
    parts=[Part("the search", 5), Part(CONSTANT)],
)
def best_split(rng):
    X = np.array([[1.0, 7, 6], [2, 7, 1], [3, 7, 5], [4, 7, 8]])
    y = np.array([1.0, 2, 8, 10])
    yield Case(X, y, [1, 2], note="Column 0 is better, but it is not a candidate.")
    yield Case(X, y, [1], note="The only candidate is constant.", part=CONSTANT)
    X, y = np.arange(1.0, 8)[:, None], np.array([0.0, 0, 0, 3, 3, 3, 7])
    yield Case(X, y, [0], note="The two sides have different numbers of rows.")
    n_cases = 0
    while n_cases < 6:
        X = rng.integers(12, size=(16, 6)).astype(float)
        y = (X[:, 0] / 3 + rng.normal(scale=2, size=16)).round(1)
        candidates = rng.permutation(6)[: rng.integers(1, 5)]
        first, second = ranked_splits(X, y, candidates)[:2]
        unweighted = ranked_splits(X, y, candidates, np.var)[0]
        if second[0] - first[0] > 0.01 and (n_cases > 0 or unweighted[1:] != first[1:]):
            n_cases += 1
            yield Case(X, y, candidates)


@best_split.mistake("Every feature is searched", keeps=0.25)
def _(X, y, candidates):
    """A forest's split may use its candidates only, even when another feature is better."""
    return checks.solution.best_split(X, y, range(X.shape[1]))


@best_split.mistake("A position among the candidates", keeps=0.75)
def _(X, y, candidates):
    """The tree needs the feature's column in X, and not its place in the list of candidates."""
    return checks.solution.best_split(X[:, candidates], y, range(len(candidates)))


@best_split.mistake("The two sides count equally", keeps=0.5)
def _(X, y, candidates):
    """Adding two variances favours splitting off one row. Weight each side by its rows."""
    splits = ranked_splits(X, y, candidates, np.var)
    return splits[0][1:] if splits else None


def allowed(splits, X, min_leaf):
    return [(e, j, s) for e, j, s in splits if min_leaf <= sum(X[:, j] <= s) <= len(X) - min_leaf]


@checks.question(
    barred=TREES_AND_ENSEMBLES, parts=[Part("the search", 3), Part("min_leaf", 2), Part(CONSTANT)]
)
def best_allowed_split(rng):
    X = np.array([[1.0, 7, 6], [2, 7, 1], [3, 7, 5], [4, 7, 8]])
    y = np.array([1.0, 2, 8, 10])
    yield Case(X, y, [1, 2], 1, note="Column 0 is better, but it is not a candidate.")
    yield Case(
        X, y, [1, 2], 2, note="Only one split leaves two rows on each side.", part="min_leaf"
    )
    yield Case(X, y, [0, 2], 3, note="Four rows cannot give three to each side.", part="min_leaf")
    yield Case(X, y, [1], 1, note="The only candidate is constant.", part=CONSTANT)
    note = "The only allowed split does not lower the error, but it is still the best."
    yield Case(X, np.array([1.0, 3, 3, 1]), [0], 2, note=note, part="min_leaf")
    X, y = np.arange(1.0, 8)[:, None], np.array([0.0, 0, 0, 3, 3, 3, 7])
    yield Case(X, y, [0], 1, note="The two sides have different numbers of rows.")
    yield Case(X, 100_000 * y, [0], 1, note="The errors are large, as they are for house prices.")
    yield Case(X / 2000, y, [0], 1, note="The values are close, but distinct.", part="the search")
    whole = X.astype(int), y.astype(int)
    yield Case(*whole, [0], 1, note="The arrays hold integers.", part="the search")
    yield Case(X - 3.5, y, [0], 1, note="The best threshold is 0.", part="the search")
    for far in (0, 6):
        yield Case(
            X,
            9.0 * (np.arange(7) == far),
            [0],
            2,
            note="One row may not be split off.",
            part="min_leaf",
        )
    n_cases = 0
    while n_cases < 9:
        X = rng.integers(-6, 6, size=(16, 6)) / 4
        y = (X[:, 0] + rng.normal(scale=2, size=16)).round(1)
        candidates = rng.permutation(6)[: rng.integers(2, 5)]
        min_leaf, part = (1, "") if n_cases < 4 else (rng.integers(2, 5), "min_leaf")
        first, second = allowed(ranked_splits(X, y, candidates), X, min_leaf)[:2]
        unweighted = allowed(ranked_splits(X, y, candidates, np.var), X, min_leaf)[0]
        if second[0] - first[0] > 0.01 and (n_cases > 0 or unweighted[1:] != first[1:]):
            n_cases += 1
            yield Case(X, y, candidates, min_leaf, part=part)


@best_allowed_split.mistake("Close values are taken for equal", keeps=0.75)
def _(X, y, candidates, min_leaf):
    """A feature can be in any unit. Compare its values as they are, without rounding."""
    return checks.solution.best_allowed_split(X.round(2), y, candidates, min_leaf)


@best_allowed_split.mistake("Every feature is searched", keeps=0.5)
def _(X, y, candidates, min_leaf):
    """A forest's split may use its candidates only, even when another feature is better."""
    return checks.solution.best_allowed_split(X, y, range(X.shape[1]), min_leaf)


@best_allowed_split.mistake("The leaf size is ignored")
def _(X, y, candidates, min_leaf):
    """Count the rows on each side, and skip a split that leaves too few on either."""
    return checks.solution.best_allowed_split(X, y, candidates, 1)


@best_allowed_split.mistake("Exactly min_leaf rows are refused", keeps=0.75)
def _(X, y, candidates, min_leaf):
    """A side with exactly min_leaf rows is allowed."""
    return checks.solution.best_allowed_split(X, y, candidates, min_leaf + 1)


@best_allowed_split.mistake("The leaf size is checked after the search")
def _(X, y, candidates, min_leaf):
    """If the best split is not allowed, another may be. Check each one inside the loop."""
    splits = allowed(ranked_splits(X, y, candidates)[:1], X, min_leaf)
    return splits[0][1:] if splits else None


@best_allowed_split.mistake("The two sides count equally", keeps=0.5)
def _(X, y, candidates, min_leaf):
    """Adding two variances favours a very small side. Weight each side by its rows."""
    splits = allowed(ranked_splits(X, y, candidates, np.var), X, min_leaf)
    return splits[0][1:] if splits else None


@best_allowed_split.mistake("A position among the candidates", keeps=0.75)
def _(X, y, candidates, min_leaf):
    """The tree needs the feature's column in X, and not its place in the list of candidates."""
    return checks.solution.best_allowed_split(X[:, candidates], y, range(len(candidates)), min_leaf)


@best_allowed_split.mistake("The threshold is one of the values", keeps=0.75)
def _(X, y, candidates, min_leaf):
    """The rows are divided correctly, but the threshold belongs halfway to the next value."""
    split = checks.solution.best_allowed_split(X, y, candidates, min_leaf)
    return split and (split[0], max(x for x in X[:, split[0]] if x <= split[1]))


def watch_splits(grow_tree, p, m, depth, seed):
    """Your function gets 64 rows, and a find_split that halves any node of 8 rows or more."""
    rng = np.random.default_rng(seed)
    X, y, calls = rng.normal(size=(64, p)), rng.normal(size=64), []
    X -= np.sort(X, axis=0)[31]  # the root's threshold is 0, which must not be taken for None
    X[:, -2:] = 1  # two constant columns, so that skipping them differs from being off by one

    def find_split(X, y, candidates):
        X = np.asarray(X)
        feature = int(min(candidates)) % (p - 2)  # never a constant one
        split = (feature, np.sort(X[:, feature])[len(y) // 2 - 1]) if len(y) >= 8 else None
        if split and len(y) > 64 / 2**depth:  # a search at a leaf does no harm
            calls.append([sorted(candidates), *X.shape])
        return split

    def leaves(tree, rows):
        if not isinstance(tree, tuple | list):
            return [[tree, y[rows].mean() if len(rows) else np.nan, len(rows)]]
        left = X[rows, tree[0]] <= tree[1]
        return leaves(tree[2], rows[left]) + leaves(tree[3], rows[~left])

    def run(seed):
        calls.clear()
        return grow_tree(X, y, m, depth, find_split, np.random.default_rng(seed)), calls.copy()

    (tree, first), (_, repeated), (_, reseeded) = run(seed), run(seed), run(seed + 1)
    return leaves(tree, np.arange(64)), first, first == repeated, first != reseeded


def describe_splits(result):
    leaves, calls, is_repeated, follows_seed = result
    values, means, sizes = np.transpose(leaves)
    drawn, n_rows, n_columns = zip(*calls, strict=True)
    draws = list(map(tuple, drawn))
    return {
        "leaves": len(leaves),
        # The leaves alone can come out even by luck.
        "each split halves its rows": len(set(sizes)) == 1 and all(64 % n == 0 for n in n_rows),
        "each leaf is its rows' mean": np.allclose(values, means),
        "columns that a split is given": min(n_columns),
        "all candidates are columns": all(0 <= j < p for draw, _, p in calls for j in draw),
        "fewest different candidates at a split": min(len(set(draw)) for draw in draws),
        "most candidates at a split": max(len(draw) for draw in draws),
        "different draws in the tree": len(set(draws)),
        "same seed, same candidates": is_repeated,
        "another seed, other candidates": follows_seed,
    }


@checks.question(
    barred=TREES_AND_ENSEMBLES,
    call=watch_splits,
    measure=describe_splits,
    parts=[
        Part("splitting down to the depth", 2, of="leaves"),
        Part("the leaves' values", of="each leaf is its rows' mean"),
        Part(
            "new candidates at each split",
            3,
            of=[
                "fewest different candidates at a split",
                "most candidates at a split",
                "different draws in the tree",
                "same seed, same candidates",
                "another seed, other candidates",
            ],
        ),
    ],
)
def grow_tree(rng):
    # Two draws of m from p agree once in 10⁹ times, unless they must take every column.
    sizes = [(rng.integers(60, 80), rng.integers(8, 12)) for _ in range(3)] + [(3, 3)]
    for (p, m), (depth, n_leaves) in zip(sizes, ((2, 4), (3, 8), (6, 16), (4, 16)), strict=True):
        expected = {
            "leaves": n_leaves,
            "each split halves its rows": True,
            "each leaf is its rows' mean": True,
            "columns that a split is given": p,
            "all candidates are columns": True,
            "fewest different candidates at a split": m,
            "most candidates at a split": m,
            "different draws in the tree": n_leaves - 1 if m < p else 1,
            "same seed, same candidates": True,
            "another seed, other candidates": m < p,
        }
        yield Case(p, m, depth, rng.integers(1000), expect=expected)


def grow_with(candidates_at, X, y, m, depth, find_split, rng):
    """The solution's tree, but with the candidates that `candidates_at(n_rows)` gives."""

    def find_other_split(X, y, candidates):
        return find_split(X, y, candidates_at(len(y)))

    return checks.solution.grow_tree(X, y, m, depth, find_other_split, rng)


@grow_tree.mistake("Every split gets the same candidates")
def _(X, y, m, depth, find_split, rng):
    """That is the random subspace method. A forest draws from all the columns at each split."""
    drawn = rng.permutation(X.shape[1])[:m]
    return grow_with(lambda n_rows: drawn, X, y, m, depth, find_split, rng)


@grow_tree.mistake("Every feature is a candidate")
def _(X, y, m, depth, find_split, rng):
    """That is a bagged tree. Offer each split only m of the features."""
    return grow_with(lambda n_rows: range(X.shape[1]), X, y, m, depth, find_split, rng)


@grow_tree.mistake("Randomness that does not come from rng", keeps=0.75)
def _(X, y, m, depth, find_split, rng):
    """The same seed must give the same tree, so draw from the generator that you are given."""
    return checks.solution.grow_tree(X, y, m, depth, find_split, np.random.default_rng())


@grow_tree.mistake("A seed of its own", keeps=0.75)
def _(X, y, m, depth, find_split, rng):
    """Every tree would get the same candidates. Draw from the generator that you are given."""
    return checks.solution.grow_tree(X, y, m, depth, find_split, np.random.default_rng(0))


@grow_tree.mistake("Constant columns are never drawn", keeps=0.75)
def _(X, y, m, depth, find_split, rng):
    """That was question 2. Here, draw from all the columns."""
    varying = np.flatnonzero(np.ptp(X, axis=0))
    return grow_with(lambda n_rows: rng.permutation(varying)[:m], X, y, m, depth, find_split, rng)


@grow_tree.mistake("One column is never drawn", keeps=0.75)
def _(X, y, m, depth, find_split, rng):
    """Columns are numbered from 0, and numpy's upper bounds are exclusive."""
    too_few = X.shape[1] - 1
    return grow_with(lambda n_rows: rng.permutation(too_few)[:m], X, y, m, depth, find_split, rng)


def grow_strictly(X, y, m, depth, find_split, rng):
    split = depth and find_split(X, y, rng.permutation(X.shape[1])[:m])
    if not split:
        return y.mean()
    left = X[:, split[0]] < split[1]
    children = [grow_strictly(X[s], y[s], m, depth - 1, find_split, rng) for s in (left, ~left)]
    return *split, *children


@grow_tree.mistake("A row at the threshold goes right", keeps=0.75)
def _(X, y, m, depth, find_split, rng):
    """A row goes left if its value is at most the threshold, so also if it equals it."""
    return grow_strictly(X, y, m, depth, find_split, rng)


def watch_trees(forest_predict, p, B, m, seed):
    """Your function gets 40 × p features, integer targets, and trees that report what they get."""
    fits = []

    class Tree:
        def __init__(self, max_features=None, random_state=None):
            self.m, self.luck = max_features, np.random.default_rng(random_state).random()

        def fit(self, X, y, sample_weight=None):
            counts = 1 if sample_weight is None else np.asarray(sample_weight).astype(int)
            rows = np.repeat(np.asarray(X)[:, 0], counts)
            self.slope = rows.mean() + self.luck
            paired = np.allclose(10 * rows, np.repeat(y, counts))
            fits.append([rows, paired, np.shape(X)[1], self.m, self.luck, self.predict(X_new)])
            return self

        def predict(self, X):
            return self.slope * np.asarray(X)[:, 0]

    X, X_new = np.outer(range(40), np.ones(p)), np.outer([1, -2, 5], np.ones(p))
    y = 10 * np.arange(40)  # integers, as prices are, so that an array made like y cuts predictions

    def run(seed):
        fits.clear()
        return forest_predict(Tree, X, y, X_new, B, m, np.random.default_rng(seed))

    return run(seed), fits.copy(), run(seed), run(seed + 1), [fit[4] for fit in fits]


def describe_trees(result):
    returned, fits, repeated, reseeded, other_luck = result
    samples, paired, n_columns, m, luck, predictions = zip(*fits, strict=True)
    mean = np.mean(predictions, axis=0)
    return {
        "trees fitted": len(fits),
        "columns that a tree is given": min(n_columns),
        "candidates at a split": np.mean([k or p for k, p in zip(m, n_columns, strict=True)]),
        "rows in a sample": np.mean([len(rows) for rows in samples]),
        "share of the rows in a sample": np.mean([len(set(rows)) / 40 for rows in samples]),
        "every row is in some sample": len(set(np.concatenate(samples))) == 40,
        "each tree has its own sample": len({tuple(sorted(s)) for s in samples}) == len(fits),
        "rows keep their targets": all(paired),
        "each tree has its own seed": len(set(luck)) > 0.7 * len(fits),  # but for chance
        "returns the mean prediction": np.shape(returned) == (3,) and np.allclose(returned, mean),
        "same seed, same result": np.allclose(returned, repeated),
        "another seed, another result": not np.array_equal(returned, reseeded),
        "another seed, other seeds for the trees": list(luck) != other_luck,
    }


BOOTSTRAP = [
    "rows in a sample",
    "share of the rows in a sample",
    "every row is in some sample",
    "each tree has its own sample",
]
FOREST_PARTS = [
    Part("bootstrap samples", 4, of=BOOTSTRAP),
    Part(
        "m candidates at each split",
        3,
        of=["columns that a tree is given", "candidates at a split"],
    ),
    Part(
        "the seeds",
        2,
        of=[
            "each tree has its own seed",
            "same seed, same result",
            "another seed, another result",
            "another seed, other seeds for the trees",
        ],
    ),
    Part("the mean prediction", 3, of="returns the mean prediction"),
]


@checks.question(barred=ENSEMBLES, call=watch_trees, measure=describe_trees, parts=FOREST_PARTS)
def forest_predict(rng):
    drawn = rng.integers([6, 20, 3, 0], [12, 30, 6, 1000])
    for p, B, m, seed in ((5, 100, 2, 0), drawn):
        expected = {
            "trees fitted": B,
            "columns that a tree is given": p,
            "candidates at a split": m,
            "rows in a sample": 40,
            # The mean of 20 samples has a standard deviation of 0.011.
            "share of the rows in a sample": near(1 - (39 / 40) ** 40, 0.06),
            "every row is in some sample": True,
            "each tree has its own sample": True,
            "rows keep their targets": True,
            "each tree has its own seed": True,
            "returns the mean prediction": True,
            "same seed, same result": True,
            "another seed, another result": True,
            "another seed, other seeds for the trees": True,
        }
        yield Case(p, B, m, seed, expect=expected)


@forest_predict.mistake("Features drawn once for each tree")
def _(make_tree, X, y, X_new, B, m, rng):
    """That is the random subspace method. Give a tree every column, and let it draw at splits."""
    subsets = [rng.permutation(X.shape[1])[:m] for _ in range(B)]
    forest = checks.solution.forest_predict
    return np.mean([forest(make_tree, X[:, s], y, X_new[:, s], 1, m, rng) for s in subsets], axis=0)


@forest_predict.mistake("No bootstrap sample")
def _(make_tree, X, y, X_new, B, m, rng):
    """A forest has two sources of randomness. Each tree also draws n rows with replacement."""
    trees = [make_tree(m, seed).fit(X, y) for seed in rng.integers(2**31, size=B)]
    return np.mean([tree.predict(X_new) for tree in trees], axis=0)


def with_one_seed(seed, make_tree, *arguments):
    def make_seeded(max_features, random_state):
        return make_tree(max_features, seed)

    return checks.solution.forest_predict(make_seeded, *arguments)


@forest_predict.mistake("One seed for every tree")
def _(make_tree, X, y, X_new, B, m, rng):
    """Then every root is offered the same candidates. Draw a new seed for each tree."""

    return with_one_seed(0, make_tree, X, y, X_new, B, m, rng)


@forest_predict.mistake("One seed is drawn for all the trees")
def _(make_tree, X, y, X_new, B, m, rng):
    """Then every root is offered the same candidates. Draw the seed inside the loop."""
    return with_one_seed(rng.integers(2**31), make_tree, X, y, X_new, B, m, rng)


@forest_predict.mistake("Plain bagging")
def _(make_tree, X, y, X_new, B, m, rng):
    """Without max_features, every split may use every feature."""
    return checks.solution.forest_predict(make_tree, X, y, X_new, B, None, rng)


@checks.question(barred=ALGORITHMS)
def tree_correlation(rng):
    yield Case(np.array([[11.0, 19, 31, 39], [12, 20, 30, 38]]), np.array([10.0, 20, 30, 40]))
    errors = np.array([[1, -1, 1, -1, 0], [1, -1, 1, -1, 0], [1, 1, -1, -1, 0], [-2, 1, 0, 2, -1]])
    y = np.array([10.0, 20, 30, 40, 50])
    yield Case(y + errors, y, note="A pair's correlation can be 1, 0 or below 0.")
    for B in (3, 5, 8):
        y = rng.normal(50, 10, size=12).round(1)
        shared, own = rng.normal(size=12), rng.normal(size=(B, 12))
        yield Case((y + 2 * shared + 2 * own).round(1), y)


@tree_correlation.mistake("Predictions in place of errors", keeps=0.25)
def _(predictions, y):
    """Good trees agree because they follow the target. Subtract it, and compare their errors."""
    return checks.solution.tree_correlation(predictions, 0)


@tree_correlation.mistake("Each tree is also paired with itself", keeps=0.5)
def _(predictions, y):
    """The diagonal of the table is all ones. Leave it out of the mean."""
    return np.corrcoef(predictions - y).mean()


@tree_correlation.mistake("The triangle includes the diagonal", keeps=0.5)
def _(predictions, y):
    """The diagonal of the table is all ones. Start the triangle one step above it."""
    return np.corrcoef(predictions - y)[np.triu_indices(len(predictions))].mean()


@tree_correlation.mistake("The zeros around the triangle are averaged in", keeps=0.5)
def _(predictions, y):
    """np.triu keeps the table's shape, and fills the rest with 0. Average over the pairs only."""
    return np.triu(np.corrcoef(predictions - y), 1).mean()


@tree_correlation.mistake("Only positive correlations are kept", keeps=0.5)
def _(predictions, y):
    """Choose the pairs by their positions in the table, and not by their values."""
    triangle = np.triu(np.corrcoef(predictions - y), 1)
    return triangle[triangle > 0].mean()


@tree_correlation.mistake("Every correlation of 1 is left out", keeps=0.75)
def _(predictions, y):
    """Two different trees can agree exactly. Remove the diagonal by position, and not by value."""
    correlations = np.corrcoef(predictions - y)
    return correlations[~np.isclose(correlations, 1)].mean()


@checks.question(barred=[], slow=True, parts=[Part("the errors", 2), Part("the best m", of=0)])
def tune_m(fresh):
    fixed = np.random.default_rng(0)
    # In dollars, the tolerance would hide predictions that are cut to integers.
    for values, n_folds, unit, rng in (([1, 12, 5, 30], 3, 1000, fixed), ([30, 1, 8], 2, 1, fresh)):
        forest = f"RandomForestRegressor(5, max_features=m, random_state={rng.integers(1000)})"
        rows = f"iloc[{rng.integers(24)}:2880:24]"
        X = Code(f"datasets.load_ames()[0].{rows}.select_dtypes('number')")
        y = Code(f"datasets.load_ames()[1].{rows} // {unit}")
        folds = rng.permutation(120) % n_folds
        yield Case(Code(f"lambda m: course_lib.{forest}"), X, y, values, folds)


@tune_m.mistake("Scoring on rows that the forest has seen")
def _(make_forest, X, y, values, folds):
    """Deep trees memorise their rows. Fit again for each fold, without that fold."""
    errors = [np.mean(np.abs(make_forest(m).fit(X, y).predict(X) - y)) for m in values]
    return values[np.argmin(errors)], errors


@tune_m.mistake("Scores in place of errors", keeps=0.5)
def _(make_forest, X, y, values, folds):
    """scikit-learn negates an error, so that a higher score is better. Change the sign back."""
    scores = -np.array(checks.solution.tune_m(make_forest, X, y, values, folds)[1])
    return values[np.argmin(scores)], scores


@tune_m.mistake("A position in place of m", keeps=0.5)
def _(make_forest, X, y, values, folds):
    """argmin says where the best value stands in the list. Return the value itself."""
    errors = checks.solution.tune_m(make_forest, X, y, values, folds)[1]
    return np.argmin(errors), errors


@tune_m.mistake("The errors are negative", keeps=0.75)
def _(make_forest, X, y, values, folds):
    """The choice is right, but scikit-learn negates an error to make a score. Negate it again."""
    best, errors = checks.solution.tune_m(make_forest, X, y, values, folds)
    return best, -np.array(errors)


@tune_m.mistake("The errors are in a dict", keeps=0.75)
def _(make_forest, X, y, values, folds):
    """The numbers are right. Return them as a list, in the order of `values`."""
    best, errors = checks.solution.tune_m(make_forest, X, y, values, folds)
    return best, dict(zip(values, errors, strict=True))


@tune_m.mistake("The mean squared error", keeps=0.5)
def _(make_forest, X, y, values, folds):
    """The question asks for the mean absolute error."""
    how = {"cv": PredefinedSplit(folds), "scoring": "neg_mean_squared_error"}
    errors = [-cross_val_score(make_forest(m), X, y, **how).mean() for m in values]
    return values[np.argmin(errors)], errors


@tune_m.mistake("The predictions are cut to integers", keeps=0.75)
def _(make_forest, X, y, values, folds):
    """The prices are integers, and so is an array made like them. Store predictions as floats."""
    cv = PredefinedSplit(folds)
    predictions = [cross_val_predict(make_forest(m), X, y, cv=cv).astype(int) for m in values]
    errors = [np.mean(np.abs(each - y)) for each in predictions]
    return values[np.argmin(errors)], errors


@tune_m.mistake("The errors of earlier values are averaged in", keeps=0.5)
def _(make_forest, X, y, values, folds):
    """Start a new list of the folds' errors for each m."""
    errors = checks.solution.tune_m(make_forest, X, y, values, folds)[1]
    running = np.cumsum(errors) / np.arange(1, len(errors) + 1)
    return values[np.argmin(running)], running


@tune_m.mistake("The errors are sorted by m", keeps=0.75)
def _(make_forest, X, y, values, folds):
    """The numbers are right. Keep them in the order of `values`. Even `groupby` sorts."""
    return checks.solution.tune_m(make_forest, X, y, sorted(values), folds)


def inspect_search(tune_extra_trees, start, n, B, shares, leaf_sizes, n_folds):
    """Your function gets n people. Its search is inspected, and then predicts 1,000 others."""
    from scipy.sparse import issparse
    from sklearn.base import clone
    from sklearn.model_selection import KFold, check_cv

    X, y = (table.iloc[start : start + n + 1000] for table in datasets.load_adult())
    cv = KFold(n_folds, shuffle=True, random_state=int(start))
    search = tune_extra_trees(X[:n], y[:n], B, shares, leaf_sizes, cv)
    if not hasattr(search, "best_estimator_"):
        return f"a {type(search).__name__} with no best_estimator_, and not a fitted GridSearchCV"
    best = search.best_estimator_
    given, used = (
        [test.tolist() for _, test in check_cv(folds).split(X[:n], y[:n])]
        for folds in (cv, search.cv)
    )
    tried = [clone(best).set_params(**each)[-1] for each in search.cv_results_["params"]]
    # A setting that is left at its default may be "sqrt", which cannot be compared with a number.
    settings = sorted(
        ([each.max_features, each.min_samples_leaf] for each in tried),
        key=lambda pair: [(1, str(v)) if v is None or isinstance(v, str) else (0, v) for v in pair],
    )
    new = X[n:].assign(occupation=["Astronaut", *X["occupation"][n + 1 :]])
    # Halves are new values, which a number that was encoded as a label cannot tell apart.
    numbers = X.select_dtypes("number")
    probe = X.assign(**(numbers + 0.5))[:n]
    # A column is kept if the encoded table changes when that column is turned upside down.
    turned = [probe.assign(**{name: probe[name].array[::-1]}) for name in X]
    encoded = best[:-1].transform(pd.concat([probe, *turned], ignore_index=True))
    encoded = np.asarray(encoded.toarray() if issparse(encoded) else encoded, dtype=float)
    plain, *changed = np.split(encoded, len(turned) + 1)
    lost = X.columns[[np.array_equal(plain, each, equal_nan=True) for each in changed]]
    is_number = lost.isin(numbers.columns)
    try:
        accuracy, refusal = np.mean(search.predict(new) == y[n:]), "none"
    except ValueError as error:
        accuracy, refusal = 0.0, str(error)
    # A scorer is known by what it computes. On wrong labels, no other score equals the accuracy.
    others = np.roll(y[:n], 1)
    is_accuracy = np.isclose(search.score(X[:n], others), np.mean(search.predict(X[:n]) == others))
    return {
        "last step": type(best[-1]).__name__,
        "trees": len(best[-1].estimators_),
        "settings tried": settings,
        "uses the given folds": used == given,
        "scoring": "accuracy" if is_accuracy else str(search.scoring),
        "rows fitted": int(best[-1].estimators_[0].tree_.weighted_n_node_samples[0]),
        "keeps the numeric columns": not is_number.any(),
        "keeps the text columns": bool(is_number.all()),
        "error on new people": refusal,
        "accuracy on new people is 72% or more": bool(accuracy >= 0.72),
    }


@checks.question(
    barred=[],
    call=inspect_search,
    slow=True,
    parts=[  # Every part needs the grid, which is what the lecture's search lacks.
        Part("the model", of=["last step", "trees"]),
        Part("the encoding", of=["keeps the numeric columns", "keeps the text columns"]),
        Part("the folds and the score", of=["uses the given folds", "scoring"]),
        Part("new people", of=["error on new people", "accuracy on new people is 72% or more"]),
    ],
)
def tune_extra_trees(rng):
    drawn = rng.integers([1000, 8, 3], [20000, 13, 6])
    for (start, B, leaf), shares, n_folds in (((0, 10, 4), [0.5], 2), (drawn, [0.3, 0.8], 3)):
        n = 300 + start % 200  # so that a search fitted beforehand earns nothing
        expected = {
            "last step": "ExtraTreesClassifier",
            "trees": B,
            "settings tried": [[share, size] for share in shares for size in (2, leaf)],
            "uses the given folds": True,
            "scoring": "accuracy",
            "rows fitted": n,
            "keeps the numeric columns": True,
            "keeps the text columns": True,
            "error on new people": "none",
            "accuracy on new people is 72% or more": True,
        }
        yield Case(start, n, B, shares, [2, leaf], n_folds, expect=expected)


@tune_extra_trees.mistake("Only m is tuned")
def _(X, y, B, shares, leaf_sizes, cv):
    """Give the grid a second key, for min_samples_leaf."""
    return checks.solution.tune_extra_trees(X, y, B, shares, [1], cv)


@tune_extra_trees.mistake("Each setting is tuned by itself", keeps=0.5)
def _(X, y, B, shares, leaf_sizes, cv):
    """A list of two grids searches one and then the other. Put both keys in one dictionary."""
    search = checks.solution.tune_extra_trees(X, y, B, shares, leaf_sizes, cv)
    grids = [{name: values} for name, values in search.param_grid.items()]
    return search.set_params(param_grid=grids).fit(X, y)


@tune_extra_trees.mistake("The search makes its own folds")
def _(X, y, B, shares, leaf_sizes, cv):
    """Pass the folds that you were given to GridSearchCV."""
    return checks.solution.tune_extra_trees(X, y, B, shares, leaf_sizes, None)
