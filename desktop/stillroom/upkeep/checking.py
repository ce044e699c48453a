"""Checking the file, and that its results still come out the same."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from stillroom.core.chats import Message
from stillroom.core.doors import Door
from stillroom.core.errors import BadInput
from stillroom.core.record import Record
from stillroom.core.runs import Model
from stillroom.core.settings import Settings
from stillroom.core.wording import quoted, shortened
from stillroom.kernel.process import Kernel
from stillroom.project.integrity import faults_in
from stillroom.project.project import Project
from stillroom.stages import replay

if TYPE_CHECKING:
    from stillroom.data.tables import Tables
    from stillroom.explore.questions import Questions
    from stillroom.reports.reports import Reports

MOST_DIFFERENCES = 3


class Checked(Record):
    intact: bool
    faults: list[str]
    differences: list[dict[str, Any]] = []
    failed: list[tuple[str, str]] = []
    """Each tile that cannot be worked out from today's tables, with the reason."""
    repeated: int = 0
    libraries: list[tuple[str, str, str]] = []
    """Each one's name, and its version then and now."""

    def lines(self) -> list[str]:
        if self.faults:
            return [*self.faults, "To recover the rest into a new file, close the project and open it again."]
        lines = ["The file is whole."]
        lines += [f"{d['in']}, {d['figure']}: {d['before']} before, {d['now']} now." for d in self.differences]
        lines += [f"The tile {quoted(title)} shows no figures. {why}" for title, why in self.failed]
        if self.repeated and not self.differences:
            lines.append(f"All {self.repeated} results that were repeated came out the same.")
        return lines + [f"{name}: {then} then, {now} now." for name, then, now in self.libraries]


class Checker:
    def __init__(
        self,
        project: Project,
        settings: Callable[[], Settings],
        tables: Door[Tables],
        questions: Door[Questions],
        reports: Door[Reports],
    ) -> None:
        self._project = project
        self._settings = settings
        self._tables = tables
        self._questions = questions
        self._reports = reports

    async def check(self, rerun: bool = False) -> Checked:
        project = self._project
        faults = await asyncio.to_thread(faults_in, project)
        if faults or not rerun:
            return Checked(intact=not faults, faults=faults)
        differences = []
        libraries = []
        models = [model for model in project.models.all() if not project.runs[model.run].is_outline]
        for model in models:
            found, versions = await self._repeat_model(model)
            differences += found
            libraries += [(name, model.libraries.get(name, "none"), now) for name, now in versions.items()]
        pinned = [project.messages[tile.message] for tile in project.tiles.all() if tile.message]
        answers = [message for message in pinned if self._can_repeat(message)]
        for message in answers:
            differences += await asyncio.to_thread(self._repeat_answer, message)
        repeated = len(models) + len(answers)
        libraries = list(dict.fromkeys(libraries))
        failed = await asyncio.to_thread(lambda: self._reports().refresh().failed)
        return Checked(
            intact=True, faults=[], differences=differences, failed=failed, repeated=repeated, libraries=libraries
        )

    async def _repeat_model(self, model: Model) -> tuple[list[dict[str, Any]], dict[str, str]]:
        """The figures that differ, and today's versions of the libraries."""
        version = self._project.version_behind(model)
        if not self._project.has_rows(version):
            raise BadInput("This project was shared without its rows, so nothing can be repeated.")
        rows = await asyncio.to_thread(lambda: self._tables().rows(version))
        kernel = Kernel(self._settings())
        try:
            return await replay.rerun(self._project, model, kernel, rows), await kernel.call("libraries")
        finally:
            await kernel.close()

    def _can_repeat(self, message: Message) -> bool:
        outcome = message.reply and message.reply.outcome
        return bool(outcome and outcome.line and self._project.is_current(outcome.versions))

    def _repeat_answer(self, message: Message) -> list[dict[str, Any]]:
        assert message.reply and message.reply.outcome and message.reply.outcome.line
        then = message.reply.outcome
        now = self._questions().run(message.reply.outcome.line).outcome
        pairs = list(replay.unlike(then.rows, now and now.rows))[:MOST_DIFFERENCES]
        return [{"in": "A pinned answer", "figure": shortened(message.text), "before": a, "now": b} for a, b in pairs]
