"""Starting, resuming and stopping pipeline runs."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from stillroom.core.chats import Message
from stillroom.core.doors import Door
from stillroom.core.errors import BadInput, Busy, StillroomError
from stillroom.core.events import KernelState
from stillroom.core.runs import STAGE_NAMES, Answer, Approver, Framing, Gate, Model, Run
from stillroom.core.settings import Settings
from stillroom.core.wording import quoted
from stillroom.data.lessons import Lessons
from stillroom.data.weights import not_weighted
from stillroom.kernel.process import Kernel
from stillroom.project.project import Project
from stillroom.project.records import Lesson

if TYPE_CHECKING:
    from stillroom.modelling.pipelines import Pipelines

COLUMN_KEY = "preprocessing:column:"


class Analyses:
    def __init__(
        self,
        project: Project,
        settings: Callable[[], Settings],
        lessons: Lessons,
        pipelines: Door[Pipelines],
        remember: Callable[[], None],
    ) -> None:
        """`remember` brings the index of past work up to date."""
        self._project = project
        self._settings = settings
        self._lessons = lessons
        self.pipelines = pipelines
        self._remember = remember
        self._spare: Kernel | None = None
        self._tasks: dict[int, asyncio.Task[Run]] = {}
        self.kernels: dict[int, Kernel] = {}
        """The kernel of each run that is under way."""

    def get_ready(self) -> None:
        """Start a kernel ahead of need, while the analyst is still deciding."""
        self._spare = self._spare or Kernel(self._settings())
        self._spare.start_ahead()

    def _take_kernel(self) -> Kernel:
        self.get_ready()
        kernel = self._spare
        self._spare = None
        assert kernel
        return kernel

    def check_free(self, chat: int) -> None:
        for run in self._project.runs.of(chat):
            if run.id in self._tasks:
                raise Busy(
                    f"This chat is still predicting {quoted(run.framing.target)}. Stop that run, or start a new chat."
                )

    def is_active(self, run: int) -> bool:
        return run in self._tasks

    def is_out_of_date(self, run: Run) -> bool:
        """Whether the table has changed since the run read it."""
        return not self._project.is_current([run.framing.version])

    def start(
        self, chat: int, framing: Framing, approver: Approver, reused: dict[str, str] | None = None
    ) -> asyncio.Task[Run]:
        """Begin a run. `reused` are decisions of an earlier analysis."""
        self.check_free(chat)
        if not self._project.has_rows(self._project.versions[framing.version]):
            raise BadInput("This project was shared without its rows, so there is nothing to learn from.")
        taught = (reused or {}) | {COLUMN_KEY + lesson.name: "out" for lesson in self._exclusions(framing)}
        with self._project.transaction():
            run = self._project.runs.add(Run(chat=chat, framing=framing, taught=taught))
            self._say(run, f"Building a model that predicts {quoted(framing.target)} from {quoted(framing.table)}.")
            self._project.log(f"Began to predict {framing.target} in {framing.table}", f"run {run.id}")
        return self.resume(run, approver)

    def resume(self, run: Run, approver: Approver) -> asyncio.Task[Run]:
        """The task ends when the run is done, parked, stopped or failed. Cancelling it stops the run."""
        self.check_free(run.chat)
        if run.status == "done":
            raise BadInput("That analysis is finished, so there is nothing to resume.")
        task = self._tasks[run.id] = asyncio.ensure_future(self._drive(run, approver))
        task.add_done_callback(lambda _: self._tasks.get(run.id) is task and self._tasks.pop(run.id))
        return task

    def _exclusions(self, framing: Framing) -> list[Lesson]:
        return [lesson for lesson in self._lessons.applying("exclusion") if lesson.value == framing.target]

    def _learning_from(self, approver: Approver, framing: Framing) -> Approver:
        """The approver, wrapped so that a column left out at a gate stays out next time, until it is put back."""

        async def asking(gate: Gate) -> Answer | None:
            answer = await approver(gate)
            if answer and answer.action == "modify":
                for key, use in answer.changes.items():
                    self._learn(framing, key, use)
            return answer

        return asking

    def _learn(self, framing: Framing, key: str, use: str) -> None:
        name = key.removeprefix(COLUMN_KEY)
        for lesson in self._exclusions(framing):
            if lesson.name == name:
                self._lessons.forget(lesson)
        if key.startswith(COLUMN_KEY) and use == "out":
            lesson = Lesson(
                kind="exclusion", table=framing.table, name=name, value=framing.target, origin="Left out at a gate"
            )
            with suppress(BadInput):  # The table may have changed since.
                self._lessons.teach(lesson)

    async def _drive(self, run: Run, approver: Approver) -> Run:
        project = self._project
        kernel = self._take_kernel()
        self.kernels[run.id] = kernel
        status = "failed"
        message = "Something unexpected went wrong."
        try:
            project.runs.update(run.id, status="running", message="")
            project.events.publish(KernelState("Kernel: starting"))
            pipelines = await self.pipelines.opened()
            ended = await pipelines.drive(run, kernel, self._learning_from(approver, run.framing))
            last = project.visits.of(run.id)[-1]
            if not ended:
                status = "parked"
                message = f"Parked at {STAGE_NAMES[last.stage]}, waiting for your answer."
            elif last.status == "done":
                status = "done"
                message = f"{last.summary} {not_weighted(project, [run.framing.version])}".strip()
            else:
                status = "stopped"
                message = f"You rejected {STAGE_NAMES[last.stage]}, and it was undone."
        except asyncio.CancelledError:
            status = "stopped"
            message = "Stopped. The finished stages are kept."
        except StillroomError as error:
            message = str(error)
        finally:
            del self._tasks[run.id], self.kernels[run.id]
            with project.transaction():
                run = project.runs.update(run.id, status=status, message=message)
                self._say(run, message)
            if status == "done":
                await asyncio.shield(asyncio.to_thread(self._remember))
            await asyncio.shield(kernel.close())
            project.events.publish(KernelState("Kernel: off"))
        return run

    def _say(self, run: Run, text: str) -> None:
        self._project.messages.add(Message(chat=run.chat, role="stillroom", text=text, run=run.id))

    def set_threshold(self, model: Model, threshold: float) -> Model:
        with self._project.transaction():
            self._project.log(f"Set the cut of {model.name} at {threshold:.0%}", f"run {model.run}")
            return self._project.models.update(model.id, threshold=threshold)

    def stop(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def close(self) -> None:
        tasks = list(self._tasks.values())
        self.stop()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._spare:
            await self._spare.close()
