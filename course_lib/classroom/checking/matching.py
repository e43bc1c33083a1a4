"""Compare a result with what is expected. Both are plain data; a dict with a `$` key is a rule."""

import math
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from course_lib.classroom.checking.plain import Labelled

SHOWN_ITEMS = 12


def near(value: Any, within: float) -> dict[str, Any]:
    """A number, or each number of an array, no further than `within` from the value."""
    return {"$near": [value, within]}


def at_least(bound: float) -> dict[str, Any]:
    """A number that reaches the bound."""
    return {"$at_least": bound}


def at_most(bound: float) -> dict[str, Any]:
    """A number that does not exceed the bound."""
    return {"$at_most": bound}


def one_of(*options: Any) -> dict[str, Any]:
    """Any of several right results, such as tied optima."""
    return {"$one_of": list(options)}


@dataclass(frozen=True)
class Tolerance:
    """How far a result may be from an expected float. Integers and text must be equal."""

    relative: float
    absolute: float
    for_integers: float = 1e-9


def _rule(expected: Any) -> tuple[str | None, Any]:
    if isinstance(expected, dict) and len(expected) == 1:
        ((name, argument),) = expected.items()
        if name in ("$near", "$at_least", "$at_most", "$one_of"):
            return name, argument
    return None, None


def difference(
    expected: Any, got: Any, tolerance: Tolerance, where: str = "", ignored: Container = ()
) -> str | None:
    """A phrase about the first place where the two disagree, or None if they agree.

    The `ignored` positions or keys of the outermost list or dict may hold anything.
    """
    rule, argument = _rule(expected)
    if rule in ("$at_least", "$at_most") or not isinstance(expected, dict | list):
        while _is_single(got):  # one number in an array, as an optimiser returns it
            got = got[0]
    if rule == "$near":
        value, within = argument
        within *= 1 + 1e-9  # in floats, 0.248 is just over 0.002 from 0.25
        agree = not difference(value, got, Tolerance(0, within, within), where, ignored)
    elif rule == "$one_of":
        agree = any(not difference(option, got, tolerance, where, ignored) for option in argument)
    elif rule == "$at_least":
        agree = _is_number(got) and got >= argument
    elif rule == "$at_most":
        agree = _is_number(got) and got <= argument
    elif isinstance(expected, dict | list):
        return _difference_inside(expected, got, tolerance, where, ignored)
    else:
        agree = _same_scalar(expected, got, tolerance)
    if agree:
        return None
    # Rounded, a near miss would read "is 1.0, not 1".
    is_rounded = isinstance(got, float) and abs(_rounded(got) - got) > 0
    looks_right = is_rounded and not difference(expected, _rounded(got), tolerance)
    return f"{where or 'the result'} is {got if looks_right else show(got)}, not {show(expected)}"


def _difference_inside(
    expected: Any, got: Any, tolerance: Tolerance, where: str, ignored: Container
) -> str | None:
    subject = where or "the result"
    if isinstance(expected, dict):
        if isinstance(got, Labelled):
            got = dict(zip(got.labels, got, strict=False))
        if not isinstance(got, dict) or got.keys() != expected.keys():
            return f"{subject} should be a dict with the keys {', '.join(expected)}"
        places = ((f"{where}[{key!r}]" if where else repr(key), key) for key in expected)
    else:
        if not isinstance(got, list):
            return f"{subject} is {show(got)}, not {show(expected)}"
        if len(got) != len(expected):
            is_wrapped = _is_single(got) and not difference(expected, got[0], tolerance)
            hint = ". Is it wrapped in a tuple or a list too many?" if is_wrapped else ""
            return f"{subject} has length {len(got)}, not {len(expected)}{hint}"
        # Beside a flat array, a column would broadcast to a square.
        if got and all(map(_is_single, got)) and not any(map(places_in, expected)):
            return f"{subject} has the shape ({len(got)}, 1), not ({len(got)},)"
        places = ((f"{where or 'result'}[{i}]", i) for i in range(len(expected)))
    found = (
        difference(expected[key], got[key], tolerance, place)
        for place, key in places
        if key not in ignored
    )
    return next(filter(None, found), None)


def places_in(expected: Any) -> set[int | str]:
    """The positions or keys of an expected result."""
    rule, argument = _rule(expected)
    if rule in ("$near", "$one_of"):
        return places_in(argument[0])
    if isinstance(expected, list):
        return set(range(len(expected)))
    return set(expected) if isinstance(expected, dict) and not rule else set()


def _is_single(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 1


def _is_number(value: Any) -> bool:
    # JSON's integers have no limit, and arithmetic with floats would overflow.
    return isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e300)


def _same_scalar(expected: Any, got: Any, tolerance: Tolerance) -> bool:
    if not _is_number(expected):
        return expected == got
    if math.isnan(expected):
        return got is None or (_is_number(got) and math.isnan(got))
    if not _is_number(got):
        return False
    if isinstance(expected, int):
        return abs(got - expected) <= tolerance.for_integers
    return math.isclose(expected, got, rel_tol=tolerance.relative, abs_tol=tolerance.absolute)


def recentre(expected: Any, value: Any) -> Any:
    """Expect another value, allowing it the same random noise as `expected` allows."""
    rule, argument = _rule(expected)
    if rule == "$near":
        return near(value, argument[1])
    if isinstance(expected, dict) and isinstance(value, dict):
        return {key: recentre(expected.get(key), item) for key, item in value.items()}
    if isinstance(expected, list) and isinstance(value, list) and len(expected) == len(value):
        return [recentre(*pair) for pair in zip(expected, value, strict=True)]
    return value


def show(value: Any) -> str:
    """A result or an expectation in a line or so."""
    rule, argument = _rule(value)
    if rule == "$near" and isinstance(argument, list):
        return " ± ".join(map(show, argument[:2]))
    if rule == "$one_of" and isinstance(argument, list):
        return " or ".join(map(show, argument[:SHOWN_ITEMS]))
    if rule:
        return f"{rule[1:].replace('_', ' ')} {show(argument)}"
    if isinstance(value, dict):
        pairs = list(value.items())[:SHOWN_ITEMS]
        items = [f"{shorten(key, 80)}: {show(item)}" for key, item in pairs]
        return shorten("{" + ", ".join(items + ["…"] * (len(value) > SHOWN_ITEMS)) + "}")
    if isinstance(value, list):
        items = [show(item) for item in value[:SHOWN_ITEMS]]
        return shorten("[" + ", ".join(items + ["…"] * (len(value) > SHOWN_ITEMS)) + "]")
    return repr(_rounded(value)) if isinstance(value, float) else shorten(repr(value))


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")


def shorten(text: str, limit: int = 400) -> str:
    """The text, without its middle if it is long."""
    if len(text) <= limit:
        return text
    start, end = text[: limit * 3 // 4], text[-limit // 5 :]
    return f"{start.rsplit(' ', 1)[0]} … {end.split(' ', 1)[-1]}"
