"""Whether a query holds what a span of its question stands for."""

import math
import re

from stillroom.core.clock import HOUR, SECONDS_IN
from stillroom.core.query import Name, Rows, Value, walk
from stillroom.questions.check.contents import Contents
from stillroom.questions.check.operators import carried_out
from stillroom.questions.exact.times import period_of
from stillroom.questions.spans.lexicon import rows_of
from stillroom.questions.spans.span import IN_SECONDS, Flag, Noun, Number, Span, Values, When
from stillroom.questions.spans.tokens import bare, root_of, words_in
from stillroom.questions.spans.vocabulary import Superlative

SAME_SUMMARIES = {"sum": {"sum", "count", "distinct", "+"}, "avg": {"avg", "share"}}
ENDS = {"max": "highest", "min": "lowest"}
NEARLY_ALL = 0.95
OF_A_COLUMN = ("kind_of", "label", "identifier", "party")
"""These only help to name a column."""


def fitting(spans: list[Span], contents: Contents) -> list[Span]:
    operators = carried_out(contents)
    fit = [span for span in spans if span.kind in operators or _fits(span, contents, spans)]
    # "Name" and "type" help to name a column only right after another word of it, as in "region name".
    ends = {span.end for span in fit if span.kind in ("COLUMN", "NOUN", "VALUE", "TEXT")}
    starts = {span.start for span in fit if span.kind in ("COLUMN", "VALUE", "TEXT", "NUMBER")}
    beside = [
        span for span in spans if span.kind in OF_A_COLUMN and (span.start in ends or {span.end, span.end + 1} & starts)
    ]
    return fit + beside


def _fits(span: Span, contents: Contents, spans: list[Span]) -> bool:
    value = span.value
    match span.kind:
        case "COLUMN" | "MEASURE":
            return not contents.linked_to(value).isdisjoint(contents.names)
        case "NOUN":
            return _is_about(value, contents, spans)
        case "VALUE" | "WEAK_VALUE":
            return _tests_for(value, contents)
        case "FLAG":
            return _uses_flag(value, contents)
        case "RATE":
            return value.column in contents.names and "share" in contents.functions
        case "TEXT":
            return any(bare(str(held)) == bare(value) for test in contents.tests for held in test.values)
        case "NUMBER":
            return _holds_number(value, contents) or _holds_duration(span, contents, spans)
        case "ORDINAL":
            ranking = contents.query.ranking
            return value in contents.numbers or (ranking is not None and ranking.skip + 1 == value)
        case "HOUR":
            is_a_time = any(math.isclose(value * HOUR, seconds) for seconds in contents.clocks("time"))
            return is_a_time or ("hour" in contents.functions and value in contents.numbers)
        case "WEEKDAYS":
            return "weekday" in contents.functions and set(value) <= contents.numbers
        case "WHEN":
            return _holds_time(value, contents)
        case "UNIT" | "EVERY":
            return _goes_by_unit(value, contents)
        case "SUMMARY":
            return _summarises(value, contents)
        case "SUPERLATIVE":
            return bool(ranked_by(value, contents))
        case "label":
            return _shows_one_of(("name", "text"), contents)
        case "identifier":
            return _shows_one_of(("identifier", "code"), contents)
    return False


def _shows_one_of(roles: tuple[str, ...], contents: Contents) -> bool:
    labels = (
        {name for table in contents.catalogue.tables for name in rows_of(table).columns} if "name" in roles else set()
    )
    labels = {name for name in labels if contents.is_in_words(name)}
    if "name" in roles and any("name" in name.name.lower() for name in contents.names):
        return True
    return any(
        name in labels or ((column := contents.column(name)) and column.role in roles) for name in contents.names
    )


def _is_about(noun: Noun, contents: Contents, spans: list[Span]) -> bool:
    """Rows must not be counted or ranked in place of the things that they belong to."""
    if noun.table not in contents.tables:
        keys = [Name(link.column, link.child) for link in contents.catalogue.links if link.parent == noun.table]
        return not set(keys).isdisjoint(contents.names)
    table, ranking = contents.catalogue.table(noun.table), contents.query.ranking
    key = table.column(noun.key)
    # A few rows may share a name by chance, but not an identifier.
    if key and (key.distinct or 0) >= table.rows * (1 if key.role == "identifier" else NEARLY_ALL):
        return True
    if noun.key and contents.query.kind == "list" and ranking and not _ranks_its_rows(noun, contents, spans):
        return False
    if not noun.key or not set(noun.columns).isdisjoint(contents.names):
        return True
    counts_rows = any(isinstance(node, Rows) for node in contents.nodes)
    return not (counts_rows or contents.query.ranking or contents.functions & {"avg", "share"})


