"""What a view of Explore gives, and what can be put on its shelves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from stillroom.core.chart import Chart
from stillroom.core.chats import Reply
from stillroom.core.pages import Grid, Headline
from stillroom.core.views import PivotView

FieldKind = Literal["category", "date", "number", "measure"]
Conditions = list[str]
"""In the notation. All of them have to hold."""


@dataclass(frozen=True)
class Choice:
    title: str
    line: str


@dataclass(frozen=True)
class Field:
    """A column, a measure or a count of rows. Its lines are written for the table whose fields were asked for."""

    title: str
    line: str
    table: str
    """The table that holds it, which may be a linked one."""
    kind: FieldKind
    summaries: list[Choice]
    """For Values, the usual one first."""
    levels: list[Choice]
    """For Rows, Columns, Colour and Filters, the usual one first. A measure has none."""


@dataclass(frozen=True)
class FieldValue:
    """One of a field's values, as a filter or a slicer lists it."""

    label: str
    value: Any
    condition: str


@dataclass
class Viewed:
    """It may be handed to several callers, so none of them changes it."""

    view: PivotView
    title: str
    reading: str
    grid: Grid
    make_reply: Callable[[], Reply]
    chart: Chart | None = None
    headline: Headline | None = None
    advice: str = ""
    """What to add or take away, where the shelves do not suit the look. The grid is still whole."""
    versions: list[int] = field(default_factory=list)
    """Of the tables that it read."""
    narrowed_by: Conditions = field(default_factory=list)
    row_conditions: list[Conditions] = field(default_factory=list)
    column_conditions: list[Conditions] = field(default_factory=list)
    """What picks out each row, and each column, of the grid."""
    conditions_of_mark: Callable[[list[Any]], Conditions] = lambda _: []

    @cached_property
    def reply(self) -> Reply:
        """With its line, sentence and provenance. The first use runs further queries, and blocks."""
        return self.make_reply()
