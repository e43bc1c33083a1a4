"""Stacks of different models. `algorithms/stacking.py` has the method."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin, clone, is_classifier
from sklearn.utils.metaestimators import available_if

from course_lib.algorithms.stacking import stack
from course_lib.estimators.committee import Committee
from course_lib.estimators.constraints import ESTIMATOR, one_of
from course_lib.estimators.folds import make_folds
from course_lib.estimators.members import ask, check_kind, fit_member
from course_lib.estimators.meta_learners import default_meta_learner
from course_lib.estimators.rows import Rows
from course_lib.tables.columns import Table, are_places, as_table

METHODS = ("predict_proba", "decision_function", "predict")  # in order of preference


def meta_columns(member: Any, X: Any, method: str, classes: NDArray | None) -> NDArray:
    """A member's columns of the meta-learner's table. Two classes need only one."""
    columns = ask(member, X, method, classes)
    if classes is not None and method == "predict":
        return columns.argmax(axis=1, keepdims=True)
    return columns[:, 1:] if columns.shape[1] == 2 else columns


class _Learner(NamedTuple):
    """A member as `stack` sees it, working on row numbers."""

    model: Any
    columns: Callable
    data: Rows
    is_prefit: bool

    def fit(self, rows: NDArray) -> "_Learner":
        if self.is_prefit:
            return self
        return self._replace(model=fit_member(clone(self.model), self.data.take(rows)))

    def __call__(self, rows: NDArray) -> NDArray:
        return self.columns(self.model, self.data.take(rows).table)


class _Stack(Committee):
    _parameter_constraints = {
        **Committee._parameter_constraints,
        "final_estimator": ESTIMATOR,
        "cv": ["cv_object", one_of("prefit")],
        "passthrough": ["boolean"],
    }
    final_estimator: Any
    cv: Any
    passthrough: bool

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None) -> Self:
        """Fit the members and the meta-learner. Rows with the same `groups` share a fold."""
        data, members = self._read(X, y, sample_weight, groups), self._members()
        final, is_prefit = self.final_estimator, isinstance(self.cv, str)
        if final is None:
            final = default_meta_learner(data, self.passthrough)
        check_kind("final_estimator", final, self)
        methods = [self._method(name, model) for name, model in members.items()]
        asks = [partial(meta_columns, method=method, classes=data.classes) for method in methods]
        names = [
            f"{name}{k}"
            for name, method in zip(members, methods, strict=True)
            for k in (range(data.n_outputs) if data.n_outputs > 2 and method != "predict" else [""])
        ]

        def fit_meta(Z: NDArray, rows: NDArray) -> tuple[Any, pd.DataFrame]:
            # Time-ordered folds never hold out the first rows, and repeated ones hold out twice.
            z = pd.DataFrame(Z, rows, names, float).groupby(level=0).mean()
            seen = data.take(z.index.to_numpy())
            table = self._meta_table(z.to_numpy(), names, seen.table)
            return fit_member(clone(final), replace(seen, table=table)), z

        folds = [(np.arange(len(data)),) * 2]
        if not is_prefit:
            folds = make_folds(5 if self.cv is None else self.cv, data, is_classifier(self))
        pairs = zip(members.values(), asks, strict=True)
        learners = [_Learner(model, columns, data, is_prefit).fit for model, columns in pairs]
        fitted, (self.final_estimator_, z) = stack(learners, fit_meta, len(data), folds, self._map)
        self.out_of_fold_ = z.set_axis(np.flatnonzero(data.kept)[z.index])
        self.stack_method_, self._asks = methods, asks
        return self._adopt({n: own.model for n, own in zip(members, fitted, strict=True)}, data)

    def predict(self, X: Any) -> NDArray:
        """The meta-learner's prediction from the members' predictions."""
        table = self._meta_features(X)
        return np.ravel(self.final_estimator_.predict(table))

    def transform(self, X: Any) -> Table:
        """What the meta-learner sees: the members' predictions, then any passed-through columns."""
        return self._meta_features(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray:
        """The names of the columns that `transform` returns."""
        self._check_fitted()
        features = self.columns_.names if input_features is None else list(input_features)
        return self._meta_names(list(self.out_of_fold_), features if self.passthrough else [])

    def _method(self, name: str, model: Any) -> str:
        return "predict"

    def _meta_features(self, X: Any) -> Table:
        table = self._table(X)
        pairs = zip(self._asks, self.estimators_, strict=True)
        z = np.hstack([columns(member, table) for columns, member in pairs], dtype=float)
        return self._meta_table(z, list(self.out_of_fold_), table)

    def _meta_table(self, z: NDArray, names: list[str], X: Table) -> Table:
        if not self.passthrough:
            return z
        if isinstance(X := as_table(X), np.ndarray):
            return np.hstack([z, X])
        table = pd.concat([pd.DataFrame(z), X.reset_index(drop=True)], axis=1, ignore_index=True)
        if are_places(X.columns):
            return table
        return table.set_axis(self._meta_names(names, list(map(str, X.columns))), axis=1)

    def _meta_names(self, names: list[str], features: list[str]) -> NDArray:
        own = self._prefixed(names)
        while set(own) & set(features):  # a level below may have had a member of the same name
            own += "_"
        return np.array([*own, *features], object)


def _meta_learner_has(method: str) -> Callable:
    return lambda stack: stack.final_estimator is None or hasattr(stack.final_estimator, method)


class StackingClassifier(ClassifierMixin, _Stack):
    """Classifiers whose out-of-fold probabilities train another classifier.

    Parameters
    ----------
    estimators : list of (name, classifier) pairs. A classifier given as "drop" is left out.
    final_estimator : the meta-learner, which may be another stack. By default, logistic regression;
        with `passthrough`, behind steps that one-hot encode, impute and standardise its columns.
    cv : a number of shuffled folds (5 by default), any splitter, a list of (train, held-out) row
        numbers, or "prefit" for members that are already fitted, on other rows. A number keeps the
        `groups` given to `fit` together. Rows that no fold holds out do not train the meta-learner.
    stack_method : what each member is asked. "auto" takes the first that it has of
        "predict_proba", "decision_function" and "predict".
    n_jobs : how many members to fit at once.
    passthrough : whether the meta-learner also sees the original features.

    Attributes
    ----------
    out_of_fold_ : DataFrame of the predictions that trained the meta-learner, by row number.
    """

    _parameter_constraints = {
        **_Stack._parameter_constraints,
        "stack_method": [one_of("auto", *METHODS)],
    }
    stack_method: str

    def __init__(
        self,
        estimators: list,
        final_estimator: Any = None,
        *,
        cv: Any = None,
        stack_method: str = "auto",
        n_jobs: int | None = None,
        passthrough: bool = False,
        verbose: int = 0,
    ) -> None:
        self._keep(locals())

    @available_if(_meta_learner_has("predict_proba"))
    def predict_proba(self, X: Any) -> NDArray:
        """Rows × classes: the meta-learner's probabilities."""
        table = self._meta_features(X)
        return ask(self.final_estimator_, table, "predict_proba", self.classes_)

    @available_if(_meta_learner_has("decision_function"))
    def decision_function(self, X: Any) -> NDArray:
        """The meta-learner's score for each class; for two classes, that of the second."""
        table = self._meta_features(X)
        by_class = ask(self.final_estimator_, table, "decision_function", self.classes_)
        return by_class[:, 1] if len(self.classes_) == 2 else by_class

    def _method(self, name: str, model: Any) -> str:
        for method in METHODS if self.stack_method == "auto" else [self.stack_method]:
            if hasattr(model, method):
                return method
        raise ValueError(f"The member {name!r} has no method {self.stack_method}.")


class StackingRegressor(RegressorMixin, _Stack):
    """Regressors whose out-of-fold predictions train another, by default a ridge regression.

    Its parameters and attributes are as in `StackingClassifier`. The default ridge penalties are
    scikit-learn's, times the target's variance, so that its units do not matter.
    """

    def __init__(
        self,
        estimators: list,
        final_estimator: Any = None,
        *,
        cv: Any = None,
        n_jobs: int | None = None,
        passthrough: bool = False,
        verbose: int = 0,
    ) -> None:
        self._keep(locals())
