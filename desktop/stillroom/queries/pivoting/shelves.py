"""A view tied to the catalogue: its groups, values and conditions as expressions, and the query that they make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.query import (
    Call,
    Expression,
    Item,
    Name,
    Query,
    Ranking,
    Sort,
    Summary,
    Window,
    all_of,
    call,
    conjuncts,
    query_of,
    walk,
)
from stillroom.core.views import PivotView, ShowAs, ViewSort
from stillroom.queries.behind import summaries_of
from stillroom.queries.compiling.calendar import Calendar
from stillroom.queries.compiling.context import Context, Grouping, is_items
from stillroom.queries.compiling.groups import table_of_groups
from stillroom.queries.compiling.summaries import may_be_blank
from stillroom.queries.compiling.weights import singles_out
from stillroom.queries.compiling.windows import needs_its_own_total
from stillroom.queries.expanding import expanded
from stillroom.queries.functions import AGAINST_LAST_YEAR, CYCLES, OVER_TIME
from stillroom.queries.kinds import column_of, is_a_time, kind_of
from stillroom.queries.parsing import parse_expression
from stillroom.queries.pivoting.conditions import Keys
from stillroom.queries.pivoting.dating import dates_of, register_of
from stillroom.queries.pivoting.spans import Span, main_date, names_a_period, span_of
from stillroom.queries.resolving import resolve, resolve_line, table_named

SHARES = ("percent_of_row", "percent_of_column", "percent_of_total")
CHANGES = ("change", "growth", "year_change", "year_growth")
SORTED_LOOKS = ("bar", "combo", "waterfall")
"""Names with no order of their own go from the largest."""


@dataclass(frozen=True)
class Shown:
    """One of a view's values."""

    figure: Expression
    title: str
    show_as: ShowAs
    in_full: Expression
    """The figure with its measures and shorthands spelled out."""

    @property
    def compares_groups(self) -> bool:
        """Whether its own line does, as a rank does. It then means nothing in a total."""
        return any(isinstance(part, Window) or getattr(part, "years_back", 0) for part in walk(self.in_full))


