"""A term that the question defines for itself, as in "utilisation (total balance over total limit)"."""

from collections.abc import Iterator

from stillroom.core.query import Call
from stillroom.questions.exact.chart import Phrase
from stillroom.questions.exact.draft import Draft
from stillroom.questions.exact.meanings import Figure, GroupCondition, Mention, Operation, Unreadable
from stillroom.questions.spans.finding import Spanned
from stillroom.questions.spans.span import SURE_NAME

LONGEST_TERM = 5
ARITHMETIC = ("+", "-", "*", "/")
NO_PART_OF_A_TERM = {"VALUE", "NUMBER", "WHEN", "TEXT", "EVERY", "by", "each", "and", "or", "not", "highest", "lowest"}
OPENINGS = ("(", ":", "=")


def terms_in(question: Spanned) -> Iterator[Phrase]:
    """The runs of words that could be such a term: at the start, or right before what may be a definition."""
    openings = _openings(question)
    if not openings:
        return
    sure = [span for span in question.spans if span.cost <= SURE_NAME]
    barred = {span.start for span in sure if span.kind in NO_PART_OF_A_TERM}
    barred |= {place for place, token in enumerate(question.tokens) if token.is_a_mark and token.word != "%"}
    groups = {span.start for span in sure if span.kind in ("by", "each", "per")}
    first = _first_word(question)
    for end in (*openings, *(place for place in groups if place < openings[-1])):
        end -= question.words(end - 1, end) == [","]
        for start in range(max(end - LONGEST_TERM, first), end):
            if barred.isdisjoint(range(start, end)) and (end in openings or end + 1 in openings or start == first):
                summarises = any(span.kind == "SUMMARY" and span.start in range(start, end) for span in sure)
                counts = any(
                    span.kind in ("count", "share", "NOUN") and span.start in range(start, end) for span in sure
                )
                term = Operation("term", unit="of a figure" if summarises or counts else "")
                yield Phrase(start, end, "Clause", term, 0.1 * (end - start) - 0.8)


def _openings(question: Spanned) -> list[int]:
    places = [place for place, token in enumerate(question.tokens) if token.word in OPENINGS]
    return sorted({*places, *(span.start for span in question.spans if span.kind == "that_is")})


def _first_word(question: Spanned) -> int:
    """The place of the first word that is not mere talk."""
    place = 0
    while ends := [span.end for span in question.talk if span.start == place and span.value in ("glue", "asking")]:
        place = max(ends)
    return place


def take_the_term(draft: Draft) -> None:
    """A term stands for nothing but the one formula that follows it."""
    terms = draft.operations("term")
    signs = draft.operations("that_is")
    if not terms:
        return
    starts = {place + 1 for place in _openings(draft.question)} | {clause.end for clause in signs}
    formulas = [
        clause
        for clause in draft.all(Figure, Mention, GroupCondition)
        if clause.start >= terms[0].end and starts & {clause.start, clause.start - 1} and _is_a_formula(clause.value)
    ]
    if len(terms) > 1 or len(formulas) != 1 or (terms[0].value.unit and isinstance(formulas[0].value, Mention)):
        raise Unreadable
    asks_how_many = {"%", "percent", "percentage", "share", "many"}.intersection(draft.words(terms[0]))
    if asks_how_many and isinstance(formulas[0].value, GroupCondition):
        raise Unreadable  # A condition defines the things, and not what is asked of them.
    draft.take(*terms, *signs)
    formulas[0].start, formulas[0].end = terms[0].start, terms[0].end


def _is_a_formula(value: Figure | Mention | GroupCondition) -> bool:
    if isinstance(value, GroupCondition):
        return True
    return isinstance(value.expression, Call) and value.expression.function in ARITHMETIC
