"""What the language model had in mind after the start of a prompt, kept so that it need not read that again."""

import hashlib
import zlib
from contextlib import suppress
from pathlib import Path

from stillroom.core.paths import user_folder, written_whole

Tokens = tuple[int, ...]

MOST_BYTES = 500_000_000
"""About 7,000 tokens of SmolLM3."""
MOST_FILES = 4


def shared_length(one: Tokens, other: Tokens) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


class States:
    """In memory. Those that were used longest ago make room for new ones."""

    def __init__(self, rewinds: bool) -> None:
        self.rewinds = rewinds
        """A recurrent or hybrid model cannot forget the end of what it read."""
        self._kept: dict[Tokens, bytearray] = {}

    def reach(self, read: Tokens, wanted: Tokens) -> int:
        """How many of the wanted tokens need no reading, from the state after `read`."""
        shared = shared_length(read, wanted)
        return shared if self.rewinds or shared == len(read) else 0

    def nearest(self, wanted: Tokens) -> Tokens:
        """The tokens of the state that reaches furthest."""
        return max(self._kept, key=lambda read: (self.reach(read, wanted), -len(read)), default=())

    def use(self, read: Tokens) -> bytearray:
        state = self._kept[read] = self._kept.pop(read)
        return state

    def keep(self, read: Tokens, state: bytearray) -> None:
        if self.rewinds:  # It serves for any start of itself.
            self._kept = {other: kept for other, kept in self._kept.items() if read[: len(other)] != other}
        self._kept[read] = state
        while len(self._kept) > 1 and sum(map(len, self._kept.values())) > MOST_BYTES:
            del self._kept[next(iter(self._kept))]


class StockStates:
    """On disk, for text that holds nothing of the user's. A file that is lost or damaged only costs a reading."""

    def __init__(self, model: Path, version: str) -> None:
        about = model.stat()
        self._maker = model.name, about.st_size, about.st_mtime_ns, version

    def _path(self, read: Tokens) -> Path:
        return user_folder("prompts") / f"{hashlib.sha256(repr((self._maker, read)).encode()).hexdigest()[:24]}.state"

    def load(self, read: Tokens) -> bytearray | None:
        with suppress(OSError):
            path = self._path(read)
            with path.open("rb") as file:
                checksum = file.read(4)
                state = bytearray(path.stat().st_size - len(checksum))
                file.readinto(state)
            if checksum == _checksum(state):
                path.touch()
                return state
        return None

    def save(self, read: Tokens, state: bytearray) -> None:
        with suppress(OSError):
            path = self._path(read)
            with written_whole(path) as partial, partial.open("wb") as file:
                file.write(_checksum(state))
                file.write(state)
            for old in sorted(path.parent.glob("*.state"), key=lambda file: file.stat().st_mtime)[:-MOST_FILES]:
                old.unlink()


def _checksum(state: bytearray) -> bytes:
    return zlib.crc32(state).to_bytes(4)
