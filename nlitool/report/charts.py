"""The figures of reports. Importing this loads matplotlib, so do it only to draw."""

import io
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure as Drawing
from matplotlib.font_manager import fontManager
from matplotlib.ticker import EngFormatter, NullLocator

from nlitool.report.page import MADE_BY
from nlitool.report.table import cell_text, printable

INK, GREY, RULE, PALE_GREY = "#1c2430", "#5d6877", "#dde2e8", "#eceef1"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555")
MARKERS = "osD^vPX*"
LONGEST_LABEL, LEGEND_WIDTH = 40, 90
# For the scripts that matplotlib's own font lacks, whichever of these the machine has.
CJK_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")
STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "nlitool",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "font.size": 9,
    "text.color": INK,
    "axes.labelcolor": GREY,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "legend.frameon": False,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
} | {f"axes.spines.{edge}": False for edge in ("left", "right", "top", "bottom")}
# With no dates, the same figure is the same file.
METADATA: dict[str, dict[str, Any]] = {
    "svg": {"Creator": MADE_BY, "Date": None},
    "pdf": {"Creator": MADE_BY, "CreationDate": None},
    "png": {"Software": MADE_BY},
}


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float] | None = None


class Patch(NamedTuple):
    """A cell of a heat map. `shade` runs from 0 to 1; None is grey, and outside the comparison."""

    shade: float | None
    text: str
    details: Sequence[str] = ()
    outlined: bool = False


@cache
def _fonts() -> list[str]:
    installed = fontManager.get_font_names()
    return ["DejaVu Sans", *(font for font in CJK_FONTS if font in installed), "sans-serif"]


@contextmanager
def _styled() -> Iterator[None]:
    style: Any = STYLE | {"font.family": _fonts()}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@_styled()
def rendered(drawing: Drawing, format: str) -> bytes:
    file = io.BytesIO()
    # With bbox_inches="tight", matplotlib would draw everything twice.
    bounds = drawing.get_tightbbox().padded(0.1)
    drawing.savefig(file, format=format, dpi=200, bbox_inches=bounds, metadata=METADATA[format])
    return file.getvalue()


def _label(text: str) -> str:
    text = printable(text)
    half = LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[: half - 1]}…{text[-half:]}"


def _canvas(width: float, height: float) -> tuple[Drawing, Axes]:
    """A plot of that size in inches. Its labels lie outside, and saving makes room for them."""
    drawing = Drawing((width, height))
    return drawing, drawing.add_axes((0, 0, 1, 1))


def _rows(
    labels: Sequence[str], unit: str, width: float, row_height: float
) -> tuple[Drawing, Axes]:
    drawing, axes = _canvas(width, row_height * len(labels))
    axes.set(ylim=(len(labels) - 0.5, -0.5), yticks=[], xlabel=unit)
    for row, label in enumerate(labels):  # as ticks, they would take far longer to lay out
        _beside(axes, -0.05 / width, row, _label(label))
    axes.grid(axis="x")
    return drawing, axes


def _beside(axes: Axes, end: float, row: float, text: str, size: int = 9) -> None:
    """Write at the height of a row. The text ends at a share of the plot's width."""
    transform = axes.get_yaxis_transform()
    axes.text(end, row, text, size=size, ha="right", va="center_baseline", transform=transform)


