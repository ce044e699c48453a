"""The language model, in the real window."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit
from test_window import start

from driving import command, dialog, drop, next_gate, press, say, table_shown, texts, until
from helpers import by_skill, call, script
from stillroom.core.chats import Reply
from stillroom.ui.chart import ChartView
from stillroom.ui.chat.reply import ReplyCard, SourceDialog
from stillroom.ui.permission import PermissionDialog
from stillroom.ui.preferences import SettingsDialog
from stillroom.ui.widgets import Dialog


def test_a_reply_with_its_links_steps_and_approvals(in_window, write):
    async def scenario(window):
        drop(window, write("day,amount\n2024-01-01,5\n2024-02-01,70\n", "sales.csv"))
        await table_shown(window)
        chat = window.panes.chat
        script(
            window.panes.session.workspace,
            {"steps": ["Chart the amounts"]},
            call("draw_chart", sql="SELECT day, amount FROM sales", mark="line"),
            "It rose to 70 <img src=x>.",
            "No second try.",
            call("keep_rows", table="sales", condition="amount > 6"),
            "Done.",
        )
        assert not chat.plan.isVisible()
        window.panes.session.settings_changed.emit()
        press(chat, "Plan")
        say(window, "How did it go?")
        await until(lambda: "rose to" in texts(chat) and not window.jobs.busy and chat.findChildren(ChartView))
        await until(lambda: chat.findChild(ChartView).picture.is_drawn)
        card = chat.findChildren(ReplyCard)[-1]
        assert "&lt;img" in card.text.text() and "Chart the amounts" in texts(card)
        press(card, "1 step: draw chart")
        assert "FROM" in card.findChild(QPlainTextEdit).toPlainText()
        card.text.linkActivated.emit("0")
        source = await dialog(window, SourceDialog)
        assert source.table.currentIndex().row() == 1
        press(source, "Close")

        press(chat, "Plan")
        say(window, "Keep the large ones")
        press(await dialog(window, PermissionDialog), "Allow Once")
        await table_shown(window, 1)
        await until(lambda: texts(chat).count("Out of date") == 1)

        command(window, "Rename Chat…")
        naming = await dialog(window, Dialog)
        naming.findChild(QLineEdit).setText("Mine")
        press(naming, "OK")
        command(window, "Delete Chat…")
        await until(lambda: "Delete “Mine”?" in texts(window))
        press(await dialog(window, Dialog), "Delete")
        assert window.panes.session.project.messages.all() == []

    in_window(scenario)


def test_modifying_in_words_and_running_ones_own_cell(in_window, write, customers):
    async def scenario(window):
        drop(window, write(customers))
        await table_shown(window)
        wishes = {"changes": [{"decision": "plan", "value": "Leave out"}], "other": "count the rows"}
        window.panes.session.workspace.chats.use(by_skill(changes=wishes, code={"code": "len(train) + 1000"}))
        say(window, "Predict left")
        gate = await start(window)
        gate.wishes.entry.setText("Leave out plan and count the rows")
        press(gate, "Preview")
        await until(lambda: "plan: Leave out" in texts(gate) and "1240" in texts(gate))
        press(gate, "Modify")
        assert "plan" not in (await next_gate(window)).visit.facts.roles

        page = window.panes.analysis.page
        await until(lambda: page.visit.id == 2 and page.visit.summary)
        card = page.cards[min(page.cards)]
        press(card, "Code")
        await until(lambda: card.findChild(QPlainTextEdit).isVisible())
        card.findChild(QPlainTextEdit).setPlainText("print(len(data) * 7)")
        press(card, "Run")
        await until(lambda: "Your version of “Load the table”\n2100" in texts(page))

    in_window(scenario)


def test_the_status_bar_names_a_server(in_window):
    async def scenario(window):
        assert "Offline" in window.status.reach.text()
        command(window, "Settings…")
        settings = await dialog(window, SettingsDialog)
        settings.fields["server"].focusProxy().setText("not an address")
        press(settings, "Save")
        await until(lambda: "must be like" in texts(settings))
        settings.fields["server"].focusProxy().setText("http://127.0.0.1:9/v1")
        press(settings, "Save")
        await until(lambda: "go to 127.0.0.1:9" in window.status.reach.text())

    in_window(scenario)


def test_a_long_chat_keeps_older_messages_behind_a_button(in_window, write):
    async def scenario(window):
        drop(window, write("a,b\n1,2\n"))
        await table_shown(window)
        session, chat = window.panes.session, window.panes.chat
        for number in range(12):
            session.workspace.chats.record(session.chat(), f"Question {number}.", Reply(status="unsure", text="Hm."))
        await until(lambda: "Question 11." in texts(chat))
        assert "Question 4." in texts(chat) and "Question 3." not in texts(chat)
        press(chat, "Earlier messages")
        await until(lambda: "Question 1." in texts(chat))
        press(chat, "Earlier messages")
        await until(lambda: "Question 0." in texts(chat))
        shown = [chat.page.box.itemAt(n).widget() for n in range(chat.page.box.count())]
        assert [texts(w) for w in shown if w and "Question" in texts(w)] == [f"Question {n}." for n in range(12)]

    in_window(scenario)
