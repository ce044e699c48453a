"""What can be put on a view's shelves, and the values that a field has."""

import math
from collections.abc import Iterator

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.clock import duration_text, round_step
from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Expression, Name, Query, Rows, Summary, call, query_of
from stillroom.core.viewed import Choice, Field, FieldKind, FieldValue
from stillroom.core.wording import capitalised, quoted
from stillroom.queries.clocks import clock_of
from stillroom.queries.compiling.weights import weight_of
from stillroom.queries.formats import format_of, is_a_percentage
from stillroom.queries.kinds import KINDS, TIME_OF_DAY
from stillroom.queries.links import ways_from
from stillroom.queries.offers import FISCAL_PERIOD_NAMES, PERIOD_NAMES
from stillroom.queries.phrases import Prose
from stillroom.queries.pivoting.conditions import conditions_on, in_order, label_of, order_of
from stillroom.queries.printing import text_of
from stillroom.queries.resolving import resolve, resolve_line
from stillroom.queries.running import MOST_ROWS, Runner
from stillroom.queries.suiting import SUMMARY_NAMES, summaries_for
from stillroom.queries.titles import title_of

DATE_SUMMARY_NAMES = SUMMARY_NAMES | {"min": "Earliest", "max": "Latest"}
LEVEL_NAMES = PERIOD_NAMES | {"quarter_number": "Quarter of the Year", "day_number": "Day of the Month"}
LEVELS_OF_PARTS = {1: ("year",), 2: ("year", "quarter", "month", "month_number", "quarter_number")}
"""For a date that is held as a year, or as a year and a month."""
SECONDS_OF_A_DAY = 86_400
FEW_NUMBERS = 30


def fields_of(table: str, catalogue: Catalogue) -> list[Field]:
    """The table's own first, then those of each linked table from the nearest. Measures follow the columns."""
    return [field for holder in ways_from(catalogue, table) for field in _Fields(catalogue, table, holder).all()]


