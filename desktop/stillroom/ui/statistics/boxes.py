"""A titled box that lists what was put in it: a slot's variables, the filters or a model's interactions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QStyledItemDelegate, QWidget

from stillroom.core.viewed import Field
from stillroom.ui.completing import ENTER
from stillroom.ui.explore.fields import Carried, carried_by, drag
from stillroom.ui.explore.shelves import filled_on_opening
from stillroom.ui.outputs import LEFT, ROW_HEIGHT, Index
from stillroom.ui.theme import icon, theme
from stillroom.ui.widgets import button, column, having, label, row, tip

MOST_ROWS_IN_SIGHT = 8
CROSS = 12
CROSS_ROOM = 24
Key = Qt.Key


@dataclass(frozen=True)
class Entry:
    title: str
    symbol: str = ""
    field: Field | None = None
    """With one, it can be dragged."""


class WithACross(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: Index) -> QSize:
        return QSize(0, ROW_HEIGHT)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        whole = QRect(option.rect)
        option.rect = whole.adjusted(0, 0, -CROSS_ROOM, 0)
        super().paint(painter, option, index)
        left = whole.right() - (CROSS_ROOM + CROSS) // 2
        icon("close").paint(painter, QRect(left, whole.center().y() - CROSS // 2 + 1, CROSS, CROSS))


class Entries(QListWidget):
    """It is as tall as its entries. It only asks for changes, and shows them when it is told to."""

    removed = Signal(int)
    moved = Signal(int, int)
    """An entry's place, and the place that it should have."""
    opened = Signal(int)
    dropped = Signal(object, int)
    """A Field, and how many entries come before the point."""
    more_wanted = Signal()

    def __init__(self, name: str, hint: str) -> None:
        super().__init__()
        having(self, accessibleName=name, accessibleDescription=hint, uniformItemSizes=True, iconSize=QSize(16, 16))
        self.entries: list[Entry] = []
        self.welcomes: Callable[[Field], bool] = lambda field: False
        self.has_room = True
        """While it has, the hint shows in the first row that is free."""
        self._hint = hint
        self._drop_index: int | None = None
        self.setItemDelegate(WithACross(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setDragEnabled(True)
        self.setAcceptDrops(True)
        self.itemDoubleClicked.connect(lambda item: self.opened.emit(self.row(item)))
        self._fit()

    def show_entries(self, entries: list[Entry], has_room: bool = False) -> None:
        self.has_room = has_room or not entries
        if entries != self.entries:
            place = self.currentRow()
            self.entries = entries
            self.clear()
            for entry in entries:
                item = QListWidgetItem(" ".join(entry.title.split()), self)
                item.setToolTip(tip(entry.title))
                if entry.symbol:
                    item.setIcon(icon(entry.symbol))
            if self.hasFocus():
                self.setCurrentRow(min(max(place, 0), len(entries) - 1))
        self._fit()

    def _fit(self) -> None:
        self.setFixedHeight(ROW_HEIGHT * min(len(self.entries) + self.has_room, MOST_ROWS_IN_SIGHT) + 4)
        self.viewport().update()

    def focusOutEvent(self, event: Any) -> None:
        self.clearSelection()
        super().focusOutEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() != Qt.MouseButton.LeftButton:
            return
        item = self.itemAt(event.position().toPoint())
        if not item:
            self.more_wanted.emit()
        elif event.position().x() > self.viewport().width() - CROSS_ROOM:
            self.removed.emit(self.row(item))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place = self.currentRow()
        is_held = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        if event.key() in (Key.Key_Delete, Key.Key_Backspace) and place >= 0:
            self.removed.emit(place)
        elif event.key() in ENTER and place >= 0:
            self.opened.emit(place)
        elif event.key() in (*ENTER, Key.Key_Space, Key.Key_Insert):
            self.more_wanted.emit()
        elif is_held and event.key() in (Key.Key_Up, Key.Key_Down):
            wanted = place + (1 if event.key() == Key.Key_Down else -1)
            if place >= 0 and 0 <= wanted < len(self.entries):
                self.moved.emit(place, wanted)
                self.setCurrentRow(wanted)
        else:
            super().keyPressEvent(event)

    def startDrag(self, actions: Any) -> None:
        item = self.currentItem()
        if item and (field := self.entries[self.row(item)].field):
            drag(self, Carried(field), self.viewport().grab(self.visualItemRect(item)))

    def _index_at(self, event: QDropEvent) -> int:
        middles = (self.visualItemRect(self.item(number)).center().y() for number in range(self.count()))
        return sum(middle < event.position().y() for middle in middles)

    def _show_drop_at(self, index: int | None) -> None:
        self._drop_index = index
        self.viewport().update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        carried = carried_by(event)
        is_welcome = bool(carried and carried.field and self.welcomes(carried.field))
        event.setAccepted(is_welcome)
        self._show_drop_at(self._index_at(event) if is_welcome else None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._show_drop_at(None)

    def dropEvent(self, event: QDropEvent) -> None:
        self._show_drop_at(None)
        if (carried := carried_by(event)) and carried.field:
            event.accept()
            self.dropped.emit(carried.field, self._index_at(event))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        width = self.viewport().width()
        top = self.visualItemRect(self.item(0)).top() if self.entries else 0
        with QPainter(self.viewport()) as painter:
            if self.has_room:
                painter.setPen(theme.colour("muted"))
                painter.drawText(QRect(8, top + ROW_HEIGHT * len(self.entries), width, ROW_HEIGHT), LEFT, self._hint)
            if self._drop_index is not None:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(theme.colour("accent"), 2))
                painter.drawRoundedRect(self.viewport().rect().adjusted(1, 1, -1, -1), 5, 5)
            if self._drop_index is not None and self.entries:
                y = top + ROW_HEIGHT * self._drop_index
                painter.drawLine(6, y, width - 6, y)


class Box(QWidget):
    """`fill` lists what can be added. Its menu opens from the plus, from the empty row, or with Space."""

    def __init__(self, title: str, hint: str, fill: Callable[[QMenu], None], aside: str = "") -> None:
        super().__init__()
        self.list = Entries(title, hint)
        self.plus = button("", None, "dots", "add", f"Add to {title}")
        self.plus.setMenu(filled_on_opening(self.plus, fill))
        self.plus.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.more_wanted.connect(self._open_the_menu)
        heading = row(label(title, "strong"), label(aside, "small", wrap=False), self.plus, gap=4)
        self.setLayout(column(heading, self.list, gap=2))

    def _open_the_menu(self) -> None:
        self.plus.menu().popup(self.list.mapToGlobal(self.list.rect().bottomLeft()))
