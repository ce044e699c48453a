"""What a query should give on the tables of `linked_tables`, worked out in pandas from the rules in the manual.

It shares nothing with the compiler but the tree. It takes one group at a time, and is slow.
"""

import operator
from bisect import bisect_right
from dataclasses import replace
from datetime import date, timedelta
from functools import cache

import pandas as pd

from linked_tables import LINKS, SIZES
from stillroom.core.query import Call, Has, Name, Rows, Summary, Value, Window, children, conjuncts, walk

PERIODS = ("year", "fiscal_year", "iso_year", "quarter", "fiscal_quarter", "month", "week", "day")
RELATIVE = {
    "last": (date(2020, 3, 16), date(2021, 3, 15)),
    "to_date": (date(2021, 1, 1), date(2021, 3, 15)),
    "this": (date(2020, 4, 1), date(2021, 3, 31)),
}
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
BANDS = ["under 10", "10 to under 50", "50 and over"]
OF_A_DATE = {
    "year": lambda day: day.year,
    "fiscal_year": lambda day: pd.Period(day, "Y-MAR").year,
    "iso_year": lambda day: day.isocalendar().year,
    "quarter": lambda day: pd.Period(day, "Q").start_time.date(),
    "fiscal_quarter": lambda day: pd.Period(day, "Q-MAR").start_time.date(),
    "month": lambda day: day.replace(day=1),
    "week": lambda day: day - timedelta(day.weekday()),
    "day": lambda day: day,
    "weekday": date.isoweekday,
    "month_number": lambda day: day.month,
}
BLANK_IF_ANY_IS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda top, bottom: top / bottom if bottom else None,
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda value, *others: value in others,
    "contains": lambda text, part: part.lower() in text.lower(),
    "bands": lambda value, *edges: bisect_right(edges, value),
    "days": lambda first, last: (last - first).days if last.year < 9999 else None,
}
OF_NUMBERS = {"avg": "mean", "share": "mean", "median": "median", "deviation": "std", "sum": "sum"}


def name_of(node):
    return getattr(node, "function", "")


def is_a_time(key):
    return name_of(key) in PERIODS or getattr(key, "name", "") in ("day", "until")


def path(start, end, seen=()):
    """The links from one table to another, each with the table that it leads to."""
    if start == end:
        return []
    for link in LINKS:
        for here, there in ((link.child, link.parent), (link.parent, link.child)):
            if here == start and there not in seen and (rest := path(there, end, (*seen, start))) is not None:
                return [(link, there), *rest]
    return None


def tables_of_many(start, tables):
    return list(dict.fromkeys(to for table in tables for link, to in path(start, table) if to == link.child))


def applied(node, value_of):
    """A call, with unknown as None."""
    name, arguments = node.function, node.arguments
    if name == "between":
        low, high = Call(">=", arguments[:2]), Call("<=", arguments[::2])
        return applied(Call("and", (low, high)), lambda test: applied(test, value_of))
    if name == "during":
        first, last = RELATIVE[arguments[1].function]
        return None if (day := value_of(arguments[0])) is None else first <= day <= last
    values = [each.value if isinstance(each, Value) else value_of(each) for each in arguments]
    if name in ("and", "or"):
        decisive = name == "or"
        return decisive if decisive in values else None if None in values else not decisive
    if name in ("not", "missing", "present"):
        return {"not": not values[0], "missing": values[0] is None, "present": values[0] is not None}[name]
    if name in OF_A_DATE:
        return period_of(name, values[0]) if values[0] and values[0].year < 9999 else None
    if isinstance(values[0], date) and isinstance(values[1], str):
        values = [pd.Period(values[0], pd.Period(values[1]).freq), pd.Period(values[1])]
    if name == "!=":
        return values[0] != values[1]
    if any(value is None for value in values):
        return None
    if values[0] in SIZES:
        values = [SIZES.index(value) for value in values]
    return BLANK_IF_ANY_IS[name](*values)


@cache
def period_of(name, day):
    return OF_A_DATE[name](day)


def summarised(summary, values):
    present = [value for value in values if value is not None]
    name = summary.function
    if name in ("count", "distinct"):
        return len(present if name == "count" else set(present))
    if not present:
        return 0 if name == "sum" and (summary.only or summary.having) else None
    if name in ("min", "max"):
        return min(present) if name == "min" else max(present)
    if name in ("first", "latest"):
        return present[0 if name == "first" else -1]
    numbers = pd.Series(present, dtype=float)
    found = (
        numbers.quantile(summary.using.value / 100) if name == "percentile" else getattr(numbers, OF_NUMBERS[name])()
    )
    return None if pd.isna(found) else float(found)


