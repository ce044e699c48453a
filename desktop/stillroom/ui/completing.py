"""A box for text that completes what is being typed. Enter submits it."""

import re

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from stillroom.ui.theme import theme

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def qt_length(text: str) -> int:
    """Qt counts a character such as an emoji as two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class CompletingBox(QPlainTextEdit):
    submitted = Signal()
    fewest_letters = 3

    def __init__(self, name: str) -> None:
        super().__init__(tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.names = QStringListModel(self)
        self.completer = QCompleter(self.names, self, caseSensitivity=Qt.CaseSensitivity.CaseInsensitive)
        self.completer.setWidget(self)
        self.completer.activated.connect(self._complete)

    def started_name(self, before: str) -> str:
        """The end of the text before the cursor that a completion replaces."""
        return re.split(r"[^\w]", before)[-1]

    def prepare_for(self, typed: str) -> None:
        """Called before the names that start with `typed` are offered."""

    def written(self, name: str) -> str:
        """The text that a completion puts in."""
        return f"{name} "

    def mark(self, places: list[tuple[int, int]]) -> None:
        """Mark these parts of the text as wrong, and no others."""
        text = self.toPlainText()
        look = QTextCharFormat()
        look.setBackground(theme.colour("warning_soft"))
        look.setForeground(theme.colour("warning"))
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        marks = []
        for start, end in places:
            cursor = QTextCursor(self.document())
            cursor.setPosition(qt_length(text[:start]))
            cursor.setPosition(qt_length(text[:end]), QTextCursor.MoveMode.KeepAnchor)
            mark = QTextEdit.ExtraSelection()
            mark.cursor = cursor
            mark.format = look
            marks.append(mark)
        self.setExtraSelections(marks)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.completer.popup()
        assert popup
        is_enter = event.key() in ENTER
        if popup.isVisible() and (event.key() == Qt.Key.Key_Tab or (is_enter and popup.currentIndex().isValid())):
            self._complete(popup.currentIndex().data() or self.completer.currentCompletion())
        elif is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            popup.hide()
            self.submitted.emit()
        else:
            super().keyPressEvent(event)
            if event.text():
                self._offer()
            else:
                popup.hide()

    def focusNextPrevChild(self, forward: bool) -> bool:
        popup = self.completer.popup()
        return not (popup and popup.isVisible()) and super().focusNextPrevChild(forward)

    def _started(self) -> str:
        cursor = self.textCursor()
        cursor.clearSelection()
        cursor.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        return self.started_name(cursor.selectedText())

    def _offer(self) -> None:
        popup = self.completer.popup()
        typed = self._started().removeprefix('"')
        self.prepare_for(typed)
        self.completer.setCompletionPrefix(typed)
        if len(typed) >= self.fewest_letters and self.completer.currentCompletion().lower() not in ("", typed.lower()):
            place = self.cursorRect()
            place.setWidth(220)
            self.completer.complete(place)
        elif popup:
            popup.hide()

    def _complete(self, name: str) -> None:
        cursor = self.textCursor()
        cursor.setPosition(cursor.position() - qt_length(self._started()), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(self.written(name))
        self.setTextCursor(cursor)
        if popup := self.completer.popup():
            popup.hide()
