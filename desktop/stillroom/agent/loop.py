"""The general agent's graph: plan if asked, then reason and act until there is an answer or a budget is spent."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command

from stillroom.agent.actions import DIALECTS, Action, Dialect, object_of, partial_json
from stillroom.agent.agreement import agree, can_vouch_for
from stillroom.agent.gateway import Gateway
from stillroom.agent.grounding import Evidence, told, values_in
from stillroom.agent.memory import Round, latest, remembered, size_of, within
from stillroom.agent.prompts import as_data, instructions, observation
from stillroom.core.chats import Outcome, Permission, Reply, Subtask, TracedStep
from stillroom.core.english import stems_of
from stillroom.core.errors import StillroomError
from stillroom.core.settings import Settings
from stillroom.core.wording import counted, shortened
from stillroom.inference.interface import LanguageModel, Messages, NoToolCalls, Request, complete
from stillroom.inference.tokens import tokens_in

ERRORS_TO_CHANGE_COURSE, ERRORS_TO_GIVE_UP = 2, 3
MOST_TASKS = 5
CHANGE_COURSE = "That is two errors in a row. Take a different approach."
ANSWER_NOW = "Now answer the question from the results."
CODE_TOOLS = {"query": "run_python", "draw_chart": "run_python", "run_python": "query"}
"""The tools that run the model's own code on the tables, each with the one that gives a second try."""
SECOND_TRY = {
    "run_python": "Use run_python, with two lines: df = tables[{table!r}], then one pandas expression for the result.",
    "query": "Work it out with one call of query. Pick its rows in a WITH clause, then select from that.",
}
SECOND_TRY_TOKENS = 200
"""Code that runs longer has lost its way."""
SUGGESTED = "This is a worked suggestion from the language model."
AGREED = "The language model worked it out twice, and the results agree."

Taken = tuple[Action, TracedStep, str]
"""A call, what came of it, and what the model was told next."""


@dataclass
class Question:
    text: str
    prompts: list[str]
    facts: list[str] = field(default_factory=list)
    """What the model is shown, and may quote. With none, and no tools, there are no figures to get wrong."""
    earlier: list[Round] = field(default_factory=list)
    planner: str = ""
    """The planner's prompt, if a plan is wanted."""
    hints: str = ""
    """They follow the question, so that the prompt's start stays as it was."""
    is_backed: Callable[[Outcome], bool] | None = None
    """Whether a reading that the model had no part in gives this result. It may block."""
    table: str = ""
    """The one that it is likeliest to be about."""
    examples: list[str] = field(default_factory=list)
    """They follow the facts, and back no number."""
    uncued: set[str] = field(default_factory=set)
    """The tools that nothing in the question calls for."""


class State(TypedDict):
    agent: "Agent"


