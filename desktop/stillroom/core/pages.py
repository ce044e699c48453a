"""Results as they are laid out, the same for the window and for every exported format."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from stillroom.core.aligning import shared_decimals
from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart

PAGE_COLUMNS = 12
"""A page is so many units wide."""
CELLS_LOOKED_AT = 500
RowKind = Literal["plain", "subtotal", "total"]


@dataclass
class Apa:
    """What makes a grid a table in APA style: a title, rules across it alone, and symbols in italics."""

    title: str
    texts: list[list[str]]
    """What each cell says, in place of what its column's format would."""
    symbol_headings: list[int] = field(default_factory=list)
    """The columns whose headings name statistics. The others may be the analyst's own text."""
    symbol_labels: list[int] = field(default_factory=list)
    """The columns whose cells do."""
    number: int = 0


@dataclass
class Grid:
    """A whole table, or a pivot with its totals. Cells hold values, which `formats` turn into text."""

    headings: list[list[str]]
    """One or more rows, each with a text for every column. Equal neighbours in an upper row are one heading."""
    rows: list[list[Any]]
    formats: list[Format]
    """One for each column."""
    labels: int = 0
    """How many of the first columns name the row. They are repeated where a wide table runs on."""
    row_kinds: list[RowKind] = field(default_factory=list)
    """Empty if all are plain. In a subtotal or a total, the labels are already text, such as "West total"."""
    total_columns: list[int] = field(default_factory=list)
    note: str = ""
    apa: Apa | None = None

    @cached_property
    def _decimals(self) -> dict[int, int]:
        """For the columns that have been asked about."""
        return {}

    def decimals_in(self, column: int) -> int:
        """A pivot's columns of one format all have the same."""
        if column not in self._decimals:
            format = self.formats[column]
            alike = [column]
            if len(self.headings) > 1:
                alike = [each for each in range(self.labels, len(self.formats)) if self.formats[each] == format]
            step = 1 + len(self.rows) * len(alike) // CELLS_LOOKED_AT
            shared = shared_decimals((row[each] for row in self.rows[::step] for each in alike), format)
            self._decimals.update(dict.fromkeys([column, *alike], shared))
        return self._decimals[column]


@dataclass
class Headline:
    """One figure, and what it is set against."""

    value: Any
    format: Format
    label: str = ""
    """Such as its period."""
    change: float | None = None
    """Its sign gives the colour."""
    comparison: str = ""
    """In words, such as "+12.4% on December 2016 ($74,920)"."""


@dataclass
class Block:
    """One tile of a page, with all that it shows in this order. Every text is plain text."""

    title: str
    width: int = PAGE_COLUMNS
    headline: Headline | None = None
    text: str = ""
    points: list[str] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    warning: str = ""
    """That it is frozen, or could not be worked out. It is never left out."""
    small: list[str] = field(default_factory=list)


@dataclass
class Page:
    title: str
    byline: str
    scope: str = ""
    """The reporting period and the slicers, in words."""
    blocks: list[Block] = field(default_factory=list)
    """They fill each line of the page from the left, until the next does not fit."""
    closing: list[Block] = field(default_factory=list)
    """Sources, method, limits and approvals."""


def lines_of(blocks: list[Block]) -> list[list[Block]]:
    """The blocks that stand side by side."""
    lines: list[list[Block]] = []
    for block in blocks:
        if lines and sum(each.width for each in lines[-1]) + block.width <= PAGE_COLUMNS:
            lines[-1].append(block)
        else:
            lines.append([block])
    return lines
