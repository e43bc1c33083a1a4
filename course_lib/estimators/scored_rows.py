"""Reading the rows on which an importance is measured."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.utils.validation import check_is_fitted

from course_lib.estimators.averaging import Average
from course_lib.estimators.base import TableModel
from course_lib.estimators.rows import Rows, read_rows
from course_lib.tables.columns import as_table
from course_lib.tables.feature_groups import in_training_order
from course_lib.tables.fingerprint import fingerprint
from course_lib.tables.inputs import check_numbers, label_places, refuse_missing, sort_labels


def read_scored_rows(model: Any, X: Any, y: Any, sample_weight: Any) -> Rows:
    """Rows of weight 0 are gone, so no shuffle hands their values on."""
    is_estimator = isinstance(model, BaseEstimator)  # any object with fit and score will do
    if is_estimator:
        check_is_fitted(model)
    table = in_training_order(model, X)
    rows = read_rows(table, y, sample_weight, many_targets=not isinstance(model, TableModel))
    if len(y := rows.y) < 2:
        raise ValueError("Shuffling needs at least two rows, but X has one.")
    refuse_missing(pd.isna(y))
    if y.dtype == object and y.ndim == 1:  # scikit-learn's metrics refuse numbers held as objects
        y = np.asarray(pd.Series(y).infer_objects())
    if is_estimator and y.ndim == 1 and is_regressor(model):
        y = check_numbers(y)
    elif is_estimator and y.ndim == 1 and is_classifier(model):
        _check_labels(model, y)
    return replace(rows, y=y)


def _check_labels(model: Any, y: NDArray) -> None:
    labels = sort_labels(y)[0]
    if hasattr(model, "classes_") and (label_places(model.classes_, labels) < 0).all():
        raise ValueError(
            f"y holds labels such as {labels.tolist()[0]!r}, but the model knows only "
            f"{np.asarray(model.classes_).tolist()}."
        )


def read_training_rows(forest: Any, X: Any, y: Any) -> Rows:
    """A bagged model's own training rows: on any others, "out of bag" would mean nothing."""
    if not isinstance(forest, Average):
        raise TypeError(
            "OOB importance needs a random forest or a bagged model from course_lib, but this "
            f"is a {type(forest).__module__.partition('.')[0]} {type(forest).__name__}. "
            "permutation_importance works for any model."
        )
    forest._check_fitted()
    samples, table = forest._samples, forest.columns_.align(X, type(forest).__name__)
    if (n_rows := table.shape[0]) != len(samples.kept):
        raise _not_the_training_set(f"X has {n_rows} rows instead of {len(samples.kept)}")
    rows = replace(read_rows(table, y, samples.kept), weights=samples.weights)
    rows = rows.read_as(forest.columns_, getattr(forest, "classes_", None))
    X = rows.X[:, : samples.n_features]
    for name, values, checksum in zip("Xy", (X, rows.y), samples.fingerprints, strict=True):
        if fingerprint(values) != checksum:
            raise _not_the_training_set(f"{name} has other values, or another order")
    X = X if samples.statistics is None else np.hstack([X, samples.statistics])
    return replace(rows, table=as_table(rows.table)).encoded_as(X)


def _not_the_training_set(reason: str) -> ValueError:
    return ValueError(
        f"OOB importance needs the very rows that the model was fitted on, but {reason}. "
        "For other rows, use permutation_importance."
    )
