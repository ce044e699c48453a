"""File dialogs that do not block the event loop, and the list of recent projects."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from stillroom.core.paths import user_folder

MOST_RECENT = 6


def _dialog(parent: QWidget, title: str, kinds: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters(kinds)
    return dialog


def choose_files(
    parent: QWidget, title: str, then: Callable[[list[Path]], Any], kind: str = "All files (*)", several: bool = False
) -> None:
    dialog = _dialog(parent, title, [kind])
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile)
    dialog.filesSelected.connect(lambda names: then([Path(name) for name in names]))
    dialog.open()


def choose_folder(parent: QWidget, then: Callable[[str], Any]) -> None:
    dialog = _dialog(parent, "Choose a Folder", [])
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.fileSelected.connect(then)
    dialog.open()


def choose_to_save(
    parent: QWidget, title: str, name: str, suffixes: dict[str, str], then: Callable[[Path], Any]
) -> None:
    kinds = {f"{kind} (*{suffix})": suffix for kind, suffix in suffixes.items()}
    dialog = _dialog(parent, title, list(kinds))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
    dialog.selectFile(name.replace(".", " "))
    dialog.fileSelected.connect(lambda chosen: then(Path(chosen)))
    dialog.open()


@runtime_checkable
class Saver(Protocol):
    """The main window, as a widget that knows no project sees it."""

    def save_file(self, path: Path, content: bytes) -> None: ...

    def show_error(self, text: str) -> None: ...


def saver_of(widget: QWidget) -> Saver:
    """Find the main window, even from inside a dialog, where `window()` would give the dialog."""
    owner = widget.parent()
    while not isinstance(owner, Saver):
        assert owner, "The widget is neither in the main window nor in one of its dialogs."
        owner = owner.parent()
    return owner


def recent_projects() -> list[Path]:
    """The latest first, then every unnamed project, so that none is forgotten."""
    paths = []
    with suppress(OSError, ValueError, TypeError):
        paths = [Path(name) for name in json.loads((user_folder() / "recent.json").read_bytes())]
    return [path for path in dict.fromkeys([*paths, *user_folder("unnamed").glob("*.stillroom")]) if path.is_file()]


def remember_project(path: Path) -> None:
    names = list(dict.fromkeys(map(str, [path.resolve(), *recent_projects()])))[:MOST_RECENT]
    (user_folder() / "recent.json").write_text(json.dumps(names), "utf-8")
