"""Opening the file, and transactions on it."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.paths import written_whole
from stillroom.project.schema import APPLICATION_ID, MIGRATIONS

SHAPE = "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_stat%' ORDER BY name"


class Database:
    """One connection and one lock, shared by every thread. The journal is gone after each commit."""

    def __init__(self, path: Path, create: bool) -> None:
        self.path = path
        self.lock = threading.RLock()
        self._after_commit: list[Callable[[], None]] = []
        if not create and not path.is_file():
            raise BadInput(f"There is no project at {path}.")
        self.connection = _connect(path)

    def rows(self, sql: str, *values: Any) -> list[Any]:
        with self.lock:
            try:
                return self.connection.execute(sql, values).fetchall()
            except sqlite3.Error as error:
                raise StillroomError(f"{self.path.name} cannot be read or written: {error}.") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner transaction is part of the outer one. Never await inside."""
        with self.lock:
            if self.connection.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE")
            try:
                yield
                self.rows("COMMIT")
            finally:
                self.connection.rollback()
                waiting, self._after_commit = self._after_commit, []
        for action in waiting:
            action()

    def after_commit(self, action: Callable[[], None]) -> None:
        self._after_commit.append(action)

    def move(self, path: Path) -> None:
        """Carry on in a copy at `path`."""
        with self.lock:
            try:
                with written_whole(path) as partial, closing(sqlite3.connect(partial)) as copy:
                    self.connection.backup(copy)
            except (sqlite3.Error, OSError) as error:
                raise BadInput(f"The project cannot be saved as {path}: {error}.") from error
            moved = _connect(path)
            self.connection.close()
            self.path, self.connection = path, moved

    def close(self) -> None:
        with self.lock:
            self.connection.close()


def _connect(path: Path) -> sqlite3.Connection:
    connection = None
    try:
        connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=10)
        connection.executescript("PRAGMA trusted_schema = OFF; PRAGMA foreign_keys = ON; PRAGMA cell_size_check = ON")
        _upgrade(connection, path.name)
    except (sqlite3.Error, BadInput) as error:
        if connection:
            connection.close()
        if isinstance(error, BadInput):
            raise
        raise BadInput(f"{path} cannot be opened as a Stillroom project: {error}.") from error
    return connection


def _upgrade(connection: sqlite3.Connection, name: str) -> None:
    (version,), (owner,) = (connection.execute(f"PRAGMA {p}").fetchone() for p in ("user_version", "application_id"))
    shape = connection.execute(SHAPE).fetchall()
    if shape and owner != APPLICATION_ID:
        raise BadInput(f"{name} is a database, but not a Stillroom project.")
    if version > len(MIGRATIONS):
        raise BadInput(f"{name} was saved by a newer Stillroom (format {version}). Update Stillroom to open it.")
    with closing(sqlite3.connect(":memory:")) as ours:
        ours.executescript(";".join(MIGRATIONS[:version]))
        if shape != ours.execute(SHAPE).fetchall():  # A trigger or a view would run when we read or write.
            raise BadInput(f"{name} has been altered by another program, and is not safe to open.")
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        connection.executescript(
            f"BEGIN; {script}; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {number}; COMMIT"
        )
