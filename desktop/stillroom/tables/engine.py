"""A locked-down DuckDB that can read and spill in one folder only. It runs only SQL that Stillroom compiled."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from stillroom.core.doors import Door
from stillroom.core.errors import BadInput, Stopped
from stillroom.core.paths import written_whole
from stillroom.tables.profile import column_type
from stillroom.tables.records import LINE, ColumnType
from stillroom.tables.sql import ROW, as_type_sql, name_sql, text_sql

if TYPE_CHECKING:
    import duckdb

ROW_GROUP = 32_768
"""Small, so that the grid can fetch a page quickly."""


def connect(folder: Path | None = None) -> duckdb.DuckDBPyConnection:
    import duckdb

    switches = ("autoinstall_known_extensions", "autoload_known_extensions", "allow_community_extensions")
    connection = duckdb.connect(
        config=dict.fromkeys((*switches, "python_enable_replacements"), False)
        | {"memory_limit": "1GB", "temp_directory": str(folder / "spill") if folder else ""}
    )
    if folder:
        connection.execute(f"SET allowed_directories = [{text_sql(folder)}]")
    connection.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_external_access = false; SET lock_configuration = true")
    return connection


def scan(path: Path) -> str:
    """A Parquet file's rows, each with its position."""
    return f"(SELECT *, row_number() OVER () AS {ROW} FROM read_parquet({text_sql(path)}))"


class Engine:
    """Any thread may call it. DuckDB is loaded for the first query, which adding a table seldom needs."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._functions: list[tuple[str, Callable[..., pa.Array], list[str], str]] = []
        self._connection = Door(self._connect)
        self._running: set[duckdb.DuckDBPyConnection] = set()
        self._lock = threading.Lock()

    def _connect(self) -> duckdb.DuckDBPyConnection:
        connection = connect(self._folder)
        for name, function, takes, returns in self._functions:
            types = list(map(connection.sqltype, takes)), connection.sqltype(returns)
            connection.create_function(name, function, *types, type="arrow", null_handling="special")  # type: ignore[call-overload]
        return connection

    @contextmanager
    def cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        import duckdb

        connection = self._connection()
        with self._lock:
            cursor = connection.cursor()
            self._running.add(cursor)
        try:
            yield cursor
        except duckdb.InterruptException as error:
            raise Stopped("Stopped.") from error
        except duckdb.Error as error:
            raise BadInput(_plain(error)) from error
        finally:
            with self._lock:
                self._running.discard(cursor)
                cursor.close()

    def define(self, name: str, function: Callable[..., pa.Array], takes: list[str], returns: str) -> None:
        """Call it before the first query."""
        self._functions.append((name, function, takes, returns))

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with self.cursor() as cursor:
            return cursor.execute(sql).fetchall()

    def table(self, sql: str) -> pa.Table:
        with self.cursor() as cursor:
            return cursor.sql(sql).to_arrow_table()

    def columns(self, sql: str) -> dict[str, ColumnType]:
        schema = self.table(f"SELECT * FROM ({sql}) LIMIT 0").schema
        # DuckDB sums whole numbers into a type that Arrow calls a decimal with no fraction.
        return {
            field.name: "integer" if getattr(field.type, "scale", None) == 0 else column_type(field.type)
            for field in schema
            if field.name not in (LINE, ROW)
        }

    def tidy(self, sql: str) -> str:
        """The query in Stillroom's own types, with no infinite numbers and without its row positions."""
        schema = self.table(f"SELECT * FROM ({sql}) LIMIT 0").schema
        intervals = {field.name for field in schema if pa.types.is_interval(field.type)}

        def typed(name: str, kind: ColumnType) -> str:
            value = as_type_sql(f"epoch({name_sql(name)})" if name in intervals else name_sql(name), kind)
            return (
                f"{f'CASE WHEN isfinite({value}) THEN {value} END' if kind == 'number' else value} AS {name_sql(name)}"
            )

        return f"SELECT {', '.join(typed(*column) for column in self.columns(sql).items())}, {LINE} FROM ({sql})"

    def write(self, sql: str, path: Path) -> None:
        with written_whole(path) as partial:
            self.rows(f"COPY ({sql}) TO {text_sql(partial)} (FORMAT parquet, ROW_GROUP_SIZE {ROW_GROUP})")

    def interrupt(self) -> None:
        with self._lock:
            for cursor in self._running:
                cursor.interrupt()

    def close(self) -> None:
        self.interrupt()
        if connection := self._connection.built:
            connection.close()


def _plain(error: duckdb.Error) -> str:
    import duckdb

    first = re.sub(r"^[\w ]+ Error: ", "", str(error).split("\n")[0]).split(" You might need")[0]
    return f"That does not suit the columns’ types: {first}" if isinstance(error, duckdb.BinderException) else first
