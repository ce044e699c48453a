"""What can be done with one tile, by its menu, by keys and by clicks on its chart."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QCursor, QGuiApplication
from PySide6.QtWidgets import QMenu, QToolTip

from stillroom.core.errors import BadInput
from stillroom.core.pages import PAGE_COLUMNS
from stillroom.core.tiles import NARROWEST, Tile
from stillroom.core.views import PivotView
from stillroom.reports.arranging import statistics_of
from stillroom.ui.apa.table import copy_tables
from stillroom.ui.chart import copy_chart
from stillroom.ui.chat.results import RowsDialog
from stillroom.ui.explore.exploration import TileEdit
from stillroom.ui.explore.grid import pasteable
from stillroom.ui.marking import NotesDialog
from stillroom.ui.report.card import TileCard
from stillroom.ui.report.live import LiveReport
from stillroom.ui.report.text import TextDialog
from stillroom.ui.widgets import ask_for_text

WIDTHS = {3: "A Quarter", 4: "A Third", 6: "Half", 8: "Two Thirds", 9: "Three Quarters", 12: "The Whole Page"}
SHOWS = {"chart": "Chart", "table": "Table", "both": "Chart and Table"}
MOVES = {"Left": "Earlier", "Right": "Later", "Up": "Up a Line", "Down": "Down a Line"}


@dataclass
class Entry:
    title: str
    run: Callable[[], Any]
    key: str = ""
    is_enabled: bool = True
    is_ticked: bool | None = None
    within: str = ""
    """Its submenu."""


def emptied(menu: QMenu) -> QMenu:
    """`clear` alone would leave the submenus behind."""
    for inner in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
        inner.deleteLater()
    menu.clear()
    return menu


class TileActions(QObject):
    def __init__(self, live: LiveReport, card: TileCard, neighbour: Callable[[str], int | None]) -> None:
        """`neighbour` gives the place of the tile that lies in a direction."""
        super().__init__(card)
        self._live = live
        self._reports = live.reports
        self._session = live.session
        self._card = card
        self._neighbour = neighbour
        card.menu.aboutToShow.connect(self._fill_menu)
        card.title_opened.connect(self._write)
        card.content.picked.connect(self._pick)
        card.content.opened.connect(self._show_rows)

    @property
    def _tile(self) -> Tile:
        return self._card.tile

    def use_key(self, key: str) -> bool:
        if key == "Space":
            self._card.menu.popup(self._card.more.mapToGlobal(QPoint(0, self._card.more.height())))
            return True
        key = "Return" if key == "Enter" else key
        entry = next((entry for group in self._groups() for entry in group if key and entry.key == key), None)
        if entry and entry.is_enabled:
            entry.run()
        return entry is not None

    def _fill_menu(self) -> None:
        menu = emptied(self._card.menu)
        submenus: dict[str, QMenu] = {}
        for group in self._groups():
            menu.addSeparator()
            for entry in group:
                if entry.within and entry.within not in submenus:
                    submenus[entry.within] = menu.addMenu(entry.within)
                action = submenus.get(entry.within, menu).addAction(entry.title, entry.run)
                action.setEnabled(entry.is_enabled)
                action.setCheckable(entry.is_ticked is not None)
                action.setChecked(bool(entry.is_ticked))
                action.setShortcut(entry.key)
                action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)  # The menu only shows the key.
                action.setShortcutVisibleInContextMenu(True)

    def _groups(self) -> list[list[Entry]]:
        tile = self._tile
        notes = Entry("Notes…", lambda: NotesDialog(self._session, self._card, tile.subject).open())
        remove = Entry("Remove", partial(self._live.change, partial(self._reports.remove, tile)), "Del")
        if tile.is_text:
            return [[Entry("Edit…", self._write, "F2"), notes], self._arranging(), [remove]]
        if tile.frozen:
            freeze = Entry("Unfreeze", partial(self._live.change, partial(self._reports.thaw, tile)))
        else:
            freeze = Entry("Freeze", partial(self._live.change_slowly, "Freezing", partial(self._reports.freeze, tile)))
        return [
            [Entry("Retitle…", self._write, "F2"), *self._showing(), notes, freeze],
            [*(self._analysing() or self._exploring()), *self._copying()],
            self._arranging(),
            [remove],
        ]

    def _showing(self) -> list[Entry]:
        block = self._card.content.block
        tile = self._tile
        if not block or not (block.charts or block.grids) or (tile.view and tile.view.look == "figure"):
            return []
        return [
            Entry(title, partial(self._change, shows=shows), "", not tile.frozen, tile.shows == shows, "Show")
            for shows, title in SHOWS.items()
        ]

    def _analysing(self) -> list[Entry]:
        tile = self._tile
        if not (statistics_of(self._session.project.messages[tile.message]) if tile.message else tile.study):
            return []
        edit = TileEdit(self._card.name, _saving(self._live, tile, "study", self._reports.pin_study))
        return [
            Entry("Edit in Statistics", partial(self._open_study, edit), "Return", not tile.frozen),
            Entry("Open a Copy in Statistics", partial(self._open_study, None)),
        ]

    def _open_study(self, edit: TileEdit | None) -> None:
        tile = self._tile

        async def opening() -> None:
            study = await self._session.jobs.on_thread(lambda _: self._reports.study_of(tile))
            self._session.statistics_wanted.emit(study, edit)

        self._session.jobs.start(opening(), "Opening the tile")

    def _exploring(self) -> list[Entry]:
        tile = self._tile
        message = self._session.project.messages[tile.message] if tile.message else None
        if not tile.view and not (message and message.reply and message.reply.outcome and message.reply.outcome.line):
            return []
        return [
            Entry("Edit in Explore", partial(self._with_view, self._edit), "Return", not tile.frozen),
            Entry("Open a Copy in Explore", partial(self._with_view, self._session.explore_wanted.emit)),
        ]

    def _copying(self) -> list[Entry]:
        block = self._card.content.block
        if not block:
            return []
        is_current = self._card.is_current
        entries = [Entry("Copy the Chart", partial(copy_chart, chart), "", is_current) for chart in block.charts[:1]]
        if any(grid.apa for grid in block.grids):
            return [*entries, Entry("Copy the Tables", partial(copy_tables, block.grids), "", is_current)]
        for grid in block.grids[:1]:
            cells = partial(pasteable, grid, range(len(grid.rows)), range(len(grid.formats)))
            entries.append(Entry("Copy the Table", partial(self._copy, cells), "", is_current))
        return entries

    def _copy(self, cells: Callable[[], str]) -> None:
        QGuiApplication.clipboard().setText(cells())

    def _arranging(self) -> list[Entry]:
        width = self._tile.width
        entries = []
        for direction, title in MOVES.items():
            place = self._neighbour(direction)
            move = partial(self._live.change, partial(self._reports.move, self._tile, place or 0))
            entries.append(Entry(title, move, f"Ctrl+{direction}", place is not None, within="Move"))
        entries += [
            Entry("Wider", partial(self._change, width=width + 1), "Shift+Right", width < PAGE_COLUMNS, None, "Width"),
            Entry("Narrower", partial(self._change, width=width - 1), "Shift+Left", width > NARROWEST, None, "Width"),
        ]
        return entries + [
            Entry(title, partial(self._change, width=units), is_ticked=units == width, within="Width")
            for units, title in WIDTHS.items()
        ]

    def _change(self, **fields: Any) -> Tile | None:
        return self._live.change(lambda: self._reports.change(self._tile, **fields))

    def _write(self) -> None:
        tile = self._tile
        if tile.is_text:
            TextDialog(
                self._card, tile.title, tile.text, lambda title, text: self._change(title=title, text=text)
            ).open()
            return
        shown = self._card.title.text()
        ask_for_text(
            self._card,
            "Title",
            shown,
            lambda text: text == shown or self._change(title=text),
            about="With none, the tile is named after what it shows.",
        )

    def _with_view(self, use: Callable[[PivotView], Any]) -> None:
        tile = self._tile

        async def opening() -> None:
            view = await self._session.jobs.on_thread(lambda _: self._reports.view_of(tile))
            if not view:
                raise BadInput("This tile does not come from a query, so Explore cannot show it.")
            use(view)

        self._session.jobs.start(opening(), "Opening the tile")

    def _edit(self, view: PivotView) -> None:
        save = _saving(self._live, self._tile, "view", self._reports.pin_view)
        self._session.edit_wanted.emit(view, self._card.name, save)

    def _pick(self, chart_row: list[Any]) -> None:
        def explain(has_filtered: bool) -> None:
            if not has_filtered:
                QToolTip.showText(QCursor.pos(), "This chart cannot filter the other tiles.")

        if self._card.is_current:
            self._live.change_slowly("", partial(self._reports.pick, self._tile, chart_row), explain)

    def _show_rows(self, chart_row: list[Any]) -> None:
        tile = self._tile
        window = self._card.window()

        async def opening() -> None:
            rows = await self._session.jobs.on_thread(lambda _: self._reports.rows_behind(tile, chart_row))
            RowsDialog(window, rows).open()

        if self._exploring() and self._card.is_current:
            self._session.jobs.start(opening(), "Finding the rows")


def _saving(live: LiveReport, tile: Tile, field: str, pin: Callable[[Any, str], Tile]) -> Callable[[Any], None]:
    """What takes the tile's view or study once it has been changed in its own tab."""

    def save(changed: Any) -> None:
        """The tile may have been removed meanwhile, and then the work is kept as a new one."""
        if any(each.id == tile.id for each in live.reports.tiles()):
            saved = live.change(lambda: live.reports.change(tile, **{field: changed}))
        else:
            saved = live.change(lambda: pin(changed, tile.title))
        if saved:
            live.sought.emit(saved)
            live.session.tab_wanted.emit("Report")

    return save
