"""The panes of one open project."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from stillroom.ui.analysis.model import ModelView
from stillroom.ui.analysis.runs import Runs
from stillroom.ui.analysis.view import AnalysisView
from stillroom.ui.browser import Browser
from stillroom.ui.chat.pane import ChatPane
from stillroom.ui.data.view import DataView
from stillroom.ui.documents import DocumentView
from stillroom.ui.layout import remembered
from stillroom.ui.project.upkeep import Upkeep
from stillroom.ui.report import ReportView
from stillroom.ui.session import Session
from stillroom.ui.widgets import column, panel

if TYPE_CHECKING:
    from stillroom.ui.analysis.studies import Studies


class Panes(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.session, self.runs = session, Runs(session, self)
        self.data = DataView(session, self.runs)
        self.analysis = AnalysisView(session, self.runs)
        self.model = ModelView(session, self.runs)
        self.chat = ChatPane(session, self.runs)
        self.browser = Browser(session)
        self._pages: dict[str, QWidget] = {"Data": self.data, "Analysis": self.analysis, "Model": self.model}
        self.document = DocumentView(session)
        self.report = ReportView(session)
        self._pages |= {"Document": self.document, "Report": self.report}
        self.upkeep, self.tabs = Upkeep(session, self), QTabWidget()
        for name, page in self._pages.items():
            self.tabs.addTab(page, name)
        self.setCentralWidget(self.tabs)
        self.browser_dock = self._dock(
            "Browser", panel(column(self.browser, margin=8)), Qt.DockWidgetArea.LeftDockWidgetArea
        )
        self.chat_dock = self._dock("Chat", self.chat, Qt.DockWidgetArea.RightDockWidgetArea)
        self.browser_dock.setMinimumWidth(196)
        self.chat_dock.setMinimumWidth(360)
        self.resizeDocks([self.browser_dock, self.chat_dock], [200, 430], Qt.Orientation.Horizontal)
        self.restoreState(remembered("panes"))
        self.tabs.currentChanged.connect(lambda number: self.browser.follow(self.tabs.tabText(number)))
        session.tab_wanted.connect(self.show_tab)
        if (run := session.run) and run.status != "done":
            self.show_tab("Analysis")
        elif session.document_id and not session.dataset_id:
            self.show_tab("Document")

    def _dock(self, name: str, content: QWidget, side: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(name, self)
        dock.setObjectName(name)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(content)
        self.addDockWidget(side, dock)
        return dock

    @cached_property
    def studies(self) -> "Studies":
        from stillroom.ui.analysis.studies import Studies

        return Studies(self.session, self)

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentWidget(self._pages[name])

    def focus_browser(self) -> None:
        self.browser_dock.show()
        self.browser.setFocus()

    def focus_chat(self) -> None:
        self.chat_dock.show()
        self.chat.entry.setFocus()
