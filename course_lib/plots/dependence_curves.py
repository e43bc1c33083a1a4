"""Partial dependence: curves for one feature, with ICE, and a surface for two."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from course_lib.dependence import PartialDependence
from course_lib.plots.axes import Legend, as_typed, finish
from course_lib.plots.canvas import INK, SKY, line_style, marker, panel
from course_lib.plots.explanation_labels import output_name, short

MOST_TICKS = 25
_SLANTED: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
_ON_A_SCALE = {"integer", "floating", "mixed-integer-float", "datetime64", "date", "timedelta64"}


def dependence(
    results: PartialDependence | Mapping[str, PartialDependence],
    *,
    ice: int = 0,
    by: Any = None,
    centred: bool = False,
    label: Any = None,
    legend: Legend = True,
    ax: Axes | None = None,
    alt: str | None = None,
    **settings: Any,
) -> Figure:
    """A result of `partial_dependence`, or `{name: result}` for several on the same feature.

    `ice` adds that many rows' own curves, which `by` (a group for each row) colours. `centred`
    starts every curve at 0, and `label` chooses a class. Ticks on the axis mark the deciles.
    """
    named = dict(results) if isinstance(results, Mapping) else {"partial dependence": results}
    first = next(iter(named.values()))
    if len(named) > 1 and (ice or any(len(result.grid) == 2 for result in named.values())):
        raise ValueError("ICE curves and surfaces show one result at a time.")
    made, ax = panel(ax, alt)
    quantity = output_name(first.output, first.classes, label)
    if len(first.grid) == 2:
        _surface(ax, first, label, settings.pop("zlabel", quantity))
        finish(ax, False, settings)
        return made
    labels = _labels_of([result.grid[0] for result in named.values()])
    for index, (name, result) in enumerate(named.items()):
        at, (average, individual) = _places(result.grid[0], labels), result.select(label)
        style = line_style(index)
        if ice:
            _bundle(ax, at, individual, ice, by, centred)
            style = {"color": INK, "linewidth": 3.5}
        if labels is not None:
            style |= {"marker": marker(index), "markersize": 10, "linestyle": "-" if ice else ""}
        ax.plot(at, average - centred * average[0], label=name, zorder=3, **style)
    _name_axis(ax.xaxis, first.grid[0].name, labels)
    if labels is None:
        _mark_deciles(ax, first.data.iloc[:, 0], first.grid[0])
    if labels is None and first.grid[0].dtype.kind in "iu":
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 4, 5, 10]))
    ax.grid(axis="y")
    ylabel = f"change in {quantity}" if centred else quantity
    finish(ax, legend if ice or len(named) > 1 else False, {"ylabel": ylabel, **settings})
    return made


def _bundle(
    ax: Axes, at: np.ndarray, curves: np.ndarray | None, count: int, by: Any, centred: bool
) -> None:
    if curves is None:
        raise ValueError("This result has no ICE curves: compute it with ice=True.")
    groups = pd.Series("one row (ICE)" if by is None else np.asarray(by), range(len(curves)))
    shown = groups.iloc[np.linspace(0, len(curves) - 1, min(count, len(curves)), dtype=int)]
    ax.xaxis.update_units(at)  # a collection, unlike a line, does not convert dates itself
    curves, x = curves - centred * curves[:, :1], ax.convert_xunits(at)
    for index, (name, rows) in enumerate(shown.groupby(shown, dropna=False)):
        style = {"color": SKY} if by is None else line_style(index)
        lines = [np.column_stack([x, curve]) for curve in curves[rows.index]]
        width, alpha = (1.1, 0.6) if len(shown) > 10 else (2.0, 0.9)
        ax.add_collection(LineCollection(lines, linewidths=width, alpha=alpha, **style))
        ax.plot([], [], linewidth=1.8, label=as_typed(name), **style)
    ax.autoscale_view()


def _surface(ax: Axes, result: PartialDependence, label: Any, quantity: str) -> None:
    labels = [_labels_of([grid]) for grid in result.grid]
    x, y = (_places(grid, names) for grid, names in zip(result.grid, labels, strict=True))
    across, up = np.argsort(x), np.argsort(y)
    heights = result.select(label)[0][across][:, up].T
    mesh = ax.pcolormesh(x[across], y[up], heights, shading="nearest", cmap="viridis")
    ax.figure.colorbar(mesh, ax=ax, label=quantity)
    for axis, grid, names in zip((ax.xaxis, ax.yaxis), result.grid, labels, strict=True):
        _name_axis(axis, grid.name, names)


def _labels_of(grids: list[pd.Index]) -> list | None:
    """Every label of a categorical feature, or None for a feature that has a scale."""
    if grids[0].dtype.kind != "b" and grids[0].inferred_type in _ON_A_SCALE:
        return None
    return list(dict.fromkeys(value for grid in grids for value in grid))


def _places(grid: pd.Index, labels: list | None) -> np.ndarray:
    if labels is not None:
        return pd.Index(labels, dtype=object).get_indexer(grid.astype(object))
    if grid.inferred_type in ("datetime64", "date"):
        return pd.DatetimeIndex(grid).tz_localize(None).to_numpy()
    if grid.dtype.kind == "m":
        return np.asarray(grid / pd.Timedelta(days=1))
    return grid.to_numpy(float, na_value=np.nan)


def _name_axis(axis: Axis, feature: Any, labels: list | None) -> None:
    axis.set_label_text(as_typed(f"x{feature}" if isinstance(feature, int) else feature))
    if labels is not None:
        stride = -(-len(labels) // MOST_TICKS)
        texts = [as_typed(short(label, 14)) for label in labels[::stride]]
        is_crowded = isinstance(axis, XAxis) and len(texts) * max(map(len, texts)) > 36
        axis.set_ticks(range(0, len(labels), stride), texts, **(_SLANTED if is_crowded else {}))


def _mark_deciles(ax: Axes, column: pd.Series, grid: pd.Index) -> None:
    seen, at = np.sort(_places(pd.Index(column.dropna()), None)), _places(grid.dropna(), None)
    if len(seen) and len(at):
        deciles = seen[np.arange(1, 10) * len(seen) // 10]
        deciles = deciles[(deciles >= at.min()) & (deciles <= at.max())]
        ax.plot(
            deciles, [0.02] * len(deciles), "|", c=INK, ms=10, transform=ax.get_xaxis_transform()
        )
