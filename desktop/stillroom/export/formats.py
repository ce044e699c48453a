"""A report as HTML, PDF or DOCX. In each, users' text stays text."""

import base64
import io
import re
from collections.abc import Callable
from html import escape
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from stillroom.core.colours import colours
from stillroom.core.formatting import written
from stillroom.core.pages import Block, Grid, Page
from stillroom.core.paths import bundled
from stillroom.export.pictures import picture_of

INK = colours("light")
WIDTH = 460
"""Of the text, in points."""
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
EAST_ASIAN = re.compile("[\u3000-\u9fff\uff00-\uffef]+")


def write_html(report: Any, path: Path) -> None:
    import jinja2

    page = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(
        bundled("resources", "report.html").read_text("utf-8")
    )
    path.write_text(
        page.render(report=report, colours=INK, picture=lambda chart: base64.b64encode(picture_of(chart)[0]).decode()),
        "utf-8",
    )


def _widths(table: Any) -> list[float]:
    longest = [min(max(map(len, cells)), 26) + 6 for cells in zip(*table.shown, strict=True)]
    return [WIDTH * each / sum(longest) for each in longest]


def write_pdf(report: Any, path: Path) -> None:
    import matplotlib
    from reportlab import platypus
    from reportlab.lib.enums import TA_LEFT, TA_RIGHT
    from reportlab.lib.pagesizes import A4
    from reportlab.lib.styles import ParagraphStyle
    from reportlab.pdfbase import cidfonts, pdfmetrics, ttfonts

    for name, file in (("plain", "DejaVuSans.ttf"), ("bold", "DejaVuSans-Bold.ttf")):
        pdfmetrics.registerFont(ttfonts.TTFont(name, Path(matplotlib.get_data_path(), "fonts", "ttf", file)))
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))

    def text(words: str, size: float = 9.5, ink: str = "text", bullet: str | None = None, **style: Any) -> Any:
        marked = EAST_ASIAN.sub(
            r'<font name="STSong-Light">\g<0></font>', escape(CONTROL.sub("", words), quote=False)
        ).replace("\n", "<br/>")
        usual = {
            "fontName": "plain",
            "fontSize": size,
            "leading": size * 1.45,
            "textColor": INK[ink],
            "spaceAfter": size * 0.4,
        }
        return platypus.Paragraph(marked, ParagraphStyle("", **usual | style), bullet)

    story = [text(report.title, 20, fontName="bold", spaceAfter=2), text(report.byline, 8.5, "muted")]
    for section in report.sections:
        story.append(text(section.title, 12.5, "accent", fontName="bold", spaceBefore=16, keepWithNext=True))
        if section.lead:
            story.append(text(section.lead, 11, keepWithNext=len(section.lead) < 300))
        story += [text(point, bullet="•", leftIndent=12) for point in section.points]
        for image, height in map(picture_of, section.charts):
            story.append(platypus.Image(io.BytesIO(image), WIDTH, WIDTH * height))
            story[-1].spaceBefore = 6
        if table := section.table:
            cells = [
                [
                    text(cell, 8, fontName="plain" if n else "bold", alignment=TA_RIGHT if right else TA_LEFT)
                    for cell, right in zip(row, table.numeric, strict=True)
                ]
                for n, row in enumerate(table.shown)
            ]
            lines = [
                ("BACKGROUND", (0, 0), (-1, 0), INK["window"]),
                ("LINEBELOW", (0, 0), (-1, -1), 0.4, INK["line"]),
                ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ]
            grid = platypus.Table(cells, _widths(table), style=lines, repeatRows=1, spaceBefore=4, spaceAfter=6)
            story.append(platypus.KeepTogether([grid]) if len(cells) <= 11 else grid)
        story += [text(line, 8, "muted") for line in (table.note if table else "", *section.small) if line]

    def number(canvas: Any, document: Any) -> None:
        canvas.setFont("plain", 8)
        canvas.setFillColor(INK["muted"])
        canvas.drawCentredString(A4[0] / 2, 30, str(document.page))

    margin = (A4[0] - WIDTH) / 2 - 6
    pages = platypus.SimpleDocTemplate(
        str(path), pagesize=A4, title=report.title, leftMargin=margin, rightMargin=margin, topMargin=54, bottomMargin=54
    )
    pages.build(story, onFirstPage=number, onLaterPages=number)


