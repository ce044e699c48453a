"""Running one visit: bring the kernel up to date, run the playbook, and publish what it did."""

import asyncio
import shutil
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from stillroom.core.errors import StillroomError
from stillroom.core.events import KernelState
from stillroom.core.runs import Finding, Stage, Visit
from stillroom.core.tiles import Tile
from stillroom.core.wording import listed
from stillroom.kernel.process import Kernel, KernelLost
from stillroom.project.project import Project
from stillroom.stages.evaluation import check
from stillroom.stages.exploration import explore
from stillroom.stages.features import build_features
from stillroom.stages.history import History
from stillroom.stages.modelling import search
from stillroom.stages.preprocessing import prepare
from stillroom.stages.recovery import FATES, TABLE_FILE, restore
from stillroom.stages.work import Work

PLAYBOOKS: dict[Stage, Callable[[Work], Awaitable[None]]] = {
    "preprocessing": prepare,
    "exploration": explore,
    "features": build_features,
    "modelling": search,
    "evaluation": check,
}
MOST_RESTARTS = 2


class StageRunner:
    def __init__(self, project: Project, kernel: Kernel, table: Path) -> None:
        self._project = project
        self._kernel = kernel
        self._table = table
        self._in_kernel: dict[int, list[str]] = {}
        """The visits whose variables the kernel holds."""

    async def run(self, visit: Visit) -> Visit:
        cause = "The run was resumed."
        for restarts in range(MOST_RESTARTS + 1):
            try:
                return await self._attempt(visit, cause, restarted=restarts > 0)
            except KernelLost as error:
                self._in_kernel = {}
                cause = f"{error} It was restarted."
                self._project.events.publish(KernelState("Kernel: restarting"))
                reason = str(error)
        raise StillroomError(f"{reason} That was after {MOST_RESTARTS} restarts in a row, so this attempt has ended.")

    async def forget_undone(self, run: int) -> None:
        standing = {visit.id for visit in self._project.standing_visits(run)}
        for visit in [visit for visit in self._in_kernel if visit not in standing]:
            await self._kernel.call("forget", self._in_kernel.pop(visit))

    async def _attempt(self, visit: Visit, cause: str, restarted: bool) -> Visit:
        project = self._project
        started = time.monotonic()
        with project.transaction():
            for cell in project.cells.of(visit.id):  # Left by an attempt that was cut short.
                project.cells.remove(cell)
                project.blobs.delete(*cell.stored.values())
        if not self._in_kernel:
            await asyncio.to_thread(shutil.copyfile, self._table, self._kernel.folder / TABLE_FILE)
        await self.forget_undone(visit.run)
        recovery = await self._recover(visit.run)
        project.events.publish(KernelState("Kernel: working"))

        run = project.runs[visit.run]
        work = Work(project, self._kernel, run, visit, History(project, run), started)
        await PLAYBOOKS[visit.stage](work)
        if recovery or restarted:
            work.findings.append(Finding(text=f"{cause} {recovery}".strip(), tone="warning" if restarted else "plain"))
        self._in_kernel[visit.id] = [
            variable.name for cell in project.cells.of(visit.id) for variable in cell.variables
        ]
        project.events.publish(KernelState("Kernel: ready"))
        with project.transaction():
            for experiment in work.experiments:
                project.experiments.add(experiment)
            if work.model:
                project.add_tile(Tile(model=project.models.add(work.model).id, shows="chart"))
            return project.visits.update(
                visit.id,
                status="done" if work.model else "waiting",
                summary=work.summary,
                findings=work.findings,
                decisions=work.decisions,
                key_chart=work.key_chart,
                cases=work.cases,
                facts=work.facts,
                seconds=time.monotonic() - started,
            )

    async def _recover(self, run: int) -> str:
        """Reload stored outputs and replay the ledger's other variables. Says which came back and which did not."""
        fates: dict[str, str] = {}
        for visit in self._project.standing_visits(run):
            if visit.id not in self._in_kernel:
                restored = await restore(self._project, self._kernel, visit)
                self._in_kernel[visit.id] = list(restored)
                fates = fates | restored
        groups = {fate: [name for name in fates if fates[name] == fate] for fate in FATES}
        return " ".join(f"{fate}: {listed(names, 20) or 'nothing'}." for fate, names in groups.items()) if fates else ""
