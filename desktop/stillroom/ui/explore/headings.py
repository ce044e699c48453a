"""The headings of a pivot, in several rows of which the upper ones are merged."""

from itertools import groupby

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from stillroom.core.pages import Grid
from stillroom.ui.outputs import LEFT, RIGHT, ROW_HEIGHT
from stillroom.ui.theme import icon, theme

PADDING = 10
ARROW = 14


def bold(font: QFont) -> QFont:
    heavier = QFont(font)
    heavier.setWeight(QFont.Weight.DemiBold)
    return heavier


def draw_text(painter: QPainter, area: QRect, text: str, side: Qt.AlignmentFlag) -> None:
    inner = area.adjusted(PADDING, 0, -PADDING, 0)
    painter.drawText(inner, side, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, inner.width()))


class Headings(QHeaderView):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.setSectionsClickable(True)
        self.grid = Grid(headings=[[]], rows=[], formats=[])
        self.figure_columns: set[int] = set()
        self.sorted_by: int | None = None
        self.descending = False
        self._merged: list[list[range]] = []
        self.sectionResized.connect(lambda *_: self.viewport().update())

    def sizeHint(self) -> QSize:
        return QSize(0, ROW_HEIGHT * len(self.grid.headings) + 2)

    def show_headings(self, grid: Grid, figure_columns: set[int], sorted_by: int | None, descending: bool) -> None:
        self.grid = grid
        self.figure_columns = figure_columns
        self.sorted_by = sorted_by
        self.descending = descending
        self._merged = []
        for level in range(1, len(grid.headings)):
            runs: list[range] = []
            for _, alike in groupby(zip(*grid.headings[:level], strict=True)):
                width = len(list(alike))
                runs += [range(len(runs), len(runs) + width)] * width
            self._merged.append(runs)

    def merged(self, level: int, column: int) -> range:
        """The columns that share an upper heading. They also share all the headings above it."""
        return self._merged[level][column]

    def paintSection(self, painter: QPainter, area: QRect, column: int) -> None:
        painter.save()
        painter.setClipRect(area)
        painter.fillRect(area, theme.colour("sunken"))
        painter.setFont(bold(self.font()))
        for level in range(len(self.grid.headings) - 1):
            self._paint_upper(painter, level, column)
        self._paint_lowest(painter, area.adjusted(0, area.height() - ROW_HEIGHT - 1, 0, 0), column)
        painter.restore()

    def _paint_upper(self, painter: QPainter, level: int, column: int) -> None:
        text = self.grid.headings[level][column]
        if not text:
            return
        columns = self.merged(level, column)
        left = self.sectionViewportPosition(columns[0])
        right = self.sectionViewportPosition(columns[-1]) + self.sectionSize(columns[-1])
        area = QRect(left, level * ROW_HEIGHT, right - left, ROW_HEIGHT)
        painter.setPen(theme.colour("line"))
        painter.drawLine(left + PADDING, area.bottom(), right - PADDING, area.bottom())
        painter.setPen(theme.colour("text"))
        is_alone_over_figures = len(columns) == 1 and column in self.figure_columns
        side = RIGHT if is_alone_over_figures else Qt.AlignmentFlag.AlignCenter
        draw_text(painter, area.intersected(self.viewport().rect()) if len(columns) > 1 else area, text, side)

    def _paint_lowest(self, painter: QPainter, area: QRect, column: int) -> None:
        painter.setPen(theme.colour("line"))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        holds_figures = column in self.figure_columns
        if column == self.sorted_by:
            arrow = QRect(area.right() - ARROW - 4, area.center().y() - ARROW // 2, ARROW, ARROW)
            icon("down" if self.descending else "up").paint(painter, arrow)
            area = area.adjusted(0, 0, -ARROW + 4, 0)
        painter.setPen(theme.colour("text" if column in self.grid.total_columns else "muted"))
        draw_text(painter, area, self.grid.headings[-1][column], RIGHT if holds_figures else LEFT)
