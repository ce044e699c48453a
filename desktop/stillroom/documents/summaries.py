"""A summary: a paragraph for each part of a document's outline, made of its key sentences."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from stillroom.core.chats import Reply
from stillroom.core.documents import CELL_GAP, Citation
from stillroom.core.english import stems_of
from stillroom.core.wording import named
from stillroom.documents.passages import Passage, sentence_spans

ENGINE = "extract"
MOST_PARTS = 10
POINTS_OF_A_PART = 2
CANDIDATES = 5
"""The key sentences of a part that a language model chooses from."""
SHORTEST, LONGEST = 40, 400
FEWEST_CHAPTERS = 3
OPENING_BONUS = 1.0
PARAGRAPH_BONUS = 0.25
"""What a part's first sentence gains, and any that starts a passage."""
CHAPTER = re.compile(r"(?:(?i:item|chapter|section|article) \w{1,4}[.:]?|\d{1,2}\.?|[IVX]{1,4}\.) +[A-Z]")
APPARATUS = re.compile(
    r"\b(?:contents|references|bibliography|index|signatures?|exhibits?|acknowledge?ments?|forward.looking)\b",
    re.IGNORECASE,
)
LEANS_BACK = re.compile(
    r"(?:This(?! (?:paper|report|document|plan|policy|handbook))|These|That|Those|It|Its|They|He|She|His|Her|Such|However"
    r"|Of these|Thus|Therefore|Also|Instead|As a result|For example)\b"
)
"""It opens a sentence that needs the one before."""
POINTS_ELSEWHERE = re.compile(
    r"\b(?:see|refer to|following|below|above|herein|check mark|(?:table|figure|fig\.|note) \d)|https?:", re.IGNORECASE
)


@dataclass
class Part:
    heading: str
    sentences: list[Citation]
    """Its key sentences, in the order in which they stand."""
    points: list[Citation]
    """Those that the summary has."""


@dataclass
class _Section:
    heading: str
    sentences: list[tuple[Passage, str]] = field(default_factory=list)


def outline(documents: list[list[Passage]]) -> list[Part]:
    """The main parts of each document, in their order."""
    each = max(MOST_PARTS // len(documents), 1)
    return [part for passages in documents for part in _parts(passages, each)]


def summary_of(parts: list[Part]) -> Reply:
    if not parts:
        return Reply(status="unanswerable", text="There are no sentences to summarise.", engine=ENGINE)
    citations = [point for part in parts for point in part.points]
    documents = dict.fromkeys(citation.document for citation in citations)
    paragraphs = []
    for part in parts:
        names = [part.points[0].document] if len(documents) > 1 else []
        title = ": ".join(filter(None, [*names, part.heading]))
        paragraphs.append(f"{title}\n{_prose(part.points)}".strip())
    reading = f"These are key sentences of {named(documents)}, word for word."
    return Reply(status="answered", text="\n\n".join(paragraphs), citations=citations, reading=reading, engine=ENGINE)


def _prose(points: list[Citation]) -> str:
    """A page is named after the last of its sentences."""
    runs = groupby(points, lambda point: point.page)
    return " ".join(f"{' '.join(point.quote for point in run)} (page {page})" for page, run in runs)


def _parts(passages: list[Passage], most: int) -> list[Part]:
    sections = _sections(passages)
    everywhere = Counter(word for section in sections for _, text in section.sentences for word in stems_of(text))
    size = sum(len(section.sentences) for section in sections)
    if len(sections) == 1:
        sections = _cut_evenly(sections[0], min(most, math.ceil(math.sqrt(size) / 2)))
    return [_part(section, everywhere, size) for section in _main(sections, most)]


def _sections(passages: list[Passage]) -> list[_Section]:
    """By numbered chapter where there are such, and otherwise by heading. A sentence that comes again is left out."""
    headings = [_heading_of(passage) for passage in passages]
    has_chapters = len(set(filter(CHAPTER.match, headings))) >= FEWEST_CHAPTERS
    sections: list[_Section] = []
    seen = set()
    for passage, heading in zip(passages, headings, strict=True):
        opens = not has_chapters or CHAPTER.match(heading) or APPARATUS.fullmatch(heading)
        if not sections or (opens and heading != sections[-1].heading):
            sections.append(_Section(heading))
        for start, end in sentence_spans(passage.text):
            text = passage.text[start:end]
            if text not in seen and CELL_GAP not in text:
                seen.add(text)
                sections[-1].sentences.append((passage, text))
    telling = [
        _Section(section.heading, [(p, text) for p, text in section.sentences if _stands_alone(text, p)])
        for section in sections
        if not APPARATUS.search(section.heading)
    ]
    # Slides and notes may have no whole sentence.
    return [each for each in telling if each.sentences] or [each for each in sections if each.sentences]


def _heading_of(passage: Passage) -> str:
    first = passage.heading.partition("\n")[0]
    return "" if CELL_GAP in first else first


def _stands_alone(text: str, passage: Passage) -> bool:
    is_whole = text.rstrip('"”’)').endswith((".", "。")) and text[0].isalnum() and not text[0].islower()
    leans = LEANS_BACK.match(text) or POINTS_ELSEWHERE.search(text)
    return SHORTEST < len(text) < LONGEST and is_whole and not leans and text != _heading_of(passage)


def _cut_evenly(section: _Section, count: int) -> list[_Section]:
    size = math.ceil(len(section.sentences) / count)
    starts = range(0, len(section.sentences), size)
    return [_Section("" if start else section.heading, section.sentences[start : start + size]) for start in starts]


def _main(sections: list[_Section], most: int) -> list[_Section]:
    """The longest section of each stretch of the document, so that all of it is covered."""
    if len(sections) <= most:
        return sections
    stretches = [sections[n * len(sections) // most : (n + 1) * len(sections) // most] for n in range(most)]
    return [max(stretch, key=lambda section: len(section.sentences)) for stretch in stretches]


def _part(section: _Section, everywhere: Counter[str], size: int) -> Part:
    """A key sentence has words that are common here and rare elsewhere, and that no better one has."""
    citations = [passage.cite(text) for passage, text in section.sentences]
    words = [{word for word in stems_of(each.quote) if not word.isdigit()} for each in citations]
    here = Counter(word for stems in words for word in stems)
    weights = {
        word: math.log(count) * math.log(1 + size / everywhere[word]) + 0.5 * math.log(1 + everywhere[word])
        for word, count in here.items()
    }
    bonuses = [PARAGRAPH_BONUS if passage.text.startswith(text) else 0 for passage, text in section.sentences]
    bonuses[0] = OPENING_BONUS
    used: set[str] = set()

    def score(place: int) -> float:
        return sum(weights[word] for word in words[place] - used) / (len(words[place]) + 8) * (1 + bonuses[place])

    best: list[int] = []
    while len(best) < min(CANDIDATES, len(citations)):
        best.append(max((place for place in range(len(citations)) if place not in best), key=score))
        used |= words[best[-1]]
    points = [citations[place] for place in sorted(best[:POINTS_OF_A_PART])]
    return Part(section.heading, [citations[place] for place in sorted(best)], points)
