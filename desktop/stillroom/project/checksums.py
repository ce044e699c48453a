"""A checksum for each stored row, kept in a table of its own so that a row which is lost shows too.

Triggers keep them up to date whatever SQL writes. They belong to the connection, so the file holds nothing that runs.
"""

import sqlite3
import zlib
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Layout:
    """How a table's rows are told apart. `owner` and `key` are SQL, in which {row} stands for the row."""

    owner: str
    key: str
    columns: tuple[str, ...]

    def identity(self, row: str) -> str:
        return f"{self.owner}, {self.key}".format(row=row)

    def checksum(self, row: str) -> str:
        # Damaged text may not be UTF-8, so the function is handed bytes, and the types beside them.
        values = (f"typeof({row}.{column}), CAST({row}.{column} AS BLOB)" for column in self.columns)
        return f"checksum_of({', '.join(values)})"


RECORD = Layout("0", "{row}.id", ("id", "body"))
OWNED_RECORD = Layout("{row}.owner", "{row}.id", ("id", "owner", "body"))
CHECKPOINT_KEY = "{row}.checkpoint_ns || ' ' || {row}.checkpoint_id"
CHECKPOINT_COLUMNS = ("thread_id", "checkpoint_ns", "checkpoint_id", "type")
LAYOUTS = {
    "blobs": Layout("{row}.id", "{row}.part", ("id", "part", "bytes")),
    **dict.fromkeys(
        ("sources", "versions", "datasets", "chats", "events", "documents", "lessons", "guesses", "notes", "jobs"),
        RECORD,
    ),
    **dict.fromkeys(("tiles", "reports"), RECORD),
    **dict.fromkeys(
        ("messages", "runs", "visits", "cells", "experiments", "approvals", "models", "contents"), OWNED_RECORD
    ),
    "checkpoints": Layout(
        "{row}.thread_id", CHECKPOINT_KEY, (*CHECKPOINT_COLUMNS, "parent_checkpoint_id", "checkpoint", "metadata")
    ),
    "writes": Layout(
        "{row}.thread_id",
        CHECKPOINT_KEY + " || ' ' || {row}.task_id || ' ' || {row}.idx",
        (*CHECKPOINT_COLUMNS, "task_id", "task_path", "idx", "channel", "value"),
    ),
}


class Row(NamedTuple):
    """Which row. A record's key is its id. A part of a blob has the blob as its owner, and its number as its key."""

    table: str
    owner: Any
    key: Any


def _checksum_of(*values: str | bytes | None) -> int:
    checksum = 0
    for value in values:
        checksum = zlib.crc32(value.encode() if isinstance(value, str) else value or b"", checksum)
    return checksum


def prepare(connection: sqlite3.Connection) -> None:
    """Let the connection work out checksums, and read damaged text far enough to find that it is damaged."""
    connection.create_function("checksum_of", -1, _checksum_of, deterministic=True)
    connection.text_factory = lambda text: text.decode(errors="replace")


def record_all(connection: sqlite3.Connection) -> None:
    """Take every row as it is now to be right."""
    connection.execute("DELETE FROM checksums")
    for table in LAYOUTS:
        connection.execute(f"INSERT INTO checksums SELECT '{table}', owner, key, checksum FROM ({as_found(table)})")


def keep_up_to_date(connection: sqlite3.Connection) -> None:
    """From now on, each change through this connection changes the row's checksum with it."""
    connection.execute("PRAGMA recursive_triggers = ON")  # Otherwise a row that REPLACE deletes sets off no trigger.
    for table, layout in LAYOUTS.items():
        add = f"INSERT INTO checksums VALUES ('{table}', {layout.identity('NEW')}, {layout.checksum('NEW')});"
        owner = layout.owner.format(row="OLD")
        key = layout.key.format(row="OLD")
        # The plus signs take away the columns' types, with which SQLite would not use the index.
        drop = f"DELETE FROM checksums WHERE place = '{table}' AND owner = +{owner} AND key = +({key});"
        for change, actions in (("INSERT", add), ("DELETE", drop), ("UPDATE", drop + add)):
            connection.execute(f"CREATE TEMP TRIGGER {table}_{change} AFTER {change} ON {table} BEGIN {actions} END")


def as_found(table: str) -> str:
    """A query for the table's rows with their `owner`, `key` and `checksum`, and the rest of their columns."""
    layout = LAYOUTS[table]
    owner = layout.owner.format(row=table)
    key = layout.key.format(row=table)
    rest = ", ".join(column for column in layout.columns if column != "owner")
    return f"SELECT {owner} AS owner, {key} AS key, {layout.checksum(table)} AS checksum, {rest} FROM {table}"


def compare(
    connection: sqlite3.Connection, table: str, column: str = "NULL", where: str = "", values: tuple[Any, ...] = ()
) -> tuple[list[tuple[Any, Any]], list[Row]]:
    """The key and one column of each row, in key order; and the rows that are changed or lost, or were never stored.

    `where` picks rows by `owner` and `key`. With `column` "", only which rows are there is compared, which is quick.
    Call it inside a transaction, or another process's change could pass for damage.
    """
    checksum = "checksum" if column else "NULL"
    recorded = f"SELECT owner, key, checksum FROM checksums WHERE place = '{table}'"
    expected = set(connection.execute(f"SELECT owner, key, {checksum} FROM ({recorded}) {where}", values))
    query = f"SELECT owner, key, {checksum}, {column or 'NULL'} FROM ({as_found(table)}) {where}"
    rows = connection.execute(query, values).fetchall()
    found = {row[:3] for row in rows}
    # A row whose id is damaged is both lost and a stranger. The lost one is what can be named.
    wrong = (expected - found) or (found - expected)
    if wrong:
        return [], [Row(table, owner, key) for owner, key, _ in sorted(wrong, key=repr)]
    by_key = {key: value for _, key, _, value in rows}
    return sorted(by_key.items()), []
