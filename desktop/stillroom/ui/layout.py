"""The window's size and its panes' widths, kept from one start to the next."""

from PySide6.QtCore import QByteArray, QSettings

from stillroom.core.paths import user_folder


def _file() -> QSettings:
    return QSettings(str(user_folder() / "layout.ini"), QSettings.Format.IniFormat)


def remembered(name: str) -> QByteArray:
    found = _file().value(name)
    return found if isinstance(found, QByteArray) else QByteArray()


def remember(name: str, state: QByteArray) -> None:
    _file().setValue(name, state)
