"""Where the table is in delimited text: its separator, its header and the lines above it."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice, pairwise

from stillroom.core.errors import BadInput
from stillroom.core.wording import matching_name, unused_name
from stillroom.tables.reading.convert import MISSING_ELSEWHERE
from stillroom.tables.reading.limits import check_width
from stillroom.tables.records import LINE, ReadOptions, SetAside
from stillroom.tables.sql import ROW

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
LINES_EXAMINED = 200
SIGN = r"(?:[A-Z]{0,2}\$|[£€¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|CZK|kr\.?|zł|Kč)"
VALUE = re.compile(
    rf"[-+−(]?[$£€¥₹]? ?-?[.,]?\d[-\d.,:/'T+Z \xa0\u202f]*(?:[eE][-+]?\d+)?(?:[%)]|{SIGN})?|true|false", re.IGNORECASE
)
ERROR_CELL = re.compile(r"#[A-Z/0_]+[!?]")
NO_VALUE = re.compile(r"(?i)unknown|pending|absent|tb[acd]|n/?k|closed|free|refused|withheld|(?:not|no) \w+")
"""What people write in a row where they have no number."""
AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)-?\d{1,6}(?:[.,]\d+)?")
"""A plain number that is neither a year nor the number of an account."""
UNIT = re.compile(r"[(\[].*[)\]]|[^\s]{0,5}")

csv.field_size_limit(2**31 - 1)
Row = list[str]


class NotATable(BadInput):
    pass


@dataclass
class Layout:
    separator: str
    names: list[str]
    header_line: int
    last_heading_line: int
    """Rows begin after this line."""
    fields: int
    """How many fields most rows have."""
    spaced: bool
    """A space stands between each separator and the quote that follows."""
    header_cells: Row
    unnamed: set[str]
    set_aside: list[SetAside] = field(default_factory=list)


def records(text: str, separator: str) -> list[Row]:
    """The first lines, however many empty ones stand above them."""
    empty = text[: len(text) - len(text.lstrip("\r\n"))].count("\n")
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in islice(lines, empty + LINES_EXAMINED)]


def find_layout(name: str, head: str, options: ReadOptions) -> Layout:
    hint = re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head, re.IGNORECASE)
    separator = options.separator or (hint[1] if hint else _separator(head))
    rows = records(head, separator)
    if not any(map(any, rows)):
        raise BadInput(f"{name} is empty: there is nothing in it to read.")
    if options.may_be_prose and not options.separator and _is_prose(rows, separator):
        raise NotATable(f"{name} is a document, not a table. If it is a table, name its separator.")
    if options.header_line is None:
        without_totals = [[] if line in options.not_rows else row for line, row in enumerate(rows, 1)]
        first, last = find_heading(without_totals, 1 if hint else 0)
    elif options.header_line > len(rows):
        raise BadInput(f"The header of {name} must be on one of its first {len(rows)} lines.")
    else:
        first = max(options.header_line - 1, 0)
        last = options.header_line
    body = [row for row in rows[last:] if any(row)] or rows[first:last]
    fields = Counter(map(len, body)).most_common(1)[0][0]
    cells, named_line = _names(rows[first:last])
    if len(cells) == fields - 1 and all(len(row) < fields or (row[-1] and row[0]) for row in body):
        has_row_names = len(body) > 2 and len({row[0] for row in body}) == len(body)
        if has_row_names:  # R writes no heading above them.
            cells = ["", *cells]
    cells += [""] * (fields - len(cells))
    check_width(name, len(cells))

    names = []
    taken = {LINE, ROW}
    for number, cell in enumerate(cells, 1):
        wanted = " ".join(cell.split()) or f"column_{number}"
        wanted = matching_name(wanted, list(options.expected)) or wanted
        names.append(unused_name(wanted, taken) if wanted.casefold() in taken else wanted)
        taken.add(names[-1].casefold())
    header_line = first + named_line + 1 if last > first else 0
    above = [
        SetAside(line=line, why="above the table" if line <= first else "part of the heading", text=separator.join(row))
        for line, row in enumerate(rows[:last], 1)
        if any(row) and line != header_line
    ]
    unnamed = {name for name, cell in zip(names, cells, strict=True) if not cell}
    spaced = f'{separator} "' in head and f'{separator}"' not in head
    header_cells = rows[header_line - 1] if header_line else []
    return Layout(separator, names, header_line, last, fields, spaced, header_cells, unnamed, above)


def _separator(head: str) -> str:
    """The one that splits the most lines into the same number of fields."""

    def evenness(separator: str) -> tuple[float, bool, int, int]:
        rows = [row for row in records(head, separator) if any(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, times = max(widths.items(), key=lambda item: (item[1], item[0]), default=(1, 0))
        alone = [row for row in rows if len(row) == 1]
        # One column of decimal commas or of sentences: the header does not split, and no line looks like another one.
        if rows and len(rows[0]) == 1 and (len(alone) > 0.6 * len(rows) or _only_numbers(rows[1:], width)):
            return 0, False, 0, 0
        # Under the wrong separator, quotes are left standing in the cells.
        clean = not any('"' in cell for row in rows[:5] for cell in row)
        share = round(sum(widths.values()) / len(rows) + times / len(rows), 1) if rows else 0
        # Decimal commas split every row too, but not the header.
        return share, clean, -len(alone), width

    scores = {separator: evenness(separator) for separator in SEPARATORS}
    best = max(scores, key=lambda separator: scores[separator])
    if scores[best][0] or '"' in head:
        return best
    # The file has one column, so its separator must be one that splits nothing.
    for separator in SEPARATORS:
        if separator not in head:
            return separator
    return "\N{INFORMATION SEPARATOR ONE}"


def _is_prose(rows: list[Row], separator: str) -> bool:
    """Sentences, where any separators fall by chance."""
    has_title = len(rows) > 2 and any(rows[0]) and not any(rows[1])
    rows = [row for row in rows if any(row)]
    width, times = Counter(map(len, rows)).most_common(1)[0]
    even = (
        width > 1 and times >= 0.7 * len(rows) and (separator != "," or max(len(cell.split()) for cell in rows[0]) <= 5)
    )
    longest = max(len(cell.split()) for row in rows[: 1 + has_title] for cell in row)
    is_written = longest > 5 and (len(rows) < 4 or (width < 3 and separator == ","))
    return is_written or (
        not even and sum(len(cell.split()) for row in rows for cell in row) >= 2.5 * sum(map(len, rows))
    )


def _only_numbers(rows: list[Row], width: int) -> bool:
    return width == 2 and all(len(row) <= 2 and VALUE.fullmatch(",".join(row)) for row in rows)


def filled_count(row: Row) -> int:
    return sum(map(bool, row))


def find_heading(rows: list[Row], start: int) -> tuple[int, int]:
    """The lines that hold the column names, as a slice. It is empty if the table has no header."""
    lines = [i for i in range(start, len(rows)) if any(rows[i])]
    if not lines:
        return start, start
    # The table is as wide as its fuller rows; titles and notes are narrower.
    width = sorted(filled_count(rows[i]) for i in lines)[len(lines) * 2 // 3]
    first = next((i for i in lines if not _is_preamble(rows, i, width)), lines[0])
    body = [row for row in rows[first + 1 :] if any(row)]
    if not body:
        return first, first + 1
    top = rows[first]
    if is_data(top, body):
        above = rows[first - 1] if first > start else []
        is_gappy_header = filled_count(above) > 1 or (len(above) == len(top) == 2 and not above[0] and above[1])
        return (first - 1, first) if is_gappy_header else (first, first)
    if len(body) > 1 and _continues_heading(top, rows[first + 1], body[1:]):
        return first, first + 2
    named = [cell for cell in top if cell]
    if first > start and filled_count(rows[first - 1]) > 1 and len(set(named)) < len(named):
        return first - 1, first + 1  # Group names above repeated column names.
    return first, first + 1


def _is_preamble(rows: list[Row], line: int, width: int) -> bool:
    row = rows[line]
    below = rows[line + 1 : line + 12]
    filled = filled_count(row)
    if width == 1:
        return row[0].startswith("```")
    if filled >= width:
        is_comment = bool(below) and row[0].startswith("#") and below[0][:1] != [] and below[0][0].startswith("#")
        return is_comment or (row[0].endswith(":") and filled == 2) or _ends_in_gap_then_header(row, below)
    if filled < 2 or filled < 0.6 * width:
        return True
    # A line that is nearly full is still a note if a full header follows before any row does.
    full = next((i for i, other in enumerate(below) if filled_count(other) >= width), None)
    if full is None or any(map(VALUE.fullmatch, below[full])):
        return False
    body = [other for other in below[full + 1 :] if any(other)]
    columns = value_columns(body) if body else []
    names_values = bool(columns) and all(cell_kind(below[full], column) == "text" for column in columns)
    return names_values or any(not any(other) for other in below[:full])


def _ends_in_gap_then_header(row: Row, below: list[Row]) -> bool:
    """Two-column export details ("Created, 3 May") are as wide as a two-column table, but stand apart from it."""
    gap = next((i for i, other in enumerate(below[:6]) if not any(other)), None)
    if gap is None or filled_count(row) != 2:
        return False
    if gap > 1 and all(AMOUNT.fullmatch("".join(other[1:])) for other in below[:gap]):
        return False
    after = [other for other in below[gap:] if any(other)]
    return (
        len(after) > 1
        and not any(VALUE.fullmatch(cell) or NO_VALUE.fullmatch(cell) for cell in after[0])
        and bool(value_columns(after[1:]))
        and all(cell_kind(after[0], column) == "text" for column in value_columns(after[1:]))
    )


def cell_kind(row: Row, column: int) -> str:
    cell = row[column] if column < len(row) else ""
    if cell in MISSING_ELSEWHERE or ERROR_CELL.fullmatch(cell):
        return "gap"
    return "value" if VALUE.fullmatch(cell) else "text"


def value_columns(body: list[Row]) -> list[int]:
    """The columns that hold numbers or dates."""
    kinds = [Counter(cell_kind(row, column) for row in body[:30]) for column in range(max(map(len, body)))]
    return [column for column, kind in enumerate(kinds) if kind["value"] > 3 * kind["text"]]


def is_data(top: Row, body: list[Row]) -> bool:
    columns = value_columns(body)
    values = [column for column in columns if cell_kind(top, column) == "value"]
    if not values or any(cell_kind(top, column) == "text" for column in columns):
        return False
    if len(values) > 2 and [top[column] for column in values] == [str(n) for n in range(len(values))]:
        return False  # The names that pandas gives to columns with none.

    def is_period(cell: str) -> bool:
        return bool(re.fullmatch(r"(19|20)\d\d([-/].+)?|.+[-/.](19|20)\d\d|\d+/\d+/\d\d", cell))

    # Years and dates head columns of amounts, but not columns of years or dates.
    return not any(
        is_period(top[column]) and not any(is_period(row[column]) for row in body[:30] if column < len(row))
        for column in values
    )


def _continues_heading(top: Row, second: Row, body: list[Row]) -> bool:
    if set(second) == {"", "-"}:  # A row of units, for columns that have none.
        return True
    kinds = [cell_kind(second, column) for column in value_columns(body)]
    if "value" in kinds or "text" not in kinds or second == top:
        return False
    texts = [cell for cell in second if cell]
    bracketed = all(cell[0] in "([" for cell in texts)
    return (
        bracketed
        or filled_count(top) < len(texts)
        or (kinds.count("text") > 1 and len(set(texts)) > 1)
        or (
            len(texts) < filled_count(top)
            and all(map(UNIT.fullmatch, texts))
            and "text"
            not in (cell_kind(second, column) for column in range(len(second)) if column not in value_columns(body))
        )
    )


def _names(heading: list[Row]) -> tuple[Row, int]:
    """Column names from up to two lines, and which of the lines counts as the header."""
    if len(heading) < 2:
        cells = list(heading[0]) if heading else []
        if cells and re.match(r"#+ *[^\W\d]", cells[0]) and not cells[0].lstrip("# ").startswith("of "):
            cells[0] = cells[0].lstrip("# ")
        return cells, 0
    width = max(map(len, heading))
    upper, lower = (row + [""] * (width - len(row)) for row in heading)
    names_every_column = all(up or not low for up, low in zip(upper, lower, strict=True))
    if names_every_column and len(set(upper) - {""}) == filled_count(upper) and all(map(UNIT.fullmatch, lower)):
        return upper, 0
    names = [low or up for up, low in zip(upper, lower, strict=True)]
    if len(set(names)) == len(names):
        return names, 1
    for left, right in pairwise(range(width)):  # A merged cell has its text in its first column only.
        upper[right] = upper[right] or (upper[left] if lower[right] and lower[left] else "")
    return [f"{up} {low}".strip() for up, low in zip(upper, lower, strict=True)], 1
