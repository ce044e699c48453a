"""Pinning a result to the report, and notes on it."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from stillroom.core.events import Event, Removed, Saved
from stillroom.core.tiles import Tile
from stillroom.project.records import Note
from stillroom.reports.arranging import Item, key_of
from stillroom.ui.session import Session
from stillroom.ui.theme import icon
from stillroom.ui.widgets import Dialog, Page, button, column, having, label, panel, row

PIN = "Pin to the report"


class NotesDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget, about: str) -> None:
        super().__init__(parent, "Notes", 520, 380)
        self._session = session
        self._about = about
        self.page = Page(gap=8, margin=0)
        self.entry = having(QLineEdit(), accessibleName="A new note", placeholderText="Add a note")
        self.lay_out(
            label("Notes", "title"),
            self.page,
            buttons=[self.entry, button("Add", self._add, "primary"), button("Close", self.reject)],
        )
        self._show()
        self.entry.setFocus()

    def _add(self) -> None:
        self._session.workspace.reports.add_note(self._about, self.entry.text())
        self.entry.clear()
        self._show()

    def _delete(self, note: Note) -> None:
        self._session.workspace.reports.remove_note(note)
        self._show()

    def _show(self) -> None:
        def card(note: Note) -> QWidget:
            delete = button(
                "",
                partial(self._delete, note),
                "quiet",
                "close",
                "Delete this note",
            )
            return panel(
                row(column(label(note.text), label(f"{note.who}, {note.at[:10]}", "small"), gap=2), delete, margin=10),
                "card",
            )

        cards = list(map(card, self._session.workspace.reports.notes(self._about)))
        self.page.show_only(*cards or [label("Notes travel with the project, and show in the report.", "muted")])


class PinButton(QPushButton):
    """It follows the report, where its tile can be removed, brought back or turned into a view."""

    def __init__(self, session: Session, item: Item) -> None:
        super().__init__(autoDefault=False)
        having(self, role="pin", icon=icon("pin"), checkable=True, accessibleName=PIN, toolTip=PIN)
        self._reports = session.workspace.reports
        self._item = item
        self._tile: Tile | None = None
        self._follow()
        self.clicked.connect(self._toggle)
        session.happened.connect(self._on_event)

    def _toggle(self) -> None:
        try:
            if self.isChecked():
                self._reports.pin(self._item)
            else:
                self._reports.unpin(self._item)
        finally:
            self._follow()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Saved | Removed) and isinstance(tile := event.record, Tile):
            was_its_tile = self._tile and self._tile.id == tile.id
            if was_its_tile or tile.subject == key_of(self._item):
                self._follow()

    def _follow(self) -> None:
        self._tile = self._reports.tile_of(self._item)
        self.setChecked(bool(self._tile))


def marking_buttons(session: Session, parent: QWidget, item: Item) -> list[QPushButton]:
    reports = session.workspace.reports

    def count() -> None:
        note.setText(str(len(reports.notes(key_of(item))) or ""))

    def open_notes() -> None:
        dialog = NotesDialog(session, parent, key_of(item))
        dialog.finished.connect(count)
        dialog.open()

    note = button("", open_notes, "quiet", "note", "Notes")
    count()
    return [note, PinButton(session, item)]
