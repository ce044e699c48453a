"""Dropping next month's file on the window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from driving import command, dialog, drop, press, table_shown, texts, until
from stillroom.tables.steps import Group
from stillroom.ui.data.replacing import DropDialog, RefreshedDialog

MAY = "day,shop,town,till,qty\n2024-05-01,N,Oslo,a,1\n2024-05-20,S,Rome,a,2\n"
JUNE = "day,shop,town,till,qty\n2024-05-20,S,Rome,a,2\n2024-06-01,N,Oslo,a,4\n2024-06-09,W,Cork,b,8\n"


async def offered(window, path, text):
    drop(window, path)
    offer = await dialog(window, DropDialog)
    await until(lambda: text in texts(offer))
    return offer


def test_a_dropped_file_is_appended_undone_and_added(in_window, write):
    async def scenario(window):
        drop(window, write(MAY, "sales.csv"))
        await table_shown(window, 2)
        offer = await offered(window, write(JUNE, "june.csv"), "Rows: 2 before, 4 now.")
        assert offer.choice == "append" and offer.choices["append"].y() < offer.choices["replace"].y()
        assert "already has 1 of the file’s 3 rows" in texts(offer)
        offer.skips.click()
        await until(lambda: "Rows: 2 before, 5 now." in texts(offer))
        offer.skips.click()
        await until(offer.go.isEnabled)
        QTest.keyClick(offer, Qt.Key.Key_Return)
        done = await dialog(window, RefreshedDialog)
        assert "“sales” now has 4 rows." in texts(done)
        press(done, "Close")
        await table_shown(window, 4)
        command(window, "Undo")
        await table_shown(window, 2)

        offer = await offered(window, write(JUNE, "june.csv"), "Rows:")
        offer.choices["add"].click()
        press(offer, "Add as a New Table")
        await table_shown(window, 3)
        assert list(window.panes.session.project.current_versions()) == ["sales", "june"]

    in_window(scenario)


def test_rows_that_may_be_corrections_are_put_to_the_analyst(in_window, write):
    async def scenario(window):
        drop(window, write(MAY, "sales.csv"))
        await table_shown(window, 2)
        offer = await offered(window, write(JUNE.replace("a,2", "a,3"), "june.csv"), "With no identifier")
        assert offer.choice == "append" and not offer.go.isEnabled()
        assert not any(each.isChecked() for each in offer.same_dates.values())
        offer.same_dates["keep"].click()
        await until(lambda: "Rows: 2 before, 5 now." in texts(offer))
        offer.same_dates["replace"].click()
        await until(lambda: "Total of “qty”: 3 before, 16 now." in texts(offer))
        press(offer, "Append")
        press(await dialog(window, RefreshedDialog), "Close")
        await table_shown(window, 4)

    in_window(scenario)


def test_a_table_that_cannot_be_refreshed_is_marked_until_it_can(in_window, write):
    async def scenario(window):
        drop(window, write(MAY, "sales.csv"))
        data = await table_shown(window, 2)
        session = window.panes.session
        sales = session.dataset
        totals = session.workspace.tables.add_step(sales, Group(by=["shop"], of=["qty"]), "totals")
        offer = await offered(window, write("day,shop,town,till\n2024-06-01,N,Oslo,a\n", "june.csv"), "Rows:")
        offer.choices["replace"].click()
        await until(lambda: "Columns gone: “qty”." in texts(offer) and "refreshes “totals”" in texts(offer))
        press(offer, "Replace")
        done = await dialog(window, RefreshedDialog)
        assert "“totals” could not be refreshed" in texts(done)
        press(done, "Close")
        session.show_table(totals.id)
        await until(lambda: "This table is out of date" in texts(data) and "no column named “qty”" in texts(data))
        session.workspace.tables.undo(session.workspace.dataset("sales"))
        await until(data.out_of_date.isHidden)

    in_window(scenario)
