"""Giving a copy away, and bringing things in from another project."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QTreeWidget, QTreeWidgetItem, QWidget

from stillroom.core.runs import Finding
from stillroom.project.copying import Copier
from stillroom.project.project import SUFFIX, Project
from stillroom.ui.files import choose_to_save
from stillroom.ui.session import Session
from stillroom.ui.widgets import Dialog, Page, button, column, finding_rows, having, label, row
from stillroom.workspace.sharing import Sharing, share, what_goes_along

WAYS = {"drop": "Drop", "pseudonymise": "Pseudonymise"}


class ShareDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Share a Copy", 900, 600)
        self._session, self._summary = session, Page(gap=8, margin=0)
        self.parts = {
            name: having(QCheckBox(name.capitalize()), checked=True) for name in ("rows", "documents", "chats")
        }
        self.columns = having(QTreeWidget(), accessibleName="Columns to hide", columnCount=3)
        self.columns.setHeaderLabels(["Column", *WAYS.values()])
        self.columns.setColumnWidth(0, 220)
        self.columns.setColumnWidth(1, 60)
        self.items: dict[tuple[str, str], QTreeWidgetItem] = {}
        for table, version in session.versions().items():
            top = QTreeWidgetItem(self.columns, [table])
            top.setExpanded(True)
            for name in version.names:
                item = self.items[table, name] = QTreeWidgetItem(top, [name])
                item.setSizeHint(0, QSize(0, 24))
                for place in (1, 2):
                    item.setCheckState(place, Qt.CheckState.Unchecked)
        self.passphrase, self.again = (
            having(QLineEdit(), accessibleName=name, placeholderText=name)
            for name in ("Passphrase (optional)", "The passphrase again")
        )
        self.save = button(
            "Save the Copy…",
            lambda: choose_to_save(
                self, "Share a Copy", f"{session.project.path.stem} shared", {"Stillroom project": SUFFIX}, self.write
            ),
            "primary",
        )
        for entry in (self.passphrase, self.again):
            entry.setEchoMode(QLineEdit.EchoMode.Password)
        for signal in (
            self.columns.itemChanged,
            self.again.textChanged,
            self.passphrase.textChanged,
            *(box.toggled for box in self.parts.values()),
        ):
            signal.connect(self._describe)
        choices = column(
            row(label("Include", "strong", wrap=False), *self.parts.values(), None, gap=16),
            self.columns,
            row(self.passphrase, self.again),
        )
        self.lay_out(
            label("Share a copy", "title"),
            row(choices, self._summary, gap=20),
            buttons=[None, button("Cancel", self.reject), self.save],
        )
        self._describe()

    def _choice(self) -> Sharing:
        choice = Sharing(passphrase=self.passphrase.text())
        for name, box in self.parts.items():
            setattr(choice, name, box.isChecked())
        for (table, name), item in self.items.items():
            for way in [way for place, way in enumerate(WAYS, 1) if item.checkState(place) == Qt.CheckState.Checked][
                :1
            ]:
                choice.columns.setdefault(table, {})[name] = way
        return choice

    def _describe(self) -> None:
        holds, reveals = what_goes_along(self._session.project, self._choice())
        findings = [*(Finding(text=line) for line in holds), *(Finding(text=line, tone="warning") for line in reveals)]
        self._summary.show_only(label("What goes along", "strong"), *finding_rows(findings))
        self.save.setEnabled(self.passphrase.text() == self.again.text())

    def write(self, path: Path) -> None:
        jobs = self._session.jobs
        jobs.start(jobs.on_thread(partial(share, self._session.workspace, path, self._choice())), f"Saving {path.name}")
        self.accept()


class BringDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget, path: Path) -> None:
        theirs = Project(path, read_only=True)
        super().__init__(parent, "Bring In", 520, 480)
        self._session, self._theirs = session, theirs
        self._offered: list[Any] = [*theirs.datasets.all(), *theirs.documents.all(), *theirs.models.all()]
        self.list = having(QListWidget(), accessibleName="What to bring in")
        for each in self._offered:
            QListWidgetItem(f"{type(each).__name__.replace('Dataset', 'Table')}: {each.name}", self.list).setCheckState(
                Qt.CheckState.Unchecked
            )
        about = label("A model brings its table and its analysis along.", "muted")
        self.lay_out(
            label(f"Bring in from {path.name}", "title"),
            about,
            self.list,
            buttons=[None, button("Cancel", self.reject), button("Bring In", self.accept, "primary")],
        )
        self.finished.connect(self._bring)

    def _bring(self, accepted: int) -> None:
        session, theirs = self._session, self._theirs
        items = [
            each
            for n, each in enumerate(self._offered)
            if accepted and self.list.item(n).checkState() == Qt.CheckState.Checked
        ]

        async def bringing() -> None:
            try:
                if items:
                    await session.jobs.on_thread(
                        lambda _: Copier(theirs, session.project, session.workspace.tables.new_folder()).bring(items)
                    )
                    session.show_all_afresh()
            finally:
                theirs.database.close()

        session.jobs.start(bringing(), "Bringing in")
