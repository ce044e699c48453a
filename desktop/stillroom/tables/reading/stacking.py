"""One file's rows below another's, and how far the two overlap."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from stillroom.core.errors import BadInput
from stillroom.core.identifiers import names_an_identifier
from stillroom.core.wording import counted, listed, named, quoted, words_of
from stillroom.tables.codings import disagreements, one_below_another
from stillroom.tables.engine import Engine
from stillroom.tables.profile import profile_columns
from stillroom.tables.reading.later_currencies import changes_of_currency, with_their_currencies
from stillroom.tables.reading.reader import ReadTable
from stillroom.tables.records import DATE_ORDER_NAMES, LINE, NUMERIC, TEMPORAL, Column, Part, ReadOptions, Receipt
from stillroom.tables.sql import name_sql, text_sql

DAY = 86_400
WAYS_OF_WRITING = ("order", "decimal", "serial")


@dataclass(frozen=True)
class Span:
    """In seconds since 1970."""

    first: float
    last: float

    def __str__(self) -> str:
        days = ((datetime(1970, 1, 1) + timedelta(seconds=end)).date().isoformat() for end in (self.first, self.last))
        return " to ".join(dict.fromkeys(days))

    def share_within(self, other: "Span") -> float:
        shared = min(self.last, other.last) - max(self.first, other.first)
        return (shared + DAY) / (self.last - self.first + DAY) if shared >= 0 else 0


@dataclass
class Overlap:
    repeats: int
    """How many of the new rows are already there."""
    lines: Path
    """Their lines in the new file."""
    key: list[str]
    """The columns that name one row in both files. With none, a repeat is equal in every column."""
    date: str = ""
    spans: tuple[Span, Span] | None = None
    """Of that date, in the old rows and in the new."""
    among_the_old: int = 0
    """How many of the new rows may be corrections: no key tells, they are no repeats, and are dated among the old."""
    of_its_dates: int = 0
    """How many of the old rows are of the new file's dates."""
    is_of_its_dates: str = "false"
    """The same as a condition in SQL."""
    takes_dates: bool = False
    """The analyst has chosen that those give way to the file's."""

    @property
    def share_of_old_dates(self) -> float:
        return self.spans[0].share_within(self.spans[1]) if self.spans else 0


def _from(path: Path) -> str:
    return f"read_parquet({text_sql(path)})"


def overlap_of(engine: Engine, old: ReadTable, new: ReadTable, folder: Path) -> Overlap:
    old, new = with_their_currencies(engine, old, new, folder)
    before = {column.name: column for column in old.columns}
    shared = [column for column in new.columns if column.name in before and _are_kin(column, before[column.name])]
    dates = [each for each in shared if each.type in TEMPORAL and None not in (each.low, before[each.name].low)]
    date = next((each for each in dates if each.low != each.high), dates[0] if dates else None)
    # The time of the export, and the numbering of its rows, say nothing about a row.
    stamps = [each for each in dates if each.low == each.high and each is not date]
    counters = [each for each in shared if _counts_rows(each, new.receipt.rows_kept)]
    compared = [each.name for each in shared if each not in stamps + counters] or [each.name for each in shared]
    found = _repeats(engine, old, new, compared, folder / "equal.parquet")
    if identifier := _identifier(engine, old, new, shared):
        # A customer has a row in each month's list, so the same key on another date is another row.
        key = [identifier.name, *([date.name] if date else [])]
        keyed = _repeats(engine, old, new, key, folder / "keyed.parquet")
        if identifier not in counters or keyed.repeats >= found.repeats > keyed.repeats / 2:
            found = Overlap(keyed.repeats, keyed.lines, key)
    if date:
        old_span, new_span = (Span(each.low or 0, each.high or 0) for each in (before[date.name], date))
        found.date, found.spans = date.name, (old_span, new_span)
        _compare_dates(engine, old, new, found, has_times=date.type == before[date.name].type == "datetime")
    return found


def _compare_dates(engine: Engine, old: ReadTable, new: ReadTable, found: Overlap, has_times: bool) -> None:
    """With times of day, a file that starts at noon leaves that morning alone."""
    day = f"CAST({name_sql(found.date)} AS DATE)"
    moment = name_sql(found.date) if has_times else day

    def is_within(read: ReadTable) -> str:
        first, last = (f"(SELECT {end}({moment}) FROM {_from(read.rows)})" for end in ("min", "max"))
        return f"{moment} BETWEEN {first} AND {last}"

    def count(read: ReadTable, condition: str) -> int:
        return int(engine.rows(f"SELECT count(*) FROM {_from(read.rows)} WHERE {condition}")[0][0])

    found.is_of_its_dates = f"{is_within(new)} AND {day} IN (SELECT {day} FROM {_from(new.rows)})"
    found.of_its_dates = count(old, found.is_of_its_dates)
    is_a_repeat = f"{LINE} IN (SELECT {LINE} FROM {_from(found.lines)})"
    # Where the file repeats every old row of its stretch of time, none is left for it to correct.
    repeats_them_all = 0 < count(old, is_within(new)) == count(new, f"{is_a_repeat} AND {day} IS NOT NULL")
    if not found.key and not repeats_them_all:
        found.among_the_old = count(new, f"{is_within(old)} AND NOT {is_a_repeat}")


