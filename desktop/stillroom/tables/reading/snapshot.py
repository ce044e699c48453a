"""A private copy of a user's file. Its rows, text and checksum are all taken from the copy, so they agree."""

import hashlib
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stillroom.core.disk import writing_scratch
from stillroom.core.errors import BadInput


@dataclass(frozen=True)
class Snapshot:
    path: Path
    """The copy, under the file's own name, in a folder of its own."""
    sha256: str

    def discard(self) -> None:
        shutil.rmtree(self.path.parent, ignore_errors=True)


def take_snapshot(path: Path, scratch: Path, companions: Sequence[tuple[Path, str]] = ()) -> Snapshot:
    """Refuses a file that changes during the copy, which might then be half of one state and half of another.

    `companions` are files that are read along with it if they exist, each with the name to copy it under.
    """
    originals = [path, *(companion for companion, _ in companions)]
    with writing_scratch():
        folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        before = list(map(_state, originals))
        with writing_scratch():
            shutil.copyfile(path, folder / path.name)
            for companion, name in companions:
                if companion.exists():
                    shutil.copyfile(companion, folder / name)
        if list(map(_state, originals)) != before:
            raise BadInput(f"{path.name} changed while it was being read. Try again once it has been saved.")
        with (folder / path.name).open("rb") as file:
            return Snapshot(folder / path.name, hashlib.file_digest(file, "sha256").hexdigest())
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise BadInput(f"{path} cannot be read: {error.strerror or error}.") from error
        raise


def _state(path: Path) -> tuple[int, int, int] | None:
    try:
        about = path.stat()
    except FileNotFoundError:
        return None
    return about.st_ino, about.st_size, about.st_mtime_ns
