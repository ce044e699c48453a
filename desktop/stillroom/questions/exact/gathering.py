"""Sorting the clauses of a question into its figures, its groups and the things that it is about."""

from stillroom.queries.links import tables_above
from stillroom.questions.exact.definitions import take_the_term
from stillroom.questions.exact.draft import Clause, Draft, tables_in
from stillroom.questions.exact.elapsed import take_the_time_elapsed
from stillroom.questions.exact.groups import keep_first_dealings, leave_out_what_does_not_apply, take_bands, take_groups
from stillroom.questions.exact.knowing import (
    count_of,
    is_a_quantity,
)
from stillroom.questions.exact.lists import count_what_is_listed, total_what_is_listed
from stillroom.questions.exact.meanings import (
    Bands,
    Condition,
    Figure,
    Groups,
    Mention,
    Rank,
    Subject,
    Unreadable,
)
from stillroom.questions.exact.parts import Parts, figure_of
from stillroom.questions.exact.summaries import (
    count_units,
    doubt_what_is_counted,
    doubt_which_money,
    for_each_period,
    spread_summaries,
)
from stillroom.questions.spans.vocabulary import cue


def gathered(draft: Draft) -> Parts:
    found = Parts()
    take_the_term(draft)
    take_the_time_elapsed(draft)
    _ungroup_whose_share(draft)
    figures = draft.all(Figure)
    found.mentions, found.subjects = draft.all(Mention), draft.all(Subject)
    _choose_the_table(draft, figures, found)
    draft.take(*figures, *found.mentions, *found.subjects)
    found.last_mention = found.mentions[-1] if found.mentions else None
    found.figure_clauses = figures
    _count_what_came_before(draft, found)
    found.about = next((clause.value.counted for clause in figures if clause.value.counted), None)
    count_units(draft, found)
    total_what_is_listed(draft, found)
    spread_summaries(draft, found)
    take_bands(draft, found)
    for clause in draft.all(Groups):
        take_groups(draft, found, clause)
    count_what_is_listed(draft, found)
    _group_what_is_ordered(draft, found)
    for_each_period(draft, found)
    doubt_what_is_counted(draft, found)
    doubt_which_money(draft)
    keep_first_dealings(draft, found)
    leave_out_what_does_not_apply(draft, found)
    found.figures = list(dict.fromkeys(clause.value.expression for clause in found.figure_clauses))
    is_asked_twice = len({clause.value for clause in figures}) < len(figures)
    if is_asked_twice and draft.all(Condition) and draft.says("all", "overall", "everyone"):
        raise Unreadable  # Once of some rows, and once of all.
    return found


def _ungroup_whose_share(draft: Draft) -> None:
    """In "what share of visits are by people who agree", the people make up the part, and are no groups."""
    shares = draft.operations("share")
    conditions = [each for each in draft.all(Condition) if not each.value.times]
    if not shares or not conditions:
        return
    for clause in draft.all(Groups):
        target, *others = clause.value.targets
        is_by_things = clause.value.word == "by" and isinstance(target, Subject) and not others
        is_said_of_them = all(each.start > clause.start for each in conditions)
        has_a_verb = not cue("main_verbs").isdisjoint(draft.question.words(shares[0].end, clause.start))
        has_who = "who" in draft.question.words(clause.start, conditions[0].end)
        if is_by_things and is_said_of_them and (has_a_verb or has_who):
            clause.value = target


def _choose_the_table(draft: Draft, figures: list[Clause], found: Parts) -> None:
    catalogue = draft.catalogue
    of_figures = [table for clause in figures for table in tables_in(clause.value)]
    numbers = [c for c in found.mentions if is_a_quantity(c.value.expression, catalogue)]
    of_the_rest = [table for clause in (*numbers, *found.subjects) for table in tables_in(clause.value)]
    draft.choose_table(*of_figures, *of_the_rest)
    if not draft.can_reach(draft.tables_named()):
        raise Unreadable
    looks_below = not set(draft.tables_named()) <= set(tables_above(catalogue, draft.table))
    draft.is_of_dealings = looks_below or draft.says(*cue("selling"))
    draft.cost += 0.45 * max(len(draft.tables_named()) - 1, 0)
    for mention in found.mentions:  # "The name and budget of departments" are the departments' own.
        owner = next((each for each in found.subjects if each.start > mention.end), None)
        link = draft.question.words(mention.end, owner.start) if owner else []
        if (
            owner
            and owner.value.noun.table
            and {"of", "for"} & set(link[-3:])
            and owner.value.noun.table not in tables_in(mention.value)
        ):
            draft.cost += 0.8
    # A value that several tables hold is likeliest of the thing that was named just before it.
    nouns = [(clause.end, clause.value.counted) for clause in figures if clause.value.counted]
    nouns += [(clause.end, clause.value.noun) for clause in found.subjects]
    for condition in draft.all(Condition):
        earlier = sorted((each for each in nouns if each[0] <= condition.start), key=lambda each: each[0])
        if earlier and earlier[-1][1].table and set(tables_in(condition.value)) - {earlier[-1][1].table}:
            draft.cost += 0.4


def _count_what_came_before(draft: Draft, found: Parts) -> None:
    """ "Of the customers in Leeds, how many…" counts customers."""
    for count in found.figure_clauses:
        earlier = [each for each in found.subjects if each.end <= count.start and draft.is_plural(each)]
        if draft.words(count) == ["how", "many"] and earlier and not draft.all(Groups, Bands):
            found.subjects.remove(earlier[0])
            count.value = Figure(count_of(earlier[0].value.noun), earlier[0].value.noun)


def _group_what_is_ordered(draft: Draft, found: Parts) -> None:
    """ "Customers by revenue" is the revenue of each, highest first."""
    named = [*found.subjects, *found.mentions]
    if len(found.by_figures) != 1 or len(named) != 1 or found.figure_clauses or draft.all(Rank):
        return
    target = named[0].value
    if isinstance(target, Subject) and draft.noun(target.noun).table == draft.table and not target.noun.key:
        figure_tables = tables_in(found.by_figures[0])
        if not figure_tables or figure_tables[0] == draft.table:
            return
    if isinstance(target, Mention) and is_a_quantity(target.expression, draft.catalogue):
        return
    found.keys += draft.keys_of(target)
    figure = figure_of(found.by_figures.pop(), draft)
    draft.table = next(iter(tables_in(figure)), draft.table)
    found.figure_clauses, found.subjects, found.mentions = [Clause(Figure(figure), 0, 1)], [], []
