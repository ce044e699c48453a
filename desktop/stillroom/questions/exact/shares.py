"""Percentages: of the rows that meet a condition, or of the total for each group."""

from dataclasses import replace

from stillroom.core.query import Expression, Item, Query, Rows, Summary, Window, all_of, call
from stillroom.questions.exact import filtering, parts
from stillroom.questions.exact.draft import Clause, Draft, as_a_figure, narrowed
from stillroom.questions.exact.knowing import adds_up, count_of, is_a_quantity
from stillroom.questions.exact.meanings import THE_AMOUNT, THE_ROWS, Condition, Figure, GroupCondition, Unreadable
from stillroom.questions.exact.parts import Parts
from stillroom.questions.spans.vocabulary import cue

MAIN_VERBS = cue("main_verbs")
RELATIVE = {"who", "that", "which", "where"}


def has_a_part(draft: Draft) -> bool:
    if draft.operations("growth", "change", "yoy", "difference"):
        return False
    return bool(draft.all(GroupCondition)) or bool(_part(draft))


def _part(draft: Draft) -> list[Clause]:
    """The conditions that pick the part. The others say what it is a part of."""
    share = draft.operations("share")[0]
    said = [each for each in draft.all(Condition) if each.start < each.end]  # Not those that leave out blanks.
    conditions = [each for each in said if each.start >= share.end or each.end == share.start]
    if not conditions and draft.question.words(0, share.start)[-2:] == ["as", "a"] and draft.words()[2:3] == ["of"]:
        conditions = draft.all(Condition)  # "How much of it came from…, as a percentage?"
    if owners := [each for each in draft.all(Condition) if draft.question.words(each.end, share.start) == ["s"]]:
        return owners  # "Leeds's share of…"
    if any(draft.question.words(max(c.start - 1, 0), c.start) in (["among"], ["amongst"]) for c in conditions):
        conditions = [
            c
            for c in conditions
            if not draft.says("among", "amongst")
            or c.start < draft.words().index("among" if draft.says("among") else "amongst")
        ]
    values = [each for each in conditions if not each.value.times]
    if not values:
        words = draft.words()
        after_a_verb = [each for each in conditions if MAIN_VERBS & set(words[share.end : each.start])]
        return after_a_verb[-1:]
    standing_apart = [each for each in values if each.owner is None]
    values = standing_apart or values
    if len(values) == 1:
        return values
    words = draft.words()
    verbs = [n for n in range(share.end, len(words)) if words[n] in MAIN_VERBS and words[n - 1] not in RELATIVE]
    after = [each for each in values if verbs and each.start >= verbs[0]]
    if after:
        return after
    raise Unreadable


def share_of_a_part(draft: Draft, found: Parts) -> Query:
    catalogue = draft.catalogue
    on_groups = draft.all(GroupCondition)
    part = [] if on_groups else _part(draft)
    draft.take(*part)
    draft.takes("share", "of_total")
    has_an_amount = found.figures or any(is_a_quantity(each.value.expression, catalogue) for each in found.mentions)
    amounts = [*found.figure_clauses, *found.mentions]
    if has_an_amount and any(
        each.end < other.start for each in found.subjects[:1] for other in amounts[:1] if draft.is_plural(each)
    ):
        raise Unreadable  # "What share of customers are in arrears" is no share of the arrears.
    if not has_an_amount and draft.says(*cue("of_money")):
        if not parts.speaks_of_money(draft) or found.subjects:
            raise Unreadable
        found.figure_clauses = [Clause(Figure(as_a_figure(THE_AMOUNT, draft)), 0, 1)]
    elif not has_an_amount and not found.subjects:
        found.subjects.append(Clause(parts.Subject(THE_ROWS), 0, 1))
    parts.make_figures(draft, found)
    if len(found.figures) != 1 or not adds_up(found.figures[0], catalogue):
        raise Unreadable
    whole = found.figures[0]
    test = all_of(*(clause.value.test for clause in part))
    if on_groups:
        if not found.about or len(on_groups) > 1 or draft.all(Condition):
            raise Unreadable
        draft.take(*on_groups)
        key = draft.key_of(draft.noun(found.about))
        share: Expression = call("/", Summary("count", per=(key,), having=on_groups[0].value.test), whole)
    elif found.about and found.about.key and any(getattr(each.value.test, "function", "") == "not" for each in part):
        raise Unreadable
    else:
        share = _share(whole, test, draft)
    found.figures = [share]
    found.about = None
    where, having = filtering.split_conditions(draft, found)
    return Query("show", (Item(share),), draft.table, tuple(found.keys), where, having)


