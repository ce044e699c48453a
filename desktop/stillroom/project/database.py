"""An open file, the lock on it, and transactions."""

import os
import platform
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.signature import user_name
from stillroom.project.opening import connect, copy_to


class Database:
    """One connection and one lock, shared by every thread. The journal is gone after each commit."""

    def __init__(self, path: Path, create: bool, read_only: bool = False) -> None:
        self.lock = threading.RLock()
        self._held: Any = None
        self._after_commit: list[Callable[[], None]] = []
        if not create and not path.is_file():
            raise BadInput(f"There is no project at {path}.")
        self._open(path, read_only)

    def _open(self, path: Path, read_only: bool = False) -> None:
        """A journal that a crash left is played back even for a look, as the file is not whole without it."""
        only_looks = read_only and not path.with_name(f"{path.name}-journal").exists()
        self.path = path
        self._held, self.why_read_only = (None, "it was opened for a look") if only_looks else _take(path)
        try:
            self.connection = connect(path, writable=not self.why_read_only)
        except BadInput:
            self._release()
            raise
        if self.why_read_only == IN_USE:
            self.why_read_only = (
                f"{next((who for (who,) in self.rows('SELECT who FROM holder')), 'someone')} has it open"
            )
        elif not self.why_read_only:
            with suppress(StillroomError), self.transaction():  # On a full disk it can still be read.
                self.rows("DELETE FROM holder")
                self.rows("INSERT INTO holder VALUES (?)", f"{user_name()} on {platform.node()}")

    def rows(self, sql: str, *values: Any) -> list[Any]:
        with self.lock:
            try:
                return self.connection.execute(sql, values).fetchall()
            except sqlite3.Error as error:
                raise StillroomError(f"{self.path.name} cannot be read or written: {error}.") from error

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
                waiting, self._after_commit = self._after_commit, []
        for action in waiting:
            action()

    def after_commit(self, action: Callable[[], None]) -> None:
        self._after_commit.append(action)

    def copy(self, path: Path) -> None:
        held, refusal = _take(path)
        try:
            if refusal:
                raise BadInput(f"The project cannot be saved as {path}, as {refusal}.")
            with self.lock:
                copy_to(self.connection, path)
        except (sqlite3.Error, OSError) as error:
            raise BadInput(f"The project cannot be saved as {path}: {error}.") from error
        finally:
            _let_go(held)

    def move(self, path: Path) -> None:
        """Carry on in a copy at `path`."""
        with self.lock:
            self.copy(path)
            self.close()
            self._open(path)

    def close(self) -> None:
        with self.lock:
            with suppress(StillroomError, sqlite3.Error), self.transaction():
                self.rows("DELETE FROM holder")
            self.connection.close()
            self._release()

    def _release(self) -> None:
        held, self._held = self._held, None
        _let_go(held)


IN_USE = "it is open in another window"


def _take(path: Path) -> tuple[Any, str]:
    """The lock, or why there is none. The system holds it, so it ends with its process however that ends."""
    from filelock import FileLock, Timeout

    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.")
    lock = FileLock(path.resolve().with_name(f".{path.resolve().name}.lock"), timeout=0, thread_local=False, mode=0o666)
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError
        lock.acquire()
    except Timeout:
        return None, IN_USE
    except OSError:
        return None, "the file or its drive cannot be written"
    return lock, ""


def _let_go(lock: Any) -> None:
    if lock:
        with suppress(OSError):  # Windows cannot delete it while it is held, and its lock does that itself.
            Path(lock.lock_file).unlink()
        lock.release()
