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
    """The link to the table that all of what is studied belongs to, if that table's rows can repeat in this one."""
    outcomes = [node for slot, nodes in slots.items() if slot.name in OUTCOMES for node in nodes]
    studied = outcomes or [node for slot, nodes in slots.items() if slot.name == "columns" for node in nodes]
    for owner in reversed(tables_above(catalogue, table)):
        if all(_belongs_to(node, owner, catalogue) for node in studied):
            links = [hop.link for hop in ways_from(catalogue, table)[owner] if not hop.link.is_one_to_one]
            return links[-1] if links else None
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
        raise BadInput(
            f"What is studied belongs to {parent}, whose rows repeat in {quoted(table)}, so each would count many "
            f"times. Choose the table {parent}, and leave out {varying} or give it one value for each row there."
        )
    firsts = np.sort(pc.index_in(distinct, keys.combine_chunks()).to_numpy())
    return rows.take(firsts), [f"Each row of {parent} counts once, however many rows of {quoted(table)} refer to it."]


def _belongs_to(node: Expression, table: str, catalogue: Catalogue) -> bool:
    tables = {part.table for part in walk(node) if isinstance(part, Name)}
    return bool(tables) and tables <= set(tables_above(catalogue, table))
