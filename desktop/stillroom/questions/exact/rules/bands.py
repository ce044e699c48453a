"""Rules for bands of a number, such as "under 30, 30-39 and 40+"."""

from dataclasses import replace

from stillroom.core.query import Expression, Name
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    column_in,
    is_a_number,
    is_a_quantity,
    usual_figure,
)
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    Bands,
    Bound,
    Figure,
    Operation,
)
from stillroom.questions.spans.span import Number

Band = tuple[float | None, float | None]
SMALL_COUNT = 10


def _band_of(bound: Bound) -> Band | None:
    """The least that it holds, and the least that is above it. Whole numbers are taken to count in ones."""
    low = high = None
    for sign, number in bound.tests:
        if sign in (">", ">="):
            low = number.value + (sign == ">")
        elif sign in ("<", "<="):
            high = number.value + (sign == "<=")
        else:
            return None
    return low, high


@rule("Band", "Bound ~'s'?")
def _band(match: Match, bound: Bound) -> Band | None:
    return _band_of(bound)


@rule("Band", "Band ~COLUMN", cost=-0.1)
def _band_with_its_unit(match: Match, band: Band, column: Name) -> Band | None:
    """ "2-3 nights, 4-6 nights"."""
    return band if is_a_quantity(column, match.catalogue) else None


@rule("Band", "NUMBER ~COLUMN|UNIT_OF_MEASURE ~or_more")
def _last_band_with_its_unit(match: Match, number: Number, unit: object) -> Band:
    return number.value, None


@rule("Band", "NUMBER", cost=0.3)
def _band_of_one(match: Match, number: Number) -> Band | None:
    is_small = isinstance(number.value, int) and 0 <= number.value < SMALL_COUNT and not number.unit
    return (number.value, number.value + 1) if is_small else None


@rule("Band", "before NUMBER")
def _band_before(match: Match, number: Number) -> Band:
    return None, number.value


@rule("Edges", "Band")
def _first_band(match: Match, band: Band) -> tuple[float, ...] | None:
    earlier = [span for span in match.question.spans if span.kind == "NUMBER" and span.end <= match.parts[0].start]
    has_one_before = any(span.value.value == band[0] for span in earlier)  # The list would start in its middle.
    return None if band[1] is None or has_one_before else (band[1],)


@rule("Edges", "Edges ','|and|'/'|';'|versus|or Band", "Edges ',' ~and|or Band")
def _next_band(match: Match, edges: tuple[float, ...], band: Band) -> tuple[float, ...] | None:
    low, high = band
    if low is None or abs(edges[-1] - low) > 1:
        return None
    return (*edges[:-1], min(low, edges[-1]), float("inf") if high is None else high)


@rule("Bands", "Edges")
def _bands(match: Match, edges: tuple[float, ...]) -> Bands | None:
    spans = match.parts[0].spans
    columns = {span.value for span in spans if span.kind == "COLUMN"}
    has_a_range = any(span.kind not in ("NUMBER", "COLUMN", "and", "or", "versus") for span in spans)
    if len(edges) < 2 or len(columns) > 1 or not has_a_range:
        return None
    return Bands(edges[:-1], next(iter(columns), None))


@rule("Bands", "by|each|per? Attribute|MEASURE bands? Bands", "by|each|per? bands 'of' Attribute Bands")
def _bands_of(match: Match, node: Expression, bands: Bands) -> Bands | None:
    if bands.of not in (None, node) or not (
        is_a_number(node, match.catalogue)
        or (
            usual_figure(Figure(node), match.catalogue)
            and isinstance(node, Name)
            and not column_in(node, match.catalogue)
        )
    ):
        return None
    return replace(bands, of=node)


@rule("Bands", "by 'total'? 'size'|'value'|'amount' bands? Bands", cost=0.2)
def _by_size(match: Match, bands: Bands) -> Bands | None:
    return None if bands.of else replace(bands, of=THE_AMOUNT)


@rule("Operation", "bands|banding", cost=-0.6)
def _in_bands(match: Match) -> Operation | None:
    """ "Bucket them" asks for nothing more than the bands that follow."""
    has_edges = sum(span.kind == "NUMBER" for span in match.question.spans) > 2
    return Operation("each") if has_edges else None
