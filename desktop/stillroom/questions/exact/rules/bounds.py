"""Rules for conditions on a number."""

from dataclasses import replace

from stillroom.core.catalogue import ColumnMeaning
from stillroom.core.clock import SECONDS_IN
from stillroom.core.query import Call, Expression, Name, all_of, call
from stillroom.queries.inferring.vocabulary import kind, singular
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    AGES,
    DURATIONS,
    LINKING,
    column_in,
    every_column,
    held_in,
    is_a_number,
    named_with,
    number_for,
    role_of,
    unit_of,
)
from stillroom.questions.exact.meanings import (
    THE_AMOUNT,
    Bound,
    Condition,
    Figure,
    Mention,
)
from stillroom.questions.spans.numbers import YEARS
from stillroom.questions.spans.span import IN_SECONDS, Number
from stillroom.questions.spans.vocabulary import cue, spelled_out

SIGNS = {"more": ">", "less": "<", "at_least": ">=", "at_most": "<=", "equals": "=", "unequal": "!="}
COMPARING = "|".join(SIGNS)
FAR_BEYOND = 100
"""A number so many times a column's highest is about something else."""
FEW, FEW_GRADES = 30, 10
SMALLEST_SUM = 10
"""A smaller number a month, with no currency, is how often."""
AGE_WORDS = {"older", "younger"}


@rule("Bound", f"{COMPARING} NUMBER")
def _compared(match: Match, number: Number) -> Bound | None:
    is_a_ranking = match.words(0) == ["top"] and match.before() not in (["ever"], ["we"], ["to"], ["not"])
    if is_a_ranking or not set(match.gap(1)) <= {"a", "the", "of"}:
        return None
    return Bound(((SIGNS[match.parts[0].kind], number),), bool(AGE_WORDS & set(match.words(0))))


@rule("Bound", "NUMBER ~or_more|or_less")
def _or_beyond(match: Match, number: Number) -> Bound:
    sign = ">=" if match.parts[1].kind == "or_more" else "<="
    return Bound(((sign, number),), bool(AGE_WORDS & set(match.words(1))))


@rule("Bound", "between NUMBER and|to NUMBER", "from? NUMBER ~to ~NUMBER")
def _range(match: Match, low: Number, high: Number) -> Bound | None:
    return Bound(((">=", replace(low, unit=low.unit or high.unit)), ("<=", high))) if low.value < high.value else None


@rule("Bound", "from? NUMBER ~to ~less NUMBER")
def _open_range(match: Match, low: Number, high: Number) -> Bound | None:
    return Bound(((">=", low), ("<", high))) if low.value < high.value else None


@rule("Bound", "Bound and|'but' Bound", cost=0.1)
def _two_bounds(match: Match, low: Bound, high: Bound) -> Bound | None:
    if len(low.tests + high.tests) != 2 or (low.tests[0][0][0], high.tests[0][0][0]) != (">", "<"):
        return None
    return replace(low, tests=low.tests + high.tests) if low.tests[0][1].value < high.tests[0][1].value else None


@rule("Bound", "negative|positive")
def _sign(match: Match) -> Bound:
    return Bound((("<" if match.parts[0].kind == "negative" else ">", Number(0)),))


@rule("Bound", "Bound ~UNIT")
def _with_a_unit(match: Match, bound: Bound, unit: str) -> Bound | None:
    return None if bound.unit else replace(bound, unit=unit)


@rule("Bound", "Bound ~age", "age ~Bound")
def _of_age(match: Match, bound: Bound) -> Bound:
    return replace(bound, is_an_age=True)


@rule("Exact", "NUMBER")
def _exactly(match: Match, number: Number) -> Bound:
    return Bound((("=", number),))


def bounded(node: Expression, bound: Bound, match: Match) -> Expression | None:
    meaning = column_in(node, match.catalogue)
    held = unit_of(meaning) if meaning else ""
    if bound.unit and isinstance(node, Call) and node.function in DURATIONS:
        node = replace(node, function=f"{bound.unit}s")
    elif bound.unit in SECONDS_IN and meaning and meaning.clock == "duration":
        bound = as_durations(bound)
    elif bound.unit in SECONDS_IN and held in SECONDS_IN and held != bound.unit:
        scale = SECONDS_IN[bound.unit] / SECONDS_IN[held]
        bound = replace(bound, tests=tuple((sign, Number(number.value * scale)) for sign, number in bound.tests))
    elif bound.unit and bound.unit != held and not _may_be_in(bound.unit, meaning):
        return None
    if bound.is_an_age and not (meaning and "age" in meaning.name.lower()):
        return None
    tests = []
    for sign, number in bound.tests:
        value = number_for(number, node, match.catalogue)
        if value is None or (meaning and meaning.role == "year" and value not in YEARS):
            return None
        if (
            meaning
            and meaning.role != "amount"
            and meaning.high
            and abs(value) > FAR_BEYOND * max(abs(meaning.high), 1)
        ):
            return None
        tests.append(call(sign, node, value))
    return all_of(*tests)


