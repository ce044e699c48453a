"""What a guess at a column's reading goes by, and what it gives."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from stillroom.tables.reading.convert import without_marks
from stillroom.tables.records import DateOrder, Decimal, Doubt, Reading, ReadOptions

ENOUGH = 0.9
"""The share of a column's cells that must fit a type. The rest are listed in the receipt."""
SHEET_ERROR = r"^#[A-Z/0_]+[!?]$"


@dataclass
class Habits:
    """What the rest of the file suggests, for a column that cannot settle its own reading."""

    options: ReadOptions
    separator: str = ","
    decimals: set[Decimal] = field(default_factory=set)
    orders: set[DateOrder] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)


@dataclass
class Guess:
    reading: Reading
    doubt: Doubt | None = None
    notes: list[str] = field(default_factory=list)
    thin: bool = False
    """Text for want of evidence, or only just: more rows could make it another type."""


def summed_counts(value_counts: list[pa.Table]) -> pa.Table:
    sums = pa.concat_tables(value_counts).group_by("values", use_threads=False).aggregate([("counts", "sum")])
    return pa.table({"values": sums["values"], "counts": sums["counts_sum"]})


class Spellings:
    """A column as its distinct texts and how often each occurs."""

    def __init__(self, texts: pa.Array, counts: pa.Array) -> None:
        self.all = texts
        filled = pc.is_valid(without_marks(self.all, Reading(type="number")))
        filled = pc.and_not(filled, pc.match_substring_regex(self.all, SHEET_ERROR))
        self.texts = texts.filter(filled)
        self.counts = counts.filter(filled)

    @classmethod
    def of(cls, column: pa.Array | pa.ChunkedArray) -> "Spellings":
        return cls(*pc.value_counts(column).flatten())

    @classmethod
    def merged(cls, value_counts: list[pa.Table]) -> "Spellings":
        sums = summed_counts(value_counts)
        return cls(sums["values"].combine_chunks(), sums["counts"].combine_chunks())

    def count(self, where: pa.Array) -> int:
        return pc.sum(self.counts.filter(where)).as_py() or 0

    def share(self, where: pa.Array) -> float:
        return self.count(where) / pc.sum(self.counts).as_py()

    def commonest(self, values: pa.Array) -> str:
        """The most used of `values`, which run parallel to the texts, leaving out empty ones."""
        sums = pa.table({"value": values, "count": self.counts}).filter(pc.not_equal(values, ""))
        ranked = sums.group_by("value", use_threads=False).aggregate([("count", "sum")])
        return ranked.sort_by([("count_sum", "descending")])["value"][0].as_py() if len(ranked) else ""
