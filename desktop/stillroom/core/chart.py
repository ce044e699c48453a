"""A chart as data: what to draw, with its aggregated rows."""

from typing import Any, Literal

from stillroom.core.catalogue import Format
from stillroom.core.record import Record

CHART_MIME = "application/vnd.stillroom.chart+json"
Mark = Literal[
    "bar", "line", "area", "combo", "waterfall", "point", "histogram", "box", "heatmap", "band", "network", "diverging"
]


class Chart(Record):
    """A row holds `x` and `y`, then `color` and `facet` where the chart has them.

    A heat map's `color` is its value. A box's `y` is five numbers, from one whisker to the other, and a band's is a
    line with its low and high edge. A network's row is a link: two names and a weight. A combo's row holds `x`, the
    bar and the line, which `color` names and which is "" where it is missing. A waterfall's `y` is each step, and a
    last bar is drawn for their total. A diverging chart stacks shares by `color`, which is a scale in its order.
    """

    mark: Mark
    title: str
    x: str
    y: str
    color: str | None = None
    facet: str | None = None
    rows: list[list[str | float | int]]
    percent: bool = False
    stacked: bool = False
    upright: bool = False
    """Its bars stand side by side in the order of time. Other bars lie down, so that their names can be read."""
    apart: bool = False
    """A band's `x` values are separate groups, so each is a dot with an error bar and no line joins them."""
    left_out: int = 0
    """How many of the `x` values are missing from the middle of the rows."""
    trend: bool = False
    """The points of each colour get a straight line, by least squares."""
    middle: float = 0
    """In a diverging chart, how many colours lie to the left of zero. One that straddles it counts as a half."""
    reference: float | Literal["diagonal"] | None = None
    reference_label: str = ""
    sources: dict[str, str | None] = {}
    """For each of x, y, color and facet, the table's column that it comes from."""
    formats: dict[str, Format] = {}
    """For each of x, y and color that holds numbers or dates, how they are written."""
    note: str = ""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {CHART_MIME: self.model_dump(mode="json"), "text/plain": f"<chart: {self.title}>"}