def as_durations(bound: Bound) -> Bound:
    tests = ((sign, Number(number.value * SECONDS_IN[bound.unit], "duration")) for sign, number in bound.tests)
    return replace(bound, tests=tuple(tests), unit="")


def _may_be_in(unit: str, meaning: ColumnMeaning | None) -> bool:
    """A number whose heading gives no unit may be a length of time, unless it is money or an age."""
    if not meaning or unit_of(meaning) or meaning.format.unit or meaning.format.style == "money":
        return False
    return unit == "year" or "age" not in spelled_out(meaning.name)


def _is_comparable(node: Expression, match: Match) -> bool:
    is_a_part = isinstance(node, Call) and node.function in ("hour", "day_number")
    return is_a_number(node, match.catalogue) or is_a_part


@rule("Condition", "Attribute Bound")
def attribute_within(match: Match, node: Expression, bound: Bound) -> Condition | None:
    test = bounded(node, bound, match) if _is_comparable(node, match) else None
    # A "driver under 25" is one whose Driver Age is.
    is_an_age = isinstance(node, Name) and spelled_out(node.name)[1:] == ["age"]
    match.confirms |= is_an_age and all(number.value in AGES and not number.unit for _, number in bound.tests)
    return Condition(test) if test else None


@rule("Modifier", "Bound Attribute", cost=0.1)
def _within_attribute(match: Match, bound: Bound, node: Expression) -> Condition | None:
    follows_a_noun = any(span.kind == "NOUN" and span.end == match.parts[0].start for span in match.question.spans)
    if follows_a_noun and match.words(1)[0] in cue("money") and not any(number.unit for _, number in bound.tests):
        return None  # "Customers under 30 spend".
    meaning = column_in(node, match.catalogue)
    if meaning and meaning.type == "integer" and (meaning.high or FEW + 1) <= FEW:  # "4+ bedrooms" are counted there.
        match.confirms = spelled_out(meaning.name)[0] == singular(match.words(1)[-1]) != match.words(1)[-1]
    if role_of(node, match.catalogue) == "period":
        return None  # "Over half an hour" is no hour of the day.
    return attribute_within(match, node, bound) if set(match.gap(1)) <= {"in", "of", "worth", "on", "for"} else None


@rule("Condition", "Attribute Exact", cost=0.3)
def _attribute_is(match: Match, node: Expression, exact: Bound) -> Condition | None:
    if not set(match.gap(1)) <= LINKING - {"in", "to"}:
        return None
    return attribute_within(match, node, exact) if _could_be(node, exact, match) else None


@rule("Modifier", "Exact ~Attribute", cost=0.5)
def _is_attribute(match: Match, exact: Bound, node: Expression) -> Condition | None:
    """ "3 bedroom", "5 star"."""
    is_a_year = exact.tests[0][1].value in YEARS
    is_counted = not is_a_year and role_of(node, match.catalogue) != "period" and _could_be(node, exact, match)
    return attribute_within(match, node, exact) if is_counted else None


def _could_be(node: Expression, exact: Bound, match: Match) -> bool:
    meaning = column_in(node, match.catalogue)
    value = number_for(exact.tests[0][1], node, match.catalogue)
    if not meaning or meaning.low is None or meaning.high is None or value is None:
        return True
    return meaning.low <= value <= meaning.high or value < 1000


@rule("Condition", "Attribute NUMBER or|and|',' NUMBER", cost=0.1)
def _one_of_two_numbers(match: Match, node: Expression, first: Number, second: Number) -> Condition | None:
    if not _is_comparable(node, match) or first.unit or second.unit or not set(match.gap(1)) <= LINKING:
        return None
    return Condition(call("in", node, first.value, second.value), is_a_choice=match.parts[2].kind != "or")


