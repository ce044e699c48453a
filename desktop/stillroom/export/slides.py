"""A page as PowerPoint slides, with text, tables and charts that can be edited there."""

import io
from itertools import groupby
from pathlib import Path
from typing import Any

import pptx
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from stillroom.core.apa import Italics, runs_of
from stillroom.core.chart import Chart
from stillroom.core.pages import Page
from stillroom.export.contents import INK, Words, opening_of, running_title
from stillroom.export.flow import Flow, Frame
from stillroom.export.native import native_of
from stillroom.export.pictures import png_of
from stillroom.export.shaping import width_of
from stillroom.export.slide_charts import add_chart, rgb
from stillroom.export.strips import INDENT, LEADING, ROW_MARGIN, Line, Measures, Row, Strip
from stillroom.export.tables import PADDING

# Lengths are in points.
WIDTH = 960
HEIGHT = 540
LEFT = 40
TOP = 68
SLIDE = Measures(
    width=WIDTH - 2 * LEFT,
    height=432,
    gap=12,
    padding=12,
    sizes={
        "title": 14,
        "warning": 12,
        "figure": 30,
        "comparison": 12,
        "text": 14,
        "point": 13,
        "caption": 12,
        "small": 10,
    },
    table_size=12,
    chart_pixel=0.9,
    chart_growth=1.6,
    kept_whole=float("inf"),
)
TITLE_SIZE = 22
FOOT = 508
OPENING, TITLE_ONLY = 0, 5
"""The places of two layouts in python-pptx's template."""
NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
ALIGNMENTS = {"left": PP_ALIGN.LEFT, "center": PP_ALIGN.CENTER, "right": PP_ALIGN.RIGHT}
A = nsdecls("a")


def write(page: Page, path: Path) -> None:
    flow = Flow(SLIDE)
    flow.add_blocks(page.blocks)
    if page.closing:
        flow.new_page()
        flow.add_blocks(page.closing, has_borders=False)
    deck = _new_deck(page)
    _add_opening(deck, page)
    footer = running_title(page, SLIDE.width * 0.9 / SLIDE.sizes["small"])
    usual_title = running_title(Page(page.title, ""), SLIDE.width / TITLE_SIZE)
    for number, frames in enumerate(filter(None, flow.pages), 2):
        slide = deck.slides.add_slide(deck.slide_layouts[-1])
        slide.shapes.title.text = _lifted_title(frames) or usual_title
        for frame in frames:
            _add_frame(slide.shapes, frame)
        _add_foot(slide.shapes, footer, number)
    packed = io.BytesIO()  # A zip file that fails on disk prints a traceback when it is collected.
    deck.save(packed)
    path.write_bytes(packed.getbuffer())


def _box(*lengths: float) -> list[Any]:
    return [Pt(length) for length in lengths]


def _place(shape: Any, *box: float) -> None:
    shape.left, shape.top, shape.width, shape.height = _box(*box)
    shape.text_frame.margin_left = shape.text_frame.margin_right = 0


def _flat(shape: Any) -> Any:
    """Without the template's shadow."""
    shape.element.find(".//{*}effectRef").set("idx", "0")
    return shape