def _share(whole: Expression, test: Expression | None, draft: Draft) -> Expression:
    is_of_the_rows = whole in (count_of(THE_ROWS), Summary("count", Rows(draft.table)))
    if is_of_the_rows and set(parts.tables_in(test)) <= {draft.table}:
        return Summary("share", test)
    return call("/", narrowed(whole, test), whole)


def as_shares(draft: Draft, query: Query, found: Parts) -> Query:
    """Each group's figure as a part of the total, or of its own outer group's."""
    if not draft.operations("share", "of_total") or draft.operations("growth", "change", "yoy", "difference", "mom"):
        return query
    if (
        query.kind != "show"
        or not query.by
        or not all(adds_up(item.expression, draft.catalogue) for item in query.items)
    ):
        raise Unreadable
    asked = draft.operations("share")
    if (
        asked
        and {"we", "they"}.intersection(draft.words()[asked[0].end :])
        and found.each_keys
        and draft.words()[0] == "for"
    ):
        raise Unreadable  # "For each payer, what share of the charges do we collect?" is no share of the total.
    draft.takes("share", "of_total", "distribution")
    within = tuple(key for key in query.by if key in found.each_keys) if len(query.by) > 1 else ()
    if len(query.by) > 1 and len(within) in (0, len(query.by)):
        raise Unreadable  # It could be of the whole, or of either group.
    shares = tuple(Item(Window("percent_of_total", item.expression, within=within)) for item in query.items)
    return replace(query, items=(*shares, *query.items))


def of_the_top(draft: Draft, query: Query) -> Query:
    """ "What share of sales comes from the top 10 customers?" is one figure for them all."""
    asked = draft.operations("share")
    ranking = query.ranking
    if not asked or asked[0].end > draft.rank_at or not ranking or ranking.count == 1:
        return query
    between = draft.question.words(asked[0].end, draft.rank_at)
    if draft.says("each") or not {"from", "do", "does", "did", "to", "by"}.intersection(between):
        return query
    whole = ranking.by
    is_plain = query.kind == "show" and len(query.items) == 1 and not (ranking.per or ranking.skip or query.having)
    if not is_plain or whole is None or not ranking.highest or not adds_up(whole, draft.catalogue):
        raise Unreadable
    draft.takes("share", "of_total")
    top = Summary("sum", whole, per=query.by, having=call("<=", Window("rank", whole), ranking.count))
    return Query(
        "show", (Item(call("/", top, whole), f"share of the top {ranking.count}"),), query.table, where=query.where
    )


def more_likely(draft: Draft, found: Parts) -> Query:
    """ "Are remote staff more likely to leave than the rest?" sets one rate against the other."""
    likely = draft.operations("likely")[0]
    conditions = draft.all(Condition)
    than = next(iter(draft.operations("than")), None)
    group = [each for each in conditions if each.end <= likely.start]
    if len(group) == 2 and group[-1].end == likely.start:  # "Do they churn less?"
        group.pop()
    others = [each for each in conditions if than and each.start >= than.end]
    outcome = [each for each in conditions if each not in (*group, *others)]
    if not draft.asks_yes_or_no or found.figures or found.mentions or found.keys or bool(than) != bool(others):
        raise Unreadable
    if len(group) != 1 or len(outcome) != 1 or len(others) > 1 or any(each.value.noun.key for each in found.subjects):
        raise Unreadable
    draft.take(likely, *conditions)
    draft.takes("than", "than_the_rest")
    sides = [group[0].value.test, others[0].value.test if others else call("not", group[0].value.test)]
    first, second = (Summary("share", outcome[0].value.test, only=side) for side in sides)
    return Query("show", (Item(call(likely.value.unit, first, second)),), draft.table)
