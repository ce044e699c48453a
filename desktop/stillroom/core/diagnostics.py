"""Unexpected errors: what the analyst is told, and a file for a help desk that holds none of their data."""

import os
import platform
import re
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from stillroom import __version__
from stillroom.core.errors import BadInput
from stillroom.core.outputs import check_output, writing_output
from stillroom.core.paths import user_folder

UNEXPECTED = "Something unexpected went wrong"
MOST_CHARACTERS = 100_000
FIRST_WORDS = re.compile(rb"Stillroom \S+, Python ")


def note_unexpected(error: BaseException) -> str:
    """Logs where in our code it happened. Its message and its files' paths could quote data, so they are left out."""
    frames = traceback.walk_tb(error.__traceback__)
    places = "".join(f"  {at.f_globals.get('__name__')}:{line} in {at.f_code.co_name}\n" for at, line in frames)
    with suppress(OSError):
        entry = f"{datetime.now():%Y-%m-%d %H:%M} {type(error).__name__}\n{places}"
        _log().write_text((_logged() + entry)[-MOST_CHARACTERS:], "utf-8")
    return f"{UNEXPECTED} ({type(error).__name__}). Your finished work is stored."


def write_diagnostics(out: Path) -> None:
    """Write the diagnostic file. It replaces only an earlier one, as any other file might be a project's source."""
    from importlib.metadata import distributions

    import psutil

    check_output(out)
    if out.exists() and _holds_something_else(out):
        raise BadInput(
            f"Saving as {out.name} would overwrite a file that is not a diagnostic file. Choose another name."
        )
    lines = [
        f"Stillroom {__version__}, Python {platform.python_version()}, {platform.platform()}",
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB of memory",
        ", ".join(sorted(f"{each.name} {each.version}" for each in distributions())),
        _logged() or "No unexpected error has been logged.",
    ]
    with writing_output(out) as partial:
        partial.write_text("\n\n".join(lines), "utf-8")


def _holds_something_else(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(100)
    return bool(start) and not FIRST_WORDS.match(start)


def _log() -> Path:
    return user_folder() / "errors.log"


def _logged() -> str:
    return _log().read_text("utf-8", "replace") if _log().exists() else ""
