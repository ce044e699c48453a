"""Rules for conditions on a time."""

from dataclasses import replace

from stillroom.core.query import Call, Expression, Name, Value, call
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import (
    OF_TIME,
    every_column,
    is_a_date,
    role_of,
)
from stillroom.questions.exact.meanings import (
    THE_DATE,
    Condition,
    Time,
)
from stillroom.questions.exact.times import from_one_to_another, in_the_latest_year, merged, period_of, test_of
from stillroom.questions.spans.span import Number, When


@rule("When", "WHEN")
def _when(match: Match, when: When) -> When:
    return when


@rule("When", "When ~'of'|','|'in'|'-'|'('? ~When")
def _parts_of_a_time(match: Match, first: When, second: When) -> When | None:
    return merged(first, second)


@rule("When", "When ~'of'|'in'? ~When", cost=0.1)
def _of_a_relative_year(match: Match, part: When, year: When) -> When | None:
    """ "March last year"."""
    if not isinstance(year.relative, Call) or year.relative.arguments != (Value("year"),):
        return None
    period = period_of(year, match.catalogue)
    return merged(part, When(year=period.first.year)) if period else None


@rule("Day", "ORDINAL")
@rule("Day", "NUMBER")
def _day(match: Match, number: Number | int) -> int | None:
    day = number if isinstance(number, int) else int(number.value) if number.is_a_count else 0
    return day if 1 <= day <= 31 else None


@rule("When", "Day ~'of'? ~WHEN")
def _day_then_month(match: Match, day: int, month: When) -> When | None:
    return replace(month, day=day) if month == When(month=month.month) and month.month else None


@rule("When", "WHEN ~'the'? ~Day")
def _month_then_day(match: Match, month: When, day: int) -> When | None:
    return _day_then_month(match, day, month)


@rule("When", "UNIT ~'of'? ~When", cost=0.1)
def _named_period(match: Match, unit: str, when: When) -> When | None:
    """ "The year 2020", "the month of March"."""
    finest = next((part for part in ("day", "week", "month", "quarter", "year") if getattr(when, part)), "")
    return when if unit == finest and not match.words(0)[-1].endswith("s") else None


@rule("When", "from? When ~to When", "between When and When")
def _stretch(match: Match, first: When, last: When) -> When | None:
    return from_one_to_another(first, last, match.catalogue)


@rule("When", "from? Day ~to ~When", "between Day and When")
def _stretch_of_days(match: Match, day: int, last: When) -> When | None:
    return from_one_to_another(When(day=day), last, match.catalogue) if last.day else None


@rule("Times", "When")
def _in(match: Match, when: When) -> tuple[Time, ...]:
    return (Time(when),)


@rule("Times", "When", cost=0.05)
def _in_the_latest(match: Match, when: When) -> tuple[Time, ...] | None:
    """With no year, it may be the latest such time or all of them. Where that matters, the analyst is asked."""
    lacks_a_year = not (when.year or when.relative or when.period)
    return (Time(in_the_latest_year(when, match.catalogue)),) if lacks_a_year else None


@rule(
    "Times",
    "before|after|since|until When",
    "from|since When ~or_more|'on'|'to'? ~'the'? ~'now'|'present'|'today'|'date'",
)
def _from_or_until(match: Match, when: When) -> tuple[Time, ...] | None:
    if _runs_through_a_year(match, when):
        return None
    if not (when.year or when.relative or when.period):
        when = in_the_latest_year(when, match.catalogue)
    return (Time(when, OF_TIME[match.parts[0].kind]),)


@rule("Times", "throughout When")
def _throughout(match: Match, when: When) -> tuple[Time, ...] | None:
    return (Time(when),) if match.words(0)[0] not in ("through", "thru") or _runs_through_a_year(match, when) else None


def _runs_through_a_year(match: Match, when: When) -> bool:
    """A running total "through 2024" starts with that year."""
    is_running = any(span.kind == "running" for span in match.question.spans)
    return is_running and match.words(0)[0] in ("through", "thru") and when == When(year=when.year)


@rule("Modifier", "WHEN", cost=0.1)
def _of_a_vintage(match: Match, when: When) -> Condition | None:
    """A "2020 Civic" may be of that model year, and not one that was sold then."""
    main_dates = {table.name: table.main_date for table in match.catalogue.tables}
    years = [
        name
        for name, column in every_column(match.catalogue).items()
        if column.role == "year" and main_dates[name.table] and name.name not in main_dates[name.table]
    ]
    describes = any(span.kind == "VALUE" and span.start == match.parts[0].end for span in match.question.spans)
    if len(years) != 1 or not describes or when != When(year=when.year) or match.before() in (["in"], ["during"]):
        return None
    match.cost -= 1 if match.before() in (["a"], ["an"]) else 0
    return Condition(call("=", years[0], when.year))


