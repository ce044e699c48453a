"""Changes in Explore on a million rows, through the window and beside pandas: python benchmarks/exploring.py

Each is timed from the click until its result is painted. Only the result of Undo has been shown before.
"""

import asyncio
import multiprocessing
import time
from functools import partial
from pathlib import Path

from inputs import write_mixed
from windowed import idle, run, timed


async def session(window, folder: Path) -> None:
    from driving import choose, drop, press, table_shown
    from pivoting import chips, click_heading, double_click_field, drag_field, explore_tab, settled

    drop(window, folder / "million.csv")
    await table_shown(window, 1_000_000)
    await idle(window)
    async with timed("Five seconds, while the tabs are built"):
        await asyncio.sleep(5)
    async with timed("Open Explore"):
        explore = await explore_tab(window)

    def from_the_chip(shelf: str, *titles: str) -> None:
        choose(explore, chips(explore, shelf)[0].accessibleName(), *titles)

    def keep_only(condition: str) -> None:
        explore.exploration.change(explore.exploration.view.changed(filters=[condition]))

    changes = {
        "Quantity to Values": partial(double_click_field, explore, "quantity"),
        "Region to Rows": partial(double_click_field, explore, "region"),
        "The day to Columns": partial(drag_field, explore, "day", "columns"),
        "By quarter": partial(from_the_chip, "columns", "Quarter"),
        "A second value, the average price": partial(double_click_field, explore, "price"),
        "A second field on Rows, with subtotals": partial(drag_field, explore, "note", "rows"),
        "Sort by a heading": partial(click_heading, explore.pivot.result.grid, 2),
        "Show as a percent of the column": partial(from_the_chip, "values", "Show As", "Percent of Column"),
        "Show as growth on last year": partial(from_the_chip, "values", "Show As", "Growth on Last Year"),
        "A filter": partial(keep_only, "weight >= 18"),
        "Top 5": partial(choose, explore, "Top", "Top 5"),
        "Undo": explore.undo,
        "Clear": partial(choose, explore, "More", "Clear the Shelves"),
        "Weight to Values": partial(double_click_field, explore, "weight"),
        "Histogram": partial(press, explore, "Histogram"),
        "Lines": partial(press, explore, "Lines"),
        "The day to Rows": partial(double_click_field, explore, "day"),
        "Region to Colour": partial(drag_field, explore, "region", "colour"),
        "Bars": partial(press, explore, "Bars"),
        "Figure": partial(press, explore, "Figure"),
    }
    for name, change in changes.items():
        async with timed(name):
            if asyncio.iscoroutine(started := change()):
                await started
            await settled(explore)
            explore.repaint()
            await asyncio.sleep(0.006)  # A stall is seen only once it has ended.
        await asyncio.sleep(0.2)
    (beside := multiprocessing.get_context("spawn").Process(target=with_pandas, args=[folder])).start()
    await asyncio.to_thread(beside.join)


def with_pandas(folder: Path) -> None:
    """The same pivots of a frame that is already in memory. It gives no subtotals, and paints nothing."""
    import pandas as pd

    rows = pd.read_csv(folder / "million.csv", parse_dates=["day"])
    both = {"quantity": "sum", "price": "mean"}

    def by_quarter(index: list[str], summaries: dict[str, str]) -> None:
        quarters = rows.assign(quarter=rows["day"].dt.to_period("Q"))
        quarters.pivot_table(list(summaries), index, "quarter", summaries, margins=True)

    pivots = {
        "Region to Rows": partial(rows.pivot_table, "quantity", "region", aggfunc="sum", margins=True),
        "By quarter": partial(by_quarter, ["region"], {"quantity": "sum"}),
        "A second value": partial(by_quarter, ["region"], both),
        "A second field on Rows": partial(by_quarter, ["region", "note"], both),
    }
    for name, pivot in pivots.items():
        start = time.perf_counter()
        pivot()
        print(f"{f'pandas: {name}':<44}{time.perf_counter() - start:7.2f} s", flush=True)


def write_inputs(folder: Path) -> None:
    write_mixed(folder / "million.csv", 1_000_000)


if __name__ == "__main__":
    run(write_inputs, session)
