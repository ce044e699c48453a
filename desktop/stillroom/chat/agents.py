"""The language model at work in a project: replying with tools, reading a request, and writing or running a cell."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

from stillroom.agent.changes import Wishes, read_wishes
from stillroom.agent.consult import Consultant
from stillroom.agent.gateway import Asker, Gateway, Tool
from stillroom.agent.loop import Agent, Question
from stillroom.agent.memory import turns_of
from stillroom.agent.prompts import ledger_facts, table_facts, worked_examples
from stillroom.agent.skills import Skill, routed
from stillroom.agent.tools import TOOLS
from stillroom.chat.outside_tools import OutsideTools
from stillroom.chat.turns import Asked, Show, nobody_to_ask
from stillroom.core.chats import Outcome, Reply, TracedStep, outputs_of
from stillroom.core.doors import Door
from stillroom.core.errors import BadInput
from stillroom.core.policy import forbidden
from stillroom.core.provenance import Provenance
from stillroom.core.runs import STAGES, Cell, Visit
from stillroom.core.settings import Settings
from stillroom.core.studies import NetworkStudy, NetworkTask
from stillroom.core.wording import counted, find_name, shortened
from stillroom.data.lessons import Lessons, lesson_text
from stillroom.data.tables import Tables
from stillroom.data.weights import saying_not_weighted
from stillroom.kernel.process import Kernel
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Lesson
from stillroom.stages.bench import Bench
from stillroom.stages.recovery import are_accepted
from stillroom.studies.roles import roles_in
from stillroom.tables.steps import AnyStep

if TYPE_CHECKING:
    from stillroom.library.documents import Documents
    from stillroom.studies.studies import Studies

ROOM_FOR_TABLES = 2500
"""In characters. Past this, some tables' facts will be cut from the prompt."""
LINES_OF_GOAL = 3


