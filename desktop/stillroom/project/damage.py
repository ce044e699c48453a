"""Saying which part of a project is damaged, in the analyst's words."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.wording import quoted
from stillroom.project.checksums import Row

MOST_NAMED = 5
KINDS = {
    "blobs": "a stored file",
    **dict.fromkeys(("sources", "versions", "datasets"), "a table"),
    **dict.fromkeys(("documents", "contents"), "a document"),
    "chats": "a chat",
    "messages": "a message",
    **dict.fromkeys(("runs", "visits", "cells", "experiments", "approvals", "checkpoints", "writes"), "an analysis"),
    "models": "a model",
    "lessons": "a lesson",
    "guesses": "the catalogue’s guesses",
    "tiles": "a tile of the report",
    "reports": "the report’s title, slicers and period",
    "notes": "a note",
    "jobs": "a job",
    "events": "an entry of the history",
}
"""What a row of each table is, or is part of."""
NAMED = {"datasets": "table", "documents": "document", "chats": "chat", "models": "model", "jobs": "job"}
OWNERS = {"contents": "documents", "visits": "runs", "cells": "visits", "experiments": "visits", "approvals": "visits"}


class NotWhole(BadInput):
    """A file, or a part of it, is not as it was stored."""


class Damaged(NotWhole):
    """What is left of it can be recovered."""

    def __init__(self, path: Path, parts: Iterable[str] = (), cause: str = "") -> None:
        self.path = path
        self.parts = list(dict.fromkeys(parts))
        where = ""
        if self.parts:
            where = f", in {' and '.join(self.parts[:MOST_NAMED])}"
            where += " and more" if len(self.parts) > MOST_NAMED else ""
        sentences = (
            f"{path.name} is damaged{where}.",
            cause,
            "What can still be read can be recovered into a new file.",
        )
        super().__init__(" ".join(sentence for sentence in sentences if sentence))


def describe(connection: sqlite3.Connection, row: Row) -> str:
    """Such as: the table “sales”. Where the records that would name it cannot be read either: a table."""
    with suppress(sqlite3.Error, LookupError, ValueError, TypeError):
        if row.table == "blobs":
            return _describe_blob(connection, row.owner)
        if row.table in ("checkpoints", "writes"):
            return _describe_record(connection, "runs", int(str(row.owner).removeprefix("run-")))
        if row.table == "messages":
            return f"a message of {_describe_record(connection, 'chats', row.owner)}"
        if row.table in OWNERS:
            return _describe_record(connection, OWNERS[row.table], row.owner)
        return _describe_record(connection, row.table, row.key)
    return KINDS[row.table]


def _describe_blob(connection: sqlite3.Connection, blob: str) -> str:
    for table in ("sources", "documents", "models", "cells"):
        for (id,) in connection.execute(f"SELECT id FROM {table} WHERE instr(body, ?)", [blob]).fetchall():
            return _describe_record(connection, table, id)
    return KINDS["blobs"]


def _describe_record(connection: sqlite3.Connection, table: str, id: int) -> str:
    if table in NAMED:
        return f"the {NAMED[table]} {quoted(_field(connection, table, id, 'name'))}"
    if table == "runs":
        return f"the analysis of {quoted(_field(connection, table, id, 'framing')['target'])}"
    if table in OWNERS:
        (owner,) = connection.execute(f"SELECT owner FROM {table} WHERE id = ?", [id]).fetchone()
        return _describe_record(connection, OWNERS[table], owner)
    if table == "sources":
        query = "SELECT id FROM versions WHERE json_valid(body) AND json_extract(body, '$.source') = ?"
        (version,) = connection.execute(query, [id]).fetchone()
        return _describe_record(connection, "versions", version)
    if table == "versions":  # Its table's list is asked, as the version itself may be what is damaged.
        for (dataset,) in connection.execute("SELECT id FROM datasets WHERE json_valid(body)").fetchall():
            if any(id in _field(connection, "datasets", dataset, part) for part in ("history", "undone")):
                return _describe_record(connection, "datasets", dataset)
        return _describe_record(connection, "datasets", _field(connection, table, id, "table"))
    return KINDS[table]


def _field(connection: sqlite3.Connection, table: str, id: int, name: str) -> Any:
    (body,) = connection.execute(f"SELECT body FROM {table} WHERE id = ?", [id]).fetchone()
    return json.loads(body)[name]
