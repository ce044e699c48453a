"""The Data tab and its dialogs."""

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLineEdit

from driving import command, dialog, drop, press, table_shown, texts, until
from stillroom.tables.steps import STEP_TYPES
from stillroom.ui.browser import Browser
from stillroom.ui.data.inspect import ProfileDialog, QualityDialog
from stillroom.ui.data.receipt import ReceiptDialog
from stillroom.ui.data.replacing import DropDialog
from stillroom.ui.data.step_dialog import StepDialog
from stillroom.ui.widgets import Dialog

SALES = "shop,qty,price\nN,2,1.5\nS,,4.25\nn,3,2\nW,9,2\n"


def cell(data, row, column):
    return data.grid.model.data(data.grid.model.index(row, column))


def choose(data, column, title):
    next(action for action in data.column_menu(column).actions() if action.text() == title).trigger()


async def apply(window, rows=None):
    opened = await dialog(window, StepDialog)
    await until(opened.apply.isEnabled)
    press(opened, "Apply")
    await until(lambda: not window.jobs.busy)
    return await table_shown(window, rows)


def test_a_million_rows_scroll_and_sort(in_window, tmp_path):
    pyarrow.csv.write_csv(pa.table({"n": np.arange(1_000_000), "m": np.arange(1_000_000) % 7}), tmp_path / "big.csv")

    async def scenario(window):
        drop(window, tmp_path / "big.csv")
        data = await table_shown(window, 1_000_000)
        data.grid.main.scrollToBottom()
        await until(lambda: cell(data, 999_999, 0) == "999999")
        for _ in range(2):
            QTest.mouseClick(
                data.grid.main.horizontalHeader().viewport(), Qt.MouseButton.LeftButton, pos=QPoint(30, 50)
            )
        await until(lambda: cell(data, 0, 0) == "999999" and cell(data, 500_000, 0) == "499999")

    in_window(scenario)


