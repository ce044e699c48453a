"""Pinning a result to the report, and notes on it."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QPushButton, QWidget

from stillroom.project.records import Note
from stillroom.reports.arranging import Item, key_of
from stillroom.ui.session import Session
from stillroom.ui.widgets import Dialog, Page, button, column, having, label, panel, row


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


def marking_buttons(session: Session, parent: QWidget, item: Item) -> list[QPushButton]:
    reports = session.workspace.reports

    def count() -> None:
        note.setText(str(len(reports.notes(key_of(item))) or ""))

    def open_notes() -> None:
        dialog = NotesDialog(session, parent, key_of(item))
        dialog.finished.connect(count)
        dialog.open()

    note = button("", open_notes, "quiet", "note", "Notes")
    pin = button(
        "", lambda: (reports.pin if pin.isChecked() else reports.unpin)(item), "pin", "pin", "Pin to the report"
    )
    pin.setCheckable(True)
    pin.setChecked(bool(reports.tile_of(item)))
    count()
    return [note, pin]
