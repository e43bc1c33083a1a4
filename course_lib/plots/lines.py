"""Curves: errors against a setting, and fits along one feature."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from course_lib.plots.axes import Legend, Lines, finish, reference_lines
from course_lib.plots.canvas import GREY, INK, RED, SKY, colour, line_style, marker, panel

Bands = Mapping[str, tuple[ArrayLike, ArrayLike]] | None

MOST_MARKED_POINTS = 25


def curves(
    x: ArrayLike | None,
    series: Mapping[str, Any] | pd.DataFrame,
    *,
    bands: Bands = None,
    hlines: Lines = None,
    vlines: Lines = None,
    best: Mapping[str, Literal["min", "max"]] | None = None,
    points: Mapping[str, tuple[Any, Any]] | None = None,
    percent: bool = False,
    legend: Legend = True,
    ax: Axes | None = None,
    alt: str | None = None,
    **settings: Any,
) -> Figure:
    """One line for each entry of `series`, against `x`.

    With `x=None`, a Series is drawn against its index and anything else against 1, 2, 3 ...
    `bands` maps a name to (low, high); it takes the colour of the line with that name.
    `best={"test": "min"}` rings that line's lowest point, and `points` marks any other (x, y).
    """
    made, ax = panel(ax, alt)
    places = {name: _places(x, values) for name, values in series.items()}
    heights = {name: np.asarray(values, dtype=float) for name, values in series.items()}
    for index, (name, at) in enumerate(places.items()):
        dot = marker(index) if len(at) <= MOST_MARKED_POINTS else ""
        ax.plot(at, heights[name], marker=dot, label=str(name), **line_style(index))
    _shade(ax, bands, places, x)
    for name, extreme in (best or {}).items():
        spot = {"min": np.nanargmin, "max": np.nanargmax}[extreme](heights[name])
        ax.plot(places[name][spot], heights[name][spot], "o", ms=17, mfc="none", mec=INK, mew=2)
    for index, (name, point) in enumerate((points or {}).items()):
        shape = "*XP"[index % 3]
        ax.plot(*point, shape, ms=18 if shape == "*" else 13, color=RED, mec=INK, label=name)
    reference_lines(ax, hlines, vlines)
    if all(at.dtype.kind in "iu" for at in places.values()):
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    ax.grid(axis="y")
    finish(ax, legend, settings, percent="y" * percent)
    return made


def fits(
    x: ArrayLike | None,
    y: ArrayLike | None,
    grid: ArrayLike,
    predictions: Mapping[str, ArrayLike] | None = None,
    *,
    truth: ArrayLike | None = None,
    many: ArrayLike | None = None,
    many_label: str = "single fits",
    bands: Bands = None,
    hlines: Lines = None,
    vlines: Lines = None,
    legend: Legend = True,
    ax: Axes | None = None,
    alt: str | None = None,
    **settings: Any,
) -> Figure:
    """The rows (x, y) as dots, under predictions made along `grid`.

    `truth` is the true function on the grid, and `many` (fits x grid) a bundle of thin curves.
    Pass `x=None, y=None` for no dots.
    """
    made, ax = panel(ax, alt)
    along = np.ravel(grid)
    predictions = predictions or {}
    if x is not None and y is not None:
        ax.scatter(np.ravel(x), np.ravel(y), color=GREY, **_dot_style(np.size(y)))
    if many is not None:
        bundle = [np.column_stack([along, curve]) for curve in np.asarray(many)]
        ax.add_collection(LineCollection(bundle, colors=SKY, linewidths=1, alpha=0.45))
        ax.plot([], [], color=SKY, linewidth=1.2, label=many_label)
        ax.autoscale_view()
    if truth is not None:
        ax.plot(along, truth, color=INK, linestyle=(0, (2, 1.5)), lw=2, label="truth", zorder=3)
    for index, (name, values) in enumerate(predictions.items()):
        if many is not None:  # a white edge lifts the line off the bundle
            ax.plot(along, values, color="white", linewidth=5.5)
        ax.plot(along, values, label=name, **line_style(index))
    _shade(ax, bands, dict.fromkeys(predictions, along), along)
    reference_lines(ax, hlines, vlines)
    finish(ax, legend, {"xlabel": "x", "ylabel": "y", **settings})
    return made


def _dot_style(n_rows: int) -> dict[str, Any]:
    """A few rows lie on top, where a fit through them cannot hide them. Many are a backdrop."""
    if n_rows <= 60:
        return {"s": 45, "edgecolors": INK, "linewidths": 1, "zorder": 4}
    return {"s": 30 if n_rows <= 200 else 14, "alpha": 0.75, "linewidths": 0}


def _places(x: ArrayLike | None, values: Any) -> np.ndarray:
    if x is not None:
        return np.asarray(x)
    if isinstance(values, pd.Series):
        return values.index.to_numpy()
    return np.arange(1, len(values) + 1)


def _shade(ax: Axes, bands: Bands, lines: Mapping[Any, np.ndarray], x: ArrayLike | None) -> None:
    """A band shares the colour of its line. One without a line gets a legend entry instead."""
    names = list(dict.fromkeys([*lines, *(bands or {})]))
    for name, (low, high) in (bands or {}).items():
        at = lines[name] if name in lines else _places(x, low)
        label = None if name in lines else name
        ax.fill_between(
            at, low, high, color=colour(names.index(name)), alpha=0.2, lw=0, label=label
        )
