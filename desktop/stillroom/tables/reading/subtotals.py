"""Rows that add up other rows. A label such as "Total" makes a row a suspect, and its sums decide."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.tables.reading.convert import MISSING_ELSEWHERE, convert, number_parts
from stillroom.tables.reading.layout import VALUE
from stillroom.tables.records import Reading

# These labels mean nothing else. The other words may also be a name or a category.
SURE_WORDS = (
    "(?:grand|sub|sous)[- ]?total(?:s|e|es)?|total g[eé]n[eé]ral|totale complessivo|(?:zwischen|gesamt)summe"
    "|grand average|(?:teil|gesamt)ergebnis|(?:sub|eind)totaal|delsumma|mezisoučet|小計|小计|総計|总计"
)
WORDS = (
    f"{SURE_WORDS}|total(?:s|e|es|t)?|totaal|totais|sum|summ[ae]|s[ou]mm?a|somme|(?:ins)?gesamt|ergebnis|i alt"
    "|average|yhteensä|razem|ogółem|celkem|összesen|toplam|итого?|всего|σύνολο|合計|合计|합계"
)
TOTAL = rf"(?i)^[-*= ]*(?:{WORDS})(?:[ :(*-].{{0,60}})?$|^.{{1,60}}[ (](?:{WORDS})[:)]?$|^all$"
WORD = re.compile(rf"(?i)\b(?:{WORDS})\b")
SURE = re.compile(rf"(?i)\b(?:{SURE_WORDS})\b")
LABEL_COLUMNS = 6
AMOUNT_COLUMNS = 12
LONGEST_UNLABELLED = 5_000
"""Subtotals with no label are looked for in tables up to this long."""
MOST_INNER_GROUPS = 1_000


@dataclass
class Sums:
    rows: set[int] = field(default_factory=set)
    categories: int = 0
    """How many rows add up others and stay, as the "Total" beside "Men" and "Women" in published statistics does."""


def labelled_rows(columns: list[pa.Array]) -> dict[int, int]:
    """The rows with a label such as "Total", each with the column of that label."""
    in_use = [n for n, column in enumerate(columns[: 4 * LABEL_COLUMNS]) if pc.max(pc.binary_length(column)).as_py()]
    found: dict[int, int] = {}
    for number in in_use[:LABEL_COLUMNS]:
        for row in pc.indices_nonzero(pc.match_substring_regex(columns[number], TOTAL)).to_pylist():
            found.setdefault(row, number)
    return found


def find_sums(columns: list[pa.Array], known: set[int]) -> Sums:
    """`known` holds the rows that are sums whatever their text says."""
    labelled = labelled_rows(columns)
    if not labelled and len(columns[0]) > LONGEST_UNLABELLED:
        return Sums()
    report = _Report(columns, labelled)
    if not report.amounts.size:
        return Sums()
    sums = report.labelled_sums(known)
    if len(columns[0]) <= LONGEST_UNLABELLED:
        sums.rows |= report.unlabelled_sums(sums.rows) or report.pivot_sums(sums.rows)
    return sums


def numbers_in(column: pa.Array) -> list[np.ndarray]:
    """The column read with a decimal point and with a decimal comma, as it has no type yet. A gap is NaN."""
    units = Counter(number_parts(column[:200])["unit"].drop_null().to_pylist())
    if not units:
        return []
    del units[""]
    unit = max(units, key=lambda each: units[each], default="")
    readings = [Reading(type="number", decimal=decimal, unit=unit) for decimal in (".", ",")]
    both = [convert(column, reading).to_numpy(zero_copy_only=False) for reading in readings]
    counts = [np.isfinite(values).sum() for values in both]
    if np.array_equal(both[0], both[1], equal_nan=True):
        both.pop()
    return [values for values, count in zip(both, counts, strict=False) if count and count == max(counts)]


class _Report:
    def __init__(self, columns: list[pa.Array], labelled: dict[int, int]) -> None:
        self._columns = columns = columns[:100]
        self._labelled = labelled
        self._length = len(columns[0])
        self._filled = np.column_stack([pc.not_equal(each, "").to_numpy(zero_copy_only=False) for each in columns])
        plain_rows = [row for row in range(self._length) if row not in labelled]
        self._of_values = [_holds_values(column.take(pa.array(plain_rows[:100], pa.int64()))) for column in columns]
        self._usually_filled = self._filled[plain_rows].sum(axis=0) >= max(0.9 * len(plain_rows), 1)
        self._odd = {row for row in labelled if self._is_odd(row)}
        has_blanks = not self._filled[:, self._filled.any(axis=0)].all()
        of_values = [column for column, is_one in zip(columns, self._of_values, strict=True) if is_one]
        wanted = of_values[-AMOUNT_COLUMNS:] if labelled or has_blanks else []
        self.amounts = np.array([values for column in wanted for values in numbers_in(column)]).T.clip(-1e100, 1e100)
        self._addends = np.nan_to_num(self.amounts)
        self._rounding = np.where((self._addends % 1 == 0).all(axis=0), 0.5, 0.05)

    def labelled_sums(self, known: set[int]) -> Sums:
        by_label = known | {row for row in self._labelled if self._says_so(row)}
        sure = {row for row in self._labelled if SURE.search(self._label(row))}
        members = self._members(known.union(self._labelled), no_rows=self._odd | by_label | sure)
        kinds = defaultdict(list)
        for row, column in self._labelled.items():
            word = WORD.search(self._label(row))
            kinds[column, row in self._odd, word and (word[0].casefold(), word.start() == 0)].append(row)
        sums = Sums(by_label)
        for (_, is_odd, _), rows in kinds.items():
            adding = [row for row in rows if row in members]
            if is_odd or rows[0] in sure:
                # Among subtotals that add up, one that is out of date is still no row.
                sums.rows.update(rows if len(adding) > len(rows) / 2 else adding)
            elif len(adding) >= len(rows) / 2 and any(members[row] > 1 for row in adding):
                if self._is_category(sorted(rows)):
                    sums.categories += len(adding)
                else:
                    sums.rows.update(adding)
        if not sums.categories:
            sums.rows |= self._grand_totals(set(self._labelled) - sums.rows, sums.rows)
        return sums

    def unlabelled_sums(self, known: set[int]) -> set[int]:
        """Rows that lack the name or the date of an item, where nearly all such rows add up their neighbours."""
        has_amount = np.isfinite(self.amounts).any(axis=1)
        in_use = np.flatnonzero(self._filled.mean(axis=0) >= 0.4)
        keys = [column for column in in_use if column == in_use[0] or not self._of_values[column]][:LABEL_COLUMNS]
        for column in reversed(keys):
            lacking = set(np.flatnonzero(has_amount & ~self._filled[:, column]).tolist()) - known
            if not lacking:
                continue
            members = self._members(lacking | known, no_rows=lacking | known)
            sizes = [members[row] for row in lacking if row in members]
            if len(sizes) < 0.8 * len(lacking):
                continue
            first, last = np.flatnonzero(has_amount)[[0, -1]]
            is_bare_foot = lacking == {last} and sizes[0] > 2 and not self._filled[last, keys].any()
            # Chance may give one sum. It does not give several, from one end of the table on.
            different = {self._addends[row].tobytes() for row in lacking if members.get(row, 0) > 1}
            if is_bare_foot or (len(different) > 1 and {first, last} & (lacking | known)):
                return lacking & members.keys()
        return set()

    def pivot_sums(self, known: set[int]) -> set[int]:
        """A pivot table puts each group's sum above its rows, with a plain name. The grand total gives that away."""
        if len(known) != 1:
            return set()
        (grand,) = known
        rows = [row for row in range(self._length) if row != grand and self._addends[row].any()]
        for column in np.flatnonzero(self._addends[grand]):
            values = self._addends[:, column]
            levels = values[rows].sum() / values[grand]
            if not 1.5 < levels < 6 or not np.isclose(levels, round(levels)):
                continue
            waiting = rows[::-1]
            heads: set[int] = set()
            if _takes_group(values, grand, round(levels), waiting, heads) and not waiting:
                return heads
        return set()

    def _label(self, row: int) -> str:
        return self._columns[self._labelled[row]][row].as_py()

    def _is_odd(self, row: int) -> bool:
        """It lacks a cell that rows have, or its label stands among numbers or dates."""
        return self._of_values[self._labelled[row]] or bool((self._usually_filled & ~self._filled[row]).any())

    def _says_so(self, row: int) -> bool:
        """An odd row that is labelled "Subtotal", or "Garden Total" below a row of "Garden"."""
        if row not in self._odd:
            return False
        label = self._label(row)
        group = WORD.sub("", label).strip(" :-()")
        above = [column[row - 1].as_py() for column in self._columns[:LABEL_COLUMNS]] if row else []
        return bool(SURE.search(label)) or (bool(group) and group in above)

    def _is_category(self, rows: list[int]) -> bool:
        """Published statistics have the same labels in each group, "Total" among them, and no grand total.

        So has a report of quarters by region. But its groups are longer than a pair, and it has only the one level.
        """
        steps = {later - row for row, later in pairwise(rows)}
        if len(steps) != 1 or self._odd or len(set(map(self._label, rows))) > 1 or SURE.search(self._label(rows[0])):
            return False
        (step,) = steps
        column = self._columns[self._labelled[rows[0]]]
        is_first = rows[0] == 0
        neighbours = [row + 1 if is_first else row - 1 for row in rows]
        if neighbours[-1] >= self._length or not column[step:].equals(column[:-step]):
            return False
        levels = sum(
            each.take(rows).equals(each.take(neighbours))
            for each, is_filled in zip(self._columns, self._usually_filled, strict=True)
            if is_filled
        )
        return step <= 3 or is_first or levels > 1

    def _members(self, suspects: set[int], no_rows: set[int]) -> dict[int, int]:
        """How many rows each suspect adds up. They lie all above their sums, or all below them."""
        downwards = self._walk(range(self._length), suspects, no_rows)
        upwards = self._walk(range(self._length)[::-1], suspects, no_rows)
        return max(downwards, upwards, key=len)

    def _walk(self, order: range, suspects: set[int], no_rows: set[int]) -> dict[int, int]:
        # A group starts where an earlier one ended. Each start holds the running sums and the count of rows there.
        running = np.zeros(self.amounts.shape[1] + 1)
        starts = np.zeros((len(suspects) + 1, len(running)))
        count = 1
        members = {}
        addends = np.column_stack([self._addends, np.isfinite(self.amounts).any(axis=1)])
        for row in order:
            if row in suspects:
                inner = starts[max(count - MOST_INNER_GROUPS, 0) : count]
                for tried in (inner[-1:], starts[:1], inner[:-1]):
                    if size := self._size_of_match(row, running - tried):
                        members[row] = size
                        break
            if row in members or row in no_rows:
                starts[count] = running
                count += 1
            else:
                running += addends[row]
        return members

    def _size_of_match(self, row: int, groups: np.ndarray) -> int:
        """The size of a group that this row is the sum of, or 0. Each group is its sums and then its size."""
        stated = self._addends[row]
        sums, sizes = groups[:, :-1], groups[:, -1]
        slack = np.minimum(0.005 * abs(stated), self._rounding * (sizes[:, None] - 1)) + 1e-9 * abs(stated)
        equal = (abs(sums - stated) <= slack)[:, stated != 0]
        # One row alone may share a year or a quantity with its neighbour, so it has to share everything.
        matches = np.where(sizes > 1, equal.any(axis=1), equal.all(axis=1) & equal.any(axis=1))
        if not stated.any() and np.isfinite(self.amounts[row]).any():  # Debits and credits may cancel out.
            matches = (sizes > 1) & np.isclose(sums, 0).all(axis=1)
        return int(sizes[matches].max(initial=0))

    def _grand_totals(self, suspects: set[int], known: set[int]) -> set[int]:
        """A sum of all the rows may stand at either end, wherever the subtotals stand."""
        is_row = np.isfinite(self.amounts).any(axis=1)
        ends = np.flatnonzero(is_row)[[0, -1]].tolist()
        is_row[list(known)] = False
        whole = np.append(self._addends[is_row].sum(axis=0), is_row.sum())
        labels = Counter(map(self._label, self._labelled))
        return {
            row
            for row in suspects.intersection(ends)
            if self._size_of_match(row, np.array([whole - np.append(self._addends[row], 1)])) > 1
            or (SURE.fullmatch(self._label(row)) and labels[self._label(row)] == 1)
        }


def _takes_group(values: np.ndarray, head: int, levels: int, waiting: list[int], heads: set[int]) -> bool:
    """Take the next rows until they add up to the head. Above the last level, each is the head of a group itself."""
    summed = 0.0
    while waiting:
        row = waiting.pop()
        if levels > 1:
            heads.add(row)
            if not _takes_group(values, row, levels - 1, waiting, heads):
                return False
        summed += values[row]
        if np.isclose(summed, values[head], rtol=1e-9):
            return True
    return False


def _holds_values(sample: pa.Array) -> bool:
    cells = [cell for cell in sample.to_pylist() if cell not in MISSING_ELSEWHERE]
    is_number = number_parts(pa.array(cells, pa.string()))["digits"].is_valid().to_pylist()
    values = sum(number or bool(VALUE.fullmatch(cell)) for cell, number in zip(cells, is_number, strict=True))
    return values > 0.7 * len(cells)
