"""The base learner of bagging and AdaBoost: one of our trees, or any scikit-learn estimator."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.base import clone

from course_lib.engine.grower import Grower
from course_lib.engine.tree import Tree
from course_lib.estimators.base import overrides
from course_lib.estimators.members import ask, fit_member
from course_lib.estimators.rows import Rows, class_weighted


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
