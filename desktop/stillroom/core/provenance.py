"""The record of what a result was made from. Sharing and removal go by this record alone."""

from collections.abc import Iterable

from stillroom.core.record import Record

FEWEST = 5
"""A copy without rows describes no fewer people or things than this."""
NO_ROWS = 2**31
"""The smallest group of something that names columns and holds nothing of their rows."""


class TableRead(Record):
    """One version of a table, and the columns of it that were read."""

    version: int
    columns: list[str] | None = None
    """With measures expanded into their columns. None where any column may have been read."""


class Provenance(Record):
    tables: list[TableRead] = []
    documents: list[int] = []
    smallest_group: int = 0
    """Every figure and label describes at least so many people or things. It is 0 where that was not shown."""

    @classmethod
    def of_whole(cls, versions: Iterable[int], documents: Iterable[int] = ()) -> "Provenance":
        """Record work that may have copied anything from these versions and documents."""
        return cls(tables=[TableRead(version=id) for id in sorted(set(versions))], documents=sorted(set(documents)))

    @property
    def versions(self) -> list[int]:
        return [table.version for table in self.tables]

    def joined(self, other: "Provenance") -> "Provenance":
        """What a result read that holds both."""
        columns: dict[int, list[str] | None] = {table.version: table.columns for table in self.tables}
        for table in other.tables:
            known = columns.get(table.version, [])
            if known is None or table.columns is None:
                columns[table.version] = None
            else:
                columns[table.version] = list(dict.fromkeys(known + table.columns))
        return Provenance(
            tables=[TableRead(version=version, columns=names) for version, names in columns.items()],
            documents=sorted({*self.documents, *other.documents}),
            smallest_group=min((part.smallest_group for part in (self, other) if part.tables), default=0),
        )
