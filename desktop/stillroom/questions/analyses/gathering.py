"""What a request's pieces come to: its variables with their roles, its numbers and its options."""

import re
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Name
from stillroom.core.wording import named, quoted
from stillroom.queries.links import tables_above
from stillroom.questions.analyses.wording import Analysis, Choice, Piece, kinds_in
from stillroom.questions.spans.finding import Spanned
from stillroom.questions.spans.span import Number, Values

NUMBERED = re.compile(r"(\D*)(\d+)(\D*)")
PLAIN = ""
"""The role of a variable that no word gives one."""


@dataclass
class Mention:
    column: Name
    role: str
    values: tuple[str, ...] = ()
    """Where it was named by these, as in "men and women"."""


@dataclass
class Gathered:
    table: str
    mentions: list[Mention] = field(default_factory=list)
    numbers: list[tuple[str, Number]] = field(default_factory=list)
    """Each with its role."""
    choices: list[tuple[str, Choice]] = field(default_factory=list)
    """Each with its words."""
    interactions: list[list[Name]] = field(default_factory=list)
    crosses_all: bool = False
    has_a_range: bool = False
    is_unweighted: bool = False
    unplaced: list[Piece] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def analyses_in(pieces: list[Piece]) -> list[Analysis]:
    return [piece.value for piece in pieces if piece.kind == "analysis"]


def gathered(pieces: list[Piece], question: Spanned, catalogue: Catalogue, shown: str) -> Gathered:
    gathering = _Gathering(question, catalogue, _table_of(pieces, catalogue, shown))
    for piece, following in zip_longest(pieces, pieces[1:]):
        leads_to_an_answer = following and following.kind == "value" and question.tokens[piece.start].word == "who"
        if not leads_to_an_answer:  # As in "the share who agree".
            gathering.take(piece)
    return gathering.finished()


def _table_of(pieces: list[Piece], catalogue: Catalogue, shown: str) -> str:
    """The one whose rows reach most of the columns, and then the one that holds most itself."""
    homes = [{name.table for name in piece.value} for piece in pieces if piece.kind == "column"]

    def appeal(table: str) -> tuple[int, int, bool]:
        reached = tables_above(catalogue, table)
        return sum(not each.isdisjoint(reached) for each in homes), sum(table in each for each in homes), table == shown

    return max((table.name for table in catalogue.tables), key=appeal)


