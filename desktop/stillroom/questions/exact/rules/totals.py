"""Rules for conditions on whole groups."""

from dataclasses import replace

from stillroom.core.clock import SECONDS_IN
from stillroom.core.query import Call, Expression, Summary, Value, call
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    count_of,
    deals_in,
    is_a_duration,
    is_a_quantity,
    role_of,
)
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    THE_DATE,
    THE_DAY,
    THE_ROWS,
    Bound,
    Condition,
    Figure,
    GroupCondition,
    Operation,
    Time,
    Without,
)
from stillroom.questions.exact.rules.bounds import SIGNS, as_durations, bounded
from stillroom.questions.exact.times import period_of, test_of
from stillroom.questions.spans.numbers import YEARS
from stillroom.questions.spans.span import OF_THE_DATA, Noun, Number, When


@rule("GroupCondition", "Figure Bound")
def _figure_within(match: Match, figure: Figure, bound: Bound) -> GroupCondition | None:
    is_a_count = getattr(figure.expression, "function", "") in ("count", "distinct")
    are_years = len(bound.tests) == 2 and all(number.value in YEARS for _, number in bound.tests)
    if are_years or (is_a_count and any(number.unit for _, number in bound.tests)):
        return None
    if bound.unit in SECONDS_IN and is_a_duration(figure.expression, match.catalogue):
        bound = as_durations(bound)
    test = None if bound.unit else bounded(figure.expression, bound, match)
    return GroupCondition(test) if test else None


@rule("GroupCondition", "Bound Figure", cost=0.1)
def _within_figure(match: Match, bound: Bound, figure: Figure) -> GroupCondition | None:
    return _figure_within(match, figure, bound) if set(match.gap(1)) <= {"in", "of", "worth"} else None


@rule("GroupCondition", "Condition SUMMARY", cost=0.2)
def _in_total(match: Match, condition: Condition, summary: str) -> GroupCondition | None:
    """ "Spent over 500 in total"."""
    test = condition.test
    if not isinstance(test, Call) or len(test.arguments) != 2 or not isinstance(test.arguments[1], Value):
        return None
    node = test.arguments[0]
    if match.words(1)[0] not in ("in", "on", "altogether", "total") or not (
        node == THE_AMOUNT or is_a_quantity(node, match.catalogue)
    ):
        return None
    return GroupCondition(replace(test, arguments=(Summary(summary, node), test.arguments[1])))


@rule("GroupCondition", "Bound ~Noun")
@rule("GroupCondition", "Exact ~Noun", cost=1.2)
def _so_many(match: Match, bound: Bound, noun: Noun) -> GroupCondition | None:
    if match.before() in (["top"], ["bottom"], ["the"]):
        return None
    return _figure_within(match, Figure(count_of(noun)), bound)


@rule("GroupCondition", "Bound distinct? Attribute", cost=0.3)
def _so_many_values(match: Match, bound: Bound, node: Expression) -> GroupCondition | None:
    if role_of(node, match.catalogue) not in ("category", "name", "identifier", "code", "period") or match.gap(1):
        return None
    if role_of(node, match.catalogue) == "period" and len(match.parts) == 2:
        return None
    return _figure_within(match, Figure(Summary("distinct", node)), bound)


@rule("GroupCondition", "multiple ~Noun")
def _several(match: Match, noun: Noun) -> GroupCondition:
    return GroupCondition(call(">", count_of(noun), 1))


@rule("GroupCondition", "NOUN repeat|once")
def _how_often(match: Match, noun: Noun) -> GroupCondition | None:
    """ "Ordered more than once"."""
    if not match.words(0)[-1].endswith("ed"):
        return None
    return GroupCondition(call(">" if match.parts[1].kind == "repeat" else "=", count_of(noun), 1))


@rule("GroupCondition", "NOUN Bound ~'times'")
def _so_many_times(match: Match, noun: Noun, bound: Bound) -> GroupCondition | None:
    return _so_many(match, bound, noun) if match.words(0)[-1].endswith("ed") else None


@rule("GroupCondition", "NOUN NUMBER ~'times' ~or_more|or_less")
def _so_many_times_or_more(match: Match, noun: Noun, number: Number) -> GroupCondition | None:
    return _so_many_times(match, noun, Bound(((">=" if match.parts[-1].kind == "or_more" else "<=", number),)))


@rule("GroupCondition", "Bound ~'times'", cost=0.7)
def _rows_so_many_times(match: Match, bound: Bound) -> GroupCondition | None:
    return _so_many(match, bound, _occasions(match))


@rule("GroupCondition", "Figure more|less Figure", cost=0.3)
def _two_figures(match: Match, first: Figure, second: Figure) -> GroupCondition | None:
    if first == second or match.words(1)[-1] in ("over", "top") or any(part.carried for part in match.parts):
        return None
    return GroupCondition(call(SIGNS[match.parts[1].kind], first.expression, second.expression))


@rule("Without", "not Noun", cost=0.2)
def _without(match: Match, noun: Noun) -> Without | None:
    return Without(noun) if noun.table and match.words(0) in (["no"], ["not"], ["never"], ["without"]) else None


