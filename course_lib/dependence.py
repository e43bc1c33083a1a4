"""Partial dependence and ICE curves. `algorithms/partial_dependence.py` has the method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from course_lib.algorithms import partial_dependence as textbook
from course_lib.engine.threads import blocks
from course_lib.tables.columns import as_table, refuse_repeated_names
from course_lib.tables.inputs import check_weights
from course_lib.tables.trial_values import as_grid, default_grid

_CELLS_PER_BATCH = 2_000_000
_OUTPUTS = {"predict_proba": "probability", "decision_function": "score", "predict": "prediction"}


@dataclass(frozen=True, eq=False, repr=False)
class PartialDependence:
    """Both arrays end with an axis of classes if the model has an output for each."""

    grid: tuple[pd.Index, ...]  # for each feature, the values tried; the index bears its name
    average: NDArray  # one axis for each feature
    individual: NDArray | None  # the ICE curves: rows first, then as `average`
    data: pd.DataFrame  # the rows' real values of these features
    output: str  # "prediction", "probability" or "score"
    classes: NDArray | None

    def __repr__(self) -> str:
        names = " and ".join(str(values.name) for values in self.grid)
        return f"<Partial dependence of the {self.output} on {names}>"

    def select(self, label: Any = None) -> tuple[NDArray, NDArray | None]:
        """`average` and `individual` for one class. Of two classes, the default is the second."""
        k, each = class_position(self.classes, label), self.individual
        if self.average.ndim > len(self.grid):
            return self.average[..., k], None if each is None else each[..., k]
        sign = -1 if k == 0 else 1  # a single score speaks for the second class
        return sign * self.average, None if each is None else sign * each

    def to_frame(self, label: Any = None) -> pd.DataFrame:
        """The average, with the first feature down the side and any second one across the top."""
        columns = self.grid[1] if len(self.grid) == 2 else [self.output]
        return pd.DataFrame(self.select(label)[0], self.grid[0], columns)


def partial_dependence(
    model: Any,
    X: Any,
    features: Any,
    *,
    grid: Any = None,
    grid_size: int | None = None,
    response: str = "auto",
    ice: bool | None = None,
    sample_weight: Any = None,
) -> PartialDependence:
    """The mean prediction for the rows of X, as one or two features are set to each grid value.

    `model` is any fitted estimator, or a function of X. `features` is a column's name or position,
    or a list of two. `response` names the method to call; "auto" takes the first that exists of
    "predict_proba", "decision_function" and "predict".

    `grid` lists the values to try, or maps features to such lists. By default they are up to
    `grid_size` values that occur in X (50, or 25 each for two features): the commonest labels, or
    numbers and times spread between the 1st and 99th percentiles. `ice` keeps each row's curve,
    and is on by default for one feature.
    """
    table = pd.DataFrame(as_table(X))
    refuse_repeated_names(table)
    weights = check_weights(sample_weight, len(table))
    table, weights = table[weights > 0], weights[weights > 0]
    asked = [features] if np.ndim(features) == 0 else list(features)
    names = _find_columns(table, asked)
    grids = _make_grids(table, names, grid, grid_size)
    settings = pd.MultiIndex.from_product([range(len(values)) for values in grids])
    settings = pd.DataFrame({g.name: g[c] for g, c in zip(grids, settings.codes, strict=True)})
    predict, output = _predictor(model, response, as_frame=hasattr(X, "columns"))
    total, curves = 0.0, []
    for rows in blocks(len(table), _CELLS_PER_BATCH // (len(settings) * table.shape[1])):
        batch = textbook.what_if(predict, table.iloc[rows], settings)
        batch = batch.reshape(len(batch), *map(len, grids), *batch.shape[2:])
        total = total + weights[rows].sum() * textbook.partial_dependence(batch, weights[rows])
        if ice or (ice is None and len(names) == 1):
            curves.append(batch)
    individual = np.concatenate(curves) if curves else None
    average, classes = np.asarray(total / weights.sum()), getattr(model, "classes_", None)
    if classes is None and average.ndim > len(grids):
        classes = np.arange(average.shape[-1])
    return PartialDependence(grids, average, individual, table[names], output, classes)


def class_position(classes: NDArray | None, label: Any) -> int:
    """Where `label` is among the classes. With none given: the last, of at most two."""
    known = [] if classes is None else np.asarray(classes).tolist()
    if label is None and len(known) <= 2:
        return -1
    if not known:
        raise ValueError(f"This model has no classes, so leave out label={label!r}.")
    if label not in known:
        raise ValueError(f"Choose a class with label=, from {known}; it is now {label!r}.")
    return known.index(label)


def _find_columns(table: pd.DataFrame, features: list) -> list:
    """A name comes before a position, where a whole number could be either."""
    names = []
    for feature in features:
        if feature in table.columns:
            names.append(feature)
        elif isinstance(feature, Integral) and 0 <= int(feature) < table.shape[1]:
            names.append(table.columns[feature])
        else:
            raise ValueError(f"X has no column {feature!r}. It has {list(table.columns[:30])}.")
    if len(names) not in (1, 2) or len(set(names)) < len(names):
        raise ValueError(f"features must be one column, or two different ones, not {features}.")
    return names


def _make_grids(table: pd.DataFrame, names: list, grid: Any, size: Any) -> tuple[pd.Index, ...]:
    size = 50 // len(names) if size is None else size
    if not isinstance(size, Integral) or int(size) < 2:
        raise ValueError(f"grid_size must be a whole number of at least 2, not {size!r}.")
    if grid is not None and not isinstance(grid, Mapping):
        if len(names) == 2:
            raise ValueError("For two features, grid must be a dict: {feature: values}.")
        grid = {names[0]: grid}
    given = {_find_columns(table, [key])[0]: values for key, values in (grid or {}).items()}
    if stray := [name for name in given if name not in names]:
        raise ValueError(f"grid has values for {stray}, but the features are {names}.")
    return tuple(
        as_grid(table[name], given[name] if name in given else default_grid(table[name], int(size)))
        for name in names
    )


def _predictor(model: Any, response: str, as_frame: bool) -> tuple[Callable, str]:
    """A function from a DataFrame to numbers, and what those numbers are."""
    if response != "auto" and response not in _OUTPUTS:
        raise ValueError(f"response must be 'auto' or one of {list(_OUTPUTS)}, not {response!r}.")
    wanted = list(_OUTPUTS) if response == "auto" else [response]
    method = next((name for name in wanted if hasattr(model, name)), None)
    if method is None and not callable(model):
        raise TypeError(f"{type(model).__name__} has no method {' or '.join(wanted)}.")
    gives_labels = method == "predict" and hasattr(model, "classes_")

    def predict(table: pd.DataFrame) -> NDArray:
        function = getattr(model, method) if method else model
        result = np.asarray(function(table if as_frame else table.to_numpy()))
        if gives_labels:
            return (result[:, None] == model.classes_).astype(float)
        is_one_column = result.shape[1:] == (1,) and method != "predict_proba"
        return (result[:, 0] if is_one_column else result).astype(float)

    return predict, "probability" if gives_labels else _OUTPUTS[method or "predict"]
