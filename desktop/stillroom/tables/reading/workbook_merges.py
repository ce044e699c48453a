"""Cells merged down several lines. A label belongs to each line, and an amount counts once."""

import re
from dataclasses import dataclass
from typing import Any

from stillroom.core.identifiers import CODE_WORDS, names_an_identifier
from stillroom.core.wording import words_of
from stillroom.core.words import words_file
from stillroom.tables.reading.subtotals import WORD as TOTAL_WORD
from stillroom.tables.reading.workbook_grid import Grid, is_number, is_value

AMOUNT_AS_TEXT = re.compile(r"[-−(]?[$£€¥]? ?(?:0|[1-9]\d*)(?:[.,' ]\d{3})*(?:[.,]\d+)? ?[%)$£€¥]?")
LABEL_WORDS = CODE_WORDS | {
    *("year", "fy", "quarter", "month", "week", "day", "period", "group", "class", "grade", "level", "floor", "room"),
    *("order", "invoice", "batch", "lot", "round", "nr", "jahr", "monat", "année", "mois", "año", "ano", "anno", "mes"),
}
"""Whole numbers under one of these headings name their lines."""
HEADING_LINES = 15


@dataclass
class Merge:
    lines: range
    column: int
    """The first, which holds its value."""


def fill_merged(grid: Grid, merges: list[Merge], units: dict[int, dict[int, str]]) -> list[int]:
    """Copy each merged label down its lines. Returns the columns with merged amounts, which stay on one line."""
    downward = [merge for merge in merges if len(merge.lines) > 1]
    if not downward:
        return []
    across = {(merge.lines[0], merge.column) for merge in merges if len(merge.lines) == 1}
    first_line = next((line for line in grid.rows if len(grid.filled(line)) > 1), 0)
    spans = {merge.lines for merge in downward}
    first_top = min((lines[0] for lines in spans if len(grid.filled(lines[0])) > 1), default=0)
    headings = {lines for lines in spans if lines[0] <= first_top and _is_heading(grid, lines, across, first_line)}
    last_line = max(grid.rows)
    label_columns = {
        column for column in {merge.column for merge in downward} if _holds_labels(grid, column, first_line)
    }
    amounts = set()
    for merge in downward:
        top, column = merge.lines[0], merge.column
        value = grid.get(top, column)
        below = [line for line in range(top + 1, min(merge.lines[-1], last_line) + 1) if line in grid.rows]
        if merge.lines in headings or value == "" or not below:
            continue
        if top in units.get(column, {}) or _is_amount(value, column in label_columns):
            amounts.add(column)
            value = ""  # Some programs leave a copy under the merge.
        for line in below:
            if not _says_total(grid, line):
                grid.put(line, column, value)
    return sorted(amounts)


def _says_total(grid: Grid, line: int) -> bool:
    """With its group's label, such a line would pass for one more category."""
    return any(isinstance(cell, str) and TOTAL_WORD.fullmatch(cell.strip(" :")) for cell in grid.rows[line])


def _is_heading(grid: Grid, lines: range, across: set[tuple[int, int]], first_line: int) -> bool:
    """Lines of names at the top of the sheet, or under its titles and above its figures."""
    top = lines[0]
    names = {column: cell for column, cell in grid.filled(top).items() if (top, column) not in across}
    if top <= first_line:
        return not any(map(is_value, names.values())) or not any(map(is_value, grid.filled(top + 1).values()))
    if any(map(is_value, names.values())):
        return False
    # In a table's first rows "n/a" may stand above figures too, but those rows have a full line of names above them.
    has_names_above = len(grid.filled(top - 1)) >= len(grid.filled(lines[-1] + 1))
    return not has_names_above and any(map(is_value, grid.filled(lines[-1] + 1).values()))


def _is_amount(value: Any, is_among_labels: bool) -> bool:
    if isinstance(value, str):
        if not AMOUNT_AS_TEXT.fullmatch(value.strip()):
            return False
        is_whole = value.strip().isdecimal()
    elif is_number(value):
        is_whole = value == int(value)
    else:
        return False
    return not (is_whole and is_among_labels)


def _holds_labels(grid: Grid, column: int, first_line: int) -> bool:
    """Whether its whole numbers name their lines, as years and order numbers do."""
    words: list[str] = []
    for line in range(first_line, first_line + HEADING_LINES):
        cell = grid.get(line, column)
        if is_number(cell) or (isinstance(cell, str) and AMOUNT_AS_TEXT.fullmatch(cell)):
            break
        if isinstance(cell, str) and cell:
            words = words_of(cell)
    if names_an_identifier(words):
        return True
    kinds = words_file("headings")["kinds"]
    measures = f"{kinds['money_amount']} {kinds['money_level']} {kinds['amount']} per last this".split()
    if any(word in measures or word.removesuffix("s") in measures for word in words):
        return False
    return column == min(grid.used_columns) or (0 < len(words) < 3 and words[-1] in LABEL_WORDS)
