"""Files inside the project, in chunks. They are written in short hidden batches, and published with their record."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from stillroom.core.errors import BadInput
from stillroom.core.paths import written_whole
from stillroom.project.database import Database

CHUNK_BYTES = 8 << 20
ABANDONED_SECONDS = 3600
"""An unpublished blob this old was left by a crash. A younger one may be another process's work in hand."""


class Blobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, file: IO[bytes]) -> str:
        blob = os.urandom(12).hex()
        chunks: Iterator[bytes] = iter(lambda: file.read(CHUNK_BYTES), b"")
        for part, chunk in enumerate(chunks):
            with self._database.transaction():
                self._database.rows("INSERT OR IGNORE INTO unpublished VALUES (?, ?)", blob, time.time())
                self._database.rows("INSERT INTO blobs VALUES (?, ?, ?)", blob, part, chunk)
        return blob

    def put_file(self, path: Path) -> str:
        with path.open("rb") as file:
            return self.put(file)

    def publish(self, *blobs: str) -> None:
        """Call inside the transaction that stores the record which names them."""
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

    def ends_on_a_full_chunk(self, blob: str) -> bool:
        """Then more of it may have followed."""
        return self._database.rows("SELECT length(bytes) FROM blobs WHERE id = ? ORDER BY part DESC LIMIT 1", blob) == [
            (CHUNK_BYTES,)
        ]

    def read(self, blob: str) -> bytes:
        return b"".join(
            part for (part,) in self._database.rows("SELECT bytes FROM blobs WHERE id = ? ORDER BY part", blob)
        )

    def unpack(self, blob: str, path: Path) -> Path:
        parts = self._database.rows("SELECT part FROM blobs WHERE id = ? ORDER BY part", blob)
        if not parts:
            raise BadInput(f"{self._database.path.name} is damaged: some of its data is missing.")
        with written_whole(path) as partial, partial.open("wb") as file:
            for (part,) in parts:
                file.write(self._database.rows("SELECT bytes FROM blobs WHERE id = ? AND part = ?", blob, part)[0][0])
        return path
