"""The records of the report: its tiles, and what applies to all of them."""

from typing import Any, Literal

from stillroom.core.pages import PAGE_COLUMNS, Block
from stillroom.core.provenance import Provenance
from stillroom.core.record import Record, Stored
from stillroom.core.studies import StatisticsStudy
from stillroom.core.views import PivotView

Shows = Literal["chart", "table", "both"]
PeriodUnit = Literal["week", "month", "quarter", "year"]
NARROWEST = 2


class Frozen(Record):
    """What a tile showed when the analyst froze it."""

    at: str
    block: Block
    scope: str = ""
    """The period and the slicers that it had then, in words."""
    read: Provenance | None = None
    """With none, it counts as holding anything that was in the project."""


class Tile(Stored):
    """It has a view, a study, a message or a model. With none of these it is the analyst's own text."""

    place: int = 0
    width: int = PAGE_COLUMNS
    title: str = ""
    """The analyst's own. With none, the tile is named after what it shows."""
    shows: Shows = "both"
    view: PivotView | None = None
    study: StatisticsStudy | None = None
    message: int = 0
    model: int = 0
    text: str = ""
    frozen: Frozen | None = None

    @property
    def is_text(self) -> bool:
        return not (self.view or self.study or self.message or self.model)

    @property
    def shelves(self) -> PivotView | None:
        """Its own expressions, for finding out what they name. Those of a study are never run as a view."""
        return PivotView(table=self.study.table, rows=self.study.lines) if self.study else self.view

    @property
    def subject(self) -> str:
        """What its notes are about. A pinned result shares them with its message or its model."""
        if self.message:
            return f"message {self.message}"
        return f"model {self.model}" if self.model else f"tile {self.id}"


class Slicer(Record):
    table: str
    field: str
    """In the query notation, as seen from its table."""
    values: list[Any] = []
    """Those that are chosen, where None is a blank. With none, it keeps every row."""


class ReportingPeriod(Record):
    unit: PeriodUnit
    fixed: str = ""
    """A day in it, such as "2024-03-01". With none it is the latest, and moves on with the data."""
    whole: bool = False
    """The latest is the last one that the data covers to its end."""


class Report(Stored):
    """A project has at most one."""

    title: str = ""
    slicers: list[Slicer] = []
    period: ReportingPeriod | None = None
