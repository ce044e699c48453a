"""Turning what is typed into a cell of the grid into a step. These calls block."""

from pathlib import Path

from stillroom.core.errors import BadInput
from stillroom.data.tables import Tables
from stillroom.project.records import Version
from stillroom.tables.apply import StepInput
from stillroom.tables.records import LINE, TEMPORAL
from stillroom.tables.sql import ROW, name_sql
from stillroom.tables.steps import AnyStep, Correct
from stillroom.tables.steps.cells import cell_sql, fingerprint_sql

FEWEST_FOR_A_KEY = 20
"""In fewer rows than this, a column's values may all differ by chance."""


def correction(tables: Tables, version: Version, shown: Path, position: int, column: str, text: str) -> Correct:
    """`position` counts from 0 in the rows that are `shown`, which may be sorted or filtered."""
    scope = StepInput(tables.engine, shown).scope
    old_cell = cell_sql(column, scope.type(column))
    ((old, line, fingerprint),) = scope.query(
        f"SELECT {old_cell}, {LINE}, {fingerprint_sql(scope.columns)} FROM previous WHERE {ROW} = {position + 1}"
    )
    filled = " OR ".join(f"{name_sql(name)} IS NOT NULL" for name in _telling_columns(version) if name in scope.columns)
    ((is_told_apart,),) = scope.query(f"SELECT {filled or 'false'} FROM previous WHERE {ROW} = {position + 1}")
    step = Correct(
        column=column,
        old=old,
        new=text.strip(),
        line=line,
        compared=list(scope.columns),
        fingerprint=fingerprint,
        needs_its_line=not is_told_apart,
    )
    whole = StepInput(tables.engine, tables.rows(version)).scope
    if step.position(whole) is None:
        raise BadInput("That row changed in the meantime. Try again.")
    if step.new:
        whole.value(step.new, column)
    return step


def _telling_columns(version: Version) -> list[str]:
    """Dates and keys. Without one, a row of another month may have just the same values."""
    return [
        column.name
        for column in version.columns
        if column.type in TEMPORAL
        or (column.type != "number" and version.rows >= FEWEST_FOR_A_KEY and column.distinct in (None, version.rows))
    ]


def lapsed(tables: Tables, version: Version) -> list[int]:
    """The positions of the corrections whose rows the table no longer has."""
    return lapsed_on(tables, tables.rows(version, []), version.steps)


def lapsed_on(tables: Tables, source_rows: Path, steps: list[AnyStep]) -> list[int]:
    return [
        position
        for position, step in enumerate(steps)
        if isinstance(step, Correct)
        and step.position(tables.step_input(tables.after(source_rows, steps[:position]), step).scope) is None
    ]
