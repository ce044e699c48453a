"""Offering a first dashboard, above a table that has just been added."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from stillroom.core.events import Event, Saved
from stillroom.core.tiles import Tile
from stillroom.core.wording import quoted, shortened
from stillroom.ui.session import Session
from stillroom.ui.widgets import button, column, label, panel, picture, row

FEWEST_ROWS = 20
"""A shorter table is read at a glance."""


def make_dashboard(session: Session, table: str) -> None:
    async def making() -> None:
        await session.jobs.in_turn(lambda _: session.workspace.reports.first_dashboard(table))
        session.tab_wanted.emit("Report")

    session.jobs.start(making(), "Making a dashboard")


class DashboardOffer(QFrame):
    """It shows while a new table does, until the analyst takes it or turns it down."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._settled = set(session.project.datasets.ids())
        self._text = label()
        symbol = picture("dashboard")
        symbol.setAlignment(Qt.AlignmentFlag.AlignCenter)
        strip = row(
            symbol,
            self._text,
            button("Make a Dashboard", self._take),
            button("", self._settle, "quiet", "close", "No dashboard, thank you"),
        )
        strip.setContentsMargins(12, 6, 6, 6)
        self.setLayout(column(panel(strip, "own")))
        self.setContentsMargins(16, 12, 16, 0)
        self.hide()
        session.table_chosen.connect(self._follow)
        session.happened.connect(self._on_event)

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Saved) and isinstance(event.record, Tile) and event.record.view:
            table = event.record.view.table
            self._settled |= {each.id for each in self._session.project.datasets.all() if each.name == table}
            self._follow()

    def _follow(self) -> None:
        dataset = self._session.dataset
        version = self._session.version
        if dataset and version and dataset.id not in self._settled and version.rows >= FEWEST_ROWS:
            self._text.setText(f"See {quoted(shortened(dataset.name, 40))} on one page of figures and charts.")
            self.show()
        else:
            self.hide()

    def _take(self) -> None:
        if dataset := self._session.dataset:
            make_dashboard(self._session, dataset.name)
        self._settle()

    def _settle(self) -> None:
        self._settled.add(self._session.dataset_id)
        self.hide()
