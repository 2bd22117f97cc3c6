"""The frame that bar and dot charts share."""

import math
from collections.abc import Sequence

from nlitool.report.charts.svg import GREY, Drawing, text_width


def ticks(high: float) -> list[float]:
    """Round numbers from 0 to `high` or just past it."""
    rough = (high or 1) / 6
    power = 10 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    return [n * step for n in range(max(math.ceil(high / step), 1) + 1)]


def compact(number: float) -> str:
    """1.25M for 1,250,000."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= 0.9995 * size:
            return f"{number / size:.3g}{suffix}"
    return f"{number:.3g}"


class Plot(Drawing):
    """Labelled rows along a horizontal scale, with room for a legend above."""

    ROW, RIGHT = 24, 52

    def __init__(
        self, rows: Sequence[str], legend: Sequence[str], high: float, width: int = 520
    ) -> None:
        super().__init__()
        self.width = width
        self.left = text_width(*rows) + 14
        self.legend: list[tuple[float, float]] = []
        x, y = self.left, 10.0
        for name in legend:
            if x > self.left and x + text_width(name) > self.left + self.width:
                x, y = self.left, y + 20
            self.legend.append((x + 6, y))
            self.text(x + 17, y, name)
            x += text_width(name) + 34
        self.top = y + 16 if legend else 4
        self.bottom = self.top + self.ROW * len(rows)
        self.ticks = ticks(high)
        for tick in self.ticks:
            self.line(self.x(tick), self.top, self.x(tick), self.bottom)
            self.text(self.x(tick), self.bottom + 12, compact(tick), "middle", fill=GREY)
        for row, label in enumerate(rows):
            self.text(self.left - 10, self.y(row), label, "end")

    def x(self, value: float) -> float:
        return self.left + self.width * value / self.ticks[-1]

    def y(self, row: int) -> float:
        return self.top + self.ROW * (row + 0.5)

    def finish(self, unit: str) -> str:
        self.text(self.left + self.width / 2, self.bottom + 31, unit, "middle", fill=GREY)
        return self.svg(self.left + self.width + self.RIGHT, self.bottom + 42, unit)
