"""An open project and its operations. Each group of them loads its libraries on first use."""

import shutil
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stillroom.core.documents import Document
from stillroom.core.errors import BadInput, Busy
from stillroom.core.paths import clear_abandoned_scratch, new_scratch, user_folder
from stillroom.core.settings import Settings, ToolServer, load_settings
from stillroom.core.wording import find_name, matching_name, named, unused_name
from stillroom.project.project import SUFFIX, Project
from stillroom.project.records import Dataset, Version
from stillroom.workspace.lessons import Lessons

if TYPE_CHECKING:
    from stillroom.inference.providers import Providers
    from stillroom.project.removal import Removal
    from stillroom.workspace.chat.agents import Agents
    from stillroom.workspace.chat.chats import Chats
    from stillroom.workspace.documents import Added, Documents
    from stillroom.workspace.imports import Imports
    from stillroom.workspace.modelling.analyses import Analyses
    from stillroom.workspace.questions import Questions
    from stillroom.workspace.reports import Reports
    from stillroom.workspace.schedules import Schedules
    from stillroom.workspace.tables import Tables


class Workspace:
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
        self.own_tools: list[Any] = []
        self.own_servers: list[tuple[ToolServer, Any]] = []
        """Tools, and MCP servers in this process, that a script has registered."""
        clear_abandoned_scratch()
        if not self.project.is_read_only:
            self.lessons.refresh()

    @classmethod
    def unnamed(cls, name: str = "") -> "Workspace":
        """A project in the user's own folder, so that work is stored before it has a name."""
        return cls(cls.unnamed_path(name), create=True)

    @staticmethod
    def unnamed_path(name: str = "") -> Path:
        folder = user_folder("unnamed")
        name = unused_name(
            name or f"Untitled {datetime.now():%Y-%m-%d %H.%M}", (path.stem for path in folder.iterdir())
        )
        return folder / f"{name}{SUFFIX}"

    @property
    def is_unnamed(self) -> bool:
        return self.project.path.parent == user_folder("unnamed")

    @property
    def has_language_model(self) -> bool:
        """It loads nothing."""
        from stillroom.inference.catalogue import chosen_model

        with suppress(BadInput):  # A model that is named, and is not there.
            is_given = "providers" in self.__dict__ and self.providers.standin
            return bool(is_given or self.settings.server or chosen_model(self.settings.model))
        return False

    def save_as(self, path: Path) -> None:
        """Carry on at `path`. An unnamed project moves there; a named one stays behind as it is now."""
        old = self.project.path
        if path.resolve() == old.resolve():
            return
        was_unnamed = self.is_unnamed
        self.project.database.move(path, self.tables.source_files())
        if self.project.jobs.ids():
            self.schedules.carry_over(old, keep_there=not was_unnamed)
        if was_unnamed:
            old.unlink()

    @cached_property
    def tables(self) -> "Tables":
        from stillroom.workspace.tables import Tables

        return Tables(self.project, self.scratch)

    @cached_property
    def imports(self) -> "Imports":
        from stillroom.workspace.imports import Imports

        return Imports(self.project, self.tables, self.lessons)

    @cached_property
    def analyses(self) -> "Analyses":
        from stillroom.workspace.modelling.analyses import Analyses

        return Analyses(self)

    @cached_property
    def providers(self) -> "Providers":
        from stillroom.inference.providers import Providers

        return Providers()

    @cached_property
    def agents(self) -> "Agents":
        from stillroom.workspace.chat.agents import Agents

        return Agents(self)

    @cached_property
    def chats(self) -> "Chats":
        from stillroom.workspace.chat.chats import Chats

        return Chats(self)

    @cached_property
    def documents(self) -> "Documents":
        from stillroom.workspace.documents import Documents

        return Documents(self)

    @cached_property
    def questions(self) -> "Questions":
        from stillroom.workspace.questions import Questions

        return Questions(self)

    @cached_property
    def reports(self) -> "Reports":
        from stillroom.workspace.reports import Reports

        return Reports(self)

    @cached_property
    def schedules(self) -> "Schedules":
        from stillroom.workspace.schedules import Schedules

        return Schedules(self)

    def add(self, paths: list[Path], **options: Any) -> "Added":
        from stillroom.workspace.adding import add_files

        return add_files(self, paths, **options)

    def described(self, version: Version) -> dict[str, str]:
        """Its columns' descriptions, from its file or from a data dictionary."""
        labels = {column.name: column.label for column in version.columns if column.label}
        return labels | (self.documents.descriptions(version) if self.project.documents.ids() else {})

    def item(self, name: str) -> Dataset | Document:
        items: dict[str, Dataset | Document] = {each.name: each for each in self.project.documents.all()}
        items |= {each.name: each for each in self.project.datasets.all()}
        return items[find_name(name, list(items), "table or document" if self.project.documents.ids() else "table")]

    def dataset(self, name: str | None = None, having: str | None = None) -> Dataset:
        """The table of that name; or the only one; or the only one that has the column `having`."""
        datasets = {dataset.name: dataset for dataset in self.project.datasets.all()}
        if name is not None:
            return datasets[find_name(name, list(datasets), "table")]
        if not datasets:
            raise BadInput(f"{self.project.path.name} has no table yet. Add one first.")
        fitting = [
            d for d in datasets.values() if having and matching_name(having, self.project.versions[d.version].names)
        ]
        if len(fitting := fitting or list(datasets.values())) > 1:
            raise BadInput(f"Say which table is meant: {named(dataset.name for dataset in fitting)}.")
        return fitting[0]

    async def remove(self, removal: "Removal") -> None:
        """It also goes from scratch, from every kernel, and from the index of past work."""
        import asyncio

        if "analyses" in self.__dict__ and self.analyses.kernels:
            raise Busy("An analysis is still running. Stop it first.")
        for name in ("agents", "analyses"):
            if helper := self.__dict__.pop(name, None):
                await helper.close()
        await asyncio.to_thread(removal.apply)
        for part in ("questions", "documents"):
            self.__dict__.pop(part, None)
        for path in self.scratch.iterdir():
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()
        await asyncio.to_thread(self.remember)

    def remember(self) -> None:
        """Bring this project's entries in the user's index of past work up to date, if they keep one."""
        from stillroom.workspace.memories import update_index

        update_index(self.project, self.settings)

    def interrupt(self) -> None:
        """End the queries that are running."""
        if "tables" in self.__dict__:
            self.tables.engine.interrupt()

    async def close(self) -> None:
        await self.end_children()
        self.close_files()

    async def end_children(self) -> None:
        for part in ("schedules", "analyses", "agents"):
            if part in self.__dict__:
                await self.__dict__[part].close()
        if "providers" in self.__dict__:
            self.providers.close()

    def close_files(self) -> None:
        """A project that was made for this and holds nothing leaves no file."""
        if "tables" in self.__dict__:
            self.tables.engine.close()
        database = self.project.database
        unused = False
        try:
            shelves = (self.project.datasets, self.project.documents, self.project.messages)
            unused = database.is_new and not any(shelf.ids() for shelf in shelves)
            if self.settings.remember_projects and not database.has_shown_damage:
                self.remember()
        finally:
            database.close(delete=unused)
            shutil.rmtree(self.scratch, ignore_errors=True)
