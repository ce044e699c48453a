"""The list that drops from a slicer, in which its values are ticked."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from stillroom.ui.theme import icon
from stillroom.ui.widgets import button, column, having, label, row

Values = list[tuple[Any, str]]
"""Each value, and how it is written."""
MOST_LISTED = 300
MOST_IN_SIGHT = 10
WIDTH = 260
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class ValuesPopup(QFrame):
    """Each tick applies at once, and the list stays open for more."""

    chosen = Signal(object)
    """All the values that are ticked now."""
    removed = Signal()

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # A click on its own button only closes it.
        self.setProperty("role", "popup")
        self.setFixedWidth(WIDTH)
        self._values: Values = []
        self._listed: Values = []
        self._ticked: list[Any] = []
        self._why_none = ""
        self.search = having(QLineEdit(), placeholderText="Find", accessibleName="Find a value")
        self.search.addAction(icon("find"), QLineEdit.ActionPosition.LeadingPosition)
        self.list = having(QListWidget(), accessibleName="Values", uniformItemSizes=True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._note = label(role="small")
        self._clear = button("Clear", lambda: self.chosen.emit([]), "quiet", hint="Keep every row")
        buttons = row(self._clear, None, button("Remove Slicer", self._remove, "quiet"))
        self.setLayout(column(self.search, self.list, self._note, buttons, gap=6, margin=8))
        self.search.textChanged.connect(self._list)
        self.list.itemPressed.connect(self._toggle)
        self.list.itemDoubleClicked.connect(self._toggle)
        self.search.installEventFilter(self)
        self.list.installEventFilter(self)

    def open_under(self, owner: QWidget) -> None:
        self.search.clear()
        self._list()
        corner = owner.mapToGlobal(QPoint(0, owner.height() + 2))
        self.move(min(corner.x(), owner.screen().availableGeometry().right() - WIDTH), corner.y())
        self.show()
        self.search.setFocus()

    def offer(self, values: Values, ticked: list[Any], why_none: str) -> None:
        is_same_list = (values, why_none) == (self._values, self._why_none)
        self._values = values
        self._ticked = ticked
        self._why_none = why_none
        if is_same_list:
            self._tick()
        elif self.isVisible():
            self._list()

    def _list(self) -> None:
        sought = self.search.text().strip().casefold()
        found = [(value, text) for value, text in self._values if sought in text.casefold()]
        self._listed = found[:MOST_LISTED]
        if len(found) > MOST_LISTED:  # What is ticked has to stay within reach.
            self._listed = [each for each in found[MOST_LISTED:] if each[0] in self._ticked] + self._listed
        self.list.clear()
        for _, text in self._listed:
            item = QListWidgetItem(" ".join(text.split()), self.list)
            item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)  # The whole line ticks it.
        self._tick()
        if unlisted := len(found) - len(self._listed):
            self._note.setText(f"Type to find one of {unlisted:,} more.")
        else:
            self._note.setText("" if found else self._why_none or "No value has that in it.")
        self._note.setVisible(bool(self._note.text()))
        self.list.setVisible(bool(found))
        self.list.setFixedHeight(max(self.list.sizeHintForRow(0), 0) * min(len(self._listed), MOST_IN_SIGHT) + 4)
        self.setFixedHeight(max(self.heightForWidth(WIDTH), self.minimumSizeHint().height()))

    def _tick(self) -> None:
        self._clear.setEnabled(bool(self._ticked))
        for number, (value, _) in enumerate(self._listed):
            state = Qt.CheckState.Checked if value in self._ticked else Qt.CheckState.Unchecked
            self.list.item(number).setCheckState(state)

    def _toggle(self, item: QListWidgetItem) -> None:
        value, _ = self._listed[self.list.row(item)]
        others = [each for each in self._ticked if each != value]
        self.chosen.emit(others if value in self._ticked else [*others, value])

    def _remove(self) -> None:
        self.close()
        self.removed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self._listed):
            return False
        if watched is self.search and event.key() == Qt.Key.Key_Down:
            self.list.setFocus()
            self.list.setCurrentRow(0)
        elif watched is self.search and event.key() in ENTER:
            if self.search.text().strip():
                self._toggle(self.list.item(0))
        elif watched is self.list and event.key() in (*ENTER, Qt.Key.Key_Space):
            self._toggle(self.list.item(max(self.list.currentRow(), 0)))
        else:
            return False
        return True
