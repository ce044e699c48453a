"""Rules for figures that are made of other figures: an average day, a ratio, a rate, a weighted average."""

from dataclasses import replace

from stillroom.core.query import Call, Expression, Name, Summary, call
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    adds_up,
    column_in,
    count_of,
    flag_test,
    is_a_number,
    is_a_quantity,
    role_of,
    unit_of,
    usual_figure,
)
from stillroom.questions.exact.meanings import THE_DATE, Condition, Figure, Target
from stillroom.questions.exact.rules.figures import summarised
from stillroom.questions.spans.span import Flag, Noun, Number
from stillroom.questions.spans.vocabulary import cue


@rule("Total", "Target")
def _total(match: Match, target: Target) -> Expression | None:
    """What adds up over the rows of a day, or of a customer."""
    figure = usual_figure(target, match.catalogue)
    counts_periods = isinstance(figure, Summary) and figure.function == "distinct" and isinstance(figure.of, Call)
    return figure if figure and adds_up(figure, match.catalogue) and not counts_periods else None


@rule("Each", "per Noun")
def _each_thing(match: Match, noun: Noun) -> Expression | Noun:
    return noun


@rule("Each", "per UNIT", "each ~UNIT")
def _each_period(match: Match, unit: str) -> Expression | None:
    if {*match.before(), match.words(0)[0]} & {"in", "for", "by", "within"}:
        return None  # "The average in each year" has a row for each.
    return call(unit, THE_DATE) if unit in ("day", "week", "month", "quarter", "year") else None


def _for_each(summary: str, total: Expression, each: Expression | Noun, match: Match) -> Figure | None:
    if summary not in ("avg", "median", "min", "max"):
        return None
    if not isinstance(each, Noun):
        return Figure(Summary(summary, total, per=(each,)))
    if not each.table:
        return None
    things = match.catalogue.table(each.table).things
    key = each.key or next((thing.key for thing in things if each.label in (thing.label, thing.key)), "")
    owner = getattr(getattr(total, "of", total), "table", "")
    if not each.key and owner == each.table:  # Each row is one.
        if isinstance(total, Summary) and total.function != "sum":
            return None
        return Figure(Summary(summary, total.of if isinstance(total, Summary) else total))
    return Figure(Summary(summary, total, per=(Name(key, each.table),))) if key else None


@rule("Figure", "SUMMARY Total Each")
def _average_for_each(match: Match, summary: str, total: Expression, each: Expression | Noun) -> Figure | None:
    match.cost += 1.2 if summary in ("min", "max") and isinstance(each, Noun) else 0
    return _for_each(summary, total, each, match)


@rule("Figure", "Total Each SUMMARY", cost=0.1)
def _for_each_on_average(match: Match, total: Expression, each: Expression | Noun, summary: str) -> Figure | None:
    return _for_each(summary, total, each, match) if summary == "avg" else None


@rule("Figure", "SUMMARY Attribute per Noun", cost=0.1)
def _average_row(match: Match, summary: str, node: Expression, noun: Noun) -> Figure | None:
    """ "Average salary per employee", where each row is one."""
    is_each_row = not noun.key and getattr(node, "table", "") in (noun.table or getattr(node, "table", ""),)
    return summarised(summary, node, match) if is_each_row and summary in ("avg", "median") else None


@rule("Figure", "SUMMARY EVERY Sum", "SUMMARY ~'of' EVERY Sum")
def _average_period(match: Match, summary: str, unit: str, total: Expression) -> Figure | None:
    return None if unit == "hour" else _for_each(summary, total, call(unit, THE_DATE), match)


@rule("Figure", "EVERY ~SUMMARY Total", cost=0.4)
def _daily_average(match: Match, unit: str, summary: str, total: Expression) -> Figure | None:
    return _average_period(match, summary, unit, total) if unit == "day" and summary == "avg" else None


@rule("Figure", "SUMMARY NOUN ~Total", cost=0.4)
def _average_things_total(match: Match, summary: str, noun: Noun, total: Expression) -> Figure | None:
    """ "Average order revenue"."""
    return _for_each(summary, total, noun, match) if noun.key and getattr(total, "function", "sum") == "sum" else None


@rule("Sum", "Total")
def _sum(match: Match, total: Expression) -> Expression:
    return total


@rule("Sum", "Attribute", cost=0.3)
def _sum_of_a_level(match: Match, node: Expression) -> Expression | None:
    """Times and fares are mostly averaged, but in a ratio they are added up."""
    meaning = column_in(node, match.catalogue)
    is_a_level = meaning is not None and meaning.role == "level" and meaning.format.style not in ("fraction", "percent")
    is_of_a_kind_that_adds = meaning is not None and bool(unit_of(meaning) or meaning.format.unit)
    return Summary("sum", node) if is_a_level and is_of_a_kind_that_adds else None


@rule("Sum", "Total 'of'|'from'|'for' ~Noun? Condition", cost=0.2)
def _sum_of_some_rows(match: Match, total: Expression, noun: Noun | None, condition: Condition) -> Expression | None:
    is_plain = isinstance(total, Summary) and total.only is None and not condition.times and not (noun and noun.key)
    return replace(total, only=condition.test) if isinstance(total, Summary) and is_plain else None


