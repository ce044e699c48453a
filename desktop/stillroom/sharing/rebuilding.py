"""A table for a copy, made again from only what the analyst can see in it.

Its source is the rows as they are shown now. Each step that can still run on that source, and give the same table,
is kept, so that next month's file is cleaned in the same way. The others have had their effect, and stay behind.
"""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from stillroom.core.errors import BadInput
from stillroom.core.wording import matching_name
from stillroom.data.tables import Tables
from stillroom.project.records import Version
from stillroom.tables.records import LINE
from stillroom.tables.sql import name_sql, text_sql
from stillroom.tables.steps import AnyStep, Deduplicate, Drop, Filter, Join, Rename
from stillroom.tables.steps.base import RowStep

PSEUDONYM_DIGITS = 14


class Pseudonyms:
    """Equal values get equal pseudonyms, also across tables. The key to them is thrown away with this object."""

    def __init__(self) -> None:
        self._key = os.urandom(16).hex()

    def sql(self, value: str) -> str:
        return f"'p' || left(sha256('{self._key}' || {value}::VARCHAR), {PSEUDONYM_DIGITS})"

    def of(self, value: str | int | float) -> str:
        text = str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
        return "p" + hashlib.sha256(f"{self._key}{text}".encode()).hexdigest()[:PSEUDONYM_DIGITS]


@dataclass
class Rebuilt:
    shown: Path
    """The rows after the steps."""
    source: Path
    steps: list[AnyStep]


def rebuilt(
    tables: Tables, version: Version, values: dict[str, str], may_keep: Callable[[AnyStep, int], bool]
) -> Rebuilt:
    """`values` has the SQL of each column that goes along. `may_keep` is asked of a step and its position."""
    source = _selected(tables, tables.rows(version), values)
    steps: list[AnyStep] = []
    for position, step in reversed(list(enumerate(version.steps))):
        if step.reshapes:
            break
        if isinstance(step, RowStep | Filter | Deduplicate | Join) and not isinstance(step, Drop):
            before = _before(tables, version, position, source) if may_keep(step, position) else None
            if before:
                source = before
                steps.insert(0, step)
    return Rebuilt(tables.after(source, steps), source, steps)


def _before(tables: Tables, version: Version, position: int, after: Path) -> Path | None:
    """Rows that hold no more than `after`, and of which the step at `position` makes exactly that; or None."""
    step = version.steps[position]
    had, has = ([column.name for column in tables.columns_before(version, n)] for n in (position, position + 1))
    present = list(tables.engine.columns(_all_of(after)))
    values = {name: name_sql(name) for name in present if name in had or name not in has}
    if isinstance(step, Rename):
        old = matching_name(step.column, had) or step.column
        values = {(old if name == step.name else name): name_sql(name) for name in present}
    if not values:
        return None
    try:
        before = _selected(tables, after, values)
        return before if _same_rows(tables, tables.after(before, [step]), after) else None
    except BadInput:
        return None  # It needs a column that stays behind.


def _all_of(rows: Path) -> str:
    return f"SELECT * FROM read_parquet({text_sql(rows)})"


def _selected(tables: Tables, rows: Path, values: dict[str, str]) -> Path:
    columns = ", ".join(f"{sql} AS {name_sql(name)}" for name, sql in values.items())
    path = tables.new_folder() / "rows.parquet"
    tables.engine.write(f"SELECT {columns}, {LINE} FROM ({_all_of(rows)})", path)
    return path


def _same_rows(tables: Tables, first: Path, second: Path) -> bool:
    engine = tables.engine
    columns = engine.columns(_all_of(first))
    if columns != engine.columns(_all_of(second)):
        return False
    digest = f"count(*), sum(hash({', '.join(map(name_sql, [*columns, LINE]))}))"
    return engine.rows(f"SELECT {digest} FROM ({_all_of(first)})") == engine.rows(
        f"SELECT {digest} FROM ({_all_of(second)})"
    )
