"""The reporting period, the slicers and a clicked bar, as the conditions that reach each tile."""

from dataclasses import dataclass, field, replace
from typing import Any

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Expression, Name, Query, Value, all_of, walk, with_children
from stillroom.core.tiles import Report, Slicer
from stillroom.core.wording import capitalised, listed, quoted
from stillroom.queries.behind import holding
from stillroom.queries.formats import format_of
from stillroom.queries.kinds import function_of, is_a_time
from stillroom.queries.links import Hop, tables_above, ways_from
from stillroom.queries.parsing import parse_expression
from stillroom.queries.periods import kept_by, period_name, unit_of
from stillroom.queries.phrases import Phrases
from stillroom.queries.pivoting.conditions import any_of, label_of, one_of
from stillroom.queries.pivoting.spans import main_date
from stillroom.queries.printing import text_of
from stillroom.queries.resolving import resolve_line
from stillroom.queries.titles import title_of
from stillroom.reports.periods import Days, DoesNotApply, days_of, grains_of, within


@dataclass(frozen=True)
class Picked:
    """A bar that was clicked. It filters the other tiles until it is cleared, and is never stored."""

    tile: int
    row: list[Any]
    table: str
    conditions: list[str]
    words: str


@dataclass(frozen=True)
class Limit:
    """A slicer with values, or a part of a click."""

    name: str
    """Such as: the slicer “Region”."""
    words: str
    condition: Expression | None
    """None if its field is gone."""


@dataclass
class Narrowing:
    """What reaches one tile."""

    conditions: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What does not reach it, or only in part."""
    period: str = ""
    days: str = ""
    """Which it takes, where the period's name does not say: a trend shows more."""


