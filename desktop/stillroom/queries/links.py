"""The ways from one table to another."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from stillroom.core.catalogue import Catalogue, Link
from stillroom.core.query import Name, Rows, Summary, walk
from stillroom.core.wording import quoted
from stillroom.queries.parsing import WrongLine


@dataclass(frozen=True)
class Hop:
    link: Link
    to: str

    @property
    def repeats(self) -> bool:
        """One row may have several matches."""
        return self.to == self.link.child and not self.link.is_one_to_one


def ways_from(catalogue: Catalogue, table: str) -> Mapping[str, list[Hop]]:
    """To each table that can be reached: by as few hops that repeat rows as can be, and then by the fewest hops."""
    return _ways(tuple(catalogue.links), table)


@lru_cache(512)
def _ways(links: tuple[Link, ...], table: str) -> Mapping[str, list[Hop]]:
    """They are kept, as reading one question asks for them hundreds of times."""
    ways: dict[str, list[Hop]] = {table: []}
    while True:
        onward = [
            [*ways[here], Hop(link, there)]
            for link in links
            for here, there in ((link.child, link.parent), (link.parent, link.child))
            if here in ways and there not in ways
        ]
        if not onward:
            return ways
        best = min(onward, key=lambda way: (sum(hop.repeats for hop in way), len(way)))
        ways[best[-1].to] = best


def tables_above(catalogue: Catalogue, table: str) -> list[str]:
    """The table, then those of which each of its rows has at most one row, nearest first."""
    return [name for name, way in ways_from(catalogue, table).items() if not any(hop.repeats for hop in way)]


def hops_to(catalogue: Catalogue, table: str, others: list[str], at: int = -1) -> list[Hop]:
    """The joins that reach all the others, in order. `at` is the place in the line that needs them."""
    if set(others) <= {table}:
        return []
    ways = ways_from(catalogue, table)
    for other in others:
        if other not in ways:
            raise WrongLine(f"{quoted(table)} is not linked with {quoted(other)}. Link them on the Catalogue tab.", at)
    return list(dict.fromkeys(hop for other in others for hop in ways[other]))


def finest_of(catalogue: Catalogue, tables: list[str]) -> str | None:
    """The table whose rows each have one row of all of these: one of them if possible, or one that links them."""
    if len(tables) == 1:
        return tables[0]
    for candidate in (*tables, *(table.name for table in catalogue.tables)):
        if set(tables) <= set(tables_above(catalogue, candidate)):
            return candidate
    return None


def grain_of(summary: Summary, own_table: str, catalogue: Catalogue) -> str:
    """The table whose rows a summary takes."""
    tables = [node.table for node in walk((summary.of, summary.using)) if isinstance(node, Name | Rows)]
    return finest_of(catalogue, list(dict.fromkeys(tables or [own_table]))) or own_table
