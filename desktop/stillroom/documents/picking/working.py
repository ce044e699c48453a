"""Arithmetic on the two figures that a language model picked, if they belong together."""

import re

from stillroom.core.wording import quoted, shortened
from stillroom.documents.figures import Cell, Worked, amount_in, work_out
from stillroom.documents.figures.cells import CURRENCY, Table
from stillroom.documents.figures.periods import period_in, years_in
from stillroom.documents.figures.terms import name_of
from stillroom.documents.picking.formulas import COMPARISON, DIFFERENCE, GROWTH, Formula
from stillroom.documents.picking.picks import Pick, place_of

LONGEST_SENTENCE = 200
UNIT_AFTER = re.compile(r" ?%| (?:thousand|million|billion)\b")


def worked_out(question: str, formula: Formula, picks: list[Pick]) -> Worked | None:
    a, b = (pick.excerpt.cell or _as_a_cell(pick) for pick in picks)
    if picks[0] == picks[1] or a.value is None or b.value is None or a.is_percent != b.is_percent:
        return None
    if (a.factor == 1) != (b.factor == 1) and not all(pick.excerpt.cell for pick in picks):
        return None  # A sentence may leave out the scale that its document declares elsewhere.
    then, now = a.period.year, b.period.year
    asked = set(years_in(question))
    if then and now and then != now:
        is_of_one_thing = a.name.casefold() == b.name.casefold() or not all(pick.excerpt.cell for pick in picks)
        ends = {min(asked), max(asked)} if len(asked) > 1 else asked | {year - 1 for year in asked}
        if formula not in (GROWTH, DIFFERENCE) or not is_of_one_thing or (ends and ends != {then, now}):
            return None
        earlier, later = (a, b) if then < now else (b, a)
        a, b = (earlier, later) if formula is GROWTH else (later, earlier)
    elif then and now and (formula is GROWTH or len(asked) > 1) and a.period == b.period:
        return None
    elif asked and not {then, now} - {None} <= asked:
        return None
    worked = work_out(formula.working, {"a": a, "b": b})
    if formula is DIFFERENCE and worked.value < 0 and re.search(COMPARISON, question, re.IGNORECASE):
        return work_out(formula.working, {"a": b, "b": a})  # The question gives the direction, and asks the size.
    return worked


def _as_a_cell(pick: Pick) -> Cell:
    """A figure in a sentence, with the signs and the scale that stand beside it."""
    excerpt = pick.excerpt
    text = pick.words
    if found := place_of(pick.words, excerpt.text):
        currency = CURRENCY.fullmatch(excerpt.text[found.start() - 1 : found.start()])
        unit = UNIT_AFTER.match(excerpt.text, found.end())
        text = f"{currency[0] if currency else ''}{text}{unit[0] if unit else ''}"
    return Cell(
        table=Table(excerpt.passage.document, excerpt.title, "", "", frozenset(), frozenset()),
        page=excerpt.passage.page,
        scanned=excerpt.passage.scanned,
        line=excerpt.quote,
        text=text,
        value=amount_in(text),
        label=quoted(shortened(excerpt.text, LONGEST_SENTENCE)),
        section="",
        column="",
        period=period_in(excerpt.text),
        when="",
        scale="",
        keys=(name_of(excerpt.text),),
        is_alone=True,
    )
