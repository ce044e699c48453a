"""An analysis's findings at full size: its sentence, its tables, its checks and its charts."""

import asyncio
import time
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QVBoxLayout, QWidget

from stillroom.core.apa import grid_of
from stillroom.core.chats import Reply
from stillroom.core.statistics import Assumption, Findings
from stillroom.core.wording import listed
from stillroom.ui.apa.table import SCROLL_BAR, ApaTable
from stillroom.ui.chart import ChartView
from stillroom.ui.explore.result import PATIENCE
from stillroom.ui.jobs import Jobs
from stillroom.ui.theme import theme
from stillroom.ui.widgets import Page, add, clear, column, label, notice, panel, picture, row

MARGIN = 16
LONGEST_TURN = 0.025
"""In seconds."""
SYMBOLS = {True: "good", False: "warning", None: "pending"}


class Veil(QWidget):
    """It lies over findings that are no longer of what the form says."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Working it out")
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE)
        self._patience.timeout.connect(self.update)
        self.hide()

    def showEvent(self, event: object) -> None:
        self._patience.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        is_slow = not self._patience.isActive()
        shade = theme.colour("surface")
        shade.setAlphaF(0.9 if is_slow else 0.6)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), shade)
            if is_slow:
                font = self.font()
                font.setPixelSize(15)
                painter.setFont(font)
                painter.setPen(theme.colour("text"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Working it out…")


class ResultsPane(QFrame):
    changed = Signal()
    """Findings have been shown, or no longer hold."""
    copy_wanted = Signal(list)
    """With the grids to copy."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.findings: Findings | None = None
        """Those that show, while they hold."""
        self.tables: list[ApaTable] = []
        self.charts: list[ChartView] = []
        self._jobs = jobs
        self._filling: asyncio.Task[None] | None = None
        self._title = label(role="lead")
        self._sentence = label()
        self._reading = label(role="small")
        self._warnings = column(gap=6)
        self._tables = column(gap=18)
        self._checks = column(gap=8)
        self._charts = column(gap=18)
        self.page = Page(gap=18, margin=MARGIN)
        self.page.setAccessibleName("Results")
        # Were it to come and go, the tables would change their widths with it.
        self.page.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        top = column(self._title, self._sentence, self._reading, self._warnings, gap=6)
        add(self.page.box, top, self._tables, self._checks, self._charts)
        self._instead = column()
        self._gist = ""
        self._turn_began = 0.0
        self.setLayout(column(self.page, self._instead, gap=0, margin=2))
        self.page.hide()
        self.veil = Veil(self)

    def minimumSizeHint(self) -> QSize:
        return QSize(240, 160)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.veil.setGeometry(self.rect().adjusted(4, 4, -4, -4))

    def _forget(self) -> None:
        if self._filling:
            self._filling.cancel()
        self.findings = None
        self.changed.emit()

    def wait(self) -> None:
        self._forget()
        self.veil.raise_()
        self.veil.show()

    def show_instead(self, gist: str, build: Callable[[], QWidget]) -> None:
        """What has the same `gist` as that which shows is not built again, so it does not flicker."""
        self._forget()
        self.veil.hide()
        if gist == self._gist:
            return
        self._gist = gist
        self.page.hide()
        self.page.verticalScrollBar().setValue(0)
        _drop_from(0, self.tables)
        _drop_from(0, self.charts)
        clear(self._instead)
        add(self._instead, widget := build())
        widget.show()

    def show_reply(self, title: str, reply: Reply, warning: str) -> None:
        self.wait()
        self._filling = self._jobs.start(self._fill(title, reply, warning))

    async def _fill(self, title: str, reply: Reply, warning: str) -> None:
        """A piece at a time, as there may be a table and a chart for each of fifty variables."""
        assert reply.outcome and reply.outcome.findings
        findings = reply.outcome.findings
        self._turn_began = time.monotonic()
        if title != self._title.text():
            self.page.verticalScrollBar().setValue(0)
        self._show_words(title, reply.reading, warning, findings)
        _drop_from(len(findings.tables), self.tables)
        for place, table in enumerate(findings.tables):
            if place == len(self.tables):
                self.tables.append(ApaTable())
                self.tables[place].copy_wanted.connect(self.copy_wanted)
                self._tables.addWidget(self.tables[place])
            self.tables[place].show_grid(grid_of(table), self.width() - 2 * MARGIN - SCROLL_BAR - 5)
            await self._give_way()
        _drop_from(len(findings.charts), self.charts)
        for place, chart in enumerate(findings.charts):
            if place == len(self.charts) or self.charts[place].chart != chart:
                _put_at(place, ChartView(chart), self.charts, self._charts)
                await self._give_way()
        clear(self._instead)
        self._gist = ""
        self.page.show()
        self.veil.hide()
        self.findings = findings
        self.changed.emit()

    async def _give_way(self) -> None:
        """Not after every piece, as each turn that the window gets paints the page again."""
        if time.monotonic() - self._turn_began > LONGEST_TURN:
            await asyncio.sleep(0)
            self._turn_began = time.monotonic()

    def _show_words(self, title: str, reading: str, warning: str, findings: Findings) -> None:
        self._title.setText(title)
        self._sentence.setText("\n".join([findings.text, *findings.notes]))
        self._reading.setText(reading)
        warnings = [warning] if warning else []
        if in_doubt := [check.name.lower() for check in findings.assumptions if check.holds is False]:
            warnings.append(f"A check below the tables raises a doubt: {listed(in_doubt)}.")
        clear(self._warnings)
        add(self._warnings, *map(notice, warnings))
        clear(self._checks)
        if findings.assumptions:
            add(self._checks, label("Checks of its assumptions", "strong"), *map(_check, findings.assumptions))


def _check(check: Assumption) -> QWidget:
    symbol, verdict = SYMBOLS[check.holds], check.verdict
    return panel(row(picture(symbol), column(label(f"{check.name}: {verdict}"), label(check.text, "small"), gap=1)))


def _drop_from(place: int, widgets: list[ApaTable] | list[ChartView]) -> None:
    while len(widgets) > place:
        widgets[-1].hide()
        widgets.pop().deleteLater()


def _put_at(place: int, view: ChartView, views: list[ChartView], box: QVBoxLayout) -> None:
    for old in views[place : place + 1]:
        box.removeWidget(old)
        old.hide()
        old.deleteLater()
    views[place : place + 1] = [view]
    box.insertWidget(place, view)
