"""What the grammar asks of the catalogue."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from stillroom.core.catalogue import Catalogue, ColumnMeaning, Measure, TableMeaning
from stillroom.core.clock import SECONDS_IN
from stillroom.core.query import Call, Expression, Name, Rows, Summary, call, walk
from stillroom.queries.clocks import clock_of
from stillroom.queries.expanding import definition_of
from stillroom.queries.functions import CYCLES, PERIODS
from stillroom.queries.inferring.trade import quantity_sold
from stillroom.queries.inferring.vocabulary import kind, singular
from stillroom.queries.kinds import column_of, is_a_figure, kind_of
from stillroom.questions.exact.meanings import THE_AMOUNT, THE_DATE, Figure, Mention, Subject, Target
from stillroom.questions.spans.span import IN_SECONDS, Flag, Noun, Number
from stillroom.questions.spans.tokens import bare, root_of, words_in
from stillroom.questions.spans.vocabulary import cue, spelled_out

DURATIONS = ("days", "months", "years", "hours", "minutes", "seconds")
HOUR_HEADINGS = ("hour", "hr", "hour_of_day")
NEAR = 4
"""A bound on a duration lies within so many times its range, or is read the other way."""
AGES = range(15, 101)
OF_TIME = {"before": "<", "after": ">", "since": ">=", "until": "<=", "from": ">="}
LINKING = cue("linking")
UNWANTED = {root_of(word) for word in cue("unwanted")}


def column_in(node: Expression, catalogue: Catalogue) -> ColumnMeaning | None:
    return column_of(node, catalogue) if isinstance(node, Name) and node.table else None


def role_of(node: Expression, catalogue: Catalogue) -> str:
    """A column's role; or for what is worked out, the role that it would have as a column."""
    if column := column_in(node, catalogue):
        return column.role
    if node == THE_DATE:
        return "date"
    if isinstance(node, Call):
        if node.function in (*PERIODS, *CYCLES):
            return "period"
        if node.function in ("bands", "items", "bins"):
            return "category"
        if node.function in ("*", "+", "-") and "amount" in (role_of(each, catalogue) for each in node.arguments):
            return "amount"
    return "level"


def is_a_number(node: Expression, catalogue: Catalogue) -> bool:
    column = column_in(node, catalogue)
    if column:
        return column.type in ("integer", "number") or column.is_a_scale
    return node != THE_DATE and role_of(node, catalogue) in ("amount", "level")


def is_a_quantity(node: Expression, catalogue: Catalogue) -> bool:
    """A number that is summarised, and not grouped by."""
    return is_a_number(node, catalogue) and role_of(node, catalogue) in ("amount", "level")


def is_a_duration(node: Expression, catalogue: Catalogue) -> bool:
    return _has_no_stand_in(node) and clock_of(node, catalogue) == "duration"


def is_a_time_of_day(node: Expression, catalogue: Catalogue) -> bool:
    return _has_no_stand_in(node) and clock_of(node, catalogue) == "time"


def _has_no_stand_in(node: Expression) -> bool:
    return all(part.table for part in walk(node) if isinstance(part, Name))


def is_a_date(node: Expression, catalogue: Catalogue) -> bool:
    column = column_in(node, catalogue)
    return node == THE_DATE or (column is not None and kind_of(node, catalogue) == "date")


def count_of(noun: Noun) -> Summary:
    return Summary("distinct", Name(noun.key, noun.table)) if noun.key else Summary("count", Rows(noun.table))


def usual_figure(target: Target, catalogue: Catalogue) -> Expression | None:
    """What stands for it beside groups: a thing is counted, an amount added up and a level averaged."""
    if isinstance(target, Figure):
        return target.expression
    if isinstance(target, Subject):
        return count_of(target.noun)
    node = target.expression
    if node == THE_AMOUNT:
        return node
    role = role_of(node, catalogue)
    if role == "flag":
        return None
    if not is_a_quantity(node, catalogue):
        return None
    column = column_in(node, catalogue)
    usual = column.summary if column else ""
    return Summary(usual or ("sum" if role == "amount" else "avg"), node)


def adds_up(figure: Expression, catalogue: Catalogue) -> bool:
    if isinstance(figure, Name) and figure.table and is_a_figure(figure, catalogue):
        return adds_up(definition_of(figure, catalogue), catalogue)
    if isinstance(figure, Call) and figure.function in ("+", "-"):
        return all(adds_up(each, catalogue) for each in figure.arguments)
    return isinstance(figure, Summary) and figure.function in ("sum", "count", "distinct") and not figure.per


