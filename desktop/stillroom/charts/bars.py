"""The marks that give each name a place of its own: bars, bars with a line, diverging bars, waterfalls and boxes."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Any

from stillroom.charts import scales
from stillroom.charts.channels import facet_of, format_of, shade_of
from stillroom.charts.inks import ON_DIVERGING, SERIES
from stillroom.charts.panel import GAP, NAME_HEIGHT, Panel, Plot
from stillroom.charts.scales import Numbers, Scale, Tick
from stillroom.charts.scene import LINE_HEIGHT, Area, Row, Shape, Spot, Text
from stillroom.core.aligning import aligned, shared_decimals
from stillroom.core.formatting import brief, written

THICKEST_LYING = 26
THICKEST_UPRIGHT = 64
AXIS_WIDTH = 60


@dataclass
class Bar:
    row: Row
    place: int
    start: float
    end: float
    ink: str
    lane: int = 0
    text: str = ""
    """For one that stands for no row."""


@dataclass
class Slots:
    """The names that there is room for, with a gap where those in the middle are left out."""

    labels: list[Any]
    places: dict[Any, int]
    gap: int | None = None
    hidden: int = 0


def _slots(names: list[Any], most: int, left_out: int = 0) -> Slots:
    most = max(most, 3)
    if len(names) <= most and not left_out:
        return Slots(names, {name: place for place, name in enumerate(names)})
    kept = min(len(names), most - 1)
    first, last = names[: math.ceil(kept / 2)], names[len(names) - kept // 2 :]
    places = {name: place + (place >= len(first)) for place, name in enumerate(first + last)}
    hidden = len(names) - kept + left_out
    return Slots([*first, f"{hidden:,} more", *last], places, len(first), hidden)


def _room_for(panel: Panel, upright: bool, lanes: int = 1, axes: int = 1) -> int:
    if upright:
        return int((panel.room.width - axes * AXIS_WIDTH) / (LINE_HEIGHT + 2))
    has_axis = bool(panel.chart.color or panel.chart.facet) or panel.chart.mark == "box"
    around = 30 + has_axis * LINE_HEIGHT + bool(panel.title) * LINE_HEIGHT
    return int((panel.room.height - around) / max(NAME_HEIGHT, 4 * lanes + 4))


def _ink(panel: Panel, value: float) -> str:
    return panel.scene.colours["loss" if value < 0 else "accent"]


@dataclass
class Stand:
    """A plot with names one way and values the other."""

    panel: Panel
    plot: Plot
    upright: bool

    def span(self, first: float, last: float, start: float, end: float) -> Area:
        if self.upright:
            return Area.between(self.plot.at(first, start), self.plot.at(last, end))
        return Area.between(self.plot.at(start, first), self.plot.at(end, last))

    def strip(self, first: float, last: float) -> Area:
        values = self.plot.up if self.upright else self.plot.across
        return self.span(first, last, values.low, values.high)

    def thickness(self, lanes: int = 1) -> float:
        """Of one bar, as a share of its name's place."""
        strip = self.strip(0, 1)
        thickest = THICKEST_UPRIGHT / strip.width if self.upright else THICKEST_LYING / strip.height
        return min((0.68 if lanes == 1 else 0.82) / lanes, thickest)

    def draw(self, bars: list[Bar], lanes: int = 1, labels: list[str] | None = None) -> None:
        scene, plot = self.panel.scene, self.plot
        thickness = self.thickness(lanes)
        for bar, label in zip(bars, labels or [""] * len(bars), strict=True):
            first = bar.place + (bar.lane - lanes / 2) * thickness
            area = self.span(first, first + thickness, bar.start, bar.end)
            if bar.start != bar.end:
                plot.box(area, bar.ink, self.panel.opacity(bar.row))
            if self.panel.chart.stacked and len(self.panel.inks) > 1:
                reach = area
            elif lanes > 1:
                reach = self.strip(first, first + thickness)
            else:
                reach = self.strip(bar.place - 0.5, bar.place + 0.5)
            plot.offer(Spot(bar.row, reach, text=bar.text))
            # The value of a loss stands on the other side of zero, clear of the names.
            x, y = area.middle
            if self.upright and plot.area.holds((x, area.top)):
                scene.write(label, (x, area.top - 9), align="center")
            elif not self.upright and plot.area.holds((area.right, y)):
                scene.write(label, (area.right + 5, y))
        ends = plot.across if self.upright else plot.up
        plot.box(self.span(ends.low, ends.high, 0, 0), scene.colours["faint"])

    def show_gap(self, slots: Slots) -> None:
        if slots.gap is None:
            return
        line = self.strip(slots.gap, slots.gap)
        hidden = (row for row in self.panel.rows if row[0] not in slots.places)
        losses = ", some below zero" if any(row[1] < 0 for row in hidden) else ""
        text = f"{slots.hidden:,} are left out{losses}"
        self.plot.offer(Spot([], self.strip(slots.gap - 0.5, slots.gap + 0.5), text=text))
        scene = self.panel.scene
        if not self.upright and self.plot.shows(line):
            words = scene.fitted(f"left out{losses}", self.panel.room.right - line.left)
            behind = Area.around(line.middle, line.width / 2, NAME_HEIGHT / 2)
            self.plot.box(behind, scene.colours["surface"])
            scene.write(words, (line.left, line.top))
            line = line._replace(left=min(line.left + scene.measure(words) + GAP, line.right))
        self.plot.add(Shape("dashes", [(line.left, line.top), (line.right, line.bottom)], scene.colours["faint"]))


