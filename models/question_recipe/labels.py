"""From an example's plan to the choice that the network should make at each node."""

from contextlib import suppress

import numpy as np

from generate import Example
from stillroom.core.errors import BadInput
from stillroom.questions.graph import USES, Graph, build_graph
from stillroom.questions.plans import Condition, Term
from stillroom.questions.roles import COLUMN, FEW, HEADS, OF_THE_WHOLE, Roles, choices_made, condition_of
from stillroom.questions.words import key_of

ALL_HEADS = [*HEADS, COLUMN]
IGNORED = -1


class Unaligned(Exception):
    """A value was not found in the question, or a column was not among those kept."""


def roles_of(graph: Graph, example: Example) -> Roles:
    if not (plan := example.plan):
        return {(0, "kind"): "lacking" if example.loose else "beyond"}
    nodes = {each.place: node for node, each in enumerate(graph.fields, graph.first_field)}
    roles: Roles = {(0, name): getattr(plan, name) for name in OF_THE_WHOLE if name not in ("operator", "limit")}
    free = dict(enumerate(graph.mentions, graph.first_mention))

    def node_of(term: Term) -> int:
        if term.place not in nodes or (term.other and term.other not in nodes):
            raise Unaligned
        if term.other:
            roles.update(
                {
                    (0, "operator"): term.operator,
                    (nodes[term.place], "operand"): "left",
                    (nodes[term.other], "operand"): "right",
                }
            )
        return nodes[term.place]

    for term in plan.terms:
        if term.part and (term in (*plan.group, plan.panel, plan.order, *plan.select) or term.part == "length"):
            roles[node_of(term), "part"] = term.part
    is_keyed = plan.kind == "statistic" or plan.mark in ("point", "histogram", "box")
    roles |= {(node_of(term), f"select {term.function}"): True for term in plan.select + plan.group * (not is_keyed)}
    roles |= {(node_of(term), "group"): "group" for term in plan.group * is_keyed}
    roles |= {(node_of(plan.panel), "group"): "panel"} if plan.panel else {}
    roles |= {(node_of(plan.order), "order"): plan.order.function} if plan.order else {}
    for table, match in [
        *((table, "needed") for table in plan.through),
        *[(plan.absent, "absent")] * bool(plan.absent),
    ]:
        roles[node_of(Term(table=table)), "match"] = match
    for use in USES:
        for condition in getattr(plan, use):
            node = node_of(condition.term)
            if condition.values:
                place = _mention_for(condition, free, graph)
                del free[place]
                roles |= {
                    (place, "use"): use,
                    (place, COLUMN): graph.fields[node - graph.first_field],
                    (place, "test"): condition.test,
                    (place, "function"): condition.term.function,
                }
                continue
            against = condition.against
            if against and not against.function:
                roles[node_of(against), "operand"] = "right"
            roles |= {
                (node, "flag"): f"{condition.test} {against.function or 'other'}" if against else condition.test,
                (node, "flag use"): use,
            }
    for use, number in (
        ("threshold", plan.threshold),
        ("nth", plan.skip and plan.skip + 1),
        ("limit", not plan.skip and plan.limit),
    ):
        places = [
            place for place, mention in free.items() if number and mention.kind == "number" and mention.number == number
        ]
        if places and (use != "limit" or number > 1):
            roles |= {(place, "use"): use for place in (places if use == "threshold" else places[:1])}
        elif number and use == "limit" and number not in (1, FEW):
            if not graph.earlier or graph.earlier.limit != number:
                raise Unaligned
            roles[0, "limit"] = "as before"
    roles.setdefault((0, "limit"), plan.limit and (1 if plan.limit == 1 else FEW))
    return roles


def _mention_for(condition: Condition, free: dict, graph: Graph) -> int:
    each = graph.schema.fields[condition.term.place]

    def keys(made: Condition) -> set[str]:
        return {key_of(value) if isinstance(value, str) else key_of(f"{value:.15g}") for value in made.values}

    for place, mention in free.items():
        with suppress(BadInput):
            made = (
                mention.carried[1] if mention.carried else condition_of(mention, each, condition.term, condition.test)
            )
            is_same = not mention.carried or (made.term.place, made.test) == (condition.term.place, condition.test)
            if is_same and keys(made) & keys(condition):
                return place
    raise Unaligned


def encoded(example: Example, vocabulary: dict[str, int]) -> dict[str, np.ndarray] | None:
    graph = build_graph(example.question, example.schema, example.earlier)
    try:
        roles = roles_of(graph, example)
        arrays = graph.arrays(vocabulary)
        labels = np.full((len(arrays["traits"]), len(ALL_HEADS)), IGNORED, np.int16)
        for node, head in choices_made(graph, roles):
            role = roles.get((node, head), head != COLUMN and HEADS[head][0])
            labels[node, ALL_HEADS.index(head)] = (
                graph.first_field + graph.fields.index(role) if head == COLUMN else HEADS[head].index(role)
            )
    except (Unaligned, ValueError):
        return None
    if example.plan or example.loose:
        labels[1 : graph.first_mention, ALL_HEADS.index("loose")] = [
            word.lower in example.loose for word in graph.words
        ]
    small = {"traits": np.int16, "spellings": np.int16, "meanings": np.float16, "edges": np.int8}
    return {name: arrays[name].astype(kind) for name, kind in small.items()} | {
        "labels": labels,
        "first_field": graph.first_field,
    }
