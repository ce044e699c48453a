"""The Statistics tab, in the real window."""

import asyncio
import threading

import docx
import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QWidget
from scipy import stats

from analysing import analysis, double_click_variable, drag_variable, item_of, pick, settled
from driving import choose, command, dialog, drop, press, reply_card, say, table_shown, texts, until
from pivoting import LEFT
from stillroom.core.catalogue import Format
from stillroom.core.pages import Grid
from stillroom.statistics.forms import FORMS
from stillroom.studies.statistics import Statistics
from stillroom.tables.steps import Drop, Filter
from stillroom.ui.apa.fitting import Fitting
from stillroom.ui.apa.sheet import ApaSheet
from stillroom.ui.explore.pickers import FilterDialog
from stillroom.ui.report.card import TileCard

Key = Qt.Key
ROWS = 90
RANDOM = np.random.default_rng(4)
MOOD = RANDOM.normal(size=ROWS)
STAFF = pd.DataFrame(
    {
        "shift": ["day", "night"] * 45,
        "site": ["Leeds", "<b>York</b>", "=Hull"] * 30,
        "age": RANDOM.integers(20, 65, ROWS),
        "test score": (50 + 8 * MOOD + np.tile([0, 6], 45)).round(2),
        "keen": (3 + MOOD + RANDOM.normal(size=ROWS)).round(1),
        "glad": (3 + MOOD + RANDOM.normal(size=ROWS)).round(1),
        "tired": (3 - MOOD + RANDOM.normal(size=ROWS)).round(1),
        "wt": RANDOM.uniform(0.5, 2, ROWS).round(3),
    }
)


async def with_staff(window, write, name, *variables):
    drop(window, write(STAFF, "staff.csv"))
    await table_shown(window)
    return await analysis(window, name, *variables)


def has(findings, value):
    cells = [cell for table in findings.tables for row in table.rows for cell in row if isinstance(cell, float)]
    return any(cell == pytest.approx(value, rel=1e-6) for cell in cells)


def welch_p(rows, by="shift"):
    return stats.ttest_ind(*(part for _, part in rows.groupby(by)["test score"]), equal_var=False).pvalue


def held(tab):
    return {name: [entry.title for entry in box.list.entries] for name, box in tab.form.slots.items()}


async def tick(tab, option, text):
    ticks = tab.form.controls[option].list
    (item,) = ticks.findItems(text, Qt.MatchFlag.MatchExactly)
    ticks.setCurrentItem(item)
    QTest.keyClick(ticks, Key.Key_Space)
    return await settled(tab)


def test_a_t_test_by_pointing(in_window, write, tmp_path):
    async def scenario(window):
        tab = await with_staff(window, write, "t-test")
        assert "Put a number in “Outcome” and a category in “Groups”." in texts(tab)
        assert not drag_variable(tab, "site", "outcome")
        await double_click_variable(tab, "shift")
        assert drag_variable(tab, "test score", "outcome")
        findings = await settled(tab)
        assert held(tab) == {"outcome": ["test score"], "by": ["shift"]}
        assert has(findings, welch_p(STAFF))
        assert "90 rows" in texts(tab.results)
        assert all(check.name in texts(tab.results) for check in findings.assumptions)
        assert len(tab.results.charts) == len(findings.charts)

        await double_click_variable(tab, "site")
        await tick(tab, "levels", "<b>York</b>")
        findings = await tick(tab, "levels", "=Hull")
        assert has(findings, welch_p(STAFF[STAFF.site != "Leeds"], "site"))
        press(tab, f"Copy {findings.tables[0].title}")
        copied = QGuiApplication.clipboard().mimeData()
        assert "&lt;b&gt;York" in copied.html()
        assert "'=Hull\t" in copied.text()
        QGuiApplication.clipboard().clear()
        tab.export(out := tmp_path / "results.docx")
        await until(lambda: "Saved results.docx." in texts(tab))
        assert len(docx.Document(out).tables) >= len(findings.tables)

        await double_click_variable(tab, "shift")
        assert tab.analysing.study.options == {}
        command(window, "Undo")
        assert await settled(tab) == findings
        command(window, "Redo")
        await settled(tab)
        entries = tab.form.slots["by"].list
        QTest.mouseClick(entries.viewport(), LEFT, pos=QPoint(entries.width() - 12, 12))
        assert await settled(tab) is None
        assert "Put a category in “Groups”." in texts(tab)

    in_window(scenario)


