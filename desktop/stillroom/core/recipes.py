"""How a saved result is made again, and what came of bringing a project up to date."""

from stillroom.core.documents import Citation
from stillroom.core.record import Record
from stillroom.core.studies import Study
from stillroom.core.views import PivotView
from stillroom.core.wording import quoted


class Recipe(Record):
    """One of a line, a view and a study. Each may quote values of the tables that it reads."""

    line: str = ""
    citations: list[Citation] = []
    """Where the line's conditions come from."""
    view: PivotView | None = None
    study: Study | None = None
    is_of_each_row: bool = False
    """It is the table that the study makes, such as the rows with their segments, and not the study's summary."""
    taught: str = ""
    """A digest of the lessons that its figures depended on when it was worked out."""
    is_final: bool = False
    """It records one occasion, as scored rows do, so nothing that happens later puts it out of date."""


class Failure(Record):
    name: str
    cause: str

    @property
    def sentence(self) -> str:
        return f"{quoted(self.name)} could not be refreshed. {self.cause}"


class NewTable(Record):
    name: str
    rows: int


class Refresh(Record):
    tables: list[NewTable] = []
    """Those that took rows from the new file."""
    refreshed: list[str] = []
    """The other tables and then the tiles, in the order in which they were worked out again."""
    failed: list[Failure] = []
    notes: list[str] = []
