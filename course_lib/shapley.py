"""Shapley values of tree models.

`algorithms/shapley.py` has the definition, which takes p! steps. The engine gives the same numbers
in one pass over each tree.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from course_lib.dependence import class_position
from course_lib.engine.explaining.tree_shap import explain
from course_lib.engine.threads import count_threads
from course_lib.estimators.constraints import N_JOBS, checked
from course_lib.estimators.tree_sum import NotASum, TreeModel, TreeSum
from course_lib.tables.columns import are_places, as_table


@dataclass(frozen=True, eq=False, repr=False)
class ShapleyValues:
    """`base_value` plus the sum of a row's `values` is the model's output for that row."""

    values: NDArray  # rows × features, × classes if the model has an output for each
    base_value: Any  # the mean output on the training rows; an array if there are several
    data: pd.DataFrame  # the rows explained, with their columns in the order of `values`
    output: str  # "prediction", "probability", "log-odds" or "score"
    classes: NDArray | None

    def __repr__(self) -> str:
        return f"<Shapley values of the {self.output}, of shape {self.values.shape}>"

    def to_frame(self, label: Any = None) -> pd.DataFrame:
        """Rows × features, for the class `label`. Of two classes, the default is the second."""
        return pd.DataFrame(self.select(label)[0], self.data.index, self.data.columns)

    def select(self, label: Any = None) -> tuple[NDArray, float]:
        """The values (rows × features) and the base value of one class."""
        k = class_position(self.classes, label)
        if self.values.ndim == 3:
            return self.values[..., k], self.base_value[k]
        sign = -1 if k == 0 else 1  # a single score speaks for the second class
        return sign * self.values, sign * self.base_value

    @property
    def importances(self) -> pd.Series:
        """Each feature's mean absolute value, over rows and classes."""
        sizes = np.abs(np.atleast_3d(self.values)).mean(axis=(0, 2))
        return pd.Series(sizes, self.data.columns, name="importance")


@checked(n_jobs=N_JOBS)
def shapley_values(model: Any, X: Any, *, n_jobs: int | None = -1) -> ShapleyValues:
    """Share out each row's prediction among its features, exactly.

    `model` is a fitted tree, bag of trees, forest, AdaBoost or gradient booster from this library.
    The values add up to `predict` for a regressor, to `decision_function` for a boosted
    classifier, and otherwise to `predict_proba`. Their columns follow those of X.

    An unknown feature is averaged out by the training weight in each branch, as in XGBoost's
    `pred_contribs`. `n_jobs` changes only the time.
    """
    summed, encoded = _as_sum(model), model._encode(X)
    values, baseline = summed.values() / summed.divisor, summed.baseline
    if is_pair := values.shape[1] == 2:  # what one class gains, the other loses
        values = values[:, 1:]
    n_outputs = summed.n_turns * values.shape[1]
    players, n_threads = model.columns_.sources, count_threads(n_jobs)
    phi, means = explain(summed.trees, values, n_outputs, encoded, players, n_threads)
    base: Any = means if baseline is None else baseline + means
    if is_pair and summed.output == "probability":
        phi, base = np.concatenate([-phi, phi], axis=2), np.array([1 - base[0], base[0]])
    elif n_outputs == 1 and summed.output != "probability":
        scale = 2 if is_pair else 1  # the second class's score, minus the first's
        phi, base = scale * phi[..., 0], scale * float(base[0])
    data, labels = pd.DataFrame(as_table(X), copy=True), model.columns_.labels
    order: Any = slice(None)
    if hasattr(X, "columns") and labels is not None and set(data.columns) == set(labels):
        order = order if data.columns.equals(labels) else labels.get_indexer(data.columns)
    if are_places(data.columns):
        data.columns = pd.Index(model.columns_.names)[order]
    return ShapleyValues(phi[:, order], base, data, summed.output, getattr(model, "classes_", None))


def _as_sum(model: Any) -> TreeSum:
    try:
        if not isinstance(model, TreeModel):
            raise NotASum(f"{type(model).__module__}.{type(model).__name__} is not one")
        model._check_fitted()
        if (summed := model._tree_sum()).output == "median":
            raise NotASum('a median of trees is not a sum, as aggregation="mean" is')
        return summed
    except NotASum as reason:
        hint = "For a search, pass its best_estimator_. " * hasattr(model, "best_estimator_")
        if hasattr(model, "steps"):
            hint = "For a pipeline, pass pipeline[-1] and pipeline[:-1].transform(X). "
        raise TypeError(
            f"Exact Shapley values need a sum of course_lib's own trees, and {reason}. {hint}"
            "partial_dependence and permutation_importance work for any model."
        ) from None
