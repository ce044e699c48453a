"""A resolved query as DuckDB SQL. Tables go by their names, and each has `__row`, its rows' positions.

Each summary is worked out over the `rows` of its own table, so no join repeats or loses a row. The `summaries` meet on
the `groups`, which the `calendar` completes. The `windows` come next, and the `statement` ranks and sorts them last.
"""

from dataclasses import dataclass, replace

from sqlglot import exp

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Item, Query
from stillroom.queries import sql
from stillroom.queries.compiling.context import Context
from stillroom.queries.compiling.groups import table_of_groups
from stillroom.queries.compiling.statement import Statement
from stillroom.queries.compiling.weights import weighted
from stillroom.queries.currencies import check_currencies, with_blanks_for_mixtures
from stillroom.queries.expanding import expanded
from stillroom.queries.sql import Sql
from stillroom.queries.text_order import check_text_order


@dataclass
class Compiled:
    sql: str
    columns: list[tuple[str, str]]
    """Each table and column that it reads. A table whose rows are only counted has the column ""."""


def shown_by(query: Query) -> list[Item]:
    """The result's columns: the groups and then the figures, or a list's columns and then its groups.

    What a ranking goes by, and is within, is always among them.
    """
    if query.kind == "list":
        shown = [*query.items, *map(Item, query.by)]
    else:
        titles = {item.expression: item.title for item in query.items}
        shown = [*(Item(key, titles.get(key, "")) for key in query.by), *_figures(query)]
    if ranking := query.ranking:
        present = [item.expression for item in shown]
        shown = [Item(key) for key in ranking.per if key not in present] + shown
        if ranking.by and ranking.by not in (*present, *ranking.per):
            shown.append(Item(ranking.by))
    return shown


def compile_query(
    query: Query,
    catalogue: Catalogue,
    titles: list[str],
    spare: int = 0,
    keeps_blanks: bool = False,
    is_a_trial: bool = False,
) -> Compiled:
    """With `spare`, a ranking gives so many rows past its cut, and three more columns to tell a tie by.

    Raises WrongLine.
    """
    if query.ranking and not query.ranking.by:
        query = replace(query, ranking=replace(query.ranking, by=_figures(query)[0].expression))
    plain = expanded(replace(query, items=tuple(shown_by(query))), catalogue)
    if keeps_blanks:
        plain = with_blanks_for_mixtures(plain, catalogue)
    if not is_a_trial:
        check_text_order(plain, catalogue)
    if not is_a_trial and not keeps_blanks:
        check_currencies(plain, catalogue)
    context = Context(catalogue, query.table, table_of_groups)
    tree = Statement(context, weighted(plain, catalogue), titles, spare, keeps_blanks).select()
    _shorten_names(tree, context)
    return Compiled(sql.text_of(tree), list(dict.fromkeys(context.read)))


def _figures(query: Query) -> list[Item]:
    return [item for item in query.items if item.expression not in query.by]


def _shorten_names(tree: Sql, context: Context) -> None:
    """Where nothing is joined, a column needs its table's name only if a title could be taken for it."""
    tables = {table for table, _ in context.read}
    nodes = list(tree.walk())
    if len(tables) > 1 or any(isinstance(node, exp.Join) for node in nodes):
        return
    titles = {node.alias.casefold() for node in nodes if isinstance(node, exp.Alias)}
    for node in nodes:
        if isinstance(node, exp.Column) and node.table in tables and node.name.casefold() not in titles:
            node.set("table", None)
