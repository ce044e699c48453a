"""Lines below the header that are not rows: totals, notes and repeats of the header."""

import math
import re
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.wording import counted
from stillroom.tables.reading.convert import MISSING_ELSEWHERE
from stillroom.tables.reading.layout import VALUE, Layout
from stillroom.tables.reading.subtotals import TOTAL, WORD, find_sums, labelled_rows, numbers_in
from stillroom.tables.records import LINE, ReadOptions, SetAside

AVERAGE = re.compile(r"(?i)(?:average|avg|mean|mittelwert|durchschnitt|moyenne|promedio)\b.{0,20}")
STATISTIC = re.compile(r"(?i)(?:median|m(?:in|ax)(?:imum)?|count|highest|lowest|std\.? ?dev)\b.{0,20}")
NOTE = re.compile(
    r"(?i)[*©`†]|#(?!\w)|(?:sources?|notes?|quelle|fuente)(?: ?[-–:(\d]|$)|\(?\d+ rows"
    r"|(?:generated|exported|printed|copyright|end of|page \d)\b"
)
SENTENCE = re.compile(
    r"[.!]$|: |(?i:^(?:source|note)s? )|\b(?:is|are|was|were|may|in|as|by|per|not|(?:in|ex)clude[sd]?)\b"
)
FOOT_ROWS = 25
SUMMARY_ROWS = 8
LONGEST_REPORT = 100_000
"""Reports have subtotals, and bulk exports do not. A longer table is searched only if its first rows have one."""
FIRST_ROWS = 5_000
Cells = tuple[str, ...]


