"""The group that time runs along, and its periods that have no rows."""

from sqlglot import exp

from stillroom.core.query import Call, Expression, conjuncts, walk
from stillroom.queries import sql
from stillroom.queries.compiling.context import Context, Grouping, reads_only
from stillroom.queries.functions import CYCLES
from stillroom.queries.kinds import column_of, function_of, is_a_period, is_a_year_column, kind_of
from stillroom.queries.operators import Operators
from stillroom.queries.sql import Sql, filled

YEARS = ("year", "fiscal_year", "iso_year")
COARSEST_FIRST = (*YEARS, "quarter", "fiscal_quarter", "month", "week", "day")
PARTS_OF_A_YEAR = ("quarter_number", "month_number", "week_number")
RHYTHMS = ("isodow(:a)", "day(:a)", "date_diff('day', :a, last_day(:a))", "month(:a) % 3", "month(:a)")
"""Weekly, monthly, quarterly or yearly dates all have some of these in common."""
MOST_STEPS = 5000
"""Whole numbers that are spread wider than this are not periods."""


def _source_of(key: Expression) -> Expression:
    """The date that a period is of."""
    return key.arguments[0] if isinstance(key, Call) and is_a_period(key) else key


class Calendar:
    def __init__(self, context: Context, grouping: Grouping) -> None:
        self._context = context
        self._catalogue = context.catalogue
        self._keys = grouping.keys
        self._where = grouping.where
        self.along = self._along()
        """The group that windows run along, after the coarser periods of its date. Empty if no group has an order."""

    def _along(self) -> list[Expression]:
        times = [key for key in self._keys if is_a_period(key) or kind_of(key, self._catalogue) == "date"]
        if not times:
            ordered = [key for key in self._keys if self._has_an_order(key)]
            years = [key for key in ordered if is_a_year_column(key, self._catalogue)]
            return self._parts_of_a_year()[-1:] or (years if years and not self._has_months() else ordered)[-1:]
        finest = max(times, key=self._fineness)
        if function_of(finest) in YEARS and self._parts_of_a_year():
            return self._parts_of_a_year()[-1:]
        return [*(key for key in times if key != finest and _source_of(key) == _source_of(finest)), finest]

    def _fineness(self, key: Expression) -> int:
        return COARSEST_FIRST.index(function_of(key)) if is_a_period(key) else len(COARSEST_FIRST)

    def _parts_of_a_year(self) -> list[Expression]:
        return [key for part in PARTS_OF_A_YEAR for key in self._keys if function_of(key) == part]

    def _has_months(self) -> bool:
        """Whether a group is the month or day of a main date that is held as parts."""
        main_dates = [main for table in self._catalogue.tables if (main := self._context.main_date(table.name))]
        parts = [part for main in main_dates if isinstance(main, Call) for part in main.arguments[1:]]
        return any(key in parts for key in self._keys)

    def _has_an_order(self, key: Expression) -> bool:
        column = column_of(key, self._catalogue)
        return (
            kind_of(key, self._catalogue) == "number" or function_of(key) == "bands" or bool(column and column.levels)
        )

    def completed(self, groups: str) -> Sql:
        """Every period from the first to the last of that table, with every combination of the other groups."""
        periods = [sql.select_from(sql.table(groups), *self._columns(self.along))]
        if (every_period := self._every_period(groups)) is not None:
            periods.append(every_period)
        select = sql.select_from(sql.subquery(sql.union(periods), "periods"), *self._columns(list(self._keys)))
        if others := [key for key in self._keys if key not in self.along]:
            combinations = sql.select_from(sql.table(groups), *self._columns(others)).distinct(copy=False)
            select.append("joins", exp.Join(this=sql.subquery(combinations, "others"), kind="CROSS"))
        return select

    def _columns(self, keys: list[Expression]) -> list[Sql]:
        return [sql.key_column(self._keys.index(key)) for key in keys]

    def _every_period(self, groups: str) -> Sql | None:
        """Less those that the query's own condition on the date leaves out."""
        time = self.along[-1]
        source = _source_of(time)
        operators = Operators(self._catalogue, lambda node: sql.column("step") if node == source else None)
        column = column_of(time, self._catalogue)
        levels = column.levels if column and column.type == "text" else []

        def place(value: Sql) -> Sql:
            return operators.place_among(value, levels) if levels else value

        key = place(self._columns([time])[0])
        first, last = (
            exp.Subquery(this=sql.select_from(sql.table(groups), filled(end, key))) for end in ("min(:a)", "max(:a)")
        )
        steps = sql.array(levels) if levels else self._steps(time, first, last)
        if steps is None:
            return None
        tests = [operators.value(test, "condition") for test in conjuncts(self._where) if _is_on_days(test, source)]
        tests.append(filled(":a BETWEEN :b AND :c", place(operators.value(time)), first, last))
        if column and column.type == "date":
            tests += [_keeps_to(rhythm, groups, key) for rhythm in RHYTHMS]
        every_step = exp.Select(expressions=[sql.named(sql.function("unnest", steps), "step")])
        select = sql.select_from(sql.subquery(every_step, "steps"), *map(operators.value, self.along))
        return select.where(sql.all_of(tests), copy=False)

    def _steps(self, time: Expression, first: Sql, last: Sql) -> Sql | None:
        """A list of dates or whole numbers that reaches every period from the first to the last."""
        source = _source_of(time)
        column = column_of(time, self._catalogue)
        unit = "DAY"
        if isinstance(source, Call) and source.function == "date" and source == time:
            unit = ("YEAR", "MONTH", "DAY")[len(source.arguments) - 1]
        elif (
            function_of(time) in YEARS
        ):  # A fiscal year starts in the year before its name, and an ISO year may end after.
            first = filled("make_date(CAST(:a AS INT) - 1, 1, 1)", first)
            last = filled("make_date(CAST(:a AS INT) + 1, 1, 7)", last)
        elif is_a_period(time):
            last = filled(":a + INTERVAL 3 MONTH", last)
        elif not column or column.type != "date":
            is_a_narrow_column = (
                column and column.type == "integer" and (column.high or 0) - (column.low or 0) < MOST_STEPS
            )
            if is_a_narrow_column or function_of(time) in (*CYCLES, "bands"):
                return filled("generate_series(:a, :b)", first, last)
            return None
        return filled(f"CAST(generate_series(:a, :b, INTERVAL 1 {unit}) AS DATE[])", first, last)


def _keeps_to(rhythm: str, groups: str, key: Sql) -> Sql:
    """Where the dates are all Fridays, or all the first of a month, so are those that are filled in."""
    of_a_group = filled(rhythm, key)
    test = filled("count(DISTINCT :a) > 1 OR min(:a) = :b", of_a_group, filled(rhythm, sql.column("step")))
    return exp.Subquery(this=sql.select_from(sql.table(groups), test))


def _is_on_days(test: Expression, source: Expression) -> bool:
    """A condition on the hour leaves no whole day out."""
    return reads_only(test, source) and not any(function_of(part) == "hour" and part != source for part in walk(test))
