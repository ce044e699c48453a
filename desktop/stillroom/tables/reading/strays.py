"""Lines below the header that are not rows: totals, notes and repeats of the header."""

import math
import re
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.tables.reading.convert import MISSING_ELSEWHERE, convert, number_parts
from stillroom.tables.reading.layout import VALUE, Layout
from stillroom.tables.records import LINE, Reading, ReadOptions, SetAside

TOTAL = r"(?i)^(?:(?:grand|sub)[- ]?)?(?:totals?|totale|sum|summe|gesamt|average)\b.{0,20}$|^.{1,40} total:?$"
NOTE = re.compile(r"(?i)[*#©`†]|(?:sources?|notes?|generated|exported|printed|copyright|end of|page \d)\b|\(?\d+ rows")
FOOT_ROWS = 25
LONGEST_REPORT = 100_000
"""Subtotals are looked for in tables up to this long: reports have them, and bulk exports do not."""


class Strays:
    def __init__(self, layout: Layout, options: ReadOptions) -> None:
        self._layout = layout
        self._options = options
        self._names = layout.names
        self._rows_seen = 0
        self.found: list[SetAside] = []

    def without_inner(self, batch: pa.Table) -> pa.Table:
        if self._options.keep_all or not len(batch):
            return batch
        header = self._layout.header_cells
        why = {}
        if len(header) > 1 and header[0]:
            for row in pc.indices_nonzero(pc.equal(batch[self._names[0]], header[0])).to_pylist():
                if self._cells(batch, row)[: len(header)] == header:
                    why[row] = "the header again"
        self._rows_seen += len(batch)
        if self._rows_seen <= LONGEST_REPORT:
            start = 0
            for row in self._total_rows(batch):
                if self._is_sum(batch[start:row], self._cells(batch, row), needs_gap=True):
                    why[row] = "a subtotal"
                    start = row + 1
        return self._without(batch, why)

    def without_foot(self, batch: pa.Table) -> pa.Table:
        if self._options.keep_all or len(batch) < 2:
            return batch
        start = max(len(batch) - 2 * FOOT_ROWS, 0)
        rows = list(zip(*(batch[name][start:].to_pylist() for name in self._names), strict=True))
        lines = batch[LINE][start:].to_pylist()
        filled = [sum(map(bool, row)) for row in rows]
        usual = median(filled[: max(len(rows) // 2, 1)])
        totals = {row for row in self._total_rows(batch[start:]) if self._is_total(batch, start + row, usual)}

        # The foot is the run of totals and thin lines at the end, from the first that cannot be a row.
        end = len(rows)
        while end > max(len(rows) - FOOT_ROWS, 1) and (end - 1 in totals or filled[end - 1] <= max(usual / 2, 1)):
            end -= 1
        for first in range(end, len(rows)):
            apart = usual > 2 and lines[first] > lines[first - 1] + 1 and lines[end - 1] - lines[0] < end + 2
            if first in totals or apart or self._is_note(rows[first], rows[:end], usual):
                # In a wide table, lone cells just above a note belong to it.
                top = end if first not in totals and usual > 3 and set(filled[end:first]) == {1} else first
                why = {start + row: "a total" if row in totals else "below the table" for row in range(top, len(rows))}
                return self._without(batch, why)
        return batch

    def _cells(self, batch: pa.Table, row: int) -> list[str]:
        return [batch[name][row].as_py() for name in self._names]

    def _total_rows(self, batch: pa.Table) -> list[int]:
        labelled = [pc.match_substring_regex(batch[name], TOTAL) for name in self._names[:3]]
        rows = sorted({row for found in labelled for row in pc.indices_nonzero(found).to_pylist()})
        # In long-form statistics "Total" is one more category, beside "Men" and "Women".
        return rows if len(rows) <= max(len(batch) / 3, 1) else []

    def _is_total(self, batch: pa.Table, row: int, usual: float) -> bool:
        cells = self._cells(batch, row)
        labels = [cell for cell in cells if cell not in MISSING_ELSEWHERE and not VALUE.fullmatch(cell)]
        if len(labels) != 1 or len(self._names) == 1:
            return False
        above = batch[:row].filter(~np.isin(np.arange(row), self._total_rows(batch[:row])))
        # A firm may be called Total: its row is as full as any other, and is not their sum.
        return sum(map(bool, cells)) < usual or self._rows_seen > 0 or self._is_sum(above, cells, needs_gap=False)

    def _is_sum(self, above: pa.Table, cells: list[str], needs_gap: bool) -> bool:
        if not len(above) or (needs_gap and sum(bool(c) and not VALUE.fullmatch(c) for c in cells) > 1):
            return False
        for name, cell in zip(self._names, cells, strict=True):
            if VALUE.fullmatch(cell):
                texts = pa.concat_arrays([pa.array([cell]), *above[name].chunks])
                own_unit, unit_above = number_parts(texts[:2])["unit"].to_pylist()
                unit = own_unit or unit_above or ""
                for decimal in (".", ","):
                    values = convert(texts, Reading(type="number", decimal=decimal, unit=unit))
                    stated = values[0].as_py()
                    summed = pc.sum(values[1:]).as_py()
                    if stated and summed and math.isclose(stated, summed, rel_tol=0.005):
                        return True
        return False

    def _is_note(self, row: tuple[str, ...], above: list[tuple[str, ...]], usual: float) -> bool:
        for column, cell in enumerate(row):
            if cell in MISSING_ELSEWHERE or VALUE.fullmatch(cell):
                continue
            others = [other[column] for other in above if other[column] not in MISSING_ELSEWHERE]
            if NOTE.match(cell) and not any(map(NOTE.match, others)) and (usual > 1 or cell.startswith("```")):
                return True
            among_values = bool(others) and all(map(VALUE.fullmatch, others))
            wordy = len(cell.split()) > max([3, *(2 * len(other.split()) for other in others)])
            if usual > 1 and (among_values or wordy):
                return True
        return False

    def _without(self, batch: pa.Table, why: dict[int, str]) -> pa.Table:
        lines = {row: batch[LINE][row].as_py() for row in why}
        rows = [row for row in why if lines[row] not in self._options.keep_lines]
        separator = self._layout.separator
        self.found += [
            SetAside(line=lines[row], why=why[row], text=separator.join(self._cells(batch, row)).rstrip(separator))
            for row in rows
        ]
        return batch.filter(~np.isin(np.arange(len(batch)), rows)) if rows else batch
