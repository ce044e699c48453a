"""Spans for the everyday words of a question."""

from weakref import WeakKeyDictionary

from stillroom.core.wording import quoted
from stillroom.inference.dictionary import entry_of
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.questions.spans.linking.candidates import MERE_TALK, Candidate, candidates_of
from stillroom.questions.spans.linking.rows import with_a_word_for_the_rows
from stillroom.questions.spans.linking.scoring import chances, trained_weights
from stillroom.questions.spans.linking.signs import NEGATING, Question, signs_of, tuned_vectors_of
from stillroom.questions.spans.linking.vectors import EncodedCandidates, has_an_encoder
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import Token, root_of

COST = 1.0
"""Of a certain link. The chance that it is wrong is added."""
MOST_GUESSES = 2
NEVER_SURE = ("money", "thing", "yes", "no", "talk")
"""Profit is too often taken for revenue, and a yes may cover more than the word does, as any loan does a mortgage."""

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
    links = [span for phrase in phrases for span in _links(phrase, question, _encoded[lexicon])]
    return with_a_word_for_the_rows(tokens, spans, phrases, links, lexicon.catalogue)


def _links(phrase: range, question: Question, encoded: EncodedCandidates) -> list[Span]:
    weights = trained_weights()
    likely = chances(tuned_vectors_of(phrase, question), encoded.tuned, signs_of(phrase, question, encoded), weights)
    found = []
    for place in (-likely).argsort()[:MOST_GUESSES]:
        candidate, chance = encoded.candidates[place], float(likely[place])
        # Talk only keeps a neutral word from being linked. It is not told surely enough for the word to be dropped.
        if chance >= weights["plausible"] and candidate != MERE_TALK:
            is_sure = chance >= weights["sure"] and may_be_sure(phrase, question, candidate)
            note = f"{quoted(question.said(phrase))} is taken as {candidate.said}."
            cost = COST + 1 - chance
            found.append(Span(phrase.start, phrase.stop, candidate.kind, candidate.value, cost, note, not is_sure))
    return found


def may_be_sure(phrase: range, question: Question, candidate: Candidate) -> bool:
    """Whether the link is of a kind that the encoder can be trusted on.

    It goes by one word of a phrase, so that the other may be lost. It puts "inactive" beside "active", and a tenant
    beside a landlord.
    """
    if len(phrase) > 1 or candidate.sort in NEVER_SURE:
        return False
    word = question.tokens[phrase.start].word
    kinship = entry_of(word).kinship(entry_of(*candidate.wordings))
    if (kinship.sibling or kinship.opposite) and not kinship.same:
        return False
    opposites = {root_of(word.removeprefix(prefix)) for prefix in NEGATING if word.startswith(prefix)}
    return opposites.isdisjoint(map(root_of, candidate.wordings[0].split()))
