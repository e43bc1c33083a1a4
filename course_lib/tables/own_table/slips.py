"""Slips in a CSV file that `pd.read_csv` lets through, and that would quietly spoil a model."""

from typing import Any

import numpy as np
import pandas as pd

from course_lib.tables.own_table.cells import is_text
from course_lib.tables.stray_text import FEW

DOUBTFUL_POINTS = "doubtful points"  # in a table's attrs, the columns with cells like 12.500
_TOTAL = r"(?i)(grand |sub-?)?totals?:?"


def refuse_respellings(column: pd.Series, name_in_file: Any) -> None:
    """Labels such as "Yes", "yes" and "yes." would be three categories."""
    if not is_text(column):
        return
    labels = column.dropna().drop_duplicates().sort_values()
    plain = labels.str.lower().str.removesuffix(".")
    if alike := list(labels[plain.duplicated(keep=False)])[:FEW]:
        it = f"table[{name_in_file!r}]"
        raise ValueError(
            f"Column {column.name!r} has the labels {alike}. If case and a full stop mean nothing, "
            f"add the line `{it} = {it}.str.strip().str.lower().str.removesuffix('.')`. If they "
            f"do, add `{it} = {it}.astype('category')`."
        )


def refuse_doubtful_points(table: pd.DataFrame, name_in_file: Any) -> None:
    """For when there is reason to think that this column's points stand between thousands."""
    column = table[name_in_file]
    if name_in_file in table.attrs.get(DOUBTFUL_POINTS, []) and column.dtype.kind == "f":
        raise ValueError(
            f"In column {name_in_file!r}, a cell such as {column.max():.3f} was read as a decimal. "
            f"If its points stand between thousands, add dtype={{{name_in_file!r}: str}} to the "
            f"call of read_table. If not, add dtype={{{name_in_file!r}: float}}."
        )


def refuse_shifted_columns(table: pd.DataFrame) -> None:
    """If rows end in a comma but the header does not, pandas makes the first column an index."""
    is_numbered = isinstance(table.index, pd.RangeIndex) and table.index.start == 0
    if not is_numbered and table.index.name is None and table.iloc[:, -1].isna().all():
        raise ValueError(
            f"The last column, {table.columns[-1]!r}, is empty, and the others may have slipped "
            "one place left. Use pd.read_csv(..., index_col=False), or else drop that column."
        )


def total_rows(table: pd.DataFrame) -> pd.Series:
    """For each row that sums up the others, wherever it stands, what gives it away."""
    found = {}
    numbers = table.select_dtypes([int, float]).astype(float)
    numbers = numbers.loc[:, ((numbers > 0).sum() > FEW) & ~np.isinf(numbers).any()]
    is_sum = (2 * numbers / numbers.sum() - 1).abs() < 1e-9
    for row in is_sum.index[is_sum.sum(axis=1) >= np.clip(numbers.shape[1], 1, 2)]:  # not by chance
        found[row] = f"{is_sum.loc[row].idxmax()!r} is the sum of all the others"
    for name, column in table.items():
        if is_text(column):
            is_total = column.str.fullmatch(_TOTAL, na=False)
            if is_total.sum() == 1 or is_total.sum() < column.value_counts().median() / 2:
                found |= {row: f"{name!r} is {cell!r}" for row, cell in column[is_total].items()}
    return pd.Series(found, dtype=object)
