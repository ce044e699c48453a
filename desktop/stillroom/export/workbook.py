"""A page as an Excel workbook: a sheet with the tiles as they are arranged, and then one for each table."""

import io
import math
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from stillroom.charts.layout import natural_height
from stillroom.core.apa import Italics
from stillroom.core.chart import Chart
from stillroom.core.pages import PAGE_COLUMNS, Block, Grid, Page, lines_of
from stillroom.core.wording import counted
from stillroom.export.contents import INK, Role, Words, contents_of, opening_of, small, title_of
from stillroom.export.native import native_of
from stillroom.export.number_formats import Column
from stillroom.export.pictures import png_of
from stillroom.export.tables import Cell, Table
from stillroom.export.workbook_charts import ChartData
from stillroom.export.workbook_sheets import A4, Styles, Values, add_table, grid_of
from stillroom.export.wrapping import wrapped
from stillroom.tables.sheets import add_sheet, new_workbook

# The first sheet is a fine grid, so that a tile can be of any size. Lengths are in pixels.
COLUMN_WIDTH = 12
ROW_HEIGHT = 20
COLUMNS_IN_A_UNIT = 8
GAP = 2
"""In columns."""
PIXELS_A_POINT = 4 / 3
SIZES: dict[Role, int] = {"name": 20, "title": 12, "figure": 22, "small": 9}
USUAL_SIZE = 10
MOST_ROWS_SHOWN = 30
"""A longer table is only on its own sheet."""


def write(page: Page, path: Path) -> None:
    with new_workbook(path) as book:
        book.set_properties({"title": page.title[:200]})
        front = _Front(book, page)
        top = 1
        for words in opening_of(page):
            top += front.add_words(words, top, GAP, PAGE_COLUMNS * COLUMNS_IN_A_UNIT - GAP)
        for line in (*lines_of(page.blocks), *lines_of(page.closing)):
            lefts = accumulate((block.width * COLUMNS_IN_A_UNIT for block in line), initial=GAP)
            top = max(front.add_block(block, top + 1, left) for block, left in zip(line, lefts, strict=False))
        front.finish()