def test_find_filter_hide_freeze_copy_and_profile(in_window, write):
    async def scenario(window):
        drop(window, write(SALES))
        data = await table_shown(window, 4)
        QTest.keyClicks(data.search, "4.25")
        await table_shown(window, 1)
        data.search.clear()
        choose(data, "qty", "Filter…")
        data.condition.test.choose("is more than")
        QTest.keyClicks(data.condition.operand, "2")
        await table_shown(window, 2)
        choose(data, "price", "Hide")
        choose(data, "shop", "Freeze")
        assert data.grid.fixed.isVisible() and [data.grid.main.isColumnHidden(n) for n in range(3)] == [
            True,
            False,
            True,
        ]
        data.grid.main.selectAll()
        QTest.keyClick(data.grid.main, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
        await until(lambda: QGuiApplication.clipboard().text() == "shop\tqty\nn\t3\nW\t9\n")
        choose(data, "qty", "Profile…")
        profile = await dialog(window, ProfileDialog)
        await until(lambda: "Median\n3" in texts(profile))
        press(profile, "Close")
        command(window, "Paste as a Table")
        await until(lambda: data.dataset.name == "Pasted cells")

    in_window(scenario)


def test_steps_are_previewed_edited_and_undone(in_window, write, tmp_path):
    async def scenario(window):
        drop(window, write(SALES), write("Shop,town\nN,Oslo\nS,Rome\n", "shops.csv"))
        data = await table_shown(window, 4)
        command(window, "Add Computed Column…")
        opened = await dialog(window, StepDialog)
        opened.fields["name"].focusProxy().setText("value")
        opened.fields["formula"].text.setText("qty * prise")
        await until(lambda: "Did you mean “price”" in texts(opened))
        opened.fields["formula"].text.setText("qty * price")
        await apply(window)
        await until(lambda: data.grid.model.columnCount() == 4 and cell(data, 0, 3) == "3")

        press(data, "Steps")
        press(data.steps, "Edit…")
        (await dialog(window, StepDialog)).fields["formula"].text.setText("qty * 10")
        await apply(window)
        await until(lambda: cell(data, 0, 3) == "20")
        command(window, "Undo")
        await until(lambda: cell(data, 0, 3) == "3")

        command(window, "Join Table…")
        opened = await dialog(window, StepDialog)
        await until(lambda: "Without a match: 2 rows here" in texts(opened))
        await apply(window)
        await until(lambda: data.grid.model.columnCount() == 5 and cell(data, 1, 4) == "Rome")

        data.replace_source(write("shop,qty,price\nS,5,2\n", "june.csv"))
        replace = await dialog(window, DropDialog)
        await until(lambda: "Rows: 4 before, 1 now." in texts(replace))
        press(replace, "Replace")
        await table_shown(window, 1)
        data.export(tmp_path / "out.csv")
        await until((tmp_path / "out.csv").exists)
        assert (tmp_path / "out.csv").read_text("utf-8-sig") == "shop,qty,price,value,town\nS,5,2,10,Rome\n"

    in_window(scenario)


@pytest.mark.parametrize("kind", [kind for kind in STEP_TYPES if kind.menu], ids=lambda kind: kind.__name__)
def test_every_step_has_a_dialog_that_says_something(in_window, write, kind):
    async def scenario(window):
        drop(window, write(SALES))
        await table_shown(window)
        command(window, f"{kind.menu}…")
        opened = await dialog(window, StepDialog)
        assert "unexpected" not in await until(opened.outcome.text)

    in_window(scenario)


def test_a_doubt_is_asked_and_the_receipt_changes_the_reading(in_window, write):
    async def scenario(window):
        drop(window, write("day,n\n01/02/2024,1\n03/04/2024,2\nTotal,3\n"))
        data = await table_shown(window, 2)
        press(data, "2024-01-02 (month first)")
        await until(lambda: cell(data, 0, 0) == "2024-01-02" and "which day" not in texts(data))
        press(data, "Receipt")
        receipt = await dialog(window, ReceiptDialog)
        await until(lambda: "4 lines in: 2 rows kept" in texts(receipt))
        receipt.column_reading.type.choose("text")
        await until(lambda: receipt.rows.content.rows[0][0] == "01/02/2024")
        receipt.aside.item(0).setCheckState(Qt.CheckState.Checked)
        await until(lambda: "3 rows kept" in texts(receipt))
        assert data.grid.model.rowCount() == 2
        press(receipt, "Apply")
        await table_shown(window, 3)

    in_window(scenario)


def test_a_quality_fix_is_accepted(in_window, write):
    async def scenario(window):
        drop(window, write("city,n\nNY,1\nNY,2\nny ,3\n"))
        data = await table_shown(window)
        press(data, "Quality")
        quality = await dialog(window, QualityDialog)
        await until(lambda: "several ways" in texts(quality))
        press(quality, "Fix…")
        await apply(window)
        await until(lambda: cell(data, 2, 0) == "NY" and "No gaps" in texts(quality))

    in_window(scenario)


POSTED = "Postal Code,region,paid,amount\n" + "".join(
    f"{10001 + 37 * n},{'East' if n % 3 else 'West'},{'Yes' if n % 2 else 'No'},{n + 0.1}\n" for n in range(30)
)


def test_a_cell_is_corrected_by_keyboard_and_undone(in_window, write):
    async def scenario(window):
        drop(window, write(SALES))
        data = await table_shown(window, 4)
        data.grid.main.setCurrentIndex(data.grid.model.index(1, 2))
        QTest.keyClick(data.grid.main, Qt.Key.Key_F2)
        editor = data.grid.main.findChild(QLineEdit)
        QTest.keyClicks(editor, "0.00007305940455")
        QTest.keyClick(editor, Qt.Key.Key_Return)
        await until(lambda: cell(data, 1, 2) == "0.00007305940455")
        assert "Correct “price” in line 3 from “4.25”" in data.steps.list.item(0).text()
        assert data.grid.main.currentIndex().row() == 1
        data.undo()
        await until(lambda: cell(data, 1, 2) == "4.25")

    in_window(scenario)


def test_a_table_is_renamed_from_the_browser(in_window, write):
    async def scenario(window):
        drop(window, write(SALES))
        data = await table_shown(window, 4)
        browser = window.findChild(Browser)
        await until(browser.currentItem)
        QTest.keyClick(browser, Qt.Key.Key_F2)
        asking = await dialog(window, Dialog)
        asking.findChild(QLineEdit).setText("Shop sales")
        press(asking, "OK")
        await until(lambda: "Shop sales" in texts(data) and browser.currentItem().text(0) == "Shop sales")

    in_window(scenario)


def test_pivot_opens_on_a_result_and_nothing_totals_a_postcode(in_window, write):
    async def scenario(window):
        drop(window, write(POSTED))
        data = await table_shown(window, 30)
        command(window, "Pivot…")
        pivot = await dialog(window, StepDialog)
        await until(pivot.apply.isEnabled)
        offered = pivot.fields["of"].findChild(QComboBox)
        assert [offered.itemText(n) for n in range(offered.count())] == ["amount"]
        assert [row[0] for row in pivot.rows.content.rows] == ["No", "Yes"]
        pivot.fields["how"].findChild(QComboBox).choose("count")
        assert offered.findText("Postal Code") == 0
        pivot.reject()
        choose(data, "Postal Code", "Profile…")
        profile = await dialog(window, ProfileDialog)
        await until(lambda: "Lowest\n10001" in texts(profile))
        assert "Total" not in texts(profile) and "Average" not in texts(profile)
        profile.reject()
        press(data, "Receipt")
        receipt = await dialog(window, ReceiptDialog)
        await until(lambda: receipt.columns.content.rows)
        assert [row[-1] for row in receipt.columns.content.rows] == ["", "", "", "438"]
        assert receipt.rows.content.rows[1][2] == "Yes"

    in_window(scenario)
