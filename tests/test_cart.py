"""One tree: against scikit-learn on data without ties, against rpart, and by brute force."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import tree

import course_lib
from course_lib import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    datasets,
)
from course_lib.estimators.weakest_links import error_as_leaf
from course_lib.pruning import one_standard_error_cp
from tests.problems import both, from_r, with_ties, without_ties
from tests.tree_models import output

RPART = from_r("rpart.json")
AMES = ["Overall Qual", "Overall Cond", "Gr Liv Area", "Year Built", "Lot Area", "Full Bath"]
CONTROLS = {
    "depth4": {"max_depth": 4},
    "default_cp": {"max_depth": 30, "cp": 0.01},
    "full": {"max_depth": 30},
}


@pytest.fixture(scope="module")
def spam():
    return datasets.load_spam()


@pytest.fixture(scope="module")
def ames():
    return datasets.load_ames()


@pytest.mark.parametrize("control", CONTROLS)
@pytest.mark.parametrize("data", ["spam", "ames"])
def test_cp_tables_equal_rparts(data, control, request):
    expected, (X, y) = RPART["cp_tables"][f"{data}_{control}"], request.getfixturevalue(data)
    kind, X = (DecisionTreeClassifier, X) if data == "spam" else (DecisionTreeRegressor, X[AMES])
    model = kind(min_samples_split=20, min_samples_leaf=7, **CONTROLS[control])
    table = model.cp_table(X, y, cv=None)
    assert table["n_splits"].tolist() == expected["nsplit"]
    np.testing.assert_allclose(table["cp"], expected["CP"], rtol=1e-9)
    np.testing.assert_allclose(table["train_error"], expected["rel_error"], rtol=1e-9)

    tree = model.set_params(cp=model.cp or 0.0).fit(X, y).tree_
    assert tree.n_leaves == expected["nsplit"][-1] + 1
    assert X.columns[tree.feature[0]].replace(" ", ".") == expected["root_variable"]
    assert tree.threshold[0] == pytest.approx(expected["root_threshold"])
    assert error_as_leaf(tree, data == "spam")[0] == pytest.approx(expected["root_risk"], rel=1e-9)


@pytest.mark.parametrize(
    ("name", "feature", "target"),
    [
        ("ames_neighborhood", "Neighborhood", "SalePrice"),
        ("penguins_species_island", "island", "species"),
        ("penguins_mass_island", "island", "body_mass_g"),
    ],
)
def test_factor_splits_equal_rparts(name, feature, target, ames):
    expected, is_classifier = RPART["factor_splits"][name], target == "species"
    table = pd.concat(ames if "ames" in name else datasets.load_penguins(), axis=1)
    table = table.dropna(subset=target)
    model = (DecisionTreeClassifier if is_classifier else DecisionTreeRegressor)(max_depth=1)
    tree, leaves = model.fit(table[[feature]], table[target]).tree_, model.apply(table[[feature]])

    # Which side is called left is each package's own habit.
    node_of = {frozenset(table[feature][leaves == node]): node for node in (1, 2)}
    assert set(node_of) == {frozenset(expected["left"]), frozenset(expected["right"])}
    nodes = [0, *(node_of[frozenset(expected[side])] for side in ("left", "right"))]
    risks = error_as_leaf(tree, is_classifier)[nodes]
    assert tree.n_rows[nodes].tolist() == expected["n_root_left_right"]
    np.testing.assert_allclose(risks, expected["risk_root_left_right"], rtol=1e-9)
    values = expected["value_root_left_right"]
    if is_classifier:
        assert model.classes_[tree.value[nodes].argmax(axis=1)].tolist() == values
    else:
        np.testing.assert_allclose(tree.value[nodes, 0], values, rtol=1e-9)
    improve = tree.gain[0] if is_classifier else tree.gain[0] / risks[0]
    assert improve == pytest.approx(expected["improve"], rel=1e-9)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"max_depth": 3},
        {"max_leaf_nodes": 9},
        {"min_samples_split": 0.2},
        {"min_weight_fraction_leaf": 0.08},
        {"min_impurity_decrease": 0.01},
        {"ccp_alpha": 0.012},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    ("criterion", "n_classes"), [("squared_error", 0), ("gini", 2), ("gini", 4), ("entropy", 3)]
)
def test_trees(criterion, n_classes, settings):
    X, y, w, new = without_ties(n_classes)
    name = "DecisionTreeClassifier" if n_classes else "DecisionTreeRegressor"
    ours, theirs = both(tree, name, X, y, w, criterion=criterion, min_samples_leaf=12, **settings)
    # In some orders of the features, rounding makes scikit-learn split a pure node.
    is_split = (theirs.tree_.children_left >= 0) & (theirs.tree_.impurity > 1e-12)
    assert ours.get_n_leaves() == is_split.sum() + 1
    assert ours.get_depth() == theirs.tree_.compute_node_depths()[is_split].max()
    assert_allclose(output(ours, new), output(theirs, new), atol=1e-12)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-10)


def test_a_fully_grown_tree_makes_the_same_leaves():
    X, y, w, _ = without_ties(0, n=3000)
    ours, theirs = both(tree, "DecisionTreeRegressor", X, y, w)
    assert_allclose(np.sort(ours.tree_.weight), np.sort(theirs.tree_.weighted_n_node_samples))
    assert_array_equal(ours.predict(X), y)


def test_pruning_path():
    X, y, w, _ = without_ties(0)
    ours, theirs = (
        source.DecisionTreeRegressor(min_samples_leaf=3).cost_complexity_pruning_path(X, y, w)
        for source in (course_lib, tree)
    )
    assert_allclose(ours.ccp_alphas, theirs.ccp_alphas, atol=1e-12)
    assert_allclose(ours.impurities, theirs.impurities)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3.0, 2: 0.5}])
def test_class_weight(class_weight):
    X, y, _, new = without_ties(3)
    settings = {"class_weight": class_weight, "max_depth": 2}
    ours, theirs = both(tree, "DecisionTreeClassifier", X, y, None, **settings)
    assert_allclose(output(ours, new), output(theirs, new))


def subtrees(tree, error, node=0):
    """The (error, leaves) of every way to prune below a node."""
    options = {(error[node], 1)}
    if not tree.is_leaf[node]:
        left, right = (subtrees(tree, error, child[node]) for child in (tree.left, tree.right))
        options |= {(a + b, m + n) for a, m in left for b, n in right}
    return options


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("model", [DecisionTreeRegressor, DecisionTreeClassifier])
def test_pruning_finds_the_cheapest_subtree_and_the_table_lists_it(model, seed):
    X, y, _ = with_ties(seed, model.__name__)
    is_classifier, full = model is DecisionTreeClassifier, model(max_depth=4).fit(X, y)
    error = error_as_leaf(full.tree_, is_classifier)
    options = subtrees(full.tree_, error / error[0])
    for row in full.cp_table(X, y, cv=None).itertuples():
        pruned = model(max_depth=4, cp=row.cp).fit(X, y)
        assert pruned.get_n_leaves() == row.n_splits + 1
        misses = pruned.predict(X) - y
        assert (misses != 0 if is_classifier else misses**2).sum() / error[0] == pytest.approx(
            row.train_error
        )
        cheapest = min(e + row.cp * leaves for e, leaves in options)
        assert row.train_error + row.cp * (row.n_splits + 1) == pytest.approx(cheapest)


def test_cross_validated_error_is_that_of_refitting_each_fold():
    X, y, _ = with_ties(0, "Regressor")
    folds = [(np.flatnonzero(X.index % 3 != k), np.flatnonzero(X.index % 3 == k)) for k in range(3)]
    table = DecisionTreeRegressor(max_depth=3).cp_table(X, y, cv=folds)
    for row, cp in zip(
        table[1:].itertuples(), np.sqrt(table.cp * table.cp.shift())[1:], strict=True
    ):
        model = DecisionTreeRegressor(max_depth=3, ccp_alpha=cp * y.var(ddof=0))
        losses = np.concatenate(
            [(model.fit(X.iloc[a], y[a]).predict(X.iloc[b]) - y[b]) ** 2 for a, b in folds]
        )
        assert row.cv_error == pytest.approx(losses.mean() / y.var(ddof=0))
        assert row.cv_std == pytest.approx(losses.std() / np.sqrt(len(y)) / y.var(ddof=0))


def test_the_one_standard_error_rule():
    table = pd.DataFrame(
        {"cp": [0.5, 0.1, 0.05, 0], "cv_error": [1, 0.54, 0.5, 0.52], "cv_std": 0.05}
    )
    assert one_standard_error_cp(table) == 0.1


def test_the_cp_table_does_not_depend_on_the_order_of_the_rows():
    X, y, _ = with_ties(0, "Regressor")
    model, order = DecisionTreeRegressor(max_depth=3), np.argsort(y)
    assert_allclose(model.cp_table(X.iloc[order], y[order]), model.cp_table(X, y))


def test_scikit_learns_ways_into_a_tree():
    X, y, w, new = without_ties(0)
    ours, theirs = both(tree, "DecisionTreeRegressor", X, y, w, max_depth=4, min_samples_leaf=9)

    def in_preorder(tree, node=0):
        children = tree.children_left[node], tree.children_right[node]
        return [node, *(below for c in children if c >= 0 for below in in_preorder(tree, c))]

    order, mine, other = in_preorder(ours.tree_), ours.tree_, theirs.tree_
    assert (mine.node_count, mine.max_depth) == (other.node_count, other.max_depth)
    assert_array_equal(mine.n_node_samples[order], other.n_node_samples)
    assert_allclose(mine.weighted_n_node_samples[order], other.weighted_n_node_samples)
    assert (ours.decision_path(new)[:, order] != theirs.decision_path(new)).nnz == 0


@pytest.mark.parametrize("cv", [1, -2, 2.5, "ten"])
def test_the_cp_table_names_a_bad_cv(cv):
    with pytest.raises(ValueError, match="'cv' parameter"):
        DecisionTreeRegressor().cp_table(np.eye(4), range(4), cv=cv)
