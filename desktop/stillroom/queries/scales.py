"""Columns of text whose values have an order, and perhaps codes that can be averaged."""

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.query import Expression
from stillroom.core.words import stands_outside
from stillroom.queries.kinds import column_of


def scale_of(node: Expression | None, catalogue: Catalogue) -> ColumnMeaning | None:
    """The column, if it holds labels and serves as a number by their codes."""
    column = column_of(node, catalogue)
    return column if column and column.is_a_scale else None


def ranked_levels(column: ColumnMeaning | None) -> list[str]:
    """Its values from lowest to highest, without those such as "Don't know" that are neither."""
    if column is None or column.type != "text":
        return []
    if column.codes:
        return [level for level in column.levels if level in column.codes]
    levels = list(column.levels)
    while levels and stands_outside(levels[-1]):
        levels.pop()
    return levels
