"""Stored records as plain JSON, for conversions to read and change."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any

Body = dict[str, Any]


class Unconvertible(Exception):
    """A record is not what its format promised, or names one that is gone."""

    def __init__(self, table: str, id: int) -> None:
        super().__init__(f"Record {id} of {table} cannot be converted.")
        self.table = table
        self.id = id


def bodies(connection: sqlite3.Connection, table: str) -> dict[int, Body]:
    """Every record of the table by its id, oldest first."""
    found = {}
    for id, text in connection.execute(f"SELECT id, CAST(body AS BLOB) FROM {table} ORDER BY id").fetchall():
        try:
            found[id] = json.loads(text)
        except (ValueError, TypeError) as error:
            raise Unconvertible(table, id) from error
    return found


def rewrite(connection: sqlite3.Connection, table: str, change: Callable[[Body], Body | None]) -> None:
    """Call `change` on each record of the table. It returns the new body, or edits the one given and returns None.

    While it runs, the body also holds the record's "id".
    """
    for id, body in bodies(connection, table).items():
        try:
            body["id"] = id
            returned = change(body)
        except (LookupError, ValueError, TypeError, AttributeError) as error:
            raise Unconvertible(table, id) from error
        changed = body if returned is None else returned
        changed.pop("id", None)
        text = json.dumps(changed, ensure_ascii=False, separators=(",", ":"))
        connection.execute(f"UPDATE {table} SET body = ? WHERE id = ?", (text, id))
