"""Small building blocks. Users' text reaches the screen through these, always as plain text."""

import asyncio
import html
from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from stillroom.core.runs import Finding
from stillroom.core.wording import shortened
from stillroom.ui.theme import icon

Item = QWidget | QLayout | None
"""In a row or a column, None is a stretch."""
Box = TypeVar("Box", bound=QBoxLayout)


W = TypeVar("W", bound=QWidget)
T = TypeVar("T")


def having(widget: W, **properties: Any) -> W:
    """Qt's constructors take inherited properties too, but their type stubs do not say so."""
    for name, value in properties.items():
        widget.setProperty(name, value)
    return widget


def _filled(box: Box, items: tuple[Item, ...], gap: int, margin: int) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(margin, margin, margin, margin)
    add(box, *items)
    return box


def add(box: QBoxLayout, *items: Item) -> None:
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)


def row(*items: Item, gap: int = 8, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, gap, margin)


def column(*items: Item, gap: int = 8, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, gap, margin)


def clear(box: QLayout) -> None:
    while item := box.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def panel(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    made.setProperty("role", role)
    if wrap:  # One long word must not widen the window.
        made.setMinimumWidth(40)
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy = made.sizePolicy()
        policy.setHeightForWidth(True)
        made.setSizePolicy(policy)
    return made


def picture(name: str, size: int = 16) -> QLabel:
    made = QLabel(alignment=Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
    made.setPixmap(icon(name).pixmap(QSize(size, size), made.devicePixelRatio()))
    return made


def tip(text: str) -> str:
    """The text as HTML for a tooltip, which would otherwise guess whether it is HTML."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def menu_text(text: str, most: int = 40) -> str:
    """A menu would take an ampersand for the mark of a key, and a tab for the start of a shortcut."""
    return shortened(text, most).replace("&", "&&")


def button(
    text: str, action: Callable[[], Any] | None = None, role: str = "", symbol: str = "", hint: str = ""
) -> QPushButton:
    made = QPushButton(text.replace("&", "&&"), autoDefault=False)
    made.setProperty("role", role)
    made.setAccessibleName(text or hint)
    if symbol:
        made.setIcon(icon(symbol))
    if hint:
        made.setToolTip(tip(hint))
    if action:
        made.clicked.connect(lambda: action())
    return made


class Choice(QComboBox):
    def __init__(self, name: str, options: Mapping[Any, str], value: Any = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.offer(options, value)

    def offer(self, options: Mapping[Any, str], value: Any = None) -> None:
        self.blockSignals(True)
        self._values = list(options)
        self.clear()
        self.addItems(list(options.values()))
        self.choose(value)
        self.blockSignals(False)

    def choose(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past a decision must not change it.


class Page(QScrollArea):
    """A column that scrolls."""

    def __init__(self, gap: int = 12, margin: int = 16) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.box = column(gap=gap)
        self.setWidget(panel(column(self.box, None, gap=0, margin=margin)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if content := self.widget():
            content.setMaximumWidth(self.viewport().width())
        super().resizeEvent(event)

    def show_only(self, *items: Item) -> None:
        clear(self.box)
        add(self.box, *items)


class Fold(QWidget):
    """Content that is built when it is first opened."""

    def __init__(self, title: str, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self.toggle = button(title, role="quiet", symbol="right")
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self._open)
        self._box = column(row(self.toggle, None), gap=4)
        self.setLayout(self._box)

    def _open(self, is_open: bool) -> None:
        if self._box.count() == 1:
            self._box.addWidget(self._build())
        if (item := self._box.itemAt(1)) and (content := item.widget()):
            content.setVisible(is_open)
        self.toggle.setIcon(icon("down" if is_open else "right"))


class Dialog(QDialog):
    """Open it with show() or open(). exec() would stop every coroutine."""

    def __init__(self, parent: QWidget, title: str, width: int, height: int = 0) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        room = self.screen().availableSize()
        self.resize(min(width, room.width() - 40), min(height, room.height() - 70))

    async def answered(self, read: Callable[[Self], T]) -> T:
        """Show it, leaving the window usable, and `read` it as it closes. Cancelling closes it."""
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self.finished.connect(lambda _: None if answer.done() else answer.set_result(read(self)))
        self.show()
        try:
            return await answer
        finally:
            if answer.cancelled():
                self.close()

    def lay_out(self, *items: Item, buttons: list[Item]) -> None:
        self.setLayout(column(*items, row(*buttons), gap=12, margin=20))
        for made in buttons:
            if isinstance(made, QPushButton) and made.property("role") == "primary":
                made.setDefault(True)


def notice(text: str, *buttons: QWidget) -> QFrame:
    return panel(row(picture("warning"), label(text), *buttons, margin=10), "notice")


def strip(text: str, *buttons: QPushButton) -> QFrame:
    """A line on what was done, or on what is being edited."""
    line = row(label(text), *buttons, gap=2)
    line.setContentsMargins(12, 3, 4, 3)
    return panel(line, "own")


def confirm(parent: QWidget, title: str, text: str, verb: str, then: Callable[[], Any]) -> None:
    """Ask before doing what cannot be undone. Enter does not confirm it."""
    dialog = Dialog(parent, verb, 520)
    dialog.lay_out(
        label(title, "title"), label(text), buttons=[None, button("Cancel", dialog.reject), button(verb, dialog.accept)]
    )
    dialog.accepted.connect(then)
    dialog.open()


def ask_for_text(
    parent: QWidget, title: str, text: str, then: Callable[[str], Any], secret: bool = False, about: str = ""
) -> None:
    dialog = Dialog(parent, title, 460)
    entry = having(QLineEdit(text), accessibleName=title)
    entry.selectAll()
    entry.setEchoMode(QLineEdit.EchoMode.Password if secret else QLineEdit.EchoMode.Normal)
    dialog.lay_out(
        label(title, "title"),
        *([label(about, "muted")] if about else []),
        entry,
        buttons=[None, button("Cancel", dialog.reject), button("OK", dialog.accept, "primary")],
    )
    dialog.accepted.connect(lambda: then(entry.text()))
    dialog.open()


def finding_rows(findings: list[Finding]) -> list[QLayout]:
    return [row(picture(finding.tone), label(finding.text)) for finding in findings]


def tell(parent: QWidget, title: str, lines: list[str]) -> None:
    dialog = Dialog(parent, title, 620, 360)
    page = Page(gap=8, margin=0)
    page.show_only(*finding_rows([Finding(text=line) for line in lines]))
    dialog.lay_out(label(title, "title"), page, buttons=[None, button("Close", dialog.reject)])
    dialog.open()


def empty_state(symbol: str, title: str, text: str, *buttons: QPushButton) -> QFrame:
    labels = [label(title, "lead"), label(text, "muted")]
    for each in labels:
        each.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return panel(column(None, picture(symbol, 40), *labels, row(None, *buttons, None), None, gap=10, margin=24))
