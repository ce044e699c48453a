"""The rows behind an answer."""

from dataclasses import replace
from typing import Any

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import (
    Call,
    Expression,
    Has,
    Query,
    Summary,
    all_of,
    call,
    children,
    conjuncts,
    query_of,
    walk,
)
from stillroom.queries.compiling import shown_by
from stillroom.queries.expanding import expanded
from stillroom.queries.links import grain_of
from stillroom.queries.resolving import resolve
from stillroom.queries.total_rows import only_parts


def rows_behind(query: Query, row: list[Any] | None, catalogue: Catalogue) -> Query:
    """List the rows that an answer was made from, or those of one row of its result. The list is resolved."""
    is_of_a_row = row is not None and query.kind != "any"
    shown = [item.expression for item in shown_by(query)]
    cells = dict(zip(shown, row or [], strict=False)) if is_of_a_row else {}
    if query.kind == "list":
        tests = [holding(node, value) for node, value in cells.items()]
        listing = Query("list", table=query.table, where=all_of(query.where, *tests), unweighted=query.unweighted)
        if not is_of_a_row and not query.distinct:
            listing = replace(listing, ranking=query.ranking, sort=query.sort, limit=query.limit)
        return query_of(resolve(listing, catalogue))
    in_full = expanded(query, catalogue)
    summaries = summaries_of(in_full)
    grains = {grain_of(summary, query.table, catalogue) for summary in summaries}
    has_a_match = any(isinstance(node, Has) for node in walk(query))  # It is a test of the query's own table.
    table = grains.pop() if len(grains) == 1 and not has_a_match else query.table
    narrowings = {summary.only for summary in summaries}
    only = narrowings.pop() if len(narrowings) == 1 else None
    tests = [holding(key, cells[key]) for key in query.by if key in cells]
    tests += [test for test in only_parts(table, catalogue) if test in conjuncts(in_full.where)]
    listing = Query("list", table=table, where=all_of(query.where, only, *tests), unweighted=query.unweighted)
    return query_of(resolve(listing, catalogue))


def holding(node: Expression, value: Any) -> Expression:
    """The condition that an expression has a value that a result shows."""
    if value is None:
        return call("missing", node)
    if isinstance(node, Call) and node.function == "items":
        return call("includes", node.arguments[0], value)
    return call("=", node, value)


def summaries_of(node: Any) -> list[Summary]:
    """The outermost summaries that are figures of groups, in an expanded query or expression."""
    if isinstance(node, Query):
        node = replace(node, where=None, by=())
    if isinstance(node, Summary):
        return [] if node.within else [node]
    return list(dict.fromkeys(summary for child in children(node) for summary in summaries_of(child)))
