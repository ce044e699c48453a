"""What a plan reads, and how few people or things its result describes."""

from collections.abc import Iterable

from stillroom.core.chats import Outcome
from stillroom.core.plans import Term
from stillroom.core.provenance import Provenance, TableRead
from stillroom.questions.compile import Query
from stillroom.questions.source import QueryTables
from stillroom.questions.survey import Place
from stillroom.tables.expressions import check_expression
from stillroom.tables.things import thing_columns

OF_ONE_ROW = ("minimum", "maximum", "range", "mode")
"""These summaries show a value that one row holds."""


def read_by(queries: Iterable[Query], source: QueryTables, smallest_group: int = 0) -> Provenance:
    columns: dict[str, list[str]] = {}
    for query in queries:
        for table in query.tables:
            columns.setdefault(table, [])
        for place in query.places:
            columns[place[0]] += _stored_columns(place, source)
    tables = [
        TableRead(version=source.versions[table].id, columns=list(dict.fromkeys(names)))
        for table, names in columns.items()
    ]
    return Provenance(tables=tables, smallest_group=smallest_group)


def _stored_columns(place: Place, source: QueryTables) -> list[str]:
    """A measure stands for the columns of its formula."""
    table, column = place
    if formula := source.schema.fields[place].formula:
        return sorted(check_expression(formula, source.versions[table].names).columns)
    return [column] if column else []


def smallest_group_shown(query: Query, outcome: Outcome, source: QueryTables) -> int:
    """0 for a result that shows single rows, or their values."""
    plan = query.plan
    shows_rows = plan.kind == "statistic" or (plan.kind == "list" and not query.is_summary)
    has_an_extreme = any(term.function in OF_ONE_ROW for term in plan.terms)
    compares_with_other_rows = any(condition.against for condition in plan.conditions)
    shows_one_row = plan.kind == "claim" and bool(plan.limit)
    draws_rows = outcome.chart is not None and outcome.chart.mark in ("point", "histogram")
    is_ungrouped = query.is_summary and any(term.column and not term.function for term in _beside_the_keys(query))
    if shows_rows or has_an_extreme or compares_with_other_rows or shows_one_row or draws_rows or is_ungrouped:
        return 0
    return smallest_group_of(query, source)


def _beside_the_keys(query: Query) -> list[Term]:
    return [term for term in query.plan.select if term not in query.keys]


def smallest_group_of(query: Query, source: QueryTables) -> int:
    """The fewest rows, or different people or things, that any one figure of the query is made from."""
    things = [
        query.column((table, name))
        for table in query.tables
        if table != query.plan.absent
        for name in thing_columns(source.versions[table].columns, source.versions[table].rows)
    ]
    summarised = [term for term in query.plan.terms if term.function and term.column]
    filled = ["true"]
    for term in summarised:
        test = "IS NULL" if "missing" in term.function else "IS NOT NULL"
        filled.append(f"{query.value(term.changed(function=''))} {test}")
    counted = ["*", *(f"DISTINCT {thing}" for thing in things)]
    counts = [f"count({what}) FILTER ({test})" for test in dict.fromkeys(filled) for what in counted]
    # Each side of a share or a comparison is a group too.
    sides = [query.test(condition) for condition in query.plan.claim if not condition.term.function]
    keys = [query.value(term) for term in query.keys]
    rows = query.rows_clause(*(f"{key} IS NOT NULL" for key in keys))
    grouping = [f"GROUP BY {', '.join(keys + sides)}"] if keys or sides else []
    groups = "\n".join([f"SELECT least({', '.join(counts)}) AS size", *rows, *grouping])
    return source.value(f"SELECT min(size) FROM ({groups})") or 0
