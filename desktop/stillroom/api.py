"""Stillroom for scripts and notebooks: the workspace that the window uses, with calls that wait for their result."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from stillroom.chat.turns import Turn
from stillroom.core.chats import Permission, Reply
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.progress import Progress
from stillroom.core.recipes import Refresh
from stillroom.core.runs import Answer, Gate, Result
from stillroom.core.settings import ToolServer, load_settings
from stillroom.core.statistics import Findings, OptionValue
from stillroom.core.tiles import Tile
from stillroom.modelling.framing import frame
from stillroom.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from stillroom.reports.reports import Reports
    from stillroom.routines.refreshing import Repeats, SameDates

T = TypeVar("T")


class Project:
    """Open a project file, or make it. Keywords are settings, such as model="none". Close it, or use `with`."""

    def __init__(self, path: str | Path, **settings: Any) -> None:
        self.workspace = Workspace(Path(path), create=True, settings=load_settings(**settings))
        # A loop of its own, as a notebook's is already running.
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def _wait(self, work: Callable[[], Awaitable[T]]) -> T:
        async def working() -> T:
            return await work()

        future = asyncio.run_coroutine_threadsafe(working(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()

    def add(self, *paths: str | Path, password: str | None = None) -> list[str]:
        """Add files, and return the names of what they gave. If one is bad, the rest go in and BadInput is raised."""
        added = self.workspace.add(list(map(Path, paths)), password=password)
        self.workspace.documents.embed(Progress())
        if added.problems:
            raise BadInput("\n".join(map(str, added.problems)))
        return [*(table.name for table in added.tables), *(document.name for document in added.documents)]

    def replace(
        self,
        path: str | Path,
        table: str | None = None,
        append: bool = False,
        repeats: "Repeats" = "ask",
        partial: bool = False,
        same_dates: "SameDates" = "ask",
    ) -> Refresh:
        """Take next month's file, and refresh all that was made from the old one."""
        return self.workspace.refreshing.replace(Path(path), table, append, repeats, partial, same_dates=same_dates)

    def ask(
        self,
        question: str,
        chat: str | None = None,
        approve: Callable[[Permission], bool] | None = None,
        agent: bool = False,
        pin: bool = False,
    ) -> Reply:
        """Answer a question. A step that needs approval is refused, unless `approve` allows it.
        With `pin`, an answer also becomes a tile of the report."""

        async def asker(permission: Permission) -> bool:
            return bool(approve and approve(permission))

        chats = self.workspace.chats
        id = chats.open(chat).id
        reply = self._wait(lambda: chats.send(id, question, Turn(ask=asker, agent=agent)))
        if not isinstance(reply, Reply):
            return Reply(status="unsure", text="That asks for a model. Call analyze.")
        if pin:
            self.workspace.reports.pin_answer_of(id)
        return reply

    def query(self, line: str) -> Reply:
        """Run a line of the query notation. A wrong one gets an unanswerable reply that says where it is wrong."""
        return self.workspace.questions.reply_to(line)

    def stats(
        self,
        analysis: str,
        table: str | None = None,
        options: dict[str, OptionValue] | None = None,
        where: str = "",
        weight: str | None = None,
        pin: bool = False,
        out: str | Path | None = None,
        **slots: str | Sequence[str],
    ) -> Findings:
        """Run an analysis of the Statistics menu, as in stats("t-test", outcome="fee", by="plan").
        The weight is the catalogue's, unless another is named. With "", the rows are not weighted."""
        from stillroom.studies.typed_variables import first_named

        workspace = self.workspace
        typed = {slot: [names] if isinstance(names, str) else names for slot, names in slots.items()}
        dataset = workspace.dataset(table, having=first_named(typed))
        study = workspace.statistics.study(analysis, dataset.name, typed, options, where, weight)
        reply = workspace.statistics.run(study)
        assert reply.outcome and reply.outcome.findings
        if out:
            self.report.export_findings(reply, Path(out))
        if pin:
            self.report.pin_study(study)
        return reply.outcome.findings

    def weight_by(self, column: str | None, table: str | None = None) -> None:
        """Weight every answer from the table by this column from now on. With None, each row counts once again."""
        dataset = self.workspace.dataset(table, having=column) if column else self.workspace.dataset(table)
        self.workspace.catalogues.set_weight(dataset.name, column or "")

    @property
    def report(self) -> "Reports":
        """The report's tiles, period and slicers."""
        return self.workspace.reports

    def pin(self, line: str, title: str = "") -> Tile:
        """Make a line of the query notation a tile of the report. A wrong one raises BadInput."""
        return self.report.pin_view(self.workspace.views.view_of(line), title)

    def export(self, path: str | Path) -> list[Path]:
        """Write the report, worked out from the tables as they are now, in the format that the name ends with."""
        return self.report.export(Path(path))

    def analyze(self, target: str, table: str | None = None, seconds: float = 60) -> Result:
        """Build a model in five stages, each approved as suggested."""

        async def approver(gate: Gate) -> Answer:
            return Answer(action="stop" if gate.restart else "approve")

        workspace = self.workspace
        dataset = self.workspace.dataset(table, having=target)
        framing = frame(dataset, workspace.project.current(dataset), target, seconds=seconds)
        run = self._wait(
            lambda: workspace.analyses.start(workspace.chats.open(f"Predict {framing.target}").id, framing, approver)
        )
        if run.status != "done":
            raise StillroomError(run.message)
        return workspace.project.models.of(run.id)[-1].result

    def predict(self, path: str | Path) -> "pd.DataFrame":
        """The file's rows, with the latest model's predictions beside them."""
        from stillroom.analysis.columns import load_table

        if not (models := self.workspace.project.models.all()):
            raise BadInput("There is no model yet. Build one with analyze.")
        return load_table(self._wait(lambda: self.workspace.predictions.score(models[-1], Path(path))).rows)

    def register_tool(self, function: Callable[..., Any], safe: bool = False) -> None:
        """Offer a function to the language model, which learns how to call it from its hints and docstring.
        Unless it is `safe`, each call needs approval."""
        from stillroom.agent.gateway import Tool

        self.workspace.agents.outside.of_the_script.append(Tool(function, "reads" if safe else "leaves"))

    def register_server(self, name: str, server: Any) -> None:
        """Offer an MCP server that runs in this process. Each call of its tools needs approval."""
        self.workspace.agents.outside.servers_in_process.append(
            (ToolServer(name=name, address="in this process"), server)
        )

    def close(self) -> None:
        self._wait(self.workspace.close)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
