"""Dates, with or without a time, as people write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.english import MONTH_NUMBERS
from stillroom.core.wording import listed, quoted
from stillroom.tables.reading.arrays import floats, groups
from stillroom.tables.records import Reading

SUMMER_TIME = 60
"""In minutes."""
OFFSET = r"(:\d\d(?:\.\d+)?) ?(?:Z|[-+]\d\d(?::?\d\d)?)$"
_PART = r"\d{1,4}|[a-z]{3,9}"
DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>{_PART})(?:st|nd|rd|th)?(?P<gap>[-/., ]{{1,2}})(?P<b>{_PART})(?:st|nd|rd|th)?"
    r"(?:[-/., ]{1,2}(?P<c>\d{1,4}))?"
    r"(?:(?:t|,? +)(?P<hour>\d{1,2}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?P<utc>z|utc|gmt)?(?:(?P<east>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?$"
)


def date_parts(texts: pa.Array) -> dict[str, pa.Array]:
    return groups(pc.replace_substring_regex(pc.utf8_lower(texts), r"\p{Zs}", " "), DATE)


def _date_part(texts: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Read one part of each date. Returns its value, whether it is a month's name, and its length."""
    named = pa.array(MONTH_NUMBERS.values()).take(pc.index_in(texts, pa.array(MONTH_NUMBERS))).fill_null(0).to_numpy()
    return np.where(named > 0, named, floats(texts, -1)), named > 0, pc.utf8_length(texts).fill_null(0).to_numpy()


def offsets(parts: dict[str, pa.Array]) -> np.ndarray:
    """How many minutes each time is ahead of UTC, or NaN if it does not say."""
    west = pc.is_in(parts["east"], pa.array(["-"])).to_numpy(zero_copy_only=False)
    minutes = (floats(parts["zone_hours"], np.nan) * 60 + floats(parts["zone_minutes"], 0)) * np.where(west, -1, 1)
    names_utc = pc.not_equal(parts["utc"], "").fill_null(False).to_numpy(zero_copy_only=False)
    return np.where(np.isnan(minutes) & names_utc, 0, minutes)


def without_offsets(texts: pa.Array) -> pa.Array:
    """It takes a look at the first few, as most columns have none."""
    has_some = pc.any(pc.match_substring_regex(texts[:64], OFFSET)).as_py()
    return pc.replace_substring_regex(texts, OFFSET, r"\1") if has_some else texts


def zones_differ(parts: dict[str, pa.Array]) -> bool:
    """Whether the times are of several zones. Those of one place differ too, by the hour of summer time."""
    named = _named_offsets(parts)
    return bool(named) and named[-1] - named[0] > SUMMER_TIME


def zone_notes(name: str, parts: dict[str, pa.Array], reading: Reading) -> list[str]:
    named = _named_offsets(parts)
    if not any(named):
        return []
    said = listed(f"{'-' if each < 0 else '+'}{abs(each) // 60:02}:{abs(each) % 60:02}" for each in named)
    if reading.in_utc:
        return [f"Times in {quoted(name)} are converted to UTC ({said}), so some may fall on another day than written."]
    kept = f"Times in {quoted(name)} keep the day and hour that they show, without their offset ({said})."
    return [kept if len(named) == 1 else f"{kept} The time between two with different offsets is out by as much."]


def _named_offsets(parts: dict[str, pa.Array]) -> list[int]:
    return [int(each) for each in np.unique(offsets(parts)) if not np.isnan(each)]


def moments(texts: pa.Array, reading: Reading) -> pa.Array:
    parts = date_parts(texts)
    (a, a_named, a_size), (b, b_named, b_size), (c, _, c_size) = (_date_part(parts[name]) for name in "abc")
    a_year = (a_size == 4) & ~a_named
    b_year = (b_size == 4) & ~b_named
    dashed = pc.is_in(parts["gap"], pa.array(["-", "/"])).to_numpy(zero_copy_only=False)
    whole = c_size > 0
    one = np.ones_like(a)
    short_year = (c_size == 2) & ~a_year
    # Each form: when it applies, then year, month and day. The first that applies counts.
    forms = [
        (~whole & a_year & (b_named | (dashed & (b_size == 2))), a, b, one),
        (~whole & b_year & (a_named | dashed), b, a, one),
        (whole & a_year & (c_size <= 2), a, b, c),
        (whole & a_named & ~b_named & (short_year | (c_size == 4)), c, a, b),
        (whole & b_named & ~a_named & (short_year | (c_size == 4)), c, b, a),
        (
            whole & ~a_named & ~b_named & (short_year | (c_size == 4)),
            *{"dmy": (c, b, a), "mdy": (c, a, b)}[reading.order],
        )
        if reading.order != "ymd"
        else (short_year & ~a_named & ~b_named & (a_size == 2), a, b, c),
    ]
    year, month, day = (np.select([f[0] for f in forms], [f[i] for f in forms], -1).astype(np.int64) for i in (1, 2, 3))
    year = np.where(short_year & (year >= 0), reading.last_year - (reading.last_year - year) % 100, year)

    first = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = first.astype("datetime64[D]") + (day - 1)
    hour = floats(parts["hour"], 0)
    afternoon, twelve_hour = (
        pc.is_in(parts["half"], pa.array(halves)).to_numpy(zero_copy_only=False) for halves in (["pm"], ["am", "pm"])
    )
    valid = (year >= 1) & (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == first)
    valid &= hour < np.where(twelve_hour, 13, 24)
    hour = np.where(twelve_hour, hour % 12 + 12 * afternoon, hour)
    zone = np.nan_to_num(offsets(parts)) if reading.in_utc else 0
    seconds = (hour * 60 + floats(parts["minute"], 0) - zone) * 60 + floats(parts["second"], 0)
    return pa.array(dates.astype("datetime64[us]") + np.round(seconds * 1e6).astype("timedelta64[us]"), mask=~valid)