class _Gathering:
    """A role holds for the list of variables that follows it."""

    def __init__(self, question: Spanned, catalogue: Catalogue, table: str) -> None:
        self._question = question
        self._catalogue = catalogue
        self._found = Gathered(table)
        self._role = PLAIN
        self._list: list[Mention] = []
        """The variables since the last role was named."""
        self._last: Piece | None = None
        """The piece of the last of them."""
        self._link = ""
        """The kind of piece that has joined on to it."""
        self._last_role: Piece | None = None
        """One that waits for its variable."""

    def finished(self) -> Gathered:
        self._close_the_list()
        if self._last_role and self._last_role.value not in ("on", "to", "between"):
            self._found.unplaced.append(self._last_role)
        return self._found

    def take(self, piece: Piece) -> None:
        found = self._found
        match piece.kind:
            case "column":
                self._take_a_column(piece)
            case "value":
                self._take_a_value(piece)
            case "number":
                found.numbers.append((self._role, self._signed(piece)))
                self._last_role = None
            case "role" if self._list and "range" in kinds_in(self._said(piece)):
                self._link = "range"
            case "role":
                self._close_the_list()
                self._role, self._last_role = piece.value, piece
            case "role_after":
                self._take_a_role_after(piece)
            case "joining" | "crossing":
                self._link = piece.kind
            case "choice":
                found.choices.append((self._said(piece), piece.value))
            case "both_crossed":
                found.crosses_all = True
            case "unweighted":
                found.is_unweighted = True
            case "talk" if self._list and "range" in kinds_in(self._said(piece)):
                self._link = "range"
            case "narrowing" | "unknown":
                found.unplaced.append(piece)

    def _said(self, piece: Piece) -> str:
        return self._question.said(piece.start, piece.end)

    def _signed(self, piece: Piece) -> Number:
        number: Number = piece.value
        is_after_a_minus = self._question.text[: self._question.tokens[piece.start].start].endswith(("-", "−"))
        return replace(number, value=-abs(number.value)) if is_after_a_minus else number

    def _take_a_column(self, piece: Piece) -> None:
        table = self._found.table
        names = [name for name in piece.value if name.table == table]
        names = names or [name for name in piece.value if name.table in tables_above(self._catalogue, table)]
        if len(set(names)) != 1:
            meanings = named(name.name for name in names).replace(" and ", " or ")
            why = f"could be {meanings}" if names else f"does not have one value for each row of {quoted(table)}"
            self._found.doubts.append(f"{quoted(self._said(piece))} {why}.")
            return
        link = self._link_to(piece)
        if link == "range":
            run = _run_between(self._list[-1].column, names[0], self._catalogue)
            if not run:
                self._close_the_list()
                self._role = "to"
            self._found.has_a_range |= bool(run)
            names = run or names
        elif link == "crossing" and self._list:
            self._found.interactions.append([self._list[-1].column, names[0]])
        elif self._list and not link:
            self._found.unplaced.append(piece)  # "…on age within clinic" does not make the clinic a predictor.
            return
        self._add(piece, [Mention(name, self._role) for name in names])

    def _link_to(self, piece: Piece) -> str:
        """Keywords may follow each other with nothing between. The dash of "q1-q8" is no token."""
        if self._link or not self._last or self._last.end != piece.start:
            return self._link
        tokens = self._question.tokens
        return "range" if "-" in self._question.text[tokens[piece.start - 1].end : tokens[piece.start].start] else "and"

    def _take_a_value(self, piece: Piece) -> None:
        """Values that are set side by side are the groups of their column."""
        values: Values = piece.value
        mentions = self._found.mentions
        if values.column.table not in tables_above(self._catalogue, self._found.table):
            self._found.unplaced.append(piece)
        elif mentions and mentions[-1].values and mentions[-1].column == values.column:
            mentions[-1].values += values.values
            mentions[-1].role = "by"
            self._last_role = None
        else:
            self._close_the_list()
            self._add(piece, [Mention(values.column, "value", values.values)])

    def _add(self, piece: Piece, mentions: list[Mention]) -> None:
        self._found.mentions += mentions
        self._list += mentions
        self._last, self._link, self._last_role = piece, "", None

    def _take_a_role_after(self, piece: Piece) -> None:
        role, numbers = piece.value, self._found.numbers
        is_of_a_value = bool(self._list and self._list[-1].values)
        if role == "number" and numbers:
            numbers[-1] = (role, numbers[-1][1])
        elif role == "interaction" and self._found.interactions:
            pass  # As in "the age * sex interaction", which has been noted.
        elif not self._list or (role == "reference") != is_of_a_value or (len(self._list) > 1 and self._role == PLAIN):
            self._found.unplaced.append(piece)
        else:
            for mention in self._list:
                mention.role = role
            self._role = role
            self._close_the_list()
            self._role = "on"

    def _close_the_list(self) -> None:
        if self._role == "interaction" and self._list:
            self._found.interactions.append([mention.column for mention in self._list])
        self._list, self._last, self._link = [], None, ""


def _run_between(first: Name, last: Name, catalogue: Catalogue) -> list[Name]:
    """The columns after the first whose names differ from both only by a number between theirs, as in "q1 to q8"."""
    start, end = (NUMBERED.fullmatch(name.name) for name in (first, last))
    if not start or not end or start.group(1, 3) != end.group(1, 3) or first.table != last.table:
        return []
    numbered = [
        (int(parts[2]), column.name)
        for column in catalogue.table(first.table).columns
        if (parts := NUMBERED.fullmatch(column.name)) and parts.group(1, 3) == start.group(1, 3)
    ]
    return [Name(name, first.table) for number, name in sorted(numbered) if int(start[2]) < number <= int(end[2])]
