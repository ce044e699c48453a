"""All the cells of a document, each table with the caption, unit and period that the text around it gives."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath

from stillroom.core.documents import Grid, Page
from stillroom.documents.figures.cells import UNIT, Cell, Table, scale_in
from stillroom.documents.figures.grids import Setting, cells_of, header_rows
from stillroom.documents.figures.periods import Period, is_a_period, period_in, quarters_in, without_period
from stillroom.documents.figures.rates import rates_in
from stillroom.documents.figures.scales import Scales, mark_scales, scales_in
from stillroom.documents.figures.terms import name_of, root
from stillroom.documents.pages import line_of
from stillroom.documents.passages import sentence_spans

LONGEST_TITLE = 130
CAPTION_LINES = 5
OPENING_LINES = 4
LEAST_TIED = 100
"""A smaller figure may be the same in two tables by chance."""
LAST_EARLY_MONTH = 3
NUMBERED = re.compile(r"(?:table|figure) [\dIVX]+[\d.]*[:.]", re.IGNORECASE)
SECTION = re.compile(r"\d+\.|(?:item|article|section|chapter|part) [\dIVX]", re.IGNORECASE)
NOTE_LINES = 4
LETTERED_NOTE = re.compile(r"([a-d]) ([A-Z].{5,100})$")
ABBREVIATION = re.compile(r"(?:^|[.;,] )(\w{1,5})(?:—|: | = | – )([^\W\d][^.;,|]{3,50})(?=[.;,]|$)")
LEADS_IN = re.compile(r":$|\b(?:table|following|follows|below)\b", re.IGNORECASE)
STATEMENT = re.compile(
    r"statements? of (?:consolidated )?(?:income|operations|earnings|financial position|profit)|balance sheets?\b|"
    r"income statements?|profit and loss",
    re.IGNORECASE,
)
CASH_FLOWS = re.compile(r"statements? of (?:consolidated )?cash flows?|cash flows? statement", re.IGNORECASE)
FOR_ALL = re.compile(r"\((?:all )?(?:amounts|dollars|figures) in|unless otherwise", re.IGNORECASE)


class Tables:
    def __init__(self, document: str, pages: list[Page]) -> None:
        self.document = document
        self.cells = _read(document, pages)
        opening = [line[:200] for page in pages[:1] for line in page.text.split("\n")[:OPENING_LINES]]
        self.year = self._latest_year()
        self._name_fiscal_years(pages)
        self.quarter = next(iter(quarters_in(" ".join(opening))), "")
        """The quarter that the document reports on, if it says."""
        self.by_term: dict[str, list[Cell]] = defaultdict(list)
        for cell in self.cells:
            for term in cell.terms | cell.around:
                self.by_term[term].append(cell)
        self._mark_tied()
        self.rows = [list(row) for _, row in groupby(self.cells, key=lambda cell: (cell.table, cell.line))]
        self.words = Counter(root(word) for page in pages for word in re.findall(r"[a-z]+", page.text.casefold()))
        """How often its text uses each root."""
        self.rates = rates_in(document, pages)
        self.title = "\n".join([PurePath(document).stem.replace("_", " "), *opening])

    def _mark_tied(self) -> None:
        """Find the tables that repeat figures of the statements. One that declares no scale has theirs."""

        def figure(cell: Cell) -> tuple[float, int | None]:
            return abs(cell.value or 0), cell.period.year

        stated = {figure(cell): cell for cell in self.cells if cell.table.kind and figure(cell)[0] >= LEAST_TIED}
        repeats: dict[Table, list[Cell]] = defaultdict(list)
        for cell in self.cells:
            if not cell.table.kind and figure(cell) in stated:
                repeats[cell.table].append(stated[figure(cell)])
        for table, repeated in repeats.items():
            if len(repeated) > 1:
                table.kind = "tied"
                own = [cell for cell in self.cells if cell.table is table]
                if not any(cell.scale for cell in own):
                    mark_scales(own, Scales(repeated[0].scale))

    def _latest_year(self) -> int | None:
        """The year that most of its tables end with."""
        years: dict[Table, int] = {}
        for cell in self.cells:
            if cell.period.year:
                years[cell.table] = max(years.get(cell.table, 0), cell.period.year)
        counts = Counter(years.values())
        return max(counts, key=lambda year: (counts[year], year), default=None)

    def _name_fiscal_years(self, pages: list[Page]) -> None:
        """Some call the year that ends in January 2023 "fiscal 2022". The document's own usage decides."""
        early = [cell for cell in self.cells if cell.period.year and 0 < (cell.period.month or 0) <= LAST_EARLY_MONTH]
        if 2 * len(early) <= sum(bool(cell.period.month) for cell in self.cells):
            return
        latest = max(cell.period.year or 0 for cell in early)
        named = [int(year) for page in pages for year in re.findall(r"[Ff]iscal (?:year )?(\d{4})", page.text)]
        if named[:1] == [latest - 1] and named.count(latest - 1) > named.count(latest):
            for cell in early:
                cell.period = replace(cell.period, year=(cell.period.year or 0) - 1)
                cell.when += f" (fiscal {cell.period.year})"
            self.year = self._latest_year()