def write_docx(report: Any, path: Path) -> None:
    import docx
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Mm, Pt, RGBColor

    document: Any = docx.Document()
    document.core_properties.title = report.title[:200]
    document.core_properties.author = ""
    document.core_properties.comments = ""
    page = document.sections[0]
    page.page_width = Mm(210)
    page.page_height = Mm(297)
    page.left_margin = page.right_margin = (page.page_width - Pt(WIDTH)) // 2
    document.styles["Normal"].font.name = "Calibri"

    def text(
        words: str,
        size: float = 10.5,
        ink: str = "text",
        style: str | None = None,
        into: Any = None,
        bold: bool = False,
    ) -> Any:
        paragraph = into or document.add_paragraph(style=style)
        font = paragraph.add_run(CONTROL.sub("", words)).font
        font.size = Pt(size)
        font.bold = bold
        font.color.rgb = RGBColor.from_string(INK[ink][1:].upper())
        paragraph.paragraph_format.space_after = Pt(2 if into else 5)
        return paragraph

    text(report.title, 22, bold=True)
    text(report.byline, 9, "muted")
    for section in report.sections:
        text(section.title, 14, "accent", "Heading 1", bold=True)
        if section.lead:
            text(section.lead, 12).paragraph_format.keep_with_next = bool(section.charts or section.table)
        for point in section.points:
            text(point, style="List Bullet")
        for chart in section.charts:
            document.add_picture(io.BytesIO(picture_of(chart)[0]), width=Pt(WIDTH))
        if table := section.table:
            grid = document.add_table(len(table.shown), len(table.numeric), "Light Shading Accent 5")
            grid.autofit = False
            for column, width, right, cells in zip(
                grid.columns, _widths(table), table.numeric, zip(*table.shown, strict=True), strict=True
            ):
                column.width = Pt(width)
                for row, (cell, words) in enumerate(zip(column.cells, cells, strict=True)):
                    cell.width = Pt(width)
                    paragraph = text(words, 9, into=cell.paragraphs[0], bold=not row)
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else None
                    paragraph.paragraph_format.keep_with_next = row < len(cells) - 1
        for line in filter(None, (table.note if table else "", *section.small)):
            text(line, 9, "muted").paragraph_format.space_before = Pt(4)
    packed = io.BytesIO()  # A zip file that fails on disk prints a traceback when it is collected.
    document.save(packed)
    path.write_bytes(packed.getbuffer())


def _table(grid: Grid) -> Any:
    rows = [[written(value, format) for value, format in zip(row, grid.formats, strict=True)] for row in grid.rows]
    numeric = [place >= grid.labels for place in range(len(grid.formats))]
    return SimpleNamespace(shown=[*grid.headings, *rows], numeric=numeric, note=grid.note)


def _section(block: Block) -> Any:
    figure = written(block.headline.value, block.headline.format) if block.headline else ""
    lead = "\n".join(filter(None, [figure, block.text, block.warning]))
    table = _table(block.grids[0]) if block.grids else None
    return SimpleNamespace(**vars(block), lead=lead, table=table)


def _report(page: Page) -> Any:
    sections = [_section(block) for block in (*page.blocks, *page.closing)]
    return SimpleNamespace(title=page.title, byline=f"{page.scope} {page.byline}", sections=sections)


def _write_xlsx(page: Page, path: Path) -> None:
    from stillroom.tables.export import write_workbook

    findings = ("Findings", ["Title", "Finding"], [(block.title, _section(block).lead) for block in page.blocks])
    sheets = [(block.title, grid.headings[-1], grid.rows) for block in page.blocks for grid in block.grids]
    write_workbook([findings, *sheets], path)


KINDS = {"PDF": ".pdf", "Word": ".docx", "Web page": ".html", "Excel workbook": ".xlsx", "Jupyter notebook": ".ipynb"}
"""What a report can be saved as. A notebook is made from the project, and the others from a page."""
WRITERS: dict[str, Callable[[Page, Path], None]] = {
    ".pdf": lambda page, path: write_pdf(_report(page), path),
    ".docx": lambda page, path: write_docx(_report(page), path),
    ".html": lambda page, path: write_html(_report(page), path),
    ".xlsx": _write_xlsx,
}
