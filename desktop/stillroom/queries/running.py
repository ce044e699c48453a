"""Running a resolved query on Parquet files. These calls block."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Expression, Query
from stillroom.core.values import plain
from stillroom.core.wording import unused_name
from stillroom.queries.compiling import Compiled, compile_query, shown_by
from stillroom.queries.extremes import is_extreme, too_extreme
from stillroom.queries.titles import title_of
from stillroom.tables.engine import Engine
from stillroom.tables.sql import ROW, name_sql, text_sql

MOST_ROWS = 10_000
SPARE = 6
"""So many rows past a ranking's cut are looked at, for a tie."""
POSITION = "file_row_number"


@dataclass
class Result:
    query: Query
    shown: list[Expression]
    """What each column holds. A yes or no answer has none."""
    titles: list[str]
    rows: list[list[Any]]
    count: int
    """How many rows there are, which may be more than were kept."""
    sql: str
    read: list[tuple[str, str]]
    """Each table and column that it read."""
    tied: list[list[Any]] = field(default_factory=list)
    """Some of the rows that a ranking cut off, though they are level with one that it kept."""


@dataclass
class Runner:
    engine: Engine
    catalogue: Catalogue
    files: dict[str, Path]
    first_rows: int | None = None
    """If given, only so many rows of each table are read."""
    keeps_blanks: bool = False
    """Even rows with no date have a group, so that a pivot's rows make up its total."""
    is_a_trial: bool = False
    """Its results are never shown. What would mislead runs too, so that it is understood and then refused by name."""

    def titles(self, query: Query) -> list[str]:
        titles: list[str] = []
        for item in shown_by(query) if query.kind != "any" else ():
            titles.append(unused_name(item.title or title_of(item.expression, self.catalogue), titles))
        return titles or ["answer"]

    def compiled(self, query: Query, spare: int = 0) -> Compiled:
        return compile_query(query, self.catalogue, self.titles(query), spare, self.keeps_blanks, self.is_a_trial)

    def run(self, query: Query, most: int = MOST_ROWS) -> Result:
        """Raises BadInput if the query does not suit the tables."""
        compiled = self.compiled(query)
        shown = [item.expression for item in shown_by(query)] if query.kind != "any" else []
        result = Result(query, shown, self.titles(query), [], 0, compiled.sql, compiled.columns)
        if query.ranking and query.kind != "any":
            ranked = self.engine.rows(self.whole(self.compiled(query, SPARE)))
            self._check_finite(ranked, compiled)
            rows, tied = _cut(ranked, query)
            result.rows, result.count, result.tied = _plain(rows[:most]), len(rows), _plain(tied)
            return result
        rows = self.engine.rows(f"{self.whole(compiled)} LIMIT {most + 1}")
        self._check_finite(rows, compiled)
        result.rows, result.count = _plain(rows[:most]), len(rows)
        if len(rows) > most:
            result.count = self.engine.rows(f"SELECT count(*) FROM ({self.whole(compiled)})")[0][0]
        return result

    def _check_finite(self, rows: list[tuple[Any, ...]], compiled: Compiled) -> None:
        """A figure that has overflowed would otherwise pass for one with no data."""
        columns = [column for table, name in compiled.columns if (column := self.catalogue.table(table).column(name))]
        extreme = [column.name for column in columns if is_extreme(column)]
        if not extreme or self.is_a_trial:
            return
        if any(isinstance(cell, float) and not math.isfinite(cell) for row in rows for cell in row):
            raise too_extreme(extreme[0])

    def values_of(self, table: str, column: str) -> list[str] | None:
        """Every value of a text column, or None if it has too many."""
        values = f"SELECT DISTINCT {name_sql(column)} FROM read_parquet({text_sql(self.files[table])})"
        meaning = self.catalogue.table(table).column(column)
        if meaning is None or meaning.distinct is None or meaning.distinct > MOST_ROWS:
            return None
        return [value for (value,) in self.engine.rows(values) if value is not None]

    def table(self, query: Query) -> pa.Table:
        """All of the result."""
        return self.engine.table(self.whole(self.compiled(query)))

    def whole(self, compiled: Compiled) -> str:
        """The SQL, with the tables that it names."""
        views = [self._view(table) for table in dict.fromkeys(table for table, _ in compiled.columns)]
        return f"WITH {', '.join(views)} SELECT * FROM ({compiled.sql})"

    def _view(self, table: str) -> str:
        file = text_sql(self.files[table])
        if any(column.name.casefold() == POSITION for column in self.catalogue.table(table).columns):
            rows = f"SELECT *, row_number() OVER () AS {ROW} FROM read_parquet({file})"
        else:
            rows = f"SELECT * RENAME ({POSITION} AS {ROW}) FROM read_parquet({file}, {POSITION} = true)"
        limit = f" LIMIT {self.first_rows}" if self.first_rows else ""
        return f"{name_sql(table)} AS NOT MATERIALIZED ({rows}{limit})"


def _cut(ranked: list[tuple[Any, ...]], query: Query) -> tuple[list[Any], list[Any]]:
    """The rows that a ranking keeps, and those outside it that are level with one of them."""
    assert query.ranking
    places = range(query.ranking.skip + 1, query.ranking.skip + query.ranking.count + 1)
    kept = [row for row in ranked if row[-3] in places]
    levels = {_level(row) for row in kept}
    tied = [row[:-3] for row in ranked if row[-3] not in places and _level(row) in levels]
    return [row[:-3] for row in kept][: query.limit], tied


def _level(row: tuple[Any, ...]) -> tuple[Any, Any]:
    """Totals that were added in another order differ in their last digits."""
    figure, group = row[-2:]
    return float(f"{figure:.12g}") if isinstance(figure, float) else figure, group


def _plain(rows: list[Any]) -> list[list[Any]]:
    return [list(map(plain, row)) for row in rows]
