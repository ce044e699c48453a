"""A table as the grid shows it: found, filtered, sorted, and fetched a page at a time."""

import bisect
import threading
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.tables.engine import Engine, scan
from stillroom.tables.records import Column, View
from stillroom.tables.sql import ROW, as_text_sql, name_sql, text_sql


def write_view(engine: Engine, rows: Path, columns: list[Column], view: View, path: Path) -> None:
    tests = ["true"]
    if view.condition:
        from stillroom.tables.expressions import check_expression  # Its parser is slow to import.

        types = {column.name: column.type for column in columns}
        tests.append(check_expression(view.condition, list(types), types).sql)
    if view.find:
        cells = ", ".join(map(shown_sql, columns))
        tests.append(f"contains(lower(concat_ws(chr(31), {cells})), lower({text_sql(view.find)}))")
    order = ""
    if view.sort is not None:
        is_text = any(column.name == view.sort and column.type == "text" for column in columns)
        key = f"lower({name_sql(view.sort)})" if is_text else name_sql(view.sort)
        keys = [key]
        if view.levels:
            keys.insert(0, f"list_position([{', '.join(map(text_sql, view.levels))}], {name_sql(view.sort)})")
        way = "DESC" if view.descending else "ASC"
        order = f"ORDER BY {', '.join(f'{each} {way} NULLS LAST' for each in keys)}, {ROW}"
    engine.write(f"SELECT * EXCLUDE ({ROW}) FROM {scan(rows)} WHERE {' AND '.join(tests)} {order}", path)


def shown_sql(column: Column) -> str:
    """The column as text, with yes and no in the file's own spelling."""
    name = name_sql(column.name)
    if column.type != "boolean":
        return as_text_sql(name, column.type)
    no, yes = map(text_sql, column.spelling)
    return f"CASE {name} WHEN true THEN {yes} WHEN false THEN {no} END"


class Pages:
    """Random access to a Parquet file, holding only the last few row groups. Any thread may call it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._metadata = pq.read_metadata(path)
        sizes = (self._metadata.row_group(group).num_rows for group in range(self._metadata.num_row_groups))
        self._starts = [0, *accumulate(sizes)]
        self._held: dict[int, pa.Table] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._starts[-1]

    def read(self, start: int, count: int) -> pa.Table:
        first = bisect.bisect_right(self._starts, start) - 1
        groups = range(first, bisect.bisect_left(self._starts, min(start + count, len(self))))
        with self._lock, pq.ParquetFile(self.path, metadata=self._metadata) as file:
            parts = {group: self._held.get(group) or file.read_row_group(group) for group in groups}
            self._held = dict(list((self._held | parts).items())[-3:])
            whole = pa.concat_tables(parts.values()) if parts else file.schema_arrow.empty_table()
        return whole.slice(start - self._starts[first], count)
