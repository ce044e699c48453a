"""A chart as data: what to draw, with its aggregated rows."""

from typing import Any, Literal

from stillroom.core.record import Record

CHART_MIME = "application/vnd.stillroom.chart+json"
Mark = Literal["bar", "line", "point", "histogram", "heatmap"]


class Chart(Record):
    """`x`, `y` and `color` name what the rows hold, in that order. A heat map's `color` is its value."""

    mark: Mark
    title: str
    x: str
    y: str
    color: str | None = None
    rows: list[list[str | float | int]]
    percent: bool = False
    reference: float | Literal["diagonal"] | None = None
    reference_label: str = ""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {CHART_MIME: self.model_dump(mode="json"), "text/plain": f"<chart: {self.title}>"}