@rule("GroupCondition", "NUMBER ~Noun ~or_more|or_less")
def _so_many_or_more(match: Match, number: Number, noun: Noun) -> GroupCondition | None:
    return _so_many(match, Bound(((">=" if match.parts[2].kind == "or_more" else "<=", number),)), noun)


@rule("GroupCondition", "first|latest ~'ever'? ~NOUN Times", cost=0.1)
def _first_at_a_time(match: Match, noun: Noun, times: tuple[Time, ...]) -> GroupCondition | None:
    """ "Their first order in 2024"."""
    if len(times) > 1 or match.before() not in (["their"], ["whose"]):
        return None
    day = Summary("min" if match.parts[0].kind == "first" else "max", THE_DATE)
    test = test_of(replace(times[0], date=day), match.catalogue)
    return GroupCondition(test) if test else None


@rule("GroupCondition", "SUMMARY ~Modifier ~'per'|'a'? ~NOUN?", cost=-0.3)
def _averaging(match: Match, summary: str, condition: Condition, row: Noun | None) -> GroupCondition | None:
    """ "Averaging over 20 minutes"."""
    test = condition.test
    is_a_bound = (
        isinstance(test, Call) and test.function in ("<", ">", "<=", ">=") and isinstance(test.arguments[1], Value)
    )
    if (
        not is_a_bound
        or not isinstance(test, Call)
        or (row and row.key)
        or not match.words(0)[0].endswith(("ing", "ed"))
    ):
        return None
    return GroupCondition(replace(test, arguments=(Summary(summary, test.arguments[0]), test.arguments[1])))


@rule("Without", "not 'sold'|'bought'|'purchased'|'used'|'booked'|'sell'|'buy'", cost=0.4)
def _never_used(match: Match) -> Without:
    return Without(THE_ROWS)


@rule("Repeating", "repeat")
def _repeating(match: Match) -> GroupCondition | None:
    """A repeat customer has more than one order, booking or the like."""
    deals = deals_in(match.catalogue)
    return GroupCondition(call(">", count_of(deals[0]), 1)) if len(deals) == 1 and len(match.words(0)) == 1 else None


def _occasions(match: Match) -> Noun:
    """What "times" counts. An order of three lines is one time."""
    deals = deals_in(match.catalogue)
    return deals[0] if len(deals) == 1 and deals[0].key else THE_ROWS


@rule("GroupCondition", "back 'for' ~'a'|'another' ~'second'? ~Noun", "back ~'again'?", cost=0.3)
def _came_back(match: Match, noun: Noun | None = None) -> GroupCondition | None:
    """With no time named, those who came back did so more than once."""
    deals = [noun] if noun else deals_in(match.catalogue)
    has_a_time = any(span.kind == "WHEN" for span in match.question.spans)
    goes_on = any(span.start == match.parts[-1].end and span.kind in OF_THE_DATA for span in match.question.spans)
    if len(deals) != 1 or has_a_time or goes_on:
        return None
    return GroupCondition(call(">", count_of(deals[0]), 1))


@rule("Condition", "back Times")
def _came_back_then(match: Match, times: tuple[Time, ...]) -> Condition | None:
    test = test_of(times[0], match.catalogue) if len(times) == 1 else None
    return Condition(test, times) if test else None


@rule("GroupCondition", "not NOUN|COLUMN|dealing 'in'|'for' Bound")
def _lapsed(match: Match, *values: object) -> GroupCondition | None:
    """ "Has not ordered in over 90 days" counts back from the reporting date, or from the day that is named."""
    bound = values[-1]
    assert isinstance(bound, Bound)
    if bound.unit not in ("day", "month", "year") or not match.words(1)[-1].endswith(("ed", "t")):
        return None
    if len(bound.tests) != 1 or bound.tests[0][0] not in (">", ">="):
        return None
    sign, number = bound.tests[0]
    return GroupCondition(call(sign, call(f"{bound.unit}s", Summary("max", THE_DATE), THE_DAY), number.value))


@rule("Operation", "as_of When")
def _as_of(match: Match, when: When) -> Operation | None:
    period = period_of(when, match.catalogue)
    return Operation("as_of", operand=Value(period.last.isoformat())) if period else None


@rule("Noun", "Repeating ~NOUN", carries=True)
def _repeat_things(match: Match, condition: GroupCondition, noun: Noun) -> Noun:
    return noun


@rule("GroupCondition", "once|repeat", cost=0.6)
def _rows_how_often(match: Match) -> GroupCondition | None:
    """ "Gave only once"."""
    is_a_count = match.words(0)[-1] in ("once", "times") and match.before() not in (["at"], ["order"], ["each"])
    return (
        GroupCondition(call(">" if match.parts[0].kind == "repeat" else "=", count_of(_occasions(match)), 1))
        if is_a_count and "each" not in match.before(3)
        else None
    )


@rule("GroupCondition", "'their' ~first ~'ever'? ~'purchase'|'visit'|'order'|'booking'|'gift' Times", cost=0.3)
@rule("GroupCondition", "first_time Times")
def _for_the_first_time(match: Match, times: tuple[Time, ...]) -> GroupCondition | None:
    test = test_of(replace(times[0], date=Summary("min", THE_DATE)), match.catalogue) if len(times) == 1 else None
    return GroupCondition(test) if test else None
