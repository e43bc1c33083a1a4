"""The words on the figures that explain a model."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from course_lib.dependence import class_position
from course_lib.plots.axes import as_typed, number


def output_name(output: str, classes: np.ndarray | None, label: Any) -> str:
    """Such as "prediction" or "probability of spam"."""
    position = class_position(classes, label)
    if classes is None:
        return output
    name = classes[position]
    return as_typed(f"{output} of {'' if isinstance(name, str) else 'class '}{short(name)}")


def short(value: Any, width: int = 22) -> str:
    """A table's name or value, as it fits beside an axis."""
    if np.ndim(value) == 0 and pd.isna(value):
        return "missing"
    if isinstance(value, Real) and not isinstance(value, bool):
        is_whole = abs(float(value)) < 1e15 and float(value).is_integer()
        return f"{float(value):.0f}" if is_whole else number(float(value), 4)
    text = str(value).removesuffix(" 00:00:00")
    return text if len(text) <= width else text[: width - 1] + "…"
