"""The Explore tab, in the real window."""

import asyncio

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit, QPushButton

from driving import choose, command, dialog, drop, press, reply_card, table_shown, texts, until
from pivoting import (
    chips,
    click_heading,
    double_click,
    double_click_field,
    drag_field,
    drop_on,
    explore_tab,
    field_named,
    settled,
)
from stillroom.core.catalogue import Format
from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.grids import repeats_label, row_kind
from stillroom.core.pages import Grid
from stillroom.core.views import PivotView, ViewSort, ViewValue
from stillroom.explore import arranging, filtering
from stillroom.explore.arranging import Place
from stillroom.explore.own_sql import tables_read
from stillroom.tables.steps import Drop, Filter
from stillroom.ui.chat.results import RowsDialog
from stillroom.ui.explore.fields import Carried
from stillroom.ui.explore.grid import GridView
from stillroom.ui.explore.looks import LOOKS
from stillroom.ui.explore.pickers import FilterDialog
from stillroom.ui.widgets import Dialog

ORDERS = pd.DataFrame(
    {
        "Order Date": ["2023-01-05", "2023-05-10", "2024-04-15", "2024-11-20"] * 10,
        "Shop": ["Leeds", "York", "=Hull", "York"] * 10,
        "Box": ["tin", "crate", "crate", "sack"] * 10,
        "Sales": [1000.0, 2000.0, 3000.0625, 4000.5] * 10,
        "Profit": [500.0, -1500.0, 2000.0, 1000.0] * 10,
    }
)
BY_SHOP = {"Leeds": 10_000, "York": 60_005, "=Hull": 30_000.625}


async def with_orders(window, write, *fields):
    drop(window, write(ORDERS, "orders.csv"))
    await table_shown(window)
    explore = await explore_tab(window)
    for field in fields:
        await double_click_field(explore, field)
    return explore


def plain_rows(explore):
    grid = explore.pivot.result.grid
    return [row for number, row in enumerate(grid.grid.rows) if row_kind(grid.grid, number) == "plain"]


async def from_the_menu(explore, name, *titles):
    choose(explore, name, *titles)
    return await settled(explore)


async def from_the_chip(explore, shelf, index, *titles):
    return await from_the_menu(explore, chips(explore, shelf)[index].accessibleName(), *titles)


async def type_and_accept(window, text):
    asking = await dialog(window, Dialog)
    asking.findChild(QLineEdit).setText(text)
    press(asking, "OK")


async def apply(explore, picking):
    before = explore.exploration.view
    press(picking, "Apply")
    await until(lambda: explore.exploration.view != before)
    await settled(explore)


def test_a_pivot_by_pointing(in_window, write):
    async def scenario(window):
        explore = await with_orders(window, write)
        assert "Choose what to see" in texts(explore)
        await double_click_field(explore, "Sales")
        await double_click_field(explore, "Shop")
        assert dict(plain_rows(explore)) == BY_SHOP
        assert window.width() == 1366
        assert all(each.accessibleName() for each in explore.findChildren(QPushButton) if each.isVisible())

        grid = explore.pivot.result.grid
        for first in ("York", "Leeds"):
            click_heading(grid, 1)
            await settled(explore)
            assert (plain_rows(explore)[0][0], grid.headings.sorted_by) == (first, 1)
        press(explore, "Copy")
        await until(lambda: "Hull" in QGuiApplication.clipboard().text())
        assert "'=Hull\t30000.625\n" in QGuiApplication.clipboard().text()

        await from_the_menu(explore, "Top", "Top…")
        await type_and_accept(window, "1")
        await settled(explore)
        assert plain_rows(explore)[0] == ["York", 60_005]
        assert "Leeds" not in str(grid.grid.rows)
        command(window, "Undo")
        await from_the_chip(explore, "values", 0, "Show As", "Percent of Total")
        assert dict(plain_rows(explore))["York"] == pytest.approx(0.6, abs=0.001)
        await from_the_chip(explore, "values", 0, "Show As", "The Figure Itself")
        await from_the_chip(explore, "values", 0, "Average")
        assert dict(plain_rows(explore))["York"] == 3000.25
        choose(explore, chips(explore, "values")[0].accessibleName(), "Title…")
        await type_and_accept(window, "<b>Usual</b>")
        assert (await settled(explore)).grid.headings[-1][1] == "<b>Usual</b>"

        await drag_field(explore, "Order Date", "columns")
        viewed = await from_the_chip(explore, "columns", 0, "Year")
        assert {"2023", "2024"} <= {text for texts in viewed.grid.headings for text in texts}
        click_heading(grid, 1)
        await settled(explore)
        assert plain_rows(explore)[0][:2] == ["York", 2000]
        viewed = await from_the_menu(explore, "Layout", "Totals")
        assert (viewed.grid.total_columns, len(viewed.grid.rows)) == ([], 3)

        await from_the_menu(explore, "Add to Rows", "Box")
        boxes = explore.pivot.shelves.boxes
        drop_on(boxes["rows"], Carried(field_named(explore, "Box"), Place("rows", 1)), x=0)
        assert (await settled(explore)).view.rows == ["Box", "Shop"]
        drop_on(boxes["colour"], Carried(field_named(explore, "Box"), Place("rows", 0)))
        drop_on(explore.pivot.fields.tree.viewport(), Carried(None, Place("columns", 0)))
        view = (await settled(explore)).view
        assert (view.rows, view.columns, view.colour) == (["Shop"], [], "Box")
        measure = next(field for field in explore.pivot.fields.tree.fields if field.kind == "measure")
        assert not drop_on(boxes["rows"], Carried(measure))

        for look, name in LOOKS.items():
            press(explore, name)
            viewed = await settled(explore)
            assert viewed.view.look == look
            assert look == "table" or viewed.chart or viewed.headline or viewed.advice in texts(explore)

    in_window(scenario)


