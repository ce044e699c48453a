"""Tables that a plan's SQL can read by name."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from stillroom.core.values import plain
from stillroom.project.records import Version
from stillroom.questions.survey import Schema
from stillroom.tables.engine import Engine
from stillroom.tables.sql import ROW, name_sql, text_sql

MOST_ROWS = 10_000


@dataclass
class QueryTables:
    engine: Engine
    schema: Schema
    files: dict[str, Path]
    versions: dict[str, Version]
    """The version of each table that its file holds."""

    def whole(self, sql: str) -> str:
        """With the tables that it names, and their named measures."""
        views = []
        for table in (table for table in self.schema.tables if name_sql(table) in sql):
            measures = "".join(
                f", {each.formula} AS {name_sql(each.column.name)}"
                for each in self.schema.columns(table)
                if each.formula
            )
            rows = f"read_parquet({text_sql(self.files[table])}, file_row_number = true)"
            if (table, "file_row_number") in self.schema.fields:
                rows = f"(SELECT *, row_number() OVER () AS {ROW} FROM read_parquet({text_sql(self.files[table])}))"
            else:
                rows = f"(SELECT * RENAME (file_row_number AS {ROW}) FROM {rows})"
            views.append(f"{name_sql(table)} AS NOT MATERIALIZED (SELECT *{measures} FROM {rows})")
        return f"WITH {', '.join(views)} SELECT * FROM ({sql})"

    def table(self, sql: str) -> pa.Table:
        return self.engine.table(self.whole(sql))

    def rows(self, sql: str, most: int = MOST_ROWS) -> tuple[list[str], list[list[Any]], int]:
        """The columns, the first rows, and how many there are."""
        with self.engine.cursor() as cursor:
            rows = cursor.execute(f"{self.whole(sql)} LIMIT {most + 1}").fetchall()
            columns = [about[0] for about in cursor.description]
        count = len(rows) if len(rows) <= most else self.value(f"SELECT count(*) FROM ({sql})")
        return columns, [list(map(plain, row)) for row in rows[:most]], count

    def value(self, sql: str) -> Any:
        return plain(self.engine.rows(self.whole(sql))[0][0])
