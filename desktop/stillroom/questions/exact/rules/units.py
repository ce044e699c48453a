"""Rules for numbers that come with a unit of measure, such as kilograms."""

from stillroom.core.catalogue import ColumnMeaning
from stillroom.core.query import Expression, Name, Summary, call, walk
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    column_in,
    every_column,
    is_a_quantity,
)
from stillroom.questions.exact.meanings import (
    Bound,
    Condition,
    Figure,
)
from stillroom.questions.exact.rules.bounds import attribute_within
from stillroom.questions.spans.tokens import words_in
from stillroom.questions.spans.vocabulary import vocabulary


@rule("Condition", "Attribute Bound ~UNIT_OF_MEASURE", cost=-0.05)
def _within_in_its_unit(match: Match, node: Expression, bound: Bound, unit: str) -> Condition | None:
    fits = _is_held_in(unit, node, match) or _may_be_held_in_it(bound, node, match)
    return attribute_within(match, node, bound) if fits else None


@rule("Modifier", "Bound ~UNIT_OF_MEASURE 'of' Attribute")
def _so_much_of(match: Match, bound: Bound, unit: str, node: Expression) -> Condition | None:
    """ "Over 30 grams of protein"."""
    return _within_in_its_unit(match, node, bound, unit)


def _may_be_held_in_it(bound: Bound, node: Expression, match: Match) -> bool:
    """Its heading names no unit, and its values are of that size."""
    meaning = column_in(node, match.catalogue)
    if not meaning or meaning.low is None or meaning.high is None or meaning.format.unit or _units_of(meaning):
        return False
    return all(meaning.low <= number.value <= meaning.high for _, number in bound.tests)


def _units_of(meaning: ColumnMeaning) -> set[object]:
    spans = [span for word in words_in(meaning.name) for span in vocabulary().phrases.get((word,), [])]
    return {unit for kind, unit in spans if kind == "UNIT_OF_MEASURE"}


@rule("Modifier", "Bound ~UNIT_OF_MEASURE", cost=0.5)
def _within_by_its_unit(match: Match, bound: Bound, unit: str) -> Condition | None:
    """ "Over 20 kg" is of the one number that is held in kilograms."""
    column = _the_one_held_in(unit, match)
    return attribute_within(match, column, bound) if column else None


@rule("Figure", "Sum per ~UNIT_OF_MEASURE", cost=0.1)
def _per_unit(match: Match, top: Expression, unit: str) -> Figure | None:
    """ "Revenue per square metre"."""
    column = _the_one_held_in(unit, match)
    return Figure(call("/", top, Summary("sum", column))) if column and column not in walk(top) else None


def _the_one_held_in(unit: str, match: Match) -> Name | None:
    held = [name for name in every_column(match.catalogue) if _is_held_in(unit, name, match)]
    return held[0] if len(held) == 1 else None


@rule("Attribute", "COLUMN 'in' ~UNIT_OF_MEASURE")
def _in_its_unit(match: Match, column: Name, unit: str) -> Name | None:
    return column if _is_held_in(unit, column, match) else None


def _is_held_in(unit: str, node: Expression, match: Match) -> bool:
    meaning = column_in(node, match.catalogue)
    return meaning is not None and is_a_quantity(node, match.catalogue) and unit in _units_of(meaning)