def flag_test(flag: Flag) -> Expression:
    if flag.is_by_presence:
        return call("present" if flag.is_yes else "missing", flag.column)
    return flag.column if flag.is_yes else call("not", flag.column)


def number_for(number: Number, node: Expression, catalogue: Catalogue) -> float | None:
    """As the column holds it: 20% is 0.2 in a column of fractions. None if it cannot be that column's."""
    formats = [each.format.style for each in _described(node, catalogue)]
    is_a_fraction = "fraction" in formats[:1] or (isinstance(node, Summary) and node.function == "share")
    if is_a_duration(node, catalogue):
        return _seconds_for(number, node, catalogue)
    if number.unit in IN_SECONDS or is_a_time_of_day(node, catalogue):
        return None
    if number.unit != "%":
        return None if is_a_fraction and number.value > 1 else number.value
    column = column_in(node, catalogue)
    if is_a_fraction or (column and "percent" not in formats and (column.high or 2) <= 1):
        return round(number.value / 100, 12)
    return number.value if "percent" in formats or column else None


def _seconds_for(number: Number, node: Expression, catalogue: Catalogue) -> float | None:
    """A bare number says nothing of a duration, unless it is zero or the heading names a unit, as Hours Worked does."""
    if number.unit == "clock":
        column = _described(node, catalogue)[0]
        low, high = getattr(column, "low", 0) or 0, getattr(column, "high", 0) or 0
        is_a_total = getattr(node, "function", "") == "sum"
        return number.value if low / NEAR <= number.value and (is_a_total or number.value <= high * NEAR) else None
    if number.unit or not number.value:
        return number.value if number.unit in ("", "duration") else None
    units = [unit for unit in SECONDS_IN if f"{unit}s" in spelled_out(_described(node, catalogue)[0].name)]
    return number.value * SECONDS_IN[units[0]] if len(units) == 1 else None


def _described(node: Expression, catalogue: Catalogue) -> list[Any]:
    names = [part for part in walk(node) if isinstance(part, Name) and part.table]
    tables = [(catalogue.table(name.table), name.name) for name in names]
    return [table.column(name) or table.measure(name) for table, name in tables]


def named_with(words: tuple[str, ...], catalogue: Catalogue) -> list[Target]:
    """The numbers and measures whose names, or other words, end in the first of these words that any does."""
    for word in words:
        found: dict[Name, Target] = {}
        for table in catalogue.tables:
            for measure in (each for each in table.measures if _ends_in(word, each)):
                found[Name(measure.name, table.name)] = Figure(Name(measure.name, table.name))
            for column in (each for each in table.columns if _ends_in(word, each)):
                if is_a_quantity(name := Name(column.name, table.name), catalogue) and column.clock != "time":
                    found[name] = Mention(name)
        if found:
            return [target for name, target in found.items() if name.name.lower() == word] or list(found.values())
    return list(map(Mention, _durations(catalogue))) if "duration" in words else []


def _durations(catalogue: Catalogue) -> list[Name]:
    """The columns that may say how long something took. A pace does not."""
    columns = every_column(catalogue).items()
    return [name for name, each in columns if each.clock == "duration" and "pace" not in spelled_out(each.name)]


def is_unwanted(figure: Expression) -> bool:
    names = [str(getattr(part, field, "")) for part in walk(figure) for field in ("name", "function", "value")]
    names = [name for name in names if "ontime" not in bare(name)]
    return any(root_of(word) in UNWANTED for name in names for word in spelled_out(name))


def unit_of(column: ColumnMeaning) -> str:
    """The unit of time that a number is held in, by its format or its name."""
    if column.clock:
        return "second" if column.clock == "duration" else ""
    words = [*spelled_out(column.name), column.format.unit]
    units = [unit for unit in DURATIONS if unit in words]
    return units[0].removesuffix("s") if units and column.type in ("integer", "number") else ""


def main_time(table: TableMeaning) -> Name | None:
    """The time of day at which its rows happened: its only one, or the only one that is no ending."""
    times = [each.name for each in table.columns if each.clock == "time"]
    starts = [name for name in times if {*cue("endings"), "out", "to", "until"}.isdisjoint(spelled_out(name))]
    found = times if len(times) == 1 else starts
    return Name(found[0], table.name) if len(found) == 1 else None