def _read(document: str, pages: list[Page]) -> list[Cell]:
    cells: list[Cell] = []
    setting: Setting | None = None
    last_caption: list[str] = []
    left_over: list[str] = []
    general_scale = heading = ""
    for number, page in enumerate(pages, 1):
        lines = page.text.split("\n")
        end = 0
        for grid in page.tables:
            start = _place_of(grid, lines, end)
            above = lines[end:start]
            is_first = end == 0
            if is_first and len(above) < 2 and left_over and LEADS_IN.search(left_over[-1][-LONGEST_TITLE:]):
                above = left_over + above  # The sentence that leads in to it ended the page before.
            heading = next((line for line in reversed(above) if line in page.headings), heading)
            end = start + len(grid)
            if setting and _runs_on(grid, above, setting):
                if above and not is_first and not header_rows(grid):
                    setting.section = above[-1]
            else:
                caption = _caption(above)
                if all(map(is_a_period, above)) and not is_first:  # The same table, for another period.
                    caption = [line for line in last_caption if not is_a_period(line)] + caption
                last_caption = caption
                setting = _setting(document, caption, lines[end : end + 1], general_scale)
                setting.table.context = "\n".join([heading, *caption, setting.table.caption])
            setting.table.notes |= _notes(lines[end : end + NOTE_LINES])
            if not _is_contents(grid):
                cells += cells_of(grid, number, page.scanned, setting)
        left_over = lines[end:]
        heading = next(reversed(page.headings), heading)
        if not page.tables:
            setting = None
            general_scale = next((scale_in(line) for line in lines if FOR_ALL.search(line)), "") or general_scale
    return cells


def _is_contents(grid: Grid) -> bool:
    """A table of contents names no columns, and ends its lines with pages that only rise."""
    ends = [row[-1] for row in grid if row[-1] and not row[-1].lower().startswith("page")]
    pages = [int(end) for end in ends if re.fullmatch(r"[0-9]{1,3}", end)]
    has_sections = sum(bool(SECTION.match(row[0])) for row in grid) > len(grid) / 2 and len(grid[0]) <= 3
    is_mostly_pages = len(pages) == len(ends) or (has_sections and len(pages) > len(ends) / 2)
    return len(pages) > 1 and is_mostly_pages and pages == sorted(pages)


def _notes(below: list[str]) -> dict[str, str]:
    notes = {}
    for line in below:
        if footnote := LETTERED_NOTE.match(line):
            notes[footnote[1]] = footnote[2]
        else:
            notes |= {short.casefold(): meaning for short, meaning in ABBREVIATION.findall(line)}
    return notes


def _place_of(grid: Grid, lines: list[str], start: int) -> int:
    """Find the line on which a grid begins. A header that was carried over from another page is on none."""
    for number, row in enumerate(grid):
        line = line_of(row)
        if line in lines[start:]:
            return max(lines.index(line, start) - number, start)
    return start


def _runs_on(grid: Grid, above: list[str], setting: Setting) -> bool:
    """Whether a grid is the rest of the table before it, after a subheading or on the next page."""
    if len(grid[0]) != len(setting.heads) or len(above) > 3:
        return False
    if not (top := header_rows(grid)):
        return not any(line.endswith(".") or UNIT.search(line) for line in above)
    has_title = any(not is_a_period(line) or period_in(line).part != setting.period.part for line in above)
    has_same_heads = all(cell in head for row in grid[:top] for cell, head in zip(row, setting.heads, strict=False))
    return has_same_heads and not has_title


def _caption(above: list[str]) -> list[str]:
    """The titles just above a table, and the sentence that leads in to it."""
    caption: list[str] = []
    for line in reversed(above[-CAPTION_LINES:]):
        if (len(line) < LONGEST_TITLE and not re.search(r"(?<!Inc)\.$", line)) or NUMBERED.match(line):
            caption.insert(0, line)
            continue
        sentences = [line[start:end] for start, end in sentence_spans(line)]
        last = [each for each in sentences[-2:] if LEADS_IN.search(each)][-1:] or sentences[-1:]
        if (last and LEADS_IN.search(last[0])) or (last and UNIT.search(last[0]) and not line.endswith(".")):
            caption.insert(0, last[0])
            if last[0] == line:
                continue
        break
    return [line for line in caption if line.lower() != "table of contents"]


def _setting(document: str, caption: list[str], below: list[str], general_scale: str) -> Setting:
    if not any(map(NUMBERED.match, caption)) and below and NUMBERED.match(below[0]):
        caption = below
    whole = " ".join(caption)
    titles = " ".join(line for line in caption if not line.endswith((":", ".")) or line.endswith("Inc."))
    kind = "cash flows" if CASH_FLOWS.search(titles) else "statement" if STATEMENT.search(titles) else ""
    terms = frozenset().union(*(name_of(without_period(line)).terms for line in caption))
    named = [line for line in caption if not is_a_period(line) and not re.fullmatch(r"\(.*\)", line)]
    table = Table(document, named[-1] if named else "", kind, terms, terms)
    period = Period()
    when = ""
    for line in reversed(caption):
        if (wider := period.within(period_in(line))) != period:
            printed = line if is_a_period(line) else _printed(period_in(line))
            when = f"{printed} {when}".strip()
            period = wider
    return Setting(table, period, when, scales_in(whole, general_scale))


def _printed(period: Period) -> str:
    return f"{period.part} {period.year or ''}".strip()
