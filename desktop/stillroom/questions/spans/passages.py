"""The sentences and clauses of a question that could be remarks, and the request that they would be remarks on."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import Token

TESTS = {
    "correlation", "spearman", "significant", "t_test", "anova", "ranks", "chi_square", "normality", "outliers",
    "regression", "logistic",
}  # fmt: skip
METHODS = {*TESTS, "z_scores", "iqr"}
SURE, LIKELY = 0.25, 1.3
"""The most that a span may cost, to count as written out, and as said at all."""
ENDS = (".", "?", "!", ";")
OPENERS = (",", "using", "with", "by", "based", "according", "via", "in", "at", "to", "and", "-", "more", "beyond")
OPENING_TOPICS = ("skipping", "rounding")


def sentences_of(text: str, tokens: list[Token], spans: list[Span]) -> Iterator[range]:
    """The point in a name, such as `No. of cases` or `df.mean`, ends none."""
    in_a_name = {place for span in spans if span.kind == "COLUMN" for place in range(span.start, span.end - 1)}
    start = 0
    for place, token in enumerate(tokens[:-1]):
        space = text[token.end : tokens[place + 1].start]
        if (token.word in ENDS and space and place not in in_a_name) or "\n" in space:
            yield range(start, place + 1)
            start = place + 1
    if tokens:
        yield range(start, len(tokens))


def clauses_of(sentence: range, tokens: list[Token], spans: list[Span]) -> Iterator[range]:
    """What ends it, longest first; what stands in brackets; and what opens it, up to a comma."""
    opened = {span.start for span in spans if span.kind == "REMARK" and span.value in OPENING_TOPICS}
    inside_a_name = {place for span in spans if span.kind == "COLUMN" for place in range(span.start + 1, span.end)}
    for place in sentence[1:]:
        if (tokens[place].word in OPENERS or place in opened) and place not in inside_a_name:
            yield range(place, sentence.stop)
    closing = [place for place in sentence if tokens[place].word == ")"]
    for place in sentence:
        if tokens[place].word == "(" and (ends := [end for end in closing if end > place]):
            yield range(place, ends[0] + 1)
    commas = [place for place in sentence if tokens[place].word == ","]
    if commas:
        yield range(sentence.start, commas[0] + 1)


@dataclass
class Request:
    """What has been asked so far."""

    spans: list[Span]
    topics: set[str]

    def values(self, *kinds: str) -> set[Any]:
        return values_of(self.spans, kinds)

    def has(self, span: Span) -> bool:
        values = self.values(span.kind)
        return span.value in values or (span.kind == "SUMMARY" and f"population_{span.value}" in values)

    @property
    def is_of_values(self) -> bool:
        """It asks for a summary or a test of columns, and not for rows."""
        return bool(self.values("SUMMARY", "describe", *METHODS))


@dataclass
class Passage:
    places: range
    tokens: list[Token]
    all_spans: list[Span]
    is_a_sentence: bool

    @cached_property
    def spans(self) -> list[Span]:
        return [span for span in self.all_spans if span.start in self.places and span.end <= self.places.stop]

    @cached_property
    def words(self) -> list[str]:
        return [self.tokens[place].word for place in self.places]

    def on(self, *topics: str) -> list[Span]:
        return [span for span in self.spans if span.kind == "REMARK" and span.value in topics]

    def of_kind(self, *kinds: str) -> list[Span]:
        return [span for span in self.spans if span.kind in kinds and span.cost <= LIKELY]

    def says(self, words: set[str] | frozenset[str]) -> bool:
        return not words.isdisjoint(self.words)


def values_of(spans: list[Span], kinds: tuple[str, ...]) -> set[object]:
    return {span.value for span in spans if span.kind in kinds and span.cost <= LIKELY}


def places_of(spans: list[Span]) -> set[int]:
    return {place for span in spans for place in range(span.start, span.end)}


def is_inside(span: Span, others: list[Span]) -> bool:
    """Whether its words are part of a longer phrase."""
    return any(o.start <= span.start and span.end <= o.end and o.end - o.start > span.end - span.start for o in others)


def longest(spans: list[Span]) -> list[Span]:
    return [span for span in spans if not is_inside(span, spans)]
