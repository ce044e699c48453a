"""Reading a chart's rows: which colour and panel each has, and what it says in words."""

import math
from typing import Any

from stillroom.charts.scales import name_of
from stillroom.charts.scene import Row
from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart
from stillroom.core.formatting import written

BOX_PARTS = ("Lower whisker", "Lower quartile", "Median", "Upper quartile", "Upper whisker")


def has_shades(chart: Chart) -> bool:
    """Whether `color` tells series apart. A heat map's and a combo's is a figure."""
    return bool(chart.color) and chart.mark not in ("heatmap", "combo")


def shade_of(chart: Chart, row: Row) -> Any:
    return row[-2 if chart.facet else -1] if has_shades(chart) else ""


def facet_of(chart: Chart, row: Row) -> Any:
    return row[-1] if chart.facet else ""


def key_of(chart: Chart, row: Row) -> tuple[Any, ...]:
    """What tells a row from the others, and stays the same when its figures change."""
    names = row[:2] if chart.mark in ("heatmap", "point", "network") else row[:1]
    return (*names, shade_of(chart, row), facet_of(chart, row))


def is_finite(row: Row) -> bool:
    return all(math.isfinite(value) for value in row if isinstance(value, float))


def format_of(chart: Chart, channel: str) -> Format:
    # A line that no query made sets one share against another.
    is_a_share = chart.percent and (channel == "y" or (chart.mark == "line" and not chart.sources))
    return chart.formats.get(channel, Format(style="fraction" if is_a_share else "number"))


def described(chart: Chart, row: Row) -> str:
    """A line for each thing that the row holds."""

    def figure(title: str | None, value: Any, channel: str = "y") -> str:
        return f"{title}: {written(None if value == '' else value, format_of(chart, channel))}"

    if format_of(chart, "x") == Format():
        first = name_of(row[0]).removesuffix("T00:00:00")
    else:
        first = written(row[0], format_of(chart, "x"))
    lines = [f"{chart.x}: {first}" if chart.x else first]
    if has_shades(chart):
        lines.append(f"{chart.color}: {name_of(shade_of(chart, row))}")
    if chart.facet:
        lines.append(f"{chart.facet}: {name_of(row[-1])}")
    match chart.mark:
        case "network":
            lines = [f"From {name_of(row[0])} to {name_of(row[1])}", figure("Weight", row[2])]
        case "heatmap":
            lines += [f"{chart.y}: {name_of(row[1])}", figure(chart.color, row[2], "color")]
        case "box":
            lines += [figure(part, value) for part, value in zip(BOX_PARTS, row[1:6], strict=True)]
        case "combo":
            lines += [figure(chart.y, row[1]), figure(chart.color, row[2], "color")]
        case "band" if row[2] != row[3]:
            lines += [figure(chart.y, row[1]), figure("Low", row[2]), figure("High", row[3])]
        case _:
            lines.append(figure(chart.y, row[1]))
    return "\n".join(line for line in lines if line)