class _Fields:
    def __init__(self, catalogue: Catalogue, table: str, holder: str) -> None:
        self._catalogue = catalogue
        self._table = table
        self._holder = catalogue.table(holder)

    def _choice(self, title: str, node: Expression) -> Choice:
        return Choice(title, text_of(node, self._table))

    def _field(
        self, title: str, node: Expression, kind: FieldKind, summaries: list[Choice], levels: list[Choice]
    ) -> Field:
        is_a_duration = clock_of(node, self._catalogue) == "duration"
        return Field(title, text_of(node, self._table), self._holder.name, kind, summaries, levels, is_a_duration)

    def all(self) -> Iterator[Field]:
        holder = self._holder
        for column in holder.columns:
            yield self._of_a_column(column)
        day = resolve_line(holder.main_date, self._catalogue, holder.name) if holder.main_date else None
        if isinstance(day, Call) and len(day.arguments) > 1:
            ends = [self._choice(DATE_SUMMARY_NAMES[end], Summary(end, day)) for end in ("max", "min")]
            yield self._field("Date", day, "date", ends, self._periods(day, "year"))
        measures: dict[str, Expression] = {each.name: Name(each.name, holder.name) for each in holder.measures}
        defined = [resolve_line(measure.line, self._catalogue, holder.name) for measure in holder.measures]
        counts = [Summary("count", Rows(holder.name))]
        counts += [
            Summary("distinct", Name(thing.key, holder.name)) for thing in holder.things if thing.key != holder.key
        ]
        if weight_of(holder.name, self._catalogue):
            counts.append(Summary("count", Rows(holder.name), unweighted=True))
        measures |= {Prose(self._catalogue).of(count): count for count in counts if count not in defined}
        for title, node in measures.items():
            yield self._field(capitalised(title), node, "measure", [self._choice(capitalised(title), node)], [])

    def _of_a_column(self, column: ColumnMeaning) -> Field:
        name = Name(column.name, self._holder.name)
        summaries = self._summaries(name, column)
        each = [self._choice("Each Value", name)]
        if KINDS[column.type] == "date":
            days = ((column.high or 0) - (column.low or 0)) / SECONDS_OF_A_DAY
            levels = self._periods(name, "year" if days > 2 * 366 else "month" if days > 2 * 31 else "day")
            levels += [self._choice("Hour", call("hour", name))] if column.type == "datetime" else []
            return self._field(column.name, name, "date", summaries, levels)
        if column.clock == "time":
            return self._field(
                column.name, name, "category", summaries, [self._choice("Hour", call("hour", name)), *each]
            )
        if column.role in ("amount", "level") and KINDS[column.type] == "number":
            said = duration_text if column.clock else "{:,g}".format
            steps = [self._choice(f"Steps of {said(step)}", call("bins", name, step)) for step in _steps(column)]
            has_few = (column.distinct or math.inf) <= FEW_NUMBERS
            return self._field(column.name, name, "number", summaries, each + steps if has_few else steps + each)
        if column.is_list:
            each.insert(0, self._choice("Each Item", call("items", name)))
        if column.format.unit == TIME_OF_DAY:
            each.insert(0, self._choice("Hour", call("hour", name)))
        return self._field(column.name, name, "category", summaries, each)

    def _summaries(self, name: Name, column: ColumnMeaning) -> list[Choice]:
        count = self._choice("Count", Summary("count", Rows(name.table), only=call("present", name)))
        if column.name not in (table.name for table in self._catalogue.tables):
            count = self._choice("Count", Summary("count", name))
        if column.role == "flag":
            yeses = Summary("count", Rows(name.table), only=name)
            return [self._choice("Share of Yes", Summary("share", name)), self._choice("Number of Yes", yeses), count]
        functions = sorted(summaries_for(column), key=lambda function: function != column.summary)
        if is_a_percentage(column.format) and column.summary != "sum":
            functions = [function for function in functions if function != "sum"]
        names = DATE_SUMMARY_NAMES if column.role in ("date", "year") else SUMMARY_NAMES
        choices = [self._choice(names[function], Summary(function, name)) for function in functions]
        pooled = (
            [self._choice("Overall", Name(column.pooled, name.table))] if self._holder.measure(column.pooled) else []
        )
        return [*pooled, *choices, count]

    def _periods(self, day: Expression, usual: str) -> list[Choice]:
        names = LEVEL_NAMES | (FISCAL_PERIOD_NAMES if self._catalogue.fiscal_start != 1 else {})
        units = LEVELS_OF_PARTS.get(len(day.arguments), names) if isinstance(day, Call) else names
        return [self._choice(names[unit], call(unit, day)) for unit in sorted(units, key=lambda unit: unit != usual)]


def _steps(column: ColumnMeaning) -> list[float]:
    """Round widths that cut its range into about ten parts, and into about fifty."""
    spread = (column.high or 0) - (column.low or 0)
    steps: list[float] = []
    for parts in (10, 50) if spread > 0 else ():
        power = math.floor(math.log10(spread / parts))
        step = next(size for digit in (1, 2, 5, 10) if (size := float(f"{digit}e{power}")) >= spread / parts)
        step = round_step(spread / parts) if column.clock else step
        # Only whole steps have exact edges, so that a step's label picks out its rows.
        steps += [int(step)] if step >= 1 else []
    return list(dict.fromkeys(steps))


def values_of(table: str, field: str, containing: str, runner: Runner) -> list[FieldValue]:
    catalogue = runner.catalogue
    key = resolve_line(field, catalogue, table)
    query = Query("show", table=table, by=(key,), having=call("contains", key, containing) if containing else None)
    result = runner.run(query_of(resolve(query, catalogue)))
    if result.count > len(result.rows):
        raise BadInput(
            f"{quoted(title_of(key, catalogue))} has {result.count:,} values, and a list holds up to {MOST_ROWS:,}. "
            "Type a part of the one that you want."
        )
    format = format_of(key, catalogue)
    return [
        FieldValue(label_of(value, format), value, *conditions_on([key], [value], table))
        for value in in_order((row[0] for row in result.rows), order_of(key, catalogue))
    ]
