"""A stored model at work in a kernel of its own."""

import asyncio
import shutil
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.facts import CheckFacts
from stillroom.core.runs import Model
from stillroom.data.tables import Tables
from stillroom.kernel.process import CellFailed, Kernel
from stillroom.project.project import Project
from stillroom.stages.recovery import TABLE_FILE, are_accepted, restore

REFITTED = "The model was stored by other versions of its libraries, so it was fitted again from its recipe."


class Predictor:
    """The last model stays loaded, so that each use after the first is quick."""

    def __init__(self, project: Project, tables: Tables, kernel: Kernel) -> None:
        self._project = project
        self._tables = tables
        self.kernel = kernel
        self._loaded: tuple[int | None, str] = None, ""
        self.notes: list[str] = []

    def main_columns(self, model: Model) -> list[str]:
        """The columns that the model relies on most. A prediction's reasons come from these."""
        return list(self._project.visits[model.visit].facts_as(CheckFacts).reliance)[:8]

    async def call(self, model: Model, function: str, *arguments: Any) -> Any:
        """Call a function of `kernel.inside` with the model loaded."""
        try:
            if self._loaded != (self.kernel.pid, model.blob):
                await asyncio.to_thread(self._project.blobs.unpack, model.blob, self.kernel.folder / "model")
                await self.kernel.call("reload", "model", "model")
                self._loaded = (self.kernel.pid, model.blob)
                self.notes = []
            return await self.kernel.call(function, *arguments)
        except CellFailed:
            if model.libraries == await self.kernel.call("libraries"):
                raise
        await self._refit(model)
        return await self.kernel.call(function, *arguments)

    async def _refit(self, model: Model) -> None:
        project = self._project
        cannot = "This version of Stillroom cannot load that model"
        version = project.version_behind(model)
        prepared = project.visits_behind(model)["preprocessing"]
        if not project.has_rows(version):
            raise BadInput(f"{cannot}, and the project was shared without the rows to fit it again.")
        if project.runs[model.run].is_outline:
            raise BadInput(f"{cannot}, and it was shared without its recipe. Build a model from the table instead.")
        if not are_accepted(project, [prepared]):
            raise BadInput(
                f"{cannot}. To fit it again, its cells have to run: allow that with Project > Repeat and Compare."
            )
        rows = self._tables.rows
        await asyncio.to_thread(lambda: shutil.copyfile(rows(version), self.kernel.folder / TABLE_FILE))
        await restore(project, self.kernel, prepared)
        await self.kernel.call("refit", model.recipe)
        self._loaded = (self.kernel.pid, model.blob)
        self.notes = [REFITTED]
