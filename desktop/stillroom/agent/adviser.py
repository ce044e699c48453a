"""The language model's part in a run. It works beside the playbook, and no stage or gate waits for it.

The debate and the review are not put to a local model. It picks the same two candidates for any table, and its
remarks repeat the findings or misread them.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, get_args

from stillroom.agent.actions import object_of
from stillroom.agent.consult import Consultant
from stillroom.agent.grounding import Evidence
from stillroom.agent.orchestrator import may_return
from stillroom.agent.prompts import ledger_facts, table_facts
from stillroom.agent.quoting import with_names_quoted
from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.facts import FeatureFacts, PrepareFacts
from stillroom.core.runs import STAGE_NAMES, Case, Move, Remark, Visit
from stillroom.core.wording import counted, shortened
from stillroom.project.project import Project
from stillroom.stages.history import History
from stillroom.stages.modelling import SPECIALISTS
from stillroom.tables.expressions import check_expression
from stillroom.tables.records import NUMERIC
from stillroom.tables.sql import name_sql

MOST_IDEAS = 5
MOST_PAIRS = 3
SIGNS = {"/": "{} / nullif({}, 0)", "*": "CAST({} AS DOUBLE) * {}", "-": "{} - {}"}
MOST_COLUMNS = 40
TEXT = {"type": "string"}
RETURNS = {
    "features": {"features": Move(stage="features", focus="widen")},
    "modelling": {"features": Move(stage="features", focus="widen"), "tune": Move(stage="modelling", focus="tune")},
}


class Adviser:
    def __init__(self, project: Project, run: int, consultant: Consultant) -> None:
        self._project = project
        self._run = run
        self._consultant = consultant
        self._tasks: dict[str, asyncio.Task[None]] = {}

    def after(self, visit: Visit) -> None:
        """Start on whatever this stage's results make possible."""
        run = self._project.runs[self._run]
        if visit.stage == "preprocessing" and not run.ideas:
            self._begin("ideas", lambda: self._ideas(list(visit.facts_as(PrepareFacts).roles)))
        if visit.stage in ("exploration", "features") and len(run.cases) < len(SPECIALISTS):
            self._begin("cases", self._cases)
        if visit.stage in RETURNS and not any(remark.by_model for remark in visit.remarks):
            self._begin(f"review {visit.id}", lambda: self._review(visit))

    async def rest(self) -> None:
        """Drop what is unfinished."""
        tasks = list(self._tasks.values())
        self._tasks = {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def make_way(self) -> None:
        """Fitting models needs every core, and on a laptop the language model's memory too."""
        await self.rest()
        await self._consultant.release()

    def _begin(self, name: str, work: Callable[[], Awaitable[None]]) -> None:
        async def quietly() -> None:
            with suppress(StillroomError):  # The run is whole without it.
                await work()

        if name not in self._tasks:
            self._tasks[name] = asyncio.ensure_future(quietly())

    def _ledger(self) -> list[str]:
        return ledger_facts(self._project, self._project.runs[self._run], self._project.standing_visits(self._run))

    async def _ideas(self, columns: list[str]) -> None:
        project = self._project
        run = self._project.runs[self._run]
        facts = ledger_facts(project, run, []) + table_facts(
            run.framing.table, project.versions[run.framing.version], columns[:MOST_COLUMNS]
        )
        version = project.versions[run.framing.version]
        numbers = [name for name in columns[:MOST_COLUMNS] if version.column(name).type in NUMERIC]
        is_bound = self._consultant.is_left_to_the_laptop("ideas")
        ideas = []
        for text in await (self._pairs(facts, numbers) if is_bound else self._formulas(facts)):
            with suppress(BadInput):  # The target, and columns that were left out, are not among `columns`.
                formula = check_expression(with_names_quoted(text, columns), columns)
                is_bare_column = formula.sql[2:-2] in columns
                if formula.columns and not is_bare_column:
                    ideas.append(formula.sql[1:-1])
        project.runs.update(run.id, ideas=list(dict.fromkeys(ideas)))
        last = project.visits.of(run.id)[-1]
        if ideas and isinstance(last.facts, FeatureFacts) and not last.facts.proposed:
            text = f"The language model has since proposed {counted(len(set(ideas)), 'formula')}, not yet tried."
            self._remark(last, [text], RETURNS["features"]["features"])

    async def _formulas(self, facts: list[str]) -> list[str]:
        shape = {"formulas": {"type": "array", "items": TEXT, "maxItems": MOST_IDEAS}}
        found = await self._consultant.ask("ideas", facts, "Propose formulas.", shape)
        return _texts(found.get("formulas"))[:MOST_IDEAS]

    async def _pairs(self, facts: list[str], numbers: list[str]) -> list[str]:
        """Left free, a local model divides each column by a round number. So it picks two columns and a sign."""
        if len(numbers) < 2:
            return []
        pair = object_of({"left": {"enum": numbers}, "sign": {"enum": list(SIGNS)}, "right": {"enum": numbers}})
        shape = {"formulas": {"type": "array", "items": {"anyOf": [pair]}, "maxItems": MOST_PAIRS}}
        found = await self._consultant.ask("ideas", facts, "Propose formulas.", shape)
        return [
            SIGNS[each["sign"]].format(name_sql(each["left"]), name_sql(each["right"]))
            for each in found.get("formulas", [])
            if each.get("right") not in (None, each.get("left"))
        ]

    async def _cases(self) -> None:
        for specialist, kinds in SPECIALISTS.items():
            is_made = any(case.specialist == specialist for case in self._project.runs[self._run].cases)
            if is_made or self._consultant.is_left_to_the_laptop(specialist):
                continue
            levels = list(get_args(Case.model_fields["flexibility"].annotation))
            shape = {"kind": {"enum": kinds}, "flexibility": {"enum": levels}, "case": TEXT}
            facts = self._ledger()
            found = await self._consultant.ask(specialist, facts, "Put forward your candidate.", shape)
            if found.get("kind") in kinds and found.get("flexibility") in levels:
                argument = Evidence([], facts).ground(shortened(str(found.get("case", "")), 300)).text
                case = Case(
                    specialist=specialist, kind=found["kind"], flexibility=found["flexibility"], argument=argument
                )
                self._project.runs.update(self._run, cases=[*self._project.runs[self._run].cases, case])

    async def _review(self, visit: Visit) -> None:
        if self._consultant.is_left_to_the_laptop("reviewer"):
            return
        facts = self._ledger()
        returns = RETURNS[visit.stage]
        shape = {"remarks": {"type": "array", "items": TEXT, "maxItems": 2}, "go_back": {"enum": ["no", *returns]}}
        found = await self._consultant.ask("reviewer", facts, f"Review the stage {STAGE_NAMES[visit.stage]}.", shape)
        texts = [Evidence([], facts).ground(shortened(text, 300)).text for text in _texts(found.get("remarks"))[:2]]
        new = [text for text in texts if text and not any(text in fact for fact in facts)]
        self._remark(visit, list(dict.fromkeys(new)), returns.get(str(found.get("go_back"))))

    def _remark(self, visit: Visit, texts: list[str], back: Move | None) -> None:
        project = self._project
        if texts and (visit := project.visits[visit.id]).status == "waiting":
            if back and not may_return(back, History(project, project.runs[self._run])):
                back = None
            remarks = [Remark(text=text, by_model=True) for text in texts]
            remarks[-1] = remarks[-1].changed(back=back and back.changed(why="As the language model proposed."))
            project.visits.update(visit.id, remarks=[*visit.remarks, *remarks])


def _texts(found: Any) -> list[str]:
    return [item for item in found if isinstance(item, str)] if isinstance(found, list) else []
