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
from stillroom.documents.quotes import LEANS_BACK

ENGINE = "extract"
MOST_PARTS = 10
POINTS_OF_A_PART = 2
CANDIDATES = 5
"""The key sentences of a part that a language model chooses from."""
SHORTEST, LONGEST = 40, 400
FEWEST_CHAPTERS = 3
LEAST_SHARE = 0.02
"""Of the longest chapter's sentences, that another needs."""
OPENING_BONUS = 1.0
PARAGRAPH_BONUS = 0.25
"""What a part's first sentence gains, with less for each later one, and what any gains that starts a passage."""
LONGEST_HEADING = 240
NAMED_CHAPTER = r"(?i:item|chapter|section|article) [\dIVX]\w{0,3}(?:[.:]? +| ?[—–-] ?)[A-Z]"
CHAPTER = re.compile(rf"(?:{NAMED_CHAPTER}|(?:\d{{1,2}}\.?|[IVX]{{1,4}}\.) +[A-Z])(?:(?! \()[^:])*")
"""A numbered heading, without the subheading that a passage may have after it, or a remark in brackets."""
BACK_MATTER = re.compile(r"(?:references|bibliography|signatures?)(?:$|:)", re.IGNORECASE)
APPARATUS = re.compile(
    r"\b(?:contents|references|bibliography|index|signatures?|exhibits?|acknowledge?ments?|forward.looking)\b",
    re.IGNORECASE,
)
POINTS_ELSEWHERE = re.compile(
    r"\b(?:see|refer to|following|below|above|herein|by reference|check mark|registrant)\b|https?:"
    r"|\b(?:table|figure|fig\.|note|section) \d",
    re.IGNORECASE,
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
    chapters = _chapters(passages)
    has_chapters = len(chapters) > FEWEST_CHAPTERS
    sections = _telling(chapters if has_chapters else _by_heading(passages))
    everywhere = Counter(word for section in sections for _, text in section.sentences for word in stems_of(text))
    size = sum(len(section.sentences) for section in sections)
    if len(sections) == 1:
        sections = _cut_evenly(sections[0], min(most, math.ceil(math.sqrt(size) / 2)))
    main = _longest(sections, most) if has_chapters else _spread(sections, most)
    return [_part(section, everywhere, size) for section in main]


def _sentences(passage: Passage) -> list[tuple[Passage, str]]:
    texts = (passage.text[start:end] for start, end in sentence_spans(passage.text))
    return [(passage, text) for text in texts if CELL_GAP not in text]


def _by_heading(passages: list[Passage]) -> list[_Section]:
    return [
        _Section(heading, [sentence for passage in run for sentence in _sentences(passage)])
        for heading, run in groupby(passages, _heading_of)
    ]


def _chapters(passages: list[Passage]) -> list[_Section]:
    """What comes before the first numbered chapter, then each of them, up to the references or the signatures."""
    chapters = [_Section("")]
    opened = set()
    for place, passage in enumerate(passages):
        heading = _heading_of(passage)
        if BACK_MATTER.match(heading) and 2 * place > len(passages):
            break
        lines = [line for line in passage.text.split("\n") if _opens_a_chapter(line)]
        for found in filter(None, map(CHAPTER.match, [heading, *lines])):
            if found[0] not in opened:
                opened.add(found[0])
                chapters.append(_Section(found[0]))
        chapters[-1].sentences += _sentences(passage)
    return chapters


def _opens_a_chapter(line: str) -> bool:
    """A short chapter's heading may stand inside the passage before it."""
    is_a_heading = len(line) < LONGEST_HEADING and CELL_GAP not in line and not line.endswith(".")
    return is_a_heading and bool(re.match(NAMED_CHAPTER, line))


def _telling(sections: list[_Section]) -> list[_Section]:
    """Keep the sentences that stand alone, each once."""
    telling = []
    seen: set[str] = set()
    for section in (each for each in sections if not APPARATUS.search(each.heading)):
        sentences = {text: passage for passage, text in section.sentences if _stands_alone(text, passage)}
        telling.append(_Section(section.heading, [(p, text) for text, p in sentences.items() if text not in seen]))
        seen |= sentences.keys()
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


def _longest(chapters: list[_Section], most: int) -> list[_Section]:
    """A chapter of a sentence or two, among long ones, is a formality."""
    longest = sorted(chapters, key=lambda chapter: -len(chapter.sentences))[:most]
    fewest = len(longest[0].sentences) * LEAST_SHARE if longest else 0
    return [chapter for chapter in chapters if chapter in longest and len(chapter.sentences) >= fewest]


def _spread(sections: list[_Section], most: int) -> list[_Section]:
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
    bonuses = [
        OPENING_BONUS / math.sqrt(place + 1) + (PARAGRAPH_BONUS if passage.text.startswith(text) else 0)
        for place, (passage, text) in enumerate(section.sentences)
    ]
    used: set[str] = set()

    def score(place: int) -> float:
        return sum(weights[word] for word in words[place] - used) / (len(words[place]) + 8) * (1 + bonuses[place])

    best: list[int] = []
    while len(best) < min(CANDIDATES, len(citations)):
        best.append(max((place for place in range(len(citations)) if place not in best), key=score))
        used |= words[best[-1]]
    points = [citations[place] for place in sorted(best[:POINTS_OF_A_PART])]
    return Part(section.heading, [citations[place] for place in sorted(best)], points)
