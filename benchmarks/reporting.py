"""A slicer over twelve tiles on a million rows, beside the same results in pandas: python benchmarks/reporting.py"""

import asyncio
import time
from pathlib import Path

from inputs import write_mixed
from windowed import idle, run, timed

ROWS = 1_000_000
REGIONS = ["North", "South", "East", "West"]


def views() -> list:
    from stillroom.core.views import PivotView, ViewSort, ViewValue

    def view(look: str, *values: str, **shelves) -> PivotView:
        return PivotView(table="orders", look=look, values=[ViewValue(line=line) for line in values], **shelves)

    largest_first = ViewSort(value=0, descending=True)
    return [
        view("figure", "sum(price)"),
        view("figure", "count()"),
        view("figure", "avg(weight)"),
        view("figure", "distinct(customer)"),
        view("line", "sum(price)", rows=["month(day)"]),
        view("bar", "sum(price)", rows=["returned"]),
        view("bar", "sum(price)", rows=["customer"], top=10, sort=largest_first),
        view("bar", "sum(quantity)", rows=["note"], top=10, sort=largest_first),
        view("area", "count()", rows=["quarter(day)"], colour="returned", stacked=True),
        view("histogram", "weight"),
        view("table", "sum(price)", rows=["year(day)"], columns=["returned"]),
        view("table", "sum(quantity)", "avg(price)", rows=["region", "returned"]),
    ]


def in_pandas(orders, region: str) -> list:
    """The numbers alone, with no subtotal and no drawing. A figure is of the year to date, and of a year before."""
    import numpy as np
    import pandas as pd

    rows = orders[orders.region == region]
    days = rows.day.dt
    first, last = pd.Timestamp(orders.day.max().year, 1, 1), orders.day.max()
    back = pd.DateOffset(years=1)
    years = rows[rows.day >= first], rows[rows.day.between(first - back, last - back)]
    return [
        [year.price.sum() for year in years],
        [len(year) for year in years],
        [year.weight.mean() for year in years],
        [year.customer.nunique() for year in years],
        rows.groupby(days.to_period("M")).price.sum(),
        rows.groupby("returned").price.sum(),
        rows.groupby("customer").price.sum().nlargest(10),
        rows.groupby("note").quantity.sum().nlargest(10),
        rows.groupby([days.to_period("Q"), "returned"]).size(),
        np.histogram(rows.weight.dropna(), 30),
        rows.assign(year=days.year).pivot_table("price", "year", "returned", "sum", margins=True),
        rows.groupby(["region", "returned"]).agg({"quantity": "sum", "price": "mean"}),
    ]


async def painted(board, count: int) -> None:
    """Until every tile is current and drawn, those below the fold too, and the page has been painted with them."""
    await asyncio.sleep(0.002)
    while len(board.cards) < count or not all(card.is_shown for card in board.cards.values()):
        await asyncio.sleep(0.005)
    board.viewport().repaint()


async def session(window, folder: Path) -> None:
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    from driving import choose, command, drop, table_shown, until

    window.resize(1366, 768)
    drop(window, folder / "orders.csv")
    await table_shown(window, ROWS)
    await asyncio.sleep(5)  # The other tabs are built meanwhile.
    reports = window.panes.session.workspace.reports
    count = len([reports.pin_view(view) for view in views()])
    reports.add_slicer("orders", "region")
    tab = window.panes.report
    async with timed("Open a report of twelve tiles"):
        command(window, "Report")
        await painted(tab.board, count)
    cards = list(tab.board.cards.values())
    assert [card.content.block.warning for card in cards] == [""] * count

    (slicer,) = tab.bar.slicers.values()
    slicer.click()
    await until(slicer.popup.list.count)
    await idle(window)
    totals = {}
    for region in REGIONS:
        async with timed(f"Slice twelve tiles to {region}"):
            slicer.popup.chosen.emit([region])
            await painted(tab.board, count)
        totals[region] = cards[0].content.block.headline.value
    async with timed("Back to an earlier choice"):
        slicer.popup.chosen.emit(REGIONS[:1])
        await painted(tab.board, count)
    async with timed("Slice them to four regions of five"):
        slicer.popup.chosen.emit(REGIONS)
        await painted(tab.board, count)
    slicer.popup.close()

    picture = cards[5].content.charts[0].picture
    async with timed("Click a bar, which filters eleven tiles"):
        QTest.mouseClick(picture, Qt.MouseButton.LeftButton, pos=picture.place_of(picture.chart.rows[0]))
        while not tab.picked.isVisible():
            await asyncio.sleep(0.005)
        await painted(tab.board, count)
    async with timed("Set the period to one year"):
        choose(tab.bar, "All dates", "One Year", "2023")
        await painted(tab.board, count)
    async with timed("Move a tile"):
        cards[4].setFocus()
        QTest.keyClick(cards[4], Qt.Key.Key_Right, Qt.KeyboardModifier.ControlModifier)
        await painted(tab.board, count)
    compare_with_pandas(folder / "orders.csv", totals)


def compare_with_pandas(path: Path, totals: dict[str, float]) -> None:
    import pandas as pd

    orders = pd.read_csv(path, parse_dates=["day"])
    for region in REGIONS:
        start = time.perf_counter()
        (total, _), *_ = in_pandas(orders, region)
        print(f"{f'pandas, from memory, {region}':<44}{time.perf_counter() - start:7.2f} s")
        assert abs(total - totals[region]) < 0.01


def write_inputs(folder: Path) -> None:
    write_mixed(folder / "orders.csv", ROWS)


if __name__ == "__main__":
    run(write_inputs, session)
