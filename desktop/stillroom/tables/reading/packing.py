"""A file's text is kept, packed, so that anyone who has the project can read it another way."""

from typing import IO

import pyarrow as pa

FRAME_BYTES = 4 << 20


class PackedText:
    """Reads like a file of zstd frames, each packed when it is asked for."""

    def __init__(self, plain: IO[bytes]) -> None:
        self._plain = plain
        self._codec = pa.Codec("zstd", 1)
        self._waiting = bytearray()
        self.is_abandoned = False
        """Another thread may set it, to make the file end early."""

    def read(self, size: int = FRAME_BYTES, /) -> bytes:
        while len(self._waiting) < size and not self.is_abandoned and (block := self._plain.read(FRAME_BYTES)):
            self._waiting += self._codec.compress(block)
        packed = bytes(memoryview(self._waiting)[:size])
        del self._waiting[:size]
        return packed
