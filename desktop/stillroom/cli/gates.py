"""A run in the terminal: its progress, its gates and its report."""

import asyncio
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from stillroom.cli.terminal import say
from stillroom.core.chats import Permission
from stillroom.core.events import Event, Saved
from stillroom.core.facts import PrepareFacts
from stillroom.core.runs import STAGE_NAMES, Answer, Cell, Gate, Run, Visit
from stillroom.project.project import Project


class Narrator:
    def __init__(self) -> None:
        self._seen: set[tuple[type, int]] = set()

    def __call__(self, event: Event) -> None:
        if not isinstance(event, Saved) or (key := (type(event.record), event.record.id)) in self._seen:
            return
        self._seen.add(key)
        if isinstance(event.record, Visit):
            say(f"{STAGE_NAMES[event.record.stage]}. {event.record.move.why}".strip(), aside=True)
        elif isinstance(event.record, Cell):
            say(f"  {event.record.title}", aside=True)


async def ask_permission(permission: Permission) -> bool:
    say(f"\n{permission.what}. {permission.why}\n{permission.code}", aside=True)
    try:
        return await _choose("Allow it? [y]es, [n]o", "yn") == "y"
    except EOFError:
        return False


def approver_for(project: Project, yes: bool) -> Callable[[Gate], Awaitable[Answer | None]]:
    async def approver(gate: Gate) -> Answer | None:
        if yes:
            return Answer(action="stop" if gate.restart else "approve")
        try:
            return await _interview(project.visits[gate.visit], gate) if sys.stdin.isatty() else None
        except EOFError:
            return None

    return approver


async def _interview(visit: Visit, gate: Gate) -> Answer | None:
    _print_visit(visit, aside=True)
    if gate.restart:
        return Answer(
            action="approve" if await _choose(f"{gate.restart}\nStart again? [y]es, [n]o", "yn") == "y" else "stop"
        )
    for number, decision in enumerate(visit.decisions, 1):
        say(f"  {number:>2}. {decision.what}: {decision.options[decision.value]}. {decision.why}", aside=True)
    changes: dict[str, str] = {}
    numbers = [str(number) for number in range(1, len(visit.decisions) + 1)]
    while True:
        forward = "[m]odify with these changes" if changes else "[a]pprove"
        choice = await _choose(
            f"{forward}, a decision's number to change it, [r]eject, [l]ater", [forward[1], "r", "l", *numbers]
        )
        if choice in numbers:
            decision = visit.decisions[int(choice) - 1]
            options = {str(number): value for number, value in enumerate(decision.options, 1)}
            menu = ", ".join(f"[{number}] {decision.options[value]}" for number, value in options.items())
            changes[decision.key] = options[await _choose(menu, list(options))]
        elif choice == "r":
            return Answer(action="redo" if await _choose("It is undone. [r]edo it, or [s]top", "rs") == "r" else "stop")
        elif choice == "l":
            return None
        elif changes:
            return Answer(action="modify", changes=changes)
        else:
            question = gate.back and f"Go back to {STAGE_NAMES[gate.back.stage]}? {gate.back.why} [y]es, [n]o"
            return Answer(action="approve", go_back=not question or await _choose(question, "yn") == "y")


async def _choose(question: str, answers: str | list[str]) -> str:
    loop = asyncio.get_running_loop()
    while True:
        say(f"{question}: ", aside=True, end="")
        typed: asyncio.Queue[bytes] = asyncio.Queue()
        # A daemon, and unbuffered, so that a gate that times out does not leave the command waiting for a line.
        threading.Thread(
            target=lambda typed=typed: loop.call_soon_threadsafe(typed.put_nowait, os.read(sys.stdin.fileno(), 200)),
            daemon=True,
        ).start()
        if not (line := await typed.get()):
            raise EOFError
        word = line.decode(errors="replace").strip().lower()
        if word in list(answers):
            return word
        initial = word[:1]
        if initial.isalpha() and initial in answers:
            return initial


def _print_visit(visit: Visit, aside: bool = False) -> None:
    say(f"\n{STAGE_NAMES[visit.stage]}: {visit.summary}", aside)
    for finding in (*visit.findings, *visit.remarks):
        say(f"  {'!' if finding.tone == 'warning' else '-'} {finding.text}", aside)
    for case in visit.cases:
        say(f"  - The case for {case.specialist}: {case.candidate}, {case.score}. {case.argument}".rstrip(), aside)


def print_report(project: Project, run: Run) -> None:
    if run.framing.goal:
        say(f"Goal: {run.framing.goal}")
    for visit in project.standing_visits(run.id):
        _print_visit(visit)
    if run.status != "done":
        say(f"\n{run.message} Carry on with --resume.")


def report_of(project: Project, run: Run) -> dict[str, Any]:
    visits = project.standing_visits(run.id)
    models = project.models.of(run.id)
    result = models[-1].result.model_dump() if models else {}
    prepared = visits[0].facts_as(PrepareFacts) if visits else PrepareFacts()
    return {
        "status": "done" if run.status == "done" else "parked",
        "problem": run.framing.problem,
        "metric": run.framing.measure,
        "goal": run.framing.goal,
        **{key: result.get(key) for key in ("headline", "score", "interval", "baseline")},
        **prepared.model_dump(include={"excluded", "suspects"}),
        "stages": [
            {"name": v.stage, "findings": [v.summary, *(f.text for f in (*v.findings, *v.remarks))]} for v in visits
        ],
    }
