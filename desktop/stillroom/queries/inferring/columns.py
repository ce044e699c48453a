"""Guessing what one column means."""

import math
import re
from datetime import UTC, datetime

from stillroom.core.catalogue import ColumnMeaning, Format, Role, UsualSummary
from stillroom.core.identifiers import names_an_identifier
from stillroom.core.words import plain, words_file
from stillroom.queries.calendar import NO_END
from stillroom.queries.inferring.evidence import Evidence
from stillroom.queries.inferring.headings import Heading, heading_of
from stillroom.queries.inferring.levels import ordered_levels
from stillroom.queries.inferring.numbers import FLAG_WORDS, number_format, number_role
from stillroom.queries.inferring.values import value_words
from stillroom.queries.inferring.vocabulary import FlagWords, flag_words, kind, synonyms
from stillroom.queries.kinds import TIME_OF_DAY
from stillroom.tables.numerals import would_be_misordered
from stillroom.tables.reading.clock_guess import LENGTHS, MOMENTS
from stillroom.tables.records import CLOCKED, NUMERIC, TEMPORAL, Coding, Column

USUAL_SUMMARIES: dict[str, UsualSummary] = {"amount": "sum", "level": "avg", "flag": "share"}
MOST_LEVELS = 60
MOST_LABELS = 100
NOT_ADDED = {
    *("average", "avg", "mean", "median", "per", "best", "fastest", "longest", "max", "maximum"),
    *("pace", "lap", "finish", "chip", "race"),
}
YES = {"yes", "y", "true"}
NO = {"no", "n", "false"}
UNSURE = {"unknown", "na", "not applicable", "none"}
IN_BRACKETS = re.compile(r"\[.*\]", re.DOTALL)
CLOCK = re.compile(r"(?P<hour>[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d)? ?(?P<half>[ap]m)?", re.IGNORECASE)
CODE = re.compile(r"(?=.*\d)[\w./#-]+")


def guess_column(column: Column, evidence: Evidence) -> ColumnMeaning:
    heading = heading_of(column.name)
    profile = column.model_dump(include={"name", "type", "missing", "distinct", "low", "high"})
    if column.type in CLOCKED:
        profile |= {"type": "number", "clock": column.type, "format": Format.model_validate({"style": column.type})}
    meaning = ColumnMeaning(role="flag", words=_other_words(column.name, heading), **profile)
    if column.type in NUMERIC:
        role = number_role(column, evidence)
        meaning = meaning.changed(role=role, format=number_format(column, role, evidence))
    elif column.type in CLOCKED:
        adds_up = column.type == "duration" and not _is_typical(heading)
        meaning = meaning.changed(role="amount" if adds_up else "level")
    elif column.type in TEMPORAL:
        no_end = datetime(NO_END.year, NO_END.month, NO_END.day, tzinfo=UTC).timestamp()
        meaning = meaning.changed(role="date", has_no_end=(column.high or 0) >= no_end)
    elif column.type == "text":
        meaning = _as_text(meaning, heading, evidence)
    if column.coding:
        meaning = _as_labelled(meaning, column.coding, heading, evidence)
    if meaning.role == "flag":
        said = words_for_flag(column.name)
        meaning = meaning.changed(yes_words=said.yes, no_words=said.no)
    return meaning.changed(summary=USUAL_SUMMARIES.get(meaning.role, ""))


def _is_typical(heading: Heading) -> bool:
    """Whether a duration is averaged, as a wait, a pace, the result of a race or a time in a timetable is."""
    is_a_moment = not MOMENTS.isdisjoint(heading.said) and LENGTHS.isdisjoint(heading.said)
    is_timed = heading.has(*kind("timed")) or heading.said in (("time",), ("result",))
    return (is_a_moment or is_timed or not NOT_ADDED.isdisjoint(heading.said)) and not heading.has("total")


def words_for_flag(name: str) -> FlagWords:
    words = [word for word in heading_of(name).said if word not in FLAG_WORDS] or [name]
    phrase = " ".join(words)
    without_subject = " ".join(word for word in words if word not in kind("people", "deals") and word != "status")
    known = flag_words(phrase) or flag_words(without_subject)
    if known:
        return known
    if len(phrase) < 3:
        return FlagWords([], [], [f"{phrase} rate"], [])
    return FlagWords([phrase], [f"{no} {phrase}" for no in ("not", "non", "no", "without")], [f"{phrase} rate"], [])


def _other_words(name: str, heading: Heading) -> list[str]:
    core = [word for word in heading.words if word not in ("total", "amount", "value", "name")]
    found = synonyms("headings", heading.phrase) or synonyms("headings", " ".join(core))
    is_one_person = " ".join(core) in kind("people") and not heading.is_plural(core[0])
    if (is_one_person or not found) and heading.head != "total":
        # "Staff" are the employees themselves, and only "staff name" is the column of their names.
        found = [f"{noun} name" if heading.head == "name" else noun for noun in synonyms("nouns", " ".join(core))]
    without_currency = [word for word in heading.said if word not in words_file("headings")["currencies"]]
    words = [" ".join(heading.said), " ".join(without_currency), *found]
    return [word for word in dict.fromkeys(words) if word and word != plain(name)]


