"""Questions, documents, reports and sharing, in the real window."""

import shutil
import sys

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QLabel, QLineEdit

import papers
from driving import choose, command, confirm, dialog, drop, press, reply_card, say, table_shown, texts, until
from places import FORMAT_1, TESTS
from stillroom.ui.analysis.framing import FramingDialog
from stillroom.ui.chat.results import RowsDialog
from stillroom.ui.data.replacing import DropDialog
from stillroom.ui.data.step_dialog import StepDialog
from stillroom.ui.marking import NotesDialog
from stillroom.ui.preferences import SettingsDialog
from stillroom.ui.project.routines import JobDialog, JobsDialog, LessonsDialog
from stillroom.ui.project.sharing import BringDialog, ShareDialog
from stillroom.ui.project.upkeep import HistoryDialog
from stillroom.ui.widgets import Dialog


def test_an_answer_is_changed_opened_kept_and_pinned(in_window, write, customers, tmp_path):
    async def scenario(window):
        drop(window, write(customers))
        await table_shown(window)
        chat = window.panes.chat
        await until(lambda: "How many rows for each" in texts(chat))
        QTest.keyClicks(chat.entry, "What is the average ten")
        QTest.keyClick(chat.entry, Qt.Key.Key_Tab)
        assert chat.entry.toPlainText() == "What is the average tenure "
        say(window, "by plan?")
        choose(await reply_card(window, 1), "average tenure", "Total")
        card = await reply_card(window, 2)
        assert dict(card.reply.outcome.rows) == customers.groupby("plan").tenure.sum().to_dict()

        card.results.show_rows_of_mark(next(row for row in card.reply.outcome.chart.rows if row[0] == "max"))
        rows = await dialog(window, RowsDialog)
        assert rows.table.model().rowCount() == (customers.plan == "max").sum()
        press(rows, "Close")
        press(card, "Pin to the report")
        press(card, "Notes")
        notes = await dialog(window, NotesDialog)
        notes.entry.setText("Ask <b>sales</b>")
        press(notes, "Add")
        press(notes, "Close")
        command(window, "Report")
        await until(lambda: "Ask <b>sales</b>" in texts(window.panes.report))
        window.panes.report.export(tmp_path / "r.pdf")
        await until(lambda: "Saved r.pdf" in texts(window.panes.report))
        choose(card, "Copy, save or see the rows", "Save as a Table")
        await table_shown(window, 3)

    in_window(scenario)


def test_a_citation_opens_its_page_with_the_quote_marked(in_window, tmp_path):
    async def scenario(window):
        pages = papers.lines("Welcome to the firm."), papers.lines("The office in Bergen opens at nine o'clock.")
        drop(window, papers.pdf(tmp_path / "guide.pdf", *pages, password="pw"))
        asking = await dialog(window, Dialog)
        asking.findChild(QLineEdit).setText("pw")
        press(asking, "OK")
        await until(lambda: window.panes.document.document and not window.jobs.busy)
        say(window, "When does the Bergen office open?")
        press(await reply_card(window, 1), "guide.pdf, page 2")
        view = window.panes.document
        assert len(await until(lambda: view.boxes)) == 8 and view.number.value() == 2
        view.search.setText("welcome")
        await until(lambda: "guide.pdf, page 1" in texts(view))
        command(window, "Remove Document…")
        await confirm(window, "Remove")
        await until(lambda: "No document yet" in texts(view) and "Bergen" not in texts(window))

    in_window(scenario)


