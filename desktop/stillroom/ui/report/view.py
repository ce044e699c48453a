"""The Report tab: a page of tiles under its title, its period and its slicers."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QStackedWidget, QWidget

from stillroom.core.tiles import Tile
from stillroom.core.wording import file_name, quoted, shortened
from stillroom.export.formats import KINDS
from stillroom.ui.files import choose_files, choose_to_save
from stillroom.ui.report.actions import emptied
from stillroom.ui.report.bar import Bar
from stillroom.ui.report.board import MARGIN, Board
from stillroom.ui.report.live import LiveReport
from stillroom.ui.report.offer import make_dashboard
from stillroom.ui.report.text import TextDialog
from stillroom.ui.roles import set_role
from stillroom.ui.session import Session
from stillroom.ui.widgets import add, button, clear, column, empty_state, having, label, menu_text, panel, row, tip

LONGEST_TITLE = 200


class ReportView(QWidget):
    history_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._live = live = LiveReport(session, self)
        self._reports = live.reports
        self.title = having(QLineEdit(), accessibleName="The report’s title", role="title", maxLength=LONGEST_TITLE)
        self.title.setToolTip("Click to retitle the report")
        self.title.editingFinished.connect(self._retitle)
        self._undo = button("", self.undo, "quiet", "undo", "Undo")
        self._redo = button("", self.redo, "quiet", "redo", "Redo")
        self._add = button("Add", symbol="add", hint="Add a tile")
        self._add.setMenu(QMenu(self._add))
        self._add.menu().aboutToShow.connect(self._list_additions)
        self._export = button("Export…", self.choose_file)
        # It stands beside the title, where it takes no line of its own. The page must not jump at a click.
        self.picked = button("", partial(live.change, self._reports.clear_pick), "picked", "close")
        self.picked.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # The cross comes last.
        heading = row(self.title, self.picked, row(self._undo, self._redo, gap=0), self._add, self._export)
        heading.setContentsMargins(MARGIN - 7, 0, 0, 0)  # The title's text lines up with the tiles.
        self.bar = Bar(live)
        self.bar.setContentsMargins(MARGIN, 0, 0, 0)
        self._saved = column()
        self._saved.setContentsMargins(MARGIN, 0, 0, 0)
        top = column(heading, self.bar, self._saved)
        top.setContentsMargins(0, 12, MARGIN, 6)
        self.board = Board(live)
        self._empty = column()
        self._empty_for: object = None
        self._body = QStackedWidget()
        self._body.addWidget(panel(self._empty))
        self._body.addWidget(self.board)
        page = column(top, gap=0)
        page.addWidget(self._body, 1)
        self.setLayout(page)
        live.changed.connect(self._follow)
        live.tables_changed.connect(lambda: clear(self._saved))  # That file has the earlier figures.
        session.table_chosen.connect(live.follow)

    def showEvent(self, event: object) -> None:
        self._live.watch(True)
        self.board.cover_the_outdated()

    def hideEvent(self, event: object) -> None:
        self._live.watch(False)

    def _follow(self) -> None:
        has_tiles = bool(self._live.tiles)
        if not self.title.isModified() and self.title.text() != self._reports.title():
            self.title.setText(self._reports.title())
            self.title.setCursorPosition(0)
        self._undo.setEnabled(self.can_undo)
        self._redo.setEnabled(self.can_redo)
        self.bar.setVisible(has_tiles or bool(self._live.report.slicers))
        self._body.setCurrentIndex(has_tiles)
        set_role(self._export, "primary" if has_tiles else "")
        if not has_tiles:
            self._show_empty()
        self._show_picked()
        self.history_changed.emit()

    def _show_picked(self) -> None:
        if picked := self._reports.picked:
            self.picked.setText(menu_text(shortened(picked.words, 36)))
            self.picked.setAccessibleName(f"Clear the filter: {picked.words}")
            self.picked.setToolTip(
                tip(f"Your click filters the other tiles: {picked.words}. Press this or Esc to clear it.")
            )
        self.picked.setVisible(bool(picked))

    def _show_empty(self) -> None:
        dataset = self._session.dataset
        table = dataset.name if dataset else ""
        if table == self._empty_for:
            return
        self._empty_for = table
        if table:
            text = "Start with a dashboard, or pin views from Explore and answers from the chat."
            name = quoted(shortened(table, 30))
            start = button(f"Make a Dashboard of {name}", partial(make_dashboard, self._session, table), "primary")
        else:
            text = "Add a table to get a first dashboard, or pin answers from the chat."
            choose = partial(choose_files, self, "Add Tables", self._session.add_files, several=True)
            start = button("Choose Files…", choose, "primary")
        text += "\nWith no tile, an export holds every answer."
        clear(self._empty)
        add(self._empty, empty_state("dashboard", "No tiles yet", text, start, button("Add Text…", self.add_text)))

    def _retitle(self) -> None:
        if self.title.isModified():
            self.title.setModified(False)
            self._live.change(lambda: self._reports.set_title(self.title.text()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.title.isModified():
            self.title.setModified(False)
            self._follow()
        elif event.key() == Qt.Key.Key_Escape and self._reports.picked:
            self._live.change(self._reports.clear_pick)
        else:
            super().keyPressEvent(event)

    def _list_additions(self) -> None:
        session = self._session
        menu = emptied(self._add.menu())
        tables = session.project.datasets.all()
        menu.addAction("Text…", self.add_text)
        explore = menu.addAction("A Figure, Chart or Pivot, in Explore", lambda: session.tab_wanted.emit("Explore"))
        explore.setEnabled(bool(tables))
        dashboards = menu.addMenu("A Dashboard of")
        dashboards.setEnabled(bool(tables))
        for table in tables:
            dashboards.addAction(menu_text(table.name), partial(make_dashboard, session, table.name))

    def add_text(self) -> None:
        def store(title: str, text: str) -> Tile | None:
            return self._live.change(lambda: self._reports.add_text(text, title))

        TextDialog(self, "", "", store).open()

    @property
    def can_undo(self) -> bool:
        return self._reports.can_undo

    @property
    def can_redo(self) -> bool:
        return self._reports.can_redo

    def undo(self) -> None:
        self._live.change(self._reports.undo)

    def redo(self) -> None:
        self._live.change(self._reports.redo)

    def choose_file(self) -> None:
        self._retitle()
        name = self._reports.report().title or f"{self._session.project.path.stem} report"
        choose_to_save(self, "Export Report", file_name(name), KINDS, self.export)

    def export(self, path: Path) -> None:
        async def saving() -> None:
            self._say_saved(await self._session.jobs.on_thread(lambda _: self._reports.export(path)))

        clear(self._saved)
        self._session.jobs.start(saving(), f"Saving {path.name}")

    def _say_saved(self, files: list[Path]) -> None:
        text = f"Saved {', '.join(file.name for file in files)}."
        if picked := self._reports.picked:
            text += f" Like this page, it is filtered by your click: {picked.words}."
        show = button("Open It", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(files[0])), "quiet")
        strip = row(label(text), show, button("", lambda: clear(self._saved), "quiet", "close", "Dismiss"), gap=2)
        strip.setContentsMargins(12, 4, 6, 4)
        clear(self._saved)
        add(self._saved, panel(strip, "own"))
