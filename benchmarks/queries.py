"""Queries on 10 million rows, beside hand-written SQL on the same files: python benchmarks/queries.py [FOLDER]

A folder that is given keeps the project for the next run.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from stillroom.core.query import query_of
from stillroom.queries.answering import answer
from stillroom.queries.parsing import parse
from stillroom.queries.resolving import resolve
from stillroom.tables.engine import connect
from stillroom.tables.sql import text_sql
from stillroom.workspace import Workspace

TIMES = 3
ORDERS = """SELECT range + 1 AS order_id, CAST(hash(range, 1) % 200000 AS INT) + 1 AS customer_id,
    DATE '2020-01-01' + CAST(hash(range, 2) % 1800 AS INT) AS day,
    ['North', 'South', 'East', 'West', 'Far North'][CAST(hash(range, 3) % 5 AS INT) + 1] AS region,
    'Product ' || hash(range, 4) % 500 AS product, hash(range, 5) % 50000 / 100 AS amount,
    hash(range, 6) % 9000 / 100 - 20 AS profit FROM range(10000000)"""
CUSTOMERS = "SELECT range + 1 AS customer_id, 'Country ' || range % 30 AS country, range % 90 AS fee FROM range(200000)"
QUERIES = {
    "show sum(amount) by region where year(day) = 2023": """
        SELECT region, sum(amount) FROM {orders} WHERE year(day) = 2023 GROUP BY 1 ORDER BY 1""",
    "show sum(profit) / sum(amount), count() by product": """
        SELECT product, sum(profit) / sum(amount), count(*) FROM {orders} GROUP BY 1 ORDER BY 1""",
    "show sum(amount) by customer_id top 10": """
        SELECT customer_id, sum(amount) FROM {orders} GROUP BY 1 ORDER BY 2 DESC LIMIT 10""",
    "show sum(amount) by region, product top 3 per region": """
        SELECT region, product, sum(amount) FROM {orders} GROUP BY 1, 2
        QUALIFY row_number() OVER (PARTITION BY region ORDER BY sum(amount) DESC) <= 3 ORDER BY 1, 3 DESC""",
    "show running(sum(amount)) by month(day)": """
        SELECT month, sum(total) OVER (ORDER BY month)
        FROM (SELECT date_trunc('month', day) AS month, sum(amount) AS total FROM {orders} GROUP BY 1) ORDER BY 1""",
    "show year_growth(sum(amount)) by region where year(day) = 2023": """
        SELECT region, sum(amount) FILTER (year(day) = 2023) / sum(amount) FILTER (year(day) = 2022) - 1
        FROM {orders} WHERE year(day) IN (2022, 2023) GROUP BY 1 ORDER BY 1""",
    "show avg(sum(amount) per customer_id)": """
        SELECT avg(total) FROM (SELECT sum(amount) AS total FROM {orders} GROUP BY customer_id)""",
    "show sum(amount), sum(fee) by country": """
        SELECT * FROM (SELECT country, sum(amount) FROM {orders} JOIN {customers} USING (customer_id) GROUP BY 1)
        JOIN (SELECT country, sum(fee) FROM {customers} GROUP BY 1) USING (country) ORDER BY 1""",
    "list order_id, amount top 10 by amount where region = 'East'": """
        SELECT order_id, amount FROM {orders} WHERE region = 'East' ORDER BY amount DESC, order_id LIMIT 10""",
}


def timed(works: list[Callable[[], object]]) -> list[tuple[float, float]]:
    """The least seconds of each, on the clock and of the processor. They take turns, so that they share any noise."""
    runs: list[list[tuple[float, float]]] = [[] for _ in works]
    for _ in range(TIMES):
        for work, seconds in zip(works, runs, strict=True):
            clock, processor = time.perf_counter(), time.process_time()
            work()
            seconds.append((time.perf_counter() - clock, time.process_time() - processor))
    return [(min(clock for clock, _ in each), min(processor for _, processor in each)) for each in runs]


def opened(folder: Path) -> Workspace:
    path = folder / "queries.stillroom"
    if path.exists():
        return Workspace(path)
    files = {folder / "orders.parquet": ORDERS, folder / "customers.parquet": CUSTOMERS}
    for file, rows in files.items():
        connect(folder).execute(f"COPY ({rows}) TO {text_sql(file)}")
    workspace = Workspace(path, create=True)
    workspace.imports.add(list(files))
    return workspace


def main(folder: Path) -> None:
    workspace = opened(folder)
    runner, versions = workspace.questions.runner(), workspace.questions.versions()
    files = {name: f"read_parquet({text_sql(file)})" for name, file in runner.files.items()}
    print("Each is on the clock, then of the processor; the query and its answer are in times the hand-written SQL.")
    print(f"{'':<64}{'SQL, seconds':>14}{'query':>14}{'answer':>14}{'compiling':>12}")
    for line, by_hand in QUERIES.items():
        query = query_of(resolve(parse(line), runner.catalogue, "orders"))
        peer, *ours, compiling = timed(
            [
                partial(runner.engine.rows, by_hand.format(**files)),
                partial(runner.run, query),
                partial(answer, query, runner, versions),
                partial(runner.compiled, query),
            ]
        )
        ratios = "".join(f"{clock / peer[0]:8.2f}{processor / peer[1]:6.2f}" for clock, processor in ours)
        print(f"{line:<64}{peer[0]:8.2f}{peer[1]:6.2f}{ratios}{compiling[1] * 1000:9.1f} ms", flush=True)
    workspace.close_files()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1] if sys.argv[1:] else name))