def test_options_of_a_model(in_window, write):
    async def scenario(window):
        tab = await with_staff(window, write, "regression", "site", "test score", "age")
        assert held(tab) == {"outcome": ["test score"], "columns": ["site", "age"]}
        findings = await pick(tab, tab.form.controls["references"].choices["site"], "Leeds")
        terms = np.column_stack([np.ones(ROWS), STAFF.site == "=Hull", STAFF.site == "<b>York</b>", STAFF.age])
        assert all(has(findings, each) for each in np.linalg.lstsq(terms, STAFF["test score"])[0])

        choose(tab, "Add to Interactions", "site", "× age")
        terms = np.column_stack([terms, terms[:, 1:3] * terms[:, 3:]])
        findings = await settled(tab)
        assert all(has(findings, each) for each in np.linalg.lstsq(terms, STAFF["test score"])[0])
        QTest.mouseClick(tab.form.controls["robust"], LEFT)
        assert (await settled(tab)).tables != findings.tables

        tab.form.remove("site")
        assert has(await settled(tab), stats.linregress(STAFF.age, STAFF["test score"]).slope)
        assert tab.analysing.study.options == {"robust": True}

    in_window(scenario)


def test_items_chosen_together_and_one_reversed(in_window, write):
    async def scenario(window):
        tab = await with_staff(window, write, "reliability")
        await double_click_variable(tab, "site")
        assert "“site” does not suit “Reliability”" in texts(tab)
        for name in ("keen", "glad", "tired"):
            item_of(tab, name).setSelected(True)
        assert drag_variable(tab, "glad", "columns")
        await settled(tab)
        assert held(tab) == {"columns": ["keen", "glad", "tired"]}
        items = STAFF[["keen", "glad", "tired"]] * [1, 1, -1]
        assert has(await tick(tab, "reversed", "tired"), 1.5 * (1 - items.var().sum() / items.sum(axis=1).var()))
        await analysis(window, "correlations")
        assert has(await settled(tab), STAFF.keen.corr(STAFF.glad))

    in_window(scenario)


def test_a_filter_a_weight_and_a_number(in_window, write):
    async def scenario(window):
        tab = await with_staff(window, write, "one-sample", "age")
        number = tab.form.controls["value"].entry
        number.selectAll()
        QTest.keyClicks(number, "40")
        QTest.keyClick(number, Key.Key_Return)
        assert has(await settled(tab), stats.ttest_1samp(STAFF.age, 40).pvalue)
        QTest.keyClicks(number, "x")
        QTest.keyClick(number, Key.Key_Return)
        assert "The results still use 40." in texts(tab.form)

        choose(tab, "Add to Filter", "By a Formula…")
        picking = await dialog(window, FilterDialog)
        picking.pickers["Formula"].bar.box.setPlainText("shift = 'day' or age > 50")
        press(picking, "Apply")
        await until(lambda: tab.analysing.study.where)
        kept = STAFF[(STAFF["shift"] == "day") | (STAFF.age > 50)]
        assert (await settled(tab)).used == len(kept)
        assert has(await pick(tab, tab.form.weight, "wt"), np.average(kept.age, weights=kept.wt))
        tab.form.filters.list.setCurrentRow(0)
        QTest.keyClick(tab.form.filters.list, Key.Key_Delete)
        assert has(await settled(tab), np.average(STAFF.age, weights=STAFF.wt))

    in_window(scenario)


