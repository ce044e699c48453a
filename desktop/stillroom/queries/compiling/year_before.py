"""An earlier year's rows stand in for this year's: their dates are moved on wherever the query names the calendar."""

import re
from collections.abc import Iterator

from stillroom.core.query import Call, Expression, Name, Summary, Value, call, conjuncts, with_children
from stillroom.queries.compiling.context import Context, Grouping, reads_only
from stillroom.queries.functions import COMPARISONS, CYCLES
from stillroom.queries.kinds import is_a_year_column, kind_of
from stillroom.queries.parsing import WrongLine
from stillroom.queries.periods import kept_by, unit_of, year_columns_of

WEEKS_OF_A_YEAR = 52
IN_EVERY_YEAR = re.compile(r"(?P<year>\d{4})(?P<rest>-Q\d|-\d\d|(?!-02-2[89])-\d\d-\d\d)?")
"""The written periods that a leap year does not change."""
CONNECTIVES = ("and", "or", "not")
UNMOVED = (*CYCLES, "missing", "present")
"""A Friday stays a Friday."""


class YearBefore:
    def __init__(self, context: Context, grouping: Grouping, summary: Summary) -> None:
        self._catalogue = context.catalogue
        self._years = summary.years_back
        keys = (*grouping.keys, *grouping.merged)
        self._units = {key.function if isinstance(key, Call) else "day" for key in keys if context.is_a_time(key)}
        grouped = [day for key in keys if context.is_a_time(key) for day in self._dates_in(key)]
        tested = [*self._dates_tested(grouping.where), *self._dates_tested(summary.only)]
        main = [context.main_date(table) for table in (context.grain_of(summary), context.table)]
        # Another date in the condition, such as a date of birth, stays as it is.
        self._dates = [*grouped, *(day for day in tested if day in main)] or tested
        self._dates += [year for day in self._dates for year in year_columns_of(day, self._catalogue)]
        if self._units <= {"day"} and any(map(self._keeps_a_week, conjuncts(grouping.where))):
            self._units.add("week")
        if not self._dates:
            problem = "To compare with a year before, group by a period or keep one, as in: where year(day) = 2024."
            raise WrongLine(problem, summary.at)

    def _keeps_a_week(self, test: Expression) -> bool:
        kept = kept_by(test, self._catalogue)
        return kept is not None and kept.day in self._dates and unit_of(kept.period, self._catalogue) == "week"

    def grouping(self, grouping: Grouping) -> Grouping:
        return with_children(grouping, self.moved)

    def moved(self, node: Expression) -> Expression:
        """What compares a date with another column, such as a delay, is left as it is."""
        if isinstance(node, Call) and node.function in CONNECTIVES:
            return with_children(node, self.moved)
        for day in self._dates:
            if reads_only(node, day):
                return self._with_moved(node, day)
        return node

    def _with_moved(self, node: Expression, day: Expression) -> Expression:
        if isinstance(node, Call) and node.function in UNMOVED:
            return node
        if isinstance(node, Call) and (quicker := self._without_moving_each_date(node, day)):
            return quicker
        if node != day:
            return with_children(node, lambda child: self._with_moved(child, day))
        if is_a_year_column(day, self._catalogue):
            return call("+", day, self._years)
        if "week" in self._units:
            return call("weeks_on", day, WEEKS_OF_A_YEAR * self._years)
        return call("same_day_years_on" if "day" in self._units else "years_on", day, self._years)

    def _without_moving_each_date(self, node: Call, day: Expression) -> Expression | None:
        """The same in a quicker form, where its groups are whole months or longer."""
        if node.arguments[:1] != (day,) or self._units & {"week", "day"}:
            return None
        if node.function in ("year", "fiscal_year"):
            return call("+", node, self._years)
        if node.function not in (*COMPARISONS, "in", "between") or kind_of(day, self._catalogue) != "date":
            return None
        earlier = []
        for argument in node.arguments[1:]:
            written = IN_EVERY_YEAR.fullmatch(str(argument.value)) if isinstance(argument, Value) else None
            if not written or int(written["year"]) <= self._years:
                return None
            earlier.append(f"{int(written['year']) - self._years:04}{written['rest'] or ''}")
        return call(node.function, day, *earlier)

    def _dates_in(self, node: Expression) -> Iterator[Expression]:
        if isinstance(node, Call) and node.function != "date":
            if node.function not in UNMOVED:
                for argument in node.arguments:
                    yield from self._dates_in(argument)
        elif isinstance(node, Name | Summary | Call) and (
            kind_of(node, self._catalogue) == "date" or is_a_year_column(node, self._catalogue)
        ):
            yield node

    def _dates_tested(self, condition: Expression | None) -> list[Expression]:
        if not isinstance(condition, Call):
            return []
        if condition.function in CONNECTIVES:
            return [day for part in condition.arguments for day in self._dates_tested(part)]
        return [day for day in self._dates_in(condition) if reads_only(condition, day)]
