"""What can be asked of one table's rows. Almost all of it is answered from a sample of bounded size."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stillroom.tables.engine import Engine
from stillroom.tables.records import Column
from stillroom.tables.sql import name_sql, names_sql, text_sql

SAMPLED_ROWS = 24_000
STRETCHES = 3
MOST_VALUES = 500


@dataclass
class Evidence:
    name: str
    columns: list[Column]
    rows: int
    engine: Engine
    path: Callable[[], Path]
    read_units: Callable[[], dict[str, str]]
    _held: dict[str, set[Any]] = field(default_factory=dict)

    @cached_property
    def units(self) -> dict[str, str]:
        """The sign or word that stood beside each column's numbers in its file."""
        return self.read_units()

    @cached_property
    def sample(self) -> pa.Table:
        """Stretches of neighbouring rows from the start, middle and end, so that an order's lines stay together."""
        with pq.ParquetFile(self.path()) as file:
            groups = file.num_row_groups
            if file.metadata.num_rows <= SAMPLED_ROWS:
                return file.read()
            chosen = sorted({number * (groups - 1) // (STRETCHES - 1) for number in range(STRETCHES)})
            size = SAMPLED_ROWS // len(chosen)
            return pa.Table.from_batches([next(file.iter_batches(size, row_groups=[each])) for each in chosen])

    def profile(self, name: str) -> Column:
        return self._profiles[name]

    @cached_property
    def _profiles(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def values(self, name: str) -> list[Any]:
        """Different values of the column: all of them if they are few, and otherwise some from all over the sample."""
        profile = self.profile(name)
        if profile.type == "text" and profile.distinct == len(profile.common):
            return [value for value, _ in profile.common]
        different = pc.unique(self.sample.column(name)).drop_null()
        return different[:: len(different) // MOST_VALUES + 1].to_pylist()

    def is_unique(self, name: str) -> bool:
        """Whether no value repeats in the whole table."""
        profile = self.profile(name)
        if profile.distinct is not None:
            return profile.distinct == self.rows - profile.missing
        if not self.seems_unique(name):
            return False
        column = name_sql(name)
        return bool(self.engine.rows(f"SELECT count(DISTINCT {column}) = count({column}) FROM {self.file}")[0][0])

    def seems_unique(self, name: str) -> bool:
        """Like `is_unique`, but a long column is judged by the sample."""
        profile = self.profile(name)
        if profile.distinct is not None:
            return profile.distinct == self.rows - profile.missing
        return not self.repeats_in_sample(name)

    def repeats_in_sample(self, name: str) -> int:
        values = self.sample.column(name)
        return int(len(values) - values.null_count - pc.count_distinct(values).as_py())

    def combinations(self, names: list[str]) -> list[tuple[Any, ...]]:
        """The different values that these columns have together, in the whole table."""
        are_present = " AND ".join(f"{name_sql(name)} IS NOT NULL" for name in names)
        return self.engine.rows(f"SELECT DISTINCT {names_sql(names)} FROM {self.file} WHERE {are_present}")

    def settles(self, key: str, other: str, slips: float = 0.03) -> bool:
        """Whether rows that agree on `key` agree on `other`, but for a few slips."""
        pairs = pa.table([self.sample.column(key), self.sample.column(other)], names=["key", "other"]).drop_null()
        different = pairs.group_by(["key", "other"], use_threads=False).aggregate([]).num_rows
        return bool(different and different <= (1 + slips) * pc.count_distinct(pairs.column("key")).as_py())

    def share_held(self, name: str, values: list[Any]) -> float:
        """The share of these different values that stand in the column, anywhere in the table."""
        if not values:
            return 0
        if self.sample.num_rows == self.rows:
            if name not in self._held:
                self._held[name] = set(self.sample.column(name).to_pylist())
            return len(self._held[name].intersection(values)) / len(values)
        column = name_sql(name)
        query = f"SELECT count(DISTINCT {column}) FROM {self.file} WHERE {column} IN (SELECT unnest(?))"
        with self.engine.cursor() as cursor:
            return float(cursor.execute(query, [values]).fetchall()[0][0] / len(values))

    def latest(self, sql: str, until: str) -> Any:
        """The last date that `sql` gives in any row, up to a day."""
        return self.engine.rows(f"SELECT max({sql}) FROM {self.file} WHERE {sql} <= {text_sql(until)}::DATE")[0][0]

    @property
    def file(self) -> str:
        return f"read_parquet({text_sql(self.path())})"
