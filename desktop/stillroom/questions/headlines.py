"""Questions as terse as a chart's title: "monthly revenue", "top 5 customers by freight in 1997".

The network learned from whole sentences, and reads these poorly where they span tables or time. Here every word has
to be a name or have a fixed part, so nothing is passed over. Any other question is left to the network.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from stillroom.core.english import stem
from stillroom.questions.converting import tables_joined
from stillroom.questions.graph import Graph
from stillroom.questions.mentions import Mention
from stillroom.questions.plans import Condition, Plan, Term
from stillroom.questions.roles import condition_of
from stillroom.questions.survey import Field, Place, Schema
from stillroom.questions.words import key_of

IDLE = {"what", "is", "was", "are", "were", "the", "our", "show", "me", "in", "for", "of", "during", "?", ".", "-"}
FUNCTIONS = {"total": "sum", "sum": "sum", "average": "average", "mean": "average", "median": "median"}
PERIODS = ("day", "week", "month", "quarter", "year")
EVERY = dict(zip(("daily", "weekly", "monthly", "quarterly", "yearly"), PERIODS, strict=True)) | {"annual": "year"}
NARROWING = ("only", "just", "and", "about", "how about", "and only", "now only")
HEADLINE = re.compile(
    r"(?:(?P<end>top|bottom) (?P<limit>\d+) (?P<ranked>.+?) by "
    r"|which (?P<first>.+?) (?:has|had) (?P<most>most|highest|least|lowest) )?"
    rf"(?:(?P<every>{'|'.join(EVERY)}) |(?P<over>{'|'.join(PERIODS)}) over (?P=over) )?(?P<change>change )?"
    rf"(?:(?P<function>{'|'.join(FUNCTIONS)}) |number )?(?P<amount>.+?)(?: (?P<by>by|per|each) (?P<groups>.+))?"
)


@dataclass
class Around:
    """The columns that describe a row of one table."""

    schema: Schema
    table: str
    in_use: Sequence[Place] = ()

    @property
    def dates(self) -> list[Field]:
        dates = [each for each in self.schema.around(self.table) if each.is_date]
        return sorted(dates, key=lambda each: each.place not in self.in_use)

    def groups(self, words: str) -> list[Term]:
        """Each that the words can mean. A table stands for the column that names its rows."""
        schema = self.schema
        if words in PERIODS:
            return [each.term.changed(part=words) for each in self.dates[:1]]
        columns = [
            f for f in _named(words, schema.around(self.table)) if not (f.is_amount or f.is_date or f.is_measure)
        ]
        tables = _named(words, [schema.fields[table, ""] for table in schema.above(self.table)[1:]])
        own = [each for each in columns if each.table == self.table and each.column.type == "text"]
        return [each.term for each in own or [self._label(each.table) for each in tables] or columns]

    def _label(self, table: str) -> Field:
        label = self.schema.label(table)
        return label if label.column.distinct == label.rows else self.schema.columns(table)[0]

    def conditions(self, mention: Mention) -> list[Condition]:
        """Each that the mention can mean."""
        is_time = mention.period or (mention.kind == "number" and mention.number in range(1900, 2100))
        held = [each for each in self.schema.around(self.table) if each.place in mention.values]
        years = [each for each in self.schema.columns(self.table) if each.is_year and mention.kind == "number"]
        columns = (self.dates[:1] + years) if is_time else held if mention.kind == "value" else []
        return [condition_of(mention, each, each.term, "=") for each in columns]


def _named(words: str, fields: list[Field]) -> list[Field]:
    """By a whole name, alone or after its table's."""
    said = _key(words.split())
    return [f for f in fields if any(said in (_key(name), _key([f.table.lower(), *name])) for name in f.names)]


def _key(words: list[str]) -> str:
    return "".join(stem(word) for word in words if word not in IDLE)


