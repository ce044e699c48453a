"""Connecting to a project file. Nothing in it runs, and one that is not ours, or not whole, is not changed."""

import sqlite3
from contextlib import closing
from pathlib import Path

from stillroom.core.errors import BadInput
from stillroom.core.paths import written_whole
from stillroom.project.migrations import migrate
from stillroom.project.schema import APPLICATION_ID, MIGRATIONS

SHAPE = "SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_stat%' ORDER BY name"
# Deleted rows are overwritten. Without spilling, the file itself changes only for the moment of a commit.
PRAGMAS = (
    "trusted_schema = OFF",
    "foreign_keys = ON",
    "cell_size_check = ON",
    "mmap_size = 0",
    "secure_delete = ON",
    "cache_spill = OFF",
)


class Damaged(BadInput):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path.name} is damaged, and has not been changed. It may have been copied in the middle of a "
            "save. What can still be read can be recovered into a new file."
        )
        self.path = path


def plain_connection(path: Path | None, mode: str = "rwc") -> sqlite3.Connection:
    """With no path, a temporary database."""
    address = f"{path.resolve().as_uri()}?mode={mode}" if path else ""
    connection = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False, timeout=10)
    try:
        connection.executescript(";".join(f"PRAGMA {pragma}" for pragma in PRAGMAS))
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def connect(path: Path, writable: bool) -> sqlite3.Connection:
    connection = None
    try:
        connection = plain_connection(path, "rwc" if writable else "ro")
        version = _format_of(connection, path.name)
        if version and writable and connection.execute("SELECT 1 FROM holder").fetchone() and not is_whole(connection):
            raise Damaged(path)  # Only a file that was not closed is read through, so a large one opens at once.
        if version < len(MIGRATIONS):
            connection = _upgraded(connection, path, version, writable)
        return connection
    except (sqlite3.Error, OSError, BadInput) as error:
        if connection:
            connection.close()
        if isinstance(error, BadInput):
            raise
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_CORRUPT:
            raise Damaged(path) from error
        raise BadInput(f"{path} cannot be opened as a Stillroom project: {error}.") from error


def is_whole(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)


def backups_of(path: Path) -> list[Path]:
    return sorted(other for other in path.parent.iterdir() if other.name.startswith(f"{path.name}.format-"))


def copy_to(connection: sqlite3.Connection, path: Path) -> None:
    with written_whole(path) as partial, closing(sqlite3.connect(partial)) as copy:
        connection.backup(copy)
        copy.executescript("DELETE FROM holder")


def _format_of(connection: sqlite3.Connection, name: str) -> int:
    (version,), (owner,) = (connection.execute(f"PRAGMA {p}").fetchone() for p in ("user_version", "application_id"))
    shape = connection.execute(SHAPE).fetchall()
    if shape and owner != APPLICATION_ID:
        raise BadInput(f"{name} is a database, but not a Stillroom project.")
    if version > len(MIGRATIONS):
        raise BadInput(f"{name} was saved by a newer Stillroom (format {version}). Update Stillroom to open it.")
    with closing(sqlite3.connect(":memory:")) as ours:
        ours.executescript(";".join(MIGRATIONS[:version]))
        if (
            version < 0 or shape != ours.execute(SHAPE).fetchall()
        ):  # A trigger or a view would run when we read or write.
            raise BadInput(f"{name} has been altered by another program, and is not safe to open.")
    return int(version)


def _upgraded(connection: sqlite3.Connection, path: Path, version: int, writable: bool) -> sqlite3.Connection:
    """A file that can be written is backed up first. One that cannot is upgraded in a temporary copy."""
    if not writable:
        with closing(connection):
            connection.backup(copy := plain_connection(None))
        connection = copy
    elif version:
        copy_to(connection, path.with_name(f"{path.name}.format-{version}.backup"))
    migrate(connection, version)
    return connection
