"""The Document tab: a page as it looks or as it was read, with a quote highlighted; and search."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLineEdit, QMenu, QSpinBox, QStackedWidget

from stillroom.chat.turns import Turn
from stillroom.core.documents import Citation, Document
from stillroom.core.wording import counted
from stillroom.documents.tabular import tables_in
from stillroom.ui.chat.sources import found_passage
from stillroom.ui.files import choose_files
from stillroom.ui.jobs import Latest
from stillroom.ui.page_picture import PagePicture
from stillroom.ui.page_text import PageText
from stillroom.ui.session import Session
from stillroom.ui.theme import icon
from stillroom.ui.widgets import Page, button, column, empty_state, having, label, menu_text, panel, row

MOST_TABLES_LISTED = 15
CLOSER = 1.75
RESIZING = 0.15
"""The seconds that a page waits for its width to settle."""


class DocumentView(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._loading = Latest(session.jobs, self)
        self._quote = ""
        self._cited_page = 0
        self._drawn_width = 0
        self.document: Document | None = None
        self._read: dict[int, Any] = {}
        self.boxes: list[Any] = []
        self._name = label(role="title")
        self._about = label(role="muted")
        self.search = having(
            QLineEdit(),
            placeholderText="Search the documents",
            accessibleName="Search the documents",
            clearButtonEnabled=True,
        )
        self.search.addAction(icon("find"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.textChanged.connect(lambda: self._search())
        self.search.returnPressed.connect(self._search)
        self.number = having(QSpinBox(), accessibleName="Page", minimum=1, keyboardTracking=False, prefix="Page ")
        self.number.valueChanged.connect(lambda: self._show_page())
        self.as_text = button("Text", self._show_page, hint="Show the text as it was read")
        self.tables = button("Tables", symbol="table", hint="Add one of its tables to the project")
        self.closer = button("Zoom", self._show_page, hint="Show the page larger")
        self.as_text.setCheckable(True)
        self.closer.setCheckable(True)
        self.tables.setMenu(menu := QMenu(self.tables))
        menu.aboutToShow.connect(partial(self._list_tables, menu))
        self.picture = PagePicture()
        self.picture.resized.connect(self._fit_again)
        self.text = PageText()
        self.hits = Page(gap=6, margin=0)
        self.shown = QStackedWidget()
        for view in (self.picture, self.text, self.hits):
            self.shown.addWidget(view)
        self._back = button("", partial(self.number.stepBy, -1), "quiet", "left", "Previous page")
        self._on = button("", partial(self.number.stepBy, 1), "quiet", "right", "Next page")
        summary = button("Summarise", self._summarise, "primary")
        page = column(
            row(column(self._name, self._about, gap=2), summary),
            row(self.search, self._back, self.number, self._on, self.closer, self.as_text, self.tables, gap=6),
            gap=10,
            margin=16,
        )
        page.addWidget(self.shown, 1)
        choose = button(
            "Choose Files…", lambda: choose_files(self, "Add Documents", session.add_files, several=True), "primary"
        )
        self.addWidget(
            empty_state(
                "document",
                "No document yet",
                "Drop PDFs, Word files, slides, scans or a whole folder anywhere on this window.",
                choose,
            )
        )
        self.addWidget(panel(page))
        session.document_chosen.connect(self._follow)

    def showEvent(self, event: object) -> None:
        if not self.document:
            self._open()

    def _follow(self) -> None:
        self.document = None
        self._read = {}
        if self.isVisible():
            self._open()

    def hideEvent(self, event: object) -> None:
        self._read = {}  # An open PDF takes memory, and must be closed before Python ends.

    def show_citation(self, citation: Citation) -> None:
        self._session.document_id = self._session.workspace.documents.named(citation.document).id
        self._session.tab_wanted.emit("Document")
        self._open(citation.page, citation.quote)

    def _open(self, page: int = 1, quote: str = "") -> None:
        id = self._session.document_id
        self.document = (document := self._session.project.documents[id] if id else None)
        self._quote = quote
        self._cited_page = page
        self.setCurrentIndex(bool(document))
        if document:
            self._name.setText(document.name)
            self._about.setText(" ".join([f"{counted(document.pages, 'page')}.", *document.notes]))
            self.as_text.setVisible(bool(document.file))
            self.closer.setVisible(bool(document.file))
            self.tables.setVisible(bool(document.tables))
            self.number.blockSignals(True)
            self.number.setMaximum(document.pages)
            self.number.setValue(page)
            self.number.blockSignals(False)
            self._show_page()

    def _pages(self, document: Document) -> Any:
        if not (read := self._read.get(document.id)):
            documents = self._session.workspace.documents
            read = documents.pages(document), documents.sheets(document) if document.file else None
            self._read = {document.id: read}
        return read

    def _show_page(self, delay: float = 0) -> None:
        number = self.number.value() - 1
        quote = self._quote
        document = self.document
        width = self._drawn_width = self._width()
        as_text = self.as_text.isChecked()
        is_cited = self.number.value() == self._cited_page
        assert document
        self._back.setEnabled(number > 0)
        self._on.setEnabled(number + 1 < document.pages)
        self.closer.setEnabled(not as_text)

        def fetch(_: object) -> tuple[Any, ...]:
            pages, sheets = self._pages(document)
            if not sheets or as_text:
                return pages[number], None, []
            picture = sheets.picture(number, int(width * 1.5)).convert("RGBA")
            image = QImage(
                picture.tobytes(), picture.width, picture.height, QImage.Format.Format_RGBA8888
            ).scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            # A quote from an earlier reading may stand on its page in other words than today's text has.
            is_here = quote and (is_cited or quote in pages[number].text)
            return pages[number], image.copy(), _boxes_of(quote, sheets, number) if is_here else []

        self._loading.request(fetch, lambda found: self._draw(*found), delay=delay)

    def _draw(self, page: Any, image: QImage | None, boxes: list[Any]) -> None:
        self.boxes = boxes
        is_only_in_the_text = self._quote and self._quote in page.text and not boxes
        if image is None or is_only_in_the_text:
            self.shown.setCurrentWidget(self.text)
            self.text.show_page(page, self._quote)
        else:
            self.shown.setCurrentWidget(self.picture)
            self.picture.show_page(image, boxes)

    def _fit_again(self) -> None:
        is_shown = self.document and self.shown.currentWidget() is self.picture
        if is_shown and self._drawn_width != self._width():
            self._show_page(delay=RESIZING)

    def _width(self) -> int:
        return int(self.picture.room * (CLOSER if self.closer.isChecked() else 1))

    def _search(self) -> None:
        query = self.search.text()
        workspace = self._session.workspace
        among = sorted(self._session.ticked) or None

        def show(hits: list[Any]) -> None:
            cited = [hit.passage.cite(hit.passage.text) for hit in hits]
            where = f"the {counted(len(among), 'ticked document')}" if among else "all documents"
            heading = f"The best passages in {where}" if hits else f"Nothing was found in {where}."
            found = [found_passage(citation, query, self.show_citation) for citation in cited]
            self.hits.show_only(label(heading, "muted"), *found)
            self.shown.setCurrentWidget(self.hits)

        if query.strip():
            self._loading.request(lambda _: workspace.documents.search(query, 15, among), show, delay=0.3)
        else:
            self._show_page()

    def _list_tables(self, menu: QMenu) -> None:
        session = self._session
        document = self.document
        assert document
        menu.clear()
        nearest = sorted(tables_in(self._pages(document)[0]), key=lambda found: abs(found.page - self.number.value()))
        menu.addAction("Add to the project:").setEnabled(False)
        for found in sorted(nearest[:MOST_TABLES_LISTED], key=lambda found: found.page):
            labels = ", ".join(filter(None, (row[0] for row in found.grid[1:6])))
            title = f"Page {found.page}, {counted(len(found.grid) - 1, 'row')}: {labels}"
            adding = partial(session.workspace.documents.add_table, document, found)
            menu.addAction(menu_text(title, 80), partial(session.change_table, "Adding the table", adding))
        if len(nearest) > MOST_TABLES_LISTED:
            menu.addAction(f"These are the nearest of {len(nearest):,}. Turn the page for others.").setEnabled(False)

    def _summarise(self) -> None:
        if document := self.document:
            self._session.jobs.start(
                self._session.workspace.chats.send(
                    self._session.chat(), f"Summarise {document.name}", Turn(documents=[document.name])
                ),
                "Summarising",
            )


def _boxes_of(quote: str, sheets: Any, number: int) -> list[Any]:
    """The lines of a quote may stand apart, as a table's header and one of its rows do."""
    lines = quote.split("\n") if "\n" in quote else []
    return sheets.boxes(number, quote) or [box for line in lines for box in sheets.boxes(number, line)]
