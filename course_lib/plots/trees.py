"""A fitted tree as a flow chart, in full-sized text whatever the size of the tree."""

from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from course_lib.plots.canvas import FONT_SIZE, GREY, HEIGHT, INK, RED, panel
from course_lib.plots.tree_labels import NodeLabels
from course_lib.plots.tree_layout import Children, splits_that_fit, tidy

# In inches: around a box's text, between neighbours, and between one level and the next.
PADDING, GAP, LEAST_DROP, MOST_DROP = 0.06, 0.08, 0.36, 0.75
LARGER_FONT_SIZES, MOST_ENLARGED_SPLITS = (18, 16), 4


def tree(
    model: Any,
    *,
    max_depth: int | None = None,
    rows: bool = False,
    missing: bool = False,
    path_of: Any = None,
    title: str | None = None,
    height: float | None = None,
    ax: Axes | None = None,
    alt: str | None = None,
) -> Figure:
    """Draw as much of a fitted tree as fits, down to `max_depth`. Dashed boxes stand for the rest.

    `rows` counts the rows along each branch, `missing` marks the branch that a missing value
    takes, and `path_of` (a table of one row) picks out the route of that row.
    """
    labels = NodeLabels(model)
    depth = labels.tree.max_depth
    depth = depth if max_depth is None else min(depth, max_depth)
    per_level = 1.5 if labels.tree.is_subset.any() else 1.2
    made, ax = panel(ax, alt, height=height or min(HEIGHT, per_level * (depth + 1)))
    ax.set(title=title)
    ax.set_axis_off()
    route = frozenset() if path_of is None else _route(model, path_of)
    ax.add_artist(FlowChart(labels, depth, rows, missing, route))
    return made


def _route(model: Any, row: Any) -> frozenset[int]:
    leaves = model.apply(row)
    if len(leaves) != 1:
        raise ValueError(f"path_of takes one row, such as X.iloc[[0]], not {len(leaves)}.")
    route, parents = [int(leaves[0])], model.tree_.parents
    while route[-1] != 0:
        route.append(int(parents[route[-1]]))
    return frozenset(route)


@dataclass(eq=False)
class FlowChart(Artist):
    """Lays itself out when it is drawn, since only then is the size of its panel known."""

    labels: NodeLabels
    max_depth: int
    shows_rows: bool
    shows_missing: bool
    route: frozenset[int]

    def __post_init__(self) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._font_size = FONT_SIZE
        self._parents = self.labels.tree.parents
        self._is_last = self.labels.tree.is_leaf | (self.labels.tree.depths >= self.max_depth)

    def draw(self, renderer: RendererBase) -> None:
        for part in self.parts(renderer):
            part.draw(renderer)

    def parts(self, renderer: RendererBase) -> list[Artist]:
        """The lines, then the texts. A small tree gets larger text, if all of it still fits."""
        n_splits = (~self._is_last).sum()
        for size in (*LARGER_FONT_SIZES * int(n_splits <= MOST_ENLARGED_SPLITS), FONT_SIZE):
            self._font_size = size
            parts, n_shown = self._arrange(renderer)
            if n_shown == n_splits:
                break
        return parts

    def _arrange(self, renderer: RendererBase) -> tuple[list[Artist], int]:
        """The parts, placed in inches from the figure's corner, and how many splits they show."""
        assert self.axes is not None
        room = self.axes.bbox.transformed(self.figure.dpi_scale_trans.inverted())
        box_of, label_of = cache(self._box), cache(self._branch_label)
        least_drop = LEAST_DROP * (self._font_size / FONT_SIZE) ** 2

        @cache
        def size_of(node: int, is_open: bool) -> tuple[float, float]:
            extent = box_of(node, is_open).get_window_extent(renderer)
            width, height = extent.width / self.figure.dpi, extent.height / self.figure.dpi
            label_width = label_of(node).get_window_extent(renderer).width / self.figure.dpi
            return max(width, label_width) + 2 * PADDING, height + 2 * PADDING

        def fits(children: Children) -> bool:
            trial = tidy(children, size_of, GAP)
            tall = sum(trial.level_heights) + least_drop * (len(trial.level_heights) - 1)
            return trial.width <= room.width and tall <= room.height

        children = splits_that_fit(self._children, fits)
        layout = tidy(children, size_of, GAP)
        heights = layout.level_heights
        spare = room.height - sum(heights)
        drop = min(MOST_DROP, spare / max(len(heights) - 1, 1))
        first_top = room.y1 - (spare - drop * (len(heights) - 1)) / 2
        tops = list(accumulate((-height - drop for height in heights), initial=first_top))
        widen = min(1.25, room.width / layout.width)
        x = {node: room.x0 + room.width / 2 + widen * (at - layout.width / 2)
             for node, at in layout.x.items()}  # fmt: skip

        lines: list[Artist] = []
        texts: list[Artist] = []
        for node, level in layout.level.items():
            box = box_of(node, node in children)
            box.set_position((x[node], tops[level] - PADDING))
            texts.append(box)
            corner = tops[level + 1] + 0.56 * drop
            for child in children.get(node, ()):
                across = [x[node], x[node], x[child], x[child]]
                down = [tops[level] - PADDING, corner, corner, tops[level + 1]]
                lines.append(self._placed(Line2D(across, down, **self._line_style(child))))
                label_of(child).set_position((x[child], corner))
                texts.append(label_of(child))
        return lines + texts, len(children)

    def _children(self, node: int) -> tuple[int, int] | None:
        nodes = self.labels.tree
        if self._is_last[node]:
            return None
        return int(nodes.left[node]), int(nodes.right[node])

    def _box(self, node: int, is_open: bool) -> Text:
        look: dict[str, Any] = {"fc": "white", "ec": INK, "lw": 1.2}
        if is_open:
            words = self.labels.question(node)
        elif self.labels.tree.is_leaf[node]:
            words, look["fc"] = self.labels.leaf(node), self.labels.fill(node)
        else:
            words = self.labels.stub(node)
            look |= {"fc": "#F2F2F2", "ec": GREY, "ls": "--"}
        if node in self.route:
            look |= {"ec": RED, "lw": 3}
        look["boxstyle"] = f"round,pad={PADDING * 72 / self._font_size}"
        return self._text(words, va="top", bbox=look)

    def _branch_label(self, child: int) -> Text:
        nodes, parent = self.labels.tree, self._parents[child]
        is_left = child == nodes.left[parent]
        words = "yes" if is_left else "no"
        if self.shows_missing and is_left == bool(nodes.missing_left[parent]):
            words += " or missing"
        if self.shows_rows:
            words += f" ({nodes.n_rows[child]:,})"
        paper = {"fc": "white", "ec": "none", "pad": 1}
        return self._text(words, va="center", style="italic", bbox=paper)

    def _line_style(self, child: int) -> dict[str, Any]:
        return {"color": RED, "lw": 3.5} if child in self.route else {"color": GREY, "lw": 1.4}

    def _text(self, words: str, **style: Any) -> Text:
        plain = {"ha": "center", "fontsize": self._font_size, "parse_math": False}
        return self._placed(Text(0, 0, words, **plain, **style))  # type: ignore[arg-type]

    def _placed(self, part: Any) -> Any:
        part.set_figure(self.figure)
        part.set_transform(self.figure.dpi_scale_trans)
        return part
