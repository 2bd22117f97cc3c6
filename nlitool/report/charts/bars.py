"""Horizontal bars, stacked where there are several series."""

from collections import Counter
from collections.abc import Mapping

from nlitool.report.charts.plot import Plot, compact
from nlitool.report.charts.svg import COLOURS, GREY, PAPER


def bars(
    rows: Mapping[str, Mapping[str, float]], unit: str, reach: float = 0, width: int = 520
) -> str:
    """`rows` has, for each label, the value of each series. The scale goes at least to `reach`."""
    sizes: Counter[str] = Counter()
    for row in rows.values():
        sizes.update(row)
    series = list(sizes)
    if len(series) > len(COLOURS):
        series = [*(name for name, _ in sizes.most_common(len(COLOURS) - 1)), "the others"]
    longest = max(sum(row.values()) for row in rows.values())
    plot = Plot(list(rows), series if len(series) > 1 else [], max(longest, reach), width)
    for (x, y), colour in zip(plot.legend, COLOURS, strict=False):
        plot.add("rect", x=x - 6, y=y - 6, width=12, height=12, fill=colour)
    places = {name: series.index(name) if name in series else len(series) - 1 for name in sizes}
    for number, row in enumerate(rows.values()):
        reached, y = 0.0, plot.y(number)
        for name in sorted(row, key=places.__getitem__):
            left, right = plot.x(reached), plot.x(reached := reached + row[name])
            plot.add(
                "rect",
                f"{name}: {row[name]:,}",
                x=left,
                y=y - 8,
                width=right - left,
                height=16,
                fill=COLOURS[places[name]],
                stroke=PAPER,
                stroke_width=0.6,
            )
        plot.text(plot.x(reached) + 6, y, compact(reached), fill=GREY)
    return plot.finish(unit)
