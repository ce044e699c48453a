"""What a tile shows below its title. A new block goes into the widgets that are there, so nothing flickers."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QSizePolicy, QWidget

from stillroom.core.chart import Chart
from stillroom.core.pages import Block, Grid, Headline
from stillroom.ui.apa.table import ApaTable, apa_table
from stillroom.ui.chart import ChartPicture
from stillroom.ui.explore.grid import GridView
from stillroom.ui.headline import HeadlineView
from stillroom.ui.roles import set_role
from stillroom.ui.theme import theme
from stillroom.ui.widgets import add, clear, column, label, panel, picture, row

W = TypeVar("W", bound=QWidget)
LOWEST_CHART = 170
USUAL_CHART = 230
HIGHEST_CHART = 420
"""For a chart that needs a line for each of its rows."""
MOST_ROWS = 14
MOST_ROWS_UNDER_A_CHART = 6
"""A longer table scrolls. Exports hold all of it."""


def _say(line: QLabel, text: str) -> None:
    line.setText(text)
    line.setVisible(bool(text))


class Room(QWidget):
    """It asks for its least height and no more, whatever the chart or table in it would like."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.setLayout(column(content))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        content.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)


class TileChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption = label(role="strong")
        self.picture = ChartPicture()
        box = column(self.caption, gap=2)
        box.addWidget(Room(self.picture), 1)
        self.setLayout(box)
        theme.changed.connect(self._draw)

    def _draw(self) -> None:
        """Left to itself, a chart below the fold would wait to be painted, and its tile would stay veiled."""
        self.picture.show_chart(self.picture.chart)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw()

    def showEvent(self, event: object) -> None:
        self._draw()

    def mark(self, chart_row: list[Any] | None) -> None:
        if self.picture.marked != chart_row:
            self.picture.mark(chart_row)
            self._draw()

    def show_chart(self, chart: Chart, is_captioned: bool) -> None:
        _say(self.caption, chart.title if is_captioned else "")
        if chart != self.picture.chart:
            self.picture.show_chart(chart)
        needs_lines = chart.facet or (
            chart.mark in ("bar", "box", "waterfall", "heatmap", "diverging") and not chart.upright
        )
        highest = HIGHEST_CHART if needs_lines else USUAL_CHART
        wanted = min(max(self.picture.sizeHint().height(), LOWEST_CHART), highest)
        # It never shrinks, or the page would jump at each click on a slicer.
        self.picture.setMinimumHeight(max(wanted, self.picture.minimumHeight()))


class TileGrid(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.table = GridView()
        self._note = label(role="small")
        self._most_rows = MOST_ROWS
        box = column(gap=4)
        self._room = Room(self.table)
        box.addWidget(self._room, 1)
        add(box, self._note)
        box.addStretch(0)
        self.setLayout(box)

    def show_grid(self, grid: Grid, title: str, most_rows: int) -> None:
        self._most_rows = most_rows
        self.table.setAccessibleName(title)
        if grid != self.table.grid:
            self.table.show_grid(grid)
        _say(self._note, grid.note)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()  # A narrower table may need room for a scroll bar.

    def _fit(self) -> None:
        self.table.setMinimumHeight(self.table.natural_height(self._most_rows))
        self._room.setMaximumHeight(self.table.natural_height(len(self.table.grid.rows)))


class BlockView(QFrame):
    picked = Signal(list)
    opened = Signal(list)
    """Each with a row of the first chart."""
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "tile")
        self.block: Block | None = None
        self.headlines: list[HeadlineView] = []
        self.charts: list[TileChart] = []
        self.grids: list[TileGrid] = []
        self.findings: list[ApaTable] = []
        self._text = label("Working it out…", "muted")
        self._text.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._small = label(role="small")
        self._small.hide()
        self._headline_box = column()
        self._points_box = column(gap=4)
        self._chart_box = column(gap=12)
        self._grid_box = column(gap=12)
        self._warning_box = column()
        self._box = column(
            self._headline_box, self._warning_box, self._text, self._points_box, self._chart_box, self._grid_box, gap=6
        )
        add(self._box, self._small, None)
        self.setLayout(self._box)

    def show_block(self, block: Block) -> None:
        before = self.block or Block("")
        self.block = block
        headlines: list[Headline] = [block.headline] if block.headline else []
        self._keep(self.headlines, len(headlines), HeadlineView, self._headline_box)
        for view, headline in zip(self.headlines, headlines, strict=True):
            view.show_headline(headline)
        set_role(self._text, "")
        _say(self._text, block.text)
        if block.points != before.points:
            clear(self._points_box)
            add(self._points_box, *(row(picture("plain"), label(point), gap=4) for point in block.points))
        self._keep(self.charts, len(block.charts), self._new_chart, self._chart_box)
        for shown, chart in zip(self.charts, block.charts, strict=True):
            shown.show_chart(chart, is_captioned=len(block.charts) > 1)
        grids = [grid for grid in block.grids if not grid.apa]
        self._keep(self.grids, len(grids), TileGrid, self._grid_box)
        for table, grid in zip(self.grids, grids, strict=True):
            table.show_grid(grid, block.title, MOST_ROWS_UNDER_A_CHART if block.charts else MOST_ROWS)
        findings = [grid for grid in block.grids if grid.apa]
        self._keep(self.findings, len(findings), apa_table, self._grid_box)
        for findings_table, grid in zip(self.findings, findings, strict=True):
            findings_table.show_grid(grid, self.width())
        if block.warning != before.warning:
            clear(self._warning_box)
            if block.warning:
                add(self._warning_box, panel(row(label(block.warning, "warning"), margin=8), "notice"))
        _say(self._small, "\n".join(block.small))
        self._share_spare_height()

    def _share_spare_height(self) -> None:
        """Beside a taller tile a chart grows, or else a table. Words stay at the top."""
        self._box.setStretchFactor(self._chart_box, int(bool(self.charts)))
        self._box.setStretchFactor(self._grid_box, int(bool(self.grids) and not self.charts))
        self._box.setStretch(self._box.count() - 1, int(not (self.charts or self.grids)))

    def _new_chart(self) -> TileChart:
        chart = TileChart()
        chart.picture.drawn.connect(self.drawn)
        if not self.charts:
            chart.picture.picked.connect(self.picked)
            chart.picture.opened.connect(self.opened)
        return chart

    def _keep(self, widgets: list[W], count: int, make: Callable[[], W], box: QBoxLayout) -> None:
        """Add or take away widgets, until there are so many."""
        while len(widgets) < count:
            widgets.append(make())
            box.addWidget(widgets[-1], 1)
            widgets[-1].show()
        while len(widgets) > count:
            spare = widgets.pop()
            spare.hide()
            spare.deleteLater()

    @property
    def is_drawn(self) -> bool:
        return all(chart.picture.is_drawn for chart in self.charts)

    def stops(self) -> list[QWidget]:
        """Where the Tab key stops."""
        sheets = [stop for table in self.findings for stop in (table.copy, *table.sheets)]
        return [*(chart.picture for chart in self.charts), *(grid.table for grid in self.grids), *sheets]
