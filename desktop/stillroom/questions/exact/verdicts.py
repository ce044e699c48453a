"""Questions that are answered by yes or no."""

from dataclasses import replace

from stillroom.core.query import Call, Expression, Item, Query, Rows, Summary, Value, Window, all_of, call
from stillroom.questions.exact import comparing, filtering, ranking
from stillroom.questions.exact.draft import Clause, Draft, tables_in
from stillroom.questions.exact.knowing import is_a_quantity
from stillroom.questions.exact.meanings import Condition, GroupCondition, Rank, Unreadable
from stillroom.questions.exact.parts import Parts

SIGNS = ("<", ">", "<=", ">=")


def yes_or_no(draft: Draft, found: Parts) -> Query:
    if found.keys:
        raise Unreadable
    if draft.all(Rank):
        return _of_an_extreme(draft, found) or _of_the_top_one(draft, found)
    if draft.takes("majority"):
        return _of_the_rows(draft, found, needs_all=False)
    if {"all", "every", "everyone", "everybody"}.intersection(draft.words()[:2]):
        return _of_the_rows(draft, found, needs_all=True)
    return _of_a_row_or_a_figure(draft, found)


def _of_a_row_or_a_figure(draft: Draft, found: Parts) -> Query:
    """Whether there is such a row, or whether a figure passes a test."""
    tests = [clause.value.test for clause in draft.all(GroupCondition)]
    is_of_a_row = bool(found.subjects) or draft.says("any", "ever", "anyone", "anybody")
    is_of_a_row |= draft.says("there") and not tests
    is_of_things = any(clause.value.noun.key for clause in found.subjects) and filtering.lifted(replace(draft), None)
    if is_of_a_row and (tests or is_of_things):
        found.about = draft.noun(found.subjects.pop(0).value.noun) if found.subjects else None
        if not found.about or not draft.says("any", "there", "a", "an"):
            raise Unreadable
        found.keys = [draft.key_of(found.about)]
        where, having = filtering.split_conditions(draft, found, lifts=True)
        return Query("any", table=draft.table, by=tuple(found.keys), where=where, having=having)
    draft.take(*draft.all(GroupCondition))
    tests += [] if is_of_a_row else filtering.lifted(draft, None)
    if found.figures or found.mentions or draft.says("only") or comparing.has_sides(draft):
        raise Unreadable
    if draft.says("all", "every") and not tests:
        raise Unreadable
    has_alternatives = any(getattr(each.value.test, "function", "") in ("or", "in") for each in draft.all(Condition))
    if draft.says("or") and not has_alternatives:
        raise Unreadable
    where = filtering.plain_where(draft, found)
    if tests:
        return Query("show", (Item(all_of(*tests) or tests[0]),), draft.table, where=where)
    if where is None:
        raise Unreadable
    return Query("any", table=draft.table, where=where)


def _what_is_claimed(draft: Draft) -> Clause:
    """The condition that ends the question. The others say which rows it is claimed of."""
    apart = [clause for clause in draft.all(Condition) if clause.owner is None]
    if not apart or draft.all(GroupCondition) or draft.says("or", "and"):
        raise Unreadable
    draft.take(apart[-1])
    return apart[-1]


def _of_the_rows(draft: Draft, found: Parts, needs_all: bool) -> Query:
    """ "Are all orders from Leeds late?" and "Are most of them?"."""
    claim = _what_is_claimed(draft).value.test
    is_of_things = any(clause.value.noun.key for clause in found.subjects)
    if found.figures or found.mentions or is_of_things or not set(tables_in(claim)) <= {draft.table}:
        raise Unreadable
    if needs_all:
        verdict = call("=", Summary("count", Rows(draft.table), only=call("not", claim)), 0)
    else:
        verdict = call(">", Summary("share", claim), 0.5)
    return Query("show", (Item(verdict),), draft.table, where=filtering.plain_where(draft, found))


def _of_an_extreme(draft: Draft, found: Parts) -> Query | None:
    """ "Is the highest price over 100?"."""
    ranks = draft.all(Rank)
    rank = ranks[0].value
    following = [clause for clause in draft.all(Condition) if clause.start == ranks[0].end]
    test = following[0].value.test if following else None
    if len(ranks) > 1 or rank != Rank(rank.highest) or not isinstance(test, Call) or test.function not in SIGNS:
        return None
    node, bound = test.arguments
    if not is_a_quantity(node, draft.catalogue) or not isinstance(bound, Value) or found.figures or found.mentions:
        return None
    draft.take(*ranks, following[0])
    verdict = call(test.function, Summary("max" if rank.highest else "min", node), bound)
    return Query("show", (Item(verdict),), draft.table, where=filtering.plain_where(draft, found))


def _of_the_top_one(draft: Draft, found: Parts) -> Query:
    """ "Is the oldest member on Plus?" and "Is Leeds the branch with the most sales?". Any of a tie will do."""
    if draft.says("there", "any"):
        raise Unreadable  # "Is there one in the top 5" is not about the top one.
    opening = [clause for clause in draft.all(Condition) if clause.start == 1 and clause.owner is None]
    claimed = opening[0] if opening else _what_is_claimed(draft)
    draft.take(claimed)
    claim = claimed.value.test
    query = ranking.ranked(draft, found)
    top = query.ranking
    if not top or top.count != 1 or top.skip or top.per or top.by is None or query.having is not None:
        raise Unreadable
    if query.kind == "list" and not draft.may_mean_one_row:
        extreme = Summary("max" if top.highest else "min", top.by, only=query.where)
        return Query("any", table=query.table, where=all_of(query.where, claim, call("=", top.by, extreme)))
    if not isinstance(claim, Call) or claim.function != "=" or claim.arguments[0] not in query.by:
        raise Unreadable
    figure: Expression = top.by if top.highest else call("-", 0, top.by)
    where = all_of(query.where, call("present", claim.arguments[0]))
    having = all_of(claim, call("=", Window("rank", figure), 1))
    draft.may_mean_one_row = None
    return Query("any", table=query.table, by=query.by, where=where, having=having)
