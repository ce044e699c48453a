"""The Document tab: a page as it looks or as it was read, with a quote highlighted; and search."""

from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap, QTextCursor
from PySide6.QtWidgets import QLabel, QLineEdit, QMenu, QScrollArea, QSpinBox, QStackedWidget, QTextEdit

from stillroom.chat.turns import Turn
from stillroom.core.documents import Citation, Document
from stillroom.core.wording import counted, shortened
from stillroom.documents.tabular import tables_in
from stillroom.ui.files import choose_files
from stillroom.ui.flow import WordyButton
from stillroom.ui.jobs import Latest
from stillroom.ui.session import Session
from stillroom.ui.theme import icon
from stillroom.ui.widgets import Page, button, column, empty_state, having, label, panel, row

MARKER = QColor(255, 205, 0, 90)


class DocumentView(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._loading = Latest(session.jobs, self)
        self._quote = ""
        self.document: Document | None = None
        self._read: dict[int, Any] = {}
        self.boxes: list[Any] = []
        self._name = label(role="title")
        self._about = label(role="muted")
        self.search = having(
            QLineEdit(),
            placeholderText="Search all documents",
            accessibleName="Search the documents",
            clearButtonEnabled=True,
        )
        self.search.addAction(icon("find"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.textChanged.connect(self._search)
        self.number = having(QSpinBox(), accessibleName="Page", minimum=1, keyboardTracking=False, prefix="Page ")
        self.number.valueChanged.connect(self._show_page)
        self.as_text = button("Text", self._show_page, hint="Show the text as it was read")
        self.tables = button("Tables", symbol="table", hint="Add one of its tables to the project")
        self.as_text.setCheckable(True)
        self.tables.setMenu(menu := QMenu(self.tables))
        menu.aboutToShow.connect(partial(self._list_tables, menu))
        self.picture = QLabel(alignment=Qt.AlignmentFlag.AlignHCenter)
        self.text = having(QTextEdit(readOnly=True), accessibleName="The page’s text")
        self.text.document().setDocumentMargin(16)
        self._scroll = QScrollArea(widgetResizable=True)
        self.hits = Page(gap=6, margin=0)
        self.shown = QStackedWidget()
        self._scroll.setWidget(self.picture)
        for view in (self._scroll, self.text, self.hits):
            self.shown.addWidget(view)
        turns = [
            button("", partial(self.number.stepBy, step), "quiet", side, hint)
            for step, side, hint in ((-1, "left", "Previous page"), (1, "right", "Next page"))
        ]
        summary = button("Summarise", self._summarise, "primary")
        page = column(
            row(column(self._name, self._about, gap=2), summary),
            row(self.search, turns[0], self.number, turns[1], self.as_text, self.tables, gap=6),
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
        self.setCurrentIndex(bool(document))
        if document:
            self._name.setText(document.name)
            self._about.setText(" ".join([f"{counted(document.pages, 'page')}.", *document.notes]))
            self.as_text.setVisible(bool(document.file))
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

    def _show_page(self) -> None:
        number = self.number.value() - 1
        quote = self._quote
        document = self.document
        width = int(max(self.shown.width() - 20, 500) * self.devicePixelRatio())
        as_text = self.as_text.isChecked()
        assert document

        def fetch(_: object) -> tuple[Any, ...]:
            pages, sheets = self._pages(document)
            if not sheets or as_text:
                return pages[number], None, []
            picture = sheets.picture(number, int(width * 1.5)).convert("RGBA")
            image = QImage(
                picture.tobytes(), picture.width, picture.height, QImage.Format.Format_RGBA8888
            ).scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            return (
                pages[number],
                image.copy(),
                sheets.boxes(number, quote) if quote and quote in pages[number].text else [],
            )

        self._loading.request(fetch, lambda found: self._draw(*found))

    def _draw(self, page: Any, image: QImage | None, boxes: list[Any]) -> None:
        self.boxes = boxes
        if image is None or (self._quote in page.text and self._quote and not boxes):
            return self._write(page)
        with QPainter(image) as painter:
            for left, top, right, bottom in boxes:
                painter.fillRect(
                    QRectF(
                        left * image.width() - 1,
                        top * image.height(),
                        (right - left) * image.width() + 3,
                        (bottom - top) * image.height(),
                    ),
                    MARKER,
                )
        image.setDevicePixelRatio(self.devicePixelRatio())
        self.picture.setPixmap(QPixmap.fromImage(image))
        self.picture.adjustSize()
        self.shown.setCurrentWidget(self._scroll)
        return self._scroll.verticalScrollBar().setValue(
            int(boxes[0][1] * image.deviceIndependentSize().height()) - 120 if boxes else 0
        )

    def _write(self, page: Any) -> None:
        text = page.text.replace("\n", "\n\n")
        self.text.setPlainText(text)
        self.shown.setCurrentWidget(self.text)
        quote = self._quote.replace("\n", "\n\n")
        marks = []
        if quote and (start := text.find(quote)) >= 0:
            mark: Any = QTextEdit.ExtraSelection()
            cursor = self.text.textCursor()
            cursor.setPosition(len(text[:start].encode("utf-16-le")) // 2)  # Qt counts in UTF-16.
            self.text.setTextCursor(cursor)
            self.text.verticalScrollBar().setValue(
                self.text.verticalScrollBar().value() + self.text.cursorRect().top() - 120
            )
            cursor.setPosition(cursor.position() + len(quote.encode("utf-16-le")) // 2, QTextCursor.MoveMode.KeepAnchor)
            mark.cursor = cursor
            mark.format.setBackground(MARKER)
            marks.append(mark)
        self.text.setExtraSelections(marks)

    def _search(self, query: str) -> None:
        def show(hits: list[Any]) -> None:
            cited = [hit.passage.cite(hit.passage.text) for hit in hits]
            found = [
                WordyButton(c.place, partial(self.show_citation, c), label(shortened(c.quote, 280), "small"))
                for c in cited
            ]
            self.hits.show_only(*found if found else [label("Nothing was found.", "muted")])
            self.shown.setCurrentWidget(self.hits)

        workspace = self._session.workspace
        among = sorted(self._session.ticked) or None
        if query.strip():
            self._loading.request(lambda _: workspace.documents.library(among).search(query, 15), show, delay=0.3)
        else:
            self._show_page()

    def _list_tables(self, menu: QMenu) -> None:
        session = self._session
        document = self.document
        assert document
        menu.clear()
        for found in sorted(
            tables_in(self._pages(document)[0]), key=lambda found: abs(found.page - self.number.value())
        )[:15]:
            title = (
                f"Page {found.page}, {counted(len(found.grid), 'row')}: "
                f"{shortened(', '.join(filter(None, found.grid[0])), 50)}"
            )
            menu.addAction(
                title.replace("&", "&&"),
                partial(
                    session.change_table,
                    "Adding the table",
                    partial(session.workspace.documents.add_table, document, found),
                ),
            )

    def _summarise(self) -> None:
        if document := self.document:
            self._session.jobs.start(
                self._session.workspace.chats.send(
                    self._session.chat(), f"Summarise {document.name}", Turn(documents=[document.name])
                ),
                "Summarising",
            )
