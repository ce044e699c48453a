"""A pivot table, or any other `Grid`, in the window. Only the cells that show are ever written."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import QFontMetrics, QGuiApplication, QKeyEvent, QKeySequence, QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QStyle, QStyledItemDelegate, QTableView, QWidget

from stillroom.core.aligning import is_number
from stillroom.core.grids import cell_text, repeats_label, row_kind
from stillroom.core.pages import Grid
from stillroom.ui.explore.headings import ARROW, PADDING, Headings, bold, draw_text
from stillroom.ui.grid_cells import GridCells
from stillroom.ui.outputs import LEFT, RIGHT, ROW_HEIGHT, Index, as_cells
from stillroom.ui.theme import theme

WIDEST_COLUMN = 300
MOST_SPARE_WIDTH = 140
"""So much wider than its text a column may grow, to fill the view."""
CELLS_MEASURED = 1500


def pasteable(grid: Grid, rows: Sequence[int], columns: Sequence[int], with_headings: bool = True) -> str:
    """Cells for a spreadsheet. Numbers are not rounded, and periods are named as they are on screen."""

    def value(row: int, column: int) -> Any:
        held = grid.rows[row][column]
        is_period = held is not None and column < grid.labels and grid.formats[column].period not in ("", "day")
        return cell_text(grid, row, column) if is_period else held

    headings = [[texts[column] for column in columns] for texts in grid.headings] if with_headings else []
    return as_cells([*headings, *([value(row, column) for column in columns] for row in rows)])


class CellPainter(QStyledItemDelegate):
    """One call paints a cell, where Qt's own would ask the model for seven roles."""

    def __init__(self, sheet: "Sheet") -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        cells = self._sheet.cells
        row = index.row()
        column = index.column()
        area: QRect = option.rect
        is_total = row_kind(cells.grid, row) != "plain" or column in cells.grid.total_columns
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, theme.colour("accent_soft"))
        elif is_total:
            painter.fillRect(area, theme.colour("sunken"))
        painter.setPen(theme.colour("hover"))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(theme.colour("accent"))
            painter.drawRect(area.adjusted(0, 0, -1, -1))
        if column < cells.grid.labels and row_kind(cells.grid, row) != "plain":
            self._paint_the_name_of_a_total(painter, option, row, column)
            return
        if repeats_label(cells.grid, row, column) and row != self._sheet.rowAt(0):
            return
        value = cells.grid.rows[row][column]
        holds_figures = column in self._sheet.headings.figure_columns
        is_loss = holds_figures and is_number(value) and value < 0
        painter.setPen(theme.colour("loss" if is_loss else "muted" if value is None else "text"))
        painter.setFont(bold(option.font) if is_total else option.font)
        draw_text(painter, area, cells.text(row, column), RIGHT if holds_figures else LEFT)

    def _paint_the_name_of_a_total(self, painter: QPainter, option: Any, row: int, column: int) -> None:
        """It runs on over the empty labels after it, each of which paints its own part."""
        sheet = self._sheet
        labels = range(sheet.cells.grid.labels)
        named = max((each for each in labels if sheet.cells.text(row, each)), default=0)
        area = QRect(option.rect)
        if column >= named:
            area.setLeft(sheet.columnViewportPosition(named))
            area.setWidth(sum(map(sheet.columnWidth, labels[named:])))
        elif repeats_label(sheet.cells.grid, row, column) and row != sheet.rowAt(0):
            return
        painter.save()
        painter.setClipRect(option.rect)
        painter.setPen(theme.colour("text"))
        painter.setFont(bold(option.font))
        draw_text(painter, area, sheet.cells.text(row, min(column, named)), LEFT)
        painter.restore()


class Sheet(QTableView):
    def __init__(self, cells: GridCells | None = None, parent: QWidget | None = None) -> None:
        super().__init__(parent, wordWrap=False, showGrid=False)
        self.cells = cells or GridCells(self)
        self.headings = Headings(self)
        self.setHorizontalHeader(self.headings)
        self.setModel(self.cells)
        self.setItemDelegate(CellPainter(self))
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.headings.sectionPressed.disconnect()  # A click on a heading sorts, and selects nothing.
        self.headings.sectionEntered.disconnect()

    def scrollContentsBy(self, across: int, down: int) -> None:
        """The top row names its outer labels, and a merged heading stays in sight, so both are painted again."""
        super().scrollContentsBy(across, down)
        self.viewport().update()
        self.headings.viewport().update()


