"""A grid's cells as text, and its columns in parts that are no wider than a page."""

import heapq
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

from stillroom.core.aligning import is_number
from stillroom.core.apa import Italics
from stillroom.core.catalogue import Format
from stillroom.core.grids import cell_text, repeats_label, row_kind
from stillroom.core.pages import Grid
from stillroom.export.shaping import width_of

# Widths are multiples of the text's size.
PADDING = 0.5
"""On each side of a cell."""
WRAPS_FROM = 13
"""Longer text is wrapped, sooner than the table is parted."""
SQUEEZED_TO = 10
"""The same, in a narrow tile."""
NARROWEST = 4
SMALLEST_TEXT = 0.82
"""A table's text shrinks to this share of its size, sooner than the table is parted."""
ALWAYS_FILLED = 38
"""A table is stretched to fill a tile up to this wide. Further, the eye would lose its row."""
MEASURED = 40
"""So many of a column's longest texts."""
ROWS_KEPT_TOGETHER = 14
"""No page ends within a table that has so few."""


def is_loss(value: Any, format: Format) -> bool:
    return is_number(value) and value < 0 and format.style != "plain"


@dataclass(slots=True)
class Cell:
    text: str
    align: str = "left"
    is_bold: bool = False
    ink: str = "text"
    fill: str = ""
    span: int = 1
    is_number: bool = False
    italics: Italics = "none"
    rules: tuple[str, ...] = ()
    """In a table in APA style, which has no others: "top", "bottom" or both."""


@dataclass
class Part:
    table: "Table"
    columns: list[int]
    widths: list[float]
    scale: float = 1
    """Of its text, and so of its widths."""
    caption: str = ""


