"""Checking a language model's result against what the question says, and against the queries that it could mean."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.wording import named
from stillroom.questions.asking import Attempt
from stillroom.questions.words import key_of


def _cells(outcome: Outcome) -> list[set[Any]]:
    return [{round(cell, 4) if isinstance(cell, float) else cell for cell in row} for row in outcome.rows]


def objection(outcome: Any, attempt: Attempt, run: Callable[[str], Reply]) -> str:
    """Nothing if the result passes."""
    question = attempt.question
    code = key_of(outcome.code)
    theirs = _cells(outcome)
    if not outcome.code or not outcome.versions:
        return ""
    lines = [option.line for option in attempt.reply.options if option.line]
    for line in lines:
        with suppress(BadInput):
            ours = _cells(run(line).outcome or Outcome())
            if len(ours) == len(theirs) and all(a <= b or b <= a for a, b in zip(ours, theirs, strict=True)):
                return ""
    if lines or attempt.reply.status == "unanswerable":
        return "Its result is not that of any reading that I found."
    exact = [span for span in question.spans if span.kind in ("VALUE", "COLUMN", "NUMBER") and span.cost == 0]
    unused = dict.fromkeys(said for span in exact if key_of(said := question.said(span.start, span.end)) not in code)
    return f"Its code does not use {named(unused)}." if unused else ""
