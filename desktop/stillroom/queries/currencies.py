"""Amounts in different currencies are kept apart. A figure across them is split by currency, or refused."""

from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.query import (
    Call,
    Expression,
    Name,
    Query,
    Summary,
    Window,
    call,
    children,
    walk,
    with_children,
)
from stillroom.core.wording import quoted, words_of
from stillroom.queries.expanding import expanded
from stillroom.queries.kinds import column_of, fixed_by, kind_of

COUNTS = ("count", "distinct")
ACROSS_GROUPS = ("percent_of_total", "rank")
EXCHANGE_WORDS = {"fx", "exchange", "conversion"}


def mixed_amounts(node: Expression | None, catalogue: Catalogue) -> list[Name]:
    """The columns of several currencies whose amounts make up this value."""
    if node is None or kind_of(node, catalogue) != "number":
        return []
    if column := column_of(node, catalogue):
        # A currency that the analyst has set in the catalogue holds for the whole column.
        return [node] if isinstance(node, Name) and column.mixes_currencies and not column.format.unit else []
    if isinstance(node, Summary):
        return [] if node.function in COUNTS else mixed_amounts(node.of, catalogue)
    amounts = [name for child in children(node) for name in mixed_amounts(child, catalogue)]
    return [name for name in amounts if not _converts(node, name, catalogue)]


def has_mixed_amounts(query: Query, catalogue: Catalogue) -> bool:
    return _has_any(catalogue) and any(mixed_amounts(node, catalogue) for node in walk(expanded(query, catalogue)))


def currency_of(amounts: Name, catalogue: Catalogue) -> Name | None:
    column = column_of(amounts, catalogue)
    return Name(column.currency_column, amounts.table) if column and column.currency_column else None


def split_by_currency(query: Query, catalogue: Catalogue) -> Query:
    """A resolved query, also grouped by currency where its figures would mix them."""
    if query.kind != "show" or query.ranking or query.having or query.limit or not _has_any(catalogue):
        return query
    plain = expanded(query, catalogue)
    mixed = [name for node in walk(plain) if isinstance(node, Summary) for name in _mixed_in(node, plain, catalogue)]
    currencies = [currency for name in mixed if (currency := currency_of(name, catalogue))]
    return replace(query, by=tuple(dict.fromkeys((*query.by, *currencies))))


def check_currencies(query: Query, catalogue: Catalogue) -> None:
    """Raises BadInput if an expanded query adds up or ranks amounts in different currencies."""
    if not _has_any(catalogue):
        return
    compared: list[tuple[Expression | None, tuple[Expression, ...]]] = []
    if query.ranking:
        compared.append((query.ranking.by, query.ranking.per))
    if query.limit:
        compared += [(sort.expression, ()) for sort in query.sort]
    mixed = []
    for node in walk(query):
        if isinstance(node, Summary):
            mixed += _mixed_in(node, query, catalogue)
        elif isinstance(node, Window) and node.function in ACROSS_GROUPS:
            compared.append((node.of, node.within))
    for figure, within in compared:
        only = figure.only if isinstance(figure, Summary) else None
        mixed += _not_kept_apart(figure, [*within, *fixed_by(query.where, only)], catalogue)
    if mixed:
        raise _refusal(mixed[0], catalogue)


def check_listed_currencies(query: Query, catalogue: Catalogue) -> None:
    """The same for a list whose values a test or a chart takes together."""
    for item in query.items:
        if mixed := _not_kept_apart(item.expression, fixed_by(query.where), catalogue):
            raise _refusal(mixed[0], catalogue)


def with_blanks_for_mixtures(query: Query, catalogue: Catalogue) -> Query:
    """For a pivot's totals: those across currencies have no value."""

    def blanked(node: Expression) -> Expression:
        if isinstance(node, Summary):
            return call("/", node, 0) if _mixed_in(node, query, catalogue) else node
        return with_children(node, blanked)

    return with_children(query, blanked) if _has_any(catalogue) else query


def _has_any(catalogue: Catalogue) -> bool:
    return any(column.mixes_currencies for table in catalogue.tables for column in table.columns)


def _converts(node: Expression, amounts: Name, catalogue: Catalogue) -> bool:
    """Whether a row's amount is worked on according to its currency, or by an exchange rate."""
    if not isinstance(node, Call) or any(isinstance(part, Summary) for part in walk(node)):
        return False
    names = [part for part in walk(node) if isinstance(part, Name)]
    has_a_rate = any(EXCHANGE_WORDS & set(words_of(name.name)) or words_of(name.name) == ["rate"] for name in names)
    return has_a_rate or currency_of(amounts, catalogue) in names


def _mixed_in(summary: Summary, query: Query, catalogue: Catalogue) -> list[Name]:
    if summary.within:
        return _not_kept_apart(summary, [*summary.within, *fixed_by(summary.only)], catalogue)
    return _not_kept_apart(summary, [*query.by, *fixed_by(query.where, summary.only)], catalogue)


def _not_kept_apart(node: Expression | None, apart: list[Expression], catalogue: Catalogue) -> list[Name]:
    return [name for name in mixed_amounts(node, catalogue) if currency_of(name, catalogue) not in apart]


def _refusal(amounts: Name, catalogue: Catalogue) -> BadInput:
    cause = f"{quoted(amounts.name)} mixes currencies, so its amounts cannot be added up or ranked together."
    if currency := currency_of(amounts, catalogue):
        return BadInput(f"{cause} Group by {quoted(currency.name)}, or keep to one of its values.")
    return BadInput(f"{cause} If only one currency is left in it, set that in the catalogue.")
