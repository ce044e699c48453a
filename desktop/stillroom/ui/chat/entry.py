"""The box in which a message is typed. It completes column names and values."""

import re

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
FEWEST_LETTERS = 3


class Entry(QPlainTextEdit):
    submitted = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setMaximumHeight(72)
        self.setAccessibleName("Message")
        self.setAcceptDrops(False)
        self.names = QStringListModel(self)
        self.completer = QCompleter(self.names, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        self.completer.setWidget(self)
        self.completer.activated.connect(self._complete)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        assert popup
        if popup.isVisible() and (
            event.key() == Qt.Key.Key_Tab or (event.key() in ENTER and popup.currentIndex().isValid())
        ):
            self._complete(popup.currentIndex().data() or self.completer.currentCompletion())
        elif event.key() in ENTER and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            popup.hide()
            self.submitted.emit()
        else:
            super().keyPressEvent(event)
            self._offer()

    def focusNextPrevChild(self, forward: bool) -> bool:
        popup = self.completer.popup()
        return not (popup and popup.isVisible()) and super().focusNextPrevChild(forward)

    def _offer(self) -> None:
        cursor = self.textCursor()
        popup = self.completer.popup()
        typed = re.split(r"[^\w]", cursor.block().text()[: cursor.positionInBlock()])[-1]
        self.completer.setCompletionPrefix(typed)
        if len(typed) >= FEWEST_LETTERS and self.completer.currentCompletion().lower() not in ("", typed.lower()):
            place = self.cursorRect()
            place.setWidth(220)
            self.completer.complete(place)
        elif popup:
            popup.hide()

    def _complete(self, name: str) -> None:
        cursor = self.textCursor()
        cursor.movePosition(
            QTextCursor.MoveOperation.Left, QTextCursor.MoveMode.KeepAnchor, len(self.completer.completionPrefix())
        )
        cursor.insertText(f"{name} ")
        self.setTextCursor(cursor)
        self._offer()
