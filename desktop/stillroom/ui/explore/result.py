"""A result at full size: its title, and its pivot, its chart or its figure."""

from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QLabel, QMenu, QPushButton, QSizePolicy

from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart
from stillroom.core.chats import Outcome
from stillroom.core.pages import Grid, Headline
from stillroom.core.wording import shortened
from stillroom.ui.chart import ChartPicture, copy_chart, save_chart
from stillroom.ui.explore.grid import GridView, pasteable
from stillroom.ui.headline import HeadlineView
from stillroom.ui.jobs import Jobs
from stillroom.ui.widgets import add, clear, column, empty_state, label, notice, panel, tip

PATIENCE = 400
"""For so many milliseconds the last result stays, while the next is worked out."""
LONGEST_TEXT = 480
"""The whole of a longer one is in its tooltip."""


@dataclass(frozen=True)
class Shown:
    title: str
    sentence: str = ""
    reading: str = ""
    note: str = ""
    warning: str = ""
    grid: Grid | None = None
    chart: Chart | None = None
    headline: Headline | None = None


def grid_of(outcome: Outcome) -> Grid:
    has_formats = len(outcome.formats) == len(outcome.columns)
    formats = outcome.formats if has_formats else [Format()] * len(outcome.columns)
    some = f"The first {len(outcome.rows):,} of {outcome.count:,} rows." if outcome.count > len(outcome.rows) else ""
    return Grid([outcome.columns], outcome.rows, formats, note=some)


class ResultPane(QFrame):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._jobs = jobs
        self.title = label(role="lead")
        self._sentence = label()
        self._reading = label(role="small")
        self._note = label(role="small")
        self._warning = column()
        self.grid = GridView()
        self.picture = ChartPicture()
        self.headline = HeadlineView(size=44)
        for line in self.headline.findChildren(QLabel):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._figure = panel(column(None, self.headline, None))
        for filling in (self.grid, self.picture):
            filling.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        parts = column(column(self.title, self._sentence, self._reading, gap=2), self._warning)
        for part, share in ((self._figure, 1), (self.picture, 3), (self.grid, 2)):
            parts.addWidget(part, share)
        add(parts, self._note)
        self._parts = panel(parts)
        self._words = column()
        self._instead = panel(self._words)
        self.setLayout(column(self._parts, self._instead, gap=0, margin=12))
        self._waiting = QTimer(self, singleShot=True, interval=PATIENCE)
        self._waiting.timeout.connect(lambda: self.say("running", "Working it out…", ""))
        self.shown: Shown | None = None
        self._parts.hide()

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 160)

    def wait(self) -> None:
        self.shown = None
        if not self._waiting.isActive():
            self._waiting.start()

    def say(self, symbol: str, title: str, text: str, *buttons: QPushButton) -> None:
        """Show words in place of a result."""
        self._waiting.stop()
        self.shown = None
        clear(self._words)
        add(self._words, empty_state(symbol, title, text, *buttons))
        self.grid.show_grid(Grid([[]], [], []))
        self._parts.hide()
        self._instead.show()

    def show_result(self, shown: Shown, sorted_by: int | None = None, descending: bool = False) -> None:
        self._waiting.stop()
        self.shown = shown
        self.title.setText(shortened(shown.title, 120))
        note = shown.grid.note if shown.grid else shown.note
        if note == shown.sentence or (shown.chart and note in shown.chart.note):
            note = ""
        if shown.grid and not shown.grid.rows:
            note = "No rows are left."
        for words, text in ((self._sentence, shown.sentence), (self._reading, shown.reading), (self._note, note)):
            words.setText(shortened(text, LONGEST_TEXT))
            words.setToolTip(tip(text) if len(text) > LONGEST_TEXT else "")
            words.setVisible(bool(text))
        clear(self._warning)
        add(self._warning, *([notice(shown.warning)] if shown.warning else []))
        self._figure.setVisible(shown.headline is not None)
        self.picture.setVisible(shown.chart is not None)
        self.grid.setVisible(shown.grid is not None)
        self._instead.hide()
        self._parts.show()
        self.picture.show_chart(shown.chart)
        if shown.headline:
            self.headline.show_headline(shown.headline)
        if shown.grid:
            self.grid.show_grid(shown.grid, sorted_by, descending)

    def copy(self, grid: Grid) -> None:
        async def copying() -> None:
            rows = range(len(grid.rows))
            text = await self._jobs.on_thread(lambda _: pasteable(grid, rows, range(len(grid.formats))))
            QGuiApplication.clipboard().setText(text)

        self._jobs.start(copying(), "Copying")

    def add_chart_actions(self, menu: QMenu) -> None:
        if self.shown and (chart := self.shown.chart):
            menu.addAction("Copy the Chart", lambda: copy_chart(chart))
            menu.addAction("Save the Chart…", lambda: save_chart(self, chart))
