"""A page as a Word document. Tiles that stand side by side are the cells of a table without borders."""

import io
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Mm, Pt, RGBColor

from stillroom.charts.layout import natural_height
from stillroom.core.apa import runs_of
from stillroom.core.chart import Chart
from stillroom.core.pages import Block, Grid, Page
from stillroom.export.contents import (
    BOLD,
    INK,
    Role,
    Words,
    contents_of,
    lines_that_fit,
    opening_of,
    running_title,
    small,
    tile_width,
)
from stillroom.export.pictures import png_of
from stillroom.export.tables import PADDING, ROWS_KEPT_TOGETHER, Cell, Part, Table

# Lengths are in points.
WIDTH = 510
GAP = 14
TABLE_SIZE = 9
MEASURED_SIZE = 8.4
"""The size at which the font that is measured is as wide as the tables' own."""
CHART_PIXEL = 0.6
TALLEST_CHART = 600
ROWS_BESIDE_OTHERS = 30
"""Word repeats no headings in a table within a table, so a longer one gets a line to itself."""
STYLES: dict[Role, tuple[str, float, float]] = {
    "name": ("Title", 22, 0),
    "title": ("Heading 1", 12, 12),
    "warning": ("Warning", 9.5, 3),
    "figure": ("Figure", 22, 0),
    "comparison": ("Comparison", 9.5, 0),
    "text": ("Body Text", 10.5, 3),
    "point": ("List Bullet", 10.5, 2),
    "caption": ("Caption", 9.5, 6),
    "small": ("Small Print", 8, 3),
}
"""The name of each role's style, its size, and the space above it."""
W = nsdecls("w")


def _colour(ink: str) -> str:
    return INK[ink][1:].upper()


def _twentieths(points: float) -> int:
    return round(points * 20)


def _rule(side: str, space: int = 0, ink: str = "line") -> str:
    return f'<w:{side} w:val="single" w:sz="4" w:space="{space}" w:color="{_colour(ink)}"/>'


def _shading(ink: str) -> str:
    return f'<w:shd {W} w:val="clear" w:color="auto" w:fill="{_colour(ink)}"/>'


def write(page: Page, path: Path) -> None:
    document: Any = docx.Document()
    document.core_properties.title = page.title[:200]
    document.core_properties.author = ""
    document.core_properties.comments = ""
    _set_up(document, running_title(page, WIDTH * 0.9 / STYLES["small"][1]))
    for words in opening_of(page):
        _add_words(document, words)
    for line in (*lines_that_fit(page.blocks, _fits), *lines_that_fit(page.closing, _fits)):
        if len(line) == 1:
            _add_block(document, line[0])
        else:
            _add_side_by_side(document, line)
    packed = io.BytesIO()  # A zip file that fails on disk prints a traceback when it is collected.
    document.save(packed)
    path.write_bytes(packed.getbuffer())


def _fits(block: Block) -> bool:
    room = tile_width(block.width, WIDTH, GAP) / MEASURED_SIZE
    return all(len(grid.rows) <= ROWS_BESIDE_OTHERS and Table(grid).fits(room) for grid in block.grids)


def _style(document: Any, name: str, size: float, space: float, is_bold: bool = False, decoration: str = "") -> None:
    styles = document.styles
    style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    style.base_style = styles["Normal"]
    if name != STYLES["point"][0]:
        style.element._remove_pPr()
    if decoration:
        style.element.get_or_add_pPr().append(parse_xml(decoration))
    if name == STYLES["title"][0]:
        style.element.get_or_add_pPr().append(parse_xml(f'<w:outlineLvl {W} w:val="0"/>'))
    style.element._remove_rPr()
    style.font.bold = style.font.cs_bold = is_bold
    style.font.color.rgb = RGBColor.from_string(_colour("text"))
    style.font.size = Pt(size)
    # Thai, Hindi and Arabic have a size of their own.
    style.element.rPr.append(parse_xml(f'<w:szCs {W} w:val="{round(size * 2)}"/>'))
    style.paragraph_format.space_before = Pt(space)
    style.paragraph_format.space_after = Pt(0)
    style.paragraph_format.line_spacing = 1
    style.paragraph_format.keep_with_next = is_bold


