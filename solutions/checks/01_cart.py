"""Cases and known mistakes for exercise 01."""

import numpy as np
import pandas as pd

from course_lib import DecisionTreeClassifier, datasets
from course_lib.classroom.exercises import (
    ALGORITHMS,
    TREES_AND_ENSEMBLES,
    Case,
    Checks,
    Code,
    Part,
    at_least,
    one_of,
)

checks = Checks(__file__)

HOUSES = np.array([[60, 80, 90, 110, 160, 170, 190, 200], [50, 10, 60, 30, 5, 55, 70, 15]], float).T
PRICES = np.array([120, 160, 130, 150, 380, 240, 260, 420], float)
CORNERS, XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0.0, 1, 1, 0])


def shares_of(labels):
    return np.unique(labels, return_counts=True)[1] / len(labels)


@checks.question(barred=ALGORITHMS, replaced_by="weighted_gini")
def gini(rng):
    yield Case(np.array(["offer", "offer", "offer", "no offer"]))
    yield Case(np.array([1, 1, 1]), note="The node is pure.")
    yield Case(np.array(["a", "a", "b", "c"]), note="There are three classes.")
    for classes in ([0, 1], [-1, 1], ["Adelie", "Chinstrap", "Gentoo"], [2, 3, 5, 7, 11]):
        yield Case(rng.choice(classes, size=rng.integers(12, 30)))


@gini.mistake("Purity, not impurity", keeps=0.5)
def _(labels):
    """That is the chance that two rows agree. A pure node must score 0."""
    return np.sum(shares_of(labels) ** 2)


@gini.mistake("The misclassification error")
def _(labels):
    """That uses only the commonest class. The Gini index uses the share of every class."""
    return 1 - shares_of(labels).max()


@gini.mistake("The formula for two classes", keeps=0.5)
def _(labels):
    """2p(1 − p) holds only for two classes. Add up the squared share of every class."""
    share = shares_of(labels)[0]
    return 2 * share * (1 - share)


@gini.mistake("Entropy")
def _(labels):
    """That is another measure of impurity. The Gini index has squares, and no logarithm."""
    return -np.sum(shares_of(labels) * np.log2(shares_of(labels)))


@checks.question(barred=ALGORITHMS)
def weighted_gini(rng):
    yield Case(np.array(["A", "A", "A", "B"]), np.array([1.0, 1, 1, 2]))
    yield Case(np.array([1, 1, 1]), np.array([0.5, 2, 1]), note="The node is pure.")
    yield Case(np.array(["a", "a", "b", "c"]), np.ones(4), note="There are three classes.")
    yield Case(np.array([0, 1, 1]), np.array([3, 1, 1]), note="The weights are integers.")
    for classes in ([0, 1], [-1, 1], ["Adelie", "Chinstrap", "Gentoo"], [2, 3, 5, 7, 11]):
        n = rng.integers(12, 30)
        yield Case(rng.choice(classes, size=n), rng.integers(1, 40, size=n) / 10)


@weighted_gini.mistake("The weights are ignored")
def _(labels, weights):
    """A class's share is its part of the total weight, not its part of the rows."""
    return 1 - np.sum(shares_of(labels) ** 2)


@weighted_gini.mistake("Purity, not impurity", keeps=0.5)
def _(labels, weights):
    """That is the probability that two rows agree. A pure node must score 0."""
    return 1 - checks.solution.weighted_gini(labels, weights)


@weighted_gini.mistake("Divided by the number of rows", keeps=0.5)
def _(labels, weights):
    """The shares must add up to 1, so divide by the total weight."""
    return 1 - sum((weights[labels == k].sum() / len(labels)) ** 2 for k in set(labels))


@weighted_gini.mistake("The formula for two classes", keeps=0.5)
def _(labels, weights):
    """2p(1 − p) holds only for two classes. Add up the squared share of every class."""
    share = np.average(labels == np.unique(labels)[0], weights=weights)
    return 2 * share * (1 - share)


@weighted_gini.mistake("The first row's class against all the others", keeps=0.5)
def _(labels, weights):
    """2p(1 − p) holds only for two classes. Add up the squared share of every class."""
    return checks.solution.weighted_gini(labels == labels[0], weights)


@weighted_gini.mistake("The classes' total weights are cut to integers", keeps=0.5)
def _(labels, weights):
    """An array of integers drops every fraction. Make an array of floats."""
    classes = np.unique(labels)
    totals = np.array([weights[labels == k].sum() for k in classes]).astype(int)
    return checks.solution.weighted_gini(classes, totals)


