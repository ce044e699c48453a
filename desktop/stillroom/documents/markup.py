"""DOCX, PPTX, ODT, HTML and Markdown. All are trees of paragraphs and tables, so one walk reads them."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree, html

from stillroom.core.documents import Grid, Page
from stillroom.documents.grids.values import header_size
from stillroom.documents.pages import PageWriter, with_raised
from stillroom.tables.reading.limits import check_size

MOST_MARKUP_BYTES = 300_000_000
MOST_SPANNED = 100


@dataclass(frozen=True)
class Dialect:
    """Tags, without their namespaces."""

    blocks: str
    table: str
    row: str
    cells: str
    spaces: str
    skipped: str
    text_in: str = ""
    """With none, all text counts."""

    def __post_init__(self) -> None:
        for name in ("blocks", "cells", "spaces", "skipped"):
            object.__setattr__(self, name, frozenset(getattr(self, name).split()))


# A text box is stored twice, once as a fallback. Deleted and moved-away text is left out, as if accepted.
OFFICE = Dialect("p", "tbl", "tr", "tc", "tab br cr", "Fallback del moveFrom pPr rt fld", text_in="t")
OPEN_DOCUMENT = Dialect(
    "p h",
    "table",
    "table-row",
    "table-cell covered-table-cell",
    "s tab line-break",
    "tracked-changes annotation note-citation binary-data automatic-styles",
)
WEB = Dialect(
    "p div li dt dd h1 h2 h3 h4 h5 h6 pre blockquote section article header footer figcaption caption summary body",
    "table",
    "tr",
    "td th",
    "br hr",
    "head script style noscript template svg nav button select s strike del",
)


def _tag(node: Any) -> str:
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def _setting(node: Any, *names: str) -> str:
    return (
        next((value for key, value in node.items() if key.rpartition("}")[2] in names), "") if node is not None else ""
    )


def _is_on(run: Any, *names: str) -> bool:
    """Say whether a run of Word text has one of these formats, which can also be named to switch it off."""
    formats = (run.find(f"{{*}}rPr/{{*}}{name}") for name in names)
    return any(each is not None and _setting(each, "val") not in ("0", "false", "off") for each in formats)


def _look(node: Any, styles: dict[str, str]) -> str:
    """Say whether text is "gone", as it is hidden or struck out, or "raised"."""
    if _tag(node) == "r":
        on_a_slide = node.find("{*}rPr")
        if _is_on(node, "vanish", "strike", "dstrike") or _setting(on_a_slide, "strike") in ("sngStrike", "dblStrike"):
            return "gone"
        is_raised = _setting(node.find("{*}rPr/{*}vertAlign"), "val") == "superscript"
        return "raised" if is_raised or re.match("[1-9]", _setting(on_a_slide, "baseline")) else ""
    style = node.get("style", "")
    if node.get("hidden") is not None or "line-through" in style:
        return "gone"
    if _tag(node) == "sup" or re.search(r"vertical-align: *super", style):
        return "raised"
    return styles.get(_setting(node, "style-name"), "") if styles else ""


class Walk:
    def __init__(
        self, dialect: Dialect, heading_styles: frozenset[str] = frozenset(), looks: dict[str, str] | None = None
    ) -> None:
        self._dialect = dialect
        self._heading_styles = heading_styles
        self._looks = looks or {}
        self._bullet = ""
        self._writers = [PageWriter()]
        self._text = list[str]()

    @property
    def writer(self) -> PageWriter:
        return self._writers[-1]

    def pages(self) -> list[Page]:
        self._end_block()
        return [writer.page() for writer in self._writers if writer.lines] or [Page()]

    def read(self, node: Any) -> "Walk":
        tag = _tag(node)
        dialect = self._dialect
        if not tag or tag in dialect.skipped or (look := _look(node, self._looks)) == "gone":
            return self
        if look == "raised" and self._text:
            raised = "".join(each.text or "" for each in node.iter("{*}t")) or "".join(node.itertext())
            self._text[-8:] = [with_raised("".join(self._text[-8:]), raised)]
            return self
        if tag == dialect.table and (grid := self._grid(node)):
            self._end_block()
            self.writer.table(grid)
            return self
        if tag in ("lastRenderedPageBreak", "soft-page-break") or (tag == "br" and _setting(node, "type") == "page"):
            self._end_block()
            if self.writer.lines:
                self._writers.append(PageWriter())
        is_block = tag in dialect.blocks or tag in dialect.cells
        if is_block:
            self._end_block()
        if tag in ("li", "list-item") or _is_a_word_item(node):
            self._bullet = "• "
        if tag in dialect.spaces:
            self._text.append(" ")
        elif tag == "noBreakHyphen":
            self._text.append("-")
        if node.text and dialect.text_in in ("", tag):
            self._text.append(node.text)
        for child in node:
            self.read(child)
            if child.tail and not dialect.text_in:
                self._text.append(child.tail)
        if is_block:
            style = _setting(node.find("{*}pPr/{*}pStyle"), "val")
            self._end_block(bool(re.fullmatch(r"h\d?", tag)) or style in self._heading_styles)
            self._bullet = ""
        return self

    def _end_block(self, is_heading: bool = False) -> None:
        if text := "".join(self._text).strip():
            self.writer.paragraph(text if is_heading else self._bullet + text, is_heading)
            self._bullet = ""
        self._text = []

    def _grid(self, table: Any) -> Grid:
        """Nothing for a table of one column, which only lays the page out."""
        grid = list[list[str]]()
        covered = dict[int, int]()
        """For a column of HTML, the first row that a cell of an earlier row no longer covers."""
        spans = list[tuple[int, range]]()
        for row in self._within(table, {self._dialect.row}):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            skipped = row.find("{*}trPr/{*}gridBefore")
            cells = [""] * (0 if skipped is None else _count(_setting(skipped, "val")))
            above = dict(enumerate(grid[-1] if grid else []))
            for cell in self._within(row, self._dialect.cells):
                while self._dialect is WEB and covered.get(len(cells), 0) > len(grid):
                    cells.append(above.get(len(cells), ""))
                place = len(cells)
                if covered.get(place, 0) > len(grid) or _is_merged_upwards(cell):
                    cells.append(above.get(place, ""))
                else:
                    cells.append(
                        " ".join(page.text for page in Walk(self._dialect, looks=self._looks).read(cell).pages())
                    )
                # Slides and ODT have cells of their own for the places that a merged cell covers.
                own = _count(cell.get("colspan") or _setting(cell.find("{*}tcPr/{*}gridSpan"), "val"))
                across = range(place, place + max(own, _count(_setting(cell, "gridSpan", "number-columns-spanned"))))
                cells += [""] * (own - 1)
                spans.append((len(grid), across))
                if down := _setting(cell, "rowspan", "rowSpan", "number-rows-spanned"):
                    covered |= dict.fromkeys(across, len(grid) + _count(down))
            grid.append(cells)
        width = max(map(len, grid), default=0)
        grid = [row + [""] * (width - len(row)) for row in grid]
        header = header_size(grid)
        for number, across in spans:
            if number < header and across.start and across.stop <= width:  # A heading is repeated over its columns.
                grid[number][across.start : across.stop] = [grid[number][across.start]] * len(across)
        return grid if width > 1 else []

    def _within(self, node: Any, tags: Any) -> Iterator[Any]:
        for child in node:
            if _tag(child) in tags:
                yield child
            elif _tag(child) not in self._dialect.skipped:
                yield from self._within(child, tags)


def _is_a_word_item(paragraph: Any) -> bool:
    if _tag(paragraph) != "p":
        return False
    listing = _setting(paragraph.find("{*}pPr/{*}numPr/{*}numId"), "val")
    style = _setting(paragraph.find("{*}pPr/{*}pStyle"), "val")
    return listing not in ("", "0") or style.startswith(("ListBullet", "ListNumber"))


def _is_merged_upwards(cell: Any) -> bool:
    merge = cell.find("{*}tcPr/{*}vMerge")
    return merge is not None and _setting(merge, "val") != "restart"


def _count(text: str | None) -> int:
    return min(int(text), MOST_SPANNED) if text and text.isdecimal() else 1


class Package(zipfile.ZipFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        markup = sum(member.file_size for member in self.infolist() if member.filename.endswith((".xml", ".rels")))
        check_size(f"{path.name}, unpacked,", markup, MOST_MARKUP_BYTES)

    def tree(self, name: str) -> Any:
        return etree.fromstring(self.read(name), etree.XMLParser(resolve_entities=False, no_network=True))

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by id."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        links = self.tree(listing) if listing in self.NameToInfo else []
        return {
            link.get("Id"): posixpath.normpath(posixpath.join("/", folder, link.get("Target"))).lstrip("/")
            for link in links
            if link.get("Type", "").endswith(f"/{kind}")
        }


def read_docx(path: Path) -> list[Page]:
    """Read the pages that Word last laid out. Page headers and footers stand once, and notes at the end."""
    with Package(path) as package:
        (main,) = package.related("", "officeDocument").values()
        styles = [style for part in package.related(main, "styles").values() for style in package.tree(part)]
        headings = (s for s in styles if re.match("(?i)heading|title", _setting(s.find("{*}name"), "val")))
        walk = Walk(OFFICE, frozenset(_setting(style, "styleId") for style in headings))
        before, after = (
            [part for kind in kinds for part in package.related(main, kind).values()]
            for kinds in (["header"], ["footnotes", "endnotes", "footer"])
        )
        for part in (*before, main, *after):
            walk.read(package.tree(part))
        return walk.pages()


def read_pptx(path: Path) -> list[Page]:
    """A page for each slide, with its speaker's notes."""
    with Package(path) as package:
        (main,) = package.related("", "officeDocument").values()
        slides = package.related(main, "slide")
        pages = []
        for listed in package.tree(main).iterfind("{*}sldIdLst/{*}sldId"):
            slide = next(slides[value] for value in listed.values() if value in slides)
            walk = Walk(OFFICE)
            for part in (slide, *package.related(slide, "notesSlide").values()):
                walk.read(package.tree(part))
            pages.append(walk.pages()[0].changed(headings=walk.writer.lines[:1]))
        return pages


