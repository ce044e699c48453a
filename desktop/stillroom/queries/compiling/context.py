"""What the parts of one query's SQL share: the tables that its expressions need, and the names that are taken."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Expression, Has, Name, Rows, Summary, Window, children
from stillroom.core.wording import named, unused_name
from stillroom.queries.kinds import is_a_time
from stillroom.queries.links import Hop, finest_of, hops_to
from stillroom.queries.parsing import WrongLine
from stillroom.queries.resolving import resolve_line
from stillroom.queries.sql import Sql


@dataclass(frozen=True)
class Grouping:
    """Which rows to take, and what to group them by."""

    keys: tuple[Expression, ...] = ()
    where: Expression | None = None
    merged: tuple[Expression, ...] = ()
    """Keys whose groups are taken together, for a total. A row that is in none of them is left out."""
    keeps_blanks: bool = False
    """Even a row with no date has a group."""


@dataclass
class Context:
    catalogue: Catalogue
    table: str
    table_of_groups: Callable[[Context, Grouping, list[Expression], Expression | None], Sql]
    """A query within the query. It is handed in, as groups are made of rows and a row may look up a group."""
    read: list[tuple[str, str]] = field(default_factory=list)
    names: list[str] = field(default_factory=list)

    def new_name(self, wanted: str) -> str:
        name = unused_name(wanted, [*self.names, *(table.name for table in self.catalogue.tables)])
        self.names.append(name)
        return name

    def tables_of(self, *nodes: Expression | None) -> list[str]:
        """Those that a row has to be joined with, to have these values."""
        tables = []
        for node in nodes:
            if isinstance(node, Name | Rows):
                tables.append(node.table)
            elif isinstance(node, Has):
                tables.append(self.table)
            elif isinstance(node, Summary):
                tables += self.tables_of(*node.within)
            elif node is not None:
                tables += self.tables_of(*children(node))
        return tables

    def repeating_hops(self, table: str, *nodes: Expression | None) -> list[Hop]:
        """The joins to tables of many matches that a row of `table` needs, to have these values."""
        hops = []
        for node in nodes:
            hops += hops_to(self.catalogue, table, self.tables_of(node), getattr(node, "at", -1))
        return [hop for hop in dict.fromkeys(hops) if hop.repeats]

    def grain_of(self, summary: Summary) -> str:
        """The table whose rows it counts once each."""
        tables = self.tables_of(summary.of, summary.using) or self.tables_of(summary.only) or [self.table]
        tables = list(dict.fromkeys(tables))
        if not (finest := finest_of(self.catalogue, tables)):
            problem = f"No table has one row of each of {named(tables)}, so they cannot meet in one summary."
            raise WrongLine(problem, summary.at)
        return finest

    def grains_of(self, summary: Summary) -> list[str]:
        """With `per`, those of the figures inside it."""
        if not summary.per:
            return [self.grain_of(summary)]
        inner = [part for part in figures_in([summary.of, summary.having], summary.per) if isinstance(part, Summary)]
        return list(dict.fromkeys(grain for part in inner for grain in self.grains_of(part))) or [self.table]

    def main_date(self, table: str) -> Expression | None:
        line = self.catalogue.table(table).main_date
        return resolve_line(line, self.catalogue, table) if line else None

    def is_a_time(self, key: Expression) -> bool:
        return is_a_time(key, self.catalogue)


def figures_in(nodes: list[Expression | None], keys: tuple[Expression, ...]) -> Iterator[Summary | Window]:
    """The windows and summaries that a group's values are made of."""
    for node in nodes:
        if node in keys:
            continue
        if isinstance(node, Summary | Window):
            yield node
        if isinstance(node, Window):
            yield from figures_in([node.of], keys)
        elif isinstance(node, Call):
            yield from figures_in(list(node.arguments), keys)


def is_items(node: Expression) -> bool:
    return isinstance(node, Call) and node.function == "items"


def reads_only(node: Expression, allowed: Expression) -> bool:
    """Whether it needs nothing of a row but that."""
    if node == allowed:
        return True
    return not isinstance(node, Name | Summary | Has) and all(reads_only(child, allowed) for child in children(node))
