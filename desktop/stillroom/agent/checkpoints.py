"""LangGraph's checkpoints, in the project file, as plain JSON."""

import asyncio
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Interrupt

from stillroom.core.errors import BadInput
from stillroom.project.database import Database

UNREADABLE = "Where this analysis stood cannot be read from the file. Start it again."


class PlainData:
    """LangGraph's own serialiser builds whatever class a file names. This one builds only an Interrupt."""

    def dumps_typed(self, value: Any) -> tuple[str, bytes]:
        def plain(item: Any) -> Any:
            return {"interrupt": [item.value, item.id]} if isinstance(item, Interrupt) else repr(item)

        return "json", json.dumps(value, default=plain).encode()

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        def built(item: dict[str, Any]) -> Any:
            return (
                Interrupt(value=item["interrupt"][0], id=item["interrupt"][1]) if list(item) == ["interrupt"] else item
            )

        try:
            return json.loads(data[1], object_hook=built)
        except (ValueError, TypeError, LookupError) as error:
            raise BadInput(UNREADABLE) from error


class ProjectSaver(SqliteSaver):
    """It uses the project's own connection, lock and schema, so the file stays one file with no write-ahead log."""

    def __init__(self, database: Database) -> None:
        super().__init__(database.connection, serde=PlainData())
        self._database = database
        self.is_setup = True

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        with self._database.transaction() if transaction else self._database.lock:
            self.conn = self._database.connection  # It changes when the project is given a name.
            with closing(self.conn.cursor()) as cursor:
                yield cursor

    async def aget_tuple(self, *arguments: Any, **options: Any) -> Any:
        found = await asyncio.to_thread(self.get_tuple, *arguments, **options)
        if found and not (isinstance(found.checkpoint, dict) and "channel_versions" in found.checkpoint):
            raise BadInput(UNREADABLE)
        return found

    async def aput(self, *arguments: Any, **options: Any) -> Any:
        return await asyncio.to_thread(self.put, *arguments, **options)

    async def aput_writes(self, *arguments: Any, **options: Any) -> None:
        await asyncio.to_thread(self.put_writes, *arguments, **options)
