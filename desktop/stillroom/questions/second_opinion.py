"""Checking a language model's result against what the question says, and against the queries that it could mean."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.wording import named
from stillroom.questions.asking import Attempt
from stillroom.questions.spans.finding import Spanned
from stillroom.questions.spans.tokens import bare


def _cells(outcome: Outcome) -> list[set[Any]]:
    return [{round(cell, 4) if isinstance(cell, float) else cell for cell in row} for row in outcome.rows]


def is_backed(outcome: Outcome, attempt: Attempt, run: Callable[[str], Reply]) -> bool:
    """Whether a reading that leaves out no word gives the same result."""
    if not attempt.has_a_whole_reading or attempt.is_for_the_analyst:
        return False
    theirs = _cells(outcome)
    for line in (option.line for option in attempt.reply.options[:1] if option.line):
        with suppress(BadInput):
            ours = _cells(run(line).outcome or Outcome())
            return len(ours) == len(theirs) and all(a <= b or b <= a for a, b in zip(ours, theirs, strict=True))
    return False


def objection(outcome: Outcome, attempt: Attempt) -> str:
    """Nothing if the result passes. Its code is no query, so it is held to the question by the words that it uses."""
    if not outcome.code or not outcome.versions:
        return ""
    if attempt.reply.status == "unanswerable":  # Two tries may well agree on a stand-in for what is missing.
        return f"The tables seem to hold nothing for {named(attempt.understood.lacking)}."
    unused = _unused(attempt.question, outcome.code, ("VALUE", "COLUMN", "NUMBER"))
    return f"Its code does not use {named(unused)}." if unused else ""


def _unused(question: Spanned, code: str, kinds: tuple[str, ...]) -> list[str]:
    """The words that can only be one of these kinds of span, and are not in the code."""
    others = [span for span in question.spans if span.kind not in kinds and span.kind != "WHEN"]
    unused = []
    for span in question.spans:
        may_be_another = any(other.start <= span.start and span.end <= other.end for other in others)
        if span.kind in kinds and span.cost == 0 and not may_be_another:
            said = question.said(span.start, span.end)
            meant = f"{span.value.value:.15g}" if span.kind == "NUMBER" else getattr(span.value, "name", said)
            if bare(said) not in bare(code) and bare(meant) not in bare(code):
                unused.append(said)
    return list(dict.fromkeys(unused))
