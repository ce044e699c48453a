"""Steps that change columns and leave the rows as they are."""

from typing import Literal

from pydantic import Field

from stillroom.core.errors import BadInput
from stillroom.core.wording import counted, named, quoted
from stillroom.tables.records import CLOCKED, NUMERIC, TYPE_NAMES, Reading
from stillroom.tables.sql import as_type_sql, text_sql
from stillroom.tables.steps.base import ColumnName, ColumnNames, Condition, Formula, RowStep, Scope, checked_formula


class OneColumn(RowStep):
    column: ColumnName = Field(title="Column")

    def sources(self, column: str, before: list[str]) -> set[str] | None:
        return {column} if column == self.column else None

    def value_sql(self, scope: Scope) -> str:
        raise NotImplementedError

    def sql(self, scope: Scope) -> str:
        return scope.replacing(self.column, self.value_sql(scope))

    def effects(self, scope: Scope) -> list[str]:
        old = scope.column(self.column)
        new = self.value_sql(scope)
        ((changed, lost, example),) = scope.query(
            f"SELECT count(*) FILTER (old::VARCHAR IS DISTINCT FROM new::VARCHAR), count(old) FILTER (new IS NULL), "
            f"min(shown) FILTER (new IS NULL) FROM (SELECT {old} AS old, {new} AS new, "
            f"{scope.text(self.column)} AS shown FROM previous)"
        )
        losses = [f"{counted(lost, 'value')} will be missing, such as {quoted(example)}."] if lost else []
        return losses or [f"Changes {counted(changed, 'cell')}."]


class Rename(RowStep):
    kind: Literal["rename"] = "rename"
    menu = "Rename Column"
    explanation = "Give a column another name."
    column: ColumnName = Field(title="Column")
    name: str = Field(title="New name")

    def title(self) -> str:
        return f"Rename {quoted(self.column)} to {quoted(self.name)}"

    def sql(self, scope: Scope) -> str:
        new = scope.new_column(self.name, replacing=self.column)
        return f"SELECT * RENAME ({scope.column(self.column)} AS {new}) FROM previous"

    def sources(self, column: str, before: list[str]) -> set[str] | None:
        return {self.column} if column == self.name else None


class Retype(OneColumn):
    kind: Literal["retype"] = "retype"
    menu = "Change Type"
    explanation = "Read a column as another type. Values that do not fit become missing."
    reading: Reading = Field(Reading(), title="Read as")

    def title(self) -> str:
        return f"Read {quoted(self.column)} as {TYPE_NAMES[self.reading.type].lower()}"

    def value_sql(self, scope: Scope) -> str:
        column = scope.column(self.column)
        before = scope.type(self.column)
        reading = self.reading
        if before == "datetime" and reading.type in ("date", "time"):
            return as_type_sql(column, reading.type)
        if before in CLOCKED and reading.type in NUMERIC:
            return as_type_sql(f"epoch({column})" if before == "time" else column, reading.type)
        if before != "text":  # DuckDB writes numbers with a point, whatever the source had.
            reading = reading.changed(decimal=".")
        return (
            f"read_{reading.type}({scope.text(self.column)}, "
            f"{text_sql(reading.model_dump_json(exclude_defaults=True))})"
        )

    def effects(self, scope: Scope) -> list[str]:
        gives_seconds = scope.type(self.column) in CLOCKED and self.reading.type in NUMERIC
        return ["The numbers are seconds."] if gives_seconds else super().effects(scope)


class Fill(OneColumn):
    kind: Literal["fill"] = "fill"
    menu = "Fill Gaps"
    explanation = "Put a value in a column’s empty cells. Models do not need this: they handle gaps."
    value: str = Field(title="Fill with")

    def title(self) -> str:
        return f"Fill gaps in {quoted(self.column)} with {quoted(self.value)}"

    def value_sql(self, scope: Scope) -> str:
        return f"coalesce({scope.column(self.column)}, {scope.value(self.value, self.column)})"


