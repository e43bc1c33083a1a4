"""What every estimator here shares: reading a training set, and speaking scikit-learn."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.utils import get_tags

from course_lib.estimators.migrations import RENAMED_ATTRIBUTES
from course_lib.estimators.rows import Rows, read_rows
from course_lib.tables.column_names import ColumnNames, as_given
from course_lib.tables.columns import Columns, as_table


class TableModel(BaseEstimator):
    """An estimator that takes tables as they come."""

    columns_: Columns
    classes_: NDArray

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Store values by name. For `__init__`'s arguments, scikit-learn asks for no more."""
        for name, value in arguments.items():
            if name != "self":
                setattr(self, name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({RENAMED_ATTRIBUTES.get(k, k): v for k, v in state.items()})

    def _readers(self) -> list:
        """The members that are handed the table as it is, and decide what it may hold."""
        return []

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.allow_nan = True, self._all_take("allow_nan")
        return tags

    def _all_take(self, kind: str) -> bool:
        tagged = filter(has_tags, self._readers())
        return all(getattr(get_tags(member).input_tags, kind) for member in tagged)

    def _read(self, X: Any, y: Any, sample_weight: Any, groups: Any = None) -> Rows:
        self._validate_params()
        is_passed_on = bool(self._readers())
        table = as_given(X, self._all_take("sparse")) if is_passed_on else as_table(X)
        rows = read_rows(table, y, sample_weight, groups)
        if (whole := self.__dict__.pop("_member_of", None)) is not None:
            return rows.read_as(whole.columns, whole.classes)
        is_classifier = isinstance(self, ClassifierMixin)
        return rows.for_training(is_classifier, ColumnNames if is_passed_on else Columns)

    def _remember(self, data: Rows) -> None:
        """Call this last in `fit`, so that a fit that fails leaves the earlier one whole."""
        self.columns_, self.n_features_in_ = data.columns, len(data.columns)
        if data.classes is not None:
            self.classes_, self.n_classes_ = data.classes, len(data.classes)

    @property
    def feature_names_in_(self) -> NDArray:
        """The training table's column names, if all were text."""
        labels = self.columns_.labels
        if labels is None or not all(isinstance(label, str) for label in labels):
            raise AttributeError("This model was fitted on columns without names.")
        return np.asarray(labels, object)

    def _check_fitted(self) -> None:
        if not hasattr(self, "columns_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")

    def _encode(self, X: Any) -> NDArray:
        self._check_fitted()
        return self.columns_.encode(X, type(self).__name__)


class Ensemble:
    """`len(model)`, `model[0]` and loops reach the members, as in scikit-learn."""

    estimators_: Any

    def __len__(self) -> int:
        return len(self.estimators_)

    def __getitem__(self, place: Any) -> Any:
        return self.estimators_[place]

    def __bool__(self) -> bool:
        return True


class Classifier(ClassifierMixin):
    """Everything that follows from `predict_proba`."""

    def predict(self, X: Any) -> NDArray:
        """Each row's most probable class, and the first of several equally probable ones."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    def predict_log_proba(self, X: Any) -> NDArray:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class StagedClassifier(Classifier):
    def staged_predict(self, X: Any) -> Iterator[NDArray]:
        """Yield the predictions after 1, 2, 3 … members."""
        for probabilities in self.staged_predict_proba(X):
            yield self.classes_[probabilities.argmax(axis=1)]

    def staged_score(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[float]:
        """Yield the accuracy after 1, 2, 3 … members."""
        return (accuracy_score(y, p, sample_weight=sample_weight) for p in self.staged_predict(X))


def has_tags(model: Any) -> bool:
    return hasattr(model, "__sklearn_tags__") and not isinstance(model, type)


def overrides(model: Any, *methods: str) -> bool:
    """Whether a user's subclass has replaced any of these methods of ours."""
    found = (getattr(type(model), name) for name in methods if hasattr(type(model), name))
    return any(not method.__module__.startswith("course_lib.") for method in found)


def as_shares(amounts: NDArray) -> NDArray:
    """Scale to a sum of 1, unless all are 0."""
    return amounts / (amounts.sum() or 1.0)


def last(stages: Iterator[NDArray]) -> NDArray:
    return deque(stages, maxlen=1)[0]
