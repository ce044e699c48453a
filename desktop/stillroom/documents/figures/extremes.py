"""The highest or lowest of a column or a row."""

import re
from collections import defaultdict
from collections.abc import Hashable

from stillroom.documents.figures.cells import Cell
from stillroom.documents.figures.lookup import CLOSE, Fit, Wanted, fits
from stillroom.documents.figures.periods import Period, period_in
from stillroom.documents.figures.tables import Tables
from stillroom.documents.figures.terms import name_of, roots, terms_of

HIGHEST = re.compile(r"\b(?:highest|largest|biggest|greatest|most(?! recent)|longest)\b", re.IGNORECASE)
LOWEST = re.compile(r"\b(?:lowest|smallest|(?<!at )least|fewest|shortest)\b", re.IGNORECASE)
PLACES = frozenset(roots("site location plant office facility"))
SUMS = re.compile(r"total|consolidated|eliminat|unallocated|\ball\b|average", re.IGNORECASE)
LEAST_COMPARED = 2


def extreme(question: str, shelf: list[Tables]) -> tuple[Cell, list[Cell]] | None:
    """Find the cell that is highest or lowest, and all those that it was compared with."""
    highest, lowest = HIGHEST.search(question), LOWEST.search(question)
    kind = re.search(r"(?i:\b(?:which|what)) (?:of (?:the |its |our |[\w ]+?['’]s? ))?(?:[A-Z]\w+ )*(\w+)", question)
    if bool(highest) == bool(lowest) or not kind or not roots(kind[1]):
        return None
    text = LOWEST.sub(" ", HIGHEST.sub(" ", question[: kind.start(1)] + question[kind.end(1) :]))
    (term,) = terms_of(roots(kind[1]))[:1]
    period = period_in(question)
    groups = (
        _over_time(text, term, period, shelf) if term in ("year", "quarter") else _across(text, term, period, shelf)
    )
    groups = [group for group in groups if len(group) >= LEAST_COMPARED]
    if not groups:
        return None
    least = min(group[0].cost for group in groups)
    groups = [group for group in groups if group[0].cost - least < CLOSE]
    if term != "year":
        latest = max(group[0].cell.period.year or 0 for group in groups)
        groups = [group for group in groups if (group[0].cell.period.year or latest) == latest]
    winners = []
    for group in groups:
        cells = sorted((fit.cell for fit in group), key=_size, reverse=bool(highest))
        if _size(cells[0]) == _size(cells[1]):
            return None
        winners.append((cells[0], cells))
    return winners[0] if all(cell.agrees_with(winners[0][0]) for cell, _ in winners) else None


def _size(cell: Cell) -> float:
    value = (cell.value or 0) * cell.factor
    return abs(value) if cell.is_an_outlay else value


def _over_time(text: str, term: str, period: Period, shelf: list[Tables]) -> list[list[Fit]]:
    periods = [Period()] if term == "year" else [Period(period.year, f"Q{number}") for number in range(1, 5)]
    groups: dict[Hashable, list[Fit]] = defaultdict(list)
    for each in periods:
        for fit in fits(Wanted(text, each, is_number=True), shelf):
            cell = fit.cell
            if cell.period.part == each.part:
                year = cell.period.year if term == "quarter" else None
                groups[cell.table, cell.keys[0].needed, cell.section, cell.column, cell.is_percent, year].append(fit)
    return [group for group in groups.values() if term == "year" or len(group) == len(periods)]


def _across(text: str, term: str, period: Period, shelf: list[Tables]) -> list[list[Fit]]:
    """Group the cells of each column, or each row, in the tables that list things of this kind."""
    groups: dict[Hashable, list[Fit]] = defaultdict(list)
    kinds = PLACES if term in PLACES else {term}
    for free in ("row", "column"):
        for fit in fits(Wanted(text, period, is_number=True, free=free), shelf):
            cell = fit.cell
            name, other = (cell.label, cell.column) if free == "row" else (cell.column, cell.label)
            if cell.table.is_a_statement or not kinds & cell.table.about or not name or SUMS.search(name):
                continue
            needed = name_of(name).needed
            if free == "row" and needed and needed <= name_of(text).terms:  # A total, under the measure's own name.
                continue
            if free == "column" and not cell.keys[0].needed:
                continue
            groups[cell.table, free, other, cell.period, cell.is_percent].append(fit)
    return list(groups.values())
