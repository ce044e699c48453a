"""Typing a question, and settling a doubt about it, in the real window."""

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from driving import drop, press, reply_card, say, table_shown, until
from stillroom.ui.chat.reply import MarkedQuestion

ORDERS = pd.DataFrame(
    {
        "Shop": ["North Leeds", "York"] * 20,
        "Net Sales": [10.5, 20.0, 30.0, 40.0] * 10,
        "Packing Cost": [1.5, 2.0, 3.0, 4.0] * 10,
    }
)


def marked_in(entry):
    return [mark.cursor.selectedText() for mark in entry.extraSelections()]


def test_a_question_is_read_and_completed_as_it_is_typed(in_window, write):
    async def scenario(window):
        drop(window, write(ORDERS, "orders.csv"))
        await table_shown(window)
        chat = window.panes.chat
        await until(lambda: chat.entry.phrases)
        for typed in ("total packing c", "in north l"):
            QTest.keyClicks(chat.entry, typed)
            QTest.keyClick(chat.entry, Qt.Key.Key_Tab)
        assert chat.entry.toPlainText() == "total Packing Cost in North Leeds "
        await until(lambda: "North Leeds" in chat.entry.reading.whole)
        assert chat.entry.reading.whole.startswith("The total Packing Cost") and marked_in(chat.entry) == []
        QTest.keyClicks(chat.entry, "zorb")
        await until(lambda: marked_in(chat.entry) == ["zorb"])
        assert chat.entry.reading.text().startswith("Not placed: “zorb”.")
        chat.entry.clear()
        assert (chat.entry.reading.text(), window.panes.session.project.messages.all()) == ("", [])

    in_window(scenario)


def test_a_choice_answers_the_question_and_is_remembered(in_window, write):
    async def scenario(window):
        drop(window, write(ORDERS, "orders.csv"))
        await table_shown(window)
        say(window, "top shops by zorb")
        doubt = await reply_card(window, 1)
        assert ">zorb</u>" in doubt.findChild(MarkedQuestion).text()
        press(doubt, "Packing Cost")
        assert (await reply_card(window, 2)).reply.outcome.rows == [["York", 60], ["North Leeds", 45]]
        say(window, "what is the total zorb?")
        assert (await reply_card(window, 3)).reply.outcome.rows == [[105]]

    in_window(scenario)
