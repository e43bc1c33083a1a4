"""From a table as it comes to the matrix of floats that the engine reads."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_array

from course_lib.tables import Array
from course_lib.tables.choosing_types import LARGEST_EXACT, learn_type
from course_lib.tables.column_types import Category, ColumnType, Quantity
from course_lib.tables.other_libraries import as_pandas, values_of
from course_lib.tables.problems import Problems

Table: TypeAlias = pd.DataFrame | Array
_PLAIN = Quantity()
_NUMBER_TYPES = {float, int, bool, np.float64, np.float32, np.int64, np.int32, np.bool_}
_NARROW = 12  # pandas hands over this many columns faster one by one than together
_MOST_SPARSE_CELLS = 250_000_000  # 2 GB of floats


def as_table(X: Any) -> Table:
    """A DataFrame, or a two-dimensional array of numbers, with at least one row and column."""
    if sparse.issparse(X):
        X = _as_dense(X)
    elif not isinstance(X, pd.DataFrame) and (hasattr(X, "collect") or hasattr(X, "columns")):
        X = as_pandas(X)
    if isinstance(X, pd.DataFrame):
        if 0 in X.shape:
            raise ValueError(f"X needs rows and columns, but its shape is {X.shape}.")
        return X
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "biuf":
        return X
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US":
        X = np.array(X, object)  # numpy would turn the numbers beside the text into text
    X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    return X if X.dtype.kind in "biuf" else pd.DataFrame(X)


class Columns:
    """What a model remembers of its training table's columns: their names and their types."""

    def __init__(self, X: Any) -> None:
        table = as_table(X)
        self.types: list[ColumnType] = [_PLAIN] * table.shape[1]
        self.labels: pd.Index | None = table.columns if isinstance(table, pd.DataFrame) else None
        self.with_gaps: set[int] = set()  # the columns that had missing values in training
        refuse_repeated_names(table)
        problems = Problems()
        for j, name, values in _columns_at(table, _in_need_of_a_look(table)):
            with problems.noted():
                self.types[j] = learn_type(values, name)
        problems.refuse()
        self._special = {j for j, kind in enumerate(self.types) if not _is_plain(kind)}

    def __len__(self) -> int:
        return len(self.types)

    @property
    def names(self) -> list[str]:
        if self.labels is None or are_places(self.labels):
            return [f"x{j}" for j in range(len(self))]
        return [str(label) for label in self.labels]

    @property
    def categories(self) -> dict[int, pd.Index]:
        """The labels of each categorical column, ordered or not, in the order of their codes."""
        return {
            j: pd.Index(kind.labels)
            for j, kind in enumerate(self.types)
            if isinstance(kind, Category)
        }

    @property
    def n_categories(self) -> Array:
        """For each column, its number of unordered categories; 0 if its values have an order."""
        counts = np.zeros(len(self), np.int64)
        for j in self._special:
            if isinstance(kind := self.types[j], Category) and not kind.is_ordered:
                counts[j] = len(kind.labels)
        return counts

    @property
    def sources(self) -> Array:
        """For each column of `encode`'s result, the column of the table that it comes from."""
        return np.arange(len(self))

    def derived_from(self, columns: Any) -> Array:
        """The columns of `encode`'s result that come from these columns of the table."""
        is_chosen = np.zeros(len(self), bool)
        is_chosen[columns] = True
        return np.flatnonzero(is_chosen[self.sources])

    def feature(self, place: int) -> tuple[str, Any]:
        """The name and the type of one column of `encode`'s result."""
        return self.names[place], self.types[place]

    def align(self, X: Any, model_name: str = "the model") -> Table:
        """X with its columns in the training order. A table without names is taken as it is."""
        table = as_table(X)
        if isinstance(table, pd.DataFrame) and self.labels is not None:
            if hasattr(X, "columns"):
                table = _matched(table, self.labels)
            elif table.shape[1] == len(self):  # an array with text in it, which pandas has numbered
                table = table.set_axis(self.labels, axis=1)
        if table.shape[1] != len(self):
            raise ValueError(
                f"X has {table.shape[1]} features, but {model_name} is expecting {len(self)} "
                "features as input."
            )
        return table

    def encode(self, X: Any, model_name: str = "the model") -> Array:
        """Rows × columns of floats: numbers as they are, codes for categories, NaN if missing."""
        table = self.align(X, model_name)
        if isinstance(table, np.ndarray) and not self._special:
            return table if table.dtype == np.float32 else np.asarray(table, float)
        if isinstance(table, pd.DataFrame) and len(table) == 1:
            row = self._encode_familiar_row(table.iloc[0].to_numpy())
            if row is not None:
                return row[None]
        if (
            isinstance(table, pd.DataFrame)
            and not self._special
            and _hold_numpy_numbers(table).all()
        ):
            return table.to_numpy(float)
        encoded, problems = np.empty(table.shape, order="F"), Problems()
        one_by_one: Sequence[int] = range(len(self))
        if len(self) > _NARROW:
            is_ready = _hold_numpy_numbers(table)
            is_ready[list(self._special)] = False
            encoded[:, is_ready] = _as_floats(table, np.flatnonzero(is_ready))
            one_by_one = np.flatnonzero(~is_ready).tolist()
        for j, name, values in _columns_at(table, one_by_one):
            if j not in self._special and _is_numpy(values.dtype, "biuf"):
                encoded[:, j] = values
            else:
                with problems.noted():
                    encoded[:, j] = self.types[j].encode(values, name)
        problems.refuse()
        return encoded

    def _encode_familiar_row(self, cells: Array) -> Array | None:
        """A short cut for plain numbers and known labels: pandas is slow to hand over columns."""
        if cells.dtype != object:
            return cells.astype(float) if cells.dtype.kind in "biuf" and not self._special else None
        codes = cells.tolist()
        for j in self._special:
            if not isinstance(kind := self.types[j], Category):
                return None
            codes[j] = kind.code_of(codes[j])
        return np.array(codes, float) if _NUMBER_TYPES.issuperset(map(type, codes)) else None


