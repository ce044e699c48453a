"""Spans for the everyday words of a question."""

from weakref import WeakKeyDictionary

from stillroom.core.wording import quoted
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.questions.spans.linking.candidates import candidates_of
from stillroom.questions.spans.linking.vectors import EncodedCandidates, has_an_encoder, vector_of
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import Token

PLAUSIBLE = 0.55
COST = 1.0

_encoded: WeakKeyDictionary[Lexicon, EncodedCandidates] = WeakKeyDictionary()


def linked_spans(
    text: str, tokens: list[Token], spans: list[Span], phrases: list[range], lexicon: Lexicon
) -> list[Span]:
    """Return what the phrases may mean. There is nothing where the encoder is not installed."""
    if lexicon not in _encoded:
        if not lexicon.catalogue.tables or not has_an_encoder():
            return []
        _encoded[lexicon] = EncodedCandidates(candidates_of(lexicon))
    encoded = _encoded[lexicon]
    found = []
    for phrase in phrases:
        said = text[tokens[phrase.start].start : tokens[phrase[-1]].end]
        likeness = encoded.likeness(vector_of(said))
        if likeness.max() >= PLAUSIBLE:
            best = encoded.candidates[likeness.argmax()]
            note = f"{quoted(said)} is taken as {best.said}."
            cost = COST + 1 - float(likeness.max())
            found.append(Span(phrase.start, phrase.stop, best.kind, best.value, cost, note, is_a_guess=True))
    return found
