"""The panes of one open project."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from stillroom.core.chats import Message
from stillroom.core.documents import Citation
from stillroom.core.studies import StatisticsStudy
from stillroom.core.views import PivotView
from stillroom.ui.analysis.model import ModelView
from stillroom.ui.analysis.runs import Runs
from stillroom.ui.analysis.studies import Studies
from stillroom.ui.analysis.view import AnalysisView
from stillroom.ui.browser import Browser
from stillroom.ui.catalogue.view import CatalogueView
from stillroom.ui.chat.pane import ChatPane
from stillroom.ui.data.view import DataView
from stillroom.ui.documents import DocumentView
from stillroom.ui.explore.exploration import TileEdit
from stillroom.ui.explore.sql_page import PinnedSql
from stillroom.ui.explore.view import ExploreView
from stillroom.ui.layout import remembered
from stillroom.ui.project.upkeep import Upkeep
from stillroom.ui.report.offer import DashboardOffer
from stillroom.ui.report.view import ReportView
from stillroom.ui.session import Session
from stillroom.ui.statistics.view import ROOMY, StatisticsView
from stillroom.ui.widgets import column, panel

PAGES: dict[str, Callable[[Session, Runs], QWidget]] = {
    "Data": DataView,
    "Explore": lambda session, _: ExploreView(session),
    "Statistics": lambda session, _: StatisticsView(session),
    "Catalogue": lambda session, _: CatalogueView(session),
    "Analysis": AnalysisView,
    "Model": ModelView,
    "Document": lambda session, _: DocumentView(session),
    "Report": lambda session, _: ReportView(session),
}
WITH_THEIR_OWN_UNDO = ("Explore", "Statistics", "Report")
"""On any other tab, undo takes back a change to the table."""


class Panes(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.session = session
        self.runs = Runs(session, self)
        self.chat = ChatPane(session, self.runs)
        self.browser = Browser(session)
        self.upkeep = Upkeep(session, self)
        self.studies = Studies(session, self)
        self.pinned_sql = PinnedSql(session, self)
        self.tabs = QTabWidget()
        self._pages: dict[str, Any] = {}
        self._boxes = {name: column() for name in PAGES}
        for name, box in self._boxes.items():
            self.tabs.addTab(panel(box), name)
        self._boxes["Data"].addWidget(DashboardOffer(session))
        self.setCentralWidget(self.tabs)
        self.browser_dock = self._dock(
            "Browser", panel(column(self.browser, margin=8)), Qt.DockWidgetArea.LeftDockWidgetArea
        )
        self.chat_dock = self._dock("Chat", self.chat, Qt.DockWidgetArea.RightDockWidgetArea)
        self.browser_dock.setMinimumWidth(196)
        self.chat_dock.setMinimumWidth(360)
        self.restoreState(remembered("panes"))
        self._is_chat_aside = False
        """It gave its room to Statistics, and comes back with any other tab."""
        self._is_chat_kept = False
        """The analyst brought it back beside Statistics, so it no longer gives way."""
        self.chat_dock.visibilityChanged.connect(self._follow_the_chat)
        self.tabs.currentChanged.connect(self._follow_the_tab)
        session.citation_wanted.connect(self._show_citation)
        session.tab_wanted.connect(self.show_tab)
        session.explore_wanted.connect(self._explore)
        session.edit_wanted.connect(self._edit_a_tile)
        session.statistics_wanted.connect(self._open_statistics)
        if (run := session.run) and run.status != "done":
            self.show_tab("Analysis")
        elif session.document_id and not session.dataset_id:
            self.show_tab("Document")
        self._building = QTimer(self, interval=150)
        self._building.timeout.connect(self._build_the_next)

    def showEvent(self, event: object) -> None:
        self._building.start()

    def hideEvent(self, event: object) -> None:
        self._building.stop()  # The project may be closing.

    def _build_the_next(self) -> None:
        """Build one more tab, starting with the one that shows."""
        self._building.setInterval(500)
        if self.tab not in self._pages:
            self._follow_the_tab()
        elif name := next((name for name in PAGES if name not in self._pages), None):
            self._page(name)
        else:
            self._building.stop()

    def _page(self, name: str) -> Any:
        """The tab's page, built when it is first needed, as building all at once would stall the window."""
        if name not in self._pages:
            self._pages[name] = PAGES[name](self.session, self.runs)
            self._boxes[name].addWidget(self._pages[name])
            if name in WITH_THEIR_OWN_UNDO:
                self._pages[name].history_changed.connect(self._enable_undo)
            if name == "Statistics":
                self._pages[name].chat_toggled.connect(self.chat_dock.setVisible)
                self._follow_the_chat()
        return self._pages[name]

    @property
    def tab(self) -> str:
        """The name of the one that shows."""
        return self.tabs.tabText(self.tabs.currentIndex())

    @property
    def explore(self) -> ExploreView:
        return self._page("Explore")

    @property
    def statistics(self) -> StatisticsView:
        return self._page("Statistics")

    @property
    def data(self) -> DataView:
        return self._page("Data")

    @property
    def catalogue(self) -> CatalogueView:
        return self._page("Catalogue")

    @property
    def analysis(self) -> AnalysisView:
        return self._page("Analysis")

    @property
    def model(self) -> ModelView:
        return self._page("Model")

    @property
    def document(self) -> DocumentView:
        return self._page("Document")

    @property
    def report(self) -> ReportView:
        return self._page("Report")

    def _follow_the_tab(self) -> None:
        self._share_the_room()
        self._page(self.tab).show()
        self.browser.follow(self.tab)
        self._enable_undo()

    def _share_the_room(self) -> None:
        """On a small screen, a form and its tables need the chat's room as well."""
        if self.tab != "Statistics" and self._is_chat_aside:
            self._is_chat_aside = False
            self.chat_dock.show()
        elif self.tab == "Statistics" and self.tabs.width() < ROOMY and self.chat_dock.isVisible():
            self._is_chat_aside = not self._is_chat_kept
            self.chat_dock.setVisible(self._is_chat_kept)

    def _follow_the_chat(self) -> None:
        is_shown = not self.chat_dock.isHidden()
        if self.tab == "Statistics":
            self._is_chat_kept = is_shown
            self._is_chat_aside = self._is_chat_aside and not is_shown
        if "Statistics" in self._pages:
            self.statistics.chat_switch.setChecked(is_shown)

    def arrangement(self) -> QByteArray:
        """For the next start, which does not begin on Statistics."""
        if self._is_chat_aside:
            self.chat_dock.show()
        return self.saveState()

    def _open_statistics(self, study: StatisticsStudy, tile: TileEdit | None) -> None:
        self.show_tab("Statistics")
        self.statistics.open(study, tile)

    def _explore(self, wanted: PivotView | Message) -> None:
        self.show_tab("Explore")
        self.explore.open(wanted)

    def _edit_a_tile(self, view: PivotView, title: str, save: Callable[[PivotView], Any]) -> None:
        self.show_tab("Explore")
        self.explore.edit(view, title, save)

    @property
    def can_undo(self) -> bool:
        if self.tab in WITH_THEIR_OWN_UNDO:
            return self._page(self.tab).can_undo
        dataset = self.session.dataset
        return dataset is not None and len(dataset.history) > 1

    @property
    def can_redo(self) -> bool:
        if self.tab in WITH_THEIR_OWN_UNDO:
            return self._page(self.tab).can_redo
        dataset = self.session.dataset
        return dataset is not None and bool(dataset.undone)

    def undo(self) -> None:
        (self._page(self.tab) if self.tab in WITH_THEIR_OWN_UNDO else self.data).undo()

    def redo(self) -> None:
        if self.tab in WITH_THEIR_OWN_UNDO:
            self._page(self.tab).redo()
        else:
            self.data.undo(redo=True)

    def _enable_undo(self) -> None:
        window: Any = self.window()
        if self.isVisible():
            window.commands["Undo"][0].setEnabled(self.can_undo)
            window.commands["Redo"][0].setEnabled(self.can_redo)

    def _show_citation(self, citation: Citation) -> None:
        self.document.show_citation(citation)

    def _dock(self, name: str, content: QWidget, side: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(name, self)
        dock.setObjectName(name)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(content)
        self.addDockWidget(side, dock)
        return dock

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(PAGES).index(name))

    def focus_browser(self) -> None:
        self.browser_dock.show()
        self.browser.setFocus()

    def focus_chat(self) -> None:
        self.chat_dock.show()
        self.chat.entry.setFocus()
