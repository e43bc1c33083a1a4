"""The table of an ensemble whose members read it for themselves, and so decide what it may hold."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from course_lib.tables import Array
from course_lib.tables.columns import Columns, as_table


def as_given(X: Any, keep_sparse: bool = True) -> Any:
    """Like `as_table`, but a sparse matrix stays sparse, and a list of documents stays flat."""
    if sparse.issparse(X) and keep_sparse:
        return X.tocsr()
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", 0) == 1
    if is_flat and isinstance(next(iter(X), None), str | dict):
        return np.asarray(X, object)
    return as_table(X)


def _is_table(given: Any) -> bool:
    return given.ndim == 2 and not sparse.issparse(given)


class ColumnNames(Columns):
    """Columns that are matched by name, and whose values are not judged."""

    def __init__(self, given: Any) -> None:
        zeros = np.zeros((1, given.shape[1] if given.ndim == 2 else 1))
        is_frame = isinstance(given, pd.DataFrame)
        super().__init__(pd.DataFrame(zeros, columns=given.columns) if is_frame else zeros)
        self._keeps_sparse = sparse.issparse(given)

    def align(self, X: Any, model_name: str = "the model") -> Any:
        given = as_given(X, self._keeps_sparse)
        return super().align(X, model_name) if _is_table(given) else given

    def encode(self, X: Any, model_name: str = "the model") -> Array:
        """Numbers that tell the rows apart, and mean nothing more."""
        given = self.align(X, model_name)
        table = pd.DataFrame(given.sum(axis=1) if sparse.issparse(given) else given)
        numbers = np.empty(table.shape)
        for j, (_, column) in enumerate(table.items()):
            if column.dtype.kind in "biuf":
                numbers[:, j] = column.to_numpy(float, na_value=np.nan)
            else:
                numbers[:, j] = pd.util.hash_array(column.astype(str).to_numpy(object))
        return numbers
