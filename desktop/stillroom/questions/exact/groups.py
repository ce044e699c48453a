"""What follows "by", "per" and "each": groups, or the figure to rank by."""

import math
from dataclasses import replace

from stillroom.core.query import Expression, Name, Summary, call, walk
from stillroom.queries.expanding import definition_of
from stillroom.queries.kinds import is_a_measure
from stillroom.questions.exact.draft import Clause, Draft
from stillroom.questions.exact.knowing import (
    AGES,
    column_in,
    is_a_duration,
    is_a_number,
    is_a_quantity,
    is_a_time_of_day,
    named_with,
    role_of,
)
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    THE_DATE,
    THE_ROWS,
    Bands,
    Condition,
    Figure,
    Mention,
    Order,
    Rank,
    Subject,
    Target,
    Unreadable,
)
from stillroom.questions.exact.parts import Parts
from stillroom.questions.spans.vocabulary import spelled_out

OF_SINGLE_ROWS = ("avg", "median", "percentile", "deviation")
OFTEN_BLANK = 0.25
FEW_NUMBERS = 31
"""A number with more values than this is ranked by, and not grouped by."""


def take_bands(draft: Draft, found: Parts) -> None:
    for clause in draft.all(Bands):
        bands = clause.value
        of = bands.of
        if of is None:
            named = [
                c for c in found.mentions if is_a_number(c.value.expression, draft.catalogue) and c.end <= clause.start
            ]
            of = named[-1].value.expression if named else _what_the_edges_are_of(bands, clause, draft)
            found.mentions = [each for each in found.mentions if each not in named[-1:]]
        if is_a_duration(of, draft.catalogue) or is_a_time_of_day(of, draft.catalogue):
            raise Unreadable  # The edges have lost their units.
        found.keys.append(call("bands", _of_whole_things(of, draft, found), *_edges(bands.edges, of, draft)))
        found.has_bands = True
        if any(of in walk(each.value.test) and each.start >= clause.end for each in draft.all(Condition)):
            raise Unreadable  # That is one more band, and no condition on them all.
        for rank in (each for each in draft.all(Rank) if each.value.target == Mention(of)):
            rank.value = replace(rank.value, target=None)  # The "most common age range" is one of the bands.
        if getattr(column_in(of, draft.catalogue), "missing", 0):  # Only the bands that were named are asked for.
            draft.clauses.append(Clause(Condition(call("present", of)), clause.start, clause.start))
        draft.take(clause)


def _what_the_edges_are_of(bands: Bands, clause: Clause, draft: Draft) -> Expression:
    """With no column named: sums of money are of the main amount, and numbers such as 30 and 45 are ages."""
    spans = [span for span in draft.question.spans if span.kind == "NUMBER" and clause.start <= span.start < clause.end]
    if any(span.value.unit == "money" for span in spans):
        return THE_AMOUNT
    ages = named_with(("age",), draft.catalogue)
    if len(ages) != 1 or not isinstance(ages[0], Mention) or not all(edge in AGES for edge in bands.edges):
        raise Unreadable
    return ages[0].expression


def _edges(edges: tuple[float, ...], of: Expression, draft: Draft) -> list[float]:
    """After "up to 500", the next band starts at 501 only in whole numbers."""
    column = column_in(draft.main_amount() if of == THE_AMOUNT else of, draft.catalogue)
    said = {span.value.value for span in draft.question.spans if span.kind == "NUMBER"}
    if column and column.type == "integer":
        return list(edges)
    return [edge if edge in said else edge - 1 for edge in edges]


def _of_whole_things(of: Expression, draft: Draft, found: Parts) -> Expression:
    """Orders are put in bands by the total of their lines."""
    nouns = [found.about, *(clause.value.noun for clause in found.subjects)]
    things = {noun for noun in nouns if noun and noun.key}
    if len(things) != 1 or not (of == THE_AMOUNT or role_of(of, draft.catalogue) == "amount"):
        return of
    return Summary("sum", of, within=(draft.key_of(things.pop()),))


