"""Starting and resuming runs from the window, and putting their gates to the analyst."""

import asyncio

from PySide6.QtWidgets import QWidget

from stillroom.core.runs import Answer, Framing, Gate, Run, Visit
from stillroom.modelling.framing import suggest_target
from stillroom.project.records import Dataset
from stillroom.ui.analysis.framing import FramingDialog
from stillroom.ui.analysis.gate import GateDialog, RestartDialog
from stillroom.ui.session import Session


class Runs:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session = session
        self._parent = parent
        self.dialogs: dict[int, GateDialog | RestartDialog] = {}
        """The open gate of each run that waits at one."""

    def propose(
        self,
        dataset: Dataset | None = None,
        target: str | None = None,
        goal: str = "",
        reused: dict[str, str] | None = None,
    ) -> None:
        """Ask the analyst to confirm what is to be predicted, and then start the run."""
        self._session.jobs.start(self._propose(dataset or self._session.dataset, target, goal, reused))

    async def _propose(
        self, dataset: Dataset | None, target: str | None, goal: str, reused: dict[str, str] | None
    ) -> None:
        session = self._session
        if not dataset:
            return
        analyses = await session.feature(lambda workspace: workspace.analyses)
        analyses.check_free(session.chat_id)
        version = session.project.current(dataset)
        dialog = FramingDialog(self._parent, dataset, version, target or suggest_target(version, goal), goal)
        dialog.confirmed.connect(
            lambda framing: session.jobs.start(self._start(framing, reused), f"Predicting {framing.target}")
        )
        dialog.open()
        # While the analyst decides, load all that the run will need.
        analyses.get_ready()
        await analyses.pipelines.opened()
        await session.feature(lambda workspace: workspace.agents)

    async def _start(self, framing: Framing, reused: dict[str, str] | None) -> None:
        session = self._session
        task = session.workspace.analyses.start(session.chat(), framing, self._approve, reused)
        session.show_run(session.project.runs.of(session.chat_id)[-1].id)
        await self._follow(task)

    def resume(self, run: Run) -> None:
        async def carry_on() -> None:
            await self._follow(self._session.workspace.analyses.resume(run, self._approve))

        self._session.jobs.start(carry_on(), f"Predicting {run.framing.target}")

    async def _follow(self, task: "asyncio.Task[Run]") -> None:
        run = await task
        if run.status == "done" and self._session.run_id == run.id:
            self._session.show_run(run.id, "Model")

    async def _approve(self, gate: Gate) -> Answer | None:
        visit = self._session.project.visits[gate.visit]
        dialog = self.dialogs[gate.run] = (
            RestartDialog(self._parent, gate, visit)
            if gate.restart
            else GateDialog(self._session, self._parent, gate, visit, self.explain)
        )
        # Qt may delete a closed dialog before this coroutine has its next turn.
        dialog.finished.connect(lambda _: self.dialogs.pop(gate.run, None))
        return await dialog.answered(lambda closed: closed.answer)

    def raise_gates(self) -> None:
        for dialog in self.dialogs.values():
            dialog.raise_()
            dialog.activateWindow()

    def explain(self, visit: Visit) -> None:
        self._session.show_chat(self._session.project.runs[visit.run].chat)
        self._session.jobs.start(self._session.workspace.chats.explain(visit), "Explaining")
