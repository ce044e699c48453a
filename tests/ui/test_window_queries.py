"""Chips, the formula bar and the Catalogue tab, in the real window."""

import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from driving import choose, command, dialog, drop, press, reply_card, table_shown, texts, until
from pivoting import double_click_field, explore_tab, settled
from stillroom.core.query import Name
from stillroom.ui.analysis.studies import DriversDialog, ForecastDialog, MoversDialog
from stillroom.ui.catalogue.dialogs import LinkDialog, MeasureDialog, ThingDialog, ValuesDialog
from stillroom.ui.outputs import SmallTable
from stillroom.ui.project.routines import LessonsDialog
from stillroom.ui.widgets import Dialog

ORDERS = pd.DataFrame(
    {
        "Order Date": ["2024-01-05", "2024-02-10", "2024-04-15", "2024-05-20"] * 10,
        "Shop": ["Leeds", "York"] * 20,
        "Box": ["tin", "crate", "crate", "sack"] * 10,
        "Sales": [1000.0, 2000.0, 3000.0, 4000.5] * 10,
        "Cost": [500.0, 1500.0, 2000.0, 1000.0] * 10,
    }
)


async def answer_to(window, line, count=1):
    session = window.panes.session
    await session.workspace.chats.run_line(session.chat(), line)
    return await reply_card(window, count)


async def type_into_the_dialog(window, text):
    asking = await dialog(window, Dialog)
    asking.findChild(QLineEdit).setText(text)
    press(asking, "OK")


async def catalogue_tab(window):
    command(window, "Catalogue")
    await until(lambda: window.panes.catalogue.correcting)
    return window.panes.catalogue


def cell_of(sheet, subject, heading):
    row = [cells[0].text for cells in sheet.cells.rows].index(subject)
    return sheet.cells.index(row, sheet.cells.headings.index(heading))


def open_cell(sheet, subject, heading, pick=""):
    """By keyboard."""
    sheet.setCurrentIndex(cell_of(sheet, subject, heading))
    QTest.keyClick(sheet, Qt.Key.Key_Return)
    if pick:
        next(action for action in sheet.menu.actions() if action.text().startswith(pick)).trigger()
        sheet.menu.hide()


async def shows(sheet, subject, heading, text):
    await until(lambda: subject in [cells[0].text for cells in sheet.cells.rows], 20)
    await until(lambda: cell_of(sheet, subject, heading).data() == text, 20)


def test_a_line_is_completed_mended_and_run(in_window, write):
    async def scenario(window):
        drop(window, write(ORDERS, "orders.csv"))
        await table_shown(window)
        bar = (await answer_to(window, "show sum(Sales) by Shop")).editor.bar
        assert bar.line() == "show sum(Sales) by Shop"

        bar.box.setPlainText("show sum(Salse) where Shop != '😀' and Bx = 'tin'")
        QTest.keyClick(bar.box, Qt.Key.Key_Return)
        await until(bar.problem.isVisible)
        assert "Did you mean “Sales”?" in bar.problem.text()
        assert [mark.cursor.selectedText() for mark in bar.box.extraSelections()] == ["Salse"]
        bar.box.setPlainText(bar.line().replace("Salse", "Sales"))
        assert not bar.problem.isVisible()
        QTest.keyClick(bar.box, Qt.Key.Key_Return)
        await until(bar.problem.isVisible)
        assert [mark.cursor.selectedText() for mark in bar.box.extraSelections()] == ["Bx"]
        assert len(window.panes.session.project.messages.ids()) == 2
        QTest.keyClick(bar.box, Qt.Key.Key_Escape)
        assert bar.line() == "show sum(Sales) by Shop"

        bar.box.clear()
        for typed in ("show medi", "Cost) by quart", '"order d'):
            QTest.keyClicks(bar.box, typed)
            QTest.keyClick(bar.box, Qt.Key.Key_Tab)
        QTest.keyClicks(bar.box, ")")
        assert bar.line() == 'show median(Cost) by quarter("Order Date")'
        QTest.keyClick(bar.box, Qt.Key.Key_Return)
        card = await reply_card(window, 2)
        assert [row[1] for row in card.reply.outcome.rows] == [1000, 1500]
        assert bar.line() == "show sum(Sales) by Shop"

    in_window(scenario)


