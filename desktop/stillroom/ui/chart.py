"""A live matplotlib canvas that can be zoomed, copied and saved."""

import io
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakSet

from matplotlib.backends.backend_qt import NavigationToolbar2QT
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QImage, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from stillroom.charts.draw import draw, natural_height
from stillroom.core.chart import Chart
from stillroom.ui.files import choose_to_save, saver_of
from stillroom.ui.theme import theme
from stillroom.ui.widgets import button, clear, column, label, row

TURN_MILLISECONDS = 60
KINDS = {"Picture": ".png", "Drawing": ".svg", "PDF": ".pdf"}
_waiting: "WeakSet[Canvas]" = WeakSet()


class Canvas(FigureCanvasQTAgg):
    """It draws only once it is on screen, so a page with many charts opens at once."""

    def __init__(self, chart: Chart) -> None:
        super().__init__(Figure())
        self._chart = chart
        self._theme = ""
        self._stale = True
        self._laid_out_at = QSize()
        self.setFixedHeight(natural_height(chart))
        self.setMinimumWidth(200)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent, False)
        self.setAccessibleName(chart.title)

    def draw_idle(self) -> None:
        self._stale = True
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._theme != theme.name:
            # Setting a chart up, laying it out and painting it are each slow, so they take turns with other events.
            if self not in _waiting:
                _waiting.add(self)
                QTimer.singleShot(10 + TURN_MILLISECONDS * (len(_waiting) - 1), self, self._set_up)
            return
        if self._stale:
            self.figure.set_layout_engine("none" if self._laid_out_at == self.size() else "constrained")
            self._stale = False
            self._laid_out_at = QSize()
            super(FigureCanvasQTAgg, self).draw()
        super().paintEvent(event)

    def _set_up(self) -> None:
        draw(self._chart, self.figure, theme.colours, titled=False)
        QTimer.singleShot(10, self, partial(self._lay_out, theme.name))

    def _lay_out(self, drawn_in: str) -> None:
        _waiting.discard(self)
        ConstrainedLayoutEngine().execute(self.figure)
        self._theme = drawn_in
        self._laid_out_at = self.size()
        QTimer.singleShot(10, self, self.draw_idle)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The page scrolls.


class ChartView(QWidget):
    picked = Signal(list)
    """The row of a bar that was clicked."""

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self.chart = chart
        self.canvas = Canvas(chart)
        self._tools: NavigationToolbar2QT | None = None
        self.zoom = button(
            "", self._toggle_zoom, "quiet", "zoom", "Zoom: drag a box on the chart; press again to see it all"
        )
        self.zoom.setCheckable(True)
        copy = button("", self.copy, "quiet", "copy", "Copy the chart")
        save = button("", self._choose_file, "quiet", "save", "Save the chart")
        self.setLayout(
            column(
                row(label(chart.title, "strong"), self.zoom, copy, save, gap=0),
                self.canvas,
                *([label(chart.note, "small")] if chart.note else []),
                gap=2,
            )
        )
        self.canvas.mpl_connect("pick_event", self._pick)

    def _pick(self, event: Any) -> None:
        if not self.zoom.isChecked():
            self.picked.emit(self.chart.rows[int(event.artist.get_gid())])

    def _toggle_zoom(self) -> None:
        if not self._tools:
            self._tools = NavigationToolbar2QT(self.canvas, self)
            self._tools.hide()
        self._tools.zoom()
        if not self.zoom.isChecked():
            self._tools.home()

    def _picture(self, suffix: str) -> bytes:
        """Render the chart with its title, as it is zoomed now."""
        figure = Figure((7, natural_height(self.chart) / 100 + 0.6))
        draw(self.chart, figure, theme.colours)
        if self.zoom.isChecked():
            figure.axes[0].set(xlim=self.canvas.figure.axes[0].get_xlim(), ylim=self.canvas.figure.axes[0].get_ylim())
        picture = io.BytesIO()
        figure.savefig(picture, format=suffix.removeprefix("."), dpi=200)
        return picture.getvalue()

    def save(self, out: Path) -> None:
        window = saver_of(self)
        suffix = out.suffix.lower()
        if suffix.removeprefix(".") in self.canvas.get_supported_filetypes():
            window.save_file(out, self._picture(suffix))
        else:
            window.show_error(f"A chart is saved as {', '.join(KINDS.values())}, and {out.name} is none of these.")

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(QImage.fromData(self._picture(".png")))

    def _choose_file(self) -> None:
        choose_to_save(self, "Save Chart", "chart", KINDS, self.save)


class ChartPicture(QWidget):
    """A chart that fills the room that it is given."""

    picked = Signal(list)
    """The chart's row that was clicked."""
    opened = Signal(list)
    """The row that was double-clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.marked: list[Any] | None = None
        self._box = column()
        self.setLayout(self._box)

    def show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        clear(self._box)
        if chart:
            canvas = Canvas(chart)
            canvas.setMinimumHeight(80)
            canvas.setMaximumHeight(4000)
            self._box.addWidget(canvas)

    def mark(self, row: list[Any] | None) -> None:
        self.marked = row