def test_by_keyboard_with_undo_that_follows_the_tab(in_window, write):
    async def scenario(window):
        explore = await with_orders(window, write)
        assert not window.commands["Undo"][0].isEnabled()
        for typed in ("profit", "sho"):
            QTest.keyClicks(explore.search, typed)
            QTest.keyClick(explore.search, Qt.Key.Key_Return)
            await settled(explore)
        assert dict(plain_rows(explore))["York"] == -5000
        QTest.keyClick(chips(explore, "rows")[0], Qt.Key.Key_Delete)
        assert (await settled(explore)).view.rows == []
        command(window, "Undo")
        assert (await settled(explore)).view.rows == ["Shop"]
        command(window, "Data")
        assert not window.commands["Undo"][0].isEnabled()
        command(window, "Explore")
        command(window, "Redo")
        assert (await settled(explore)).view.rows == []

    in_window(scenario)


def test_filters_and_looking_closer(in_window, write):
    async def scenario(window):
        explore = await with_orders(window, write, "Sales", "Shop")
        choose(explore, "Add to Filters", "Box")
        picking = await dialog(window, FilterDialog)
        values = picking.pickers["Values"]
        press(picking, "Apply")
        await until(lambda: "Tick at least one" in texts(picking))
        for typed, label in (("TI", "tin"), ("sa", "sack")):
            values.search.setText(typed)
            await until(lambda label=label: [each.label for each in values.ticks.listed] == [label])
            if label == "tin":
                QTest.mouseClick(values.list.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(150, 10))
            else:
                values.list.setCurrentIndex(values.ticks.index(0))
                QTest.keyClick(values.list, Qt.Key.Key_Space)
        await apply(explore, picking)
        assert dict(plain_rows(explore)) == {"Leeds": 10_000, "York": 40_005}

        choose(explore, chips(explore, "filters")[0].accessibleName(), "Change…")
        picking = await dialog(window, FilterDialog)
        assert set(picking.pickers["Values"].ticks.ticked) == {"tin", "sack"}
        picking.pickers["Values"].way.choose(True)
        await apply(explore, picking)
        assert dict(plain_rows(explore)) == {"=Hull": 30_000.625, "York": 20_000}

        choose(explore, "Add to Filters", "Sales")
        picking = await dialog(window, FilterDialog)
        picking.pickers["Range"].low.setText("2,5")
        press(picking, "Apply")
        await until(lambda: "is not a number" in texts(picking))
        picking.pickers["Range"].low.setText("2,500")
        await apply(explore, picking)
        assert dict(plain_rows(explore)) == {"=Hull": 30_000.625}

        await from_the_menu(explore, "More", "Clear the Shelves")
        await double_click_field(explore, "Sales")
        await double_click_field(explore, "Order Date")
        await from_the_chip(explore, "rows", 0, "Year")
        choose(explore, "Add to Filters", "Order Date")
        picking = await dialog(window, FilterDialog)
        periods = picking.pickers["Periods"]
        periods.search.setText("nov")
        await until(lambda: [each.label for each in periods.ticks.listed] == ["Nov 2023", "Nov 2024"])
        picking.tabs.setCurrentWidget(picking.pickers["Range"])
        picking.pickers["Range"].high.setText("2024-Q2")
        await apply(explore, picking)
        assert dict(plain_rows(explore)) == {2023: 30_000, 2024: 30_000.625}

        grid = explore.pivot.result.grid
        double_click(grid, grid.visualRect(grid.cells.index(0, 1)).center())
        rows = await dialog(window, RowsDialog)
        assert "20 rows" in texts(rows)
        rows.close()
        double_click(grid, grid.visualRect(grid.cells.index(0, 0)).center())
        await until(lambda: "quarter" in str(explore.exploration.view.rows))
        await settled(explore)
        assert [row[-1] for row in plain_rows(explore)][:2] == [10_000, 20_000]

    in_window(scenario)


