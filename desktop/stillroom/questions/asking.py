"""From a question to the queries that it may mean, and whether the likeliest can be stated as the answer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from stillroom.core.chats import Reply
from stillroom.core.query import Name, Statement
from stillroom.core.wording import named, quoted
from stillroom.queries.running import Runner
from stillroom.questions.exact.reader import Reading, read_exactly
from stillroom.questions.spans.finding import SURE_NAME, Spanned
from stillroom.questions.spans.span import Values
from stillroom.questions.trials import Trials

if TYPE_CHECKING:
    from stillroom.questions.guessing import Guesses

MARGIN = 0.35
"""A reading that costs less than this more than the best is its rival."""
MOST_READINGS = 3
MOST_TRIED = 8
MOST_HINTS = 6


@dataclass
class Understanding:
    question: Spanned
    readings: list[Reading] = field(default_factory=list)
    """Likeliest first. Each of them runs, and no two give the same result."""
    is_sure: bool = False
    """The first may be stated as the answer."""
    lacking: list[str] = field(default_factory=list)
    """Words for which the tables seem to hold nothing."""


@dataclass
class Attempt:
    reply: Reply
    question: Spanned

    @property
    def hints(self) -> list[str]:
        """The columns and values that the question seems to name, for a language model."""
        spans = [span for span in self.question.spans if span.cost <= SURE_NAME]
        columns = dict.fromkeys(s.value.name for s in spans if s.kind == "COLUMN" and isinstance(s.value, Name))
        hints = [f"The question may mean the columns {named(columns)}."] if columns else []
        for span in [span for span in spans if span.kind == "VALUE" and isinstance(span.value, Values)][:MOST_HINTS]:
            said, value, column = self.question.said(span.start, span.end), span.value.values[0], span.value.column
            hints.append(f"{quoted(said)} may mean the value {quoted(value)} of {quoted(column.name)}.")
        return hints


def understand(
    question: Spanned, runner: Runner, shown: str, last: Statement | None, ask_network: Callable[[], Guesses]
) -> Understanding:
    """The exact reader goes first. The network is asked only where that has no whole reading."""
    trials = Trials(runner)
    exact = read_exactly(question, runner.catalogue, shown, last)
    exact = [reading for reading in exact[:MOST_TRIED] if trials.compiles(reading.statement)]
    if exact and not exact[0].unplaced:
        if _stands_alone(exact, trials):
            return Understanding(question, exact[:1], is_sure=True)
        return Understanding(question, _different(exact, trials))
    guesses = ask_network()
    guessed = [Reading(statement, 0) for statement in guesses.statements]
    if guesses.is_sure:
        return Understanding(question, guessed[:1], is_sure=True)
    return Understanding(question, _different([*exact[:1], *guessed, *exact[1:]], trials), lacking=guesses.lacking)


def _stands_alone(readings: list[Reading], trials: Trials) -> bool:
    """The best rests on no guess, and no rival gives another result."""
    best = readings[0]
    if any(span.is_a_guess for span in best.spans):
        return False
    if best.expects_one_row and trials.count(best.statement) > 1:
        return False
    rivals = [reading for reading in readings[1:] if reading.cost < best.cost + MARGIN]
    return all(trials.agree(best.statement, rival.statement) for rival in rivals if trials.runs(rival.statement))


def _different(readings: list[Reading], trials: Trials) -> list[Reading]:
    """The first few that run and differ in their results."""
    kept: list[Reading] = []
    for reading in readings:
        if len(kept) == MOST_READINGS:
            break
        if trials.runs(reading.statement) and not any(trials.agree(each.statement, reading.statement) for each in kept):
            kept.append(reading)
    return kept