@rule("Times", "from? When ~or_more|or_less", "since|from? When ~'to' 'now'|'present'|'today'")
def _onwards(match: Match, when: When) -> tuple[Time, ...] | None:
    return (Time(when, "<=" if match.parts[-1].kind == "or_less" else ">="),) if when.year else None


@rule("Times", "Times or|and|',' When", "Times ',' ~or|and When")
def _more_times(match: Match, times: tuple[Time, ...], when: When) -> tuple[Time, ...] | None:
    if any(time.sign != "=" for time in times) or (times[-1].when.year and not when.year and not when.relative):
        return None
    if not times[-1].when.year and when == When(year=when.year):
        return None
    dated = [replace(time, when=replace(time.when, year=time.when.year or when.year)) for time in times]
    return (*(times if times[0].when.relative else dated), Time(when))


def _on(date: Expression, times: tuple[Time, ...], match: Match) -> Condition | None:
    times = tuple(replace(time, date=date) for time in times)
    tests = [test for time in times if (test := test_of(time, match.catalogue))]
    if len(tests) < len(times):
        return None
    words = match.question.words(match.parts[0].start, match.parts[-1].end)
    return Condition(tests[0] if len(tests) == 1 else call("or", *tests), times, len(tests) > 1 and "or" not in words)


@rule("Modifier", "Times")
def _at_a_time(match: Match, times: tuple[Time, ...]) -> Condition | None:
    is_moving = any(span.kind in ("moving", "rolling") for span in match.question.spans)
    return None if match.before(2) in (["as", "of"], ["as", "at"]) and not is_moving else _on(THE_DATE, times, match)


@rule("Condition", "COLUMN equals? Times")
def _date_at_a_time(match: Match, column: Name, times: tuple[Time, ...]) -> Condition | None:
    if is_a_date(column, match.catalogue):
        return _on(column, times, match)
    match.cost -= 0.3 if role_of(column, match.catalogue) == "year" else 0
    years = _on(THE_DATE, times, match) if role_of(column, match.catalogue) == "year" else None
    test = years and in_a_year_column(years.test, column)
    return Condition(test, is_a_choice=years.is_a_choice) if years and test else None


def in_a_year_column(test: Expression, column: Name) -> Expression | None:
    """The test on a column of years, if it asks for nothing finer."""
    if test == call("year", THE_DATE):
        return column
    if not isinstance(test, Call):
        return None if test == THE_DATE else test
    arguments = [in_a_year_column(argument, column) for argument in test.arguments]
    return None if None in arguments else replace(test, arguments=tuple(filter(None, arguments)))


@rule("Weekdays", "WEEKDAYS")
def _weekdays(match: Match, days: tuple[int, ...]) -> tuple[int, ...]:
    return days


@rule("Weekdays", "Weekdays or|and|',' WEEKDAYS")
def _more_weekdays(match: Match, first: tuple[int, ...], second: tuple[int, ...]) -> tuple[int, ...] | None:
    return first + second if len(first + second) < 7 else None


@rule("Modifier", "Weekdays", cost=0.4)
def _on_weekdays(match: Match, days: tuple[int, ...]) -> Condition:
    return Condition(call("=" if len(days) == 1 else "in", call("weekday", THE_DATE), *days))


@rule("When", "'year' ~'before'|'earlier'", "'previous'|'prior' ~'year'", cost=-0.4)
def _the_year_before(match: Match) -> When | None:
    """That before the one year that the question names."""
    years = {span.value.year for span in match.question.spans if span.kind == "WHEN" and span.value.year}
    is_compared = "than" in match.before(3)
    return When(year=years.pop() - 1) if len(years) == 1 and is_compared else None


@rule("When", "'last' ~WHEN", cost=0.1)
def _last_such_month(match: Match, when: When) -> When | None:
    """ "Last December". A year that is named as well goes first."""
    if when != When(month=when.month):
        return None
    if any(span.kind == "WHEN" and span.value.year for span in match.question.spans):
        return when
    today = match.catalogue.reporting_date
    return None if when.month == today.month else When(year=today.year - (when.month > today.month), month=when.month)