@rule("Modifier", "Bound", cost=0.9)
def _bound_alone(match: Match, bound: Bound) -> Condition | None:
    """Of an age, of a number that is held in the unit that is named, or of the main amount."""
    catalogue = match.catalogue
    if bound.unit and match.before() == ["in"]:
        return None  # "Not ordered in over 90 days" counts back from today.
    if any(span.start == match.parts[-1].end and span.kind == "UNIT" for span in match.question.spans):
        return None
    numbers = [number for _, number in bound.tests]
    could_be_an_age = all(not number.unit and 15 <= number.value <= 100 for number in numbers)
    if bound.is_an_age or (could_be_an_age and bound.unit in ("", "year")):
        match.cost -= 0.6 if bound.is_an_age else 0
        found = named_with(("age",), catalogue)
        if len(found) == 1 and isinstance(found[0], Mention):
            return attribute_within(match, found[0].expression, replace(bound, unit=""))
    if any(number.unit in IN_SECONDS for number in numbers):
        column = held_in(("second",), catalogue)
        return attribute_within(match, column, bound) if column else None
    if bound.unit:
        column = held_in((bound.unit,), catalogue)
        if not column and "took" in match.before(2):
            column = held_in(SECONDS_IN, catalogue)
        return attribute_within(match, column, bound) if column else None
    is_of_a_deal = singular("".join(match.before())) in kind("deals") | cue("sums")
    are_sums = all(number.unit == "money" or (number.value >= 1000 and number.value % 100 == 0) for number in numbers)
    if bound.is_an_age or not (are_sums or (is_of_a_deal and not any(number.unit for number in numbers))):
        return None
    return Condition(all_of(*(call(sign, THE_AMOUNT, number.value) for sign, number in bound.tests)) or THE_AMOUNT)


@rule("Modifier", "loss|gain")
def _profitable(match: Match) -> Condition | None:
    found = named_with(("profit",), match.catalogue)
    if match.before() in (["most"], ["least"]) or len(found) != 1 or not isinstance(found[0], Mention | Figure):
        return None
    return Condition(call("<" if match.parts[0].kind == "loss" else ">", found[0].expression, 0))


@rule("Modifier", "Exact ~UNIT", cost=0.5)
def _so_long(match: Match, exact: Bound, unit: str) -> Condition | None:
    """ "60 month loans"."""
    following = [span.kind for span in match.question.spans if span.start == match.parts[-1].end]
    return _bound_alone(match, replace(exact, unit=unit)) if "NOUN" in following else None


@rule("Condition", "Bound per ~UNIT", cost=0.3)
def _so_much_a_period(match: Match, bound: Bound, unit: str) -> Condition | None:
    """ "Over $100 a month" is of the monthly amount."""
    words = {"month": {"monthly", "mrr"}, "year": {"annual", "yearly", "arr"}}.get(unit, {f"{unit}ly"})
    found = [
        name
        for name, column in every_column(match.catalogue).items()
        if column.role in ("amount", "level") and words.intersection(spelled_out(column.name))
    ]
    is_a_count = any(number.unit != "money" and number.value < SMALLEST_SUM for _, number in bound.tests)
    return attribute_within(match, found[0], bound) if len(found) == 1 and not is_a_count else None


@rule("Modifier", "NUMBER ~Attribute ~or_more|or_less")
def _so_many_or_more(match: Match, number: Number, node: Expression) -> Condition | None:
    """ "7 nights or more"."""
    bound = Bound(((">=" if match.parts[2].kind == "or_more" else "<=", number),))
    return attribute_within(match, node, bound)


@rule("Bound", "NUMBER ~UNIT ~or_more|or_less")
def _so_long_or_more(match: Match, number: Number, unit: str) -> Bound:
    return Bound(((">=" if match.parts[2].kind == "or_more" else "<=", number),), unit=unit)


@rule("Modifier", "ORDINAL ~COLUMN", cost=0.2)
def _nth_of_a_few(match: Match, nth: int, column: Name) -> Condition | None:
    """ "In first class"."""
    meaning = column_in(column, match.catalogue)
    if not meaning or meaning.type != "integer" or (meaning.distinct or FEW_GRADES + 1) > FEW_GRADES:
        return None
    if meaning.role == "amount" or unit_of(meaning):
        return None  # "The first day" is no number of days.
    return Condition(call("=", column, nth)) if (meaning.low or 0) <= nth <= (meaning.high or 0) else None
