"""A first one-page review of a table, made from its catalogue."""

from datetime import timedelta

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.pages import PAGE_COLUMNS
from stillroom.core.query import Expression, Item, Name, Query, Rows, Summary, call, walk
from stillroom.core.tiles import PeriodUnit, Report, ReportingPeriod, Slicer, Tile
from stillroom.core.views import Look, PivotView, ViewSort, ViewValue
from stillroom.core.wording import capitalised, words_of
from stillroom.project.records import Version
from stillroom.queries.expanding import definition_of
from stillroom.queries.inferring.vocabulary import kind
from stillroom.queries.kinds import function_of
from stillroom.queries.links import tables_above
from stillroom.queries.phrases import Prose
from stillroom.queries.pivoting.dating import dates_of, is_a_register
from stillroom.queries.pivoting.spans import covered_by
from stillroom.queries.printing import line_of, text_of
from stillroom.queries.suiting import columns_around
from stillroom.queries.totals import adds_up, usual_figure
from stillroom.reports.arranging import HALF, tile_of_view
from stillroom.reports.periods import days_of, first_day
from stillroom.tables.records import Column

MOST_FIGURES = 4
MOST_CHARTS = 4
MOST_SLICERS = 3
TOP = 10
MOST_BARS = 12
MOST_WORDS = 4
MOST_ACROSS = 5
ENOUGH_ROWS = 30
"""A reporting period with fewer would show little but chance."""
WIDE = 8
DAYS_IN: dict[PeriodUnit, int] = {"month": 30, "quarter": 91, "year": 365}
USUAL_SPLITS = ("region", "category", "segment", "department", "channel", "branch", "team", "market", "plan", "type")
POOR_SPLITS = ("status", "reason", "code", "id", "sex", "gender")


def dashboard_of(table: str, catalogue: Catalogue, versions: dict[str, Version]) -> tuple[Report, list[Tile]]:
    review = _Review(table, catalogue, versions)
    slicers = [Slicer(table=name.table, field=text_of(name, name.table)) for name in review.splits[:MOST_SLICERS]]
    by_currency = _currency_slicers(table, catalogue, versions[table])
    slicers = by_currency + [each for each in slicers if each.field not in {own.field for own in by_currency}]
    title = f"{capitalised(Prose(catalogue).name(table))} review"
    return Report(title=title, slicers=slicers, period=review.period), review.tiles()


def _currency_slicers(table: str, catalogue: Catalogue, version: Version) -> list[Slicer]:
    """Amounts in several currencies have no total, so the page opens on the commonest one."""
    names = dict.fromkeys(column.currency_column for column in catalogue.table(table).columns if column.currency_column)
    commonest = {name: [value for value, _ in version.column(name).common[:1]] for name in names}
    return [Slicer(table=table, field=text_of(Name(name, table), table), values=commonest[name]) for name in names]


def _holds_sentences(column: Column) -> bool:
    """Remarks that repeat pass for a category, and make no labels."""
    words = [len(value.split()) for value, _ in column.common]
    return sum(words) > MOST_WORDS * len(words)


