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


@dataclass(frozen=True, slots=True)
class Passage:
    document: str
    page: int
    heading: str
    text: str
    scanned: bool = False

    @property
    def with_heading(self) -> str:
        return self.text if self.text.startswith(self.heading) else f"{self.heading}\n{self.text}"

    def cite(self, quote: str) -> Citation:
        return Citation(document=self.document, page=self.page, quote=quote, scanned=self.scanned)


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence. One that is longer than a passage is cut into parts."""
    start = 0
    stops = (
        s for s in STOP.finditer(text) if "\n" in s[0] or not SHORT_FORM.search(text, max(s.start() - 6, 0), s.start())
    )
    for end in [*(stop.end() for stop in stops), len(text)]:
        while end - start > LONGEST:
            cut = text.rfind(" ", start + LONG, start + LONGEST) + 1 or start + LONGEST
            yield start, cut
            start = cut
        if text[start:end].strip():
            yield start, start + len(text[start:end].rstrip())
        start = end


def cut_passages(pages: list[Page]) -> list[tuple[int, int, int, str]]:
    """Cut pages into passages, as (page, start, end, heading). A table's first row heads its later parts."""
    passages: list[tuple[int, int, int, str]] = []
    heading = ""
    for number, page in enumerate(pages, 1):
        offset = 0
        is_open = False
        top_row = ""
        after_heading = False
        for line in page.text.split("\n"):
            is_heading = line in page.headings
            if is_heading and not after_heading:
                heading = line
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
