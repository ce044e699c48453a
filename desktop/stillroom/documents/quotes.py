"""The parts of a passage that can stand as an answer: a sentence, a list with its lead, or a table's row."""

import re
from dataclasses import dataclass

from stillroom.core.documents import CELL_GAP, Citation
from stillroom.documents.figures.periods import without_period
from stillroom.documents.passages import Passage, sentence_spans

LONGEST = 340
LONGEST_LIST = 640
LONGEST_ITEM = 220
LONGEST_HEADING = 90
"""In characters."""
PROSE_WORDS = 7
"""A cell of so many words is read as prose."""
LEANS_BACK = re.compile(
    r"(?:This(?! (?:paper|report|document|plan|policy|handbook|[A-Z]))|These|That|Those|It|Its|They|Their|He|She|His"
    r"|Her|Such|However|Of (?:these|those)|Thus|Therefore|Thereafter|Otherwise|Also|Instead|As a result|For example"
    r"|Here|Another|In addition|Additionally|The (?:\S+ ){0,2}(?:increase|decrease|change|decline)s?(?! in\b))\b"
)
"""It opens a sentence that needs the one before."""
ITEM = re.compile(r"[•▪◦●■*–\-\uf0a7\uf0b7] ?|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]+)[.)] ")
SECTION_NUMBER = re.compile(r"(?:\d+\.)+\d* [A-Z/]")
ENDS = re.compile(r"[.!?:;。！？][\"”’)]*[ ⁰¹²³⁴-⁹]*$")
BIBLIOGRAPHY = re.compile(
    r"(?:^|: )[\d. ]*(?:references|bibliography|works cited|(?:table of )?contents)$", re.I | re.M
)


@dataclass(frozen=True)
class Quote:
    passage: Passage
    start: int
    end: int
    is_a_list: bool = False

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def with_heading(self) -> str:
        return f"{self.passage.heading}\n{self.text}".strip()

    @property
    def citation(self) -> Citation:
        return self.passage.cite(self.text)

    @property
    def only_leads_in(self) -> bool:
        """Whether what it announces is left out."""
        return self.text.endswith(":") or bool(re.search(r"(?i)\bfollowing table\b", self.text) and self.is_of_figures)

    @property
    def is_of_figures(self) -> bool:
        """Whether it is from a table in which only the columns tell one value from another."""
        rows = [line.split(CELL_GAP) for line in self.text.split("\n") if CELL_GAP in line]
        if self.is_a_list:
            return any(len(row) > 3 or not re.search(r"[^\W\d]{3}", row[-1]) for row in rows)
        if rows and self.names_columns:
            return True
        return any(len(row) > 2 and max(len(cell.split()) for cell in row[1:]) < PROSE_WORDS for row in rows)

    @property
    def names_columns(self) -> bool:
        """Whether it is a table's first row, with nothing but words and periods in it."""
        before, after = self.passage.text[: self.start].split("\n"), self.passage.text[self.end :].split("\n")
        is_first = CELL_GAP in self.text and CELL_GAP not in "".join(before[-2:]) and CELL_GAP in "".join(after[:2])
        is_carried = self.start == 0 and CELL_GAP in self.passage.heading
        return is_first and not is_carried and not re.search(r"[1-9]", without_period(self.text))


def quotes_in(passage: Passage) -> list[Quote]:
    """In order. A heading is none, and neither is a line of the contents or the references."""
    if BIBLIOGRAPHY.search(passage.heading):
        return []
    text = passage.text
    spans = [(start, end) for start, end in sentence_spans(text) if re.search(r"\w", text[start:end])]
    quotes: list[Quote] = []
    for place, (start, end) in enumerate(spans):
        if (quotes and start < quotes[-1].end) or _is_a_heading(passage, start, end):
            continue
        list_end = _end_of_list(text, spans[place:])
        quotes.append(Quote(passage, start, list_end or end, bool(list_end)))
    return quotes


def in_context(quote: Quote, beside: list[Quote]) -> Quote:
    """Add the sentence that this one leans on, and the one that leans on it, as far as there is room."""
    if quote.is_a_list or CELL_GAP in quote.text:
        return quote
    text = quote.passage.text
    start, end = quote.start, quote.end
    prose = [other for other in beside if CELL_GAP not in other.text and not other.is_a_list]
    for other in prose:
        is_before = other.end + 1 == quote.start
        if is_before and LEANS_BACK.match(quote.text) and end - other.start <= LONGEST:
            start = other.start
        is_after = other.start == quote.end + 1 and text[quote.end] == " "
        if is_after and LEANS_BACK.match(other.text) and other.end - start <= LONGEST:
            end = other.end
    return Quote(quote.passage, start, end)


def _is_a_heading(passage: Passage, start: int, end: int) -> bool:
    line = passage.text[start:end]
    is_alone = passage.text[start - 1 : start] in ("", "\n") and passage.text[end : end + 1] == "\n"
    if not is_alone or len(line) > LONGEST_HEADING or CELL_GAP in line or line.endswith(":"):
        return False
    return line in passage.heading or bool(SECTION_NUMBER.match(line) and not ENDS.search(line))


def _end_of_list(text: str, spans: list[tuple[int, int]]) -> int | None:
    """Where the list ends that the first of these sentences leads, if it leads one that is short enough to give."""
    start, end = spans[0]
    lead = text[start:end]
    if text[end : end + 1] != "\n" or CELL_GAP in lead or ITEM.match(lead):
        return None
    lines = text[end + 1 :].split("\n")
    if ITEM.match(lines[0]) and (lead.endswith(":") or not ENDS.search(lead)):
        is_an_item = [bool(ITEM.match(line)) or line[:1].islower() for line in lines]
    elif lead.endswith(":") and CELL_GAP in lines[0]:
        is_an_item = [CELL_GAP in line for line in lines]
    elif lead.endswith(":"):
        is_an_item = [len(line) <= LONGEST_ITEM and CELL_GAP not in line for line in lines]
    else:
        return None
    items = lines[: [*is_an_item, False].index(False)]
    end += sum(len(item) + 1 for item in items)
    return end if items and end - start <= LONGEST_LIST else None
