"""Advice for the slips that any turn can meet, where the idea may be right and the Python wrong."""

import re
from typing import Any

import numpy as np

_COMMA = "A comma separates two values, so write a number as `1234.5`."
_POWER = "A power is written with `**`, and not with `^`."


def advice_on_answer(right: Any, got: Any, source: str) -> str | None:
    """What to say about a wrong answer, if its form or its notation explains it."""
    if got is None:
        return "Is a `return` missing?"
    comma = f" {_COMMA}" if isinstance(got, list) and re.search(r"\d,\d", source) else ""
    if isinstance(right, list) and not (isinstance(got, list) and len(got) == len(right)):
        return f"There should be {len(right)} values.{comma}"
    if np.isscalar(right) and isinstance(got, list):
        return f"It should be a single value.{comma}"
    if isinstance(right, int | float) and isinstance(got, str):
        return "Leave out the quotation marks."
    return _POWER if re.search(r"(?m)^[^#]*\^", source) else None


def advice_on_error(error: BaseException) -> str | None:
    """What to say where Python's own message would not tell a beginner what to change."""
    message = str(error)
    if isinstance(error, SyntaxError) and "leading zeros" in message:
        return _COMMA
    if isinstance(error, SyntaxError) and re.search("invalid character '[−×²]'", message):
        return "Python cannot read the signs of the text. Type `-`, `*` or `**` yourself."
    if isinstance(error, TypeError) and re.search(r"for \^:|bitwise_xor", message):
        return _POWER
    if isinstance(error, AttributeError) and (error.name or "").endswith("_"):
        return "A name that ends in `_` exists only after `fit`. Did you fit the model?"
    if isinstance(error, ValueError) and "truth value of a" in message:
        return "On arrays, join comparisons as `(a < b) & (b < c)`, and use `np.where` for `if`."
    return None


def from_percentages(got: Any) -> Any:
    """The shares that the answer stands for, if it could be in per cent. Otherwise None."""
    values = got if isinstance(got, list) else [got]
    if not all(isinstance(value, int | float) and 0 <= value <= 100 for value in values):
        return None
    return (np.array(got) / 100).tolist()