class Replace(OneColumn):
    kind: Literal["replace"] = "replace"
    menu = "Replace Values"
    explanation = "Swap one value for another. Leave the new one empty to make it missing."
    old: str = Field(title="Find")
    new: str = Field("", title="Replace with")
    inside: bool = Field(False, title="Also inside longer text")

    def title(self) -> str:
        return f"Replace {quoted(self.old)} with {quoted(self.new) if self.new else 'nothing'} in {quoted(self.column)}"

    def value_sql(self, scope: Scope) -> str:
        column = scope.column(self.column)
        if self.inside:
            return f"nullif(replace({scope.text(self.column)}, {text_sql(self.old)}, {text_sql(self.new)}), '')"
        new = scope.value(self.new, self.column) if self.new else "NULL"
        return f"CASE WHEN {column} = {scope.value(self.old, self.column)} THEN {new} ELSE {column} END"


class Unify(OneColumn):
    """Offered by the quality overview, which finds the spellings."""

    kind: Literal["unify"] = "unify"
    menu = ""
    explanation = "Give each category one spelling."
    spellings: dict[str, str] = {}

    def title(self) -> str:
        return f"Unify {counted(len(self.spellings), 'spelling')} in {quoted(self.column)}"

    def value_sql(self, scope: Scope) -> str:
        cases = " ".join(f"WHEN {text_sql(old)} THEN {text_sql(new)}" for old, new in self.spellings.items())
        return f"CASE {scope.column(self.column)} {cases} ELSE {scope.column(self.column)} END"


class Blank(OneColumn):
    kind: Literal["blank"] = "blank"
    menu = "Make Values Missing"
    explanation = "Empty a column’s cells in the rows where a condition holds."
    condition: Condition = Field(title="Where")

    def title(self) -> str:
        return f"Make {quoted(self.column)} missing where {self.condition}"

    def value_sql(self, scope: Scope) -> str:
        return f"CASE WHEN {scope.expression(self.condition)} THEN NULL ELSE {scope.column(self.column)} END"

    def sources(self, column: str, before: list[str]) -> set[str] | None:
        return {column, *_used(self.condition, before)} if column == self.column else None


class Split(RowStep):
    kind: Literal["split"] = "split"
    menu = "Split Column"
    explanation = "Cut text into new columns. The last one keeps whatever remains."
    column: ColumnName = Field(title="Column")
    at: str = Field(",", min_length=1, title="Split at")
    parts: int = Field(2, ge=2, le=50, title="New columns")

    def title(self) -> str:
        return f"Split {quoted(self.column)} at “{self.at}”"

    def _names(self) -> list[str]:
        return [f"{self.column}_{part}" for part in range(1, self.parts + 1)]

    def sql(self, scope: Scope) -> str:
        at = text_sql(self.at)
        pieces = f"string_split({scope.text(self.column)}, {at})"
        values = [
            *(f"{pieces}[{part}]" for part in range(1, self.parts)),
            f"array_to_string({pieces}[{self.parts}:], {at})",
        ]
        new = (
            f"nullif(trim({sql}), '') AS {scope.new_column(name)}"
            for sql, name in zip(values, self._names(), strict=True)
        )
        return f"SELECT *, {', '.join(new)} FROM previous"

    def sources(self, column: str, before: list[str]) -> set[str] | None:
        return {self.column} if column in self._names() else None


class Compute(RowStep):
    kind: Literal["compute"] = "compute"
    menu = "Add Computed Column"
    explanation = "Work out a new column from each row, such as price * quantity."
    name: str = Field(title="Name")
    formula: Formula = Field(title="Formula")

    def title(self) -> str:
        return f"Compute {quoted(self.name)} as {self.formula}"

    def sql(self, scope: Scope) -> str:
        return f"SELECT *, {scope.expression(self.formula)} AS {scope.new_column(self.name)} FROM previous"

    def sources(self, column: str, before: list[str]) -> set[str] | None:
        return _used(self.formula, before) if column == self.name else None


class Drop(RowStep):
    kind: Literal["drop"] = "drop"
    menu = "Remove Columns"
    explanation = "Leave columns out. The source keeps them."
    columns: ColumnNames = Field(title="Columns")

    def title(self) -> str:
        return f"Remove {named(self.columns, 3)}"

    def sql(self, scope: Scope) -> str:
        if len(set(self.columns)) >= len(scope.columns):
            raise BadInput("A table needs at least one column.")
        return f"SELECT * EXCLUDE ({scope.each(self.columns)}) FROM previous"

    def sources(self, column: str, before: list[str]) -> set[str] | None:
        return None


def _used(formula: str, columns: list[str]) -> set[str]:
    return set(checked_formula(formula, columns).columns)
