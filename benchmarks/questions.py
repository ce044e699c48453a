"""Questions on ten million rows, beside their bare SQL in DuckDB: python benchmarks/questions.py"""

import asyncio
import tempfile
import time
from pathlib import Path
from statistics import median

import duckdb

from stillroom.core.settings import Settings
from stillroom.workspace import Workspace

ROWS = """SELECT n AS order_id, DATE '2020-01-01' + (hash(n) % 1800)::INT AS order_date,
['North', 'South', 'East', 'West'][1 + (hash(n + 1) % 4)::INT] AS region, 'item ' || hash(n + 2) % 500 AS product,
(hash(n + 3) % 90000) / 100 AS amount, (1 + hash(n + 4) % 9)::INT AS quantity FROM range(10000000) t(n)"""
QUESTIONS = [
    "How many orders are there in the North region?",
    "What is the average amount by region?",
    "Which product has the highest total amount?",
    "What was the total amount in March 2021?",
    "Monthly total amount",
    "What percentage of orders have a quantity above 5?",
    "Top 5 orders by amount",
    "Histogram of amount",
    "Scatter plot of amount against quantity",
]


async def main(folder: Path) -> None:
    duckdb.sql(ROWS).write_parquet(str(folder / "orders.parquet"))
    workspace = Workspace(folder / "p.stillroom", create=True, settings=Settings(model="none"))
    workspace.add([folder / "orders.parquet"])
    files, ours, theirs = workspace.questions.runner().files, [], []
    for question in QUESTIONS:
        reply = await workspace.chats.send(workspace.chats.open().id, question)
        sql = workspace.questions.sql_of(reply.outcome.line, files)
        start = time.perf_counter()
        duckdb.sql(sql).fetchall()
        ours.append(reply.seconds)
        theirs.append(time.perf_counter() - start)
        print(f"{question:<56}{ours[-1]:6.2f} s, DuckDB {theirs[-1]:.2f} s")
    print(f"Median {median(ours):.2f} s, DuckDB {median(theirs):.2f} s")
    await workspace.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        asyncio.run(main(Path(name)))
