"""Whether a column holds durations or times of day, which are often written alike."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.clock import HOUR, MINUTE, duration_text
from stillroom.core.identifiers import CODE_WORDS
from stillroom.core.wording import quoted, words_of
from stillroom.tables.profile import as_floats
from stillroom.tables.reading.arrays import groups
from stillroom.tables.reading.clocks import ON_A_CLOCK, durations, figures, tidied, times
from stillroom.tables.records import Doubt, Reading


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


HOURS = _words("hh hhmm hours hrs stunden std heures horas ore uren")
MINUTES = _words("ss mmss min mins minutes minuten minutos")
OFTEN_HOURS = _words(
    """worked work overtime shift flight sleep slept downtime uptime billable logged break travel journey
    arbeitszeit pause"""
)
OFTEN_MINUTES = _words("lap pace split song track call talk hold handle handling video watch ring")
LENGTHS = _words(
    """duration length elapsed runtime downtime uptime overtime spent taken worked slept wait waiting delay lap pace
    split talk hold handle handling total average avg net chip billable logged dauer laufzeit arbeitszeit durée duree
    duración duracion duração durata duur"""
)
MOMENTS = _words(
    """start started starts begin end ended ends at in out from to until arrival arrive arrives arrived arr departure
    depart departs departed dep open opens opening opened close closes closing closed slot clock hour when pickup
    dropoff scheduled kickoff sunrise sunset bedtime timestamp tod uhrzeit beginn ende von bis ankunft abfahrt
    heure début debut fin hora inicio entrada salida ora orario"""
)
NOT_TIMES = _words("ratio scale score scores odds dilution verse verses reference ref aspect mix version sets")
"""1:50 and 21:15 are something else under these."""
COULD_BE_ONE = r"(?i)^(?:[-+−]?p[t\d-]|[-+−]? ?\d[\d.,]*(?::\d|\p{Zs}?[a-z]))"
SAYS_TIME_OF_DAY = r"(?:[ap]\.? ?m\.?|uhr)$"
SEVERAL_UNITS = r"\d ?[a-z]+\.?,? ?(?:and )?\d"
UNDER_A_DAY = r"^[-+]?p.*t|\d ?(?:h|m|s)"
EARLY = 6 * HOUR
"""Little happens before this time of day."""
TIME = Reading(type="time")
DURATION = Reading(type="duration")


@dataclass
class Clock:
    reading: Reading
    fits: pa.Array
    """Whether each text is one."""
    doubt: Doubt | None = None


def guess_clock(name: str, texts: pa.Array, share: Callable[[pa.Array], float]) -> Clock | None:
    """`texts` are the column's different cells, and `share` gives the share of its rows that some of them stand for."""
    words = set(words_of(name))
    if not pc.any(pc.match_substring_regex(texts[:50], COULD_BE_ONE)).as_py() or CODE_WORDS & set(words_of(name)[-1:]):
        return None
    plain = tidied(texts)
    as_times, as_lengths = times(texts, TIME), durations(texts, DURATION)
    are_times, are_lengths = pc.is_valid(as_times), pc.is_valid(as_lengths)
    if pc.any(pc.and_(are_times, pc.match_substring_regex(plain, SAYS_TIME_OF_DAY))).as_py():
        return Clock(TIME, are_times)
    parts = groups(plain, ON_A_CLOCK)
    has_colons = pc.any(pc.is_valid(parts["first"])).as_py()
    if not has_colons and not _name_their_units(plain.filter(are_lengths)):
        return None
    has_seconds = pc.any(pc.not_equal(parts["third"], "")).as_py()
    if words & NOT_TIMES and has_colons and not has_seconds:
        return None
    could_be_times = not pc.any(pc.and_not(pc.and_not(are_lengths, are_times), pc.equal(plain, "0"))).as_py()
    names_a_length = bool(words & LENGTHS or (words & (HOURS | MINUTES) and not words & MOMENTS))
    if could_be_times and not names_a_length:
        if words & MOMENTS:
            return Clock(TIME, are_times)
        if has_colons and (clock := _by_their_hours(name, texts, as_times, share)):
            return clock
    is_a_timetable = bool(words & MOMENTS) and not names_a_length  # Its last trains leave at 24:10.
    reading, doubt = (DURATION, None) if is_a_timetable else _hours_or_minutes(name, texts, parts)
    if could_be_times and not names_a_length and not doubt and has_colons:
        doubt = _time_or_length(name, texts.filter(are_times)[0].as_py(), reading, TIME)
    return Clock(reading, are_lengths, doubt)


