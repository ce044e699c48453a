"""Dialogs that look at a table: one column's profile, and the quality overview."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from stillroom.core.chart import Chart
from stillroom.core.digits import readable, text_for_reading
from stillroom.core.runs import Finding
from stillroom.core.wording import counted, percent
from stillroom.project.records import Version
from stillroom.tables.quality import ColumnDetail, Fault, column_detail, find_faults
from stillroom.tables.records import NUMERIC, TYPE_NAMES, Column
from stillroom.ui.data.step_dialog import open_step
from stillroom.ui.jobs import Latest
from stillroom.ui.outputs import chart_card
from stillroom.ui.session import Session
from stillroom.ui.suiting import numbers_that_name
from stillroom.ui.widgets import Dialog, Page, add, button, column, finding_rows, label, panel, row

MOST_FAULTS = 40


class ProfileDialog(Dialog):
    def __init__(
        self, session: Session, parent: QWidget, version: Version, about: Column, show_rows: Callable[[str], Any]
    ) -> None:
        super().__init__(parent, "Column Profile", 720, 660)
        self._about = about
        self._rows = version.rows
        self._show_rows = show_rows
        self.page = Page(margin=0)
        self.page.show_only(label("Looking at every row…", "muted"))
        kind = f"{TYPE_NAMES[about.type]}. {about.label}".strip()
        self.lay_out(
            column(label(about.name, "title"), label(kind, "muted"), gap=2),
            self.page,
            buttons=[None, button("Close", self.reject)],
        )

        def look(_: object) -> tuple[ColumnDetail, bool]:
            workspace, table = session.workspace, session.project.datasets[version.table].name
            is_a_label = about.type in NUMERIC and about.name in numbers_that_name(
                workspace.catalogues.current(), table
            )
            return column_detail(workspace.tables.engine, workspace.tables.rows(version), about), is_a_label

        Latest(session.jobs, self).request(look, lambda found: self._show(*found))

    def _show(self, detail: ColumnDetail, is_a_label: bool) -> None:
        """A number that is a label, such as a postcode, has no middle, total or outliers."""
        about = self._about
        figures = {
            "Different values": f"{detail.distinct:,}",
            "Missing": f"{about.missing:,} ({percent(about.missing / max(self._rows, 1))})",
        }
        figures |= {
            name: readable(value, grouped=True) if about.type in NUMERIC and not is_a_label else text_for_reading(value)
            for name, value in detail.figures.items()
            if not is_a_label or name in ("Lowest", "Highest")
        }
        tiles = [
            panel(column(label(name, "small"), label(value, "strong"), gap=2, margin=10), "card")
            for name, value in figures.items()
        ]
        self.page.show_only(row(*tiles[:4]), row(*tiles[4:]))
        if detail.outliers and not is_a_label:
            show = button("Show These Rows", lambda: self._show_rows(detail.outlier_condition))
            show.clicked.connect(self.accept)
            add(
                self.page.box,
                panel(
                    row(
                        label(f"{counted(detail.outliers, 'outlier')}, far from the middle half of the values."),
                        show,
                        margin=10,
                    ),
                    "notice",
                ),
            )
        common: list[list[Any]] = [
            [readable(float(value)) if about.type == "number" else value, count] for value, count in detail.common
        ]
        charts = [Chart(mark="bar", title="Commonest values", x=about.name, y="Rows", rows=common)] if common else []
        is_spread = about.type in NUMERIC and not is_a_label and detail.distinct > 10
        if is_spread and about.low is not None and about.high is not None:
            step = (about.high - about.low) / len(about.histogram)
            bars: list[list[Any]] = [
                [about.low + (number + 0.5) * step, count] for number, count in enumerate(about.histogram)
            ]
            charts.insert(0, Chart(mark="histogram", title="Distribution", x=about.name, y="Rows", rows=bars))
        add(
            self.page.box,
            *(chart_card(chart) for chart in charts),
        )


class QualityDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Data Quality", 820, 600)
        self._session = session
        self._looking = Latest(session.jobs, self)
        self.page = Page(gap=8, margin=0)
        about = label("Each fix is a step that you preview first, and can undo.", "muted")
        self.lay_out(
            column(label("What may be wrong in this table", "title"), about, gap=2),
            self.page,
            buttons=[None, button("Close", self.reject)],
        )
        session.table_chosen.connect(self._look)
        self._look()

    def _look(self) -> None:
        version = self._session.version
        workspace = self._session.workspace
        assert version

        def look(_: object) -> list[Fault]:
            return find_faults(workspace.tables.engine, workspace.tables.rows(version), version.columns, version.rows)

        self.page.show_only(label("Looking at every row…", "muted"))
        self._looking.request(look, self._show)

    def _show(self, faults: list[Fault]) -> None:
        fine = Finding(
            text="No gaps, duplicates, near-identical categories or impossible values were found.", tone="good"
        )
        self.page.show_only(*finding_rows([] if faults else [fine]))
        for kind in dict.fromkeys(fault.kind for fault in faults):
            alike = [fault for fault in faults if fault.kind == kind]
            add(self.page.box, label(kind, "strong"))
            for fault in alike[:MOST_FAULTS]:
                fix = button("Fix…", partial(open_step, self._session, self, type(fault.fix), dict(fault.fix)))
                add(
                    self.page.box,
                    panel(
                        row(column(label(fault.text), label(fault.fix.title(), "small"), gap=2), fix, margin=10), "card"
                    ),
                )
            if len(alike) > MOST_FAULTS:
                add(
                    self.page.box,
                    label(f"And {len(alike) - MOST_FAULTS:,} more, which appear as these are fixed.", "muted"),
                )
