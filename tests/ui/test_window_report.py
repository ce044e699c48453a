"""The Report tab, in the real window."""

import asyncio
import threading

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from driving import choose, command, dialog, drop, press, reply_card, say, table_shown, texts, until
from stillroom.core.views import PivotView, ViewValue
from stillroom.tables.steps import Drop, Filter
from stillroom.ui.chat.results import RowsDialog
from stillroom.ui.marking import NotesDialog, PinButton
from stillroom.ui.report.text import TextDialog
from stillroom.ui.widgets import Dialog

Key = Qt.Key
LEFT = Qt.MouseButton.LeftButton
CONTROL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def orders():
    random, count = np.random.default_rng(2), 400
    return pd.DataFrame(
        {
            "order_date": pd.Timestamp("2022-01-01") + pd.to_timedelta(np.linspace(0, 729, count).round(), "D"),
            "region": random.choice(["North", "South", "R&D <b>"], count),
            "product": random.choice(["Lamp", "Desk", "Chair"], count),
            "sales": random.integers(10, 900, count),
        }
    )


def sales(look, *rows):
    return PivotView(table="orders", look=look, rows=list(rows), values=[ViewValue(line="sum(sales)")])


async def shown(tab, count=3):
    await until(lambda: [card.is_shown for card in tab.board.cards.values()] == [True] * count, 30)
    return list(tab.board.cards.values())


async def three_tiles(window, path):
    """A figure, bars and a pivot."""
    drop(window, path)
    await table_shown(window)
    reports = window.panes.session.workspace.reports
    reports.pin_view(PivotView(table="orders", line="show sum(sales)", look="figure"), "Figure")
    reports.pin_view(sales("bar", "product"), "Bars")
    reports.pin_view(sales("table", "region"), "Pivot")
    command(window, "Report")
    return window.panes.report, reports, await shown(window.panes.report)


def figure(card):
    return card.content.headlines[0].figure.text().lstrip("$")


def total(rows):
    return f"{rows.sales.sum():,}"


def titles(tab):
    return [card.name for card in sorted(tab.board.cards.values(), key=lambda card: (card.y(), card.x()))]


def tick(popup, text):
    (item,) = popup.list.findItems(text, Qt.MatchFlag.MatchExactly)
    QTest.mouseClick(popup.list.viewport(), LEFT, pos=popup.list.visualItemRect(item).center())


async def add_slicer(tab, field):
    await until(lambda: tab.bar.choices.fields)
    choose(tab.bar, "Add a slicer", field)
    slicer = tab.bar.slicers["orders", field]
    await until(slicer.popup.list.count)
    return slicer


def test_a_new_table_offers_a_dashboard_which_is_retitled_and_exported(in_window, write, orders, tmp_path):
    async def scenario(window):
        drop(window, write(orders, "orders.csv"))
        await table_shown(window)
        assert not [each for each in window.findChildren(Dialog) if each.isVisible()]
        press(window, "Make a Dashboard")
        tab = window.panes.report
        reports = window.panes.session.workspace.reports
        await until(lambda: tab.isVisible() and not window.jobs.busy)
        cards = await shown(tab, len(reports.tiles()))
        assert [card.content.block.warning for card in cards] == [""] * len(cards)
        assert any(card.content.charts for card in cards) and any(card.content.headlines for card in cards)
        assert max(card.geometry().right() for card in cards) < tab.board.viewport().width()
        assert window.minimumSizeHint().width() <= 1366

        command(window, "Undo")
        await until(lambda: "No tiles yet" in texts(tab))
        press(tab, "Make a Dashboard of “orders”")
        await shown(tab, len(cards))
        tab.title.selectAll()
        QTest.keyClicks(tab.title, "Sales <review>")
        QTest.keyClick(tab.title, Key.Key_Return)
        QTest.keyClicks(tab.title, " not this")
        QTest.keyClick(tab.title, Key.Key_Escape)
        assert tab.title.text() == reports.title() == "Sales <review>"
        tab.export(tmp_path / "review.html")
        await until(lambda: "Saved review.html" in texts(tab))
        assert "Sales &lt;review&gt;" in (tmp_path / "review.html").read_text("utf-8")
        command(window, "Data")
        assert "on one page" not in texts(window)

    in_window(scenario)


