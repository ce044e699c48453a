"""Rules for figures: summaries and counts."""

from stillroom.core.query import Call, Expression, Name, Rows, Summary, Value, call
from stillroom.queries.expanding import definition_of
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
    is_a_time_of_day,
    quantity_of,
    role_of,
)
from stillroom.questions.exact.meanings import THE_ROWS, Condition, Figure
from stillroom.questions.spans.span import OF_THE_DATA, Flag, Noun, Number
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
    if summary == "sum" and meaning and (meaning.is_a_scale or meaning.format.style in ("fraction", "percent")):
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
    if adds_up(measure, match.catalogue):
        return Figure(Summary(summary, measure))
    return _of_each_thing(summary, measure, match)


def _of_each_thing(summary: str, measure: Name, match: Match, using: Value | None = None) -> Figure | None:
    """Order value is a total over the number of orders, so its median is that of each order's total."""
    formula = definition_of(measure, match.catalogue)
    if not isinstance(formula, Call) or formula.function != "/":
        return None
    total, things = formula.arguments
    if not isinstance(things, Summary) or things.function != "distinct" or things.of is None:
        return None
    return Figure(Summary(summary, total, using, per=(things.of,)))


@rule("Figure", "MEASURE ~'%'|'percent'|'percentage'|'pct'|'rate'|'ratio'", cost=0.05)
def _measure_in_percent(match: Match, measure: Name) -> Figure | None:
    """ "Margin %"."""
    meaning = match.catalogue.table(measure.table).measure(measure.name)
    return Figure(measure) if meaning and meaning.format.style == "fraction" else None


@rule("Figure", "SUMMARY ~NOUN", cost=0.2)
def _amount_of_what_was_done(match: Match, summary: str, noun: Noun) -> Figure | None:
    """ "Total invoiced" is the amount of the invoices."""
    table = match.catalogue.table(noun.table)
    amount = table.column(table.main_amount)
    if not match.words(1)[-1].endswith("ed") or noun.key or not amount or amount.format.style != "money":
        return None
    return summarised(summary, Name(amount.name, table.name), match)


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
    is_a_time = is_a_time or is_a_time_of_day(column, match.catalogue)
    return Figure(Summary("min" if match.parts[0].kind == "first" else "max", column)) if is_a_time else None


@rule("Figure", "difference between? highest and lowest Attribute")
def _range(match: Match, node: Expression) -> Figure | None:
    if not is_a_quantity(node, match.catalogue):
        return None
    return Figure(call("-", Summary("max", node), Summary("min", node)))


@rule("Figure", "ORDINAL ~percentile Attribute|Measure")
def _percentile(match: Match, percent: int, node: Expression) -> Figure | None:
    if column_in(node, match.catalogue) is None and isinstance(node, Name) and not adds_up(node, match.catalogue):
        return _of_each_thing("percentile", node, match, Value(percent))
    return Figure(Summary("percentile", node, Value(percent))) if is_a_number(node, match.catalogue) else None


@rule("Figure", "'p' ~NUMBER Attribute")
def _short_percentile(match: Match, percent: Number, node: Expression) -> Figure | None:
    return _percentile(match, int(percent.value), node) if percent.is_a_count and percent.value < 100 else None


# Counts.


@rule("count", "'count' ~'the'? ~count")
def _count_the_number_of(match: Match) -> str | None:
    return "count" if match.words(-1)[-1] == "of" else None


@rule("Figure", "count Noun", "SUMMARY? count 'of'? distinct Noun")
def _count_first(match: Match, *values: object) -> Figure | None:
    *summary, noun = values
    assert isinstance(noun, Noun)
    if (summary and summary[0] not in (None, "sum")) or (noun.key and match.words(-1)[-1].endswith("ed")):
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
    is_a_sum = any(singular(word) in cue("sums") for word in match.words(0) + match.words(1))
    match.cost += 1 if is_a_sum else 0
    return Figure(count_of(noun), noun) if summary == "sum" and not is_a_verb and isinstance(noun, Noun) else None


@rule("Figure", "count ~FLAG", cost=0.4)
def _count_of_a_yes(match: Match, flag: Flag) -> Figure | None:
    """ "The number of survivors"."""
    is_a_plural = (
        match.words(1)[-1].endswith("s")
        and match.words(0)[-1] == "of"
        and match.before() in (["highest"], ["lowest"], ["by"])
    )
    return Figure(Summary("count", Rows(flag.column.table), only=flag_test(flag))) if is_a_plural else None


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
    if getattr(node, "function", "") == "hour":
        return None  # "How many hours" is a length of time.
    if match.words(0)[0].startswith("frequenc"):
        return None  # It asks how often each value occurs.
    meaning = column_in(node, match.catalogue)
    said = match.words(int(counts_first))[-1]
    describes = any(span.kind == "NOUN" and span.start == match.parts[-1].end for span in match.question.spans)
    if (said.endswith("ed") and (role != "amount" or describes)) or (role == "date" and said not in ("dates", "days")):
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
def _different_values(match: Match, node: Expression) -> Figure | None:
    """ "Different numbers of seats" are the values themselves."""
    return None if "numbers" in match.words(1) else Figure(Summary("distinct", node))


@rule("Figure", "how_much Attribute|Measure")
def _how_much(match: Match, node: Expression) -> Figure | None:
    if match.words(0)[0] == "what" or not set(match.gap(1)) <= {"of", "in", "the", "our", "total"}:
        return None
    if column_in(node, match.catalogue) is None:
        return Figure(node) if isinstance(node, Name) else None
    return Figure(Summary("sum", node)) if role_of(node, match.catalogue) == "amount" else None


@rule("Size", "Noun")
def _size_of_a_deal(match: Match, noun: Noun) -> Name | None:
    """Where each row is a claim or the like, "the average claim" is of its amount."""
    table = match.catalogue.table(noun.table) if noun.table and not noun.key else None
    amount = table.column(table.main_amount) if table and table.row in cue("sums") | cue("sized") else None
    if not table or not amount or amount.format.style != "money":
        return None
    return Name(amount.name, table.name)


@rule("Figure", "SUMMARY Size", cost=0.5)
def _summary_of_sizes(match: Match, summary: str, amount: Name) -> Figure | None:
    is_plural = match.words(1)[-1].endswith("s")
    fits = match.gap(1) == ["of"] and is_plural if summary == "sum" else not match.gap(1) and not is_plural
    goes_on = any(span.start == match.parts[1].end and span.kind in OF_THE_DATA for span in match.question.spans)
    return summarised(summary, amount, match) if fits and not goes_on else None


@rule("Figure", "ORDINAL ~percentile Size", cost=0.5)
def _percentile_of_sizes(match: Match, percent: int, amount: Name) -> Figure | None:
    return _percentile(match, percent, amount)


@rule("Figure", "SUMMARY? 'dollar' ~'volume'|'value'", "SUMMARY ~'value' ~'of' Noun", cost=0.9)
def _worth_in_all(match: Match, summary: str | None, noun: Noun | None = None) -> Figure | None:
    """Where the main amount is a price that each row has, such as a house's."""
    tables = [table for table in match.catalogue.tables if not noun or (table.name == noun.table and not noun.key)]
    amount = tables[0].column(tables[0].main_amount) if len(tables) == 1 else None
    if summary not in (None, "sum") or not amount or amount.format.style != "money" or quantity_of(tables[0]):
        return None
    return Figure(Summary("sum", Name(amount.name, tables[0].name)))
