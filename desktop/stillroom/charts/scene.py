"""A chart that is laid out: shapes and text in pixels from the top left, which only remain to be painted."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Colours = dict[str, str]
Row = list[Any]
Point = tuple[float, float]
Align = Literal["left", "center", "right"]
TEXT_SIZE = 12
LINE_HEIGHT = 18


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def between(cls, one: Point, other: Point) -> "Area":
        return cls(min(one[0], other[0]), min(one[1], other[1]), max(one[0], other[0]), max(one[1], other[1]))

    @classmethod
    def around(cls, point: Point, across: float, down: float) -> "Area":
        return cls(point[0] - across, point[1] - down, point[0] + across, point[1] + down)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, point: Point) -> bool:
        return self.left - 0.5 <= point[0] <= self.right + 0.5 and self.top - 0.5 <= point[1] <= self.bottom + 0.5

    def within(self, other: "Area") -> "Area":
        left, right = (min(max(x, other.left), other.right) for x in (self.left, self.right))
        top, bottom = (min(max(y, other.top), other.bottom) for y in (self.top, self.bottom))
        return Area(left, top, right, bottom)


@dataclass(slots=True)
class Shape:
    kind: Literal["fill", "line", "dashes", "dots"]
    points: list[Point]
    ink: str
    size: float = 1
    """The width of a line or of a dot."""
    opacity: float = 1
    clip: Area | None = None


@dataclass(slots=True)
class Text:
    text: str
    at: Point
    """Halfway up the letters."""
    ink: str
    align: Align = "left"
    angle: float = 0
    size: float = TEXT_SIZE


@dataclass(slots=True)
class Spot:
    """Where a row can be pointed at. A bar that stands for no one row, such as a total, has a text instead."""

    row: Row
    area: Area
    point: Point | None = None
    text: str = ""

    @property
    def middle(self) -> Point:
        return self.point or self.area.middle


@dataclass
class Scene:
    colours: Colours
    measure: Callable[[str], float]
    """The width of a text of the usual size, in the font that will paint it."""
    shapes: list[Shape] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    spots: list[Spot] = field(default_factory=list)
    plots: list[Area] = field(default_factory=list)

    def box(self, area: Area, ink: str, opacity: float = 1) -> None:
        """It lies on whole pixels, so its edges are sharp, and the smallest still shows."""
        left, top = round(area.left), round(area.top)
        right, bottom = max(round(area.right), left + 1), max(round(area.bottom), top + 1)
        corners: list[Point] = [(left, top), (right, top), (right, bottom), (left, bottom)]
        self.shapes.append(Shape("fill", corners, ink, opacity=opacity))

    def write(self, text: str, at: Point, colour: str = "muted", align: Align = "left", angle: float = 0) -> None:
        if text:
            self.texts.append(Text(text, at, self.colours[colour], align, angle))

    def widest(self, texts: list[str]) -> float:
        return max(map(self.measure, texts), default=0)

    def fitted(self, text: str, width: float) -> str:
        text = " ".join(text[:300].split())
        if (whole := self.measure(text)) <= width:
            return text
        length = min(int(len(text) * width / max(whole, 1)) + 1, len(text) - 1)
        while length > 0 and self.measure(text[:length].rstrip() + "…") > width:
            length -= 1
        return text[: max(length, 0)].rstrip() + "…"

    def spot_at(self, point: Point) -> Spot | None:
        near = (spot for spot in self.spots if spot.area.holds(point))
        return min(near, key=lambda spot: math.dist(spot.middle, point), default=None)
