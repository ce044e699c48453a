"""The manual, offline."""

from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QTextBrowser, QWidget

from stillroom.core.paths import bundled
from stillroom.ui.widgets import Dialog, button, having

TEXT_WIDTH = 830


class Pages(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """A picture is made to fit the page."""
        found = super().loadResource(kind, name)
        if not QUrl(name).path().endswith(".png"):
            return found
        picture = QImage.fromData(found)
        scale = self.devicePixelRatio()
        width = int(min(picture.width(), TEXT_WIDTH) * scale)
        picture = picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        picture.setDevicePixelRatio(scale)
        return picture


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Stillroom Manual", 940, 700)
        self.text = having(Pages(), accessibleName="Manual")
        self.text.document().setDocumentMargin(20)
        self.text.setSource(QUrl.fromLocalFile(bundled("docs", "README.md")))
        self.lay_out(self.text, buttons=[button("Contents", self.text.home), None, button("Close", self.reject)])
