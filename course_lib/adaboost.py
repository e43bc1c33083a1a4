"""AdaBoost. `algorithms/adaboost.py` has the loop."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from course_lib.algorithms.adaboost import adaboost, reweight
from course_lib.cart import DecisionTreeClassifier
from course_lib.estimators.base import StagedClassifier, as_shares, last
from course_lib.estimators.constraints import ENSEMBLE, ESTIMATOR, POSITIVE
from course_lib.estimators.learner_ensemble import LearnerEnsemble
from course_lib.estimators.progress import with_progress
from course_lib.estimators.tree_sum import TreeSum, as_votes
from course_lib.tables.column_names import as_given
from course_lib.tables.inputs import as_target, check_weights, make_rng

_TINY = 1e-300  # no weight underflows to 0, however many rounds get its row right


class AdaBoostClassifier(StagedClassifier, LearnerEnsemble):
    """A weighted vote of weak learners, by default stumps. The parameters are scikit-learn's.

    `estimator_weights_` holds each learner's weight α and `estimator_errors_` its weighted error.
    Boosting ends early at a perfect learner, which then outvotes all others, or at a useless one.
    """

    _parameter_constraints = {**ENSEMBLE, "estimator": ESTIMATOR, "learning_rate": [POSITIVE]}

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self._keep(locals())

    def _base_learner(self) -> Any:
        return DecisionTreeClassifier(max_depth=1) if self.estimator is None else self.estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit up to `n_estimators` learners, each with more weight on the last one's mistakes."""
        data, rng = self._read(X, y, sample_weight), make_rng(self.random_state)
        M, K = self.n_estimators, data.n_outputs
        kept: list[tuple] = []
        with self._open(self._base_learner(), data, False, len(data.columns)) as learner:

            def fit(w: NDArray) -> tuple[Any, NDArray]:
                member, guesses = learner.fit_and_guess(np.maximum(w, _TINY, out=w), rng)
                return member, guesses != data.y

            rounds = adaboost(fit, as_shares(data.weights), M, K, self.learning_rate)
            with np.errstate(divide="ignore", invalid="ignore"):
                for member, alpha, error in with_progress(rounds, M, self.verbose, "round"):
                    if error > 0 and error >= 1 - 1 / K - 1e-12:  # no better than guessing
                        kept = kept or [(member, 0.0, error)]
                        break
                    outvote = 1 + sum(earlier for _, earlier, _ in kept) if error == 0 else None
                    kept.append((member, outvote or alpha, error))
        members, alphas, errors = zip(*kept, strict=True)
        self.estimator_weights_, self.estimator_errors_ = np.array(alphas), np.array(errors)
        return self._adopt(list(members), data)

    def _scale(self, trees: list, total: float) -> TreeSum:
        """A learner scores +1 for its class and −1/(K − 1) for the others, weighted by its α."""
        baseline, divisor = -1 / self._n_rivals, self._n_rivals * total / self.n_classes_
        weights = self.estimator_weights_
        return TreeSum(trees, "score", baseline if total else 0.0, divisor or 1, as_votes, weights)

    def _tree_sum(self) -> TreeSum:
        return self._scale(self.trees_, np.cumsum(self.estimator_weights_)[-1])

    @property
    def _n_rivals(self) -> int:
        return max(1, self.n_classes_ - 1)

    def _ballots(self, X: Any) -> Iterator[tuple[float, NDArray]]:
        ballots = map(self._questioner(X, "predict"), self.estimators_)
        return zip(self.estimator_weights_, ballots, strict=True)

    def _staged_scores(self, X: Any) -> Iterator[NDArray]:
        votes, total = np.zeros(1), 0.0
        for alpha, ballot in self._ballots(X):
            votes, total = votes + alpha * ballot, total + alpha
            yield self._scale([], total).finish(votes)

    def _scores(self, X: Any) -> NDArray:
        return self._output(X) if self._has_our_trees else last(self._staged_scores(X))

    def decision_function(self, X: Any) -> NDArray:
        """The weighted vote for each class; for two classes, the second's lead, from −2 to 2."""
        return _as_decisions(self._scores(X))

    def staged_decision_function(self, X: Any) -> Iterator[NDArray]:
        """Yield the scores after 1, 2, 3 … learners."""
        return map(_as_decisions, self._staged_scores(X))

    def predict_proba(self, X: Any) -> NDArray:
        """SAMME's probabilities, as in scikit-learn. They rank rows well but are not calibrated."""
        return softmax(self._scores(X) / self._n_rivals, axis=1)

    def staged_predict_proba(self, X: Any) -> Iterator[NDArray]:
        """Yield the probabilities after 1, 2, 3 … learners."""
        return (softmax(scores / self._n_rivals, axis=1) for scores in self._staged_scores(X))

    def staged_row_weights(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[NDArray]:
        """Given the training set, yield the row weights that each learner was fitted with."""
        truth = as_target(y, as_given(X).shape[0])
        w = as_shares(check_weights(sample_weight, len(truth)))
        least = _TINY * (w > 0)
        for alpha, ballot in self._ballots(X):
            yield w
            wrong = self.classes_[ballot.argmax(axis=1)] != truth
            w = np.maximum(reweight(w, wrong, alpha), least) if (wrong & (w > 0)).any() else w

    @property
    def feature_importances_(self) -> NDArray:
        """The mean of the learners' importances, weighted by their α."""
        self._check_fitted()
        return self._mean_importances(self.estimator_weights_)


def _as_decisions(scores: NDArray) -> NDArray:
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores
