"""The steps from an earlier format to today's, in order."""

import sqlite3
from contextlib import suppress

from stillroom.project import checksums
from stillroom.project.migrations import format_2
from stillroom.project.schema import APPLICATION_ID, MIGRATIONS

CONVERSIONS = {2: [*format_2.CONVERSIONS, checksums.record_all]}
"""By the format that they lead to."""


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Run each step after format `version`. A step commits together with its version mark, or changes nothing."""
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        try:
            connection.executescript(f"BEGIN IMMEDIATE; {script}")
            for convert in CONVERSIONS.get(number, []):
                convert(connection)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {number}")
            connection.commit()
        finally:
            connection.rollback()
    if 0 < version < len(MIGRATIONS):
        # New tables are described at the file's end, where a cut would lose them all. This moves them to its start.
        with suppress(sqlite3.OperationalError):  # With no room for that, the file is whole as it is.
            connection.execute("VACUUM")