def test_slicers_the_period_and_a_click_narrow_the_tiles(in_window, write, orders):
    async def scenario(window):
        tab, reports, (first, bars, _) = await three_tiles(window, write(orders, "orders.csv"))
        picture = bars.content.charts[0].picture
        assert figure(first) == total(orders)
        slicer = await add_slicer(tab, "region")
        tick(slicer.popup, "North")
        QTest.keyClicks(slicer.popup.search, "r&d")
        QTest.keyClick(slicer.popup.search, Key.Key_Return)
        QTest.keyClick(slicer.popup.search, Key.Key_Escape)
        await shown(tab)
        kept = orders[orders.region != "South"]
        assert (figure(first), slicer.accessibleName()) == (total(kept), "Region: North, R&D <b>")
        assert bars.content.charts[0].picture is picture and not slicer.popup.isVisible()

        desk = next(row for row in picture.chart.rows if row[0] == "Desk")
        QTest.mouseClick(picture, LEFT, pos=picture.place_of(desk))
        await until(tab.picked.isVisible)
        await shown(tab)
        assert figure(first) == total(kept[kept["product"] == "Desk"]) and "Desk" in tab.picked.text()
        assert (picture.marked, len(picture.chart.rows)) == (desk, 3)
        QTest.keyClick(picture, Key.Key_Escape)
        await shown(tab)
        assert (figure(first), picture.marked, tab.picked.isVisible()) == (total(kept), None, False)

        choose(tab.bar, "All dates", "One Year", "2022")
        await shown(tab)
        kept = kept[kept.order_date.dt.year == 2022]
        assert (figure(first), tab.bar.period.text()) == (total(kept), "2022")
        QTest.mouseDClick(picture, LEFT, pos=picture.place_of(next(r for r in picture.chart.rows if r[0] == "Desk")))
        rows = await dialog(window, RowsDialog)
        assert rows.table.model().rowCount() == (kept["product"] == "Desk").sum()
        press(rows, "Close")

        slicer.click()
        press(slicer.popup, "Clear")
        assert slicer.text() == "Region: All"
        press(slicer.popup, "Remove Slicer")
        assert (reports.report().slicers, tab.bar.slicers) == ([], {})

    in_window(scenario)


