"""The list of a table's steps."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from stillroom.project.records import Version
from stillroom.ui.data.step_dialog import open_step
from stillroom.ui.session import Session
from stillroom.ui.widgets import button, column, having, label, row


class StepList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(maximumWidth=250)
        self._session = session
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