def _new_deck(page: Page) -> Any:
    """Wide, with one layout for the opening slide and one for the rest."""
    deck: Any = pptx.Presentation()
    deck.core_properties.title = page.title[:200]
    deck.core_properties.author = deck.core_properties.last_modified_by = deck.core_properties.comments = ""
    opening, plain = deck.slide_layouts[OPENING], deck.slide_layouts[TITLE_ONLY]
    for layout in list(deck.slide_layouts):
        if layout not in (opening, plain):
            deck.slide_layouts.remove(layout)
    master = deck.slide_master
    for shape in master.placeholders:
        shape.left, shape.width = (length * Pt(WIDTH) // deck.slide_width for length in (shape.left, shape.width))
    deck.slide_width, deck.slide_height = _box(WIDTH, HEIGHT)
    deck.element.find("{*}sldSz").attrib.pop("type", None)
    _place(master.placeholders[0], LEFT, 18, SLIDE.width, 42)
    style = master.element.find(".//{*}titleStyle/{*}lvl1pPr")
    style.set("algn", "l")
    style.find("{*}defRPr").attrib.update({"sz": str(TITLE_SIZE * 100), "b": "1"})
    _place(opening.placeholders[0], 2 * LEFT, 110, WIDTH - 4 * LEFT, 160)
    _place(opening.placeholders[1], 2 * LEFT, 292, WIDTH - 4 * LEFT, 200)
    return deck


def _add_opening(deck: Any, page: Page) -> None:
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    title, subtitle = (shape.text_frame for shape in slide.placeholders)
    title.vertical_anchor = MSO_ANCHOR.BOTTOM
    for words in opening_of(page):
        size = {"name": 40 if len(words.text) < 80 else 24, "text": 20}.get(words.role, 14)
        _add_paragraphs(title if words.role == "name" else subtitle, words.text, size, words.is_bold, words.ink)
    rule = _flat(slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *_box(2 * LEFT, 278, 64, 4)))
    rule.line.fill.background()
    rule.fill.solid()
    rule.fill.fore_color.rgb = rgb(INK["accent"])


def _lifted_title(frames: list[Frame]) -> str:
    """A tile that has a slide to itself gives it its title, if that is short, and then fills it with no border."""
    frame = frames[0]
    line = frame.strips[0].content
    if len(frames) > 1 or not isinstance(line, Line) or line.words.role != "title":
        return ""
    if line.text != line.words.text or width_of(line.text, True) * TITLE_SIZE > SLIDE.width:
        return ""
    del frame.strips[0]
    frame.left = frame.padding = 0
    frame.width = SLIDE.width
    frame.fill(SLIDE.height)
    return line.text


def _add_foot(shapes: Any, footer: str, number: int) -> None:
    size = SLIDE.sizes["small"]
    _add_paragraphs(_text_box(shapes, LEFT, FOOT, SLIDE.width * 0.9, 16), footer, size, False, "muted")
    corner = _text_box(shapes, WIDTH - LEFT - 50, FOOT, 50, 16)
    (paragraph,) = _add_paragraphs(corner, str(number), size, False, "muted", "right")
    field = parse_xml(f'<a:fld {A} id="{{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}}" type="slidenum"/>')
    run = paragraph.runs[0]._r
    field.extend(list(run))
    paragraph._p.replace(run, field)


def _kind_of(placed: tuple[float, Strip]) -> object:
    """Neighbouring strips of one kind make one shape."""
    match placed[1].content:
        case Row(part=part):
            return id(part)
        case Chart():
            return id(placed[1])
    return None


def _add_frame(shapes: Any, frame: Frame) -> None:
    if frame.padding:
        box = _box(LEFT + frame.left, TOP + frame.top, frame.width, frame.height)
        card = _flat(shapes.add_shape(MSO_SHAPE.ROUNDED_RECTANGLE, *box))
        card.adjustments[0] = 5 / min(frame.width, frame.height)
        card.fill.background()
        card.line.color.rgb = rgb(INK["line"])
    for _, group in groupby(frame.placed(), _kind_of):
        tops, strips = zip(*group, strict=True)
        place = (LEFT + frame.left + frame.padding, TOP + tops[0], frame.inner_width, sum(s.height for s in strips))
        first = strips[0].content
        if isinstance(first, Chart):
            _add_chart(shapes, first, place)
        elif isinstance(first, Row):
            _add_table(shapes, strips, place)
        elif any(strip.content for strip in strips):
            _add_text(_text_box(shapes, *place), strips)


def _text_box(shapes: Any, *place: float) -> Any:
    box = shapes.add_textbox(*_box(*place)).text_frame
    box.word_wrap = True
    box.margin_left = box.margin_right = box.margin_top = box.margin_bottom = 0
    return box


