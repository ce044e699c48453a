"""Summaries, units and weights that are said apart from the column that they are for."""

from dataclasses import replace
from typing import TypeGuard

from stillroom.core.query import Expression, Summary, Value, call, walk
from stillroom.queries.inferring.vocabulary import kind
from stillroom.questions.exact.draft import Clause, Draft, as_a_figure
from stillroom.questions.exact.knowing import (
    adds_up,
    column_in,
    count_of,
    deals_in,
    every_column,
    in_a_unit,
    is_a_quantity,
    quantity_of,
    role_of,
)
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    THE_DATE,
    THE_ROWS,
    Condition,
    Figure,
    Mention,
    Rank,
    Unreadable,
)
from stillroom.questions.exact.parts import Parts, check_that_they_are_joined, speaks_of_money
from stillroom.questions.spans.span import Noun
from stillroom.questions.spans.vocabulary import cue, spelled_out


def spread_summaries(draft: Draft, found: Parts) -> None:
    """ "Min, max and average price" shares one column, and "average age and pay" one summary."""
    catalogue = draft.catalogue
    for clause in list(found.mentions):
        before = [
            each
            for each in found.figure_clauses
            if draft.question.words(each.end, clause.start) in (["and"], [","], [",", "and"])
        ]
        shared = before[0].value.expression if before else None
        node = clause.value.expression
        if (
            isinstance(shared, Summary)
            and shared.function not in ("count", "distinct", "share")
            and not shared.per
            and is_a_quantity(node, catalogue)
            and draft.words(clause)[0] != "total"
        ):
            is_usual = shared.function == "sum" and role_of(node, catalogue) != "amount"
            found.mentions.remove(clause)
            found.figure_clauses.append(
                Clause(
                    Figure(as_a_figure(node, draft) if is_usual else replace(shared, of=node)), clause.start, clause.end
                )
            )
    _average_what_is_ranked(draft)
    apart = draft.operations("summary")
    for clause in apart:
        summary = clause.value
        using = Value(int(summary.size)) if summary.unit == "percentile" else None
        numbers = [c for c in found.mentions if is_a_quantity(c.value.expression, catalogue)]
        following = [
            c for c in found.figure_clauses if c.start >= clause.end and isinstance(c.value.expression, Summary)
        ]
        if numbers:
            check_that_they_are_joined(draft, numbers)
            made = [Summary(summary.unit, each.value.expression, using) for each in numbers]
        elif (
            following
            and following[0].value.expression.function not in ("count", "distinct", "share")
            and _are_joined(draft, clause, following[0])
        ):
            first = following[0].value.expression
            alike = [c.value.expression for c in following if replace(c.value.expression, of=first.of) == first]
            made = [replace(each, function=summary.unit, using=using) for each in alike]
        else:
            continue
        if summary.unit == "sum" and any(role_of(each.of or each, catalogue) != "amount" for each in made):
            raise Unreadable
        found.figure_clauses += [Clause(Figure(each), clause.start, clause.end) for each in made]
        draft.take(clause)
    if len(draft.operations("summary")) < len(apart):
        found.mentions = [c for c in found.mentions if not is_a_quantity(c.value.expression, catalogue)]
    _summarise_what_is_left(draft, found)
    found.figure_clauses.sort(key=lambda clause: clause.start)


def _average_what_is_ranked(draft: Draft) -> None:
    """ "Which has the most fibre on average?" and "which is the cheapest on average?"."""
    ranks = draft.all(Rank)
    averages = [each for each in draft.operations("summary") if each.value.unit == "avg"]
    if len(ranks) != 1 or not averages or averages[0].start < ranks[0].end:
        return
    rank: Rank = ranks[0].value
    named = rank.by or rank.target
    column = named.expression if isinstance(named, Mention) else None
    if column and column_in(column, draft.catalogue) and is_a_quantity(column, draft.catalogue):
        average = Figure(Summary("avg", column))
        ranks[0].value = replace(rank, by=average) if rank.by else replace(rank, target=average)
        draft.take(*averages)


def _are_joined(draft: Draft, first: Clause, second: Clause) -> bool:
    return bool({",", "and", "/"} & set(draft.question.words(first.end, second.start)))


def _summarise_what_is_left(draft: Draft, found: Parts) -> None:
    """A summary with no column of its own: "in total" of a count, or the average of what something sold for."""
    for clause in draft.operations("summary"):
        summary = clause.value.unit
        figures = [each.value.expression for each in found.figure_clauses]
        tests = [each.value.test for each in draft.all(Condition) if each.start == clause.end and not each.owner]
        if figures and any(getattr(test, "function", "") in ("<", ">", "<=", ">=") for test in tests):
            raise Unreadable  # "Total spend over 500" is a condition on the total.
        table = draft.catalogue.table(draft.table)
        is_of_sums = (
            summary == "sum" and table.row in cue("sums") - {"sale"} and not found.subjects and not found.mentions
        )
        is_said_twice = any(getattr(figure, "function", "") == summary for figure in figures)
        if is_said_twice or (summary == "sum" and figures and all(adds_up(each, draft.catalogue) for each in figures)):
            draft.take(clause)
        elif not figures and summary in ("sum", "avg", "median") and (speaks_of_money(draft) or is_of_sums):
            draft.take(clause)
            draft.takes("how_much")
            found.figure_clauses.append(Clause(Figure(Summary(summary, THE_AMOUNT)), clause.start, clause.end))
    has_no_figure = not found.figure_clauses and not any(
        is_a_quantity(c.value.expression, draft.catalogue) for c in found.mentions
    )
    for clause in draft.operations("how_much"):
        levels = [each for each in found.mentions if role_of(each.value.expression, draft.catalogue) == "level"]
        if levels and draft.says("collect", "collected", "raise", "raised", "total"):
            raise Unreadable  # A price or a rent that is asked is not what came in.
        if has_no_figure and not draft.all(Rank) and speaks_of_money(draft):
            found.figure_clauses.append(Clause(Figure(as_a_figure(THE_AMOUNT, draft)), clause.start, clause.end))
        draft.take(clause)
    for clause in draft.operations("unit"):
        _convert(draft, found, clause)
    if weight := draft.takes("weighted"):
        _weigh(found, weight.operand)


