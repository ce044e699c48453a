"""The order of an answer."""

from dataclasses import replace

from stillroom.core.query import Expression, Query, Sort
from stillroom.questions.exact import parts
from stillroom.questions.exact.draft import Draft
from stillroom.questions.exact.knowing import is_a_quantity, is_unwanted
from stillroom.questions.exact.meanings import (
    Figure,
    Mention,
    Order,
    Unreadable,
)


def in_order(draft: Draft, query: Query) -> Query:
    for clause in draft.all(Order):
        draft.take(clause)
        order: Order = clause.value
        if query.ranking:
            if order.descending not in (None, query.ranking.highest) or order.is_alphabetical:
                raise Unreadable
            if order.target and _sorted_by(draft, query, order) != query.ranking.by:
                raise Unreadable
            continue
        if query.sort and order.target is None and order.descending is not None:
            query = replace(query, sort=(replace(query.sort[-1], descending=order.descending),))
            continue
        by = _sorted_by(draft, query, order)
        is_a_figure = query.kind == "show" and by not in query.by
        descending = is_a_figure if order.descending is None else order.descending
        if {"best", "worst"}.intersection(draft.words(clause)) and is_unwanted(by):
            descending = not descending
        query = replace(query, sort=(*query.sort, Sort(by, descending)))
    return query


def _sorted_by(draft: Draft, query: Query, order: Order) -> Expression:
    target = order.target
    shown = [item.expression for item in query.items]
    if target is None:
        if order.is_alphabetical and (query.by or shown):
            return (query.by or shown)[0]
        numbers = (
            shown if query.kind == "show" else [each for each in shown if is_a_quantity(each, draft.catalogue)] or shown
        )
        if not numbers or (len(numbers) > 1 and query.kind == "list"):
            raise Unreadable
        return numbers[0]
    if query.kind == "list":
        if not isinstance(target, Mention):
            raise Unreadable
        return target.expression
    if not isinstance(target, Figure) and (keys := draft.keys_of(target))[0] in query.by:
        return keys[0]
    same_column = [
        each for each in shown if isinstance(target, Mention) and getattr(each, "of", None) == target.expression
    ]
    return same_column[0] if same_column else parts.figure_of(target, draft)
