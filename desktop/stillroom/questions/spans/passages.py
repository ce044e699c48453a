"""The sentences of a question, and the clauses of a sentence that could stand apart from it."""

from collections.abc import Iterator

from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import Token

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