def read_odt(path: Path) -> list[Page]:
    with Package(path) as package:
        content = package.tree("content.xml")
        looks = {}
        for formats in content.iterfind("{*}automatic-styles/{*}style/{*}text-properties"):
            name = _setting(formats.getparent(), "name")
            if _setting(formats, "text-line-through-style") not in ("", "none"):
                looks[name] = "gone"
            elif re.match("super|[1-9]", _setting(formats, "text-position")):
                looks[name] = "raised"
        return Walk(OPEN_DOCUMENT, looks=looks).read(content).pages()


def read_html(text: str) -> list[Page]:
    return Walk(WEB).read(html.document_fromstring(text.encode(), html.HTMLParser(encoding="utf-8"))).pages()


def read_markdown(text: str) -> list[Page]:
    from markdown_it import MarkdownIt

    return read_html(MarkdownIt("js-default").render(text))


def read_text(text: str) -> list[Page]:
    """A form feed starts a page. Lines that were wrapped by hand are joined, and a short line alone is a heading."""
    pages = []
    for number, sheet in enumerate(text.split("\f")):
        writer = PageWriter()
        blocks = re.split(r"\n\s*\n", sheet.strip().replace("\r\n", "\n"))
        for place, block in enumerate(blocks):
            is_title = not number and not place and len(block) < 250
            is_heading = "\n" not in block and place < len(blocks) - 1
            is_heading &= is_title or (len(block) < 80 and not block.rstrip().endswith((".", ",", ";")))
            wrapped = re.sub(r"(?m)^(.{50,100})\n(?![ \t]*(?:[-*•]|\d+[.)]) )", r"\1 ", block)
            for line in wrapped.splitlines():
                writer.paragraph(line, is_heading)
        pages.append(writer.page())
    return pages