def _stand(
    panel: Panel, labels: list[Any], values: Numbers, upright: bool, figures: list[float] | None = None
) -> tuple[Stand, list[str]]:
    """Where there is room for each bar to carry its figure, they are given as text, and need no axis."""
    chart, scene, room = panel.chart, panel.scene, panel.room
    decimals = shared_decimals(figures or [], values.format)
    texts = [aligned(figure, values.format, decimals) for figure in figures or []]
    for_each = (room.width - 10) / len(labels) - 4 if upright else 0.3 * room.width
    if scene.widest(texts) > for_each:
        texts = [brief(figure, values.format) for figure in figures or []]
    if scene.widest(texts) > for_each:
        texts = []
    scale = Scale(values.low, values.high) if texts else values
    if upright:
        if texts:
            scale = scale.part(0, 1 + 14 / max(room.height - 70, 30))
        across = scales.names(labels, in_order=chart.upright and chart.mark != "waterfall")
        return Stand(panel, panel.frame(across, scale, "", chart.y), True), texts
    spare = scene.widest(texts) + GAP
    return Stand(panel, panel.frame(scale, scales.names(labels, downwards=True), chart.y, "", spare), False), texts


def bar(panel: Panel) -> None:
    chart = panel.chart
    lanes = 1 if chart.stacked else len(panel.inks)
    names = panel.names
    slots = _slots(names, len(names) if chart.upright else _room_for(panel, False, lanes), chart.left_out)
    lane_of = {shade: lane for lane, shade in enumerate(panel.inks)}
    piles: dict[Any, float] = defaultdict(float)
    bars = []
    for row in sorted(chart.rows, key=lambda row: lane_of[shade_of(chart, row)] * chart.stacked):
        if row[0] not in slots.places:
            continue
        value, shade = float(row[1]), shade_of(chart, row)
        pile = (facet_of(chart, row), row[0], value < 0)
        start = piles[pile]
        if chart.stacked:
            piles[pile] += value
        ink = panel.inks[shade] if len(panel.inks) > 1 else _ink(panel, value)
        bars.append(Bar(row, slots.places[row[0]], start, start + value, ink, lane_of[shade] % lanes))
    reference = [chart.reference] if isinstance(chart.reference, float | int) else []
    values = scales.numbers([each.end for each in bars] + reference, format_of(chart, "y"), True, 0.02)
    own = sorted((each for each in bars if facet_of(chart, each.row) == panel.facet), key=lambda each: each.place)
    figures = [] if len(panel.inks) > 1 or chart.facet else [each.row[1] for each in own]
    stand, labels = _stand(panel, slots.labels, values, chart.upright, figures)
    stand.draw(own, lanes, labels)
    stand.show_gap(slots)
    panel.refer(stand.plot)


