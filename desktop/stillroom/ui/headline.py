"""One large figure, with what it is set against."""

from PySide6.QtGui import QFont, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QWidget

from stillroom.core.formatting import written
from stillroom.core.pages import Headline
from stillroom.ui.roles import set_role
from stillroom.ui.widgets import column, label

SMALLEST = 12


class HeadlineView(QWidget):
    """A figure that is too wide gets smaller type, as a number must never be cut."""

    def __init__(self, size: int = 26) -> None:
        super().__init__()
        self._size = size
        self.figure = label()
        self.period = label(role="small")
        self.comparison = label()
        self.figure.setMinimumHeight(QFontMetrics(self._font(size)).height())
        self.setLayout(column(self.figure, self.period, self.comparison, gap=2))

    def show_headline(self, headline: Headline) -> None:
        self.figure.setText("No figure" if headline.value is None else written(headline.value, headline.format))
        for line, text in ((self.period, headline.label), (self.comparison, headline.comparison)):
            line.setText(text)
            line.setVisible(bool(text))
        if not headline.change:
            set_role(self.comparison, "small")
        else:
            set_role(self.comparison, "gain" if headline.change > 0 else "loss")
        set_role(self.figure, "loss" if isinstance(headline.value, int | float) and headline.value < 0 else "")
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _font(self, size: int) -> QFont:
        font = QFont(self.font())
        font.setPixelSize(size)
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def _fit(self) -> None:
        size = self._size
        while size > SMALLEST and QFontMetrics(self._font(size)).horizontalAdvance(self.figure.text()) >= self.width():
            size -= 1
        sheet = f"font-size: {size}px; font-weight: 600;"
        if self.figure.styleSheet() != sheet:
            self.figure.setStyleSheet(sheet)
