"""Spans for the everyday words of a question."""

from weakref import WeakKeyDictionary

from stillroom.core.wording import quoted
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.questions.spans.linking.candidates import Candidate, candidates_of
from stillroom.questions.spans.linking.scoring import chances, trained_weights
from stillroom.questions.spans.linking.signs import NEGATING, Question, signs_of
from stillroom.questions.spans.linking.vectors import EncodedCandidates, has_an_encoder
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import Token, root_of

COST = 1.0
"""Of a certain link. The chance that it is wrong is added."""
MOST_GUESSES = 2

_encoded: WeakKeyDictionary[Lexicon, EncodedCandidates] = WeakKeyDictionary()


def linked_spans(
    text: str, tokens: list[Token], spans: list[Span], phrases: list[range], lexicon: Lexicon
) -> list[Span]:
    """Return what the phrases may mean. There is nothing where the encoder is not installed."""
    if lexicon not in _encoded:
        if not lexicon.catalogue.tables or not has_an_encoder():
            return []
        _encoded[lexicon] = EncodedCandidates(candidates_of(lexicon))
    question = Question(text, tokens, spans)
    return [span for phrase in phrases for span in _links(phrase, question, _encoded[lexicon])]


def _links(phrase: range, question: Question, encoded: EncodedCandidates) -> list[Span]:
    weights = trained_weights()
    likely = chances(signs_of(phrase, question, encoded), weights)
    found = []
    for place in (-likely).argsort()[:MOST_GUESSES]:
        candidate, chance = encoded.candidates[place], float(likely[place])
        if chance >= weights["plausible"]:
            sure = weights["sure_of_a_noun" if candidate.kind == "NOUN" else "sure"]
            is_sure = chance >= sure and may_be_sure(phrase, question, candidate)
            note = f"{quoted(question.said(phrase))} is taken as {candidate.said}."
            cost = COST + 1 - chance
            found.append(Span(phrase.start, phrase.stop, candidate.kind, candidate.value, cost, note, not is_sure))
    return found


def may_be_sure(phrase: range, question: Question, candidate: Candidate) -> bool:
    """Whether the link is of a kind that the encoder can be trusted on.

    It goes by one word of a phrase, so that the other may be lost. It puts "inactive" beside "active", and so mixes
    up a yes and a no. Nor can it tell that a yes covers more than the word does, as any loan does a mortgage.
    """
    if len(phrase) > 1 or candidate.kind == "FLAG":
        return False
    word = question.tokens[phrase.start].word
    opposites = {root_of(word.removeprefix(prefix)) for prefix in NEGATING if word.startswith(prefix)}
    return opposites.isdisjoint(map(root_of, candidate.wordings[0].split()))
