"""What a job does with a new file: score it, make it the table's source, and write the report."""

from __future__ import annotations

import asyncio
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.core.doors import Door
from stillroom.core.errors import StillroomError
from stillroom.core.progress import Progress
from stillroom.core.wording import file_name, quoted
from stillroom.data.imports import Draft, Imports
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Job

if TYPE_CHECKING:
    from stillroom.modelling.predictions import Predictions
    from stillroom.reports.reports import Reports


class Parked(StillroomError):
    """The analyst has to decide something."""


class JobRunner:
    def __init__(
        self, project: Project, tables: Tables, imports: Imports, predictions: Door[Predictions], reports: Door[Reports]
    ) -> None:
        self._project = project
        self._tables = tables
        self._imports = imports
        self._predictions = predictions
        self._reports = reports

    async def run(self, job: Job, file: Path, out: Path) -> list[Path]:
        """Returns the files that it wrote in the folder `out`."""
        dataset = self._project.dataset(job.table)
        name = f"{file_name(job.name)} {datetime.now():%Y-%m-%d %H.%M.%S}"
        draft = await asyncio.to_thread(self._read, job, dataset, file)
        written = []
        if job.scores:
            written.append(out / f"{name} scored.csv")
            await self._score(dataset, file, written[0])
        reports = await self._reports.opened()
        if draft:
            await asyncio.to_thread(self._imports.accept, draft)
            await asyncio.to_thread(reports.refresh)
        if job.report:
            written += await asyncio.to_thread(reports.export, out / f"{name}{job.report}")
        return written

    def _read(self, job: Job, dataset: Dataset, file: Path) -> Draft | None:
        """The table as the file would make it, if the job replaces it. Raises Parked if anything is in doubt."""
        draft = self._imports.replace_source(dataset, file) if job.replaces else None
        read = draft.read if draft else self._imports.read_like(self._imports.source(dataset), file)
        questions = [doubt.question for doubt in read.receipt.doubts if doubt.kind != "placeholder"]
        if draft:
            gone = set(self._project.current(dataset).names) - set(draft.version.names)
            questions += [f"It lacks {quoted(column)}." for column in sorted(gone)]
        if questions or read.receipt.misfits:
            why = " ".join(questions or read.receipt.notes[-2:])
            raise Parked(f"{file.name} needs your look, so nothing was changed. {why}")
        return draft

    async def _score(self, dataset: Dataset, file: Path, out: Path) -> None:
        project = self._project
        models = [model for model in project.models.all() if project.version_behind(model).table == dataset.id]
        if not models:
            raise StillroomError(f"There is no model for {quoted(dataset.name)} to score with.")
        scored = await (await self._predictions.opened()).score(models[-1], file, as_written=True)
        await asyncio.to_thread(self._tables.export, scored.rows, out, Progress())
