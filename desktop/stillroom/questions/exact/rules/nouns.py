"""Rules for what a question talks about: things (Noun), and values that each row has (Attribute)."""

import math
from dataclasses import replace
from typing import Any

from stillroom.core.clock import SECONDS_IN, round_step
from stillroom.core.query import Expression, Name, Value, call, walk
from stillroom.queries.inferring.vocabulary import singular
from stillroom.queries.links import tables_above
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    column_in,
    held_in,
    in_a_unit,
    is_a_date,
    is_a_number,
    is_a_quantity,
    is_a_time_of_day,
    named_with,
    names_a_doer,
    role_of,
    typical_time,
    unit_of,
)
from stillroom.questions.exact.meanings import THE_DATE, THE_ROWS, Condition, Figure, Mention, Operation, Subject
from stillroom.questions.spans.finding import OF_THE_DATA
from stillroom.questions.spans.span import SURE_NAME, Noun
from stillroom.questions.spans.vocabulary import cue, spelled_out, vocabulary

INSIDE_A_NAME = {"of", "the", "our", "a", "an", "s", "for", "their", "each", "all", "on", "its"}


@rule("Noun", "NOUN")
@rule("Attribute", "Duration")
def _itself(match: Match, value: Any) -> Any:
    return value


@rule("Attribute", "COLUMN")
def _column(match: Match, column: Name) -> Name | None:
    return None if names_a_doer(match.words(0), column, match.catalogue) else column


@rule("Noun", "rows", cost=0.3)
@rule("Noun", "everyone", cost=0.6)
def _the_rows(match: Match) -> Noun:
    return THE_ROWS


@rule("Noun", "Noun ~rows", "distinct Noun", "Noun ~'accounts'|'base'", cost=0.1)
def _same_noun(match: Match, noun: Noun) -> Noun | None:
    is_another = any(span.kind == "NOUN" and span.start == match.parts[-1].start for span in match.question.spans)
    return None if match.parts[-1].kind == "rows" and (noun.key or is_another) else noun


@rule("Noun", "Modifier ~Noun", carries=True, cost=0.2)
@rule("Attribute", "Modifier ~Attribute", carries=True, cost=0.2)
@rule("Figure", "Modifier ~Figure", carries=True, cost=0.25)
def _modified(match: Match, condition: Condition, head: Any) -> Any:
    return head


def _belongs(attribute: Expression, noun: Noun, match: Match) -> bool:
    if not isinstance(attribute, Name) or not noun.table:
        return False
    if attribute.table == noun.table:
        return True
    match.cost += 0.5
    return attribute.table in tables_above(match.catalogue, noun.table)


@rule("Attribute", "NOUN ~COLUMN", "NOUN ~'s' ~COLUMN", cost=0.3)
def _of_a_noun(match: Match, noun: Noun, column: Name) -> Name | None:
    """ "Supplier country". A name belongs only to the thing that it names."""
    is_a_plural = len(match.parts) == 2 and singular(match.words(0)[-1]) != match.words(0)[-1] != "sales"
    if is_a_plural or match.words(-1)[-1].endswith("ed"):
        return None
    if role_of(column, match.catalogue) in ("name", "identifier") and noun.key and column not in noun.columns:
        return None
    if noun.key and is_a_quantity(column, match.catalogue):
        return None  # "Order value" is of whole orders.
    return column if _belongs(column, noun, match) else None


@rule("Attribute", "NOUN label", cost=0.2)
def _label(match: Match, noun: Noun) -> Name | None:
    is_a_name = bool(noun.label) and role_of(noun.columns[0], match.catalogue) != "identifier"
    return noun.columns[0] if is_a_name and set(match.gap(1)) <= {"s"} else None


@rule("Attribute", "COLUMN ~'plan'|'tier'|'line'|'range'|'style'|'brand'", cost=0.5)
@rule("Attribute", "COLUMN ~kind_of", "kind_of ~'of' COLUMN", cost=0.3)
def _kind(match: Match, column: Name) -> Name | None:
    """ "Contract type" is the column Contract."""
    meaning = column_in(column, match.catalogue)
    is_a_code = meaning is not None and meaning.type == "integer" and (meaning.distinct or 99) < 20
    return column if role_of(column, match.catalogue) in ("category", "code", "flag") or is_a_code else None


