"""Rules for numbers that come with a unit of measure, such as kilograms."""

from stillroom.core.query import Expression, Name
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    column_in,
    is_a_quantity,
)
from stillroom.questions.exact.meanings import (
    Bound,
    Condition,
)
from stillroom.questions.exact.rules.bounds import attribute_within
from stillroom.questions.spans.tokens import words_in
from stillroom.questions.spans.vocabulary import vocabulary


@rule("Condition", "Attribute Bound ~UNIT_OF_MEASURE", cost=-0.05)
def _within_in_its_unit(match: Match, node: Expression, bound: Bound, unit: str) -> Condition | None:
    return attribute_within(match, node, bound) if _is_held_in(unit, node, match) else None


@rule("Modifier", "Bound ~UNIT_OF_MEASURE", cost=0.5)
def _within_by_its_unit(match: Match, bound: Bound, unit: str) -> Condition | None:
    """ "Over 20 kg" is of the one number that is held in kilograms."""
    names = [Name(column.name, table.name) for table in match.catalogue.tables for column in table.columns]
    held = [name for name in names if _is_held_in(unit, name, match)]
    return attribute_within(match, held[0], bound) if len(held) == 1 else None


@rule("Attribute", "COLUMN 'in' ~UNIT_OF_MEASURE")
def _in_its_unit(match: Match, column: Name, unit: str) -> Name | None:
    return column if _is_held_in(unit, column, match) else None


def _is_held_in(unit: str, node: Expression, match: Match) -> bool:
    meaning = column_in(node, match.catalogue)
    if not meaning or not is_a_quantity(node, match.catalogue):
        return False
    return any(("UNIT_OF_MEASURE", unit) in vocabulary().phrases.get((word,), []) for word in words_in(meaning.name))