def _add_paragraphs(
    box: Any, text: str, size: float, is_bold: bool, ink: str, align: str = "left", italics: Italics = "none"
) -> list[Any]:
    paragraphs = []
    for line in text.removesuffix("\n").split("\n"):
        first = box.paragraphs[0]
        paragraph = box.add_paragraph() if len(first._p) else first
        paragraph.alignment = ALIGNMENTS[align]
        paragraph.line_spacing = Pt(size * LEADING)
        if line:
            for part, is_italic in runs_of(line, italics):
                run = paragraph.add_run()
                run.text = part
                run.font.size = Pt(size)
                run.font.bold = is_bold
                run.font.italic = is_italic or None
                run.font.color.rgb = rgb(INK[ink])
        else:  # It would be as tall as PowerPoint's usual text.
            paragraph._p.get_or_add_endParaRPr().set("sz", str(round(size * 100)))
        paragraphs.append(paragraph)
    return paragraphs


def _add_text(box: Any, strips: tuple[Strip, ...]) -> None:
    def words_of(strip: Strip) -> Words | None:
        return strip.content.words if isinstance(strip.content, Line) else None

    space = 0.0
    for words, group in groupby(strips, words_of):
        same = list(group)
        if words is None:
            space = sum(strip.height for strip in same)
            continue
        lines = [strip.content for strip in same if isinstance(strip.content, Line)]
        size = lines[0].size
        text = "".join(line.text for line in lines)
        first, *_ = _add_paragraphs(box, text, size, words.is_bold, words.ink, italics=words.italics)
        first.space_before = Pt(space)
        if words.role == "point":
            properties = first._p.get_or_add_pPr()
            properties.attrib.update({"marL": str(Pt(size * INDENT)), "indent": str(-Pt(size * INDENT))})
            properties.append(parse_xml(f'<a:buChar {A} char="•"/>'))


def _add_chart(shapes: Any, chart: Chart, place: tuple[float, ...]) -> None:
    if native := native_of(chart):
        shape = add_chart(shapes, native, _box(*place))
    else:
        picture = png_of(chart, place[2] / SLIDE.chart_pixel, place[3] / SLIDE.chart_pixel)
        shape = shapes.add_picture(io.BytesIO(picture), *_box(*place))
    shape._element.find(".//{*}cNvPr").set("descr", chart.title)


def _add_table(shapes: Any, strips: tuple[Strip, ...], place: tuple[float, ...]) -> None:
    rows = [strip.content for strip in strips if isinstance(strip.content, Row)]
    widths = rows[0].part.widths
    size = SLIDE.table_size * rows[0].part.scale
    table = shapes.add_table(len(rows), len(widths), *_box(*place)).table
    table.horz_banding = False
    table._tbl.find(".//{*}tableStyleId").text = NO_TABLE_STYLE
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width * size)
    for drawn, row, strip in zip(table.rows, rows, strips, strict=True):
        drawn.height = Pt(strip.height)
        places = iter(drawn.cells)
        for cell, lines in zip(row.cells, row.lines, strict=True):
            spanned = [next(places) for _ in range(cell.span)]
            if cell.span > 1:
                spanned[0].merge(spanned[-1])
            for box in spanned:
                text = "".join(lines) if box is spanned[0] else ""
                _add_paragraphs(box.text_frame, text, size, cell.is_bold, cell.ink, cell.align, cell.italics)
                box.margin_left = box.margin_right = Pt(size * PADDING)
                box.margin_top = box.margin_bottom = Pt(size * ROW_MARGIN)
                if cell.fill:
                    box.fill.solid()
                    box.fill.fore_color.rgb = rgb(INK[cell.fill])
                if row.is_ruled:
                    box._tc.get_or_add_tcPr().insert(0, _rule("bottom", "line"))
                for side in reversed(cell.rules):
                    box._tc.get_or_add_tcPr().insert(0, _rule(side, "text"))


def _rule(side: str, ink: str) -> Any:
    tag = {"top": "a:lnT", "bottom": "a:lnB"}[side]
    return parse_xml(f'<{tag} {A} w="6350"><a:solidFill><a:srgbClr val="{rgb(INK[ink])}"/></a:solidFill></{tag}>')
