"""Dates and times of day as people write them, read by the clock on the wall."""

import pandas as pd

from course_lib.tables.stray_text import FEW

DATE_ORDERS = ("dmy", "mdy", "ymd")
_CLOCK = (
    r"(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt|[a-z]{1,3}t)? ?(?:[-+]\d\d(?::?\d\d)?)?"
)
_FIELD = r"(\d{1,4}|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))[a-z]{0,6}"
_DATE = (
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?{_FIELD}[-/. ]+{_FIELD}[-/., ]+(\d{{1,4}})"
    rf"(?:(?:t|,? | at ){_CLOCK})?"
)
_UNCLEAR_CENTURY = (2041, 2068)  # what "41" to "68" are taken for


def read_clock(text: pd.Series) -> pd.Series | None:
    """Hours since midnight, or None if the column is not one of times."""
    parts = text.str.lower().str.extract(f"^{_CLOCK}$")
    hours = _hours(parts)
    if hours.notna().mean() <= 0.5:
        return None
    if hours.isna().any():
        _refuse_strays(text, hours.isna(), "times")
        return None
    is_short = parts["second"].isna()
    if not is_short.all() and (hours[is_short] > 24).any():
        raise ValueError(
            f"Column {text.name!r} has both {text[is_short].max()!r} and "
            f"{text[~is_short].max()!r}, so minutes cannot be told from hours. Write them all as "
            "hours:minutes:seconds."
        )
    return hours


def read_dates(text: pd.Series, order: str | None) -> pd.Series | None:
    """The dates, or None if the column is not one of dates. `order` settles a doubt."""
    parts = text.str.lower().str.extract(f"^{_DATE}$")
    if parts[0].notna().mean() <= 0.5:
        return None
    fields = parts[0] + " " + parts[1] + " " + parts[2]
    readings = {each: _in_order(fields, each) for each in DATE_ORDERS}
    best = max(readings.values(), key=pd.Series.count)
    if best.notna().mean() <= 0.5:
        return None
    if best.isna().any():
        _refuse_strays(text, best.isna(), "dates")
        return None
    readings = {each: dates for each, dates in readings.items() if dates.notna().all()}
    if order in readings:
        best = readings[order]
    elif len(unclear := text[pd.DataFrame(readings).ne(best, axis=0).any(axis=1)]):
        one = unclear.sort_values().index[-1]
        choices = " or ".join(
            f"date_order={each!r} for {dates[one]:%d %B %Y}" for each, dates in readings.items()
        )
        raise ValueError(
            f"Column {text.name!r} holds dates that can be read in several ways, such as "
            f"{text[one]!r}. To the call of prepare_table, and of prepare_new_rows, "
            f"add {choices}."
        )
    is_unclear = best.dt.year.between(*_UNCLEAR_CENTURY) & ~fields.str.contains(r"\d{4}")
    if is_unclear.any():
        raise ValueError(
            f"In column {text.name!r}, the century of {text[is_unclear].min()!r} is not clear. "
            "Save the file with four digits for each year."
        )
    return best + pd.to_timedelta((_hours(parts).fillna(0) * 3600).round(), unit="s")


def _in_order(fields: pd.Series, order: str) -> pd.Series:
    """A named month or a year of four digits shows its own place, whatever the order."""
    forms = ["%Y %m %d", "%Y %b %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y"]
    forms += {"dmy": ["%d %m %Y", "%d %m %y"], "mdy": ["%m %d %Y", "%m %d %y"]}.get(
        order, ["%y %m %d"]
    )
    dates = pd.Series(pd.NaT, fields.index, "M8[us]")
    for form in forms:
        dates = dates.fillna(pd.to_datetime(fields[dates.isna()], format=form, errors="coerce"))
    return dates


def _hours(parts: pd.DataFrame) -> pd.Series:
    hour, minute, second = (parts[unit].astype(float) for unit in ("hour", "minute", "second"))
    hour = hour.where(parts["half"].isna(), hour % 12 + 12 * (parts["half"] == "p"))
    return hour + minute / 60 + second.fillna(0) / 3600


def _refuse_strays(text: pd.Series, is_stray: pd.Series, what: str) -> None:
    """A few values, such as "08:00", "12:00" and "late", are labels."""
    if len(text) > FEW:
        strays = sorted(text[is_stray])[:FEW]
        raise ValueError(
            f"Column {text.name!r} holds {what}, but {strays} cannot be read as the rest are. Mend "
            f"those cells or, if they are missing, use pd.read_csv(..., na_values={strays})."
        )
