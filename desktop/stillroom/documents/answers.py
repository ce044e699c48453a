"""Answering from documents with no language model: the sentence that answers, with the answer marked."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from stillroom.core.chats import Reply
from stillroom.core.documents import CELL_GAP, Citation
from stillroom.core.english import YEAR, stems_of
from stillroom.documents.figures import Tables, figure_reply
from stillroom.documents.index import Hit, Index
from stillroom.documents.passages import Passage, sentence_spans
from stillroom.documents.subjects import subject_of
from stillroom.inference.encoders import Span, reader

ENGINE = "documents"
READ = 3
RERANKED = 8
LONGEST_ANSWER = 340
SURE = -3.0
"""The log odds, of the reader's span against no answer, above which the span is given as the answer."""
ON_TOPIC = -7.0
"""The reranker's log odds above which a passage bears on the question."""
FURTHEST_BEHIND = 6
FURTHEST_AHEAD = 3
"""How far a passage's relevance may trail the first one's, and the most that it gains by leading it."""
CLEAREST = 10
"""A span's margin counts up to this."""
NOT_FIRST_COST = 6
BEHIND_COST = 0.7
"""A passage that search ranks lower has to be clearer: by a fixed amount, and by a share of the relevance it lacks."""
ON_SOURCE = re.compile(
    r"(?:according to|based on) (?:the|this|these|our) (?:document|report|file|text|paper|pdf)s?\b,? ?", re.IGNORECASE
)
YES_OR_NO = re.compile(r"(?:is|are|was|were|do|does|did|has|have)\b(?!.* or )", re.IGNORECASE)


@dataclass
class Library:
    index: Index
    page_text: Callable[[str, int], str]
    tables_of: Callable[[str], Tables]
    among: Collection[str] | None = None

    def about(self, question: str) -> tuple["Library", str]:
        """Narrow to the documents that a question names, if any. Also returns the question without their name."""
        subject = subject_of(question, self.index, self.among)
        return replace(self, among=subject.documents or self.among), subject.rest

    def search(self, query: str, limit: int, reranked: int = RERANKED) -> list[Hit]:
        return self.index.search(query, limit, self.among, reranked)

    def tables(self) -> list[Tables]:
        return [self.tables_of(name) for name in self.among or self.index.places]


def answer_from(library: Library, question: str) -> tuple[Reply, list[Hit]]:
    """Answer by quoting the documents. Returns the reply and the passages that were read."""
    first = ON_SOURCE.sub("", re.split(r"(?<=\?)\s*", question.strip())[0]) or question
    first = re.sub(r"\bFY ?(?=\d{4})", "fiscal ", first.capitalize() if first.isupper() else first)
    library, rest = library.about(first)
    hits = library.search(rest, READ)
    reply = Reply(status="answered", text="", engine=ENGINE, asked=question)
    figures = figure_reply(rest, library.tables())
    if figures and figures.status == "answered":
        return figures.changed(engine=ENGINE, asked=question), hits
    near = _on_topic(hits)
    if not near:
        return reply.changed(status="unanswerable", text="The documents do not say."), hits
    if found := _read_answer(first, near):
        passage, span = found
        sentence, marked = _sentence(passage, span)
        # The reader knows prose. In a table it cannot tell one column from another.
        if CELL_GAP not in sentence:
            return reply.changed(text=sentence, marked=marked, citations=[passage.cite(sentence.strip("…"))]), hits
    if figures:
        return figures.changed(engine=ENGINE, asked=question), hits
    closest = _closest(first, [hit.passage for hit in near])
    text = f"I found no plain answer. The closest is: “{closest.quote}”"
    return reply.changed(status="unsure", text=text, citations=[closest]), hits


def _on_topic(hits: list[Hit]) -> list[Hit]:
    """Keep the hits that bear on the question nearly as much as the first, and any that were not reranked."""
    if not hits:
        return []
    least = max(ON_TOPIC, (hits[0].relevance or 0) - FURTHEST_BEHIND)
    return [hit for hit in hits if hit.relevance is None or hit.relevance > least]


def _read_answer(question: str, hits: list[Hit]) -> tuple[Passage, Span] | None:
    """Find the span that answers the question, if the reader is sure of one."""
    model = reader()
    if not model or YES_OR_NO.match(question):  # The reader finds a span, and cannot say yes or no.
        return None
    spans = model.spans(question, (hit.passage.text for hit in hits))
    odds = []
    for rank, (hit, span) in enumerate(zip(hits, spans, strict=True)):
        clearness = min(span.margin, CLEAREST)
        if rank > 0:
            clearness -= NOT_FIRST_COST
        behind = (hits[0].relevance or 0) - (hit.relevance or 0)
        odds.append(clearness - BEHIND_COST * max(behind, -FURTHEST_AHEAD))
    best = odds.index(max(odds))
    if odds[best] > SURE and not _lacks_a_figure(question, hits[best].passage):
        return hits[best].passage, spans[best]
    return None


def _lacks_a_figure(question: str, passage: Passage) -> bool:
    """An answer for another year is no answer."""
    asked = set(YEAR.findall(question))
    said = set(YEAR.findall(f"{passage.heading} {passage.text}"))
    return bool(asked and said and not asked & said)


def _sentence(passage: Passage, span: Span) -> tuple[str, tuple[int, int]]:
    """The sentences around a span, cut at words if they are long, and the span's place in them."""
    text = passage.text
    start = span.end - len(text[span.start : span.end].lstrip())
    end = span.end
    while (
        text[start - 1 : start].isalnum() and text[start : start + 1].isalnum() and text[start].isascii()
    ):  # A token may be a part of a word.
        start -= 1
    while text[end : end + 1].isalnum() and text[end].isascii():
        end += 1
    span = Span(start, end, span.margin)
    touched = [(a, b) for a, b in sentence_spans(text) if a < span.end and b > span.start] or [(span.start, span.end)]
    first = touched[0][0]
    last = touched[-1][1]
    spare = max(LONGEST_ANSWER - (span.end - span.start), 0)
    start = max(first, min(span.start - spare // 2, last - LONGEST_ANSWER))
    start = start if start == first else min(text.find(" ", start) + 1 or start, span.start)
    end = last if last - start <= LONGEST_ANSWER else max(text.rfind(" ", 0, start + LONGEST_ANSWER), span.end)
    lead = "…" if start > first else ""
    return lead + text[start:end] + ("…" if end < last else ""), (
        span.start - start + len(lead),
        span.end - start + len(lead),
    )


def _closest(question: str, passages: list[Passage]) -> Citation:
    """The sentence that shares most words with the question. A heading or a page's number is a last resort."""
    asked = stems_of(question)
    sentences = (passage.cite(passage.text[a:b]) for passage in passages for a, b in sentence_spans(passage.text))
    return max(sentences, key=lambda each: len(stems_of(each.quote) & asked) + 2 * each.quote.endswith("."))
