"""Rules for times of day, and for durations in a unit that the question names."""

from stillroom.core.clock import HOUR, SECONDS_IN, time_text
from stillroom.core.query import Expression, Name, Summary, call
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import LINKING, OF_TIME, column_in, every_column, is_a_duration, is_a_time_of_day
from stillroom.questions.exact.meanings import THE_DATE, Condition, Figure
from stillroom.questions.exact.rules.bounds import SIGNS

AGAINST = OF_TIME | SIGNS


def _time_in(column: Name, match: Match) -> Expression | None:
    meaning = column_in(column, match.catalogue)
    if meaning and meaning.type == "datetime":
        return call("time", column)
    return column if meaning and meaning.clock == "time" else None


def _goes_by_whole_hours(match: Match, *hours: float) -> bool:
    """A table may have no more than a column of hours."""
    has_times = any(column.clock == "time" for column in every_column(match.catalogue).values())
    return not has_times and not any(hour % 1 for hour in hours)


def _against(sign: str, time: Expression, hour: float) -> Expression:
    return call(sign, time, time_text(hour * HOUR))


def _from_one_to_another(time: Expression, first: float, last: float) -> Condition:
    """From 10pm to 5am passes midnight."""
    return Condition(call("and" if first < last else "or", _against(">=", time, first), _against("<", time, last)))


@rule("Modifier", "before|after|since? HOUR ~'hour'?")
def _at_an_hour(match: Match, hour: float) -> Condition:
    said = match.parts[0].kind
    if _goes_by_whole_hours(match, hour) or (said not in OF_TIME and not hour % 1):
        sign = {"before": "<", "after": ">=", "since": ">="}.get(said, "=")
        return Condition(call(sign, call("hour", THE_DATE), hour))
    return Condition(_against(OF_TIME.get(said, "="), call("time", THE_DATE), hour))


@rule("Modifier", "between HOUR and HOUR", "from? HOUR ~to ~HOUR")
def _between_hours(match: Match, first: float, last: float) -> Condition:
    if not _goes_by_whole_hours(match, first, last):
        return _from_one_to_another(call("time", THE_DATE), first, last)
    hour = call("hour", THE_DATE)
    return Condition(call("and" if first < last else "or", call(">=", hour, first), call("<", hour, last)))


@rule("Condition", f"COLUMN {'|'.join(AGAINST)} HOUR", cost=-0.1)
def _column_against_a_time(match: Match, column: Name, hour: float) -> Condition | None:
    time = _time_in(column, match)
    return Condition(_against(AGAINST[match.parts[1].kind], time, hour)) if time else None


@rule("Condition", "COLUMN HOUR")
def _column_at_a_time(match: Match, column: Name, hour: float) -> Condition | None:
    time = _time_in(column, match)
    return Condition(_against("=", time, hour)) if time == column and set(match.gap(1)) <= {*LINKING, "at"} else None


@rule("Condition", "COLUMN between HOUR and HOUR", "COLUMN from? HOUR ~to ~HOUR", cost=-0.1)
def _column_between_times(match: Match, column: Name, first: float, last: float) -> Condition | None:
    time = _time_in(column, match)
    return _from_one_to_another(time, first, last) if time else None


def _counted_in(unit: str, column: Name, match: Match) -> Expression | None:
    return call(f"{unit}s", column) if unit in SECONDS_IN and is_a_duration(column, match.catalogue) else None


@rule("Figure", "count ~UNIT 'of'? COLUMN", "'total' ~UNIT 'of' COLUMN", cost=0.1)
def _so_many_hours_of(match: Match, unit: str, column: Name) -> Figure | None:
    length = _counted_in(unit, column, match)
    return Figure(Summary("sum", length)) if length and match.words(1)[-1].endswith("s") else None


@rule("Figure", "Sum per ~UNIT 'of'? COLUMN")
def _for_each_hour_of(match: Match, total: Expression, unit: str, column: Name) -> Figure | None:
    """ "Cost per hour of downtime"."""
    length = _counted_in(unit, column, match)
    return Figure(call("/", total, Summary("sum", length))) if length else None


@rule("Attribute", "'time'|'duration'|how_long from|between COLUMN to|and COLUMN")
def _from_one_time_to_another(match: Match, first: Name, last: Name) -> Expression | None:
    return _units_between_times(match, "minute", first, last)


@rule("Attribute", "UNIT from|between COLUMN to|and COLUMN")
def _units_between_times(match: Match, unit: str, first: Name, last: Name) -> Expression | None:
    are_times = first != last and all(is_a_time_of_day(each, match.catalogue) for each in (first, last))
    return call(f"{unit}s", first, last) if are_times and unit in SECONDS_IN else None
