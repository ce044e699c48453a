"""Setting figures side by side or against each other: two values, two periods, or each period and the one before."""

from collections.abc import Callable
from dataclasses import replace

from stillroom.core.query import (
    Call,
    Expression,
    Item,
    Name,
    Query,
    Value,
    Window,
    all_of,
    call,
    children,
    conjuncts,
    walk,
    with_children,
)
from stillroom.queries.calendar import period_around
from stillroom.queries.kinds import is_a_period
from stillroom.questions.exact.draft import Clause, Draft, narrowed
from stillroom.questions.exact.knowing import adds_up, column_in, is_a_date, role_of
from stillroom.questions.exact.meanings import THE_DATE, Condition, Rank, Time, Unreadable
from stillroom.questions.exact.parts import Parts
from stillroom.questions.exact.times import period_of, test_of

AGAINST_THE_LAST = {"mom": "month", "qoq": "quarter", "wow": "week"}
OVER_TIME = ("running", "moving", "growth", "change", "difference", "yoy", "over_time", *AGAINST_THE_LAST)
YEARS_SHOWN_BY_MONTH = 6
SECONDS_IN_A_YEAR = 365.25 * 86400


def _tested_by(condition: Condition) -> Expression | None:
    """What a condition picks one value, or one period, of."""
    test = condition.test
    if condition.times:
        return condition.times[0].date if all(time.sign == "=" for time in condition.times) else None
    if isinstance(test, Call) and test.function == "not" and isinstance(test.arguments[0], Name):
        return test.arguments[0]
    if isinstance(test, Call):
        picks_a_value = test.function in ("=", "in") and isinstance(test.arguments[1], Value)
        return test.arguments[0] if picks_a_value else None
    return test


def side_clauses(draft: Draft, clauses: list[Clause] | None = None) -> list[Clause]:
    """Conditions that no row can meet together, or one that lists values with "and"."""
    clauses = draft.all(Condition) if clauses is None else clauses
    for clause in clauses:
        tested = _tested_by(clause.value)
        alike = [each for each in clauses if tested is not None and _tested_by(each.value) == tested]
        if len({each.value.test for each in alike}) > 1 and not _are_parts_of_one_time(alike):
            return alike
    return [clause for clause in clauses if clause.value.is_a_choice][:1]


def _are_parts_of_one_time(clauses: list[Clause]) -> bool:
    """A month with no year and a year narrow each other."""
    whens = [time.when for clause in clauses for time in clause.value.times]
    undated = [when for when in whens if not (when.year or when.relative or when.period)]
    return len(clauses) == 2 and 0 < len(undated) < len(whens)


def has_sides(draft: Draft) -> bool:
    return bool(side_clauses(draft))


def sides_as_groups(draft: Draft, found: Parts) -> None:
    """ "East vs West" is a group for each. "East and West" is too, unless one total or a list is asked for."""
    clauses = side_clauses(draft)
    if draft.operations("growth", "change", "difference") or (draft.operations("yoy") and clauses[0].value.times):
        return _keep_for_a_comparison(draft, found, clauses)
    is_compared = bool(draft.takes("versus")) or len(clauses) > 1
    tested = _tested_by(clauses[0].value)
    if tested is None:
        raise Unreadable
    if not is_compared:
        is_one_figure = draft.says("combined", "together", "altogether", "sum") or (
            draft.says("total", "many", "much") and not draft.says("each", "respectively")
        )
        if not found.figures or is_one_figure or found.ranked_tables:
            return None
    elif not found.figures or (found.ranked_tables and clauses[0].value.times):
        raise Unreadable  # A ranking of "2024 compared with 2023" is of some change.
    tests = [clause.value.test for clause in clauses]
    times = [time for clause in clauses for time in clause.value.times]
    key = _unit_of(times, draft) if times else tested
    draft.take(*clauses)
    draft.clauses.append(
        Clause(Condition(tests[0] if len(tests) == 1 else call("or", *tests)), clauses[0].start, clauses[-1].end)
    )
    found.keys += [] if key in found.keys else [key]
    return None


def _unit_of(times: list[Time], draft: Draft) -> Expression:
    """The period that each of these times is one of."""
    periods = [period_of(time.when, draft.catalogue) for time in times]
    for unit in ("year", "fiscal_year", "quarter", "month", "week", "day"):
        if all(
            period and period == period_around(period.first, unit, draft.catalogue.fiscal_start) for period in periods
        ):
            return call(unit, times[0].date)
    years = [period.first.year for period in periods if period and period.first.year == period.last.year]
    if len(set(years)) == len(periods):  # Such as the first halves of two years.
        return call("year", times[0].date)
    raise Unreadable


def _keep_for_a_comparison(draft: Draft, found: Parts, clauses: list[Clause]) -> None:
    times = [time for clause in clauses for time in clause.value.times]
    if times:
        found.sides = _in_order(times, draft)
    elif len(clauses) == 2:
        found.sides = [clause.value.test for clause in clauses]
    else:
        test = clauses[0].value.test
        found.sides = [call("=", test.arguments[0], value) for value in test.arguments[1:]]
    draft.take(*clauses)


