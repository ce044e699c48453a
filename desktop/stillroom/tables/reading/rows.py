"""The rows below a header, streamed as batches of trimmed text with their line numbers."""

import csv
import io
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pacsv

from stillroom.core.errors import BadInput
from stillroom.core.wording import unused_name
from stillroom.tables.reading.cell_bytes import CellBytes, as_one_array
from stillroom.tables.reading.convert import SPACES
from stillroom.tables.reading.layout import Layout
from stillroom.tables.reading.long_rows import check_row_lengths
from stillroom.tables.reading.strays import Strays
from stillroom.tables.records import LINE, ReadOptions

BLOCK_BYTES = 8 << 20
PARTS = 4
"""A block is parsed in so many parts, as a part stays in the processor's cache."""
TAIL_ROWS = 50
"""The last batch has at least so many rows, so that it shows the table's whole foot."""
MOST_MAPPED_BYTES = 512 << 20 if os.name == "posix" else 0
"""Mapping a file saves copying it, but it then stays in memory, and Windows cannot delete it."""


class TextRows:
    """One pass over a file. When it ends, its attributes say what was met."""

    def __init__(self, name: str, path: Path, encoding: str, layout: Layout, options: ReadOptions) -> None:
        self._name = name
        self._path = path
        self._encoding = encoding
        self._layout = layout
        self._options = options
        self.extra = unused_name("extra_fields", layout.names)
        self.names = [*layout.names, self.extra]
        self.strays = Strays(layout, options)
        self.lines = 0
        self.overlong: list[int] = []
        self.swallowing: list[int] = []
        self.share_read = 0.0

    def __iter__(self) -> Iterator[pa.Table]:
        held = None
        for batch in self._batches():
            heading_lines = np.count_nonzero(batch[LINE].to_numpy() <= self._layout.last_heading_line)
            batch = self._without_empty(batch[heading_lines:])
            self._note_swallowed(batch)
            if held is not None and len(batch) >= TAIL_ROWS:
                yield self.strays.without_inner(held)
            elif held is not None:
                cut = max(len(held) - TAIL_ROWS, 0)
                yield self.strays.without_inner(held[:cut])
                batch = pa.concat_tables([held[cut:], batch])
            held = batch
        if held is not None:
            self._check_last_quote(held)
            yield self.strays.without_inner(self.strays.without_foot(held))

    def _note_swallowed(self, batch: pa.Table) -> None:
        """A stray quotation mark takes the lines up to the next one into its cell."""
        separators = min(max(self._layout.fields - 1, 2), 100)
        whole_line = rf"[\r\n](?:[^\r\n]*\x{{{ord(self._layout.separator):x}}}){{{separators}}}[^\r\n]*[\r\n]"
        for name in self.names:
            if all(CellBytes(chunk).lowest() > ord("\r") for chunk in batch[name].chunks):
                continue
            texts = as_one_array(batch[name])
            rows = CellBytes(texts).rows_with_bytes_up_to(ord("\r"))
            swallows = pc.match_substring_regex(texts.take(rows), whole_line)
            self.swallowing += batch[LINE].take(rows).filter(swallows).to_pylist()

    def _check_last_quote(self, batch: pa.Table) -> None:
        last_row = [batch[name][-1].as_py() for name in self.names] if len(batch) else []
        filled = [cell for cell in last_row if cell]
        last = filled[-1] if filled else ""
        with self._path.open("rb") as file:
            file.seek(max(self._path.stat().st_size - 4096, 0))
            ending = file.read().rstrip(b"\0 \r\n" + self._layout.separator.encode())
        if re.search("[\r\n]", last) and not ending.endswith(b'"'):
            raise BadInput(
                f"Line {batch[LINE][-1].as_py():,} of {self._name} opens a quotation mark that is never closed."
            )

    def _without_empty(self, batch: pa.Table) -> pa.Table:
        blank = pc.equal(batch[self.names[0]], "")
        for name in self.names[1:]:
            if not pc.any(blank).as_py():
                break
            blank = pc.and_(blank, pc.equal(batch[name], ""))
        return batch.filter(pc.invert(blank)) if pc.any(blank).as_py() and not self._options.keep_all else batch

    def _batches(self) -> Iterator[pa.Table]:
        try:
            yield from self._spaced_batches() if self._layout.spaced else self._arrow_batches()
        except (pa.ArrowInvalid, UnicodeError, csv.Error) as error:
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise BadInput(f"{self._name} is not all {self._encoding} text. Name its encoding.") from error
            check_row_lengths(self._name, self._path, self._encoding, self._layout.separator)
            raise BadInput(
                f"{self._name} cannot be read after line {self.lines:,}. A quotation mark there may be left open."
            ) from error

    def _arrow_batches(self) -> Iterator[pa.Table]:
        try:
            yield from self._parsed(PARTS)
        except pa.ArrowInvalid:  # A row may be longer than a part.
            lines_given = self.lines
            self.lines = 0
            self.overlong = []
            for batch in self._parsed(parts=1):
                if self.lines > lines_given:
                    yield batch.filter(pc.greater(batch[LINE], lines_given))

    def _parsed(self, parts: int) -> Iterator[pa.Table]:
        ragged: dict[int, str] = {}

        def note(row: pacsv.InvalidRow) -> str:
            ragged[row.number] = row.text
            return "skip"

        columns = [str(number) for number in range(self._layout.fields)]
        block = BLOCK_BYTES * min(1 + len(columns) // 400, 6)  # Each column of each batch has a fixed cost.
        open_file = pa.memory_map if self._path.stat().st_size <= MOST_MAPPED_BYTES else pa.OSFile
        with open_file(str(self._path)) as file:
            reader = pacsv.open_csv(
                file,
                # Arrow numbers the ragged rows only when it reads on one thread.
                pacsv.ReadOptions(
                    use_threads=False, block_size=block // parts, column_names=columns, encoding=self._encoding
                ),
                pacsv.ParseOptions(
                    delimiter=self._layout.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=note,
                ),
                pacsv.ConvertOptions(column_types=dict.fromkeys(columns, pa.string()), check_utf8=False),
            )
            for blocks, some in enumerate(iter(lambda: list(islice(reader, parts)), [])):
                batch = pa.concat_batches(some)
                self.share_read = min(blocks * block / file.size(), 1)
                span = np.arange(self.lines + 1, self.lines + 1 + len(batch) + len(ragged))
                lines = span[~np.isin(span, list(ragged))][: len(batch)] if ragged else span
                table = self._table(batch.columns, lines)
                self.lines = int(lines[-1]) if len(lines) else self.lines
                odd = {line: ragged.pop(line) for line in list(ragged) if line <= self.lines}
                yield pa.concat_tables([table, self._from_texts(odd)]).sort_by(LINE) if odd else table
        if ragged:
            self.lines = max(ragged)
            yield self._from_texts(ragged)

    def _spaced_batches(self) -> Iterator[pa.Table]:
        """Arrow takes a quote after a space for text, so these files go through Python's slower reader."""
        with self._path.open(encoding=self._encoding, newline="") as file:
            rows: dict[int, list[str]] = {}
            for row in self._split(file):
                self.lines += 1
                rows[self.lines] = row
                if len(rows) == 50_000:
                    yield self._from_cells(rows)
                    rows = {}
            yield self._from_cells(rows)

    def _split(self, lines: io.TextIOBase) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self._layout.separator, skipinitialspace=self._layout.spaced)

    def _from_texts(self, texts: dict[int, str]) -> pa.Table:
        for line, text in texts.items():
            if text.count('"') % 2 and len(re.findall(r"\r\n|\r|\n", text)) > 1:
                raise BadInput(f"Line {line:,} of {self._name} opens a quotation mark that is never closed.")
        return self._from_cells(
            {line: next(self._split(io.StringIO(text, newline="")), []) for line, text in texts.items()}
        )

    def _from_cells(self, rows: dict[int, list[str]]) -> pa.Table:
        """Short rows are padded. What is beyond the header goes into one more column, so that it is not lost."""
        width = len(self._layout.names)
        separator = self._layout.separator
        even = []
        for line, row in rows.items():
            extra = separator.join(row[width:]).strip(separator + SPACES)
            if extra and line > self._layout.last_heading_line:
                self.overlong.append(line)
            even.append([*row[:width], *[""] * (width - len(row)), extra])
        return self._table([pa.array(cells, pa.string()) for cells in zip(*even, strict=True)], np.array(list(rows)))

    def _table(self, columns: list[pa.Array], lines: np.ndarray) -> pa.Table:
        columns = [_checked_and_trimmed(column) for column in columns]
        columns += [pa.repeat("", len(lines))] * (len(self.names) - len(columns))
        return pa.table([*columns, pa.array(lines, pa.int64())], names=[*self.names, LINE])


def _checked_and_trimmed(texts: pa.Array) -> pa.Array:
    cells = CellBytes(texts)
    if cells.highest() > 127:
        texts.validate(full=True)  # Raises unless it is UTF-8.
    elif cells.lowest() > ord(" "):
        return texts
    # Read as signed, all that is not ASCII is negative.
    at_an_end = np.minimum(cells.at(cells.starts).view(np.int8), cells.at(cells.ends - 1).view(np.int8))
    doubtful = texts.filter(at_an_end <= ord(" "))
    return texts if pc.utf8_trim(doubtful, SPACES).equals(doubtful) else pc.utf8_trim(texts, SPACES)
