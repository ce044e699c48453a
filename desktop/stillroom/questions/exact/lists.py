"""A list of figures, as in "bookings, total raised and average rating per hotel". None of its items is passed over."""

from itertools import pairwise

from stillroom.core.query import Summary
from stillroom.questions.exact.draft import Clause, Draft
from stillroom.questions.exact.knowing import count_of, is_a_quantity
from stillroom.questions.exact.meanings import THE_AMOUNT, Figure, Rank, Unreadable
from stillroom.questions.exact.parts import Parts, speaks_of_money
from stillroom.questions.spans.vocabulary import vocabulary

SEPARATORS = (",", "and", "&")
ENDS = (":", ".", "?", ";", "(", ")")


def total_what_is_listed(draft: Draft, found: Parts) -> None:
    """ "Total raised" among other figures is that of the main amount."""
    for item in _items_without_a_figure(draft, found):
        totals = [each for each in draft.operations("summary") if each.start in item and each.end < item.stop]
        if len(totals) == 1 and totals[0].value.unit == "sum" and draft.words(totals[0]) == ["total"]:
            if not speaks_of_money(draft):
                raise Unreadable
            draft.take(*totals)
            found.figure_clauses.append(Clause(Figure(Summary("sum", THE_AMOUNT)), totals[0].start, item.stop))


def count_what_is_listed(draft: Draft, found: Parts) -> None:
    """A thing in the list is counted. An item with nothing to show, such as a lone "sent", is not understood."""
    for item in _items_without_a_figure(draft, found) if found.keys and not draft.all(Rank) else ():
        things = [each for each in found.subjects if each.start in item and draft.is_plural(each)]
        things = [each for each in things if set(each.value.noun.columns).isdisjoint(found.keys)]
        for clause in things[-1:]:
            found.subjects.remove(clause)
            found.figure_clauses.append(Clause(Figure(count_of(clause.value.noun)), clause.start, item.stop))
        words = [word for word in draft.question.words(item.start, item.stop) if word not in vocabulary().glue]
        is_a_lone_verb = len(words) == 1 and ("talk", "verbs") in vocabulary().phrases.get((words[0],), [])
        if is_a_lone_verb and not any(each.start in item for each in (*draft.clauses, *found.mentions)):
            raise Unreadable
    found.figure_clauses.sort(key=lambda clause: clause.start)


def _items_without_a_figure(draft: Draft, found: Parts) -> list[range]:
    """The runs between commas that hold no figure, and yet are joined to one that starts or ends beside them."""
    tokens = draft.question.tokens
    numbers = [each for each in found.mentions if is_a_quantity(each.value.expression, draft.catalogue)]
    figures = [*found.figure_clauses, *numbers]
    cuts = [-1, *(place for place, token in enumerate(tokens) if token.word in SEPARATORS + ENDS), len(tokens)]
    items = []
    for before, after in pairwise(cuts):
        item = range(before + 1, after)
        goes_on = after < len(tokens) and tokens[after].word in SEPARATORS
        is_before_one = goes_on and any(each.start in (after + 1, after + 2) for each in figures)
        is_after_one = before >= 0 and tokens[before].word in SEPARATORS and any(each.end == before for each in figures)
        has_one = any(each.start < item.stop and item.start < each.end for each in figures)
        if item and (is_before_one or is_after_one) and not has_one:
            items.append(item)
    return items
