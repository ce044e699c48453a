"""Delimited text to a typed Parquet file, with a receipt."""

import re
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.core.wording import counted, listed, quoted
from stillroom.tables.profile import profile_columns
from stillroom.tables.reading.cell_bytes import as_one_array
from stillroom.tables.reading.convert import without_placeholders
from stillroom.tables.reading.currencies import currencies_in, with_currency_columns
from stillroom.tables.reading.encoding import encoding_of
from stillroom.tables.reading.guess import Guess, Habits, Spellings, guess_readings
from stillroom.tables.reading.layout import Layout, NotATable, find_layout
from stillroom.tables.reading.placeholders import placeholder_doubts
from stillroom.tables.reading.rows import TextRows
from stillroom.tables.reading.shortcuts import count_spellings, read_cells
from stillroom.tables.reading.spellings import summed_counts
from stillroom.tables.records import LINE, TYPE_NAMES, Column, Reading, ReadOptions, Receipt

HEAD_BYTES = 1 << 20
SAMPLE_ROWS = 2_000
MOST_UNMERGED = 1_000_000
MISFIT_SCHEMA = pa.schema({"line": pa.int64(), "column": pa.string(), "text": pa.string()})


@dataclass
class Sheet:
    """One table of a file, as delimited text on disk."""

    name: str
    file_name: str
    sha256: str
    text: Path
    options: ReadOptions


@dataclass
class ReadTable:
    sheet: Sheet
    rows: Path
    misfits: Path
    receipt: Receipt
    columns: list[Column]


@dataclass
class _Pass:
    """What one run through the file found."""

    source: TextRows
    guesses: dict[str, Guess] = field(default_factory=dict)
    rows: int = 0
    filled: Counter[str] = field(default_factory=Counter)
    misfits: Counter[str] = field(default_factory=Counter)


def read_sheet(
    sheet: Sheet,
    folder: Path,
    progress: Progress | None = None,
    when_written: Callable[[Path], None] = lambda rows: None,
) -> ReadTable:
    """Read into `folder`, or raise BadInput.

    Readings are guessed from a sample and tried on every row. Columns where that leaves a misfit or a doubt are
    then judged whole, and the file is read again only if that changes something. `when_written` is given the file of
    rows as soon as it is final.
    """
    progress = progress or Progress()
    encoding = _encoding(sheet)
    head = _head(sheet, encoding)
    layout = find_layout(sheet.file_name, head, sheet.options)
    habits = Habits(sheet.options, layout.separator)
    rows = folder / "rows.parquet"
    misfits = folder / "misfits.parquet"

    def source() -> TextRows:
        return TextRows(sheet.file_name, sheet.text, encoding, layout, sheet.options)

    done = _write(_Pass(source()), habits, layout, rows, misfits, progress)
    if not done.rows:
        raise BadInput(f"{sheet.file_name} has column names but no rows below them.")
    wanted = [name for name in done.source.names if done.filled[name] or _is_named(name, layout)]
    unsettled = {
        name: done.guesses[name].reading if name in done.guesses else Reading()
        for name in wanted
        if done.rows > SAMPLE_ROWS and _is_unsettled(name, done)
    }
    guesses = done.guesses | _judge_whole(source(), unsettled, habits, progress)
    guesses = with_currency_columns({name: guesses.get(name) or Guess(Reading()) for name in wanted})
    if {name: guess.reading for name, guess in guesses.items()} != {n: g.reading for n, g in done.guesses.items()}:
        done = _write(_Pass(source(), guesses), habits, layout, rows, misfits, progress)
    done.guesses = guesses

    when_written(rows)
    progress(f"Profiling {sheet.name}")
    readings = {name: guess.reading for name, guess in guesses.items()}
    columns = [
        column.changed(
            spelling=readings[column.name].spelling,
            label=sheet.options.labels.get(column.name, ""),
            coding=sheet.options.codings.get(column.name),
        )
        for column in profile_columns(rows)
    ]
    open_readings = {
        name: reading
        for name, reading in readings.items()
        if name not in sheet.options.readings and not reading.placeholders
    }
    header_lines = 1 if layout.header_line else 0
    set_aside = sorted(layout.set_aside + done.source.strays.found, key=lambda line: line.line)
    receipt = Receipt(
        file_name=sheet.file_name,
        sha256=sheet.sha256,
        options=sheet.options,
        encoding=encoding,
        separator=layout.separator,
        header_line=layout.header_line,
        lines_in=done.source.lines,
        rows_kept=done.rows,
        empty_lines=done.source.lines - done.rows - header_lines - len(set_aside),
        set_aside=set_aside,
        readings=readings,
        misfits=+done.misfits,
        doubts=[g.doubt for g in guesses.values() if g.doubt] + placeholder_doubts(rows, columns, open_readings),
        notes=sheet.options.notes + _notes(done, layout, encoding, head),
    )
    return ReadTable(sheet, rows, misfits, receipt, columns)


