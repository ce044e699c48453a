"""What the panes of one open project share: the workspace, and which table, chat and run are showing."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from stillroom.core.progress import Progress
from stillroom.core.runs import Run
from stillroom.project.records import Dataset, Version
from stillroom.ui.jobs import Jobs
from stillroom.workspace import Workspace


class Session(QObject):
    happened = Signal(object)
    """An event of the project, always on the window's thread."""
    table_chosen = Signal()
    chat_chosen = Signal()
    run_chosen = Signal()
    tab_wanted = Signal(str)
    _published = Signal(object)

    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.workspace, self.project, self.jobs = workspace, workspace.project, jobs
        shelves = (self.project.datasets, self.project.chats, self.project.runs)
        self.dataset_id, self.chat_id, self.run_id = (
            next((r.id for r in reversed(shelf.all())), 0) for shelf in shelves
        )
        self._published.connect(self.happened, Qt.ConnectionType.QueuedConnection)
        self.project.events.listeners.append(self._published.emit)
        jobs.stopping.connect(self._interrupt)

    def _interrupt(self) -> None:
        self.workspace.interrupt()

    @property
    def dataset(self) -> Dataset | None:
        return self.project.datasets[self.dataset_id] if self.dataset_id else None

    @property
    def version(self) -> Version | None:
        return self.project.versions[dataset.version] if (dataset := self.dataset) else None

    @property
    def run(self) -> Run | None:
        return self.project.runs[self.run_id] if self.run_id else None

    def show_table(self, id: int) -> None:
        self.dataset_id = id
        self.table_chosen.emit()
        self.tab_wanted.emit("Data")

    def show_chat(self, id: int) -> None:
        self.chat_id = id
        self.chat_chosen.emit()

    def show_run(self, id: int, tab: str = "Analysis") -> None:
        self.run_id = id
        self.run_chosen.emit()
        self.tab_wanted.emit(tab)

    def chat(self) -> int:
        """The chat that is showing, which is stored once it is first needed."""
        if not self.chat_id:
            self.show_chat(self.workspace.chats.open().id)
        return self.chat_id

    def change_table(self, title: str, work: Callable[[Progress], Dataset]) -> Any:
        """Run work that makes or changes a table, and then show that table."""

        async def then_show() -> None:
            self.show_table((await self.jobs.on_thread(work)).id)

        return self.jobs.start(then_show(), title)

    def add_files(self, paths: list[Path]) -> None:
        async def each() -> None:
            for path in paths:  # One by one, so that a bad file does not keep out the rest.
                await asyncio.wait([self.change_table(f"Adding {path.name}", partial(add, path))])

        def add(path: Path, progress: Progress) -> Dataset:
            return self.workspace.imports.add([path], progress=progress)[0]

        self.jobs.start(each(), "Adding files")

    async def close(self) -> None:
        self.project.events.listeners.clear()
        self.blockSignals(True)
        await self.jobs.close()
        await self.workspace.close()
        self.deleteLater()
