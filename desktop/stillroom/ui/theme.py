"""Light and dark themes, and icons."""

from functools import cache
from string import Template

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from stillroom.core.colours import FONTS, colours, font_files
from stillroom.core.paths import bundled

ICON_SIZES = (16, 32, 48, 96)
FADED = 0.35
Role = QPalette.ColorRole
ROLES = {
    "window": [Role.Window],
    "surface": [Role.Base, Role.Button, Role.ToolTipBase],
    "text": [Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText],
    "muted": [Role.PlaceholderText],
    "accent": [Role.Highlight, Role.Link, Role.Accent],
    "on_accent": [Role.HighlightedText],
}


class Theme(QObject):
    changed = Signal()
    name = "light"

    @property
    def colours(self) -> dict[str, str]:
        return colours(self.name)

    def colour(self, name: str) -> QColor:
        return QColor(self.colours[name])

    def apply(self, setting: str) -> None:
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        system = "dark" if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
        self.name = system if setting == "system" else setting
        if not app.styleSheet():
            app.setStyle("Fusion")
            for file in font_files():
                QFontDatabase.addApplicationFont(str(file))
            font = QFont(FONTS)
            font.setPixelSize(13)
            for kind in (None, "QHeaderView", "QAbstractItemView"):
                app.setFont(font, kind)  # type: ignore[arg-type]
        palette = QPalette(self.colour("window"))
        for name, roles in ROLES.items():
            for role in roles:
                palette.setColor(role, self.colour(name))
        app.setPalette(palette)
        sheet = Template(bundled("resources", "themes", "window.qss").read_text("utf-8"))
        icons, fonts = bundled("resources", "icons").as_posix(), ", ".join(f'"{name}"' for name in FONTS)
        app.setStyleSheet(sheet.substitute(self.colours, icons=icons, fonts=fonts))
        self.changed.emit()


theme = Theme()


@cache
def icon(name: str) -> QIcon:
    """With a faded copy for when it is disabled, as Qt's own grey is brighter than the icon in the dark theme."""
    drawing = QIcon(str(bundled("resources", "icons", f"{name}.svg")))
    made = QIcon()
    for size in ICON_SIZES:
        whole = drawing.pixmap(QSize(size, size), 1)
        faded = QPixmap(whole.size())
        faded.fill(Qt.GlobalColor.transparent)
        with QPainter(faded) as painter:
            painter.setOpacity(FADED)
            painter.drawPixmap(0, 0, whole)
        made.addPixmap(whole)
        made.addPixmap(faded, QIcon.Mode.Disabled)
    return made