def _name_their_units(texts: pa.Array) -> bool:
    """Whether they need to be durations. "45 min" throughout is a number with its unit, and 3m may be months."""
    if not pc.any(pc.match_substring_regex(texts, UNDER_A_DAY)).as_py():
        return False
    if pc.any(pc.match_substring_regex(texts, rf"^[-+]?p|{SEVERAL_UNITS}")).as_py():
        return True
    units = set(pc.unique(pc.replace_substring_regex(texts, r"[^a-z]", "")).to_pylist()) - {""}
    return len({unit[0] for unit in units}) > 1 and any(len(unit) > 1 for unit in units)


def _by_their_hours(name: str, texts: pa.Array, values: pa.Array, share: Callable[[pa.Array], float]) -> Clock | None:
    """Times of day under a heading that does not tell. Most of those fall in the waking hours."""
    seconds = as_floats(values)
    if share(pa.array(seconds >= EARLY)) <= share(pa.array(seconds < EARLY)):
        return None
    fits = pc.is_valid(values)
    is_spread = np.nanmax(seconds) >= 12 * HOUR and np.nanmax(seconds) - np.nanmin(seconds) >= EARLY
    if is_spread or pc.any(pc.match_substring_regex(texts, r"^0\d:")).as_py():
        return Clock(TIME, fits)
    parts = groups(tidied(texts), ON_A_CLOCK)
    length, _ = _hours_or_minutes(name, texts, parts)
    return Clock(TIME, fits, _time_or_length(name, texts.filter(fits)[0].as_py(), TIME, length))


def _time_or_length(name: str, example: str, chosen: Reading, other: Reading) -> Doubt:
    said = {"time": "A time of day", "duration": "A duration"}
    return Doubt(
        column=name,
        kind="clock",
        question=f"In {quoted(name)}, is {example} a time of day or a duration?",
        chosen=said[chosen.type],
        other=said[other.type],
        alternative=other,
    )


def _hours_or_minutes(name: str, texts: pa.Array, parts: dict[str, pa.Array]) -> tuple[Reading, Doubt | None]:
    """How 1:05 is read, and the doubt if nothing settles it."""
    in_minutes = DURATION.changed(clock="m:ss")
    differ = as_floats(durations(texts, DURATION)) != as_floats(durations(texts, in_minutes))
    first, second, third = (figures(parts[part]) for part in ("first", "second", "third"))
    short = differ & ~np.isnan(first)
    words = set(words_of(name))
    if not short.any() or (words & HOURS and "ss" not in words):
        return DURATION, None
    has_hundredths = (np.isnan(third) & ~np.isnan(figures(parts["fraction"]))).any()
    # A player writes 59:30 and then 1:02:10.
    hours = first[~np.isnan(third)]
    runs_into_hours = len(hours) > 0 and 1 <= hours.min() <= hours.max() < first[short].max() < MINUTE
    if words & MINUTES or has_hundredths or runs_into_hours:
        return in_minutes, None
    are_round = not (second[short] % 5).any()
    is_in_hours = not words & OFTEN_MINUTES and bool(words & OFTEN_HOURS or are_round)
    chosen, other = (DURATION, in_minutes) if is_in_hours else (in_minutes, DURATION)
    example = texts.filter(pa.array(short))[:1]

    def said(reading: Reading) -> str:
        units = "hours and minutes" if reading == DURATION else "minutes and seconds"
        return f"{duration_text(as_floats(durations(example, reading))[0])} ({units})"

    question = f"In {quoted(name)}, how long is {example[0].as_py()}?"
    return chosen, Doubt(
        column=name, kind="clock", question=question, chosen=said(chosen), other=said(other), alternative=other
    )
