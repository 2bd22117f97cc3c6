"""A grid of shaded cells."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nlitool.report.charts.svg import GREY, INK, PAPER, RULE, Drawing, text_width

PALE, MIDDLE, DEEP = (244, 249, 253), (112, 176, 222), (8, 56, 120)
SLANT = 0.71  # sine and cosine of the 45° at which long column labels stand


class Patch(NamedTuple):
    """`shade` runs from 0 to 1; with None the cell is grey, as no part of the comparison."""

    shade: float | None
    text: str
    below: str = ""
    outlined: bool = False


def heat_map(
    rows: Sequence[str],
    columns: Sequence[str],
    patches: Mapping[tuple[int, int], Patch],
    axes: tuple[str, str],
) -> str:
    """`patches` is keyed by row and column number. `axes` names the rows and the columns."""
    roomy = any(patch.below for patch in patches.values())
    width, height = (104, 52) if roomy else (34, 28)
    slanted = text_width(*columns) > width
    left = text_width(*rows) + 34
    top = 34 + (SLANT * text_width(*columns) if slanted else 12)
    right, bottom = left + width * len(columns), top + height * len(rows)
    drawing = Drawing()
    drawing.text((left + right) / 2, 8, axes[1], "middle", fill=GREY)
    middle = (top + bottom) / 2
    drawing.text(9, middle, axes[0], "middle", fill=GREY, transform=f"rotate(-90 9 {middle:.0f})")
    for column, label in enumerate(columns):
        x = left + width * (column + 0.5)
        if slanted:
            drawing.text(x, top - 9, label, transform=f"rotate(-45 {x:.0f} {top - 9:.0f})")
        else:
            drawing.text(x, top - 12, label, "middle")
    for row, label in enumerate(rows):
        y = top + height * row
        drawing.text(left - 8, y + height / 2, label, "end")
        for column in range(len(columns)):
            box = left + width * column + 1, y + 1, width - 2, height - 2
            _cell(drawing, patches.get((row, column)), *box)
    overhang = SLANT * text_width(*columns) if slanted else 0
    margin = max(overhang - width / 2, 0) + 8
    least = middle + text_width(axes[0]) / 2
    return drawing.svg(right + margin, max(bottom, least) + 4, " by ".join(axes))


def _blue(shade: float) -> str:
    end, part = PALE if shade < 0.5 else DEEP, abs(2 * shade - 1)
    return "#" + bytes(round(a + (b - a) * part) for a, b in zip(MIDDLE, end, strict=True)).hex()


def _cell(d: Drawing, patch: Patch | None, x: float, y: float, width: float, height: float) -> None:
    fill, stroke, ink = PAPER, RULE, INK
    if patch and patch.shade is None:
        fill, ink = "#eceef1", GREY
    elif patch and patch.shade is not None:
        fill = _blue(patch.shade)
        stroke, ink = INK if patch.outlined else "none", PAPER if patch.shade > 0.7 else INK
    d.add("rect", x=x, y=y, width=width, height=height, rx=2, fill=fill, stroke=stroke)
    x, y = x + width / 2, y + height / 2
    if patch and patch.below:
        d.text(x, y - 7, patch.text, "middle", fill=ink, font_size=16, font_weight="bold")
        d.text(x, y + 11, patch.below, "middle", fill=ink, font_size=11)
    elif patch and patch.text:
        d.text(x, y, patch.text, "middle", fill=ink, font_size=11)