class Agent:
    """One turn. `reply` is always fit to show and to store, also when the turn is cut short."""

    def __init__(
        self,
        model: LanguageModel,
        gateway: Gateway,
        settings: Settings,
        question: Question,
        show: Callable[[Reply], None],
    ) -> None:
        self._model = model
        self._gateway = gateway
        self._settings = settings
        self._question = question
        self._show = show
        self._start = time.monotonic()
        self._action = Action()
        self._taken: list[Taken] = []
        self._room = model.context - min(settings.reply_tokens, model.context // 4)
        self.reply = Reply(status="unsure", text="", engine=model.name)

    async def run(self) -> Reply:
        try:
            await GRAPH.ainvoke({"agent": self}, {"recursion_limit": 2 * self._settings.max_steps + 10})
        finally:
            self._update()
        return self.reply

    @property
    def _dialect(self) -> Dialect:
        mode = self._model.mode if self._settings.mode == "auto" else self._settings.mode
        return DIALECTS[mode if self._gateway.tools else "text"](self._gateway.tools)

    def _update(self, **changes: Any) -> None:
        self.reply = self.reply.changed(seconds=time.monotonic() - self._start, **changes)
        self._show(self.reply)

    def _say_doing(self, doing: str) -> None:
        """It stands under the reply until the next update, and is never stored."""
        self._show(self.reply.changed(reading=doing))

    def _asked(self, task: str = "") -> str:
        question = self._question
        return "\n".join(filter(None, [question.text, task, question.hints and as_data(question.hints)]))

    async def _request(self, asked: str, taken: list[Taken], may_act: bool = True) -> Request:
        dialect = self._dialect
        room = self._room - tokens_in(str(dialect.request([]).tools))
        messages = await within(self._model, room, lambda allowed: self._messages(asked, taken, allowed))
        return dialect.request(messages, may_act).changed(saved=[1])

    def _messages(self, asked: str, taken: list[Taken], room: int) -> Messages:
        question = self._question
        dialect = self._dialect
        facts = [*question.facts, *question.examples]
        system = instructions(*question.prompts, dialect.instructions(), facts=facts, room=room * 2 // 5)
        head = [{"role": "system", "content": system}, *remembered(question.earlier, room // 5, dialect.said)]
        head.append({"role": "user", "content": asked})
        most = (room - size_of(head)) // 3  # Two results fit, with their calls.
        exchanges = []
        for number, (action, step, advice) in enumerate(taken):
            exchange = dialect.exchange if step.outcome else dialect.failure
            exchanges.append(exchange(number, action, f"{observation(step, most)}\n{advice}".strip()))
        return head + latest(exchanges, room - size_of(head))

    async def plan(self) -> str:
        self._update()
        if self._question.planner and self._gateway.tools:
            steps = {"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": MOST_TASKS}
            asked = f'{self._question.planner}Reply in JSON: {{"steps": [...]}}\nQuestion: {self._question.text}'
            self._say_doing("Planning the steps…")
            request = (await self._request(asked, [])).changed(shape=object_of({"steps": steps}), tools=[])
            found = partial_json(await complete(self._model, request)).get("steps")
            known = Evidence([], [*self._question.facts, self._question.text])
            texts = [known.ground(shortened(str(text), 120)).text for text in found] if isinstance(found, list) else []
            self._update(plan=[Subtask(text=text) for text in texts if text][:MOST_TASKS])
        return "reason"

    async def reason(self) -> str:
        may_act = all(advice != ANSWER_NOW for _, _, advice in self._taken)
        tasks = "".join(f"\n{number}. {task.text}" for number, task in enumerate(self.reply.plan, 1))
        asked = self._asked(tasks and f"Take these steps in order, with one tool call each:{tasks}")
        dialect = self._dialect
        evidence = Evidence(self.reply.steps, self._question.facts)
        self._say_doing("Reading the result…" if self._taken else "Reading the question…")
        # Python is the different approach, once SQL keeps failing.
        is_stuck = any(advice == CHANGE_COURSE for _, _, advice in self._taken)
        uncued = self._question.uncued - ({"run_python"} if is_stuck else set())
        request = dialect.without(await self._request(asked, self._taken, may_act), uncued)
        if self._question.hints and not self._taken:  # Left free, a small model makes the figure up and never looks.
            request = dialect.acting(request)
        try:
            self._action = await self._written(request, lambda answer: self._tell(answer, evidence, finished=False))
        except NoToolCalls:
            if self._settings.mode != "auto":
                raise
            self._model.mode = "text"
            return "reason"
        if not self._action.tool:
            self._finish(self._action.answer, evidence)
            return "confirm"
        return "act" if may_act else self._give_up("out of steps", f"I ran out of steps after {len(self._taken)}.")

    async def _written(self, request: Request, tell: Callable[[str], object]) -> Action:
        dialect = self._dialect
        text = ""
        call = None
        async with aclosing(self._model.stream(request)) as pieces:
            async for piece in pieces:
                if isinstance(piece, str):
                    text += piece
                else:
                    call = call or piece
                tell(dialect.read(text).answer)
                if text.strip():
                    self._say_doing(f"Writing: {counted(len(text.split()), 'word')} so far…")
        return dialect.read(text, call)

    async def confirm(self) -> str:
        """A result of the model's own code is stated only if another try, which has not seen it, gives the same."""
        reply = self.reply
        used = {link.step for link in reply.links} | {
            n for n, s in enumerate(reply.steps) if s.outcome == reply.outcome
        }
        coded = [s for n, s in enumerate(reply.steps) if n in used and s.outcome and s.tool in CODE_TOOLS]
        if not coded:
            return END
        self._update(status="unsure", reading=f"{SUGGESTED} {reply.reading}".strip())
        # One more try can vouch for one result, and only for all of the reply.
        if reply.status != "answered" or len(coded) > 1 or not (first := coded[0].outcome):
            return END
        is_backed = self._question.is_backed
        if is_backed is not None and await asyncio.to_thread(is_backed, first):
            self._update(status="answered", reading=reply.reading)
        elif can_vouch_for(reply, first) and (second := await self._second_try(CODE_TOOLS[coded[0].tool])):
            steps = [*reply.steps, second]
            if second.outcome and agree(first, second.outcome):
                self._update(status="answered", reading=f"{AGREED} {reply.reading}".strip(), steps=steps)
            else:
                ending = "gave another result" if second.outcome else "failed"
                self._update(reading=f"{self.reply.reading} A second try {ending}.", steps=steps)
        return END

    async def _second_try(self, tool: str) -> TracedStep | None:
        """Its prompt starts as the first did, so that only the question is read again. It asks for no approval."""
        gateway = replace(self._gateway, ask=_refuse)
        dialect = self._dialect
        with suppress(StillroomError):  # The first result stands as a suggestion.
            if tool == "run_python" and not (tool in gateway.tools and await gateway.is_confined()):
                tool = "query"
            if tool in gateway.tools:
                self._say_doing("Working it out a second way…")
                request = dialect.acting(
                    await self._request(self._asked(SECOND_TRY[tool].format(table=self._question.table)), []), tool
                )
                action = await self._written(request.changed(most_tokens=SECOND_TRY_TOKENS), lambda _: None)
                return await gateway.call(tool, action.arguments) if action.tool == tool else None
        return None

    async def act(self) -> str:
        action = self._action
        self._update(text="", links=[])
        same = [step for _, step, _ in self._taken if (step.tool, step.arguments) == (action.tool, action.arguments)]
        if same:
            problem = f"That call was already made. {same[0].problem}".strip()
            step = TracedStep(tool=action.tool, arguments=action.arguments, status="failed", problem=problem)
        else:
            step = await self._gateway.call(action.tool, action.arguments, action.confident)
        steps = [*self.reply.steps, step]
        done = sum(each.status == "done" for each in steps)
        self._update(steps=steps, plan=[task.changed(done=n < done) for n, task in enumerate(self.reply.plan)])
        in_a_row = next((n for n, each in enumerate(reversed(steps)) if each.status == "done"), len(steps))
        if step.status == "refused":
            return self._give_up("refused", f"I stopped at a step that needs your approval. {step.problem}")
        if in_a_row >= ERRORS_TO_GIVE_UP or len(steps) - done >= self._settings.max_tool_errors:
            tried = counted(len(steps) - done, "attempt")
            return self._give_up(
                "errors", f"I stopped after {tried} that failed. The last: {shortened(step.problem, 300)}"
            )
        advice = CHANGE_COURSE if in_a_row >= ERRORS_TO_CHANGE_COURSE else ""
        is_going_round = bool(same and same[0].outcome)
        is_the_last = is_going_round or len(self._taken) + 1 == self._settings.max_steps
        self._taken.append((action, step, ANSWER_NOW if is_the_last else advice))
        return "reason"

    def _tell(self, answer: str, evidence: Evidence, finished: bool) -> int:
        """Shows the sentences that hold, and returns how many did not."""
        if not (self._question.facts or self._gateway.tools):
            self._update(text=answer)
            return 0
        grounded = evidence.ground(answer, finished)
        if grounded.text != self.reply.text:
            self._update(text=grounded.text, links=grounded.links)
        return grounded.left_out

    def _finish(self, answer: str, evidence: Evidence) -> None:
        left_out = self._tell(answer, evidence, finished=True)
        steps = self.reply.steps
        # The table and the chart are those of the outcome that the text draws on most.
        cited = Counter(link.step for link in self.reply.links)
        shown = max((n for n, s in enumerate(steps) if s.outcome), key=lambda n: (cited[n], n), default=None)
        outcome = None if shown is None else steps[shown].outcome
        if outcome and left_out and not cited[shown]:
            self._tell(f"{self.reply.text} {told(outcome)}".strip(), evidence, finished=True)
        is_sound = bool(outcome or self.reply.links or not self._question.facts) and not left_out
        self._update(
            status="answered" if is_sound and self.reply.text else "unsure",
            text=self.reply.text
            or (told(outcome) if outcome else "I have no answer whose figures I can stand behind."),
            reading=(
                (f"Left out: {counted(left_out, 'sentence')} that the results do not back. " if left_out else "")
                + self.reply.reading
            ).strip(),
            outcome=outcome,
            citations=list(
                dict.fromkeys(
                    c
                    for n, s in enumerate(steps)
                    if s.outcome
                    for c in s.outcome.citations
                    if self._is_used(n, c.quote)
                )
            ),
        )

    def _is_used(self, step: int, quote: str) -> bool:
        """Whether the reply draws on the quote, or a later step uses one of its numbers."""
        later = " ".join(str(each.arguments) for each in self.reply.steps[step + 1 :])
        return len(stems_of(quote) & stems_of(self.reply.text)) > 2 or bool(
            set(values_in(quote)) & set(values_in(f"{later} {self.reply.text}"))
        )

    def _give_up(self, ending: str, text: str) -> str:
        outcome = next((step.outcome for step in reversed(self.reply.steps) if step.outcome), None)
        found = " The last result that I got is below, and may not answer the question." if outcome else ""
        self._update(ending=ending, text=text + found, links=[], outcome=outcome)
        return END


async def _refuse(permission: Permission) -> bool:
    return False


def _graph() -> Any:
    def node(method: Callable[[Agent], Awaitable[str]]) -> Any:
        async def step(state: State) -> Any:
            return Command(goto=await method(state["agent"]))

        return step

    graph = StateGraph(State)
    for method in (Agent.plan, Agent.reason, Agent.act, Agent.confirm):  # Each returns the name of the next.
        graph.add_node(method.__name__, node(method))
    return graph.add_edge(START, "plan").compile()


GRAPH = _graph()
