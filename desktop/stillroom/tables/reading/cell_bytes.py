"""A column of text as its bytes. A look at those is far quicker than a look at the cells."""

import numpy as np
import pyarrow as pa


class CellBytes:
    def __init__(self, texts: pa.Array) -> None:
        _, offsets, data = texts.buffers()
        bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
        self.all = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
        if bounds[0]:
            bounds = bounds - bounds[0]
        self.starts = bounds[:-1]
        self.ends = bounds[1:]

    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    def at(self, positions: np.ndarray) -> np.ndarray:
        """There must be at least one byte. A position outside its cell gives some other cell's byte."""
        return self.all.take(positions, mode="clip")

    def lowest(self) -> int:
        return int(self.all.min(initial=255))

    def highest(self) -> int:
        return int(self.all.max(initial=0))

    def rows_with_bytes_up_to(self, byte: int) -> np.ndarray:
        rows = np.searchsorted(self.ends, np.flatnonzero(self.all <= byte), side="right")
        return rows[np.diff(rows, prepend=-1) > 0]


def as_one_array(column: pa.ChunkedArray) -> pa.Array:
    """Arrow's own way copies even a single chunk."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
