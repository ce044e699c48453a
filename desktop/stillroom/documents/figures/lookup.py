"""Finding the cell that some words mean. Each cell that fits has a cost, and the cheapest must have no rival."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache

from stillroom.core.words import words_file
from stillroom.documents.figures.cells import KIND_COSTS, Cell
from stillroom.documents.figures.periods import SOME_QUARTER, Period, is_a_period, without_period
from stillroom.documents.figures.tables import Tables
from stillroom.documents.figures.terms import (
    Name,
    light_words,
    name_of,
    root,
    roots,
    spare_words,
    telling_terms,
    terms_of,
)

CLOSE = 0.35
"""A cell that costs less than this more than the cheapest fits as well."""
CLOSE_ELSEWHERE = 1.5
"""The same, for a cell of another document."""
DEAREST = 2.8
PART_OF_LABEL = 1.0
UNSAID_HEADER_WORD = 0.2
MOST_UNSAID = 3
FROM_AROUND = 0.2
UNASKED = 1.2
SAME_WORD = 0.4
OTHER_WORD = 0.05
UNDATED = 0.3
PERCENT = "percent"
OPENING_BALANCE = re.compile(r"\bJanuary 1\b|\b1 January\b")
RATE = re.compile(r"percent|%|\b(?:what|which) (?:share|portion|proportion|fraction)|\b(?:margins?|rates?)\b", re.I)


@dataclass(frozen=True)
class Wanted:
    text: str
    period: Period = field(default_factory=Period)
    hints: frozenset[str] = frozenset()
    """Terms that a cell may have, and is the likelier for."""
    is_number: bool = False
    is_rate: bool | None = None
    """Whether it must be a percentage, or must not be one."""
    free: str = ""
    """"row" or "column", where all of those are wanted."""


@dataclass(frozen=True)
class Fit:
    cell: Cell
    cost: float


@dataclass(frozen=True)
class Said:
    """The wanted words. A cell has to account for those that are required."""

    terms: frozenset[str]
    required: frozenset[str]
    words: frozenset[str]
    names: frozenset[str]
    """The words that have a capital inside the sentence."""


def said_in(text: str) -> Said:
    words = roots(without_period(text))
    terms = frozenset(terms_of(words)) | ({"end"} if "ended" in text else set())
    names = roots(" ".join(re.findall(r"(?<= )[A-Z][a-z]+", without_period(text))))
    return Said(terms, terms - spare_words() - {PERCENT}, frozenset(words), frozenset(names))


@cache
def qualifiers() -> frozenset[str]:
    return frozenset().union(*map(telling_terms, words_file("figures")["qualifiers"]))


def _second_readings(said: Said) -> Iterable[Said]:
    for word, meaning in words_file("figures")["else"].items():
        if (term := root(word)) in said.required:
            instead = telling_terms(meaning)
            yield replace(said, terms=said.terms - {term} | instead, required=said.required - {term} | instead)


def fits(wanted: Wanted, shelf: list[Tables]) -> list[Fit]:
    """List the cells that account for every telling word, cheapest first."""
    found: list[Fit] = []
    said = said_in(wanted.text)
    for tables in shelf:
        for reading in (said, *_second_readings(said)):
            if here := _fits_in(tables, reading, wanted):
                found += here
                break
    return sorted(found, key=lambda fit: fit.cost)


def _fits_in(tables: Tables, said: Said, wanted: Wanted) -> list[Fit]:
    worded = [tables.by_term.get(term, []) for term in said.required if not term[0].isdigit()]
    cells = min(worded or [tables.by_term.get(term, []) for term in said.required], key=len, default=[])
    found = []
    for cell in cells:
        if wanted.is_number and cell.value is None:
            continue
        if wanted.is_rate is not None and wanted.is_rate != cell.is_percent:
            continue
        when = period_cost(cell, wanted.period, tables, said)
        if when is None:
            continue
        costs = [_cost(cell, key, said, wanted) for key in cell.keys]
        cost = min((cost for cost in costs if cost is not None), default=None)
        if cost is not None and cost + when <= DEAREST:
            found.append(Fit(cell, cost + when))
    return found


def period_cost(cell: Cell, asked: Period, tables: Tables, said: Said) -> float | None:
    has = cell.period
    cost = 0.0
    if asked.month and has.month and asked.year:
        is_that_day = asked.month == has.month and str(asked.year) in f"{cell.when} {cell.label}".split("(fiscal")[0]
        if not is_that_day:
            return None
    elif (asked.month and asked.month != has.month and (has.month or asked.month != 12)) or (
        asked.year and asked.year != (has.year or tables.year)
    ):
        return None
    elif asked.year and not has.year:
        cost += UNDATED
    elif not asked.year and (has.year or 0) > (tables.year or 0) and not said.terms & qualifiers():
        return None
    if asked.part == has.part:
        return cost
    if has.part == SOME_QUARTER and asked.part and asked.part == tables.quarter:
        return cost
    is_a_balance = "balanc" in cell.table.title and not has.part
    if is_a_balance and asked.part == tables.quarter:
        return cost
    if not asked.part and not asked.year and not has.part.startswith("Q"):
        return cost + UNASKED
    return None


def _row_cost(cell: Cell, key: Name, terms: frozenset[str]) -> tuple[float, frozenset[str]] | None:
    """What it costs to take the question as naming this row, and the terms that the row accounts for."""
    if key.needed <= terms:
        return 0, key.terms
    if key.needed - terms <= {"dilut"}:  # Earnings per share are the diluted ones, unless the basic ones are named.
        return UNSAID_HEADER_WORD, key.terms
    is_of_entries = key is not cell.keys[0] and 3 * len(key.needed & terms) >= len(key.needed) > 0
    is_a_part = any(part <= terms for part in key.parts) and not cell.label.lower().startswith("total")
    return (PART_OF_LABEL, key.terms) if is_a_part or is_of_entries else None


def _cost(cell: Cell, key: Name, said: Said, wanted: Wanted) -> float | None:
    terms = said.terms | wanted.hints
    column = name_of(cell.column)
    section = name_of(cell.section)
    row = (0.0, frozenset[str]()) if wanted.free == "row" else _row_cost(cell, key, terms)
    if row is None or (key is not cell.keys[0] and not key.needed):
        return None
    cost, of_row = row
    cost += KIND_COSTS[cell.table.kind]

    names_column = bool((column.needed or column.terms) & terms - of_row)
    if wanted.free != "column":
        if column.needed and not names_column and not (cell.is_alone and key.needed):
            return None
        is_an_entry = cell.is_alone and key.needed and (not cell.column or re.search(r"\d", cell.text))
        if cell.value is None and not names_column and not is_an_entry:
            return None
        if len(column.needed - terms) > MOST_UNSAID and names_column:
            return None
        is_named_by_column = not key.needed and not wanted.free and not is_a_period(cell.label)
        if is_named_by_column and len(column.needed - terms) > len(column.needed & terms):
            return None
        cost += UNSAID_HEADER_WORD * len(column.needed - terms) * (1 if key.needed or wanted.free else 2)
        cost -= SAME_WORD * len(column.needed & terms) / 2
    around = said.required - of_row - column.terms
    if not around <= cell.around:
        return None
    is_a_bare_total = not key.needed and not names_column and not wanted.free
    if is_a_bare_total and not _totals(cell, around):
        return None
    if around and around == said.required and not is_a_bare_total and not wanted.free:
        return None  # Neither its row nor its column is what was asked for.
    if "end" in said.terms and OPENING_BALANCE.search(cell.label):
        return None
    cost += FROM_AROUND * len(around) + (PART_OF_LABEL / 2 if is_a_bare_total else 0)
    if around & section.terms - cell.table.about:
        cost += UNSAID_HEADER_WORD * min(len(section.needed - terms), MOST_UNSAID)

    has = key.terms | column.terms | section.terms
    is_short_caption = len(cell.table.title) < 5
    if (has | (cell.table.title if is_short_caption else set())) & qualifiers() - terms:
        cost += UNASKED
    if cell.is_percent and not RATE.search(wanted.text) and not wanted.is_rate:
        cost += UNASKED / 2
    cost -= SAME_WORD * len(wanted.hints & (has | cell.around) - said.terms)
    cost -= SAME_WORD * len((key.needed | column.needed) & said.terms - said.required)
    cost -= SAME_WORD * ("end" in said.terms & column.terms)
    # The very words of a label tell "Net sales" from "Total revenue".
    shared = said.words & (key.words | column.words)
    cost -= SAME_WORD * min(len(shared - {"total"}) / max(len(said.words - spare_words()), 1), 1)
    cost -= SAME_WORD * len(said.names & shared - said.required - light_words())
    cost -= SAME_WORD * ("total" in shared) / 2
    return cost + min(OTHER_WORD * len(key.words - said.words - {"total", "net"}), 3 * OTHER_WORD)


def _totals(cell: Cell, terms: frozenset[str]) -> bool:
    """Whether a row with no name of its own, such as "Total", stands for what these terms say."""
    if cell.label and not re.search(r"(?i)total|consolidated|\d|quarter", cell.label):
        return False
    if cell.section:
        return bool(terms) and name_of(cell.section).needed <= terms
    subject = re.sub(r"(?i).*\b(?:summari[sz]es|presents|shows|sets forth|provides)\b", "", cell.caption)
    subject = re.split(
        r"(?i)\b(?:by|consist\w*|w(?:as|ere)|is|are|as of|for|at|during|over)\b", without_period(subject)
    )[0]
    needed = {term for term in name_of(subject).needed if not term.isdigit()}
    return bool(needed) and needed <= terms


def contenders(found: list[Fit], wanted: Wanted) -> list[Fit]:
    """Keep one cell for each figure that fits about as well as the best. With no year asked, the latest counts."""
    if not found:
        return []
    best = found[0]
    document = best.cell.table.document
    near = [
        fit
        for fit in found
        if fit.cost - best.cost < (CLOSE if fit.cell.table.document == document else CLOSE_ELSEWHERE)
    ]
    if not wanted.period.year:
        latest: dict[str, int] = {}
        for fit in near:
            name = fit.cell.table.document
            latest[name] = max(latest.get(name, 0), fit.cell.period.year or 0)
        near = [fit for fit in near if fit.cell.period.year in (None, latest[fit.cell.table.document])]
    distinct: list[Fit] = []
    for fit in near:
        if not any(fit.cell.agrees_with(other.cell) for other in distinct):
            distinct.append(fit)
    return distinct


def look_up(wanted: Wanted, shelf: list[Tables]) -> Fit | None:
    """Find the one number that is meant."""
    wanted = replace(wanted, is_number=True)
    found = contenders(fits(wanted, shelf), wanted)
    return found[0] if len(found) == 1 else None
