"""A private copy of a user's file. Its rows, text and checksum are all taken from the copy, so they agree."""

import hashlib
import mmap
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from stillroom.core.disk import writing_scratch
from stillroom.core.errors import BadInput, StillroomError
from stillroom.tables.reading import limits

HASHED_AT_ONCE = 64 << 20
"""Large, as between two pieces a thread must wait for its turn with the interpreter."""


@dataclass(frozen=True)
class Snapshot:
    path: Path
    """The copy, under the file's own name, in a folder of its own."""
    sha256: str

    def moved_into(self, folder: Path) -> "Snapshot":
        return Snapshot(self.path.parent.rename(folder / self.path.parent.name) / self.path.name, self.sha256)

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
        return Snapshot(folder / path.name, _sha256(folder / path.name))
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise BadInput(f"{path} cannot be read: {error.strerror or error}.") from error
        raise


@contextmanager
def first_taken_ahead(paths: list[Path], scratch: Path) -> Iterator[dict[Path, Future[Snapshot]]]:
    """Copies the first file, if it is delimited text, while the caller loads the libraries that read it.

    Take a snapshot out of the dictionary to keep it.
    """
    ahead = {}
    with ThreadPoolExecutor(1) as pool:
        for path in paths[:1]:
            if path.suffix.lower() in (".csv", ".tsv") and path.is_file() and path.stat().st_size <= limits.MOST_BYTES:
                ahead[path] = pool.submit(take_snapshot, path, scratch)
        try:
            yield ahead
        finally:
            for unused in ahead.values():
                with suppress(StillroomError):
                    unused.result().discard()


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    size = path.stat().st_size
    with path.open("rb") as file:
        for start in range(0, size, HASHED_AT_ONCE):
            length = min(HASHED_AT_ONCE, size - start)
            with mmap.mmap(file.fileno(), length, access=mmap.ACCESS_READ, offset=start) as piece:
                digest.update(piece)
    return digest.hexdigest()


def _state(path: Path) -> tuple[int, int, int] | None:
    try:
        about = path.stat()
    except FileNotFoundError:
        return None
    return about.st_ino, about.st_size, about.st_mtime_ns
