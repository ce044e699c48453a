"""Using the Explore tab as an analyst would."""

import asyncio

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from driving import command
from stillroom.ui.explore.fields import Carried, CarriedData

LEFT = Qt.MouseButton.LeftButton


async def settled(explore):
    """Once the result of the last change shows, and its chart is drawn."""
    picture = explore.pivot.result.picture
    async with asyncio.timeout(60):
        await asyncio.sleep(0)
        while explore.exploration.is_working or (picture.isVisible() and not picture.is_drawn):
            await asyncio.sleep(0.002)
    assert explore.exploration.problem == ""
    return explore.pivot.viewed


async def explore_tab(window):
    command(window, "Explore")
    await settled(window.panes.explore)
    return window.panes.explore


def field_named(explore, title):
    return next(field for field in explore.pivot.fields.tree.fields if field.title == title)


def double_click(view, point):
    QTest.mouseClick(view.viewport(), LEFT, pos=point)
    QTest.mouseDClick(view.viewport(), LEFT, pos=point)


async def double_click_field(explore, title):
    tree = explore.pivot.fields.tree
    (item,) = tree.findItems(title, Qt.MatchFlag.MatchExactly | Qt.MatchFlag.MatchCaseSensitive)
    tree.scrollToItem(item)
    double_click(tree, tree.visualItemRect(item).center())
    return await settled(explore)


def drop_on(widget, carried, x=2000):
    """Gives whether the widget took it."""
    data = CarriedData(carried)
    rest = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    point = QPointF(min(x, widget.width() - 4), widget.height() - 12)
    QApplication.sendEvent(widget, entering := QDragEnterEvent(point, *rest))
    if entering.isAccepted():
        QApplication.sendEvent(widget, QDropEvent(point, *rest))
    return entering.isAccepted()


async def drag_field(explore, title, shelf):
    assert drop_on(explore.pivot.shelves.boxes[shelf], Carried(field_named(explore, title)))
    return await settled(explore)


def chips(explore, shelf):
    return explore.pivot.shelves.boxes[shelf].chips


def click_heading(grid, column):
    header = grid.horizontalHeader()
    point = header.rect().center()
    point.setX(header.sectionViewportPosition(column) + header.sectionSize(column) // 2)
    QTest.mouseClick(header.viewport(), LEFT, pos=point)
