"""Housekeeping that the app calls inside the kernel, out of the analyst's sight."""

import json
import socket
import types
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import skops.io  # noqa: F401  Stop has to store the best model within a second.
from IPython import get_ipython
from IPython.display import display

from stillroom import analysis
from stillroom.analysis.columns import load_table
from stillroom.analysis.explaining import explain_row, reasons
from stillroom.analysis.model import from_recipe
from stillroom.analysis.storage import load, save
from stillroom.core.values import plain
from stillroom.core.wording import find_name
from stillroom.kernel.outputs import TABLE_MIME
from stillroom.tables.engine import connect
from stillroom.tables.records import LINE
from stillroom.tables.sql import name_sql, text_sql

TABLE_ROWS = 30
TABLE_COLUMNS = 30


class Json:
    """Its repr is the value as JSON, which is how an expression's value reaches the app."""

    def __init__(self, value: Any) -> None:
        self._text = json.dumps(value, default=lambda item: item.tolist() if hasattr(item, "tolist") else str(item))

    def __repr__(self) -> str:
        return self._text


def warm_up() -> None:
    """Load all that cells use, and have tables shown as data. The app calls it as soon as a kernel starts."""
    for name in analysis.__all__:
        getattr(analysis, name)

    formatter = get_ipython().display_formatter.mimebundle_formatter
    formatter.for_type(pd.DataFrame, _table_bundle)
    formatter.for_type(pd.Series, lambda column: _table_bundle(column.to_frame(column.name or "value")))
    np.set_printoptions(legacy="1.25")  # A number shows as 1.5, without its type.


def _table_bundle(frame: Any) -> dict[str, Any]:
    def cell(value: Any) -> Any:
        return None if value is pd.NA or value is pd.NaT else plain(value)

    shown = frame.iloc[:TABLE_ROWS, :TABLE_COLUMNS]
    labelled = any(shown.index.names) or shown.index.dtype.kind not in "iu"
    shown = shown.reset_index(allow_duplicates=True) if labelled else shown
    rows = [list(map(cell, row)) for row in shown.itertuples(index=False)]
    size = "" if shown.shape >= frame.shape else "The start of {:,} rows and {:,} columns".format(*frame.shape)
    return {TABLE_MIME: {"columns": list(map(str, shown.columns)), "rows": rows, "count": len(frame), "text": size}}


def show_live(frame: Any) -> None:
    display({TABLE_MIME: _table_bundle(frame)[TABLE_MIME] | {"live": True}}, raw=True)


def describe(names: list[str]) -> list[dict[str, Any]]:
    space = get_ipython().user_ns
    values = {name: space[name] for name in names if name in space and not isinstance(space[name], types.ModuleType)}
    return [
        {
            "name": name,
            "type": type(value).__name__,
            "shape": [len(value)] if isinstance(value, list | dict) else getattr(value, "shape", []),
        }
        for name, value in values.items()
    ]


def forget(names: list[str]) -> None:
    for name in names:
        get_ipython().user_ns.pop(name, None)


def store(name: str, file: str) -> None:
    save(get_ipython().user_ns[name], file)


def reload(name: str, file: str) -> None:
    get_ipython().user_ns[name] = load(file)


def refit(recipe: str) -> None:
    space = get_ipython().user_ns
    space["model"] = from_recipe(json.loads(recipe)).fit(space["data"])


def predict(rows: str, out: str, threshold: float | None, reasons_from: list[str]) -> None:
    model = _model(threshold)
    table = load_table(rows)
    predicted = model.predict(table)
    if reasons_from:
        predicted = predicted.assign(reasons=reasons(model, table, reasons_from))
    predicted.to_parquet(out)


def explain(row: str, threshold: float | None, columns: list[str]) -> dict[str, Any]:
    return explain_row(_model(threshold), load_table(row), columns)


def _model(threshold: float | None) -> Any:
    model = get_ipython().user_ns["model"]
    if threshold is not None:
        model.threshold = threshold
    return model


class Tables(Mapping[str, Any]):
    """The project's tables. Each look gives a new frame, so no cell can spoil a table for the next."""

    def __init__(self, files: dict[str, str]) -> None:
        self._files = files

    def __getitem__(self, name: str) -> Any:
        from stillroom.analysis import load_table

        return load_table(self._files[find_name(name, list(self._files), "table")])

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


def offer_tables(files: dict[str, str]) -> None:
    get_ipython().user_ns.update(tables=Tables(files), pd=pd, np=np)


def query(sql: str, files: dict[str, str], most: int) -> dict[str, Any]:
    with connect(Path.cwd()) as database:
        for name, file in files.items():
            rows = f"SELECT * EXCLUDE ({LINE}) FROM read_parquet({text_sql(Path(file).resolve())})"
            database.execute(f"CREATE VIEW {name_sql(name)} AS {rows}")
        result = database.sql(sql)
        kept = result.limit(most + 1).fetchall()
        count = len(kept) if len(kept) <= most else result.aggregate("count(*)").fetchall()[0][0]
        return {"columns": result.columns, "rows": [list(map(plain, row)) for row in kept[:most]], "count": count}


def libraries() -> dict[str, str]:
    return {name: version(name) for name in ("numpy", "pandas", "scikit-learn", "lightgbm", "skops", "duckdb")}


def probe_confinement(outside: str) -> dict[str, bool]:
    """Which of three things is refused. `outside` is a file that the app made for this."""

    def listening() -> socket.socket:
        return socket.create_server(("127.0.0.1", 0))  # macOS lets a socket be made, and refuses its use.

    def refused(attempt: Any) -> bool:
        try:
            attempt().close()
        except OSError:
            return True
        return False

    return {
        "network": refused(listening),
        "reading": refused(Path(outside).open),
        "writing": refused(lambda: Path(outside).open("a")),
    }
