"""The refusal of a row that is too long to read."""

import csv
from collections.abc import Iterator
from pathlib import Path

from stillroom.core.errors import BadInput

MOST_ROW_BYTES = 8 << 20
"""Arrow reads any row that fits in one of its blocks, so a block must be at least this large."""


def check_row_lengths(name: str, path: Path, encoding: str, separator: str) -> None:
    """Raise BadInput for the first row past the limit. It is slow, so it is for a file that Arrow could not read."""
    limit = f"{MOST_ROW_BYTES >> 20} MB, which is the limit for one row"
    line = 1
    row_bytes = 0

    def measured_lines() -> Iterator[str]:
        nonlocal row_bytes
        with path.open(encoding=encoding, errors="replace", newline="") as file:
            while text := file.readline(MOST_ROW_BYTES + 1):
                size = len(text.encode())
                row_bytes += size
                if size > MOST_ROW_BYTES:
                    raise BadInput(f"Line {line:,} of {name} is longer than {limit}. Shorten its longest cell.")
                if row_bytes > MOST_ROW_BYTES:
                    raise BadInput(
                        f"Line {line:,} of {name} has a cell of many lines that is longer than {limit}. "
                        "If no cell should be that long, a quotation mark there is left open."
                    )
                yield text

    for _ in csv.reader(measured_lines(), delimiter=separator):
        line += 1
        row_bytes = 0
