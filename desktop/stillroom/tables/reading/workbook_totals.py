"""The lines of a worksheet whose formulas sum up other lines, whatever their labels say."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile

from stillroom.tables.reading.workbook_grid import Grid, column_number, is_value
from stillroom.tables.reading.workbook_xml import Formula

REFERENCE = re.compile(r"(?<![\w.])(\$?)([A-Z]{1,3})(\$?)(\d+)(?![\w(])")
RANGE = re.compile(rf"{REFERENCE.pattern}(?::{REFERENCE.pattern})?")
MOVING_LINES = re.compile(r"[A-Z](\d+)\b(?!\()")
WRAPPER = re.compile(r"(?:ROUND|IFERROR)\((.+),[^,()]*\)|\+(.+)")
SUM = re.compile(r"SUM\(|SUBTOTAL\(\d+,|(?:_XLFN\.)?AGGREGATE\(\d+,\d+,")
STATISTIC = re.compile(
    r"(?:AVERAGE(?:IFS?)?|MEDIAN|MIN|MAX|COUNT(?:A|IFS?)?|SUMIFS?|SUMPRODUCT|STDEV[.\w]*)\([^()]*\)",
)
WITH_CONDITION = re.compile(r"(?:SUM|COUNT|AVERAGE)IFS?\(")
TABLE_COLUMN = re.compile(r"[\w.]*\[[^\[\]@#]+\]")
"""Such as `Sales[Amount]`, which the total row of an Excel table sums."""


@dataclass
class Summary:
    """A formula that reads only other lines."""

    formula: Formula
    spans: list[range]
    """The lines that it reads."""
    columns: set[int]
    is_sum: bool = False
    """It only adds up a column, by a function made for that. So its line is a total, whatever else stands there."""
    is_statistic: bool = False
    needs_total: bool = False
    """A copy or a difference is a total only if it is made of totals."""


def find_totals(grid: Grid, formulas: list[Formula]) -> dict[int, set[int]]:
    """The columns of the totals on each line that has any."""
    summaries: dict[int, list[Summary]] = defaultdict(list)
    for formula in formulas:
        if summary := _summary(formula):
            summaries[formula.line].append(summary)
    worked_out = {(formula.line, formula.column) for formula in formulas if formula.line in summaries}
    totals: dict[int, set[int]] = {}
    for line, found in summaries.items():
        typed = {column for column, cell in grid.filled(line).items() if is_value(cell)}
        typed -= {column for column in typed if (line, column) in worked_out}
        columns = set()
        for summary in found:
            is_alone = typed.isdisjoint(grid.block(summary.formula.column))
            if summary.is_sum or (is_alone and _sums_up(summary, grid, totals, summaries)):
                columns.add(summary.formula.column)
        if columns:
            totals[line] = columns
    return totals


def clear_totals_beside_rows(grid: Grid, totals: dict[int, set[int]], formulas: list[Formula]) -> list[tuple[int, int]]:
    """Where a total shares its line with a row of another table, the line stays and the total goes. Returns those.

    A label that an empty column parts from its total is no such row, and nor is a remark beside the total.
    """
    worked_out = {(formula.line, formula.column) for formula in formulas if formula.line in totals}
    cleared = []
    for line, columns in totals.items():
        own = {other for column in columns for other in grid.block(column)}
        typed = {column: cell for column, cell in grid.filled(line).items() if (line, column) not in worked_out}
        others = [cell for column, cell in typed.items() if column not in own and grid.get(line - 1, column) != ""]
        has_own_label = not own.isdisjoint(typed)
        if (others and has_own_label) or (len(others) > 1 and any(map(is_value, others))):
            cleared += [(line, column) for column in sorted(columns)]
            for column in own:
                grid.put(line, column, "")
    return cleared


def headings_of_totals(grid: Grid, totals: set[int]) -> list[int]:
    """The title and column names of each block that stands apart below the table and holds nothing but totals."""
    headings = []
    for first in sorted(line for line in totals if line - 1 not in totals):
        end = first
        while end in totals:
            end += 1
        above = list(takewhile(grid.rows.__contains__, range(first - 1, first - 4, -1)))
        is_apart = 0 < len(above) < 3 and end not in grid.rows and above[-1] > next(iter(grid.rows))
        if is_apart and not any(is_value(cell) for line in above for cell in grid.rows[line]):
            headings += above
    return headings


def _sums_up(summary: Summary, grid: Grid, totals: dict[int, set[int]], summaries: dict[int, list[Summary]]) -> bool:
    """For a formula on a line that has no typed number or date."""
    line, column = summary.formula.line, summary.formula.column
    if summary.columns == {column} and not summary.is_statistic:
        return not summary.needs_total or any(len(span) == 1 and span[0] in totals for span in summary.spans)
    if any(span[-1] > line for span in summary.spans) or all(len(span) == 1 for span in summary.spans):
        return False
    # A forecast or a running figure is filled down, so that the lines that it reads move with it.
    neighbours = [each for other in (line - 1, line + 1) for each in summaries.get(other, [])]
    if any(_is_filled_down(summary, each) for each in neighbours):
        return False
    # A subtotal may stand in the column beside its amounts, but then its line has no amount.
    return column in summary.columns or not any(is_value(grid.get(line, other)) for other in summary.columns)


def _is_filled_down(summary: Summary, other: Summary) -> bool:
    step = other.formula.line - summary.formula.line
    return other.formula.column == summary.formula.column and other.spans[0][-1] - summary.spans[0][-1] == step


def _summary(formula: Formula) -> Summary | None:
    text = formula.text
    if "!" in text:  # Another sheet's figures are data here.
        return None
    has_condition = bool(WITH_CONDITION.match(text))
    if not has_condition and str(formula.written_at[0]) in MOVING_LINES.findall(text):  # Most work along their line.
        return None
    text = text.upper().replace(" ", "")
    while wrapped := WRAPPER.fullmatch(text):
        text = wrapped[1] or wrapped[2]
    if SUM.match(text) and TABLE_COLUMN.fullmatch(SUM.sub("", text).removesuffix(")")):
        return Summary(formula, [range(1, max(formula.line, 2))], {formula.column}, is_sum=text.startswith("SUBTOTAL"))
    spans, columns = _read_by(formula, text)
    if has_condition:  # The condition is often the line's own label.
        spans = [span for span in spans if len(span) > 1]
    if not spans or any(formula.line in span for span in spans):
        return None
    if STATISTIC.fullmatch(text):
        return Summary(formula, spans, columns, is_statistic=True)
    rest = RANGE.sub("", SUM.sub("", text))
    if rest.strip("+-,()"):
        return None
    has_function = bool(SUM.search(text))
    needs_total = "-" in rest or (len(spans) == 1 and not has_function)
    is_sum = has_function and not needs_total and columns == {formula.column}
    return Summary(formula, spans, columns, is_sum=is_sum, needs_total=needs_total)


def _read_by(formula: Formula, text: str) -> tuple[list[range], set[int]]:
    down = formula.line - formula.written_at[0]
    across = formula.column - formula.written_at[1]
    spans = []
    columns: set[int] = set()
    for found in RANGE.finditer(text):
        lines = []
        for column_is_fixed, letters, line_is_fixed, digits in REFERENCE.findall(found[0]):
            lines.append(int(digits) + (0 if line_is_fixed else down))
            columns.add(column_number(letters) + (0 if column_is_fixed else across))
        spans.append(range(min(lines), max(lines) + 1))
    return spans, columns