@rule("Attribute", "UNIT", cost=0.1)
def _period(match: Match, unit: str) -> Expression | None:
    return None if unit in ("minute", "second") else call(unit, THE_DATE)


@rule("Attribute", "COLUMN ~UNIT", cost=0.2)
def _period_after(match: Match, column: Name, unit: str) -> Expression | None:
    return _period_of(match, unit, column)


@rule("Attribute", "UNIT COLUMN", cost=0.2)
def _period_before(match: Match, unit: str, column: Name) -> Expression | None:
    is_inside = set(match.gap(1)) <= {*INSIDE_A_NAME, "they", "were", "was", "it"}
    return _period_of(match, unit, column) if is_inside else None


def _period_of(match: Match, unit: str, column: Name) -> Expression | None:
    if unit == "hour" and is_a_time_of_day(column, match.catalogue):
        return call(unit, column)
    if not is_a_date(column, match.catalogue) or unit in ("minute", "second"):
        return None
    return None if "date" in match.words(0) + match.words(1) and unit == "day" else call(unit, column)


@rule("Duration", "UNIT from|between Moment to|and Moment")
def _between_two_dates(match: Match, unit: str, first: Name, second: Name) -> Expression | None:
    if first == second or not (is_a_date(first, match.catalogue) and is_a_date(second, match.catalogue)):
        return None
    if match.parts[1].kind == "between" and typical_time(first, match.catalogue) > typical_time(
        second, match.catalogue
    ):
        first, second = second, first
    return call(f"{unit}s", first, second) if unit in (*SECONDS_IN, "month", "year") else None


@rule("Duration", "UNIT to COLUMN", cost=0.3)
def _until_a_date(match: Match, unit: str, column: Name) -> Expression | None:
    """ "Days to ship" start at the main date."""
    is_the_main_date = column.name == match.catalogue.table(column.table).main_date.strip('"')
    if match.before() and match.before()[0].isdecimal():
        return None  # "Over 2 days to resolve" has its own rule.
    if not is_a_date(column, match.catalogue) or is_the_main_date or unit not in (*SECONDS_IN, "month", "year"):
        return None
    return call(f"{unit}s", THE_DATE, column)


@rule("Attribute", "length COLUMN", "COLUMN ~length", cost=0.4)
def _length(match: Match, column: Name) -> Expression | None:
    meaning = column_in(column, match.catalogue)
    return call("length", column) if meaning and meaning.role in ("text", "name") else None


@rule("Attribute", "COLUMN times COLUMN", cost=0.2)
def _product(match: Match, first: Name, second: Name) -> Expression | None:
    are_numbers = is_a_number(first, match.catalogue) and is_a_number(second, match.catalogue)
    return call("*", first, second) if are_numbers else None


@rule("Added", "COLUMN plus COLUMN", "Added plus COLUMN")
def _added(match: Match, first: Expression, second: Name) -> Expression | None:
    are_quantities = is_a_quantity(first, match.catalogue) and is_a_quantity(second, match.catalogue)
    return call("+", first, second) if are_quantities and second not in walk(first) else None


@rule("Attribute", "Added plus COLUMN", cost=0.3)
def _sum_of_several(match: Match, first: Expression, second: Name) -> Expression | None:
    return _added(match, first, second)


@rule("Attribute", "COLUMN minus|plus COLUMN", cost=0.9)
def _sum_of_two(match: Match, first: Name, second: Name) -> Expression | None:
    if (
        not (is_a_quantity(first, match.catalogue) and is_a_quantity(second, match.catalogue))
        or first.table != second.table
    ):
        return None
    return call("-" if match.parts[1].kind == "minus" else "+", first, second)


@rule("Attribute", "Attribute ~'in' ~UNIT", "Attribute '(' ~'in'? ~UNIT ~')'", "Attribute ',' ~'in' ~UNIT")
def _in_a_unit(match: Match, attribute: Expression, unit: str) -> Expression | None:
    return in_a_unit(attribute, unit, match.catalogue)


@rule("Target", "Noun")
def _subject(match: Match, noun: Noun) -> Subject:
    return Subject(noun)


@rule("Target", "Attribute")
def _mention(match: Match, attribute: Expression) -> Mention:
    return Mention(attribute)


