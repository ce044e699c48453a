"""Using the real window as an analyst would."""

import asyncio

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QPushButton

from stillroom.ui.chat.reply import ReplyCard
from stillroom.ui.widgets import Dialog


async def until(condition, seconds=90):
    async with asyncio.timeout(seconds):
        while not (found := condition()):
            await asyncio.sleep(0.02)
    return found


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    rest = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    middle = QPoint(window.width() // 2, window.height() // 2)
    QApplication.sendEvent(window.windowHandle(), QDragEnterEvent(QPointF(middle), *rest))
    QApplication.sendEvent(window.windowHandle(), QDropEvent(QPointF(middle), *rest))


def press(inside, text):
    (found,) = [b for b in inside.findChildren(QPushButton) if b.isVisible() and b.accessibleName() == text]
    assert found.isEnabled(), f"{text} is disabled"
    QTest.mouseClick(found, Qt.MouseButton.LeftButton)


def texts(inside):
    return "\n".join(label.text() for label in inside.findChildren(QLabel) if label.isVisible())


def command(window, title):
    action, _ = window.commands[title]
    assert action.isEnabled(), f"{title} is disabled"
    action.trigger()


async def dialog(window, kind):
    return await until(lambda: next((d for d in window.findChildren(kind) if d.isVisible()), None))


async def confirm(window, verb):
    """Presses the button of the dialog that asks, once the job that opened it has ended."""
    asking = await dialog(window, Dialog)
    await until(lambda: not window.jobs.busy)
    press(asking, verb)


async def table_shown(window, rows=None):
    def ready():
        count = window.panes.data.grid.model.rowCount() if window.is_open else 0
        return count and rows in (None, count) and not window.jobs.busy

    await until(ready)
    return window.panes.data


def say(window, text):
    QTest.keyClicks(window.panes.chat.entry, text)
    QTest.keyClick(window.panes.chat.entry, Qt.Key.Key_Return)


async def reply_card(window, count):
    """The last of so many finished replies, once its chips are there."""

    def cards():
        return [card for card in window.panes.chat.findChildren(ReplyCard) if card.results and card.isVisible()]

    await until(lambda: len(cards()) == count and not window.jobs.busy)
    card = cards()[-1]
    if card.reply.outcome and card.reply.outcome.line:
        await until(lambda: card.editor.chips)
    return card


def choose(inside, name, *titles):
    """Opens a button's menu, and follows the titles through its submenus."""
    buttons = {text: each for each in inside.findChildren(QPushButton) for text in (each.text(), each.accessibleName())}
    assert name in buttons, list(buttons)
    menu = buttons[name].menu()
    for title in titles:
        menu.aboutToShow.emit()
        action = {action.text(): action for action in menu.actions()}[title]
        menu = next((each for each in menu.findChildren(QMenu) if each.menuAction() is action), None)
    action.trigger()


async def next_gate(window):
    """The gate's dialog, or None if the run ends first."""

    def waiting():
        gates = window.panes.runs.dialogs.values()
        return next((gate for gate in gates if gate.isVisible() and gate.answer is None), None)

    await until(lambda: waiting() or not window.jobs.busy)
    return waiting()


async def shut(window):
    window.close()
    await window.closed.wait()
