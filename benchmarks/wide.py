"""Questions on a table of 200 columns, a third of them text: python benchmarks/wide.py"""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

import duckdb

from stillroom.core.settings import Settings
from stillroom.workspace import Workspace

COLUMNS = [
    "n AS order_id",
    "DATE '2020-01-01' + (hash(n) % 1800)::INT AS order_date",
    "['North', 'South', 'East', 'West'][1 + (hash(n + 1) % 4)::INT] AS region",
    "'item ' || hash(n + 2) % 50 AS product",
    "(hash(n + 3) % 90000) / 100 AS amount",
    "(1 + hash(n + 4) % 9)::INT AS quantity",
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


async def main(folder: Path) -> None:
    duckdb.sql(f"SELECT {', '.join(COLUMNS)} FROM range(5000) t(n)").write_parquet(str(folder / "orders.parquet"))
    workspace = Workspace(folder / "p.stillroom", create=True, settings=Settings(model="none"))
    workspace.add([folder / "orders.parquet"])
    await workspace.chats.send(workspace.chats.open().id, "How many orders are there?")
    waits, work = [], []
    for question in QUESTIONS:
        start = time.process_time()
        reply = await workspace.chats.send(workspace.chats.open().id, question)
        waits.append(reply.seconds)
        work.append(time.process_time() - start)
        print(f"{question:<56}{waits[-1]:6.3f} s, processor {work[-1]:.3f} s")
    print(f"Median {median(waits):.3f} s, processor {median(work):.3f} s")
    await workspace.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        asyncio.run(main(Path(name)))
