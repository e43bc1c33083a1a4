"""What a column's values are, judged from all of them, so that their order cannot matter."""

import datetime as dt
from decimal import Decimal
from functools import cache
from numbers import Complex, Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tables import Array

ISO_DATE = r"\d{4}-\d\d-\d\d(?:[ T]\d\d(?::\d\d){0,2}(?:\.\d+)? ?(?:Z|[-+]\d\d(?::?\d\d)?)?)?"
ISO_MONTH = r"(?:1[89]|2[01])\d\d-\d\d"
CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"

_CONTENT_OF_TYPE: dict[Any, str] = {  # the first that fits
    str: "text",
    (dt.timedelta, np.timedelta64): "durations",
    (dt.date, np.datetime64): "dates",
    pd.Period: "periods",
    dt.time: "times of day",
    (bool, np.bool_): "numbers",
    Integral: "integers",
    (Real, Decimal): "numbers",
    Complex: "complex",
}


def content_of(values: Any) -> str:
    """One of the words above, or "categories", "nothing" or "mixed"."""
    if isinstance(values, pd.Categorical):
        return "categories"
    types = set(map(type, present(values))) if values.dtype == object else {values.dtype.type}
    contents = set(map(_content_of_type, types))
    if len(contents) > 1:
        return "numbers" if contents == {"integers", "numbers"} else "mixed"
    return contents.pop() if contents else "nothing"


@cache
def _content_of_type(kind: type) -> str:
    words = (word for base, word in _CONTENT_OF_TYPE.items() if issubclass(kind, base))
    return next(words, "mixed")


def present(values: Any) -> Any:
    return values[~pd.isna(values)]


def factorize(values: Any, name: Any) -> tuple[Array, list]:
    """Each value's place (-1 if it is missing) in a list of labels."""
    if isinstance(values, pd.Categorical):
        return values.codes.astype(np.intp), values.categories.tolist()
    try:
        places, labels = pd.factorize(values)
    except TypeError as error:
        raise TypeError(
            f"In column {name!r}, each argument must be a string, a number or a time ({error})."
        ) from None
    return places, np.asarray(labels, object).tolist()


def as_dates(values: Any) -> pd.Series:
    """Dates, periods or ISO 8601 text as times in UTC. Anything else becomes missing."""
    column, content = pd.Series(values), content_of(values)
    if content == "periods":
        column = column.infer_objects().dt.to_timestamp()
    elif content != "dates":
        text = _written_as(f"{ISO_DATE}|{ISO_MONTH}", column)
        return pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce")
    return pd.to_datetime(column, utc=True)


def as_durations(values: Any) -> pd.Series:
    """Durations as they are, and times of day since midnight. Anything else becomes missing."""
    column, content = pd.Series(values), content_of(values)
    if content == "durations":
        return pd.to_timedelta(column)
    if content == "times of day":  # by the clock on the wall
        column = column.map(lambda time: time.replace(tzinfo=None), na_action="ignore")
    return pd.to_timedelta(
        _written_as(CLOCK, column).str.replace(r"^(\d+:\d+)$", r"\1:00", regex=True)
    )


def _written_as(pattern: str, column: pd.Series) -> pd.Series:
    text = column.astype("string").str.strip()
    return text.where(text.str.fullmatch(pattern, na=False))
