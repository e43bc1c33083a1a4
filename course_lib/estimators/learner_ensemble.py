"""What bagging and AdaBoost share: fitting copies of one learner, and questioning them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from course_lib.engine.tree import Tree
from course_lib.estimators.base import Ensemble, as_shares
from course_lib.estimators.learners import (
    AnyLearner,
    OnColumns,
    TreeLearner,
    is_grown_here,
    is_our_tree,
)
from course_lib.estimators.members import as_in_training, ask, check_kind
from course_lib.estimators.rows import Rows
from course_lib.estimators.tree_sum import NotASum, TreeModel, as_votes
from course_lib.tables.inputs import take_rows


class LearnerEnsemble(Ensemble, TreeModel):
    """Many fitted copies of one base learner."""

    estimators_: list

    def _base_learner(self) -> Any:
        raise NotImplementedError

    def _readers(self) -> list:
        given = getattr(self, "estimator", None)
        return [] if given is None or is_our_tree(given) else [given]

    @contextmanager
    def _open(self, template: Any, data: Rows, random_ties: bool, n_features: int) -> Iterator:
        """Prepare to fit many copies of `template`, each on `n_features` columns."""
        check_kind("The estimator", template, self)
        if not is_grown_here(template):
            yield AnyLearner(template, data)
            return
        template = clone(template)
        template._validate_params()
        with template._grower(data, n_features, self._n_threads) as grower:
            if random_ties:
                grower.settings = grower.settings._replace(shuffle=True)
            yield TreeLearner(template, data, grower)

    def _adopt(self, members: list, data: Rows) -> Self:
        for member in members:  # one fitted in another process comes with a copy of the columns
            if getattr(member, "columns_", None) is not data.columns and is_our_tree(member):
                member.columns_ = data.columns
        self.estimators_ = members
        self._remember(data)
        return self

    @property
    def _has_our_trees(self) -> bool:
        self._check_fitted()
        return getattr(self.estimators_[0], "columns_", None) is self.columns_

    @property
    def trees_(self) -> list[Tree]:
        """The members' trees, if the base learner is a tree from this library."""
        if not self._has_our_trees:
            raise NotASum(f"the members of this {type(self).__name__} are {self._base_learner()!r}")
        return [member.tree_ for member in self.estimators_]

    def _questioner(self, X: Any, method: str) -> Callable[..., NDArray]:
        """A function of a member and some rows of X, which answers as `members.ask` does.

        X may be the training `Rows`, whose target statistics are out of fold.
        """
        classes, has_our_trees = getattr(self, "classes_", None), self._has_our_trees
        if isinstance(X, Rows):
            X = np.ascontiguousarray(X.X) if has_our_trees else X.table
        elif has_our_trees:
            X = np.ascontiguousarray(self._encode(X))
        else:
            X = as_in_training(X, self.columns_, type(self).__name__)

        def question(member: Any, rows: Any = slice(None)) -> NDArray:
            if not (some := take_rows(X, rows)).shape[0]:
                return np.empty((0, 1))
            if has_our_trees:
                values = member.tree_.predict(some)
                return as_votes(values) if method == "predict" else values
            is_able = method != "predict_proba" or hasattr(member, method)
            return ask(member, some, method if is_able else "predict", classes)

        return question

    def _mean_importances(self, weights: NDArray) -> NDArray:
        by_member = np.zeros((len(self), self.n_features_in_))
        for shares, member in zip(by_member, self.estimators_, strict=True):
            seen: Any = slice(None)
            if isinstance(member, OnColumns):
                member, seen = member.estimator, np.unique(member.features)
            if not isinstance(member, DummyClassifier):  # its sample held one class
                shares[seen] = member.feature_importances_
        return as_shares(weights @ by_member)