class Strays:
    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        self._layout = layout
        self._options = options
        self._names = layout.names
        self._rows_seen = 0
        self._searched_to = 0
        self._sum_lines: set[int] = set()
        self._categories = 0
        self.found: list[SetAside] = []

    @property
    def notes(self) -> list[str]:
        if not self._categories:
            return []
        return [
            f"“Total” is kept as a category in {counted(self._categories, 'row')}, each the sum of others. "
            "Answers leave those rows out, unless you ask for them by name."
        ]

    def without_inner(self, batch: pa.Table) -> pa.Table:
        if self._options.keep_all or not len(batch):
            return batch
        why = dict.fromkeys(self._sum_rows(batch), "a subtotal")
        why |= self._declared(batch)
        self._rows_seen += len(batch)
        header = self._layout.header_cells
        if sum(map(bool, header)) > 1:
            first = next(column for column, cell in enumerate(header) if cell)
            for row in pc.indices_nonzero(pc.equal(batch[self._names[first]], header[first])).to_pylist():
                if self._cells(batch, row)[: len(header)] == header:
                    why[row] = "the header again"
                    if row and self._layout.set_aside and sum(map(bool, self._cells(batch, row - 1))) == 1:
                        why[row - 1] = "a title above the header"
        return self._without(batch, why)

    def without_foot(self, batch: pa.Table) -> pa.Table:
        if self._options.keep_all or len(batch) < 2:
            return batch
        start = max(len(batch) - 2 * FOOT_ROWS, 0)
        rows = list(zip(*(batch[name][start:].to_pylist() for name in self._names), strict=True))
        lines = batch[LINE][start:].to_pylist()
        after_gap = [False, *(np.diff(lines) > 1)]
        filled = [sum(map(bool, row)) for row in rows]
        usual = median(filled[: max(len(rows) // 2, 1)])
        totals = {row - start for row in self._sum_rows(batch)}
        totals |= {row - start for row in self._declared(batch)}
        for row in range(1, len(rows)):
            if self._is_summary(
                batch[: start + row], rows[row], filled[row] < usual, after_gap[row] or row - 1 in totals
            ):
                totals.add(row)

        # The foot is the run of totals and thin lines at the end, from the first that cannot be a row.
        end = len(rows)
        thin = {row for row, count in enumerate(filled) if count <= max(usual / 2, 1) or _is_labelled_note(rows[row])}
        while end > max(len(rows) - FOOT_ROWS, 1) and (end - 1 in totals or end - 1 in thin):
            end -= 1
        if block := _summary_block(filled, lines, totals):
            end = min(end, block)
        for first in range(end, len(rows)):
            apart = usual > 2 and after_gap[first] and lines[end - 1] - lines[0] < end + 2
            if first in totals or first == block or apart or _is_note(rows[first], rows[:end], usual, after_gap[first]):
                # In a wide table, lone cells just above a note belong to it.
                is_joined = first not in totals and not after_gap[first]
                top = end if is_joined and usual > 3 and set(filled[end:first]) == {1} else first
                why = {start + row: "a total" if row in totals else "below the table" for row in range(top, len(rows))}
                return self._without(
                    batch, why | {row: each for row, each in self._declared(batch).items() if row in why}
                )
        return batch

    def _cells(self, batch: pa.Table, row: int) -> list[str]:
        return [batch[name][row].as_py() for name in self._names]

    def _columns(self, batch: pa.Table) -> list[pa.Array]:
        return [batch[name].combine_chunks() for name in self._names]

    def _declared(self, batch: pa.Table) -> dict[int, str]:
        """The lines that the file's format shows to be no rows, such as a workbook's formulas of sums."""
        lines = batch[LINE].to_numpy()
        not_rows = self._options.not_rows
        return {row: not_rows[lines[row]] for row in np.flatnonzero(np.isin(lines, list(not_rows))).tolist()}

    def _sum_rows(self, batch: pa.Table) -> list[int]:
        lines = batch[LINE].to_numpy()
        if lines[-1] > self._searched_to and len(self._names) > 1 and self._may_be_report(batch):
            self._searched_to = lines[-1]
            sums = find_sums(self._columns(batch), set(self._declared(batch)))
            self._sum_lines.update(lines[list(sums.rows)].tolist())
            self._categories += sums.categories
        return np.flatnonzero(np.isin(lines, list(self._sum_lines))).tolist() if self._sum_lines else []

    def _may_be_report(self, batch: pa.Table) -> bool:
        if self._rows_seen:
            return bool(self._sum_lines)
        return len(batch) <= LONGEST_REPORT or bool(labelled_rows(self._columns(batch[:FIRST_ROWS])))

    def _is_summary(self, above: pa.Table, cells: Cells, is_thin: bool, is_apart: bool) -> bool:
        """A line near the foot with one label, such as "Total" or "Average", that need not be an exact sum."""
        labels = [cell for cell in cells if cell not in MISSING_ELSEWHERE and not VALUE.fullmatch(cell)]
        if len(labels) != 1 or len(cells) == 1:
            return False
        (label,) = labels
        if STATISTIC.fullmatch(label):
            return is_apart
        is_total = not AVERAGE.fullmatch(label)
        if is_total and not re.search(TOTAL, label):
            return False
        if is_apart and (not is_total or WORD.fullmatch(label)):
            return True
        if pc.any(pc.equal(above[self._names[cells.index(label)]], label)).as_py():
            return False  # It is a category, or the name of a firm.
        # "Total Fitness" is a name, unless the table has a column of fitness.
        headings = " ".join(self._names).casefold()
        is_name = any(word.istitle() and word.casefold() not in headings for word in WORD.sub("", label).split())
        if (is_thin and not (is_total and is_name)) or (self._rows_seen and WORD.fullmatch(label.rstrip(":"))):
            return True
        for column, cell in zip(self._columns(above), cells, strict=True):
            for values in numbers_in(pa.concat_arrays([pa.array([cell]), column])) if VALUE.fullmatch(cell) else []:
                others = values[1:][np.isfinite(values[1:])]
                if len(others) > 1 and math.isclose(
                    values[0], others.sum() if is_total else others.mean(), rel_tol=0.005
                ):
                    return True
        return False

    def _without(self, batch: pa.Table, why: dict[int, str]) -> pa.Table:
        rows = [row for row in sorted(why) if batch[LINE][row].as_py() not in self._options.keep_lines]
        if not rows:
            return batch
        separator = self._layout.separator
        for row, cells in zip(rows, batch.take(rows).to_pylist(), strict=True):
            text = separator.join(cells[name] for name in self._names).rstrip(separator)
            self.found.append(SetAside(line=cells[LINE], why=why[row], text=text))
        return batch.filter(~np.isin(np.arange(len(batch)), rows))


def _summary_block(filled: list[int], lines: list[int], totals: set[int]) -> int:
    """The row where a few other figures begin after the table's only gap, such as "Total, VAT, Due"; or 0."""
    steps = np.diff(lines)
    gaps = np.flatnonzero(steps > 1)
    if len(gaps) != 1 or not 2 <= len(lines) - gaps[0] - 1 <= SUMMARY_ROWS:
        return 0
    first = int(gaps[0]) + 1
    has_title = filled[first] == 1
    is_narrower = max(filled[first:]) < min(filled[:first])
    has_first_total = first + has_title == min(totals, default=0)
    return first if has_first_total or (is_narrower and (has_title or steps.max() > 2)) else 0


def _is_labelled_note(row: Cells) -> bool:
    cells = [cell for cell in row if cell]
    return len(cells) == 2 and (cells[0].endswith(":") or cells[0].casefold() in ("note", "notes", "source"))


def _is_note(row: Cells, above: list[Cells], usual: float, after_gap: bool) -> bool:
    """A row with gaps starts with a cell like those above it. A note starts with one that is not."""
    column, cell = next(((column, cell) for column, cell in enumerate(row) if cell), (0, ""))
    if cell in MISSING_ELSEWHERE or VALUE.fullmatch(cell):
        return False
    others = [other[column] for other in above if other[column] not in MISSING_ELSEWHERE]
    if NOTE.match(cell) and not any(map(NOTE.match, others)) and (usual > 1 or cell.startswith("```")):
        return True
    if usual <= 1:
        return False
    words = cell.split()
    is_code = len(words) == 1 and any(map(str.isdigit, cell))
    if others and all(map(VALUE.fullmatch, others)) and not is_code:
        return True
    if cell.endswith(":") and not any(other.endswith(":") for other in others):
        return True
    is_wordy = len(words) > max([3, *(2 * len(other.split()) for other in others)])
    is_name = sum(word[0].isupper() for word in words) > len(words) / 2 and ":" not in cell
    return is_wordy and (after_gap or (not is_name and (len(words) > 8 or bool(SENTENCE.search(cell)))))