def test_chips_change_a_query_step_by_step(in_window, write):
    async def scenario(window):
        drop(window, write(ORDERS, "orders.csv"))
        await table_shown(window)
        card = await answer_to(window, 'show sum(Cost) by month("Order Date")')
        choose(card, "by month of Order Date", "By Quarter")
        choose(await reply_card(window, 2), "total Cost", "Show As", "Running Total")
        choose(await reply_card(window, 3), "+", "Only", "Shop", "York")
        card = await reply_card(window, 4)
        assert [row[1] for row in card.reply.outcome.rows] == [15000, 25000]
        choose(card, "+", "Only", "Sales", "At Least…")
        await type_into_the_dialog(window, "3000")
        assert (await reply_card(window, 5)).reply.outcome.rows[-1][1] == 10000

    in_window(scenario)


def test_corrections_on_the_tab_reach_the_answers(in_window, write):
    async def scenario(window):
        drop(window, write(ORDERS, "orders.csv"))
        await table_shown(window)
        tab = await catalogue_tab(window)
        columns = tab.sheets["Columns"]
        open_cell(columns, "Cost", "Role", "Level")
        await shows(columns, "Cost", "Summary", "Average")
        assert columns.currentIndex() == cell_of(columns, "Cost", "Role")
        open_cell(columns, "Cost", "Format", "Money")
        await shows(columns, "Cost", "Format", "Money")
        open_cell(columns, "Cost", "Format", "Currency…")
        await type_into_the_dialog(window, "£")
        await shows(columns, "Cost", "Format", "Money £")

        window.panes.session.workspace.catalogues.teach_word("orders", "spend", "Cost")
        await until(lambda: "spend" in cell_of(columns, "Cost", "Other words").data())
        open_cell(columns, "Cost", "Other words")
        await type_into_the_dialog(window, "outlay, <b>bill</b>")
        await shows(columns, "Cost", "Other words", "outlay, <b>bill</b>")

        open_cell(columns, "Box", "Values")
        values = await dialog(window, ValuesDialog)
        press(values, "Move down")
        press(values, "Save")
        await shows(columns, "Box", "Values", "sack < crate < tin")
        choose(tab, "Fiscal year starts", "April")
        await until(lambda: tab.facts.fiscal.value == "April")
        choose(tab, "Reporting date", "Another Day…")
        await type_into_the_dialog(window, "soon")
        await until(lambda: "“soon” is not a date" in texts(tab))
        choose(tab, "Reporting date", "Another Day…")
        await type_into_the_dialog(window, "2024-05-03")
        await until(lambda: tab.facts.reporting.value == "3 May 2024" and not window.jobs.busy)

        card = await answer_to(window, "show Cost by Box")
        press(card, "Table")
        shown = card.findChild(SmallTable).content
        assert [[shown.text(row, 0), shown.text(row, 1)] for row in range(3)] == [
            ["sack", "£1,000"],
            ["crate", "£1,750"],
            ["tin", "£500"],
        ]
        card = await answer_to(window, """show sum(Sales) where "Order Date" in last('month')""", 2)
        assert card.reply.outcome.rows == [[30000]]
        command(window, "Lessons…")
        assert "There are none yet." in texts(await dialog(window, LessonsDialog))

    in_window(scenario)


def test_of_two_quick_corrections_the_later_one_stands(in_window, write):
    async def scenario(window):
        drop(window, write(ORDERS, "orders.csv"))
        await table_shown(window)
        tab = await catalogue_tab(window)
        later_is_made = threading.Event()

        def slow(catalogues):
            later_is_made.wait(0.5)  # It lets the later one overtake it, if that can.
            catalogues.correct_column("orders", "Cost", words=["earlier"])

        def quick(catalogues):
            catalogues.correct_column("orders", "Cost", words=["later"])
            later_is_made.set()

        tab.correcting.make(slow)
        tab.correcting.make(quick)
        await until(lambda: not window.jobs.busy)
        assert window.panes.session.workspace.catalogues.current().table("orders").column("Cost").words == ["later"]

    in_window(scenario)


