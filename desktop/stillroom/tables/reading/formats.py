"""Every supported kind of file, unpacked into sheets of delimited text.

To add a format, write a function that yields `(name, text file, options)` and list its suffixes in FORMATS.
"""

import gzip
import json
import sqlite3
import zipfile
import zlib
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa

from stillroom.core.disk import writing_scratch
from stillroom.core.errors import BadInput
from stillroom.core.formats import DOCUMENTS
from stillroom.tables.reading import limits
from stillroom.tables.reading.reader import Sheet
from stillroom.tables.reading.regions import tables_of
from stillroom.tables.reading.snapshot import Snapshot, take_snapshot
from stillroom.tables.reading.surveys import read_survey
from stillroom.tables.reading.typed_files import parquet
from stillroom.tables.reading.written import (
    DECLARED,
    WRITTEN,
    Found,
    named_parts,
    new_file,
    unpacked_size,
    write_rows,
)
from stillroom.tables.records import ReadOptions
from stillroom.tables.sql import name_sql


def unpack(path: Path, folder: Path, options: ReadOptions, ahead: Future[Snapshot] | None = None) -> list[Sheet]:
    """The file's tables in their order. `options` holds what the analyst has settled.

    Their text lies in `folder`, so nothing that happens to the file afterwards can change it.
    """
    if not path.is_file():
        raise BadInput(f"There is no file at {path}.")
    try:
        taken = ahead.result().moved_into(folder) if ahead else None
        size = (taken.path if taken else path).stat().st_size
        limits.check_size(path.name, size)
        if not size:
            raise BadInput(f"{path.name} is empty: it has 0 bytes. The export that made it may have failed.")
        snapshot = taken or take_snapshot(path, folder, _companions(path))
        with writing_scratch():
            found = list(_tables_in(snapshot.path, folder))
    except (
        OSError,
        EOFError,
        ValueError,
        RuntimeError,
        zlib.error,
        zipfile.BadZipFile,
        sqlite3.Error,
        pa.ArrowException,
    ) as error:
        reason = getattr(error, "strerror", None) or str(error).rstrip(".")
        raise BadInput(f"{path.name} cannot be read: {reason}.") from error
    if not any(text == snapshot.path for _, text, _ in found):
        snapshot.discard()
    if not found:
        raise BadInput(f"{path.name} holds no table.")
    sheets = []
    for name, text, settled in found:
        given = options.model_dump(include={"decimal", "dates", "encoding", "separator"}, exclude_none=True)
        if settled.encoding:  # These two describe the user's text, not ours.
            given = {key: value for key, value in given.items() if key in ("decimal", "dates")}
        source = path.name if len(found) == 1 else f"{path.name} ({name})"
        with writing_scratch():
            sheets += tables_of(Sheet(name, source, snapshot.sha256, text, settled.changed(**given)), path.name, folder)
    return sheets


def _companions(path: Path) -> list[tuple[Path, str]]:
    """The files beside it that hold part of its data, each with the name under which its reader looks for it."""
    reader = FORMATS.get(path.suffix.lower())
    if reader is _sqlite:
        return [(Path(f"{path.resolve()}{ending}"), f"{path.name}{ending}") for ending in ("-wal", "-journal")]
    if reader is read_survey:
        catalogue = path.with_suffix(".sas7bcat")
        return [(catalogue, catalogue.name)]
    return []


def _tables_in(path: Path, folder: Path) -> Found:
    if path.suffix.lower() in DOCUMENTS:
        raise BadInput(f"{path.name} is a document or a picture, not a table.")
    return FORMATS.get(path.suffix.lower(), _text)(path, folder)


def _text(path: Path, folder: Path) -> Found:
    yield path.stem, path, ReadOptions(may_be_prose=path.suffix.lower() == ".txt")


def _extracted(packed: IO[bytes] | gzip.GzipFile, name: str, folder: Path) -> Found:
    if PurePosixPath(name).suffix.lower() in (".zip", ".gz"):
        raise BadInput(f"{name} is an archive inside an archive. Unpack the outer one first.")
    # Only the last part of a member's name is used: it is never trusted as a path.
    path = new_file(folder, PurePosixPath(name.replace("\\", "/").replace(":", "_")).name)
    with path.open("wb") as file:
        while block := packed.read(1 << 22):
            limits.check_size(f"{name}, unpacked,", file.tell() + len(block))
            file.write(block)
    yield from _tables_in(path, folder)


