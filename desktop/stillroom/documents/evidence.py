"""What the encoders make of each quote as the answer to a question."""

import re
from dataclasses import dataclass

import numpy as np

from stillroom.documents.index import Hit
from stillroom.documents.paraphrases import reworded
from stillroom.documents.quotes import Quote, in_context, quotes_in
from stillroom.inference.encoders import Embedder, Reader, Reranker, Span

JUDGED = 8
"""So many quotes are reranked one by one."""
NO_SPAN = -25.0


@dataclass(frozen=True)
class Evidence:
    quote: Quote
    answer: tuple[int, int] | None
    """Where the reader's span is in the passage."""
    margin: float
    """The reader's log odds of that span against no answer."""
    relevance: float
    closeness: float
    """The reranker's log odds, and the cosine, of the quote itself."""
    hit: Hit

    @property
    def words(self) -> str:
        """Those of the reader's span."""
        return self.quote.passage.text[slice(*self.answer)] if self.answer else ""


def evidence_for(
    question: str, hits: list[Hit], embedder: Embedder, reranker: Reranker, reader: Reader
) -> list[Evidence]:
    """For the likeliest quotes of these hits."""
    quotes = [quotes_in(hit.passage) for hit in hits]
    spans = _read(question, hits, quotes, reader)
    found = [
        (hit, in_context(quote, of_hit), span)
        for hit, of_hit, its_spans in zip(hits, quotes, spans, strict=True)
        for quote, span in zip(of_hit, its_spans, strict=True)
    ]
    if not found:
        return []
    vectors = embedder.vectors([question, *(quote.text for _, quote, _ in found)])
    cosines = vectors[1:] @ vectors[0]
    margins = np.array([span.margin if span else NO_SPAN for _, _, span in found])
    likely = np.argsort(-(margins + 30 * cosines + np.array([hit.relevance or 0 for hit, _, _ in found])))[:JUDGED]
    texts = [found[place][1].with_heading for place in likely]
    odds = reranker.scores_of((reworded(question, text), text) for text in texts)
    evidence = []
    for place, relevance in zip(likely, odds, strict=True):
        hit, quote, span = found[place]
        answer = _whole_words(quote, span) if span else None
        evidence.append(Evidence(quote, answer, float(margins[place]), float(relevance), float(cosines[place]), hit))
    return evidence


def _read(question: str, hits: list[Hit], quotes: list[list[Quote]], reader: Reader) -> list[list[Span | None]]:
    """The reader's span in each quote. It reads each passage whole, under its heading."""
    texts = [hit.passage.with_heading for hit in hits]
    shifts = [len(text) - len(hit.passage.text) for text, hit in zip(texts, hits, strict=True)]
    parts = [[(q.start + shift, q.end + shift) for q in some] for some, shift in zip(quotes, shifts, strict=True)]
    spans = reader.spans_by_part([(reworded(question, text), text) for text in texts], parts)
    return [
        [span and Span(span.start - shift, span.end - shift, span.margin) for span in some]
        for some, shift in zip(spans, shifts, strict=True)
    ]


def _whole_words(quote: Quote, span: Span) -> tuple[int, int]:
    """A token may be a part of a word, or start with a space."""
    words = re.compile(r"(?a:\w+(?:[.,]\d+)*)|\S").finditer(quote.passage.text, quote.start, quote.end)
    touched = [word for word in words if word.start() < span.end and word.end() > span.start]
    return (touched[0].start(), touched[-1].end()) if touched else (quote.start, quote.end)