@rule("Target", "Figure")
def _figure(match: Match, figure: Figure) -> Figure:
    return figure


@rule("Noun", "Modifier", carries=True, cost=0.5)
def _those_that_are(match: Match, condition: Condition) -> Noun | None:
    """ "Leavers" and "directors" are rows."""
    word = match.words(0)[-1]
    is_a_name = any(span.kind in ("VALUE", "FLAG") for span in match.parts[0].spans)
    values = [str(node.value).lower() for node in walk(condition.test) if isinstance(node, Value)]
    is_a_plural = (
        word.endswith(("s", "men"))
        and not word.endswith(("ss", "us"))
        and not any(each.endswith(word) for each in values)
    )
    return THE_ROWS if is_a_name and is_a_plural else None


@rule("Noun", "'new' ~Noun", cost=0.4)
def _new_rows(match: Match, noun: Noun) -> Noun | None:
    """Each row is new on its main date. A thing with many rows is new only on its first."""
    is_dated = bool(noun.table) and not noun.key and bool(match.catalogue.table(noun.table).main_date)
    is_a_value = any(span.start == match.parts[0].start and span.kind in OF_THE_DATA for span in match.question.spans)
    has_a_time = any(span.kind in ("WHEN", "UNIT", "EVERY") for span in match.question.spans)
    return noun if is_dated and has_a_time and not is_a_value else None


@rule("Newness", "'new'")
def _newness(match: Match) -> Operation:
    return Operation("new")


@rule("Noun", "Newness ~NOUN", carries=True, cost=0.4)
def _new_things(match: Match, newness: Operation, noun: Noun) -> Noun | None:
    is_a_value = any(span.start == match.parts[0].start and span.kind in OF_THE_DATA for span in match.question.spans)
    has_a_time = any(span.kind in ("WHEN", "UNIT", "EVERY") for span in match.question.spans)
    return noun if noun.key and has_a_time and not is_a_value else None


@rule("Attribute", "COLUMN ~'%'|'percent'|'percentage'|'pct'", cost=0.05)
def _in_percent(match: Match, column: Name) -> Name | None:
    meaning = column_in(column, match.catalogue)
    return column if meaning and meaning.format.style in ("percent", "fraction") else None


@rule("Attribute", "COLUMN ~'time'|'times'|'duration'|'length'", cost=0.1)
def _time_taken(match: Match, column: Name) -> Name | None:
    meaning = column_in(column, match.catalogue)
    return column if meaning and unit_of(meaning) else None


@rule(
    "Attribute",
    "COLUMN ~'score'|'scores'|'rating'|'level'|'levels'|'size'|'speed'|'speeds'|'reading'|'readings'|'counts'",
    cost=0.4,
)
def _measured(match: Match, column: Name) -> Name | None:
    """The "credit score" is not the Credit Limit."""
    heading = [word for word in spelled_out(column.name) if word not in vocabulary().general]
    is_whole = len(match.words(0)) >= len(heading) or match.parts[0].cost <= SURE_NAME
    return column if is_whole and is_a_quantity(column, match.catalogue) else None


@rule("Attribute", "how_long", cost=0.5)
def _how_long(match: Match) -> Name | None:
    column = held_in((*SECONDS_IN, "month"), match.catalogue)
    names_it = any(span.kind == "COLUMN" and span.value == column for span in match.question.spans)
    tables = {span.value.table for span in match.question.spans if span.kind == "NOUN" and span.cost == 0}
    return None if names_it or (column and tables and column.table not in tables) else column


@rule("Attribute", "how_long Attribute|Duration", cost=0.1)
def _how_long_of(match: Match, node: Expression) -> Expression | None:
    meaning = column_in(node, match.catalogue)
    return node if meaning and unit_of(meaning) else None


@rule("Duration", "count ~UNIT from|between Moment to|and Moment")
def _how_many_between(match: Match, unit: str, first: Name, second: Name) -> Expression | None:
    return _between_two_dates(replace(match, parts=match.parts[1:]), unit, first, second)


