"""Bringing a stage's variables into a kernel that does not have them."""

import asyncio

from stillroom.core.runs import Cell, Visit
from stillroom.kernel.process import CellFailed, Kernel
from stillroom.project.project import Project

TABLE_FILE = "table.parquet"
FATES = RELOADED, REPLAYED, LOST = "Reloaded", "Worked out again", "Lost"


def ledger_cells(project: Project, visit: Visit) -> list[Cell]:
    return [cell for cell in project.cells.of(visit.id) if cell.variables]


async def restore(project: Project, kernel: Kernel, visit: Visit) -> dict[str, str]:
    """Stored outputs are reloaded, and the cells of the other variables replayed. Gives each variable's fate."""
    fates: dict[str, str] = {}
    for cell in ledger_cells(project, visit):
        names = [variable.name for variable in cell.variables]
        fates |= dict.fromkeys(names, LOST)
        try:
            for name, blob in cell.stored.items():
                await asyncio.to_thread(project.blobs.unpack, blob, kernel.folder / "stored")
                await kernel.call("reload", name, "stored")
                fates[name] = RELOADED
            if not cell.stored:
                await kernel.run(cell.code)
                fates |= dict.fromkeys(names, REPLAYED)
        except CellFailed:
            continue
    return fates
