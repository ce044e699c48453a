"""A table in which a click, Enter or Space on a cell opens that cell's menu or dialog."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRect, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QMenu, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from stillroom.ui.outputs import LEFT, Index, Role
from stillroom.ui.theme import icon, theme
from stillroom.ui.widgets import column, label, menu_text, tip

ROW_HEIGHT = 30
ARROW = 12
OPENING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space, Qt.Key.Key_F2)


@dataclass(frozen=True)
class Pick:
    """One line of a menu."""

    title: str
    take: Callable[[], Any]
    is_chosen: bool = False


@dataclass(frozen=True)
class Cell:
    text: str = ""
    picks: Callable[[], list[Pick]] | None = None
    open: Callable[[], Any] | None = None
    invitation: str = ""
    """What it shows, faintly, while it has no text."""
    hint: str = ""


def fill_menu(menu: QMenu, picks: list[Pick]) -> None:
    menu.clear()
    for pick in picks:
        action = menu.addAction(menu_text(pick.title), pick.take)
        action.setCheckable(pick.is_chosen)
        action.setChecked(pick.is_chosen)
        if pick.is_chosen:
            menu.setActiveAction(action)


class Cells(QAbstractTableModel):
    def __init__(self, headings: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.headings = headings
        self.rows: list[list[Cell]] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def cell(self, index: Index) -> Cell:
        return self.rows[index.row()][index.column()]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return self.headings[section] if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        cell = self.cell(index)
        if role == Role.DisplayRole:
            return " ".join((cell.text or cell.invitation).split())
        if role == Role.ForegroundRole and not cell.text:
            return theme.colour("muted")
        if role == Role.ToolTipRole and (cell.text or cell.hint):
            return tip(f"{cell.text}\n{cell.hint}".strip()[:1000])
        if role == Role.AccessibleTextRole:
            subject = self.rows[index.row()][0].text
            return f"{subject}, {self.headings[index.column()]}: {cell.text or cell.invitation or 'none'}"
        return None


class Arrows(QStyledItemDelegate):
    """Draws an arrow on each cell that has a menu."""

    def __init__(self, cells: Cells) -> None:
        super().__init__(cells)
        self._cells = cells

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        if self._cells.cell(index).picks:
            room = option.rect.width() - ARROW - 22
            option.text = option.fontMetrics.elidedText(option.text, Qt.TextElideMode.ElideRight, room)
        option.state &= ~QStyle.StateFlag.State_HasFocus

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if self._cells.cell(index).picks:
            area = option.rect
            icon("down").paint(painter, QRect(area.right() - ARROW - 4, area.top(), ARROW, area.height()))


class Sheet(QTableView):
    """`headings` gives each column's share of the width."""

    def __init__(self, name: str, headings: dict[str, int]) -> None:
        super().__init__(wordWrap=False, showGrid=False)
        self.setAccessibleName(name)
        self.setProperty("role", "sheet")
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        header.setDefaultAlignment(LEFT)
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        self._shares = list(headings.values())
        self.cells = Cells(list(headings), self)
        self.setModel(self.cells)
        self.setItemDelegate(Arrows(self.cells))
        self.menu = QMenu(self)
        self.clicked.connect(self._open)
        self.while_empty = label(role="muted")
        self.while_empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.viewport().setLayout(column(self.while_empty, margin=24))

    def fill(self, rows: list[list[Cell]], keep_the_place: bool) -> None:
        current = self.currentIndex()
        scrolled = self.verticalScrollBar().value()
        self.cells.beginResetModel()
        self.cells.rows = rows
        self.cells.endResetModel()
        self.while_empty.setVisible(not rows)
        if keep_the_place:
            self.setCurrentIndex(self.cells.index(min(current.row(), len(rows) - 1), current.column()))
        self.verticalScrollBar().setValue(scrolled if keep_the_place else 0)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        unit = self.viewport().width() / sum(self._shares)
        for number, share in enumerate(self._shares):
            self.setColumnWidth(number, int(unit * share))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in OPENING_KEYS and self.currentIndex().isValid():
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _open(self, index: Index) -> None:
        cell = self.cells.cell(index)
        if cell.picks:
            fill_menu(self.menu, cell.picks())
            self.menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
        elif cell.open:
            cell.open()
