"""A group's figure set against those of all the groups: "clients whose total is above the average client's".

Where `per` names only groups that the line has already, each group holds one smaller group, and its average is its own
figure. Set against another figure, such a summary is therefore taken across those groups.
"""

from collections.abc import Iterator
from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Call, Expression, Name, Query, Summary, Window, children, with_children
from stillroom.queries.kinds import is_a_figure, kind_of

ACROSS = "across"
"""The window that such a summary becomes. It is `within` the groups that `per` does not name."""
OF_THE_GROUP_ITSELF = ("count", "distinct", "sum", "share")
"""These say something of a group that holds one smaller group, such as whether it meets `having`."""
Keys = tuple[Expression, ...]


def taken_across(query: Query, catalogue: Catalogue) -> Query:
    """The resolved query, with each such summary as a window."""
    if query.kind == "list":
        return query
    figures = replace(query, by=(), where=None)
    across = set(_set_against_a_figure(list(children(figures)), query.by, catalogue))
    figures = with_children(figures, lambda node: _rewritten(node, query.by, across, catalogue))
    return replace(figures, by=query.by, where=query.where)


def _rewritten(node: Expression, groups: Keys, across: set[Summary], catalogue: Catalogue) -> Expression:
    if isinstance(node, Summary) and node in across:
        named = {_thing_of(key, catalogue) for key in node.per}
        within = tuple(key for key in groups if _thing_of(key, catalogue) not in named)
        return Window(ACROSS, node, within=within, at=node.at)
    if isinstance(node, Summary) and node.per:
        smaller = tuple(dict.fromkeys((*groups, *node.per)))
        inner = set(_set_against_a_figure([node.of, node.having], smaller, catalogue))
        of, having = (part and _rewritten(part, smaller, inner, catalogue) for part in (node.of, node.having))
        return replace(node, of=of, having=having)
    if isinstance(node, Call | Window) and node not in groups:
        return with_children(node, lambda child: _rewritten(child, groups, across, catalogue))
    return node


def _set_against_a_figure(nodes: list[Expression | None], groups: Keys, catalogue: Catalogue) -> Iterator[Summary]:
    things = {_thing_of(key, catalogue) for key in groups}
    for node in nodes:
        figures = list(_figures_in(node, catalogue)) if node else []
        alone = [
            each
            for each in figures
            if isinstance(each, Summary)
            and each.per
            and each.function not in OF_THE_GROUP_ITSELF
            and kind_of(each, catalogue) == "number"
            and all(_thing_of(key, catalogue) in things for key in each.per)
        ]
        if len(alone) < len(figures):
            yield from alone


def _figures_in(node: Expression, catalogue: Catalogue) -> Iterator[Expression]:
    if isinstance(node, Call):
        for argument in node.arguments:
            yield from _figures_in(argument, catalogue)
    elif isinstance(node, Window):
        yield from _figures_in(node.of, catalogue)
    elif is_a_figure(node, catalogue):
        yield node


def _thing_of(key: Expression, catalogue: Catalogue) -> Expression:
    """A client's name and number make the same groups, for this purpose."""
    if not isinstance(key, Name):
        return key
    things = catalogue.table(key.table).things
    return next((Name(thing.key, key.table) for thing in things if thing.label == key.name), key)
