"""For `doctor`: open the window and draw it once."""

import os

from PySide6.QtWidgets import QApplication

from stillroom.ui import has_display
from stillroom.ui.commands import MENUS
from stillroom.ui.window import Window

if __name__ == "__main__":
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = QApplication([])
    if Window(MENUS).grab().isNull():
        raise SystemExit("It could not be drawn.")
    print("It draws, but there is no display to show it on." if app.platformName() == "offscreen" else "It opens.")
