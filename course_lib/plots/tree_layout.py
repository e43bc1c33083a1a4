"""Where a tree's boxes go so that none overlaps another, and how much of the tree fits."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass

Children = Mapping[int, tuple[int, int]]
"""The left and right child of each node that is drawn with its split."""

SizeOf = Callable[[int, bool], tuple[float, float]]
"""The width and height of a node's box, given the node and whether its split is drawn."""


@dataclass(frozen=True)
class Layout:
    """Each node's centre, measured from the left edge, and level, with the size of the whole."""

    x: dict[int, float]
    level: dict[int, int]
    width: float
    level_heights: list[float]


def tidy(children: Children, size_of: SizeOf, gap: float) -> Layout:
    """Reingold and Tilford's layout: push sibling subtrees apart until no level of them touches."""
    order, level = [0], {0: 0}
    for node in order:
        for child in children.get(node, ()):
            level[child] = level[node] + 1
            order.append(child)
    outline: dict[int, list[tuple[float, float]]] = {}  # a subtree's two edges, level by level
    reach: dict[int, float] = {}  # from a node's centre to each child's
    heights = [0.0] * (max(level.values()) + 1)
    for node in reversed(order):
        width, height = size_of(node, node in children)
        heights[level[node]] = max(heights[level[node]], height)
        outline[node] = [(-width / 2, width / 2)]
        if node in children:
            left, right = (outline[child] for child in children[node])
            reach[node] = max(a[1] - b[0] + gap for a, b in zip(left, right, strict=False)) / 2
            outline[node] += _joined(left, right, reach[node])
    start, end = min(low for low, _ in outline[0]), max(high for _, high in outline[0])
    x = {0: -start}
    for node in order:
        for child, side in zip(children.get(node, ()), (-1, 1), strict=False):
            x[child] = x[node] + side * reach[node]
    return Layout(x, level, end - start, heights)


def splits_that_fit(
    children_of: Callable[[int], tuple[int, int] | None], fits: Callable[[Children], bool]
) -> Children:
    """Open the tree from the root, level by level, skipping each split that would not fit."""
    shown: dict[int, tuple[int, int]] = {}
    waiting = deque([0])
    while waiting:
        node = waiting.popleft()
        pair = children_of(node)
        if pair is not None and fits({**shown, node: pair}):
            shown[node] = pair
            waiting.extend(pair)
    return shown


def _joined(
    left: list[tuple[float, float]], right: list[tuple[float, float]], reach: float
) -> list[tuple[float, float]]:
    joined = []
    for level in range(max(len(left), len(right))):
        low = left[level][0] - reach if level < len(left) else right[level][0] + reach
        high = right[level][1] + reach if level < len(right) else left[level][1] - reach
        joined.append((low, high))
    return joined
