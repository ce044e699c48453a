"""The list of fields, with its search."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QEvent, QItemSelectionModel, QMimeData, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QDrag, QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeyEvent, QPixmap
from PySide6.QtWidgets import QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from stillroom.core.viewed import Field
from stillroom.explore.arranging import Place
from stillroom.ui.completing import ENTER
from stillroom.ui.explore.headings import bold
from stillroom.ui.theme import icon
from stillroom.ui.widgets import column, having, label, tip

WIDTH = 176
NUMBER = Qt.ItemDataRole.UserRole


@dataclass(frozen=True)
class Carried:
    """What is being dragged: a field from the list, or a chip from its place, or both."""

    field: Field | None
    place: Place | None = None


class CarriedData(QMimeData):
    def __init__(self, carried: Carried) -> None:
        super().__init__()
        self.carried = carried
        self.setData("application/vnd.stillroom.field", b"")


def carried_by(event: QDropEvent) -> Carried | None:
    data = event.mimeData()
    return data.carried if isinstance(data, CarriedData) else None


def drag(source: QWidget, carried: Carried, picture: QPixmap) -> None:
    dragging = QDrag(source)
    dragging.setMimeData(CarriedData(carried))
    dragging.setPixmap(picture)
    dragging.setHotSpot(QPoint(12, 12))
    dragging.exec(Qt.DropAction.CopyAction)


def sections_of(fields: Sequence[Field], table: str) -> dict[str, list[Field]]:
    """A table's own measures, then its columns, then each other table's fields under that table's name."""
    sections: dict[tuple[bool, str], list[Field]] = {(True, "Measures"): [], (True, "Columns"): []}
    for field in fields:
        is_own = field.table == table
        own_section = "Measures" if field.kind == "measure" else "Columns"
        sections.setdefault((is_own, own_section if is_own else field.table), []).append(field)
    return {name if is_own else f"From {name}": each for (is_own, name), each in sections.items() if each}


class FieldTree(QTreeWidget):
    chosen = Signal(object)
    menu_wanted = Signal(object, QPoint)
    chip_dropped = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        having(self, headerHidden=True, rootIsDecorated=False, indentation=0, uniformRowHeights=True)
        self.fields: list[Field] = []
        self.setStyleSheet("QTreeView::item { padding: 3px 4px; }")
        self.setDragEnabled(True)
        self.setAcceptDrops(True)
        self.setItemsExpandable(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(lambda _: self._open_menu())
        self.itemDoubleClicked.connect(lambda *_: self.choose_current())

    def current_field(self) -> Field | None:
        item = self.currentItem()
        number = item.data(0, NUMBER) if item and not item.isHidden() else None
        return None if number is None else self.fields[number]

    def choose_current(self) -> None:
        if field := self.current_field():
            self.chosen.emit(field)

    def _open_menu(self) -> None:
        if (field := self.current_field()) and (item := self.currentItem()):
            self.menu_wanted.emit(field, self.viewport().mapToGlobal(self.visualItemRect(item).bottomLeft()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self.choose_current()
        elif event.key() == Qt.Key.Key_Space:
            self._open_menu()
        else:
            super().keyPressEvent(event)

    def startDrag(self, actions: Any) -> None:
        if (field := self.current_field()) and (item := self.currentItem()):
            drag(self, Carried(field), self.viewport().grab(self.visualItemRect(item)))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        carried = carried_by(event)
        event.setAccepted(bool(carried and carried.place))

    def dropEvent(self, event: QDropEvent) -> None:
        if (carried := carried_by(event)) and carried.place:
            event.accept()
            self.chip_dropped.emit(carried.place)


class FieldList(QWidget):
    def __init__(self, noun: str = "field") -> None:
        super().__init__()
        self.search = having(QLineEdit(), placeholderText=f"Find a {noun}", accessibleName=f"Find a {noun}")
        self.search.setClearButtonEnabled(True)
        self.search.addAction(icon("find"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.textChanged.connect(self._narrow)
        self.search.returnPressed.connect(self._choose_the_first)
        self.search.installEventFilter(self)
        self.tree = having(FieldTree(), accessibleName=f"{noun.title()}s")
        self._none_found = label(f"No {noun} has that in its name.", "small")
        self._none_found.hide()
        self.items: list[QTreeWidgetItem] = []
        self._headings: list[tuple[QTreeWidgetItem, list[QTreeWidgetItem]]] = []
        self._sections: dict[str, list[Field]] = {}
        self.setLayout(column(self.search, self._none_found, self.tree, gap=6))
        self.setFixedWidth(WIDTH)

    def show_fields(self, sections: dict[str, list[Field]]) -> None:
        if sections == self._sections:
            return
        self._sections = sections
        self.tree.clear()
        self.tree.fields = []
        self.items = []
        self._headings = []
        small = bold(self.font())
        small.setPixelSize(11)
        for name, fields in sections.items():
            heading = QTreeWidgetItem(self.tree, [name.upper()])
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setFont(0, small)
            for field in fields:
                item = QTreeWidgetItem(self.tree, [field.title])
                item.setIcon(0, icon(f"field-{field.kind}"))
                item.setData(0, NUMBER, len(self.items))
                item.setToolTip(0, tip(field.title))
                self.tree.fields.append(field)
                self.items.append(item)
            self._headings.append((heading, self.items[len(self.items) - len(fields) :]))
        self._narrow()

    def mark_in_use(self, lines: Collection[str]) -> None:
        for field, item in zip(self.tree.fields, self.items, strict=True):
            is_in_use = field.line in lines
            if is_in_use != (item.data(0, Qt.ItemDataRole.FontRole) is not None):
                item.setData(0, Qt.ItemDataRole.FontRole, bold(self.font()) if is_in_use else None)

    def searched_text(self, item: QTreeWidgetItem) -> str:
        return item.text(0)

    def _narrow(self) -> None:
        """The current field becomes the one with the shortest name, of those that start with what is typed."""
        typed = self.search.text().casefold().strip()
        found = []
        for field, item in zip(self.tree.fields, self.items, strict=True):
            title = field.title.casefold()
            is_a_match = all(word in self.searched_text(item).casefold() for word in typed.split())
            item.setHidden(not is_a_match)
            if is_a_match:
                found.append(((not title.startswith(typed), len(title)), item))
        for heading, items in self._headings:
            heading.setHidden(all(item.isHidden() for item in items))
        self._none_found.setVisible(bool(typed) and not found)
        if typed and found:
            best = min(found, key=lambda each: each[0])[1]
            self.tree.setCurrentItem(best, 0, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _choose_the_first(self) -> None:
        """The search is then selected, so that typing starts the next."""
        if self.search.text().strip():
            self.tree.choose_current()
            self.search.selectAll()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_down = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Down
        if is_down and event.type() == QEvent.Type.KeyPress:
            self.tree.setFocus(Qt.FocusReason.TabFocusReason)
            return True
        return False
