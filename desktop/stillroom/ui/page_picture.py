"""A page as it looks, with the words of a quote highlighted."""

from collections.abc import Iterable

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QLabel, QScrollArea

from stillroom.ui.page_text import ROOM_ABOVE

Box = tuple[float, float, float, float]
"""Its left, top, right and bottom, as shares of the page."""
INK = QColor(255, 232, 140)
BESIDE_A_WORD = 0.003
"""The share of the page's width that is marked on each side, so that a line's marks join."""
FOR_THE_SCROLL_BAR = 20
NARROWEST = 400


class PagePicture(QScrollArea):
    resized = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("The page")
        self.sheet = QLabel(alignment=Qt.AlignmentFlag.AlignHCenter)
        self.setWidget(self.sheet)

    @property
    def room(self) -> int:
        """The width, in the screen's own pixels, of a page that fits."""
        return int(max(self.width() - FOR_THE_SCROLL_BAR, NARROWEST) * self.devicePixelRatio())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()

    def show_page(self, image: QImage, boxes: list[Box]) -> None:
        _highlight(image, boxes)
        image.setDevicePixelRatio(self.devicePixelRatio())
        self.sheet.setPixmap(QPixmap.fromImage(image))
        self.sheet.adjustSize()
        size = image.deviceIndependentSize()
        left, top = boxes[0][:2] if boxes else (0, 0)
        self.horizontalScrollBar().setValue(int(left * size.width()) - ROOM_ABOVE)
        self.verticalScrollBar().setValue(int(top * size.height()) - ROOM_ABOVE)


def _highlight(image: QImage, boxes: Iterable[Box]) -> None:
    width, height = image.width(), image.height()
    with QPainter(image) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Darken)  # The letters stay black.
        for left, top, right, bottom in boxes:
            marked = QRectF(left * width, top * height, (right - left) * width, (bottom - top) * height)
            painter.fillRect(marked.adjusted(-BESIDE_A_WORD * width, -1, BESIDE_A_WORD * width, 1), INK)