class Scope:
    def __init__(self, report: Report, picked: Picked | None, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        has_dates = any(table.main_date for table in catalogue.tables)
        self._days = days_of(report.period, catalogue) if report.period and has_dates else None
        chosen = [slicer for slicer in report.slicers if slicer.values]
        self._limits = list(map(self._of_slicer, chosen))
        self.lost = [slicer for slicer, limit in zip(chosen, self._limits, strict=True) if not limit.condition]
        """The slicers that have values, and whose field is gone."""
        if picked:
            self._take_click(picked)

    def words(self) -> str:
        parts = [self._days.words] if self._days else []
        return " · ".join([*parts, *(limit.words for limit in self._limits if limit.condition)])

    def narrowing(self, query: Query, why_no_period: str = "") -> Narrowing:
        """For a resolved query."""
        narrowing = Narrowing()
        if self._days:
            try:
                if why_no_period:
                    raise DoesNotApply(why_no_period)
                condition, days = within(self._days, query, self._catalogue)
                narrowing = Narrowing([text_of(condition)], [self._days.words], period=self._days.words, days=days)
            except DoesNotApply as reason:
                narrowing.remarks.append(f"The reporting period does not apply, as {reason}.")
        for limit in self._limits:
            if reaching := limit.condition and self._reaching(limit.condition, query.table):
                narrowing.conditions.append(text_of(reaching))
                narrowing.words.append(limit.words)
                if whole := self._kept_whole(reaching, query):
                    narrowing.remarks.append(
                        f"{capitalised(limit.name)} keeps or drops whole rows of {quoted(whole)}: one match is enough."
                    )
            else:
                why = f"no link leads to it from {quoted(query.table)}" if limit.condition else "its field is gone"
                narrowing.remarks.append(f"{capitalised(limit.name)} does not apply, as {why}.")
        return narrowing

    def passing_by(self) -> Narrowing:
        """For a tile that is not worked out from the rows."""
        names = ["the reporting period"] if self._days else []
        names += dict.fromkeys(limit.name for limit in self._limits)
        verb = "do" if len(names) > 1 else "does"
        return Narrowing(remarks=[f"{capitalised(listed(names))} {verb} not apply here."] if names else [])

    def _of_slicer(self, slicer: Slicer) -> Limit:
        try:
            key = key_of_slicer(slicer, self._catalogue)
            condition = self._resolved(condition_of(key, slicer.values), slicer.table)
        except BadInput:
            return Limit(f"the slicer {quoted(slicer.field.strip(chr(34)))}", "", None)
        label = title_of(key, self._catalogue)
        values = ", ".join(label_of(value, format_of(key, self._catalogue)) for value in slicer.values)
        return Limit(f"the slicer {quoted(label)}", f"{capitalised(label)}: {values}", condition)

    def _take_click(self, picked: Picked) -> None:
        """A click on a period takes the place of the reporting period, as both together would keep nothing."""
        catalogue = self._catalogue
        for line in picked.conditions:
            try:
                condition = self._resolved(parse_expression(line), picked.table)
            except BadInput:
                self._limits.append(Limit("the selection", "", None))
                continue
            kept = kept_by(condition, catalogue)
            if kept and kept.day == main_date(picked.table, catalogue):
                unit = unit_of(kept.period, catalogue).removeprefix("fiscal_") or "month"
                self._days = Days(kept.period, unit, f"Selected: {period_name(kept.period, catalogue)}")
                continue
            if isinstance(condition, Call) and is_a_time(condition.arguments[0], catalogue):
                self._days = None
            self._limits.append(Limit("the selection", f"Selected: {_in_words(condition, catalogue)}", condition))

    def _resolved(self, condition: Expression, table: str) -> Expression:
        check_table(table, self._catalogue)
        return resolve_line(text_of(condition), self._catalogue, table)

    def _reaching(self, condition: Expression, table: str) -> Expression | None:
        """Two tables that only refer to the same third, as sales and targets do to regions, filter each other by it."""
        ways = ways_from(self._catalogue, table)
        for candidate in (condition, self._on_parents(condition)):
            tables = {node.table for node in walk(candidate) if isinstance(node, Name)}
            if all(name in ways and not _goes_up_and_down(ways[name]) for name in tables):
                return candidate
        return None

    def _kept_whole(self, condition: Expression, query: Query) -> str:
        """A table of which each row has many that the condition tests, as a summary has of the rows that it sums up."""
        tables = {node.table for node in walk(condition) if isinstance(node, Name)}
        grains = grains_of(query, self._catalogue)
        return next((grain for grain in grains if not tables <= set(tables_above(self._catalogue, grain))), "")

    def _on_parents(self, node: Expression) -> Expression:
        """With each column that refers to another table replaced by the key that it refers to."""
        if not isinstance(node, Name):
            return with_children(node, self._on_parents)
        links = [link for link in self._catalogue.links if (link.child, link.column) == (node.table, node.name)]
        return Name(links[0].key, links[0].parent) if links else node


def _goes_up_and_down(way: list[Hop]) -> bool:
    many_to_one = [n for n, hop in enumerate(way) if hop.to == hop.link.parent and not hop.link.is_one_to_one]
    return bool(many_to_one) and any(hop.repeats for hop in way[many_to_one[0] :])


def picked_by(tile: int, row: list[Any], table: str, conditions: list[str], catalogue: Catalogue) -> Picked:
    words = [_in_words(resolve_line(line, catalogue, table), catalogue) for line in conditions]
    return Picked(tile, row, table, conditions, " and ".join(words))


def _in_words(condition: Expression, catalogue: Catalogue) -> str:
    """The edges of a histogram's bar are rounded for reading."""

    def rounded(node: Expression) -> Expression:
        if isinstance(node, Value) and isinstance(node.value, float):
            return Value(round(node.value, 2) if abs(node.value) >= 1 else float(f"{node.value:.3g}"))
        return with_children(node, rounded)

    return Phrases(catalogue).condition(rounded(condition))


def check_table(table: str, catalogue: Catalogue) -> None:
    if all(each.name != table for each in catalogue.tables):
        raise BadInput(f"The table {quoted(table)} is no longer there.")


def key_of_slicer(slicer: Slicer, catalogue: Catalogue) -> Expression:
    check_table(slicer.table, catalogue)
    return resolve_line(slicer.field, catalogue, slicer.table)


def condition_of(key: Expression, values: list[Any]) -> Expression:
    """That it has one of the values. A list has to include one."""
    return any_of([holding(key, value) for value in values]) if function_of(key) == "items" else one_of(key, values)


def with_conditions(query: Query, conditions: list[str]) -> Query:
    return replace(query, where=all_of(query.where, *map(parse_expression, conditions)))
