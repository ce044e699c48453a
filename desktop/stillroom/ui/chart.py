"""A chart in the window, which can be pointed at, zoomed, copied and saved."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QFocusEvent,
    QGuiApplication,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget
from shiboken6 import isValid

from stillroom.charts.channels import described
from stillroom.charts.layout import Setting, natural_height
from stillroom.charts.panel import WHOLE
from stillroom.charts.scene import Area, Point, Row, Scene, Spot
from stillroom.core.chart import Chart
from stillroom.ui.files import choose_to_save, saver_of
from stillroom.ui.painting import file_of, image_of, rectangle
from stillroom.ui.theme import theme
from stillroom.ui.widgets import button, column, label, row, tip

KINDS = {"Picture": ".png", "Drawing": ".svg", "PDF": ".pdf"}
SMALLEST_ZOOM = 1e-4
Key = Qt.Key
STEPS = {Key.Key_Left: -1, Key.Key_Up: -1, Key.Key_Right: 1, Key.Key_Down: 1, Key.Key_PageUp: -10, Key.Key_PageDown: 10}
Order = tuple[Chart, Setting, float]
"""All that a picture depends on. The number is the screen's scale."""
_painter = ThreadPoolExecutor(1, "charts")
"""Charts take turns on one thread. Several would be no quicker, and would crowd out the window's."""


class ChartPicture(QWidget):
    """A chart that fills the room that it is given. It is drawn once it is on screen, and the last stays until then."""

    picked = Signal(list)
    """The chart's row that was clicked, or chosen with Space."""
    opened = Signal(list)
    """The row that was double-clicked, or chosen with Enter."""
    drawn = Signal()

    def __init__(self, noted: bool = True) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.marked: Row | None = None
        self.scene: Scene | None = None
        self.zoom = WHOLE
        self._noted = noted
        self._is_zooming = False
        self._image = QImage()
        self._shown: Order | None = None
        self._is_drawing = False
        self._height = 280
        self._current: Spot | None = None
        self._pressed: Point | None = None
        self._dragged: Area | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAccessibleName("Chart")
        theme.changed.connect(self.update)

    def show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self.zoom = WHOLE
        self._current = None
        self.setAccessibleName(f"Chart: {chart.title}" if chart else "Chart")
        self.setAccessibleDescription(chart.note if chart else "")
        if chart:
            self._height = natural_height(chart)
        else:
            self._image, self._shown, self.scene = QImage(), None, None
        self.updateGeometry()
        if self.isVisible():
            self._draw()
        self.update()

    def mark(self, row: Row | None) -> None:
        """Dim the other rows. The mark stays with the row's names when its figures change."""
        self.marked = row
        self.update()

    def allow_zoom(self, is_allowed: bool) -> None:
        """While it is allowed, dragging a box zooms to it. Otherwise the whole chart shows."""
        self._is_zooming = is_allowed
        self.zoom = WHOLE
        self.setCursor(Qt.CursorShape.CrossCursor if is_allowed else Qt.CursorShape.ArrowCursor)
        self.update()

    @property
    def is_drawn(self) -> bool:
        """Whether what shows is the last chart given, at this size and in this theme."""
        return self._shown == self._order()

    def place_of(self, row: Row) -> QPoint:
        spot = next(spot for spot in self._spots if spot.row == row)
        return QPointF(*spot.middle).toPoint()

    def sizeHint(self) -> QSize:
        return QSize(420, self._height)

    def minimumSizeHint(self) -> QSize:
        return QSize(160, 100)

    def _order(self) -> Order | None:
        if not self.chart:
            return None
        setting = Setting(self.width(), self.height(), theme.colours, False, self._noted, self.zoom, self.marked)
        return self.chart, setting, self.devicePixelRatioF()

    def _draw(self) -> None:
        order = self._order()
        if order and order != self._shown and not self._is_drawing and not self.size().isEmpty():
            self._is_drawing = True
            future = asyncio.get_event_loop().run_in_executor(_painter, image_of, *order)
            future.add_done_callback(partial(self._take, order))

    def _take(self, order: Order, future: "asyncio.Future[tuple[QImage, Scene]]") -> None:
        if not isValid(self):
            return
        self._is_drawing = False
        if order[0] == self.chart:
            # If it failed, it counts as drawn and is blank. It would fail again, and the old figures must not stay.
            self._image, self._shown, self.scene = QImage(), order, None
            self.update()
            self._image, self.scene = future.result()
            current = self._current
            self._current = next((spot for spot in self._spots if current and spot.row == current.row), None)
        if self.is_drawn:
            self.drawn.emit()
        else:
            self._draw()

    @property
    def _spots(self) -> list[Spot]:
        """Those of a chart that has been replaced are no longer offered."""
        return self.scene.spots if self.scene and self._shown and self._shown[0] == self.chart else []

    def paintEvent(self, event: QPaintEvent) -> None:
        self._draw()
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            shade = theme.colour("text")
            shade.setAlphaF(0.08)
            painter.setBrush(shade)
            painter.setPen(QPen(theme.colour("text"), 1.5))
            spot = self._current
            if self._dragged:
                painter.drawRect(rectangle(self._dragged))
            elif spot and spot.point:
                painter.drawEllipse(QPointF(*spot.point), 5, 5)
            elif spot and self.hasFocus() and not self.underMouse():
                painter.drawRect(rectangle(spot.area))
            elif spot:
                painter.fillRect(rectangle(spot.area), shade)
            elif self.hasFocus() and not self._spots:
                painter.setPen(theme.colour("accent"))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5))

    def _spot_under(self, event: QMouseEvent) -> Spot | None:
        return self.scene.spot_at(_point(event)) if self.scene and self._spots else None

    def _go_to(self, spot: Spot | None, tip_at: QPoint | None = None) -> None:
        """Light the spot up and say what it holds, beside the pointer or else beside itself."""
        if spot is self._current:
            return
        self._current = spot
        self.update()
        if not spot or not self.chart:
            QToolTip.hideText()
            return
        text = spot.text or described(self.chart, spot.row)
        self.setAccessibleDescription(text)
        unwrapped = f"<p style='white-space: pre'>{tip(text[:600])}</p>"
        QToolTip.showText(self.mapToGlobal(tip_at or QPointF(*spot.middle).toPoint()), unwrapped, self)
        if tip_at is None:
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_zooming and self._pressed:
            self._dragged = Area.between(self._pressed, _point(event))
            self.update()
        else:
            self._go_to(self._spot_under(event), event.position().toPoint())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (self._is_zooming or self._spot_under(event)):
            self._pressed = _point(event)
        else:
            event.ignore()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed, self._dragged = self._pressed, None, None
        spot = self._spot_under(event)
        if pressed and self._is_zooming:
            self._zoom_to(Area.between(pressed, _point(event)))
        elif pressed and spot and spot.row and spot.area.holds(pressed):
            self.picked.emit(spot.row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        spot = self._spot_under(event)
        if event.button() == Qt.MouseButton.LeftButton and spot and spot.row and not self._is_zooming:
            self.opened.emit(spot.row)

    def _zoom_to(self, box: Area) -> None:
        self.update()
        plots = self.scene.plots if self.scene else []
        plot = next((plot for plot in plots if plot.holds(box.middle)), None)
        if not plot:
            return
        box, old = box.within(plot), self.zoom
        left, right = (old.left + (x - plot.left) / plot.width * old.width for x in (box.left, box.right))
        top, bottom = (old.top + (y - plot.top) / plot.height * old.height for y in (box.top, box.bottom))
        if min(box.width, box.height) > 4 and min(right - left, bottom - top) > SMALLEST_ZOOM:
            self.zoom = Area(left, top, right, bottom)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        spots, current, key = self._spots, self._current, Key(event.key())
        if not spots or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            event.ignore()
        elif key in STEPS:
            place = spots.index(current) + STEPS[key] if current in spots else 0
            self._go_to(spots[min(max(place, 0), len(spots) - 1)])
        elif key in (Key.Key_Home, Key.Key_End):
            self._go_to(spots[0 if key == Key.Key_Home else -1])
        elif current and current.row and key == Key.Key_Space:
            self.picked.emit(current.row)
        elif current and current.row and key in (Key.Key_Return, Key.Key_Enter):
            self.opened.emit(current.row)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason) and self._spots:
            self._go_to(self._spots[0])
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._go_to(None)
        super().focusOutEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._go_to(None)