def test_it_follows_the_table(in_window, write):
    async def scenario(window):
        tab = await with_staff(window, write, "t-test", "shift", "test score")
        session = window.panes.session

        async def after(change):
            await session.jobs.on_thread(lambda _: change())
            await until(lambda: tab.analysing.is_working)
            assert tab.results.findings is None
            return await settled(tab)

        tables = session.workspace.tables
        older = await after(lambda: tables.add_step(session.dataset, Filter(condition="age > 30")))
        assert has(older, welch_p(STAFF[STAFF.age > 30]))
        renamed = await after(lambda: session.workspace.rename_table(session.dataset_id, "crew"))
        assert (renamed, tab.analysing.study.table, tab.table.currentText()) == (older, "crew", "crew")
        assert await after(lambda: tables.add_step(session.dataset, Drop(columns=["shift"]))) is None
        assert "This cannot be worked out" in texts(tab.results)
        assert "shift" in tab.analysing.problem

    in_window(scenario)


def test_a_late_result_is_never_shown(in_window, write, monkeypatch):
    async def scenario(window):
        tab = await with_staff(window, write, "descriptives", "age")
        run = Statistics.run
        started, released, ended = threading.Event(), threading.Event(), threading.Event()

        def held_up(statistics, study):
            if "keen" not in study.variables["columns"]:
                return run(statistics, study)
            started.set()
            released.wait(30)
            reply = run(statistics, study)
            ended.set()
            return reply

        monkeypatch.setattr(Statistics, "run", held_up)
        tab.form.put(["keen"])
        await until(started.is_set)
        assert tab.results.veil.isVisible()
        with pytest.raises(AssertionError, match="disabled"):
            press(tab, "Pin to the Report")
        command(window, "Undo")
        await settled(tab)
        released.set()
        await until(ended.is_set)
        await asyncio.sleep(0.05)
        assert has(tab.results.findings, STAFF.age.mean())
        assert not has(tab.results.findings, STAFF.keen.mean())

    in_window(scenario)


def test_to_the_report_and_back(in_window, write):
    async def scenario(window):
        tab = await with_staff(window, write, "t-test", "shift", "test score")
        pinned = tab.analysing.study
        press(tab, "Pin to the Report")
        await until(lambda: "Pinned to the report." in texts(tab))
        await analysis(window, "frequencies", "site")
        command(window, "Report")
        card = await until(lambda: window.panes.report.findChild(TileCard))
        await until(lambda: card.is_current)
        choose(card, card.more.accessibleName(), "Edit in Statistics")
        await until(lambda: window.panes.tab == "Statistics")
        await settled(tab)
        assert tab.analysing.study == pinned
        await double_click_variable(tab, "age")
        press(tab, "Save to the Report")
        await until(lambda: window.panes.tab == "Report")
        (tile,) = window.panes.session.project.tiles.all()
        assert tile.study.variables["outcome"] == ["age"]

    in_window(scenario)


def test_a_chat_answer_opens_in_full(in_window, write):
    async def scenario(window):
        drop(window, write(STAFF, "staff.csv"))
        await table_shown(window)
        say(window, "t-test of test score by shift")
        card = await reply_card(window, 1)
        sheets = card.findChildren(ApaSheet)
        assert any("p" in sheet.cells.grid.headings[-1] for sheet in sheets)
        assert all(sheet.width() < card.width() for sheet in sheets)
        press(card, "Full Results")
        tab = window.panes.statistics
        assert has(await settled(tab), welch_p(STAFF))
        assert held(tab) == {"outcome": ["test score"], "by": ["shift"]}

        chat = window.panes.chat_dock
        assert chat.isHidden()
        command(window, "Data")
        assert chat.isVisible()
        command(window, "Statistics")
        press(tab, "Chat")
        command(window, "Data")
        command(window, "Statistics")
        assert chat.isVisible()
        await until(lambda: all(each.width() < tab.results.width() for b in tab.results.tables for each in b.sheets))
        assert window.width() == 1366

    in_window(scenario)


