"""Rules for conditions on the time of day."""

from stillroom.core.clock import HOUR, time_text
from stillroom.core.query import Expression, Name, call
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import LINKING, OF_TIME, column_in, every_column
from stillroom.questions.exact.meanings import THE_DATE, Condition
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
