"""A table of findings, or one part of a wide one, drawn in APA style: three rules, and symbols in italics."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QGuiApplication, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QTableView

from stillroom.core.apa import symbol_runs
from stillroom.core.grids import repeats_label
from stillroom.core.pages import Grid
from stillroom.ui.apa.fitting import PADDING, Part, holds_text, spanned, wrapped
from stillroom.ui.grid_cells import GridCells
from stillroom.ui.outputs import LEFT, RIGHT, Index, as_cells
from stillroom.ui.theme import theme

LINE = 17
ABOVE = 3
"""The room above a cell's first line, and below its last."""
MOST_ROWS_IN_SIGHT = 60
AT_LEFT, IN_THE_MIDDLE, AT_RIGHT = 0, 0.5, 1


def _height_of(lines: int) -> int:
    return LINE * max(lines, 1) + 2 * ABOVE


def _draw_lines(painter: QPainter, area: QRect, lines: list[str], side: float, has_symbols: bool) -> None:
    room = area.width() - 2 * PADDING
    if len(lines) == 1 and side == AT_RIGHT and not has_symbols:  # Most cells are one figure, which always fits.
        painter.drawText(area.left(), area.top() + ABOVE, area.width() - PADDING, LINE, RIGHT, lines[0])
        return
    upright = QFont(painter.font())
    italic = QFont(upright)
    italic.setItalic(True)
    for number, line in enumerate(lines):
        line = QFontMetrics(upright).elidedText(line, Qt.TextElideMode.ElideRight, room + 2)
        parts = symbol_runs(line) if has_symbols else [(line, False)]
        runs = [(text, italic if is_symbol else upright) for text, is_symbol in parts]
        widths = [QFontMetrics(font).horizontalAdvance(text) for text, font in runs]
        x = area.left() + PADDING + int(side * (room - sum(widths)))
        for (text, font), width in zip(runs, widths, strict=True):
            painter.setFont(font)
            painter.drawText(QRect(x, area.top() + ABOVE + LINE * number, width + PADDING, LINE), LEFT, text)
            x += width
    painter.setFont(upright)


def _part_of(whole: Grid, columns: list[int]) -> Grid:
    """A later part leaves out the rows that have nothing in it."""

    def picked(cells: list[Any]) -> list[Any]:
        return [cells[column] for column in columns]

    assert whole.apa
    symbol_headings = [place for place, column in enumerate(columns) if column in whole.apa.symbol_headings]
    texts = list(map(picked, whole.apa.texts))
    is_first = columns == list(range(len(columns)))
    kept = [row for row, cells in enumerate(texts) if is_first or any(cells[whole.labels :])]
    apa = replace(whole.apa, texts=[texts[row] for row in kept], symbol_headings=symbol_headings)
    rows = [picked(whole.rows[row]) for row in kept]
    *upper, lowest = map(picked, whole.headings)
    headings = [*filter(any, upper), lowest]
    return replace(whole, headings=headings, rows=rows, formats=picked(whole.formats), apa=apa)


