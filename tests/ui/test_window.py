"""The main job, in the real window."""

import asyncio
import shutil

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QIcon
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QPlainTextEdit, QTableView

from driving import command, dialog, drop, next_gate, press, say, table_shown, texts, until
from helpers import by_skill
from stillroom.core.runs import STAGES
from stillroom.core.settings import load_settings
from stillroom.ui.analysis.framing import FramingDialog
from stillroom.ui.analysis.gate import GateDialog
from stillroom.ui.chart import ChartView
from stillroom.ui.files import recent_projects
from stillroom.ui.manual import Manual
from stillroom.ui.preferences import SettingsDialog
from stillroom.ui.theme import icon, theme
from stillroom.ui.widgets import Fold


async def start(window):
    framing = await dialog(window, FramingDialog)
    framing.budget.choose(20)
    press(framing, "Start")
    return await next_gate(window)


async def approve_the_rest(window):
    while gate := await next_gate(window):
        if isinstance(gate, GateDialog):
            gate.go_back.setChecked(False)
        press(gate, "Approve" if isinstance(gate, GateDialog) else "Finish with This Model")


def test_drop_approve_modify_reject_and_reopen_a_copy(in_window, write, customers, tmp_path):
    async def build(window):
        drop(window, write(customers))
        await table_shown(window, 300)
        say(window, "Predict left so that we can call them first")
        gate = await start(window)
        assert not gate.isModal() and not gate.modify.isEnabled() and gate.findChildren(ChartView)
        gate.findChild(Fold).toggle.click()
        gate.controls["preprocessing:column:fee"].choose("out")
        assert not gate.wishes.isVisible()
        model = by_skill(text="We learn from 4 columns. It scores 0.977.")
        window.panes.session.workspace.chats.use(model)
        press(gate, "Modify")

        gate = await next_gate(window)
        assert "4 columns" in texts(gate) and "Your choice" in texts(gate)
        press(gate, "Explain in the Chat")
        await until(lambda: "Left out: 1 sentence" in texts(window.panes.chat))
        assert "so that we can call them" in model.requests[-1].messages[0]["content"]
        press(gate, "Approve")

        gate = await next_gate(window)
        press(gate, "Reject")
        press(gate, "Undo and Redo It")
        await approve_the_rest(window)
        project = window.panes.session.project
        assert [v.status for v in project.visits.of(1)] == [
            "modified",
            "approved",
            "rejected",
            *["approved"] * 3,
            "done",
        ]
        assert window.panes.model.isVisible()
        window.save_as(tmp_path / "churn.stillroom")
        await until(lambda: window.windowTitle() == "churn – Stillroom")
        return project.models.all()[0].result.headline

    async def receive(window):
        drop(window, copy)
        await table_shown(window, 300)
        panes = window.panes
        assert "call them first" in texts(panes.chat) and ">4</a> columns." in texts(panes.chat)
        command(window, "Model")
        await until(lambda: headline in texts(panes.model))
        assert "fee" not in panes.model.model.columns
        panes.model.sections.setCurrentIndex(1)
        assert len(panes.model.findChildren(ChartView)) >= 3
        command(window, "Analysis")
        press(panes.analysis, "Explore")
        await use_a_chart(window, panes.analysis.page.cards[min(panes.analysis.page.cards)])
        panes.analysis.tabs.setCurrentIndex(1)
        assert ("Prepare", "train", "DataFrame") in [row[:3] for row in panes.analysis.ledger.content.rows]
        panes.model.score(write(customers[:7].drop(columns="left"), "new.csv"))
        data = await table_shown(window, 7)
        assert (data.dataset.name, data.version.names[2]) == ("new scored", "probability_Yes")

    async def use_a_chart(window, card):
        (view,) = card.findChildren(ChartView)
        await until(lambda: view.picture.is_drawn)
        whole = view.picture.scene.texts
        view.zoom.click()
        QTest.mousePress(view.picture, Qt.MouseButton.LeftButton, pos=QPoint(300, 30))
        QTest.mouseRelease(view.picture, Qt.MouseButton.LeftButton, pos=QPoint(420, 90))
        await until(lambda: view.picture.is_drawn)
        assert view.picture.scene.texts != whole
        press(view, "Copy the chart")
        assert QGuiApplication.clipboard().image().width() == 1400
        view.save(tmp_path / "chart.svg")
        assert "<svg" in (tmp_path / "chart.svg").read_text()
        press(card, "Code")
        assert "column_strength" in card.findChild(QPlainTextEdit).toPlainText()

    headline = in_window(build)
    (tmp_path / "colleague").mkdir()
    copy = shutil.move(tmp_path / "churn.stillroom", tmp_path / "colleague")
    in_window(receive)


def test_closing_at_a_gate_and_resuming_an_unnamed_project(in_window, write, customers):
    async def first(window):
        drop(window, write(customers))
        data = await table_shown(window)
        data.column_menu("left").actions()[0].trigger()
        press(await start(window), "Approve")
        assert (await next_gate(window)).visit.stage == "exploration"

    async def second(window):
        press(window, recent_projects()[0].stem)
        await table_shown(window)
        press(window.panes.analysis, "Resume")
        assert (await next_gate(window)).visit.stage == "exploration"
        await approve_the_rest(window)
        assert [visit.status for visit in window.panes.session.project.visits.of(1)] == ["approved"] * 4 + ["done"]

    in_window(first)
    in_window(second)


