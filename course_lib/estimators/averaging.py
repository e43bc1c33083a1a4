"""A fitted average of members: how it predicts, and what it can tell about itself."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from course_lib.algorithms.bagging import running_mean
from course_lib.estimators.base import StagedClassifier, last
from course_lib.estimators.constraints import ENCODING, ENSEMBLE, N_JOBS, at_least, fraction, one_of
from course_lib.estimators.learner_ensemble import LearnerEnsemble
from course_lib.estimators.samples import Samples
from course_lib.estimators.tree_sum import TreeSum, as_votes

_CONSTRAINTS = {
    **ENSEMBLE,
    **ENCODING,
    "max_samples": [at_least(1), fraction(), None],
    "bootstrap": ["boolean"],
    "oob_score": ["boolean", callable],
    "n_jobs": N_JOBS,
}


class Average(LearnerEnsemble):
    _samples: Samples

    @property
    def _method(self) -> str:
        """What each member is asked for."""
        return "predict" if getattr(self, "voting", None) == "hard" else "predict_proba"

    @property
    def _is_median(self) -> bool:
        return getattr(self, "aggregation", None) == "median"

    def _tree_sum(self) -> TreeSum:
        trees, recast = self.trees_, as_votes if self._method == "predict" else None
        output = "probability" if hasattr(self, "classes_") else "prediction"
        return TreeSum(trees, "median" if self._is_median else output, None, len(trees), recast)

    def _running(self, answers: Iterable[tuple], n_rows: int) -> Iterator[NDArray]:
        if self._is_median:
            return _running_median(answers, n_rows, len(self))
        return running_mean(answers, (n_rows, getattr(self, "n_classes_", 1)))

    def _stages(self, X: Any, method: str) -> Iterator[NDArray]:
        answers = map(self._questioner(X, method), self.estimators_)
        first = next(answers)
        pairs = ((slice(None), own) for part in ([first], answers) for own in part)
        return self._running(pairs, len(first))

    def _combined(self, X: Any) -> NDArray:
        if self._is_median:
            return np.median(list(map(self._questioner(X, self._method), self.estimators_)), axis=0)
        return self._output(X) if self._has_our_trees else last(self._stages(X, self._method))

    @property
    def inbag_counts_(self) -> NDArray:
        """Members × rows: how often each row was drawn. 0 means out of bag."""
        self._check_fitted()
        counts = np.zeros((len(self._samples.seeds), len(self._samples.kept)), np.int32)
        for member_counts, (drawn, _) in zip(counts, self._samples, strict=True):
            member_counts[self._samples.kept] = drawn
        return counts

    @property
    def estimators_samples_(self) -> list[NDArray]:
        """The rows drawn for each member, repeats included."""
        return [np.repeat(np.arange(len(counts)), counts) for counts in self.inbag_counts_]

    @property
    def estimators_features_(self) -> list[NDArray]:
        """The columns that each member could use. A member still predicts from all of X."""
        every = np.arange(self.n_features_in_)
        return [every if features is None else features for _, features in self._samples]

    @property
    def impurity_decrease_(self) -> NDArray:
        """Each feature's fall in weight × impurity, per tree: randomForest's MeanDecreaseGini."""
        return self._gains(self.trees_).mean(axis=0)

    @property
    def feature_importances_(self) -> NDArray:
        """Each feature's share of the fall in impurity, averaged over the trees."""
        self._check_fitted()
        return self._mean_importances(np.ones(len(self)))


class AverageClassifier(StagedClassifier, Average):
    _parameter_constraints = {**_CONSTRAINTS, "voting": [one_of("soft", "hard")]}

    def predict_proba(self, X: Any) -> NDArray:
        """Rows × classes: the members' mean probabilities, or the shares of their hard votes."""
        return self._combined(X)

    def staged_predict_proba(self, X: Any) -> Iterator[NDArray]:
        """Yield the probabilities after 1, 2, 3 … members."""
        return self._stages(X, self._method)


class AverageRegressor(RegressorMixin, Average):
    _parameter_constraints = {**_CONSTRAINTS, "aggregation": [one_of("mean", "median")]}

    def predict(self, X: Any) -> NDArray:
        """The mean of the members' predictions, or their median."""
        return self._combined(X)[:, 0]

    def staged_predict(self, X: Any) -> Iterator[NDArray]:
        """Yield the predictions after 1, 2, 3 … members."""
        return (stage[:, 0] for stage in self._stages(X, self._method))


def _running_median(answers: Iterable[tuple], n_rows: int, n_members: int) -> Iterator[NDArray]:
    seen, counts = np.full((n_rows, n_members), np.inf), np.zeros((n_rows, 1), int)
    for rows, predicted in answers:
        seen[np.arange(n_rows)[rows], counts[rows, 0]] = predicted[:, 0]
        counts[rows] += 1
        seen[:, : counts.max()].sort(axis=1)
        middle = np.take_along_axis(seen, np.hstack([(counts - 1) // 2, counts // 2]), axis=1)
        yield np.where(counts > 0, middle.mean(axis=1, keepdims=True), np.nan)
