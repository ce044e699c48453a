"""What every step is: a record that can name itself and write its SQL."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from stillroom.core.errors import BadInput
from stillroom.core.record import Record
from stillroom.core.wording import find_name, quoted
from stillroom.tables.numerals import no_order, would_be_misordered
from stillroom.tables.records import CLOCKED, LINE, NUMERIC, TYPE_NAMES, Column, ColumnType
from stillroom.tables.sql import ROW, as_text_sql, as_type_sql, name_sql, text_sql

if TYPE_CHECKING:
    from stillroom.tables.expressions import Expression

CELLS_EXAMINED = 5_000

# These marks tell the window which control suits a field.
ColumnName = Annotated[str, "column"]
ColumnNames = Annotated[list[str], "columns"]
Formula = Annotated[str, "formula"]
Condition = Annotated[str, "condition"]
OtherTable = Annotated[int, "table"]
KeyPairs = Annotated[list[tuple[str, str]], "keys"]


def checked_formula(text: str, columns: list[str], types: dict[str, ColumnType] | None = None) -> "Expression":
    """Check a step's formula. This is the steps' one door to sqlglot, which reading a stored step does not need."""
    from stillroom.tables.expressions import check_expression

    return check_expression(text, columns, types)


@dataclass
class Scope:
    """The table that a step reads, which its SQL calls `previous`."""

    columns: dict[str, ColumnType]
    query: Callable[[str], list[tuple[Any, ...]]]
    """Runs SQL that may read `previous` and `other`."""
    other: "Scope | None" = None

    def name(self, wanted: str) -> str:
        return find_name(wanted, list(self.columns), "column")

    def column(self, wanted: str) -> str:
        return name_sql(self.name(wanted))

    def each(self, wanted: list[str]) -> str:
        if not wanted:
            raise BadInput("Choose at least one column.")
        return ", ".join(map(self.column, wanted))

    def type(self, wanted: str) -> ColumnType:
        return self.columns[self.name(wanted)]

    def number(self, wanted: str) -> str:
        if self.type(wanted) not in (*NUMERIC, "duration"):
            raise BadInput(f"{quoted(wanted)} does not hold numbers. Change its type first.")
        return self.column(wanted)

    def text(self, wanted: str) -> str:
        return as_text_sql(self.column(wanted), self.type(wanted))

    def check_order(self, wanted: str) -> None:
        """Refuse text that would be put in order as if it were the numbers that it looks like."""
        if self.type(wanted) != "text":
            return
        column = self.column(wanted)
        some = f"SELECT {column} FROM previous WHERE {column} IS NOT NULL LIMIT {CELLS_EXAMINED}"
        if would_be_misordered([value for (value,) in self.query(f"SELECT DISTINCT * FROM ({some})")]):
            raise no_order(self.name(wanted))

    def new_column(self, name: str, replacing: str = "") -> str:
        taken = {other.casefold() for other in (*self.columns, LINE, ROW)} - {replacing.casefold()}
        if not name.strip() or name.casefold() in taken:
            raise BadInput(f"There is already a column named {quoted(name)}." if name.strip() else "Name the column.")
        return name_sql(name)

    def expression(self, text: str) -> str:
        return checked_formula(text, list(self.columns), self.columns).sql

    def value(self, text: str, column: str) -> str:
        """`text`, which the analyst typed, as a value that suits the column."""
        from stillroom.tables.reading.clocks import clock_literal  # Opening a project must not wait for Arrow.

        kind = self.type(column)
        # A cast to BIGINT would round 2.5 unseen.
        kind = "number" if kind == "integer" and not text.strip().lstrip("+-").isdigit() else kind
        sql = as_type_sql(clock_literal(text, kind) if kind in CLOCKED else text_sql(text), kind)
        if self.query(f"SELECT TRY_{sql}")[0][0] is None:
            raise BadInput(f"{quoted(text)} does not suit {quoted(column)}, whose type is {TYPE_NAMES[kind].lower()}.")
        return sql

    def replacing(self, column: str, sql: str) -> str:
        return f"SELECT * REPLACE ({sql} AS {self.column(column)}) FROM previous"


class BaseStep(Record):
    menu: ClassVar[str]
    explanation: ClassVar[str]
    makes_table: ClassVar[bool] = False
    """Its result is another thing than the table that it read, so by default it becomes a table of its own."""
    reshapes: ClassVar[bool] = False
    """Its rows are not rows of the table that it read."""

    def title(self) -> str:
        raise NotImplementedError

    def for_columns(self, columns: list[Column]) -> Self:
        """The step with what it must keep of the columns that it is made for, such as their value labels."""
        return self

    def sql(self, scope: Scope) -> str:
        """A SELECT over `previous` that keeps each row's source line, in a fixed order."""
        raise NotImplementedError

    def check(self, scope: Scope) -> None:
        """Refuse a new step that would run, but mislead. A stored step is not checked, so that its table opens."""
        for name, field in type(self).model_fields.items():
            if ("formula" in field.metadata or "condition" in field.metadata) and (text := getattr(self, name)):
                for column in sorted(checked_formula(text, list(scope.columns)).ordered):
                    scope.check_order(column)

    def effects(self, scope: Scope) -> list[str]:
        """What the analyst should know before accepting the step, beside the number of rows."""
        return []

    def typed_values(self) -> list[str]:
        """The text in its fields, which may quote cells of the table."""
        return _texts_in(self.model_dump(exclude={"kind"}, exclude_defaults=True))


def _texts_in(value: Any) -> list[str]:
    if isinstance(value, dict):
        return _texts_in([*value, *value.values()])
    if isinstance(value, list | tuple):
        return [text for item in value for text in _texts_in(item)]
    return [str(value)]


class RowStep(BaseStep):
    """A step that makes each row from itself alone, so it also applies to new rows that a model scores."""

    def sources(self, column: str, before: list[str]) -> set[str] | None:
        """The columns that `column` is made from, or None if this step does not touch it."""
        raise NotImplementedError
