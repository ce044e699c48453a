"""Running steps over Parquet files."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from stillroom.tables.engine import Engine, scan
from stillroom.tables.reading.convert import SPACES, convert, without_marks
from stillroom.tables.records import ColumnType, Reading
from stillroom.tables.sql import SQL_TYPES
from stillroom.tables.steps.base import BaseStep, Scope

PREVIEW_ROWS = 200


@dataclass
class Preview:
    rows: pa.Table
    count: int
    before: int
    effects: list[str]
    code: str


def step_engine(folder: Path) -> Engine:
    """An engine whose SQL can call the import's own parsers, so that text is read one way everywhere."""
    engine = Engine(folder)

    def read(texts: pa.ChunkedArray, readings: pa.ChunkedArray) -> pa.Array:
        reading = Reading.model_validate_json(readings[0].as_py())
        return convert(without_marks(pc.utf8_trim(texts.combine_chunks().cast(pa.string()), SPACES), reading), reading)

    for kind, returned in SQL_TYPES.items():
        engine.define(f"read_{kind}", read, ["VARCHAR"] * 2, returned)
    return engine


class StepInput:
    """The file that a step reads, and the other table's if it needs one."""

    def __init__(self, engine: Engine, previous: Path, other: Path | None = None) -> None:
        self._engine = engine
        self._with = f"WITH previous AS {scan(previous)}" + (f", other AS {scan(other)}" if other else "")
        self.scope = Scope(self._columns(previous), lambda sql: engine.rows(self._whole(sql)))
        self.scope.other = Scope(self._columns(other), self.scope.query) if other else None

    def _columns(self, path: Path) -> dict[str, ColumnType]:
        return self._engine.columns(scan(path))

    def _whole(self, sql: str) -> str:
        return f"{self._with} SELECT * FROM ({sql})"

    def write(self, step: BaseStep, path: Path) -> None:
        self._engine.write(self._engine.tidy(self._whole(step.sql(self.scope))), path)

    def preview(self, step: BaseStep) -> Preview:
        code = step.sql(self.scope)
        step.check(self.scope)
        rows = self._engine.table(f"{self._engine.tidy(self._whole(code))} LIMIT {PREVIEW_ROWS}")
        ((count, before),) = self.scope.query(f"SELECT count(*), (SELECT count(*) FROM previous) FROM ({code})")
        return Preview(rows, count, before, step.effects(self.scope), code)