@checks.question(
    barred=ALGORITHMS,
    replaced_by="multiway_decrease",
    parts=[Part("two children", 3), Part("an empty child")],
)
def split_gain(rng):
    variance = Code("np.var")
    yield Case(np.array([1.0, 1.0, 4.0, 6.0, 8.0]), np.arange(5) < 2, variance)
    for impurity in (variance, variance, Code("np.std"), Code("np.ptp")):
        n = rng.integers(8, 20)
        goes_left = rng.permutation(n) < rng.integers(2, n // 2)
        yield Case((rng.normal(size=n) + 2 * goes_left).round(1), goes_left, impurity)
    for side in (True, False):
        y = rng.normal(size=4).round(1)
        yield Case(y, np.full(4, side), variance, note="One child is empty.", part="an empty child")


def children_of(y, goes_left):
    return [child for child in (y[goes_left], y[~goes_left]) if len(child)]


@split_gain.mistake("The children are not weighted", keeps=0.25)
def _(y, goes_left, impurity):
    """A child with a few rows must count for less than one with many."""
    return impurity(y) - np.mean([impurity(child) for child in children_of(y, goes_left)])


@split_gain.mistake("Each child is subtracted in full", keeps=0.25)
def _(y, goes_left, impurity):
    """Multiply each child's impurity by its share of the rows first."""
    return impurity(y) - sum(impurity(child) for child in children_of(y, goes_left))


@split_gain.mistake("The impurity that is left", keeps=0.5)
def _(y, goes_left, impurity):
    """That is what remains after the split. The gain is how much the split removes."""
    return sum(len(child) / len(y) * impurity(child) for child in children_of(y, goes_left))


MANY, ANY_IMPURITY = "any number of children", "any impurity"


@checks.question(barred=ALGORITHMS, parts=[Part("two children", 2), Part(MANY), Part(ANY_IMPURITY)])
def multiway_decrease(rng):
    variance = Code("np.var")
    y = np.array([1, 3, 4, 6, 8, 14])
    yield Case(y, np.array(["a", "a", "b", "b", "b", "c"]), variance, part=MANY)
    yield Case(y, y <= 3, variance, note="There are two children, True and False.")
    yield Case(y, np.full(6, "a"), variance, note="All the rows go to one child.", part=MANY)
    for names, impurity, part in [
        ([2, 5, 7, 9], "np.var", MANY),
        (list("xyz"), "np.var", MANY),
        ([0, 1], "np.ptp", ANY_IMPURITY),
        ([False, True], "np.std", ANY_IMPURITY),
        *[([False, True], "np.var", "")] * 2,
    ]:
        n = rng.integers(12, 24)
        yield Case(
            rng.normal(size=n).round(1), rng.choice(names, size=n), Code(impurity), part=part
        )
    n_classes, classes = Code("lambda y: len(set(y))"), np.array(list("AABBBC"))
    note = "The targets are classes."
    yield Case(classes, y <= 3, n_classes, note=note, part=ANY_IMPURITY)


@multiway_decrease.mistake("The children are not weighted", keeps=0.25)
def _(y, child, impurity):
    """A child with a few rows must count for less than one with many."""
    return impurity(y) - np.mean([impurity(y[child == name]) for name in set(child)])


@multiway_decrease.mistake("The impurity that is left", keeps=0.5)
def _(y, child, impurity):
    """That is what remains after the split. Subtract it from the parent's impurity."""
    return impurity(y) - checks.solution.multiway_decrease(y, child, impurity)


@multiway_decrease.mistake("The sign is reversed", keeps=0.5)
def _(y, child, impurity):
    """Subtract the children's impurity from the parent's, so that a good split is positive."""
    return -checks.solution.multiway_decrease(y, child, impurity)


@multiway_decrease.mistake("Weighted by numbers of rows, not by shares", keeps=0.25)
def _(y, child, impurity):
    """The children's weights must add up to 1, so divide by the parent's number of rows."""
    return impurity(y) - sum(impurity(y[child == name]) for name in child)


@multiway_decrease.mistake("Always the variance")
def _(y, child, impurity):
    """Call the function that you are given as `impurity`."""
    return checks.solution.multiway_decrease(y, child, np.var)


def allowed_splits(X, y, min_leaf):
    """The decrease of every (feature, threshold) that leaves enough rows on both sides."""
    decreases = {}
    for feature, column in enumerate(X.T):
        values = np.unique(column)
        for threshold in (values[:-1] + values[1:]) / 2:
            left = column <= threshold
            if min_leaf <= left.sum() <= len(y) - min_leaf:
                decreases[feature, threshold] = checks.solution.multiway_decrease(y, left, np.var)
    return decreases


def near_best(decreases):
    bar = max(decreases.values(), default=0) * (1 - 1e-4)
    return [split for split, decrease in decreases.items() if decrease >= bar]


def random_rows(rng, n, strongest):
    """Three features with repeated values, of which one matters most."""
    X = rng.integers(0, 12, size=(n, 3)).astype(float)
    y = 4 * (X[:, strongest] > 5) + 0.2 * X.sum(axis=1) + rng.normal(size=n)
    return X, y.round(2)


def split_case(X, y, min_leaf, note="", part=""):
    tied = near_best(allowed_splits(X, y, min_leaf))
    return Case(X, y, min_leaf, expect=one_of(*map(list, tied)), note=note, part=part)


NO_GAIN = "nodes that no split improves"


@checks.question(
    barred=TREES_AND_ENSEMBLES, parts=[Part("the search", 4), Part("min_leaf"), Part(NO_GAIN)]
)
def best_split(rng):
    yield split_case(HOUSES, PRICES, 1)
    for strongest in range(3):
        X, y = random_rows(rng, 16, strongest)
        yield split_case(X, y, 1)
        yield split_case(X, y, rng.integers(2, 8), part="min_leaf")
    x = np.sort(rng.choice(50, size=(8, 1), replace=False), axis=0).astype(float)
    outlier_first = np.array([40.0, 1, 2, 1, 2, 1, 2, 1])
    for y in (outlier_first, outlier_first[::-1].copy()):
        yield split_case(
            x, y, 3, note="The best split of all would leave too small a child.", part="min_leaf"
        )
    steps = np.arange(1.0, 8)[:, None], np.array([0.0, 0, 0, 3, 3, 3, 8])
    yield split_case(*steps, 1, note="Only the variance, weighted by rows, finds this split.")
    ramp = np.arange(1.0, 9)[:, None], np.array([0.0, 3, 4, 6, 6, 9, 9, 9])
    yield split_case(*ramp, 1, note="The standard deviation would choose another split.")
    yield split_case(HOUSES, PRICES, 4, note="There are just enough rows.", part="min_leaf")
    flat_first = np.column_stack([np.ones(8), HOUSES])
    yield split_case(flat_first, PRICES, 1, note="One feature is constant.", part="the search")
    around_0 = np.array([[-0.25], [0.25], [0.5], [0.75], [1.5]]), np.array([9.0, 1, 2, 1, 2])
    yield split_case(
        *around_0, 1, note="The values are fractions of both signs.", part="the search"
    )
    whole = np.arange(1, 5)[:, None], np.array([1, 2, 8, 9])
    yield split_case(*whole, 1, note="The arrays hold integers.", part="the search")
    close = np.array([[0.001], [0.002], [0.003], [0.004]]), np.array([1.0, 2, 8, 9])
    yield split_case(*close, 1, note="The values are close, but distinct.", part="the search")
    for y in (XOR, np.ones(4)):
        yield split_case(CORNERS, y, 1, note="A decrease of 0 is allowed.", part=NO_GAIN)
    yield Case(
        HOUSES, PRICES, 5, note="Eight rows cannot make two children of five.", part="min_leaf"
    )
    yield Case(
        np.ones((4, 2)),
        np.arange(4.0),
        1,
        note="No threshold separates identical rows.",
        part=NO_GAIN,
    )


@best_split.mistake("The threshold is one of the values", keeps=0.75)
def _(X, y, min_leaf):
    """The rows are divided correctly, but the threshold belongs halfway to the next value."""
    if (split := checks.solution.best_split(X, y, min_leaf)) is None:
        return None
    column = X[:, split[0]]
    return split[0], column[column <= split[1]].max()


@best_split.mistake("Close values are taken for equal", keeps=0.75)
def _(X, y, min_leaf):
    """A feature can be in any unit. Compare its values as they are, without rounding."""
    return checks.solution.best_split(X.round(2), y, min_leaf)


@best_split.mistake("The children are not weighted", keeps=0.5)
def _(X, y, min_leaf):
    """That favours a very small child. Weight each child's variance by its share of the rows."""

    def variances(split):
        left = X[:, split[0]] <= split[1]
        return y[left].var() + y[~left].var()

    return min(allowed_splits(X, y, min_leaf), key=variances, default=None)


@best_split.mistake("min_leaf is ignored")
def _(X, y, min_leaf):
    """Pass over any threshold that leaves too few rows on either side."""
    return checks.solution.best_split(X, y, 1)


@best_split.mistake("Only the first feature is searched", keeps=0.25)
def _(X, y, min_leaf):
    """Every feature gets its turn before the best is returned. Is `return` inside the loop?"""
    return checks.solution.best_split(X[:, :1], y, min_leaf)


@best_split.mistake("A constant feature ends the search", keeps=0.75)
def _(X, y, min_leaf):
    """A feature with one value has no threshold, but the other features may have."""
    return checks.solution.best_split(X, y, min_leaf) if np.ptp(X, axis=0).all() else None


@best_split.mistake("Exactly min_leaf rows are refused", keeps=0.75)
def _(X, y, min_leaf):
    """A child with exactly min_leaf rows is allowed."""
    return checks.solution.best_split(X, y, min_leaf + 1)


@best_split.mistake("A decrease of 0 is refused")
def _(X, y, min_leaf):
    """The best split may gain nothing, so start your running best at `-np.inf`, not 0."""
    decreases = allowed_splits(X, y, min_leaf)
    return max(
        (split for split in decreases if decreases[split] > 0), key=decreases.get, default=None
    )


def random_tree(rng, depth):
    if depth == 0:
        return {"value": int(rng.integers(1000))}
    return {
        "feature": int(rng.integers(3)),
        "threshold": int(rng.integers(1, 4)),
        "missing_left": bool(rng.integers(2)),
        "left": random_tree(rng, depth - 1),
        "right": random_tree(rng, rng.integers(depth)),
    }


EQUAL, MISSING = "a value on the threshold", "missing values"


@checks.question(
    barred=ALGORITHMS, parts=[Part("the walk to a leaf", 2), Part(EQUAL), Part(MISSING)]
)
def predict_row(rng):
    stump = {"feature": 1, "threshold": 35, "left": {"value": 400}, "right": {"value": 250}}
    yield Case(stump, np.array([10.0, 60.0]))
    yield Case(stump, np.array([180.0, 35.0]), note="The value equals the threshold.", part=EQUAL)
    yield Case({"value": 7}, np.array([1.0]), note="The tree is a single leaf.")
    yield Case({"value": 0}, np.array([1.0]), note="A leaf can be 0.", part="the walk to a leaf")
    for entry in ({"missing_left": True}, {"missing_left": False}, {}):
        yield Case(
            stump | entry, np.array([180.0, np.nan]), note="The value is missing.", part=MISSING
        )
    nested = stump | {"feature": 0, "missing_left": True, "left": stump}
    yield Case(nested, np.full(2, np.nan), note="Only the root has missing_left.", part=MISSING)
    note = "The missing value is in a column that the node does not ask about."
    yield Case(stump | {"missing_left": True}, np.array([np.nan, 60.0]), note=note, part=MISSING)
    yield Case(stump, np.array([np.nan, 10.0]), note=note, part=MISSING)
    between = [0.5, 1.5, 2.5, 3.5]
    for part, values in {
        "": between,
        EQUAL: [1.0, 2, 3],
        MISSING: [*between, np.nan, np.nan],
    }.items():
        for _ in range(3):
            yield Case(random_tree(rng, 4), rng.choice(values, size=3), part=part)
    chain = {"value": -0.25 - int(rng.integers(1000))}
    for threshold in range(7):
        chain = {"feature": 0, "threshold": threshold, "left": chain, "right": {"value": -1}}
    yield Case(chain, np.array([-0.5]), note="The tree is seven levels deep.")


def walk(node, row, goes_left):
    while "value" not in node:
        node = node["left" if goes_left(row[node["feature"]], node) else "right"]
    return node["value"]


@predict_row.mistake("You send a value on the threshold right")
def _(tree, row):
    """The question is "at most the threshold?", so equality means yes."""
    return walk(
        tree,
        row,
        lambda x, node: node.get("missing_left") if np.isnan(x) else x < node["threshold"],
    )


@predict_row.mistake("Missing values always go right")
def _(tree, row):
    """Every comparison with NaN is false, even `== np.nan`. Test for it with `np.isnan`."""
    return walk(tree, row, lambda x, node: x <= node["threshold"])


def describe_tree(tree, X):
    def predict(node, row):
        while "left" in node:
            node = node["left" if row[int(node["feature"])] <= node["threshold"] else "right"]
        return node["value"]

    def count(node):
        return count(node["left"]) + count(node["right"]) if "left" in node else 1

    return {"leaves": count(tree), "predictions": [predict(tree, row) for row in X]}


def has_one_answer(X, y, max_depth, min_leaf):
    """Whether all tied splits divide the rows alike, so that any rule for ties gives one tree."""
    tied = near_best(allowed_splits(X, y, min_leaf)) if max_depth else []
    sides = [X[:, feature] <= threshold for feature, threshold in tied]
    if len({tuple(left == left[0]) for left in sides}) > 1:
        return False
    return not sides or all(
        has_one_answer(X[rows], y[rows], max_depth - 1, min_leaf) for rows in (sides[0], ~sides[0])
    )


@checks.question(
    barred=TREES_AND_ENSEMBLES,
    measure=describe_tree,
    parts=[Part("splitting down to max_depth", 4), Part("min_leaf"), Part(NO_GAIN)],
)
def grow_tree(rng):
    def case(X, y, max_depth, min_leaf, note=""):
        part = NO_GAIN if note else "min_leaf" if min_leaf > 1 else ""
        return Case(X, y, max_depth, min_leaf, facts={"X": X}, note=note, part=part)

    for max_depth in (1, 0, 2):
        yield case(HOUSES, PRICES, max_depth, 1)
    yield case(HOUSES, np.repeat([1.0, 5.0], 4), 3, 1, "After one split, both sides are pure.")
    note = "Rounding can give equal targets a variance above 0. Compare the targets themselves."
    yield case(HOUSES[:6], np.repeat([0.1, 0.7], 3), 3, 1, note)
    close = np.arange(4.0)[:, None], np.repeat([200_000.0, 200_001.0], 2)
    yield case(*close, 2, 1, "The targets are close, but not equal.")
    alike = np.array([[1.0], [1.0], [2.0]])
    yield case(alike, np.array([1.0, 2.0, 9.0]), 3, 1, "Two rows cannot be separated.")
    yield case(CORNERS, XOR, 2, 1, "The root's best split has a decrease of 0, which is allowed.")
    for strongest, (max_depth, min_leaf) in enumerate([(3, 1), (5, 4), (4, 2)]):
        X, y = random_rows(rng, 24, strongest)
        while not has_one_answer(X, y, max_depth, min_leaf):
            X, y = random_rows(rng, 24, strongest)
        yield case(X, y, max_depth, min_leaf)


@grow_tree.mistake("One level too many", keeps=0.75)
def _(X, y, max_depth, min_leaf):
    """A tree of depth 1 asks one question, and a tree of depth 0 none."""
    return checks.solution.grow_tree(X, y, max_depth + 1, min_leaf)


@grow_tree.mistake("min_leaf is ignored")
def _(X, y, max_depth, min_leaf):
    """The rule applies at every node, so hand it on to the search and to both children."""
    return checks.solution.grow_tree(X, y, max_depth, 1)


@grow_tree.mistake("Exactly min_leaf rows are refused", keeps=0.75)
def _(X, y, max_depth, min_leaf):
    """A side with exactly min_leaf rows is allowed."""
    return checks.solution.grow_tree(X, y, max_depth, min_leaf + 1)


@grow_tree.mistake("One level too few", keeps=0.75)
def _(X, y, max_depth, min_leaf):
    """The root has no splits above it, so a tree of depth 1 asks one question."""
    return checks.solution.grow_tree(X, y, max_depth - 1, min_leaf)


@grow_tree.mistake("The depth is never lowered", keeps=0.5)
def _(X, y, max_depth, min_leaf):
    """A child's subtree may go one level less deep than its parent's."""
    return checks.solution.grow_tree(X, y, len(y) if max_depth else 0, min_leaf)


@grow_tree.mistake("A node of exactly 2 × min_leaf rows is never split", keeps=0.75)
def _(X, y, max_depth, min_leaf):
    """It can still give min_leaf rows to each child."""

    def grow(X, y, depth):
        node = checks.solution.grow_tree(X, y, int(depth > 0 and len(y) > 2 * min_leaf), min_leaf)
        if "value" in node:
            return node
        left = X[:, node["feature"]] <= node["threshold"]
        sides = {"left": left, "right": ~left}
        return node | {side: grow(X[rows], y[rows], depth - 1) for side, rows in sides.items()}

    return grow(X, y, max_depth)


def cp_table(cp, cv_error, cv_std):
    n_splits = np.arange(len(cp)) * (np.arange(len(cp)) + 1) // 2
    train_error = (1 / (1 + n_splits)).round(3)
    columns = {"cp": cp, "n_splits": n_splits, "train_error": train_error}
    return pd.DataFrame(columns | {"cv_error": cv_error, "cv_std": cv_std})


MARGIN, ON_THE_LIMIT = "the standard error", "a tree exactly on the limit"


@checks.question(
    barred=ALGORITHMS, replaced_by="choose_size", parts=[Part("the rule", 3), Part(ON_THE_LIMIT)]
)
def choose_cp(rng):
    prices = [0.5, 0.1, 0.02, 0.01, 0.0]
    yield Case(cp_table(prices, [1, 0.3, 0.22, 0.21, 0.22], 0.02))
    on_the_bar = cp_table(prices, [1, 0.75, 0.375, 0.25, 0.5], 0.125)
    yield Case(on_the_bar, note="One tree lies exactly on the bar.", part=ON_THE_LIMIT)
    uneven = cp_table(prices, [1, 0.36, 0.33, 0.3, 0.4], [0.2, 0.2, 0.1, 0.04, 0.01])
    yield Case(uneven, note="The standard errors differ.")
    for _ in range(5):
        cp = np.sort(rng.choice(400, size=9, replace=False))[::-1] / 1000
        best = rng.integers(4, 8)
        cv_error = 0.3 + 0.012 * (np.arange(9) - best) ** 2 + rng.integers(10, size=9) / 1000
        yield Case(cp_table(cp, cv_error.round(3), rng.integers(20, 90, size=9) / 1000 + 0.0005))


@choose_cp.mistake("The lowest cross-validated error")
def _(table):
    """That tree only sets the bar. A simpler one may be within a standard error of it."""
    return table.loc[table["cv_error"].idxmin(), "cp"]


@choose_cp.mistake("The largest tree under the bar", keeps=0.25)
def _(table):
    """cp is the penalty for a leaf, so a smaller cp gives a larger tree."""
    best = table.loc[table["cv_error"].idxmin()]
    return table.loc[table["cv_error"] <= best["cv_error"] + best["cv_std"], "cp"].min()


@choose_cp.mistake("Each tree's own standard error", keeps=0.5)
def _(table):
    """There is one bar for all the trees, and the best tree's standard error sets it."""
    return table.loc[table["cv_error"] - table["cv_std"] <= table["cv_error"].min(), "cp"].max()


@checks.question(
    barred=ALGORITHMS, parts=[Part("the rule", 4), Part(MARGIN, 3), Part(ON_THE_LIMIT)]
)
def choose_size(rng):
    two_folds = np.array([[0.4, 0.5], [0.28, 0.3], [0.2, 0.3], [0.26, 0.3]])
    yield Case(np.array([2, 5, 12, 40]), two_folds, part=MARGIN)
    means = np.array([0.33, 0.2, 0.255, 0.262, 0.21])[:, None]
    spreads = np.array([0.2, 0.1, 0.02, 0.01, 0])[:, None]
    close = (means + spreads * [-1, 0, 1]).round(3)
    yield Case(
        np.array([2, 30, 9, 5, 14]), close, note="Two trees are close to the limit.", part=MARGIN
    )
    uneven = np.array([[0.1, 0.25, 0.4], [0.19, 0.2, 0.21], [0.1, 0.3, 0.5]])
    yield Case(np.array([3, 8, 20]), uneven, note="The standard errors differ.", part=MARGIN)
    steady = np.array([[0.5, 0.5], [0.25, 0.25], [0.375, 0.375]])
    yield Case(np.array([2, 6, 9]), steady, note="The standard error is 0.", part=ON_THE_LIMIT)
    # Each standard error is 1/8, which floating point holds exactly. The last two trees lie just
    # under the limit, so that `<` and a missing ddof=1 choose different ones.
    exact = np.add.outer([32, 16, 24, 23, 22], [-8, -8, -8, 24]) / 64
    note = "One tree is exactly on the limit."
    yield Case(np.array([2, 9, 6, 7, 8]), exact, note=note, part=ON_THE_LIMIT)
    for folds in (3, 4, 5, 5, 10):
        leaves = rng.choice(np.arange(2, 60), size=9, replace=False)
        errors = 0.2 + 0.3 / leaves[:, None] + rng.normal(scale=0.04, size=(9, folds))
        yield Case(leaves, errors.round(6), part=MARGIN)
    bumpy = np.add.outer([0.4, 0.2001, 0.4, 0.2], [-0.02, 0, 0.02]).round(4)
    yield Case(np.array([2, 4, 7, 11]), bumpy, note="The error falls, rises and falls again.")
    for _ in range(3):
        leaves = np.sort(rng.choice(np.arange(2, 60), size=5, replace=False))
        errors = np.add.outer([0.4, 0.2002, 0.2001, 0.2, 0.4], [-0.02, 0, 0.02]).round(4)
        order = rng.permutation(5)
        yield Case(leaves[order], errors[order], note="No tree is close to the limit.")


def sizes_within(leaves, fold_errors, margin):
    errors = fold_errors.mean(axis=1)
    return leaves[errors <= errors.min() + margin]


def spread_of_best(fold_errors, ddof=1):
    return fold_errors[fold_errors.mean(axis=1).argmin()].std(ddof=ddof)


@choose_size.mistake("The lowest cross-validated error")
def _(leaves, fold_errors):
    """That tree only sets the limit. A smaller one may be within a standard error of it."""
    return sizes_within(leaves, fold_errors, 0).min()


@choose_size.mistake("The standard deviation, not the standard error")
def _(leaves, fold_errors):
    """Divide by the square root of the number of folds."""
    return sizes_within(leaves, fold_errors, spread_of_best(fold_errors)).min()


@choose_size.mistake("ddof=1 is missing", keeps=0.75)
def _(leaves, fold_errors):
    """Without `ddof=1`, NumPy's standard deviation is a little too small."""
    margin = spread_of_best(fold_errors, ddof=0) / np.sqrt(fold_errors.shape[1])
    return sizes_within(leaves, fold_errors, margin).min()


@choose_size.mistake("Each tree's own standard error")
def _(leaves, fold_errors):
    """There is one limit for all the trees, and the best tree's standard error sets it."""
    margins = fold_errors.std(axis=1, ddof=1) / np.sqrt(fold_errors.shape[1])
    return sizes_within(leaves, fold_errors, margins).min()


@choose_size.mistake("The first tree under the limit", keeps=0.5)
def _(leaves, fold_errors):
    """The trees come in no particular order. Take the one with the fewest leaves."""
    margin = spread_of_best(fold_errors) / np.sqrt(fold_errors.shape[1])
    return sizes_within(leaves, fold_errors, margin)[0]


@choose_size.mistake("A position, not a number of leaves", keeps=0.75)
def _(leaves, fold_errors):
    """That is where the right tree stands in `leaves`. Return its entry."""
    return np.argmax(leaves == checks.solution.choose_size(leaves, fold_errors))


@choose_size.mistake("The search stops at a tree that is over the limit", keeps=0.5)
def _(leaves, fold_errors):
    """The curve is bumpy, so a still smaller tree may be under the limit. Look at them all."""
    errors = fold_errors.mean(axis=1)
    best = errors.argmin()
    limit = errors[best] + fold_errors[best].std(ddof=1) / np.sqrt(fold_errors.shape[1])
    stop = leaves[(errors > limit) & (leaves < leaves[best])].max(initial=0)
    return leaves[leaves > stop].min()


def pruned_size(cp, sample, max_leaves):
    import course_lib

    X, y = (part.sample(**sample) for part in course_lib.datasets.load_spam())
    # A table's cp is the lowest that gives its tree, so allow for its having been rounded down.
    for allowance in (1, 1 + 1e-6):
        tree = course_lib.DecisionTreeClassifier(cp=np.asarray(cp).item() * allowance).fit(X, y)
        if tree.get_n_leaves() <= max_leaves:
            break
    return {"leaves of the tree that your cp gives": tree.get_n_leaves()}


EXTREMES = "a single leaf, and room for every leaf"


@checks.question(
    barred=[],
    measure=pruned_size,
    slow=True,
    parts=[Part("the largest tree that fits", 3), Part(EXTREMES)],
)
def cp_for_size(rng):
    drawn = rng.integers([[3, 0], [8, 0], [16, 0]], [[8, 1000], [16, 1000], [30, 1000]])
    for max_leaves, seed in [(2, 0), (1, 0), (3, 0), (10, 0), (500, 0), *drawn.tolist()]:
        sample = {"n": 800, "random_state": seed}
        rows = f"sample(800, random_state={sample['random_state']})"
        X, y = (Code(f"datasets.load_spam()[{part}].{rows}") for part in (0, 1))
        part = EXTREMES if max_leaves in (1, 500) else ""
        note = "No pruned tree has exactly 10 leaves." if (max_leaves, seed) == (10, 0) else ""
        facts = {"sample": sample, "max_leaves": max_leaves}
        yield Case(X, y, max_leaves, facts=facts, note=note, part=part)


@cp_for_size.mistake("Splits counted as leaves", keeps=0.5)
def _(X, y, max_leaves):
    """A tree with one split has two leaves."""
    return checks.solution.cp_for_size(X, y, max_leaves + 1)


@cp_for_size.mistake("ccp_alpha in place of cp")
def _(X, y, max_leaves):
    """scikit-learn's pruning path is in units of impurity, and cannot be converted to cp."""
    path = DecisionTreeClassifier().cost_complexity_pruning_path(X, y)
    return path.ccp_alphas[-max_leaves]


@cp_for_size.mistake("Exactly max_leaves leaves are refused", keeps=0.5)
def _(X, y, max_leaves):
    """A tree with exactly max_leaves leaves is allowed. It has one split fewer than that."""
    return checks.solution.cp_for_size(X, y, max(1, max_leaves - 1))


@cp_for_size.mistake("The cp is rounded", keeps=0.5)
def _(X, y, max_leaves):
    """The table gives the lowest cp for each tree. Rounded down, it gives a larger tree."""
    return round(checks.solution.cp_for_size(X, y, max_leaves), 4)


ADULT_COLUMNS = [
    "age",
    "capital-gain",
    "hours-per-week",
    "education",
    "marital-status",
    "occupation",
]
LEVELS = [
    *["Preschool", "1st-4th", "5th-6th", "7th-8th", "9th", "10th", "11th", "12th", "HS-grad"],
    *[
        "Some-college",
        "Assoc-voc",
        "Assoc-acdm",
        "Bachelors",
        "Masters",
        "Prof-school",
        "Doctorate",
    ],
]


def examine_pipeline(answer, X, y, levels, alphas):
    """We count your trees' rows, look at your pipeline's steps, and try it on other rows."""
    from functools import wraps
    from unittest.mock import patch

    from joblib import parallel_config
    from sklearn.pipeline import Pipeline
    from sklearn.tree import DecisionTreeClassifier

    fit, sizes = DecisionTreeClassifier.fit, []

    @wraps(fit)
    def counted_fit(self, *args, **kwargs):
        sizes.append(fit(self, *args, **kwargs).tree_.n_node_samples[0])
        return self

    # Fits in other processes would go uncounted.
    with patch.object(DecisionTreeClassifier, "fit", counted_fit), parallel_config("sequential"):
        model = answer(X, y, levels, alphas)
    model = getattr(model, "best_estimator_", model)
    is_pipeline = isinstance(model, Pipeline) and isinstance(model[-1], DecisionTreeClassifier)
    report = {"is a Pipeline that ends in scikit-learn's DecisionTreeClassifier": is_pipeline}
    if not is_pipeline:
        return report

    def encoded(column, values):
        """The columns that change, as the tree sees them, when only this feature changes."""
        rows = X.dropna().iloc[[0] * len(values)].assign(**{column: values})
        table = model[:-1].transform(rows)
        table = np.asarray(table.toarray() if hasattr(table, "toarray") else table, float)
        return table[:, np.ptp(table, axis=0) > 0]

    def is_one_hot(column):
        table = encoded(column, list(X[column].dropna().unique()))
        return table.shape[1] > 1 and bool(np.isin(table, [0, 1]).all())

    def takes_new_label(column):
        try:
            model.predict(X.head(1).assign(**{column: "something new"}))
        except ValueError:
            return False
        return True

    try:
        steps = np.diff(encoded("education", levels), axis=0)
    except ValueError:  # the encoder has not been given the levels, and X lacks one
        steps = np.empty((0, 0))
    n_rows = int(model[-1].tree_.n_node_samples[0])
    # An answer that leaves rows out is charged for that once, and not for its folds too.
    on_four_folds = [np.isclose(np.divide(sizes, n), 0.8, atol=0.03) for n in (len(X), n_rows)]
    numeric, unordered = ["age", "capital-gain", "hours-per-week"], ["marital-status", "occupation"]
    X_new, y_new = (part.tail(4000) for part in datasets.load_adult())
    # New labels have a part of their own, so they must not stop the scoring.
    seen = X_new[X.columns].isin({name: X[name].unique() for name in ["education", *unordered]})
    is_familiar = seen[["education", *unordered]].all(axis=1)
    return report | {
        "keeps the numeric columns": all(encoded(name, [20, 40]).size > 0 for name in numeric),
        "encodes education as one column, in the order of levels": (
            steps.shape[1] == 1 and bool((steps > 0).all())
        ),
        "one-hot encodes the unordered columns": all(map(is_one_hot, unordered)),
        "accepts a label that it has not seen": all(map(takes_new_label, unordered)),
        "ccp_alpha": model[-1].ccp_alpha,
        "trees fitted to four fifths of the rows": int(np.sum(on_four_folds, axis=1).max()),
        "fits the tree when it is called": n_rows in sizes,
        "rows that the tree was fitted to": n_rows,
        "accuracy on other rows": model.score(
            X_new.loc[is_familiar, X.columns], y_new[is_familiar]
        ),
    }


def income_case(seed, alphas, best, noisy=False):
    """The best alpha wins by several points, so any folds and any tie-breaking will find it."""
    n_rows = 2000 + seed % 200  # so that a pipeline fitted beforehand earns nothing
    rows = f"head(28000).sample({n_rows}, random_state={{}})"
    X = Code(f"datasets.load_adult()[0][{ADULT_COLUMNS}].{rows.format(seed)}")
    own, others = (f"datasets.load_adult()[1].{rows.format(seed + k)}.to_numpy()" for k in (0, 1))
    # With some signal left, accuracy prefers one leaf, but AUC and balanced accuracy a large tree.
    y = Code(f"np.where(np.arange({n_rows}) % 2, {own}, {others})" if noisy else own)
    expect = {
        "is a Pipeline that ends in scikit-learn's DecisionTreeClassifier": True,
        "keeps the numeric columns": True,
        "encodes education as one column, in the order of levels": True,
        "one-hot encodes the unordered columns": True,
        "accepts a label that it has not seen": True,
        "ccp_alpha": best,
        "trees fitted to four fifths of the rows": at_least(5),
        "fits the tree when it is called": True,
        "rows that the tree was fitted to": n_rows,
        "accuracy on other rows": at_least(0.7 if noisy else 0.8),
    }
    note = "Half of these targets belong to other people, so it matters which score is used."
    note = note if noisy else ""
    return Case(X, y, LEVELS, alphas, expect=expect, note=note)


ONE_HOT = "one-hot encodes the unordered columns"
INCOME_PARTS = [
    Part(
        "the numbers and education",
        2,
        of=["keeps the numeric columns", "encodes education as one column, in the order of levels"],
    ),
    Part("one-hot encoding", of=ONE_HOT),
    Part("new labels", of=[ONE_HOT, "accepts a label that it has not seen"]),
    Part(
        "the choice of ccp_alpha and the last fit",
        of=["ccp_alpha", "rows that the tree was fitted to", "accuracy on other rows"],
    ),
    Part("five folds", of="trees fitted to four fifths of the rows"),
]


@checks.question(barred=[], call=examine_pipeline, slow=True, parts=INCOME_PARTS)
def income_tree(rng):
    yield income_case(0, [0.0, 0.003, 0.2], best=0.003)
    low, high = int(rng.integers(20, 40)) / 10_000, int(rng.integers(15, 40)) / 100
    yield income_case(int(rng.integers(1000)), [high, low], best=low)
    yield income_case(int(rng.integers(1000)), [high, 0.0001], best=high, noisy=True)
