"""From a table as it was read to the features and the target of a model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

import pandas as pd

from course_lib.tables.columns import as_table
from course_lib.tables.inputs import as_list
from course_lib.tables.own_table import slips
from course_lib.tables.own_table.cells import CellReader, is_text, tidy
from course_lib.tables.own_table.features import as_features
from course_lib.tables.own_table.leaks import telling_gaps
from course_lib.tables.own_table.targets import as_target, task_of
from course_lib.tables.problems import Problems

_WHERE_TO_MEND = (
    "Options of pd.read_csv go in read_table(FILE, ...), and new lines go below that one. "
    "A column in IGNORE needs no mending."
)


def prepare_table(
    table: pd.DataFrame,
    target: str,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    task: str | None = None,
    *,
    decimal: str | None = None,
    date_order: str | None = None,
) -> tuple[pd.DataFrame, pd.Series, list[str]]:
    """The features X, the target y, and a sentence on each decision that was made.

    Rows without a target are left out. So are the columns in `ignore` and, unless they are in
    `keep`, constant columns and identifiers. Written numbers and times become numbers, and a date
    becomes its year, month, day of the week (Monday is 0) and hour. `task` is "regression" or
    "classification"; None infers it, and `task_of(y)` tells which.

    `decimal` ("." or ",") and `date_order` ("dmy", "mdy" or "ymd") settle cells that can be read
    in two ways. One error names everything that needs mending, each with its remedy.
    """
    if isinstance(table, pd.DataFrame) and table.empty:
        raise ValueError("The table has no rows. Check FILE.")
    given, problems = as_frame(table), Problems(_WHERE_TO_MEND)
    reader = CellReader(decimal, date_order)
    notes = reader.notes
    slips.refuse_shifted_columns(given)
    table = tidied(given)
    in_file = dict(zip(table.columns, given.columns, strict=True))
    (target,), ignore, keep = tidy_names([target]), tidy_names(ignore), tidy_names(keep)
    for problem in _bad_settings(list(table.columns), target, ignore, keep, task):
        problems.add(problem)
    if target in table:
        table = usable_rows(table, target, reader)
        if table.empty:
            problems.add(f"No row has a value in the TARGET column {target!r}.")
            problems.refuse()
    if len(totals := slips.total_rows(table)):
        problems.add(_about_totals(totals, given.index))
    table = table.drop(index=totals.index).reset_index(drop=True)

    features: list[pd.Series] = []
    for name in table:
        if name in ignore and name != target:
            notes.append(f"Left out {name!r}: it is in IGNORE.")
            continue
        with problems.noted():
            if decimal == ",":
                slips.refuse_doubtful_points(given, in_file[name])
            column = table[name] if _are_codes(given[in_file[name]]) else reader.read(table[name])
            if name == target:
                y, about_task = as_target(column, task)
                made = [column]
            else:
                made, note = as_features(column, name in keep, taken=table.columns)
                features += made
                notes += [note] if note else []
            if made:
                slips.refuse_respellings(column, in_file[name])
    problems.refuse()
    if not features:
        raise ValueError(f"No column is left to predict {target!r} from. {' '.join(notes)}")
    if task_of(y) == "classification":
        notes += filter(None, (telling_gaps(each, y) for each in features if each.name not in keep))
    return pd.concat(features, axis=1), y, [*notes, about_task]


def as_frame(table: Any) -> pd.DataFrame:
    """A DataFrame is left as it is, since a new one would lose its attrs."""
    readable = as_table(table)
    return readable if isinstance(readable, pd.DataFrame) else pd.DataFrame(readable)


def tidy_names(names: Any) -> list[str]:
    return [tidy(str(name)) or "" for name in as_list(names)]


def tidied(table: pd.DataFrame) -> pd.DataFrame:
    """Rows numbered from 0, and no stray spaces in names or cells."""
    table = table.reset_index(drop=True).set_axis(tidy_names(table.columns), axis=1)
    if not table.columns.is_unique:
        repeated = list(table.columns[table.columns.duplicated()])
        raise ValueError(f"The table repeats {repeated}. Give each column a name of its own.")
    columns = {name: each.map(tidy) if is_text(each) else each for name, each in table.items()}
    return pd.DataFrame(columns).dropna(how="all")


def _bad_settings(
    names: list[str], target: str, ignore: list[str], keep: list[str], task: Any
) -> list[str]:
    found = []
    for line, wanted in {"TARGET": [target], "IGNORE": ignore, "KEEP": keep}.items():
        for name in (name for name in wanted if name not in names):
            by_lower = {each.lower(): each for each in names}
            close = [by_lower[each] for each in get_close_matches(name.lower(), by_lower, 1)]
            remedy = f"It has {names[:30]}." if line == "TARGET" else f"Take it out of {line}."
            found.append(
                f"{line} names {name!r}, but the table has no column {name!r}. "
                + (f"Did you mean {close[0]!r}? " if close else "")
                + remedy
            )
            if line == "TARGET" and not close:
                found[-1] += " If those are not its real columns, it needs sep= or skiprows=."
    if both := [name for name in keep if name in ignore]:
        found.append(f"{both} cannot be in both IGNORE and KEEP.")
    if task not in (None, "regression", "classification"):
        found.append(f"TASK must be None, 'regression' or 'classification', not {task!r}.")
    return found


def usable_rows(table: pd.DataFrame, target: str, reader: CellReader) -> pd.DataFrame:
    """Without the rows that have no target, and those that repeat the header."""
    is_header = table.astype(object).eq(list(table.columns)).mean(axis=1) > 0.5
    if is_header.any():
        reader.notes.append(f"Left out {is_header.sum()} row(s) that repeat the header.")
    table = table[~is_header]
    has_target = table[target].notna()
    with suppress(ValueError):  # it is met again, and reported, when every column is read
        has_target = replace(reader, notes=[]).read(table[target]).notna()
    if not has_target.all():
        reader.notes.append(f"Left out {(~has_target).sum()} row(s) with no {target}.")
    return table[has_target]


def _about_totals(totals: pd.Series, index: pd.Index) -> str:
    rows = index[totals.index].tolist() if index.is_unique else totals.index.tolist()
    table = "table" if index.is_unique else "table.reset_index(drop=True)"
    return (
        f"There seems to be a row of totals, where {totals.iloc[0]}. To leave it out, add the line "
        f"`table = {table}.drop(index={rows})`. If it is a real row, make that column a category."
    )


def _are_codes(column: pd.Series) -> bool:
    """Plain digits are text only if someone asked for that, as for postcodes."""
    return is_text(column) and bool(column.dropna().str.isdecimal().all())
