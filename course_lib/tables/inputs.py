"""What is passed beside a table (targets, weights, seeds, names), checked before any use."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state
from sklearn.utils.validation import column_or_1d

from course_lib.tables import Array

_LARGEST = 1e150  # its square is still a float
_MOST_CLASSES = 1000  # every node holds a number for each class, and every round a tree


def take_rows(X: Any, rows: Any) -> Any:
    """Rows by position, from a DataFrame, a Series or an array."""
    return X.iloc[rows] if isinstance(X, pd.DataFrame | pd.Series) else X[rows]


def as_list(given: Any) -> list:
    """Several things in any container, one thing by itself, or None for none."""
    if given is None:
        return []
    return list(given) if pd.api.types.is_list_like(given) else [given]


def make_rng(random_state: Any) -> np.random.Generator:
    """As in scikit-learn, None draws from numpy's global generator."""
    if random_state is None or isinstance(random_state, np.random.RandomState):
        random_state = check_random_state(random_state).randint(2**31 - 1)
    return np.random.default_rng(random_state)


def check_weights(sample_weight: Any, n_rows: int) -> Array:
    """One finite weight of at least 0 for each row; all ones for None."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.asarray(sample_weight).astype(float)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    bad = np.flatnonzero(~((weights >= 0) & (weights < _LARGEST)))
    if len(bad):
        raise ValueError(
            f"sample_weight must be finite and not negative; row {bad[0]} has {weights[bad[0]]}."
        )
    if not weights.any():
        raise ValueError("Every sample_weight is zero: at least one row must have some weight.")
    return weights


def as_target(y: Any, n_rows: int) -> Array:
    """y as a flat array with one entry for each row, its values not yet checked."""
    if y is None:
        raise ValueError("This model requires y to be passed, but the target y is None.")
    values = np.asarray(y)
    if (
        values.dtype.kind in "US"
        and isinstance(y, list | tuple)
        and pd.isna(np.array(y, object)).any()
    ):
        values = np.array(y, object)  # numpy would spell NaN as a label
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if len(values) != n_rows:
        raise ValueError(f"X has {n_rows} rows but y has {len(values)}: their lengths must agree.")
    return values


def check_numbers(y: Array) -> Array:
    """A regression target as floats."""
    refuse_missing(pd.isna(y))
    if y.dtype.kind in "cmM":
        raise ValueError(f"A regression target must be real numbers, but y has type {y.dtype}.")
    try:
        numbers = y.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"A regressor needs numbers in y ({error}). Is this a job for a classifier?"
        ) from None
    if not np.abs(numbers).max() < _LARGEST:
        raise ValueError(f"y contains infinity, NaN or a value beyond ±{_LARGEST:g}.")
    return numbers


def encode_labels(y: Array) -> tuple[Array, Array]:
    """A classifier's target: the sorted classes, and each row's place among them."""
    classes, codes = sort_labels(y)
    if len(classes) > _MOST_CLASSES:
        raise ValueError(
            f"y has {len(classes):,} distinct values, and a classifier takes at most "
            f"{_MOST_CLASSES:,} classes. To predict a quantity, use a regressor. If these are "
            "labels, merge the rare ones."
        )
    return classes, codes


def label_places(classes: Any, labels: Any) -> Array:
    """Each label's place among the classes; −1 for one that is not there. 1, 1.0 and True agree."""
    places = {label: k for k, label in enumerate(np.asarray(classes).tolist())}
    codes, distinct = pd.factorize(np.ravel(labels), use_na_sentinel=False)
    return np.array([places.get(label, -1) for label in distinct.tolist()], np.intp)[codes]


def sort_labels(y: Array) -> tuple[Array, Array]:
    """The distinct labels in order, however many, and each row's place among them."""
    codes, classes = pd.factorize(y)
    refuse_missing(codes < 0)
    content = pd.api.types.infer_dtype(classes)
    if classes.dtype == object and content in ("boolean", "integer", "floating"):
        classes = np.array(classes.tolist())
    if classes.dtype.kind == "f" and np.isinf(classes).any():
        raise ValueError("y contains infinity.")
    if classes.dtype.kind == "c" or (classes.dtype.kind == "f" and (classes % 1).any()):
        raise ValueError(
            "Unknown label type: continuous. A classifier needs labels in y; to predict a "
            "quantity, use a regressor."
        )
    if content.startswith("mixed"):
        raise ValueError(f"y mixes labels of different types: {list(classes[:5])}.")
    order = np.argsort(classes)
    dtype = y.dtype if y.dtype.kind in "US" else classes.dtype
    return classes[order].astype(dtype), np.argsort(order)[codes]


def refuse_missing(is_missing: Array) -> None:
    if is_missing.any():
        raise ValueError(
            f"y contains NaN or another missing value in {is_missing.sum()} row(s). "
            "Drop those rows, or give them a sample_weight of 0."
        )
