"""A layout that wraps its items into lines, and a button whose text wraps."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QLayout, QLayoutItem, QPushButton, QSizePolicy, QWidget

from stillroom.ui.widgets import column, label

GAP = 4


class Flow(QLayout):
    def __init__(self, *widgets: QWidget) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> Any:
        return self._items[index] if index < len(self._items) else None

    def takeAt(self, index: int) -> Any:
        return self._items.pop(index) if index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(60, 20)

    def setGeometry(self, area: QRect) -> None:
        super().setGeometry(area)
        for item, place in zip(self._items, self._places(area.width()), strict=True):
            item.setGeometry(place.translated(area.topLeft()))

    def _places(self, width: int) -> list[QRect]:
        places = list[QRect]()
        x = 0
        y = 0
        for size in (item.sizeHint() for item in self._items):
            if x and x + size.width() > width:
                x = 0
                y = max(place.bottom() for place in places) + GAP
            places.append(QRect(x, y, min(size.width(), width), size.height()))
            x += size.width() + GAP
        return places


class WordyButton(QPushButton):
    def __init__(self, text: str, action: Callable[[], Any], *more: QWidget, role: str = "option") -> None:
        super().__init__(autoDefault=False)
        self.setProperty("role", role)
        self.setAccessibleName(text)
        self._box = column(words := label(text), *more, gap=2, margin=8)
        for part in (words, *more):
            part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(self._box)
        self.setSizePolicy(words.sizePolicy().horizontalPolicy(), QSizePolicy.Policy.Minimum)
        self.clicked.connect(lambda: action())

    def sizeHint(self) -> QSize:
        return QSize(60, 30)

    minimumSizeHint = sizeHint
