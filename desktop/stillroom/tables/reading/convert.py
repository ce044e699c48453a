"""Text to values under a given reading. A cell that does not fit becomes null, for the caller to count."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.english import MONTH_NUMBERS
from stillroom.tables.profile import as_floats
from stillroom.tables.records import ColumnType, Reading

ARROW_TYPES: dict[ColumnType, pa.DataType] = {
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "datetime": pa.timestamp("us"),
    "text": pa.string(),
}
SPACES = " \t\r\n\xa0\u202f\ufeff\x00"
MISSING_IN_TEXT = ["", "NULL", "null", "N/A", "n/a", "#N/A", "NaN", "nan", "<NA>", "\\N"]
MISSING_ELSEWHERE = [
    *MISSING_IN_TEXT,
    *("NA", "na", "N/a", "n.a.", "N.A.", "None", "none", "NONE", "Null", "NAN", "NaT", "nil", "missing", "Missing"),
    *("-", "--", "---", "–", "—", "?", ".", "..", "...", "0000-00-00", "0000-00-00 00:00:00"),
]
YES_NO = [("no", "yes"), ("false", "true"), ("n", "y"), ("f", "t")]

CURRENCY = r"(?:[A-Z]{0,2}\$|[£€¥₹₩₽₺₪₫฿]|(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN) )"
DECORATED = (
    rf"^(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{CURRENCY})? ?(?P<inner>[-(])?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?(?:[eE][-+]?\d{1,3})?)(?P<early>\))?"
    r"(?P<after> ?[%‰£€$¥]| [\p{L}°][\p{L}/²³.]{0,7})?(?P<close>[-)])?$"
)
MOST_DIGITS = 15  # Longer whole numbers are identifiers, and would not survive a spreadsheet or a float.

SERIAL_OF_1970 = 25_569
_PART = r"\d{1,4}|[a-z]{3,9}"
DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?P<a>{_PART})(?:st|nd|rd|th)?(?P<gap>[-/., ]{{1,2}})(?P<b>{_PART})(?:st|nd|rd|th)?"
    r"(?:[-/., ]{1,2}(?P<c>\d{1,4}))?"
    r"(?:(?:t|,? +)(?P<hour>\d{1,2}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?P<east>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?$"
)


def without_marks(texts: pa.Array, reading: Reading) -> pa.Array:
    """The column with null for each mark of a missing value."""
    marks = (MISSING_IN_TEXT if reading.type == "text" else MISSING_ELSEWHERE) + reading.missing
    return _keep(texts, pc.invert(pc.is_in(texts, pa.array(marks))))


def without_placeholders(values: pa.Array, reading: Reading) -> pa.Array:
    if not reading.placeholders or reading.type in ("text", "boolean"):
        return values
    return _keep(values, pa.array(~np.isin(as_floats(values), reading.placeholders)))


def convert(texts: pa.Array, reading: Reading) -> pa.Array:
    """Values for trimmed text that has been through `without_marks`."""
    if reading.type == "text":
        return texts
    plain = plain_values(texts, reading)
    if plain is not None:
        return plain
    encoded = texts.dictionary_encode()  # Patterns are slow, so each spelling is read once.
    return PARSERS[reading.type](encoded.dictionary, reading).take(encoded.indices)


def _keep(values: pa.Array, where: pa.Array) -> pa.Array:
    return values if pc.all(where).as_py() else pc.if_else(where, values, pa.scalar(None, values.type))


def plain_values(texts: pa.Array, reading: Reading) -> pa.Array | None:
    """Arrow's own cast, which is many times quicker, where every cell is in the plainest form."""
    if reading.type == "boolean" or reading.serial or reading.unit or reading.decimal == ",":
        return None
    try:
        pc.cast(texts[:64], ARROW_TYPES[reading.type])  # A failing cast is slow, so fail on a few.
        values = pc.cast(texts, ARROW_TYPES[reading.type])
    except pa.ArrowInvalid:
        return None
    if reading.type in ("date", "datetime"):
        return values
    # The cast also takes 007, 0x1F, inf and twenty digits, which the full parser has to judge.
    zeros = pc.and_not(pc.starts_with(texts, "0"), pc.starts_with(texts, "0."))
    padded = pc.any(pc.and_(zeros, pc.greater(pc.binary_length(texts), 1))).as_py()
    exact = reading.type == "integer" or pc.all(pc.less(pc.abs(values), 10.0**MOST_DIGITS), min_count=0).as_py()
    return values if exact and not padded else None