def take_groups(draft: Draft, found: Parts, clause: Clause) -> None:
    groups = clause.value
    draft.take(clause)
    if groups.word in ("every", "per") and _is_a_word_of_the_figure(draft, found, clause):
        return
    ranks_without_a_figure = [c for c in draft.all(Rank) if not _has_its_figure(c.value, draft)]
    ranks_without_a_figure += [c for c in draft.all(Order) if c.value.target is None and not found.figure_clauses]
    for target in groups.targets:
        is_numeric = isinstance(target, Mention) and is_a_quantity(target.expression, draft.catalogue)
        if isinstance(target, Mention) and is_a_time_of_day(target.expression, draft.catalogue):
            is_numeric = bool(ranks_without_a_figure)  # Otherwise it makes a group of each hour.
        is_counted = (
            isinstance(target, Subject)
            and (draft.is_plural(clause) or draft.says("headcount"))
            and bool(ranks_without_a_figure)
        )
        has_a_figure = bool(found.figure_clauses) or any(
            is_a_quantity(c.value.expression, draft.catalogue) for c in found.mentions
        )
        is_ranked_by = bool(ranks_without_a_figure) or not (has_a_figure or _is_few(target, draft))
        if groups.word == "by" and (
            isinstance(target, Figure)
            or is_counted
            or (is_numeric and is_ranked_by and not (found.subjects and not draft.all(Rank) and _are_rows(found)))
        ):
            found.by_figures.append(target)
            continue
        if (
            isinstance(target, Subject)
            and groups.word == "per"
            and draft.noun(target.noun).table == draft.table
            and not target.noun.key
        ):
            if not found.figure_clauses or any(
                getattr(c.value.expression, "function", "") not in OF_SINGLE_ROWS for c in found.figure_clauses
            ):
                raise Unreadable
            continue  # An average is of rows already.
        if target == Subject(THE_ROWS) and found.figure_clauses:
            raise Unreadable
        keys = draft.keys_of(target)
        if is_numeric and not _is_few(target, draft) and not draft.operations("point", "relationship", "correlation"):
            keys = [_in_bins(keys[0], draft)]
        if isinstance(target, Subject) and not target.noun.key and groups.word == "each":
            found.each_row = draft.noun(target.noun)
        found.keys += [key for key in keys if key not in found.keys]
        found.each_keys += keys if groups.word in ("each", "per") else []
        found.has_panels |= groups.word == "panel"


def _is_a_word_of_the_figure(draft: Draft, found: Parts, clause: Clause) -> bool:
    """An "annual payroll" is a total of annual salaries, and not one for each year."""
    catalogue = draft.catalogue
    said = draft.words(clause)[-1]
    is_per = clause.value.word == "per"
    following = [each for each in (*found.figure_clauses, *found.mentions) if is_per or each.start == clause.end]
    names = [
        node for each in following for node in walk(each.value.expression) if isinstance(node, Name) and node.table
    ]
    formulas = tuple(definition_of(name, catalogue) for name in names if is_a_measure(name, catalogue))
    names += [node for node in walk(formulas) if isinstance(node, Name)]
    return any((f"{said}ly" if is_per else said) in spelled_out(name.name) for name in names)


def _are_rows(found: Parts) -> bool:
    return all(not clause.value.noun.key for clause in found.subjects) and not found.mentions


def _has_its_figure(rank: Rank, draft: Draft) -> bool:
    if rank.by and not (isinstance(rank.by, Mention) and not getattr(rank.by.expression, "table", "x")):
        return True
    return isinstance(rank.target, Figure) or (
        isinstance(rank.target, Mention) and is_a_quantity(rank.target.expression, draft.catalogue)
    )


def _is_few(target: Target, draft: Draft) -> bool:
    column = column_in(target.expression, draft.catalogue) if isinstance(target, Mention) else None
    return column is not None and (column.distinct or FEW_NUMBERS + 1) <= FEW_NUMBERS


def _in_bins(node: Expression, draft: Draft) -> Expression:
    """Each value has its own group, unless the answer is to be drawn."""
    column = column_in(node, draft.catalogue)
    if column and column.type == "integer" and (column.distinct or math.inf) <= 100:
        return node
    raise Unreadable


def keep_first_dealings(draft: Draft, found: Parts) -> None:
    """A customer is new on the day of their first row."""
    for clause in draft.operations("new"):
        nouns = [found.about] if found.about else [each.value.noun for each in found.subjects]
        if len(nouns) != 1 or not nouns[0].key or found.mentions or len(found.figure_clauses) > bool(found.about):
            raise Unreadable
        first = Summary("min", THE_DATE, within=(draft.key_of(nouns[0]),))
        draft.take(clause)
        draft.clauses.append(Clause(Condition(call("=", THE_DATE, first)), clause.start, clause.start))


def leave_out_what_does_not_apply(draft: Draft, found: Parts) -> None:
    """Where many rows have no reason or campaign, a blank is no group of its own. The reading says so."""
    for key in found.keys if not draft.all(Rank) else ():
        column = column_in(key, draft.catalogue)
        if column and isinstance(key, Name) and column.missing > OFTEN_BLANK * draft.catalogue.table(key.table).rows:
            draft.clauses.append(Clause(Condition(call("present", key)), 0, 0))
