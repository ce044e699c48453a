"""What a query read, and how few people or things its result describes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from stillroom.core.catalogue import Catalogue
from stillroom.core.provenance import Provenance, TableRead
from stillroom.core.query import (
    Call,
    Expression,
    Has,
    Name,
    Query,
    Rows,
    Summary,
    Value,
    Window,
    all_of,
    call,
    children,
    walk,
)
from stillroom.queries.behind import summaries_of
from stillroom.queries.compiling.weights import weighted
from stillroom.queries.expanding import expanded
from stillroom.queries.functions import OF_ONE_ROW
from stillroom.queries.headcounts import Headcounts, headcounts
from stillroom.queries.kinds import is_a_flag, kind_of
from stillroom.queries.links import grain_of
from stillroom.queries.running import Result, Runner
from stillroom.tables.records import Column
from stillroom.tables.things import thing_columns

LARGE = 1_000_000
"""In a table of more rows, nothing but the answer itself is worth a scan."""
FIRST_ROWS = 20_000
"""So many rows of a large table prove that a group is not small."""


class TableVersion(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def columns(self) -> list[Column]: ...
    @property
    def rows(self) -> int: ...


Versions = Mapping[str, TableVersion]
"""The version that each table's file holds."""


def read_by(read: Iterable[tuple[str, str]], versions: Versions, smallest_group: int = 0) -> Provenance:
    """Record the tables and columns that results read, as `Result.read` gives them."""
    columns: dict[str, list[str]] = {}
    for table, column in dict.fromkeys(read):
        columns.setdefault(table, []).extend([column] if column else [])
    tables = [TableRead(version=versions[table].id, columns=names) for table, names in columns.items()]
    return Provenance(tables=tables, smallest_group=smallest_group)


def is_large(read: Iterable[tuple[str, str]], versions: Versions) -> bool:
    return any(versions[table].rows > LARGE for table, _ in read)


def smallest_group_of(result: Result, runner: Runner, versions: Versions) -> int:
    """The fewest rows, or different people or things, that any one figure is made from.

    It is 0 for a result that shows single rows or their values, and wherever nothing more can be proved.
    """
    catalogue = runner.catalogue
    query = weighted(expanded(result.query, catalogue), catalogue)
    tables = list(dict.fromkeys(table for table, _ in result.read))
    things = [Name(name, table) for table in tables for name in things_in(table, catalogue, versions)]
    if query.kind == "list" or _compares_rows((query.where, query.by)):
        return 0
    if any(_shows_one_row(node, things) for node in walk(query)):
        return 0
    summaries = summaries_of(query) or [Summary("count", Rows(query.table))]
    counts = list(dict.fromkeys(count for each in summaries for count in _sizes(each, query.table, catalogue)))
    if is_large(result.read, versions):
        if not _first_rows_prove(query, summaries, tables, catalogue, versions):
            return 0
        return _smallest_shown(result, headcounts(query, counts, things, replace(runner, first_rows=FIRST_ROWS)))
    found = headcounts(query, counts, things, runner)
    # A period or a side with no rows describes nobody.
    sizes = [found.fewest[count][found.rows[count] > 0] for count in counts]
    return min((int(each.min()) for each in sizes if len(each)), default=0)


def things_in(table: str, catalogue: Catalogue, versions: Versions) -> list[str]:
    """A doubtful column counts, so that a shared copy holds less."""
    meaning = catalogue.table(table)
    names = [column.name for column in meaning.columns if column.role in ("identifier", "name")]
    return list(dict.fromkeys([*names, *thing_columns(versions[table].columns, versions[table].rows)]))


def _compares_rows(values_of_a_row: tuple[Any, ...]) -> bool:
    """Whether a row is set against a figure of other rows, which may be few."""
    return any(isinstance(node, Summary) for node in walk(values_of_a_row))


def _shows_one_row(node: Expression, things: list[Name]) -> bool:
    if isinstance(node, Call) and node.function == "formula":
        # Its SQL may pick rows by a condition of its own.
        text = str(getattr(node.arguments[0], "value", ""))
        return bool(re.search(r"[<>=~]|\b(case|if|in|is|like|ilike|between)\b|'", text, re.IGNORECASE))
    if not isinstance(node, Summary):
        return False
    if node.function in OF_ONE_ROW or _compares_rows((node.only, None if node.per else node.of)):
        return True
    if node.within:
        return True
    if node.function == "percentile":
        return not (isinstance(node.using, Value) and 25 <= float(node.using.value) <= 75)
    if node.per and node.having:
        # Five orders that are kept may all be one customer's, so the groups must be the only things there are.
        return node.of is not None or len(node.per) > 1 or list(node.per) != things
    return bool(node.per) and node.function not in ("avg", "sum", "count")


def _sizes(summary: Summary, own_table: str, catalogue: Catalogue) -> Iterator[Summary]:
    """The groups that a summary describes: the rows that it takes, and each side of each condition in it.

    They are counts of rows, whatever the rows' weights.
    """
    if summary.per:
        if summary.having:
            yield replace(summary, weight=None)
            yield replace(summary, weight=None, having=call("not", summary.having))
        taken = all_of(summary.only, *(call("present", key) for key in summary.per))
        inside = summaries_of((summary.of, summary.having, summary.weight))
        for inner in inside or [Summary("count", Rows(own_table))]:
            yield from _sizes(replace(inner, only=all_of(inner.only, taken)), own_table, catalogue)
        return
    grain = grain_of(summary, own_table, catalogue)
    values = [each for each in (summary.of, summary.using) if each is not None and not isinstance(each, Rows)]
    has_a_weight = summary.weight and call(">", summary.weight, 0)
    filled = all_of(*(call("present", value) for value in values), has_a_weight)
    sides = [all_of(summary.only, filled)]
    if summary.only:
        sides.append(all_of(call("not", summary.only), filled))
    for condition in (condition for value in values for condition in _conditions_in(value, catalogue)):
        sides += [all_of(sides[0], condition), all_of(sides[0], call("not", condition))]
    for side in sides:
        yield Summary("count", Rows(grain), only=side, years_back=summary.years_back)


def _conditions_in(node: Expression, catalogue: Catalogue) -> list[Expression]:
    if is_a_flag(node, catalogue) or (kind_of(node, catalogue) == "condition" and not isinstance(node, Value)):
        return [node]
    return [condition for child in children(node) for condition in _conditions_in(child, catalogue)]


def _first_rows_prove(
    query: Query, summaries: list[Summary], tables: list[str], catalogue: Catalogue, versions: Versions
) -> bool:
    """Whether each of the first rows falls in the same group as it does when the tables are read whole."""
    nodes = list(walk(query))
    if query.kind == "any" or any(isinstance(node, Has) for node in nodes) or any(each.having for each in summaries):
        return False
    hides_groups = bool(query.ranking or query.having or query.limit)
    if hides_groups and any(isinstance(node, Window) for node in nodes):
        return False
    cut = {table for table in tables if versions[table].rows > FIRST_ROWS}
    return len(cut) == 1 and cut == {grain_of(summary, query.table, catalogue) for summary in summaries}


def _smallest_shown(result: Result, counts: Headcounts) -> int:
    keys = len(result.query.by)
    smallest = dict(zip(counts.groups(), np.min(list(counts.fewest.values()), axis=0).tolist(), strict=True))
    return min((smallest.get(tuple(row[:keys]), 0) for row in result.rows + result.tied), default=0)
