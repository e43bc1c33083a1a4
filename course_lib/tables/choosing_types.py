"""Decide from a training column how it is to be read, now and at prediction."""

import re
from typing import Any

import numpy as np
import pandas as pd

from course_lib.tables.column_types import (
    Blank,
    Category,
    ColumnType,
    Quantity,
    Rank,
    Time,
    TimeOfDay,
)
from course_lib.tables.contents import (
    CLOCK,
    ISO_DATE,
    ISO_MONTH,
    as_dates,
    as_durations,
    content_of,
    factorize,
    present,
)
from course_lib.tables.stray_text import FEW, refuse_numbers_as_text

LARGEST_EXACT = 2**53  # beyond this, floats skip integers
_BY_THE_CLOCK = TimeOfDay(pd.Timedelta(0))
_LOOKS_LIKE_TIME = re.compile(rf"\s*(?:{ISO_DATE}|{ISO_MONTH}|{CLOCK})\s*")


def learn_type(values: Any, name: Any) -> ColumnType:
    content = content_of(values)
    if content == "complex":
        raise ValueError(f"Complex data not supported: see column {name!r}.")
    if pd.isna(values[0]) is True and pd.isna(values).all():  # the first test only saves time
        return Blank()
    match content:
        case "integers":
            return _integer_type(present(values))
        case "numbers":
            return Quantity()
        case "dates" | "periods":
            return _time_type(as_dates(values))
        case "durations":
            return _time_type(as_durations(values))
        case "times of day":
            return _BY_THE_CLOCK
    places, labels = factorize(values, name)
    if content == "categories":
        if values.ordered:
            return Category(labels, is_ordered=True)
        labels = [labels[place] for place in np.flatnonzero(np.bincount(places + 1)[1:])]
    elif times := _written_times(labels, name):
        return times
    else:
        refuse_numbers_as_text(name, labels, int((places >= 0).sum()))
    try:
        labels = sorted(labels)
    except TypeError:
        labels = sorted(labels, key=repr)
    return Category(labels, is_ordered=False)


def _integer_type(integers: Any) -> Quantity | Rank:
    lowest, highest = int(integers.min()), int(integers.max())
    if max(-lowest, highest) <= LARGEST_EXACT:
        return Quantity()
    if highest - lowest <= LARGEST_EXACT:
        return Quantity(lowest)
    known = np.array(sorted(map(int, pd.unique(integers))), object)
    return Quantity() if np.diff(known.astype(float)).all() else Rank(known)


def _time_type(times: pd.Series) -> Time:
    """Count from the middle, so that a stand-in such as the year 1 costs the rest no precision."""
    distinct = times.dropna().drop_duplicates().sort_values()
    return Time(distinct.iloc[len(distinct) // 2])


def _written_times(labels: list, name: Any) -> Time | None:
    """Text can be read as times only in the forms of ISO 8601, which leave no doubt."""
    n_alike = sum(bool(_LOOKS_LIKE_TIME.fullmatch(str(label))) for label in labels)
    if n_alike <= len(labels) / 2:
        return None
    values = np.fromiter(labels, object, len(labels))
    if as_durations(values).notna().all():
        return _BY_THE_CLOCK
    dates = as_dates(values)
    if dates.notna().all():
        return _time_type(dates)
    if sum(bool(re.match(ISO_DATE, str(label))) for label in labels) > FEW:
        strays = sorted(map(str, values[dates.isna().to_numpy()]))[:FEW]
        raise ValueError(
            f"Column {name!r} holds dates, but also the text {', '.join(map(repr, strays))}. If "
            f"that marks a missing value, read the file with pd.read_csv(..., na_values={strays}). "
            "If the values are really labels, train on the column .astype('category')."
        )
    return None