def quantity_of(table: TableMeaning) -> Name | None:
    """The column that says how many units a row is for."""
    column = quantity_sold(table.columns)
    return Name(column.name, table.name) if column else None


def in_a_unit(attribute: Expression, unit: str, catalogue: Catalogue) -> Expression | None:
    """In the unit that it has, or converted to another unit of time."""
    if isinstance(attribute, Call) and attribute.function.removesuffix("s") in SECONDS_IN and unit in SECONDS_IN:
        return replace(attribute, function=f"{unit}s") if attribute.function.endswith("s") else None
    meaning = column_in(attribute, catalogue)
    if not meaning or not is_a_quantity(attribute, catalogue):
        return None
    held = unit_of(meaning)
    if meaning.clock == "duration" and unit in SECONDS_IN:
        return call(f"{unit}s", attribute)
    if held == unit or (not held and unit in meaning.name.lower()):
        return attribute
    if held in SECONDS_IN and unit in SECONDS_IN and SECONDS_IN[held] < SECONDS_IN[unit]:
        return call("/", attribute, SECONDS_IN[unit] // SECONDS_IN[held])
    return None


def held_in(units: Collection[str], catalogue: Catalogue) -> Name | None:
    """The one column that holds a length of time in any of these units."""
    durations = [] if SECONDS_IN.keys().isdisjoint(units) else _durations(catalogue)
    found = [
        name
        for name, column in every_column(catalogue).items()
        if name in durations or (unit_of(column) in units and not column.clock)
    ]
    return found[0] if len(found) == 1 else None


def names_people(column: ColumnMeaning) -> bool:
    words = [singular(word) for word in spelled_out(column.name) if word not in ("name", "full")]
    is_a_person = not words or words[-1] in kind("people") or words[-1] in cue("doers")
    return column.type == "text" and column.role in ("name", "category") and is_a_person


def _ends_in(word: str, meaning: ColumnMeaning | Measure) -> bool:
    """An age may also start its name, as in "age at entry"."""
    ends = {singular(part) for said in (meaning.name, *meaning.words) for part in _before_per(said)[-1:]}
    return singular(word) in ends or (word == "age" and words_in(meaning.name)[:1] == ["age"])


def deals_in(catalogue: Catalogue) -> list[Noun]:
    """The orders, bookings or the like: tables of them, or else the things that lines belong to."""
    tables = catalogue.tables
    deals = [Noun(table.name) for table in tables if table.row in kind("deals")]
    things = [Noun(table.name, thing.key) for table in tables for thing in table.things if thing.name in kind("deals")]
    return deals or things


def typical_time(date: Name, catalogue: Catalogue) -> tuple[bool, float]:
    """For telling which of two dates comes first. That of an ending is later, even where its last rows are blank."""
    column = column_in(date, catalogue)
    middle = (column.low or 0) + (column.high or 0) if column else 0
    return not cue("endings").isdisjoint(spelled_out(date.name)), middle


def names_a_doer(words: list[str], column: Name, catalogue: Catalogue) -> bool:
    """A "spender" is one who has the spend, and not the number itself."""
    return is_a_quantity(column, catalogue) and singular(words[-1]) in cue("agents") - set(words_in(column.name))


def _before_per(name: str) -> list[str]:
    """A Price Per Night is a price."""
    words = words_in(name)
    return words[: words.index("per")] if "per" in words else words


def is_an_unjudged_rate(figure: Expression, catalogue: Catalogue) -> bool:
    """Of most things that happen to some rows, one cannot tell whether more is better."""
    is_a_measure = isinstance(figure, Name) and bool(figure.table) and is_a_figure(figure, catalogue)
    formula = definition_of(figure, catalogue) if isinstance(figure, Name) and is_a_measure else figure
    words = [word for part in walk((figure, formula)) for word in _words_of(part)]
    is_a_rate = isinstance(formula, Summary) and formula.function == "share"
    return is_a_rate and {root_of(word) for word in cue("wanted")}.isdisjoint(map(root_of, words))


def _words_of(part: Expression) -> list[str]:
    return spelled_out(str(getattr(part, "name", None) or getattr(part, "value", "")))


def every_column(catalogue: Catalogue) -> dict[Name, ColumnMeaning]:
    return {Name(column.name, table.name): column for table in catalogue.tables for column in table.columns}