class GridView(Sheet):
    picked = Signal(int, int)
    """The row and column of a cell that was clicked, or on which Space was pressed."""
    opened = Signal(int, int)
    """The same for a double-click, or Enter."""
    heading_clicked = Signal(int)

    def __init__(self, name: str = "Result") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._widths: list[int] = []
        self._frozen = Sheet(self.cells, self)
        """The labels again, laid over the figures that are scrolled past them."""
        self._frozen.setSelectionModel(self.selectionModel())
        self._frozen.setAccessibleName(f"{name}: labels")
        self._frozen.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._frozen.setFrameShape(QFrame.Shape.NoFrame)
        self._frozen.setStyleSheet("QTableView { border-top: none; border-left: none; border-bottom: none; }")
        self._frozen.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._frozen.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._frozen.setAutoScroll(False)
        self._frozen.hide()
        self.verticalScrollBar().valueChanged.connect(self._frozen.verticalScrollBar().setValue)
        self._frozen.verticalScrollBar().valueChanged.connect(self._follow_the_labels)
        self.horizontalScrollBar().valueChanged.connect(self._freeze)
        for sheet in (self, self._frozen):
            sheet.clicked.connect(lambda index: self.picked.emit(index.row(), index.column()))
            sheet.doubleClicked.connect(lambda index: self.opened.emit(index.row(), index.column()))
            sheet.headings.sectionClicked.connect(self.heading_clicked)

    @property
    def grid(self) -> Grid:
        return self.cells.grid

    def show_grid(self, grid: Grid, sorted_by: int | None = None, descending: bool = False) -> None:
        """`sorted_by` is the column whose heading gets an arrow."""
        rows_measured = max(CELLS_MEASURED // max(len(grid.formats), 1), 4)
        sample = range(len(grid.rows))
        sampled = sorted({*sample[: rows_measured // 2], *sample[-rows_measured // 2 :]})
        figure_columns = {
            column
            for column in range(grid.labels, len(grid.formats))
            if not any(isinstance(grid.rows[row][column], str | bool) for row in sampled)
        }
        self.cells.beginResetModel()
        self.cells.grid = grid
        for headings in (self.headings, self._frozen.headings):
            headings.show_headings(grid, figure_columns, sorted_by, descending)
        self.cells.endResetModel()
        self._widths = [self._width_of(column, sampled) for column in range(len(grid.formats))]
        self.updateGeometries()
        self._fit_columns()

    def natural_height(self, most_rows: int) -> int:
        """The height at which its rows show, up to so many."""
        bar = self.horizontalScrollBar().sizeHint().height() if sum(self._widths) > self.viewport().width() else 0
        rows = min(len(self.grid.rows), most_rows)
        return self.headings.sizeHint().height() + ROW_HEIGHT * rows + 2 * self.frameWidth() + bar

    def _width_of(self, column: int, rows: list[int]) -> int:
        measure = QFontMetrics(bold(self.font())).horizontalAdvance
        if column < self.grid.labels - 1:
            rows = [row for row in rows if row_kind(self.grid, row) == "plain"]
        longest = sorted((self.cells.text(row, column) for row in rows), key=len)[-3:]
        widths = [measure(text) for text in longest]
        widths.append(measure(self.grid.headings[-1][column]) + (ARROW if column == self.headings.sorted_by else 0))
        for level, texts in enumerate(self.grid.headings[:-1]):
            if texts[column]:
                widths.append(measure(texts[column]) // len(self.headings.merged(level, column)))
        return min(max(*widths, 36) + 2 * PADDING + 2, WIDEST_COLUMN)

    def _fit_columns(self) -> None:
        room = self.viewport().width() - sum(self._widths)
        spare = min(max(room // max(len(self._widths), 1), 0), MOST_SPARE_WIDTH)
        for column, width in enumerate(self._widths):
            self.setColumnWidth(column, width + spare)
        self._freeze()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width() and sum(self._widths) < self.width():
            self._fit_columns()
        self._freeze()

    def _labels_width(self) -> int:
        """0 where the labels are too wide to be kept in sight."""
        width = sum(map(self.columnWidth, range(self.grid.labels)))
        return width if width < self.viewport().width() * 0.6 else 0

    def _freeze(self) -> None:
        width = self._labels_width() if self.horizontalScrollBar().value() else 0
        self._frozen.setVisible(width > 0)
        if width:
            for column in range(self.grid.labels):
                self._frozen.setColumnWidth(column, self.columnWidth(column))
            edge = self.frameWidth()
            self._frozen.setGeometry(edge, edge, width + 1, self.headings.height() + self.viewport().height())
            self._frozen.updateGeometries()
            self._frozen.verticalScrollBar().setValue(self.verticalScrollBar().value())

    def _follow_the_labels(self, row: int) -> None:
        if self._frozen.underMouse():
            self.verticalScrollBar().setValue(row)

    def currentChanged(self, current: QModelIndex, previous: QModelIndex) -> None:  # type: ignore[override]
        super().currentChanged(current, previous)
        covered = self._labels_width() - self.columnViewportPosition(current.column())
        if current.column() >= self.grid.labels and covered > 0:
            self.horizontalScrollBar().setValue(self.horizontalScrollBar().value() - covered)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy):
            QGuiApplication.clipboard().setText(pasteable(self.grid, *self.selected()))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and index.isValid():
            self.opened.emit(index.row(), index.column())
        elif event.key() == Qt.Key.Key_Space and index.isValid():
            self.picked.emit(index.row(), index.column())
        else:
            super().keyPressEvent(event)

    def selected(self) -> tuple[list[int], list[int], bool]:
        """The rows and columns to copy, and whether headings go with them. With no selection, all are copied."""
        selection = self.selectionModel().selection()
        parts = [selection.at(number) for number in range(selection.count())]
        rows = sorted({row for part in parts for row in range(part.top(), part.bottom() + 1)})
        columns = sorted({column for part in parts for column in range(part.left(), part.right() + 1)})
        if not parts:
            return list(range(len(self.grid.rows))), list(range(len(self.grid.formats))), True
        return rows, columns, len(rows) == len(self.grid.rows) > 1