def _as_text(meaning: ColumnMeaning, heading: Heading, evidence: Evidence) -> ColumnMeaning:
    values: list[str] = evidence.values(meaning.name)
    are_all = len(values) == meaning.distinct and len(values) <= MOST_LEVELS
    if are_all and (yes := _yes_among(values)):
        return meaning.changed(role="flag", yes=yes)
    if values and all(IN_BRACKETS.fullmatch(value) for value in values) and not ordered_levels(values[:MOST_LEVELS]):
        return meaning.changed(role="category", is_list=True)
    if _are_times_of_day(heading, values):
        return meaning.changed(role="category", format=Format(unit=TIME_OF_DAY))
    meaning = meaning.changed(looks_like_numbers=would_be_misordered(values))
    role = _text_role(meaning, heading, values, evidence)
    if role != "category":
        return meaning.changed(role=role)
    levels = ordered_levels(values) if are_all else []
    return meaning.changed(role=role, levels=levels, value_words=value_words(heading, values))


def _as_labelled(meaning: ColumnMeaning, coding: Coding, heading: Heading, evidence: Evidence) -> ColumnMeaning:
    """What a survey file says of a column counts for more than its heading."""
    if meaning.type in NUMERIC:
        meaning = meaning.changed(codes=coding.codes)
        return meaning.changed(role="level", format=Format()) if coding.is_a_scale else meaning
    if meaning.type != "text" or meaning.role == "flag" or (meaning.distinct or math.inf) > MOST_LABELS:
        return meaning
    values: list[str] = evidence.values(meaning.name)
    levels = [level for level in coding.levels if level in values or len(coding.levels) <= MOST_LEVELS]
    return meaning.changed(
        role="category",
        levels=levels + sorted(set(values) - set(levels)),
        codes={level: coding.codes[level] for level in levels if level in coding.codes},
        is_a_scale=coding.is_a_scale and bool(coding.codes),
        value_words=value_words(heading, values),
    )


def _are_times_of_day(heading: Heading, values: list[str]) -> bool:
    """Lengths of time are written in the same way, so the heading and the hours have to speak of a clock."""
    times = [CLOCK.fullmatch(value) for value in values]
    is_a_length = heading.has(*kind("lengths_of_time"))
    if not all(times) or is_a_length or not heading.has("time", "hour", "start", "end", "at", "in", "out", "slot"):
        return False
    hours = [int(time["hour"]) for time in times if time]
    return any(time["half"] for time in times if time) or sum(hour >= 6 for hour in hours) > len(hours) / 2


def _yes_among(values: list[str]) -> list[str]:
    """The values that mean yes, if all the others say no or nothing, as "No internet service" does."""
    yes = [value for value in values if plain(value) in YES]
    others = [plain(value) for value in values if value not in yes]
    are_no = all(value in NO | UNSURE or value.startswith("no ") for value in others)
    return sorted(yes) if are_no else []


def _text_role(column: ColumnMeaning, heading: Heading, values: list[str], evidence: Evidence) -> Role:
    filled = evidence.rows - column.missing
    is_varied = column.distinct is None or (column.distinct > 20 and column.distinct > filled / 2)
    is_unique = filled > 1 and evidence.seems_unique(column.name)
    words_in_a_value = sum(len(value.split()) for value in values) / max(len(values), 1)
    if heading.has(*kind("code") - {"code"}) and (heading.head in kind("code") or heading.head == "number"):
        return "code" if is_varied or is_unique or not heading.has("email", "phone", "mobile") else "category"
    if names_an_identifier(heading.said, is_unique):
        is_of_a_thing = heading.has(*kind("people", "things", "deals", "stock")) and not heading.has("type", "status")
        is_a_kind = heading.head == "code" and not is_of_a_thing
        return "category" if is_a_kind and not is_unique and not is_varied else "identifier"
    if heading.head in ("name", "surname", "forename"):
        return "category" if heading.has("day", "month", "weekday", "stage", "status", "priority") else "name"
    are_codes = bool(values) and all(CODE.fullmatch(value) for value in values)
    if heading.head in kind("people", "things") and not ordered_levels(values[:MOST_LEVELS]):
        lists_kinds = sum(heading.head in plain(value).split() and not re.search(r"\d", value) for value in values)
        are_people = heading.head in kind("people") and not all(value.islower() for value in values)
        if lists_kinds <= len(values) / 2 and (are_people or len(values) > 12 or is_unique):
            return "name"
    if are_codes and ((is_unique and filled >= 20) or heading.head in kind("deals", "events")):
        return "identifier"
    if heading.head == "title" and is_varied and words_in_a_value < 12:
        return "name"
    if words_in_a_value > 8 or (heading.head in kind("text") and is_varied):
        return "text"
    if heading.head in kind("category"):
        return "category"
    if is_varied and are_codes:
        return "code"
    return "name" if is_varied and is_unique and words_in_a_value <= 6 else "category"
