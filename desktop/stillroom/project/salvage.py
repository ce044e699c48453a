"""Copying the sound rows of a damaged file into a new one, and noting which were lost."""

import os
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.project import checksums
from stillroom.project.blobs import CHUNK_BYTES
from stillroom.project.checksums import LAYOUTS, Row
from stillroom.project.damage import describe
from stillroom.project.migrations.stored import Unconvertible
from stillroom.project.migrations.upgrading import migrate
from stillroom.project.opening import plain_connection, refuse_empty, refuse_newer
from stillroom.project.schema import APPLICATION_ID, FIRST_WITH_CHECKSUMS, MIGRATIONS

MOST_MISSES = 2000
"""So many unreadable rows in a run, and a table is taken to have ended."""


@dataclass
class Losses:
    rows: dict[Row, str] = field(default_factory=dict)
    """Each row that is known to be lost, with what it was part of."""
    suspects: set[Row] = field(default_factory=set)
    """The rows that were not copied. Where a row and its checksum disagree on which row it is, both are here."""
    uncounted: set[str] = field(default_factory=set)
    """The tables that lost rows of which nothing is known."""
    unchecked: set[str] = field(default_factory=set)
    """The tables with rows that were kept although their checksums are lost."""


def salvage(path: Path, out: Path) -> Losses:
    """Write `out` in today's format. Its records may name others that were lost."""
    losses = Losses()
    with _reading(path, out.parent) as damaged, closing(plain_connection(out)) as new:
        (version,) = damaged.execute("PRAGMA user_version").fetchone()
        refuse_newer(path, version)
        tables = damaged.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage").fetchall()
        readable = {name for (name,) in tables}
        if version < 1 or not readable & set(LAYOUTS):
            raise BadInput(f"Nothing of a Stillroom project can be read from {path.name}.")
        new.executescript(
            f"PRAGMA foreign_keys = OFF; PRAGMA cache_spill = ON; BEGIN; {';'.join(MIGRATIONS[:version])}"
        )
        new.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        new.execute(f"PRAGMA user_version = {version}")
        of_its_format = {name for (name,) in new.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        for table in filter(of_its_format.__contains__, LAYOUTS):
            _TableCopy(damaged, new, table, version, losses).run(readable)
        if version >= FIRST_WITH_CHECKSUMS:
            checksums.record_all(new)
        new.commit()
        while True:
            try:
                migrate(new, new.execute("PRAGMA user_version").fetchone()[0])
                return losses
            except Unconvertible as broken:
                owner = LAYOUTS[broken.table].owner.format(row=broken.table)
                query = f"SELECT {owner} FROM {broken.table} WHERE id = ?"
                row = Row(broken.table, new.execute(query, [broken.id]).fetchone()[0], broken.id)
                losses.rows[row] = describe(damaged, row)
                new.execute(f"DELETE FROM {broken.table} WHERE id = ?", [broken.id])


@contextmanager
def _reading(path: Path, spare_folder: Path) -> Iterator[sqlite3.Connection]:
    """SQLite fills the rest of a page that is cut with zeros, so such a file is read from a copy without that page."""
    refuse_empty(path)
    with closing(_connect(path)) as whole:
        (page_size,) = whole.execute("PRAGMA page_size").fetchone()
        size = path.stat().st_size
        if size % page_size == 0:
            yield whole
            return
    with TemporaryDirectory(prefix=".", dir=spare_folder) as folder:
        copy = shutil.copyfile(path, Path(folder, "cut"))
        os.truncate(copy, size - size % page_size)
        with closing(_connect(copy)) as cut:
            yield cut


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)
    checksums.prepare(connection)
    # A writable schema also lets SQLite read a file that is shorter than its header says.
    for pragma in ("trusted_schema = OFF", "writable_schema = ON", "query_only = ON", "cell_size_check = ON"):
        connection.execute(f"PRAGMA {pragma}")
    return connection