@rule("Attribute", "COLUMN ~bands", cost=0.1)
def _in_bands(match: Match, column: Name) -> Expression | None:
    """ "Age band", with no edges given."""
    meaning = column_in(column, match.catalogue)
    has_edges = sum(span.kind == "NUMBER" for span in match.question.spans) > 2
    if not meaning or not is_a_quantity(column, match.catalogue) or has_edges or match.words(1) == ["range"]:
        return None
    spread = (meaning.high or 0) - (meaning.low or 0)
    if spread <= 0:
        return None
    width = round_step(spread / 8) if meaning.clock else 10 ** round(math.log10(spread / 6))
    steps = range(math.floor((meaning.low or 0) / width) + 1, math.floor((meaning.high or 0) / width) + 1)
    return call("bands", column, *(round(step * width, 9) for step in steps))


@rule("Attribute", "COLUMN ~'spend'|'spending'|'cost'|'costs'|'amount'|'value'|'income'|'revenue'", cost=0.2)
def _of_money(match: Match, column: Name) -> Name | None:
    """ "Freight spend"."""
    meaning = column_in(column, match.catalogue)
    is_money = meaning is not None and meaning.role == "amount" and meaning.format.style == "money"
    is_another = any(
        span.start == match.parts[1].start and span.kind in OF_THE_DATA and span.cost < 0.5
        for span in match.question.spans
    )
    return column if is_money and not is_another else None


@rule("Attribute", "'how' ~COLUMN")
def _how_much_of(match: Match, column: Name) -> Name | None:
    """ "How old", "how far"."""
    return column if is_a_quantity(column, match.catalogue) else None


@rule("Duration", "count ~UNIT", "how_long", cost=0.4)
def _time_stayed(match: Match, unit: str | None = None) -> Expression | None:
    """From joining to leaving; or else, for an average, the one column that is held in that unit."""
    words = set(match.question.words(0, len(match.question.tokens)))
    ends = {span.value for span in match.question.spans if span.kind == "EVENT"}
    if len(ends) == 1 and not words.isdisjoint(cue("staying")) and (unit or "day") in (*SECONDS_IN, "month", "year"):
        main_date = match.catalogue.table(next(iter(ends)).table).main_date.strip('"')
        return call(f"{unit or 'day'}s", Name(main_date, next(iter(ends)).table), ends.pop())
    names_a_column = any(
        span.kind == "COLUMN" and span.cost == 0 and is_a_quantity(span.value, match.catalogue)
        for span in match.question.spans
    )
    return held_in((unit,), match.catalogue) if unit and "average" in words and not names_a_column else None


@rule("Attribute", "'rated'|'scored'|'rating'", cost=0.6)
def _rating(match: Match) -> Expression | None:
    found = named_with(("rating", "satisfaction", "score"), match.catalogue)
    return found[0].expression if len(found) == 1 and isinstance(found[0], Mention) else None


@rule("Attribute", "NOUN ~UNIT", cost=0.3)
def _period_of_a_noun(match: Match, noun: Noun, unit: str) -> Expression | None:
    """ "Order year"."""
    table = match.catalogue.table(noun.table)
    date = table.column(table.main_date.strip('"'))
    is_its_own = date is not None and singular(match.words(0)[-1]) in spelled_out(date.name)
    return _period_of(match, unit, Name(date.name, table.name)) if date and is_its_own else None


@rule("Noun", "NOUN ~NOUN")
def _kind_of_noun(match: Match, first: Noun, second: Noun) -> Noun | None:
    """ "Order lines" and "customer orders" are the second."""
    is_below = first.table != second.table and first.table in tables_above(match.catalogue, second.table)
    if first == second:
        return second
    return second if is_below and not second.key and not match.words(0)[-1].endswith("s") else None


@rule("Moment", "COLUMN")
@rule("Moment", "EVENT", cost=0.2)
def _moment(match: Match, column: Name) -> Name | None:
    return column if is_a_date(column, match.catalogue) else None


@rule("Attribute", "UNIT ~COLUMN", cost=0.3)
def _in_another_unit(match: Match, unit: str, column: Name) -> Expression | None:
    """ "Hours watched", of Minutes Watched."""
    meaning = column_in(column, match.catalogue)
    match.confirms = True
    is_another = meaning is not None and unit_of(meaning) not in ("", unit) and match.words(0)[-1].endswith("s")
    return in_a_unit(column, unit, match.catalogue) if is_another else None
