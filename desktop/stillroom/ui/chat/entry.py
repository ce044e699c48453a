"""The box in which a message is typed, with a line at its foot that says how the message would be read."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from stillroom.core.wording import named
from stillroom.ui.completing import CompletingBox
from stillroom.ui.widgets import tip

if TYPE_CHECKING:
    from stillroom.explore.typing import Preview

LONGEST_PHRASE = 6
"""In words."""
MOST_OFFERED = 20
LINES = 2
ROOM_TO_TYPE = 58


class MessageBox(CompletingBox):
    """It completes whole phrases, such as "Order Date" from "order d"."""

    def __init__(self) -> None:
        super().__init__("Message")
        self.phrases: dict[str, str] = {}
        """By their lower case."""
        self.reading = ReadingLine(self)
        self.setViewportMargins(0, 0, 0, self.reading.height())
        self.setFixedHeight(ROOM_TO_TYPE + self.reading.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        text = self.viewport().geometry()
        margin = int(self.document().documentMargin())
        self.reading.setGeometry(
            text.left() + margin, text.bottom() + 1, text.width() - 2 * margin, self.reading.height()
        )

    def complete_from(self, phrases: list[str]) -> None:
        self.phrases = {phrase.lower(): phrase for phrase in phrases}

    def _starting_with(self, typed: str) -> Iterator[str]:
        typed = typed.lower()
        return (phrase for lower, phrase in self.phrases.items() if lower.startswith(typed))

    def started_name(self, before: str) -> str:
        """The longest run of the last words that starts a phrase."""
        starts = [word.start() for word in re.finditer(r"\w+", before)][-LONGEST_PHRASE:]
        return next((before[start:] for start in starts if any(self._starting_with(before[start:]))), "")

    def prepare_for(self, typed: str) -> None:
        """Qt would lay out every match, and there may be thousands."""
        self.names.setStringList(list(islice(self._starting_with(typed), MOST_OFFERED)))

    def is_completing(self) -> bool:
        popup = self.completer.popup()
        return popup is not None and popup.isVisible()


class ReadingLine(QLabel):
    """Its height is fixed, so that the box does not move while the analyst types."""

    def __init__(self, box: QWidget) -> None:
        super().__init__(box, textFormat=Qt.TextFormat.PlainText, wordWrap=True, alignment=Qt.AlignmentFlag.AlignBottom)
        self.setProperty("role", "small")
        self.setAccessibleName("How the question is read")
        self.ensurePolished()
        self.setFixedHeight(LINES * self.fontMetrics().lineSpacing() + 2)
        self.whole = ""

    def show_preview(self, text: str, preview: "Preview | None") -> None:
        parts = []
        if preview and preview.unplaced:
            parts.append(f"Not placed: {named(text[start:end] for start, end in preview.unplaced)}.")
        if preview and preview.reading:
            parts.append(f"Nearest: {preview.reading}" if preview.unplaced else preview.reading)
        self.whole = " ".join(parts)
        self.setToolTip(tip(self.whole) if self.whole else "")
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        words = self.whole.split(" ")
        self.setText(self.whole)
        while len(words) > 1 and self._height_of(self.text()) > self.height():
            words.pop()
            self.setText(" ".join(words) + "…")

    def _height_of(self, text: str) -> int:
        return self.fontMetrics().boundingRect(0, 0, self.width(), 0, Qt.TextFlag.TextWordWrap, text).height()
