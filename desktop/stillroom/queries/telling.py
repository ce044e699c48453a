"""What every kind of sentence needs: a result, with words for its figures, its groups and the rows that it took."""

from dataclasses import dataclass
from typing import Any

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Expression, Name, Summary
from stillroom.core.wording import counted, shortened
from stillroom.queries.clocks import clock_of
from stillroom.queries.formats import formatted
from stillroom.queries.functions import ARITHMETIC
from stillroom.queries.kinds import is_a_flag, is_a_period, kind_of
from stillroom.queries.links import finest_of
from stillroom.queries.phrases import CLOCK_ENDS, Prose, plural
from stillroom.queries.running import Result

Row = list[Any]
LONGEST_SCOPE = 110
LONGEST_VALUE = 70


def is_a_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def are_level(first: Any, second: Any) -> bool:
    """Totals that were added in another order differ in their last digits."""
    if isinstance(first, float) and isinstance(second, float):
        return f"{first:.12g}" == f"{second:.12g}"
    return bool(first == second)


def is_a_time(key: Expression, catalogue: Catalogue) -> bool:
    column = catalogue.table(key.table).column(key.name) if isinstance(key, Name) else None
    return is_a_period(key) or kind_of(key, catalogue) == "date" or (column is not None and column.role == "year")


def how_many(number: int, noun: str) -> str:
    return counted(number, noun, plural(noun))


@dataclass
class Telling:
    result: Result
    catalogue: Catalogue

    def __post_init__(self) -> None:
        self.query = self.result.query
        self.rows = self.result.rows
        self.prose = Prose(self.catalogue)
        # A list that shows a column of many matches has a row for each of them.
        listed = [node.table for node in self.result.shown if isinstance(node, Name) and self.query.kind == "list"]
        table = finest_of(self.catalogue, [self.query.table, *listed])
        self.row_noun = self.catalogue.table(table).row if table else "row"

    @property
    def scope(self) -> str:
        """The rows that were taken, after a space. A long condition is left to the reading."""
        if not self.query.where:
            return ""
        text = self.prose.narrowing(self.query.where)
        return f" {text}" if len(text) <= LONGEST_SCOPE else " under those conditions"

    @property
    def kept(self) -> str:
        """The groups that were kept, after a space."""
        return f" whose {self.prose.condition(self.query.having)}" if self.query.having else ""

    @property
    def is_past(self) -> bool:
        return self.prose.names_a_period(self.query.where)

    @property
    def has(self) -> str:
        return "had" if self.is_past else "has"

    @property
    def have(self) -> str:
        return "had" if self.is_past else "have"

    def be(self, is_plural: bool, is_past: bool = False) -> str:
        if is_past or self.is_past:
            return "were" if is_plural else "was"
        return "are" if is_plural else "is"

    def name(self, node: Expression) -> str:
        titles = [item.title for item in self.query.items if item.expression == node and item.title]
        return titles[0] if titles else self.prose.of(node)

    def subject(self, node: Expression) -> tuple[str, bool]:
        """A figure as the subject of a sentence, and whether it takes a plural verb."""
        name = self.name(node)
        if isinstance(node, Call) and node.function in ARITHMETIC:
            return name, False
        is_a_usual_summary = isinstance(node, Summary) and node.function in ("sum", "avg", "median") and not node.per
        head = node.of if isinstance(node, Summary) and is_a_usual_summary else node
        if not isinstance(head, Name) or name != self.prose.of(node):
            return f"the {name}", False
        word = self.prose.of(head)
        is_plural = word.endswith("s") and not word.endswith(("ss", "us")) and " per " not in word
        stands_alone = name.startswith(word)
        return name if is_plural or stands_alone else f"the {name}", is_plural

    def cell(self, row: Row, place: int) -> str:
        return shortened(formatted(row[place], self.result.shown[place], self.catalogue), LONGEST_VALUE)

    def label(self, row: Row, places: list[int]) -> str:
        """A row by its groups. A value such as "No" or "4" comes with its column's name."""
        return " / ".join(dict.fromkeys(self._label(row, place) for place in places))

    def _label(self, row: Row, place: int) -> str:
        node, value = self.result.shown[place], row[place]
        if value is None:
            return f"(no {self.prose.of(node)})"
        if is_a_flag(node, self.catalogue) and is_a_number(value):
            return f"{self.prose.of(node)} “{'yes' if value > 0 else 'no'}”"
        is_a_part = isinstance(node, Call) and node.function not in ("bands", "bins", "day_number")
        is_a_test = kind_of(node, self.catalogue) == "condition"
        if not is_a_test and (
            is_a_part or is_a_time(node, self.catalogue) or self.prose.speaks_for_itself(value, node)
        ):
            return self.cell(row, place)
        if isinstance(node, Call) and is_a_test:
            return f"“{self.prose.condition(node, negated=not value)}”"
        name = self.prose.of(node.arguments[0]) if isinstance(node, Call) and node.function == "bands" else ""
        text = f"“{self.cell(row, place)}”" if isinstance(value, str | bool) and not name else self.cell(row, place)
        return f"{name or self.prose.thing(node) or self.prose.of(node)} {text}"

    def end(self, node: Expression, highest: bool) -> str:
        """The word for the highest or the lowest of it."""
        clock = clock_of(node, self.catalogue)
        is_a_total = isinstance(node, Summary) and node.function == "sum"
        return (CLOCK_ENDS[clock] if clock and not is_a_total else ("lowest", "highest"))[highest]

    def extreme(self, node: Expression, highest: bool) -> str:
        """Such as "the highest sales" or "the most orders"."""
        name = self.name(node)
        if self.prose.counted(node) and name.startswith("number of "):
            return f"the {'most' if highest else 'fewest'} {name.removeprefix('number of ')}"
        if kind_of(node, self.catalogue) == "date":
            return (
                f"the {'latest' if highest else 'earliest'} {name.removeprefix('latest ' if highest else 'earliest ')}"
            )
        word = self.end(node, highest)
        return f"the {word} {name.removeprefix(f'{word} ')}"
