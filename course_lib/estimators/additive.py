"""A fitted gradient booster of any kind: how it predicts, and what it can tell about itself."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from course_lib.algorithms.classification_losses import LogLoss
from course_lib.engine.routing import RouterCache
from course_lib.engine.tree import Tree
from course_lib.estimators.base import Ensemble, StagedClassifier, as_shares
from course_lib.estimators.rounds import predict_round
from course_lib.estimators.rows import Rows
from course_lib.estimators.tree_sum import TreeModel, TreeSum


class AdditiveModel(Ensemble, TreeModel):
    """The prediction is `baseline_` plus the sum of `trees_`, whose values are already shrunk.

    A round has one tree for each output, so tree i belongs to output i % len(baseline_).
    """

    def _base_learner(self) -> Any:
        """An unfitted regression tree with the settings that the trees are grown with."""
        raise NotImplementedError

    def _adopt(self, loss: Any, baseline: NDArray, rounds: list[list[Tree]], data: Rows) -> Self:
        self.loss_, self.baseline_, self.n_estimators_ = loss, baseline, len(rounds)
        self.trees_ = [tree for trees in rounds for tree in trees]
        self._remember(data)
        return self

    def _tree_sum(self) -> TreeSum:
        score = "log-odds" if type(self.loss_) is LogLoss else "score"
        output = score if hasattr(self, "classes_") else "prediction"
        return TreeSum(self.trees_, output, self.baseline_, n_turns=len(self.baseline_))

    def _staged_sums(self, X: Any) -> Iterator[NDArray]:
        X = np.ascontiguousarray(self._encode(X))
        n_outputs = len(self.baseline_)
        total = np.zeros((n_outputs, len(X)))
        for first in range(0, len(self.trees_), n_outputs):
            total += predict_round(self.trees_[first : first + n_outputs], X)
            yield self.baseline_[:, None] + total

    def __len__(self) -> int:
        return self.n_estimators_

    def __getitem__(self, place: Any) -> Any:
        trees = np.array(self.trees_, object).reshape(len(self), -1)[place]
        return np.frompyfunc(self._as_member, 1, 1)(trees)

    @property
    def estimators_(self) -> NDArray:  # type: ignore[override]
        """Rounds × outputs: each tree as a regressor that predicts its (shrunk) step."""
        self._check_fitted()
        return self[:]

    @property
    def feature_importances_(self) -> NDArray:
        """Each feature's share of the trees' gains."""
        self._check_fitted()
        return as_shares(self._gains(self.trees_).sum(axis=0))

    def _as_member(self, tree: Tree) -> Any:
        member = self._base_learner()
        member.tree_, member._router = tree, RouterCache()
        member.columns_, member.n_features_in_ = self.columns_, self.n_features_in_
        return member


class AdditiveRegressor(RegressorMixin, AdditiveModel):
    def predict(self, X: Any) -> NDArray:
        """The baseline, plus every tree's step."""
        return self._output(X)[:, 0]

    def staged_predict(self, X: Any) -> Iterator[NDArray]:
        """Yield the predictions after 1, 2, 3 … rounds."""
        return (total[0] for total in self._staged_sums(X))


class AdditiveClassifier(StagedClassifier, AdditiveModel):
    def decision_function(self, X: Any) -> NDArray:
        """The sum of the trees: one score for two classes, and otherwise one for each class."""
        return _by_row(self._output(X).T)

    def staged_decision_function(self, X: Any) -> Iterator[NDArray]:
        """Yield the scores after 1, 2, 3 … rounds."""
        return (_by_row(total) for total in self._staged_sums(X))

    def predict_proba(self, X: Any) -> NDArray:
        """Rows × classes: the scores, turned into probabilities."""
        total = self._output(X).T
        return self.loss_.probabilities(total).T

    def staged_predict_proba(self, X: Any) -> Iterator[NDArray]:
        """Yield the probabilities after 1, 2, 3 … rounds."""
        return (self.loss_.probabilities(total).T for total in self._staged_sums(X))


def _by_row(total: NDArray) -> NDArray:
    return total[0] if len(total) == 1 else total.T
