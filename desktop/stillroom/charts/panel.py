"""One panel of a chart: its axes and their labels, around the plot that a mark fills."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from stillroom.charts.channels import facet_of, key_of, shade_of
from stillroom.charts.scales import Names, Scale, Tick, name_of
from stillroom.charts.scene import LINE_HEIGHT, Area, Point, Row, Scene, Shape, Spot
from stillroom.core.chart import Chart

GAP = 8
NAME_HEIGHT = 15
TICK_HEIGHT = 28
TICK_WIDTH = 64
SLANT = 40
LOWEST_WITH_TITLES = 150
DIMMED = 0.3
WHOLE = Area(0, 0, 1, 1)


@dataclass
class Plot:
    scene: Scene
    area: Area
    across: Scale
    up: Scale

    def at(self, x: float, y: float) -> Point:
        area = self.area
        return area.left + self.across.share(x) * area.width, area.bottom - self.up.share(y) * area.height

    def box(self, area: Area, ink: str, opacity: float = 1) -> None:
        if self.shows(area):
            self.scene.box(area.within(self.area), ink, opacity)

    def shows(self, area: Area) -> bool:
        return area.holds(area.within(self.area).middle)

    def add(self, shape: Shape) -> None:
        shape.clip = Area.around(self.area.middle, self.area.width / 2 + 3, self.area.height / 2 + 3)
        self.scene.shapes.append(shape)

    def offer(self, spot: Spot) -> None:
        if self.area.holds(spot.point) if spot.point else self.shows(spot.area):
            spot.area = spot.area.within(self.area)
            self.scene.spots.append(spot)


@dataclass
class Panel:
    scene: Scene
    chart: Chart
    """With the rows of all panels, which share their scales."""
    room: Area
    inks: dict[Any, str]
    facet: Any = ""
    zoom: Area = WHOLE
    """The part of the plot that is shown, in shares of its sides."""
    marked: tuple[Any, ...] | None = None

    @cached_property
    def rows(self) -> list[Row]:
        return [row for row in self.chart.rows if facet_of(self.chart, row) == self.facet]

    @property
    def title(self) -> str:
        return name_of(self.facet)

    @property
    def names(self) -> list[Any]:
        return list(dict.fromkeys(row[0] for row in self.chart.rows))

    @property
    def series(self) -> dict[Any, list[Row]]:
        found: dict[Any, list[Row]] = {shade: [] for shade in self.inks}
        for row in self.rows:
            found[shade_of(self.chart, row)].append(row)
        return found

    def opacity(self, row: Row) -> float:
        return 1 if self.marked is None or (row and key_of(self.chart, row) == self.marked) else DIMMED

    def frame(self, across: Scale, up: Scale, below: str, above: str, spare: float = GAP) -> Plot:
        """Draw the axes, with titles `below` and `above` them, and keep `spare` room at the right."""
        scene, room = self.scene, self.room
        across = across.part(self.zoom.left, self.zoom.right)
        up = up.part(1 - self.zoom.bottom, 1 - self.zoom.top)
        if room.height < LOWEST_WITH_TITLES:
            below = above = ""
        above = self.title or above
        top = room.top + (LINE_HEIGHT + GAP if above else GAP)
        bottom = room.bottom - (LINE_HEIGHT if below else 0) - (4 if type(across) is Scale else LINE_HEIGHT + 4)
        side = self.side_ticks(up, bottom - top)
        labels_width = min(scene.widest([text for _, text in side]), 0.4 * room.width, 220)
        left = room.left + (labels_width + GAP if labels_width else 2)
        right = max(room.right - spare, left + 10)
        slanted = self._slanted_length(across, right - left)
        if slanted:
            bottom -= slanted * math.sin(math.radians(SLANT)) - 6
        plot = Plot(scene, Area(left, top, right, max(bottom, top + 10)), across, up)
        scene.plots.append(plot.area)
        scene.write(scene.fitted(above, room.width), (room.left, room.top + 8), "text" if self.title else "muted")
        middle = plot.area.middle[0]
        scene.write(scene.fitted(below, 2 * (room.right - middle)), (middle, room.bottom - 8), align="center")
        self._label_side(plot, self.side_ticks(up, plot.area.height) if isinstance(up, Names) else side, labels_width)
        self._label_foot(plot, slanted)
        return plot

    def side_ticks(self, scale: Scale, height: float) -> list[Tick]:
        if isinstance(scale, Names):
            return scale.ticks(max(int(height / (NAME_HEIGHT - 1)), 3))
        return scale.ticks(min(max(int(height / TICK_HEIGHT), 3), 9))

    def _label_side(self, plot: Plot, ticks: list[Tick], width: float) -> None:
        scene, area = self.scene, plot.area
        is_named = isinstance(plot.up, Names)
        for value, text in ticks:
            y = plot.at(0, value)[1]
            scene.write(scene.fitted(text, width), (area.left - GAP, y), "text" if is_named else "muted", "right")
            if not is_named:
                scene.box(Area(area.left, y, area.right, y), scene.colours["line"], 0.7)

    def _slanted_length(self, scale: Scale, width: float) -> float:
        """Names that do not fit side by side are slanted, unless some may be skipped."""
        if not isinstance(scale, Names) or scale.in_order:
            return 0
        widest = self.scene.widest(list(scale.names))
        if widest + 6 <= width / (scale.high - scale.low):
            return 0
        return max(min(widest, 0.36 * self.room.height, 120), 20)

    def _label_foot(self, plot: Plot, slanted: float) -> None:
        scene, area = self.scene, plot.area
        if slanted:
            for value, text in plot.across.ticks(int(area.width / LINE_HEIGHT)):
                x = plot.at(value, 0)[0] + 3
                length = min(slanted, (x - self.room.left - 3) / math.cos(math.radians(SLANT)))
                scene.write(scene.fitted(text, length), (x, area.bottom + GAP), "muted", "right", SLANT)
            return
        is_named = isinstance(plot.across, Names)
        most = max(int(area.width / (12 if is_named else TICK_WIDTH)), 3)
        labels = self._foot_labels(plot, most)
        apart = 14 if self.chart.mark in ("line", "area") else 6  # Closer, "Q4 2019" and "Q4 2020" run together.
        while most > 1 and any(one[2].right + apart > other[2].left for one, other in pairwise(labels)):
            most = min(most, len(labels)) - 1
            labels = self._foot_labels(plot, most)
        for x, text, place in labels:
            scene.write(text, place.middle, align="center")
            if not is_named:
                self._rule_up(plot, x)

    def _rule_up(self, plot: Plot, x: float) -> None:
        """Values that are read along the foot get a line across the plot, and times a short tick."""
        area = plot.area
        if self.chart.mark in ("bar", "box", "point", "waterfall", "diverging"):
            self.scene.box(Area(x, area.top, x, area.bottom), self.scene.colours["line"], 0.7)
        else:
            self.scene.box(Area(x, area.bottom, x, area.bottom + 4), self.scene.colours["line"])

    def _foot_labels(self, plot: Plot, most: int) -> list[tuple[float, str, Area]]:
        labels = []
        for value, whole in plot.across.ticks(most):
            text = self.scene.fitted(whole, 130)
            x = plot.at(value, 0)[0]
            half = self.scene.measure(text) / 2
            middle = min(max(x, self.room.left + half), self.room.right - half)
            labels.append((x, text, Area.around((middle, plot.area.bottom + 13), half, 0)))
        return labels

    def refer(self, plot: Plot) -> None:
        """Draw the line that the chart is to be held against."""
        reference = self.chart.reference
        if reference is None:
            return
        if reference == "diagonal":
            low, high = max(plot.across.low, plot.up.low), min(plot.across.high, plot.up.high)
            ends = [plot.at(low, low), plot.at(high, high)]
        else:
            ends = [plot.at(reference, plot.up.low), plot.at(reference, plot.up.high)]
        plot.add(Shape("dashes", ends, self.scene.colours["warning"]))
