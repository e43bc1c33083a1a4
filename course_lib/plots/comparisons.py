"""Comparisons of a few numbers, and of their spread: bars, dots, importances, histograms."""

from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from course_lib.plots.axes import Legend, Lines, finish, name_rows, number, reference_lines
from course_lib.plots.canvas import (
    HEIGHT,
    INK,
    RED,
    colour,
    figure,
    line_style,
    marker,
    panel,
    tint,
)
from course_lib.tables.inputs import as_list

Table: TypeAlias = Mapping[Any, Any] | pd.Series | pd.DataFrame

HATCHES = ("", "//", "..", "xx")
INCHES_PER_LABEL = 0.3


def bars(
    values: Table,
    *,
    errors: Table | None = None,
    highlight: Collection[Any] = (),
    stacked: bool = False,
    annotate: bool = True,
    vlines: Lines = None,
    percent: bool = False,
    legend: Legend = True,
    ax: Axes | None = None,
    alt: str | None = None,
    **settings: Any,
) -> Figure:
    """Horizontal bars, from the top down, each with its value written at its end.

    `values` maps labels to numbers; a DataFrame gives a group, or a stack, for each row.
    `errors` has the same labels and gives the whiskers' half-widths.
    """
    table = _table(values)
    spread = _aligned(errors, table)
    lanes = 1 if stacked else table.shape[1]
    made, ax = panel(ax, alt, height=_height(len(table) * lanes))
    starts = table.cumsum(axis=1) - table if stacked else 0 * table
    chosen = table.index.isin(as_list(highlight))
    for index, name in enumerate(table):
        drawn = ax.barh(
            _lane(len(table), index % lanes, lanes),
            table[name],
            height=0.76 / lanes,
            left=starts[name],
            xerr=None if spread is None else spread[name],
            color=[RED if is_chosen else colour(index) for is_chosen in chosen],
            hatch=["xx" if is_chosen else HATCHES[index % len(HATCHES)] for is_chosen in chosen],
            edgecolor="white",
            error_kw={"ecolor": INK, "elinewidth": 1.6, "capsize": 3},
            label=str(name) if table.shape[1] > 1 else None,
        )
        if annotate and (not stacked or index == table.shape[1] - 1):
            ends = starts[name] + table[name]
            paper = {"fc": "white", "ec": "none", "pad": 1}  # a reference line passes behind it
            ax.bar_label(drawn, [_written(end, percent) for end in ends], padding=5, bbox=paper)
    ax.margins(x=0.2 if annotate else 0.05)
    name_rows(ax, list(table.index))
    reference_lines(ax, vlines=vlines)
    finish(ax, legend, settings, percent="x" * percent)
    return made


def dots(
    values: Table,
    *,
    errors: Table | None = None,
    low: Table | None = None,
    high: Table | None = None,
    vlines: Lines = None,
    percent: bool = False,
    legend: Legend = True,
    ax: Axes | None = None,
    alt: str | None = None,
    **settings: Any,
) -> Figure:
    """A dot for each value, with a whisker of ± `errors`, or from `low` to `high`.

    Unlike bars, dots need no zero on the axis, so they suit close scores.
    """
    table = _table(values)
    lows, highs = _aligned(low, table), _aligned(high, table)
    if (spread := _aligned(errors, table)) is not None:
        lows, highs = table - spread, table + spread
    if (lows is None) != (highs is None):
        raise ValueError("An interval needs both ends: pass low and high together.")
    made, ax = panel(ax, alt, height=_height(len(table) * max(1, table.shape[1] * 0.6)))
    for index, name in enumerate(table):
        at = _lane(len(table), index, table.shape[1], width=0.6)
        if lows is not None and highs is not None:
            ax.hlines(at, lows[name], highs[name], color=colour(index), linewidth=2.4)
        label = str(name) if table.shape[1] > 1 else None
        ax.plot(table[name], at, marker(index), color=colour(index), markersize=10, label=label)
    name_rows(ax, list(table.index))
    reference_lines(ax, vlines=vlines)
    finish(ax, legend, settings, percent="x" * percent)
    return made


