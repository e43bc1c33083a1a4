"""The base learner of bagging and AdaBoost: one of our trees, or any scikit-learn estimator."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from course_lib.engine.grower import Grower
from course_lib.engine.tree import Tree
from course_lib.estimators.base import Ensemble, as_shares, overrides
from course_lib.estimators.members import as_in_training, ask, check_kind, fit_member
from course_lib.estimators.rows import Rows, class_weighted
from course_lib.estimators.tree_sum import NotASum, TreeModel, as_votes
from course_lib.tables.inputs import take_rows


def is_our_tree(model: Any) -> bool:
    """One of the two trees, or a subclass that still predicts as they do."""
    return hasattr(model, "_grower") and not overrides(model, "predict", "predict_proba")


def is_grown_here(model: Any) -> bool:
    """Whether an ensemble may grow this tree itself, without calling its `fit`."""
    return is_our_tree(model) and not overrides(model, "fit")


class TreeLearner:
    """Our trees share one ranking of the rows. A row drawn twice is a row of twice the weight."""

    def __init__(self, template: Any, data: Rows, grower: Grower) -> None:
        self.template, self.data, self.grower = template, data, grower
        self._targets, self.cost = data.y.astype(float), grower.cells_per_level

    def fit(self, weights: NDArray, rng: Generator, counts: Any, features: Any) -> Any:
        allowed = None if features is None else self.data.columns.derived_from(features)
        weights = self._class_weighted(counts * weights)
        if self.data.classes is not None:
            return self._as_member(self.grower.grow(self._targets, weights, rng, allowed))
        tree, rows = self.grower.grow_and_list(self._targets, weights, rng, allowed)
        member = self._as_member(tree)
        member._rows_by_leaf = rows  # for quantiles
        return member

    def fit_and_guess(self, weights: NDArray, rng: Generator) -> tuple[Any, NDArray]:
        """A classifier fitted to all rows, and the code of the class it gives each of them."""
        weights = self._class_weighted(weights)
        tree, leaf_of_row = self.grower.grow_and_place(self._targets, weights, rng)
        member = self._as_member(tree)
        if member.tree_ is not tree:  # it was pruned
            leaf_of_row = member.tree_.apply(self.data.X)
        return member, member.tree_.value.argmax(axis=1)[leaf_of_row]

    def _class_weighted(self, weights: NDArray) -> NDArray:
        return class_weighted(weights, getattr(self.template, "class_weight", None), self.data)

    def _as_member(self, tree: Tree) -> Any:
        member = object.__new__(type(self.template))
        member.__dict__.update(self.template.__dict__)
        return member._adopt(member._prune(tree), self.data)


class AnyLearner:
    """Any other estimator is cloned, and its own `fit` gets real copies of the rows."""

    def __init__(self, template: Any, data: Rows) -> None:
        self.template, self.data, self.cost = template, data, len(data) * len(data.columns)

    def fit(self, weights: NDArray, rng: Generator, counts: Any, features: Any) -> Any:
        member = clone(self.template)
        seeds = [name for name in member.get_params() if name.endswith("random_state")]
        member.set_params(**{name: int(rng.integers(2**31)) for name in sorted(seeds)})
        sample = replace(self.data, weights=weights).take(np.arange(len(weights)).repeat(counts))
        if features is not None:
            sample = replace(sample, table=_take_columns(sample.table, features))
            return OnColumns(fit_member(member, sample), features)
        if is_our_tree(member):  # it is to read the rows as the ensemble does
            member._member_of = self.data
        return fit_member(member, sample)

    def fit_and_guess(self, weights: NDArray, rng: Generator) -> tuple[Any, NDArray]:
        member = self.fit(weights, rng, 1, None)
        return member, ask(member, self.data.table, "predict", self.data.classes).argmax(axis=1)


class OnColumns:
    """A member that saw only some columns. Like every member, it is asked with all of them."""

    def __init__(self, estimator: Any, features: NDArray) -> None:
        self.estimator, self.features = estimator, features

    def __getattr__(self, name: str) -> Any:
        if name not in ("classes_", "predict", "predict_proba", "decision_function"):
            raise AttributeError(name)
        found = getattr(self.estimator, name)
        return (lambda X: found(_take_columns(X, self.features))) if callable(found) else found


def _take_columns(table: Any, features: NDArray) -> Any:
    return getattr(table, "iloc", table)[:, np.unique(features)]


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
