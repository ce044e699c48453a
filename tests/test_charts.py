"""How charts are chosen and laid out."""

from typing import get_args

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stillroom.charts.channels import described
from stillroom.charts.layout import Setting, lay_out
from stillroom.charts.scene import Area
from stillroom.core.chart import Chart, Mark
from stillroom.core.colours import colours
from stillroom.core.errors import BadInput

LIGHT = colours("light")


def scene_of(chart, width=500, height=300, **more):
    return lay_out(chart, Setting(width, height, LIGHT, **more), lambda text: 6.5 * len(text))


def words(scene):
    return [text.text for text in scene.texts]


def boxes(scene, colour):
    found = (shape for shape in scene.shapes if shape.ink == LIGHT[colour] and len(shape.points) == 4)
    return [Area(*shape.points[0], *shape.points[2]) for shape in found]


@pytest.fixture
def chart_of(workspace, write):
    """Forty towns, whose profit falls from 300 to -90, over twenty months."""
    rows = pd.DataFrame(
        {
            "day": [f"{2023 + n // 24}-{n // 2 % 12 + 1:02}-15" for n in range(40)],
            "town": [f"Town {n:02}" for n in range(40)],
            "side": ["East", "West"] * 20,
            "sales": 500,
            "profit": [300 - 10 * n for n in range(40)],
        }
    )
    workspace.add([write(rows)])
    return lambda line: workspace.questions.run(line).outcome.chart


@pytest.mark.parametrize("height", [200, 900])
def test_bars_keep_both_ends_and_count_the_rest(chart_of, height):
    scene = scene_of(chart_of("show sum(profit) by town"), height=height)
    towns = [word for word in words(scene) if word.startswith("Town")]

    assert (towns[0], towns[-1]) == ("Town 00", "Town 39")
    assert f"{40 - len(towns)} more" in words(scene)
    assert len(boxes(scene, "loss")) == sum(town > "Town 30" for town in towns) > 3


def test_the_ends_are_those_of_all_groups_when_the_result_is_cut(workspace, write):
    rows = pd.DataFrame({"item": [f"Item {n:05}" for n in range(10_050)], "profit": range(10_040, -10, -1)})
    workspace.add([write(rows)])
    chart = workspace.questions.run("show sum(profit) by item").outcome.chart

    assert (chart.rows[0][1], chart.rows[-1][1], chart.left_out) == (10_040, -9, 10_020)


def test_bars_over_time_stand_upright_unless_they_are_ranked(chart_of):
    bars = boxes(scene_of(chart_of("chart bar: show sum(sales) by month(day)")), "accent")

    assert len(bars) == 20 and len({(bar.top, bar.bottom) for bar in bars}) == 1
    assert not chart_of("chart bar: show sum(profit) by month(day) top 3").upright


def test_a_waterfall_ends_on_the_total_of_all_its_steps(chart_of):
    scene = scene_of(chart_of("chart waterfall: show sum(profit) by town"), height=200)

    assert scene.spots[-1].text.replace("$", "") == "Total: 4,200"
    assert any(" more: " in spot.text for spot in scene.spots)


@pytest.mark.parametrize(
    "line",
    [
        "chart waterfall: show avg(profit) by town",
        "chart waterfall: show sum(profit) / sum(sales) by town",
        "chart waterfall: show sum(profit) by town, side",
        "chart combo: show sum(profit) by town",
    ],
)
def test_a_chart_that_would_mislead_is_refused(chart_of, line):
    with pytest.raises(BadInput, match="need"):
        chart_of(line)


def test_stacked_areas_lie_on_each_other(chart_of):
    scene = scene_of(chart_of("chart area stacked: show sum(sales) by month(day), side"))
    heights = sorted({round(scene.plots[0].bottom - spot.point[1], 3) for spot in scene.spots})

    assert heights == pytest.approx([heights[0], 2 * heights[0]], abs=0.01)


def test_a_bar_stays_where_its_line_is_missing(chart_of):
    chart = chart_of("chart combo: show sum(profit), growth(sum(profit)) by quarter(day)")

    assert chart.upright and chart.rows[0] == ["Q1 2023", 1650, ""]
    assert described(chart, chart.rows[0]).endswith("missing")
    assert any(word.endswith("%") for word in words(scene_of(chart)))


FIGURES = st.floats(-1e15, 1e15).map(lambda value: round(value, 9)) | st.sampled_from([0, 1, float("nan")])


@pytest.mark.parametrize("mark", get_args(Mark))
@given(st.lists(st.lists(FIGURES, min_size=6, max_size=6), max_size=6), st.integers(30, 700), st.booleans())
def test_any_figures_can_be_drawn_in_any_room(mark, rows, size, flag):
    chart = Chart(mark=mark, title="", x="x", y="y", rows=rows, stacked=flag, upright=flag, trend=flag)
    scene = scene_of(chart, size, size / 2, zoom=Area(0.2, 0.2, 0.6, 0.9) if size % 2 else Area(0, 0, 1, 1))

    assert not any("e+" in word or "e-" in word for word in words(scene))
    assert all(described(chart, spot.row) for spot in scene.spots if spot.row)
