"""Where Stillroom's own files and the user's folders are."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent.parent
SCRATCH_PREFIX = "stillroom-"


def bundled(*parts: str) -> Path:
    """A path under `resources`, `models` or `docs`: inside the package once installed, beside it in a checkout."""
    root = PACKAGE if (PACKAGE / "resources").is_dir() else PACKAGE.parent.parent
    return root.joinpath(*parts)


def user_folder(*parts: str) -> Path:
    """A private folder for settings, models and unnamed projects. STILLROOM_HOME moves it."""
    home = Path(os.environ.get("STILLROOM_HOME") or platformdirs.user_data_dir("Stillroom", appauthor=False))
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home.joinpath(*parts)
    folder.mkdir(exist_ok=True)
    return folder


def unnamed_folder() -> Path:
    """Where a project is stored before it has a name."""
    return user_folder("unnamed")


def new_scratch() -> Path:
    """A private temporary folder. Its name holds our process id, so that a later start can clear up after a crash."""
    return Path(tempfile.mkdtemp(prefix=f"{SCRATCH_PREFIX}{os.getpid()}-")).resolve()


def clear_abandoned_scratch() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{SCRATCH_PREFIX}*-*"):
        import psutil

        owner = folder.name.split("-")[1]
        if owner.isdigit() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """A temporary name to write to, which replaces `path` only if the block finishes."""
    partial = path.with_name(f".{os.urandom(4).hex()}.{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
