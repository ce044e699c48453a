"""What the parsers of cells share."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def keep(values: pa.Array, where: pa.Array) -> pa.Array:
    return values if pc.all(where).as_py() else pc.if_else(where, values, pa.scalar(None, values.type))


def groups(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    found = pc.extract_regex(texts, pattern)
    return dict(zip(found.type.names, found.flatten(), strict=True))


def floats(texts: pa.Array, default: float) -> np.ndarray:
    digits = keep(texts, pc.ascii_is_decimal(pc.utf8_slice_codeunits(texts, 0, 1)))
    return pc.cast(digits, pa.float64()).fill_null(default).to_numpy()