def _in_order(times: list[Time], draft: Draft) -> list[Expression]:
    """The later first."""
    periods = {time: period_of(time.when, draft.catalogue) for time in times}
    if None in periods.values():
        raise Unreadable
    latest_first = sorted(times, key=lambda time: getattr(periods[time], "first"), reverse=True)  # noqa: B009
    return [test for time in latest_first if (test := test_of(time, draft.catalogue))]


def note_a_range_to_compare(draft: Draft, found: Parts) -> None:
    """ "Growth from 2022 to 2023" compares the two, unless each period between them is asked for."""
    if not draft.operations("growth", "change", "difference") or any(map(is_a_period, found.keys)):
        return
    for clause in draft.all(Condition):
        times = clause.value.times
        if len(times) == 1 and times[0].when.ends and not draft.operations(*AGAINST_THE_LAST):
            found.sides = _in_order([replace(times[0], when=when) for when in times[0].when.ends], draft)
            draft.take(clause)


def over_time(draft: Draft, query: Query, found: Parts) -> Query:
    """With its figures as running totals, moving averages or changes, if that was asked."""
    if len(query.items) > 1 or (query.by and draft.says("compare", "comparing", "comparison")):
        draft.takes("versus")
    if not draft.operations(*OVER_TIME):
        return query
    if query.kind != "show" or not query.items:
        raise Unreadable
    if found.sides:
        return _one_against_the_other(draft, query, found.sides)
    if draft.operations("difference") and len(query.items) == 2:
        draft.takes("difference")
        return replace(query, items=(Item(call("-", *(item.expression for item in query.items))),))
    if draft.takes("over_time"):
        query = by_time(draft, query, "")
    if draft.takes("running"):
        return _running(draft, query)
    if moving := draft.takes("moving"):
        query = by_time(draft, query, moving.unit)
        if getattr(_time_key(draft, query), "function", "") != moving.unit:
            raise Unreadable
        return _looking_back(draft, _wrapped(query, "moving", int(moving.size), draft))
    return _changes(draft, query) if draft.operations("growth", "change", "yoy", *AGAINST_THE_LAST) else query


def _one_against_the_other(draft: Draft, query: Query, sides: list[Expression]) -> Query:
    if len(sides) != 2 or len(query.items) != 1:
        raise Unreadable
    is_relative = (
        bool(draft.operations("growth"))
        or draft.says("%", "percent", "percentage")
        or not draft.operations("change", "difference")
    )
    draft.takes("growth", "change", "difference", "yoy", "versus", "share")
    query = _with_groups_that_span(query, sides)
    figure = query.items[0].expression
    now, before = (narrowed(figure, side) for side in sides)
    change = call("-", call("/", now, before), 1) if is_relative else call("-", now, before)
    items = (Item(change, "growth" if is_relative else "difference"), Item(now), Item(before))
    return _ranked_by_the_first(replace(query, items=items[:1] if query.ranking else items), figure)


def _with_groups_that_span(query: Query, sides: list[Expression]) -> Query:
    """March 2024 has no rows in 2023. So two years are compared by the month of the year, and so on."""
    parts = [part for side in sides for part in walk(side)]
    keys: list[Expression] = []
    for key in query.by:
        if isinstance(key, Call) and is_a_period(key) and (key.arguments[0] in parts or THE_DATE in parts):
            are_years = all(getattr(next(children(side), None), "function", "") == "year" for side in sides)
            if not are_years or key.function not in ("quarter", "month", "week"):
                raise Unreadable
            keys.append(call(f"{key.function}_number", *key.arguments))
        else:
            keys.append(key)
    return replace(query, by=tuple(keys))


def _ranked_by_the_first(query: Query, old: Expression) -> Query:
    if query.ranking and query.ranking.by == old:
        return replace(query, ranking=replace(query.ranking, by=query.items[0].expression))
    return query


def _time_key(draft: Draft, query: Query) -> Expression | None:
    times = [key for key in query.by if is_a_period(key) or role_of(key, draft.catalogue) in ("date", "year")]
    return times[-1] if times else None


def by_time(draft: Draft, query: Query, unit: str) -> Query:
    """Grouped by this period, or by a usual one, unless it has a period already."""
    if _time_key(draft, query) is not None:
        return query
    date = draft.date_near([draft.table])
    column = column_in(date, draft.catalogue) if date else None
    years = ((column.high or 0) - (column.low or 0)) / SECONDS_IN_A_YEAR if column else 1
    is_narrowed = THE_DATE in walk(query.where)
    usual = "year" if date is None or (years > YEARS_SHOWN_BY_MONTH and not is_narrowed) else "month"
    usual = "year" if "the years" in " ".join(draft.words()) else usual
    return replace(query, by=(*query.by, call(unit or usual, THE_DATE)))


