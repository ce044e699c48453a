"""Bringing a stage's variables into a kernel that does not have them."""

import asyncio

from stillroom.core.consent import is_accepted, set_accepted
from stillroom.core.runs import Cell, Visit
from stillroom.kernel.process import CellFailed, Kernel
from stillroom.project.project import Project

TABLE_FILE = "table.parquet"
FATES = RELOADED, REPLAYED, LOST = "Reloaded", "Worked out again", "Lost"


def ledger_cells(project: Project, visit: Visit) -> list[Cell]:
    """The visit's cells that make variables. An outline's cells have no code, and only show charts."""
    return [cell for cell in project.cells.of(visit.id) if cell.variables and cell.code]


def are_accepted(project: Project, visits: list[Visit]) -> bool:
    """Whether this user has run these cells before. Cells from someone else's file wait to be asked for."""
    return all(is_accepted("cell", c.code) for visit in visits for c in ledger_cells(project, visit) if not c.stored)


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
                set_accepted("cell", cell.code)
                await kernel.run(cell.code)
                fates |= dict.fromkeys(names, REPLAYED)
        except CellFailed:
            continue
    return fates