class _Front:
    """The first sheet. Each `add` of a tile's part gives how many rows it took."""

    def __init__(self, book: Any, page: Page) -> None:
        self._book = book
        self._page = page
        self._sheet = add_sheet(book, "Report")
        self._sheet.set_column_pixels(0, PAGE_COLUMNS * COLUMNS_IN_A_UNIT + GAP, COLUMN_WIDTH)
        self._styles = Styles(book)
        self._chart_data = ChartData(book, self._styles)
        self._charts: list[Callable[[], None]] = []
        self._cells: list[tuple[int, Callable[[], None]]] = []
        """Each one's row, and what writes it. They wait, since rows have to be written in their order."""

    def finish(self) -> None:
        for insert in self._charts:  # Last, so that the sheet of their figures is too.
            insert()
        for _, write_cell in sorted(self._cells, key=lambda cell: cell[0]):
            write_cell()
        self._sheet.hide_gridlines(2)
        self._sheet.set_paper(A4)
        self._sheet.fit_to_pages(1, 0)

    def _merged(
        self, top: int, left: int, rows: int, columns: int, value: Any, style: Any, italics: Italics = "none"
    ) -> None:
        def write_cell() -> None:
            if rows > 1 or columns > 1:
                # With a style, the rows below would be begun too soon.
                self._sheet.merge_range(top, left, top + rows - 1, left + columns - 1, "", style if rows == 1 else None)
            self._styles.put(self._sheet, top, left, value, style, italics)

        self._cells.append((top, write_cell))

    def add_block(self, block: Block, top: int, left: int) -> int:
        """Give the row below it."""
        columns = block.width * COLUMNS_IN_A_UNIT - GAP
        for content in contents_of(block):
            if isinstance(content, Chart):
                top += self._add_chart(content, top, left, columns)
                if not block.grids and content.rows:
                    top += self._add_link(block, grid_of(content), top, left, columns)
            elif isinstance(content, Grid):
                top += self._add_grid(content, top, left, columns)
                top += self._add_link(block, content, top, left, columns)
            elif content.role == "figure" and block.headline:
                headline = block.headline
                held = Column([headline.value], headline.format).held(headline.value)
                top += self.add_words(content, top, left, columns, None if held[0] is None else held)
            else:
                top += self.add_words(content, top, left, columns)
        return top

    def add_words(self, words: Words, top: int, left: int, columns: int, held: tuple[Any, str] | None = None) -> int:
        """`held` is the number or date that they stand for, with its code."""
        points = SIZES.get(words.role, USUAL_SIZE)
        size = points * PIXELS_A_POINT
        text = f"• {words.text}" if words.role == "point" else words.text
        lines = len(wrapped(text, columns * COLUMN_WIDTH / size, words.is_bold))
        rows = math.ceil(lines * size * 1.25 / ROW_HEIGHT)
        value, code = held or (text, "")
        style: dict[str, Any] = {"bold": words.is_bold, "font_size": points, "align": "left", "valign": "top"}
        style["shrink" if code else "text_wrap"] = True
        if words.role == "warning":
            style["fill"] = "warning_soft"
        self._merged(top, left, rows, columns, value, self._styles.of(words.ink, code=code, **style), words.italics)
        return rows

    def _add_chart(self, chart: Chart, top: int, left: int, columns: int) -> int:
        rows = math.ceil(natural_height(chart) / ROW_HEIGHT)
        width, height = columns * COLUMN_WIDTH, rows * ROW_HEIGHT
        options = {"description": chart.title}

        def insert() -> None:
            if native := native_of(chart):
                drawn = self._chart_data.chart_of(chart.title, native)
                drawn.set_size({"width": width, "height": height})
                self._sheet.insert_chart(top, left, drawn, options)
            else:
                picture = io.BytesIO(png_of(chart, width, height))
                self._sheet.insert_image(top, left, "chart.png", options | {"image_data": picture})

        self._charts.append(insert)
        return rows

    def _add_grid(self, grid: Grid, top: int, left: int, columns: int) -> int:
        """Only a table that can be shown whole."""
        if len(grid.rows) > MOST_ROWS_SHOWN:
            return 0
        table = Table(grid)
        size = USUAL_SIZE * PIXELS_A_POINT
        spans = [math.ceil(width * size / COLUMN_WIDTH) + 1 for width in table.wanted]
        if sum(spans) > columns:
            return 0
        spare = min(columns - sum(spans), 12 * len(spans))
        spans = [span + (spare + place) // len(spans) for place, span in enumerate(spans)]
        edges = list(accumulate(spans, initial=left))
        faint_line: dict[str, Any] = {} if grid.apa else {"bottom": 1, "bottom_color": INK["line"]}
        style: Callable[..., Any] = partial(self._styles.of_cell, font_size=USUAL_SIZE, **faint_line)

        def add_row(row: int, cells: list[Cell], held: list[tuple[Any, str]]) -> None:
            start = 0
            for cell, (value, code) in zip(cells, held, strict=True):
                width = edges[start + cell.span] - edges[start]
                self._merged(row, edges[start], 1, width, value, style(cell, code), cell.italics)
                start += cell.span

        for row, cells in enumerate(table.headings(table.columns), top):
            add_row(row, cells, [(cell.text, "") for cell in cells])
        values = Values(grid)
        for row in range(len(grid.rows)):
            held = [values.at(row, column) for column in table.columns]
            add_row(top + len(grid.headings) + row, table.cells(row, table.columns), held)
        return len(grid.headings) + len(grid.rows)

    def _add_link(self, block: Block, grid: Grid, top: int, left: int, columns: int) -> int:
        """To the table's own sheet, which this adds."""
        notes = [Words("warning", block.warning, "warning"), *(title_of(grid) or [small(grid.note)])]
        if self._page.scope and not any(block is each for each in self._page.closing):
            # Its small print says where the tile departs from the report's scope.
            notes += map(small, [f"From the report for {self._page.scope}", *block.small])
        title = grid.apa.title if grid.apa else block.title
        name = add_table(self._book, self._styles, title, [note for note in notes if note.text], grid)
        text = f"{counted(len(grid.rows), 'row')} on the sheet “{name}”"
        style = self._styles.of("accent", font_size=SIZES["small"], underline=1)
        self._merged(top, left, 1, columns, text, style)
        self._cells.append((top, partial(self._sheet.write_url, top, left, f"internal:'{name}'!A1", style, text)))
        return 1
