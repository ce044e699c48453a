"""What a view of Explore gives, and what can be put on its shelves."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from stillroom.core.chart import Chart
from stillroom.core.chats import Reply
from stillroom.core.pages import Grid, Headline
from stillroom.core.provenance import Provenance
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
    is_a_duration: bool = False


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
    cautions: list[str] = field(default_factory=list)
    """The sentences of the reading on weights, on rows that are left out, and on incomplete periods."""
    read: Provenance = field(default_factory=Provenance)
    """The versions and columns that it read. Only the reply's counts its smallest group."""
    narrowed_by: Conditions = field(default_factory=list)
    column_conditions: list[Conditions] = field(default_factory=list)
    """What picks out each column of the grid. Empty unless the grid is a pivot."""
    column_values: list[int | None] = field(default_factory=list)
    """Which of the view's values each column holds, or None for labels. Empty unless the grid is a pivot."""
    conditions_of_row: Callable[[int], Conditions] = lambda _: []
    conditions_of_mark: Callable[[list[Any]], Conditions] = lambda _: []

    @property
    def versions(self) -> list[int]:
        return self.read.versions

    @cached_property
    def reply(self) -> Reply:
        """With its line, sentence and provenance. The first use runs further queries, and blocks."""
        return self.make_reply()
