"""All that the words of a question could stand for. Nothing is chosen here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from stillroom.core.wording import quoted
from stillroom.questions.spans.abbreviations import abbreviated
from stillroom.questions.spans.asides import asides_in
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.questions.spans.linking.phrases import phrases_to_link
from stillroom.questions.spans.naming import (
    guessed_values,
    negated,
    of_the_data,
    sharing_a_head,
    superlatives,
    without_the_far_fetched,
)
from stillroom.questions.spans.numbers import number_spans, time_spans
from stillroom.questions.spans.remarks import with_remarks
from stillroom.questions.spans.span import OF_THE_DATA as OF_THE_DATA
from stillroom.questions.spans.span import SURE_NAME as SURE_NAME
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.spelling import corrected
from stillroom.questions.spans.tokens import Token, root_of, tokens_of
from stillroom.questions.spans.vocabulary import cue, vocabulary

LONGEST_NAME = 12
MISSPELLED = 0.5
GLUE, TALK, TALK_THAT_NAMES = 0.1, 0.6, 2.2
"""What it costs to pass over a word. One that also names something in the tables is seldom just talk."""
QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|'([^']+)'|“([^”]+)”|‘([^’]+)’)(?!\w)""")
LOOKED_FOR = re.compile(
    r"(?:(?<=with )|(?<=have )|(?<=has )|(?<=word ))(\w+)(?= in (?:the|its|their) (?:\w+ )?(?:name|title|description))",
    re.IGNORECASE,
)


@dataclass
class Spanned:
    """A question, with its spans."""

    text: str
    tokens: list[Token]
    spans: list[Span]
    asides: list[range] = field(default_factory=list)
    """The tokens of sentences that ask nothing, such as why the analyst wants to know."""

    @cached_property
    def talk(self) -> list[Span]:
        """The runs of words that may be passed over, each with what that costs."""
        naming = {
            place
            for span in self.spans
            if span.kind in OF_THE_DATA and span.cost <= SURE_NAME
            for place in range(span.start, span.end)
        }
        narrowing = {(s.start, s.end) for s in self.spans if s.kind in ("VALUE", "FLAG") and s.cost <= SURE_NAME}
        after_nouns = {span.end for span in self.spans if span.kind == "NOUN"}
        found = [Span(aside.start, aside.stop, "talk", "aside") for aside in self.asides]
        found += [
            Span(n, n + 1, "talk", "mark") for n, token in enumerate(self.tokens) if token.word in ".?!;:,()[]-&$"
        ]
        for span in (span for span in self.spans if span.kind == "talk"):
            if span.start == 0 and self.tokens[0].word in ("who", "when", "where"):
                continue  # It says what kind of answer is wanted.
            is_a_things_worth = (
                self.tokens[span.start].word in ("value", "amount", "size") and span.start in after_nouns
            )
            if self.is_a_code(span) or is_a_things_worth or self._is_no_verb(span):
                continue
            if span.value != "glue" and span.start > 0 and (span.start, span.end) in narrowing:
                continue
            names_something = span.value != "glue" and not naming.isdisjoint(range(span.start, span.end))
            is_a_bidding = span.value == "asking" and span.start == 0
            cost = GLUE if span.value == "glue" or is_a_bidding else TALK_THAT_NAMES if names_something else TALK
            found.append(replace(span, cost=span.cost + cost))
        return found

    @property
    def is_a_follow_up(self) -> bool:
        """It makes no sense without an earlier question."""
        words = [token.word for token in self.tokens]
        opens_so = any(words[: len(opening.split())] == opening.split() for opening in cue("follow_ups"))
        edits = any(
            pair in pairwise(words) for pair in (("of", "those"), ("of", "them"), ("split", "that"), ("break", "that"))
        )
        return (
            opens_so
            or ("their" in words[:3] and words[0] in ("what", "and", "their"))
            or "instead" in words[-1:]
            or (edits and not any(span.kind == "NOUN" and span.start < 3 for span in self.spans) and len(words) < 12)
        )

    def _is_no_verb(self, span: Span) -> bool:
        """With nobody to do it, "spend" or "score" is a noun, and so is not passed over."""
        may_be_a_noun = (
            span.value == "verbs" and span.end - span.start == 1 and self.tokens[span.start].word in cue("nouns_too")
        )
        before = self.words(0, span.start)
        follows_a_plural = bool(before) and (before[-1].endswith("s") or before[-1] in ("people", "staff"))
        return may_be_a_noun and not follows_a_plural and cue("before_a_verb").isdisjoint(before)

    def is_a_code(self, span: Span) -> bool:
        """ "US", "IT" and "in May" are no small talk, unless all is in capitals."""
        text = self.tokens[span.start].text
        is_a_letter = len(text) == 1 and (text == "I" or span.start == 0 or self.tokens[span.start - 1].is_a_mark)
        is_the_month = text.lower() == "may" and span.start > 0 and self.tokens[span.start - 1].word not in ("i", "we")
        return is_the_month or (
            span.value in ("glue", "again") and text.isupper() and not is_a_letter and not self.text.isupper()
        )

    @cached_property
    def asked(self) -> dict[int, str]:
        """The words that stand in no aside, by their places."""
        aside = {place for places in self.asides for place in places}
        return {place: token.word for place, token in enumerate(self.tokens) if place not in aside}

    def words(self, start: int, end: int) -> list[str]:
        return [token.word for token in self.tokens[start:end]]

    def said(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]


