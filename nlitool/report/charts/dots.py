"""Scores as dots on one scale, beside chance."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nlitool.report.charts.plot import Plot
from nlitool.report.charts.svg import COLOURS, GREY, INK


class Dots(NamedTuple):
    """`interval` belongs to the last of the scores."""

    label: str
    scores: Mapping[str, float]
    chance: float
    interval: tuple[float, float] | None = None


def dots(rows: Sequence[Dots], series: Sequence[str], unit: str) -> str:
    series = [name for name in series if any(name in row.scores for row in rows)]
    colours = ["#98a2b0", COLOURS[1], COLOURS[0]][-len(series) :]
    values = [v for row in rows for v in (*row.scores.values(), row.chance, *(row.interval or ()))]
    plot = Plot([row.label for row in rows], [*series, "Chance"], max(values))

    def chance(x: float, y: float) -> None:
        plot.line(x, y - 7, x, y + 7, stroke=INK, stroke_width=1.5)

    chance(*plot.legend[-1])
    for place, colour in enumerate(colours):
        plot.marker(*plot.legend[place], place, colour)
    for number, row in enumerate(rows):
        y, scores = plot.y(number), list(row.scores.values())
        chance(plot.x(row.chance), y)
        if row.interval:
            low, high = map(plot.x, row.interval)
            plot.line(low, y, high, y, stroke=COLOURS[0], stroke_width=14, stroke_opacity=0.16)
        plot.line(plot.x(min(scores)), y, plot.x(max(scores)), y, stroke=GREY)
        for name, score in row.scores.items():
            place = series.index(name)
            plot.marker(plot.x(score), y, place, colours[place], f"{name}: {score:.1f}")
        plot.text(plot.left + plot.width + 44, y, f"{scores[-1]:.1f}", "end", font_weight="bold")
    return plot.finish(unit)