class _Review:
    def __init__(self, table: str, catalogue: Catalogue, versions: dict[str, Version]) -> None:
        self._table = table
        self._catalogue = catalogue
        self._meaning = catalogue.table(table)
        self._columns = columns_around(table, catalogue)
        self._labels = [name for name in self._columns if not _holds_sentences(versions[name.table].column(name.name))]
        self._day = next(iter(dates_of([table], table, catalogue)), None)
        self._count = Summary("count", Rows(table))
        self._is_a_register = is_a_register(table, catalogue)
        self._figures = self._chosen_figures()
        self.splits = self._chosen_splits()
        self.period = self._chosen_period()

    def tiles(self) -> list[Tile]:
        """The figures side by side, the charts in pairs, and then the pivot."""
        trend = self._trend()
        bars = [self._bars(split) for split in self.splits[:3]]
        wanted = [trend or self._spread(), *bars[:1], self._top(), *bars[1:]]
        charts = [view for view in wanted if view][:MOST_CHARTS]
        widths = [HALF] * len(charts)
        if trend and charts[1:]:
            widths[:2] = WIDE, PAGE_COLUMNS - WIDE
        if len(charts) % 2:
            widths[-1] = PAGE_COLUMNS
        views = [(self._figure_view(figure), PAGE_COLUMNS // len(self._figures)) for figure in self._figures]
        views += zip(charts, widths, strict=True)
        if pivot := self._pivot():
            views.append((pivot, PAGE_COLUMNS))
        return [tile_of_view(view).changed(width=width) for view, width in views]

    # What it is about.

    def _chosen_figures(self) -> list[Expression]:
        """The first is the one that the charts show."""
        meaning, catalogue = self._meaning, self._catalogue
        main = [Name(meaning.main_amount, self._table)] if meaning.main_amount else []
        measures = [Name(each.name, self._table) for each in sorted(meaning.measures, key=lambda m: not m.is_taught)]
        measures = [name for name in measures if name not in main and not self._is_a_complement(name)]
        amounts, levels = (
            [Name(c.name, self._table) for c in meaning.columns if c.role == r] for r in ("amount", "level")
        )
        formulas = [list(walk(definition_of(name, catalogue))) for name in measures]
        partners = [name for parts in formulas if set(main) & set(parts) for name in amounts if name in parts]
        partners = [name for name in partners if name not in main]
        names = [*main, *partners[:1], *measures[:2]]
        figures = [usual_figure(name, catalogue) for name in names]
        leads_with_an_amount = main and adds_up(main[0], catalogue) and not self._is_a_register
        figures.insert(len(figures) if leads_with_an_amount else 0, self._count)
        figures += [usual_figure(name, catalogue) for name in (*measures, *amounts, *levels)]
        return list(dict.fromkeys(figures))[:MOST_FIGURES]

    def _is_a_complement(self, measure: Name) -> bool:
        """Such as retention beside churn."""
        found = self._meaning.measure(measure.name)
        return bool(found and not found.is_taught and found.line.startswith("1 - "))

    def _chosen_splits(self) -> list[Name]:
        def appeal(name: Name) -> tuple[bool, int]:
            last = (words_of(name.name) or [""])[-1]
            is_poor = last in POOR_SPLITS or self._columns[name].role == "flag"
            return is_poor, USUAL_SPLITS.index(last) if last in USUAL_SPLITS else len(USUAL_SPLITS)

        def suits(name: Name, column: ColumnMeaning) -> bool:
            is_filled = column.missing < self._catalogue.table(name.table).rows / 2
            is_a_label = column.role in ("category", "name", "flag") and not column.is_list
            return is_a_label and is_filled and 1 < (column.distinct or 0) <= min(MOST_BARS, self._meaning.rows - 1)

        splits = sorted((name for name in self._labels if suits(name, self._columns[name])), key=appeal)
        # A first name and a last name would give the same bars twice.
        names = [name for name in splits if self._columns[name].distinct == self._catalogue.table(name.table).rows]
        first = {name.table: name for name in reversed(names)}
        return [name for name in splits if name not in names or name == first[name.table]]

    def _days(self) -> int:
        """How many its dates span."""
        assert self._day
        covered = covered_by(self._day, self._catalogue)
        last = min(covered.last, self._catalogue.reporting_date) if covered else self._catalogue.reporting_date
        return (last - first_day(self._day, self._catalogue)).days + 1

    def _is_yearly(self) -> bool:
        return function_of(self._day or self._count) == "date" and sum(1 for _ in walk(self._day)) == 2

    def _chosen_period(self) -> ReportingPeriod | None:
        """The shortest that has enough rows, if there are at least two of them and the table reaches the latest."""
        if not self._day or self._is_a_register:
            return None
        days = self._days()
        last = first_day(self._day, self._catalogue) + timedelta(days - 1)
        for unit, length in DAYS_IN.items():
            period = ReportingPeriod(unit=unit)
            has_enough = unit == "year" or (
                self._meaning.rows * length / max(days, 1) >= ENOUGH_ROWS and not self._is_yearly()
            )
            if has_enough and days > 1.5 * length and last >= days_of(period, self._catalogue).period.first:
                return period
        return None

    # Its tiles.

    def _view(self, look: Look, rows: list[Expression], figures: list[Expression] | None = None) -> PivotView:
        values = [
            ViewValue(line=text_of(figure, self._table), title=self._title(figure))
            for figure in figures or self._figures[:1]
        ]
        return PivotView(table=self._table, rows=[text_of(key, self._table) for key in rows], values=values, look=look)

    def _title(self, figure: Expression) -> str:
        """A tile has room for "Customers", and not "Number of customers". Their "Fee" would pass for each one's."""
        prose = Prose(self._catalogue)
        if figure == self._count:
            return capitalised(prose.of(Rows(self._table)))
        for name, column in self._columns.items():
            if self._is_a_register and column.type != "integer" and figure == Summary("sum", name):
                return "Total " + prose.of(name).removeprefix("total ")
        return ""

    def _figure_view(self, figure: Expression) -> PivotView:
        """With no reporting period it takes all of the rows, where the shelves would take their latest year."""
        if self._day and not self.period:
            query = Query("show", (Item(figure, self._title(figure)),), self._table)
            return PivotView(table=self._table, line=line_of(query), look="figure")
        return self._view("figure", [], [figure])

    def _trend(self) -> PivotView | None:
        if not self._day or (days := self._days()) < 3:
            return None
        spans = {"day": 45, "week": 0 if self.period else 180, "month": 3 * 365, "quarter": 8 * 365}
        unit = next((unit for unit, most in spans.items() if days <= most), "year")
        if self.period:
            unit = self.period.unit
        elif self._is_yearly():
            unit = "year"
        if unit in ("quarter", "year") and self._catalogue.fiscal_start > 1:
            unit = f"fiscal_{unit}"
        view = self._view("line", [call(unit, self._day)])
        if self._is_a_register:
            return view.changed(
                values=[view.values[0].changed(title=f"New {Prose(self._catalogue).of(Rows(self._table))}")]
            )
        return view

    def _spread(self) -> PivotView | None:
        numbers = [column.name for column in self._meaning.columns if column.role in ("amount", "level")]
        numbers.sort(key=lambda name: name != self._meaning.main_amount)
        return self._view("histogram", [], [Name(numbers[0], self._table)]) if numbers else None

    def _bars(self, split: Name) -> PivotView:
        view = self._view("bar", [split])
        return view if self._columns[split].levels else view.changed(sort=ViewSort(value=0, descending=True))

    def _top(self) -> PivotView | None:
        """People come before other things, and whatever has a name before what has only a number."""
        found: list[tuple[bool, bool, Name]] = []
        for table in map(self._catalogue.table, tables_above(self._catalogue, self._table)):
            for thing in (thing for thing in table.things if thing.name not in kind("deals", "events")):
                key, label = table.column(thing.key), table.column(thing.label)
                column = label if label and key and label.distinct == key.distinct else key
                if column:
                    found.append(
                        (column.role == "identifier", thing.name not in kind("people"), Name(column.name, table.name))
                    )
        found += [(False, True, name) for name in self._labels if self._columns[name].role in ("category", "name")]
        amounts = [figure for figure in self._figures if figure != self._count][:1]
        for is_a_number, _, name in sorted(found, key=lambda each: each[:2]):
            distinct = self._columns[name].distinct or self._catalogue.table(name.table).rows
            is_one_row_each = distinct > 0.9 * self._meaning.rows
            is_worth_ranking = not is_one_row_each or (self._meaning.main_amount and not is_a_number)
            if distinct > MOST_BARS and is_worth_ranking and not self._columns[name].is_list:
                view = self._view("bar", [name], amounts if is_one_row_each else None)
                return view.changed(top=TOP, sort=ViewSort(value=0, descending=True))
        return None

    def _pivot(self) -> PivotView | None:
        """Of two splits if there are two, or else all of the figures for the one."""
        across = [name for name in self.splits[:3] if (self._columns[name].distinct or 0) <= MOST_ACROSS][:1]
        down = [name for name in self.splits if name not in across][:1]
        if across and down:
            return self._view("table", [*down]).changed(columns=[text_of(across[0], self._table)])
        if not self.splits or len(self._figures) < 2:
            return None
        return self._view("table", [*self.splits[:2][-1:]], self._figures)
