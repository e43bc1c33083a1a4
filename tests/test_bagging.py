"""Bagging, of our trees and of other people's models."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import tree
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import course_lib
from course_lib import (
    AdaBoostClassifier,
    BaggingClassifier,
    BaggingRegressor,
    DecisionTreeClassifier,
    oob_permutation_importance,
    shapley_values,
)
from tests.problems import with_ties, without_ties


def test_bagged_members_are_fits_to_their_samples():
    X, y, _, new = without_ties(3)
    model = course_lib.BaggingClassifier(LogisticRegression(), 4, max_features=3, random_state=0)
    model.fit(X, y)
    by_hand = [
        LogisticRegression().fit(X[rows][:, columns], y[rows]).predict_proba(new[:, columns])
        for rows, columns in zip(model.estimators_samples_, model.estimators_features_, strict=True)
    ]
    assert_allclose(model.predict_proba(new), np.mean(by_hand, axis=0), atol=1e-6)


@pytest.mark.parametrize("aggregation", ["mean", "median"])
def test_bagged_trees_and_their_oob_predictions(aggregation):
    X, y, _, new = without_ties(0)
    template = course_lib.DecisionTreeRegressor(max_depth=2)
    model = course_lib.BaggingRegressor(
        template, 25, aggregation=aggregation, oob_score=True, random_state=0
    ).fit(X, y)
    members = [
        tree.DecisionTreeRegressor(max_depth=2).fit(X[rows], y[rows])
        for rows in model.estimators_samples_
    ]
    combine = getattr(np, f"nan{aggregation}")
    on_training = np.array([member.predict(X) for member in members])
    assert_allclose(on_training, [member.predict(X) for member in model.estimators_], atol=1e-12)
    assert_allclose(model.predict(new), combine([m.predict(new) for m in members], axis=0))
    oob = combine(np.where(model.inbag_counts_ == 0, on_training, np.nan), axis=0)
    assert_allclose(model.oob_prediction_, oob, atol=1e-12)
    assert model.oob_errors_[-1] == pytest.approx(np.mean((oob - y) ** 2))


def test_the_decision_function_is_the_members_mean():
    X, y, _, new = without_ties(2)
    model = BaggingClassifier(LogisticRegression(), 4, max_features=3, random_state=0).fit(X, y)
    by_member = [member.decision_function(new) for member in model]
    assert_allclose(model.decision_function(new), np.mean(by_member, axis=0))
    assert not hasattr(BaggingClassifier(), "decision_function")


@pytest.mark.parametrize("kind", [BaggingClassifier, AdaBoostClassifier])
def test_weights_reach_into_a_pipeline(kind):
    X, y, w, new = without_ties(3)
    stump = tree.DecisionTreeClassifier(max_depth=1)
    piped, plain = (
        kind(learner, n_estimators=5, random_state=0).fit(X, y, w**3)
        for learner in (make_pipeline("passthrough", stump), stump)
    )
    assert_allclose(piped.predict_proba(new), plain.predict_proba(new))


def test_a_pipeline_decides_what_its_table_may_hold():
    X = pd.DataFrame({"ticket": [*map(str, range(1000, 1059)), "LINE"], "x": np.arange(60.0)})
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["ticket"]), remainder="passthrough"
    )
    model = BaggingRegressor(make_pipeline(encode, Ridge()), 20, oob_score=True, random_state=0)
    assert model.fit(X, X.x).oob_score_ > 0.99
    assert oob_permutation_importance(model, X, X.x)["importance"].idxmax() == "x"


class Renamed(DecisionTreeClassifier):
    pass


class Counting(DecisionTreeClassifier):
    def fit(self, X, y, sample_weight=None):
        self.n_seen_ = len(y)
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize("subclass", [Renamed, Counting])
@pytest.mark.parametrize("kind", [BaggingClassifier, AdaBoostClassifier])
def test_a_subclass_of_our_tree_keeps_importances_and_shapley_values(kind, subclass):
    X, y, _ = with_ties(1, "Classifier")
    X.loc[0, "c"], y[0] = "a label that some samples lack", 7
    model = kind(subclass(max_depth=3), n_estimators=8, random_state=0).fit(X, y)
    assert all(
        type(m) is subclass and hasattr(m, "n_seen_") == (subclass is Counting) for m in model
    )
    assert model.feature_importances_.argmax() == 0
    result, method = (
        shapley_values(model, X),
        getattr(model, "decision_function", model.predict_proba),
    )
    assert_allclose(result.base_value + result.values.sum(axis=1), method(X), atol=1e-12)
    assert_allclose(model.predict_proba(X), list(model.staged_predict_proba(X))[-1])


def test_other_libraries_trees_give_importances():
    X, y, _, _ = without_ties(0)
    X[:, 3] = y
    model = BaggingRegressor(tree.DecisionTreeRegressor(), 9, max_features=4, random_state=0)
    assert model.fit(X, y).feature_importances_[3] > 0.5


def test_a_member_whose_sample_held_one_class_has_no_importances():
    X, y = np.column_stack([range(10), np.zeros(10)]), [1] + [0] * 9
    model = BaggingClassifier(tree.DecisionTreeClassifier(), 8, random_state=0).fit(X, y)
    assert (model.inbag_counts_[:, 0] == 0).any()
    assert_allclose(model.feature_importances_, [1, 0])


def test_oob_importance_knows_a_sparse_training_set_again():
    X, y, _, _ = without_ties(2)
    models = [BaggingClassifier(LogisticRegression(), 2, random_state=0) for _ in range(2)]
    from_dense, from_sparse = (
        oob_permutation_importance(model.fit(table, y), table, y, random_state=0)
        for model, table in zip(models, (X, sparse.csr_matrix(X)), strict=True)
    )
    assert_allclose(from_sparse, from_dense)
