"""What the charts share: reference lines, legends and axis labels."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from course_lib.plots.canvas import INK, RED

Lines = Mapping[str, float] | None
Legend = bool | str

_REFERENCE_STYLES = ((INK, ":"), (RED, "--"), (INK, "-."), (RED, "-"))


def reference_lines(ax: Axes, hlines: Lines = None, vlines: Lines = None) -> None:
    """Thin labelled lines across the axes. A label that starts with `_` stays out of the legend."""
    wanted: list[tuple[Any, str, float]] = [
        *((ax.axhline, label, at) for label, at in (hlines or {}).items()),
        *((ax.axvline, label, at) for label, at in (vlines or {}).items()),
    ]
    style = -1
    for draw, label, at in wanted:
        # An unlabelled line is the twin of the one before it, like an interval's second end.
        style = max(style + (not label.startswith("_")), 0)
        ink, dashes = _REFERENCE_STYLES[style % len(_REFERENCE_STYLES)]
        draw(at, color=ink, linestyle=dashes, linewidth=1.8, label=label, zorder=2.5)


def name_rows(ax: Axes, names: list) -> None:
    """A lane for each name, from the top down."""
    ax.set_yticks(range(len(names)), list(map(str, names)), parse_math=False)
    ax.set_ylim(len(names) - 0.45, -0.55)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x")


def add_legend(ax: Axes, legend: Legend) -> None:
    """True: beside a lone panel, or inside one of several. Or a side, or a matplotlib `loc`."""
    if not legend or not ax.get_legend_handles_labels()[0]:
        return
    if legend is True:
        spec = ax.get_subplotspec()
        legend = "right" if spec is None or spec.get_gridspec().ncols == 1 else "best"
    if legend == "right":
        ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
    elif legend == "above":
        tight = {"borderaxespad": 0, "handletextpad": 0, "columnspacing": 0.3, "handlelength": 1.5}
        ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, **tight)
    elif legend == "below":
        handles, labels = ax.get_legend_handles_labels()
        ax.figure.legend(handles, labels, loc="outside lower center", ncols=min(len(labels), 4))
    else:
        ax.legend(loc=legend)  # type: ignore[call-overload]


def finish(ax: Axes, legend: Legend, settings: Mapping[str, Any], percent: str = "") -> None:
    """Apply `ax.set(**settings)` and the legend. `percent` names the axes that hold shares."""
    # A change of scale resets the ticks, so it goes first.
    ax.set(**{key: value for key, value in settings.items() if key.endswith("scale")})
    for name, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
        if axis.get_scale() == "log":
            _plain_log_ticks(axis)
        if name in percent:
            axis.set_major_formatter(FuncFormatter(lambda share, _: f"{number(100 * share, 6)}%"))
    ax.set(**{key: value for key, value in settings.items() if not key.endswith("scale")})
    add_legend(ax, legend)


def number(value: float, digits: int = 3) -> str:
    """A number as one would write it on a board: 0.0123, 45.7, 181,000."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = f"{value:,.0f}" if 10 ** (digits - 1) <= abs(rounded) < 1e12 else f"{rounded:g}"
    return text.replace("-", "−")


def as_typed(name: object) -> str:
    """A name from the data, kept from matplotlib's habit of reading `$…$` as a formula."""
    return str(name).replace("$", r"\$")


def _plain_log_ticks(axis: Axis) -> None:
    """Write 0.01 and 100, not powers of ten, and add 2 and 5 where the range is short."""
    low, high = sorted(axis.get_view_interval())
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 60 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    axis.set_minor_formatter(NullFormatter())
