"""The formula bar, in which a line of the query notation is read and edited."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from stillroom.core.catalogue import Catalogue
from stillroom.queries.functions import FUNCTIONS, SUMMARIES, WINDOWS
from stillroom.queries.parsing import RESERVED, TOKEN, WrongLine
from stillroom.queries.printing import name_text
from stillroom.ui.completing import CompletingBox, qt_length
from stillroom.ui.outputs import code_font
from stillroom.ui.widgets import column, label, tip

MOST_LINES = 8
PADDING = 14
CLOSED_QUOTES = re.compile(r"""'[^']*'|"[^"]*"|(?P<open>['"].*)""", re.DOTALL)
NOT_CALLED = {*RESERVED, "during", "only", "missing", "present"} - {"distinct"}
CALLS = [f"{name}(" for name in (*SUMMARIES, *WINDOWS, *FUNCTIONS) if name.isidentifier() and name not in NOT_CALLED]


class LineBox(CompletingBox):
    """It is as tall as its text."""

    fewest_letters = 2

    def __init__(self, line: str) -> None:
        super().__init__("Formula")
        self._line = line
        self.setProperty("role", "formula")
        self.setFont(code_font())
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setPlainText(line)
        self.document().setDocumentMargin(2)
        self.textChanged.connect(self._fit)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        document = self.document()
        blocks = map(document.findBlockByNumber, range(min(document.blockCount(), MOST_LINES)))
        height = sum(self.blockBoundingRect(block).height() for block in blocks)
        self.setFixedHeight(int(min(height, MOST_LINES * self.fontMetrics().lineSpacing())) + PADDING)

    def started_name(self, before: str) -> str:
        """A name in double quotes may have spaces. A value in single quotes is not completed."""
        for found in CLOSED_QUOTES.finditer(before):
            if unclosed := found["open"]:
                return unclosed if unclosed.startswith('"') else ""
        word = super().started_name(before)
        return "" if word.lower() in RESERVED else word

    def written(self, name: str) -> str:
        return name if name in CALLS else name_text(name)

    def restore(self) -> None:
        self.setPlainText(self._line)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.toPlainText() != self._line:
            self.restore()
        else:
            super().keyPressEvent(event)


class FormulaBar(QWidget):
    def __init__(self, line: str, hint: str = "") -> None:
        super().__init__()
        self.box = LineBox(line)
        self.problem = label(role="warning")
        self.problem.hide()
        self.setLayout(column(self.box, self.problem, gap=4))
        self.setFocusProxy(self.box)
        if hint:
            self.box.setToolTip(tip(hint))
        self.box.textChanged.connect(self._forget_the_problem)

    def line(self) -> str:
        return self.box.toPlainText()

    def complete_from(self, catalogue: Catalogue) -> None:
        names = [each.name for table in catalogue.tables for each in table.columns]
        names += [each.name for table in catalogue.tables for each in table.measures]
        names += [table.name for table in catalogue.tables]
        self.box.names.setStringList(list(dict.fromkeys([*names, *CALLS])))

    def show_problem(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.show()
        self.box.setAccessibleDescription(problem)

    def show_wrong(self, error: WrongLine) -> None:
        """Mark the word at which the line goes wrong, and put the cursor after it."""
        self.show_problem(error.problem)
        line = self.line()
        if error.at < 0:
            return
        token = TOKEN.match(line, error.at)
        start = min(error.at, len(line.rstrip()) - 1)
        end = token.end() if token else len(line)
        cursor = self.box.textCursor()
        cursor.setPosition(qt_length(line[:end]))
        self.box.setTextCursor(cursor)
        self.box.mark([(max(start, 0), end)])

    def _forget_the_problem(self) -> None:
        self.problem.hide()
        self.box.setAccessibleDescription("")
        self.box.mark([])
