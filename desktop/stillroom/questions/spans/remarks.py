"""Remarks on method or form: "use pandas", "ignore missing values", "round to two decimals", "with a threshold of 2.5".

A sentence or clause is a remark if each of its words asks nothing of the data, repeats the request, or is followed.
Anything else is left as it is, so that a reading has to place it.
"""

from dataclasses import dataclass, field, replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.wording import quoted
from stillroom.questions.spans.definitions import with_a_definition
from stillroom.questions.spans.glossed_names import with_glossed_names
from stillroom.questions.spans.loose_names import with_loose_names
from stillroom.questions.spans.passages import (
    METHODS,
    SURE,
    TESTS,
    Passage,
    Request,
    clauses_of,
    places_of,
    sentences_of,
)
from stillroom.questions.spans.remarking import Remark, remark_in
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import Token

CHARTS = {"chart", "bar", "line", "point", "histogram", "box", "heatmap"}
DRAWN_INSTEAD = {
    "pie": ("bar", "bars"),
    "density": ("histogram", "a histogram"),
    "violin": ("box", "boxes"),
}
"""For each kind of chart that cannot be drawn, the mark that shows the same figures, and its name."""
TOPICS = {
    "chart": {*CHARTS, "colouring", "panels"},
    "test": TESTS,
    "correlation": {"correlation", "spearman"},
    "normality": {"normality"},
    "outliers": {"outliers"},
    "regression": {"regression", "logistic"},
    "link": {"correlation", "relationship", "association", "effect", "differ"},
    "spread": {"distribution", "over_time", "change"},
    "figures": {"SUMMARY"},
    "filling": {"filling"},
    "difference": {"significant", "t_test", "anova", "ranks"},
}
"""The tags that bring each topic up."""


@dataclass
class Remarked:
    spans: list[Span]
    """Without those that the remarks account for, and changed as the remarks say."""
    asides: list[range] = field(default_factory=list)
    """The tokens that ask nothing more."""


def with_remarks(text: str, tokens: list[Token], spans: list[Span], catalogue: Catalogue) -> Remarked:
    spans = with_glossed_names(tokens, with_loose_names(tokens, spans, catalogue))
    defined = with_a_definition(text, tokens, [_as_it_is_drawn(span, tokens) for span in spans], catalogue)
    defining = [Span(aside.start, aside.stop, "talk", "aside") for aside in defined.asides]
    spans = defined.spans + defining
    topics = _topics_of(spans)
    spans = [span for span in spans if span.kind != "TALK_ON"] + _talk_on(topics, spans)
    found = Remarked(spans, defined.asides)
    asked: set[int] = set()
    remarked: set[int] = set()
    for whole in sentences_of(text, tokens, spans):
        left = [place for place in whole if place not in places_of(defining)]
        if not left:
            continue
        sentence = range(left[0], whole.stop)
        words = [tokens[place].word for place in sentence]
        is_a_list_number = words[1:] == ["."] and len(words[0]) == 1 and words[0].isdecimal()
        is_a_list_number = is_a_list_number and sentence.stop < len(tokens)
        if is_a_list_number:
            _follow(Remark(sentence), found)
            continue
        candidates = [sentence] if asked else []
        asked |= set(sentence)
        for places in (*candidates, *clauses_of(sentence, tokens, spans)):
            if not remarked.isdisjoint(places):
                continue
            request = Request(
                [span for span in found.spans if span.start in asked and span.start not in places], topics
            )
            passage = Passage(places, tokens, found.spans, is_a_sentence=places == sentence)
            if remark := remark_in(passage, request, catalogue):
                _follow(remark, found)
                remarked |= set(places)
    found.spans = [span for span in found.spans if span.kind != "REMARK" and span not in defining]
    return found


def _topics_of(spans: list[Span]) -> set[str]:
    """A column called Colour brings up no chart, and one axis alone does not either."""
    names = places_of([span for span in spans if span.kind == "COLUMN" and span.cost <= SURE])
    kinds = {span.kind for span in spans if not span.cost and not (span.kind == "colouring" and span.start in names)}
    topics = {topic for topic, tags in TOPICS.items() if tags & kinds}
    return topics | {"chart"} if {"x_axis", "y_axis"} <= kinds else topics


def _talk_on(topics: set[str], spans: list[Span]) -> list[Span]:
    charts = {span.start for span in spans if span.kind in CHARTS}
    return [
        replace(span, kind="talk")
        for span in spans
        if span.kind == "TALK_ON" and (span.value in topics or (span.value == "of_a_chart" and span.end in charts))
    ]


def _as_it_is_drawn(span: Span, tokens: list[Token]) -> Span:
    if span.kind == "area":
        return replace(span, kind="line", value="area")  # It is asked for in all the ways that a line is.
    if span.kind not in DRAWN_INSTEAD:
        return span
    mark, name = DRAWN_INSTEAD[span.kind]
    said = " ".join(token.word for token in tokens[span.start : span.end])
    return replace(span, kind=mark, value=mark, note=f"{quoted(said)} is drawn as {name}.")


def _follow(remark: Remark, found: Remarked) -> None:
    spans = [span for span in found.spans if span.start not in remark.places and span not in remark.ruled_out]
    for place, span in enumerate(spans):
        if span.kind == "SUMMARY" and span.value in remark.of_a_population:
            spans[place] = replace(span, value=f"population_{span.value}")
    found.spans = spans + remark.kept
    start = remark.places.start
    for span in sorted(remark.kept, key=lambda span: span.start):
        if span.kind in (*METHODS, "THRESHOLD"):
            found.asides += [range(start, span.start)] if start < span.start else []
            start = span.end
    found.asides += [range(start, remark.places.stop)] if start < remark.places.stop else []
