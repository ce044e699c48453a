"""A full disk, however a library reports it, as one message that names the place that is full."""

import errno
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stillroom.core.errors import StillroomError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
PROBE_BYTES = 1 << 16


class DiskFull(StillroomError):
    """There is no room for what had to be written."""


@contextmanager
def writing_scratch() -> Iterator[None]:
    """Around work that writes only in the temporary folder. Raises DiskFull if that has no room."""
    try:
        yield
    except Exception as error:
        if not is_lack_of_room(error):
            raise
        raise DiskFull(
            f"There is not enough room in the temporary folder, {tempfile.gettempdir()}. "
            "Free some space on its drive, and try again."
        ) from error


def is_lack_of_room(error: BaseException | None) -> bool:
    """Whether a full disk lies behind this error, and has not been explained yet."""
    while error and not isinstance(error, DiskFull):
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            return True
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            return True
        # DuckDB gives no error number, only the system's words for it.
        if type(error).__name__ == "IOException" and any(os.strerror(number) in str(error) for number in NO_ROOM):
            return True
        error = error.__cause__ or error.__context__
    return False


def can_grow(partial: Path) -> bool:
    """Whether a little more can be written to a file, which this spoils.

    An error seldom says which file it was about, and free space says nothing of a quota or a limit on a file's size.
    """
    try:
        with partial.open("ab") as file:
            file.write(os.urandom(PROBE_BYTES))  # A drive that compresses would find room for zeros.
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        return False
    return True
