"""Which reading suits a column, and what about it is in doubt."""

from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from stillroom.core.currencies import MIXED, is_a_currency
from stillroom.core.identifiers import CODE_WORDS
from stillroom.core.wording import named, quoted, words_of
from stillroom.tables.reading.clock_guess import guess_clock
from stillroom.tables.reading.codes import dotted_codes, financial_years, may_have_dotted_codes
from stillroom.tables.reading.convert import YES_NO, convert, number_parts
from stillroom.tables.reading.dates import date_parts, zone_notes, zones_differ
from stillroom.tables.reading.numbers import PADDED, guess_amounts, guess_numbers, mixes_currencies
from stillroom.tables.reading.spellings import ENOUGH, SHEET_ERROR, Guess, Habits, Spellings
from stillroom.tables.records import (
    DATE_ORDER_NAMES,
    NUMERIC,
    TEMPORAL,
    TYPE_NAMES,
    DateOrder,
    Doubt,
    Reading,
)

__all__ = ["Guess", "Habits", "Spellings", "guess_readings", "reading_as"]

YEARS_AHEAD = 20
BIRTH_WORDS = {"birth", "born", "dob", "birthday", "birthdate", "dateofbirth"}
DATE_WORDS = {"date", "datetime", "timestamp", "datum", "fecha", "dob", "birthdate"}
DATE_HEADINGS = {"day", "when", "created", "created at", "created on", "updated at", "paid on", "due on"}
"""Only as the whole heading: “sales per day” is an amount."""
LIKELY_SERIALS = 7_306, 73_051  # 1920 to 2099.


def guess_readings(columns: dict[str, Spellings], habits: Habits) -> dict[str, Guess]:
    """Columns that settle themselves teach `habits`, which then settles the others."""
    guesses = {name: _guess(name, column, habits) for name, column in columns.items()}
    for name, guess in guesses.items():
        mixed = habits.options.usual_decimal and "," in habits.decimals
        if guess.doubt or mixed or (guess.reading.type == "text" and habits.marks):
            guesses[name] = _guess(name, columns[name], habits)
    return guesses


def reading_as(wanted: Reading, name: str, column: Spellings) -> Reading:
    """`wanted`, which the analyst chose, completed with the unit, century or spelling that the column has."""
    if not len(column.texts):
        return wanted
    if wanted.type in ("integer", "number"):
        has_zeros = pc.any(pc.match_substring_regex(column.texts, PADDED)).as_py()
        unit = wanted.unit or column.commonest(number_parts(column.texts)["unit"])
        return wanted.changed(unit=unit, leading_zeros=wanted.leading_zeros or has_zeros)
    if wanted.type in ("date", "datetime"):
        serial = column.share(pc.match_substring_regex(column.texts, r"^\d{4,5}(?:[.,]\d+)?$")) > ENOUGH
        years = pc.all(pc.equal(pc.utf8_length(column.texts), 4)).as_py()
        return wanted.changed(last_year=wanted.last_year or _last_year(name), serial=serial and not years)
    found = _yes_or_no(column) if wanted.type == "boolean" else None
    return wanted.changed(spelling=found.reading.spelling) if found else wanted


def _guess(name: str, column: Spellings, habits: Habits) -> Guess:
    if name in habits.options.readings:
        chosen = reading_as(habits.options.readings[name], name, column)
        is_mixed = is_a_currency(chosen.unit) and mixes_currencies(number_parts(column.texts)["unit"])
        return Guess(chosen.changed(unit=MIXED) if is_mixed else chosen)
    guess = (guess_amounts if name in habits.options.declared_text else _from_evidence)(name, column, habits)
    return _like_before(guess, habits.options.expected[name]) if name in habits.options.expected else guess


def _like_before(guess: Guess, before: Reading) -> Guess:
    found = guess.reading
    if before.type == "text" or not any({found.type, before.type} <= set(kin) for kin in (NUMERIC, TEMPORAL)):
        return Guess(before.changed(type="number") if before.type == "integer" else before)
    has_its_own_currency = found.unit == MIXED or (is_a_currency(found.unit) and is_a_currency(before.unit))
    unit = found.unit if has_its_own_currency else before.unit or found.unit
    kept = {"placeholders": before.placeholders, "missing": before.missing, "unit": unit}
    if guess.doubt and guess.doubt.kind == "decimal" and (before.type == "number" or before.decimal == ","):
        settled = found if found.decimal == before.decimal else guess.doubt.alternative
        return Guess(settled.changed(**kept))
    if (found.serial and before.serial) or (guess.doubt and guess.doubt.kind == "code"):
        return Guess(found.changed(**kept))
    if guess.doubt and guess.doubt.kind == "dates" and before.order != "ymd":
        return Guess(found.changed(order=before.order, **kept))
    return Guess(found.changed(**kept), guess.doubt, guess.notes)