def test_it_follows_a_table_that_changes_or_goes(in_window, write):
    async def scenario(window):
        explore = await with_orders(window, write, "Sales", "Shop")
        session = window.panes.session
        tables = session.workspace.tables

        async def after(change):
            before = explore.pivot.viewed
            await window.jobs.on_thread(lambda _: change(session.dataset))
            await until(lambda: explore.pivot.viewed not in (None, before))

        await after(lambda orders: tables.add_step(orders, Filter(condition="Sales > 2500")))
        assert dict(plain_rows(explore)) == {"York": 40_005, "=Hull": 30_000.625}
        await after(lambda orders: tables.add_step(orders, Drop(columns=["Shop"])))
        assert (chips(explore, "rows"), "“Shop”" in texts(explore)) == ([], True)
        await after(tables.undo)
        assert len(plain_rows(explore)) == 2

        command(window, "Remove Table…")
        press(await dialog(window, Dialog), "Remove")
        await until(lambda: "No table to explore" in texts(explore))
        assert (explore.can_undo, explore.pivot.result.grid.grid.rows) == (False, [])

    in_window(scenario)


def test_a_field_of_a_linked_table_outlives_a_new_name(in_window, write):
    async def scenario(window):
        shops = pd.DataFrame({"Shop": list(BY_SHOP), "County": ["West", "North", "North"]})
        drop(window, write(shops, "shops.csv"), write(ORDERS, "orders.csv"))
        await table_shown(window, len(ORDERS))
        explore = await explore_tab(window)
        await double_click_field(explore, "Sales")
        await from_the_menu(explore, "Add to Rows", "From shops", "County")
        assert dict(plain_rows(explore)) == {"West": 10_000, "North": 90_005.625}

        session = window.panes.session
        session.show_table(session.project.dataset("shops").id)
        command(window, "Rename Table…")
        await type_and_accept(window, "All stores")
        await until(lambda: session.dataset.name == "All stores" and not window.jobs.busy)
        await explore_tab(window)
        assert explore.exploration.view.rows == ['"All stores".County']
        assert dict(plain_rows(explore)) == {"West": 10_000, "North": 90_005.625}

    in_window(scenario)


def test_an_answer_opens_and_is_pinned_edited_and_saved(in_window, write):
    async def scenario(window):
        drop(window, write(ORDERS, "orders.csv"))
        await table_shown(window)
        session = window.panes.session
        workspace = session.workspace
        await workspace.chats.run_line(session.chat(), "show sum(Sales) by Shop where Box != 'tin'")
        press(await reply_card(window, 1), "Explore")
        explore = window.panes.explore
        await until(lambda: explore.pivot.viewed)
        assert (window.panes.tab, len(chips(explore, "filters"))) == ("Explore", 1)
        press(explore, "Table")
        await settled(explore)
        assert dict(plain_rows(explore)) == {"York": 60_005, "=Hull": 30_000.625}

        press(explore, "Pin to the Report")
        (tile,) = await until(workspace.reports.tiles)
        assert tile.view == explore.exploration.view
        session.edit_wanted.emit(tile.view, "Shops", lambda view: workspace.reports.change(tile, view=view))
        await settled(explore)
        await double_click_field(explore, "Profit")
        press(explore, "Save to the Report")
        assert (window.panes.tab, len(workspace.reports.tiles()[0].view.values)) == ("Report", 2)

        command(window, "Explore")
        press(explore, "Save…")
        await type_and_accept(window, "By shop")
        await until(lambda: session.dataset.name == "By shop")
        assert session.version.rows == 2

        await workspace.chats.run_line(session.chat(), "test correlation: list Sales, Profit from orders by Shop")
        card = await reply_card(window, 2)
        press(card, "Explore")
        await until(lambda: explore.pivot.viewed and explore.pivot.viewed.view.line)
        assert explore.pivot.bar.isVisible()
        assert card.reply.text[:40] in texts(explore)

        given = Outcome(columns=["month", "forecast"], rows=[["2025-01", 12.5]], count=1)
        workspace.chats.record(session.chat(), "Forecast", Reply(status="answered", text="It rises.", outcome=given))
        press(await reply_card(window, 3), "Explore")
        assert (explore.answer.result.grid.grid.rows, "It rises." in texts(explore)) == (given.rows, True)
        await asyncio.sleep(0.05)
        assert window.width() == 1366

    in_window(scenario)


