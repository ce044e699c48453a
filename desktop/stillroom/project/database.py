"""An open file, its transactions, and reading that finds damage."""

import platform
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.outputs import Sources, writing_output
from stillroom.core.signature import user_name
from stillroom.project import checksums, locking
from stillroom.project.checksums import Row
from stillroom.project.damage import KINDS, Damaged, describe
from stillroom.project.opening import connect, copy_to, is_corruption, journal_of, make_project


class Database:
    """One connection and one lock, shared by every thread. The journal is gone after each commit."""

    def __init__(self, path: Path, create: bool, read_only: bool = False, wait_seconds: float = 0) -> None:
        """While another process has the file for longer than `wait_seconds`, it opens read-only."""
        self.lock = threading.RLock()
        self._after_commit: list[Callable[[], None]] = []
        self.has_shown_damage = False
        if not create and not path.is_file():
            raise BadInput(f"There is no project at {path}.")
        # A journal that a crash left is played back even for a look, as the file is not whole without it.
        if read_only and not journal_of(path).exists():
            held = None
            refusal = "it was opened for a look"
        else:
            held, refusal = locking.take(path, wait_seconds)
        try:
            # This is asked under the lock, or two processes could each take the file for their own.
            self.is_new = create and not path.exists()
            if self.is_new and refusal:
                raise BadInput(f"{path} cannot be made, as {refusal}.")
            if self.is_new:
                make_project(path)
            connection = connect(path, writable=not refusal)
        except BaseException:
            locking.let_go(held)
            raise
        self._use(path, connection, held, refusal)

    def _use(self, path: Path, connection: sqlite3.Connection, held: Any, refusal: str) -> None:
        self.path = path
        self.connection = connection
        self._held = held
        self.why_read_only = refusal
        with suppress(StillroomError):  # On a full disk it can still be read.
            if refusal == locking.IN_USE:
                for (who,) in self.rows("SELECT who FROM holder"):
                    self.why_read_only = f"{who} has it open"
            elif not refusal:
                with self.transaction():
                    self.rows("DELETE FROM holder")
                    self.rows("INSERT INTO holder VALUES (?)", f"{user_name()} on {platform.node()}")

    def rows(self, sql: str, *values: Any) -> list[Any]:
        """Run any SQL. What it writes gets its checksum, but what it reads is not verified."""
        with self.lock:
            try:
                return self.connection.execute(sql, values).fetchall()
            except sqlite3.Error as error:
                if is_corruption(error):
                    raise self.damage() from error
                raise StillroomError(f"{self.path.name} cannot be read or written: {error}.") from error

    def sound_rows(self, table: str, column: str, where: str = "", *values: Any) -> list[tuple[Any, Any]]:
        """Each row's key and `column`. `where` picks by `owner` and `key`. Raises Damaged if one is changed or lost."""
        with self.snapshot():
            try:
                rows, wrong = checksums.compare(self.connection, table, column, where, values)
            except sqlite3.Error as error:
                if not is_corruption(error):
                    raise StillroomError(f"{self.path.name} cannot be read: {error}.") from error
                self.has_shown_damage = True
                raise Damaged(self.path, [KINDS[table]]) from error
            if wrong:
                raise self.damage(*wrong)
        return rows

    def keys(self, table: str, where: str = "", *values: Any) -> list[Any]:
        """List the rows' keys. Unlike `sound_rows` it checks only that no row is lost, and so reads little."""
        return [key for key, _ in self.sound_rows(table, "", where, *values)]

    def verify(self, table: str, where: str = "", *values: Any) -> None:
        self.sound_rows(table, "NULL", where, *values)

    def verify_structure(self) -> None:
        if self.rows("PRAGMA integrity_check(1)") != [("ok",)] or self.rows("PRAGMA foreign_key_check"):
            raise self.damage()

    def damage(self, *rows: Row) -> Damaged:
        """The error that names these rows."""
        with self.lock:
            self.has_shown_damage = True
            return Damaged(self.path, [describe(self.connection, row) for row in rows])

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Hold the file still, so that no other thread or process changes it. Only read inside it."""
        with self.lock:
            if self.connection.in_transaction:
                yield
                return
            self.rows("BEGIN")
            try:
                yield
            finally:
                self.connection.rollback()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner transaction is part of the outer one. Never await inside."""
        if self.why_read_only:
            raise BadInput(f"{self.path.name} is read-only, as {self.why_read_only}. Save a copy to make changes.")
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
                waiting = self._after_commit
                self._after_commit = []
        for action in waiting:
            action()

    def after_commit(self, action: Callable[[], None]) -> None:
        self._after_commit.append(action)

    def copy(self, path: Path, sources: Sources = ()) -> None:
        """Write a copy. It never replaces a project, or one of `sources`."""
        locking.let_go(self._locked_copy(path, sources))

    def move(self, path: Path, sources: Sources = ()) -> None:
        """Carry on in a copy at `path`. If that fails, carry on where we are."""
        with self.lock:
            held = self._locked_copy(path, sources)
            try:
                connection = connect(path, writable=True)
            except BaseException:
                path.unlink()
                locking.let_go(held)
                raise
            self.close()
            self.is_new = False
            self._use(path, connection, held, "")

    def _locked_copy(self, path: Path, sources: Sources) -> Any:
        """Write a copy, and return the lock on it."""
        held, refusal = locking.take(path)
        if refusal:
            raise BadInput(f"The project cannot be saved as {path}, as {refusal}.")
        try:
            with self.lock, writing_output(path, sources) as partial:
                copy_to(self.connection, partial)
                journal_of(path).unlink(missing_ok=True)
        except BaseException as error:
            locking.let_go(held)
            if isinstance(error, sqlite3.Error):
                raise BadInput(f"The project cannot be saved as {path}: {error}.") from error
            raise
        return held

    def close(self, delete: bool = False) -> None:
        """Close the file. With `delete`, remove it too, before another process can open it."""
        with self.lock:
            # A file that still names its holder is checked throughout when it is next opened, and recovery is offered.
            if not self.has_shown_damage:
                with suppress(StillroomError, sqlite3.Error), self.transaction():
                    self.rows("DELETE FROM holder")
            self.connection.close()
            held = self._held
            self._held = None
            if delete and held:
                self.path.unlink(missing_ok=True)
            locking.let_go(held)