def importances(
    tables: pd.DataFrame | pd.Series | Mapping[str, pd.DataFrame | pd.Series],
    *,
    top: int = 10,
    highlight: Collection[Any] = (),
    ax: Axes | None = None,
    alt: str | None = None,
    **settings: Any,
) -> Figure:
    """The `top` features, ranked, from a Series or a DataFrame with `importance` and `std`.

    A mapping of titles to tables gives one panel each. Highlighted features are always shown.
    """
    highlight = as_list(highlight)
    if isinstance(tables, Mapping):
        if ax is not None:
            raise ValueError("Several tables need a figure of their own: leave out ax.")
        rows = min(top + len(highlight), max(len(table) for table in tables.values()))
        made, axes = figure(1, len(tables), alt=alt, height=_height(rows), squeeze=False)
        for each, (title, table) in zip(axes.flat, tables.items(), strict=True):
            importances(table, top=top, highlight=highlight, ax=each, title=title, **settings)
        return made
    table = tables.to_frame("importance") if isinstance(tables, pd.Series) else tables
    ranked = table.sort_values("importance", ascending=False, kind="stable")
    shown = ranked[(np.arange(len(ranked)) < top) | ranked.index.isin(highlight)]
    options = {"xlabel": "importance", "annotate": False, "highlight": highlight, **settings}
    return bars(shown["importance"], errors=shown.get("std"), ax=ax, alt=alt, **options)


def histogram(
    samples: ArrayLike | Mapping[str, ArrayLike],
    *,
    bins: int | ArrayLike = 30,
    density: bool = False,
    vlines: Lines = None,
    spans: Mapping[str, tuple[float, float]] | None = None,
    percent: bool = False,
    legend: Legend = True,
    ax: Axes | None = None,
    alt: str | None = None,
    **settings: Any,
) -> Figure:
    """One sample, or several named ones on shared bins. `spans` shades intervals (low, high)."""
    made, ax = panel(ax, alt)
    named = samples if isinstance(samples, Mapping) else {"_sample": samples}
    arrays = {name: np.ravel(sample).astype(float) for name, sample in named.items()}
    pooled = np.concatenate(list(arrays.values()))
    edges = np.histogram_bin_edges(pooled[~np.isnan(pooled)], bins)
    for index, (name, sample) in enumerate(arrays.items()):
        heights, _ = np.histogram(sample, edges, density=density)
        dashes = line_style(index)["linestyle"]
        ink = colour(index)
        ax.stairs(heights, edges, fill=True, fc=(ink, 0.3), ec=ink, ls=dashes, lw=2, label=name)
    for index, (name, span) in enumerate((spans or {}).items(), start=len(arrays)):
        ax.axvspan(*span, fc=tint(colour(index), 0.2), ec=colour(index), label=name, zorder=0)
    reference_lines(ax, vlines=vlines)
    ylabel = "density" if density else "count"
    finish(ax, legend, {"ylabel": ylabel, **settings}, percent="x" * percent)
    return made


def _table(values: Table) -> pd.DataFrame:
    table = values if isinstance(values, pd.DataFrame) else pd.Series(values).to_frame("value")
    return table.astype(float)


def _aligned(values: Table | None, table: pd.DataFrame) -> pd.DataFrame | None:
    """Match by label, so that a whisker cannot land on another row's bar."""
    return None if values is None else _table(values).loc[table.index, table.columns]


def _height(n_labels: float) -> float:
    natural = 1.2 + INCHES_PER_LABEL * n_labels
    return max(natural, min(HEIGHT, 1.4 + 0.6 * n_labels))


def _lane(n_rows: int, lane: int, n_lanes: int, width: float = 0.76) -> np.ndarray:
    return np.arange(n_rows) + (lane - (n_lanes - 1) / 2) * width / n_lanes


def _written(value: float, percent: bool) -> str:
    if np.isnan(value):
        return ""
    return f"{value:.1%}" if percent else number(value)