def test_a_second_run_is_refused_and_stop_closes_the_gate(in_window):
    async def scenario(window):
        press(window, "Try the Sample Project")
        await table_shown(window, 2400)
        press(window.panes.chat, "Auto")
        say(window, "We lose too many customers")
        framing = await dialog(window, FramingDialog)
        assert (framing.target.value(), framing.problem.value(), framing.goal.text()) == (
            "churned",
            "binary",
            "We lose too many customers",
        )
        framing.target.choose("customer_id")
        assert not framing.start.isEnabled() and "too many different" in texts(framing)
        framing.target.choose("churned")
        await start(window)
        command(window, "Build a Model…")
        await until(lambda: "still predicting" in texts(window))
        press(window, "Stop")
        await until(
            lambda: not window.jobs.busy and not window.panes.runs.dialogs and window.panes.analysis.resume.isVisible()
        )

    in_window(scenario, errors=1)


def test_the_window_closes_at_the_moment_that_a_stage_is_approved(in_window, write, customers):
    async def scenario(window):
        window.open_files([write(customers)])
        await table_shown(window)
        say(window, "Predict left")
        press(await start(window), "Approve")
        window.close()
        await until(window.closed.is_set, 30)

    in_window(scenario)


def test_a_bad_file_is_named_and_the_rest_go_in(in_window, write):
    async def scenario(window):
        drop(window, write(b"", "empty.csv"), write("<b>a</b>,b\n<i>1</i>,2\n", "<u>good.csv"))
        await table_shown(window, 1)
        assert "empty.csv is empty" in texts(window) and "<u>good" in texts(window)

    in_window(scenario, errors=1)


def lightness_of(window):
    return window.grab().toImage().scaled(1, 1, mode=Qt.SmoothTransformation).pixelColor(0, 0).lightness()


def test_themes_settings_manual_and_a_small_screen(in_window, write, customers):
    async def scenario(window):
        drop(window, write(customers))
        await table_shown(window)
        light = lightness_of(window)
        command(window, "Switch Light and Dark")
        assert theme.name == "dark" and lightness_of(window) < light - 100
        command(window, "Settings…")
        settings = await dialog(window, SettingsDialog)
        settings.fields["good_score"].focusProxy().setValue(0.7)
        press(settings, "Save")
        await until(lambda: window.settings.good_score == 0.7)
        assert load_settings().good_score == window.panes.session.workspace.settings.good_score == 0.7
        command(window, "Manual")
        assert "Stillroom" in (await dialog(window, Manual)).text.toPlainText()
        assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700
        controls = [
            c for kind in (QAbstractButton, QComboBox, QLineEdit, QTableView) for c in window.findChildren(kind)
        ]
        ours = [c for c in controls if c.isVisible() and c.focusPolicy() != Qt.FocusPolicy.NoFocus]
        assert ours and [c for c in ours if not c.accessibleName()] == []

    in_window(scenario)


def test_the_layout_is_remembered(in_window, write):
    async def scenario(window):
        drop(window, write("a,b\n1,2\n"))
        await table_shown(window)
        was_shown = window.panes.browser_dock.isVisible()
        command(window, "Show or Hide the Browser")
        return was_shown

    assert [in_window(scenario) for _ in range(3)] == [True, False, True]


def test_the_keyboard_alone_asks_pins_and_builds_a_model(in_window, write, customers):
    async def keys(window, *sequences):
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or window, sequence)
            await asyncio.sleep(0)  # The window gets a turn.

    async def tab_to(window, name, key="Tab"):
        for _ in range(60):
            await keys(window, key)
            if QApplication.focusWidget().accessibleName() == name:
                return
        pytest.fail(f"{key} never reaches {name}.")

    async def scenario(window):
        window.open_files([write(customers)])
        await table_shown(window)
        window.activateWindow()
        QTest.keyClicks(await until(QApplication.focusWidget), "Average fee by plan")
        await keys(window, "Return")
        await until(lambda: "highest average fee" in texts(window) and not window.jobs.busy)
        await tab_to(window, "Pin to the report", "Shift+Tab")
        await keys(window, "Space", "Ctrl+0")
        assert window.panes.session.project.tiles.all()[-1].message and window.panes.browser.hasFocus()
        await tab_to(window, "Rows")
        await keys(window, "Ctrl+B")
        framing = await dialog(window, FramingDialog)
        await until(lambda: QApplication.activeWindow() is framing)
        await tab_to(window, "Time")
        await keys(window, "Up", "Return")
        for stage in STAGES[:2]:
            gate = await next_gate(window)
            assert gate.visit.stage == stage
            window.activateWindow()
            await until(lambda: QApplication.activeWindow() is window)
            await keys(window, "Ctrl+G")
            await until(lambda gate=gate: QApplication.activeWindow() is gate)
            await keys(window, "Ctrl+Return")
            await until(lambda gate=gate: gate.answer)
        assert (await next_gate(window)).visit.stage == STAGES[2]
        assert window.panes.session.run.framing.seconds == 20

    in_window(scenario)


def test_a_disabled_icon_is_fainter(qapp):
    def strongest(mode):
        image = icon("redo").pixmap(16, 16, mode).toImage()
        return max(image.pixelColor(x, y).alpha() for x in range(16) for y in range(16))

    assert 0 < strongest(QIcon.Mode.Disabled) < strongest(QIcon.Mode.Normal) / 2
