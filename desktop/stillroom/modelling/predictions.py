"""Using a finished model: scoring a file, and trying one row."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from stillroom.core.progress import Progress
from stillroom.core.runs import Model
from stillroom.core.settings import Settings
from stillroom.data.imports import Imports
from stillroom.data.tables import Tables
from stillroom.kernel.process import Kernel
from stillroom.modelling.predictor import Predictor
from stillroom.modelling.scoring import Scored, Scorer
from stillroom.modelling.what_if import WhatIf
from stillroom.project.project import Project


class Predictions:
    def __init__(self, project: Project, settings: Callable[[], Settings], tables: Tables, imports: Imports) -> None:
        self._project = project
        self._settings = settings
        self._tables = tables
        self._scorer = Scorer(project, tables, imports)
        self._what_if: WhatIf | None = None

    def _new_predictor(self) -> Predictor:
        return Predictor(self._project, self._tables, Kernel(self._settings()))

    async def score(
        self,
        model: Model,
        path: Path,
        progress: Progress | None = None,
        as_written: bool = False,
        reasons: bool = False,
    ) -> Scored:
        predictor = self._new_predictor()
        predictor.kernel.start_ahead()
        try:
            return await self._scorer.score(predictor, model, path, progress or Progress(), as_written, reasons)
        finally:
            await asyncio.shield(predictor.kernel.close())

    @property
    def what_if(self) -> WhatIf:
        self._what_if = self._what_if or WhatIf(self._project, self._tables, self._new_predictor())
        return self._what_if

    async def end_kernel(self) -> None:
        """Another is started when one is next needed."""
        what_if = self._what_if
        self._what_if = None
        if what_if:
            await what_if.kernel.close()