def test_a_colleagues_file(in_window, tmp_path):
    async def scenario(window):
        drop(window, shutil.copy(FORMAT_1, tmp_path / "theirs.stillroom"))
        await table_shown(window)
        session = window.panes.session
        session.project.messages.update(1, text="<img src='http://a.test/x'><script>1</script>")
        session.show_chat(1)
        (planted,) = await until(
            lambda: [w for w in window.findChildren(QLabel) if "a.test" in w.text() and w.isVisible()]
        )
        assert planted.textFormat() == Qt.TextFormat.PlainText

        command(window, "Lessons…")
        press(lessons := await dialog(window, LessonsDialog), "Accept")
        assert session.workspace.lessons.applying("measure")
        press(lessons, "Close")
        command(window, "Jobs…")
        press(jobs := await dialog(window, JobsDialog), "Switch On…")
        job = await dialog(window, JobDialog)
        job.source.setText(str(FORMAT_1.parent))
        job.out.setText(str(tmp_path))
        press(job, "Save and Switch On")
        await until(lambda: "When a new file arrives" in texts(jobs))
        press(jobs, "Close")
        command(window, "History…")
        history = await dialog(window, HistoryDialog)
        assert "analyst" in [who for _, who, _ in history.table.content.rows]
        press(history, "Close")

        command(window, "Share a Copy…")
        sharing = await dialog(window, ShareDialog)
        sharing.parts["rows"].setChecked(False)
        assert not sharing.save.isEnabled()
        await until(lambda: "the names, types and rounded ranges" in texts(sharing) and sharing.save.isEnabled())
        assert "Stays behind" in texts(sharing) and "The analysis of “late”. It was built by an" in texts(sharing)
        sharing.write(tmp_path / "copy.stillroom")
        await until(lambda: (tmp_path / "copy.stillroom").exists() and not window.jobs.busy)

        (bringing := BringDialog(session, window, FORMAT_1)).open()
        bringing.list.item(0).setCheckState(Qt.CheckState.Checked)
        press(bringing, "Bring In")
        await until(lambda: len(session.project.datasets.ids()) == 2 and not window.jobs.busy)
        command(window, "Remove Table…")
        await confirm(window, "Remove")
        await until(lambda: not session.project.models.ids() and not window.jobs.busy)
        drop(window, tmp_path / "copy.stillroom")
        await until(lambda: window.windowTitle().startswith("copy") and not window.jobs.busy)
        assert window.panes.session.version.names == ["id", "zone", "amount", "late"]

    in_window(scenario)


def test_a_step_from_the_chat_and_an_offer_of_past_work(in_window, write, tmp_path):
    async def scenario(window):
        drop(window, shutil.copy(FORMAT_1, tmp_path / "p.stillroom"))
        await table_shown(window)
        drop(
            window,
            write("id,zone,amount,late\n" + "".join(f"{n},N,{n},{'yes' if n % 2 else 'no'}\n" for n in range(40))),
        )
        offer = await dialog(window, DropDialog)
        offer.choices["add"].click()
        press(offer, "Add as a New Table")
        data = await table_shown(window, 40)
        await until(lambda: "This is like earlier work: “Predict late from orders”" in texts(data))
        press(data, "Reuse…")
        press(await dialog(window, FramingDialog), "Cancel")
        command(window, "New Chat")
        say(window, "Keep rows where amount > 29")
        press(await reply_card(window, 1), "Keep Rows…")
        step = await dialog(window, StepDialog)
        await until(step.apply.isEnabled)
        press(step, "Apply")
        await table_shown(window, 10)

    in_window(scenario)


def test_a_tool_server_is_added_tested_and_rated(in_window):
    async def scenario(window):
        command(window, "Settings…")
        settings = await dialog(window, SettingsDialog)
        settings.tabs.setCurrentWidget(servers := settings.tool_servers)
        servers.name.setText("sums")
        servers.address.setText(f'"{sys.executable}" "{TESTS / "tool_server.py"}"')
        press(servers, "Add")
        await until(lambda: "sums: " in texts(servers))
        press(servers, "Test")
        await until(lambda: "answers, with 2 tools" in texts(servers))
        servers.findChildren(QCheckBox)[-1].setChecked(True)
        press(settings, "Save")
        assert (await until(lambda: window.settings.tool_servers))[0].safe == ["sums_triple"]

    in_window(scenario)