def _is_a_guess(mention: Mention) -> bool:
    is_spelled_so = any(key_of(value) == key_of(mention.text) for held in mention.values.values() for value in held)
    return mention.kind in ("text", "alike") or (mention.kind == "value" and not is_spelled_so)


def headline_readings(graph: Graph, likeliest: Plan | None) -> list[Plan]:
    """Several if a name stands in several tables. `likeliest` says how to summarise where the question does not."""
    limits = [m for m in graph.mentions if m.first > 0 and graph.words[m.first - 1].lower in ("top", "bottom")]
    mentions = [m for m in graph.mentions if not m.carried and m not in limits and not _is_a_guess(m)]
    if any(mention.text.lower() in (*FUNCTIONS, *EVERY, *PERIODS) for mention in mentions):
        return []  # "Monthly" is also a kind of contract.
    inside = {n for mention in mentions for n in range(mention.first, mention.last + 1)}
    text = " ".join(w.lower for n, w in enumerate(graph.words) if n not in inside and w.lower not in IDLE)
    if graph.earlier and text in NARROWING and len(mentions) == 1:
        return _narrowed(graph.earlier, mentions[0], graph.schema)
    if not (asked := HEADLINE.fullmatch(text)) or not (total := _total(asked, graph.schema, likeliest)):
        return []
    around, ranked = Around(graph.schema, total.table), asked["ranked"] or asked["first"]
    names = [ranked, EVERY.get(asked["every"]) or asked["over"], *(asked["groups"] or "").split(" and ")]
    choices = [around.groups(name) for name in names if name]
    rest: dict[str, Any] = {"change": bool(asked["change"] or asked["over"])}
    if ranked:
        descending = asked["end"] == "top" or asked["most"] in ("most", "highest")
        rest |= {"order": total, "descending": descending, "limit": int(asked["limit"] or 1)}
    if len(choices) > (1 if ranked else 2) or sum(m.kind != "value" for m in mentions) > 1:
        return []
    plans = [
        Plan(select=[total], group=list(group), where=list(where), **rest)
        for group in product(*choices)
        for where in product(*map(around.conditions, mentions[:3]))
        if len(where) == len(mentions) and (not rest["change"] or (group and group[0].part))
    ]
    is_measure = graph.schema.fields[total.place].is_measure
    return [plan for plan in plans if is_measure or plan.tables[1:] or any(term.part for term in plan.group)]


def _narrowed(plan: Plan, mention: Mention, schema: Schema) -> list[Plan]:
    """For "only 2024" or "what about Italy". A condition takes the place of any other on its column."""
    may_be_a_bound = mention.kind == "number" and any(schema.fields[c.term.place].is_number for c in plan.conditions)
    if plan.kind != "list" or plan.joiner != "and" or plan.absent or may_be_a_bound:
        return []
    found = Around(schema, tables_joined(plan, schema)[0], plan.places).conditions(mention)
    found = [each for each in found if each.term.place in plan.places] or found
    return [plan.changed(where=[*(c for c in plan.where if c.term.place != new.term.place), new]) for new in found]


def _total(asked: re.Match[str], schema: Schema, likeliest: Plan | None) -> Term | None:
    found = _named(asked["amount"], list(schema.fields.values()))
    function: Any = FUNCTIONS.get(asked["function"])
    if len(found) != 1 or (function == "average" and asked["by"] == "per"):  # That may be an average of totals.
        return None
    (amount,) = found
    if not amount.column.name:
        is_counted = (asked["by"] or asked["every"] or asked["ranked"] or asked["first"]) and function in (None, "sum")
        return amount.term.changed(function="count") if is_counted else None
    guessed = [t.function for t in (likeliest.terms if likeliest else []) if t.place == amount.place and t.function]
    function = function or next((each for each in guessed if each in FUNCTIONS.values()), None)
    # A ratio, such as a margin, means nothing added up.
    if amount.is_measure and not asked["function"]:
        function = "average" if amount.is_ratio else "sum"
    return amount.term.changed(function=function) if function and amount.is_number else None
