"""What phrases mean, before the whole question is known."""

from dataclasses import dataclass
from typing import Literal

from stillroom.core.query import Expression, Name
from stillroom.questions.spans.span import Noun, Number, When

THE_DATE = Name("the date")
"""Stands for the main date, until the question's table is known."""
THE_ROWS = Noun("")
"""Stands for the rows of that table."""
THE_AMOUNT = Name("the amount")
"""Stands for what that table's rows are best by."""
THE_DAY = Name("the day")
"""Stands for the day that is counted back from: the reporting date, unless the question says "as of"."""
THE_TRAFFIC = Name("the traffic")
"""Stands for what makes a time busy: the table's own count of things that happened, or else its rows."""


@dataclass(frozen=True)
class Bound:
    """A test of a number, such as "over 60" or "from 10 to 20"."""

    tests: tuple[tuple[str, Number], ...]
    is_an_age: bool = False
    unit: str = ""
    """Of time, as in "more than 14 days"."""


@dataclass(frozen=True)
class Time:
    """A test of a date."""

    when: When
    sign: str = "="
    date: Expression = THE_DATE


@dataclass(frozen=True)
class Condition:
    test: Expression
    times: tuple[Time, ...] = ()
    """Where it is nothing but one or more times, those."""
    is_a_choice: bool = False
    """It joins values of one column by "and", which may ask for each apart."""


@dataclass(frozen=True)
class GroupCondition:
    test: Expression


@dataclass(frozen=True)
class Without:
    """That there is no match among another table's rows, or among a thing's own."""

    noun: Noun


@dataclass(frozen=True)
class Figure:
    expression: Expression
    counted: Noun | None = None
    """What it counts, if it is a plain count."""


@dataclass(frozen=True)
class Mention:
    """A column that is named, with nothing to say what for."""

    expression: Expression


@dataclass(frozen=True)
class Subject:
    noun: Noun


Target = Figure | Mention | Subject


@dataclass(frozen=True)
class Groups:
    targets: tuple[Target, ...]
    word: Literal["by", "each", "per", "colour", "panel", "every"] = "by"


@dataclass(frozen=True)
class Rank:
    highest: bool = True
    count: int | None = None
    skip: int = 0
    target: Target | None = None
    """What stands right after it. That may be what is ranked, or what it is ranked by."""
    by: Target | None = None
    """What the word itself ranks by, as "cheapest" does by a price."""
    is_a_judgement: bool = False
    """ "Best" is the highest only of what one wants more of."""


@dataclass(frozen=True)
class Order:
    descending: bool | None = None
    target: Target | None = None
    is_alphabetical: bool = False


@dataclass(frozen=True)
class Operation:
    """Something that is done to the whole answer, or that says what kind of answer is wanted."""

    name: str
    size: float = 0
    unit: str = ""
    operand: Expression | None = None


@dataclass(frozen=True)
class Bands:
    edges: tuple[float, ...]
    of: Expression | None = None


class Unreadable(Exception):
    """These clauses make no question."""
