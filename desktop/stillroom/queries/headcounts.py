"""Counting the different people or things in groups of rows, by every column that may tell them apart.

DuckDB takes milliseconds to set up each count of different values, and a wide table may need hundreds. So one query
lists the positions of each group's rows, and the values at those positions are counted here.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.query import Item, Name, Query, Rows, Summary
from stillroom.core.values import plain
from stillroom.queries import sql
from stillroom.queries.compiling import Compiled
from stillroom.queries.compiling.context import Context
from stillroom.queries.compiling.groups import table_of_groups
from stillroom.queries.compiling.statement import Statement
from stillroom.queries.links import tables_above
from stillroom.queries.running import Runner
from stillroom.tables.engine import Engine
from stillroom.tables.sql import ROW, name_sql, names_sql

MOST_CELLS = 4_000_000
"""So many values are held in memory at a time."""
STAND_IN = "latest"
"""The notation has no summary that lists values. A query that has this one shows single rows, and is never counted."""


@dataclass
class Headcounts:
    """Each array has a count for each group."""

    keys: list[pa.ChunkedArray]
    rows: dict[Summary, np.ndarray]
    fewest: dict[Summary, np.ndarray]
    """Of the rows, and of the different values that they have in any one of the columns."""

    def groups(self) -> list[tuple[Any, ...]]:
        """The keys of each group, as a result shows them."""
        return list(zip(*(map(plain, key.to_pylist()) for key in self.keys), strict=True)) if self.keys else [()]


def headcounts(query: Query, counts: list[Summary], things: list[Name], runner: Runner) -> Headcounts:
    """Work out these counts in the query's groups. In a count of rows, the things in those rows are counted too."""
    positions = {
        (count, table): replace(count, function=STAND_IN, of=Name(ROW, table), using=Name(ROW, count.of.table))
        for count in counts
        if isinstance(count.of, Rows) and not count.per
        for table in dict.fromkeys(thing.table for thing in things)
        if table in tables_above(runner.catalogue, count.of.table)
    }
    figures = [*counts, *positions.values()]
    counting = Query("show", tuple(map(Item, (*query.by, *figures))), query.table, query.by, query.where)
    columns = runner.engine.table(runner.whole(_compiled(counting, runner.catalogue))).columns
    found = dict(zip(figures, columns[len(query.by) :], strict=True))
    rows = {count: _numbers(found[count].combine_chunks(), 0) for count in counts}
    fewest = dict(rows)
    for table in dict.fromkeys(table for _, table in positions):
        members = {count: _members(found[positions[count, table]]) for count in counts if (count, table) in positions}
        for codes in _coded([thing.name for thing in things if thing.table == table], table, runner):
            for count, (groups, places) in members.items():
                fewest[count] = np.minimum(fewest[count], _different(groups, codes[places], len(rows[count])))
    return Headcounts(columns[: len(query.by)], rows, fewest)


def _compiled(query: Query, catalogue: Catalogue) -> Compiled:
    """Compile a query that names the rows' positions, with a list of them in the place of each stand-in."""
    position = ColumnMeaning(name=ROW, type="integer", role="identifier")
    tables = [table.changed(columns=[position, *table.columns]) for table in catalogue.tables]
    context = Context(catalogue.changed(tables=tables), query.table, table_of_groups)
    tree = Statement(context, query, [f"column {number}" for number in range(len(query.items))], 0).select()
    for stand_in in list(tree.find_all(exp.ArgMax)):
        stand_in.replace(sql.function("list", stand_in.this))
    return Compiled(sql.text_of(tree), context.read)


def _members(positions: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """For each row that is in a group, the number of that group and the row's position."""
    lists = positions.combine_chunks()
    groups = np.repeat(np.arange(len(lists)), _numbers(pc.list_value_length(lists), 0))
    places = _numbers(lists.flatten(), -1)
    # A row that refers to nothing has no position in the linked table.
    return groups[places >= 0], places[places >= 0]


def _coded(names: list[str], table: str, runner: Runner) -> Iterator[np.ndarray]:
    """For each column, a number for the value at each position. A blank is -1."""
    at_a_time = MOST_CELLS // (runner.first_rows or runner.catalogue.table(table).rows or 1) or 1
    for start in range(0, len(names), at_a_time):
        select = f"SELECT {ROW}, {names_sql(names[start : start + at_a_time])} FROM {name_sql(table)}"
        yield from _codes_of(runner.engine, runner.whole(Compiled(select, [(table, "")])))


@lru_cache(2)
def _codes_of(engine: Engine, select: str) -> list[np.ndarray]:
    """They are kept for the next answer, as a table's file never changes and the codes hold none of its values."""
    positions, *columns = engine.table(select).columns
    places = _numbers(positions.combine_chunks(), -1)
    codes = np.full((len(columns), places.max(initial=0) + 1), -1, np.int32)
    for number, column in enumerate(columns):
        codes[number, places] = _numbers(column.combine_chunks().dictionary_encode().indices, -1)
    return list(codes)


def _different(groups: np.ndarray, codes: np.ndarray, group_count: int) -> np.ndarray:
    """How many different codes each group has."""
    width = codes.max(initial=0) + 1
    pairs = np.sort((groups * width + codes)[codes >= 0])
    is_new = np.diff(pairs, prepend=-1) != 0
    return np.bincount(pairs[is_new] // width, minlength=group_count)


def _numbers(array: pa.Array, blank: int) -> np.ndarray:
    """Arrow's own `fill_null` and `to_numpy` import pandas, which takes longer than all the rest of an answer."""
    filled = np.from_dlpack(array.drop_null().cast(pa.int64()))
    if not array.null_count:
        return filled
    numbers = np.full(len(array), blank)
    numbers[np.from_dlpack(array.is_valid().cast(pa.uint8())).astype(bool)] = filled
    return numbers
