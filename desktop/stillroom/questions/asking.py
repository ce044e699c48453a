"""From a question to a reply: an answer, the likeliest readings to choose from, or what the tables lack."""

from collections.abc import Sequence
from dataclasses import dataclass

from stillroom.core.chats import Option, Reply
from stillroom.core.english import stem
from stillroom.core.errors import BadInput
from stillroom.core.plans import Plan, Term
from stillroom.core.wording import named, quoted
from stillroom.questions.answer import ENGINE, answer
from stillroom.questions.compile import Query
from stillroom.questions.doubt import judge
from stillroom.questions.graph import MOSTLY, Graph, build_graph
from stillroom.questions.headlines import headline_readings
from stillroom.questions.measures import proposed_measure
from stillroom.questions.parser import parse
from stillroom.questions.source import QueryTables
from stillroom.questions.survey import Field, Schema
from stillroom.questions.wording import reading_of

MOST_OPTIONS, HOPELESS = 3, 0.03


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


def ask_tables(question: str, source: QueryTables, earlier: Plan | None = None, shown: str = "") -> Attempt:
    graph = build_graph(question, source.schema, earlier, shown)
    if option := proposed_measure(graph):
        text = "No column holds that. Is this how it is worked out? If not, tell me in the same form."
        return Attempt(
            Reply(status="unsure", text=text, options=[option.changed(then_ask=question)], engine=ENGINE), graph
        )
    parsed = parse(graph)
    loose = [
        word.text
        for word, chance in zip(graph.words, parsed.looseness, strict=True)
        if chance > 0.5 and word.text.isalnum()
    ]
    judged = judge(parsed, source)
    if plans := headline_readings(graph, judged.readings[0] if judged else None):
        return _attempt(graph, source, plans, is_sure=len(plans) == 1)
    if parsed.lacking > 0.5 and loose:
        tables = named(source.schema.tables, 3)
        text = (
            f"I found no column or value for {quoted(' '.join(loose))} in {tables}. If a column holds it, use "
            "that column’s name."
        )
        return Attempt(Reply(status="unanswerable", text=text, engine=ENGINE), graph)
    if not judged or judged.confidence < HOPELESS:
        return Attempt(
            Reply(status="unsure", text="I could not read that as a question about the tables.", engine=ENGINE), graph
        )
    return _attempt(graph, source, judged.readings, judged.is_sure, judged.unaccounted)


def _attempt(
    graph: Graph, source: QueryTables, plans: list[Plan], is_sure: bool, unplaced: Sequence[str] = ()
) -> Attempt:
    options = [
        Option(text=reading_of(plan, Query(plan, source.schema).tables), plan=plan) for plan in plans[:MOST_OPTIONS]
    ]
    if is_sure:
        try:
            return Attempt(answer(plans[0], source), graph)
        except BadInput as error:
            return Attempt(Reply(status="unanswerable", text=str(error), reading=options[0].text, engine=ENGINE), graph)
    why = f" I could not place {named(unplaced)}." if unplaced else ""
    text = f"I am not sure how to read that.{why} Did you mean {'one of these' if options[1:] else 'this'}?"
    return Attempt(Reply(status="unsure", text=text, options=options, engine=ENGINE), graph)


def suggestions(schema: Schema, table: str) -> list[Option]:
    """Questions that suit a table. Each comes with its plan, so it is sure to work."""
    fields = schema.columns(table)
    rows = Term(table=table, function="count")
    numbers = [
        f for f in fields if f.is_number and not (f.is_flag or f.is_year or stem(f.names[0][-1]) in ("id", "cod", "no"))
    ]
    numbers.sort(key=lambda each: (each.column.type != "number", each.column.distinct == each.rows))
    kinds = [
        each
        for each in fields
        if each.column.type == "text" and 1 < (each.column.distinct or 0) <= min(20, each.rows / 2)
    ]
    found: dict[str, Plan] = {}

    def term(each: Field, **more: object) -> Term:
        return Term.model_validate({"table": table, "column": each.column.name} | more)

    for number, kind in zip(numbers, kinds[:1], strict=False):
        plan = Plan(select=[term(number, function="average")], group=[term(kind)])
        found[f"Average {number.column.name} by {kind.column.name}"] = plan
    for each in [each for each in fields if each.is_date][:1]:
        found[f"Number of rows by month of {each.column.name}"] = Plan(select=[rows], group=[term(each, part="month")])
    for each in kinds[-1:]:
        found[f"How many rows for each {each.column.name}?"] = Plan(select=[rows], group=[term(each)])
    for each in numbers[:1]:
        found[f"Distribution of {each.column.name}"] = Plan(select=[term(each)], mark="histogram")
    return [Option(text=text, plan=plan) for text, plan in list(found.items())[:3]]