class Agents:
    def __init__(
        self,
        project: Project,
        settings: Callable[[], Settings],
        tables: Tables,
        lessons: Lessons,
        consultant: Consultant,
        documents: Door[Documents],
        studies: Door[Studies],
    ) -> None:
        self._project = project
        self._settings = settings
        self._tables = tables
        self._lessons = lessons
        self.consultant = consultant
        self._documents = documents
        self._studies = studies
        self.outside = OutsideTools()
        self._bench: Bench | None = None

    @property
    def bench(self) -> Bench:
        self._bench = self._bench or Bench(self._project, Kernel(self._settings()), self._tables.rows)
        return self._bench

    async def end_kernel(self) -> None:
        """Another is started when one is next needed."""
        bench, self._bench = self._bench, None
        if bench:
            await bench.kernel.close()

    async def answer(self, asked: Asked, hints: str = "", is_backed: Callable[[Outcome], bool] | None = None) -> Reply:
        """`hints` are the columns and values that the question seems to name.

        What the model's code gives is a suggestion, unless `is_backed` vouches for it or a second try agrees.
        """
        project = self._project
        skills = self.consultant.skills()
        has_tables = bool(asked.context.tables)
        runs = project.runs.of(asked.chat)[-1:] or project.runs.all()[-1:]
        ledger = [visit for run in runs for visit in project.standing_visits(run.id)]
        loadable = ledger if are_accepted(project, ledger) else []
        has_variables = has_tables and bool(loadable)
        of_the_run = [line for run in runs for line in ledger_facts(project, run, ledger, variables=has_variables)]
        taught = self._lessons.applying("measure", "synonym", "fiscal year", "fix")
        # The goal and the summaries come first, so that no number of columns can crowd them out.
        leading = len(ledger) + LINES_OF_GOAL
        facts = [
            *of_the_run[:leading],
            *(f"The analyst taught: {lesson_text(lesson)}" for lesson in taught),
            *self._facts_of_tables(asked),
            *of_the_run[leading:],
        ]
        skill = routed(skills, asked.text) if has_tables else skills["findings" if facts else "conversation"]
        outside, failures = await self.outside.gathered(self._settings().tool_servers)
        tools = self._tools_for(asked, skill, outside)
        if tools and has_tables:
            self.bench.kernel.start_ahead()
        earlier = (await asyncio.to_thread(project.messages.of, asked.chat))[:-1]
        planner = skills["planner"].prompt if asked.turn.plan else ""
        question = Question(asked.text, self._prompts(skill), facts, turns_of(earlier), planner, hints, is_backed)
        if asked.turn.tools is None:
            question.uncued = skill.uncued(asked.text)
        if asked.table and "query" in tools:
            question.table = asked.table.name
            question.examples = worked_examples(asked.table.name, project.current(asked.table))
        gateway = self._gateway(tools, loadable, asked.turn.ask, asked.turn.documents)
        agent = Agent(self.consultant.model_for(skill), gateway, self._settings(), question, asked.show)
        reading = f"I was given {counted(len(taught), 'lesson')} of yours." if taught else ""
        agent.reply = agent.reply.changed(steps=failures, reading=reading)
        reply = await agent.run()
        if asked.table and reply.status == "answered":  # A wrong query would be copied in every later turn.
            self._learn_a_fix(reply.steps, asked.table)
        return saying_not_weighted(project, reply)

    def _facts_of_tables(self, asked: Asked) -> list[str]:
        """In the order in which they were added, so that the prompt seldom changes, unless some will be cut."""
        versions = self._project.current_versions()
        facts = {name: table_facts(name, version) for name, version in versions.items() if name in asked.context.tables}
        names = list(facts)
        if asked.table and sum(len(line) for lines in facts.values() for line in lines) > ROOM_FOR_TABLES:
            names.remove(asked.table.name)
            names.insert(0, asked.table.name)
        return [line for name in names for line in facts[name]]

    def _tools_for(self, asked: Asked, skill: Skill, outside: list[Tool]) -> dict[str, Tool]:
        """The skill's and the user's own, less those that have nothing to work on or were not chosen."""
        context = asked.context
        every = {tool.name: tool for tool in outside} | TOOLS
        offered = list(skill.tools) if context.tables else []
        if skill != self.consultant.skills()["findings"]:
            offered += [tool.name for tool in outside]
        chosen = offered
        if asked.turn.tools is not None:
            chosen = [find_name(name, list(every), "tool") for name in asked.turn.tools]
        is_idle = {
            "ask_documents": not context.documents,
            "search_web": not context.can_search_the_web,
            "network": not context.networks,
            "run_python": "python" in forbidden(),
        }
        return {name: every[name] for name in offered if name in chosen and not is_idle.get(name)}

    def _prompts(self, skill: Skill) -> list[str]:
        return [skill.prompt, self.consultant.skills()[self._settings().persona].prompt]

    def _learn_a_fix(self, calls: list[TracedStep], table: Dataset) -> None:
        for failed, fixed in pairwise(calls):
            if failed.status == "failed" and fixed.outcome and failed.tool == fixed.tool == "query":
                lesson = Lesson(
                    kind="fix",
                    table=table.name,
                    name=shortened(failed.problem, 120),
                    value=shortened(fixed.outcome.code, 240),
                    origin="A query that failed, and the next",
                    read=fixed.outcome.read.joined(Provenance.of_whole([table.version])),
                )
                self._lessons.teach(lesson)

    async def explain(self, text: str, visit: Visit, show: Show) -> Reply:
        skill = self.consultant.skills()["findings"]
        facts = ledger_facts(self._project, self._project.runs[visit.run], [visit])
        question = Question(text, self._prompts(skill), facts)
        gateway = self._gateway({}, [], nobody_to_ask)
        return await Agent(self.consultant.model_for(skill), gateway, self._settings(), question, show).run()

    def _gateway(
        self, tools: dict[str, Tool], ledger: list[Visit], ask: Asker, among: list[str] | None = None
    ) -> Gateway:
        settings = self._settings()
        injected = {}
        if tools:
            injected = {
                "bench": self.bench,
                "ledger": ledger,
                "add_step": self._add_step,
                "read": lambda question: self._documents().answer(question, among)[0],
                "study": self._study,
                "settings": settings,
            }
        return Gateway(tools, injected, ask, lambda: self.bench.is_confined(), settings.gate_seconds)

    def _study(self, table: str, task: NetworkTask, account: str, since: str, until: str) -> Outcome:
        dataset = self._project.dataset(table)
        roles = roles_in(self._project.current(dataset))
        study = NetworkStudy(table=dataset.name, roles=roles, task=task, account=account, since=since, until=until)
        reply = self._studies().run(study)
        return (reply.outcome or Outcome()).changed(text=reply.text)

    def _add_step(self, table: str, step: AnyStep) -> Outcome:
        version = self._project.current(self._tables.add_step(self._project.dataset(table), step))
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
        step = await self._gateway({name: TOOLS[name] for name in names}, visits, ask).call(
            "run_python", {"code": found.get("code", "")}
        )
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
