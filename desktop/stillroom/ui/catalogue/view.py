"""The page itself: one table's facts, and a sheet each for its columns, measures, things and links."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QStackedWidget, QTabBar

from stillroom.core.catalogue import Catalogue
from stillroom.core.documents import Document
from stillroom.core.events import Event, Removed, Saved
from stillroom.core.wording import counted
from stillroom.data.catalogues import KINDS
from stillroom.project.records import Dataset, Lesson
from stillroom.ui.catalogue.correcting import Correcting
from stillroom.ui.catalogue.dialogs import LinkDialog, MeasureDialog, ThingDialog
from stillroom.ui.catalogue.facts import Facts
from stillroom.ui.catalogue.rows import column_row, link_row, measure_row, thing_row
from stillroom.ui.catalogue.sheet import Cell, Sheet
from stillroom.ui.jobs import Latest
from stillroom.ui.project.routines import LessonsDialog
from stillroom.ui.session import Session
from stillroom.ui.theme import icon
from stillroom.ui.widgets import (
    Choice,
    Dialog,
    add,
    button,
    clear,
    column,
    empty_state,
    having,
    label,
    notice,
    panel,
    row,
)

HEADINGS = {
    "Columns": {"Column": 21, "Role": 15, "Summary": 14, "Format": 14, "Values": 17, "Other words": 19},
    "Measures": {"Measure": 22, "Formula": 42, "Format": 15, "Other words": 21},
    "Things": {"Thing": 22, "Told apart by": 26, "Known by": 26, "Other words": 26},
    "Links": {"Table": 22, "Column": 22, "Refers to": 22, "By its column": 22, "": 12},
}
ABOUT = {
    "Columns": "Click a guess to correct it. New answers use the correction.",
    "Measures": "A measure is a figure with a name, such as margin. Questions and formulas can use it.",
    "Things": "A thing is what rows belong to, such as an order or a customer. Each is counted once.",
    "Links": "A link lets one question use the columns of two tables.",
}
ADDING: dict[str, tuple[str, Callable[[Correcting], Dialog]]] = {
    "Measures": ("Add a Measure…", MeasureDialog),
    "Things": ("Add a Thing…", ThingDialog),
    "Links": ("Add a Link…", LinkDialog),
}


class CatalogueView(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._loading = Latest(session.jobs, self)
        self.correcting: Correcting | None = None
        self._rows: dict[str, list[list[Cell]]] = {}
        self.tables = Choice("Table", {})
        self.tables.setMinimumWidth(200)
        self.tables.currentIndexChanged.connect(self._choose_table)
        self._name = label(role="title")
        self._size = label(role="muted")
        self._waiting = column()
        self._refusal = column()
        self.facts = Facts()
        self.sections = having(QTabBar(), accessibleName="Parts of the catalogue", expanding=False)
        self.sheets = {name: Sheet(name, headings) for name, headings in HEADINGS.items()}
        self._stack = QStackedWidget()
        for name, sheet in self.sheets.items():
            self.sections.addTab(name)
            self._stack.addWidget(sheet)
        self.search = having(
            QLineEdit(), placeholderText="Find", accessibleName="Find in the catalogue", clearButtonEnabled=True
        )
        self.search.setMaximumWidth(150)
        self.search.addAction(icon("find"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.textChanged.connect(lambda: self._fill(keep_the_place=False))
        self._about = label(role="small")
        self._about.setMinimumHeight(32)
        self._add = button("", self._open_adding, symbol="add")
        heading = row(column(self._name, self._size, gap=2), self.tables)
        page = column(heading, self._waiting, self.facts, self._refusal, gap=10, margin=16)
        add(page, row(self.sections, None, self.search))
        page.addWidget(self._stack, 1)
        add(page, row(self._about, self._add))
        self.addWidget(empty_state("table", "No table yet", "Add a table, and this page shows what its data means."))
        self._reading = label("Working out what the data means…", "muted")
        self.addWidget(panel(column(self._reading, None, margin=16)))
        self.addWidget(panel(page))
        self.sections.currentChanged.connect(self._show_section)
        session.table_chosen.connect(self._load)
        session.happened.connect(self._on_event)

    def showEvent(self, event: object) -> None:
        self._load()

    def hideEvent(self, event: object) -> None:
        self._loading.cancel()  # The project may be closing.

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Saved | Removed) and isinstance(event.record, Lesson | Dataset | Document):
            self._load()

    def _load(self) -> None:
        session = self._session
        dataset = session.dataset
        if not dataset or not self.correcting or not self._is_still_there(self.correcting.table.name):
            self.correcting = None
            self.setCurrentIndex(1 if dataset else 0)
        if not dataset or not self.isVisible():
            self._loading.cancel()
            return

        def read(_: object) -> tuple[Catalogue, int]:
            lessons = session.workspace.lessons
            theirs = [each for each in session.project.lessons.all() if not lessons.is_accepted(each)]
            return session.workspace.catalogues.current(), sum(each.kind in KINDS for each in theirs)

        self._loading.request(read, lambda found: self._show(dataset.name, *found), delay=0.02)

    def _is_still_there(self, table: str) -> bool:
        return any(dataset.name == table for dataset in self._session.project.datasets.all())

    def _choose_table(self) -> None:
        self._session.show_table(self.tables.value(), "Catalogue")

    def _show(self, name: str, catalogue: Catalogue, waiting: int) -> None:
        session = self._session
        table = catalogue.table(name)
        is_the_same = self.correcting is not None and self.correcting.table.name == name
        correcting = Correcting(session, self, catalogue, table, self._show_refusal)
        self.correcting = correcting
        self.tables.offer({each.id: each.name for each in session.project.datasets.all()}, session.dataset_id)
        self.tables.setVisible(len(catalogue.tables) > 1)
        self._name.setText(table.name)
        self._size.setText(f"What its {counted(table.rows, 'row')} and {counted(len(table.columns), 'column')} mean")
        self.facts.show_table(correcting)
        self._rows = {
            "Columns": [column_row(correcting, each) for each in table.columns],
            "Measures": [measure_row(correcting, each) for each in table.measures],
            "Things": [thing_row(correcting, each) for each in table.things],
            "Links": [link_row(correcting, each) for each in catalogue.links if name in (each.child, each.parent)],
        }
        clear(self._waiting)
        if waiting:
            review = button("Review…", lambda: LessonsDialog(session, self).open())
            text = f"The file came with {counted(waiting, 'correction')} that you have not accepted."
            add(self._waiting, notice(text, review))
        if not is_the_same:
            self._show_refusal("")
        self._fill(keep_the_place=is_the_same)
        self._show_section()
        self.setCurrentIndex(2)

    def _fill(self, keep_the_place: bool) -> None:
        wanted = self.search.text().strip().casefold()
        for number, (name, rows) in enumerate(self._rows.items()):
            found = [cells for cells in rows if any(wanted in cell.text.casefold() for cell in cells)]
            self.sheets[name].while_empty.setText("Nothing matches." if rows else f"This table has no {name.lower()}.")
            self.sheets[name].fill(found, keep_the_place)
            self.sections.setTabText(number, f"{name}  {len(found)}")

    def _section(self) -> str:
        return list(HEADINGS)[self.sections.currentIndex()]

    def _show_section(self) -> None:
        name = self._section()
        self._stack.setCurrentWidget(self.sheets[name])
        self._about.setText(ABOUT[name])
        self._add.setVisible(name in ADDING)
        self._add.setEnabled(name != "Links" or self.tables.count() > 1)
        if name in ADDING:
            title, _ = ADDING[name]
            self._add.setText(title)
            self._add.setAccessibleName(title)

    def _open_adding(self) -> None:
        _, dialog = ADDING[self._section()]
        if self.correcting:
            dialog(self.correcting).open()

    def _show_refusal(self, text: str) -> None:
        clear(self._refusal)
        if text:
            add(self._refusal, notice(text, button("", lambda: clear(self._refusal), "quiet", "close", "Dismiss")))
