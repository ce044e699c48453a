"""Whether a column holds numbers, in which unit, and what becomes of the odd cell among them."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.currencies import MIXED, is_a_currency
from stillroom.core.digits import in_full
from stillroom.core.wording import named, quoted
from stillroom.tables.reading.convert import MEASURES, convert, number_parts, plain_values
from stillroom.tables.reading.headings import may_name_a_code, names_a_code, names_a_quantity
from stillroom.tables.reading.spellings import ENOUGH, Guess, Habits, Spellings
from stillroom.tables.records import DECIMAL_NAMES, ColumnType, Decimal, Doubt, Reading

# A number would lose something of these: leading zeros, digits past a float's precision, or letters.
PADDED = r"^0\d+$"
LONG = r"^\d{16,}$"
CODE_SHAPE = r"^(?:0\d+|\d{16,}|[\dA-Za-z]*(?:\d[-/]?[A-Za-z]|[A-Za-z][-/]?\d|\d[-/]\d)[-/\dA-Za-z]*)$"
MEANT_AS_A_NUMBER = r"(?i)\d|^[-+]?(?:inf|infinity|∞)$"
WRITTEN_AS_AN_AMOUNT = r"\d(?:,\d{3}\.\d|\.\d{3},\d|,\d\d$)"
RARE = 0.01
ALIKE = 3
"""A cell with a unit is in that of the bare numbers around it, if it is within this factor of them."""


def guess_numbers(name: str, column: Spellings, habits: Habits) -> Guess | None:
    """Numbers; or text, if the column would be numbers but for some cells; or None."""
    if not names_a_code(name) and (plain := _plain_numbers(column, habits)):
        return plain
    parts = number_parts(column.texts)
    if column.share(pc.is_valid(parts["digits"])) <= 0.5:
        return None
    too_long = pc.match_substring_regex(column.texts, LONG)
    if pc.any(too_long).as_py():
        return _as_codes(name, column, too_long, "has more digits than a number can hold")
    padded = pc.match_substring_regex(column.texts, PADDED)
    has_zeros = pc.any(padded).as_py()
    if has_zeros and not _are_slips(name, column, padded):
        return _as_codes(name, column, padded, "starts with a zero, as a code may")

    units = parts["unit"].fill_null("")
    unit = _unit_of(column, units)
    own = [
        each for each in pc.unique(units).to_pylist() if each in ("", unit) or (unit == MIXED and is_a_currency(each))
    ]
    foreign = pc.invert(pc.is_in(units, pa.array(own, pa.string())))
    if unit and pc.any(foreign).as_py() and not (_are_rare(column, foreign) and column.share(foreign) <= 1 - ENOUGH):
        return _stays_text(name, f"it mixes {named([each for each in pc.unique(units).to_pylist() if each], 3)}")

    guess = _in_that_unit(name, column, Reading(type="number", unit=unit, leading_zeros=has_zeros), habits)
    if guess and guess.reading.type != "text":
        guess.notes += _notes(name, column, guess.reading, units, padded)
    return guess


def guess_amounts(name: str, column: Spellings, habits: Habits) -> Guess:
    """For a column that its file calls text. Bare digits there are codes, unless the heading says otherwise."""
    if not len(column.texts) or may_name_a_code(name):
        return Guess(Reading())
    units = number_parts(column.texts)["unit"]
    known = [
        each for each in pc.unique(units).drop_null().to_pylist() if each in ("%", *MEASURES) or is_a_currency(each)
    ]
    has_units = column.share(pc.is_in(units, pa.array(known, pa.string()))) > 0.5
    has_marks = pc.any(pc.match_substring_regex(column.texts, WRITTEN_AS_AN_AMOUNT)).as_py()
    if not (has_units or has_marks or names_a_quantity(name)):
        return Guess(Reading())
    # How the format writes its own numbers says nothing of how these were typed.
    decimal = "," if habits.options.decimal == "," else None
    guess = guess_numbers(name, column, Habits(habits.options.changed(decimal=decimal, usual_decimal=None)))
    return replace(guess, thin=guess.reading.type == "text") if guess else Guess(Reading())


def mixes_currencies(units: pa.Array) -> bool:
    return sum(map(is_a_currency, pc.unique(units).drop_null().to_pylist())) > 1


def _first(column: Spellings, where: pa.Array) -> str:
    return quoted(column.texts.filter(where)[0].as_py())


def _are_rare(column: Spellings, where: pa.Array) -> bool:
    return column.count(where) == 1 or column.share(where) <= RARE


def _stays_text(name: str, why: str) -> Guess:
    return Guess(Reading(), notes=[f"{quoted(name)} stays text, as {why}."])


def _as_codes(name: str, column: Spellings, odd: pa.Array, why: str) -> Guess:
    """A column that is plainly one of codes needs no note."""
    is_plain = may_name_a_code(name) or (column.count(odd) > 1 and column.share(odd) > 1 - ENOUGH)
    if (is_plain and not names_a_quantity(name)) or column.share(odd) == 1:
        return Guess(Reading())
    return _stays_text(name, f"{_first(column, odd)} {why}")


def _are_slips(name: str, column: Spellings, padded: pa.Array) -> bool:
    """Whether cells such as 05 are numbers like the rest. Codes are padded to one width."""
    if may_name_a_code(name) or column.share(padded) > 0.5:
        return False
    widths = pc.utf8_length(column.texts)
    are_short = pc.max(widths.filter(padded)).as_py() == 2
    widths_vary = len(pc.unique(widths)) > 1
    if names_a_quantity(name):
        return bool(are_short or widths_vary)
    return _are_rare(column, padded) and are_short and widths_vary


def _unit_of(column: Spellings, units: pa.Array) -> str:
    """One cell, such as “2 million” among bare numbers, does not give its unit to them all."""
    if mixes_currencies(units):
        return MIXED
    unit = column.commonest(units)
    having = pc.equal(units, unit)
    are_mostly_bare = column.share(pc.equal(units, "")) > 0.5
    if not unit or is_a_currency(unit) or not (are_mostly_bare and _are_rare(column, having)):
        return unit
    bare = pc.abs(convert(column.texts.filter(pc.equal(units, "")), Reading(type="number"))).drop_null()
    odd = pc.abs(convert(column.texts.filter(having), Reading(type="number", unit=unit))).drop_null()
    if unit not in ("%", *MEASURES) or not len(bare) or not len(odd):
        return ""
    low, high = pc.min_max(bare).as_py().values()
    if unit == "%":
        return unit if high <= 1 else ""
    return unit if low / ALIKE <= pc.min(odd).as_py() and pc.max(odd).as_py() <= high * ALIKE else ""


def _in_that_unit(name: str, column: Spellings, reading: Reading, habits: Habits) -> Guess | None:
    marks: list[Decimal] = [habits.options.decimal] if habits.options.decimal else [".", ","]
    values = {mark: convert(column.texts, reading.changed(decimal=mark)) for mark in marks}
    fits = {mark: column.share(pc.is_valid(values[mark])) for mark in marks}
    best = [mark for mark in marks if fits[mark] == max(fits.values())]
    mark, doubtful = _settle_decimal(column, best, values, habits)
    if fits[mark] <= 0.5:
        return None
    # 12e345 is a number, but among identifiers it is hexadecimal.
    if names_a_code(name) and pc.any(pc.match_substring_regex(column.texts, CODE_SHAPE)).as_py():
        return None
    unfit = pc.is_null(values[mark])
    if fits[mark] < 1:
        coded = pc.and_(unfit, pc.match_substring_regex(column.texts, CODE_SHAPE))
        is_measured = names_a_quantity(name) or (_type_of(values[mark]) == "number" and _are_rare(column, coded))
        if pc.any(coded).as_py() and not is_measured:
            return _as_codes(name, column, coded, "is not a number")
        if reading.unit == MIXED and any(pc.any(pc.and_(unfit, pc.is_valid(each))).as_py() for each in values.values()):
            return _stays_text(name, "it mixes currencies, with a decimal point in some and a comma in others")
        if not _can_do_without(name, column, unfit):
            return _stays_text(name, f"{_first(column, unfit)} is not a number")

    def with_mark(decimal: Decimal) -> Reading:
        return reading.changed(type=_type_of(values[decimal]), decimal=decimal)

    if not doubtful:
        return Guess(with_mark(mark))
    other: Decimal = "," if mark == "." else "."
    row = pc.index(pc.not_equal(values["."], values[","]), True).as_py()
    if row < 0:
        return Guess(with_mark(mark))
    chosen, rival = (f"{in_full(values[m][row].as_py())} ({DECIMAL_NAMES[m]})" for m in (mark, other))
    question = f"In {quoted(name)}, which number is {column.texts[row].as_py()}?"
    doubt = Doubt(
        column=name, kind="decimal", question=question, chosen=chosen, other=rival, alternative=with_mark(other)
    )
    return Guess(with_mark(mark), doubt)


def _can_do_without(name: str, column: Spellings, unfit: pa.Array) -> bool:
    """Whether the column is numbers in spite of these cells. In a short table, one cell is a large share."""
    if names_a_code(name):
        return False
    if column.share(pc.invert(unfit)) >= ENOUGH:
        return True
    if column.count(unfit) > 1 or may_name_a_code(name):
        return False
    is_meant_so = pc.any(pc.match_substring_regex(column.texts.filter(unfit), MEANT_AS_A_NUMBER)).as_py()
    return names_a_quantity(name) or (is_meant_so and column.count(pc.invert(unfit)) >= 3)


def _notes(name: str, column: Spellings, reading: Reading, units: pa.Array, padded: pa.Array) -> list[str]:
    notes = []
    if reading.unit == MIXED:
        currencies = named(each for each in pc.unique(units).to_pylist() if is_a_currency(each))
        notes.append(
            f"{quoted(name)} mixes currencies: {currencies}. Each row’s currency is in a column beside it, "
            "and amounts in different currencies are not added up."
        )
    having = pc.equal(units, reading.unit)
    if reading.unit in MEASURES and _are_rare(column, having) and column.share(having) < 1:
        notes.append(f"{quoted(name)} has {_first(column, having)}, so its numbers are read as {reading.unit}.")
    if reading.leading_zeros:
        notes.append(f"In {quoted(name)}, {_first(column, padded)} is read as a number, without its leading zero.")
    return notes


def _type_of(numbers: pa.Array) -> ColumnType:
    whole = pc.all(pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), 1e15))).as_py()
    return "integer" if whole else "number"


def _plain_numbers(column: Spellings, habits: Habits) -> Guess | None:
    """Most columns of numbers can be read one way only, and need none of the slow patterns."""
    values = plain_values(column.texts, Reading(type="number", decimal=habits.options.decimal or "."))
    if values is None:
        return None
    if len(pointed := column.texts.filter(pc.match_substring(column.texts, "."))):
        if pc.all(pc.match_substring_regex(pointed[:20], r"\.\d{3}(?:[eE].*)?$")).as_py():
            return None
        habits.decimals.add(".")
    return Guess(Reading(type=_type_of(values)))


def _settle_decimal(
    column: Spellings, best: list[Decimal], values: dict[Decimal, pa.Array], habits: Habits
) -> tuple[Decimal, bool]:
    """The decimal mark, and whether it is in doubt."""
    if len(best) == 1:
        habits.decimals.add(best[0])
        return best[0], False
    if values["."].equals(values[","]):
        return ".", False
    if habits.options.usual_decimal:
        # The format's own numbers never end in a zero after the point, or hold a comma. Such cells were typed as text.
        typed = pc.any(pc.match_substring_regex(column.texts, r",|\.\d*0$")).as_py()
        if typed and "," in habits.decimals:
            return ",", False
        return habits.options.usual_decimal, "," in habits.decimals or (typed and "." not in habits.decimals)
    if len(habits.decimals) == 1:
        (only,) = habits.decimals
        return only, False
    return ("," if habits.separator == ";" else "."), True
