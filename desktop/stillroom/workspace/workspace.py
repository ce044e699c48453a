"""An open project and its operations. Each group of them loads its libraries on first use."""

import shutil
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.core.errors import BadInput
from stillroom.core.paths import new_scratch, user_folder
from stillroom.core.settings import Settings, load_settings
from stillroom.core.wording import find_name, matching_name, named, unused_name
from stillroom.project.project import SUFFIX, Project
from stillroom.project.records import Dataset

if TYPE_CHECKING:
    from stillroom.inference.providers import Providers
    from stillroom.workspace.agents import Agents
    from stillroom.workspace.analyses import Analyses
    from stillroom.workspace.chats import Chats
    from stillroom.workspace.imports import Imports
    from stillroom.workspace.tables import Tables


class Workspace:
    def __init__(self, path: Path, create: bool = False, settings: Settings | None = None) -> None:
        self.settings = settings or load_settings()
        self._created = not path.exists()
        self.project = Project(path, create)
        self.scratch = new_scratch()

    @classmethod
    def unnamed(cls, name: str = "") -> "Workspace":
        """A project in the user's own folder, so that work is stored before it has a name."""
        folder = user_folder("unnamed")
        name = unused_name(
            name or f"Untitled {datetime.now():%Y-%m-%d %H.%M}", (path.stem for path in folder.iterdir())
        )
        return cls(folder / f"{name}{SUFFIX}", create=True)

    @property
    def is_unnamed(self) -> bool:
        return self.project.path.parent == user_folder("unnamed")

    def save_as(self, path: Path) -> None:
        """Carry on at `path`. An unnamed project moves there; a named one stays behind as it is now."""
        if path.resolve() != self.project.path.resolve():
            old, unnamed = self.project.path, self.is_unnamed
            self.project.database.move(path)
            if unnamed:
                old.unlink()

    @cached_property
    def tables(self) -> "Tables":
        from stillroom.workspace.tables import Tables

        return Tables(self.project, self.scratch)

    @cached_property
    def imports(self) -> "Imports":
        from stillroom.workspace.imports import Imports

        return Imports(self.project, self.tables)

    @cached_property
    def analyses(self) -> "Analyses":
        from stillroom.workspace.analyses import Analyses

        return Analyses(self)

    @cached_property
    def providers(self) -> "Providers":
        from stillroom.inference.providers import Providers

        return Providers()

    @cached_property
    def agents(self) -> "Agents":
        from stillroom.workspace.agents import Agents

        return Agents(self)

    @cached_property
    def chats(self) -> "Chats":
        from stillroom.workspace.chats import Chats

        return Chats(self)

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

    def interrupt(self) -> None:
        """End the queries that are running."""
        if "tables" in self.__dict__:
            self.tables.engine.interrupt()

    async def close(self) -> None:
        await self.end_children()
        self.close_files()

    async def end_children(self) -> None:
        for part in ("analyses", "agents"):
            if part in self.__dict__:
                await self.__dict__[part].close()
        if "providers" in self.__dict__:
            self.providers.close()

    def close_files(self) -> None:
        """A project that was made for this and holds nothing leaves no file."""
        if "tables" in self.__dict__:
            self.tables.engine.close()
        unused = self._created and not self.project.datasets.all() and not self.project.messages.all()
        self.project.database.close()
        if unused:
            self.project.path.unlink()
        shutil.rmtree(self.scratch, ignore_errors=True)
