"""Steps that give a table another shape."""

from typing import Literal

from pydantic import Field

from stillroom.core.currencies import currency_column
from stillroom.core.errors import BadInput
from stillroom.core.wording import matching_name, named, quoted, unused_name
from stillroom.tables.records import LINE, NUMERIC
from stillroom.tables.sql import ROW, as_type_sql, name_sql, text_sql
from stillroom.tables.steps.base import BaseStep, ColumnName, ColumnNames, Scope

Summary = Literal["sum", "average", "median", "minimum", "maximum", "count", "distinct count"]
OF_QUANTITIES = ("sum", "average", "median")
MOST_PIVOT_COLUMNS = 500


def _summary(how: Summary, column: str, scope: Scope, only: str = "") -> str:
    name = scope.number(column) if how in OF_QUANTITIES else scope.column(column)
    function = {"average": "avg", "minimum": "min", "maximum": "max"}.get(how, how)
    summary = f"count(DISTINCT {name})" if how == "distinct count" else f"{function}({name})"
    summary += f" FILTER ({only})" if only else ""
    return as_type_sql(summary, "duration") if scope.type(column) == "duration" and how in OF_QUANTITIES else summary


def _check_summary(how: Summary, column: str, by: list[str], scope: Scope) -> None:
    if how in ("minimum", "maximum"):
        scope.check_order(column)
    currency = matching_name(currency_column(scope.name(column)), list(scope.columns))
    if not currency or how in ("count", "distinct count"):
        return
    several = f"count(DISTINCT {name_sql(currency)}) > 1"
    if scope.query(f"SELECT 1 FROM previous GROUP BY {scope.each(by)} HAVING {several} LIMIT 1"):
        raise BadInput(f"{quoted(column)} mixes currencies. Group by {quoted(currency)} too.")


def _grouped(scope: Scope, by: list[str], values: list[tuple[str, str]]) -> str:
    taken = [*by, LINE, ROW]
    columns = []
    for name, sql in values:
        taken.append(unused_name(name, taken))
        columns.append(f"{sql} AS {name_sql(taken[-1])}")
    keys = scope.each(by)
    return f"SELECT {keys}, {', '.join(columns)}, min({LINE}) AS {LINE} FROM previous GROUP BY {keys} ORDER BY {keys}"


class Group(BaseStep):
    kind: Literal["group"] = "group"
    menu = "Group and Summarise"
    explanation = "One row for each group, with its number of rows and a summary."
    makes_table = reshapes = True
    by: ColumnNames = Field(title="Group by")
    how: Summary = Field("sum", title="Work out the")
    of: ColumnNames = Field([], title="Of")

    def title(self) -> str:
        return f"Group by {named(self.by, 3)}" + (f", with the {self.how} of {named(self.of, 3)}" if self.of else "")

    def check(self, scope: Scope) -> None:
        for column in self.of:
            _check_summary(self.how, column, self.by, scope)

    def sql(self, scope: Scope) -> str:
        summaries = [(f"{self.how} of {column}", _summary(self.how, column, scope)) for column in self.of]
        return _grouped(scope, self.by, [("rows", "count(*)"), *summaries])


class Pivot(BaseStep):
    kind: Literal["pivot"] = "pivot"
    menu = "Pivot"
    explanation = "Spread one column’s values across the top, as in a pivot table."
    makes_table = reshapes = True
    by: ColumnNames = Field(title="Rows")
    across: ColumnName = Field(title="Across the top")
    how: Summary = Field("sum", title="Work out the")
    of: ColumnName = Field(title="Of")
    headings: dict[str, str] = {}
    """Other names for values that go across, such as the file's own for yes and no."""

    def title(self) -> str:
        return f"Pivot the {self.how} of {quoted(self.of)} across {quoted(self.across)}"

    def check(self, scope: Scope) -> None:
        _check_summary(self.how, self.of, [*self.by, self.across], scope)

    def sql(self, scope: Scope) -> str:
        across = scope.column(self.across)
        text = scope.text(self.across)
        values = scope.query(
            f"SELECT {text} FROM previous GROUP BY {across} ORDER BY {across} LIMIT {MOST_PIVOT_COLUMNS + 1}"
        )
        if not 0 < len(values) <= MOST_PIVOT_COLUMNS:
            raise BadInput(f"{quoted(self.across)} needs from 1 to {MOST_PIVOT_COLUMNS} different values to go across.")
        tests = [(value, "IS NULL" if value is None else f"= {text_sql(value)}") for (value,) in values]
        cells = [
            (self.headings.get(value, value or "(missing)"), _summary(self.how, self.of, scope, f"{text} {test}"))
            for value, test in tests
        ]
        return _grouped(scope, self.by, cells)


class Unpivot(BaseStep):
    kind: Literal["unpivot"] = "unpivot"
    menu = "Unpivot"
    explanation = "Turn columns, such as one for each month, into rows."
    reshapes = True
    columns: ColumnNames = Field(title="Columns")
    name: str = Field("name", title="Their names go in")
    value: str = Field("value", title="Their values go in")

    def title(self) -> str:
        return f"Unpivot {named(self.columns, 3)}"

    def sql(self, scope: Scope) -> str:
        excluded = scope.each(self.columns)
        types = set(map(scope.type, self.columns))
        value_of = scope.column if len(types) == 1 or types <= set(NUMERIC) else scope.text
        names = ", ".join(map(text_sql, self.columns))
        values = ", ".join(map(value_of, self.columns))
        return (
            f"SELECT * EXCLUDE ({excluded}), unnest([{names}]) AS {scope.new_column(self.name)}, "
            f"unnest([{values}]) AS {scope.new_column(self.value)} FROM previous"
        )