def _point(event: QMouseEvent) -> Point:
    return event.position().x(), event.position().y()


def _as_sent(chart: Chart, zoom: Area) -> Setting:
    """A chart that leaves the window takes its title and its note along."""
    height = natural_height(chart) + 60 + 20 * bool(chart.note)
    return Setting(700, height, theme.colours, titled=True, noted=True, zoom=zoom)


def copy_chart(chart: Chart, zoom: Area = WHOLE) -> None:
    QGuiApplication.clipboard().setImage(image_of(chart, _as_sent(chart, zoom), 2, has_ground=True)[0])


def save_chart(parent: QWidget, chart: Chart, zoom: Area = WHOLE) -> None:
    """Ask where to."""
    choose_to_save(parent, "Save Chart", "chart", KINDS, partial(_save, parent, chart, zoom))


def _save(parent: QWidget, chart: Chart, zoom: Area, out: Path) -> None:
    window = saver_of(parent)
    suffix = out.suffix.lower()
    if suffix in KINDS.values():
        window.save_file(out, file_of(chart, _as_sent(chart, zoom), suffix))
    else:
        window.show_error(f"A chart is saved as {', '.join(KINDS.values())}, and {out.name} is none of these.")


class ChartView(QWidget):
    """A chart at its natural height, under its title and its buttons."""

    picked = Signal(list)
    """The row of a bar that was chosen."""

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self.chart = chart
        self.picture = ChartPicture(noted=False)
        self.picture.show_chart(chart)
        self.picture.setFixedHeight(natural_height(chart))
        if chart.mark in ("bar", "combo", "waterfall"):
            self.picture.picked.connect(self.picked)
        self.zoom = button("", None, "quiet", "zoom", "Zoom: drag a box on the chart; press again to see it all")
        self.zoom.setCheckable(True)
        self.zoom.toggled.connect(self.picture.allow_zoom)
        copy = button("", lambda: copy_chart(chart, self.picture.zoom), "quiet", "copy", "Copy the chart")
        save = button("", lambda: save_chart(self, chart, self.picture.zoom), "quiet", "save", "Save the chart")
        self.setLayout(
            column(
                row(label(chart.title, "strong"), self.zoom, copy, save, gap=0),
                self.picture,
                *([label(chart.note, "small")] if chart.note else []),
                gap=2,
            )
        )

    def save(self, out: Path) -> None:
        _save(self, self.chart, self.picture.zoom, out)
