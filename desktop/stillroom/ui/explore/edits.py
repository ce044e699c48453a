"""What can be done with a field or a chip, by dragging it or from its menu."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from stillroom.core.viewed import Field
from stillroom.core.views import PivotView, ShowAs
from stillroom.explore import arranging
from stillroom.explore.arranging import GROUPING, SHELVES, Place, Shelf, lines_on
from stillroom.ui.explore.exploration import Exploration
from stillroom.ui.explore.fields import Carried, sections_of
from stillroom.ui.explore.pickers import FilterDialog
from stillroom.ui.widgets import ask_for_text, menu_text

SHOW_AS: dict[ShowAs, str] = {
    "value": "The Figure Itself",
    "percent_of_total": "Percent of Total",
    "percent_of_row": "Percent of Row",
    "percent_of_column": "Percent of Column",
    "running": "Running Total",
    "change": "Change on Last Period",
    "growth": "Growth on Last Period",
    "year_change": "Change on Last Year",
    "year_growth": "Growth on Last Year",
}


def add_choice(menu: QMenu, title: str, is_chosen: bool, choose: Callable[[], Any]) -> QAction:
    action = menu.addAction(menu_text(title), lambda: choose())
    action.setCheckable(True)
    action.setChecked(is_chosen)
    return action


class Edits:
    def __init__(self, exploration: Exploration, parent: QWidget) -> None:
        self.exploration = exploration
        self._parent = parent

    @property
    def _view(self) -> PivotView:
        return self.exploration.view

    def edit(self, change: Callable[..., PivotView], *arguments: Any, **named: Any) -> None:
        self.exploration.change(change(self._view, *arguments, **named))

    def line_at(self, place: Place) -> str:
        return lines_on(self._view, place.shelf)[place.index]

    def field_at(self, place: Place) -> Field | None:
        return self.exploration.fields.behind(self.line_at(place))

    def add(self, field: Field, shelf: Shelf | None = None, index: int | None = None) -> None:
        shelf = shelf or arranging.usual_shelf(field)
        if shelf == "filters":
            self._pick(field, "")
        else:
            self.edit(arranging.added, shelf, arranging.usual_line(self._view, field, shelf), index)

    def remove(self, place: Place) -> None:
        self.edit(arranging.removed, place)

    def can_take(self, carried: Carried, shelf: Shelf) -> bool:
        source = carried.place.shelf if carried.place else None
        if source == shelf or (source in GROUPING and shelf in GROUPING):
            return True
        return carried.field is not None and arranging.suits(carried.field, shelf)

    def take(self, carried: Carried, shelf: Shelf, index: int | None = None) -> None:
        """A chip moves, except to or from Filters, where it is its field that goes."""
        place = carried.place
        if place and place.shelf == shelf and index is not None:
            self.edit(arranging.reordered, place, index - (index > place.index))
        elif place and place.shelf in GROUPING and shelf in GROUPING:
            self.edit(arranging.added, shelf, self.line_at(place), index)
        elif carried.field and place and "filters" not in (place.shelf, shelf):
            rest = arranging.removed(self._view, place)
            line = arranging.usual_line(rest, carried.field, shelf)
            self.exploration.change(arranging.added(rest, shelf, line, index))
        elif carried.field:
            self.add(carried.field, shelf, index)

    def _pick(self, field: Field | None, condition: str) -> None:
        def keep(picked: str) -> None:
            filters = self._view.filters
            index = filters.index(condition) if condition in filters else None
            rest = arranging.without(self._view, [condition], ["filters"])
            self.exploration.change(arranging.added(rest, "filters", picked, index))

        FilterDialog(self.exploration.session, self._parent, self._view.table, field, condition, keep).open()

    def fill_field_menu(self, field: Field, menu: QMenu) -> None:
        for shelf in SHELVES:
            title = "Add to Filters…" if shelf == "filters" else f"Add to {shelf.title()}"
            action = menu.addAction(title, partial(self.add, field, shelf))
            action.setEnabled(arranging.suits(field, shelf))

    def fill_shelf_menu(self, shelf: Shelf, menu: QMenu) -> None:
        """The table's own fields, with the likelier kind first, and a submenu for each linked table."""
        suited = [field for field in self.exploration.fields.listed if arranging.suits(field, shelf)]
        suited.sort(key=lambda field: (arranging.usual_shelf(field) == "values") != (shelf == "values"))
        for name, fields in sections_of(suited, self._view.table).items():
            menu.addSeparator()
            place = menu if fields[0].table == self._view.table else menu.addMenu(menu_text(name))
            for field in fields:
                place.addAction(menu_text(field.title), partial(self.add, field, shelf))

    def fill_chip_menu(self, place: Place, menu: QMenu) -> None:
        field = self.field_at(place)
        line = self.line_at(place)
        if place.shelf == "filters":
            menu.addAction("Change…", partial(self._pick, field, line))
        elif field:
            choices = field.summaries if place.shelf == "values" else field.levels
            for choice in choices if len(choices) > 1 else []:
                instead = partial(self.edit, arranging.replaced, place, choice.line)
                add_choice(menu, choice.title, choice.line == line, instead)
        menu.addSeparator()
        if place.shelf == "values":
            self._add_value_actions(place.index, menu)
        elif field and field.levels and place.shelf != "filters":
            menu.addAction("Filter…", partial(self._pick, field, ""))
        menu.addSeparator()
        self._add_moves(place, field, menu)
        menu.addAction("Remove", partial(self.remove, place))

    def _add_value_actions(self, index: int, menu: QMenu) -> None:
        value = self._view.values[index]
        ways = menu.addMenu("Show As")
        for way, title in SHOW_AS.items():
            add_choice(ways, title, way == value.show_as, partial(self.edit, arranging.with_value, index, show_as=way))

        def rename(title: str) -> None:
            if value in self._view.values[index : index + 1]:
                self.edit(arranging.with_value, index, title=" ".join(title.split()))

        shown = value.title or self.exploration.title_of(value.line)
        about = "With no title, it is named after what it works out."
        menu.addAction("Title…", lambda: ask_for_text(self._parent, "Title", shown, rename, about=about))

    def _add_moves(self, place: Place, field: Field | None, menu: QMenu) -> None:
        if place.shelf == "filters":
            return
        if place.index > 0:
            menu.addAction("Move Left", partial(self.edit, arranging.reordered, place, place.index - 1))
        if place.index < len(lines_on(self._view, place.shelf)) - 1:
            menu.addAction("Move Right", partial(self.edit, arranging.reordered, place, place.index + 1))
        carried = Carried(field, place)
        for shelf in SHELVES:
            if shelf not in (place.shelf, "filters") and self.can_take(carried, shelf):
                menu.addAction(f"Move to {shelf.title()}", partial(self.take, carried, shelf))
