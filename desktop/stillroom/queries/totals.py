"""The figure that stands for an amount in a study: a measure as it is, or a column's total or average."""

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Expression, Name, Summary, Value
from stillroom.queries.expanding import definition_of
from stillroom.queries.functions import ADDITIVE
from stillroom.queries.kinds import column_of, is_a_measure


def adds_up(node: Expression, catalogue: Catalogue) -> bool:
    """Whether the figure of a whole is the sum of its parts' figures. A column goes by its usual summary."""
    if isinstance(node, Name):
        if column := column_of(node, catalogue):
            return column.summary != "avg"
        return adds_up(definition_of(node, catalogue), catalogue)
    if isinstance(node, Summary):
        return node.function in ADDITIVE and not node.per
    if not isinstance(node, Call) or node.function not in ("+", "-", "*", "/"):
        return False
    left, right = node.arguments
    if node.function in ("+", "-"):
        return adds_up(left, catalogue) and adds_up(right, catalogue)
    if isinstance(right, Value):
        return adds_up(left, catalogue)
    return node.function == "*" and isinstance(left, Value) and adds_up(right, catalogue)


def usual_figure(node: Expression, catalogue: Catalogue) -> Expression:
    if is_a_measure(node, catalogue):
        return node
    return Summary("sum" if adds_up(node, catalogue) else "avg", node)
