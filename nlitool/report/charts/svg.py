"""Drawing SVG that stands alone: its styles are attributes, and all its text is escaped."""

import math
import re
import unicodedata
from html import escape

from nlitool.report.table import cell_text

INK, GREY, RULE, PAPER = "#1c2430", "#5d6877", "#dde2e8", "#ffffff"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#555555")
FONT_SIZE = 12
LONGEST_LABEL = 40
NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def shortened(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def text_width(*labels: str) -> float:
    """A generous guess at the widest label, since the reader's font is not known."""

    def ems(letter: str) -> float:
        wide = unicodedata.east_asian_width(letter) in "WF" or letter in "mwMW→…"
        return 1 if wide else 0.72 if letter.isupper() else 0.58

    return FONT_SIZE * max((sum(map(ems, shortened(label))) for label in labels), default=0)


def _safe(text: str) -> str:
    return escape(NOT_XML.sub("", cell_text(text)))


class Drawing:
    def __init__(self) -> None:
        self._parts: list[str] = []

    def add(self, tag: str, content: str = "", **attributes: str | float) -> None:
        """`content` is a text element's text, and any other's tooltip."""
        spelled = "".join(
            f' {name.replace("_", "-")}="{_safe(v) if isinstance(v, str) else round(v, 2)}"'
            for name, v in attributes.items()
        )
        inner = (
            _safe(content) if tag == "text" or not content else f"<title>{_safe(content)}</title>"
        )
        self._parts.append(f"<{tag}{spelled}>{inner}</{tag}>")

    def text(
        self, x: float, y: float, text: str, anchor: str = "start", **style: str | float
    ) -> None:
        """`y` is the middle of the line."""
        self.add("text", shortened(text), x=x, y=y + FONT_SIZE / 3, text_anchor=anchor, **style)

    def line(self, x1: float, y1: float, x2: float, y2: float, **style: str | float) -> None:
        self.add("line", "", x1=x1, y1=y1, x2=x2, y2=y2, **{"stroke": RULE, **style})

    def marker(self, x: float, y: float, series: int, colour: str, tip: str = "") -> None:
        """A shape for each series, so that print in grey keeps them apart."""
        shapes = ("m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0", "m0-6 6 6-6 6-6-6z", "m-4.5-4.5h9v9h-9z")
        self.add("path", tip, d=f"M{x:.1f} {y:.1f}{shapes[series % 3]}", fill=colour, stroke=PAPER)

    def svg(self, width: float, height: float, title: str) -> str:
        width, height = math.ceil(width), math.ceil(height)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" role="img" aria-label="{_safe(title)}" fill="{INK}" '
            f'font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}">'
            f'<rect width="{width}" height="{height}" fill="{PAPER}"/>{"".join(self._parts)}</svg>'
        )
