"""One tile on the page: its title, its menu and its content, which is veiled while it is not current."""

from typing import Any

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QWidget

from stillroom.core.pages import Block
from stillroom.core.tiles import Tile
from stillroom.ui.report.content import BlockView
from stillroom.ui.theme import theme
from stillroom.ui.widgets import button, column, label, row

MARGIN = 12
TITLE_DROP = 2
"""It puts the title's first line level with the menu's button."""
VEIL_MILLISECONDS = 80
"""A result that comes sooner takes the old one's place with no flash in between."""
UPDATING = "Updating…"


class Veil(QWidget):
    """It also takes the clicks, which must not reach an old bar."""

    def paintEvent(self, event: QPaintEvent) -> None:
        wash = theme.colour("surface")
        wash.setAlphaF(0.85)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), wash)
            words = painter.boundingRect(self.rect(), Qt.AlignmentFlag.AlignCenter, UPDATING)
            painter.fillRect(words.adjusted(-8, -4, 8, 4), theme.colour("surface"))
            painter.setPen(theme.colour("muted"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, UPDATING)


class Edge(QWidget):
    """The right edge, which is dragged to change the width. The card gets its mouse events."""

    def __init__(self, card: QWidget) -> None:
        super().__init__(card)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.underMouse():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour("accent"))
                painter.drawRoundedRect(QRectF(self.width() - 7, self.height() / 2 - 16, 4, 32), 2, 2)


class TileCard(QFrame):
    pressed = Signal(QPoint, bool)
    """Where on the screen, and whether on the right edge."""
    dragged = Signal(QPoint)
    released = Signal()
    title_opened = Signal()
    title_reflowed = Signal()
    key_pressed = Signal(QKeyEvent)

    def __init__(self, tile: Tile) -> None:
        super().__init__()
        self.tile = tile
        self.is_current = False
        self.setProperty("role", "card")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setMinimumWidth(1)
        self.title = label(tile.title, "strong")
        self.title.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.title.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.title.setContentsMargins(0, TITLE_DROP, 0, 0)
        self.title.setCursor(Qt.CursorShape.OpenHandCursor)
        self.menu = QMenu(self)
        self.more = button("", role="dots", symbol="more", hint="This tile’s menu")
        self.more.setMenu(self.menu)
        self.more.setFixedWidth(24)
        self.content = BlockView()
        heading = row(self.title, self.more, gap=0)
        heading.setAlignment(self.more, Qt.AlignmentFlag.AlignTop)
        box = column(heading, gap=4, margin=MARGIN)
        box.addWidget(self.content, 1)
        self.setLayout(box)
        self.veil = Veil(self.content)
        self.veil.hide()
        self.edge = Edge(self)
        self._veiling = QTimer(self, singleShot=True, interval=VEIL_MILLISECONDS)
        self._veiling.timeout.connect(self._cover)
        self.content.drawn.connect(self._uncover)

    @property
    def name(self) -> str:
        return self.title.text() or "Text"

    @property
    def is_shown(self) -> bool:
        """Whether its current figures are there to be seen."""
        return self.is_current and self.content.is_drawn

    def show_block(self, block: Block) -> None:
        self.title.setText(block.title)
        self.setAccessibleName(self.name)
        self.more.setAccessibleName(f"Menu of {self.name}")
        if block != self.content.block:
            self.content.show_block(block)
        self.is_current = True
        self._uncover()
        self.title_reflowed.emit()

    def title_height(self) -> int:
        room = QRect(0, 0, self.title.width(), 0)
        lines = self.title.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, self.title.text())
        return lines.height() + TITLE_DROP

    def _uncover(self) -> None:
        """A chart shows its old picture until the new one is drawn."""
        if self.is_shown:
            self._veiling.stop()
            self.veil.hide()
            self.setAccessibleDescription("")

    def outdate(self) -> None:
        if self.is_current and not self._veiling.isActive():
            self._veiling.start()
        self.is_current = False

    def cover_at_once(self) -> None:
        if self._veiling.isActive():
            self._cover()

    def _cover(self) -> None:
        self.setAccessibleDescription(UPDATING)
        self.veil.setGeometry(self.content.rect())
        self.veil.raise_()
        self.veil.show()

    def mark(self, chart_row: list[Any] | None) -> None:
        for chart in self.content.charts[:1]:
            chart.mark(chart_row)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.edge.setGeometry(QRect(self.width() - MARGIN + 2, 0, MARGIN - 2, self.height()))
        self.veil.setGeometry(self.content.rect())
        self.title_reflowed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        is_on_a_chart = self.childAt(event.position()) in self.content.stops()  # It would keep the rest of a drag.
        if event.button() == Qt.MouseButton.LeftButton and not is_on_a_chart:
            self.pressed.emit(event.globalPosition().toPoint(), event.position().x() >= self.edge.x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.dragged.emit(event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.released.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tile.is_text or event.position().y() < self.content.y():
            self.title_opened.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Whoever uses the key accepts it. Keys that a chart or a table passes up are not for the tile."""
        event.ignore()
        if self.hasFocus():
            self.key_pressed.emit(event)
