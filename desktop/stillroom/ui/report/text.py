"""Writing the analyst's own text."""

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from stillroom.ui.widgets import Dialog, button, having, label


class TextDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, text: str, store: Callable[[str, str], Any]) -> None:
        """`store` is given the title and the text. Until it says that they are stored, the dialog stays open."""
        super().__init__(parent, "Text", 560, 380)
        self._store = store
        self.heading = having(QLineEdit(title), accessibleName="Title", placeholderText="Title, if it needs one")
        self.text = QPlainTextEdit(tabChangesFocus=True, placeholderText="What should the reader take from this page?")
        self.text.setAccessibleName("Text")
        self.text.setPlainText(text)
        self._save = button("Save", self._finish, "primary")
        self.lay_out(
            label("Your own text", "title"),
            self.heading,
            self.text,
            label("It stays as you write it, so check any figures in it when the data changes.", "small"),
            buttons=[None, button("Cancel", self.reject), self._save],
        )
        QShortcut("Ctrl+Return", self, self._save.click)
        self.heading.textChanged.connect(self._enable)
        self.text.textChanged.connect(self._enable)
        self._enable()
        self.text.setFocus()

    def _written(self) -> tuple[str, str]:
        return self.heading.text().strip(), self.text.toPlainText().strip()

    def _enable(self) -> None:
        self._save.setEnabled(any(self._written()))

    def _finish(self) -> None:
        if self._store(*self._written()):
            self.accept()