def _weigh(found: Parts, weight: Expression | None) -> None:
    averages = [c for c in found.figure_clauses if getattr(c.value.expression, "function", "") == "avg"]
    if len(averages) != 1 or weight is None or averages[0].value.expression.per:
        raise Unreadable
    value = averages[0].value.expression.of
    averages[0].value = Figure(
        call("/", Summary("sum", call("*", value, weight)), Summary("sum", weight, only=call("present", value)))
    )


def _convert(draft: Draft, found: Parts, clause: Clause) -> None:
    """ "…, in hours", said apart from the figure that it is for."""
    if len(found.figure_clauses) != 1:
        return
    figure = found.figure_clauses[0].value.expression
    if not isinstance(figure, Summary) or not figure.of or figure.per:
        return
    if converted := in_a_unit(figure.of, clause.value.unit, draft.catalogue):
        found.figure_clauses[0].value = Figure(replace(figure, of=converted))
        draft.take(clause)


def _may_be_units(counted: Noun | None, draft: Draft) -> bool:
    """The rows themselves, or the goods in a table that they refer to."""
    if counted is None or counted.key or not counted.table:
        return counted == THE_ROWS
    is_referred_to = counted.table != draft.facts_table()
    return (
        is_referred_to and draft.catalogue.table(counted.table).row not in kind("people", "deals") and draft.says("did")
    )


def count_units(draft: Draft, found: Parts) -> None:
    """ "How many kettles did we sell" are units, where a row may be for several."""
    counts = [clause for clause in found.figure_clauses if _may_be_units(clause.value.counted, draft)]
    quantity = quantity_of(draft.catalogue.table(draft.facts_table()))
    is_of_a_kind = any(each.owner in counts or each.start == counts[0].end for each in draft.all(Condition) if counts)
    if (
        not is_of_a_kind
        or not quantity
        or not draft.says(*cue("selling"))
        or draft.says("times", "often", "rows", "lines", "different", "distinct", "unique", "never", "not")
    ):
        return
    counts[0].value = Figure(Summary("sum", quantity))
    draft.table = quantity.table
    found.about = None


def for_each_period(draft: Draft, found: Parts) -> None:
    """ "In an average week", and "on average, how many a year"."""
    periods = draft.operations("period")
    if len(periods) != 1:
        return
    summaries = [each for each in draft.operations("summary") if each.value.unit in ("avg", "median")]
    amounts = [each for each in found.mentions if role_of(each.value.expression, draft.catalogue) == "amount"]
    totals = [each.value.expression for each in found.figure_clauses]
    totals += [as_a_figure(each.value.expression, draft) for each in amounts]
    totals = [replace(each, function="sum") if _is_an_average_amount(each, draft) else each for each in totals]
    is_averaged = periods[0].value.size or summaries or draft.says("average", "avg")
    if len(totals) != 1 or not adds_up(totals[0], draft.catalogue) or not is_averaged:
        return
    summary = summaries[0].value.unit if summaries else "avg"
    figure = Summary(summary, totals[0], per=(call(periods[0].value.unit, THE_DATE),))
    draft.take(*periods, *summaries)
    found.mentions = [each for each in found.mentions if each not in amounts]
    found.figure_clauses = [Clause(Figure(figure), periods[0].start, periods[0].end)]
    found.about = None


def _is_an_average_amount(figure: Expression, draft: Draft) -> TypeGuard[Summary]:
    if not isinstance(figure, Summary) or figure.function != "avg" or figure.per or figure.of is None:
        return False
    return figure.of == THE_AMOUNT or role_of(figure.of, draft.catalogue) == "amount"


def doubt_what_is_counted(draft: Draft, found: Parts) -> None:
    """Where rows are lines, a count that does not say of what may be of the lines, or of whole orders."""
    table = draft.catalogue.table(draft.table)
    deals = [deal for deal in deals_in(draft.catalogue) if deal.key and deal.table == table.name]
    is_of_the_rows = any(clause.value.counted == THE_ROWS for clause in found.figure_clauses)
    if (
        len(deals) == 1
        and is_of_the_rows
        and draft.says("many")
        and not draft.says("rows", "lines", "records", "entries")
    ):
        draft.doubts.append((count_of(Noun(table.name)), count_of(deals[0])))


def doubt_which_money(draft: Draft) -> None:
    """Beside a balance, a bare "over 10,000" may be of that, and not of the main amount."""
    if not any(THE_AMOUNT in walk(clause.value.test) for clause in draft.all(Condition)):
        return
    main = draft.main_amount()
    for name, column in every_column(draft.catalogue).items():
        is_a_balance = is_a_quantity(name, draft.catalogue) and "balance" in spelled_out(column.name)
        if is_a_balance and name != main and name.table == draft.facts_table():
            draft.doubts.append((main, name))