class Table:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.columns = list(range(len(grid.formats)))
        self.holds_figures = [self._holds_figures(column) for column in self.columns]

    def _holds_figures(self, column: int) -> bool:
        if column < self.grid.labels or self.grid.formats[column].period:
            return False
        return any(is_number(row[column]) for row in self.grid.rows)

    def cell(self, row: int, column: int, text: str = "") -> Cell:
        grid = self.grid
        is_total = row_kind(grid, row) != "plain"
        cell = Cell(text, is_bold=is_total or column in grid.total_columns)
        if is_total:
            cell.fill = "window" if row_kind(grid, row) == "total" else "sunken"
        if self.holds_figures[column]:
            cell.align = "right"
            cell.is_number = is_number(grid.rows[row][column])
            cell.ink = "loss" if is_loss(grid.rows[row][column], grid.formats[column]) else "text"
        elif repeats_label(grid, row, column):
            cell.ink = "muted"
        if grid.apa:
            cell.ink = "text"
            cell.text = "" if repeats_label(grid, row, column) else text
            cell.italics = "symbols" if column in grid.apa.symbol_labels else "none"
            cell.rules = ("bottom",) if row == len(grid.rows) - 1 else ()
        return cell

    def cells(self, row: int, columns: list[int]) -> list[Cell]:
        return [self.cell(row, column, cell_text(self.grid, row, column)) for column in columns]

    def headings(self, columns: list[int]) -> list[list[Cell]]:
        """Equal neighbours in an upper row are one cell, as long as all that stands above them is equal too."""
        rows = []
        for depth, texts in enumerate(self.grid.headings, 1):
            is_last = depth == len(self.grid.headings)
            paths = {column: [above[column] for above in self.grid.headings[:depth]] for column in columns}
            cells = []
            for _, group in groupby(columns, None if is_last else paths.get):
                first, *others = group
                align = "right" if self.holds_figures[first] else "left"
                cell = Cell(texts[first], "center" if others else align, True, "text", "window", 1 + len(others))
                cells.append(self._in_apa_style(cell, first, depth) if self.grid.apa else cell)
            rows.append(cells)
        return rows

    def _in_apa_style(self, heading: Cell, column: int, depth: int) -> Cell:
        assert self.grid.apa
        is_last = depth == len(self.grid.headings)
        rules = ["top"] if depth == 1 else []
        if is_last or heading.text:
            rules.append("bottom")
        italics: Italics = "symbols" if is_last and column in self.grid.apa.symbol_headings else "none"
        return replace(heading, is_bold=False, fill="", italics=italics, rules=tuple(rules))

    @cached_property
    def _cell_widths(self) -> list[float]:
        widths = []
        for column in self.columns:
            texts = (cell_text(self.grid, row, column) for row in range(len(self.grid.rows)))
            longest = heapq.nlargest(MEASURED, dict.fromkeys(texts), len)
            is_tabular = self.holds_figures[column]
            widths.append(max((width_of(text[:200], True, is_tabular) for text in longest), default=0))
        return widths

    @cached_property
    def wanted(self) -> list[float]:
        """How wide each column is if nothing wraps."""
        widths = []
        for column, cells in enumerate(self._cell_widths):
            heading = width_of(self.grid.headings[-1][column][:200], True)
            widths.append(max(self._least[column], max(cells, heading) + 2 * PADDING))
        return widths

    @cached_property
    def _least(self) -> list[float]:
        """How wide each column has to be. A figure is never wrapped."""
        widths = []
        for column, cells in enumerate(self._cell_widths):
            words = [word for texts in self.grid.headings for word in texts[column].split()]
            heading = min(max((width_of(word, True) for word in words), default=1), WRAPS_FROM)
            widths.append(max(heading, cells if self.holds_figures[column] else min(cells, WRAPS_FROM)) + 2 * PADDING)
        return widths

    def _squeezed(self, room: float) -> list[float]:
        most = max(room / 4, SQUEEZED_TO)
        pairs = zip(self._least, self.holds_figures, strict=True)
        return [least if is_figure else min(least, most) for least, is_figure in pairs]

    def fits(self, room: float) -> bool:
        return sum(self._squeezed(room)) * SMALLEST_TEXT <= room

    def parts(self, room: float) -> list[Part]:
        """Each has the labels again, or the rows' numbers where labels would not tell one row from another."""
        least = self._squeezed(room)
        if self.fits(room):
            scale = room / max(sum(least), room)
            return [replace(self._part(self.columns, least, room / scale), scale=scale)]
        labels = self.columns[: self.grid.labels]
        if not labels or labels == self.columns or len(labels) * NARROWEST > room / 2:
            return Table(_numbered(self.grid)).parts(max(room, 2 * NARROWEST))
        shrinking = min(room / 2 / sum(least[: len(labels)]), 1)
        least = [width * shrinking if column in labels else min(width, room / 2) for column, width in enumerate(least)]
        left = room - sum(least[: len(labels)])
        groups: list[list[int]] = []
        for column in self.columns[len(labels) :]:
            if groups and sum(least[each] for each in groups[-1]) + least[column] <= left:
                groups[-1].append(column)
            else:
                groups.append([column])
        parts = [self._part([*labels, *group], least, room) for group in groups]
        for number, part in enumerate(parts if len(parts) > 1 else [], 1):
            part.caption = f"Part {number} of {len(parts)}"
        return parts

    def _part(self, columns: list[int], least: list[float], room: float) -> Part:
        """Spare room goes first to text that would wrap, and then to all columns alike."""
        lacking = [self.wanted[column] - least[column] for column in columns]
        spare = room - sum(least[column] for column in columns)
        share = min(spare / sum(lacking), 1) if sum(lacking) else 0
        widths = [least[column] + share * lack for column, lack in zip(columns, lacking, strict=True)]
        whole = min(room, max(2.5 * sum(widths), ALWAYS_FILLED))
        return Part(self, columns, [width + (whole - sum(widths)) / len(widths) for width in widths])


def _numbered(grid: Grid) -> Grid:
    apa = grid.apa and replace(
        grid.apa,
        texts=[[str(number), *texts] for number, texts in enumerate(grid.apa.texts, 1)],
        symbol_headings=[column + 1 for column in grid.apa.symbol_headings],
        symbol_labels=[column + 1 for column in grid.apa.symbol_labels],
    )
    return replace(
        grid,
        apa=apa,
        headings=[["Row" if texts is grid.headings[-1] else "", *texts] for texts in grid.headings],
        rows=[[number, *row] for number, row in enumerate(grid.rows, 1)],
        formats=[Format(), *grid.formats],
        labels=1,
        total_columns=[column + 1 for column in grid.total_columns],
    )


def spread(cells: list[Cell], widths: list[float]) -> list[float]:
    """The width of each cell, from those of the columns that it spans."""
    remaining = iter(widths)
    return [sum(next(remaining) for _ in range(cell.span)) for cell in cells]