@rule("Figure", "Sum divided Sum", "ratio Sum to|divided Sum", "Sum to Sum ~ratio")
@rule("Figure", "Sum 'as' share 'of' Sum")
def _ratio(match: Match, top: Expression, bottom: Expression) -> Figure | None:
    if top == bottom or any(part.carried for part in match.parts):
        return None
    is_a_comparison = match.words(1) == ["over"] and not {*match.gap(1), *match.gap(2)} <= {"the", "all"}
    if is_a_comparison or (
        getattr(bottom, "only", None) and not getattr(top, "only", None) and match.words(1) != ["over"]
    ):
        return None  # "Who is over their limit" divides nothing, and a condition at the end is on both.
    return Figure(call("/", top, bottom))


@rule("Figure", "SUMMARY? Sum per Attribute", cost=0.1)
def _per_amount(match: Match, summary: str | None, top: Expression, node: Expression) -> Figure | None:
    """ "Signups per visit" divides one total by the other."""
    is_a_unit = match.words(-1)[0] in cue("units") and is_a_quantity(node, match.catalogue)
    if (
        (role_of(node, match.catalogue) != "amount" and not is_a_unit)
        or summary not in (None, "avg")
        or match.words(-2) == ["a"]
    ):
        return None
    return None if top == Summary("sum", node) else Figure(call("/", top, Summary("sum", node)))


@rule("Figure", "Sum per ~NUMBER ~Total")
def _per_so_many(match: Match, top: Expression, number: Number, bottom: Expression) -> Figure | None:
    """ "Complaints per 1,000 customers"."""
    if top == bottom or number.value not in (100, 1000, 10_000, 100_000, 1_000_000):
        return None
    return Figure(call("/", call("*", top, number.value), bottom))


@rule("Figure", "Figure minus|plus Figure", "Total minus|plus Total", cost=0.35)
def _difference(match: Match, first: Figure | Expression, second: Figure | Expression) -> Figure | None:
    parts = [each.expression if isinstance(each, Figure) else each for each in (first, second)]
    if parts[0] == parts[1] or any(part.carried for part in match.parts):
        return None
    return Figure(call("-" if match.parts[1].kind == "minus" else "+", *parts))


@rule("Figure", "Modifier ~rate", "rate 'of' Modifier", cost=0.4)
def _rate(match: Match, condition: Condition) -> Figure | None:
    if match.parts[0].kind == "rate" and match.words(0) != ["rate"]:
        return None  # "What % of directors" starts with the whole.
    return None if condition.times else Figure(Summary("share", condition.test))


def _weighted(value: Expression, weight: Expression, match: Match) -> Figure | None:
    if value == weight or not (is_a_number(value, match.catalogue) and is_a_number(weight, match.catalogue)):
        return None
    return Figure(
        call("/", Summary("sum", call("*", value, weight)), Summary("sum", weight, only=call("present", value)))
    )


@rule("Figure", "Attribute ~weighted SUMMARY? Attribute")
def _weight_first(match: Match, weight: Expression, summary: str | None, value: Expression) -> Figure | None:
    return _weighted(value, weight, match) if summary in (None, "avg") and match.words(1) == ["weighted"] else None


@rule("Figure", "weighted ~SUMMARY Attribute 'by'|'using'|'with'|weighted Attribute")
def _weight_last(match: Match, summary: str, value: Expression, weight: Expression) -> Figure | None:
    return _weighted(value, weight, match) if summary == "avg" else None


@rule("Figure", "Figure ','? weighted Attribute")
def _weighted_by(match: Match, figure: Figure, weight: Expression) -> Figure | None:
    average = figure.expression
    if not isinstance(average, Summary) or average.function != "avg" or average.per or average.of is None:
        return None
    return _weighted(average.of, weight, match)


@rule("Figure", "RATE")
def _rate_of_an_event(match: Match, flag: Flag) -> Figure:
    return Figure(Summary("share", flag_test(flag)))


@rule("Figure", "Total per Noun", cost=0.2)
def _for_each_row(match: Match, total: Expression, noun: Noun) -> Figure | None:
    """ "Revenue per booking", where each row is one, is an average. Nobody wants it for every booking."""
    is_a_row = not noun.key and noun.table == getattr(getattr(total, "of", total), "table", "")
    return _for_each("avg", total, noun, match) if is_a_row and match.words(1) != ["a"] else None


@rule("Figure", "count Noun 'does'|'do'|'did' ~'a'|'an'|'each'|'the' ~'average'|'typical'? ~Noun", cost=-0.3)
def _average_count(match: Match, counted: Noun, each: Noun) -> Figure | None:
    """ "How many lines does an order have?" """
    is_averaged = match.words(3) != ["each"] and bool(
        {"average", "typically", "typical", "avg"} & set(match.question.words(0, len(match.question.tokens)))
    )
    return _for_each("avg", count_of(counted), each, match) if is_averaged else None


@rule("Figure", "Modifier ~Total 'as' share 'of' Total")
def _part_of_its_whole(match: Match, condition: Condition, part: Expression, whole: Expression) -> Figure | None:
    """ "Billable hours as a share of all hours"."""
    if part != whole or not isinstance(part, Summary) or any(each.carried for each in match.parts):
        return None
    return Figure(call("/", replace(part, only=condition.test), whole))


@rule("Figure", "distinct ~Noun")
def _so_many_different(match: Match, noun: Noun) -> Figure:
    """ "Unique buyers", with nothing before it, asks how many."""
    match.cost += 0.9 if match.before() else -0.9
    return Figure(count_of(noun), noun)