def test_own_sql_is_completed_run_pinned_repeated_and_saved(in_window, write):
    async def scenario(window):
        explore = await with_orders(window, write)
        session = window.panes.session
        command(window, "SQL Editor")
        page = explore.sql
        await until(lambda: "FROM orders" in page.box.toPlainText())

        async def run(sql=""):
            if sql:
                page.box.setPlainText(sql)
            QTest.keyClick(page.box, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
            await until(lambda: not window.jobs.busy)
            return page.outcome

        page.box.clear()
        QTest.keyClicks(page.box, "SELECT year(Ord")
        QTest.keyClick(page.box, Qt.Key.Key_Tab)
        QTest.keyClicks(page.box, ") AS y, sum(Sales) AS s")
        QTest.keyClick(page.box, Qt.Key.Key_Return)
        QTest.keyClicks(page.box, "FROM orders GROUP BY 1 ORDER BY 1;")
        assert page.box.toPlainText().startswith('SELECT year("Order Date") AS y, sum(Sales) AS s\n')
        assert (await run()).rows == [[2023, 30_000], [2024, 70_005.625]]
        assert page.result.grid.cells.text(0, 0) == "2023"

        press(explore, "Pin to the Report")
        await type_and_accept(window, "Years")
        (tile,) = await until(session.project.tiles.all)
        assert session.project.messages[tile.message].read.versions == [session.version.id]
        orders = session.dataset
        await window.jobs.on_thread(
            lambda _: session.workspace.tables.add_step(orders, Filter(condition="Sales < 1500"))
        )
        await until(lambda: session.project.messages[tile.message].reply.outcome.rows == [[2023, 10_000]])
        assert (page.outcome, "Run the query again" in texts(page)) == (None, True)
        block = await window.jobs.on_thread(lambda _: session.workspace.reports.block_of(tile))
        assert (block.title, block.warning, block.grids[0].rows) == ("Years", "", [[2023, 10_000]])

        assert await run("SELECT Sails FROM orders") is None
        assert "Sails" in texts(page)
        assert (await run('SELECT "Order Date", n FROM orders, range(1001) AS t(n)')).count == 10_010
        press(explore, "Copy")
        assert "up to 10,000" in window.error.text()
        press(explore, "Save…")
        await type_and_accept(window, "Many")
        await until(lambda: session.dataset.name == "Many")
        assert (session.version.rows, session.version.columns[0].type) == (10_010, "date")

    in_window(scenario, errors=1)


@pytest.mark.parametrize(
    "sql",
    ["", "DROP TABLE orders", "SELECT 1; SELECT 2", "SELECT * FROM read_csv('a.csv')", "FROM 'a.csv'", "SELECT 'a"],
)
def test_sql_that_is_refused(sql):
    with pytest.raises(BadInput):
        tables_read(sql, ["orders"])


def test_the_tables_that_sql_reads():
    sql = "WITH orders AS (FROM Orders), few AS (FROM orders) SELECT (SELECT count(*) FROM shops) FROM few"
    assert sorted(tables_read(sql, ["orders", "shops", "staff"])) == ["orders", "shops"]


def test_a_sort_stays_with_its_value():
    values = [ViewValue(line="sum(a)"), ViewValue(line="sum(b)")]
    view = PivotView(table="t", rows=["c"], values=values, sort=ViewSort(value=1))
    assert arranging.reordered(view, Place("values", 1), 0).sort.value == 0
    assert arranging.removed(view, Place("values", 0)).sort.value == 0
    assert arranging.removed(view, Place("values", 1)).sort is None


def test_conditions_are_read_back_only_if_nothing_is_lost():
    assert filtering.ticked_in("not (a in ('x', 'y') or a is missing)") == filtering.Ticked("a", ["x", "y", None], True)
    assert [filtering.ticked_in(each) for each in ("a = 1 or b = 2", "a = b", "a > 1")] == [None] * 3
    assert filtering.between_in("a > 1") is None
    with pytest.raises(BadInput, match="after"):
        filtering.between("day", "2024-04", "2024-Q1")


def test_a_grid_merges_headings_and_does_not_repeat_outer_labels(qtbot):
    headings = [["", "", "2023", "2023", "2024", "2024"], ["Shop", "Box", *["Sales", "Profit"] * 2]]
    rows = [["York", "tin", 1, -2.5, 3, 4], ["York", None, 1, 2, None, 4], ["York total", None, 2, -0.5, 3, 8]]
    qtbot.addWidget(view := GridView())
    view.show_grid(Grid(headings, rows, [Format()] * 6, 2, ["plain", "plain", "subtotal"]))
    assert view.headings.merged(0, 3) == range(2, 4)
    assert [repeats_label(view.grid, row, 0) for row in range(3)] == [False, True, False]
    assert [view.cells.text(*cell) for cell in ((1, 1), (2, 1), (1, 4))] == ["missing", "", ""]
    view.setCurrentIndex(view.cells.index(0, 3))
    QTest.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text() == "-2.5\n"
