"""The list of a table's steps."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QWidget

from stillroom.data.correcting import lapsed
from stillroom.project.records import Version
from stillroom.tables.steps import Correct
from stillroom.ui.data.step_dialog import open_step
from stillroom.ui.jobs import Latest
from stillroom.ui.session import Session
from stillroom.ui.theme import icon
from stillroom.ui.widgets import button, column, having, label, row


class StepList(QWidget):
    lapses_found = Signal(int)
    """How many corrections no longer find their rows."""

    def __init__(self, session: Session) -> None:
        super().__init__(maximumWidth=250)
        self._session = session
        self._checking = Latest(session.jobs, self)
        self._source = label(role="small")
        self.list = having(QListWidget(), accessibleName="Steps", wordWrap=True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.activated.connect(self._edit)
        self.edit = button("Edit…", self._edit, hint="Change this step, or see its code")
        self.remove = button("Remove", self._remove)
        self.setLayout(column(label("Steps", "strong"), self._source, self.list, row(self.edit, self.remove)))

    def show_version(self, version: Version, file_name: str) -> None:
        hint = "" if version.steps else " There are no steps yet. Add one from Prepare."
        self._source.setText(f"From {file_name}, which stays as it was.{hint}")
        self.list.clear()
        self.list.addItems([f"{number}. {step.title()}" for number, step in enumerate(version.steps, 1)])
        self.list.setCurrentRow(len(version.steps) - 1)
        for control in (self.edit, self.remove):
            control.setEnabled(bool(version.steps))
        self._checking.cancel()
        if any(isinstance(step, Correct) for step in version.steps):
            self._checking.request(lambda _: lapsed(self._session.workspace.tables, version), self._mark_lapsed)

    def _mark_lapsed(self, positions: list[int]) -> None:
        for item in map(self.list.item, positions):
            item.setIcon(icon("warning"))
            item.setText(f"{item.text()}. Its row is no longer there, so it changes nothing.")
        self.lapses_found.emit(len(positions))

    def _edit(self) -> None:
        if version := self._session.version:
            step = version.steps[self.list.currentRow()]
            open_step(self._session, self, type(step), dict(step), self.list.currentRow())

    def _remove(self) -> None:
        dataset = self._session.dataset
        version = self._session.version
        tables = self._session.workspace.tables
        if dataset and version:
            steps = list(version.steps)
            title = f"Remove step: {steps.pop(self.list.currentRow()).title()}"
            self._session.change_table(title, lambda _: tables.set_steps(dataset, steps, title))
