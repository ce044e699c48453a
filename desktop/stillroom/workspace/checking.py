"""Checking the file, and that its results still come out the same."""

import asyncio
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.record import Record
from stillroom.core.wording import shortened
from stillroom.project.integrity import faults_in
from stillroom.workspace.workspace import Workspace


class Checked(Record):
    intact: bool
    faults: list[str]
    differences: list[dict[str, Any]] = []
    repeated: int = 0
    libraries: list[tuple[str, str, str]] = []
    """Each one's name, and its version then and now."""

    def lines(self) -> list[str]:
        if self.faults:
            return [*self.faults, "To recover the rest into a new file, close the project and open it again."]
        lines = ["The file is whole."]
        lines += [f"{d['in']}, {d['figure']}: {d['before']} before, {d['now']} now." for d in self.differences]
        if self.repeated and not self.differences:
            lines.append(f"All {self.repeated} results that were repeated came out the same.")
        return lines + [f"{name}: {then} then, {now} now." for name, then, now in self.libraries]


async def check(workspace: Workspace, rerun: bool = False) -> Checked:
    project = workspace.project
    faults = await asyncio.to_thread(faults_in, project)
    if faults or not rerun:
        return Checked(intact=not faults, faults=faults)
    from stillroom.kernel.process import Kernel
    from stillroom.stages import replay

    differences = []
    libraries: dict[tuple[str, str, str], None] = {}
    repeated = 0
    for model in project.models.all():
        if project.runs[model.run].is_outline:
            continue  # It came without its cells.
        if not project.has_rows(version := project.version_behind(model)):
            raise BadInput("This project was shared without its rows, so nothing can be repeated.")
        kernel, repeated = Kernel(workspace.settings), repeated + 1
        try:
            differences += await replay.rerun(
                project, model, kernel, await asyncio.to_thread(workspace.tables.rows, version)
            )
            libraries |= {
                (name, model.libraries.get(name, "none"), now): None
                for name, now in (await kernel.call("libraries")).items()
            }
        finally:
            await kernel.close()
    for message in project.messages.all():
        outcome = message.reply and message.reply.outcome
        if message.pinned and outcome and outcome.plan and project.is_current(outcome.versions):
            now = (await asyncio.to_thread(workspace.questions.run, outcome.plan)).outcome
            repeated = repeated + 1
            pairs = list(replay.unlike(outcome.rows, now and now.rows))[:3]
            differences += [
                {"in": "A pinned answer", "figure": shortened(message.text), "before": a, "now": b} for a, b in pairs
            ]
    return Checked(intact=True, faults=[], differences=differences, repeated=repeated, libraries=list(libraries))