def test_by_keyboard(in_window, write):
    async def scenario(window):
        tab = await with_staff(window, write, "paired")
        window.activateWindow()
        await until(tab.variables.search.hasFocus)
        for typed in ("kee", "gla"):
            QTest.keyClicks(QApplication.focusWidget(), typed)
            QTest.keyClick(QApplication.focusWidget(), Key.Key_Return)
        findings = await settled(tab)
        assert has(findings, stats.ttest_rel(STAFF.keen, STAFF.glad).statistic)
        names = []
        while len(names) < 40 and tab.isAncestorOf(QApplication.focusWidget()):
            names.append(QApplication.focusWidget().accessibleName())
            QTest.keyClick(QApplication.focusWidget(), Key.Key_Tab)
        wanted = ["Find a variable", "Variables", FORMS["paired"].slots[0].title, "Filter", "Weight"]
        wanted += [table.title for table in findings.tables if table.title in names]
        assert [name for name in names if name in wanted] == wanted
        assert all(names)

        entries = tab.form.slots["columns"].list
        entries.setFocus()
        entries.setCurrentRow(0)
        QTest.keyClick(entries, Key.Key_Down, Qt.KeyboardModifier.ControlModifier)
        assert has(await settled(tab), stats.ttest_rel(STAFF.glad, STAFF.keen).statistic)
        QTest.keyClick(entries, Key.Key_Delete)
        assert held(tab) == {"columns": ["glad"]}

    in_window(scenario)


def test_every_analysis_has_its_place_and_its_form(in_window, write):
    async def scenario(window):
        drop(window, write(STAFF, "staff.csv"))
        await table_shown(window)
        menu = next(each for each in window.menuBar().findChildren(QMenu) if each.title() == "&Statistics")
        listed = {(each.title(), action.text()) for each in menu.findChildren(QMenu) for action in each.actions()}
        assert listed == {(form.family, form.title) for form in FORMS.values()}
        command(window, "Statistics")
        tab = window.panes.statistics
        await settled(tab)
        press(tab.results, FORMS["anova"].title)
        assert tab.analysing.study.analysis == "anova"
        for name, form in FORMS.items():
            await analysis(window, name)
            assert form.about in texts(tab.results)
            assert tab.form.widget().minimumSizeHint().width() <= tab.form.width()
            controls = [each for each in tab.findChildren(QWidget) if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
            assert all(each.accessibleName() for each in controls if each.isVisible() and not isinstance(each, QLabel))

    in_window(scenario)


@pytest.mark.parametrize("room", [260, 400, 2000])
def test_a_wide_table_runs_on_with_every_column_in_sight(room):
    headings = [["", "", "", "", "95% CI", "95% CI", ""], ["Term", "B", "SE", "t", "Lower", "Upper", "p"]]
    grid = Grid(headings, [["A long name of a term", *[1234.56] * 6]], [Format()] * 7, labels=1)
    parts = Fitting(grid, lambda text: 7 * len(text)).parts(room)
    assert [column for part in parts for column in part.columns[1:]] == [1, 2, 3, 4, 5, 6]
    assert all(part.columns[0] == 0 and sum(part.widths) <= room for part in parts)
    assert all((4 in part.columns) == (5 in part.columns) for part in parts)
    assert (len(parts) == 1) == (room == 2000)


def test_ordered_words_are_the_groups_of_a_number_and_the_outcome_of_a_category(in_window, write):
    async def scenario(window):
        drop(window, write(STAFF.assign(grade=["Low", "Medium", "High"] * 30), "staff.csv"))
        await table_shown(window)
        tab = await analysis(window, "anova", "grade", "age")
        assert held(tab) == {"outcome": ["age"], "by": ["grade"], "covariates": []}
        tab.form.remove("age")
        tab.form.remove("grade")
        await analysis(window, "anova", "grade", "shift")
        assert held(tab) == {"outcome": ["grade"], "by": ["shift"], "covariates": []}

    in_window(scenario)
