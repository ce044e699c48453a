"""The second kernel, for the chat and the analyst's own cells. It sees the tables and any stage, and changes
neither."""

import asyncio
import shutil
from collections.abc import Callable
from pathlib import Path

from stillroom.core.chats import Outcome
from stillroom.core.errors import StillroomError
from stillroom.core.provenance import Provenance
from stillroom.core.runs import Output, Visit
from stillroom.kernel.outputs import gather
from stillroom.kernel.process import CellFailed, Kernel
from stillroom.project.project import Project
from stillroom.project.records import Version
from stillroom.stages.recovery import TABLE_FILE, ledger_cells, restore

MOST_ROWS = 10_000


class Bench:
    def __init__(self, project: Project, kernel: Kernel, rows_of: Callable[[Version], Path]) -> None:
        self._project = project
        self.kernel = kernel
        self._rows_of = rows_of
        self._turn = asyncio.Lock()
        self._copies: dict[str, tuple[int, int]] = {}
        self._loaded: tuple[int | None, list[int]] = None, []
        self._confined: bool | None = None

    def versions(self) -> dict[str, Version]:
        return {dataset.name: self._project.current(dataset) for dataset in self._project.datasets.all()}

    def variables(self, visits: list[Visit]) -> set[str]:
        cells = (cell for visit in visits for cell in ledger_cells(self._project, visit))
        return {"tables"} | {variable.name for cell in cells for variable in cell.variables}

    async def is_confined(self) -> bool:
        """Whether the kernel is confined. It is tried once, before any model's code could fake the result."""
        async with self._turn:
            if self._confined is None:
                self._confined = not await self.kernel.escapes()
        return self._confined

    async def query(self, sql: str, tables: list[str]) -> Outcome:
        versions = {name: version for name, version in self.versions().items() if name in tables}
        async with self._turn:
            files = {name: await self._copy(version, f"{version.id}.parquet") for name, version in versions.items()}
            found = await self.kernel.call("query", sql, files, MOST_ROWS)
        return Outcome(code=sql, read=Provenance.of_whole(version.id for version in versions.values()), **found)

    async def run(self, code: str, visits: list[Visit], fresh: bool = False) -> list[Output]:
        """With the variables of `visits`. An error in the code is its last output.

        `fresh` puts those variables back as the stages left them, whatever earlier code did to them.
        """
        outputs: list[Output] = []
        async with self._turn:
            files = {
                name: await self._copy(version, f"{version.id}.parquet") for name, version in self.versions().items()
            }
            await self.kernel.call("offer_tables", files)
            if visits and (fresh or self._loaded != (self.kernel.pid, [visit.id for visit in visits])):
                await self._copy(self._project.versions[self._project.runs[visits[0].run].framing.version], TABLE_FILE)
                for visit in visits:
                    await restore(self._project, self.kernel, visit)
                self._loaded = self.kernel.pid, [visit.id for visit in visits]
            try:
                await self.kernel.run(code, lambda output: gather(outputs, output))
            except CellFailed as error:
                outputs = [*(o for o in outputs if o.kind != "error"), Output(kind="error", text=str(error))]
        return outputs

    async def _copy(self, version: Version, name: str) -> str:
        """Put the version's rows in the kernel's folder under this name, again if code has written over them."""
        path = self.kernel.folder / name
        if not path.exists() or self._copies.get(name) != (version.id, path.stat().st_ctime_ns):
            await asyncio.to_thread(lambda: shutil.copyfile(self._rows_of(version), path))
            self._copies[name] = version.id, path.stat().st_ctime_ns
        return name


def outcome_of(code: str, outputs: list[Output]) -> Outcome:
    """A cell's outputs as one outcome: all the text, and the last table, chart and picture."""
    last = {output.kind: output for output in outputs}
    if "error" in last:
        raise StillroomError(last["error"].text)
    return Outcome(
        code=code,
        language="python",
        text="".join(output.text for output in outputs if output.kind == "text"),
        chart=last["chart"].chart if "chart" in last else None,
        picture=last["picture"].text if "picture" in last else "",
        **(last["table"].model_dump(include={"columns", "rows", "count"}) if "table" in last else {}),
    )
