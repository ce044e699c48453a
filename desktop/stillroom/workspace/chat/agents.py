"""The language model at work in a project: replying with tools, reading a request, and writing or running a cell."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from stillroom.agent.changes import Wishes, read_wishes
from stillroom.agent.consult import Consultant
from stillroom.agent.gateway import Asker, Gateway
from stillroom.agent.memory import turns_of
from stillroom.agent.prompts import ledger_facts, table_facts
from stillroom.agent.skills import Skill, routed
from stillroom.agent.tools import TOOLS
from stillroom.core.chats import Message, Outcome, Reply, Step, outputs_of
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.loading import load
from stillroom.core.policy import forbidden
from stillroom.core.provenance import Provenance
from stillroom.core.runs import STAGES, Cell, Visit
from stillroom.core.studies import NetworkStudy, NetworkTask
from stillroom.core.wording import counted, find_name, shortened
from stillroom.kernel.process import Kernel
from stillroom.project.records import Dataset
from stillroom.stages.bench import Bench
from stillroom.stages.recovery import are_accepted
from stillroom.tables.steps import AnyStep
from stillroom.workspace.chat.turns import Show, Turn, nobody_to_ask
from stillroom.workspace.lessons import lesson_text
from stillroom.workspace.studies import networks

if TYPE_CHECKING:
    from stillroom.agent.loop import Agent
    from stillroom.workspace.workspace import Workspace


class Agents:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace, self._project = workspace, workspace.project
        self.consultant = Consultant(
            lambda name: workspace.providers.get(workspace.settings, name), workspace.providers.release
        )
        self.tools, self._listed = dict(TOOLS), dict[str, list[str]]()

    async def _outside_tools(self) -> tuple[list[str], list[Step]]:
        """Those of the user's script and servers, and a failed step for each server that does not answer."""
        workspace, failed = self._workspace, []
        self.tools |= {tool.name: tool for tool in workspace.own_tools}
        servers = [*((server, None) for server in workspace.settings.tool_servers), *workspace.own_servers]
        for server, in_process in (pair for pair in servers if pair[0].model_dump_json() not in self._listed):
            await load("agent.servers")
            from stillroom.agent.servers import tools_of

            try:
                found = {tool.name: tool for tool in await tools_of(server, in_process) if tool.name not in TOOLS}
                self.tools |= found
                self._listed[server.model_dump_json()] = list(found)
            except StillroomError as error:
                failed.append(Step(tool=server.name, status="failed", problem=str(error)))
        listed = [name for server, _ in servers for name in self._listed.get(server.model_dump_json(), [])]
        return [*(tool.name for tool in workspace.own_tools), *listed], failed

    @cached_property
    def bench(self) -> Bench:
        return Bench(self._project, Kernel(self._workspace.settings), self._workspace.tables.rows)

    async def for_message(
        self,
        chat: int,
        text: str,
        earlier: list[Message],
        meant: Dataset | None,
        turn: Turn,
        show: Show,
        hints: str = "",
    ) -> "Agent":
        project, skills = self._project, self.consultant.skills()
        runs = project.runs.of(chat)[-1:] or project.runs.all()[-1:]
        ledger = [visit for run in runs for visit in project.standing_visits(run.id)]
        datasets = [d for d in project.datasets.all() if project.has_rows(project.versions[d.version])]
        loadable = ledger * are_accepted(project, ledger)
        facts = [
            line for run in runs for line in ledger_facts(project, run, ledger, variables=bool(datasets and loadable))
        ]
        tables = [table_facts(d.name, project.versions[d.version]) for d in datasets]
        if sum(len(line) for lines in tables for line in lines) > 2500:  # Some will be cut, so the likeliest leads.
            tables.sort(
                key=lambda lines: not meant or lines != table_facts(meant.name, project.versions[meant.version])
            )
        # The goal and the summaries come first, so that no number of columns can crowd them out.
        head = len(ledger) + 3 if facts else 0
        taught = list(map(lesson_text, self._workspace.lessons.applying("measure", "synonym", "fiscal year", "fix")))
        facts = (
            facts[:head]
            + [f"The analyst taught: {text}" for text in taught]
            + [line for lines in tables for line in lines]
            + facts[head:]
        )
        skill = routed(skills, text) if datasets else skills["findings" if facts else "conversation"]
        outside, failed = await self._outside_tools()
        offered = [*(skill.tools if datasets else []), *(outside if skill is not skills["findings"] else [])]
        names = offered if turn.tools is None else [find_name(name, list(self.tools), "tool") for name in turn.tools]
        idle = {"ask_documents": not project.documents.ids(), "search_web": not self._workspace.settings.search_address}
        idle["network"] = not any(networks.is_a_network(project.versions[d.version]) for d in datasets)
        idle["run_python"] = "python" in forbidden()
        names = [name for name in offered if name in names and not idle.get(name)]
        if names and datasets:
            self.bench.kernel.start_ahead()
        planner = skills["planner"].prompt * turn.plan
        gateway = self._gateway(names, loadable, turn.ask, turn.documents)
        agent = await self._agent(skill, text, facts, show, gateway, turns_of(earlier), planner, hints)
        agent.reply = agent.reply.changed(
            steps=failed, reading=f"I was given {counted(len(taught), 'lesson')} of yours." if taught else ""
        )
        return agent

    async def for_explaining(self, text: str, visit: Visit, show: Callable[[Reply], None]) -> "Agent":
        facts = ledger_facts(self._project, self._project.runs[visit.run], [visit])
        return await self._agent(
            self.consultant.skills()["findings"], text, facts, show, self._gateway([], [], nobody_to_ask)
        )

    async def _agent(
        self,
        skill: Skill,
        text: str,
        facts: list[str],
        show: Callable[[Reply], None],
        gateway: Gateway,
        earlier: list[tuple[str, str]] | None = None,
        planner: str = "",
        hints: str = "",
    ) -> "Agent":
        await load("agent.loop")
        from stillroom.agent.loop import Agent, Question

        settings = self._workspace.settings
        prompts = [skill.prompt, self.consultant.skills()[settings.persona].prompt]
        question = Question(text, prompts, facts, earlier or [], planner, hints)
        return Agent(self.consultant.model_for(skill), gateway, settings, question, show)

    def _gateway(self, names: list[str], ledger: list[Visit], ask: Asker, among: list[str] | None = None) -> Gateway:
        def read(question: str) -> Reply:
            from stillroom.documents.answers import answer_from

            return answer_from(self._workspace.documents.library(among), question)[0]

        injected = (
            {
                "bench": self.bench,
                "ledger": ledger,
                "add_step": self._add_step,
                "read": read,
                "study": self._study,
                "settings": self._workspace.settings,
            }
            if names
            else {}
        )
        tools = {name: self.tools[name] for name in names}
        return Gateway(tools, injected, ask, lambda: self.bench.is_confined(), self._workspace.settings.gate_seconds)

    def _study(self, table: str, task: NetworkTask, account: str, since: str, until: str) -> Outcome:
        dataset = self._workspace.dataset(table)
        roles = networks.roles_in(self._project.versions[dataset.version])
        study = NetworkStudy(table=dataset.name, roles=roles, task=task, account=account, since=since, until=until)
        reply = networks.study_network(self._workspace, study)
        return (reply.outcome or Outcome()).changed(text=reply.text)

    def _add_step(self, table: str, step: AnyStep) -> Outcome:
        version = self._project.versions[self._workspace.tables.add_step(self._workspace.dataset(table), step).version]
        text = f"Done: {step.title()}. The table has {counted(version.rows, 'row')}."
        return Outcome(text=text, read=Provenance.of_whole([version.id]))

    def _up_to(self, visit: Visit) -> list[Visit]:
        """The visit, after the latest of each stage that it built on."""
        before = [v for v in self._project.visits.of(visit.run) if v.id < visit.id and v.summary]
        latest = {v.stage: v for v in before if STAGES.index(v.stage) < STAGES.index(visit.stage)}
        return [*(latest[stage] for stage in STAGES if stage in latest), visit]

    async def read_wishes(self, visit: Visit, text: str) -> Wishes:
        """The typed changes that a request at this visit's gate comes to."""
        version = self._project.versions[self._project.runs[visit.run].framing.version]
        decisions = [decision for each in self._up_to(visit) for decision in each.decisions]
        return await read_wishes(self.consultant, text, decisions, version.names)

    async def write_cell(self, visit: Visit, request: str, ask: Asker) -> Cell:
        """The stage's skill writes a cell for a request that no decision expresses, or BadInput says that it cannot."""
        cannot = f"Stillroom cannot do this here: “{shortened(request, 120)}”."
        visits = self._up_to(visit)
        names = self.consultant.skills()[visit.stage].tools
        if "run_python" not in names:
            raise BadInput(cannot)
        facts = ledger_facts(self._project, self._project.runs[visit.run], visits, variables=True)
        found = await self.consultant.ask(visit.stage, facts, f"Request: {request}", {"code": {"type": "string"}})
        step = await self._gateway(names, visits, ask).call("run_python", {"code": found.get("code", "")})
        if not step.outcome:
            raise BadInput(f"{cannot} {shortened(step.problem, 200)}")
        outputs = outputs_of(step.outcome)
        cell = Cell(
            visit=visit.id,
            title=shortened(request, 80),
            code=step.outcome.code,
            outputs=outputs,
            author="language model",
        )
        return self._project.cells.add(cell)

    async def run_cell(self, visit: Visit, code: str, cell: Cell | None = None) -> Cell:
        """Run the analyst's code on the stage's variables. An edit of one of Stillroom's cells becomes a new cell."""
        if not visit.summary:
            raise BadInput("This stage has not finished yet.")
        outputs = await self.bench.run(code, self._up_to(visit))
        if cell and cell.author != "stillroom":
            return self._project.cells.update(cell.id, code=code, outputs=outputs, author="analyst")
        title = f"Your version of “{cell.title}”" if cell else "Your cell"
        return self._project.cells.add(Cell(visit=visit.id, title=title, code=code, outputs=outputs, author="analyst"))

    async def close(self) -> None:
        if "bench" in self.__dict__:
            await self.bench.kernel.close()