class Shelves:
    """Raises BadInput if the view does not suit the tables."""

    def __init__(self, view: PivotView, narrowed_by: Sequence[str], catalogue: Catalogue) -> None:
        self.view = view
        self.catalogue = catalogue
        self.table = table_named(view.table, catalogue)
        self._context = Context(catalogue, self.table, table_of_groups)
        self.filters = all_of(*map(self._resolved, view.filters))
        self.conditions = all_of(self.filters, *map(self._resolved, narrowed_by))
        is_one_figure = view.look == "figure" and bool(view.values)
        self.colour = self._resolved(view.colour) if view.colour and not is_one_figure else None
        self.rows = () if is_one_figure else tuple(dict.fromkeys(map(self._resolved, view.rows)))
        across = [] if is_one_figure else [*map(self._resolved, view.columns), self.colour]
        self.columns = tuple(dict.fromkeys(key for key in across if key and key not in self.rows))
        if not view.values:
            self.rows, self.columns = self.rows + self.columns, ()
        self.keys: Keys = self.rows + self.columns
        # Where each row of the view is one respondent, its totals have to be of the same kind.
        self.unweighted = view.unweighted or singles_out(self.keys, catalogue)
        self.values = self._values()
        self.top = view.top if self.rows and self.values else 0
        self.times = [key for key in self.keys if is_a_time(key, catalogue)]
        self.along = Calendar(self._context, Grouping(self.keys)).along
        """The groups that a running total or a change goes along."""
        self.sort = self._sort()
        self._check()

    def _resolved(self, line: str) -> Expression:
        return resolve_line(line, self.catalogue, self.table)

    def _values(self) -> list[Shown]:
        """A column stands for its usual summary, or else for the number of its different values."""
        values = []
        for value in self.view.values:
            written = parse_expression(value.line)
            column = column_of(self._resolved(value.line), self.catalogue) if isinstance(written, Name) else None
            item = Item(Summary(column.summary or "distinct", written) if column else written)
            query = query_of(resolve(Query("show", (item,), self.table, self.keys, self.conditions), self.catalogue))
            in_full = expanded(query, self.catalogue).items[0].expression
            if self.view.look == "figure" and value.show_as != "value":
                value = value.changed(show_as="value", title="")
            values.append(Shown(query.items[0].expression, value.title, value.show_as, in_full))
        return values

    def _sort(self) -> ViewSort:
        """Where the view names none, only the innermost rows go by a value."""
        sort = self.view.sort
        if sort and (sort.value is None or 0 <= sort.value < len(self.values)):
            return sort
        if self.top:
            return ViewSort(value=0, descending=self.top > 0)
        is_running = any(value.show_as == "running" for value in self.values)
        is_sorted = self.view.look in SORTED_LOOKS and self.rows and self.values and not is_running
        return ViewSort(value=0, descending=True) if is_sorted and not self.has_an_order(self.rows[-1]) else ViewSort()

    def has_an_order(self, key: Expression) -> bool:
        column = column_of(key, self.catalogue)
        is_a_name = column is not None and column.role in ("identifier", "code")
        return bool(Calendar(self._context, Grouping((key,))).along) and not is_a_name

    def _check(self) -> None:
        for value in self.values:
            if value.show_as != "value" and kind_of(value.figure, self.catalogue) != "number":
                raise BadInput("Only a number can be shown as a share, a running total or a change.")
            if value.show_as != "value" and value.compares_groups:
                raise BadInput("That value is already set against other groups. Show it as the value itself.")
            if value.show_as in ("change", "growth") and not self.along:
                raise BadInput("A change on the period before needs a date. Put one on Rows or Columns.")
            if value.show_as == "running" and not self.along and not self.rows:
                raise BadInput("A running total needs something to run along. Put a field on Rows.")
            if value.show_as in AGAINST_LAST_YEAR and not self.times and not self.periods_kept and not self.span:
                raise BadInput("A change on a year before needs a date, and this table has none.")
        if self.runs_down_the_rows and self.columns and self.sort.value is not None:
            raise BadInput("With a field on Columns, a running total goes by the labels. Sort by the labels instead.")

    @property
    def periods_kept(self) -> list[Expression]:
        """The conditions that name a stretch of the calendar."""
        return [test for test in conjuncts(self.conditions) if names_a_period(test, self.catalogue)]

    @property
    def goes_along(self) -> bool:
        """Whether a value is set against the groups before its own."""
        windows = [part for value in self.values for part in walk(value.in_full) if isinstance(part, Window)]
        ways = {value.show_as for value in self.values} | {window.function for window in windows}
        return bool(ways & {*OVER_TIME, "year_to_date"})

    @property
    def runs_down_the_rows(self) -> bool:
        """With no date or other order to go along, a running total follows the rows as they are sorted."""
        return not self.along and any(value.show_as == "running" for value in self.values)

    @cached_property
    def day(self) -> Expression | None:
        """The date of the rows that are set against a year before, which may be those of a linked table."""
        compared = [value for value in self.values if value.show_as in AGAINST_LAST_YEAR] or self.values[:1]
        days = dates_of(self._grains_of(compared), self.table, self.catalogue)
        return main_date(self.table, self.catalogue) if len(days) > 1 else next(iter(days), None)

    @cached_property
    def span(self) -> Span | None:
        """The days of a figure, or of a change on a year before where no group is a period."""
        if self.view.look == "figure":
            is_wanted = bool(self.values) and not any(map(self._has_its_own_days, self.values))
            if self.day and register_of(self.day, self.catalogue) and not self.periods_kept:
                return None  # The number of customers is all of them, and not this year's new ones.
        else:
            is_wanted = not self.times and any(value.show_as in AGAINST_LAST_YEAR for value in self.values)
        return span_of(self.conditions, self.day, self.catalogue) if is_wanted else None

    def _has_its_own_days(self, value: Shown) -> bool:
        tests = [part.only for part in walk(value.in_full) if isinstance(part, Summary) and part.only]
        is_a_number = kind_of(value.figure, self.catalogue) == "number"
        return value.compares_groups or not is_a_number or any(names_a_period(test, self.catalogue) for test in tests)

    @cached_property
    def grains(self) -> set[str]:
        """The tables whose rows the values take."""
        return self._grains_of(self.values)

    def _grains_of(self, values: list[Shown]) -> set[str]:
        summaries = [summary for value in values for summary in summaries_of(value.in_full)]
        return {grain for summary in summaries for grain in self._context.grains_of(summary)} or {self.table}

    @cached_property
    def overlapping(self) -> list[Expression]:
        """The groups in which one row may count several times, or not at all."""
        repeats = self._context.repeating_hops
        return [key for key in self.keys if is_items(key) or any(repeats(grain, key) for grain in self.grains)]

    @cached_property
    def never_blank(self) -> list[Expression]:
        """A row with no date has no place among shares or changes, so it is left out of their totals too."""
        if all(value.show_as == "value" and not value.compares_groups for value in self.values):
            return []
        keys = [*self.times, *(self.along[-1:] if self.goes_along else [])]
        return list(dict.fromkeys([*filter(self._may_be_blank, keys), *self.overlapping]))

    def _may_be_blank(self, key: Expression) -> bool:
        if isinstance(key, Call) and key.function in CYCLES and self._is_a_date_column(key.arguments[0]):
            key = key.arguments[0]
        return any(may_be_blank(self._context, key, grain) for grain in self.grains)

    @cached_property
    def where(self) -> Expression | None:
        # A date that stands for no end is present, but has no day.
        keys = [call("day", key) if self._is_a_date_column(key) else key for key in self.never_blank]
        bound = self.span.bound if self.span and self.view.look == "figure" else None
        return all_of(self.conditions, *(call("present", key) for key in keys), bound)

    def _is_a_date_column(self, key: Expression) -> bool:
        return isinstance(key, Name) and kind_of(key, self.catalogue) == "date"

    def adds_up(self, value: Shown) -> bool:
        """Whether it is a plain total or count that takes each row in just one group."""
        is_plain = not value.compares_groups and not any(map(is_items, walk(value.in_full)))
        return is_plain and not needs_its_own_total(self._context, Window("percent_of_total", value.in_full), self.keys)

    def compared(self, value: Shown, keys: Keys, bound: Expression | None = None) -> Expression | None:
        """Its running total or change in groups of these keys, or None if it has none there."""
        if value.show_as in AGAINST_LAST_YEAR:
            bound = self.span.bound if self.span else bound
            return Window(value.show_as, Call("only", (value.figure, bound)) if bound else value.figure)
        if value.show_as not in OVER_TIME:
            return None
        if self.along:
            return Window(value.show_as, value.figure) if set(self.along) & set(keys) else None
        others = tuple(key for key in keys if key != self.rows[-1])
        return Window("running", value.figure, within=others) if self.rows[-1] in keys else None

    def shown(self, value: Shown) -> Expression:
        """What its innermost cells hold."""
        if value.show_as in SHARES:
            within = {"percent_of_row": self.rows, "percent_of_column": self.columns}.get(value.show_as, ())
            return Window("percent_of_total", value.figure, within=within)
        return self.compared(value, self.keys) or value.figure

    def grouped(self, figures: Sequence[Expression], keys: Keys) -> Query:
        """The query of these figures in groups of these keys."""
        query = Query(
            "show", tuple(map(Item, dict.fromkeys(figures))), self.table, keys, self.where, unweighted=self.unweighted
        )
        return replace(query, sort=self._order()) if self.runs_down_the_rows and self.rows[-1] in keys else query

    def _order(self) -> tuple[Sort, ...]:
        if self.sort.value is None:
            return tuple(Sort(key, self.sort.descending) for key in self.rows)
        value = self.values[self.sort.value]
        figure = self.shown(value) if value.show_as in CHANGES else value.figure
        return (*map(Sort, self.rows[:-1]), Sort(figure, self.sort.descending))

    def ranking(self, by: Expression) -> Ranking:
        return Ranking(abs(self.top), self.top > 0, by, self.rows[:-1])

    @cached_property
    def query(self) -> Query:
        """The innermost cells, one to a row. With columns, its ranking stands for that of whole rows."""
        items = tuple(dict.fromkeys(Item(self.shown(value), value.title) for value in self.values))
        query = replace(self.grouped([], self.keys), items=items)
        if self.view.sort and self.rows and not self.columns and self.sort != ViewSort():
            query = replace(query, sort=self._order())
        if self.top:
            first = self.values[0]
            ranking = self.ranking(self.shown(first) if first.show_as in CHANGES else first.figure)
            query = replace(query, ranking=ranking)
        return query
