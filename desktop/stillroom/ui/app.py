"""Starting the window, with asyncio on Qt's own event loop."""

import asyncio
import sys
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication, QMessageBox

from stillroom.core.errors import BadInput
from stillroom.ui import doors
from stillroom.ui.commands import MENUS
from stillroom.ui.jobs import describe_error
from stillroom.ui.window import Window


def new_application() -> QApplication:
    app = QApplication(["stillroom"])
    app.setApplicationName("Stillroom")
    app.setQuitOnLastWindowClosed(False)  # The children are ended first.
    # Each call from Qt into Python waits its turn behind a busy thread, and one paint makes hundreds of them.
    sys.setswitchinterval(0.0002)
    return app


def run_window(files: list[Path]) -> int:
    with qasync.QEventLoop(new_application()) as loop:
        asyncio.set_event_loop(loop)
        try:
            window = Window(MENUS)
        except BadInput as error:
            QMessageBox.critical(None, "Stillroom", str(error))
            return 2
        sys.excepthook = lambda _, error, __: window.show_error(describe_error(error))
        window.show()
        loop.run_until_complete(live(window, files))
    return 0


async def live(window: Window, files: list[Path]) -> None:
    if files:
        window.open_files(files)
    await asyncio.sleep(0.1)  # The window paints, and only then do the heavy libraries load.
    await doors.PANES.opened()
    await window.closed.wait()
