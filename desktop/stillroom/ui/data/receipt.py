"""The import receipt: how a file was read, and controls to read it another way."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QListWidget, QListWidgetItem, QSpinBox, QTabWidget, QWidget

from stillroom.core.currencies import MIXED
from stillroom.core.digits import to_digits
from stillroom.core.progress import Progress
from stillroom.core.runs import Finding
from stillroom.core.wording import counted, shortened
from stillroom.data.differences import differences, may_read_otherwise, needs_the_original
from stillroom.data.imports import Draft
from stillroom.data.lessons import source_names
from stillroom.project.records import Dataset
from stillroom.tables.reading.layout import LINES_EXAMINED, SEPARATORS
from stillroom.tables.records import DATE_ORDER_NAMES, DECIMAL_NAMES, TYPE_NAMES, Column, Reading, Receipt
from stillroom.tables.view import Pages
from stillroom.ui.data.fields import ReadingField
from stillroom.ui.jobs import Latest
from stillroom.ui.outputs import SmallTable
from stillroom.ui.session import Session
from stillroom.ui.suiting import numbers_that_name
from stillroom.ui.widgets import (
    Choice,
    Dialog,
    Page,
    add,
    button,
    column,
    finding_rows,
    having,
    label,
    panel,
    picture,
    row,
)

ENCODINGS = [
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "iso8859-15",
    "mac-roman",
    "cp850",
    "cp932",
    "gb18030",
    "big5",
    "cp949",
]
MOST_CHANGES = 4
AUTOMATIC: dict[Any, str] = {None: "Found from the data"}


class ArrowRows(Sequence[Any]):
    """Rows on demand, as a large file can have very many cells that do not fit."""

    def __init__(self, table: Any) -> None:
        self._table = table

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, number: Any) -> Any:
        return [cells[number].as_py() for cells in self._table.columns]


class ReceiptDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget, dataset: Dataset) -> None:
        super().__init__(parent, "Import Receipt", 1080, 660)
        self._session = session
        self._dataset = dataset
        self._source = session.project.sources[session.project.current(dataset).source]
        self._receipt = self._source.receipt
        self._options = self._source.receipt.options
        self._labels: set[str] = set()
        self._draft: Draft | None = None
        self._reading = Latest(session.jobs, self)
        self._comparing = Latest(session.jobs, self)
        receipt = self._receipt
        options = self._options
        self.encoding = Choice("Encoding", {name: name for name in [receipt.encoding, *ENCODINGS]}, receipt.encoding)
        self.separator = Choice(
            "Separator", {receipt.separator: "as found"} | SEPARATORS | {" ": "space"}, receipt.separator
        )
        self.header = having(
            QSpinBox(),
            accessibleName="Header on line",
            maximum=LINES_EXAMINED,
            specialValueText="No header",
            value=receipt.header_line,
        )
        self.decimal = Choice("Numbers", AUTOMATIC | DECIMAL_NAMES, options.decimal)
        self.dates = Choice("Dates", AUTOMATIC | DATE_ORDER_NAMES, options.dates)
        form = QFormLayout(horizontalSpacing=12)
        for name, control in {
            "encoding": self.encoding,
            "separator": self.separator,
            "header_line": self.header,
            "decimal": self.decimal,
            "dates": self.dates,
        }.items():
            form.addRow(control.accessibleName(), control)
            changed = control.valueChanged if isinstance(control, QSpinBox) else control.currentIndexChanged  # type: ignore[attr-defined]
            changed.connect(lambda _, name=name, control=control: self._change(**{name: control.value()}))
        self._notes = Page(gap=8, margin=0)
        self.account = label(role="muted")
        self._older_reading = column()
        side = panel(column(form, self._notes, gap=16))
        side.setFixedWidth(300)

        self.columns, self.rows, self.misfits = map(SmallTable, ("Columns", "Preview", "Cells that did not fit"))
        self.column_reading = ReadingField(Reading())
        self._column_name = label(role="strong")
        self.column_reading.changed.connect(self._change_column)
        self.columns.selectionModel().currentRowChanged.connect(self._show_column)
        self.aside = having(QListWidget(), accessibleName="Lines set aside")
        self.aside.itemChanged.connect(self._keep_line)
        self.tabs = QTabWidget()
        self.tabs.addTab(panel(column(self.columns, self._column_name, self.column_reading, margin=8)), "Columns")
        self.tabs.addTab(panel(column(label("Tick a line to keep it as a row.", "muted"), self.aside, margin=8)), "")
        self.tabs.addTab(panel(column(self.misfits, margin=8)), "")
        self.rows.setMaximumHeight(170)
        self.objection = label(role="warning")
        self.apply = button("Apply", self._apply, "primary")
        self.apply.setEnabled(False)
        self.lay_out(
            column(
                label(f"How {receipt.file_name} was read", "title"),
                self.account,
                label(f"SHA-256 {receipt.sha256}", "small"),
                gap=2,
            ),
            self._older_reading,
            row(side, column(self.tabs, self.rows), gap=20),
            buttons=[self.objection, button("Close", self.reject), self.apply],
        )
        tables = session.workspace.tables
        source = self._source
        names = source_names(session.project.current(dataset))

        def look(_: object) -> tuple[Any, ...]:
            labels = numbers_that_name(session.workspace.catalogues.current(), dataset.name)
            # Of a column that a step has removed, the catalogue knows nothing.
            unknown = {each.name for each in source.columns if each.name not in names and each.type == "integer"}
            labels = {old for old, new in names.items() if new in labels} | unknown
            return labels, *_peek(tables.unpacked(source.rows), tables.unpacked(source.misfits))

        def show(found: tuple[Any, ...]) -> None:
            self._labels = found[0]
            self._show(receipt, source.columns, *found[1:])

        self._reading.request(look, show)
        if advice := needs_the_original(source):
            add(self._older_reading, label(advice, "small"))
        if may_read_otherwise(source):
            self._comparing.request(self._changes_today, self._offer_todays_reading, self.objection.setText)

    def _changes_today(self, progress: Progress) -> list[str]:
        workspace, source = self._session.workspace, self._source
        read = workspace.imports.reread(self._dataset, source.receipt.options, progress).read
        return differences(workspace.tables.engine, workspace.tables.unpacked(source.rows), source.columns, read)

    def _offer_todays_reading(self, changes: list[str]) -> None:
        if not changes:
            return
        more = len(changes) - MOST_CHANGES
        text = " ".join([*changes[:MOST_CHANGES], f"And {counted(more, 'more change')}." if more > 0 else ""])
        offer = column(
            label("An earlier version of Stillroom read this table. Today’s would read it differently.", "strong"),
            label(text.strip()),
            row(button("Read Again", lambda: self._change()), label("Nothing is stored until you apply it.", "muted")),
        )
        add(self._older_reading, panel(row(picture("warning"), offer, margin=10), "notice"))

    def _change(self, **options: Any) -> None:
        self._options = self._options.changed(**options)
        self.apply.setEnabled(False)
        imports = self._session.workspace.imports
        dataset = self._dataset
        wanted = self._options

        def reread(progress: Progress) -> tuple[Any, ...]:
            draft = imports.reread(dataset, wanted, progress)
            return draft, *_peek(draft.read.rows, draft.read.misfits)

        def show(found: tuple[Any, ...]) -> None:
            self._draft = draft = found[0]
            self._show(draft.read.receipt, draft.read.columns, *found[1:])
            self.apply.setEnabled(True)

        self.objection.setText("Reading again…")
        self._reading.request(reread, show, self.objection.setText, delay=0.2)

    def _show(self, receipt: Receipt, columns: list[Column], rows: Any, misfits: Any) -> None:
        self._receipt = receipt
        self.objection.clear()
        self.account.setText(
            f"{counted(receipt.lines_in, 'line')} in: {counted(receipt.rows_kept, 'row')} kept, "
            f"{int(bool(receipt.header_line))} header, "
            f"{len(receipt.set_aside):,} set aside, {receipt.empty_lines:,} empty."
        )
        notes = [Finding(text=doubt.as_taken, tone="warning") for doubt in receipt.doubts]
        notes += [Finding(text=note) for note in receipt.notes]
        self._notes.show_only(
            *finding_rows(notes[:50] or [Finding(text="Every line and cell was read plainly.", tone="good")])
        )
        current = max(self.columns.currentIndex().row(), 0)
        self.columns.fill(
            ["Column", "Type", "Unit", "Missing", "Did not fit", "Total"],
            [
                (
                    c.name,
                    TYPE_NAMES[c.type],
                    receipt.readings[c.name].unit.replace(MIXED, "mixed"),
                    f"{c.missing:,}",
                    f"{receipt.misfits.get(c.name, 0):,}",
                    self._total(c, receipt),
                )
                for c in columns
            ],
        )
        self.columns.selectRow(min(current, len(columns) - 1))
        self.rows.fill_from(rows, columns)
        self.misfits.fill(["Line", "Column", "Original text"], ArrowRows(misfits))
        self.tabs.setTabText(1, f"Lines set aside ({len(receipt.set_aside):,})")
        self.tabs.setTabText(2, f"Cells that did not fit ({len(misfits):,})")
        self.aside.blockSignals(True)
        self.aside.clear()
        kept = [(line, "kept by you") for line in self._options.keep_lines]
        for line, text in sorted(
            [(line.line, f"{line.why}: {shortened(line.text, 200)}") for line in receipt.set_aside] + kept
        ):
            item = QListWidgetItem(f"Line {line:,}, {text}", self.aside)
            item.setData(Qt.ItemDataRole.UserRole, line)
            item.setCheckState(Qt.CheckState.Checked if line in self._options.keep_lines else Qt.CheckState.Unchecked)
        self.aside.blockSignals(False)

    def _total(self, profile: Column, receipt: Receipt) -> str:
        if profile.total is None or profile.name in self._labels or receipt.readings[profile.name].unit == MIXED:
            return ""
        if abs(profile.total) >= 1e13:  # Its pennies are past a float's precision.
            return to_digits(profile.total, 15, grouped=True)
        return f"{profile.total:,.2f}".removesuffix(".00")

    def _current_column(self) -> str:
        return str(self.columns.content.rows[max(self.columns.currentIndex().row(), 0)][0])

    def _show_column(self) -> None:
        name = self._current_column()
        self._column_name.setText(f"Read “{name}” as")
        if not self.column_reading.missing.hasFocus():
            self.column_reading.show_reading(self._receipt.readings[name])

    def _change_column(self) -> None:
        self._change(readings=self._options.readings | {self._current_column(): self.column_reading.value()})

    def _keep_line(self, item: QListWidgetItem) -> None:
        self._change(keep_lines=sorted(set(self._options.keep_lines) ^ {item.data(Qt.ItemDataRole.UserRole)}))

    def _apply(self) -> None:
        if draft := self._draft:
            imports = self._session.workspace.imports
            self._session.change_table("Storing the table", lambda _: imports.accept(draft))
        self.accept()


def _peek(rows: Any, misfits: Any) -> tuple[Any, Any]:
    return Pages(rows).read(0, 100), Pages(misfits).read(0, 2**31)
