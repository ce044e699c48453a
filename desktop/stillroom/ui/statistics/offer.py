"""What a table offers an analysis, and what is known of the variables that were put in it. The functions block."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, get_args

from stillroom.core.errors import BadInput
from stillroom.core.query import conjuncts
from stillroom.core.statistics import Form, Slot, Takes
from stillroom.core.studies import StatisticsStudy
from stillroom.core.viewed import Field
from stillroom.explore.arranging import Fields
from stillroom.queries.parsing import parse_expression
from stillroom.queries.printing import text_of

if TYPE_CHECKING:
    from stillroom.workspace import Workspace

MOST_LEVELS = 200
"""An option does not list those of a variable that has more."""


@dataclass(frozen=True)
class Offered:
    """A variable."""

    line: str
    name: str
    label: str = ""
    kind: str = "category"
    """It names the icon: "number", "scale", "category" or "date"."""
    is_category: bool = False
    suits: frozenset[Takes] = frozenset()

    @property
    def symbol(self) -> str:
        return f"field-{self.kind}"


@dataclass
class Offer:
    """It holds until the tables or their meaning change."""

    table: str = ""
    fields: Fields = field(default_factory=Fields)
    """As Explore has them, for the list and for filters."""
    listed: dict[str, Offered] = field(default_factory=dict)
    weight: str = ""
    """The name of the catalogue's."""
    others: dict[str, Offered] = field(default_factory=dict)
    """Formulas, which came from the chat or from a tile."""
    levels: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """By a variable's line, and the condition on the rows."""
    titles: dict[str, str] = field(default_factory=dict)
    """Of conditions."""

    def variable(self, line: str) -> Offered:
        """One that the table has lost suits nothing."""
        return self.listed.get(line) or self.others.get(line) or Offered(line, line)

    def columns(self) -> list[Field]:
        return [each for each in self.fields.listed if each.line in self.listed]


def offer_of(workspace: Workspace, table: str) -> Offer:
    statistics = workspace.statistics
    catalogue = workspace.catalogues.current()
    fields = Fields(table, workspace.views.fields(table))
    suited = {takes: {each.line for each in statistics.fields(table, Slot("", "", takes))} for takes in get_args(Takes)}
    listed = {}
    for each in statistics.fields(table):
        suits = frozenset(takes for takes, lines in suited.items() if each.line in lines)
        explored = fields.behind(each.line)
        column = catalogue.table(explored.table).column(explored.title) if explored else None
        if explored and explored.kind == "date":
            kind = "date"
        elif "numbers" not in suits or (column and column.role == "flag"):
            kind = "category"
        else:
            kind = "scale" if each.is_category else "number"
        listed[each.line] = Offered(each.line, each.name, each.label, kind, each.is_category, suits)
    return Offer(table, fields, listed, catalogue.table(table).weight)


def conditions_in(study: StatisticsStudy) -> list[str]:
    return [text_of(part, study.table) for part in conjuncts(parse_expression(study.where))] if study.where else []


def look_into(workspace: Workspace, offer: Offer, form: Form, study: StatisticsStudy) -> None:
    """Add what the form needs to show the study. What cannot be found is left for the run to explain."""
    statistics = workspace.statistics
    for line in (line for lines in study.variables.values() for line in lines):
        if line not in offer.listed and line not in offer.others:
            with suppress(BadInput):
                found = statistics.field(study.table, line)
                kind = "category" if found.is_category else "number"
                suits = frozenset(takes for takes in get_args(Takes) if found.has_numbers or takes != "numbers")
                offer.others[line] = Offered(line, found.name, found.label, kind, found.is_category, suits)
    for condition in conditions_in(study):
        if condition not in offer.titles:
            with suppress(BadInput):
                offer.titles[condition] = workspace.views.title_of(study.table, condition)
    slots = {slot for each in form.settings if each.kind in ("level", "levels", "references") for slot in each.of}
    for line in (line for slot in slots for line in study.variables.get(slot, [])):
        if (line, study.where) not in offer.levels and "categories" in offer.variable(line).suits:
            with suppress(BadInput):
                levels = statistics.levels(study.table, line, study.where)
                offer.levels[line, study.where] = levels if len(levels) <= MOST_LEVELS else []
