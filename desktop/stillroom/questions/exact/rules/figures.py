"""Rules for figures: summaries, counts, rates and ratios."""

from dataclasses import replace

from stillroom.core.query import Expression, Name, Summary, Value, call
from stillroom.queries.inferring.vocabulary import singular
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    adds_up,
    column_in,
    count_of,
    flag_test,
    is_a_date,
    is_a_number,
    is_a_quantity,
    role_of,
    usual_figure,
)
from stillroom.questions.exact.meanings import THE_DATE, THE_ROWS, Condition, Figure, Target
from stillroom.questions.spans.span import Flag, Noun, Number
from stillroom.questions.spans.vocabulary import cue

AFTER_A_SUMMARY = cue("after_a_summary")


@rule("Figure", "MEASURE")
def _measure(match: Match, measure: Name) -> Figure:
    return Figure(measure)


def summarised(summary: str, node: Expression, match: Match) -> Figure | None:
    catalogue = match.catalogue
    role = role_of(node, catalogue)
    if summary in ("min", "max"):
        return Figure(Summary(summary, node)) if is_a_number(node, catalogue) or is_a_date(node, catalogue) else None
    if summary == "mode":
        return Figure(Summary(summary, node))
    if role == "flag" and summary in ("sum", "avg"):
        return Figure(Summary("share" if summary == "avg" else "sum", node))
    if (
        not is_a_number(node, catalogue)
        or role in ("identifier", "period")
        or (summary == "sum" and role in ("year", "code"))
    ):
        return None
    meaning = column_in(node, catalogue)
    if summary == "sum" and meaning and meaning.format.style in ("fraction", "percent"):
        return None
    return Figure(Summary(summary, node))


@rule("Figure", "SUMMARY Attribute")
def _summary_first(match: Match, summary: str, node: Expression) -> Figure | None:
    match.cost += 0 if set(match.gap(1)) <= AFTER_A_SUMMARY else 0.5
    return summarised(summary, node, match)


@rule("Figure", "Attribute ~SUMMARY", cost=0.3)
def _summary_last(match: Match, node: Expression, summary: str) -> Figure | None:
    return summarised(summary, node, match)


@rule("Figure", "SUMMARY Measure")
def _summary_of_a_measure(match: Match, summary: str, measure: Name) -> Figure | None:
    """The average of a margin is the margin. That of revenue is the average row's."""
    if summary == "sum" or (summary == "avg" and not adds_up(measure, match.catalogue)):
        return Figure(measure)
    return Figure(Summary(summary, measure)) if adds_up(measure, match.catalogue) else None


@rule("Measure", "MEASURE")
def _plain_measure(match: Match, measure: Name) -> Name:
    return measure


@rule("Measure", "Modifier ~Measure", carries=True, cost=0.2)
def _modified_measure(match: Match, condition: Condition, measure: Name) -> Name:
    return measure


@rule("Figure", "Measure ~SUMMARY", cost=0.3)
def _measure_total(match: Match, measure: Name, summary: str) -> Figure | None:
    return _summary_of_a_measure(match, summary, measure)


@rule("Figure", "first|latest COLUMN")
def _first_date(match: Match, column: Name) -> Figure | None:
    is_a_time = is_a_date(column, match.catalogue) or role_of(column, match.catalogue) == "year"
    return Figure(Summary("min" if match.parts[0].kind == "first" else "max", column)) if is_a_time else None


@rule("Figure", "difference between? highest and lowest Attribute")
def _range(match: Match, node: Expression) -> Figure | None:
    if not is_a_quantity(node, match.catalogue):
        return None
    return Figure(call("-", Summary("max", node), Summary("min", node)))


@rule("Figure", "ORDINAL ~percentile Attribute|Measure")
def _percentile(match: Match, percent: int, node: Expression) -> Figure | None:
    if column_in(node, match.catalogue) is None and isinstance(node, Name) and not adds_up(node, match.catalogue):
        return None
    return Figure(Summary("percentile", node, Value(percent))) if is_a_number(node, match.catalogue) else None


@rule("Figure", "'p' ~NUMBER Attribute")
def _short_percentile(match: Match, percent: Number, node: Expression) -> Figure | None:
    return _percentile(match, int(percent.value), node) if percent.is_a_count and percent.value < 100 else None


# Counts.


@rule("Figure", "count Noun", "SUMMARY? count 'of'? distinct Noun")
def _count_first(match: Match, *values: object) -> Figure | None:
    *summary, noun = values
    assert isinstance(noun, Noun)
    if summary and summary[0] not in (None, "sum"):
        return None
    return Figure(count_of(noun), noun)


@rule("Figure", "Noun ~count", cost=0.1)
def _count_last(match: Match, noun: Noun) -> Figure | None:
    return (
        None
        if match.words(1)[0] in ("how", "number", "no", "amount") and match.parts[1].kind == "count"
        else Figure(count_of(noun), noun)
    )


@rule("Figure", "SUMMARY ~Noun", "Noun ~SUMMARY", cost=0.4)
def _total_things(match: Match, first: str | Noun, second: str | Noun) -> Figure | None:
    summary, noun = (first, second) if isinstance(second, Noun) else (second, first)
    is_a_verb = match.words(1)[-1].endswith("ed")
    return Figure(count_of(noun), noun) if summary == "sum" and not is_a_verb and isinstance(noun, Noun) else None


@rule("Figure", "count", cost=0.7)
def _count_alone(match: Match) -> Figure | None:
    if (
        any(
            span.start == match.parts[0].end and span.kind == "NOUN" and span.cost == 0 for span in match.question.spans
        )
        and match.words(0)[0] == "how"
    ):
        return None
    return None if match.words(0)[-1] == "of" or match.words(0) == ["volume"] else Figure(count_of(THE_ROWS), THE_ROWS)


