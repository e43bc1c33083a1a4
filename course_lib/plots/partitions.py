"""The rectangles into which a tree cuts the plane of two features."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from course_lib.plots.canvas import INK, figure, panel
from course_lib.plots.surfaces import extent, plane, scatter
from course_lib.plots.tree_labels import NodeLabels
from course_lib.plots.trees import tree
from course_lib.tables.columns import Columns


def partition(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    ax: Axes | None = None,
    alt: str | None = None,
    **options: Any,
) -> Figure:
    """Each leaf's region in its colour, under the rows. Other options go to `scatter`.

    A regression tree's larger regions show their predictions, unless the rows have `labels`.
    """
    labels = NodeLabels(model)
    plane(X)
    names = labels.columns.names
    if len(names) != 2 or (isinstance(X, pd.DataFrame) and Columns(X).names != names):
        raise ValueError(f"X must hold the tree's two features, in order; the tree has {names}.")
    made, ax = panel(ax, alt)
    options = {**extent(X), **options}
    low, high = np.transpose([options["xlim"], options["ylim"]]).astype(float)
    corners, fills = [], []
    for leaf, start, end in regions(labels.tree, low, high):
        corners.append(np.array([start, (end[0], start[1]), end, (start[0], end[1])]))
        fills.append(labels.fill(leaf))
        is_roomy = ((end - start) / (high - low) > (0.16, 0.1)).all()
        if labels.classes is None and is_roomy and "labels" not in options:
            paper = {"fc": "white", "ec": "none", "alpha": 0.8, "pad": 2}
            look: dict[str, Any] = {"ha": "center", "va": "center", "weight": "bold", "bbox": paper}
            across, up = (start + end) / 2
            ax.text(across, up, labels.prediction(leaf), zorder=5, **look)
    weight = 1.8 if len(corners) <= 16 else 0.7
    ax.add_collection(PolyCollection(corners, facecolors=fills, edgecolors=INK, linewidths=weight))
    shown = None if labels.classes is None else y
    return scatter(X, shown, classes=labels.classes, ax=ax, **options)


def tree_and_partition(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    rows: bool = False,
    alt: str,
    **options: Any,
) -> Figure:
    """The tree on the left and its regions on the right, in matching colours."""
    made, (left, right) = figure(1, 2, alt=alt, width_ratios=(1.45, 1))
    tree(model, rows=rows, ax=left)
    return partition(model, X, y, ax=right, **{"legend": "above", **options})


def regions(
    nodes: Any, low: np.ndarray, high: np.ndarray
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each leaf, with the two opposite corners of its part of the box from `low` to `high`."""
    waiting = [(0, low, high)]
    while waiting:
        node, start, end = waiting.pop()
        if nodes.is_leaf[node]:
            yield node, start, end
            continue
        is_cut = np.arange(len(low)) == nodes.feature[node]
        cut = np.clip(nodes.threshold[node], start, end)
        waiting.append((nodes.left[node], start, np.where(is_cut, cut, end)))
        waiting.append((nodes.right[node], np.where(is_cut, cut, start), end))
