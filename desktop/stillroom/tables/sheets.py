"""Writing an Excel workbook, in which text never becomes a formula."""

import io
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.wording import unused_name

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767
NAME_BYTES = 54
"""In UTF-16. That leaves room for a number after it."""
RESERVED_NAMES = ["History"]


@contextmanager
def new_workbook(path: Path) -> Iterator[Any]:
    """Each sheet has to be written from the top down, since a row leaves memory when the next begins."""
    import xlsxwriter

    packed = io.BytesIO()  # A zip file that fails on disk prints a traceback when it is collected.
    with (
        # XlsxWriter leaves its temporary files behind when it fails.
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder}) as book,
    ):
        yield book
    path.write_bytes(packed.getbuffer())


def add_sheet(book: Any, title: str) -> Any:
    """Its name is as much of `title` as Excel allows."""
    name = " ".join(re.sub(r"[][:*?/\\']", " ", title).split())
    name = name.encode("utf-16-le")[:NAME_BYTES].decode("utf-16-le", "ignore").strip()
    return book.add_worksheet(unused_name(name or "Sheet", [*book.sheetnames, *RESERVED_NAMES]))


def put(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    # Excel has no dates before 1900, and keeps 15 digits.
    if (isinstance(value, date) and value.year <= 1900) or (isinstance(value, int) and abs(value) >= 10**15):
        value = str(value)
    if isinstance(value, timedelta):
        value /= timedelta(days=1)
    if not isinstance(value, str):
        sheet.write(row, column, value, style)
    elif len(value) > CELL_CHARACTERS:
        raise BadInput(f"Row {row:,} has text that is too long for a worksheet’s cell. Save it in another format.")
    else:
        sheet.write_string(row, column, value, style)  # write() would run =... as a formula.