def _giving_way(
    engine: Engine, old: ReadTable, new: ReadTable, overlap: Overlap, folder: Path
) -> tuple[ReadTable, Overlap]:
    """The old rows without those of the file's dates, and the repeats that are left, which have no date."""
    rows, misfits, lines = (folder / f"{name}.parquet" for name in ("staying", "staying misfits", "undated"))
    going = f"SELECT {LINE} FROM {_from(old.rows)} WHERE {overlap.is_of_its_dates}"
    engine.write(f"SELECT * FROM {_from(old.rows)} WHERE {LINE} NOT IN ({going}) ORDER BY {LINE}", rows)
    engine.write(f"SELECT * FROM {_from(old.misfits)} WHERE line NOT IN ({going}) ORDER BY line", misfits)
    undated = f"SELECT {LINE} FROM {_from(new.rows)} WHERE {name_sql(overlap.date or LINE)} IS NULL"
    repeats = f"SELECT {LINE} FROM {_from(overlap.lines)}"
    engine.write(f"{repeats} INTERSECT {undated}" if overlap.date else repeats, lines)
    note = f"{new.receipt.file} took the place of {counted(overlap.of_its_dates, 'earlier row')} of its dates."
    receipt = old.receipt.changed(
        rows_kept=old.receipt.rows_kept - overlap.of_its_dates, notes=[note, *old.receipt.notes]
    )
    left = Overlap(engine.rows(f"SELECT count(*) FROM {_from(lines)}")[0][0], lines, [])
    return ReadTable(old.sheet, rows, misfits, receipt, old.columns), left


def _are_kin(first: Column, second: Column) -> bool:
    return first.type == second.type or {first.type, second.type} in (set(NUMERIC), set(TEMPORAL))


def _counts_rows(column: Column, rows: int) -> bool:
    if column.type != "integer" or column.low not in (0, 1) or column.high != column.low + rows - 1:
        return False
    is_named_so = column.name == "column_1" or names_an_identifier(words_of(column.name), is_unique=True)
    return (is_named_so or rows > 9) and column.total == (column.low + column.high) * rows / 2


def _identifier(engine: Engine, old: ReadTable, new: ReadTable, shared: list[Column]) -> Column | None:
    """A column that is named as one, and has a value of its own in every row of both files."""
    named_so = [each for each in shared if names_an_identifier(words_of(each.name), is_unique=True)]
    for column in sorted(named_so, key=lambda each: _counts_rows(each, new.receipt.rows_kept)):
        test = f"SELECT count(DISTINCT {name_sql(column.name)}) = count(*) FROM "
        if not column.missing and all(engine.rows(test + _from(read.rows))[0][0] for read in (new, old)):
            return column
    return None


def _repeats(engine: Engine, old: ReadTable, new: ReadTable, columns: list[str], path: Path) -> Overlap:
    """Equal rows are paired off, so a row that is there once and comes twice is one repeat and one new row."""
    names = list(map(name_sql, columns)) or [LINE]
    same = " AND ".join(f"old.{name} IS NOT DISTINCT FROM new.{name}" for name in names) if columns else "false"
    there = f"SELECT {', '.join(names)}, count(*) AS __times FROM {_from(old.rows)} old"
    there += f" SEMI JOIN {_from(new.rows)} new ON {same} GROUP BY ALL"
    nth = f"row_number() OVER (PARTITION BY {', '.join(f'new.{name}' for name in names)} ORDER BY new.{LINE})"
    engine.write(
        f"SELECT new.{LINE} FROM {_from(new.rows)} new JOIN ({there}) old ON {same} QUALIFY {nth} <= __times", path
    )
    return Overlap(engine.rows(f"SELECT count(*) FROM {_from(path)}")[0][0], path, [])


