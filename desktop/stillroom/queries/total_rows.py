"""Rows that hold the total of other rows, as "Total" does beside "Men" and "Women". A figure takes only the parts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Expression, Name, Query, Summary, Value, all_of, call, walk, with_children
from stillroom.core.wording import quoted
from stillroom.queries.kinds import kind_of
from stillroom.queries.links import grain_of

TEXT_TESTS = ("contains", "starts", "ends")


def only_parts(table: str, catalogue: Catalogue, *conditions: Expression | None) -> list[Expression]:
    """The tests that leave out the table's totals, but for any that these conditions name."""
    totals = [(Name(each.name, table), each.total) for each in catalogue.table(table).columns if each.total]
    return [call("!=", name, total) for name, total in totals if not _is_named(name, total, conditions)]


def _is_named(column: Name, total: str, conditions: tuple[Expression | None, ...]) -> bool:
    for test in walk(conditions):
        if isinstance(test, Call) and test.arguments[:1] == (column,):
            values = [str(each.value) for each in test.arguments if isinstance(each, Value)]
            is_within = test.function in TEXT_TESTS and any(each.casefold() in total.casefold() for each in values)
            if total in values or is_within:
                return True
    return False


def without_totals(query: Query, catalogue: Catalogue) -> Query:
    """An expanded query. One that only lists or counts rows keeps them all."""
    if not any(column.total for table in catalogue.tables for column in table.columns):
        return query
    summaries = [node for node in walk(query) if isinstance(node, Summary) and not node.per]
    if not any(_takes_numbers(each, catalogue) for each in summaries):
        return query
    tables = {grain_of(each, query.table, catalogue) for each in summaries}
    where = query.where
    if len(tables) == 1 and query.kind != "list":  # Then no group is left of the totals either.
        asked = [query.where, query.having, *(each.only for each in summaries)]
        where = all_of(where, *only_parts(tables.pop(), catalogue, *asked))

    def narrowed(node: Expression, applied: Expression | None) -> Expression:
        """`applied` is the condition that the rows have met. One that is looked up for a row has its own."""
        if not isinstance(node, Summary):
            return with_children(node, lambda child: narrowed(child, applied))
        applied = query.where if node.within else applied
        inside = applied if node.per else query.where
        node = with_children(node, lambda child: narrowed(child, inside))
        table = grain_of(node, query.table, catalogue)
        tests = [] if node.per else only_parts(table, catalogue, applied, query.having, node.only)
        return replace(node, only=all_of(node.only, *tests))

    figures = with_children(replace(query, where=None), lambda node: narrowed(node, where))
    return replace(figures, where=where and narrowed(where, query.where))


def _takes_numbers(summary: Summary, catalogue: Catalogue) -> bool:
    is_a_count = summary.function in ("count", "distinct")
    return not is_a_count and summary.of is not None and kind_of(summary.of, catalogue) == "number"


def notes_on_totals(tests: Iterable[Expression], asked: Query, catalogue: Catalogue) -> Iterator[str]:
    """On those that these tests leave out, where the query as it was asked does not."""
    added = set(tests) - set(walk(asked))
    for table in catalogue.tables:
        for column in table.columns:
            if column.total and call("!=", Name(column.name, table.name), column.total) in added:
                rows = f"Rows whose {quoted(column.name)} is {quoted(column.total)}"
                yield f"{rows} are left out, as they add up the others."
