"""Arithmetic in a listing: two cells compared, a column added up or ranked, a price times a quantity."""

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from itertools import combinations

from stillroom.documents.figures.arithmetic import Worked, in_unit, work_out
from stillroom.documents.figures.cells import CURRENCY, Cell, amount_in
from stillroom.documents.figures.extremes import HIGHEST, LOWEST, SUMS
from stillroom.documents.figures.listings.charges import FOR_ONE, FOR_THE_WHOLE
from stillroom.documents.figures.listings.readings import Reading, best_of, doubt_in
from stillroom.documents.figures.listings.words import Question, Word
from stillroom.documents.figures.ranges import band_in

MOST_PAIRED = 40
MOST_ADDED = 12
MEASURE = re.compile(r"(?<![\w.¼½¾])(?<![¼½¾] )([-−]?[$£€]?\d[\d,]*(?:\.\d+)?)(?![\d,.]|\s?[¼½¾]) ?(%|[A-Za-z]*)")
LESS = "less|fewer|lower|smaller|shorter|cheaper|lighter|narrower|quieter"
MORE = "more|higher|larger|bigger|greater|longer|heavier|wider|louder|faster|slower|better|worse|extra"
COMPARING = re.compile(
    r"\b(?:than|differ\w*|gap|between|beat\w*|outperform\w*|exceed\w*|compared?|versus|vs|instead|sav(?:e|ing))\b",
    re.I,
)
OF_COMPARING = re.compile(rf"{COMPARING.pattern}|\b(?:{LESS}|{MORE}|(?:percentage )?points?|percent\w*|times)\b", re.I)
ADDING = re.compile(r"\b(?:adds? up|in total|total|altogether|combined|together|sum|all)\b", re.IGNORECASE)
BEST = re.compile(r"\b(?:best|worst|cheapest|heaviest|lightest|widest|loudest|quietest|expensive)\b", re.IGNORECASE)
LOW_END = re.compile(r"\b(?:cheapest|lightest|quietest)\b", re.IGNORECASE)
LESS_IS_BETTER = re.compile(r"error|loss|latency|time|cost|price|perplexity|ppl|wer\b|mse|mae|↓", re.IGNORECASE)
WHICH = re.compile(r"\b(?:which|what) (?:of the )?(?:[A-Z]\w+ )*\w+|^who\b", re.IGNORECASE)
EACH = re.compile(r"\bper (\w+)|/(\w+)\b|\b(hour|dai|week|month|night)ly\b", re.IGNORECASE)
PRICED_BY_THE_PIECE = re.compile(r"\bper (?:unit|item|piece)\b|\beach\b|\bunit (?:price|cost)", re.IGNORECASE)


def measured(cell: Cell, question: Question) -> tuple[Cell, str] | None:
    """A cell as a number and its unit. Of several, as in "1 inch (2.54cm)", the question has to name one."""
    if cell.value is not None:
        return cell, ""
    found = MEASURE.findall(cell.text)
    if len(re.findall(r"\d[\d,.]*", cell.text)) > 1:
        found = [(number, unit) for number, unit in found if unit and question.among(unit)]
    if len(found) != 1 or not MEASURE.match(cell.text.split("(")[-1]):
        return None
    return replace(cell, value=amount_in(found[0][0])), found[0][1]


def _in_one_unit(found: list[Reading], question: Question) -> tuple[list[Cell], str] | None:
    measures = [measure for each in found if (measure := measured(each.cell, question))]
    if len(measures) < len(found) or len({unit.removesuffix("s") for _, unit in measures}) > 1:
        return None
    return [cell for cell, _ in measures], max(unit for _, unit in measures)


def _worked(formula: str, found: list[Reading], question: Question) -> Worked | None:
    if not (measures := _in_one_unit(found, question)):
        return None
    cells, unit = measures
    worked = work_out(formula, {f"a{place}": cell for place, cell in enumerate(cells)})
    has_a_unit = unit not in ("", "%") and "/" not in formula
    return replace(worked, result=f"{worked.result} {unit}") if has_a_unit else worked


def compared(question: Question, found: list[Reading]) -> Worked | None:
    """Find the two cells of one row or one column that say most between them, and take one from the other."""
    if not COMPARING.search(question.text):
        return None
    named = sorted((each for each in found if each.names_row and each.names_column), key=lambda each: -each.weight)
    ranked = []
    for a, b in combinations(named[:MOST_PAIRED], 2):
        is_in_line = (a.cell.line == b.cell.line) != (a.cell.column == b.cell.column)
        if a.cell.table is not b.cell.table or not is_in_line or a.words == b.words:
            continue
        if doubt_in(question, [a, b], question.has(OF_COMPARING)) is not None:
            unsaid = sum(each.row.unsaid + each.column.unsaid > 0 for each in (a, b))
            ranked.append(((len(a.words | b.words), len(a.words) + len(b.words), -unsaid), a, b))
    best = max((rank for rank, _, _ in ranked), default=None)
    results = [_difference(question, a, b) for rank, a, b in ranked if rank == best]
    values = {worked and worked.value for worked in results}
    return results[0] if len(values) == 1 else None


def _difference(question: Question, a: Reading, b: Reading) -> Worked | None:
    if not (a.words - b.words and b.words - a.words):
        return None
    if min(word.start for word in a.words - b.words) > min(word.start for word in b.words - a.words):
        a, b = b, a
    is_less = re.search(rf"\b(?:{LESS}|sav(?:e|ing))\b", question.text)
    formula = "a1 - a0" if is_less else "a0 - a1"
    if "many times" in question.text:
        formula = "a0 / a1"
    elif re.search(r"percent(?!\w* points?)", question.text):
        formula = f"({formula}) / a1 * 100"
    worked = _worked(formula, [a, b], question)
    has_no_direction = re.search(r"differ|gap|faster|slower|better|worse", question.text)
    if worked and worked.value < 0 and has_no_direction:
        return _worked("a1 - a0", [a, b], question) if "/" not in formula else None
    return worked


