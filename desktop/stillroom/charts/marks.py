"""How each mark is laid out in one panel. To add a mark, add its function to MARKS."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise
from statistics import linear_regression
from typing import Any

from stillroom.charts import bars, scales
from stillroom.charts.channels import facet_of, format_of
from stillroom.charts.panel import Panel, Plot
from stillroom.charts.scene import LINE_HEIGHT, Area, Point, Row, Shape, Spot
from stillroom.core.chart import Mark
from stillroom.core.formatting import brief, written

FEW_POINTS = 60
PALEST = 0.07
CAP_REACH = 4


def _line(panel: Panel) -> None:
    chart = panel.chart
    across, places = scales.along(panel.names, format_of(chart, "x"))
    is_stacked = chart.mark == "area" and chart.stacked
    heights: dict[Any, float] = defaultdict(float)
    for number, row in enumerate(chart.rows):
        for place in (1, 2, 3) if chart.mark == "band" else (1,):
            value = float(row[place])
            heights[(facet_of(chart, row), row[0], value < 0) if is_stacked else (number, place)] += value
    up = scales.numbers(heights.values(), format_of(chart, "y"), from_zero=chart.mark == "area")
    is_a_time = not isinstance(across, scales.Numbers) or bool(across.format.period)
    plot = panel.frame(across, up, "" if is_a_time else chart.x, chart.y)
    if up.low < 0 < up.high:
        plot.box(Area.between(plot.at(across.low, 0), plot.at(across.high, 0)), panel.scene.colours["faint"])
    xs = sorted({places[row[0]] for row in panel.rows})
    steps = [plot.at(later, 0)[0] - plot.at(earlier, 0)[0] for earlier, later in pairwise(xs)]
    reach = max(sorted(steps)[len(steps) // 2] / 2, 4) if steps else plot.area.width
    piles: dict[Any, float] = defaultdict(float)
    for shade, rows in panel.series.items():
        ink = panel.inks[shade]
        found = dict(sorted(((places[row[0]], row) for row in rows), key=lambda pair: pair[0]))
        if is_stacked:
            points = _pile_up(plot, {x: found[x][1] if x in found else 0 for x in xs}, piles, ink)
            tops = [points[x] for x in found]
        else:
            rows = sorted(rows, key=lambda row: places[row[0]])
            found = dict(enumerate(rows))
            tops = [plot.at(places[row[0]], row[1]) for row in rows]
            _trace(panel, plot, rows, tops, ink)
        for row, point in zip(found.values(), tops, strict=True):
            plot.offer(Spot(row, Area.around(point, reach, plot.area.height), point))
    panel.refer(plot)


def _trace(panel: Panel, plot: Plot, rows: list[Row], points: list[Point], ink: str) -> None:
    if not points:
        return
    if panel.chart.apart:
        _error_bars(plot, rows, points, ink)
        return
    if panel.chart.mark == "band":
        low, high = ([(x, plot.at(0, row[n])[1]) for row, (x, _) in zip(rows, points, strict=True)] for n in (2, 3))
        plot.add(Shape("fill", low + high[::-1], ink, opacity=0.2))
    if panel.chart.mark == "area":
        zero = plot.at(0, 0)[1]
        plot.add(Shape("fill", [(points[0][0], zero), *points, (points[-1][0], zero)], ink, opacity=0.2))
    plot.add(Shape("line", points, ink, 2 if len(points) < plot.area.width / 3 else 1.2))
    if len(points) < 14:
        plot.add(Shape("dots", points, ink, 5))


def _error_bars(plot: Plot, rows: list[Row], points: list[Point], ink: str) -> None:
    for row, (x, _) in zip(rows, points, strict=True):
        ends = [plot.at(0, end)[1] for end in row[2:4]]
        plot.add(Shape("line", [(x, end) for end in ends], ink, 1.5))
        for end in ends:
            plot.add(Shape("line", [(x - CAP_REACH, end), (x + CAP_REACH, end)], ink, 1.5))
    plot.add(Shape("dots", points, ink, 8))


def _pile_up(plot: Plot, values: dict[float, float], piles: dict[Any, float], ink: str) -> dict[float, Point]:
    """Lay a series on those before it, with its losses under theirs. Give where each of its values ends."""
    for is_loss in (False, True):
        parts = {x: value if (value < 0) == is_loss else 0 for x, value in values.items()}
        if any(parts.values()):
            floor = [plot.at(x, piles[x, is_loss]) for x in parts]
            for x, part in parts.items():
                piles[x, is_loss] += part
            roof = [plot.at(x, piles[x, is_loss]) for x in parts]
            plot.add(
                Shape("fill", roof + floor[::-1], ink, opacity=0.85) if len(roof) > 1 else Shape("dots", roof, ink, 5)
            )
    return {x: plot.at(x, piles[x, value < 0]) for x, value in values.items()}


def _histogram(panel: Panel) -> None:
    chart = panel.chart
    middles = sorted(panel.names)
    half = min((later - earlier for earlier, later in pairwise(middles)), default=max(abs(middles[0]) / 1e6, 1)) / 2
    across = scales.numbers([middles[0] - half, middles[-1] + half], format_of(chart, "x"), margin=0.01)
    up = scales.numbers((float(row[1]) for row in chart.rows), format_of(chart, "y"), from_zero=True)
    plot = panel.frame(across, up, chart.x, chart.y)
    for shade, rows in panel.series.items():
        for row in rows:
            area = Area.between(plot.at(row[0] - half, 0), plot.at(row[0] + half, row[1]))
            opacity = panel.opacity(row) * (0.55 if chart.color else 1)
            if row[1]:
                plot.box(area._replace(right=area.right - (area.width > 3)), panel.inks[shade], opacity)
            plot.offer(Spot(row, area._replace(top=plot.area.top), (area.middle[0], area.top) if chart.color else None))


def _point(panel: Panel) -> None:
    chart = panel.chart
    across, up = (
        scales.numbers((float(row[place]) for row in chart.rows), format_of(chart, channel))
        for place, channel in enumerate("xy")
    )
    plot = panel.frame(across, up, chart.x, chart.y)
    size, opacity = (9, 0.9) if len(chart.rows) <= FEW_POINTS else (5, 0.5)
    for shade, rows in panel.series.items():
        points = [plot.at(row[0], row[1]) for row in rows]
        plot.add(Shape("dots", points, panel.inks[shade], size, opacity))
        for row, point in zip(rows, points, strict=True):
            plot.offer(Spot(row, Area.around(point, 12, 12), point))
        xs = [row[0] for row in rows]
        if chart.trend and len(set(xs)) > 1:
            slope, intercept = linear_regression(xs, [row[1] for row in rows])
            ends = [plot.at(x, slope * x + intercept) for x in (min(xs), max(xs))]
            plot.add(Shape("line", ends, panel.inks[shade] if chart.color else panel.scene.colours["text"], 1.6))
    panel.refer(plot)


def _heatmap(panel: Panel) -> None:
    chart, scene = panel.chart, panel.scene
    across = {name: place for place, name in enumerate(panel.names)}
    down = {name: place for place, name in enumerate(dict.fromkeys(row[1] for row in chart.rows))}
    plot = panel.frame(scales.names(list(across)), scales.names(list(down), downwards=True), chart.x, chart.y)
    largest = max(abs(float(row[2])) for row in chart.rows) or 1
    cell = Area.between(plot.at(0, 0), plot.at(1, 1))
    texts = [""] * len(panel.rows)
    for write in (written, brief) if cell.height >= LINE_HEIGHT - 4 else ():
        figures = [write(row[2], format_of(chart, "color")) for row in panel.rows]
        if all(scene.measure(text) <= cell.width - 4 for text in figures):
            texts = figures
            break
    for row, text in zip(panel.rows, texts, strict=True):
        area = Area.around(plot.at(across[row[0]], down[row[1]]), cell.width / 2, cell.height / 2)
        strength = (PALEST + (1 - PALEST) * abs(row[2]) / largest) * panel.opacity(row)
        ink = scene.colours["loss" if row[2] < 0 else "accent"]
        plot.box(area._replace(right=area.right - 1, bottom=area.bottom - 1), ink, strength)
        plot.offer(Spot(row, area))
        if plot.area.holds(area.middle):
            scene.write(text, area.middle, "on_accent" if strength > 0.7 else "text" if row[2] else "muted", "center")


def _network(panel: Panel) -> None:
    """The account that the chart's `x` names, or else the one with the most links, is amid its neighbours."""
    scene, room = panel.scene, panel.room
    links: Counter[Any] = Counter(name for row in panel.rows for name in row[:2])
    centre = panel.chart.x if panel.chart.x in links else links.most_common(1)[0][0]
    others = [name for name in links if name != centre]
    area = Area.around(room.middle, max(room.width / 2 - 45, 10), max(room.height / 2 - 14, 10))
    zoom = panel.zoom
    side = scales.Scale(-1, 1)
    plot = Plot(scene, area, side.part(zoom.left, zoom.right), side.part(1 - zoom.bottom, 1 - zoom.top))
    scene.plots.append(area)
    angles = {name: math.tau * n / len(others) for n, name in enumerate(others)}
    places = {centre: plot.at(0, 0)} | {name: plot.at(math.cos(a), math.sin(a)) for name, a in angles.items()}
    heaviest = max(abs(row[2]) for row in panel.rows) or 1
    for row in panel.rows:
        colour = "accent" if row[0] == centre else "warning" if row[1] == centre else "line"
        if row[0] != row[1]:
            head = _arrow(plot, places[row[0]], places[row[1]], scene.colours[colour], 0.7 + 2 * abs(row[2]) / heaviest)
            plot.offer(Spot(row, Area.around(head, 12, 12), head))
    for name, point in places.items():
        if area.holds(point):
            text = scene.fitted(scales.name_of(name), 78)
            half = scene.measure(text) / 2 + 5
            scene.box(Area.around(point, half + 1, 11), scene.colours["line"])
            scene.box(Area.around(point, half, 10), scene.colours["accent_soft" if name == centre else "surface"])
            scene.write(text, point, "text", "center")


def _arrow(plot: Plot, start: Point, end: Point, ink: str, width: float) -> Point:
    """It keeps to one side, so that one which comes back does not cover it. Give where its head is."""
    first, last = complex(*start), complex(*end)
    way = (last - first) / (abs(last - first) or 1)
    head = first + 0.6 * (last - first) + 2j * way
    line = [first + 2j * way, last + 2j * way]
    corners = [head + 5 * way, head + (-4 + 4j) * way, head + (-4 - 4j) * way]
    plot.add(Shape("line", [(each.real, each.imag) for each in line], ink, width))
    plot.add(Shape("fill", [(each.real, each.imag) for each in corners], ink))
    return head.real, head.imag


MARKS: dict[Mark, Callable[[Panel], None]] = {
    "bar": bars.bar,
    "combo": bars.combo,
    "waterfall": bars.waterfall,
    "box": bars.box,
    "diverging": bars.diverging,
    "histogram": _histogram,
    "line": _line,
    "area": _line,
    "band": _line,
    "point": _point,
    "heatmap": _heatmap,
    "network": _network,
}
