"""The Data tab: one table, with its tools."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLineEdit, QMenu, QStackedWidget

from stillroom.core.events import Event, Saved
from stillroom.core.wording import counted
from stillroom.data.correcting import correction
from stillroom.project.records import Dataset, Version
from stillroom.queries.scales import ranked_levels
from stillroom.routines.memories import Memory
from stillroom.tables.records import Doubt, Reading, View
from stillroom.tables.steps import STEP_TYPES, Drop, Filter
from stillroom.tables.steps.base import BaseStep
from stillroom.tables.view import Pages
from stillroom.ui.analysis.runs import Runs
from stillroom.ui.data.fields import FormulaField
from stillroom.ui.data.grid import PAGE_ROWS, Grid
from stillroom.ui.data.inspect import ProfileDialog, QualityDialog
from stillroom.ui.data.receipt import ReceiptDialog
from stillroom.ui.data.replacing import Drops, OutOfDateNotice
from stillroom.ui.data.step_dialog import open_step
from stillroom.ui.data.steps import StepList
from stillroom.ui.files import choose_files, choose_to_save
from stillroom.ui.jobs import Latest
from stillroom.ui.memories import memory_offer
from stillroom.ui.renaming import ask_to_rename
from stillroom.ui.session import Session
from stillroom.ui.theme import icon
from stillroom.ui.widgets import add, button, clear, column, empty_state, having, label, panel, picture, row


class DataView(QStackedWidget):
    def __init__(self, session: Session, runs: Runs) -> None:
        super().__init__()
        self._session = session
        self._runs = runs
        self._loading = Latest(session.jobs, self)
        self.view = View()
        self.dataset: Dataset
        self.version: Version
        self._shown = 0
        self._recalling = Latest(session.jobs, self)
        self._name = label(role="title")
        self.size_note = label(role="muted")
        self.search = having(
            QLineEdit(),
            placeholderText="Find",
            accessibleName="Find in the table",
            clearButtonEnabled=True,
            minimumWidth=90,
        )
        self.search.addAction(icon("find"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.textChanged.connect(lambda text: self._look(find=text.strip(), delay=0.25))
        self.filter = button("Filter", symbol="filter")
        self.show_steps = button("Steps", symbol="steps")
        prepare = button("Prepare", symbol="prepare")
        prepare.setMenu(menu := QMenu(prepare))
        self._list_steps(menu)
        self._receipt = button("Receipt", self.open_receipt, symbol="receipt", hint="How the file was read")
        tools = row(
            self.search,
            self.filter,
            prepare,
            self.show_steps,
            button("Quality", self.open_quality, symbol="quality"),
            self._receipt,
            gap=6,
        )
        self._drops = Drops(session, self)
        self.out_of_date = OutOfDateNotice(session)
        self._notice = column()
        self._filter_bar = column()
        self.grid = Grid(session.jobs)
        self.steps = StepList(session)
        self.steps.lapses_found.connect(self._tell_of_lapses)
        self.grid.header_clicked.connect(self._cycle_sort)
        self.grid.model.corrected.connect(self._correct)
        self.grid.menu_wanted.connect(lambda name, at: self.column_menu(name).popup(at))
        for toggle, slot in ((self.filter, self._toggle_filter), (self.show_steps, self.steps.setVisible)):
            toggle.setCheckable(True)
            toggle.toggled.connect(slot)
        heading = row(column(self._name, self.size_note, gap=2), button("Predict…", runs.propose, "primary"))
        page = column(heading, self.out_of_date, self._notice, tools, self._filter_bar, gap=10, margin=16)
        page.addLayout(row(self.grid, self.steps, gap=12), 1)
        choose = button(
            "Choose Files…", lambda: choose_files(self, "Add Tables", session.add_files, several=True), "primary"
        )
        self.addWidget(
            empty_state(
                "drop", "No table yet", "Drop a CSV, a workbook or another table anywhere on this window.", choose
            )
        )
        self.addWidget(panel(page))
        self.steps.hide()
        session.table_chosen.connect(self._open)
        session.document_chosen.connect(self._open)  # It may be a data dictionary.
        session.happened.connect(self._on_event)
        self._open()

    def _on_event(self, event: Event) -> None:
        """Follow changes to the table that come from elsewhere, such as the chat."""
        changed = isinstance(event, Saved) and isinstance(event.record, Dataset) and event.record.id == self._shown
        if changed and self._session.dataset != self.dataset:
            self._session.table_chosen.emit()

    def _open(self) -> None:
        dataset = self._session.dataset
        version = self._session.version
        self.setCurrentIndex(bool(dataset))
        self._recalling.cancel()
        if not dataset or not version:
            return
        # A filter or an order may name a column that is no longer there.
        fresh = dataset.id != self._shown or version.names != self.version.names
        self.dataset = dataset
        self.version = version
        self._shown = dataset.id
        if fresh:
            self.view = View()
            self.grid.hidden = set()
            self.grid.frozen = set()
            self.grid.model.load([], None)
            self.search.clear()
            self.filter.setChecked(False)
        receipt = self._session.project.sources[version.source].receipt
        self._name.setText(dataset.name)
        self.steps.show_version(version, receipt.file_name)
        self.show_steps.setText(f"Steps ({len(version.steps)})" if version.steps else "Steps")
        clear(self._notice)
        if receipt.doubts:
            self._ask(receipt.doubts[0], receipt.readings[receipt.doubts[0].column], len(receipt.doubts))
        elif receipt.notes:
            more = f" The receipt has {counted(len(receipt.notes) - 1, 'more note')}." if receipt.notes[1:] else ""
            add(self._notice, label(receipt.notes[0] + more, "small"))
        self._look()
        session = self._session
        if not any(
            session.project.versions[run.framing.version].table == dataset.id for run in session.project.runs.all()
        ):
            self._recalling.request(
                lambda _: session.memories.like_table(version, session.workspace.settings), self._offer, delay=0.5
            )

    def _tell_of_lapses(self, count: int) -> None:
        if count:
            add(
                self._notice,
                label(f"The rows of {counted(count, 'correction')} are no longer there. See Steps.", "small"),
            )

    def _offer(self, memory: Memory | None) -> None:
        if memory:
            add(self._notice, memory_offer(self._session, self._runs, memory))

    def _ask(self, doubt: Doubt, chosen: Reading, open_questions: int) -> None:
        def answer(reading: Reading) -> None:
            imports = self._session.workspace.imports
            dataset = self.dataset
            self._session.change_table(
                "Reading the file again", partial(imports.answer_doubt, dataset, doubt.column, reading)
            )
            clear(self._notice)

        question = doubt.question + (f" (1 of {open_questions} questions)" if open_questions > 1 else "")
        answers = row(
            button(doubt.chosen, partial(answer, chosen)), button(doubt.other, partial(answer, doubt.alternative)), None
        )
        add(self._notice, panel(row(picture("warning"), column(label(question), answers), margin=10), "notice"))

    def _look(self, delay: float = 0, **changes: Any) -> None:
        view = self.view = replace(self.view, **changes)
        version = self.version
        workspace = self._session.workspace

        def levels_of_the_sorted_column() -> tuple[str, ...]:
            if not any(column.name == view.sort and column.type == "text" for column in version.columns):
                return ()
            table = workspace.catalogues.current([version.id]).table(workspace.project.datasets[version.table].name)
            return tuple(ranked_levels(table.column(view.sort or "")))

        def fetch(_: object) -> tuple[Any, ...]:
            pages = workspace.tables.pages(version, replace(view, levels=levels_of_the_sorted_column()))
            labels = workspace.described(version)
            return [c.changed(label=labels.get(c.name, "")) for c in version.columns], pages, pages.read(0, PAGE_ROWS)

        def show(found: tuple[Any, ...]) -> None:
            self.grid.load(found[0], version.rows, found[1], found[2], (view.sort, view.descending))
            self._describe()

        self._loading.request(fetch, show, self.size_note.setText, delay)

    def _describe(self) -> None:
        shown = self.grid.model.rowCount()
        version = self.version
        some = f"{shown:,} of " if shown != version.rows else ""
        hidden = f", {len(self.grid.hidden)} hidden" if self.grid.hidden else ""
        self.size_note.setText(
            f"{some}{counted(version.rows, 'row')} · {counted(len(version.columns), 'column')}{hidden}"
        )

    def _cycle_sort(self, name: str) -> None:
        again = self.view.sort == name
        self._look(sort=None if again and self.view.descending else name, descending=again and not self.view.descending)

    def _toggle_filter(self, on: bool) -> None:
        clear(self._filter_bar)
        if not on:
            return self._look(condition="")
        field = self.condition = FormulaField("Filter", "", self.version.columns, is_condition=True, wide=True)
        field.changed.connect(lambda: self._look(condition=field.value().strip(), delay=0.3))
        keep = button(
            "Make It a Step…",
            lambda: self.add_step(Filter, condition=field.value()),
            hint="A filter changes only what you see. A step changes the table.",
        )
        add(field.last_row, keep)
        return add(self._filter_bar, panel(row(field, margin=10), "card"))

    def filter_by(self, condition: str = "", name: str | None = None) -> None:
        self.filter.setChecked(True)
        if name:
            self.condition.column.choose(name)
            self.condition.operand.setFocus()
        else:
            self.condition.text.setText(condition)

    def column_menu(self, name: str) -> QMenu:
        menu = QMenu(self)
        grid = self.grid
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def toggle(names: set[str], *changed: str) -> None:
            names.symmetric_difference_update(changed)
            grid.arrange()
            self._describe()

        menu.addAction("Predict This Column…", lambda: self._runs.propose(target=name))
        menu.addAction(
            "Profile…",
            lambda: ProfileDialog(self._session, self, self.version, self.version.column(name), self.filter_by).open(),
        )
        menu.addSeparator()
        menu.addAction("Sort Ascending", lambda: self._look(sort=name, descending=False))
        menu.addAction("Sort Descending", lambda: self._look(sort=name, descending=True))
        menu.addAction("Filter…", lambda: self.filter_by(name=name))
        menu.addAction("Unfreeze" if name in grid.frozen else "Freeze", lambda: toggle(grid.frozen, name))
        menu.addAction("Hide", lambda: toggle(grid.hidden, name)).setEnabled(
            len(grid.hidden) < len(self.version.columns) - 1
        )
        if grid.hidden:
            menu.addAction("Show Hidden Columns", lambda: toggle(grid.hidden, *grid.hidden))
        menu.addSeparator()
        if grid.current_column() == name:
            menu.addAction("Correct This Cell", grid.correct_cell)
        for kind in STEP_TYPES:
            if kind.menu and "column" in kind.model_fields:
                menu.addAction(f"{kind.menu}…", partial(self.add_step, kind, column=name))
        menu.addAction("Remove Column…", lambda: self.add_step(Drop, columns=[name]))
        return menu

    def open_column_menu(self) -> None:
        self.column_menu(self.grid.current_column() or self.version.names[0]).popup(
            self.grid.mapToGlobal(QPoint(80, 80))
        )

    def _list_steps(self, menu: QMenu) -> None:
        for kind in STEP_TYPES:
            if kind.menu:
                menu.addAction(f"{kind.menu}…", partial(self.add_step, kind))

    def add_step(self, kind: type[BaseStep], **values: Any) -> None:
        current = self.grid.current_column()
        open_step(self._session, self, kind, ({"column": current} if current else {}) | values)

    def rename(self) -> None:
        ask_to_rename(self._session, self, self.dataset.id)

    def correct_cell(self) -> None:
        self._session.tab_wanted.emit("Data")
        self.grid.correct_cell()

    def _correct(self, shown: Pages, position: int, column: str, text: str) -> None:
        project, tables, id = self._session.project, self._session.workspace.tables, self.dataset.id

        def correct(_: object) -> Dataset:
            dataset = project.datasets[id]
            step = correction(tables, project.current(dataset), shown.path, position, column, text)
            return tables.add_step(dataset, step)

        self._session.change_table("Correcting a cell", correct)

    def open_receipt(self) -> None:
        ReceiptDialog(self._session, self, self.dataset).open()

    def open_quality(self) -> None:
        QualityDialog(self._session, self).open()

    def undo(self, redo: bool = False) -> None:
        tables = self._session.workspace.tables
        dataset = self.dataset
        if redo:
            self._session.change_table("Redoing", lambda _: tables.redo(dataset))
        else:
            self._session.change_table("Undoing", lambda _: tables.undo(dataset))

    def replace_source(self, path: Path, append: bool = False) -> None:
        self._drops.offer(path, self.dataset, "append" if append else "replace")

    def choose_export(self) -> None:
        choose_to_save(
            self,
            "Export Table",
            self.dataset.name,
            {"CSV": ".csv", "Excel workbook": ".xlsx", "Parquet": ".parquet"},
            self.export,
        )

    def export(self, path: Path) -> None:
        tables = self._session.workspace.tables
        version = self.version
        jobs = self._session.jobs
        jobs.start(
            jobs.on_thread(lambda progress: tables.export(tables.rows(version), path, progress)), f"Saving {path.name}"
        )
