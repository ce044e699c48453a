"""Several tables on one sheet or in one text file, one below another or side by side."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

from stillroom.core.errors import BadInput
from stillroom.core.wording import unused_name
from stillroom.tables.reading.encoding import encoding_of
from stillroom.tables.reading.layout import (
    LINES_EXAMINED,
    NO_VALUE,
    VALUE,
    Layout,
    Row,
    cell_kind,
    filled_count,
    find_heading,
    find_layout,
    is_data,
    records,
    value_columns,
)
from stillroom.tables.reading.reader import Sheet
from stillroom.tables.reading.strays import NOTE
from stillroom.tables.reading.written import new_file

MOST_BYTES = 30_000_000
"""A longer text is an export of one table. The manual states this."""
SHORT_TEXT = 200_000
SAMPLE_ROWS = 30
MOST_TWINS = 4
"""More tables than this with the same header are the sections of one."""
GAP_THEN_WORDS = re.compile(r'\n[,;\t|" \r]*\n(?:.*\n){0,3}?[,;\t|" ]*[^\W\d][^\d\n]*\n')
YEAR_OR_DATE = re.compile(r"(?:19|20)\d\d|\d+[-/]\d+.*|\d+\.\d+\.\d+")


@dataclass
class Region:
    """A part of a sheet. It keeps its place, so that a receipt's line numbers are those of the sheet."""

    rows: list[Row]
    top: int = 0
    left: int = 0
    right: int | None = None
    title: str = ""


@dataclass
class Heading:
    """A line that may hold column names, with the first rows below it."""

    line: int
    cells: Row
    body: list[Row]
    start: int
    """Where its titles begin."""
    title: str

    @property
    def names(self) -> list[str]:
        return [cell.casefold() for cell in self.cells if cell]

    @property
    def columns(self) -> set[int]:
        return _used([self.cells])


def tables_of(sheet: Sheet, file_name: str, folder: Path) -> list[Sheet]:
    """The sheet itself, or a sheet for each of its tables. The first keeps its name."""
    if sheet.options.keep_all or sheet.text.stat().st_size > MOST_BYTES:
        return [sheet]
    try:
        encoding = encoding_of(sheet.text, sheet.file_name, sheet.options.encoding)
        text = sheet.text.read_bytes().decode(encoding).lstrip("\ufeff")
        layout = find_layout(sheet.file_name, text[:SHORT_TEXT], sheet.options)
        if not layout.header_line or not _is_worth_a_search(text, layout):
            return [sheet]
        lines = io.StringIO(text, newline="")
        rows = list(csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True))
    except (BadInput, UnicodeError, csv.Error):
        return [sheet]  # Reading it will say what is wrong.
    not_rows = sheet.options.not_rows
    cells = [[] if line in not_rows else [cell.strip() for cell in row] for line, row in enumerate(rows, 1)]
    regions = _parted(Region(cells))
    if len(regions) == 1:
        return [sheet]
    options = sheet.options.changed(encoding=encoding, separator=layout.separator, may_be_prose=False)
    sheets: list[Sheet] = []
    for number, region in enumerate(regions, 1):
        part = replace(sheet, text=_written(rows, region, folder, encoding, layout.separator), options=options)
        title = region.title.rstrip(":") if len(region.title) <= 40 else ""
        if title or sheets:
            part.name = unused_name(f"{sheet.name} {title or number}", [each.name for each in sheets])
            part.file_name = f"{file_name} ({part.name})"
        sheets.append(part)
    return sheets


def _is_worth_a_search(text: str, layout: Layout) -> bool:
    """A long text is split into cells only if it has an empty column, or a line of words after a gap."""
    first_rows = records(text[:SHORT_TEXT], layout.separator)[layout.header_line - 1 :]
    if len(text) <= SHORT_TEXT or len(_runs(_used(first_rows))) > 1:
        return True
    header_start = max(text.find(max(layout.header_cells, key=len)), 0)
    return bool(GAP_THEN_WORDS.search(text, header_start))


def _written(sheet: list[Row], region: Region, folder: Path, encoding: str, separator: str) -> Path:
    rows = [row[region.left : region.right] for row in sheet[region.top : region.top + len(region.rows)]]
    width = max(_used(rows)) + 1
    path = new_file(folder)
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerows([[]] * region.top)
        writer.writerows([""] * region.left + (row + [""] * width)[:width] if any(row) else [] for row in rows)
    return path


def _parted(region: Region) -> list[Region]:
    parts = _side_by_side(region) or _stacked(region)
    return [inner for part in parts for inner in _parted(part)] or [region]


def _used(rows: list[Row]) -> set[int]:
    return {column for row in rows for column, cell in enumerate(row) if cell}


def _runs(numbers: set[int]) -> list[list[int]]:
    """The numbers in order, parted wherever one is left out."""
    runs = groupby(enumerate(sorted(numbers)), key=lambda each: each[1] - each[0])
    return [[number for _, number in run] for _, run in runs]


