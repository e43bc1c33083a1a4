"""Which columns are shuffled together, and what each line of an importance table is called."""

from collections.abc import Hashable, Mapping
from numbers import Integral
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from course_lib.tables.columns import Table, are_places, as_table, refuse_repeated_names

_EXAMPLE = 'as in groups={"size": ["height", "weight"]}'


def in_training_order(model: Any, X: Any) -> Table:
    """Match columns by name, since some libraries' models would take them by position."""
    if hasattr(model, "columns_") and hasattr(model.columns_, "align"):
        return as_table(model.columns_.align(X, type(model).__name__))
    table, known = as_table(X), list(getattr(model, "feature_names_in_", []))
    if isinstance(table, pd.DataFrame) and set(known) == set(table.columns):
        return table[known]
    return table


def feature_names(model: Any, table: Table) -> list[Hashable]:
    """The table's own column names, or else the model's, or else x0, x1, …"""
    n_features = table.shape[1]
    if isinstance(table, pd.DataFrame) and not are_places(table.columns):
        refuse_repeated_names(table)
        return list(table.columns)
    known = list(getattr(model, "feature_names_in_", []))
    return known if len(known) == n_features else [f"x{j}" for j in range(n_features)]


def feature_groups(names: list[Hashable], groups: Any) -> dict[Hashable, list[int]]:
    """Column numbers by name, in column order. A column that is in no group stands alone."""
    places = {name: j for j, name in enumerate(names)}
    if not any(isinstance(name, Integral) for name in names):
        places |= {j: j for j in range(len(names))}

    def columns_of(members: Any) -> list[int]:
        if not is_list_like(members) or not len(members):
            raise ValueError(f"Each group lists columns, {_EXAMPLE}, but one is {members!r}.")
        unknown = [m for m in members if pd.api.types.is_bool(m) or m not in places]
        if unknown:
            raise ValueError(f"groups names columns that are not in X: {unknown}.")
        return list(dict.fromkeys(places[member] for member in members))

    if isinstance(groups, Mapping):
        named = {name: columns_of(members) for name, members in groups.items()}
    elif groups is None or is_list_like(groups):
        listed = [columns_of(members) for members in ([] if groups is None else groups)]
        named = {" + ".join(str(names[j]) for j in columns): columns for columns in listed}
    else:
        raise ValueError(f"groups must hold lists of columns, {_EXAMPLE}, but it is {groups!r}.")

    grouped = {j for columns in named.values() for j in columns}
    alone = {name: [j] for j, name in enumerate(names) if j not in grouped}
    if clashes := [name for name in named if name in alone]:
        raise ValueError(f"The group {clashes[0]!r} has the name of a column outside it.")
    return dict(sorted((alone | named).items(), key=lambda group: min(group[1])))
