"""Dates, with or without a time, as people write them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.english import MONTH_NUMBERS
from stillroom.tables.reading.arrays import floats, groups
from stillroom.tables.records import Reading

_PART = r"\d{1,4}|[a-z]{3,9}"
DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>{_PART})(?:st|nd|rd|th)?(?P<gap>[-/., ]{{1,2}})(?P<b>{_PART})(?:st|nd|rd|th)?"
    r"(?:[-/., ]{1,2}(?P<c>\d{1,4}))?"
    r"(?:(?:t|,? +)(?P<hour>\d{1,2}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<east>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?$"
)


def date_parts(texts: pa.Array) -> dict[str, pa.Array]:
    return groups(pc.replace_substring_regex(pc.utf8_lower(texts), r"\p{Zs}", " "), DATE)


def _date_part(texts: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Read one part of each date. Returns its value, whether it is a month's name, and its length."""
    named = pa.array(MONTH_NUMBERS.values()).take(pc.index_in(texts, pa.array(MONTH_NUMBERS))).fill_null(0).to_numpy()
    return np.where(named > 0, named, floats(texts, -1)), named > 0, pc.utf8_length(texts).fill_null(0).to_numpy()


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
    west = pc.is_in(parts["east"], pa.array(["-"])).to_numpy(zero_copy_only=False)
    zone = (floats(parts["zone_hours"], 0) * 60 + floats(parts["zone_minutes"], 0)) * np.where(west, -1, 1)
    seconds = (hour * 60 + floats(parts["minute"], 0) - zone) * 60 + floats(parts["second"], 0)
    return pa.array(dates.astype("datetime64[us]") + np.round(seconds * 1e6).astype("timedelta64[us]"), mask=~valid)