def _set_up(document: Any, footer: str) -> None:
    document.styles["Normal"].font.name = "Calibri"
    decorations = {"title": f"<w:pBdr {W}>{_rule('top', 5)}</w:pBdr>", "warning": _shading("warning_soft")}
    for role, (name, size, space) in STYLES.items():
        _style(document, name, size, space, role in BOLD, decorations.get(role, ""))
    _style(document, "Cell", TABLE_SIZE, 0)
    _style(document, "Space", 4, 0)
    section = document.sections[0]
    section.page_width = Mm(210)
    section.page_height = Mm(297)
    section.left_margin = section.right_margin = (section.page_width - Pt(WIDTH)) // 2
    section.top_margin = Pt(42)
    section.bottom_margin = Pt(52)
    section.footer_distance = Pt(26)
    foot = section.footer.paragraphs[0]
    foot.style = STYLES["small"][0]
    foot.text = f"{footer}\t"
    foot.paragraph_format.tab_stops.add_tab_stop(Pt(WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    foot._p.append(parse_xml(f'<w:fldSimple {W} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))


def _add_side_by_side(document: Any, line: list[Block]) -> None:
    table = document.add_table(1, len(line))
    table.autofit = False
    table._tbl.tblPr.find("{*}tblLayout").addnext(parse_xml(_margins(0, 0)))
    if all(map(_is_short, line)):
        table.rows[0]._tr.get_or_add_trPr().append(parse_xml(f"<w:cantSplit {W}/>"))
    for block, column, cell in zip(line, table.columns, table.rows[0].cells, strict=True):
        gap = 0 if block is line[-1] else GAP
        column.width = cell.width = Pt(tile_width(block.width, WIDTH, GAP) + gap)
        margin = f'<w:tcMar {W}><w:right w:w="{_twentieths(gap)}" w:type="dxa"/></w:tcMar>'
        cell._tc.get_or_add_tcPr().append(parse_xml(margin))
        empty = cell.paragraphs[0]._p
        _add_block(cell, block)
        if len(cell.paragraphs) > 1:
            cell._tc.remove(empty)
    document.add_paragraph(style="Space")  # Word joins two tables that touch.


def _is_short(block: Block) -> bool:
    """Sure to fit on a page. Word cuts off a row that may not be split and does not."""
    rows = sum(len(grid.rows) for grid in block.grids)
    letters = sum(len(content.text) for content in contents_of(block) if isinstance(content, Words))
    letters += sum(len(value) for grid in block.grids for row in grid.rows for value in row if isinstance(value, str))
    return sum(map(natural_height, block.charts)) <= 400 and rows <= ROWS_KEPT_TOGETHER and letters < 100 * block.width


def _add_block(holder: Any, block: Block) -> None:
    """`holder` is the document, or a cell."""
    width = tile_width(block.width, WIDTH, GAP)
    for content in contents_of(block):
        if isinstance(content, Words):
            _add_words(holder, content)
        elif isinstance(content, Grid):
            for part in Table(content).parts(width / MEASURED_SIZE):
                above = _add_words(holder, small(part.caption)) if part.caption else holder.add_paragraph(style="Space")
                above.paragraph_format.keep_with_next = True
                _add_table(holder.add_paragraph(style="Space"), part)
        else:
            _add_chart(holder, content, width)


def _add_words(holder: Any, words: Words) -> Any:
    paragraph = holder.add_paragraph(style=STYLES[words.role][0])
    if words.is_over_a_table:
        paragraph.paragraph_format.keep_with_next = True
    for text, is_italic in runs_of(words.text, words.italics):
        run = paragraph.add_run(text)
        if is_italic:
            run.italic = True
        if words.ink != "text":
            run.font.color.rgb = RGBColor.from_string(_colour(words.ink))
    return paragraph


def _add_chart(holder: Any, chart: Chart, width: float) -> None:
    picture = png_of(chart, width / CHART_PIXEL, min(natural_height(chart), TALLEST_CHART / CHART_PIXEL))
    run = holder.add_paragraph(style=STYLES["text"][0]).add_run()
    inline = run.add_picture(io.BytesIO(picture), Pt(width))._inline
    inline.attrib.update({"distL": "0", "distR": "0"})  # Or LibreOffice would move it aside.
    inline.docPr.set("descr", chart.title)


def _margins(across: float, down: float) -> str:
    sides = {"top": down, "left": across, "bottom": down, "right": across}
    margins = "".join(f'<w:{side} w:w="{_twentieths(size)}" w:type="dxa"/>' for side, size in sides.items())
    return f"<w:tblCellMar {W}>{margins}</w:tblCellMar>"


def _add_table(next_paragraph: Any, part: Part) -> None:
    """Written as XML, since python-docx goes through the whole table for each cell."""
    widths = [_twentieths(width * MEASURED_SIZE * part.scale) for width in part.widths]
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    borders = "" if part.table.grid.apa else f"<w:tblBorders>{_rule('bottom')}{_rule('insideH')}</w:tblBorders>"
    table = parse_xml(
        f'<w:tbl {W}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'{borders}<w:tblLayout w:type="fixed"/>'
        f"{_margins(PADDING * MEASURED_SIZE * part.scale, 1.5)}</w:tblPr><w:tblGrid>{columns}</w:tblGrid></w:tbl>"
    )
    next_paragraph._p.addprevious(table)
    for cells in part.table.headings(part.columns):
        table.append(_row(cells, part.scale, "<w:tblHeader/>", keeps_with_next=True))
    count = len(part.table.grid.rows)
    for number in range(count):
        keeps_with_next = count <= ROWS_KEPT_TOGETHER and number < count - 1
        table.append(_row(part.table.cells(number, part.columns), part.scale, "", keeps_with_next))


def _row(cells: list[Cell], scale: float, properties: str, keeps_with_next: bool) -> Any:
    if all(len(cell.text) < 200 for cell in cells):
        properties = f"<w:cantSplit/>{properties}"
    written = "".join(_cell(cell, scale, keeps_with_next) for cell in cells)
    return parse_xml(f"<w:tr {W}><w:trPr>{properties}</w:trPr>{written}</w:tr>")


def _cell(cell: Cell, scale: float, keeps_with_next: bool) -> str:
    box = f'<w:gridSpan w:val="{cell.span}"/>' if cell.span > 1 else ""
    if cell.rules:
        box += f"<w:tcBorders>{''.join(_rule(side, ink='text') for side in cell.rules)}</w:tcBorders>"
    if cell.fill:
        box += _shading(cell.fill)
    paragraph = '<w:pStyle w:val="Cell"/>'
    if keeps_with_next:
        paragraph += "<w:keepNext/>"
    if cell.align != "left":
        paragraph += f'<w:jc w:val="{cell.align}"/>'
    runs = "".join(_run(text, is_italic, cell, scale) for text, is_italic in runs_of(cell.text, cell.italics))
    return f"<w:tc>{box and f'<w:tcPr>{box}</w:tcPr>'}<w:p><w:pPr>{paragraph}</w:pPr>{runs}</w:p></w:tc>"


def _run(text: str, is_italic: bool, cell: Cell, scale: float) -> str:
    font = "<w:b/><w:bCs/>" if cell.is_bold else ""
    if is_italic:
        font += "<w:i/>"
    if cell.ink != "text":
        font += f'<w:color w:val="{_colour(cell.ink)}"/>'
    if scale < 1:
        font += "".join(f'<w:{name} w:val="{int(2 * TABLE_SIZE * scale)}"/>' for name in ("sz", "szCs"))
    lines = "<w:br/>".join(f'<w:t xml:space="preserve">{escape(line)}</w:t>' for line in text.split("\n"))
    return f"<w:r>{font and f'<w:rPr>{font}</w:rPr>'}{lines}</w:r>"
