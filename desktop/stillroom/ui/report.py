"""The Report tab: the models and pinned answers, in the order in which they are exported."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QStackedWidget, QWidget

from stillroom.core.chats import Message
from stillroom.core.events import Event, Removed, Saved
from stillroom.core.runs import Model
from stillroom.export.report import Item, items_of, key_of, section_of
from stillroom.project.records import Dataset, Note
from stillroom.reports.reports import KINDS
from stillroom.ui.chart import ChartView
from stillroom.ui.files import choose_to_save
from stillroom.ui.marking import NotesDialog
from stillroom.ui.outputs import result_table
from stillroom.ui.session import Session
from stillroom.ui.widgets import Page, add, ask_for_text, button, column, empty_state, label, panel, picture, row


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
        if (
            self.isVisible()
            and isinstance(event, Saved | Removed)
            and isinstance(event.record, Message | Model | Note | Dataset)
        ):
            self._refresh()

    def showEvent(self, event: object) -> None:
        self._refresh()

    def _refresh(self) -> None:
        items = items_of(self._session.project)
        self.setCurrentIndex(bool(items))
        self.page.show_only(*map(self._card, items))

    def _card(self, item: Item) -> QWidget:
        reports = self._session.workspace.reports
        section = section_of(self._session.project, item)
        tools = [
            button(
                "Retitle",
                lambda: ask_for_text(
                    self, "Title", section.title, lambda text: reports.change(item, title=text.strip())
                ),
                "quiet",
            ),
            button("", lambda: NotesDialog(self._session, self, key_of(item)).open(), "quiet", "note", "Notes"),
            button("", partial(reports.move, item, -1), "quiet", "up", "Move up"),
            button("", partial(reports.move, item, 1), "quiet", "down", "Move down"),
            button("", partial(reports.pin, item, False), "quiet", "close", "Take out of the report"),
        ]
        box = column(row(label(section.title, "lead"), *tools, gap=0), label(section.lead), margin=12)
        add(box, *(row(picture("plain"), label(point)) for point in section.points))
        add(box, *(ChartView(chart) for chart in section.charts[:1]))
        if section.table and not section.charts:
            add(box, result_table(section.table.columns, section.table.rows))
        add(box, *(label(line, "small") for line in section.small))
        return panel(box, "card")

    def choose_file(self) -> None:
        choose_to_save(self, "Export Report", f"{self._session.project.path.stem} report", KINDS, self.export)

    def export(self, path: Path) -> None:
        async def saving() -> None:
            files = await self._session.jobs.on_thread(lambda _: self._session.workspace.reports.export(path))
            self._saved.setText(f"Saved {', '.join(file.name for file in files)}.")

        self._session.jobs.start(saving(), f"Saving {path.name}")
