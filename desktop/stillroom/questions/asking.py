"""From a question to the queries that it may mean, and how sure the likeliest is."""

from contextlib import suppress
from dataclasses import dataclass, field

from stillroom.core.chats import Reply
from stillroom.core.errors import BadInput
from stillroom.core.query import Statement, query_of
from stillroom.core.wording import named, quoted
from stillroom.queries.running import Runner
from stillroom.questions.converting import statement_of
from stillroom.questions.doubt import judge
from stillroom.questions.graph import MOSTLY, Graph, build_graph
from stillroom.questions.headlines import headline_readings
from stillroom.questions.parser import parse
from stillroom.questions.plans import Plan
from stillroom.questions.survey import Schema

HOPELESS = 0.03


@dataclass
class Guesses:
    graph: Graph
    readings: list[tuple[Statement, float]] = field(default_factory=list)
    """Resolved queries, each with its probability, likeliest first."""
    plans: list[Plan] = field(default_factory=list)
    """What each was made from. A follow-up builds on it."""
    is_sure: bool = False
    """Of the first."""
    unplaced: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)
    """Words for which the tables seem to hold nothing."""


@dataclass
class Attempt:
    reply: Reply
    graph: Graph

    @property
    def hints(self) -> list[str]:
        """The columns and values that the question seems to name, for a language model."""
        graph = self.graph
        columns = [
            each for n, each in enumerate(graph.fields) if each.column.name and graph.links[:, n].max() >= MOSTLY
        ]
        values = [
            (m.text, place[1], spellings[0])
            for m in graph.mentions
            if not m.carried
            for place, spellings in m.values.items()
        ]
        return (
            [f"The question may mean the columns {named(each.column.name for each in columns)}."] if columns else []
        ) + [
            f"{quoted(text)} may mean the value {quoted(value)} of {quoted(column)}."
            for text, column, value in values[:6]
        ]


def guess(question: str, schema: Schema, runner: Runner, earlier: Plan | None = None, shown: str = "") -> Guesses:
    graph = build_graph(question, schema, earlier, shown)
    parsed = parse(graph)
    loose = [
        word.text
        for word, chance in zip(graph.words, parsed.looseness, strict=True)
        if chance > 0.5 and word.text.isalnum()
    ]
    judged = judge(parsed, runner)
    if plans := headline_readings(graph, judged.readings[0] if judged else None):
        return _converted(Guesses(graph, is_sure=len(plans) == 1), plans, [1 / len(plans)] * len(plans), runner)
    if parsed.lacking > 0.5 and loose:
        return Guesses(graph, lacking=loose)
    if not judged or judged.confidence < HOPELESS:
        return Guesses(graph)
    guesses = Guesses(graph, is_sure=judged.is_sure, unplaced=judged.unaccounted)
    return _converted(guesses, judged.readings, judged.chances, runner)


def _converted(guesses: Guesses, plans: list[Plan], chances: list[float], runner: Runner) -> Guesses:
    """With those of the plans that make a query."""
    for plan, chance in zip(plans, chances, strict=True):
        with suppress(BadInput):
            statement = statement_of(plan, guesses.graph.schema, runner.catalogue)
            runner.compiled(query_of(statement))
            if statement not in (known for known, _ in guesses.readings):
                guesses.readings.append((statement, float(chance)))
                guesses.plans.append(plan)
    guesses.is_sure = guesses.is_sure and guesses.plans[:1] == plans[:1]
    return guesses