def _heading_at(rows: list[Row], line: int) -> Heading:
    body = [row for row in rows[line + 1 : line + 1 + SAMPLE_ROWS] if filled_count(row) > 1]
    # Titles reach up to the gap below the table before. One empty line may part them from their own table.
    start = line
    if line > 1 and not any(rows[line - 1]) and filled_count(rows[line - 2]) == 1:
        start -= 1
    while start and filled_count(rows[start - 1]) == 1 and not NOTE.match("".join(rows[start - 1])):
        start -= 1
    if start and start < line - 1 and any(rows[start - 1]) and not any(rows[line - 1]):
        start = line  # Those lines hang on the table before.
    titles = ["".join(row) for row in rows[start:line] if any(row)]
    return Heading(line, rows[line], body, start, titles[-1] if titles else "")


def _main_heading(rows: list[Row]) -> Heading | None:
    top = next((line for line, row in enumerate(rows) if any(row)), 0)
    first, last = find_heading(rows[: top + LINES_EXAMINED], top)
    return _heading_at(rows, last - 1) if last > first else None


# Side by side.


def _side_by_side(region: Region) -> list[Region]:
    runs = _runs(_used([row for row in region.rows if filled_count(row) > 1]))
    for before, run in pairwise(runs):
        left = [row[: run[0]] for row in region.rows]
        right = [row[run[0] :] for row in region.rows]
        if len(run) > 1 and _stand_apart(left, [row[: len(run)] for row in right], gap=run[0] - before[-1] - 1):
            edge = region.left + run[0]
            parts = [replace(region, rows=left, right=edge), Region(right, region.top, edge, region.right)]
            return _titled(parts, [_main_heading(left), _main_heading(right)])
    return []


def _stand_apart(left: list[Row], right: list[Row], gap: int) -> bool:
    """An empty column may be mere space in one table. Two tables each name their rows, and do not share them."""
    ours, theirs = _main_heading(left), _main_heading(right)
    if not ours or not theirs or not ours.body or not theirs.body or not _reads_as_names(theirs):
        return False
    values = value_columns(theirs.body)
    has_labels = 0 not in values or all(YEAR_OR_DATE.fullmatch(row[0]) for row in theirs.body[:3])
    if not has_labels:
        return ours.names[0] == theirs.names[0] and _last_line(left) != _last_line(right)
    if abs(ours.line - theirs.line) > 1 or ours.names[0] == theirs.names[0]:
        return True
    first_lines = right[theirs.line + 1 : _last_line(right) + 1][:3]
    if not all(map(any, first_lines)):
        return False
    lines = [{line for line, row in enumerate(rows) if any(row) and line > theirs.line} for rows in (left, right)]
    has_holes = any(line < max(lines[1]) for line in lines[0] - lines[1]) and not lines[1] - lines[0]
    if has_holes:
        return bool(theirs.title)
    has_amounts = bool(set(values) - {0})
    if lines[0] != lines[1]:
        return has_amounts or len(lines[1]) > 1
    names_its_rows = len({row[0] for row in theirs.body}) == len(theirs.body)
    return has_amounts and names_its_rows and (gap > 1 or bool(ours.title and theirs.title))


def _last_line(rows: list[Row]) -> int:
    return max((line for line, row in enumerate(rows) if any(row)), default=0)


# One below another.


def _stacked(region: Region) -> list[Region]:
    rows = region.rows
    main = _main_heading(rows)
    if not main:
        return []
    runs = _runs({line for line, row in enumerate(rows) if filled_count(row) > 1})
    blocks = [block for run in runs for block in _blocks(rows, run)]
    headings: list[Heading] = []
    candidates = [_heading_of(rows, block) for block in blocks]
    # Where gaps often part groups of rows, one more gap says little.
    has_groups = sum(not _reads_as_names(heading) for heading in candidates if heading.line > main.line) > 1
    for block, heading in zip(blocks, candidates, strict=True):
        if not headings:
            if block[-1] >= main.line or _is_small_table(heading):
                headings.append(main if main.line in block and not _is_small_table(heading) else heading)
        elif _starts_table(heading, _down_to(heading.line, headings[-1], rows), has_groups):
            headings.append(heading)
    twins = Counter(tuple(heading.names) for heading in headings)
    headings = headings[:1] + [
        heading
        for before, heading in pairwise(headings)
        if heading.names != before.names or twins[tuple(heading.names)] <= MOST_TWINS
    ]
    if len(headings) < 2:
        return []
    cuts = [0, *(heading.start for heading in headings[1:]), len(rows)]
    parts = [Region(rows[start:end], region.top + start, region.left, region.right) for start, end in pairwise(cuts)]
    parts[0].title = region.title
    return _titled(parts, list(headings))


