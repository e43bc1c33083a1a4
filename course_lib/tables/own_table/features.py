"""What a model should see of each column."""

import re

import pandas as pd

from course_lib.tables.columns import Columns

_NAMED_AS_ID = re.compile(r"(?i:(^|[\W_])id($|[\W_])|^unnamed: 0$)|[a-z]I[Dd]$|^[A-Z]ID$")
_ROW_NAMES = ("rownames", "row.names")  # from R, where they may look like decimals
_DATE_PARTS = ("year", "month", "day_of_week", "hour")
_FEWEST_IDENTIFIERS = 20  # below this, distinct values may be chance


def as_features(column: pd.Series, keep: bool, taken: pd.Index) -> tuple[list[pd.Series], str]:
    """The features made of one column, and why, if they are not the column itself."""
    name = column.name
    if column.dtype.kind == "M":
        parts = [
            part for part in date_parts(column) if part.nunique() > 1 and part.name not in taken
        ]
        if keep or (not parts and column.nunique(dropna=False) > 1):
            return [column, *parts], f"Read {name!r} as dates, {_span(column)}."
        if parts:
            names = [part.name for part in parts]
            return parts, f"Replaced the dates in {name!r}, {_span(column)}, by {names}."
    are_labels = bool(Columns(column.to_frame()).n_categories[0])  # refuses stray text too
    if are_labels:  # settled here, since one fold's labels could look like numbers or dates
        column = column.astype("category")
    if keep:
        return [column], ""
    if column.nunique(dropna=False) < 2:
        return (
            [],
            f"Left out {name!r}: it is {'the same' if column.count() else 'empty'} in every row.",
        )
    if _is_identifier(column.dropna(), are_labels):
        remedy = "convert it if it holds amounts or dates, or else add" if are_labels else "add"
        return [], f"Left out {name!r}: it seems to name rows. If not, {remedy} it to KEEP."
    return [column], ""


def names_of_date_parts(name: object) -> list[str]:
    return [f"{name} {part}" for part in _DATE_PARTS]


def date_parts(dates: pd.Series) -> list[pd.Series]:
    named = zip(_DATE_PARTS, names_of_date_parts(dates.name), strict=True)
    return [getattr(dates.dt, part).rename(name) for part, name in named]


def _span(dates: pd.Series) -> str:
    return f"{dates.min():%d %b %Y} to {dates.max():%d %b %Y}" if dates.count() else "all missing"


def _is_identifier(values: pd.Series, are_labels: bool) -> bool:
    n_distinct = values.nunique()
    if n_distinct < _FEWEST_IDENTIFIERS:
        return False
    if are_labels or values.name in _ROW_NAMES:
        return n_distinct > len(values) / 2
    if values.dtype.kind not in "iuf" or n_distinct < 0.95 * len(values) or (values % 1).any():
        return False
    counts_rows = float(values.max()) - float(values.min()) < 1.5 * len(values)
    are_years = values.between(1700, 2100).all()
    return bool((counts_rows and not are_years) or _NAMED_AS_ID.search(str(values.name)))