def _from_evidence(name: str, column: Spellings, habits: Habits) -> Guess:
    if not len(column.texts):
        # Formulas that all failed were most likely meant to give numbers, as they will once the sheet is mended.
        has_errors = pc.any(pc.match_substring_regex(column.all, SHEET_ERROR)).as_py()
        return Guess(Reading(type="number" if has_errors else "text"), thin=True)
    if codes := dotted_codes(name, column) or financial_years(name, column):
        return codes
    guess = _yes_or_no(column) or _clocked(name, column)
    guess = guess or guess_numbers(name, column, habits) or _temporal(name, column, habits)
    if guess and guess.reading.type in NUMERIC and not guess.doubt:
        guess = _serial_dates(name, column, guess.reading) or guess
    if guess and guess.reading.type == "number" and may_have_dotted_codes(name, column):
        guess.thin = True
    if guess and guess.reading.type != "text":
        habits.marks.update(
            {"NA", "None", "?"} & set(column.all.filter(pc.less(pc.binary_length(column.all), 5)).to_pylist())
        )
        return guess
    # Where the file's numbers use NA for a gap, so does its text; but among short codes NA is one more code.
    coded = column.share(pc.match_substring_regex(column.texts, "^[A-Z]{2,4}$")) > 0.5
    marks = [mark for mark in sorted(habits.marks - {"None"}) if not coded and pc.index(column.all, mark).as_py() >= 0]
    notes = [f"In {quoted(name)}, {named(marks)} is read as missing, as in the file's other columns."] if marks else []
    near_miss = guess.notes if guess else []
    return Guess(Reading(missing=marks), notes=notes + near_miss, thin=bool(near_miss))


def _yes_or_no(column: Spellings) -> Guess | None:
    if len(column.texts) > 12 or pc.any(pc.is_in(column.all, pa.array(["None", "none", "NONE"]))).as_py():
        return None
    lower = pc.utf8_lower(column.texts)
    found = set(lower.to_pylist())
    for pair in YES_NO:
        if found == set(pair) or (found < set(pair) and len(pair[0]) > 1 and found != {"no"}):
            no, yes = (column.commonest(pc.if_else(pc.equal(lower, word), column.texts, "")) or word for word in pair)
            return Guess(Reading(type="boolean", spelling=(no, yes)))
    return None


def _clocked(name: str, column: Spellings) -> Guess | None:
    clock = guess_clock(name, column.texts, column.share)
    if not clock or column.share(clock.fits) <= 0.5:
        return None
    if column.share(clock.fits) >= ENOUGH:
        return Guess(clock.reading, clock.doubt)
    unfit = column.texts.filter(pc.invert(clock.fits))[0].as_py()
    kind = TYPE_NAMES[clock.reading.type].lower()
    return Guess(Reading(), notes=[f"{quoted(name)} stays text, as {quoted(unfit)} is not a {kind} like the others."])


def _serial_dates(name: str, column: Spellings, numbers: Reading) -> Guess | None:
    """A spreadsheet shows a date as a count of days once its format is lost."""
    words = words_of(name)
    names_a_date = bool(DATE_WORDS & {*words[:1], *words[-1:]}) or " ".join(words) in DATE_HEADINGS
    if numbers.unit or not names_a_date or {"to", *CODE_WORDS} & set(words):
        return None
    low, high = pc.min_max(convert(column.texts, numbers)).as_py().values()
    if not LIKELY_SERIALS[0] <= low <= high <= LIKELY_SERIALS[1]:
        return None
    reading = numbers.changed(type="date" if numbers.type == "integer" else "datetime", serial=True)
    first = column.texts.filter(pc.is_valid(convert(column.texts, reading)))[:1]
    doubt = Doubt(
        column=name,
        kind="serial",
        question=f"In {quoted(name)}, is {first[0].as_py()} a date as a spreadsheet stores it?",
        chosen=f"{convert(first, reading)[0].as_py():%Y-%m-%d}",
        other="A number",
        alternative=numbers,
    )
    return Guess(reading, doubt)