def refuse_repeated_names(table: Table) -> None:
    if isinstance(table, pd.DataFrame) and not table.columns.is_unique:
        repeated = list(table.columns[table.columns.duplicated()])
        raise ValueError(f"Columns need names of their own, but X repeats {repeated}.")


def _as_dense(X: Any) -> Array:
    if (n_cells := math.prod(X.shape)) > _MOST_SPARSE_CELLS:
        raise ValueError(
            f"X is a sparse matrix of shape {X.shape}. These models work on dense tables, and this "
            f"one would take {8 * n_cells / 1e9:,.1f} GB; the limit is {_MOST_SPARSE_CELLS:,} "
            "cells. Keep fewer columns, for instance with TruncatedSVD, or pass categories as they "
            "are instead of one-hot. If you have the memory, pass X.toarray()."
        )
    return X.toarray()


def are_places(labels: pd.Index) -> bool:
    """Whether these are the 0, 1, 2 … that pandas gives to columns without names."""
    return labels.equals(pd.RangeIndex(len(labels)))


def _matched(table: pd.DataFrame, known: pd.Index) -> pd.DataFrame:
    """The table in the order of the known labels, unless only one side has names."""
    if (given := table.columns).equals(known):
        return table
    refuse_repeated_names(table)
    absent, unknown = known.difference(given, sort=False), given.difference(known, sort=False)
    if len(absent) == len(unknown) == 0:
        return table[known]
    if are_places(given) or (are_places(known) and given.inferred_type == "string"):
        return table
    raise ValueError(
        "The columns of X are not those seen in training. "
        f"Missing: {list(absent)}. Not seen in training: {list(unknown)}."
    )


def _is_plain(kind: ColumnType) -> bool:
    return isinstance(kind, Quantity) and not kind.origin


def _is_numpy(dtype: Any, kinds: str) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in kinds


def _hold_numpy_numbers(table: Table, kinds: str = "biuf") -> Array:
    if isinstance(table, np.ndarray):
        return np.full(table.shape[1], table.dtype.kind in kinds)
    dtypes = table.dtypes.tolist()
    if len(set(map(id, dtypes))) == 1:  # as in most very wide tables
        return np.full(len(dtypes), _is_numpy(dtypes[0], kinds))
    return np.array([_is_numpy(dtype, kinds) for dtype in dtypes])


def _in_need_of_a_look(table: Table) -> list[int]:
    """Leave out the columns of plain numbers, where they can be found in bulk."""
    if isinstance(table, pd.DataFrame) and table.shape[1] <= _NARROW:
        return list(range(table.shape[1]))
    is_plain = _hold_numpy_numbers(table)
    numbers, integers = np.flatnonzero(is_plain), np.flatnonzero(_hold_numpy_numbers(table, "iu"))
    is_plain[numbers] = ~np.isnan(_as_floats(table[:1], numbers)[0])  # else it may be blank
    is_plain[integers] = np.abs(_as_floats(table, integers)).max(axis=0) < LARGEST_EXACT
    return np.flatnonzero(~is_plain).tolist()


def _as_floats(table: Table, places: Array) -> Array:
    if isinstance(table, np.ndarray):
        return table[:, places].astype(float)
    return table.take(places, axis=1).to_numpy(float)


def _columns_at(table: Table, places: Sequence[int]) -> Iterator[tuple[int, Any, Any]]:
    """Each column's place, name and values."""
    if isinstance(table, np.ndarray):
        return ((j, j, table[:, j]) for j in places)
    if len(places) == table.shape[1]:  # quicker than looking each one up
        return ((j, name, values_of(column)) for j, (name, column) in enumerate(table.items()))
    names = table.columns.tolist()
    return ((j, names[j], values_of(table[names[j]])) for j in places)
