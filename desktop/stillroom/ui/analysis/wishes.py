"""Modifying a stage in one's own words. What the words come to is shown before anything applies."""

import asyncio
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from stillroom.core.errors import StillroomError
from stillroom.core.runs import Finding, Visit
from stillroom.ui.outputs import code_box, output_widget
from stillroom.ui.permission import ask_permission
from stillroom.ui.session import Session
from stillroom.ui.widgets import Fold, add, button, clear, column, finding_rows, having, label, row


class WishBox(QWidget):
    changed = Signal()

    def __init__(self, session: Session, visit: Visit) -> None:
        super().__init__()
        self._session = session
        self._visit = visit
        self.changes: dict[str, str] = {}
        self.entry = having(
            QLineEdit(), accessibleName="Your changes, in words", placeholderText="Or say what to change"
        )
        self.entry.returnPressed.connect(self._read)
        self.entry.textEdited.connect(self._forget)
        self._shown = column(gap=4)
        self._task: asyncio.Task[None] | None = None
        self.setLayout(column(row(self.entry, button("Preview", self._read)), self._shown, gap=6))

    def _forget(self) -> None:
        self.cancel()
        self.changes = {}
        clear(self._shown)
        self.changed.emit()

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def _read(self) -> None:
        self._forget()
        if text := self.entry.text().strip():
            self._task = self._session.jobs.start(self._reading(text), "Reading your request")

    async def _reading(self, text: str) -> None:
        waiting = label("Reading…", "small")
        add(self._shown, waiting)
        try:
            agents = await self._session.feature(lambda workspace: workspace.agents)
            wishes = await agents.read_wishes(self._visit, text)
            self.changes = wishes.changes
            add(self._shown, *finding_rows([Finding(text=line, tone="good") for line in wishes.shown]))
            self.changed.emit()
            if wishes.other:
                cell = await agents.write_cell(self._visit, wishes.other, partial(ask_permission, self))
                about = f"No decision covers “{cell.title}”, so the language model wrote a cell. It changes nothing."
                add(self._shown, label(about, "small"), *map(output_widget, cell.outputs))
                add(self._shown, Fold("Code", lambda: code_box(cell.code)))
        except StillroomError as error:
            add(self._shown, label(str(error), "warning"))
        waiting.hide()
