"""Menus that are built from a table of commands."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu

W = TypeVar("W", bound=QMainWindow)


@dataclass(frozen=True)
class Command(Generic[W]):
    """`run` and `enabled` are given the window whose menu holds the command."""

    title: str
    run: Callable[[W], Any]
    shortcut: str = ""
    enabled: Callable[[W], Any] = lambda window: True
    within: str = ""
    """The title of its submenu."""


Menus = dict[str, list[Command[W] | None]]
"""The commands under each menu's title. None is a separator."""


def add_menus(window: W, menus: Menus[W], run: Callable[[Command[W]], None]) -> dict[str, tuple[QAction, Command[W]]]:
    """Fill the window's menu bar, and return each action and its command by their title."""
    actions = {}
    for title, commands in menus.items():
        menu = window.menuBar().addMenu(title)
        submenus: dict[str, QMenu] = {}
        for command in commands:
            if command is None:
                menu.addSeparator()
                continue
            if command.within and command.within not in submenus:
                submenus[command.within] = menu.addMenu(command.within)
            action = submenus.get(command.within, menu).addAction(command.title, partial(run, command))
            action.setShortcut(command.shortcut)
            actions[command.title.replace("&", "")] = action, command
    return actions
