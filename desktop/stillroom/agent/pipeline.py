"""The graph: orchestrator, stage, review, gate, and round again.

Records are the truth. The state holds only ids, and each node can run twice without doing its work twice.
"""

from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from stillroom.agent.adviser import Adviser
from stillroom.agent.approval import answered_in_time, reason_to_ask
from stillroom.agent.checkpoints import ProjectSaver
from stillroom.agent.orchestrator import next_move, restart_proposal
from stillroom.agent.review import review
from stillroom.core.runs import STAGE_NAMES, STAGES, Answer, Approval, Approver, Gate, Move, Visit
from stillroom.core.settings import Settings
from stillroom.core.signature import now, user_name
from stillroom.project.project import Project
from stillroom.stages.history import History
from stillroom.stages.runner import StageRunner

VERDICTS = {"approve": "approved", "modify": "modified", "redo": "rejected", "stop": "rejected"}


class State(TypedDict, total=False):
    visit: int
    """0 once there is nowhere left to go."""
    answer: dict[str, Any]


class Pipeline:
    def __init__(self, project: Project, run: int, runner: StageRunner, settings: Settings, adviser: Adviser) -> None:
        self._project = project
        self._run = run
        self._runner = runner
        self._settings = settings
        self._adviser = adviser
        graph = StateGraph(State)
        for node in (self.orchestrator, self.stage, self.review, self.gate, self.settle):
            graph.add_node(node.__name__, node)
        graph.add_edge(START, "orchestrator")
        graph.add_conditional_edges("orchestrator", lambda state: "stage" if state["visit"] else END)
        graph.add_edge("stage", "review")
        graph.add_conditional_edges("review", lambda state: "gate" if self._question(state["visit"]) else END)
        graph.add_edge("gate", "settle")
        graph.add_conditional_edges(
            "settle", lambda state: END if state["answer"]["action"] == "stop" else "orchestrator"
        )
        self._graph = graph.compile(checkpointer=ProjectSaver(project.database))

    async def drive(self, approver: Approver) -> bool:
        """Start or resume. Returns whether the graph reached its end; if not, it is parked at a gate."""
        config: Any = {"configurable": {"thread_id": f"run-{self._run}"}, "recursion_limit": 100}
        state = await self._graph.aget_state(config)
        given: Any = None if state.next else {"visit": 0}
        while True:
            found = await self._graph.ainvoke(given, config, durability="sync")
            if "__interrupt__" not in found:
                return True
            gate = Gate.model_validate(found["__interrupt__"][0].value)
            self._adviser.after(self._project.visits[gate.visit])
            answer = await answered_in_time(approver(gate), self._settings.gate_seconds)
            if answer is None:
                return False
            given = Command(resume=answer.model_dump())

    def _history(self) -> History:
        return History(self._project, self._project.runs[self._run])

    async def orchestrator(self, state: State) -> State:
        project = self._project
        history = self._history()
        visits = project.visits.of(self._run)
        if visits and visits[-1].status in ("running", "waiting"):
            return {"visit": visits[-1].id}
        approvals = project.approvals.of(history.visits[-1].id) if history.visits else []
        answer = approvals[0].answer if approvals else Answer(action="approve")
        move = answer.to or _earlier_stage(answer, history) or next_move(history, self._settings, answer.go_back)
        if not move:
            return {"visit": 0}
        with project.transaction():
            for visit in visits:
                if visit.stands and STAGES.index(visit.stage) >= STAGES.index(move.stage):
                    project.visits.update(visit.id, status="outdated")
            return {"visit": project.visits.add(Visit(run=self._run, move=move)).id}

    async def stage(self, state: State) -> State:
        if (visit := self._project.visits[state["visit"]]).status == "running":
            if visit.stage in STAGES[-2:]:
                await self._adviser.make_way()
            await self._runner.run(visit)
        return {}

    async def review(self, state: State) -> State:
        if remarks := review(self._project.visits[state["visit"]], self._history()):
            self._project.visits.update(state["visit"], remarks=remarks)
        return {}

    def _question(self, visit_id: int) -> Gate | None:
        visit = self._project.visits[visit_id]
        history = self._history()
        move = next_move(history, self._settings)
        restart = "" if move else restart_proposal(history)[0]
        gate = Gate(run=self._run, visit=visit.id, back=move if move and move.focus else None, restart=restart)
        return gate if reason_to_ask("starts a stage" if move or restart else "reads") else None

    async def gate(self, state: State) -> State:
        question = self._question(state["visit"])
        return {"answer": interrupt(question and question.model_dump())}

    async def settle(self, state: State) -> State:
        project = self._project
        answer = Answer.model_validate(state["answer"])
        visit = project.visits[state["visit"]]
        run = project.runs[self._run]
        if project.approvals.of(visit.id):
            return {}
        with project.transaction():
            project.approvals.add(Approval(visit=visit.id, answer=answer, who=user_name(), at=now()))
            if visit.stage != STAGES[-1]:
                project.visits.update(visit.id, status=VERDICTS[answer.action])
                project.log(f"{STAGE_NAMES[visit.stage]} was {VERDICTS[answer.action]}")
                project.runs.update(run.id, choices=_choices_after(answer, visit, run.choices))
            elif answer.action == "approve":
                project.log("The analysis was started again")
                project.runs.update(
                    run.id, choices=run.choices | restart_proposal(self._history())[1], first_visit=visit.id + 1
                )
        return {}


def _choices_after(answer: Answer, visit: Visit, choices: dict[str, str]) -> dict[str, str]:
    """The analyst's choices once this answer is given. Rejecting a stage also undoes their changes to it."""
    if answer.action == "modify":
        return choices | answer.changes
    if VERDICTS[answer.action] == "rejected":
        return {key: value for key, value in choices.items() if not key.startswith(f"{visit.stage}:")}
    return choices


def _earlier_stage(answer: Answer, history: History) -> Move | None:
    """A return to the approved stage that a change asked for in words belongs to, if there is one."""
    stage = next((stage for stage in STAGES if any(key.startswith(f"{stage}:") for key in answer.changes)), None)
    if not stage or stage == history.visits[-1].stage:
        return None
    return Move(stage=stage, why="Again, with your changes.", changed_by_analyst=True)
