"""The conditions that the pickers of Explore write, and reading them back. None of it needs the catalogue."""

import math
import re
from dataclasses import dataclass
from typing import Any

from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Expression, Value, call
from stillroom.core.wording import quoted
from stillroom.queries.calendar import spelled_period
from stillroom.queries.clocks import as_written
from stillroom.queries.parsing import parse_expression
from stillroom.queries.printing import text_of
from stillroom.tables.reading.clocks import seconds_in

Bound = str | int | float | None
WITH_THOUSANDS_MARKS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


@dataclass(frozen=True)
class Ticked:
    field: str
    values: list[Any]
    """None is a blank."""
    is_left_out: bool = False


@dataclass(frozen=True)
class Between:
    field: str
    low: Bound
    high: Bound


def opposite_of(conditions: list[str]) -> str:
    """The condition that keeps the rows which these, taken together, do not."""
    parts = [parse_expression(condition) for condition in conditions]
    return text_of(call("not", parts[0] if len(parts) == 1 else call("and", *parts)))


def ticked_in(condition: str) -> Ticked | None:
    """None unless it keeps, or leaves out, some values of one field."""
    node = parse_expression(condition)
    is_left_out = isinstance(node, Call) and node.function in ("not", "!=", "present")
    match node:
        case Call("not", (inner,)):
            node = inner
        case Call("!=", arguments):
            node = Call("=", arguments)
        case Call("present", arguments):
            node = Call("missing", arguments)
    tests = node.arguments if isinstance(node, Call) and node.function == "or" else (node,)
    found = [_values_in(test) for test in tests]
    fields = {field for field, _ in found}
    if len(fields) > 1 or "" in fields:
        return None
    return Ticked(fields.pop(), [value for _, values in found for value in values], is_left_out)


def _values_in(test: Expression) -> tuple[str, list[Any]]:
    match test:
        case Call("missing", (field,)):
            return text_of(field), [None]
        case Call("includes", (field, Value(value))):
            return text_of(call("items", field)), [value]
        case Call("=" | "in", (field, *others)) if all(isinstance(other, Value) for other in others):
            return text_of(field), [other.value for other in others if isinstance(other, Value)]
    return "", []


def between_in(condition: str) -> Between | None:
    match parse_expression(condition):
        case Call("between", (field, Value(low), Value(high))):
            return Between(text_of(field), low, high)
        case Call(">=", (field, Value(low))):
            return Between(text_of(field), low, None)
        case Call("<=", (field, Value(high))):
            return Between(text_of(field), None, high)
    return None


def between(field: str, low: Bound, high: Bound) -> str:
    """Both ends are kept, and either may be left open."""
    node = parse_expression(field)
    if low is not None and high is not None:
        if _is_after(low, high):
            raise BadInput("“From” lies after “To”, so no row would be kept.")
        return text_of(call("between", node, low, high))
    if low is not None:
        return text_of(call(">=", node, low))
    if high is not None:
        return text_of(call("<=", node, high))
    raise BadInput("Fill in “From”, “To” or both.")


def _is_after(low: str | float, high: str | float) -> bool:
    if not isinstance(low, str) and not isinstance(high, str):
        return low > high
    if ":" in str(low) and ":" in str(high):
        return (seconds_in(str(low), "duration") or 0) > (seconds_in(str(high), "duration") or 0)
    first = spelled_period(str(low))
    last = spelled_period(str(high))
    return bool(first and last and first.first > last.last)


def during(field: str, period: Expression) -> str:
    return text_of(call("during", parse_expression(field), period))


def typed_number(text: str) -> Bound:
    """A comma is taken only as a thousands mark, so that 1,5 is refused and never read as 15."""
    if not (text := text.strip()):
        return None
    try:
        number = float(text.replace(",", "") if WITH_THOUSANDS_MARKS.fullmatch(text) else text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadInput(f"{quoted(text)} is not a number. Write it as in 1250.5.")
    return int(number) if number.is_integer() else number


def typed_duration(text: str) -> Bound:
    if (text := text.strip()) and seconds_in(text, "duration") is None:
        raise BadInput(f"{quoted(text)} is not a duration. Write it as in 1:30:00 or 90 min.")
    return as_written(text, "duration") if text else None


def typed_period(text: str) -> Bound:
    if (text := text.strip()) and not spelled_period(text):
        raise BadInput(f"{quoted(text)} is not a date. Write it as in 2024-03-31, 2024-03, 2024-Q1 or 2024.")
    return text or None
