"""The wording of a reply from prose: a quote with its answer marked, or the passages to read instead."""

import re

from stillroom.core.chats import Reply
from stillroom.core.documents import Citation
from stillroom.documents.checks import YES_OR_NO, is_of_the_kind
from stillroom.documents.evidence import Evidence
from stillroom.documents.passages import Passage
from stillroom.documents.quotes import LONGEST, LONGEST_LIST, Quote

LEADS = 3
CLEAR = -2.0
"""The reader's log odds above which its span is marked as the answer."""
THEY_DIFFER = "The documents answer this differently. Say which you mean."
CONDITION = re.compile(r"\b(?:if|unless|except|provided|subject to|only when|only where|save for)\b", re.IGNORECASE)


def stated(question: str, found: Evidence) -> Reply:
    """A long sentence is cut around its answer, but a rule keeps its condition."""
    quote = found.quote
    text = quote.passage.text
    answer = found.answer if _can_be_marked(question, found) else None
    room = LONGEST if answer and not CONDITION.search(quote.text) else LONGEST_LIST
    start, end = _around(quote, found.answer or (quote.start, quote.start), room)
    before = "…" if start > quote.start else ""
    after = "…" if end < quote.end else ""
    shift = len(before) - start
    return Reply(
        status="answered",
        text=before + text[start:end] + after,
        marked=answer and (answer[0] + shift, answer[1] + shift),
        citations=[quote.passage.cite(text[start:end])],
    )


def differing(quotes: list[Quote]) -> Reply:
    """The best quote of each document."""
    citations: dict[str, Citation] = {}
    for quote in quotes:
        citations.setdefault(quote.passage.document, quote.citation)
    return Reply(status="unsure", text=THEY_DIFFER, citations=list(citations.values())[:LEADS])


def leads(quotes: list[Quote], passages: list[Passage]) -> Reply:
    """The best quote of each of the best passages."""
    citations: dict[Passage, Citation] = {}
    for quote in quotes:
        if not quote.names_columns and all(quote.text != other.quote for other in citations.values()):
            citations.setdefault(quote.passage, quote.citation)
    best = list(citations.values()) or [passage.cite(passage.text.partition("\n")[0]) for passage in passages]
    closest = "This passage comes" if len(best) == 1 else "These passages come"
    return Reply(status="unsure", text=f"I found no sure answer. {closest} closest.", citations=best[:LEADS])


def _can_be_marked(question: str, found: Evidence) -> bool:
    """A few words cannot say yes or no, or stand for a list. The reader cannot pair off "a and b, respectively"."""
    quote = found.quote
    if not found.answer or found.margin < CLEAR or quote.is_a_list:
        return False
    if YES_OR_NO.search(question) or "respectively" in quote.text:
        return False
    return is_of_the_kind(question, found.words, quote.text)


def _around(quote: Quote, span: tuple[int, int], room: int) -> tuple[int, int]:
    """The part of a quote that fits the room and holds the span, cut between words."""
    text = quote.passage.text
    spare = max(room - (span[1] - span[0]), 0)
    start = max(quote.start, min(span[0] - spare // 2, quote.end - room))
    if start > quote.start:
        start = min(text.find(" ", start) + 1 or start, span[0])
    if quote.end - start <= room:
        return start, quote.end
    space = text.rfind(" ", start + room // 2, start + room)
    return start, max(space if space > 0 else start + room, span[1])