def _blocks(rows: list[Row], run: list[int]) -> list[list[int]]:
    """Lines with no gap are parted only at a line of words where the rows change their width for good."""
    if len(run) > LINES_EXAMINED:
        return [run]
    widths = [list(lines) for _, lines in groupby(run, key=lambda line: filled_count(rows[line]))]

    def is_table(lines: list[int]) -> bool:
        has_values = [any(map(VALUE.fullmatch, rows[line])) for line in lines]
        return len(lines) > 2 and not has_values[0] and all(has_values[1:])

    return widths if all(map(is_table, widths)) else [run]


def _titled(parts: list[Region], headings: list[Heading | None]) -> list[Region]:
    """The first title is often that of the whole sheet, so it is used only to tell twins apart."""
    names = [heading and heading.names for heading in headings]
    for number, (part, heading) in enumerate(zip(parts, headings, strict=True)):
        if heading and (number or names.count(heading.names) > 1):
            part.title = heading.title
    return parts


def _heading_of(rows: list[Row], block: list[int]) -> Heading:
    heading = _heading_at(rows, block[0])
    if len(block) > 2 and filled_count(rows[block[1]]) > filled_count(heading.cells):
        below = _heading_at(rows, block[1])
        if not any(map(VALUE.fullmatch, below.cells)):  # The first line holds the names of groups of columns.
            heading = replace(below, start=heading.start, title=heading.title)
    if len(block) > 1:
        heading.body = heading.body[: max(block[-1] - heading.line, 1)]
    return heading


def _down_to(end: int, heading: Heading, rows: list[Row]) -> Heading:
    """The heading with its first rows above that line, across any gaps."""
    below = rows[heading.line + 1 : min(end, heading.line + 1 + SAMPLE_ROWS)]
    return replace(heading, body=[row for row in below if filled_count(row) > 1])


def _reads_as_names(heading: Heading) -> bool:
    cells = [cell for cell in heading.cells if cell]
    if len(cells) < 2 or not heading.body or is_data(heading.cells, heading.body):
        return False
    if cells[0].endswith(":") or NOTE.match(cells[0]) or len(set(cells)) <= len(cells) / 2:
        return False
    for column, cell in enumerate(heading.cells):
        is_in_body = any(row[column : column + 1] == [cell] for row in heading.body if row != heading.cells)
        is_value = VALUE.fullmatch(cell) and not YEAR_OR_DATE.fullmatch(cell)
        if cell and (is_in_body or is_value or len(cell.split()) > 8 or cell_kind(heading.cells, column) == "gap"):
            return False
    return True


def _is_small_table(heading: Heading) -> bool:
    """Above the main table, a block of numbers under their names is a table. The details of an export are not."""
    if not _reads_as_names(heading) or len(heading.body) < (3 if len(heading.names) == 2 else 2):
        return False
    if any(row[0].endswith(":") for row in heading.body):
        return False
    return any(
        cell_kind(heading.cells, column) == "text"
        and all(cell_kind(row, column) == "value" for row in heading.body)
        and len({bool(re.search(r"\d[-/:]\d", row[column])) for row in heading.body}) == 1
        for column in heading.columns
    )


def _starts_table(heading: Heading, table: Heading, has_groups: bool) -> bool:
    if not _reads_as_names(heading) or heading.line <= table.line + 1 or not table.body:
        return False
    if heading.names == table.names:
        titles = {heading.title.casefold(), table.title.casefold()}
        return len(titles) == 2 and all(titles) and not re.search(r"\bpage\b|\bcont(?:inued|'?d)?\b", " ".join(titles))
    own_values = value_columns(heading.body)
    if own_values and not heading.columns.intersection(own_values):
        return False  # A row whose amounts are empty.
    if len(heading.body) < 2 and not own_values:
        return False
    if any(row[column : column + 1] == [heading.cells[column]] for row in table.body for column in heading.columns):
        return heading.names[0] == table.names[0]
    values = value_columns(table.body)
    named = [heading.cells[column] for column in heading.columns.intersection(values)]
    years = [cell for cell in heading.names if VALUE.fullmatch(cell)]
    words = [cell for cell in named if cell not in years and not NO_VALUE.fullmatch(cell)]
    if years and not words:
        return len(years) > 1 and (bool(heading.title) or heading.names[0] == table.names[0] or not has_groups)
    is_wider = bool(heading.columns - table.columns - _used(table.body))
    is_narrower = len(heading.columns) < len(table.columns) and _used(heading.body) <= heading.columns
    if is_wider or len(words) > 1 or set(own_values) - set(values) - (_used(table.body) ^ table.columns):
        return len(heading.body) > 1 or bool(own_values)
    if words:
        return not has_groups or is_narrower or bool(heading.title) or heading.names[0] == table.names[0]
    return is_narrower and not has_groups and (bool(heading.title) or not values or not named) and len(heading.body) > 2