@rule("Figure", "count", cost=1.1)
def _count_of_what_follows(match: Match) -> Figure | None:
    """ "Number of women": the condition that follows says which rows."""
    following = [span for span in match.question.spans if span.start == match.parts[0].end]
    is_a_kind = any(span.kind in ("VALUE", "FLAG", "missing") for span in following)
    return Figure(count_of(THE_ROWS), THE_ROWS) if match.words(0)[-1] == "of" and is_a_kind else None


@rule("Figure", "count Attribute", cost=0.1)
@rule("Figure", "Attribute ~count", cost=0.5)
def _count_of_an_attribute(match: Match, node: Expression) -> Figure | None:
    """So many units are their total, and so many countries are the different ones."""
    role = role_of(node, match.catalogue)
    is_a_total = "total" in match.question.words(0, len(match.question.tokens))
    counts_first = match.parts[0].kind == "count"
    if match.words(0)[0].startswith("frequenc"):
        return None  # It asks how often each value occurs.
    meaning = column_in(node, match.catalogue)
    said = match.words(int(counts_first))[-1]
    if (said.endswith("ed") and role != "amount") or (role == "date" and said not in ("dates", "days")):
        return None
    if counts_first and not set(match.gap(1)) <= {"of", "the", "our", "all", "total"}:
        return None
    if (
        role == "amount"
        and meaning
        and meaning.format.style == "money"
        and singular(match.words(int(counts_first))[-1]) in cue("sums")
    ):
        if "amount" in match.words(0):
            return Figure(Summary("sum", node))
        match.cost += 0.3  # "How many sales" counts them.
        return (
            Figure(count_of(Noun(node.table)), Noun(node.table))
            if isinstance(node, Name) and len(match.catalogue.table(node.table).things) < 2
            else None
        )
    if role == "amount" or (role == "level" and counts_first and is_a_total and meaning and meaning.type == "integer"):
        return Figure(Summary("sum", node))
    if counts_first and role in ("category", "name", "identifier", "code", "period", "date", "year", "text"):
        match.cost += 0 if match.words(1)[-1].endswith("s") else 0.8
        table = match.catalogue.table(node.table) if isinstance(node, Name) and meaning else None
        if (
            table
            and meaning
            and role == "name"
            and (meaning.distinct or table.rows) > 0.95 * table.rows
            and len(table.things) < 2
        ):
            return Figure(count_of(Noun(table.name)), Noun(table.name))  # Two films with one title are still two.
        return Figure(Summary("distinct", node))
    return None


@rule("Attribute", "count COLUMN", cost=0.15)
def _number_that_is_held(match: Match, column: Name) -> Name | None:
    """ "Number of bedrooms" is the column."""
    meaning = column_in(column, match.catalogue)
    is_a_count = meaning is not None and is_a_quantity(column, match.catalogue) and meaning.format.style != "money"
    return column if is_a_count and match.words(0)[-1] == "of" else None


@rule("Figure", "count distinct Attribute", "distinct ~count Attribute")
def _different_values(match: Match, node: Expression) -> Figure:
    return Figure(Summary("distinct", node))


@rule("Figure", "how_much Attribute|Measure")
def _how_much(match: Match, node: Expression) -> Figure | None:
    if match.words(0)[0] == "what" or not set(match.gap(1)) <= {"of", "in", "the", "our", "total"}:
        return None
    if column_in(node, match.catalogue) is None:
        return Figure(node) if isinstance(node, Name) else None
    return Figure(Summary("sum", node)) if role_of(node, match.catalogue) == "amount" else None


# Figures of figures.


@rule("Total", "Target")
def _total(match: Match, target: Target) -> Expression | None:
    """What adds up over the rows of a day, or of a customer."""
    figure = usual_figure(target, match.catalogue)
    return figure if figure and adds_up(figure, match.catalogue) else None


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


@rule("Figure", "SUMMARY EVERY Total", "SUMMARY ~'of' EVERY Total")
def _average_period(match: Match, summary: str, unit: str, total: Expression) -> Figure | None:
    return None if unit == "hour" else _for_each(summary, total, call(unit, THE_DATE), match)


@rule("Figure", "EVERY ~SUMMARY Total", cost=0.4)
def _daily_average(match: Match, unit: str, summary: str, total: Expression) -> Figure | None:
    return _average_period(match, summary, unit, total) if unit == "day" and summary == "avg" else None


@rule("Figure", "SUMMARY NOUN ~Total", cost=0.4)
def _average_things_total(match: Match, summary: str, noun: Noun, total: Expression) -> Figure | None:
    """ "Average order revenue"."""
    return _for_each(summary, total, noun, match) if noun.key and getattr(total, "function", "sum") == "sum" else None


@rule("Figure", "Total divided Total", "ratio Total to|divided Total", "Total to Total ~ratio")
@rule("Figure", "Total 'as' share 'of' Total")
def _ratio(match: Match, top: Expression, bottom: Expression) -> Figure | None:
    if top == bottom or any(part.carried for part in match.parts):
        return None
    return Figure(call("/", top, bottom))


@rule("Figure", "SUMMARY? Total per Attribute", cost=0.1)
def _per_amount(match: Match, summary: str | None, top: Expression, node: Expression) -> Figure | None:
    """ "Signups per visit" divides one total by the other."""
    is_a_unit = match.words(-1)[0] in cue("units") and is_a_quantity(node, match.catalogue)
    if (
        (role_of(node, match.catalogue) != "amount" and not is_a_unit)
        or summary not in (None, "avg")
        or match.words(-2) == ["a"]
    ):
        return None
    return Figure(call("/", top, Summary("sum", node)))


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
