"""The queries that the network takes a question to mean, and how sure it is of the likeliest."""

from contextlib import suppress
from dataclasses import dataclass, field

from stillroom.core.errors import BadInput
from stillroom.core.query import Statement, query_of
from stillroom.queries.running import Runner
from stillroom.questions.converting import statement_of
from stillroom.questions.doubt import judge
from stillroom.questions.graph import build_graph
from stillroom.questions.parser import parse
from stillroom.questions.plans import Plan
from stillroom.questions.survey import Schema

HOPELESS = 0.03


@dataclass
class Guesses:
    statements: list[Statement] = field(default_factory=list)
    """Resolved queries, likeliest first."""
    plans: list[Plan] = field(default_factory=list)
    """What each was made from. A follow-up builds on it."""
    confidence: float = 0
    """In the first. It is 0 where the question leaves something open."""
    lacking: list[str] = field(default_factory=list)
    """Words for which the tables seem to hold nothing."""


def guess(question: str, schema: Schema, runner: Runner, earlier: Plan | None = None, shown: str = "") -> Guesses:
    graph = build_graph(question, schema, earlier, shown)
    parsed = parse(graph)
    loose = [
        word.text
        for word, chance in zip(graph.words, parsed.looseness, strict=True)
        if chance > 0.5 and word.text.isalnum()
    ]
    if parsed.lacking > 0.5 and loose:
        return Guesses(lacking=loose)
    judged = judge(parsed, runner)
    if not judged or judged.confidence < HOPELESS:
        return Guesses()
    guesses = Guesses()
    for plan in judged.readings:
        with suppress(BadInput):
            statement = statement_of(plan, schema, runner.catalogue)
            runner.compiled(query_of(statement))
            if statement not in guesses.statements:
                guesses.statements.append(statement)
                guesses.plans.append(plan)
    if guesses.plans[:1] == judged.readings[:1] and not judged.is_open:
        guesses.confidence = judged.confidence
    return guesses