def spans_in(text: str, lexicon: Lexicon, link: bool = True) -> Spanned:
    """Without `link`, the learned reader is not asked about unknown words."""
    tokens = tokens_of(text)
    spans = _all_spans(text, tokens, lexicon)
    spans = without_the_far_fetched(
        tokens,
        [
            *spans,
            *abbreviated(tokens, spans, lexicon),
            *negated(tokens, spans, lexicon),
            *sharing_a_head(tokens, spans, lexicon),
        ],
        lexicon,
    )
    spans += superlatives(tokens, lexicon)
    covered = {place for span in spans for place in range(span.start, span.end)}
    respelled = {
        place: word
        for place, token in enumerate(tokens)
        if place not in covered and (word := corrected(token, lexicon.words, is_first=place == 0))
    }
    if respelled:
        again = [replace(token, word=respelled.get(place, token.word)) for place, token in enumerate(tokens)]
        for span in _all_spans(text, again, lexicon):
            if places := [place for place in respelled if span.start <= place < span.end]:
                note = f"{quoted(tokens[places[0]].text)} is taken as {quoted(respelled[places[0]])}."
                spans.append(replace(span, cost=span.cost + MISSPELLED, note=note if span.kind in OF_THE_DATA else ""))
        tokens = again
    remarked = with_remarks(text, tokens, spans, lexicon.catalogue)
    spans = remarked.spans
    remarks = [Span(aside.start, aside.stop, "talk", "aside") for aside in remarked.asides]
    spans += guessed_values(tokens, spans + remarks, lexicon)
    if link and (phrases := phrases_to_link(tokens, spans + remarks)):
        # Imported here, so that a question whose words are all known does not wait for the encoder.
        from stillroom.questions.spans.linking.linker import linked_spans

        spans += linked_spans(text, tokens, spans, phrases, lexicon)
    return Spanned(text, tokens, spans, [*remarked.asides, *asides_in(text, tokens, spans)])


def _all_spans(text: str, tokens: list[Token], lexicon: Lexicon) -> list[Span]:
    spans = [
        *number_spans(tokens),
        *time_spans(text, tokens, lexicon.catalogue.reporting_date),
        *_quotations(text, tokens),
    ]
    words = [token.word for token in tokens]
    roots = ["" if token.is_a_mark and token.word not in "%#" else root_of(token.word) for token in tokens]
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + LONGEST_NAME, len(tokens)) + 1):
            phrase = vocabulary().phrases.get(tuple(words[start:end]), [])
            spans += [Span(start, end, kind, value) for kind, value in phrase]
            if roots[start] and (roots[end - 1] or words[end - 1] in "+)"):
                spans += of_the_data(tokens, start, end, "".join(roots[start:end]), lexicon)
    cheapest: dict[tuple[object, ...], Span] = {}
    for span in sorted(spans, key=lambda span: span.cost):
        cheapest.setdefault((span.start, span.end, span.kind, span.value), span)
    return without_the_far_fetched(tokens, list(cheapest.values()), lexicon)


def _quotations(text: str, tokens: list[Token]) -> Iterator[Span]:
    for found in (*QUOTED.finditer(text), *LOOKED_FOR.finditer(text)):
        inside = [place for place, token in enumerate(tokens) if found.start() <= token.start < found.end()]
        if inside:
            yield Span(inside[0], inside[-1] + 1, "TEXT", next(filter(None, found.groups())))