def _ranks_its_rows(noun: Noun, contents: Contents, spans: list[Span]) -> bool:
    """As in "the account of the largest deal"."""
    names_the_rows = rows_of(contents.catalogue.table(noun.table)) in [span.value for span in spans]
    return names_the_rows and not set(noun.columns).isdisjoint(contents.shown)


def _tests_for(wanted: Values, contents: Contents) -> bool:
    spellings = set(map(bare, wanted.values))
    for test in contents.tests:
        if contents.linked_to(wanted.column).isdisjoint(test.columns):
            continue
        if test.sign == "flag" or not spellings.isdisjoint(bare(str(value)) for value in test.values):
            return True
    return False


def _uses_flag(flag: Flag, contents: Contents) -> bool:
    """A word for the no, such as "stayers", needs a negation. Any negation needs its own licence."""
    tests = [test for test in contents.tests if flag.column in test.columns and test.sign == "flag"]
    if tests:
        return any(test.is_negated or flag.is_yes for test in tests)
    return flag.column in contents.names


def _holds_number(number: Number, contents: Contents) -> bool:
    meant = [number.value, number.value / 100] if number.unit == "%" else [number.value]
    if any(math.isclose(each, held) for each in meant for held in contents.numbers):
        return True
    return any(value == str(number.value) for test in contents.tests for value in test.values)


def _holds_duration(span: Span, contents: Contents, spans: list[Span]) -> bool:
    """Its unit is the first that the question names after it."""
    units = [each for each in spans if each.kind == "UNIT" and each.value in SECONDS_IN and each.start >= span.end]
    size = SECONDS_IN[min(units, key=lambda each: each.start).value] if units and not span.value.unit else 1
    is_named = bool(units or span.value.unit in IN_SECONDS or not span.value.value)
    return is_named and any(math.isclose(span.value.value * size, held) for held in contents.clocks("duration"))


def _holds_time(when: When, contents: Contents) -> bool:
    if when.relative in contents.nodes:
        return True
    written = [
        str(node.value)
        for test in contents.tests
        for node in walk(test.node)
        if isinstance(node, Value) and (any(map(contents.is_a_time, test.columns)) or not when.month)
    ]
    numbers = {int(digits) for text in written for digits in re.findall(r"\d+", text)}
    if when.relative or when.period:
        period = period_of(when, contents.catalogue)
        return period is not None and any(period.first.isoformat().startswith(text) for text in written if text[3:])
    if when.quarter and not (f"Q{when.quarter}" in " ".join(written) or "quarter_number" in contents.functions):
        return False
    return not when.half and {part for part in (when.year, when.month, when.week, when.day) if part} <= numbers


def _goes_by_unit(unit: str, contents: Contents) -> bool:
    if not {unit, f"{unit}s", f"{unit}_number", f"fiscal_{unit}"}.isdisjoint(contents.functions):
        return True
    columns = [column for name in contents.names if (column := contents.column(name))]
    if unit in SECONDS_IN and contents.clocks("duration"):
        return True
    if unit == "day" and any(column.type in ("date", "datetime") for column in columns):
        return True
    return any(
        root_of(unit) in map(root_of, [*words_in(column.name), column.format.unit, column.role]) for column in columns
    )


def _summarises(function: str, contents: Contents) -> bool:
    if not SAME_SUMMARIES.get(function, {function}).isdisjoint(contents.functions):
        return True
    if function in ENDS:
        return ENDS[function] in contents.ends
    return function in ("sum", "avg") and any(contents.column(name) is None for name in contents.names)


def ranked_by(superlative: Superlative, contents: Contents) -> list[Name]:
    """The columns of the query that the word speaks of, if the query seeks the same end."""
    if ("highest" if superlative.highest else "lowest") not in contents.ends:
        return []
    roots = set(map(root_of, superlative.of))
    return [name for name in contents.names if not roots.isdisjoint(map(root_of, words_in(name.name)))]
