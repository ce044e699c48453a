"""The records of tables, and of the event log."""

from stillroom.core.record import Stored
from stillroom.tables.records import Column, Receipt
from stillroom.tables.steps import Step


class Source(Stored):
    """One reading of one file. `text`, `rows` and `misfits` name blobs."""

    receipt: Receipt
    columns: list[Column]
    text: str
    rows: str
    misfits: str


class Version(Stored):
    """A table at one moment: a source and the steps on it. It never changes."""

    source: int
    steps: list[Step] = []
    columns: list[Column]
    rows: int
    change: str

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        return self.columns[self.names.index(name)]


class Dataset(Stored):
    name: str
    history: list[int]
    """Its versions, with the current one last."""
    undone: list[int] = []

    @property
    def version(self) -> int:
        return self.history[-1]


class LogEntry(Stored):
    at: str
    what: str
