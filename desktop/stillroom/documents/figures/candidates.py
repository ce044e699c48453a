"""The cells that come nearest to a question, for a language model to choose from."""

import math
from collections import Counter

from stillroom.core.words import words_file
from stillroom.documents.figures.cells import KIND_COSTS, Cell
from stillroom.documents.figures.changes import CHANGE, periods_in
from stillroom.documents.figures.lookup import Said, period_cost, said_in
from stillroom.documents.figures.periods import Period
from stillroom.documents.figures.tables import Tables
from stillroom.documents.figures.terms import name_of, telling_terms

MOST_OF_A_ROW = 3
FROM_AROUND = 0.5
UNSAID = 0.8
SEEN = 0.75
"""What is left of a term's weight after each listed cell that has it, so that every figure of a sum gets a place."""
SHORTLIST = 200


def best_cells(question: str, shelf: list[Tables], most: int = 12) -> list[Cell]:
    """List cells that share words with the question and fit its periods, best first. None of them need be right."""
    periods = periods_in(question)
    if len(periods) == 1 and periods[0].year and CHANGE.search(question):
        periods.append(Period(periods[0].year - 1, periods[0].part))
    scored: list[tuple[Cell, dict[str, float], float]] = []
    for tables in shelf:
        scored += _scored(tables, said_in(question), periods)
    scored = sorted(scored, key=lambda each: each[2] - sum(each[1].values()))[:SHORTLIST]
    chosen: list[Cell] = []
    seen: Counter[str] = Counter()
    while scored and len(chosen) < most:
        best = max(scored, key=lambda each: sum(w * SEEN ** seen[term] for term, w in each[1].items()) - each[2])
        scored.remove(best)
        cell = best[0]
        is_repeated = any(cell.agrees_with(other) and cell.period == other.period for other in chosen)
        if not is_repeated and sum(other.line == cell.line for other in chosen) < MOST_OF_A_ROW:
            chosen.append(cell)
            seen.update(best[1].keys())
    return chosen


def _scored(tables: Tables, said: Said, periods: list[Period]) -> list[tuple[Cell, dict[str, float], float]]:
    """Give each cell the weights of the terms that it has, and a cost."""
    terms = said.required
    for name, formulas in words_file("figures")["formulas"].items():
        if telling_terms(name) <= said.required:
            terms |= telling_terms(formulas[0].replace("100", ""))
    having = {term: tables.by_term[term] for term in sorted(terms) if term in tables.by_term}
    weights = {term: math.log(2 + len(tables.cells) / len(cells)) for term, cells in having.items()}
    scored = []
    for cell in dict.fromkeys(cell for cells in having.values() for cell in cells):
        costs = [cost for period in periods if (cost := period_cost(cell, period, tables, said)) is not None]
        own = cell.terms
        if not costs or not own & terms:
            continue
        around = cell.around
        has = {term: w * (1 if term in own else FROM_AROUND) for term, w in weights.items() if term in own | around}
        unsaid = (cell.keys[0].needed | name_of(cell.column).needed) - terms
        age = 0 if periods[0].year else (tables.year or 0) - (cell.period.year or tables.year or 0)
        scored.append((cell, has, min(costs) + UNSAID * len(unsaid) + KIND_COSTS[cell.table.kind] + abs(age) / 2))
    return scored
