"""Dragging a tile to another place, or its edge to another width."""

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from stillroom.ui.theme import theme

GAP = 12
"""Between tiles."""
MARKER_WIDTH = 4
LARGEST_PICTURE = QSize(240, 160)


def nearest(areas: list[QRect], point: QPoint) -> int:
    """Which area is nearest to the point. Any in its line comes before all in other lines."""

    def distance(area: QRect) -> tuple[int, int]:
        return (
            max(area.top() - point.y(), point.y() - area.bottom(), 0),
            max(area.left() - point.x(), point.x() - area.right(), 0),
        )

    return min(range(len(areas)), key=lambda number: distance(areas[number]))


def gap_at(areas: list[QRect], point: QPoint, page_width: int) -> tuple[int, QRect]:
    """How many tiles come before the gap that the point is nearest to, and a line that marks the gap."""
    number = nearest(areas, point)
    area = areas[number]
    inset = (GAP - MARKER_WIDTH) // 2
    if area.width() > page_width * 0.9 or not area.top() - GAP <= point.y() <= area.bottom() + GAP:
        is_after = point.y() > area.center().y()
        y = area.bottom() + 1 + inset if is_after else area.top() - inset - MARKER_WIDTH
        return number + is_after, QRect(area.left(), y, area.width(), MARKER_WIDTH)
    is_after = point.x() > area.center().x()
    x = area.right() + 1 + inset if is_after else area.left() - inset - MARKER_WIDTH
    return number + is_after, QRect(x, area.top(), MARKER_WIDTH, area.height())


class Carried(QWidget):
    """Laid over the page: a small picture of the tile at the pointer, and a line where it would land."""

    def __init__(self, page: QWidget, card: QWidget) -> None:
        super().__init__(page)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(page.rect())
        self._origin = card.geometry()
        self._picture = card.grab()
        self._size = card.size().scaled(card.size().boundedTo(LARGEST_PICTURE), Qt.AspectRatioMode.KeepAspectRatio)
        self._point = QPoint()
        self._marker = QRect()
        self.show()

    def point_at(self, point: QPoint, marker: QRect) -> None:
        for area in (self._ghost(), self._marker):
            self.update(area)
        self._point = point
        self._marker = marker
        for area in (self._ghost(), self._marker):
            self.update(area)

    def _ghost(self) -> QRect:
        return QRect(self._point + QPoint(10, 10), self._size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("accent"))
            painter.drawRoundedRect(QRectF(self._marker), 2, 2)
            painter.setOpacity(0.65)
            painter.fillRect(self._origin, theme.colour("window"))
            painter.setOpacity(0.9)
            painter.drawPixmap(self._ghost(), self._picture)
