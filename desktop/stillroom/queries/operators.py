"""The SQL of operators and functions, whether their arguments are a row's values or a group's figures."""

from collections.abc import Callable
from datetime import date, datetime
from itertools import pairwise

import sqlglot
from sqlglot import exp

from stillroom.core.catalogue import Catalogue
from stillroom.core.clock import DAY, HOUR, SECONDS_IN
from stillroom.core.english import MONTH_NUMBERS, WEEKDAYS
from stillroom.core.query import Call, Expression, Summary, Value, call
from stillroom.queries import sql
from stillroom.queries.calendar import NO_END, Period, relative_period, spelled_period
from stillroom.queries.clocks import as_written, clock_of, seconds_of, takes_clocks
from stillroom.queries.functions import COMPARISONS, COMPILED_FUNCTIONS, OF_ONE_ROW, Kind
from stillroom.queries.kinds import column_of, function_of, is_the_hour_of_a_clock, kind_of
from stillroom.queries.scales import ranked_levels, scale_of
from stillroom.queries.sql import Sql, filled, literal

ITEMS = "list_distinct(list_filter(coalesce(TRY_CAST(:a AS TEXT[]), []), item -> item <> ''))"
SIGNS = {
    "=": ":a = :b",
    "!=": ":a IS DISTINCT FROM :b",
    "<": ":a < :b",
    "<=": ":a <= :b",
    ">": ":a > :b",
    ">=": ":a >= :b",
}
HOUR_OF_A_CLOCK = """hour(coalesce(
    TRY_CAST(CASE WHEN :a NOT ILIKE '%m' THEN :a END AS TIME),
    CAST(try_strptime(regexp_replace(upper(:a), ':.*?([AP]M)', ' \\1'), '%I %p') AS TIME)))"""
FROM_TIME_TO_TIME = f"(:b - :a + CASE WHEN :a - :b > {6 * HOUR} THEN {DAY} ELSE 0 END)"
"""An end that lies far before its start is on the next day. One that lies a little before it was early."""
MONTH_NAMES = [name for name in MONTH_NUMBERS if len(name) == 3]