def test_a_measure_a_thing_and_a_yes_are_added(in_window, write):
    async def scenario(window):
        drop(window, write(ORDERS, "orders.csv"))
        await table_shown(window)
        tab = await catalogue_tab(window)
        open_cell(tab.sheets["Columns"], "Shop", "Role", "Yes or no")
        values = await dialog(window, ValuesDialog)
        values.list.item(1).setCheckState(Qt.CheckState.Checked)
        values.yes_words.setText("northern")
        press(values, "Save")
        await shows(tab.sheets["Columns"], "Shop", "Values", "northern")

        tab.sections.setCurrentIndex(1)
        press(tab, "Add a Measure…")
        adding = await dialog(window, MeasureDialog)
        adding.name.setText("burden")
        adding.formula.box.setPlainText("Cost  /  Sails")
        press(adding, "Save")
        await until(adding.formula.problem.isVisible)
        assert [mark.cursor.selectedText() for mark in adding.formula.box.extraSelections()] == ["Sails"]
        adding.formula.box.setPlainText("Cost / Sales")
        press(adding, "Save")
        measures = tab.sheets["Measures"]
        await shows(measures, "burden", "Formula", "sum(Cost) / sum(Sales)")
        card = await answer_to(window, "show burden where Shop")
        assert card.reply.outcome.rows == [[pytest.approx(2500 / 6000.5)]]
        open_cell(measures, "burden", "Measure", "Remove")
        await until(lambda: not tab.correcting.table.measure("burden"))

        tab.sections.setCurrentIndex(2)
        press(tab, "Add a Thing…")
        thing = await dialog(window, ThingDialog)
        thing.name.setText("package")
        thing.key.choose("Box")
        press(thing, "Save")
        await shows(tab.sheets["Things"], "package", "Told apart by", "Box")
        tab.search.setText("cost")
        assert [cells[0].text for cells in tab.sheets["Columns"].cells.rows] == ["Cost"]

    in_window(scenario)


def test_a_link_is_added_and_removed(in_window, write):
    async def scenario(window):
        sites = pd.DataFrame({"town": ["Leeds", "York", "Hull"], "zone": ["West", "North", "West"]})
        drop(window, write(ORDERS, "orders.csv"), write(sites, "sites.csv"))
        await table_shown(window, 40)
        tab = await catalogue_tab(window)
        tab.sections.setCurrentIndex(3)
        press(tab, "Add a Link…")
        linking = await dialog(window, LinkDialog)
        linking.column.choose("Shop")
        linking.key.choose("zone")
        press(linking, "Save")
        await until(lambda: "repeat in “sites”" in linking.problem.text())
        linking.key.choose("town")
        press(linking, "Save")
        links = tab.sheets["Links"]
        await shows(links, "orders", "By its column", "town")
        await until(lambda: not window.jobs.busy)
        card = await answer_to(window, "show sum(Sales) by zone")
        assert dict(card.reply.outcome.rows) == {"West": 40000, "North": 60005}

        tab.tables.setCurrentText("sites")
        await until(lambda: tab.correcting.table.name == "sites")
        open_cell(links, "orders", "")
        await until(lambda: not tab.correcting.catalogue.links)

    in_window(scenario)


def test_the_study_dialogs_offer_the_catalogues_amounts_dates_and_groups(in_window, write):
    async def scenario(window):
        months = pd.date_range("2022-01-01", periods=30, freq="MS")
        sales = pd.DataFrame({"Sold On": months.repeat(2), "Shop": ["Leeds", "York"] * 30})
        sales["Sales"] = np.where(sales.Shop == "York", 900 - 12 * sales.index, 500 + sales.index % 7)
        drop(window, write(sales, "orders.csv"))
        await table_shown(window)
        command(window, "Who Is Falling or Rising…")
        press(await dialog(window, MoversDialog), "Start")
        assert "York" in (await reply_card(window, 1)).reply.text
        command(window, "Forecast…")
        forecast = await dialog(window, ForecastDialog)
        assert [each.currentText() for each in forecast.chosen.controls] == ["Sales", "Sold On", "(all rows together)"]
        press(forecast, "Start")
        assert (await reply_card(window, 2)).reply.outcome.chart.mark == "band"
        command(window, "Find Drivers…")
        assert (await dialog(window, DriversDialog)).value.value() == Name("Sales", "orders")

    in_window(scenario)


def test_a_weight_is_named_in_the_catalogue_and_switched_off_in_explore(in_window, write):
    async def scenario(window):
        drop(window, write("shop,rating,wt\nLeeds,1,3\nLeeds,5,1\nYork,2,1\nYork,4,1\n", "visits.csv"))
        await table_shown(window)
        tab = await catalogue_tab(window)
        choose(tab, "Weight", "wt")
        await until(lambda: tab.facts.weight.value == "wt" and not window.jobs.busy)
        explore = await explore_tab(window)
        for field in ("rating", "shop"):
            await double_click_field(explore, field)
        assert explore.pivot.viewed.grid.rows[0] == ["Leeds", 2]
        assert "Weighted by “wt”" in texts(explore)
        assert explore.pivot.looks.weighted.isVisible()
        explore.pivot.looks.weighted.click()
        await settled(explore)
        assert explore.pivot.viewed.grid.rows[0] == ["Leeds", 3]

    in_window(scenario)
