"""Questions on a table of 200 columns, a third of them text, and on 30 linked tables: python benchmarks/wide.py"""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

import duckdb

from stillroom.core.settings import Settings
from stillroom.workspace import Workspace

ORDERS = [
    "n AS order_id",
    "DATE '2020-01-01' + (hash(n) % 1800)::INT AS order_date",
    "['North', 'South', 'East', 'West'][1 + (hash(n + 1) % 4)::INT] AS region",
    "'item ' || hash(n + 2) % 50 AS product",
    "(hash(n + 3) % 90000) / 100 AS amount",
    "(1 + hash(n + 4) % 9)::INT AS quantity",
]
MORE_COLUMNS = [
    # Text that looks like codes is the slowest, as each such column may identify people.
    *(f"'V' || 100 + hash(n, {number}) % 40 AS answer_{number}" for number in range(66)),
    *(f"(hash(n, {number}) % 1000) / 10 AS reading_{number}" for number in range(128)),
]
QUESTIONS = [
    "How many orders are there in the North region?",
    "What is the average amount by region?",
    "Which product has the highest total amount?",
    "What was the total amount in March 2021?",
    "Monthly total amount",
    "What percentage of orders have a quantity above 5?",
    "Total quantity and amount by year",
]
LOOKUPS = 29


def write(columns: list[str], rows: int, path: Path) -> Path:
    duckdb.sql(f"SELECT {', '.join(columns)} FROM range({rows}) t(n)").write_parquet(str(path))
    return path


def one_wide_table(folder: Path) -> list[Path]:
    return [write([*ORDERS, *MORE_COLUMNS], 5000, folder / "orders.parquet")]


def many_tables(folder: Path) -> list[Path]:
    """The orders refer to each of the others."""
    names = [f"list_{first}{second}" for first in "bcdfgh" for second in "aeiou"][:LOOKUPS]
    references = [f"(hash(n, '{name}') % 200)::INT AS {name}_id" for name in names]
    paths = [write([*ORDERS, *references], 5000, folder / "orders.parquet")]
    for name in names:
        columns = [f"n::INT AS {name}_id", f"'{name} ' || n AS {name}_name", f"'Kind ' || n % 7 AS {name}_kind"]
        columns += [f"(hash(n, {number}) % 1000) / 10 AS {name}_reading_{number}" for number in range(5)]
        paths.append(write(columns, 200, folder / f"{name}.parquet"))
    return paths


async def time_answers(files: list[Path], folder: Path) -> None:
    workspace = Workspace(folder / "p.stillroom", create=True, settings=Settings(model="none"))
    workspace.add(files)
    await workspace.chats.send(workspace.chats.open().id, "How many orders are there?")
    waits, work = [], []
    for question in QUESTIONS:
        start = time.process_time()
        reply = await workspace.chats.send(workspace.chats.open().id, question)
        if reply.status != "answered":
            raise SystemExit(f"{question} got no answer: {reply.text}")
        waits.append(reply.seconds)
        work.append(time.process_time() - start)
        print(f"{question:<56}{waits[-1]:6.3f} s, processor {work[-1]:.3f} s")
    print(f"Median {median(waits):.3f} s, processor {median(work):.3f} s")
    await workspace.close()


if __name__ == "__main__":
    for title, files_in in {"200 columns": one_wide_table, "30 tables": many_tables}.items():
        print(title)
        with tempfile.TemporaryDirectory() as name:
            asyncio.run(time_answers(files_in(Path(name)), Path(name)))
