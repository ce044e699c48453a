"""The analyses that there are to choose from."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from PySide6.QtWidgets import QMenu, QWidget

from stillroom.core.statistics import Family, Form
from stillroom.statistics.forms import FORMS
from stillroom.ui.flow import Flow
from stillroom.ui.widgets import Page, add, button, column, label, menu_text, panel, row, tip

PURPOSES: dict[Family, str] = {
    "Describe": "What is in the data",
    "Compare": "Whether groups or occasions differ",
    "Relate": "What goes with what",
    "Scales": "Whether questions measure one thing",
    "Time to event": "How long until something happens",
}


def forms_of(family: Family) -> list[Form]:
    return [form for form in FORMS.values() if form.family == family]


def fill_analysis_menu(choose: Callable[[str], None], menu: QMenu) -> None:
    for family in get_args(Family):
        submenu = menu.addMenu(family)
        submenu.setToolTipsVisible(True)
        for form in forms_of(family):
            submenu.addAction(menu_text(form.title, 60), partial(choose, form.name)).setToolTip(tip(form.about))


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
