"""A limit in a document, applied to a table: "which orders exceed the limit in the purchasing policy?" """

import re
from collections.abc import Callable

from stillroom.chat.intents import ApplyLimit
from stillroom.core.chats import Option, Reply, TracedStep
from stillroom.core.digits import in_full
from stillroom.core.english import SCALES
from stillroom.core.query import Item, Name, Query, Rows, Summary, call
from stillroom.core.wording import quoted
from stillroom.documents.figures import amount_in
from stillroom.queries.printing import line_of
from stillroom.questions.graph import build_graph
from stillroom.questions.survey import Field, Schema
from stillroom.questions.words import vector

FIGURE = re.compile(rf"[$£€]?\d[\d,]*(?:\.\d+)?(?: ?(?P<scale>{'|'.join(SCALES)})\b)?(?P<percent> ?%| percent)?")


def against_a_limit(asked: ApplyLimit, question: str, look_up: Callable[[str], Reply], schema: Schema) -> Reply:
    """Nothing is applied until the analyst confirms the quote and the column."""
    noun = re.sub(
        r"(?i)^(?:which|what|how many|show|list|find|are|do|any|me|the|all| )+|(?: (?:are|were|is|that|go|"
        r"went|fall))+$",
        "",
        asked.rows,
    )
    found = look_up(f"What is the {asked.limit} for {noun}?")
    steps = [TracedStep(tool="ask_documents", arguments={"question": found.asked})]
    places = [found.text[slice(*found.marked or (0, 0))], *(citation.quote for citation in found.citations)]
    if not (figure := next(filter(None, map(FIGURE.search, places)), None)):
        return found.changed(
            status="unanswerable", text="I found no such limit in the documents.", steps=steps, citations=[]
        )
    limit = abs(amount_in(figure[0]) or 0) * SCALES.get(figure["scale"] or "", 1)
    citation = found.citations[0]
    graph = build_graph(f"{question} {citation.quote}", schema)
    own = build_graph(asked.rows, schema)
    if any(mention.kind not in ("text", "alike") for mention in own.mentions):
        return found.changed(
            status="unsure",
            text=(
                f"The limit is {figure[0]}. Ask again with that figure in its place, and I can apply your other "
                "conditions too."
            ),
            marked=None,
            steps=steps,
        )
    kind = vector("rate") if figure["percent"] else vector("amount", "cost", "total")
    named = {each.table for n, each in enumerate(own.fields) if own.links[:, n].max() > 3}

    def appeal(number: int) -> float:
        each = graph.fields[number]
        is_key = each.role == "flag" or not each.is_a_quantity
        return (
            graph.links[:, number].max() / 7 + 2 * float(each.meaning @ kind) + 2 * (each.table in named) - 5 * is_key
        )

    def bound(each: Field) -> float:
        return limit / 100 if figure["percent"] and (each.column.high or 0) <= 1 else limit

    ranked = sorted((n for n, each in enumerate(graph.fields) if each.is_number), key=appeal, reverse=True)
    likeliest = [graph.fields[n] for n in ranked[:3]]
    # A further column is worth offering only if the limit lies within its range.
    others = [each for each in likeliest[1:] if (each.column.low or 0) <= bound(each) <= (each.column.high or 0)]
    options = []
    for each in likeliest[:1] + others:
        value = bound(each)
        condition = call(">" if asked.is_over else "<", Name(each.column.name, each.table), value)
        query = Query("list", table=each.table, where=condition)
        if asked.rows.lower().startswith("how many"):
            query = Query("show", (Item(Summary("count", Rows(each.table))),), each.table, where=condition)
        said = f"{each.column.name} is {'more' if asked.is_over else 'less'} than {in_full(value)}"
        text = f"Rows of {quoted(each.table)} where {said}"
        options.append(Option(text=text, line=line_of(query), citations=[citation]))
    text = f"The limit seems to be {figure[0]}: “{citation.quote}” If that is the one, choose what to apply it to."
    return found.changed(status="unsure", text=text, marked=None, options=options, steps=steps)
