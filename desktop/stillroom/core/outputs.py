"""The one way to write a file that the analyst named. It never replaces a project, or a file that one was made from."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from stillroom.core.disk import DiskFull, can_grow, is_lack_of_room, writing_scratch
from stillroom.core.errors import BadInput
from stillroom.core.paths import user_folder, written_whole

PROJECT_NAME = re.compile(r"\.stillroom(\.age|-journal|\.format-\d+\.backup)?$", re.IGNORECASE)
SQLITE_START = b"SQLite format 3\0"
APPLICATION_ID = b"STRM"
APPLICATION_ID_PLACE = slice(68, 72)
ENCRYPTED_START = b"age-encryption.org/"


@dataclass(frozen=True)
class SourceFile:
    """All that a project knows of a file that it read."""

    name: str
    """The file's name. One table of several has its own name after that, in brackets."""
    sha256: str

    def has_name_of(self, path: Path) -> bool:
        ours = _folded(self.name)
        for name in (_folded(path.name), _folded(path.resolve().name)):
            if ours == name or (ours.startswith(f"{name} (") and ours.endswith(")")):
                return True
        return False


Sources = Iterable[SourceFile | Path]
"""The files to keep: those that a project remembers, and those whose place is known."""


@contextmanager
def writing_output(path: Path, sources: Sources = ()) -> Iterator[Path]:
    """A temporary name to write to, which replaces `path` only if the block finishes.

    Raises BadInput if `path` is a project or one of `sources`, or cannot be written. Raises DiskFull if its drive has
    no room, or the temporary folder; the block should write nowhere else.
    """
    sources = list(sources)
    check_output(path, sources)
    try:
        with writing_scratch(), written_whole(path.resolve()) as partial:
            try:
                partial.touch()
                yield partial
                with partial.open("ab") as file:  # Some drives say only now that they are full.
                    os.fsync(file.fileno())
            except Exception as error:
                if is_lack_of_room(error) and not can_grow(partial):
                    raise DiskFull(
                        f"There is not enough room for {path.name} on the drive of {partial.parent}. "
                        "Free some space there, or save it somewhere else."
                    ) from error
                raise
    except OSError as error:
        raise _unwritable(path, error) from error
    if _is_named_like_a_source(path, sources):
        with suppress(OSError):  # Without the mark, the next write is refused, and nothing is lost.
            _output_mark(path).write_text(_checksum(path), "ascii")


def check_output(path: Path, sources: Sources = ()) -> None:
    """Raises BadInput where `writing_output` would refuse, so that long work need not be done first."""
    try:
        if not path.parent.is_dir():
            raise BadInput(f"{path} cannot be written: there is no folder {path.parent}.")
        if not path.exists():
            return
        if not path.is_file():
            raise BadInput(f"{path} cannot be written: it is a folder or a device. Name a file.")
        if _is_project(path):
            raise BadInput(f"Saving as {path.name} would overwrite a project. Choose another name.")
        if _is_source(path, list(sources)):
            raise BadInput(f"Saving as {path.name} would overwrite an input. Choose another name.")
    except OSError as error:
        raise _unwritable(path, error) from error


def _unwritable(path: Path, error: OSError) -> BadInput:
    return BadInput(f"{path} cannot be written: {error.strerror or error}.")


def _is_project(path: Path) -> bool:
    """A damaged one is known by its name, and a renamed one by its first bytes."""
    if PROJECT_NAME.search(path.name) or PROJECT_NAME.search(path.resolve().name):
        return True
    with path.open("rb") as file:
        start = file.read(APPLICATION_ID_PLACE.stop)
    if start.startswith(SQLITE_START):
        return start[APPLICATION_ID_PLACE] == APPLICATION_ID
    return start.startswith(ENCRYPTED_START)


def _is_source(path: Path, sources: list[SourceFile | Path]) -> bool:
    """A renamed source is known by its checksum, and an edited one by its name."""
    if any(isinstance(source, Path) and source.exists() and source.samefile(path) for source in sources):
        return True
    checksums = {source.sha256 for source in sources if isinstance(source, SourceFile)}
    if not checksums:
        return False
    checksum = _checksum(path)
    if checksum in checksums:
        return True
    return _is_named_like_a_source(path, sources) and not _is_earlier_output(path, checksum)


def _is_named_like_a_source(path: Path, sources: Sources) -> bool:
    return any(isinstance(source, SourceFile) and source.has_name_of(path) for source in sources)


def _is_earlier_output(path: Path, checksum: str) -> bool:
    mark = _output_mark(path)
    return mark.exists() and mark.read_text("ascii") == checksum


def _output_mark(path: Path) -> Path:
    """Holds the checksum of an output that has a source's name, which would otherwise pass for that source, edited."""
    return user_folder("outputs") / hashlib.sha256(bytes(path.resolve())).hexdigest()[:24]


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _folded(name: str) -> str:
    """Fold a file name's case and Unicode form, as the drives of Windows and macOS do to compare names."""
    return unicodedata.normalize("NFC", name).casefold()
