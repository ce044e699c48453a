"""The five shelves, and the chips on them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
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
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QFrame, QGridLayout, QMenu, QPushButton, QWidget

from stillroom.explore.arranging import SHELVES, Place, Shelf, lines_on
from stillroom.ui.completing import ENTER
from stillroom.ui.explore.edits import SHOW_AS, Edits
from stillroom.ui.explore.fields import Carried, carried_by, drag
from stillroom.ui.flow import Flow
from stillroom.ui.theme import theme
from stillroom.ui.widgets import button, column, row, tip

NAME_WIDTHS = {"columns": 90, "colour": 90}
USUAL_NAME_WIDTH = 78
WIDEST_CHIP = 340
CHIP_PADDING = 22


def filled_on_opening(parent: QWidget, fill: Callable[[QMenu], None]) -> QMenu:
    def refill() -> None:
        for submenu in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            submenu.deleteLater()
        menu.clear()
        fill(menu)

    menu = QMenu(parent)
    menu.aboutToShow.connect(refill)
    return menu


class Chip(QPushButton):
    """Its menu opens as the mouse is let go, as a press may be the start of a drag."""

    def __init__(self, edits: Edits, place: Place) -> None:
        super().__init__(autoDefault=False)
        self.setProperty("role", "chip")
        self._edits = edits
        self._place = place
        self._pressed_at: QPoint | None = None
        self.setMenu(filled_on_opening(self, partial(edits.fill_chip_menu, place)))

    def show_title(self, title: str, room: int) -> None:
        self.ensurePolished()
        fitting = self.fontMetrics().elidedText(
            " ".join(title.split()), Qt.TextElideMode.ElideRight, room - CHIP_PADDING
        )
        self.setText(fitting.replace("&", "&&"))
        self.setToolTip(tip(title))
        self.setAccessibleName(title and f"{self._place.shelf.title()}: {title}")
        self.setVisible(bool(title))

    def _open_menu(self) -> None:
        self.menu().popup(self.mapToGlobal(self.rect().bottomLeft()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            return
        if (event.position().toPoint() - self._pressed_at).manhattanLength() >= QApplication.startDragDistance():
            self._pressed_at = None
            drag(self, Carried(self._edits.field_at(self._place), self._place), self.grab())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is not None:
            self._pressed_at = None
            self._open_menu()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._edits.remove(self._place)
        elif event.key() in (*ENTER, Qt.Key.Key_Space, Qt.Key.Key_Menu):
            self._open_menu()
        else:
            super().keyPressEvent(event)


class ShelfBox(QFrame):
    def __init__(self, edits: Edits, shelf: Shelf) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(f"{shelf.title()} shelf")
        self.setAcceptDrops(True)
        self._edits = edits
        self._shelf = shelf
        self._chips: list[Chip] = []
        """Spare ones are hidden and never deleted, as one may be in the middle of its own drag."""
        self._titles: list[str] = []
        self._drop_index: int | None = None
        self._name = button(shelf.title(), None, "quiet", "add", f"Add a field to {shelf.title()}")
        self._name.setAccessibleName(f"Add to {shelf.title()}")
        self._name.setFixedWidth(NAME_WIDTHS.get(shelf, USUAL_NAME_WIDTH))
        self._name.setMenu(filled_on_opening(self._name, partial(edits.fill_shelf_menu, shelf)))
        self._flow = Flow()
        chips = column(self._flow)
        chips.setContentsMargins(0, 3, 3, 3)
        line = row(column(self._name, None, gap=0), gap=0, margin=2)
        line.addLayout(chips, 1)
        self.setLayout(line)

    @property
    def chips(self) -> list[Chip]:
        return [chip for chip in self._chips if not chip.isHidden()]

    def show_titles(self, titles: list[str]) -> None:
        self._titles = titles
        room = min(self.width() - self._name.width() - 10, WIDEST_CHIP)
        while len(self._chips) < len(titles):
            chip = Chip(self._edits, Place(self._shelf, len(self._chips)))
            self._flow.addWidget(chip)
            QWidget.setTabOrder(self._chips[-1] if self._chips else self._name, chip)
            self._chips.append(chip)
        for index, chip in enumerate(self._chips):
            if index >= len(titles) and chip.hasFocus():
                (self._chips[len(titles) - 1] if titles else self._name).setFocus()
            chip.show_title(titles[index] if index < len(titles) else "", room)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.show_titles(self._titles)

    def _index_at(self, point: QPoint) -> int:
        """How many chips come before the point."""
        places = [chip.geometry() for chip in self.chips]
        x = point.x()
        y = min(max(point.y(), places[0].top()), places[-1].bottom()) if places else 0
        return sum(place.bottom() < y or (place.top() <= y and place.center().x() < x) for place in places)

    def _show_drop_at(self, index: int | None) -> None:
        self._drop_index = index
        self.update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        carried = carried_by(event)
        is_welcome = carried is not None and self._edits.can_take(carried, self._shelf)
        event.setAccepted(is_welcome)
        self._show_drop_at(self._index_at(event.position().toPoint()) if is_welcome else None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._show_drop_at(None)

    def dropEvent(self, event: QDropEvent) -> None:
        self._show_drop_at(None)
        if carried := carried_by(event):
            event.accept()
            self._edits.take(carried, self._shelf, self._index_at(event.position().toPoint()))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        chips = self.chips
        if self._drop_index is not None:
            painter.setPen(QPen(theme.colour("accent"), 2))
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 8, 8)
        if self._drop_index is not None and chips:
            beside = chips[max(self._drop_index - 1, 0)].geometry()
            x = beside.right() + 3 if self._drop_index else beside.left() - 2
            painter.drawLine(x, beside.top(), x, beside.bottom())


class Shelves(QWidget):
    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self._exploration = edits.exploration
        self.boxes = {shelf: ShelfBox(edits, shelf) for shelf in SHELVES}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.addWidget(self.boxes["rows"], 0, 0)
        grid.addWidget(self.boxes["columns"], 0, 1)
        grid.addWidget(self.boxes["values"], 1, 0)
        grid.addWidget(self.boxes["colour"], 1, 1)
        grid.addWidget(self.boxes["filters"], 2, 0, 1, 2)
        grid.setColumnStretch(0, 5)
        grid.setColumnStretch(1, 4)

    def show_view(self) -> None:
        view = self._exploration.view
        title_of = self._exploration.title_of
        for shelf, box in self.boxes.items():
            box.setVisible(shelf == "filters" or not view.line)
            if shelf != "values":
                box.show_titles(list(map(title_of, lines_on(view, shelf))))
        titles = [value.title or title_of(value.line) for value in view.values]
        ways = ["" if value.show_as == "value" else f" · {SHOW_AS[value.show_as].lower()}" for value in view.values]
        self.boxes["values"].show_titles([title + way for title, way in zip(titles, ways, strict=True)])
