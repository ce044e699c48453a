"""Cutting pages into sentences and passages."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from stillroom.core.documents import CELL_GAP, Citation, Page

LONG = 700
"""A passage of so many characters ends at the next paragraph."""
LONGEST = 1200
"""A passage of so many characters ends at the next sentence."""
STOP = re.compile(r"(?<=[.!?])[\"”’)]*\s+(?=[^a-z])|(?<=[。！？])|\n")
SHORT_FORM = re.compile(r"(?:\b(?:[A-Z]|Mr|Mrs|Ms|Dr|St|No|Inc|Co|Corp|Ltd|Fig|vs|al|ca?|Jr|Gen|Col|Lt)|\w\.\w)\.$")
NUMBERED = re.compile(r"^(?:\d{1,2}\.)+\Z", re.MULTILINE)
"""The number that opens a heading, a clause or an item."""
SUBHEADING = re.compile(r"[A-Z\d][^|]{2,70}[^\W\d]\)?")
HEADING_REACH = 3
"""So many pages after a heading, a subheading stands alone. The heading that it is under may have been missed."""


@dataclass(frozen=True, slots=True)
class Passage:
    document: str
    page: int
    heading: str
    text: str
    scanned: bool = False

    @property
    def with_heading(self) -> str:
        is_inside = self.text.replace("\n", ": ", 1).startswith(self.heading) or self.text.startswith(self.heading)
        return self.text if is_inside else f"{self.heading}\n{self.text}"

    def cite(self, quote: str) -> Citation:
        return Citation(document=self.document, page=self.page, quote=quote, scanned=self.scanned)


def _ends_a_sentence(text: str, stop: int) -> bool:
    return not SHORT_FORM.search(text, max(stop - 6, 0), stop) and not NUMBERED.search(text, max(stop - 12, 0), stop)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence. One that is longer than a passage is cut into parts."""
    start = 0
    stops = (stop for stop in STOP.finditer(text) if "\n" in stop[0] or _ends_a_sentence(text, stop.start()))
    for end in [*(stop.end() for stop in stops), len(text)]:
        while end - start > LONGEST:
            cut = text.rfind(" ", start + LONG, start + LONGEST) + 1 or start + LONGEST
            yield start, cut
            start = cut
        if text[start:end].strip():
            yield start, start + len(text[start:end].rstrip())
        start = end


def _subheadings(lines: list[str]) -> set[int]:
    """The places of short lines that stand between paragraphs as headings do, though their type is no larger."""
    return {
        place
        for place, (above, line, below) in enumerate(zip(["", *lines], lines, lines[1:], strict=False))
        if SUBHEADING.fullmatch(line)
        and len(below) > 80
        and below[0].isupper()
        and CELL_GAP not in below
        and not (len(above) > 80 and above[-1].isalpha() and CELL_GAP not in above)
    }


def cut_passages(pages: list[Page]) -> list[tuple[int, int, int, str]]:
    """Cut pages into passages, as (page, start, end, heading). A table's first row heads its later parts."""
    passages: list[tuple[int, int, int, str]] = []
    heading = section = ""
    section_page = 0
    for number, page in enumerate(pages, 1):
        offset = 0
        is_open = False
        top_row = ""
        after_heading = False
        lines = page.text.split("\n")
        subheadings = _subheadings(lines)
        for place, line in enumerate(lines):
            is_heading = line in page.headings or place in subheadings
            if line in page.headings and not after_heading:
                heading = section = line
                section_page = number
            elif is_heading:
                heading = f"{section}: {line}" if section and number - section_page < HEADING_REACH else line
            spans = list(sentence_spans(line))
            # A long paragraph is cut into even parts, so that none is a scrap.
            most = len(line) / math.ceil(len(line) / LONGEST) + 100 if len(line) > LONGEST else LONGEST
            for start, end in spans:
                begun = passages[-1][1] if is_open else 0
                size = offset + start - begun
                if not start and not after_heading:
                    is_open &= size < (80 if is_heading else LONG) and (size + len(line) < LONGEST or size < 150)
                elif start:
                    is_open &= offset + end - max(begun, offset) < most
                if is_open:
                    passages[-1] = (number, begun, offset + end, passages[-1][3])
                else:
                    above = f"{heading}\n{top_row}" if CELL_GAP in line else heading
                    passages.append((number, offset + start, offset + end, above.strip()))
                is_open = True
            if CELL_GAP in line:
                top_row = top_row or line[:200]
            elif len(line) >= 60:  # Prose ends a table. A short line may be a subheading inside it.
                top_row = ""
            offset += len(line) + 1
            after_heading = is_heading
    return passages