def like_before(sheet: Sheet, before: Receipt, expected: dict[str, Reading]) -> tuple[Sheet, list[str]]:
    """The sheet, to be read as an earlier file of its kind was, and its column names. It reads only the first lines.

    What the analyst settled about the earlier file holds, unless this one shows more of its columns without that.
    """
    codings = sheet.options.codings or before.options.codings
    plain = sheet.options.changed(expected=expected, readings={}, codings=codings)
    settled = plain.changed(header_line=plain.header_line or before.options.header_line)
    if not plain.encoding and not before.options.usual_decimal:  # Both are the analyst's own text.
        settled = settled.changed(separator=before.options.separator)
        with suppress(BadInput):
            if not _encoding(sheet).startswith(("utf", "ascii")) and not before.encoding.startswith("utf"):
                settled = settled.changed(encoding=before.options.encoding)
    found = []
    for options in (settled, plain) if settled != plain else (plain,):
        tried = replace(sheet, options=options)
        names = []
        with suppress(BadInput):
            names = find_layout(sheet.file_name, _head(tried, _encoding(tried)), options).names
        found.append((tried, names))
    return max(found, key=lambda each: len(set(each[1]) & set(expected)))


def is_prose(path: Path) -> bool:
    """Whether a text file is a document. One that is neither that nor a table is left for reading to explain."""
    sheet = Sheet(path.stem, path.name, "", path, ReadOptions(may_be_prose=True))
    try:
        find_layout(path.name, _head(sheet, _encoding(sheet)), sheet.options)
    except (BadInput, OSError) as error:
        return isinstance(error, NotATable)
    return False


def _head(sheet: Sheet, encoding: str) -> str:
    with sheet.text.open(encoding=encoding, errors="replace", newline="") as file:
        return (file.read(HEAD_BYTES) + file.readline()).lstrip("\ufeff")


def _encoding(sheet: Sheet) -> str:
    return encoding_of(sheet.text, sheet.file_name, sheet.options.encoding)


def _is_named(name: str, layout: Layout) -> bool:
    return name in layout.names and name not in layout.unnamed


def _is_unsettled(name: str, done: _Pass) -> bool:
    guess = done.guesses.get(name)
    return guess is None or bool(done.filled[name] and (done.misfits[name] or guess.doubt or guess.thin))


