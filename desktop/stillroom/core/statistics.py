"""What a statistical analysis asks for, and what it gives. The panel, the command and the report go by these."""

from dataclasses import dataclass, field
from math import isfinite
from typing import Literal

from pydantic import field_validator

from stillroom.core.chart import Chart
from stillroom.core.record import Record

Family = Literal["Describe", "Compare", "Relate", "Scales", "Time to event"]
Takes = Literal["numbers", "categories", "either"]
"""A labelled scale and a yes or no are both numbers and categories."""
OptionValue = bool | int | float | str | list[str]
CellKind = Literal["text", "count", "number", "bounded", "percent", "p", "df"]
"""A bounded number, such as a correlation, lies from -1 to 1. A percent is held from 0 to 100."""
Cell = str | int | float | None


@dataclass(frozen=True)
class Slot:
    """A place for variables in an analysis."""

    name: str
    """One of "columns", "outcome" and "by" where it can be, as the command has options of those names."""
    title: str
    takes: Takes
    fewest: int = 1
    most: int | None = 1


@dataclass(frozen=True)
class Setting:
    """An option of an analysis."""

    name: str
    title: str
    kind: Literal["tick", "choice", "number", "level", "levels", "variables", "references", "interactions"]
    """The last five pick among what the slots in `of` hold.

    A level is one value of a variable, and levels are several. Variables are some of the variables, by name.
    References are "variable=level" for some of the categories, and interactions are "first*second".
    """
    default: OptionValue
    choices: dict[str, str] = field(default_factory=dict)
    """Each choice's title."""
    of: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None


@dataclass(frozen=True)
class Form:
    """One analysis of the Statistics menu."""

    name: str
    """As the command takes it, such as "t-test"."""
    title: str
    family: Family
    about: str
    """One plain sentence on when to use it."""
    function: str
    """Where it is worked out, as "module:function" in `stillroom.statistics`. It is imported when it is first run."""
    slots: tuple[Slot, ...]
    settings: tuple[Setting, ...] = ()
    takes_weights: bool = False


class ResultTable(Record):
    """Its figures are unrounded."""

    title: str
    columns: list[str]
    kinds: list[CellKind]
    """One for each column."""
    rows: list[list[Cell]]
    labels: int = 1
    """How many of the first columns name the row."""
    spanners: list[str] = []
    """If given, one for each column. Equal neighbours are one heading above theirs, such as "95% CI"."""
    row_kinds: list[CellKind | None] = []
    """If given, one for each row. It holds for that row's figures in place of `kinds`, as in a cross-tab."""
    note: str = ""

    @field_validator("rows")
    @classmethod
    def _without_unwritable_figures(cls, rows: list[list[Cell]]) -> list[list[Cell]]:
        """NaN and infinity are left blank."""
        return [[None if isinstance(cell, float) and not isfinite(cell) else cell for cell in row] for row in rows]


class Assumption(Record):
    name: str
    holds: bool | None
    """None where the data cannot tell."""
    text: str

    @property
    def verdict(self) -> str:
        return {True: "no problem found", False: "in doubt", None: "the data cannot tell"}[self.holds]

    @property
    def in_words(self) -> str:
        return f"{self.name} ({self.verdict}): {self.text}"


class Findings(Record):
    text: str
    """One plain sentence, or two. It does not give the numbers of rows, which are added to it."""
    used: int
    left_out: int
    """Rows that lack a value that the analysis needs."""
    headline: ResultTable
    """The short result that a chat reply shows."""
    tables: list[ResultTable]
    assumptions: list[Assumption] = []
    charts: list[Chart] = []
    notes: list[str] = []
    """What a reader must know, such as a group that was too small to take part."""
    smallest_group: int = 0
    """The fewest rows behind any figure. It is 0 or 1 where single rows show, as in a minimum or a scatter plot."""

    @property
    def with_notes(self) -> str:
        """What a reply says."""
        return " ".join([self.text, *self.notes])