def _gzip(path: Path, folder: Path) -> Found:
    with gzip.open(path) as packed:
        # gzip does not state its size, but its first megabytes tell how far it swells.
        if len(packed.read(1 << 26)) == 1 << 26:
            swell = (1 << 26) / packed.fileobj.tell()  # type: ignore[union-attr]
            limits.check_size(f"{path.name}, unpacked,", int(swell * path.stat().st_size))
        packed.rewind()
        yield from _extracted(packed, path.stem, folder)


def _zip(path: Path, folder: Path) -> Found:
    with zipfile.ZipFile(path) as archive:
        limits.check_size(f"{path.name}, unpacked,", unpacked_size(archive))
        for member in archive.infolist():
            if member.file_size and is_table_file(PurePosixPath(member.filename)):
                with archive.open(member) as packed:
                    yield from _extracted(packed, member.filename, folder)


def is_table_file(path: Path | PurePosixPath) -> bool:
    """Say whether a file in a folder or an archive is a table. Hidden files and Excel's lock files are not."""
    return path.suffix.lower() in FORMATS and not path.name.startswith((".", "~$"))


def _workbook(path: Path, folder: Path) -> Found:
    from stillroom.tables.reading.workbook import read_workbook  # Other formats do not wait for its libraries.

    return read_workbook(path, folder)


def _json(path: Path, folder: Path) -> Found:
    limits.check_size(path.name, path.stat().st_size, limits.MOST_BYTES_IN_MEMORY)
    data = path.read_bytes()
    text = data.decode(json.detect_encoding(data))
    decoder = json.JSONDecoder(strict=False)
    values = []
    position = 0
    while (position := json.decoder.WHITESPACE.match(text, position).end()) < len(text):  # type: ignore[attr-defined]
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise BadInput(f"{path.name} is not valid JSON at line {error.lineno:,}: {error.msg}.") from error
        values.append(value)
    tables = _json_tables(values[0]) if len(values) == 1 else {"": values}
    parts = []
    for name, items in tables.items():
        if all(isinstance(item, list) for item in items):
            parts.append((f"{path.stem} {name}", write_rows(items, folder), WRITTEN))
            continue
        records = [_flat(path.name, item if isinstance(item, dict) else {"value": item}) for item in items]
        names = list({key: None for record in records for key in record})
        limits.check_width(path.name, len(names))
        rows = ([record.get(key) for key in names] for record in records)
        parts.append((f"{path.stem} {name}", write_rows([names, *rows], folder), DECLARED))
    return named_parts(path, parts)


def _json_tables(value: Any) -> dict[str, list[Any]]:
    """A list of records, lists of records inside a wrapper, columns of equal length, or one record."""
    if not isinstance(value, dict):
        return {"": value} if isinstance(value, list) and value else {}
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return {"": [value["columns"], *value["data"]]}
    inner = {
        key: items for key, items in value.items() if isinstance(items, list) and items and isinstance(items[0], dict)
    }
    columns = [list(cells.values()) if isinstance(cells, dict) else cells for cells in value.values()]
    if not inner and all(isinstance(cells, list) for cells in columns) and len(set(map(len, columns))) == 1:
        if all(isinstance(cells, list) or list(cells)[:1] == ["0"] for cells in value.values()):
            return {"": [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]}
        if all(isinstance(cells, dict) for cells in value.values()):
            return {"": [{"key": key} | record for key, record in value.items()]}
    return inner or {"": [value]}


def _flat(name: str, record: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    if depth > limits.MOST_NESTING:
        raise BadInput(f"{name} nests its records more than {limits.MOST_NESTING} deep, which is the limit.")
    flat = {}
    for key, value in record.items():
        inner = _flat(name, value, depth + 1) if isinstance(value, dict) and value else None
        flat.update({f"{key}.{part}": cell for part, cell in inner.items()} if inner else {key: value})
    return flat


def _sqlite(path: Path, folder: Path) -> Found:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.execute("PRAGMA trusted_schema=OFF")
        listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage AND name NOT LIKE 'sqlite_%'"
        try:
            tables = database.execute(listing).fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
                raise
            raise BadInput(
                f"{path.name} is in the middle of a change. Let its program finish, and try again."
            ) from error
        for (name,) in tables:
            rows = database.execute(f"SELECT * FROM {name_sql(name)}")
            if first := rows.fetchone():
                every = (row for part in ([[c[0] for c in rows.description], first], rows) for row in part)
                yield name, write_rows(every, folder), DECLARED


FORMATS: dict[str, Callable[[Path, Path], Found]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt", ".psv", ".dat"), _text),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _workbook),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _json),
    **dict.fromkeys((".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"), read_survey),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), _sqlite),
    ".parquet": parquet,
    ".zip": _zip,
    ".gz": _gzip,
}
