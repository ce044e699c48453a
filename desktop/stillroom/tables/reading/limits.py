"""Sizes past which a file is refused. The manual states them."""

from stillroom.core.errors import BadInput

GIGABYTE = 1_000_000_000
MOST_BYTES = 20 * GIGABYTE
MOST_BYTES_IN_MEMORY = 1 * GIGABYTE
"""For formats that have to be held whole: a workbook, unpacked, and JSON."""
MOST_COLUMNS = 10_000
MOST_NESTING = 20


def check_size(name: str, size: int, most: int | None = None) -> None:
    most = most or MOST_BYTES
    if size > most:
        raise BadInput(
            f"{name} holds {size / GIGABYTE:,.1f} GB, and the limit for this kind of file is {most / GIGABYTE:g} GB. "
            "Split it, or export fewer rows or columns."
        )


def check_width(name: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise BadInput(f"{name} has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Export fewer of them.")