def _legend(axes: Axes, handles: Mapping[str, Any]) -> None:
    labels = [_label(name) for name in handles]
    columns = max(LEGEND_WIDTH // max(map(len, labels)), 1)
    axes.legend(handles.values(), labels, ncols=columns, loc="lower left", bbox_to_anchor=(0, 1))


@_styled()
def bars(
    rows: Mapping[str, Mapping[str, float]], unit: str, reach: float = 0, width: float = 5.2
) -> Drawing:
    """A bar for each row, with its series stacked. The scale goes at least to `reach`."""
    sizes: Counter[str] = Counter()
    for row in rows.values():
        sizes.update(row)
    series = {name: [row.get(name, 0) for row in rows.values()] for name in sizes}
    if len(series) > len(COLOURS):
        smallest = [series.pop(name) for name, _ in sizes.most_common()[len(COLOURS) - 1 :]]
        series["the others"] = [sum(values) for values in zip(*smallest, strict=True)]

    drawing, axes = _rows(list(rows), unit, width, 0.24)
    ends: list[float] = [0] * len(rows)
    handles = {}
    for (name, values), colour in zip(series.items(), COLOURS, strict=False):
        handles[name] = axes.barh(range(len(rows)), values, 0.7, ends, color=colour)
        ends = [end + value for end, value in zip(ends, values, strict=True)]
    for place, end in enumerate(ends):
        total = cell_text(end)
        axes.annotate(total, (end, place), (4, 0), textcoords="offset points", va="center")
    axes.set_xlim(0, 1.05 * max(*ends, reach) or 1)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    if len(series) > 1:
        _legend(axes, handles)
    return drawing


@_styled()
def dots(
    labels: Sequence[str],
    series: Mapping[str, Sequence[Estimate | None]],
    chances: Sequence[float],
    unit: str,
) -> Drawing:
    """For each label, a dot for each series with its interval, beside a stroke at chance.

    A series with no estimate is not drawn but uses up its colour, so that colours keep a meaning.
    """
    styles = {name: _series_style(n) for n, name in enumerate(series) if any(series[name])}
    drawing, axes = _rows(labels, unit, 5.2, 0.14 + 0.16 * len(styles))
    handles: dict[str, Any] = {}
    for number, (name, style) in enumerate(styles.items()):
        shift = 0.8 * ((number + 0.5) / len(styles) - 0.5)
        drawn = {row + shift: estimate for row, estimate in enumerate(series[name]) if estimate}
        [handles[name]] = axes.plot([e.value for e in drawn.values()], list(drawn), ls="", **style)
        for height, (value, interval) in drawn.items():
            if interval:
                axes.plot(interval, [height, height], color=style["color"], lw=1.2)
            _beside(axes, 1.07, height, cell_text(float(value)), size=8)
    for row in range(1, len(labels)):
        axes.axhline(row - 0.5, color=RULE, lw=0.6)
    if chances:
        rows = range(len(labels))
        axes.vlines(chances, [row - 0.4 for row in rows], [row + 0.4 for row in rows], INK, ":")
        [handles["Chance"]] = axes.plot([], [], color=INK, ls=":")
    axes.set_xlim(0, 1.05 * axes.get_xlim()[1])
    _legend(axes, handles)
    return drawing


@_styled()
def curves(series: Mapping[str, Mapping[int, Estimate]], x_unit: str, y_unit: str) -> Drawing:
    """A line for each series over a logarithmic scale, in a band that shows its intervals."""
    drawing, axes = _canvas(5.2, 3)
    handles = {}
    for number, (name, points) in enumerate(series.items()):
        if not points:
            continue
        sizes, style = sorted(points), _series_style(number)
        [handles[name]] = axes.plot(sizes, [points[size].value for size in sizes], **style)
        bounds = [points[size].interval or (points[size].value,) * 2 for size in sizes]
        lows, highs = zip(*bounds, strict=True)
        axes.fill_between(sizes, lows, highs, color=style["color"], alpha=0.12, lw=0)
    axes.set(xscale="log", xlabel=x_unit, ylabel=y_unit)
    sizes = sorted({size for points in series.values() for size in points})
    ticks, least_ratio = sizes[:1], (sizes[-1] / sizes[0]) ** 0.1
    for size in sizes[1:]:
        if size >= least_ratio * ticks[-1]:
            ticks.append(size)
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid()
    _legend(axes, handles)
    return drawing


def _series_style(number: int) -> dict[str, Any]:
    """Shapes differ as well as colours, so that print in grey keeps the series apart."""
    turn, place = divmod(number, len(COLOURS))
    return {"color": COLOURS[place], "marker": MARKERS[(place + turn) % len(MARKERS)], "ms": 4.5}


@_styled()
def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    patches: Mapping[tuple[int, int], Patch],
    row_title: str,
    column_title: str,
) -> Drawing:
    """`patches` is keyed by the numbers of row and column."""
    detail_lines = max(len(patch.details) for patch in patches.values())
    width, height = (1.15, 0.36 + 0.16 * detail_lines) if detail_lines else (0.36, 0.3)
    drawing, axes = _canvas(width * len(columns), height * len(rows))
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    axes.set(ylabel=_label(row_title), xlabel=_label(column_title))
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.set_yticks(range(len(rows)), map(_label, rows))
    slant: dict[str, Any] = {"rotation": 45, "ha": "left", "rotation_mode": "anchor"}
    fits = 0.08 * max(map(len, columns)) <= width
    axes.set_xticks(range(len(columns)), map(_label, columns), **({} if fits else slant))

    fills = [patch_colour(patch.shade) for patch in patches.values()]
    edges = [INK if patch.outlined else "none" for patch in patches.values()]
    x, y = 0.5 - 0.012 / width, 0.5 - 0.012 / height
    boxes = [[(c - x, r - y), (c + x, r - y), (c + x, r + y), (c - x, r + y)] for r, c in patches]
    axes.add_collection(PolyCollection(boxes, facecolors=fills, edgecolors=edges, linewidths=0.8))
    line = 0.16 / height
    centred: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}
    for (row, column), patch in patches.items():
        top = row - line * len(patch.details) / 2
        if patch.details:
            axes.text(column, top - line / 8, _label(patch.text), size=12, weight="bold", **centred)
        elif patch.text:
            axes.text(column, top, _label(patch.text), **centred)
        for number, detail in enumerate(patch.details, 1):
            axes.text(column, top + line * (number + 1 / 8), _label(detail), size=8.5, **centred)
    return drawing


def patch_colour(shade: float | None) -> Any:
    """Only the lighter blues are used, so that dark digits can be read on every cell."""
    return PALE_GREY if shade is None else matplotlib.colormaps["Blues"](0.02 + 0.55 * shade)
