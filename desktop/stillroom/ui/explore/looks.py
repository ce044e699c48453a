"""The bar above a result: one button for each look, and the menus of its order, its ranking and its totals."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from stillroom.core.views import Look, PivotView, ViewSort
from stillroom.core.wording import named
from stillroom.explore.arranging import swapped
from stillroom.ui.explore.edits import Edits, add_choice
from stillroom.ui.explore.shelves import filled_on_opening
from stillroom.ui.widgets import ask_for_text, button, menu_text, row, tip

LOOKS: dict[Look, str] = {
    "table": "Table",
    "bar": "Bars",
    "line": "Lines",
    "area": "Areas",
    "combo": "Bars with a line",
    "point": "Scatter",
    "histogram": "Histogram",
    "box": "Box",
    "heatmap": "Heat map",
    "waterfall": "Waterfall",
    "figure": "Figure",
}
USUAL_COUNTS = (5, 10, 20, -5, -10)
MOST_RANKED = 10_000


def ranking_name(top: int) -> str:
    return f"Top {top:,}" if top > 0 else f"Bottom {-top:,}"


class LookBar(QWidget):
    def __init__(self, edits: Edits) -> None:
        super().__init__()
        self._edits = edits
        self._exploration = edits.exploration
        self._looks = {look: self._look_button(look) for look in LOOKS}
        self._sort = button("Sort", role="quiet")
        self._top = button("Top", role="quiet", hint="Keep only the highest or the lowest rows")
        self._layout = button("Layout", role="quiet", hint="Totals, stacking, and swapping rows with columns")
        fills = {self._sort: self._fill_sort, self._top: self._fill_top, self._layout: self._fill_layout}
        for opener, fill in fills.items():
            opener.setMenu(filled_on_opening(opener, fill))
        self.weighted = QCheckBox("Weighted")
        self.weighted.clicked.connect(lambda is_on: self._change(unweighted=not is_on))
        self.setLayout(row(*self._looks.values(), None, *fills, self.weighted, gap=1))

    def _look_button(self, look: Look) -> QPushButton:
        symbol = "table" if look == "table" else f"look-{look}"
        made = button("", partial(self._change, look=look), "pin", symbol, LOOKS[look])
        made.setIconSize(QSize(18, 18))
        made.setFixedWidth(31)
        made.setCheckable(True)
        return made

    def _change(self, **changes: Any) -> None:
        self._edits.edit(PivotView.changed, **changes)
        self.show_view()  # A second click on a look would leave none checked.

    def show_view(self) -> None:
        view = self._exploration.view
        for look, made in self._looks.items():
            made.setChecked(look == view.look)
        self._top.setText(ranking_name(view.top) if view.top else "Top")
        self._top.setEnabled(bool(view.rows and view.values))
        self._sort.setEnabled(bool(view.rows))
        self._layout.setEnabled(not view.line)
        self.weighted.setVisible(bool(self._exploration.weights))
        self.weighted.setToolTip(tip(f"Weight the rows by {named(self._exploration.weights)}"))
        self.weighted.setChecked(not view.unweighted)

    def _fill_sort(self, menu: QMenu) -> None:
        view = self._exploration.view
        orders = {"In the Usual Order": None, "By Label": ViewSort(), "By Label, Backwards": ViewSort(descending=True)}
        for title, order in orders.items():
            add_choice(menu, title, view.sort == order, partial(self._change, sort=order))
        for index, value in enumerate(view.values):
            menu.addSeparator()
            name = value.title or self._exploration.title_of(value.line)
            for words, descending in (("Highest", True), ("Lowest", False)):
                order = ViewSort(value=index, descending=descending)
                action = add_choice(menu, "", view.sort == order, partial(self._change, sort=order))
                action.setText(f"{words} First: {menu_text(name)}")

    def _fill_top(self, menu: QMenu) -> None:
        top = self._exploration.view.top
        add_choice(menu, "All Rows", not top, partial(self._change, top=0))
        for count in dict.fromkeys([*USUAL_COUNTS, top] if top else USUAL_COUNTS):
            add_choice(menu, ranking_name(count), count == top, partial(self._change, top=count))
        menu.addSeparator()
        menu.addAction("Top…", partial(self._ask_for_a_count, "Top", 1))
        menu.addAction("Bottom…", partial(self._ask_for_a_count, "Bottom", -1))

    def _ask_for_a_count(self, title: str, sign: int, typed: str = "10", problem: str = "") -> None:
        def rank(text: str) -> None:
            digits = text.strip()
            if digits.isdecimal() and len(digits) < 10 and 0 < int(digits) <= MOST_RANKED:
                self._change(top=sign * int(digits))
            else:
                self._ask_for_a_count(title, sign, text, f"Write a whole number from 1 to {MOST_RANKED:,}.")

        ask_for_text(self, title, typed, rank, about=problem or "How many rows to keep, by the first of the values.")

    def _fill_layout(self, menu: QMenu) -> None:
        view = self._exploration.view
        add_choice(menu, "Totals", view.totals, partial(self._change, totals=not view.totals))
        add_choice(menu, "Subtotals", view.subtotals, partial(self._change, subtotals=not view.subtotals))
        stacked = add_choice(menu, "Stacked", view.stacked, partial(self._change, stacked=not view.stacked))
        stacked.setEnabled(view.look in ("bar", "area"))
        menu.addSeparator()
        menu.addAction("Swap Rows and Columns", partial(self._edits.edit, swapped))
