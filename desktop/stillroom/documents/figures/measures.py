"""Measures that no cell prints: a named ratio, or two figures joined by the question's own words."""

import re
from dataclasses import replace
from functools import cache

from stillroom.core.errors import BadInput
from stillroom.core.words import words_file
from stillroom.documents.figures.arithmetic import Worked, work_out
from stillroom.documents.figures.cells import Cell
from stillroom.documents.figures.lookup import Fit, Wanted, contenders, fits, look_up, qualifiers, said_in
from stillroom.documents.figures.periods import Period, without_period
from stillroom.documents.figures.tables import Tables
from stillroom.documents.figures.terms import telling_terms

SHARE = r"(?:percent(?:age)?|per cent|%|share|proportion|fraction|portion)"
PERCENTAGE = "a / b * 100"
MORE = r"(?:more|higher|larger|bigger|greater|longer)"
LESS = r"(?:less|fewer|lower|smaller|shorter)"
JOINS = [
    (re.compile(pattern, re.IGNORECASE), formula)
    for pattern, formula in (
        (rf"(?P<a>.+) (?:as(?: an?)?|(?:was|is|were|are|made up|accounted for) what) {SHARE} of (?P<b>.+)", PERCENTAGE),
        (r"how many times (?:(?:larger|bigger|higher|greater) )?(?P<a>.+?) (?:than|cover) (?P<b>.+)", "a / b"),
        (r"(?P<a>.+) (?:divided by|per|for (?:each|every)) (?P<b>.+)", "a / b"),
        (r"(?P<a>.*\bratio of .+?) to (?P<b>.+)", "a / b"),
        (r"(?P<a>.+)[ -]to[ -](?P<b>.+\bratio\b.*)", "a / b"),
        (r"^what (?:is|was) (?P<a>.+?) to (?P<b>total .+)", "a / b"),
        (rf"(?P<a>.*\b(?:much|many) {MORE} .+) than (?P<b>.+)", "a - b"),
        (rf"(?P<a>.*\b(?:much|many) {LESS} .+) than (?P<b>.+)", "b - a"),
        (r"(?P<a>.*\b(?:difference|gap)\b.*? between .+?) and (?P<b>.+)", "a - b"),
        (r"(?P<a>.+) (?:minus|less|exceeds?) (?P<b>.+)", "a - b"),
        (r"(?P<a>.+) plus (?P<b>.+)", "a + b"),
        (r"(?=.*\b(?:sum|combined|together|add(?:ed|ing)?|in total)\b)(?P<a>.+) and (?P<b>.+)", "a + b"),
    )
]
JOINING = re.compile(
    rf"\b(?:ratio|difference|gap|between|combined|together|add(?:ed|ing)?|on average|sum|{MORE}|{LESS})\b", re.I
)
SHARE_OF = re.compile(rf"(?P<before>.*)\b(?:what|which) {SHARE} of (?P<rest>.+)", re.IGNORECASE)
SHARE_VERBS = re.compile(r"\b(?:account(?:s|ed)? for|represent\w*|contribut\w+|eaten|ate|consum\w+)\b", re.IGNORECASE)
OPERAND = re.compile(r"\{(.+?)\}")


@cache
def _formulas() -> dict[frozenset[str], list[str]]:
    return {telling_terms(name): formulas for name, formulas in words_file("figures")["formulas"].items()}


def worked_on(formula: str, cells: dict[str, Cell]) -> Worked | None:
    """Work out a formula, unless its cells are of different documents or one's scale is not known."""
    listed = list(cells.values())
    if len({cell.table.document for cell in listed}) > 1:
        return None
    is_in_one_table = len({cell.table for cell in listed}) == 1
    has_bare_money = any(cell.factor == 1 and "$" in cell.text and "." not in cell.text for cell in listed)
    is_a_share_of_unlike = "100" in formula and any(cell.factor == 1 for cell in listed)
    if (has_bare_money or is_a_share_of_unlike) and any(cell.factor > 1 for cell in listed) and not is_in_one_table:
        return None
    try:
        return work_out(formula, cells)
    except BadInput:
        return None


