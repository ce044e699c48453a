"""A grid as a worksheet of real numbers and dates."""

from functools import cache
from itertools import accumulate
from typing import Any

from stillroom.charts.channels import BOX_PARTS, format_of, has_shades
from stillroom.core.aligning import is_number
from stillroom.core.apa import Italics, runs_of
from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.grids import cell_text, row_kind
from stillroom.core.pages import Grid
from stillroom.core.wording import quoted
from stillroom.export.contents import INK, Words, note_under
from stillroom.export.number_formats import Column, code_that_writes
from stillroom.export.tables import Cell, Table
from stillroom.tables.sheets import SHEET_COLUMNS, SHEET_ROWS, add_sheet, put

CHARACTERS_IN_A_SIZE = 1.9
WIDEST_COLUMN = 60
A4 = 9
THIN = 1
MOST_PRINTED_ABREAST = 12
"""A table of up to so many columns is shrunk to the width of the paper."""


class Styles:
    def __init__(self, book: Any) -> None:
        self._book = book
        self.of = cache(self._made)

    def _made(self, ink: str = "text", fill: str = "", code: str = "", **properties: Any) -> Any:
        properties["font_color"] = INK[ink]
        if fill:
            properties["bg_color"] = INK[fill]
        if code:
            properties["num_format"] = code
        return self._book.add_format(properties)

    def of_cell(self, cell: Cell, code: str = "", **properties: Any) -> Any:
        properties |= dict.fromkeys(cell.rules, THIN)
        return self.of(cell.ink, cell.fill, code, bold=cell.is_bold, align=cell.align, **properties)

    def put(self, sheet: Any, row: int, column: int, value: Any, style: Any, italics: Italics) -> None:
        runs = runs_of(value, italics) if isinstance(value, str) else []
        if not any(is_italic for _, is_italic in runs):
            put(sheet, row, column, value, style)
            return
        if len(runs) == 1:  # XlsxWriter wants two.
            runs.append((" ", False))
        fonts = {is_italic: self.of(italic=is_italic, font_size=style.font_size) for is_italic in (False, True)}
        sheet.write_rich_string(row, column, *(each for text, it in runs for each in (fonts[it], text)), style)


class Values:
    """What Excel holds for each of a table's cells."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._columns = [Column([row[n] for row in grid.rows], format) for n, format in enumerate(grid.formats)]

    def at(self, row: int, column: int) -> tuple[Any, str]:
        value = self._grid.rows[row][column]
        if self._grid.apa:
            return value, code_that_writes(cell_text(self._grid, row, column)) if is_number(value) else ""
        is_a_total = isinstance(value, str) and row_kind(self._grid, row) != "plain"
        if column < self._grid.labels and (value is None or is_a_total):
            return cell_text(self._grid, row, column) or None, ""
        return self._columns[column].held(value)


def add_table(book: Any, styles: Styles, title: str, notes: list[Words], grid: Grid) -> str:
    """Give the sheet's name. The notes stand above the headings, so that the table is never read without them."""
    top = len(notes) + bool(notes)
    first = top + len(grid.headings)
    if first + len(grid.rows) > SHEET_ROWS or len(grid.formats) > SHEET_COLUMNS:
        raise BadInput(
            f"A worksheet holds {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns, and {quoted(title)} needs more. "
            "Narrow it, or save its rows as a CSV file."
        )
    sheet = add_sheet(book, title)
    table = Table(grid)
    for column, width in enumerate(table.wanted):
        sheet.set_column(column, column, min(width * CHARACTERS_IN_A_SIZE + 5, WIDEST_COLUMN))
    for row, words in enumerate(notes):
        styles.put(sheet, row, 0, words.text, styles.of(words.ink, bold=words.is_bold), words.italics)
    for row, cells in enumerate(table.headings(table.columns), top):
        for start, cell in zip(accumulate((cell.span for cell in cells), initial=0), cells, strict=False):
            if cell.span > 1:
                sheet.merge_range(row, start, row, start + cell.span - 1, "", styles.of_cell(cell))
            styles.put(sheet, row, start, cell.text, styles.of_cell(cell), cell.italics)
    values = Values(grid)
    for row in range(len(grid.rows)):
        for column in table.columns:
            value, code = values.at(row, column)
            wraps = isinstance(value, str) and (len(value) > WIDEST_COLUMN or "\n" in value)
            cell = table.cell(row, column)
            style = styles.of_cell(cell, code, text_wrap=wraps, valign="top")
            styles.put(sheet, first + row, column, value, style, cell.italics)
    if grid.apa:
        note = note_under(grid)
        styles.put(sheet, first + len(grid.rows), 0, note.text or None, styles.of(), note.italics)
        sheet.hide_gridlines(2)
    elif set(grid.row_kinds) <= {"plain"} and len(grid.headings) == 1:
        sheet.autofilter(top, 0, top + len(grid.rows), table.columns[-1])
    frozen = grid.labels if sum(table.wanted[: grid.labels]) < 40 else 0
    sheet.freeze_panes(first, frozen)
    sheet.repeat_rows(0, first - 1)
    if frozen:
        sheet.repeat_columns(0, frozen - 1)
    if len(table.columns) <= MOST_PRINTED_ABREAST:
        sheet.fit_to_pages(1, 0)
    sheet.set_paper(A4)
    sheet.set_footer("&L&A&R&P")
    return str(sheet.name)


def grid_of(chart: Chart) -> Grid:
    """The rows that a chart draws, with its panels and colours before them."""
    y, colour = format_of(chart, "y"), format_of(chart, "color")
    x = chart.formats.get("x", Format(style="plain", period="day" if chart.mark in ("line", "area", "band") else ""))
    if not isinstance(chart.rows[0][0], str) and "x" not in chart.formats:
        x = Format(style="plain")
    columns: dict[str, list[tuple[str | None, Format]]] = {
        "box": [(chart.x, x), *((part, y) for part in BOX_PARTS)],
        "band": [(chart.x, x), (chart.y, y), ("Low", y), ("High", y)],
        "combo": [(chart.x, x), (chart.y, y), (chart.color, colour)],
        "heatmap": [(chart.x, x), (chart.y, Format()), (chart.color, colour)],
        "network": [("From", Format()), ("To", Format()), ("Weight", y)],
    }
    own = columns.get(chart.mark, [(chart.x, x), (chart.y, y)])
    groups = [(name, Format()) for name in (has_shades(chart) and chart.color, chart.facet) if name]
    rows = [[*row[len(row) - len(groups) :], *row[: len(own)]] for row in chart.rows]
    names, formats = zip(*groups, *own, strict=True)
    labels = len(groups) + {"point": 0, "heatmap": 2, "network": 2}.get(chart.mark, 1)
    filled = [[None if value == "" else value for value in row] for row in rows]
    return Grid([[name or "" for name in names]], filled, list(formats), labels, note=chart.note)
