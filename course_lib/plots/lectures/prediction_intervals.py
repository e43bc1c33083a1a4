"""Lecture 11: a row's neighbours, the gaps between scores, and intervals house by house."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from course_lib.plots.axes import finish
from course_lib.plots.canvas import BLUE, GREY, INK, RED, SKY, figure, tint

PRICE = "price (1,000 USD)"


def neighbours(X: pd.DataFrame, w: NDArray, new_row: pd.Series, ax: Axes) -> None:
    """The training rows on two features. A blue dot's area is in proportion to its weight."""
    across, up = X.to_numpy(dtype=float).T
    ax.scatter(across, up, s=6, color=GREY, alpha=0.4, linewidths=0)
    has_weight = w > 0
    sizes = 5000 * w[has_weight]
    ax.scatter(across[has_weight], up[has_weight], s=sizes, color=BLUE, alpha=0.6, linewidths=0)
    (star,) = ax.plot(*new_row, "*", ms=24, color=RED, mec="white", mew=1.5)
    ax.set(xlabel=X.columns[0], ylabel=X.columns[1])
    if not ax.figure.legends:  # the panels of a figure share one legend
        keys = {
            "new house": star,
            "neighbour (larger dot, more weight)": Line2D([], [], ls="", marker="o", color=BLUE),
            "house with no weight": Line2D([], [], ls="", marker=".", color=GREY),
        }
        ax.figure.legend(keys.values(), keys.keys(), loc="outside lower center", ncols=3)


def weighted_prices(y: NDArray, w: NDArray, ends: Sequence[float], ax: Axes) -> None:
    """The total weight at each price, and the interval that it gives."""
    ax.axvspan(ends[0], ends[1], color=tint(SKY))
    ax.hist(y, bins=range(0, 801, 10), weights=w, color=BLUE)
    ax.set(xlim=(0, 650), ylim=(0, 0.35), xlabel=PRICE, ylabel="total weight")
    ax.set_title(f"90% interval: {ends[0]:.0f} to {ends[1]:.0f}")


def gaps(scores: Sequence[float], k: int, *, alt: str) -> Figure:
    """Sorted scores on a line, which they cut into gaps. The first k gaps are shaded."""
    edges = np.array([0, *scores, 1.25 * scores[-1]])
    drawn, ax = figure(alt=alt, height=2.8)
    ax.axvspan(0, edges[k], color=tint(SKY, 0.45))
    ax.vlines(scores, 0, 1, color=INK, lw=1.5)
    for number, middle in enumerate((edges[:-1] + edges[1:]) / 2, 1):
        ax.text(middle, 0.5, str(number), ha="center", va="center")
    Q = f"{scores[k - 1]:g}" if k <= len(scores) else "∞"
    ax.set_title(f"Q = {Q} covers {k} of the {len(scores) + 1} gaps")
    ax.set(xlim=(0, edges[-1]), ylim=(0, 1), xticks=scores, yticks=[], ylabel="gap")
    ax.set_xlabel("absolute error (1,000 USD)")
    return drawn


def intervals(predicted: NDArray, y: NDArray, ends: Sequence[NDArray], ax: Axes) -> None:
    """Each row's interval and target, against its prediction. A miss is a cross."""
    low, high = ends
    inside = (low <= y) & (y <= high)
    ax.vlines(predicted, low, high, color=tint(SKY, 0.6), lw=1.5, label="interval", zorder=1)
    ax.scatter(predicted[inside], y[inside], s=6, color=BLUE, linewidths=0, label="inside")
    ax.scatter(predicted[~inside], y[~inside], s=30, color=RED, marker="x", label="outside")
    settings = {"xlabel": f"predicted {PRICE}", "ylabel": PRICE, "ylim": (0, 700)}
    finish(ax, "upper left", settings)
