"""Refusing to compare or rank text as if it were the numbers that it looks like."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.identifiers import names_an_identifier
from stillroom.core.query import Call, Expression, Query, Summary, walk
from stillroom.core.wording import words_of
from stillroom.queries.kinds import column_of
from stillroom.tables.numerals import no_order

ORDERINGS = ("<", "<=", ">", ">=", "between")


def check_text_order(query: Query, catalogue: Catalogue) -> None:
    """Raises BadInput. A sort that only arranges labels or identifiers is let through."""
    ordered: list[Expression | None] = [query.ranking.by] if query.ranking else []
    for sort in query.sort:
        column = column_of(sort.expression, catalogue)
        is_an_identifier = column is not None and names_an_identifier(words_of(column.name))
        if query.limit or not (query.kind == "show" or query.distinct or is_an_identifier):
            ordered.append(sort.expression)
    for node in walk(query):
        if isinstance(node, Summary) and node.function in ("min", "max"):
            ordered.append(node.of)
        elif isinstance(node, Summary) and node.function in ("first", "latest"):
            ordered.append(node.using)
        elif isinstance(node, Call) and node.function in ORDERINGS:
            ordered += node.arguments
    for each in ordered:
        column = column_of(each, catalogue)
        if column and column.looks_like_numbers and not column.levels:
            raise no_order(column.name)
