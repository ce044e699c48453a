"""Housekeeping that the app calls inside the kernel, out of the analyst's sight."""

import json
import socket
import types
from pathlib import Path
from typing import Any

from IPython import get_ipython

from stillroom.core.wording import figure
from stillroom.kernel.outputs import TABLE_MIME

TABLE_ROWS, TABLE_COLUMNS = 30, 30


class Json:
    """Its repr is the value as JSON, which is how an expression's value reaches the app."""

    def __init__(self, value: Any) -> None:
        self._text = json.dumps(value, default=lambda item: item.tolist() if hasattr(item, "tolist") else str(item))

    def __repr__(self) -> str:
        return self._text


def warm_up() -> None:
    import pandas as pd

    import stillroom.analysis  # noqa: F401

    get_ipython().display_formatter.mimebundle_formatter.for_type(pd.DataFrame, _table_bundle)


def _table_bundle(frame: Any) -> dict[str, Any]:
    import pandas as pd

    def cell(value: Any) -> str:
        if value is None or value is pd.NA or value != value:
            return ""
        return figure(value) if isinstance(value, float) else str(value)[:200]

    shown = frame.iloc[:TABLE_ROWS, :TABLE_COLUMNS]
    shown = shown.reset_index() if any(shown.index.names) else shown
    rows = [list(map(cell, row)) for row in shown.itertuples(index=False)]
    size = "" if shown.shape >= frame.shape else "The start of {:,} rows and {:,} columns".format(*frame.shape)
    return {TABLE_MIME: {"columns": list(map(str, shown.columns)), "rows": rows, "text": size}}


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
    from stillroom.analysis import save

    save(get_ipython().user_ns[name], file)


def reload(name: str, file: str) -> None:
    from stillroom.analysis import load

    get_ipython().user_ns[name] = load(file)


def predict(model: str, rows: str, out: str) -> None:
    from stillroom.analysis import load, load_table

    load(model).predict(load_table(rows)).to_parquet(out)


def libraries() -> dict[str, str]:
    from importlib.metadata import version

    return {name: version(name) for name in ("numpy", "pandas", "scikit-learn", "lightgbm", "skops", "duckdb")}


def probe_confinement(outside: str) -> dict[str, bool]:
    """Which of three things is refused. `outside` is a file that the app made for this."""

    def refused(attempt: Any) -> bool:
        try:
            attempt().close()
        except OSError:
            return True
        return False

    return {
        "network": refused(socket.socket),
        "reading": refused(Path(outside).open),
        "writing": refused(lambda: Path(outside).open("a")),
    }