def _last_year(name: str) -> int:
    return date.today().year + (-1 if BIRTH_WORDS & set(words_of(name)) else YEARS_AHEAD)


def _temporal(name: str, column: Spellings, habits: Habits) -> Guess | None:
    parts = date_parts(column.texts)
    if column.share(pc.is_valid(parts["a"])) <= 0.5:
        return None
    last_year = _last_year(name)
    day_and_month = pc.and_(pc.less_equal(pc.utf8_length(parts["a"]), 2), pc.ascii_is_decimal(parts["b"]))
    orders: list[DateOrder] = [habits.options.dates] if habits.options.dates else ["dmy", "mdy", "ymd"]
    before = habits.options.expected.get(name)
    in_utc = before.in_utc if before and before.type in TEMPORAL else zones_differ(parts)
    reading = Reading(type="datetime", last_year=last_year, in_utc=in_utc)
    values = {order: convert(column.texts, reading.changed(order=order)) for order in orders}
    fits = {order: column.share(pc.is_valid(values[order])) for order in orders}
    best = [order for order in orders if fits[order] == max(fits.values())]
    best = [order for order in best if order != "ymd"] or best  # 21/03/15 is rarely year first.
    doubtful = len(best) == 2 and not values["dmy"].equals(values["mdy"])
    order = best[0]
    if len(best) == 2 and values["dmy"].equals(values["mdy"]) and not pc.any(day_and_month).as_py():
        order = "ymd"  # The dates spell out their order, and say nothing of how others from this source might.
    elif len(best) == 1:
        habits.orders.add(order)
    elif doubtful and len(known := habits.orders & set(best)) == 1:
        order = known.pop()
        doubtful = False
    elif doubtful:
        order = _likelier_order(values, parts, habits)
    # 1.2.10 is a version, and 10-11-12 in a column of codes is a code.
    short = pc.and_(pc.equal(pc.utf8_length(parts["c"]), 2), pc.not_equal(pc.utf8_length(parts["a"]), 4))
    unpadded = pc.and_(pc.equal(parts["gap"], "."), pc.equal(pc.utf8_length(parts["b"]), 1))
    if pc.any(short).as_py() and (CODE_WORDS & set(words_of(name)[-1:]) or pc.any(pc.and_(short, unpadded)).as_py()):
        return None
    if fits[order] < ENOUGH:
        unfit = column.texts.filter(pc.is_null(values[order]))[0].as_py()
        note = f"{quoted(name)} stays text, as {quoted(unfit)} is not a date like the others."
        return Guess(Reading(), notes=[note]) if fits[order] >= 0.5 else None

    midnight = pc.all(pc.equal(pc.floor_temporal(values[order], unit="day"), values[order])).as_py()
    guess = Guess(reading.changed(type="date" if midnight else "datetime", order=order))
    if pc.any(short).as_py():
        guess.notes.append(f"Two-digit years in {quoted(name)} are read as {last_year - 99} to {last_year}.")
    guess.notes += zone_notes(name, parts, guess.reading)
    if doubtful:
        other: DateOrder = "mdy" if order == "dmy" else "dmy"
        row = pc.index(pc.not_equal(values["dmy"], values["mdy"]), True).as_py()
        chosen, rival = (f"{values[o][row].as_py():%Y-%m-%d} ({DATE_ORDER_NAMES[o]})" for o in (order, other))
        question = f"In {quoted(name)}, which day is {column.texts[row].as_py()}?"
        alternative = guess.reading.changed(order=other)
        guess.doubt = Doubt(
            column=name, kind="dates", question=question, chosen=chosen, other=rival, alternative=alternative
        )
    return guess


def _likelier_order(values: dict[DateOrder, pa.Array], parts: dict[str, pa.Array], habits: Habits) -> DateOrder:
    # Monthly figures fall on the first of each month, far more often than on twelve days of each January.
    for order in ("dmy", "mdy"):
        if pc.all(pc.equal(pc.day(values[order]), 1)).as_py() and len(pc.unique(pc.year(values[order]))) > 1:
            return order
    american = pc.all(pc.equal(parts["gap"], "/")).as_py() and habits.separator != ";" and "," not in habits.decimals
    unpadded = pc.any(pc.equal(pc.utf8_length(parts["a"]), 1)).as_py()
    twelve_hour = pc.any(pc.not_equal(parts["half"], "")).as_py()
    return "mdy" if american and (unpadded or twelve_hour) else "dmy"
