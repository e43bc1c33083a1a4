"""Rows to predict, read as the table that a model learnt from was."""

from typing import Any

import numpy as np
import pandas as pd

from course_lib.tables.own_table import slips
from course_lib.tables.own_table.cells import NEVER_A_LABEL, CellReader, is_text
from course_lib.tables.own_table.features import date_parts, names_of_date_parts
from course_lib.tables.own_table.preparing import as_frame, tidied, tidy_names, usable_rows
from course_lib.tables.problems import Problems


def prepare_new_rows(
    rows: pd.DataFrame,
    table: pd.DataFrame,
    target: str,
    X: pd.DataFrame,
    *,
    decimal: str | None = None,
    date_order: str | None = None,
) -> pd.DataFrame:
    """The features of new `rows`, made as `prepare_table(table, target)` made X.

    The rows need no target, nor any column that X leaves out. They keep their index, and only
    those that are wholly blank are left out.
    """
    if isinstance(rows, pd.DataFrame) and tidied(rows).empty:
        raise ValueError("There are no new rows.")
    rows, table, problems = as_frame(rows), as_frame(table), Problems()
    reader, new = CellReader(decimal, date_order), tidied(rows)
    old = usable_rows(tidied(table), tidy_names([target])[0], reader)
    read_as_decimals = tidy_names(table.attrs.get(slips.DOUBTFUL_POINTS, []))
    in_file = dict(zip(new.columns, rows.columns, strict=True))
    features: list[pd.Series] = []
    for name in old:
        parts = [part for part in names_of_date_parts(name) if part in X and part not in old]
        if name not in X and not parts:
            continue
        if name not in new:
            problems.add(f"The new rows lack the column {name!r}. They have {list(new)[:30]}.")
        elif name in X and X[name].dtype.name in ("category", "bool", "object"):
            with problems.noted():
                features.append(_as_labels(new[name], X[name].dropna().unique().tolist()))
        else:
            with problems.noted():
                if decimal == "," or not (name in read_as_decimals or _has_fractions(old[name])):
                    slips.refuse_doubtful_points(rows, in_file[name])
                column = _read_beside(new[name], old[name], reader)
                made = date_parts(column) if parts else []
                features += [column, *(part for part in made if part.name in parts)]
    problems.refuse()
    return pd.concat(features, axis=1)[X.columns].set_axis(rows.index[new.index])


def _has_fractions(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool((column.dropna() % 1).any())


def _text(value: Any) -> str:
    is_float = isinstance(value, float | np.floating)
    return np.format_float_positional(value, trim="-") if is_float else str(value)


def _read_beside(new: pd.Series, old: pd.Series, reader: CellReader) -> pd.Series:
    """A few new cells cannot show their order of day and month, or their unit. The old ones can."""
    cells = pd.concat([old.drop_duplicates().astype(object), new.astype(object)], ignore_index=True)
    if is_text(old) or is_text(new) or old.dtype.kind == "M":
        cells = cells.map(_text, na_action="ignore")
    column = reader.read(cells)
    if is_text(column):
        raise ValueError(
            f"In column {new.name!r}, the new rows have cells such as {_text(new.dropna().max())!r}"
            f", and the table {_text(old.dropna().max())!r}. Write them all as the table does."
        )
    return column.iloc[-len(new) :].set_axis(new.index)


def _as_labels(new: pd.Series, labels: list[Any]) -> pd.Series:
    """In a short file, pandas takes the labels "2" and "02134" for the numbers 2.0 and 2134."""

    def plain(label: Any) -> str:
        text = _text(label).lower().removesuffix(".")
        return str(int(text)) if text.isdecimal() else text

    alike = {plain(label): label for label in labels}
    exact = {_text(label): label for label in labels}

    def known(cell: Any) -> Any:
        text = _text(cell)
        unknown = None if NEVER_A_LABEL.fullmatch(text) else cell
        return exact.get(text, alike.get(plain(cell), unknown))

    column = new.astype(object).map(known, na_action="ignore")
    if exact.keys() == {"False", "True"} and (others := set(column.dropna()) - set(labels)):
        raise ValueError(f"Column {new.name!r} holds True or False in the table, and not {others}.")
    return column.astype("category")