def in_order(things, terms):
    """Each term is an expression, whether it descends, and how to get its value. Blanks come last."""
    for node, descending, value_of in reversed(terms):
        place = SIZES.index if getattr(node, "name", "") == "size" else lambda value: value
        pairs = [(value_of(thing, node), thing) for thing in things]
        present = [(place(value), thing) for value, thing in pairs if value is not None]
        present.sort(key=operator.itemgetter(0), reverse=descending)
        things = [thing for _, thing in present] + [thing for value, thing in pairs if value is None]
    return things


def labelled(node, value):
    if value is not None and name_of(node) in ("weekday", "bands"):
        return WEEKDAYS[value - 1] if name_of(node) == "weekday" else BANDS[value]
    return value.isoformat() if isinstance(value, date) else value


class Reference:
    def __init__(self, tables):
        self._frames = {
            table: pd.DataFrame({f"{table}.{name}": values for name, values in columns.items()}, dtype=object)
            for table, columns in tables.items()
        }
        for table, frame in self._frames.items():
            frame[table] = pd.Series(range(len(frame)), dtype=object)
        self.joined = cache(self.joined)
        self.grouped = cache(self.grouped)
        self.matching = cache(self.matching)

    def joined(self, grain, tables):
        frame = self._frames[grain]
        for link, to in dict.fromkeys(step for table in tables for step in path(grain, table)):
            ends = [f"{link.child}.{link.column}", f"{link.parent}.{link.key}"]
            far, near = ends if to == link.child else ends[::-1]
            frame = frame.merge(self._frames[to].dropna(subset=far), how="left", left_on=near, right_on=far)
        return frame.astype(object).where(frame.notna(), None).to_dict("records")

    def tables(self, *nodes):
        found = []
        for node in filter(None, nodes):
            if isinstance(node, Name | Rows | Has):
                found.append(self.own if isinstance(node, Has) else node.table)
            else:
                found += self.tables(*(node.within if isinstance(node, Summary) else children(node)))
        return tuple(dict.fromkeys(found))

    def grain(self, summary):
        tables = self.tables(summary.of, summary.using)
        return next(table for table in tables if not tables_of_many(table, tables))

    def grains(self, node):
        if isinstance(node, Summary) and not node.per:
            return [self.grain(node)]
        if isinstance(node, Summary):
            return [grain for part in filter(None, (node.of, node.having)) for grain in self.grains(part)] or [self.own]
        return [grain for part in children(node) for grain in self.grains(part)]

    # A row's values.

    def value(self, row, node):
        if isinstance(node, Name):
            return row[f"{node.table}.{node.name}"]
        if isinstance(node, Rows):
            return 1
        if isinstance(node, Has):
            return None if row[self.own] is None else row[self.own] in self.matching(self.own, node)
        if isinstance(node, Summary):
            group = tuple(self.value(row, key) for key in node.within)
            return self.summary(replace(node, within=()), node.within, (), group, keeps_blanks=True)
        return applied(node, lambda part: self.value(row, part))

    def matching(self, own, has):
        rows = self.joined(own, (has.table, *self.tables(has.where)))
        rows = [row for row in rows if row[has.table] is not None]
        return {row[own] for row in rows if has.where is None or self.holds(row, has.where, own)}

    def is_matched(self, row, grain, *nodes):
        return all(row[table] is not None for table in tables_of_many(grain, self.tables(*nodes)))

    def holds(self, row, test, grain):
        if name_of(test) in ("and", "or"):
            return (all if test.function == "and" else any)(self.holds(row, each, grain) for each in test.arguments)
        return self.is_matched(row, grain, test) and self.value(row, test) is True

    def a_year_on(self, row, keys):
        day = row.get("Invoice.day")
        units = [name_of(key) for key in keys]
        if day and "week" in units:
            return row | {"Invoice.day": day + timedelta(weeks=52)}
        if not day or ("day" in units and (day.month, day.day) == (2, 29)):
            return row | {"Invoice.day": None}
        return row | {"Invoice.day": (pd.Timestamp(day) + pd.DateOffset(years=1)).date()}

    # Groups.

    def grouped(self, grain, keys, tests, more=(), keeps_blanks=False, is_a_year_before=False):
        """The joined rows of each group."""
        groups = {}
        for row in self.joined(grain, self.tables(*keys, *tests, *more)):
            moved = self.a_year_on(row, keys) if is_a_year_before else row

            def seen_by(node, row=row, moved=moved):
                return row if {"weekday", "days"} & set(map(name_of, walk(node))) else moved

            if not self.is_matched(row, grain, *keys) or not all(self.holds(seen_by(t), t, grain) for t in tests):
                continue
            values = [self.value(seen_by(key), key) for key in keys]
            group = tuple(None if value == date.max else value for value in values)
            blanks = [key for key, value in zip(keys, group, strict=True) if value is None]
            if keeps_blanks or not any(is_a_time(key) or tables_of_many(grain, self.tables(key)) for key in blanks):
                groups.setdefault(group, []).append(row)
        return groups

    def summary(self, node, keys, tests, group, keeps_blanks=False):
        return self.over(node, keys, tests, [group], keeps_blanks)

    def over(self, node, keys, tests, groups, keeps_blanks=False):
        """One summary of the rows of all those groups together."""
        if node.per:
            return self.nested(node, keys, tests, groups[0])
        grain = self.grain(node)
        found = self.grouped(grain, keys, tests, (node.of, node.using, node.only), keeps_blanks, node.years_back)
        rows = [row for group in groups for row in found.get(group, [])]
        if not rows and node.years_back and any(map(is_a_time, keys)):
            return None
        if not rows and keys and node.function == "sum":
            return 0
        if node.only and tables_of_many(grain, self.tables(node.only)):
            rows = [row for row in rows if self.holds(row, node.only, grain)]
        elif node.only:
            rows = [row for row in rows if self.value(row, node.only)]
        rows = list({row[grain]: row for row in rows}.values())
        if node.function in ("first", "latest"):
            rows = [row for row in rows if self.value(row, node.using)]
            rows.sort(key=lambda row: (self.value(row, node.using), row[grain]))
        return summarised(node, [self.value(row, node.of) for row in rows])

    def nested(self, node, keys, tests, group):
        inner = tuple(dict.fromkeys((*keys, *node.per)))
        tests = (*tests, *conjuncts(node.only), *(Call("present", (key,)) for key in node.per))
        smaller = {each for grain in self.grains(node) for each in self.grouped(grain, inner, tests)}
        smaller = [each for each in smaller if each[: len(keys)] == group]
        if not smaller and keys and node.function == "sum":
            return 0
        smaller = [each for each in smaller if not node.having or self.figure(node.having, inner, tests, each)]
        return summarised(node, [self.figure(node.of, inner, tests, each) if node.of else 1 for each in smaller])

    def figure(self, node, keys, tests, group):
        if node in keys:
            return group[keys.index(node)]
        if isinstance(node, Summary):
            return self.summary(node, keys, tests, group)
        if isinstance(node, Window):
            return self.window(node, keys, tests, group)

        def operand(part):
            is_across = name_of(part) in ("avg", "median", "max") and part.per and set(part.per) <= set(keys)
            if not is_across or all(isinstance(each, Value) or each is part for each in node.arguments):
                return self.figure(part, keys, tests, group)
            others = {key: value for key, value in zip(keys, group, strict=True) if key not in part.per}
            return self.nested(part, tuple(others), tests, tuple(others.values()))

        return applied(node, operand)

    def window(self, node, keys, tests, group):
        name = node.function
        now = self.figure(node.of, keys, tests, group)
        if name in ("percent_of_total", "rank"):
            places = [keys.index(key) for key in node.within]
            peers = [each for each in self.groups if all(each[place] == group[place] for place in places)]
            if now is None:
                return None
            if name == "rank":
                figures = [self.figure(node.of, keys, tests, each) for each in peers]
                return 1 + sum(figure is not None and figure > now for figure in figures)
            total = self.over(node.of, keys, tests, peers)
            return now / total if total else None
        series = [each for each in self.groups if each[:-1] == group[:-1]]
        series = series[: series.index(group) + 1]
        if name == "year_to_date":
            year = period_of("fiscal_year", group[-1]) if isinstance(group[-1], date) else None
            series = [each for each in series if period_of("fiscal_year", each[-1]) == year] if year else [group]
        if name in ("running", "year_to_date") and node.of.function == "distinct":
            return self.over(node.of, keys, tests, series)
        if name in ("running", "year_to_date", "moving"):
            figures = [self.figure(node.of, keys, tests, each) for each in series[-(node.size or 0) :]]
            if name != "moving":
                return summarised(Summary("sum"), figures)
            return summarised(Summary("avg"), figures) if len(figures) == node.size else None
        if name.startswith("year"):
            before = self.summary(replace(node.of, years_back=1), keys, tests, group)
        else:
            back = (node.size or 1) + 1
            before = self.figure(node.of, keys, tests, series[-back]) if len(series) >= back else None
        if name in ("previous", "year_before"):
            return before
        if now is None or before is None:
            return None
        return now - before if name.endswith("change") else (now - before) / abs(before) if before else None

    def with_empty_periods(self, groups, time, tests):
        """The time is the last key."""
        if not groups:
            return groups
        periods = {group[-1] for group in groups}
        source = time.arguments[0] if name_of(time) in PERIODS else time
        if name_of(time) in PERIODS:
            steps = pd.date_range("2018-01-01", "2023-01-01").date
        else:
            steps = range(1, 13) if name_of(time) else SIZES

        def at(step, node):
            return step if node == source else applied(node, lambda part: at(step, part))

        def is_on_it(node):
            return node == source or (isinstance(node, Call | Value) and all(map(is_on_it, children(node))))

        place = SIZES.index if steps is SIZES else lambda value: value
        first, last = min(map(place, periods)), max(map(place, periods))
        on_it = list(filter(is_on_it, tests))
        for step in steps:
            period = at(step, time)
            if period not in periods and first <= place(period) <= last and all(at(step, test) for test in on_it):
                periods.add(period)
        return {(*group[:-1], period) for group in groups for period in periods}

    # A whole query.

    def rows(self, query):
        if getattr(self, "own", "") != query.table:
            self.grouped.cache_clear()
        self.own = query.table
        tests = tuple(conjuncts(query.where))
        if query.kind == "any":
            return [[bool(self.grouped(self.own, (), tests))]]
        return self.listed(query, tests) if query.kind == "list" else self.shown(query, tests)

    def shown(self, query, tests):
        keys, ranking = query.by, query.ranking
        figures = [item.expression for item in query.items]
        if ranking and ranking.by not in figures:
            figures.append(ranking.by)
        wanted = [*figures, *(each.expression for each in query.sort if each.expression not in keys)]
        wanted += filter(None, [query.having])
        windows = [part for part in walk(tuple(wanted)) if isinstance(part, Window)]
        is_a_series = any(name_of(w) in ("running", "moving", "change", "growth", "previous") for w in windows)
        is_a_series = is_a_series or any(name_of(window) == "year_to_date" for window in windows)
        if is_a_series and not is_a_time(keys[-1]):
            tests = (*tests, Call("present", keys[-1:]))
        groups = {group for node in wanted for grain in self.grains(node) for group in self.grouped(grain, keys, tests)}
        for window in windows:
            if name_of(window).startswith("year_") and not any(map(is_a_time, keys)):
                groups |= set(self.grouped(self.grain(window.of), keys, tests, is_a_year_before=True))
        if is_a_series or (len(keys) == 1 and name_of(keys[0]) in PERIODS[:-1]):
            groups = self.with_empty_periods(groups, keys[-1], tests)

        def value_of(group, node):
            return self.figure(node, keys, tests, group)

        self.groups = in_order(list(groups), [(key, False, value_of) for key in keys]) if keys else [()]
        kept = [group for group in self.groups if not query.having or value_of(group, query.having)]
        if ranking:
            kept = [each for each in kept if all(value_of(each, key) is not None for key in set(keys) - {*ranking.per})]
        return self.finished(query, kept, [*keys, *figures], value_of)

    def listed(self, query, tests):
        shown = [item.expression for item in query.items]
        if query.ranking and query.ranking.by not in shown:
            shown.append(query.ranking.by)
        used = (*shown, *(each.expression for each in query.sort))
        identity = [self.own, *tables_of_many(self.own, self.tables(*used))]
        rows = [
            row for row in self.grouped(self.own, (), tests, used).get((), []) if self.is_matched(row, self.own, *used)
        ]
        if query.distinct:
            rows = list({tuple(self.value(row, node) for node in shown): row for row in rows}.values())
            rows = in_order(rows, [(node, False, self.value) for node in shown])
        else:
            once_each = {tuple(row[table] for table in identity): row for row in rows}
            rows = [once_each[positions] for positions in sorted(once_each)]
        return self.finished(query, rows, shown, self.value)

    def finished(self, query, things, shown, value_of):
        """Ranked, sorted and cut."""
        if ranking := query.ranking:
            things = [thing for thing in things if value_of(thing, ranking.by) is not None]
            terms = [*((key, False, value_of) for key in ranking.per), (ranking.by, ranking.highest, value_of)]
            contests = {}
            for thing in in_order(things, terms):
                contests.setdefault(tuple(value_of(thing, key) for key in ranking.per), []).append(thing)
            things = [thing for each in contests.values() for thing in each[ranking.skip :][: ranking.count]]
        things = in_order(things, [(each.expression, each.descending, value_of) for each in query.sort])
        return [[labelled(node, value_of(thing, node)) for node in shown] for thing in things[: query.limit]]