def measure(text: str, period: Period, shelf: list[Tables]) -> Worked | None:
    """Work out what the words describe, in the one document that has the figures."""
    found = []
    for tables in shelf:
        worked = _named(text, period, tables) or _share(text, period, tables) or _joined(text, period, tables)
        if worked:
            found.append(worked)
    return found[0] if len(found) == 1 else None


def _named(text: str, period: Period, tables: Tables) -> Worked | None:
    """A measure such as a margin. Words beside its name, such as a segment's, have to fit each of its figures."""
    required = said_in(text).required
    names = [name for name in _formulas() if name <= required]
    if not names:
        return None
    name = max(names, key=len)
    rest = " ".join(word for word in text.split() if telling_terms(word) & (required - name - {"ratio"}))
    if telling_terms(rest) < required - name - {"ratio"} or telling_terms(rest) & qualifiers():
        return None
    for formula in _formulas()[name]:
        cells: dict[str, Cell] = {}
        when = period
        for letter, operand in zip("abcd", dict.fromkeys(OPERAND.findall(formula)), strict=False):
            fit = look_up(Wanted(f"{operand} {rest}", when, is_rate=False), [tables])
            if not fit:
                break
            cells[letter] = fit.cell
            when = _same_time(when, fit.cell)
            formula = formula.replace(f"{{{operand}}}", letter)
        else:
            return worked_on(formula, cells)
    return None


def _same_time(period: Period, cell: Cell) -> Period:
    """Where no year was asked for, the first figure's year holds for the others."""
    return period if period.year else replace(period, year=cell.period.year)


def _share(text: str, period: Period, tables: Tables) -> Worked | None:
    """Read "what share of B came from A". Where B ends is found by trying each place."""
    if not (found := SHARE_OF.match(SHARE_VERBS.sub(" ", without_period(text)))):
        return None
    words = found["rest"].split()
    pairs = []
    for cut in range(1, len(words)):
        whole, part = " ".join(words[:cut]), " ".join([found["before"], *words[cut:]])
        if not said_in(part).required:
            continue
        below = look_up(Wanted(whole, period, is_rate=False), [tables])
        if not below:
            continue
        when = _same_time(period, below.cell)
        above = look_up(Wanted(f"{part} {whole}", when, is_rate=False), [tables])
        above = above or look_up(Wanted(part, when, is_rate=False), [tables])
        if above and not above.cell.agrees_with(below.cell):
            pairs.append((above, below))
    if not pairs:
        return None
    above, below = min(pairs, key=lambda pair: pair[0].cost + pair[1].cost)
    return worked_on(PERCENTAGE, {"a": above.cell, "b": below.cell})


def _joined(text: str, period: Period, tables: Tables) -> Worked | None:
    for pattern, formula in JOINS:
        if not (found := pattern.search(text)):
            continue
        first, second = (JOINING.sub(" ", found[side]) for side in "ab")
        is_division = "/" in formula
        above = _operand(first, second, period, tables, is_division, None)
        if not above:
            continue
        lent = "" if is_division and "total" in second.lower() else first
        below = _operand(second, lent, _same_time(period, above.cell), tables, is_division, above.cell)
        if not below or above.cell.is_percent != below.cell.is_percent:
            continue
        worked = worked_on(formula, {"a": above.cell, "b": below.cell})
        if worked and formula == "a / b" and above.cell.factor != below.cell.factor:
            return replace(worked, working=f"{worked.working}, on one scale")
        return worked
    return None


def _operand(
    text: str, other: str, period: Period, tables: Tables, is_division: bool, taken: Cell | None
) -> Fit | None:
    """Find one side of a sum. It borrows what the other side says for both: in a division, only names."""
    lent = " ".join(re.findall(r"(?<=\s)[A-Z][a-z]\w+", other)) if is_division else other
    hints = said_in(lent).required
    wanted = Wanted(text, period, hints, is_number=True, is_rate=False if is_division else None)
    found = [fit for fit in fits(wanted, [tables]) if not (taken and fit.cell.agrees_with(taken))]
    if taken and not is_division:
        found = [fit for fit in found if fit.cell.table is taken.table] or found
    best = contenders(found, wanted)
    return best[0] if len(best) == 1 else None