def stacked(engine: Engine, old: ReadTable, new: ReadTable, left_out: Overlap | None, folder: Path) -> ReadTable:
    """The old rows keep their lines, and the new file's are counted on from there."""
    rows, misfits = folder / "rows.parquet", folder / "misfits.parquet"
    offset = old.receipt.lines_in
    differences = mismatches(old.receipt, new.receipt)
    old, new = with_their_currencies(engine, old, new, folder)
    if left_out and left_out.takes_dates:
        old, left_out = _giving_way(engine, old, new, left_out, folder)

    def both(first: Path, second: Path, line: str) -> str:
        kept = f" WHERE {line} NOT IN (SELECT {LINE} FROM {_from(left_out.lines)}) ORDER BY {line}" if left_out else ""
        below = f"SELECT * REPLACE ({line} + {offset} AS {line}) FROM (SELECT * FROM {_from(second)}{kept})"
        return f"SELECT * FROM {_from(first)} UNION ALL BY NAME {below}"

    engine.write(engine.tidy(both(old.rows, new.rows, LINE)), rows)
    engine.write(both(old.misfits, new.misfits, "line"), misfits)
    known = {column.name: column for column in new.columns}
    known |= {column.name: one_below_another(column, known.get(column.name, column)) for column in old.columns}
    columns = [
        each.changed(spelling=known[each.name].spelling, label=known[each.name].label, coding=known[each.name].coding)
        for each in profile_columns(rows)
    ]
    readings = old.receipt.readings | new.receipt.readings
    skipped = left_out.repeats if left_out else 0
    doubted = {doubt.column for doubt in old.receipt.doubts}
    receipt = old.receipt.changed(
        sha256=new.receipt.sha256,
        lines_in=offset + new.receipt.lines_in,
        rows_kept=old.receipt.rows_kept + new.receipt.rows_kept - skipped,
        empty_lines=old.receipt.empty_lines + new.receipt.empty_lines,
        set_aside=old.receipt.set_aside + [each.changed(line=each.line + offset) for each in new.receipt.set_aside],
        readings={column.name: readings[column.name].changed(type=column.type) for column in columns},
        misfits=dict(engine.rows(f'SELECT "column", count(*) FROM {_from(misfits)} GROUP BY ALL')),
        doubts=old.receipt.doubts + [doubt for doubt in new.receipt.doubts if doubt.column not in doubted],
        notes=[
            _account(new.receipt, offset, skipped),
            *differences,
            *disagreements(old.columns, new.columns, new.receipt.file),
            *old.receipt.notes,
        ],
    )
    notes = [f"{new.receipt.file}: {note}" for note in news(old.receipt, new.receipt)]
    return ReadTable(new.sheet, rows, misfits, receipt.changed(notes=receipt.notes + notes), columns)


def _account(new: Receipt, offset: int, skipped: int) -> str:
    repeats = f", leaving out {skipped:,} that the table already had" if skipped else ""
    return (
        f"Appended {counted(new.rows_kept - skipped, 'row')} from {new.file}{repeats}. "
        f"Its lines are counted from {offset + 1:,}."
    )


def news(old: Receipt, new: Receipt) -> list[str]:
    """A later file's notes, without what was said of the earlier one, unless something of it was left out."""
    return [note for note in new.notes if new.misfits or new.set_aside or note not in old.notes]


def mismatches(old: Receipt, new: Receipt) -> list[str]:
    """Where two files that are stacked disagree."""
    notes = changes_of_currency(old, new)
    if lacking := _only_in(old, new):
        notes.append(f"{new.file} lacks {named(lacking)}, so its rows have gaps there.")
    if added := _only_in(new, old):
        notes.append(f"Only {new.file} has {named(added)}, so the earlier rows have gaps there.")
    for name, reading in new.readings.items():
        if name in old.readings and {reading.order, old.readings[name].order} == {"dmy", "mdy"}:
            now, before = (DATE_ORDER_NAMES[each.order] for each in (reading, old.readings[name]))
            notes.append(f"Dates in {quoted(name)} are {now} in {new.file}, and were read {before} before.")
    return notes


def _only_in(one: Receipt, other: Receipt) -> list[str]:
    """Of the file's own columns."""
    return [name for name, reading in one.readings.items() if name not in other.readings and not reading.currency_of]


def named_after(read: ReadTable, parts: list[Part]) -> ReadTable:
    """Its receipt names all of its files."""
    read.receipt = read.receipt.changed(file_name=listed((part.receipt.file_name for part in parts), len(parts)))
    return read


def options_of_parts(whole: Receipt, parts: list[Part], wanted: ReadOptions) -> list[ReadOptions]:
    """How to read each file again. One that writes its dates or numbers in another way keeps to that way."""
    if not parts:
        return [wanted]
    if wanted.changed(readings={}) != whole.options.changed(readings={}):
        raise BadInput("This table holds several files, so only its columns can be read another way.")
    changed = {name: each for name, each in wanted.readings.items() if whole.options.readings.get(name) != each}
    options = [part.receipt.options for part in parts]
    for name, reading in changed.items():
        having = {n: part.receipt for n, part in enumerate(parts) if name in part.receipt.readings}
        doubting = [each for each in having.values() if any(doubt.column == name for doubt in each.doubts)]
        meant = (doubting or list(having.values())[-1:])[0].readings[name]
        for n, receipt in having.items():
            own = receipt.readings[name]
            kept = {way: getattr(own, way) for way in WAYS_OF_WRITING if getattr(own, way) != getattr(meant, way)}
            options[n] = options[n].changed(readings=options[n].readings | {name: reading.changed(**kept)})
    return options
