"""Files inside the project, in chunks. They are written in short hidden batches, and published with their record."""

import os
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Protocol

from stillroom.core.paths import written_whole
from stillroom.project.checksums import Row
from stillroom.project.damage import Damaged
from stillroom.project.database import Database

CHUNK_BYTES = 8 << 20
ABANDONED_SECONDS = 3600
"""An unpublished blob this old was left by a crash. A younger one may be another process's work in hand."""


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Blobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, file: Readable) -> str:
        blob = os.urandom(12).hex()
        chunks: Iterator[bytes] = iter(lambda: file.read(CHUNK_BYTES), b"")
        first = next(chunks, b"")  # An empty file has a part too, or it could not be told from one that is lost.
        for part, chunk in enumerate(chain([first], chunks)):
            with self._database.transaction():
                self._database.rows("INSERT OR IGNORE INTO unpublished VALUES (?, ?)", blob, time.time())
                self._database.rows("INSERT INTO blobs VALUES (?, ?, ?)", blob, part, chunk)
        return blob

    def put_file(self, path: Path) -> str:
        with path.open("rb") as file:
            return self.put(file)

    def publish(self, *blobs: str) -> None:
        """Mark the blobs as in use. Call it inside the transaction that stores the record which names them."""
        for blob in blobs:
            self._database.rows("DELETE FROM unpublished WHERE blob = ?", blob)

    def delete(self, *blobs: str) -> None:
        for blob in blobs:
            with self._database.transaction():
                self._database.rows("DELETE FROM blobs WHERE id = ?", blob)
                self.publish(blob)

    def clear_abandoned(self) -> None:
        old = self._database.rows("SELECT blob FROM unpublished WHERE started < ?", time.time() - ABANDONED_SECONDS)
        self.delete(*(blob for (blob,) in old))

    def published(self) -> set[str]:
        return {blob for (blob,) in self._database.rows("SELECT id FROM blobs EXCEPT SELECT blob FROM unpublished")}

    def read(self, blob: str) -> bytes:
        """Raises Damaged unless it is as it was stored. No name means no bytes."""
        return b"".join(self._parts(blob)) if blob else b""

    def unpack(self, blob: str, path: Path) -> Path:
        """Raises Damaged, and writes nothing, unless it is as it was stored."""
        with written_whole(path) as partial, partial.open("wb") as file:
            for part in self._parts(blob):
                file.write(part)
        return path

    def verify(self) -> None:
        """Raises Damaged for all that are not as they were stored. Other threads get their turn between parts."""
        parts = []
        for (blob,) in self._database.rows("SELECT DISTINCT owner FROM checksums WHERE place = 'blobs'"):
            try:
                for _ in self._parts(blob, must_exist=False):  # It may have been deleted since.
                    pass
            except Damaged as damage:
                parts += damage.parts
        if parts:
            raise Damaged(self._database.path, parts)
        self._database.keys("blobs")

    def _parts(self, blob: str, must_exist: bool = True) -> Iterator[bytes]:
        database = self._database
        try:
            numbers = database.keys("blobs", "WHERE owner = ?", blob)
            unread = len(numbers)
            for number in numbers:
                for _, part in database.sound_rows("blobs", "bytes", "WHERE owner = ? AND key = ?", blob, number):
                    unread -= 1
                    yield part
        except Damaged as error:  # Even where SQLite cannot say which row it failed on, we know.
            raise database.damage(Row("blobs", blob, 0)) from error
        if must_exist and (unread or not numbers):
            raise database.damage(Row("blobs", blob, 0))
