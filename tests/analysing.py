"""Using the Statistics tab as an analyst would."""

import asyncio

from PySide6.QtCore import Qt

from driving import command
from pivoting import double_click, drop_on
from stillroom.statistics.forms import FORMS
from stillroom.ui.explore.fields import Carried


async def settled(tab):
    """The findings of the last change once they show, or None if there are none."""
    async with asyncio.timeout(90):
        await asyncio.sleep(0)
        while tab.analysing.is_working or tab.results.veil.isVisible():
            await asyncio.sleep(0.002)
    return tab.results.findings


def item_of(tab, name):
    (item,) = tab.variables.tree.findItems(name, Qt.MatchFlag.MatchExactly | Qt.MatchFlag.MatchCaseSensitive)
    return item


async def double_click_variable(tab, name):
    tree = tab.variables.tree
    tree.scrollToItem(item := item_of(tab, name))
    double_click(tree, tree.visualItemRect(item).center())
    return await settled(tab)


def drag_variable(tab, name, slot):
    """Gives whether the slot took it."""
    field = next(field for field in tab.variables.tree.fields if field.title == name)
    return drop_on(tab.form.slots[slot].list.viewport(), Carried(field))


async def analysis(window, name, *variables):
    """From the menu, with the variables double-clicked in turn."""
    command(window, FORMS[name].title)
    tab = window.panes.statistics
    await settled(tab)
    for variable in variables:
        await double_click_variable(tab, variable)
    return tab


async def pick(tab, choice, text):
    choice.setCurrentIndex(place := choice.findText(text))
    assert place >= 0, text
    choice.activated.emit(place)
    return await settled(tab)
