"""SPSS, Stata and SAS hold a date as a count from some first day. The column's display format says what is counted."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Shown = Literal["date", "datetime", "time", "duration"]

DAY = 86_400
FIRST_DAYS = {
    "spss": np.datetime64("1582-10-14"),
    "stata": np.datetime64("1960-01-01"),
    "sas": np.datetime64("1960-01-01"),
}
STATA_WEEKS = 52
"""In every year. The last one is longer."""
MOST_SECONDS = 8_000 * 366 * DAY


@dataclass(frozen=True)
class Count:
    shown: Shown
    seconds: float
    """The length of one unit, or about that."""
    period: Literal["", "week", "months", "year"] = ""
    months: int = 0


def _months(number: int) -> Count:
    return Count("date", number * 31 * DAY, "months", number)


COUNTS = {
    "spss": {
        r"(?:[AEJS]?DATE|QYR|MOYR|WKYR)[\d.]*": Count("date", 1),
        r"(?:DATETIME|YMDHMS)[\d.]*": Count("datetime", 1),
        r"TIME[\d.]*": Count("time", 1),
        r"[DM]TIME[\d.]*": Count("duration", 1),
    },
    "stata": {
        r"%-?t?d.*": Count("date", DAY),
        r"%-?t[cC][Hh]{2}[:.MSsAaPpm_]*": Count("time", 0.001),
        r"%-?t[cC].*": Count("datetime", 0.001),
        r"%-?tw.*": Count("date", 7 * DAY, "week"),
        r"%-?tm.*": _months(1),
        r"%-?tq.*": _months(3),
        r"%-?th.*": _months(6),
        r"%-?ty.*": Count("date", 366 * DAY, "year"),
    },
    "sas": {
        r"(?:DATETIME|DATEAMPM|MDYAMPM|NLDATM\w*|DT(?:DATE|MONYY|WKDATX|YEAR|YYQC)"
        r"|(?:[BE]|IS)8601D[TNZX])[\d.]*": Count("datetime", 1),
        r"(?:DATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|YEAR|JULIAN|(?:WEEK|WORD)DAT[EX]"
        r"|NLDATE\w*|EURDFD[DE]|(?:[BE]|IS)8601DA)[\d.]*": Count("date", DAY),
        r"(?:TIME|TIMEAMPM|TOD|HHMM|(?:[BE]|IS)8601TM)[\d.]*": Count("time", 1),
        r"MMSS[\d.]*": Count("duration", 1),
    },
}


def count_of(package: str, display_format: str) -> Count | None:
    return next((count for shape, count in COUNTS[package].items() if re.fullmatch(shape, display_format)), None)


def date_texts(numbers: np.ndarray, package: str, count: Count) -> pa.Array:
    """Null for a gap, and for a count that no calendar reaches. A period is given as its first day."""
    is_known = np.abs(numbers) * count.seconds < MOST_SECONDS
    numbers = np.where(is_known, numbers, 0)
    if count.period:
        moments = _first_days(np.floor(numbers).astype(np.int64), count)
    else:
        milliseconds = np.round(numbers * count.seconds * 1000).astype(np.int64)
        if count.shown in ("time", "duration"):
            return _time_texts(milliseconds, is_known, "0 days " if count.shown == "duration" else "")
        moments = FIRST_DAYS[package] + milliseconds.astype("timedelta64[ms]")
    unit = "D" if count.shown == "date" else "ms"
    texts = pa.array(moments.astype(f"datetime64[{unit}]"), mask=~is_known).cast(pa.string())
    return pc.replace_substring(texts, ".000", "")


def _first_days(periods: np.ndarray, count: Count) -> np.ndarray:
    if count.period == "year":
        return np.datetime64("0000", "Y") + periods
    if count.period == "months":
        return np.datetime64("1960-01") + periods * count.months
    years, weeks = np.divmod(periods, STATA_WEEKS)
    return (np.datetime64("1960", "Y") + years).astype("datetime64[D]") + weeks * 7


def _time_texts(milliseconds: np.ndarray, is_known: np.ndarray, prefix: str) -> pa.Array:
    """The hours may pass 24, as the same formats serve for lengths of time."""
    hours, rest = np.divmod(np.abs(milliseconds), 3_600_000)
    clock = pa.array(rest.astype(np.int32), pa.time32("ms"), mask=~is_known).cast(pa.string())
    minutes_on = pc.replace_substring(pc.utf8_slice_codeunits(clock, 2), ".000", "")
    signs = pc.if_else(milliseconds < 0, "-", prefix)
    return pc.binary_join_element_wise(signs, pc.utf8_lpad(pa.array(hours).cast(pa.string()), 2, "0"), minutes_on, "")
