"""What the panes of one open project share: the workspace, and which table, chat and run are showing."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from stillroom.core.errors import NeedsPassword
from stillroom.core.progress import Progress
from stillroom.core.runs import Run
from stillroom.inference.catalogue import best_installed
from stillroom.project.records import Dataset, Version
from stillroom.project.removal import Removal
from stillroom.routines.memories import Memories
from stillroom.ui.jobs import Jobs
from stillroom.workspace import Workspace

if TYPE_CHECKING:
    from stillroom.data.imports import OpenedFile

T = TypeVar("T")


class Session(QObject):
    happened = Signal(object)
    """An event of the project, always on the window's thread."""
    table_chosen = Signal()
    chat_chosen = Signal()
    run_chosen = Signal()
    document_chosen = Signal()
    citation_wanted = Signal(object)
    project_wanted = Signal(list)
    password_wanted = Signal(object)
    tab_wanted = Signal(str)
    explore_wanted = Signal(object)
    """A PivotView, to be opened in Explore."""
    edit_wanted = Signal(object, str, object)
    """A tile's PivotView, its title, and what to call with the view once it has been changed in Explore."""
    statistics_wanted = Signal(object, object)
    """A StatisticsStudy, to be opened in Statistics, and the TileEdit of the tile that holds it, or None."""
    successor_dropped = Signal(object, list)
    """An OpenedFile that has the columns of a table, and the ids of the tables that it may follow."""
    settings_changed = Signal()
    _published = Signal(object)

    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.workspace = workspace
        self.project = workspace.project
        self.jobs = jobs
        self.dataset_id = max(self.project.datasets.ids(), default=0)
        self.chat_id = max(self.project.chats.ids(), default=0)
        self.run_id = max(self.project.runs.ids(), default=0)
        self.document_id = next(iter(self.project.documents.ids()), 0)
        self.ticked: set[str] = set()
        self.memories = Memories(self.project)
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
        return self.project.current(dataset) if (dataset := self.dataset) else None

    @property
    def run(self) -> Run | None:
        return self.project.runs[self.run_id] if self.run_id else None

    def show_table(self, id: int, tab: str = "Data") -> None:
        self.dataset_id = id
        self.table_chosen.emit()
        self.tab_wanted.emit(tab)

    def show_largest(self, tables: list[Dataset]) -> None:
        self.show_table(max(tables, key=lambda table: self.project.current(table).rows).id)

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
            self.show_table((await self.jobs.in_turn(work)).id)

        return self.jobs.start(then_show(), title)

    async def feature(self, pick: Callable[[Workspace], T]) -> T:
        """Get one of the workspace's features on a thread, as its first use imports slow libraries."""
        return await self.jobs.on_thread(lambda _: pick(self.workspace))

    def look_away_from(self, removal: Removal) -> None:
        """Stop showing what is about to be removed, so that no pane asks for it."""
        if self.dataset_id in [dataset.id for dataset in removal.tables]:
            self.dataset_id = 0
        if self.document_id in [document.id for document in removal.documents]:
            self.document_id = 0
        if self.run_id in [run.id for run in removal.runs]:
            self.run_id = 0
        self.ticked -= {document.name for document in removal.documents}

    def show_all_afresh(self) -> None:
        self.dataset_id = self.dataset_id or max(self.project.datasets.ids(), default=0)
        self.document_id = self.document_id or max(self.project.documents.ids(), default=0)
        self.run_id = self.run_id or max(self.project.runs.ids(), default=0)
        for signal in (self.table_chosen, self.document_chosen, self.run_chosen, self.chat_chosen):
            signal.emit()

    def show_document(self, id: int) -> None:
        self.document_id = id
        self.document_chosen.emit()
        self.tab_wanted.emit("Document")

    def add_files(self, paths: list[Path], password: str | None = None) -> None:
        """A file that looks like the successor of a table is held back, for the analyst to say what it is."""
        earlier = self.project.datasets.ids()
        held: list[OpenedFile] = []

        def hold_back(file: OpenedFile) -> bool:
            if earlier and self.workspace.refreshing.likely_successors(file, earlier):
                held.append(file)
            return file in held

        async def adding() -> None:
            added = await self.jobs.on_thread(
                lambda progress: self.workspace.add(paths, password=password, progress=progress, hold_back=hold_back)
            )
            for file in held:
                self.successor_dropped.emit(file, earlier)
            if added.tables:
                self.show_largest(added.tables)
            elif stored := [document.id for document in added.documents if document.id]:
                self.show_document(stored[0])
            for problem in added.problems:
                if isinstance(problem, NeedsPassword):
                    self.password_wanted.emit(problem)
                else:
                    self.jobs.failed.emit(str(problem))
            self.index_documents()
            if added.tables and self.workspace.providers.has_a_model:
                self.jobs.start(self._read_ahead())

        if paths:
            self.jobs.start(adding(), "Adding files")

    async def _read_ahead(self) -> None:
        chats = await self.feature(lambda workspace: workspace.chats)
        await chats.read_ahead()

    async def keep_schedules(self) -> None:
        await asyncio.sleep(1)  # The window comes first.
        schedules = await self.feature(lambda workspace: workspace.schedules)
        schedules.start(self.jobs.failed.emit)

    def index_documents(self) -> None:
        """Read again the documents of format 1, and index by meaning those that this computer's encoder has not."""
        folder = best_installed("embedding")
        wanting = (d.is_to_be_read_again or (folder and d.encoder != folder.name) for d in self.project.documents.all())
        if not self.project.is_read_only and any(wanting):
            self.jobs.start(
                self.jobs.on_thread(lambda progress: self.workspace.documents.embed(progress)), "Indexing by meaning"
            )

    async def close(self) -> None:
        self.project.events.listeners.clear()
        self.blockSignals(True)
        await self.jobs.close()
        await self.workspace.close()
        self.deleteLater()
