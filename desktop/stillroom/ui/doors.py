"""The parts of the window that are slow to import. They load on a thread, after the first screen has painted.

What lies behind these doors may not import this module.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from stillroom.core.doors import Door

if TYPE_CHECKING:
    from stillroom.ui.panes import Panes
    from stillroom.ui.preferences import SettingsDialog


def _panes() -> type[Panes]:
    from stillroom.ui.panes import Panes

    return Panes


def _settings_dialog() -> type[SettingsDialog]:
    from stillroom.ui.preferences import SettingsDialog

    return SettingsDialog


def _add_models() -> Callable[[Path], list[str]]:
    from stillroom.inference.install import add_from

    return add_from


def _unlock() -> Callable[[Path, str, Path], Path]:
    from stillroom.sharing.locking import unlock

    return unlock


def _recover() -> Callable[[Path, Path], list[str]]:
    from stillroom.project.integrity import recover

    return recover


PANES = Door(_panes)
"""DuckDB, Arrow and all else that an open project shows."""
SETTINGS_DIALOG = Door(_settings_dialog)
ADD_MODELS = Door(_add_models)
UNLOCK = Door(_unlock)
RECOVER = Door(_recover)
