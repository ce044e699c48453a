"""Text to values under a given reading. A cell that does not fit becomes null, for the caller to count."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.currencies import CODE, CURRENCY, MIXED, SIGN, WORD
from stillroom.tables.profile import as_floats
from stillroom.tables.reading.arrays import groups, keep
from stillroom.tables.reading.clocks import durations, times
from stillroom.tables.reading.dates import moments, without_offsets
from stillroom.tables.records import CLOCKED, ColumnType, Reading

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

MEASURES = ("kg", "mg", "g", "lbs", "lb", "oz", "km", "cm", "mm", "ft", "ml", "cl", "kWh", "kW", "°C", "°F", "pcs")
"""Units that need no space before them. Others, as in 12m or 12a, could be a factor or part of a code."""
DECORATED = (
    rf"^(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{SIGN}|(?:{CODE}|{WORD}) )? ?(?P<inner>[-(])?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?(?:[eE][-+]?\d{1,3})?)(?P<early>\))?"
    rf"(?P<after> ?(?:[%‰]|{SIGN}|{WORD}|{'|'.join(MEASURES)})| [\p{{L}}°][\p{{L}}/²³.]{{0,7}})?(?P<close>[-)])?$"
)
MOST_DIGITS = 15  # Longer whole numbers are identifiers, and would not survive a spreadsheet or a float.

SERIAL_OF_1970 = 25_569


def without_marks(texts: pa.Array, reading: Reading) -> pa.Array:
    """The column with null for each mark of a missing value."""
    marks = (MISSING_IN_TEXT if reading.type == "text" else MISSING_ELSEWHERE) + reading.missing
    return keep(texts, pc.invert(pc.is_in(texts, pa.array(marks))))


def without_placeholders(values: pa.Array, reading: Reading) -> pa.Array:
    if not reading.placeholders or reading.type in ("text", "boolean"):
        return values
    return keep(values, pa.array(~np.isin(as_floats(values), reading.placeholders)))


def convert(texts: pa.Array, reading: Reading) -> pa.Array:
    """Values for trimmed text that has been through `without_marks`."""
    if reading.type == "text":
        return texts
    plain = plain_values(texts, reading)
    if plain is not None:
        return plain
    encoded = texts.dictionary_encode()  # Patterns are slow, so each spelling is read once.
    return PARSERS[reading.type](encoded.dictionary, reading).take(encoded.indices)


def plain_values(texts: pa.Array, reading: Reading) -> pa.Array | None:
    """Arrow's own cast, which is many times quicker, where every cell is in the plainest form."""
    if reading.type in ("boolean", *CLOCKED) or reading.serial or reading.unit or reading.decimal == ",":
        return None
    if reading.type == "datetime" and not reading.in_utc:
        texts = without_offsets(texts)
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
    parts = groups(texts, DECORATED)
    return parts | {"unit": pc.utf8_trim_whitespace(_joined(parts["before"], parts["after"]))}


def _joined(*parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _numbers(texts: pa.Array, reading: Reading) -> pa.Array:
    parts = number_parts(texts)
    point, group = (r"\.", "[,' ]") if reading.decimal == "." else (",", "[.' ]")
    # Groups of two before the last three are the Indian style.
    lakhs = r"|(?:,\d\d){1,5},\d{3}" if reading.decimal == "." else ""
    whole = rf"0|[1-9]\d{{0,{MOST_DIGITS - 1}}}|[1-9]\d{{0,2}}(?:(?:{group}\d{{3}}){{1,4}}{lakhs})"
    shape = rf"^(?:(?:{whole})(?:{point}\d*)?|{point}\d+|[1-9]\d*{point}\d+)(?:[eE][-+]?\d+)?$"
    digits = (
        pc.replace_substring_regex(parts["digits"], r"^0+(\d)", r"\1") if reading.leading_zeros else parts["digits"]
    )
    digits = keep(digits, pc.match_substring_regex(digits, shape))
    digits = pc.replace_substring(pc.replace_substring_regex(digits, group, ""), ",", ".")
    # An exponent gives exactly 0.07 for 7%, which dividing by 100 does not.
    hundredths = pc.and_not(pc.equal(parts["unit"], "%"), pc.match_substring_regex(digits, "[eE]"))
    values = pc.cast(_joined(digits, pc.if_else(hundredths, "e-2", "")), pa.float64())

    signs = _joined(*(parts[name] for name in ("open", "sign", "inner", "early", "close")))
    negative = pc.is_in(signs, pa.array(["-", "()"]))
    values = keep(
        pc.if_else(negative, pc.negate(values), values), pc.or_(negative, pc.is_in(signs, pa.array(["", "+"])))
    )

    has_unit = pc.equal(parts["unit"], reading.unit)
    bare = pc.equal(parts["unit"], "")
    if reading.unit == MIXED:
        has_unit = pc.match_substring_regex(parts["unit"], f"^(?:{CURRENCY.pattern})$")
    if reading.unit == "%":  # Beside 12%, a bare 0.15 is a share, and a bare 15 could be either.
        has_unit = hundredths
        bare = pc.and_(bare, pc.less_equal(pc.abs(values), 1))
    return keep(values, pc.and_(pc.or_(has_unit, bare), pc.is_finite(values)))


def _integers(texts: pa.Array, reading: Reading) -> pa.Array:
    values = _numbers(texts, reading)
    whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 10**MOST_DIGITS))
    return pc.cast(keep(values, whole), pa.int64())


def _booleans(texts: pa.Array, reading: Reading) -> pa.Array:
    words = [word for pair in (*YES_NO, ("0", "1")) for word in pair]
    return pa.array([False, True] * (len(words) // 2)).take(pc.index_in(pc.utf8_lower(texts), pa.array(words)))


def _serials(texts: pa.Array, reading: Reading) -> pa.Array:
    days = _numbers(texts, reading)
    seconds = pc.round(pc.multiply(pc.subtract(days, SERIAL_OF_1970), 86_400))
    return (
        keep(seconds, pc.less(pc.abs(days), 2_000_000))
        .cast(pa.int64())
        .cast(pa.timestamp("s"))
        .cast(pa.timestamp("us"))
    )


def _datetimes(texts: pa.Array, reading: Reading) -> pa.Array:
    return _serials(texts, reading) if reading.serial else moments(texts, reading)


def _dates(texts: pa.Array, reading: Reading) -> pa.Array:
    moments = _datetimes(texts, reading)
    return pc.cast(keep(moments, pc.equal(pc.floor_temporal(moments, unit="day"), moments)), pa.date32())


PARSERS: dict[ColumnType, Callable[[pa.Array, Reading], pa.Array]] = {
    "integer": _integers,
    "number": _numbers,
    "boolean": _booleans,
    "date": _dates,
    "datetime": _datetimes,
    "time": times,
    "duration": durations,
}
