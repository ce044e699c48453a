"""The format of any expression, which follows from those of its columns and measures."""

from typing import Any

from stillroom.core.catalogue import Catalogue, Format
from stillroom.core.formatting import POINTS, written
from stillroom.core.query import Call, Expression, Name, Summary, Value, Window
from stillroom.queries.functions import CYCLES, PERIODS
from stillroom.queries.kinds import column_of, is_a_flag, kind_of

NUMBER = Format()
FRACTION = Format(style="fraction")
DURATION = Format(style="duration")
TIME = Format(style="time")
DURATIONS = ("days", "months", "years", "hours", "minutes", "seconds")
WITHOUT_A_UNIT = (
    "count",
    "distinct",
    "variance",
    "population_variance",
    "skewness",
    "kurtosis",
    "population_skewness",
    "population_kurtosis",
    "correlation",
)


def formatted(value: Any, expression: Expression, catalogue: Catalogue) -> str:
    return written(value, format_of(expression, catalogue))


def format_of(node: Expression, catalogue: Catalogue) -> Format:
    match node:
        case Name():
            return _of_a_name(node, catalogue)
        case Summary():
            return _of_a_summary(node, catalogue)
        case Window(function="growth" | "year_growth" | "percent_of_total"):
            return FRACTION
        case Window(function="change" | "year_change"):
            return _of_a_difference(format_of(node.of, catalogue))
        case Window():
            return NUMBER if node.function == "rank" else format_of(node.of, catalogue)
        case Call():
            return _of_a_call(node, catalogue)
    return NUMBER


def is_a_percentage(format: Format) -> bool:
    return format.style in ("fraction", "percent")


def _of_a_name(node: Name, catalogue: Catalogue) -> Format:
    if measure := catalogue.table(node.table).measure(node.name):
        return measure.format
    column = column_of(node, catalogue)
    assert column
    if column.type in ("date", "datetime"):
        return Format(style="plain", period="day")
    return Format(style="plain") if column.role in ("year", "identifier", "code") else column.format


def _of_a_summary(node: Summary, catalogue: Catalogue) -> Format:
    if node.of is None or node.function in WITHOUT_A_UNIT:
        return NUMBER
    if node.function == "share":
        return FRACTION
    if is_a_flag(node.of, catalogue) or kind_of(node.of, catalogue) == "condition":
        return FRACTION if node.function == "avg" else NUMBER
    format = format_of(node.of, catalogue)
    if format == TIME and node.function.endswith("deviation"):
        return DURATION
    is_between_values = node.function in ("avg", "sum", "deviation", "population_deviation")
    return NUMBER if format.style == "plain" and is_between_values else format


def _of_a_call(node: Call, catalogue: Catalogue) -> Format:
    function = node.function
    if function in (*PERIODS, *CYCLES):
        start = catalogue.fiscal_start if function == "fiscal_quarter" else 1
        return Format(style="plain", period=function, fiscal_start=start)
    if function in DURATIONS:
        return Format(unit=function)
    if function == "time":
        return TIME
    if function in ("date", "reporting_date"):
        return Format(style="plain", period="day")
    if function in ("abs", "round", "coalesce", "only", "bins"):
        return format_of(node.arguments[0], catalogue)
    if function == "choose":
        return format_of(node.arguments[1], catalogue)
    if function == "/":
        return _of_a_ratio(node, catalogue)
    if function == "*":
        return _of_a_product(node, catalogue)
    if function in ("+", "-"):
        formats = {format_of(each, catalogue) for each in node.arguments if not isinstance(each, Value)}
        if formats == {TIME, DURATION}:
            return TIME
        if len(formats) != 1 or (format := formats.pop()).style == "plain":
            return NUMBER
        is_a_gap = function == "-" and not any(isinstance(each, Value) for each in node.arguments)
        return _of_a_difference(format) if is_a_gap else format
    return NUMBER


def _of_a_difference(format: Format) -> Format:
    if format == TIME:
        return DURATION
    return format.changed(unit=POINTS) if is_a_percentage(format) else format


def _of_a_product(node: Call, catalogue: Catalogue) -> Format:
    """A price times a quantity or a rate is money."""
    formats = [format_of(each, catalogue) for each in node.arguments]
    if FRACTION in formats and Value(100) in node.arguments:
        return Format(style="percent")
    if formats.count(DURATION) == 1:
        return DURATION
    money = [format for format in formats if format.style == "money"]
    return money[0] if len(money) == 1 else NUMBER


def _of_a_ratio(node: Call, catalogue: Catalogue) -> Format:
    """Like over like is a fraction. Over a count, a figure keeps its unit."""
    above, below = node.arguments
    top, bottom = format_of(above, catalogue), format_of(below, catalogue)
    if top == DURATION and not isinstance(below, Value):
        return FRACTION if bottom == DURATION else DURATION
    if isinstance(below, Value):  # It may turn minutes into hours, or dollars into thousands.
        return NUMBER
    if top.style == bottom.style == "money":
        is_a_price = _is_a_level(below, catalogue) != _is_a_level(above, catalogue)
        return FRACTION if top.unit == bottom.unit and not is_a_price else NUMBER
    if top == bottom and (top.unit or _measured(above) == _measured(below) != set()):
        return FRACTION
    return top if bottom == NUMBER and top.style in ("money", "number") else NUMBER


def _is_a_level(node: Expression, catalogue: Catalogue) -> bool:
    column = column_of(node.of if isinstance(node, Summary) else node, catalogue)
    return column is not None and column.role == "level"


def _measured(node: Expression) -> set[object]:
    """What a figure counts or adds, whichever rows it takes."""
    if isinstance(node, Summary):
        return {(node.function, node.of, node.per)}
    if isinstance(node, Window):
        return _measured(node.of)
    if isinstance(node, Call) and node.function == "only":
        return _measured(node.arguments[0])
    if isinstance(node, Call) and node.function in ("+", "-"):
        return _measured(node.arguments[0]) | _measured(node.arguments[1])
    return {node}
