"""What a job does with a new file: score it, give it to the table, and write the report."""

from __future__ import annotations

import asyncio
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.core.doors import Door
from stillroom.core.errors import StillroomError
from stillroom.core.progress import Progress
from stillroom.core.recipes import Failure
from stillroom.core.wording import file_name, quoted
from stillroom.data.drops import Drop, Way
from stillroom.data.imports import Imports
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Job
from stillroom.routines.refreshing import Refreshing
from stillroom.tables.reading.reader import ReadTable

if TYPE_CHECKING:
    from stillroom.modelling.predictions import Predictions
    from stillroom.reports.reports import Reports


class Parked(StillroomError):
    """The analyst has to decide something."""


class JobRunner:
    def __init__(
        self,
        project: Project,
        tables: Tables,
        imports: Imports,
        refreshing: Refreshing,
        predictions: Door[Predictions],
        reports: Door[Reports],
    ) -> None:
        self._project = project
        self._tables = tables
        self._imports = imports
        self._refreshing = refreshing
        self._predictions = predictions
        self._reports = reports

    async def run(self, job: Job, file: Path, out: Path) -> tuple[list[Path], list[Failure]]:
        """Returns the files that it wrote in the folder `out`, and what it could not refresh."""
        dataset = self._project.dataset(job.table)
        name = f"{file_name(job.name)} {datetime.now():%Y-%m-%d %H.%M.%S}"
        planned = await asyncio.to_thread(self._read, job, dataset, file)
        written = []
        failed = []
        if job.scores:
            written.append(out / f"{name} scored.csv")
            await self._score(dataset, file, written[0])
        if planned:
            failed = (await asyncio.to_thread(self._refreshing.take, *planned)).failed
        if job.report:
            reports = await self._reports.opened()
            written += await asyncio.to_thread(reports.export, out / f"{name}{job.report}")
        return written, failed

    def _read(self, job: Job, dataset: Dataset, file: Path) -> tuple[Drop, Way] | None:
        """The file and how to take it, if the job does. Raises Parked if anything is in doubt."""
        if not job.replaces:
            _park_for(file, _questions_on(self._imports.read_like(self._imports.source(dataset), file)))
            return None
        drop = self._refreshing.read(self._refreshing.successor(file, dataset.name))
        questions = [question for sheet in drop.sheets for question in _questions_on(sheet.read)]
        if drop.successor.missing:
            questions.append(drop.successor.lack())
        if job.appends:
            questions += filter(None, [drop.repeats(), drop.same_dates()])
        way: Way = "append" if job.appends else "replace"
        for sheet, draft in zip(drop.sheets, drop.drafts(way), strict=True):
            gone = {name for each in draft.changes for name in each.before.names if name not in each.version.names}
            questions += [f"It lacks {quoted(name)}." for name in (sheet.lacking if job.appends else sorted(gone))]
        _park_for(file, questions)
        return drop, way

    async def _score(self, dataset: Dataset, file: Path, out: Path) -> None:
        project = self._project
        models = [model for model in project.models.all() if project.version_behind(model).table == dataset.id]
        if not models:
            raise StillroomError(f"There is no model for {quoted(dataset.name)} to score with.")
        scored = await (await self._predictions.opened()).score(models[-1], file, as_written=True)
        await asyncio.to_thread(self._tables.export, scored.rows, out, Progress())


def _questions_on(read: ReadTable) -> list[str]:
    questions = [doubt.question for doubt in read.receipt.doubts if doubt.kind != "placeholder"]
    return questions or (read.receipt.notes[-2:] if read.receipt.misfits else [])


def _park_for(file: Path, questions: list[str]) -> None:
    if questions:
        raise Parked(f"{file.name} needs your look, so nothing was changed. {' '.join(questions)}")
