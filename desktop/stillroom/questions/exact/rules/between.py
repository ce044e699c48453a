"""Rules for conditions that set one column against another, or against its own average."""

from stillroom.core.query import Expression, Name, Summary, call
from stillroom.queries.links import tables_above
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    DURATIONS,
    OF_TIME,
    column_in,
    is_a_date,
    is_a_quantity,
    role_of,
)
from stillroom.questions.exact.meanings import (
    THE_DATE,
    Bound,
    Condition,
    GroupCondition,
)
from stillroom.questions.exact.rules.bounds import SIGNS, attribute_within
from stillroom.questions.spans.span import Number
from stillroom.questions.spans.vocabulary import cue, spelled_out


@rule("Condition", "Bound from|between COLUMN to|and COLUMN")
def _time_between(match: Match, bound: Bound, first: Name, second: Name) -> Condition | None:
    if f"{bound.unit}s" not in DURATIONS or not all(is_a_date(each, match.catalogue) for each in (first, second)):
        return None
    return attribute_within(match, call("days", first, second), bound)


@rule("Condition", "Bound to COLUMN", cost=0.3)
def _time_until(match: Match, bound: Bound, column: Name) -> Condition | None:
    if f"{bound.unit}s" not in DURATIONS or not is_a_date(column, match.catalogue):
        return None
    meaning = column_in(column, match.catalogue)
    if bound.unit == "day" and meaning and meaning.type == "datetime":  # Two days are 48 hours, and not two midnights.
        bound = Bound(tuple((sign, Number(24 * number.value)) for sign, number in bound.tests), unit="hour")
    return attribute_within(match, call("days", THE_DATE, column), bound)


@rule("Condition", "Attribute more|less|at_least|at_most|equals|before|after Attribute")
def _two_attributes(match: Match, first: Expression, second: Expression) -> Condition | None:
    sign = match.parts[1].kind
    tests = is_a_date if sign in OF_TIME else is_a_quantity
    if (
        first == second
        or match.words(1) == ["top"]
        or not (tests(first, match.catalogue) and tests(second, match.catalogue))
    ):
        return None
    if _is_a_total_against_its_owner(first, second, match):
        return None
    match.cost += 0.6 if match.words(1) == ["over"] else 0
    return Condition(call((SIGNS | OF_TIME)[sign], first, second))


def _is_a_total_against_its_owner(first: Expression, second: Expression, match: Match) -> bool:
    if not isinstance(first, Name) or not isinstance(second, Name) or first.table == second.table:
        return False
    is_below = bool(first.table) and second.table in tables_above(match.catalogue, first.table)
    return is_below and role_of(first, match.catalogue) == "amount"


@rule("GroupCondition", "Attribute more|less|at_least|at_most Attribute")
def _total_against_its_owner(match: Match, first: Expression, second: Expression) -> GroupCondition | None:
    """What was billed on a project's lines is held against its budget in all."""
    if not _is_a_total_against_its_owner(first, second, match) or not is_a_quantity(second, match.catalogue):
        return None
    return GroupCondition(call(SIGNS[match.parts[1].kind], Summary("sum", first), Summary("max", second)))


@rule("Condition", "more|less|at_most|at_least ~'their'|'its'|'the'? ~COLUMN", cost=0.5)
def _against_its_threshold(match: Match, threshold: Name) -> Condition | None:
    """ "Below their reorder level" is said of the stock."""
    pairs = [pair.split(":") for pair in cue("ceilings")]
    wanted = {word for heading, word in pairs if heading in spelled_out(threshold.name)}
    columns = [Name(each.name, threshold.table) for each in match.catalogue.table(threshold.table).columns]
    held = [each for each in columns if is_a_quantity(each, match.catalogue) and wanted & set(spelled_out(each.name))]
    is_named = any(span.value in held for span in match.question.spans if span.kind == "COLUMN")
    if len(held) != 1 or is_named:
        return None
    match.confirms = True
    return Condition(call(SIGNS[match.parts[0].kind], held[0], threshold))


@rule("Condition", "Bound ~after|before COLUMN", cost=0.2)
def _time_from_a_date(match: Match, bound: Bound, column: Name) -> Condition | None:
    """ "Over 30 days after the loss date" is said of the main date."""
    main_date = match.catalogue.table(column.table).main_date.strip('"')
    if f"{bound.unit}s" not in DURATIONS or not is_a_date(column, match.catalogue) or column.name == main_date:
        return None
    ends = (column, THE_DATE) if match.parts[1].kind == "after" else (THE_DATE, column)
    match.cost += 0.9 * any(
        span.kind == "COLUMN" and span.value != column and span.cost <= 1 and is_a_date(span.value, match.catalogue)
        for span in match.question.spans
    )
    return attribute_within(match, call("days", *ends), bound)


@rule("Condition", "Moment Bound ~after|before COLUMN")
def _time_from_another_date(match: Match, date: Name, bound: Bound, other: Name) -> Condition | None:
    if f"{bound.unit}s" not in DURATIONS or not is_a_date(other, match.catalogue) or date == other:
        return None
    return attribute_within(
        match, call("days", *((other, date) if match.parts[2].kind == "after" else (date, other))), bound
    )


@rule("Condition", "Attribute more|less SUMMARY Attribute?")
def _against_its_summary(match: Match, node: Expression, summary: str, other: Expression | None) -> Condition | None:
    if other not in (None, node) or summary not in ("avg", "median") or not is_a_quantity(node, match.catalogue):
        return None
    return Condition(call(SIGNS[match.parts[1].kind], node, Summary(summary, node)))


@rule("Modifier", "more|less ~SUMMARY Attribute")
def _above_average(match: Match, summary: str, node: Expression) -> Condition | None:
    if summary not in ("avg", "median") or not is_a_quantity(node, match.catalogue):
        return None
    return Condition(call(SIGNS[match.parts[0].kind], node, Summary(summary, node)))
