"""Numbers as spreadsheets write them: 1,200.50, 1.200,50 €, (12), 40%, 5 kg."""

import re

import pandas as pd

from course_lib.tables.stray_text import FEW

# Any other letters before digits are far more often a code, as in "INV 1042".
_CODES = "AUD|BRL|CAD|CHF|CNY|CZK|DKK|EUR|GBP|INR|JPY|MXN|NOK|NZD|PLN|SEK|SGD|USD|ZAR|RM"
_CURRENCY = rf"(?:[A-Z]{{0,2}}\$|[€£¥₹₩₺₽₦₱₪฿]|{_CODES}|(?:[Kk]r|Fr|Rs|Rp)\.?)"
_PARTS = (
    rf"^(?P<sign>[-+−(]?) ?(?P<currency>{_CURRENCY}?) ?(?P<inner_sign>[-−(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)(?P<exponent>(?:[eE][-+]?\d+)?)\.?"
    rf"(?P<last_sign>[-)]?) ?(?P<unit>%|{_CURRENCY}|°?[^\W\d_][^\s.,]*|)$"
)


def read_numbers(text: pd.Series, decimal: str | None) -> tuple[pd.Series, str] | None:
    """The numbers and how they were read, or None unless every cell holds one, in one unit."""
    parts = text.str.extract(_PARTS)
    if parts["digits"].isna().any():
        return None
    units = set(parts["currency"] + parts["unit"])
    if all(re.fullmatch(_CURRENCY, unit) for unit in units - {""}):
        units -= {""}
    if len(units) > 1 or (any(unit[:1].isalpha() for unit in units) and text.nunique() <= FEW):
        return None
    readings = {mark: _with_decimal_mark(parts, mark) for mark in ".,"}
    readings = {mark: numbers for mark, numbers in readings.items() if numbers.notna().all()}
    if not readings:
        return None
    if len(readings) == 2 and len(unclear := text[readings["."] != readings[","]]):
        if decimal is None:
            one = unclear.sort_values().index[0]
            raise ValueError(
                f"In column {text.name!r}, {text[one]!r} could be {readings['.'][one]:g} or "
                f"{readings[','][one]:g}. Name the decimal mark: add decimal='.' or decimal=',' "
                "to the call of prepare_table, and of prepare_new_rows."
            )
        readings = {decimal: readings[decimal]}
    numbers = next(iter(readings.values()))
    example = max(text, key=lambda cell: (len(cell), cell))
    is_plain = pd.to_numeric(text, errors="coerce").eq(numbers).all()
    return numbers, "" if is_plain else f"{example!r} as {numbers[text == example].iloc[0]:.15g}"


def _with_decimal_mark(parts: pd.DataFrame, mark: str) -> pd.Series:
    between = f"[{',' if mark == '.' else '.'}'’ ]"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{between}\d{{2,3}})*{between}\d{{3}}"
    digits = parts["digits"].where(parts["digits"].str.fullmatch(rf"(?:{whole})(?:[{mark}]\d+)?"))
    plain = digits.str.replace(between, "", regex=True).str.replace(",", ".") + parts["exponent"]
    is_negative = (parts["sign"] + parts["inner_sign"] + parts["last_sign"]).str.contains("[-−(]")
    return pd.to_numeric(plain) * (1 - 2 * is_negative)
