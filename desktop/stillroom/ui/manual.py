"""The manual, offline."""

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QTextBrowser, QWidget

from stillroom.core.paths import bundled
from stillroom.ui.widgets import Dialog, button, having


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Stillroom Manual", 940, 700)
        self.text = having(QTextBrowser(), accessibleName="Manual")
        self.text.document().setDocumentMargin(20)
        self.text.setSource(QUrl.fromLocalFile(bundled("docs", "README.md")))
        self.lay_out(self.text, buttons=[button("Contents", self.text.home), None, button("Close", self.reject)])
