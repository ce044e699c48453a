"""The Report tab: the models and pinned answers, in the order in which they are exported."""

from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from stillroom.core.events import Event, Removed, Saved
from stillroom.core.tiles import Tile
from stillroom.export.formats import KINDS
from stillroom.ui.files import choose_to_save
from stillroom.ui.session import Session
from stillroom.ui.widgets import Page, button, column, empty_state, label, panel, row


class ReportView(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.page = Page(margin=0)
        self._saved = label(role="muted")
        heading = row(
            column(label("Report", "title"), self._saved, gap=2), button("Export…", self.choose_file, "primary")
        )
        self._saved.setText("The export adds the sources, method, limits and approvals.")
        self.addWidget(empty_state("pin", "Nothing to report yet", "Pin an answer in the chat, or build a model."))
        self.addWidget(panel(column(heading, self.page, gap=12, margin=16)))
        session.happened.connect(self._on_event)

    def _on_event(self, event: Event) -> None:
        if self.isVisible() and isinstance(event, Saved | Removed) and isinstance(event.record, Tile):
            self._refresh()

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        tiles = self._session.workspace.reports.tiles()
        self.setCurrentIndex(bool(tiles))
        self.page.show_only(*(panel(column(label(tile.title or tile.subject), margin=12), "card") for tile in tiles))

    def choose_file(self) -> None:
        choose_to_save(self, "Export Report", f"{self._session.project.path.stem} report", KINDS, self.export)

    def export(self, path: Path) -> None:
        async def saving() -> None:
            files = await self._session.jobs.on_thread(lambda _: self._session.workspace.reports.export(path))
            self._saved.setText(f"Saved {', '.join(file.name for file in files)}.")

        self._session.jobs.start(saving(), f"Saving {path.name}")
