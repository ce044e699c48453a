"""Using the real window as an analyst would."""

import asyncio

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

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
