"""What the commands on the whole project do."""

import asyncio
from pathlib import Path

from PySide6.QtWidgets import QWidget

from stillroom.core.documents import Document
from stillroom.core.errors import Busy
from stillroom.project.records import Dataset
from stillroom.project.removal import Removal
from stillroom.ui.outputs import SmallTable
from stillroom.ui.project.routines import JobsDialog, LessonsDialog
from stillroom.ui.project.sharing import BringDialog, ShareDialog
from stillroom.ui.session import Session
from stillroom.ui.widgets import Dialog, button, confirm, label, tell


class Upkeep:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session = session
        self._parent = parent

    def share(self) -> None:
        ShareDialog(self._session, self._parent).open()

    def bring_in(self, path: Path) -> None:
        BringDialog(self._session, self._parent, path).open()

    def show_history(self) -> None:
        HistoryDialog(self._session, self._parent).open()

    def show_lessons(self) -> None:
        LessonsDialog(self._session, self._parent).open()

    def show_jobs(self) -> None:
        async def opening() -> None:
            await self._session.feature(lambda workspace: workspace.schedules)
            JobsDialog(self._session, self._parent).open()

        self._session.jobs.start(opening())

    def check(self, rerun: bool) -> None:
        async def checking() -> None:
            checker = await self._session.feature(lambda workspace: workspace.checker)
            checked = await checker.check(rerun)
            tell(self._parent, "Project Check", checked.lines())

        self._session.jobs.start(checking(), "Repeating the analysis" if rerun else "Checking the file")

    def remove_table(self) -> None:
        self._ask_to_remove(self._session.project.datasets[self._session.dataset_id])

    def remove_document(self) -> None:
        self._ask_to_remove(self._session.project.documents[self._session.document_id])

    def _ask_to_remove(self, item: Dataset | Document) -> None:
        session = self._session

        def removing() -> None:
            if session.jobs.busy:
                raise Busy("Something is still running. Wait for it, or press Stop.")
            session.jobs.start(then_show_the_rest(), f"Removing {item.name}")

        async def planned() -> Removal:
            return await asyncio.to_thread(session.workspace.plan_removal, item)

        async def then_show_the_rest() -> None:
            removal = await planned()
            session.look_away_from(removal)
            await session.workspace.remove(removal)
            session.show_all_afresh()

        async def asking() -> None:
            removal = await planned()
            goes = [f"•  {line}" for line in await asyncio.to_thread(removal.consequences)]
            text = "\n".join(["This goes from the file, and cannot be brought back:", *goes, *removal.warnings()])
            confirm(self._parent, f"Remove “{item.name}”?", text, "Remove", removing)

        session.jobs.start(asking(), f"Finding what depends on {item.name}")


class HistoryDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "History", 820, 560)
        entries = [
            (entry.at[:16].replace("T", " "), entry.who, entry.what)
            for entry in reversed(session.project.history.all())
        ]
        self.table = SmallTable("History", ["When (UTC)", "Who", "What"], entries)
        self.lay_out(
            label("What has been done in this project", "title"),
            self.table,
            buttons=[None, button("Close", self.reject)],
        )
