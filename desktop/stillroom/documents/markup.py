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
from stillroom.documents.pages import PageWriter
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
    "head script style noscript template svg nav button select",
)


def _tag(node: Any) -> str:
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def _setting(node: Any, *names: str) -> str:
    return (
        next((value for key, value in node.items() if key.rpartition("}")[2] in names), "") if node is not None else ""
    )


class Walk:
    def __init__(self, dialect: Dialect, heading_styles: frozenset[str] = frozenset()) -> None:
        self._dialect = dialect
        self._heading_styles = heading_styles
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
        if (
            not tag
            or tag in dialect.skipped
            or node.get("hidden") is not None
            or node.find("{*}rPr/{*}vanish") is not None
        ):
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
        if tag in dialect.spaces:
            self._text.append(" ")
        else:
            self._text.append("-" if tag == "noBreakHyphen" else "")
        self._text.append(node.text or "" if dialect.text_in in ("", tag) else "")
        for child in node:
            self.read(child)
            self._text.append(child.tail or "" if not dialect.text_in else "")
        if is_block:
            style = _setting(node.find("{*}pPr/{*}pStyle"), "val")
            self._end_block(bool(re.fullmatch(r"h\d?", tag)) or style in self._heading_styles)
        return self

    def _end_block(self, is_heading: bool = False) -> None:
        self.writer.paragraph("".join(self._text), is_heading)
        self._text = []

    def _grid(self, table: Any) -> Grid:
        """Nothing for a table of one column, which only lays the page out."""
        grid = list[list[str]]()
        covered = dict[int, int]()
        for row in self._within(table, {self._dialect.row}):
            cells: list[str] = []
            for cell in self._within(row, self._dialect.cells):
                while covered.get(len(cells), 0) > len(grid):  # By a cell of an earlier row, in HTML.
                    cells.append("")
                covered[len(cells)] = len(grid) + _count(cell.get("rowspan"))
                across = _count(cell.get("colspan") or _setting(cell.find("{*}tcPr/{*}gridSpan"), "val"))
                cells += [" ".join(page.text for page in Walk(self._dialect).read(cell).pages()), *[""] * (across - 1)]
            if row.find("{*}trPr/{*}del") is None:
                grid.append(cells)
        return grid if any(len(row) > 1 for row in grid) else []

    def _within(self, node: Any, tags: Any) -> Iterator[Any]:
        for child in node:
            if _tag(child) in tags:
                yield child
            elif _tag(child) not in self._dialect.skipped:
                yield from self._within(child, tags)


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
        return Walk(OPEN_DOCUMENT).read(package.tree("content.xml")).pages()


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