def _write(done: _Pass, habits: Habits, layout: Layout, rows: Path, misfits: Path, progress: Progress) -> _Pass:
    writer = None
    storing: deque[Future[None]] = deque()
    with (
        pq.ParquetWriter(misfits, MISFIT_SCHEMA) as misfit_writer,
        ThreadPoolExecutor(1) as typing_thread,
        ThreadPoolExecutor(1) as writing_thread,
    ):

        def typed(texts: pa.Table) -> pa.Table:
            values = {name: _typed(texts, name, done, misfit_writer) for name in done.guesses}
            return pa.table(values | {LINE: texts[LINE]})

        def store(batch: Future[pa.Table]) -> None:
            nonlocal writer
            writer = writer or _writer(rows, batch.result())
            writer.write_table(batch.result())

        try:
            for texts in done.source:
                progress("Reading rows", done.source.share_read)
                if not len(texts):
                    continue
                for name in done.source.names:
                    done.filled[name] = done.filled[name] or pc.max(pc.binary_length(texts[name])).as_py()
                if not done.guesses:
                    sample = texts.take(list(range(0, len(texts), -(-len(texts) // SAMPLE_ROWS))))
                    names = [name for name in done.source.names if done.filled[name] or _is_named(name, layout)]
                    done.guesses = guess_readings({name: Spellings.of(sample[name]) for name in names}, habits)
                done.rows += len(texts)
                # One batch is written while the next is typed and a third is parsed.
                if len(storing) == 2:
                    storing.popleft().result()
                storing.append(writing_thread.submit(store, typing_thread.submit(typed, texts)))
            for stored in storing:
                stored.result()
        finally:
            writing_thread.shutdown()
            if writer:
                writer.close()
    return done


def _writer(path: Path, first: pa.Table) -> pq.ParquetWriter:
    sample = first[:SAMPLE_ROWS]
    repeating = [name for name in sample.column_names if pc.count_distinct(sample[name]).as_py() < len(sample) / 2]
    return pq.ParquetWriter(
        path,
        first.schema,
        compression={field.name: "zstd" if field.type == pa.string() else "lz4" for field in first.schema},
        use_dictionary=repeating,
        column_encoding={LINE: "DELTA_BINARY_PACKED"},
        write_statistics=False,
        write_batch_size=16_384,
    )


def _typed(texts: pa.Table, name: str, done: _Pass, misfit_writer: pq.ParquetWriter) -> pa.Array:
    reading = done.guesses[name].reading
    if reading.currency_of:
        return currencies_in(as_one_array(texts[reading.currency_of]))
    present, values = read_cells(as_one_array(texts[name]), reading)
    if count := values.null_count - present.null_count:
        done.misfits[name] += count
        unfit = pc.and_(pc.is_null(values), pc.is_valid(present))
        misfit_writer.write_table(
            pa.table([texts[LINE].filter(unfit), pa.repeat(name, count), present.filter(unfit)], schema=MISFIT_SCHEMA)
        )
    return without_placeholders(values, reading)


def _judge_whole(source: TextRows, so_far: dict[str, Reading], habits: Habits, progress: Progress) -> dict[str, Guess]:
    """Memory goes by how many different texts these columns have."""
    if not so_far:
        return {}
    counts: dict[str, list[pa.Table]] = {name: [] for name in so_far}
    for texts in source:
        progress("Checking column types", source.share_read)
        for name, tables in counts.items():
            tables.append(count_spellings(as_one_array(texts[name]), so_far[name]))
            if sum(map(len, tables)) > 2 * len(tables[0]) + MOST_UNMERGED:
                tables[:] = [summed_counts(tables)]
    return guess_readings({name: Spellings.merged(counts.pop(name)) for name in so_far}, habits)


def _notes(done: _Pass, layout: Layout, encoding: str, head: str) -> list[str]:
    notes = []
    if not encoding.startswith("utf"):
        word = re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", head)
        example = f", which gives {quoted(word[0])}" if word else ""
        notes.append(
            f"The text is not Unicode, and is read as {encoding}{example}. If that is wrong, name its encoding."
        )
    if not layout.header_line:
        notes.append("The first line looks like data, so the columns are numbered.")
    aside = sorted(layout.set_aside + done.source.strays.found, key=lambda line: line.line)
    for why in dict.fromkeys(line.why for line in aside):
        lines = [f"{line.line:,}" for line in aside if line.why == why]
        notes.append(f"{'Line' if len(lines) == 1 else 'Lines'} {listed(lines)} set aside: {why}.")
    notes += done.source.strays.notes
    if overlong := done.source.overlong:
        notes.append(
            f"More fields than the header on line {listed(f'{line:,}' for line in overlong)}. "
            f"The surplus is in {quoted(done.source.extra)}; other values there may be in the wrong column."
        )
    if swallowing := done.source.swallowing:
        lines = [f"{line:,}" for line in sorted(set(swallowing))]
        notes.append(
            f"A cell on line {listed(lines)} holds what look like whole rows. A quotation mark may be left open there."
        )
    for name, guess in done.guesses.items():
        notes += guess.notes
        if count := done.misfits[name]:
            kind = TYPE_NAMES[guess.reading.type].lower()
            notes.append(
                f"{counted(count, 'cell')} of {quoted(name)} did not fit its type ({kind}), and became missing."
            )
    return notes
