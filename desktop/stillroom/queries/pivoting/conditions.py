"""A group's values as labels, in their order, and as the conditions that pick them out."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from stillroom.core.catalogue import Catalogue, Format
from stillroom.core.english import WEEKDAYS
from stillroom.core.formatting import CLOCK_STYLES, written
from stillroom.core.query import Call, Expression, call
from stillroom.queries.behind import holding
from stillroom.queries.kinds import column_of, function_of
from stillroom.queries.operators import band_names
from stillroom.queries.printing import text_of

BLANK = "(blank)"
Keys = tuple[Expression, ...]
Path = tuple[Any, ...]
"""A value for each of some groups, the outermost first. A subtotal's stops short, and a total's is empty."""


def label_of(value: Any, format: Format) -> str:
    """A number is given in full, as two labels must not be rounded into one."""
    if value is None:
        return BLANK
    is_rounded = isinstance(value, float) and (round(value, 2) != value or (abs(value) >= 1000 and value % 1))
    return written(value, Format(style="plain") if is_rounded and format.style not in CLOCK_STYLES else format)


def order_of(key: Expression, catalogue: Catalogue) -> Callable[[Any], tuple[Any, ...]]:
    """What its values are sorted by: the catalogue's levels, the calendar, or the alphabet. It takes no blank."""
    column = column_of(key, catalogue)
    levels = column.levels if column else []
    if function_of(key) == "weekday":
        levels = [name.title() for name in WEEKDAYS]
    elif isinstance(key, Call) and key.function == "bands":
        levels = band_names(key, catalogue)
    places = {level: place for place, level in enumerate(levels)}
    return lambda value: (places.get(value, len(places)), value.casefold() if isinstance(value, str) else value, value)


def in_order(values: Iterable[Any], by: Callable[[Any], Any], descending: bool = False) -> list[Any]:
    """Whatever has nothing to go by comes last either way, and equals keep their order."""
    pairs: list[tuple[Any, Any]] = [(None if value is None else by(value), value) for value in values]
    known = sorted((pair for pair in pairs if pair[0] is not None), key=lambda pair: pair[0], reverse=descending)
    return [value for _, value in known] + [value for place, value in pairs if place is None]


def conditions_on(keys: Sequence[Expression], path: Sequence[Any], table: str) -> list[str]:
    return [text_of(holding(key, value), table) for key, value in zip(keys, path, strict=False)]


def one_of(key: Expression, values: Sequence[Any]) -> Expression:
    """The condition that it has one of these values, of which there is at least one."""
    filled = [value for value in values if value is not None]
    tests = [call("in" if len(filled) > 1 else "=", key, *filled)] if filled else []
    return any_of(tests + ([call("missing", key)] if None in values else []))


def any_of(tests: Sequence[Expression]) -> Expression:
    return tests[0] if len(tests) == 1 else Call("or", tuple(tests))
