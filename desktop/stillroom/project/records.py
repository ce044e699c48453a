"""The records of tables, lessons, guesses, notes, jobs and the event log."""

from typing import Literal

from pydantic import Field

from stillroom.core.catalogue import Link, TableMeaning
from stillroom.core.provenance import Provenance
from stillroom.core.recipes import Recipe
from stillroom.core.record import Stored
from stillroom.tables.records import Column, Part, Receipt
from stillroom.tables.steps import Step
from stillroom.tables.steps.two_tables import TwoTables


class Source(Stored):
    """One reading of a file, and of any that were appended to it. `text`, `rows` and `misfits` name blobs."""

    receipt: Receipt
    columns: list[Column]
    text: str
    rows: str
    misfits: str
    made_from: Provenance = Provenance()
    """For a saved result: what it was worked out from."""
    recipe: Recipe | None = None
    """For a saved result: how to work it out again."""
    parts: list[Part] = []
    """Empty unless files were appended. The receipt is then the account of them all."""

    @property
    def files(self) -> list[Receipt]:
        return [part.receipt for part in self.parts] or [self.receipt]

    @property
    def latest_file(self) -> Receipt:
        return self.files[-1]

    @property
    def is_a_file(self) -> bool:
        """Whether it was a file of the analyst's, as a saved result never was."""
        return self.made_from == Provenance() and not self.recipe


class Version(Stored):
    """A table at one moment: a source and the steps on it. It never changes."""

    source: int
    table: int = 0
    steps: list[Step] = []
    columns: list[Column]
    rows: int
    change: str
    parent: int = 0
    """The table that steps made this one from, and that it follows."""
    inherited: int | None = None
    """How many of the first steps are the parent's. None once the analyst has changed one of those."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def others(self) -> list[int]:
        """The versions of other tables that its steps read."""
        return [step.other for step in self.steps if isinstance(step, TwoTables)]

    def column(self, name: str) -> Column:
        return self.columns[self.names.index(name)]


def source_owners(versions: list[Version]) -> dict[int, int]:
    """For each source, the table that it was added as. Tables that steps made from that one share its source."""
    return {version.source: version.table for version in sorted(versions, key=lambda each: -each.id)}


class Dataset(Stored):
    name: str
    history: list[int]
    """Its versions, with the current one last."""
    undone: list[int] = []
    failure: str = ""
    """Why it could not be refreshed when that was last tried."""

    @property
    def version(self) -> int:
        return self.history[-1]


class Lesson(Stored):
    """Something that the analyst taught or corrected."""

    kind: Literal["measure", "synonym", "meaning", "link", "fiscal year", "reporting date", "exclusion", "dates", "fix"]
    name: str
    value: str = ""
    """For a meaning or a link, a JSON object."""
    table: str = ""
    origin: str = ""
    retired: bool = False
    read: Provenance = Provenance()


class Guesses(Stored):
    """What the tables' rows suggest that they mean, before any lesson. It can always be worked out again."""

    edition: int = 0
    """Of the rules that guessed."""
    versions: dict[str, int] = {}
    tables: list[TableMeaning] = []
    links: list[Link] = []


class Note(Stored):
    about: str
    """Such as "message 12" or "model 1"."""
    text: str
    who: str
    at: str


class Job(Stored):
    """What to do. Where its files are, and whether it is on, belong to each computer."""

    name: str
    table: str
    replaces: bool = True
    """The new file becomes the table's source. Otherwise it is only scored."""
    appends: bool = False
    """With `replaces`, the table keeps its rows, and the new file's go below them."""
    scores: bool = False
    report: Literal["", ".pdf", ".html", ".docx", ".xlsx", ".pptx"] = ".pdf"
    every: Literal["new file", "day", "weekday", "week", "month"] = "new file"
    at: str = Field("07:00", pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")
    outcome: str = ""


class LogEntry(Stored):
    at: str
    who: str = ""
    what: str
    about: str = ""
