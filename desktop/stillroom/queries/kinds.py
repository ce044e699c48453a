"""What a resolved expression is: its column, the kind of its values, and whether it is a figure of many rows."""

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.query import Call, Expression, Has, Name, Rows, Summary, Value, Window, children, conjuncts
from stillroom.queries.functions import COMPILED_FUNCTIONS, PERIODS, SUMMARIES, Kind

KINDS: dict[str, Kind] = {
    "integer": "number",
    "number": "number",
    "boolean": "condition",
    "date": "date",
    "datetime": "date",
    "text": "text",
}
TIME_OF_DAY = "time of day"
"""The unit of a column of text such as 14:05 or 2:05 pm."""


def column_of(node: Expression | None, catalogue: Catalogue) -> ColumnMeaning | None:
    return catalogue.table(node.table).column(node.name) if isinstance(node, Name) else None


def is_a_measure(node: Expression, catalogue: Catalogue) -> bool:
    return isinstance(node, Name) and column_of(node, catalogue) is None


def is_a_flag(node: Expression, catalogue: Catalogue) -> bool:
    """A yes or no column serves as a condition, and as 1 or 0."""
    column = column_of(node, catalogue)
    return column is not None and (column.role == "flag" or column.type == "boolean")


def is_the_hour_of_a_clock(node: Call, catalogue: Catalogue) -> bool:
    """Whether it is `hour` of a column that holds a time of day alone."""
    column = column_of(node.arguments[0], catalogue) if node.function == "hour" and len(node.arguments) == 1 else None
    return column is not None and column.type == "text" and column.format.unit == TIME_OF_DAY


def function_of(node: Expression) -> str:
    """Empty unless it is a call."""
    return node.function if isinstance(node, Call) else ""


def is_a_period(node: Expression) -> bool:
    return function_of(node) in PERIODS


def is_a_year_column(node: Expression, catalogue: Catalogue) -> bool:
    column = column_of(node, catalogue)
    return column is not None and column.role == "year" and KINDS[column.type] == "number"


def is_a_time(node: Expression, catalogue: Catalogue) -> bool:
    """Whether each value has its place in the calendar."""
    return is_a_period(node) or kind_of(node, catalogue) == "date" or is_a_year_column(node, catalogue)


def kind_of(node: Expression, catalogue: Catalogue) -> Kind:
    match node:
        case Value(value=bool()) | Has():
            return "condition"
        case Value():
            return "text" if isinstance(node.value, str) else "number"
        case Name():
            column = column_of(node, catalogue)
            return KINDS[column.type] if column else "number"
        case Rows() | Window():
            return "number"
        case Summary():
            gives = SUMMARIES[node.function].gives
            return kind_of(node.of, catalogue) if gives == "any" and node.of is not None else gives
    gives = COMPILED_FUNCTIONS[node.function].gives
    if gives != "any":
        return gives
    return kind_of(node.arguments[1 if node.function == "choose" else 0], catalogue)


def is_a_figure(node: Expression, catalogue: Catalogue) -> bool:
    """Whether it summarises a group's rows. A summary `within` others belongs to one row."""
    if isinstance(node, Summary):
        return not node.within
    if isinstance(node, Window) or is_a_measure(node, catalogue):
        return True
    return isinstance(node, Call) and any(is_a_figure(child, catalogue) for child in children(node))


def fixed_by(*conditions: Expression | None) -> list[Expression]:
    """What these conditions hold to one value."""
    tests = [test for condition in conditions for test in conjuncts(condition) if isinstance(test, Call)]
    return [
        test.arguments[0]
        for test in tests
        if test.function in ("=", "in") and len(test.arguments) == 2 and isinstance(test.arguments[1], Value)
    ]