class _EitherSide(Numbers):
    """Its ticks give the distance from zero."""

    def ticks(self, most: int) -> list[Tick]:
        return [(value, brief(abs(value), self.format)) for value, _ in super().ticks(most)]


def diverging(panel: Panel) -> None:
    chart, scene = panel.chart, panel.scene
    slots = _slots(panel.names, _room_for(panel, False))
    left_parts = {shade: min(max(chart.middle - place, 0), 1) for place, shade in enumerate(panel.inks)}
    rows = [row for row in panel.rows if row[0] in slots.places]
    ends: dict[Any, float] = defaultdict(float)
    for row in rows:
        ends[row[0]] -= row[1] * left_parts[shade_of(chart, row)]
    bars = []
    for shade, own in panel.series.items():
        for row in (row for row in own if row[0] in slots.places):
            bars.append(Bar(row, slots.places[row[0]], ends[row[0]], ends[row[0]] + row[1], panel.inks[shade]))
            ends[row[0]] += row[1]
    format = format_of(chart, "y")
    span = scales.numbers([end for each in bars for end in (each.start, each.end)], format, True, 0.02)
    stand, _ = _stand(panel, slots.labels, _EitherSide(span.low, span.high, format), False)
    stand.draw(bars)
    stand.show_gap(slots)
    half = stand.thickness() / 2
    for each in bars:
        area = stand.span(each.place - half, each.place + half, each.start, each.end)
        text = brief(round(each.row[1], 2), format)
        if (
            scene.measure(text) + 4 <= area.width
            and area.height >= NAME_HEIGHT - 2
            and stand.plot.area.holds(area.middle)
        ):
            scene.texts.append(Text(text, area.middle, ON_DIVERGING, "center"))


def combo(panel: Panel) -> None:
    chart, scene = panel.chart, panel.scene
    names = panel.names
    slots = _slots(names, len(names) if chart.upright else _room_for(panel, True, axes=2), chart.left_out)
    rows = [row for row in panel.rows if row[0] in slots.places]
    left, right = _two_scales(panel, rows)
    is_shared = left is right
    right = right.part(1 - panel.zoom.bottom, 1 - panel.zoom.top)
    ticks = [] if is_shared else panel.side_ticks(right, panel.room.height - 50)
    spare = scene.widest([text for _, text in ticks]) + GAP
    plot = panel.frame(scales.names(slots.labels, in_order=chart.upright), left, "", "", spare)
    stand = Stand(panel, plot, True)
    stand.draw([Bar(row, slots.places[row[0]], 0, row[1], _ink(panel, row[1])) for row in rows])
    stand.show_gap(slots)
    second = replace(plot, up=right)
    for value, text in ticks:
        scene.texts.append(Text(text, (plot.area.right + GAP, second.at(0, value)[1]), SERIES[0]))
    figures = {slots.places[row[0]]: row[2] for row in rows if row[2] != ""}
    for is_known, places in groupby(range(len(slots.labels)), figures.__contains__):
        if is_known:
            points = [second.at(place, figures[place]) for place in places]
            plot.add(Shape("line", points, SERIES[0], 2))
            if len(points) == 1 or stand.strip(0, 1).width > 12:
                plot.add(Shape("dots", points, SERIES[0], 6))