def number_parts(texts: pa.Array) -> dict[str, pa.Array]:
    """Sign, digits and unit of each cell; null where it is no number."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), "[−–]", "-")
        texts = pc.replace_substring(texts, "’", "'")
    parts = _groups(texts, DECORATED)
    return parts | {"unit": pc.utf8_trim_whitespace(_joined(parts["before"], parts["after"]))}


def _groups(texts: pa.Array, pattern: str) -> dict[str, pa.Array]:
    found = pc.extract_regex(texts, pattern)
    return dict(zip(found.type.names, found.flatten(), strict=True))


def _joined(*parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _numbers(texts: pa.Array, reading: Reading) -> pa.Array:
    parts = number_parts(texts)
    point, group = (r"\.", "[,' ]") if reading.decimal == "." else (",", "[.' ]")
    # Groups of two before the last three are the Indian style.
    lakhs = r"|(?:,\d\d){1,5},\d{3}" if reading.decimal == "." else ""
    whole = rf"0|[1-9]\d{{0,{MOST_DIGITS - 1}}}|[1-9]\d{{0,2}}(?:(?:{group}\d{{3}}){{1,4}}{lakhs})"
    shape = rf"^(?:(?:{whole})(?:{point}\d*)?|{point}\d+|[1-9]\d*{point}\d+)(?:[eE][-+]?\d+)?$"
    digits = _keep(parts["digits"], pc.match_substring_regex(parts["digits"], shape))
    digits = pc.replace_substring(pc.replace_substring_regex(digits, group, ""), ",", ".")
    # An exponent gives exactly 0.07 for 7%, which dividing by 100 does not.
    hundredths = pc.and_not(pc.equal(parts["unit"], "%"), pc.match_substring_regex(digits, "[eE]"))
    values = pc.cast(_joined(digits, pc.if_else(hundredths, "e-2", "")), pa.float64())

    signs = _joined(*(parts[name] for name in ("open", "sign", "inner", "early", "close")))
    negative = pc.is_in(signs, pa.array(["-", "()"]))
    values = _keep(
        pc.if_else(negative, pc.negate(values), values), pc.or_(negative, pc.is_in(signs, pa.array(["", "+"])))
    )

    has_unit = pc.equal(parts["unit"], reading.unit)
    bare = pc.equal(parts["unit"], "")
    if reading.unit == "%":  # Beside 12%, a bare 0.15 is a share, and a bare 15 could be either.
        has_unit = hundredths
        bare = pc.and_(bare, pc.less_equal(pc.abs(values), 1))
    return _keep(values, pc.and_(pc.or_(has_unit, bare), pc.is_finite(values)))


def _integers(texts: pa.Array, reading: Reading) -> pa.Array:
    values = _numbers(texts, reading)
    whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 10**MOST_DIGITS))
    return pc.cast(_keep(values, whole), pa.int64())


def _booleans(texts: pa.Array, reading: Reading) -> pa.Array:
    words = [word for pair in (*YES_NO, ("0", "1")) for word in pair]
    return pa.array([False, True] * (len(words) // 2)).take(pc.index_in(pc.utf8_lower(texts), pa.array(words)))


def date_parts(texts: pa.Array) -> dict[str, pa.Array]:
    return _groups(pc.replace_substring_regex(pc.utf8_lower(texts), r"\p{Zs}", " "), DATE)


def _floats(texts: pa.Array, default: float) -> np.ndarray:
    digits = _keep(texts, pc.ascii_is_decimal(pc.utf8_slice_codeunits(texts, 0, 1)))
    return pc.cast(digits, pa.float64()).fill_null(default).to_numpy()


def _date_part(texts: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Read one part of each date. Returns its value, whether it is a month's name, and its length."""
    named = pa.array(MONTH_NUMBERS.values()).take(pc.index_in(texts, pa.array(MONTH_NUMBERS))).fill_null(0).to_numpy()
    return np.where(named > 0, named, _floats(texts, -1)), named > 0, pc.utf8_length(texts).fill_null(0).to_numpy()


def _serials(texts: pa.Array, reading: Reading) -> pa.Array:
    days = _numbers(texts, reading)
    seconds = pc.round(pc.multiply(pc.subtract(days, SERIAL_OF_1970), 86_400))
    return (
        _keep(seconds, pc.less(pc.abs(days), 2_000_000))
        .cast(pa.int64())
        .cast(pa.timestamp("s"))
        .cast(pa.timestamp("us"))
    )


def _datetimes(texts: pa.Array, reading: Reading) -> pa.Array:
    if reading.serial:
        return _serials(texts, reading)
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
    hour = _floats(parts["hour"], 0)
    afternoon, twelve_hour = (
        pc.is_in(parts["half"], pa.array(halves)).to_numpy(zero_copy_only=False) for halves in (["pm"], ["am", "pm"])
    )
    valid = (year >= 1) & (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == first)
    valid &= hour < np.where(twelve_hour, 13, 24)
    hour = np.where(twelve_hour, hour % 12 + 12 * afternoon, hour)
    west = pc.is_in(parts["east"], pa.array(["-"])).to_numpy(zero_copy_only=False)
    zone = (_floats(parts["zone_hours"], 0) * 60 + _floats(parts["zone_minutes"], 0)) * np.where(west, -1, 1)
    seconds = (hour * 60 + _floats(parts["minute"], 0) - zone) * 60 + _floats(parts["second"], 0)
    return pa.array(dates.astype("datetime64[us]") + np.round(seconds * 1e6).astype("timedelta64[us]"), mask=~valid)


def _dates(texts: pa.Array, reading: Reading) -> pa.Array:
    moments = _datetimes(texts, reading)
    return pc.cast(_keep(moments, pc.equal(pc.floor_temporal(moments, unit="day"), moments)), pa.date32())


PARSERS: dict[ColumnType, Callable[[pa.Array, Reading], pa.Array]] = {
    "integer": _integers,
    "number": _numbers,
    "boolean": _booleans,
    "date": _dates,
    "datetime": _datetimes,
}
