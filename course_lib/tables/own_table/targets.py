"""Whether a target is a quantity or a class."""

import numpy as np
import pandas as pd

from course_lib.tables.columns import Columns
from course_lib.tables.stray_text import FEW

_MOST_NUMBERED_CLASSES = 30


def task_of(y: pd.Series) -> str:
    """The task for a target from `prepare_table`, which gives floats only for a regression."""
    return "regression" if y.dtype.kind == "f" else "classification"


def as_target(y: pd.Series, task: str | None) -> tuple[pd.Series, str]:
    """y in the type that suits the task, and a sentence on which task that is."""
    name, n_values = y.name, y.nunique()
    are_labels = bool(Columns(y.to_frame()).categories) or y.dtype.kind == "b"
    if n_values < 2:
        raise ValueError(
            f"TARGET {name!r} is the same in every row: there is nothing to predict. If a blank "
            f"means no, add the line `table[{name!r}] = table[{name!r}].notna()`."
        )
    if not are_labels and y.dtype.kind not in "iuf":
        raise ValueError(f"TARGET {name!r} holds times. Choose a column of numbers or labels.")
    if not are_labels and np.isinf(y).any():
        raise ValueError(
            f"TARGET {name!r} holds infinity: use pd.read_csv(..., na_values=['inf', '-inf'])."
        )
    are_whole = not are_labels and not (y % 1).any()
    may_be_codes = are_whole and n_values <= max(2, min(FEW, len(y) / 2))
    if task == "regression" or (task is None and not (are_labels or may_be_codes)):
        if are_labels and y.dtype.kind != "b":
            raise ValueError(
                f"TASK is 'regression', but TARGET {name!r} holds labels, such as "
                f"{min(map(str, y))!r}. Set TASK = None, or choose a TARGET of numbers."
            )
        return y.astype(float), f"Regression: {name!r} runs from {y.min():g} to {y.max():g}."
    are_rare = n_values > max(FEW, len(y) / 2)
    if are_labels and are_rare:
        raise ValueError(
            f"TARGET {name!r} has {n_values} different labels in {len(y)} rows, such as "
            f"{min(map(str, y))!r}: too few rows of each to learn from. Choose another TARGET."
        )
    if not are_labels:
        if are_rare or n_values > (_MOST_NUMBERED_CLASSES if are_whole else FEW):
            raise ValueError(
                f"TASK is 'classification', but TARGET {name!r} holds {n_values} different "
                "numbers. Set TASK = None, or, if they are codes, make the column a category."
            )
        y = y.astype(int if are_whole else str)
    note = f"Classification: {name!r} has {n_values} classes."
    if task is None and may_be_codes and n_values > 2:
        note += " If those numbers are amounts, set TASK = 'regression'."
    return y, note
