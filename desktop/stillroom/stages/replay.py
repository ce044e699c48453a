"""An analysis as code that gives the same figures every time, and running it again to see that it does."""

import json
import math
import pprint
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stillroom.core.consent import set_accepted
from stillroom.core.errors import BadInput
from stillroom.core.runs import Cell, Model, Output
from stillroom.core.wording import quoted
from stillroom.kernel.outputs import gather
from stillroom.kernel.process import CellFailed, Kernel
from stillroom.project.project import Project
from stillroom.stages.recovery import TABLE_FILE

TOLERANCE = 1e-6
CHOSEN = "chosen"
"""The variable that holds the model made from its recipe. Stored cells name it in their `replay_code`."""


def replayable(project: Project, model: Model) -> list[Cell]:
    """The cells that make the model again, with its recipe in place of the timed searches. Every seed is 0.

    An outline came without its code, and has none.
    """
    if project.runs[model.run].is_outline:
        return []
    visits = project.visits_behind(model)
    cells = [
        cell.changed(code=cell.replay_code or cell.code)
        for visit in visits.values()
        for cell in project.cells.of(visit.id)
        if cell.author == "stillroom" and not cell.timed
    ]
    recipe = pprint.pformat(json.loads(model.recipe), width=110, compact=True, sort_dicts=False)
    place = next(number for number, cell in enumerate(cells) if cell.visit == model.visit)
    chosen = Cell(
        visit=visits["modelling"].id,
        title="The model that the search chose",
        code=f"{CHOSEN} = from_recipe(\n{recipe}\n)",
    )
    return [*cells[:place], chosen, *cells[place:]]


def unlike(before: Any, now: Any) -> Iterator[tuple[Any, Any]]:
    """The pairs of values in which two results differ."""
    if isinstance(before, list) and isinstance(now, list):
        if len(before) != len(now):
            yield f"{len(before)} values", f"{len(now)} values"
            return
        for old, new in zip(before, now, strict=True):
            yield from unlike(old, new)
    elif isinstance(before, int | float) and isinstance(now, int | float):
        if not math.isclose(before, now, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield before, now
    elif before != now:
        yield before, now


def _figures(outputs: list[Output]) -> list[Any]:
    return [
        output.chart.rows if output.chart else output.rows for output in outputs if output.kind in ("chart", "table")
    ]


async def rerun(project: Project, model: Model, kernel: Kernel, table: Path) -> list[dict[str, Any]]:
    if project.runs[model.run].is_outline:
        raise BadInput(f"{quoted(model.name)} was shared without its code, so it cannot be repeated.")
    shutil.copyfile(table, kernel.folder / TABLE_FILE)
    pairs: list[tuple[str, Any, Any]] = []
    try:
        for cell in replayable(project, model):
            outputs: list[Output] = []
            set_accepted("cell", cell.code)
            await kernel.run(cell.code, lambda output, outputs=outputs: gather(outputs, output))  # type: ignore[misc]
            pairs.append((cell.title, _figures(cell.outputs), _figures(outputs)))
        now = await kernel.value("evaluation.figures")
        result = model.result
        pairs += [
            ("Score", result.score, now["score"]),
            ("Interval", list(result.interval), now["interval"]),
            ("Naive guess", result.baseline, now["baseline"]),
        ]
    except CellFailed as error:
        pairs.append((cell.title, "it ran", str(error)))
    return [
        {"in": model.name, "figure": title, "before": a, "now": b}
        for title, before, now in pairs
        for a, b in list(unlike(before, now))[:3]
    ]
