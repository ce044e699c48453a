"""Durations and times of day in the notation. Both are numbers of seconds, which their format tells from others."""

from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.clock import DAY, SECONDS_IN, duration_text
from stillroom.core.query import Call, Expression, Summary, Value
from stillroom.core.wording import quoted
from stillroom.queries.formats import format_of
from stillroom.queries.kinds import column_of
from stillroom.queries.parsing import WrongLine
from stillroom.tables.reading.clocks import EXAMPLES, seconds_in
from stillroom.tables.records import ColumnType

KINDS: dict[str, ColumnType] = {"duration": "duration", "time": "time"}


def clock_of(node: Expression | None, catalogue: Catalogue) -> ColumnType | None:
    """Which of the two it is, if either."""
    return None if node is None else KINDS.get(format_of(node, catalogue).style)


def with_its_unit(title: str, kind: str | None) -> str:
    """For where its bare seconds are shown, as in a statistical test."""
    return title + {"duration": " in seconds", "time": " in seconds since midnight"}.get(kind or "", "")


def seconds_of(value: str | float, kind: ColumnType, at: int = -1) -> float:
    """Of a value that is written as '17:30' or '2 hours', or as its seconds. Raises WrongLine."""
    seconds = seconds_in(value, kind) if isinstance(value, str) else value
    if seconds is None:
        raise WrongLine(f"{quoted(value)} is not {EXAMPLES[kind]}.", at)
    return int(seconds) if seconds % 1 == 0 else seconds


def as_written(value: str | float, kind: ColumnType, at: int = -1) -> str | float:
    """The one way in which a line holds such a value."""
    seconds = seconds_of(value, kind, at)
    if kind == "duration":
        return duration_text(seconds)
    return duration_text(seconds).zfill(len("00:00:00")).removesuffix(":00") if 0 <= seconds < DAY else seconds


def in_seconds(node: Call, catalogue: Catalogue) -> Call:
    """With the seconds in place of what is written as '0:30:00', where that is a step, an edge or an addend."""
    if node.function not in ("+", "-", "bins", "bands", "coalesce") or not node.arguments:
        return node
    first, *others = node.arguments
    if not clock_of(first, catalogue):
        return node
    values = [
        Value(seconds_of(each.value, "duration", node.at)) if isinstance(each, Value) else each for each in others
    ]
    return replace(node, arguments=(first, *values))


def takes_clocks(node: Call, catalogue: Catalogue) -> bool:
    """Whether it is `hour` of a time of day, or a unit such as `hours` of a duration or from one time to another."""
    if node.function != "hour" and node.function.removesuffix("s") not in SECONDS_IN:
        return False
    kinds = [clock_of(each, catalogue) for each in node.arguments]
    return kinds == ["time"] if node.function == "hour" else kinds in (["duration"], ["time", "time"])


def check_total(node: Summary, catalogue: Catalogue) -> None:
    if node.function == "sum" and clock_of(node.of, catalogue) == "time":
        raise WrongLine("Times of day do not add up. Take one from another, for a duration that does.", node.at)


def check_rate(node: Call, catalogue: Catalogue) -> None:
    """A rate for each hour, times seconds, would be 3,600 times too much."""
    if node.function not in ("*", "/"):
        return
    lengths = [clock_of(each, catalogue) == "duration" for each in node.arguments]
    is_a_rate = node.function == "/" and lengths == [False, True]
    applies_a_rate = (
        node.function == "*" and any(lengths) and any(_is_a_rate(each, catalogue) for each in node.arguments)
    )
    if is_a_rate or applies_a_rate:
        raise WrongLine("Say in which unit the duration counts, as in hours(duration).", node.at)


def _is_a_rate(node: Expression, catalogue: Catalogue) -> bool:
    if isinstance(node, Value) or clock_of(node, catalogue):
        return False
    style = format_of(node, catalogue).style
    column = column_of(node.of if isinstance(node, Summary) else node, catalogue)
    return style == "money" or (column is not None and column.role == "level" and style == "number")