class _TableCopy:
    def __init__(
        self, damaged: sqlite3.Connection, new: sqlite3.Connection, table: str, version: int, losses: Losses
    ) -> None:
        self._damaged = damaged
        self._new = new
        self._table = table
        self._has_checksums = version >= FIRST_WITH_CHECKSUMS
        self._losses = losses
        self._expected: dict[Row, int] = {}
        self._knows_every_row = False
        self._had_gaps = False

    def run(self, readable: set[str]) -> None:
        if self._has_checksums and "checksums" in readable:
            self._read_checksums()
        columns = LAYOUTS[self._table].columns
        insert = f"INSERT INTO {self._table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        kept: set[Row] = set()
        lost: set[Row] = set()
        self._had_gaps = self._table not in readable
        for owner, key, checksum, *values in self._rows() if self._table in readable else ():
            row = Row(self._table, owner, key)
            if not self._is_believed(row, checksum):
                lost.add(row)
                continue
            try:
                self._new.execute(insert, values)
                kept.add(row)
            except sqlite3.IntegrityError:
                lost.add(row)
        missing = set(self._expected) - kept
        lost = (lost - kept) | missing
        self._losses.suspects |= lost
        # A row whose id is damaged is both missing and a stranger, and is told once.
        self._losses.rows |= {row: describe(self._damaged, row) for row in sorted(missing or lost, key=repr)}
        if self._had_gaps and not self._knows_every_row:
            self._losses.uncounted.add(self._table)
        if self._has_checksums and kept - set(self._expected):
            self._losses.unchecked.add(self._table)
        if self._table == "blobs":
            self._drop_torn_blobs(kept, lost)

    def _is_believed(self, row: Row, checksum: int) -> bool:
        if row in self._expected:
            return checksum == self._expected[row]
        return not self._knows_every_row

    def _read_checksums(self) -> None:
        """Read the stored checksums from both ends, as a page in the middle may be lost."""
        for order in ("ASC", "DESC"):
            query = f"SELECT owner, key, checksum FROM checksums WHERE place = ? ORDER BY owner {order}, key {order}"
            with suppress(sqlite3.Error):
                for owner, key, checksum in self._damaged.execute(query, [self._table]):
                    self._expected[Row(self._table, owner, key)] = checksum
                self._knows_every_row = order == "ASC"
                return

    def _rows(self) -> Iterator[list[Any]]:
        """Each row that can be read: its owner, key and checksum, then its columns."""
        table = self._table
        layout = LAYOUTS[self._table]
        columns = ", ".join(f"{table}.{column}" for column in layout.columns)
        query = f"SELECT rowid, {layout.identity(table)}, {layout.checksum(table)}, {columns} FROM {table}"
        last = 0
        with suppress(sqlite3.Error):
            for rowid, *row in self._damaged.execute(query):
                last = rowid
                yield row
            return
        misses = 0
        while misses < MOST_MISSES:
            try:
                found = self._damaged.execute(f"{query} WHERE rowid > ? LIMIT 1", [last]).fetchone()
            except sqlite3.Error:
                self._had_gaps = True
                last += 1
                misses += 1
                continue
            if not found:
                return
            last = max(found[0], last + 1)
            misses = 0
            yield list(found[1:])

    def _drop_torn_blobs(self, kept: set[Row], lost: set[Row]) -> None:
        parts = defaultdict(set)
        for row in kept:
            parts[row.owner].add(row.key)
        torn = {row.owner for row in lost}
        for blob, numbers in parts.items():
            query = "SELECT length(bytes) FROM blobs WHERE id = ? ORDER BY part DESC LIMIT 1"
            ends_on_a_full_chunk = self._new.execute(query, [blob]).fetchone() == (CHUNK_BYTES,)
            may_have_gone_on = ends_on_a_full_chunk and self._table in self._losses.uncounted
            if blob in torn or may_have_gone_on or numbers != set(range(len(numbers))):
                self._new.execute("DELETE FROM blobs WHERE id = ?", [blob])
