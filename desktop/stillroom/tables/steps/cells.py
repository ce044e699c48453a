"""Correcting one cell."""

from typing import Literal

from pydantic import Field

from stillroom.core.wording import quoted
from stillroom.tables.records import LINE, ColumnType
from stillroom.tables.sql import ROW, as_text_sql, name_sql, text_sql
from stillroom.tables.steps.base import BaseStep, Scope


def cell_sql(column: str, kind: ColumnType) -> str:
    """A cell as text, which is the same when a later file makes whole numbers into numbers."""
    text = as_text_sql(name_sql(column), kind)
    return rf"regexp_replace({text}, '\.0$', '')" if kind == "number" else text


def fingerprint_sql(columns: dict[str, ColumnType]) -> str:
    """It stands for a row's values without holding them."""
    cells = (f"coalesce(md5({cell_sql(name, kind)}), '-')" for name, kind in columns.items())
    return f"md5(concat({', '.join(cells)}))"


class Correct(BaseStep):
    """Made by typing in the grid. It knows its row by all of its values, so a later file's other rows are safe."""

    kind: Literal["correct"] = "correct"
    menu = ""
    explanation = "Correct one cell. It applies only to a row that is just as this one was."
    column: str
    old: str | None
    new: str = Field("", title="Correct it to")
    line: int
    """Where the row stood in its file."""
    compared: list[str]
    fingerprint: str
    needs_its_line: bool = False
    """Other rows may well have the same values, so it must also stand in the same line."""

    def title(self) -> str:
        old, new = (quoted(text) if text else "missing" for text in (self.old, self.new))
        return f"Correct {quoted(self.column)} in line {self.line:,} from {old} to {new}"

    def position(self, scope: Scope) -> int | None:
        """That of its row, or None if the table no longer has it."""
        if not {self.column, *self.compared} <= set(scope.columns):
            return None
        old = "NULL" if self.old is None else text_sql(self.old)
        likely = f"{cell_sql(self.column, scope.type(self.column))} IS NOT DISTINCT FROM {old}"
        if self.needs_its_line:
            likely += f" AND {LINE} = {self.line}"
        fingerprint = fingerprint_sql({name: scope.type(name) for name in self.compared})
        # CASE spares the other rows the work of a fingerprint.
        is_the_row = f"CASE WHEN {likely} THEN {fingerprint} = {text_sql(self.fingerprint)} END"
        found = scope.query(
            f"SELECT {ROW} FROM previous WHERE {is_the_row} ORDER BY {LINE} <> {self.line}, {ROW} LIMIT 1"
        )
        return int(found[0][0]) if found else None

    def sql(self, scope: Scope) -> str:
        position = self.position(scope)
        if position is None:
            return "SELECT * FROM previous"
        new = scope.value(self.new, self.column) if self.new else "NULL"
        return scope.replacing(
            self.column, f"CASE WHEN {ROW} = {position} THEN {new} ELSE {scope.column(self.column)} END"
        )

    def effects(self, scope: Scope) -> list[str]:
        return ["Changes 1 cell." if self.position(scope) else "Its row is no longer there, so it changes nothing."]

    def typed_values(self) -> list[str]:
        return [text for text in (self.column, self.old, self.new, *self.compared) if text]
