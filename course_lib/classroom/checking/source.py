"""Inputs travel as Python source, so a student can paste a failing case into a cell."""

import importlib
import re
import sys
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

MODULE_NAME = "course_case"
MODULES = {
    "np": "numpy",
    "pd": "pandas",
    "course_lib": "course_lib",
    "datasets": "course_lib.datasets",
}


@dataclass(frozen=True)
class Code:
    """An input given as an expression, which may use np, pd, course_lib and datasets."""

    text: str


def to_source(value: Any) -> str:
    """An expression that rebuilds the value."""
    if isinstance(value, Code):
        return value.text
    if isinstance(value, np.generic):
        return to_source(value.item())
    if isinstance(value, float) and not np.isfinite(value):
        return repr(value).replace("nan", "np.nan").replace("inf", "np.inf")
    if value is None or isinstance(value, bool | int | float | str):
        return repr(value)
    if isinstance(value, list):
        return f"[{', '.join(map(to_source, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(to_source, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, dict):
        pairs = (f"{to_source(key)}: {to_source(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, np.ndarray):
        if value.size == 0:
            return f"np.empty({value.shape}, dtype={value.dtype.name!r})"
        dtype = ", dtype=object" if value.dtype == object else ""
        return f"np.array({to_source(value.tolist())}{dtype})"
    if pandas := sys.modules.get("pandas"):
        if isinstance(value, pandas.Series):
            return f"pd.Series({_column(value)}, name={to_source(value.name)})"
        if isinstance(value, pandas.DataFrame):
            columns = {name: Code(_column(column)) for name, column in value.items()}
            return f"pd.DataFrame({to_source(columns)})"
    raise TypeError(f"A {type(value).__name__} cannot be an input. Give it as Code('...').")


def _column(column: Any) -> str:
    values = to_source(column.to_numpy(dtype=object, na_value=np.nan).tolist())
    if column.dtype != "category":
        return values
    categories = to_source(column.cat.categories.tolist())
    return f"pd.Categorical({values}, {categories}, ordered={column.cat.ordered})"


@lru_cache(1024)  # a case is run for each known mistake, and parsing can cost more than running
def _compiled(source: str, mode: str) -> tuple[CodeType, dict[str, Any]]:
    """With only the modules that it names: pandas alone takes longer than most questions."""
    named = [name for name in MODULES if re.search(rf"\b{name}\.", source)]
    modules = {name: importlib.import_module(MODULES[name]) for name in named}
    return compile(source, "<string>", mode), {"__name__": MODULE_NAME} | modules


def evaluate(expression: str) -> Any:
    """The value of an expression written by the course, never by a student."""
    code, namespace = _compiled(expression.strip(), "eval")
    return eval(code, namespace.copy())


def define(source: str) -> Any:
    """The function that a `def` statement written by the course defines."""
    code, namespace = _compiled(source, "exec")
    defined: dict[str, Any] = {}
    exec(code, namespace.copy(), defined)
    (function,) = defined.values()
    return function
