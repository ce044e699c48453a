"""The project's tables, documents, analyses, models and chats."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QMenu, QTreeWidget, QTreeWidgetItem

from stillroom.core.chats import Chat
from stillroom.core.documents import Document
from stillroom.core.events import Event, Removed, Saved
from stillroom.core.runs import Model, Run
from stillroom.data.freshness import out_of_date
from stillroom.project.records import Dataset, Lesson
from stillroom.ui.renaming import ask_to_rename
from stillroom.ui.session import Session
from stillroom.ui.theme import icon
from stillroom.ui.widgets import tip

MOST_DOCUMENTS = 300
"""The most documents that are listed. The others are reached by search."""
TABS_OF_A_TABLE = ("Data", "Catalogue", "Explore", "Statistics")
TARGET = Qt.ItemDataRole.UserRole


def _table_of(item: QTreeWidgetItem | None) -> int:
    """The id of the table that the item stands for, or 0."""
    kind, _, id = ((item and item.data(0, TARGET)) or "").partition(" ")
    return int(id) if kind == "table" else 0


class Browser(QTreeWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._selected = f"table {session.dataset_id}"
        self._tab_for_tables = "Data"
        self.setAccessibleName("Project contents")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self._soon = QTimer(self, singleShot=True, interval=30)
        self._soon.timeout.connect(self._refresh)
        self.itemChanged.connect(self._tick)
        self.itemClicked.connect(self._open)
        self.itemActivated.connect(self._open)
        session.happened.connect(self._on_event)
        session.tab_wanted.connect(self.follow)
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(184, 600)

    def hideEvent(self, event: object) -> None:
        self._soon.stop()  # The project may be closing.

    def showEvent(self, event: object) -> None:
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F2 and (table := _table_of(self.currentItem())):
            ask_to_rename(self._session, self, table)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if table := _table_of(self.itemAt(event.pos()) if by_mouse else self.currentItem()):
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Open", lambda: self._session.show_table(table))
            menu.addAction("Rename…\tF2", lambda: ask_to_rename(self._session, self, table))
            menu.popup(event.globalPos())

    def _on_event(self, event: Event) -> None:
        is_listed = isinstance(event, Saved | Removed) and isinstance(
            event.record, Dataset | Lesson | Document | Run | Model | Chat
        )
        if is_listed and self.isVisible():
            self._soon.start()  # A folder of documents brings thousands of these.

    def follow(self, tab: str) -> None:
        self._tab_for_tables = tab if tab in TABS_OF_A_TABLE else "Data"
        kind = "table" if tab in TABS_OF_A_TABLE else tab.lower()
        session = self._session
        self._selected = (
            f"{kind} { {'table': session.dataset_id, 'document': session.document_id}.get(kind, session.run_id) }"
        )
        self._refresh()

    def _refresh(self) -> None:
        project = self._session.project
        ids = project.documents.ids()
        listed = sorted({*ids[:MOST_DOCUMENTS], self._session.document_id} & set(ids))
        sections = {
            ("Tables", "table"): [(dataset.name, dataset.id) for dataset in project.datasets.all()],
            ("Documents", "document"): [(project.documents[id].name, id) for id in listed],
            ("Analyses", "analysis"): [(f"Predict {run.framing.target}", run.id) for run in project.runs.all()],
            ("Models", "model"): [(model.name, model.run) for model in project.models.all()],
            ("Chats", "chat"): [(chat.name, chat.id) for chat in project.chats.all()],
        }
        stale = out_of_date(project)
        place = self.verticalScrollBar().value()
        self.blockSignals(True)
        self.clear()
        for (title, kind), entries in sections.items():
            if entries:
                heading = QTreeWidgetItem(
                    self,
                    [
                        title.upper()
                        + (f" ({len(listed)} OF {len(ids):,})" if kind == "document" and len(ids) > len(listed) else "")
                    ],
                )
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                font = self.font()
                font.setPixelSize(11)
                font.setBold(True)
                heading.setFont(0, font)
            for name, id in entries:
                item = QTreeWidgetItem(self, [name])
                if kind == "document":
                    item.setCheckState(
                        0, Qt.CheckState.Checked if name in self._session.ticked else Qt.CheckState.Unchecked
                    )
                else:
                    item.setIcon(0, icon(kind))
                item.setToolTip(0, tip(name + ("\nTick it to ask about it alone." if kind == "document" else "")))
                if kind == "table" and id in stale:
                    item.setIcon(0, icon("warning"))
                    item.setToolTip(0, tip(f"{name}\nOut of date. {stale[id]}"))
                    item.setData(0, Qt.ItemDataRole.AccessibleTextRole, f"{name}, out of date")
                item.setData(0, TARGET, f"{kind} {id}")
                if item.data(0, TARGET) == self._selected:
                    self.setCurrentItem(item)
        self.blockSignals(False)
        self.verticalScrollBar().setValue(place)

    def _tick(self, item: QTreeWidgetItem) -> None:
        ticked = self._session.ticked
        if item.checkState(0) == Qt.CheckState.Checked:
            ticked.add(item.text(0))
        else:
            ticked.discard(item.text(0))

    def _open(self, item: QTreeWidgetItem) -> None:
        kind, _, id = (item.data(0, TARGET) or "").partition(" ")
        if kind == "table":
            self._session.show_table(int(id), self._tab_for_tables)
        elif kind == "document":
            self._session.show_document(int(id))
        elif kind == "chat":
            self._session.show_chat(int(id))
        elif kind:
            self._session.show_run(int(id), kind.title())
