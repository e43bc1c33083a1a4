"""Shapley values: a waterfall for one row, and a beeswarm for many."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from course_lib.plots.axes import as_typed, finish, name_rows
from course_lib.plots.canvas import BLUE, GREEN, GREY, HEIGHT, INK, ORANGE, PURPLE, RED, panel
from course_lib.plots.explanation_labels import output_name, short
from course_lib.shapley import ShapleyValues
from course_lib.tables.columns import Columns

# Dark to light as well as blue to orange, so that the order survives in grey.
LOW_TO_HIGH = LinearSegmentedColormap.from_list("low to high", ["#003A70", BLUE, ORANGE, "#FFC94D"])
MOST_DOTS, SWARM_BINS = 1000, 60
# Colours that are not on that scale, since labels have no order.
LABEL_LOOKS = [
    {"color": colour, "marker": marker, "linewidths": 0}
    for colour, marker in zip((GREEN, PURPLE, INK, RED), "^sDv", strict=True)
]
CROSS = {"color": GREY, "marker": "x", "linewidths": 1, "zorder": 0.9}


def waterfall(
    explanation: ShapleyValues,
    row: int = 0,
    *,
    top: int = 8,
    label: Any = None,
    ax: Axes | None = None,
    alt: str | None = None,
    **settings: Any,
) -> Figure:
    """From the base value to the output for the row at position `row`, largest step first.

    Features beyond the `top` ones share a bar. `label` chooses a class.
    """
    values, base = explanation.select(label)
    phi, data = values[row], explanation.data
    order = np.argsort(-np.abs(phi), kind="stable")
    shown, rest = np.split(order, [top + (len(order) == top + 1)])
    names = [f"{short(data.columns[j])} = {short(data.iloc[row, j], 16)}" for j in shown]
    steps = phi[shown]
    if len(rest):
        names, steps = [*names, f"{len(rest)} other features"], np.append(steps, phi[rest].sum())
    made, ax = panel(ax, alt, height=_height(len(steps) + 2))
    ends, places = base + np.cumsum(steps), np.arange(1, len(steps) + 1)
    bars = ax.barh(places, steps, 0.66, ends - steps, color=np.where(steps > 0, RED, BLUE))
    for bar, step in zip(bars, steps, strict=True):
        bar.set(hatch="" if step > 0 else "//", edgecolor="white", linewidth=0)
        bar.sticky_edges.x.clear()
    stops = np.append(base, ends)
    ax.vlines(stops, np.arange(len(stops)), np.arange(len(stops)) + 1, color=GREY, lw=1, zorder=0)
    ax.plot([base, ends[-1]], [0, len(stops)], "D", color=INK, markersize=9)
    # The same decimals throughout, so that the reader can do the sum.
    decimals = int(max(0, 2 - np.floor(np.log10(np.abs(steps).max() or 1.0))))
    changes = [f"{step:+,.{decimals}f}" for step in steps]
    texts = [f"{base:,.{decimals}f}", *changes, f"{ends[-1]:,.{decimals}f}"]
    rights = [base, *np.maximum(ends, ends - steps), ends[-1]]
    for place, (text, right) in enumerate(zip(texts, rights, strict=True)):
        text, weight = text.replace("-", "−"), "normal" if 0 < place < len(stops) else "bold"
        ax.annotate(
            text, (right, place), (9, 0), textcoords="offset points", va="center", weight=weight
        )
    span = np.ptp(stops) or 1.0
    ax.set_xlim(stops.min() - 0.05 * span, stops.max() + 0.25 * span)
    name_rows(ax, ["base value", *names, "this row"])
    xlabel = output_name(explanation.output, explanation.classes, label)
    finish(ax, False, {"xlabel": xlabel, **settings})
    return made


def beeswarm(
    explanation: ShapleyValues,
    *,
    top: int = 8,
    label: Any = None,
    ax: Axes | None = None,
    alt: str | None = None,
    **settings: Any,
) -> Figure:
    """A dot for each row's value, for the `top` features by mean size. `label` chooses a class.

    Colour is the rank of the row's own value. A lane of labels has its own key, which names up to
    four. Of more than 1,000 rows, 1,000 evenly spaced ones are drawn.
    """
    values, data = explanation.select(label)[0], explanation.data
    shown = np.argsort(-np.abs(values).mean(axis=0), kind="stable")[:top]
    rows = np.linspace(0, len(values) - 1, min(len(values), MOST_DOTS), dtype=int)
    made, ax = panel(ax, alt, height=_height(len(shown) + 2))
    x = values[np.ix_(rows, shown)].T
    edges = np.linspace(x.min(), x.max(), SWARM_BINS)
    y = np.array([place + _spread(np.digitize(phi, edges)) for place, phi in enumerate(x)])
    scale = ScalarMappable(Normalize(0, 1), LOW_TO_HIGH)
    has_scale = False
    for place, j in enumerate(shown):
        column = data.iloc[rows, j]
        if (ranks := _ranks(column)) is None:
            groups = _label_groups(column, x[place])
        else:
            is_known, has_scale = ~np.isnan(ranks), True
            colours = scale.to_rgba(ranks[is_known])
            ax.scatter(x[place, is_known], y[place, is_known], 18, colours, linewidths=0)
            groups = [("missing", ~is_known, CROSS)]
        key = [
            ax.scatter(x[place, among], y[place, among], 18, label=name, **look)
            for name, among, look in groups
            if among.any()
        ]
        _add_key(ax, place, key)
    if has_scale:
        bar = made.colorbar(scale, ax=ax, label="the feature's own value", aspect=30, pad=0.02)
        bar.set_ticks([0, 1], labels=["low", "high"])
    ax.axvline(0, color=INK, linewidth=1, zorder=0)
    name_rows(ax, [short(data.columns[j]) for j in shown])
    quantity = output_name(explanation.output, explanation.classes, label)
    finish(ax, False, {"xlabel": f"Shapley value ({quantity})", **settings})
    return made


def _spread(bins: np.ndarray) -> np.ndarray:
    """Offsets that stack the dots of a bin outwards from the middle of their lane."""
    turn = pd.Series(bins).groupby(bins).cumcount().to_numpy()
    offsets = (turn + 1) // 2 * (-1) ** turn
    return 0.4 * offsets / max(4, offsets.max())


def _ranks(column: pd.Series) -> np.ndarray | None:
    """From 0 for the lowest value to 1 for the highest, as a model orders them; None for labels."""
    try:
        columns = Columns(column.to_frame())
    except ValueError:  # these few rows look like numbers with stray text, but the model took them
        return None
    if columns.n_categories[0]:
        return None
    ranks = pd.Series(columns.encode(column.to_frame())[:, 0]).rank()
    return np.asarray((ranks - ranks.min()) / (ranks.max() - ranks.min() or 1.0))


def _label_groups(column: pd.Series, phi: np.ndarray) -> list[tuple[str, np.ndarray, dict]]:
    """The name, rows and look of the labels that move the output most, and then of the rest."""
    codes, labels = pd.factorize(column, use_na_sentinel=False)
    n_named = len(LABEL_LOOKS) - (len(labels) > len(LABEL_LOOKS))
    largest = np.argsort(-np.abs(np.bincount(codes, phi)), kind="stable")[:n_named]
    named = sorted(largest, key=lambda code: phi[codes == code].mean())
    groups = [
        (as_typed(short(labels[code], 12)), codes == code, look)
        for code, look in zip(named, LABEL_LOOKS, strict=False)
    ]
    return [*groups, ("other", ~np.isin(codes, named), CROSS)]


def _add_key(ax: Axes, place: int, dots: list) -> None:
    """A lane's own legend, to its right, where it covers no dot and no title."""
    if dots:
        where: dict[str, Any] = {"bbox_to_anchor": (1, place), "loc": "center left"}
        where |= {"bbox_transform": ax.get_yaxis_transform(), "borderaxespad": 0.2, "borderpad": 0}
        tight: dict[str, Any] = {"handlelength": 1, "handletextpad": 0.2, "columnspacing": 0.6}
        tight |= {"labelspacing": 0, "ncols": 2, "fontsize": 11, "markerscale": 1.6}
        key = Legend(ax, dots, [dot.get_label() for dot in dots], **where, **tight)
        ax.add_artist(key).set_clip_on(False)


def _height(n_lanes: int) -> float:
    return max(1.1 + 0.3 * n_lanes, min(HEIGHT, 1.2 + 0.5 * n_lanes))
