"""From a column of text to what it stands for: numbers, dates, times of day or labels."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from course_lib.tables.contents import content_of
from course_lib.tables.other_libraries import values_of
from course_lib.tables.own_table.written_numbers import read_numbers
from course_lib.tables.own_table.written_times import DATE_ORDERS, read_clock, read_dates
from course_lib.tables.stray_text import GAP

# Among labels, "-", "None" and "unknown" may well be answers.
NEVER_A_LABEL = re.compile(r"\?+|n/a|n\.a\.|#n/a|null", re.IGNORECASE)
_ON_THE_LINE = re.compile("[^⁰¹²³⁴-⁹]+")  # NFKC would make 102 of 10², and 7.51 of a footnoted 7.5¹


def tidy(value: Any) -> Any:
    """Text with single, plain spaces and one Unicode form. Blank text is missing."""
    if not isinstance(value, str):
        return value
    value = _ON_THE_LINE.sub(lambda run: unicodedata.normalize("NFKC", run[0]), value)
    return " ".join(value.strip("\u200b\ufeff").split()) or None


def is_text(column: pd.Series) -> bool:
    return content_of(values_of(column.dropna())) == "text" and bool(column.notna().any())


@dataclass
class CellReader:
    decimal: str | None
    date_order: str | None
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if self.date_order not in (None, *DATE_ORDERS):
            raise ValueError(f"date_order must be one of {DATE_ORDERS}, not {self.date_order!r}.")

    def read(self, column: pd.Series) -> pd.Series:
        if column.dtype == object and content_of(column.values) in ("dates", "times of day"):
            column = column.map(str, na_action="ignore")
        if not is_text(column):
            return column.infer_objects()
        distinct = column.dropna().drop_duplicates().astype(object)
        is_gap = distinct.str.fullmatch(GAP) | (distinct == "None")
        values = None if is_gap.all() else self._read_distinct(distinct[~is_gap])
        if values is None:
            is_gap = distinct.str.fullmatch(NEVER_A_LABEL)
            values = distinct[~is_gap]
        if is_gap.any():
            self.notes.append(f"Read {sorted(distinct[is_gap])} in {column.name!r} as missing.")
        return column.map(values.set_axis(distinct[~is_gap])).infer_objects()

    def _read_distinct(self, text: pd.Series) -> pd.Series | None:
        if (dates := read_dates(text, self.date_order)) is not None:
            return dates
        if (hours := read_clock(text)) is not None:
            one = text.sort_values().index[0]
            self.notes.append(f"Read {text.name!r} in hours: {text[one]!r} as {hours[one]:.4g}.")
            return hours
        if reading := read_numbers(text, self.decimal):
            numbers, example = reading
            self.notes += [f"Read {text.name!r} as numbers: {example}."] if example else []
            return numbers
        return None
