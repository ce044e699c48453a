"""The lock that lets one process write to a project. The system holds it, so it ends with its process."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from stillroom.core.errors import BadInput

IN_USE = "it is open in another window or command"


def take(path: Path, wait_seconds: float = 0) -> tuple[Any, str]:
    """The lock, or why there is none."""
    from filelock import FileLock, Timeout

    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.")
    lock_file = path.resolve().with_name(f".{path.resolve().name}.lock")
    lock = FileLock(lock_file, timeout=wait_seconds, thread_local=False, mode=0o666)
    try:
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError
        lock.acquire()
    except Timeout:
        return None, IN_USE
    except OSError:
        return None, "the file or its drive cannot be written"
    return lock, ""


def let_go(lock: Any) -> None:
    if lock:
        with suppress(OSError):  # Windows cannot delete it while it is held, and its lock does that itself.
            Path(lock.lock_file).unlink()
        lock.release()