def _wrapped(query: Query, function: str, size: int | None, draft: Draft) -> Query:
    if function in ("running", "moving") and not all(adds_up(item.expression, draft.catalogue) for item in query.items):
        raise Unreadable
    first = query.items[0].expression
    items = tuple(Item(Window(function, item.expression, size)) for item in query.items)
    return _ranked_by_the_first(replace(query, items=items), first)


def _running(draft: Draft, query: Query) -> Query:
    if query.having is not None:
        raise Unreadable
    if len(query.by) > 1 and _time_key(draft, query) is None:
        raise Unreadable  # It could run along either group, or mean no more than a total.
    passing = draft.takes("passing")
    running = _wrapped(by_time(draft, query, "day" if passing else ""), "running", None, draft)
    if not passing:
        return running
    if len(running.by) > 1 or not draft.takes("when"):
        raise Unreadable
    return replace(running, having=call(passing.unit, running.items[0].expression, passing.size), limit=1)


def _changes(draft: Draft, query: Query) -> Query:
    """Each figure stays, with its change beside it."""
    is_relative = bool(draft.takes("growth")) or bool(draft.takes("share")) or not draft.operations("change")
    if draft.operations("yoy", *AGAINST_THE_LAST) and not draft.says("absolute", "dollars", "much", "many"):
        is_relative = True
    draft.takes("change", "versus")
    against_the_last = draft.takes(*AGAINST_THE_LAST)
    is_yearly = bool(draft.takes("yoy"))
    has_a_period = any(
        part == THE_DATE or (isinstance(part, Name) and is_a_date(part, draft.catalogue)) for part in walk(query.where)
    )
    key = _time_key(draft, query)
    is_of_one_year = any(
        getattr(test, "function", "") in ("=", "during") for test in conjuncts(query.where) if THE_DATE in walk(test)
    )
    if against_the_last:
        query = by_time(draft, query, AGAINST_THE_LAST[against_the_last.name])
    elif key is None and not has_a_period:
        if not is_yearly or query.ranking:
            raise Unreadable
        query = by_time(draft, query, "year")
    elif key is None and not (is_yearly or (is_of_one_year and call("year", THE_DATE) in walk(query.where))):
        raise Unreadable
    key = _time_key(draft, query)
    by_the_calendar = key is None or (
        is_yearly and is_a_period(key) and getattr(key, "function", "") not in ("year", "fiscal_year")
    )
    function = ("year_" if by_the_calendar else "") + ("growth" if is_relative else "change")
    changed = _wrapped(query, function, None, draft)
    changed = replace(changed, items=(*changed.items, *query.items))
    return changed if by_the_calendar else _looking_back(draft, changed)


def _looking_back(draft: Draft, query: Query) -> Query:
    """The first period that is shown needs those before it, so a condition on the date picks groups, and not rows."""
    key = _time_key(draft, query)
    if not isinstance(key, Call):
        return query
    date = key.arguments[0]
    on_the_date = [test for test in conjuncts(query.where) if date in walk(test)]
    is_a_year = key.function in ("year", "fiscal_year")

    def on_the_key(node: Expression) -> Expression:
        if node == key:
            return node
        if node == date and is_a_year:
            raise Unreadable
        return key if node == date else with_children(node, on_the_key)

    rest = [test for test in conjuncts(query.where) if test not in on_the_date]
    return replace(query, where=all_of(*rest), having=all_of(query.having, *map(on_the_key, on_the_date)))


def one_than_the_other(draft: Draft, found: Parts, figures_of: Callable[[Draft, Parts], Query]) -> Query:
    """ "How many more in 2025 than in 2024?", "Did we sell more…?" and "Which regions sold less…?"."""
    than = draft.operations("than")[0]
    clauses = side_clauses(draft)
    comparative = draft.takes("comparative")
    if len(clauses) != 2 or not clauses[0].end <= than.start <= clauses[1].start or draft.all(Rank):
        raise Unreadable
    draft.take(than, *clauses)
    is_relative = bool(draft.takes("share"))
    asked = [each for each in found.subjects if draft.question.words(0, each.start)[-1:] in (["which"], ["what"])]
    for clause in asked:
        found.subjects.remove(clause)
        found.keys += draft.keys_of(clause.value)
    query = figures_of(draft, found)
    if len(query.items) != 1:
        raise Unreadable
    query = _with_groups_that_span(query, [clause.value.test for clause in clauses])
    first, second = (narrowed(query.items[0].expression, clause.value.test) for clause in clauses)
    if comparative and query.by and not is_relative:
        return replace(query, items=(Item(first), Item(second)), having=call(comparative.unit, first, second))
    if comparative and draft.asks_yes_or_no and not is_relative:
        return replace(query, items=(Item(call(comparative.unit, first, second)),))
    if comparative or not draft.says("how"):
        raise Unreadable
    gap = call("-", second, first) if draft.says("fewer", "less", "lower") else call("-", first, second)
    return replace(
        query, items=(Item(call("/", gap, second) if is_relative else gap, "difference"), Item(first), Item(second))
    )
