"""Giving a copy away, and bringing things in from another project."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QTreeWidget, QTreeWidgetItem, QWidget

from stillroom.core.runs import Finding
from stillroom.project.copying import Copier
from stillroom.project.project import SUFFIX, Project
from stillroom.project.records import Dataset
from stillroom.sharing.choices import Manifest, Sharing, Treatment, removed_columns
from stillroom.ui.files import choose_to_save
from stillroom.ui.jobs import Latest
from stillroom.ui.session import Session
from stillroom.ui.widgets import Dialog, Page, button, column, finding_rows, having, label, row

WAYS: dict[Treatment, str] = {"drop": "Drop", "pseudonymise": "Pseudonymise"}


class ShareDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Share a Copy", 900, 600)
        self._session = session
        self._summary = Page(gap=8, margin=0)
        self.parts = {
            name: having(QCheckBox(name.capitalize()), checked=True) for name in ("rows", "documents", "chats")
        }
        self.columns = having(QTreeWidget(), accessibleName="Columns to hide", columnCount=3)
        self.columns.setHeaderLabels(["Column", *WAYS.values()])
        self.columns.setColumnWidth(0, 220)
        self.columns.setColumnWidth(1, 60)
        self.items: dict[tuple[str, str], QTreeWidgetItem] = {}
        for dataset in session.project.datasets.all():
            self._add_columns(dataset)
        self.manifest: Manifest | None = None
        """What goes along under the present choices, or None while that is being worked out."""
        self._describing = Latest(session.jobs, self)
        self.finished.connect(self._describing.cancel)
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
            entry.textChanged.connect(self._enable_saving)
        for signal in (self.columns.itemChanged, *(box.toggled for box in self.parts.values())):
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

    def _add_columns(self, dataset: Dataset) -> None:
        project = self._session.project
        top = QTreeWidgetItem(self.columns, [dataset.name])
        top.setExpanded(True)
        removed = removed_columns(project, dataset)
        for name in project.current(dataset).names + removed:
            item = QTreeWidgetItem(top, [f"{name} (removed)" if name in removed else name])
            item.setSizeHint(0, QSize(0, 24))
            item.setCheckState(1, Qt.CheckState.Unchecked)
            if name in removed:
                item.setToolTip(0, "It stays behind anyway. Drop it to leave out what was computed from it too.")
            else:
                item.setCheckState(2, Qt.CheckState.Unchecked)
            self.items[dataset.name, name] = item

    def _choice(self) -> Sharing:
        choice = Sharing(passphrase=self.passphrase.text())
        for name, box in self.parts.items():
            setattr(choice, name, box.isChecked())
        for (table, name), item in self.items.items():
            ticked = [way for place, way in enumerate(WAYS, 1) if item.checkState(place) == Qt.CheckState.Checked]
            if ticked:
                choice.columns.setdefault(table, {})[name] = ticked[0]
        return choice

    def _describe(self) -> None:
        self.manifest = None
        self._enable_saving()
        self._summary.show_only(label("Working out what goes along…", "muted"))
        workspace = self._session.workspace
        choice = self._choice()
        self._describing.request(
            lambda progress: workspace.sharing.what_goes_along(choice, progress),
            self._show_manifest,
            self._show_objection,
            delay=0.15,
        )

    def _show_manifest(self, manifest: Manifest) -> None:
        self.manifest = manifest
        parts: list[Any] = []
        for heading, lines in manifest.sections().items():
            tone: Any = "warning" if lines is manifest.cautions else "plain"
            parts += [label(heading, "strong"), *finding_rows([Finding(text=line, tone=tone) for line in lines])]
        self._summary.show_only(*parts)
        self._enable_saving()

    def _show_objection(self, text: str) -> None:
        self._summary.show_only(label(text, "warning"))

    def _enable_saving(self) -> None:
        self.save.setEnabled(self.manifest is not None and self.passphrase.text() == self.again.text())

    def write(self, path: Path) -> None:
        jobs = self._session.jobs
        workspace = self._session.workspace
        choice = self._choice()
        saving = jobs.on_thread(lambda progress: workspace.sharing.share(path, choice, progress))
        jobs.start(saving, f"Saving {path.name}")
        self.accept()


class BringDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget, path: Path) -> None:
        theirs = Project(path, read_only=True)
        super().__init__(parent, "Bring In", 520, 480)
        self._session = session
        self._theirs = theirs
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
        session = self._session
        theirs = self._theirs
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