def _columns(found: list[Reading]) -> list[list[Reading]]:
    """Group by column the cells whose column is named, without the totals."""
    groups: dict[Hashable, list[Reading]] = defaultdict(list)
    for each in found:
        if each.names_column and not SUMS.search(each.cell.label):
            groups[each.cell.table, each.cell.column, each.cell.period].append(each)
    return list(groups.values())


def _most_fully_named(groups: list[list[Reading]]) -> list[Reading]:
    def rank(group: list[Reading]) -> tuple[int, float]:
        return len(group[0].words), -group[0].column.unsaid - group[0].row.unsaid

    groups = sorted(groups, key=rank, reverse=True)
    return groups[0] if len(groups) == 1 or (groups and rank(groups[0]) > rank(groups[1])) else []


def added_up(question: Question, found: list[Reading]) -> Worked | None:
    """Add up the rows that are named, or all the rows where none is."""
    if not ADDING.search(question.text):
        return None
    groups = []
    for column in _columns(found):
        telling = [each for each in column if any(map(_tells_a_row, each.row.words - each.column.words))]
        rows = [each for each in telling if not any(each.row.words < other.row.words for other in telling)] or column
        # Rows named by the same words are one group only if the question speaks of several.
        counts = frozenset(word for word in question.words if word.number == len(rows))
        is_several = counts or re.search(r"\b(?:all|both)\b", question.text)
        is_clear = is_several or (telling and len({each.row.words for each in rows}) == len(rows))
        can_be_added = is_clear and 1 < len(rows) <= MOST_ADDED and not rows[0].cell.is_of_accounts
        if can_be_added and doubt_in(question, rows, question.has(ADDING) | counts) is not None:
            groups.append(rows)
    rows = _most_fully_named(groups)
    return _worked(" + ".join(f"a{place}" for place in range(len(rows))), rows, question) if rows else None


def _tells_a_row(word: Word) -> bool:
    return not word.is_spare and word.number is None


def ranked(question: Question, found: list[Reading]) -> tuple[Cell, str, int] | None:
    """Find the highest or lowest cell of a named column or row. Also returns which it is, and of how many."""
    text = question.text
    degree = question.has(HIGHEST) | question.has(LOWEST) | question.has(BEST)
    if not degree or not WHICH.search(text) or re.search(r"\bwhat (?:is|was)\b|second|third|next", text, re.IGNORECASE):
        return None
    rows: dict[Hashable, list[Reading]] = defaultdict(list)
    for each in found:
        if each.names_row and not each.names_column and not SUMS.search(each.cell.column):
            rows[each.cell.table, each.cell.line].append(each)
    columns = [group for group in _columns(found) if not any(each.names_row for each in group)]
    groups = [group for group in [*columns, *rows.values()] if len(group) > 1 and not group[0].cell.is_of_accounts]
    group = _most_fully_named([group for group in groups if _is_to_be_ranked(question, group[0], degree)])
    if not group or not (measures := _in_one_unit(group, question)):
        return None
    is_lowest = bool(LOWEST.search(text) or LOW_END.search(text) or "worst" in text)
    if re.search("best|worst", text) and LESS_IS_BETTER.search(f"{group[0].cell.name} {group[0].cell.caption}"):
        is_lowest = not is_lowest
    cells = sorted(measures[0], key=lambda cell: cell.value or 0, reverse=not is_lowest)
    return None if cells[0].value == cells[1].value else (cells[0], "lowest" if is_lowest else "highest", len(cells))


def _is_to_be_ranked(question: Question, first: Reading, degree: frozenset[Word]) -> bool:
    is_named = first.words - question.has(HIGHEST) - question.has(LOWEST)
    return bool(is_named) and doubt_in(question, [first], degree) == 0


def multiplied(question: Question, found: list[Reading]) -> Worked | None:
    """Take a price as many times as the question says."""
    if FOR_ONE.search(question.text) or not FOR_THE_WHOLE.search(question.text):
        return None
    for count, unit in zip(question.words, question.words[1:], strict=False):
        if not count.number or CURRENCY.search(question.text[max(count.start - 1, 0)]):
            continue
        priced = [each for each in found if _is_priced_by(unit, each, question)]
        priced = [replace(each, column=replace(each.column, share=1)) for each in priced]
        best = best_of(question, priced, frozenset([count, unit]) | question.has(FOR_THE_WHOLE))
        if len(best) == 1 and doubt_in(question, best, frozenset([count, unit]) | question.has(FOR_THE_WHOLE)) == 0:
            cell = best[0].cell
            value = count.number * (cell.value or 0)
            return Worked(value, in_unit(value, 1, [cell]), f"{count.text} * {cell.value:.15g}", [cell])
    return None


def _is_priced_by(unit: Word, reading: Reading, question: Question) -> bool:
    cell = reading.cell
    headers = f"{cell.label}\n{cell.column}\n{cell.table.context}"
    if cell.value is None or cell.is_percent or cell.is_of_accounts:
        return False
    if PRICED_BY_THE_PIECE.search(headers) and (unit in reading.row.words or unit.root == "unit"):
        return bool(band_in(cell.column)) or bool(re.search(r"(?i)price|cost", cell.column))
    units = ["".join(groups).replace("ai", "ay") for groups in EACH.findall(headers)]
    is_money = bool(CURRENCY.search(cell.text))
    return is_money and len(set(units)) == 1 and unit in question.among(units[0]) and bool(re.search("s$", unit.text))
