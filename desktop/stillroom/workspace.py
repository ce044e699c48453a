"""An open project. It builds each feature from its parts when it is first needed, and closes them all."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from contextlib import AsyncExitStack, ExitStack
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.core.chats import Reply
from stillroom.core.documents import Document
from stillroom.core.doors import Door
from stillroom.core.errors import Busy
from stillroom.core.paths import clear_abandoned_scratch, new_scratch, unnamed_folder
from stillroom.core.progress import Progress
from stillroom.core.settings import Settings, load_settings
from stillroom.core.studies import AnyStudy
from stillroom.core.wording import unused_name
from stillroom.data.lessons import Lessons
from stillroom.project.project import SUFFIX, Project
from stillroom.project.records import Dataset, Version
from stillroom.routines import acceptance
from stillroom.routines.memories import update_index
from stillroom.tables.records import ReadOptions

if TYPE_CHECKING:
    from stillroom.agent.consult import Consultant
    from stillroom.chat.agents import Agents
    from stillroom.chat.chats import Chats
    from stillroom.chat.from_documents import DocumentReplies
    from stillroom.chat.from_records import RecordReplies
    from stillroom.chat.from_tables import TableReplies
    from stillroom.data.catalogues import Catalogues
    from stillroom.data.imports import Imports, OpenedFile
    from stillroom.data.tables import Tables
    from stillroom.explore.own_sql import OwnSql
    from stillroom.explore.questions import Questions
    from stillroom.explore.views import Views
    from stillroom.inference.providers import Providers
    from stillroom.library.documents import Added, Documents
    from stillroom.modelling.analyses import Analyses
    from stillroom.modelling.pipelines import Pipelines
    from stillroom.modelling.predictions import Predictions
    from stillroom.project.removal import Removal
    from stillroom.reports.reports import Reports
    from stillroom.routines.refreshing import Refreshing
    from stillroom.routines.schedules import Schedules
    from stillroom.sharing.giving import Giving, OpenCopy
    from stillroom.studies.statistics import Statistics
    from stillroom.studies.studies import Studies
    from stillroom.upkeep.checking import Checker


class Workspace:
    """Only the fronts import it. A feature is handed the parts that it needs, or the doors to them."""

    def __init__(
        self,
        path: Path,
        create: bool = False,
        settings: Settings | None = None,
        read_only: bool = False,
        wait_seconds: float = 0,
    ) -> None:
        self.settings = settings or load_settings()
        self.project = Project(path, create, read_only, wait_seconds)
        self.scratch = new_scratch()
        self.lessons = Lessons(self.project)
        self._files = ExitStack()
        self._files.callback(shutil.rmtree, self.scratch, ignore_errors=True)
        self._files.callback(self._close_project)
        self._children = AsyncExitStack()
        """Kernels, the language model and the timer of jobs. They are ended on the event loop, before the files."""
        self._tables = Door(self._build_tables)
        self._catalogues = Door(self._build_catalogues)
        self._imports = Door(self._build_imports)
        self._documents = Door(self._build_documents)
        self._questions = Door(self._build_questions)
        self._views = Door(self._build_views)
        self._own_sql = Door(self._build_own_sql)
        self._studies = Door(self._build_studies)
        self._statistics = Door(self._build_statistics)
        self._providers = Door(self._build_providers)
        self._consultant = Door(self._build_consultant)
        self._agents = Door(self._build_agents)
        self._chats = Door(self._build_chats)
        self._analyses = Door(self._build_analyses)
        self._predictions = Door(self._build_predictions)
        self._reports = Door(self._build_reports)
        self._refreshing = Door(self._build_refreshing)
        self._schedules = Door(self._build_schedules)
        clear_abandoned_scratch()
        if not self.project.is_read_only:
            self.lessons.refresh()

    @classmethod
    def unnamed(cls, name: str = "") -> Workspace:
        """A project in the user's own folder, so that work is stored before it has a name."""
        return cls(cls.unnamed_path(name), create=True)

    @staticmethod
    def unnamed_path(name: str = "") -> Path:
        folder = unnamed_folder()
        wanted = name or f"Untitled {datetime.now():%Y-%m-%d %H.%M}"
        return folder / (unused_name(wanted, (path.stem for path in folder.iterdir())) + SUFFIX)

    # The features. On the window's thread, ask for a heavy one first through `asyncio.to_thread`.

    @property
    def tables(self) -> Tables:
        return self._tables()

    @property
    def catalogues(self) -> Catalogues:
        return self._catalogues()

    @property
    def imports(self) -> Imports:
        return self._imports()

    @property
    def documents(self) -> Documents:
        return self._documents()

    @property
    def questions(self) -> Questions:
        return self._questions()

    @property
    def views(self) -> Views:
        return self._views()

    @property
    def own_sql(self) -> OwnSql:
        return self._own_sql()

    @property
    def studies(self) -> Studies:
        return self._studies()

    @property
    def statistics(self) -> Statistics:
        return self._statistics()

    @property
    def providers(self) -> Providers:
        return self._providers()

    @property
    def agents(self) -> Agents:
        return self._agents()

    @property
    def chats(self) -> Chats:
        return self._chats()

    @property
    def analyses(self) -> Analyses:
        return self._analyses()

    @property
    def predictions(self) -> Predictions:
        return self._predictions()

    @property
    def reports(self) -> Reports:
        return self._reports()

    @property
    def refreshing(self) -> Refreshing:
        return self._refreshing()

    @property
    def schedules(self) -> Schedules:
        return self._schedules()

    @property
    def sharing(self) -> Giving:
        from stillroom.sharing.giving import Giving

        return Giving(self.project, self.tables, self._catalogues, self._open_copy)

    @property
    def checker(self) -> Checker:
        from stillroom.upkeep.checking import Checker

        return Checker(self.project, self._current_settings, self._tables, self._questions, self._reports)

    # How each is built.

    def _current_settings(self) -> Settings:
        return self.settings

    def _build_tables(self) -> Tables:
        from stillroom.data.tables import Tables

        tables = Tables(self.project, self.scratch, lambda: self.refreshing.refresh_tables())
        self._files.callback(tables.engine.close)
        return tables

    def _build_catalogues(self) -> Catalogues:
        from stillroom.data.catalogues import Catalogues

        return Catalogues(self.project, self.tables, self.lessons, self.described)

    def _build_imports(self) -> Imports:
        from stillroom.data.imports import Imports

        return Imports(self.project, self.tables, self.lessons, self.catalogues)

    def _build_documents(self) -> Documents:
        from stillroom.library.documents import Documents

        return Documents(self.project, self.scratch, self._imports)

    def _build_questions(self) -> Questions:
        from stillroom.explore.questions import Questions

        return Questions(self.project, self.tables, self.catalogues)

    def _build_views(self) -> Views:
        from stillroom.explore.views import Views

        return Views(self.questions)

    def _build_own_sql(self) -> OwnSql:
        from stillroom.explore.own_sql import OwnSql

        agents = self.agents
        return OwnSql(self.project, self.tables, lambda: agents.bench)

    def _build_studies(self) -> Studies:
        from stillroom.studies.studies import Studies

        return Studies(self.questions, self._imports)

    def _build_statistics(self) -> Statistics:
        from stillroom.studies.statistics import Statistics

        return Statistics(self.questions)

    def _build_providers(self) -> Providers:
        from stillroom.inference.providers import Providers

        providers = Providers(self._current_settings)
        self._children.callback(providers.close)
        return providers

    def _build_consultant(self) -> Consultant:
        from stillroom.agent.consult import Consultant

        return Consultant(self.providers.get, self.providers.release)

    def _build_agents(self) -> Agents:
        from stillroom.chat.agents import Agents

        parts = (self.tables, self.lessons, self._consultant(), self._documents, self._studies)
        agents = Agents(self.project, self._current_settings, *parts)
        self._children.push_async_callback(agents.end_kernel)
        return agents

    def _build_chats(self) -> Chats:
        from stillroom.chat.chats import Chats
        from stillroom.chat.from_each_document import EachDocument
        from stillroom.chat.handlers import Handlers

        of_documents = Door(self._build_document_replies)
        of_each = Door(lambda: EachDocument(self.project, self.documents, self.providers, of_documents))
        replies = (Door(self._build_table_replies), Door(self._build_record_replies), of_documents, of_each)
        handlers = Handlers(self._current_settings, self.providers, *replies, self._agents)
        return Chats(self.project, self._current_settings, self.providers, handlers, self._analyses)

    def _build_table_replies(self) -> TableReplies:
        from stillroom.chat.from_tables import TableReplies

        return TableReplies(self.project, self.questions, self.catalogues, self._studies, self._documents)

    def _build_record_replies(self) -> RecordReplies:
        from stillroom.chat.from_records import RecordReplies

        return RecordReplies(self.project, self.questions, self.catalogues)

    def _build_document_replies(self) -> DocumentReplies:
        from stillroom.chat.from_documents import DocumentReplies

        return DocumentReplies(self.project, self.documents, self.providers, self._agents)

    def _build_analyses(self) -> Analyses:
        from stillroom.modelling.analyses import Analyses

        parts = (self.lessons, Door(self._build_pipelines), self.remember)
        analyses = Analyses(self.project, self._current_settings, *parts)
        self._children.push_async_callback(analyses.close)
        return analyses

    def _build_pipelines(self) -> Pipelines:
        from stillroom.modelling.pipelines import Pipelines

        return Pipelines(self.project, self._current_settings, self.tables, self._consultant())

    def _build_predictions(self) -> Predictions:
        from stillroom.modelling.predictions import Predictions

        predictions = Predictions(self.project, self._current_settings, self.tables, self.imports)
        self._children.push_async_callback(predictions.end_kernel)
        return predictions

    def _build_reports(self) -> Reports:
        from stillroom.reports.reports import Reports

        parts = (self._tables, self._catalogues, self._questions, self._views)
        return Reports(self.project, *parts, self._study_again, self.scratch)

    def _study_again(self, study: AnyStudy, questions: Questions) -> Reply:
        return self.studies.again(study, questions)

    def _build_refreshing(self) -> Refreshing:
        from stillroom.routines.refreshing import Refreshing
        from stillroom.routines.results import Results

        results = Results(self.tables, self._questions, self._views, self._studies)
        parts = (self.lessons, self._catalogues, self._imports, results, self._reports)
        return Refreshing(self.project, self.tables, *parts)

    def _build_schedules(self) -> Schedules:
        from stillroom.routines.running import JobRunner
        from stillroom.routines.schedules import Schedules

        runner = JobRunner(self.project, self.tables, self.imports, self.refreshing, self._predictions, self._reports)
        return Schedules(self.project, self.lessons, runner)

    def _open_copy(self, path: Path) -> OpenCopy:
        from stillroom.sharing.giving import OpenCopy

        # The index of past work must not learn of a file that is about to be deleted.
        copy = Workspace(path, settings=self.settings.changed(remember_projects=False))
        return OpenCopy(copy.project, copy._catalogues, copy._questions, copy._studies, copy.close_files)

    # What takes more than one feature.

    def add(
        self,
        paths: list[Path],
        options: ReadOptions | None = None,
        password: str | None = None,
        progress: Progress | None = None,
        hold_back: Callable[[OpenedFile], bool] | None = None,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Added:
        """`meanwhile` is called before any library for tables is loaded, while the first file is being copied."""
        from stillroom.tables.reading.snapshot import first_taken_ahead

        with first_taken_ahead(paths, self.scratch) as ahead:
            meanwhile()
            from stillroom.library.adding import add_files

            parts = (self.imports, self.documents, self.scratch)
            return add_files(*parts, paths, ahead, options, password, progress, hold_back)

    def dataset(self, name: str | None = None, having: str | None = None) -> Dataset:
        return self.project.dataset(name, having)

    def described(self, version: Version) -> dict[str, str]:
        """Its columns' descriptions, from its file or from a data dictionary."""
        labels = {column.name: column.label for column in version.columns if column.label}
        return labels | (self.documents.descriptions(version) if self.project.documents.ids() else {})

    def waiting_for_acceptance(self) -> str:
        return acceptance.waiting_for_acceptance(self.project, self.lessons)

    def save_as(self, path: Path) -> None:
        """Carry on at `path`. An unnamed project moves there; a named one stays behind as it is now."""
        old = self.project.path
        if path.resolve() == old.resolve():
            return
        was_unnamed = self.project.is_unnamed
        self.project.database.move(path, self.tables.source_files())
        acceptance.carry_jobs_over(self.project, old, keep_there=not was_unnamed)
        if was_unnamed:
            old.unlink()

    def rename_table(self, id: int, name: str) -> Dataset:
        from stillroom.routines.renaming import rename_table

        dataset = rename_table(self.project, self.lessons, self.catalogues, id, name)
        if reports := self._reports.built:  # Undo would bring back tiles that go by the old name.
            reports.forget()
        return dataset

    def plan_removal(self, item: Dataset | Document) -> Removal:
        from stillroom.sharing.removing import plan_removal

        return plan_removal(self.project, self.tables, self.catalogues, item)

    async def remove(self, removal: Removal) -> None:
        """It also goes from scratch, from every kernel, and from the index of past work."""
        import asyncio

        if self._analyses.built and self._analyses.built.kernels:
            raise Busy("An analysis is still running. Stop it first.")
        if agents := self._agents.built:
            await agents.end_kernel()
        if predictions := self._predictions.built:
            await predictions.end_kernel()
        await asyncio.to_thread(removal.apply)
        if questions := self._questions.built:
            questions.forget()
        if reports := self._reports.built:
            reports.forget()
        if views := self._views.built:
            views.forget()
        if statistics := self._statistics.built:
            statistics.forget()
        if catalogues := self._catalogues.built:
            catalogues.forget()
        if documents := self._documents.built:
            documents.forget()
        for path in self.scratch.iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
        await asyncio.to_thread(self.remember)

    def remember(self) -> None:
        """Bring this project's entries in the user's index of past work up to date, if they keep one."""
        update_index(self.project, self.settings)

    def interrupt(self) -> None:
        """End the queries that are running."""
        if self._tables.built:
            self._tables.built.engine.interrupt()

    async def close(self) -> None:
        try:
            await self.end_children()
        finally:
            self.close_files()

    async def end_children(self) -> None:
        if self._schedules.built:  # It goes first, as a running job could start a kernel.
            await self._schedules.built.close()
        await self._children.aclose()

    def close_files(self) -> None:
        self._files.close()

    def _close_project(self) -> None:
        """A project that was made for this and holds nothing leaves no file."""
        database = self.project.database
        is_unused = False
        try:
            shelves = (self.project.datasets, self.project.documents, self.project.messages, self.project.tiles)
            is_unused = database.is_new and not any(shelf.ids() for shelf in shelves)
            if self.settings.remember_projects and not database.has_shown_damage:
                self.remember()
        finally:
            database.close(delete=is_unused)
