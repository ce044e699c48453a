"""Durations and times of day as people and programs write them."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.clock import DAY, HOUR, MINUTE, SECONDS_IN, duration_text
from stillroom.tables.profile import DURATION, as_floats, column_type
from stillroom.tables.reading.arrays import groups
from stillroom.tables.records import CLOCKED, NUMERIC, ColumnType, Reading
from stillroom.tables.sql import as_type_sql

EXAMPLES = {"duration": "a duration, such as '1:30:00'", "time": "a time of day, such as '17:30'"}
LONGEST = 1e10
"""In seconds, about 300 years."""
_AMOUNT = r"\d{1,10}(?:\.\d+)?"
ON_A_CLOCK = (
    # Before a comma or another sign, the days have their own: "-1 day, 23:00:00" is an hour less than nothing.
    r"^(?:(?P<days>[-+]?\d{1,6}) ?(?:days?|d)(?P<comma>,)? ?)?(?P<sign>[-+])? ?(?:(?P<dotted_days>\d{1,6})\.)?"
    r"(?P<first>\d{1,7}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?(?P<fraction>\.\d+)?(?: ?(?P<unit>h|hrs?|min))?$"
)
ISO = (
    rf"^(?P<sign>[-+])?p(?:(?P<weeks>-?{_AMOUNT})w)?(?:(?P<days>-?{_AMOUNT})d)?"
    rf"(?:t(?:(?P<hours>-?{_AMOUNT})h)?(?:(?P<minutes>-?{_AMOUNT})m)?(?:(?P<seconds>-?{_AMOUNT})s)?)?$"
)
_THEN = r"\.?,? ?(?:and )?"
IN_WORDS = (
    rf"^(?P<sign>[-+])? ?(?:(?P<weeks>{_AMOUNT}) ?(?:weeks?|wks?|w){_THEN})?"
    rf"(?:(?P<days>{_AMOUNT}) ?(?:days?|d){_THEN})?(?:(?P<hours>{_AMOUNT}) ?(?:hours?|hrs?|std|h){_THEN})?"
    rf"(?:(?P<minutes>{_AMOUNT}) ?(?:minutes?|mins?|mn|m){_THEN})?"
    rf"(?:(?P<seconds>{_AMOUNT}) ?(?:seconds?|secs?|sek|s)\.?)?$"
)
SIZES = {"weeks": 7 * DAY, "days": DAY, "hours": HOUR, "minutes": MINUTE, "seconds": 1}
TIME_OF_DAY = (
    r"^(?P<hour>\d\d?)(?:(?P<gap>[:.h])(?P<minute>[0-5]\d)(?:[:.](?P<second>[0-5]\d(?:\.\d+)?))?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|(?P<word>uhr|hrs?|h))?$"
)


def tidied(texts: pa.Array) -> pa.Array:
    """In lower case, with plain spaces, minus signs and decimal points."""
    texts = pc.replace_substring(pc.replace_substring_regex(pc.utf8_lower(texts), r"\p{Zs}+", " "), "−", "-")
    return pc.replace_substring_regex(texts, r"(\d),(\d{1,2}|\d{4,})\b|(:\d\d),(\d+)", r"\1\3.\2\4")


def figures(texts: pa.Array) -> np.ndarray:
    """The number in one part of each cell, or NaN where a cell lacks that part."""
    return as_floats(pc.if_else(pc.equal(texts, ""), None, texts))


def durations(texts: pa.Array, reading: Reading) -> pa.Array:
    texts = tidied(texts)
    seconds = _on_a_clock(texts, reading)
    if np.isnan(seconds).any():
        minutes_named = pc.replace_substring_regex(texts, r"(\d ?h ?[0-5]\d)$", r"\1m")  # 1h30
        for other in (_by_units(texts, ISO), _by_units(minutes_named, IN_WORDS), _bare(texts, reading)):
            seconds = np.where(np.isnan(seconds), other, seconds)
    return as_durations(seconds)


def as_durations(seconds: np.ndarray) -> pa.Array:
    return pa.array(seconds.round(6), mask=~(np.abs(seconds) < LONGEST)).cast(DURATION)


def _on_a_clock(texts: pa.Array, reading: Reading) -> np.ndarray:
    parts = groups(texts, ON_A_CLOCK)
    days, dotted_days, first, second, third, fraction = (
        figures(parts[name]) for name in ("days", "dotted_days", "first", "second", "third", "fraction")
    )
    is_short = np.isnan(third)
    says_hours = _is(parts["unit"], "h", "hr", "hrs") | ~np.isnan(days)
    says_minutes = _is(parts["unit"], "min") | ~np.isnan(fraction)
    in_minutes = is_short & ~says_hours & (says_minutes | (reading.clock == "m:ss"))
    seconds = np.where(in_minutes, first * MINUTE + second, first * HOUR + second * MINUTE + np.nan_to_num(third))
    seconds += np.nan_to_num(fraction) + np.nan_to_num(dotted_days) * DAY
    shares_the_sign = np.signbit(np.nan_to_num(days)) & _is(parts["sign"], "") & _is(parts["comma"], "")
    seconds = np.nan_to_num(days) * DAY + np.where(_is(parts["sign"], "-") | shares_the_sign, -seconds, seconds)
    return np.where(is_short & ~np.isnan(dotted_days), np.nan, seconds)


def _by_units(texts: pa.Array, pattern: str) -> np.ndarray:
    parts = groups(texts, pattern)
    amounts = np.array([figures(parts[unit]) * size for unit, size in SIZES.items()])
    seconds = np.where(np.isnan(amounts).all(axis=0), np.nan, np.nansum(amounts, axis=0))
    return np.where(_is(parts["sign"], "-"), -seconds, seconds)


def _bare(texts: pa.Array, reading: Reading) -> np.ndarray:
    """A number alone needs the reading to name its unit, unless it is zero."""
    numbers = figures(groups(texts, rf"^(?P<number>-?{_AMOUNT}(?:e-?\d\d?)?)$")["number"])
    return np.where(numbers == 0, 0, numbers * SECONDS_IN.get(reading.clock.removesuffix("s"), np.nan))


def times(texts: pa.Array, reading: Reading) -> pa.Array:
    parts = groups(tidied(texts), TIME_OF_DAY)
    hour, minute, second = (figures(parts[name]) for name in ("hour", "minute", "second"))
    twelve_hour = _is(parts["half"], "a", "p")
    # 9 and 9.30 are numbers, unless a word says otherwise.
    valid = twelve_hour | _is(parts["gap"], ":", "h") | _is(parts["word"], "uhr", "h")
    valid &= hour < np.where(twelve_hour, 13, 24)
    hour = np.where(twelve_hour, hour % 12 + 12 * _is(parts["half"], "p"), hour)
    return as_times(np.where(valid, hour * HOUR + np.nan_to_num(minute) * MINUTE + np.nan_to_num(second), np.nan))


def as_times(seconds: np.ndarray) -> pa.Array:
    microseconds = np.minimum(np.nan_to_num(seconds * 1e6).round(), DAY * 1e6 - 1).astype(np.int64)
    return pa.array(microseconds, mask=~((seconds >= 0) & (seconds < DAY))).cast(pa.time64("us"))


def from_seconds(values: pa.Array | pa.ChunkedArray, style: str) -> pa.Array | pa.ChunkedArray:
    """A result's column in its own type again, if it is shown as a duration or a time of day."""
    if style not in CLOCKED or column_type(values.type) not in NUMERIC:
        return values
    return (as_times if style == "time" else as_durations)(as_floats(values))


def _is(texts: pa.Array, *words: str) -> np.ndarray:
    return pc.is_in(texts, pa.array(words)).to_numpy(zero_copy_only=False)


@lru_cache(1000)
def seconds_in(text: str, kind: ColumnType) -> float | None:
    """One duration or time of day that the analyst typed, or None if it is not one."""
    value = (times if kind == "time" else durations)(pa.array([text.strip()]), Reading(type=kind))
    return None if value.null_count else float(as_floats(value)[0])


def clock_literal(text: str, kind: ColumnType) -> str:
    """The same as SQL, which is NULL if it is not one."""
    seconds = seconds_in(text, kind)
    if seconds is None:
        return "NULL"
    return f"CAST('{duration_text(seconds)}' AS TIME)" if kind == "time" else as_type_sql(repr(seconds), kind)
