"""A page as a PDF on A4 paper."""

from pathlib import Path

from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from stillroom.core.apa import Italics, runs_of
from stillroom.core.chart import Chart
from stillroom.core.pages import Page
from stillroom.core.wording import shortened
from stillroom.export.contents import INK, opening_of, running_title
from stillroom.export.flow import Flow, Frame
from stillroom.export.pdf_charts import draw_chart
from stillroom.export.pdf_text import Pen
from stillroom.export.shaping import width_of
from stillroom.export.strips import INDENT, LEADING, ROW_MARGIN, Line, Measures, Row
from stillroom.export.tables import PADDING, spread

MARGIN = 36
FOOTER = 12
PAPER = Measures(
    width=A4[0] - 2 * MARGIN,
    height=A4[1] - 2 * MARGIN - FOOTER,
    gap=9,
    padding=9,
    sizes={
        "name": 19,
        "title": 10,
        "warning": 8,
        "figure": 21,
        "comparison": 8,
        "text": 9,
        "point": 9,
        "caption": 8,
        "small": 7,
    },
    table_size=7.8,
    chart_pixel=0.6,
    chart_growth=1,
    kept_whole=340,
)
BASELINE = 1.02
"""How far below the top of a line its letters stand, as a multiple of their size."""
COLOURS = {name: HexColor(code) for name, code in INK.items()}
NO_FONT = "Some characters on this page are in a script that this PDF has no font for. Word and web pages show them."


def write(page: Page, path: Path) -> None:
    flow = Flow(PAPER)
    flow.add_words(opening_of(page))
    flow.add_blocks(page.blocks)
    flow.add_blocks(page.closing, has_borders=False)
    canvas = Canvas(None, A4, pageCompression=1, lang="en")
    canvas.setTitle(page.title)
    canvas.setAuthor("")
    canvas.setSubject(page.scope)
    canvas.setCreator("Stillroom")
    sheet = _Sheet(canvas)
    footer = running_title(page, PAPER.width * 0.85 / PAPER.sizes["small"])
    for number, frames in enumerate(flow.pages, 1):
        sheet.start()
        for frame in frames:
            sheet.draw(frame)
        sheet.finish(footer, f"{number} of {len(flow.pages)}")
    sheet.pen.embed_fonts()
    path.write_bytes(canvas.getpdfdata())


class _Sheet:
    """Draws one page after another. Places count down from the top left of the usable area."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self.pen = Pen(canvas)
        self._ink = ""
        self._bookmarks = 0

    def start(self) -> None:
        self._canvas.translate(MARGIN, A4[1] - MARGIN)
        self._canvas.setStrokeColor(COLOURS["line"])
        self._canvas.setLineWidth(0.5)
        self._ink = ""
        self.pen.lacked_a_glyph = False

    def finish(self, footer: str, number: str) -> None:
        size = PAPER.sizes["small"]
        y = -PAPER.height - 2 * FOOTER
        self._use("muted")
        self.pen.write(footer, 0, y, size)
        self.pen.write(number, PAPER.width - size * width_of(number), y, size)
        if self.pen.lacked_a_glyph:
            self._use("warning")
            self.pen.write(NO_FONT, 0, y + FOOTER, size)
        self._canvas.showPage()

    def draw(self, frame: Frame) -> None:
        if frame.padding:
            self._canvas.roundRect(frame.left, -frame.top - frame.height, frame.width, frame.height, 4)
        left = frame.left + frame.padding
        for top, strip in frame.placed():
            match strip.content:
                case Line() as line:
                    self._line(line, left, top, frame.inner_width)
                    if line.words.role == "title" and line.is_first and not frame.is_continued:
                        self._bookmark(line.words.text, frame.top)
                case Row() as row:
                    self._row(row, left, top, strip.height)
                case Chart() as chart:
                    draw_chart(chart, self.pen, (left, -top), (frame.inner_width, strip.height), PAPER.chart_pixel)

    def _use(self, ink: str) -> None:
        if ink != self._ink:
            self._canvas.setFillColor(COLOURS[ink])
            self._ink = ink

    def _fill(self, ink: str, left: float, top: float, width: float, height: float) -> None:
        self._use(ink)
        self._canvas.rect(left, -top - height, width, height, stroke=0, fill=1)

    def _bookmark(self, title: str, top: float) -> None:
        self._bookmarks += 1
        key = f"tile{self._bookmarks}"
        self._canvas.bookmarkHorizontalAbsolute(key, A4[1] - MARGIN - top)
        self._canvas.addOutlineEntry(shortened(title, 90), key)

    def _line(self, line: Line, left: float, top: float, width: float) -> None:
        words = line.words
        y = -top - line.size * BASELINE
        if words.role == "warning":
            self._fill("warning_soft", left, top - 0.5, width, line.size * LEADING + 1.5)
            left += line.size * INDENT / 2
        self._use(words.ink)
        if words.role == "point":
            if line.is_first:
                self.pen.write("•", left, y, line.size)
            left += line.size * INDENT
        self._write(line.text.rstrip(), left, y, line.size, words.italics, words.is_bold)

    def _write(
        self, text: str, x: float, y: float, size: float, italics: Italics, is_bold: bool, is_tabular: bool = False
    ) -> None:
        for run, is_italic in runs_of(text, italics):
            self.pen.write(run, x, y, size, is_bold, is_tabular, is_italic)
            if italics == "symbols":
                x += size * width_of(run, is_bold, is_tabular)

    def _rule(self, left: float, top: float, width: float) -> None:
        self._canvas.setStrokeColor(COLOURS["text"])
        self._canvas.line(left, -top, left + width, -top)
        self._canvas.setStrokeColor(COLOURS["line"])

    def _row(self, row: Row, left: float, top: float, height: float) -> None:
        size = PAPER.table_size * row.part.scale
        whole = size * sum(row.part.widths)
        if row.cells[0].fill:
            self._fill(row.cells[0].fill, left, top + 0.25, whole, height - 0.25)
        if row.is_ruled:
            self._canvas.line(left, -top - height, left + whole, -top - height)
        for cell, lines, width in zip(row.cells, row.lines, spread(row.cells, row.part.widths), strict=True):
            self._use(cell.ink)
            for number, text in enumerate(map(str.rstrip, lines)):
                inset = PADDING
                if cell.align != "left":
                    spare = width - width_of(text, cell.is_bold, cell.is_number)
                    inset = spare - PADDING if cell.align == "right" else spare / 2
                y = -top - size * (ROW_MARGIN + number * LEADING + BASELINE)
                if text:
                    self._write(text, left + size * inset, y, size, cell.italics, cell.is_bold, cell.is_number)
            for side in cell.rules:
                self._rule(left, top if side == "top" else top + height, size * width)
            left += size * width
