"""Questions that ask for a highest or lowest value itself, and not for what has it."""

from stillroom.core.query import Item, Query, Summary
from stillroom.questions.exact import filtering, parts
from stillroom.questions.exact.draft import Clause, Draft, tables_in
from stillroom.questions.exact.knowing import (
    column_in,
    is_a_date,
    is_a_quantity,
    role_of,
)
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    THE_DATE,
    THE_TRAFFIC,
    Figure,
    Mention,
    Target,
    Unreadable,
)
from stillroom.questions.exact.parts import Parts


def is_measurable(target: Target | None, draft: Draft) -> bool:
    if isinstance(target, Mention):
        if (column := column_in(target.expression, draft.catalogue)) and column.is_a_scale:
            return True
        return target.expression in (THE_AMOUNT, THE_TRAFFIC) or is_a_quantity(target.expression, draft.catalogue)
    return isinstance(target, Figure)


def are_extremes(draft: Draft, found: Parts, clauses: list[Clause]) -> bool:
    """ "The highest price" is a figure, where nothing is asked that has it."""
    ranks = [clause.value for clause in clauses]
    named = [each for rank in ranks for each in (rank.by, rank.target) if each]
    labels = [each for each in found.mentions if not is_a_quantity(each.value.expression, draft.catalogue)]
    are_values = all(isinstance(each, Mention) and each.expression not in (THE_AMOUNT, THE_TRAFFIC) for each in named)
    are_values = are_values and all(is_measurable(each, draft) or is_of_time(each, draft) for each in named)
    if not are_values or labels or found.by_figures or any(rank.count or rank.is_a_judgement for rank in ranks):
        return False
    if draft.operations("who", "label", "identifier", "how_many"):
        return False
    is_by_time = all(is_of_time(each, draft) for each in named) and bool(named)
    if draft.operations("when") and not is_by_time:
        return False
    asked_first = [each for each in found.subjects if each.start < clauses[0].start]
    if is_by_time and not draft.operations("when") and not any(isinstance(rank.target, Mention) for rank in ranks):
        return False
    asks_for_others = any(each.start < clauses[0].start for each in found.mentions) and not found.keys
    is_of_periods = any(
        key
        for key in found.keys
        if role_of(key, draft.catalogue) == "period"
        and key not in found.each_keys
        and draft.says("monthly", "daily", "weekly", "quarterly", "yearly", "annual")
    )
    return not (asked_first and not draft.operations("when")) and not asks_for_others and not is_of_periods


def is_of_time(target: Target, draft: Draft) -> bool:
    return isinstance(target, Mention) and (
        is_a_date(target.expression, draft.catalogue) or role_of(target.expression, draft.catalogue) == "year"
    )


def extremes(draft: Draft, found: Parts, clauses: list[Clause]) -> Query:
    shared = [each.value.target.expression for each in clauses if each.value.target]
    shared += [each.value.expression for each in found.mentions]
    shared += [
        figure.of
        for figure in found.figures
        if isinstance(figure, Summary) and figure.function not in ("count", "distinct")
    ]
    for clause in clauses:
        rank = clause.value
        own = rank.target or rank.by
        if own is None and not shared:
            raise Unreadable
        node = own.expression if own else shared[0]
        if rank.target and rank.by and rank.by != rank.target and rank.by != Mention(THE_DATE):
            raise Unreadable
        if rank.by == Mention(THE_DATE) and rank.target and not is_of_time(rank.target, draft):
            raise Unreadable
        found.mentions = [each for each in found.mentions if each.value.expression != node]
        found.figure_clauses.append(
            Clause(Figure(Summary("max" if rank.highest else "min", node)), clause.start, clause.end)
        )
        draft.table = draft.table if found.figures else next(iter(tables_in(node)), draft.table)
    draft.takes("when")
    parts.make_figures(draft, found)
    where, having = filtering.split_conditions(draft, found)
    return Query("show", tuple(map(Item, found.figures)), draft.table, tuple(found.keys), where, having)
