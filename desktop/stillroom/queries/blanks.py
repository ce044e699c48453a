"""Saying so where a percentage counts rows that have no value of what it is about."""

from collections.abc import Iterator

from stillroom.core.query import Call, Expression, Item, Name, Query, Rows, Summary, Window, call, conjuncts, walk
from stillroom.core.wording import quoted
from stillroom.queries.evidence import Evidence
from stillroom.queries.kinds import column_of
from stillroom.queries.telling import how_many


def blanks_in_percentages(query: Query, evidence: Evidence) -> Iterator[str]:
    """A large table is not counted again."""
    catalogue = evidence.runner.catalogue
    noun = catalogue.table(query.table).row
    for name in counted_though_blank(query):
        column = column_of(name, catalogue)
        if not column or not column.missing or name.table != query.table:
            continue
        some = f"any {noun}"
        if evidence.is_cheap:
            blanks = Summary("count", Rows(query.table), only=call("missing", name))
            count = evidence.runner.run(Query("show", (Item(blanks),), query.table, where=query.where)).rows[0][0]
            some = how_many(count, noun) if count else ""
        if some:
            yield f"The percentages also count {some} with no {quoted(name.name)}."


def counted_though_blank(query: Query) -> list[Name]:
    """The columns whose blanks go into the whole of a percentage, unless it is the blanks that are asked about."""
    tests = _calls_in(query.where, "missing", "present") + _calls_in(query, "missing")
    tests += [each for denial in _calls_in(query, "not") for each in _calls_in(denial, "present")]
    tested = {name for test in tests for name in test.arguments}
    return [name for name in dict.fromkeys(_in_percentages(query)) if name not in tested]


def _in_percentages(query: Query) -> Iterator[Name]:
    for node in walk(query.items):
        match node:
            case Window(function="percent_of_total"):
                yield from _names_in(tuple(key for key in query.by if key not in node.within))
            case Summary(function="share", of=test):
                yield from _names_in(tuple(_calls_in(test, "not", "!=")))
            case Call(function="/", arguments=(Summary(function="count") as part, Summary(function="count") as whole)):
                yield from _names_in(tuple(each for each in conjuncts(part.only) if each not in conjuncts(whole.only)))


def _calls_in(node: Query | Expression | None, *functions: str) -> list[Call]:
    return [part for part in walk(node) if isinstance(part, Call) and part.function in functions]


def _names_in(nodes: tuple[Expression, ...]) -> list[Name]:
    return [node for node in walk(nodes) if isinstance(node, Name)]
