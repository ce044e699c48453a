"""The analyses that there are to choose from."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from stillroom.core.statistics import Family, Form
from stillroom.statistics.forms import FORMS
from stillroom.ui.explore.shelves import filled_on_opening
from stillroom.ui.flow import Flow
from stillroom.ui.widgets import Page, add, button, column, label, menu_text, panel, picture, row, tip

PURPOSES: dict[Family, str] = {
    "Describe": "What is in the data",
    "Compare": "Whether groups or occasions differ",
    "Relate": "What goes with what",
    "Scales": "Whether questions measure one thing",
    "Time to event": "How long until something happens",
}


def forms_of(family: Family) -> list[Form]:
    return [form for form in FORMS.values() if form.family == family]


class Picker(QPushButton):
    """It names the analysis, and its menu has the others."""

    def __init__(self, choose: Callable[[str], None]) -> None:
        super().__init__(autoDefault=False)
        self.setAccessibleName("Analysis")
        self.setMinimumWidth(120)
        self._choose = choose
        self._title = ""
        self._words = label(role="strong", wrap=False)
        self._words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        arrow = picture("down", 14)
        arrow.setAlignment(Qt.AlignmentFlag.AlignCenter)
        line = row(gap=2)
        line.setContentsMargins(9, 6, 5, 6)
        line.addWidget(self._words, 1)
        line.addWidget(arrow)
        self.setLayout(line)
        self.setMenu(filled_on_opening(self, self._fill_menu))

    def show_title(self, title: str) -> None:
        self._title = title
        self.setAccessibleDescription(title)
        self._words.ensurePolished()
        self._words.setText(self._words.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, self.width() - 32))

    def resizeEvent(self, event: object) -> None:
        self.show_title(self._title)

    def _fill_menu(self, menu: QMenu) -> None:
        for family in get_args(Family):
            submenu = menu.addMenu(family)
            submenu.setToolTipsVisible(True)
            for form in forms_of(family):
                action = submenu.addAction(menu_text(form.title, 60), partial(self._choose, form.name))
                action.setToolTip(tip(form.about))


def gallery(choose: Callable[[str], None]) -> QWidget:
    page = Page(gap=16, margin=20)
    page.setAccessibleName("Analyses")
    how = "Then put variables in its form, and the results follow as you go. Point at one to see what it is for."
    add(page.box, column(label("Choose an analysis", "lead"), label(how, "muted"), gap=4))
    for family, purpose in PURPOSES.items():
        buttons = [button(form.title, partial(choose, form.name), hint=form.about) for form in forms_of(family)]
        heading = row(label(family, "strong", wrap=False), label(purpose, "muted"))
        add(page.box, column(heading, panel(Flow(*buttons)), gap=6))
    return page
