"""A query's parts as chips, each with a menu of the edits that suit it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from stillroom.core.query import Statement
from stillroom.core.wording import shortened
from stillroom.queries.offers import Edit, Offers
from stillroom.ui.flow import Flow
from stillroom.ui.widgets import ask_for_text, button, menu_text

Making = Callable[[], Statement]
"""Makes the edited statement. It raises BadInput where a typed value does not suit."""


class Chips(QFrame):
    def __init__(self, offers: Offers, drawn_as: str, run: Callable[[Making], Any]) -> None:
        super().__init__()
        self._run = run
        chips = [self._chip(part.title, f"Change: {part.title}", part.edits) for part in offers.parts(drawn_as)]
        if next(offers.additions(), None):
            chips.append(self._chip("+", "Add a figure, a group or a condition", offers.additions))
        self.setLayout(Flow(*chips))

    def _chip(self, text: str, hint: str, edits: Callable[[], Iterable[Edit]]) -> QPushButton:
        chip = button(shortened(text, 40), role="chip", hint=hint)
        menu = QMenu(chip)
        menu.aboutToShow.connect(lambda: self._fill(menu, edits(), 0))
        chip.setMenu(menu)
        return chip

    def _fill(self, menu: QMenu, edits: Iterable[Edit], depth: int) -> None:
        """A submenu is filled only when it opens, as a wide table has thousands of edits."""
        if not menu.isEmpty():
            return
        listed_under: dict[str, list[Edit]] = {}
        for edit in edits:
            if len(edit.under) == depth:
                menu.addAction(menu_text(edit.title), partial(self._choose, edit))
                continue
            heading = edit.under[depth]
            if heading not in listed_under:
                listed_under[heading] = []
                submenu = menu.addMenu(menu_text(heading))
                submenu.aboutToShow.connect(partial(self._fill, submenu, listed_under[heading], depth + 1))
            listed_under[heading].append(edit)

    def _choose(self, edit: Edit) -> None:
        result = edit.result
        if callable(result):
            title = ": ".join([*edit.under[-1:], edit.title.removesuffix("…")])
            ask_for_text(self, title, "", lambda text: self._run(partial(result, text)))
        else:
            self._run(lambda: result)
