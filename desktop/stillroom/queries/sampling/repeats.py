"""A row of a linked table stands in each row that refers to it. Repeated, it would pass for more evidence."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.catalogue import Catalogue, Link
from stillroom.core.errors import BadInput
from stillroom.core.query import Expression, Name, walk
from stillroom.core.statistics import Slot
from stillroom.core.wording import named, quoted
from stillroom.queries.links import tables_above, ways_from
from stillroom.queries.sampling.fields import field_of

OUTCOMES = ("outcome", "time", "event")
"""The slots for what is studied. An analysis with none of them studies its "columns"."""


def repeating_link(slots: dict[Slot, list[Expression]], table: str, catalogue: Catalogue) -> Link | None:
    """The link to a table whose rows can repeat in this one, if some figure would be of that table's columns alone."""
    if outcomes := [node for slot, nodes in slots.items() if slot.name in OUTCOMES for node in nodes]:
        studied, in_one_figure = outcomes, len(outcomes)
    else:
        columns = next(slot for slot in slots if slot.name == "columns")
        studied, in_one_figure = slots[columns], columns.fewest  # One for a mean, and two for a correlation.
    for owner in reversed(tables_above(catalogue, table)):
        links = [hop.link for hop in ways_from(catalogue, table).get(owner, []) if not hop.link.is_one_to_one]
        if links and sum(_belongs_to(node, owner, catalogue) for node in studied) >= in_one_figure:
            return links[-1]
    return None


def each_once(
    rows: pa.Table, link: Link, nodes: list[Expression], table: str, catalogue: Catalogue
) -> tuple[pa.Table, list[str]]:
    """The last column is the linked table's key, and goes. There is a note if any row does."""
    keys, rows = rows.columns[-1], rows.remove_column(rows.num_columns - 1)
    distinct = pc.unique(keys).drop_null()
    if len(distinct) == len(keys) - keys.null_count:
        return rows, []
    parent = quoted(link.parent)
    if others := [node for node in nodes if not _belongs_to(node, link.parent, catalogue)]:
        varying = named(field_of(node, table, catalogue).name for node in others)
        repeated = named(field_of(node, table, catalogue).name for node in nodes if node not in others)
        raise BadInput(
            f"The rows of {parent} repeat in {quoted(table)}, so {repeated} would count many times. "
            f"Choose the table {parent}, and leave out {varying} or give it one value for each row there."
        )
    firsts = np.sort(pc.index_in(distinct, keys.combine_chunks()).to_numpy())
    return rows.take(firsts), [f"Each row of {parent} counts once, however many rows of {quoted(table)} refer to it."]


def _belongs_to(node: Expression, table: str, catalogue: Catalogue) -> bool:
    tables = {part.table for part in walk(node) if isinstance(part, Name)}
    return bool(tables) and tables <= set(tables_above(catalogue, table))
