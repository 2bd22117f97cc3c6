from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlitool.report.charts.bars import bars
from nlitool.report.charts.dots import Dots, dots
from nlitool.report.charts.heat import Patch, heat_map
from nlitool.report.charts.plot import compact, ticks


def elements(svg, tag):
    return ElementTree.fromstring(svg).findall(f"{{*}}{tag}")


@given(st.just(0) | st.floats(1e-3, 1e10))
def test_a_scale_has_a_few_ticks_and_covers_its_values(high):
    scale = ticks(high)
    assert scale[0] == 0 and scale[-1] >= high * 0.999999 and 2 <= len(scale) <= 8


def test_numbers_are_short():
    assert list(map(compact, [0, 12.5, 999, 999_600, 1_250_000])) == [
        "0",
        "12.5",
        "999",
        "1M",
        "1.25M",
    ]


def test_bars_are_as_long_as_their_values_also_with_more_series_than_colours():
    values = {f"corpus{n}": 10 * n for n in range(1, 12)}
    drawn = {
        r[0].text: float(r.get("width"))
        for r in elements(bars({"a": values}, "n"), "rect")
        if len(r)
    }
    unit = drawn["corpus11: 110"] / 110
    assert drawn == pytest.approx({f"{name}: {n}": unit * n for name, n in values.items()}, abs=0.1)


@given(st.text(st.characters(), min_size=1, max_size=60))
def test_any_label_gives_well_formed_svg(label):
    for svg in (
        bars({label: {label: 1, "b": 0}}, label),
        dots([Dots(label, {label: 50}, 10, (40, 60))], [label], label),
        heat_map([label], [label], {(0, 0): Patch(1, label, label)}, (label, label)),
    ):
        assert elements(svg, "text")
