"""A run of a question's words, and one thing that it could stand for."""

from dataclasses import dataclass
from typing import Any

from stillroom.core.query import Expression, Name
from stillroom.queries.calendar import Period

IN_SECONDS = ("duration", "clock")
OF_THE_DATA = ("COLUMN", "MEASURE", "NOUN", "VALUE", "FLAG", "RATE")
SURE_NAME = 0.65
"""A span that costs no more than this surely names what it stands for."""


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    """In tokens."""
    kind: str
    """In capitals where it has a value of its own, such as COLUMN or NUMBER; otherwise an operator's tag."""
    value: Any
    cost: float = 0
    """How far-fetched it is. An exact name costs nothing."""
    note: str = ""
    """What the reading has to say if it is used, such as a spelling that was corrected."""
    is_a_guess: bool = False
    """A reading that rests on it is not stated until the analyst agrees."""


@dataclass(frozen=True)
class Noun:
    """What can be counted and listed: a table's rows, or the things that they belong to."""

    table: str
    key: str = ""
    """With none, each row is one."""
    label: str = ""

    @property
    def columns(self) -> tuple[Name, ...]:
        return tuple(Name(name, self.table) for name in dict.fromkeys([self.label, self.key]) if name)


@dataclass(frozen=True)
class Values:
    """Some values of one column."""

    column: Name
    values: tuple[str, ...]


@dataclass(frozen=True)
class Flag:
    """The rows in which a yes or no column has one of its answers."""

    column: Name
    is_yes: bool = True
    is_by_presence: bool = False
    """The column holds no yes or no. Having any value, such as a date of leaving, is its yes."""


@dataclass(frozen=True)
class Number:
    value: float
    unit: str = ""
    """ "%" or "money", if it was written with either.

    Seconds have "duration", or "clock" if they are one of the two ways to read the like of 1:30.
    """

    @property
    def is_a_count(self) -> bool:
        return not self.unit and isinstance(self.value, int) and self.value > 0


@dataclass(frozen=True)
class When:
    """A time, as far as it was said."""

    year: int = 0
    half: int = 0
    quarter: int = 0
    month: int = 0
    week: int = 0
    day: int = 0
    is_fiscal: bool = False
    relative: Expression | None = None
    """Such as `last('month')`."""
    period: Period | None = None
    """Where it is settled some other way, as a range or a decade is."""
    ends: tuple["When", ...] = ()
    """Of a range, which may also name two periods to compare."""
