"""The one function that draws a chart, as a scene. The window paints that with Qt, and exports with matplotlib."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from typing import Any

from stillroom.charts.channels import facet_of, format_of, is_finite, key_of, shade_of
from stillroom.charts.inks import SERIES, diverging_inks
from stillroom.charts.marks import MARKS, PALEST
from stillroom.charts.panel import GAP, WHOLE, Panel
from stillroom.charts.scales import name_of
from stillroom.charts.scene import LINE_HEIGHT, TEXT_SIZE, Area, Colours, Row, Scene, Shape, Text
from stillroom.core.chart import Chart
from stillroom.core.formatting import brief

TITLE_SIZE = 15
PANEL_GAP = 16
FEW_NAMES = 12


@dataclass(frozen=True)
class Setting:
    """How a chart is to be shown."""

    width: float
    height: float
    colours: Colours
    titled: bool = False
    noted: bool = False
    zoom: Area = WHOLE
    marked: Row | None = None


@dataclass
class Key:
    """An entry of the legend. Its title has no ink."""

    text: str
    ink: str = ""
    opacity: float = 1
    is_a_line: bool = False


def natural_height(chart: Chart) -> int:
    """Return the height in pixels that suits the chart."""
    names = len({row[0] for row in chart.rows}) + bool(chart.left_out)
    inks = len({shade_of(chart, row) for row in chart.rows})
    panels = len({facet_of(chart, row) for row in chart.rows})
    if chart.mark in ("bar", "box", "waterfall", "diverging") and not chart.upright:
        lanes = 1 if chart.stacked else inks
        for_each_name = max(26 if names <= FEW_NAMES else 19, 9 * lanes)
        panel_height = min(max(60 + for_each_name * names, 260 if chart.mark == "waterfall" else 150), 900)
    elif chart.mark == "heatmap":
        panel_height = max(140 + 20 * len({row[1] for row in chart.rows}), 280)
    else:
        panel_height = 280 if panels < 2 else 190
    # Panels stand two abreast, and the entries of the legend about three.
    legend = LINE_HEIGHT * math.ceil((inks + 1) / 3) if inks > 1 else 0
    return panel_height * max(math.ceil(panels / 2), 1) + legend


def lay_out(chart: Chart, setting: Setting, measure: Callable[[str], float]) -> Scene:
    """Any thread may call this."""
    scene = Scene(setting.colours, cache(measure))
    chart = chart.changed(rows=list(filter(is_finite, chart.rows)))
    room = Area(1, 0, setting.width - 1, setting.height)
    if setting.titled:
        room = Area(12, 38, setting.width - 12, setting.height - GAP)
        title = scene.fitted(chart.title, room.width * TEXT_SIZE / TITLE_SIZE)
        scene.texts.append(Text(title, (room.left, 19), setting.colours["text"], size=TITLE_SIZE))
    if setting.noted and chart.note:
        room = _write_note(scene, chart.note, room)
    if not chart.rows:
        scene.write("There is nothing to draw.", room.middle, align="center")
        return scene
    shades = dict.fromkeys(shade_of(chart, row) for row in chart.rows)
    if chart.mark == "diverging":
        inks = dict(zip(shades, diverging_inks(len(shades), chart.middle), strict=True))
    else:
        inks = dict(zip(shades, cycle([setting.colours["accent"], *SERIES])))
    room = _draw_legend(scene, _keys(chart, inks, setting.colours), room)
    marked = key_of(chart, setting.marked) if setting.marked else None
    if marked and not any(key_of(chart, row) == marked for row in chart.rows):
        marked = None
    facets = list(dict.fromkeys(facet_of(chart, row) for row in chart.rows))
    for facet, part in zip(facets, _panels(room, len(facets)), strict=True):
        MARKS[chart.mark](Panel(scene, chart, part, inks, facet, setting.zoom, marked))
    for spot in scene.spots if marked else ():
        if spot.point and key_of(chart, spot.row) == marked:
            for size, colour in ((13, "text"), (9, "surface"), (6, "text")):
                scene.shapes.append(Shape("dots", [spot.point], setting.colours[colour], size))
    return scene


def _panels(room: Area, count: int) -> list[Area]:
    """As many stand abreast as makes each nearest to a good shape."""
    abreast = max(range(1, count + 1), key=lambda n: min(room.width / n / 1.6, room.height / math.ceil(count / n)))
    width = (room.width + PANEL_GAP) / abreast
    height = (room.height + GAP) / math.ceil(count / abreast)
    corners = [(room.left + n % abreast * width, room.top + n // abreast * height) for n in range(count)]
    return [Area(x, y, x + max(width - PANEL_GAP, 20), y + max(height - GAP, 20)) for x, y in corners]


def _write_note(scene: Scene, note: str, room: Area) -> Area:
    """Give the room that is left above it."""
    most_lines = max(int(room.height / 5 / LINE_HEIGHT), 1)
    lines = [""]
    for word in note.split():
        if scene.measure(f"{lines[-1]} {word}") > room.width and len(lines) < most_lines:
            lines.append("")
        lines[-1] += f" {word}"
    top = room.bottom - 16 * len(lines)
    for number, line in enumerate(lines):
        scene.write(scene.fitted(line, room.width), (room.left, top + 16 * number + 8))
    return room._replace(bottom=top - 4)


def _keys(chart: Chart, inks: dict[Any, str], colours: Colours) -> list[Key]:
    keys = []
    if chart.mark == "combo":
        keys = [Key(chart.y, colours["accent"]), Key(chart.color or "", SERIES[0], is_a_line=True)]
    elif chart.mark == "heatmap":
        values = [float(row[2]) for row in chart.rows]
        largest = max(map(abs, values)) or 1
        keys = [Key(chart.color or "")]
        for value in sorted({min(values), max(values)}):
            strength = PALEST + (1 - PALEST) * abs(value) / largest
            keys.append(
                Key(brief(value, format_of(chart, "color")), colours["loss" if value < 0 else "accent"], strength)
            )
    elif len(inks) > 1:
        keys = [Key(chart.color or ""), *(Key(name_of(shade), ink) for shade, ink in inks.items())]
    if chart.reference is not None and chart.reference_label:
        keys.append(Key(chart.reference_label, colours["warning"], is_a_line=True))
    return keys


def _draw_legend(scene: Scene, keys: list[Key], room: Area) -> Area:
    """Give the room that is left above it. To fit, it gives up its title, and then the ends of its names."""
    if not keys:
        return room
    most_lines = max(int(room.height / 3.5 / LINE_HEIGHT), 1)
    inked = [key for key in keys if key.ink]
    lines = _legend_lines(scene, keys, 200, room.width)
    for longest in (200, 120, 80, 56, 36):
        shorter = _legend_lines(scene, inked, longest, room.width)
        if len(lines) > most_lines or (longest == 200 and len(shorter) < len(lines)):
            lines = shorter
    top = room.bottom - LINE_HEIGHT * len(lines)
    for number, line in enumerate(lines):
        y = top + LINE_HEIGHT * (number + 0.5)
        for key, text, start in line:
            x = room.left + start
            if key.ink:
                scene.box(Area.around((x + 5, y), 5, 1 if key.is_a_line else 5), key.ink, key.opacity)
            scene.write(text, (x + 15 * bool(key.ink), y), "text" if key.ink else "muted")
    return room._replace(bottom=top - 4)


def _legend_lines(scene: Scene, keys: list[Key], longest: float, width: float) -> list[list[tuple[Key, str, float]]]:
    lines: list[list[tuple[Key, str, float]]] = [[]]
    x = 0.0
    for key in keys:
        text = scene.fitted(key.text, min(longest, width - 15))
        length = scene.measure(text) + 15 * bool(key.ink)
        if lines[-1] and x + length > width:
            lines.append([])
            x = 0
        lines[-1].append((key, text, x))
        x += length + 12
    return lines
