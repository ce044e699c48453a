"""Guessing which column of one table refers to the rows of another."""

from stillroom.core.catalogue import Link, TableMeaning
from stillroom.queries.inferring.evidence import Evidence


def guess_links(tables: list[TableMeaning], evidence: dict[str, Evidence]) -> list[Link]:
    links = []
    for parent in tables:
        key = parent.columns[0]
        for child in tables:
            if child is not parent and child.column(key.name) and evidence[parent.name].is_unique(key.name):
                links.append(Link(child=child.name, column=key.name, parent=parent.name, key=key.name))
    return links