class Operators:
    def __init__(self, catalogue: Catalogue, leaf: Callable[[Expression], Sql | None]) -> None:
        """`leaf` gives the SQL of what is neither a value nor a call, and of any call that it knows better."""
        self._catalogue = catalogue
        self._leaf = leaf

    def value(self, node: Expression, wanted: Kind = "any") -> Sql:
        """As the kind that is wanted: a flag as a condition or as 1 and 0, a date without those that mean no end."""
        if isinstance(node, Value):
            if wanted == "date":
                return self._written_date(str(node.value))
            return literal(int(node.value) if wanted == "number" and isinstance(node.value, bool) else node.value)
        found = self._leaf(node)
        if found is None:
            assert isinstance(node, Call)
            found = self._call(node)
        kind = kind_of(node, self._catalogue)
        column = column_of(node, self._catalogue)
        if wanted == "date" and column and column.has_no_end:
            return filled("CASE WHEN :a < :b THEN :a END", found, literal(NO_END))
        if wanted not in ("condition", "number") or kind == wanted:
            return found
        if column and column.is_a_scale and wanted == "number":
            codes = [exp.If(this=literal(label), true=literal(code)) for label, code in column.codes.items()]
            return filled("CAST(:a AS DOUBLE)", exp.Case(this=found, ifs=codes))
        if column and kind == "text":
            found = exp.In(this=found, expressions=[literal(each) for each in column.yes or ["Yes"]])
        elif kind == "number":
            found = filled(":a > 0", found)
        return filled("CAST(:a AS INT)", found) if wanted == "number" else found

    def _written_date(self, text: str) -> Sql:
        period = spelled_period(text)
        return literal(period.first if period else datetime.fromisoformat(text).replace(tzinfo=None))

    def _call(self, node: Call) -> Sql:
        name, arguments = node.function, node.arguments
        function = COMPILED_FUNCTIONS[name]
        if name in COMPARISONS:
            return self._comparison(name, *arguments)
        if name in ("in", "between", "during"):
            return self._membership(node)
        if is_the_hour_of_a_clock(node, self._catalogue):
            return filled(HOUR_OF_A_CLOCK, self.value(arguments[0]))
        if takes_clocks(node, self._catalogue):
            return self._of_clocks(name, list(map(self.value, arguments)))
        if name == "formula":
            return self._formula(node)
        values = [self.value(each, function.takes[min(n, len(function.takes) - 1)]) for n, each in enumerate(arguments)]
        if name in ("coalesce", "choose") and kind_of(node, self._catalogue) == "text":
            values = list(map(self.label, arguments, values))
        if name in ("and", "or"):
            return (exp.and_ if name == "and" else exp.or_)(*values, copy=False)
        if name in ("missing", "present") and (column := column_of(arguments[0], self._catalogue)) and column.is_list:
            return filled(f"len({ITEMS}) {'=' if name == 'missing' else '>'} 0", *values)
        return filled(function.sql, *values) if function.sql else self._by_its_own_rule(node, values)

    def _of_clocks(self, name: str, seconds: list[Sql]) -> Sql:
        if name == "hour":
            return filled(f"CAST(floor(:a / {HOUR}) AS BIGINT) % 24", *seconds)
        length = ":a" if len(seconds) == 1 else FROM_TIME_TO_TIME
        return filled(f"{length} / {SECONDS_IN[name.removesuffix('s')]}", *seconds)

    def _by_its_own_rule(self, node: Call, values: list[Sql]) -> Sql:
        start = self._catalogue.fiscal_start
        match node.function:
            case "includes":
                return filled(f"list_contains({ITEMS}, :b)", *values)
            case "item_count":
                return filled(f"len({ITEMS})", *values)
            case "reporting_date":
                return literal(self._catalogue.reporting_date)
            case "fiscal_year":  # It is named after the year in which it ends.
                return filled(f"year(:a + INTERVAL {(13 - start) % 12} MONTH)", *values)
            case "fiscal_quarter":
                return filled(f"CAST(time_bucket(INTERVAL 3 MONTH, :a, DATE '2000-{start:02}-01') AS DATE)", *values)
            case "bands":  # The number of the band, which `label` names.
                cases = [
                    exp.If(this=filled(":a < :b", values[0], edge), true=literal(n))
                    for n, edge in enumerate(values[1:])
                ]
                last = exp.If(this=filled(":a IS NOT NULL", values[0]), true=literal(len(cases)))
                return exp.Case(ifs=[*cases, last])
        return self._date_from_parts(node, values)

    def _date_from_parts(self, node: Call, values: list[Sql]) -> Sql:
        year, month, day = [*values, literal(1), literal(1)][:3]
        if len(values) > 1 and kind_of(node.arguments[1], self._catalogue) == "text":
            month = filled(f"list_position({MONTH_NAMES!r}, lower(left(:a, 3)))", month)
        return filled("TRY(make_date(CAST(:a AS INT), CAST(:b AS INT), CAST(:c AS INT)))", year, month, day)

    def _formula(self, node: Call) -> Sql:
        text, *names = node.arguments
        assert isinstance(text, Value)
        columns = {getattr(name, "name", ""): name for name in names}
        tree = sqlglot.parse_one(str(text.value), read="duckdb")
        return tree.transform(lambda part: self.value(columns[part.name]) if isinstance(part, exp.Column) else part)

    def _comparison(self, sign: str, left: Expression, right: Expression) -> Sql:
        kind = kind_of(left, self._catalogue)
        if kind == "date" and isinstance(right, Value):
            if period := spelled_period(str(right.value)):
                return self._against(sign, self.value(left), period)
            return filled(SIGNS[sign], self.value(left), self.value(right, "date"))
        if isinstance(right, Value) and (clock := clock_of(left, self._catalogue)):
            return filled(SIGNS[sign], self.value(left), literal(seconds_of(right.value, clock)))
        levels = ranked_levels(column_of(left, self._catalogue))
        if isinstance(right, Value) and right.value in levels and sign not in ("=", "!="):
            place = levels.index(str(right.value)) + 1
            return filled(SIGNS[sign], self.place_among(self.value(left), levels), literal(place))
        scales = [side for side in (left, right) if scale_of(side, self._catalogue)]
        numbers = [side for side in (left, right) if kind_of(side, self._catalogue) == "number"]
        if scales and (numbers or (len(scales) == 2 and sign not in ("=", "!="))):
            return filled(SIGNS[sign], self.value(left, "number"), self.value(right, "number"))
        wanted: Kind = "number" if kind != kind_of(right, self._catalogue) else "any"
        if kind == "text":
            return filled(SIGNS[sign], self.label(left, self.value(left)), self.label(right, self.value(right)))
        return filled(SIGNS[sign], self.value(left, wanted), self.value(right, wanted))

    def _against(self, sign: str, value: Sql, period: Period) -> Sql:
        """A period counts whole: a time on its last day is not after it."""
        within = ":a >= :b AND :a < :c"
        forms = {
            "=": within,
            "!=": f"NOT coalesce({within}, FALSE)",
            "<": ":a < :b",
            "<=": ":a < :c",
            ">": ":a >= :c",
            ">=": ":a >= :b",
        }
        until = filled("CAST('infinity' AS DATE)") if period.until == date.max else literal(period.until)
        return filled(forms[sign], value, literal(period.first), until)

    def _membership(self, node: Call) -> Sql:
        left, *others = node.arguments
        if node.function == "during":
            assert isinstance(others[0], Call)
            return self._against("=", self.value(left), relative_period(others[0], self._catalogue))
        if node.function == "between":
            return self._call(call("and", call(">=", left, others[0]), call("<=", left, others[1])))
        kinds = {kind_of(each, self._catalogue) for each in node.arguments}
        if len(kinds) > 1 or "date" in kinds or function_of(left) == "bands":
            return exp.or_(*(self._comparison("=", left, other) for other in others), copy=False)
        return exp.In(this=sql.operand(self.value(left)), expressions=[self.value(other) for other in others])

    def place_among(self, value: Sql, levels: list[str]) -> Sql:
        return sql.function("list_position", sql.array(levels), value)

    def label(self, node: Expression, value: Sql) -> Sql:
        """What is shown for a value that is held as a number, so that it sorts."""
        if isinstance(node, Summary) and node.function in OF_ONE_ROW and node.of is not None:
            return self.label(node.of, value)
        if not isinstance(node, Call) or node.function not in ("bands", "weekday"):
            return value
        if node.function == "weekday":
            names = {number: name.title() for number, name in enumerate(WEEKDAYS, 1)}
        else:
            names = dict(enumerate(band_names(node, self._catalogue)))
        return exp.Case(this=value, ifs=[exp.If(this=literal(n), true=literal(name)) for n, name in names.items()])

    def order(self, *nodes: Expression, descending: bool = False) -> list[Sql]:
        """The terms of an ORDER BY. Levels go in their own order."""
        values = []
        for node in nodes:
            column = column_of(node, self._catalogue)
            if column and column.levels and column.type == "text":
                if descending and (ranked := ranked_levels(column)) != column.levels:  # "Don't know" is not the top.
                    values.append(self.place_among(self.value(node), ranked))
                values.append(self.place_among(self.value(node), column.levels))
            if not isinstance(node, Value):  # SQL would take a number for a column's position.
                values.append(self.value(node))
        return [sql.ordered(value, descending) for value in values]


def band_names(bands: Call, catalogue: Catalogue) -> list[str]:
    clock = clock_of(bands.arguments[0], catalogue)
    values = [edge.value for edge in bands.arguments[1:] if isinstance(edge, Value)]
    edges = [as_written(value, clock) if clock else f"{value:,.15g}" for value in values]
    return [f"under {edges[0]}", *(f"{low} to under {high}" for low, high in pairwise(edges)), f"{edges[-1]} and over"]
