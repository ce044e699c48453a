"""Driving one run's stages through the agent's graph. This is where modelling meets LangGraph."""

import asyncio
from collections.abc import Callable

from stillroom.agent.adviser import Adviser
from stillroom.agent.consult import Consultant
from stillroom.agent.pipeline import Pipeline
from stillroom.core.runs import ENOUGH, Answer, Approver, Gate, Run
from stillroom.core.settings import Settings
from stillroom.data.tables import Tables
from stillroom.kernel.process import Kernel
from stillroom.project.project import Project
from stillroom.stages.runner import StageRunner

SECONDS_TO_WIND_UP = 5


class Pipelines:
    def __init__(
        self, project: Project, settings: Callable[[], Settings], tables: Tables, consultant: Consultant
    ) -> None:
        self._project = project
        self._settings = settings
        self._tables = tables
        self._consultant = consultant

    async def drive(self, run: Run, kernel: Kernel, approver: Approver) -> bool:
        """Returns whether the run ended, and is not parked at a gate."""
        project = self._project
        table = await asyncio.to_thread(self._tables.rows, project.versions[run.framing.version])
        adviser = Adviser(project, run.id, self._consultant)
        pipeline = Pipeline(project, run.id, StageRunner(project, kernel, table), self._settings(), adviser)
        try:
            return await self._keeping_the_best(run, kernel, pipeline, approver)
        finally:
            await adviser.rest()

    async def _keeping_the_best(self, run: Run, kernel: Kernel, pipeline: Pipeline, approver: Approver) -> bool:
        """When cancelled during the search for a model, gives that stage a moment to finish with the best so far."""
        enough = kernel.folder / ENOUGH

        async def asking(gate: Gate) -> Answer | None:
            return None if enough.exists() else await approver(gate)

        driving = asyncio.ensure_future(pipeline.drive(asking))
        try:
            return await asyncio.shield(driving)
        except asyncio.CancelledError:
            latest = self._project.visits.of(run.id)[-1:]
            if any(visit.stage == "modelling" and visit.status == "running" for visit in latest):
                enough.touch()
                await asyncio.wait([driving], timeout=SECONDS_TO_WIND_UP)
            raise
        finally:
            driving.cancel()
            await asyncio.gather(driving, return_exceptions=True)
