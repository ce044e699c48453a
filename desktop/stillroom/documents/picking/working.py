"""Arithmetic on the two figures that a language model picked, if they belong together."""

import re

from stillroom.core.wording import quoted, shortened
from stillroom.documents.figures import Cell, Worked, amount_in, work_out
from stillroom.documents.figures.cells import CURRENCY, Table
from stillroom.documents.figures.periods import Period, period_in, years_in
from stillroom.documents.figures.terms import name_of
from stillroom.documents.picking.formulas import COMPARISON, DIFFERENCE, GROWTH, RATIO, Formula
from stillroom.documents.picking.picks import Pick, place_of

LONGEST_SENTENCE = 200
SCALE_AFTER = re.compile(r" ?%| (?:percent|per cent|thousand|million|billion)\b")
UNIT_AFTER = re.compile(
    r"\)?[ -]?(?:business |working |calendar )?(second|minute|hour|day|week|month|year|mile|inch|feet|foot|pound|ounce|"
    r"acre|ton|[kmc]?m|[km]?g|[kmgt]b|[km]?w)(?:e?s)?\b",
    re.IGNORECASE,
)
YEAR_AFTER = re.compile(r"[^\d.;]{0,40}(?:\d\d?, )?((?:19|20)\d\d)\b")
"""As in "5 million in 2021" and "98 (2015)"."""


def worked_out(question: str, formula: Formula, picks: list[Pick]) -> Worked | None:
    a, b = (pick.excerpt.cell or _as_a_cell(pick) for pick in picks)
    if picks[0] == picks[1] or a.value is None or b.value is None or a.is_percent != b.is_percent:
        return None
    are_cells = all(pick.excerpt.cell for pick in picks)
    if (a.factor == 1) != (b.factor == 1) and not are_cells:
        return None  # A sentence may leave out the scale that its document declares elsewhere.
    if formula is not RATIO and len({_unit_of(pick) for pick in picks} - {""}) > 1:
        return None
    if not _are_of_the_years_asked(question, formula, a, b):
        return None
    then, now = a.period.year, b.period.year
    if formula is GROWTH and are_cells and bool(then) != bool(now):
        return None
    if then and now and then != now:
        if are_cells and a.name.casefold() != b.name.casefold():
            return None
        earlier, later = (a, b) if then < now else (b, a)
        a, b = (earlier, later) if formula is GROWTH else (later, earlier)
    worked = work_out(formula.working, {"a": a, "b": b})
    if formula is DIFFERENCE and worked.value < 0 and re.search(COMPARISON, question, re.IGNORECASE):
        return work_out(formula.working, {"a": b, "b": a})  # The question gives the direction, and asks the size.
    return worked


def _are_of_the_years_asked(question: str, formula: Formula, a: Cell, b: Cell) -> bool:
    """Only a change takes figures of two years. If it names one year, the other is the year before."""
    asked = set(years_in(question))
    years = {cell.period.year for cell in (a, b) if cell.period.year}
    if len(years) == 2:
        ends = {min(asked), max(asked)} if len(asked) > 1 else asked | {year - 1 for year in asked}
        return formula in (GROWTH, DIFFERENCE) and (not asked or ends == years)
    needs_two_periods = formula is GROWTH or len(asked) > 1
    if needs_two_periods and years and a.period == b.period:
        return False
    return not asked or years <= asked


def _text_after(pick: Pick) -> str:
    found = place_of(pick.words, pick.excerpt.text)
    return pick.excerpt.text[found.end() :] if found else ""


def _unit_of(pick: Pick) -> str:
    unit = UNIT_AFTER.match(_text_after(pick))
    return unit[1].lower() if unit else ""


def _as_a_cell(pick: Pick) -> Cell:
    """A figure in a sentence, with the signs, the scale and the year that stand beside it."""
    excerpt = pick.excerpt
    after = _text_after(pick)
    before = excerpt.text.removesuffix(pick.words + after)
    sign = re.search(rf"(?:(?<!\w)[-−])?{CURRENCY.pattern}?$", before)
    scale = SCALE_AFTER.match(after)
    text = f"{sign[0] if sign else ''}{pick.words}{re.sub(' per ?cent', '%', scale[0]) if scale else ''}"
    year = YEAR_AFTER.match(after)
    return Cell(
        table=Table(excerpt.passage.document, excerpt.title, "", frozenset(), frozenset()),
        page=excerpt.passage.page,
        scanned=excerpt.passage.scanned,
        line=excerpt.quote,
        text=text,
        value=amount_in(text),
        label=quoted(shortened(excerpt.text, LONGEST_SENTENCE)),
        section="",
        column="",
        period=Period(int(year[1])) if year else period_in(excerpt.text),
        when="",
        scale="",
        keys=(name_of(excerpt.text),),
        is_alone=True,
    )
