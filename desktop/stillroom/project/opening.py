"""Connecting to a project file. Nothing in it runs, and one that is not ours, or not whole, is not changed."""

import sqlite3
from contextlib import closing
from pathlib import Path

from stillroom.core.errors import BadInput
from stillroom.core.outputs import writing_output
from stillroom.project import checksums
from stillroom.project.checksums import Row
from stillroom.project.damage import KINDS, Damaged, NotWhole, describe
from stillroom.project.migrations.stored import Unconvertible
from stillroom.project.schema import APPLICATION_ID, FIRST_WITH_CHECKSUMS, MIGRATIONS

UNCHANGED = "It has been left as it is."
LARGE_TABLES = ("blobs", "contents")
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


def plain_connection(path: Path | None, mode: str = "rwc") -> sqlite3.Connection:
    """Connect to the SQLite file, or to a temporary database if there is no path."""
    address = f"{path.resolve().as_uri()}?mode={mode}" if path else ""
    connection = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False, timeout=10)
    try:
        checksums.prepare(connection)
        connection.executescript(";".join(f"PRAGMA {pragma}" for pragma in PRAGMAS))
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def _migrate(connection: sqlite3.Connection, version: int) -> None:
    from stillroom.project.migrations.upgrading import migrate  # Most files need none, and it is slow to import.

    migrate(connection, version)


def journal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-journal")


def make_project(path: Path) -> None:
    """The file appears with its tables in it, so neither a crash nor another process ever finds it empty."""
    try:
        with writing_output(path) as partial, closing(plain_connection(partial)) as connection:
            _migrate(connection, 0)
            journal_of(path).unlink(missing_ok=True)  # A deleted project's would be played back into this one.
    except sqlite3.Error as error:
        raise BadInput(f"{path} cannot be made: {error}.") from error


def connect(path: Path, writable: bool) -> sqlite3.Connection:
    """A connection to the project in today's format. Raises NotWhole for a file that must not be written to."""
    connection = None
    try:
        refuse_empty(path)
        connection = plain_connection(path, "rw" if writable else "ro")
        connection.execute("BEGIN")  # No other process can commit while the file is looked over.
        version = _format_of(connection, path)
        _refuse_cut(connection, path)
        if writable:
            _refuse_damaged(connection, path, version)
        connection.rollback()
        if version < len(MIGRATIONS):
            connection = _upgraded(connection, path, version, writable)
        if writable:
            checksums.keep_up_to_date(connection)
        return connection
    except (sqlite3.Error, OSError, UnicodeDecodeError, BadInput, Unconvertible) as error:
        if connection:
            connection.close()
        if isinstance(error, BadInput):
            raise
        if isinstance(error, Unconvertible):
            raise Damaged(path, [KINDS[error.table]]) from error
        # SQLite's complaint about a damaged schema quotes it, and may not be text.
        if isinstance(error, UnicodeDecodeError) or is_corruption(error):
            raise Damaged(path, cause=UNCHANGED) from error
        raise BadInput(f"{path} cannot be opened as a Stillroom project: {error}.") from error


def is_corruption(error: Exception) -> bool:
    main_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return main_code == sqlite3.SQLITE_CORRUPT


def backups_of(path: Path) -> list[Path]:
    return sorted(other for other in path.parent.iterdir() if other.name.startswith(f"{path.name}.format-"))


def copy_to(connection: sqlite3.Connection, path: Path) -> None:
    with closing(plain_connection(path)) as copy:
        copy.execute("PRAGMA cache_spill = ON")
        connection.backup(copy)
        copy.execute("DELETE FROM holder")


def refuse_empty(path: Path) -> None:
    # SQLite takes a file of one byte for an empty one too.
    if path.stat().st_size <= 1:
        raise NotWhole(f"{path.name} is empty, as a copy that failed would be. Copy it again, or use another name.")


def refuse_newer(path: Path, version: int) -> None:
    if version > len(MIGRATIONS):
        raise BadInput(f"{path.name} was saved by a newer Stillroom (format {version}). Update Stillroom to open it.")


def _refuse_cut(connection: sqlite3.Connection, path: Path) -> None:
    """SQLite notices a lost page, but reads the lost end of the last page as zeros."""
    (pages,) = connection.execute("PRAGMA page_count").fetchone()
    (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    if path.stat().st_size < pages * page_size:
        raise Damaged(path, cause=f"Its end is missing. {UNCHANGED}")


def _refuse_damaged(connection: sqlite3.Connection, path: Path, version: int) -> None:
    """Raise Damaged for a damaged file. Only one that was not closed, or is to be migrated, is read throughout."""
    is_thorough = version < len(MIGRATIONS) or connection.execute("SELECT 1 FROM holder").fetchone()
    if is_thorough and connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise Damaged(path, cause=UNCHANGED)
    if version < FIRST_WITH_CHECKSUMS:
        return
    wrong: list[Row] = []
    for table in checksums.LAYOUTS:
        if is_thorough or table not in LARGE_TABLES:
            wrong += checksums.compare(connection, table)[1]
    if wrong:
        raise Damaged(path, [describe(connection, row) for row in wrong], UNCHANGED)


def _format_of(connection: sqlite3.Connection, path: Path) -> int:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    (owner,) = connection.execute("PRAGMA application_id").fetchone()
    if owner != APPLICATION_ID:
        raise BadInput(f"{path.name} is a database, but not a Stillroom project.")
    refuse_newer(path, version)
    with closing(sqlite3.connect(":memory:")) as ours:
        ours.executescript(";".join(MIGRATIONS[:version]))
        # A trigger or a view would run when we read or write.
        if version < 1 or connection.execute(SHAPE).fetchall() != ours.execute(SHAPE).fetchall():
            raise Damaged(path, cause="Its tables have been altered, so it is not safe to open.")
    return int(version)


def _upgraded(connection: sqlite3.Connection, path: Path, version: int, writable: bool) -> sqlite3.Connection:
    """A file that can be written is backed up first. One that cannot is upgraded in a temporary copy."""
    if not writable:
        copy = plain_connection(None)
        try:
            copy.execute("PRAGMA cache_spill = ON")
            connection.backup(copy)
            _migrate(copy, version)
        except BaseException:
            copy.close()
            raise
        connection.close()
        return copy
    backup = _unused_backup(path, version)
    with writing_output(backup) as partial:
        copy_to(connection, partial)
    try:
        _migrate(connection, version)
    except Exception:
        if connection.execute("PRAGMA user_version").fetchone() == (version,):
            backup.unlink()  # The file itself is as it was.
        raise
    return connection


def _unused_backup(path: Path, version: int) -> Path:
    """An earlier backup may be of another project that had this name."""
    backup = path.with_name(f"{path.name}.format-{version}.backup")
    number = 1
    while backup.exists():
        number += 1
        backup = path.with_name(f"{path.name}.format-{version}.{number}.backup")
    return backup