def test_tiles_are_arranged_by_keys_by_dragging_and_by_menu(in_window, write, orders):
    async def scenario(window):
        tab, reports, (first, bars, pivot) = await three_tiles(window, write(orders, "orders.csv"))

        async def in_order(*wanted):
            await until(lambda: titles(tab) == list(wanted), 5)
            assert [tile.title for tile in reports.tiles()] == list(wanted)

        window.activateWindow()
        first.setFocus()
        await until(first.hasFocus)
        QTest.keyClick(first, Key.Key_Right, CONTROL)
        await in_order("Bars", "Figure", "Pivot")
        for _ in range(3):
            QTest.keyClick(first, Key.Key_Left, SHIFT)
        assert first.tile.width == 2
        QTest.keyClick(first, Key.Key_Down)
        assert pivot.hasFocus()

        QTest.mousePress(pivot, LEFT, pos=QPoint(30, 20))
        target = pivot.mapFromGlobal(bars.mapToGlobal(QPoint(10, 60)))
        QTest.mouseMove(pivot, target)
        QTest.mouseRelease(pivot, LEFT, pos=target)
        await in_order("Pivot", "Bars", "Figure")
        edge = QPoint(pivot.width() - 4, 40)
        narrower = edge - QPoint(pivot.width() // 3, 0)
        QTest.mousePress(pivot, LEFT, pos=edge)
        QTest.mouseMove(pivot, narrower)
        QTest.mouseRelease(pivot, LEFT, pos=narrower)
        assert [tile.width for tile in reports.tiles()] == [4, 6, 2]
        await until(lambda: first.y() == pivot.y(), 5)

        choose(pivot, "Menu of Pivot", "Width", "The Whole Page")
        choose(pivot, "Menu of Pivot", "Move", "Later")
        choose(bars, "Menu of Bars", "Show", "Chart and Table")
        await in_order("Bars", "Pivot", "Figure")
        await until(lambda: bars.content.charts and bars.content.grids)
        QTest.keyClick(pivot, Key.Key_Delete)
        assert len(reports.tiles()) == 2 and (bars.hasFocus() or first.hasFocus())
        press(tab, "Undo")
        await shown(tab)
        await in_order("Bars", "Pivot", "Figure")
        command(window, "Redo")
        await in_order("Bars", "Figure")

    in_window(scenario)


def test_text_titles_and_notes_stay_text_and_a_tile_is_edited_in_explore(in_window, write, orders):
    async def scenario(window):
        tab, _, (first, bars, _) = await three_tiles(window, write(orders, "orders.csv"))
        choose(tab, "Add", "Text…")
        writing = await dialog(window, TextDialog)
        writing.text.setPlainText("<h1>Desks</h1> sold well.")
        press(writing, "Save")
        *_, words = await shown(tab, 4)
        assert "<h1>Desks</h1> sold well." in texts(words)

        choose(first, "Menu of Figure", "Retitle…")
        asking = await dialog(window, Dialog)
        asking.findChild(QLineEdit).setText("<i>Takings</i>")
        press(asking, "OK")
        choose(bars, "Menu of Bars", "Notes…")
        notes = await dialog(window, NotesDialog)
        notes.entry.setText("Ask the shop")
        press(notes, "Add")
        press(notes, "Close")
        await until(lambda: "<i>Takings</i>" in texts(first) and "Ask the shop" in texts(bars))

        choose(bars, "Menu of Bars", "Edit in Explore")
        explore = window.panes.explore
        await until(lambda: explore.isVisible() and "Bars" in texts(explore) and not window.jobs.busy)
        explore.exploration.change(explore.exploration.view.changed(rows=["region"]))
        await until(lambda: explore.page.has_a_result)
        press(explore, "Save to the Report")
        await until(tab.isVisible)
        await shown(tab, 4)
        assert {row[0] for row in bars.content.charts[0].picture.chart.rows} == set(orders.region)

    in_window(scenario)


def test_an_answers_pin_follows_its_tile(in_window, write, orders):
    async def scenario(window):
        tab, *_ = await three_tiles(window, write(orders, "orders.csv"))
        say(window, "Total sales by product")
        reply = await reply_card(window, 1)
        press(reply, "Pin to the report")
        *_, answer = await shown(tab, 4)
        assert dict(answer.content.block.grids[0].rows) == orders.groupby("product").sales.sum().to_dict()
        choose(answer, answer.more.accessibleName(), "Remove")
        await until(lambda: not reply.findChild(PinButton).isChecked(), 5)
        press(tab, "Undo")
        await until(reply.findChild(PinButton).isChecked, 5)

    in_window(scenario)


def test_an_old_figure_is_veiled_and_a_late_one_is_dropped(in_window, write, orders, monkeypatch):
    async def scenario(window):
        tab, reports, (first, *_) = await three_tiles(window, write(orders, "orders.csv"))
        slicer = await add_slicer(tab, "region")
        block_of, worked_out, may_end, seen = reports.block_of, threading.Event(), threading.Event(), []

        def slowly(tile):
            block = block_of(tile)
            if block.headline:
                worked_out.set()
                may_end.wait(20)
            return block

        monkeypatch.setattr(reports, "block_of", slowly)
        show_block = first.show_block
        monkeypatch.setattr(first, "show_block", lambda block: (seen.append(block.headline.value), show_block(block)))
        tick(slicer.popup, "North")
        await until(lambda: worked_out.is_set() and first.veil.isVisible())
        slicer.popup.chosen.emit(["South"])
        may_end.set()
        await shown(tab)
        assert seen == [orders[orders.region == "South"].sales.sum()] and not first.veil.isVisible()

    in_window(scenario)


def test_tiles_follow_their_table_unless_they_are_frozen(in_window, write, orders):
    async def scenario(window):
        tab, reports, (first, bars, pivot) = await three_tiles(window, write(orders, "orders.csv"))
        session = window.panes.session
        slicer = await add_slicer(tab, "region")
        slicer.popup.close()
        choose(bars, "Menu of Bars", "Freeze")
        await until(lambda: "Frozen on" in texts(bars))
        frozen = bars.content.block.charts

        command(window, "Data")
        steps = [Filter(condition="sales > 500"), Drop(columns=["region"])]
        await session.change_table("Changing", lambda _: session.workspace.tables.set_steps(session.dataset, steps, ""))
        await table_shown(window, (orders.sales > 500).sum())
        command(window, "Report")
        assert first.veil.isVisible()
        await shown(tab)
        assert figure(first) == total(orders[orders.sales > 500]) and bars.content.block.charts == frozen
        assert "cannot be worked out" in texts(pivot) and not pivot.content.grids
        choose(bars, "Menu of Bars", "Unfreeze")
        await shown(tab)
        assert "Frozen" not in texts(bars) and bars.content.block.charts != frozen
        slicer.click()
        await until(lambda: not slicer.popup.list.count() and "region" in texts(slicer.popup))
        press(slicer.popup, "Remove Slicer")
        assert reports.report().slicers == []

    in_window(scenario)


def test_an_earlier_report_shows_its_model_with_room_for_each_chart(in_window, theirs):
    async def scenario(window):
        window.open_files([theirs])
        await until(lambda: window.is_open)
        command(window, "Report")
        model, answer = await shown(window.panes.report, 2)
        assert len(model.content.charts) > 1 and "Checked." in texts(answer)
        await until(lambda: all(chart.height() > chart.picture.height() > 150 for chart in model.content.charts), 5)

    in_window(scenario)


def test_next_months_file_moves_the_latest_month_on(in_window, write, orders):
    async def scenario(window):
        drop(window, write(orders, "orders.csv"))
        await table_shown(window)
        window.panes.session.workspace.reports.pin_view(sales("figure"))
        command(window, "Report")
        tab = window.panes.report
        await until(lambda: tab.bar.choices.periods)
        choose(tab.bar, "All dates", "Latest month (Dec 2023)")
        (card,) = await shown(tab, 1)
        assert figure(card) == total(orders[orders.order_date >= "2023-12-01"])

        january = orders[:12].assign(order_date=pd.date_range(end="2024-01-31", periods=12), sales=range(12))
        refreshing = window.panes.session.workspace.refreshing
        await asyncio.to_thread(refreshing.replace, write(pd.concat([orders, january]), "later.csv"))
        await until(lambda: tab.bar.period.text() == "Latest month (Jan 2024)" and card.is_shown, 30)
        assert figure(card) == total(january) and "Jan 2023" in texts(card)

    in_window(scenario)