class Cells(QStyledItemDelegate):
    def __init__(self, sheet: "ApaSheet") -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        sheet = self._sheet
        row = index.row()
        column = index.column()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.colour("accent_soft"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(theme.colour("accent"))
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
        painter.setPen(theme.colour("text"))
        painter.setFont(sheet.font())
        apa = sheet.cells.grid.apa
        has_symbols = apa is not None and column in apa.symbol_labels
        _draw_lines(painter, option.rect, sheet.lines_at(row, column), sheet.side_of(column), has_symbols)


class Heading(QHeaderView):
    def __init__(self, sheet: "ApaSheet") -> None:
        super().__init__(Qt.Orientation.Horizontal, sheet)
        self._sheet = sheet
        self._lines: list[list[str]] = []
        self._upper = 0
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(1)

    def fit(self) -> None:
        sheet = self._sheet
        headings = sheet.cells.grid.headings
        self._lines = [sheet.wrap(text, column) for column, text in enumerate(headings[-1])]
        self._upper = _height_of(1) if len(headings) > 1 else 0

    def sizeHint(self) -> QSize:
        return QSize(0, self._upper + _height_of(max(map(len, self._lines), default=1)) + 2)

    def paintSection(self, painter: QPainter, area: QRect, column: int) -> None:
        grid = self._sheet.cells.grid
        painter.save()
        painter.setClipRect(area)
        painter.setFont(self._sheet.font())
        painter.setPen(theme.colour("text"))
        lines = self._lines[column]
        lower = area.adjusted(0, area.height() - _height_of(len(lines)) - 1, 0, 0)
        has_symbols = grid.apa is not None and column in grid.apa.symbol_headings
        _draw_lines(painter, lower, lines, self._sheet.side_of(column), has_symbols)
        if self._upper and (spanner := grid.headings[0][column]):
            run = next(run for run in spanned(grid) if column in run)
            above = QRect(self.sectionViewportPosition(run[0]), 1, sum(map(self.sectionSize, run)), self._upper)
            _draw_lines(painter, above, [spanner], IN_THE_MIDDLE, has_symbols)
            painter.setPen(theme.colour("faint"))
            painter.drawLine(above.left() + PADDING, above.bottom(), above.right() - PADDING // 2, above.bottom())
        painter.setPen(theme.colour("faint"))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        painter.restore()


class ApaSheet(QTableView):
    copy_wanted = Signal()
    """Ctrl+C was pressed with no cell selected."""

    def __init__(self) -> None:
        super().__init__(showGrid=False)
        self.setProperty("role", "apa")
        self.cells = GridCells(self)
        self._text_columns: set[int] = set()
        self._heading = Heading(self)
        self.setHorizontalHeader(self._heading)
        self.setModel(self.cells)
        self.setItemDelegate(Cells(self))
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(_height_of(1))

    def show_part(self, whole: Grid, part: Part) -> None:
        grid = _part_of(whole, part.columns)
        rows = grid.rows
        self.cells.beginResetModel()
        self.cells.grid = grid
        self._text_columns = {column for column in range(len(part.columns)) if holds_text(grid, column)}
        self.cells.endResetModel()
        for column, width in enumerate(part.widths):
            self.setColumnWidth(column, width)
        self._heading.fit()
        for row in range(len(rows)):
            if (lines := max((len(self.lines_at(row, column)) for column in self._text_columns), default=1)) > 1:
                self.setRowHeight(row, _height_of(lines))
        scrolls = len(rows) > MOST_ROWS_IN_SIGHT
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAlwaysOn if scrolls else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )
        height = sum(map(self.rowHeight, range(min(len(rows), MOST_ROWS_IN_SIGHT))))
        bar = self.verticalScrollBar().sizeHint().width() if scrolls else 0
        self.setFixedSize(sum(part.widths) + bar, self._heading.sizeHint().height() + height + 4)
        self.updateGeometries()

    def side_of(self, column: int) -> float:
        return AT_LEFT if column in self._text_columns else AT_RIGHT

    def wrap(self, text: str, column: int) -> list[str]:
        measure = self.fontMetrics().horizontalAdvance
        room = self.columnWidth(column) - 2 * PADDING
        return [text] if measure(text) <= room else wrapped(text, room, measure)

    def lines_at(self, row: int, column: int) -> list[str]:
        if repeats_label(self.cells.grid, row, column):
            return []
        text = self.cells.text(row, column)
        return self.wrap(text, column) if column in self._text_columns else [text.replace("-", "\N{MINUS SIGN}")]

    def focusOutEvent(self, event: Any) -> None:
        if event.reason() != Qt.FocusReason.ActiveWindowFocusReason:
            self.clearSelection()
        super().focusOutEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
        elif selected := sorted((index.row(), index.column()) for index in self.selectedIndexes()):
            columns = sorted({column for _, column in selected})
            rows = [
                [self.cells.text(row, column) for column in columns] for row in sorted({row for row, _ in selected})
            ]
            QGuiApplication.clipboard().setText(as_cells(rows))
        else:
            self.copy_wanted.emit()
