"""The project's tables, analyses, models and chats."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from stillroom.core.chats import Chat
from stillroom.core.events import Event, Removed, Saved
from stillroom.core.runs import Model, Run
from stillroom.project.records import Dataset
from stillroom.ui.session import Session
from stillroom.ui.theme import icon
from stillroom.ui.widgets import tip

TARGET = Qt.ItemDataRole.UserRole


class Browser(QTreeWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._selected = session, f"table {session.dataset_id}"
        self.setAccessibleName("Project contents")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.itemClicked.connect(self._open)
        self.itemActivated.connect(self._open)
        session.happened.connect(self._on_event)
        session.tab_wanted.connect(self.follow)
        self._refresh()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Saved | Removed) and isinstance(event.record, Dataset | Run | Model | Chat):
            self._refresh()

    def follow(self, tab: str) -> None:
        kind = {"Data": "table", "Analysis": "analysis", "Model": "model"}[tab]
        self._selected = f"{kind} {self._session.dataset_id if kind == 'table' else self._session.run_id}"
        self._refresh()

    def _refresh(self) -> None:
        project = self._session.project
        sections = {
            ("Tables", "table"): [(dataset.name, dataset.id) for dataset in project.datasets.all()],
            ("Analyses", "analysis"): [(f"Predict {run.framing.target}", run.id) for run in project.runs.all()],
            ("Models", "model"): [(model.name, model.run) for model in project.models.all()],
            ("Chats", "chat"): [(chat.name, chat.id) for chat in project.chats.all()],
        }
        place = self.verticalScrollBar().value()
        self.clear()
        for (title, kind), entries in sections.items():
            if entries or kind == "table":
                heading = QTreeWidgetItem(self, [title.upper()])
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                font = self.font()
                font.setPixelSize(11)
                font.setBold(True)
                heading.setFont(0, font)
            for name, id in entries:
                item = QTreeWidgetItem(self, [name])
                item.setIcon(0, icon(kind))
                item.setToolTip(0, tip(name))
                item.setData(0, TARGET, f"{kind} {id}")
                if item.data(0, TARGET) == self._selected:
                    self.setCurrentItem(item)
        self.verticalScrollBar().setValue(place)

    def _open(self, item: QTreeWidgetItem) -> None:
        kind, _, id = (item.data(0, TARGET) or "").partition(" ")
        if kind == "table":
            self._session.show_table(int(id))
        elif kind == "chat":
            self._session.show_chat(int(id))
        elif kind:
            self._session.show_run(int(id), kind.title())