def _two_scales(panel: Panel, rows: list[Row]) -> tuple[Numbers, Numbers]:
    """Amounts of one kind and of a like size share a scale. Otherwise each has its own, and their zeros are level."""
    formats = [format_of(panel.chart, channel) for channel in ("y", "color")]
    figures = [[row[place] for row in rows if row[place] != ""] for place in (1, 2)]
    left, right = (scales.numbers(values, format, True) for values, format in zip(figures, formats, strict=True))
    spans = sorted(scale.high - scale.low for scale in (left, right))
    if formats[0] == formats[1] and spans[1] < 4 * spans[0]:
        both = scales.numbers(figures[0] + figures[1], formats[0], True)
        return both, both
    below = max(left.share(0), right.share(0))
    above = 1 - min(left.share(0), right.share(0))

    def levelled(scale: Numbers) -> Numbers:
        unit = max(-scale.low / below if below else 0, scale.high / above if above else 0)
        return replace(scale, low=-below * unit, high=above * unit)

    return levelled(left), levelled(right)


def waterfall(panel: Panel) -> None:
    """Steps for which there is no room are added up into one, so the total is still that of all."""
    chart, scene, rows = panel.chart, panel.scene, panel.rows
    widest = scene.widest([scales.name_of(row[0]) for row in rows[:100]] + ["Total"])
    upright = chart.upright or (widest + GAP) * (len(rows) + 1) <= panel.room.width - AXIS_WIDTH
    slots = _slots(list(range(len(rows))), _room_for(panel, upright) - 1)
    steps = [0.0] * len(slots.labels)
    standing: list[Row] = [[] for _ in steps]
    for number, row in enumerate(rows):
        place = slots.places.get(number, slots.gap or 0)
        steps[place] += row[1]
        standing[place] = row if number in slots.places else []
    ends = list(accumulate(steps, initial=0.0))
    format = format_of(chart, "y")
    labels = [row[0] if row else label for row, label in zip(standing, slots.labels, strict=True)] + ["Total"]
    bars = [Bar(row, n, ends[n], ends[n + 1], _ink(panel, steps[n])) for n, row in enumerate(standing)]
    bars.append(Bar([], len(steps), 0, ends[-1], scene.colours["muted"]))
    figures = [*steps, ends[-1]]
    for each, label, figure in zip(bars, labels, figures, strict=True):
        each.text = "" if each.row else f"{label}: {written(figure, format)}"
    stand, texts = _stand(panel, labels, scales.numbers(ends, format, True, 0.02), upright, figures)
    half = stand.thickness() / 2
    for each in bars[:-1]:
        stand.plot.box(stand.span(each.place + half, each.place + 1 - half, each.end, each.end), scene.colours["faint"])
    stand.draw(bars, labels=texts)


def box(panel: Panel) -> None:
    chart, colours = panel.chart, panel.scene.colours
    slots = _slots(panel.names, _room_for(panel, False), chart.left_out)
    whiskers = [float(row[place]) for row in chart.rows if row[0] in slots.places for place in (1, 5)]
    stand, _ = _stand(panel, slots.labels, scales.numbers(whiskers, format_of(chart, "y")), False)
    half = stand.thickness() / 2
    for row in panel.rows:
        if (place := slots.places.get(row[0])) is None:
            continue
        low, lower, median, upper, high = row[1:6]
        opacity = panel.opacity(row)
        for start, end in ((low, lower), (upper, high)):
            stand.plot.box(stand.span(place, place, start, end), colours["muted"], opacity)
        for end in (low, high):
            stand.plot.box(stand.span(place - half / 2, place + half / 2, end, end), colours["muted"], opacity)
        stand.plot.box(stand.span(place - half, place + half, lower, upper), colours["accent"], 0.35 * opacity)
        middle = stand.span(place - half, place + half, median, median)
        stand.plot.box(middle._replace(left=middle.left - 1, right=middle.right + 1), colours["accent"], opacity)
        stand.plot.offer(Spot(row, stand.strip(place - 0.5, place + 0.5)))
    stand.show_gap(slots)
