"""What the readers of the formats share: each writes its tables as delimited text."""

import csv
import hashlib
import json
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

from stillroom.core.clock import duration_text
from stillroom.tables.records import ReadOptions

Found = Iterator[tuple[str, Path, ReadOptions]]
# What we wrote ourselves needs no detection; and where the format names its columns, nor does the header.
WRITTEN = ReadOptions(encoding="utf-8", separator=",", usual_decimal=".")
DECLARED = WRITTEN.changed(header_line=1, keep_all=True)
MOST_SPELLED_BYTES = 1024


def new_file(folder: Path, name: str = "sheet.csv") -> Path:
    return Path(tempfile.mkdtemp(dir=folder)) / name


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e15 else repr(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):  # With its days named, it cannot be taken for a time of day.
        return f"0 days {duration_text(value.total_seconds())}"
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if value is None:
        return ""
    if isinstance(value, bytes):
        return _bytes_text(value)
    return str(value)


def _bytes_text(value: bytes) -> str:
    """A picture or a document is no cell's worth, so it is told by its size and a checksum."""
    if len(value) <= MOST_SPELLED_BYTES:
        return value.hex()
    return f"{len(value):,} bytes, SHA-256 {hashlib.sha256(value).hexdigest()[:16]}"


def write_rows(rows: Iterable[Iterable[Any]], folder: Path) -> Path:
    path = new_file(folder)
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows(map(cell_text, row) for row in rows)
    return path


def named_parts(path: Path, parts: list[tuple[str, Path, ReadOptions]]) -> Found:
    """A file's only table takes the file's name; several take their own."""
    return iter([(path.stem, *parts[0][1:])] if len(parts) == 1 else parts)


def unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())
