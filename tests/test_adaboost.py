"""AdaBoost, against scikit-learn."""

import pytest
from numpy.testing import assert_allclose
from sklearn import ensemble, tree

import course_lib
from tests.problems import both, without_ties


@pytest.mark.parametrize("estimator", [None, tree.DecisionTreeClassifier(max_depth=1)])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_adaboost(n_classes, estimator):
    X, y, w, new = without_ties(n_classes)
    settings = {"estimator": estimator, "n_estimators": 20, "learning_rate": 0.7}
    ours, theirs = both(ensemble, "AdaBoostClassifier", X, y, w, **settings)
    assert_allclose(ours.estimator_weights_, theirs.estimator_weights_)
    assert_allclose(ours.estimator_errors_, theirs.estimator_errors_)
    assert_allclose(ours.decision_function(new), theirs.decision_function(new), atol=1e-12)
    assert_allclose(ours.predict_proba(new), theirs.predict_proba(new))
    assert list(ours.staged_score(X, y, w)) == pytest.approx(list(theirs.staged_score(X, y, w)))
    assert_allclose(ours.feature_importances_, theirs.feature_importances_)


def test_adaboost_row_weights_give_each_learner_its_error():
    X, y, w, _ = without_ties(3)
    model = course_lib.AdaBoostClassifier(n_estimators=8).fit(X, y, w)
    stages = zip(model.estimators_, model.staged_row_weights(X, y, w), strict=True)
    errors = [weights[member.predict(X) != y].sum() for member, weights in stages]
    assert_allclose(errors, model.estimator_errors_)
    with pytest.raises(ValueError, match="lengths must agree"):
        list(model.staged_row_weights(X, y[:1]))
