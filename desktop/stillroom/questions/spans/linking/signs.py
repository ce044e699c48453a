"""What the scorer is told about a phrase, and about each thing that it could mean."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from stillroom.inference.word_states import States
from stillroom.questions.spans.lexicon import HEAD_ALONE
from stillroom.questions.spans.linking.candidates import SORTS
from stillroom.questions.spans.linking.vectors import EncodedCandidates, encoder, vector_of
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import Token
from stillroom.questions.spans.vocabulary import vocabulary

NEIGHBOURS = (("count",), ("SUMMARY", "how_much"), ("by", "each"), ("which",), ("NOUN",), ("COLUMN", "MEASURE"))
WORDS_BEFORE = (("of",), ("for", "from", "on", "in", "at", "to"), ("is", "are", "was", "were"), ("a", "an", "have"))
NEGATING = ("un", "non", "in", "dis")
MOST_SPELLINGS_COMPARED = 8
COSINE_SCALE, VECTOR_SCALE = 4, 2
"""They bring all signs to about the same size."""


@dataclass(frozen=True)
class Signs:
    vectors: np.ndarray
    """The phrase's vector when it stands alone, and then its vector in the question."""
    of_the_phrase: np.ndarray
    of_each: np.ndarray
    """A row for each candidate."""


@dataclass
class Question:
    text: str
    tokens: list[Token]
    spans: list[Span]

    @cached_property
    def states(self) -> States:
        return encoder().states(self.text)

    def said(self, phrase: range) -> str:
        return self.text[self.tokens[phrase.start].start : self.tokens[phrase[-1]].end]


def signs_of(phrase: range, question: Question, encoded: EncodedCandidates) -> Signs:
    said = question.said(phrase).lower()
    alone = vector_of(said)
    in_context = question.states.between(question.tokens[phrase.start].start, question.tokens[phrase[-1]].end)
    likeness = encoded.likeness(alone)
    likeness_in_context = encoded.likeness(in_context)
    named = {
        span.value
        for span in question.spans
        if span.cost < HEAD_ALONE and span.kind.isupper() and span.start not in phrase
    }
    cosines = np.column_stack(
        [
            likeness,
            _lead(likeness),
            likeness_in_context,
            _lead(likeness_in_context),
            encoded.names @ alone,
            encoded.settings @ alone,
            encoded.settings @ in_context,
            encoded.in_settings @ alone,
            _lead(encoded.in_settings @ alone),
        ]
    )
    of_each = np.column_stack(
        [
            COSINE_SCALE * cosines,
            _spelled_alike(said, likeness, encoded),
            [candidate.value in named for candidate in encoded.candidates],
            encoded.sorts,
        ]
    )
    best_of_each_sort = [likeness[encoded.sorts[:, sort]].max(initial=0) for sort in range(len(SORTS))]
    nearest = COSINE_SCALE * np.array([likeness.max(), *best_of_each_sort])
    of_the_phrase = np.array([*nearest, *_form(phrase, question), *_place(phrase, question)])
    return Signs(VECTOR_SCALE * np.concatenate([alone, in_context]), of_the_phrase, of_each)


def _lead(likeness: np.ndarray) -> np.ndarray:
    """How far each is ahead of the best of the others."""
    second, best = np.sort([0, *likeness])[-2:]
    return likeness - np.where(likeness == best, second, best)


def _spelled_alike(said: str, likeness: np.ndarray, encoded: EncodedCandidates) -> np.ndarray:
    found = np.zeros(len(likeness))
    for place in np.argsort(-likeness)[:MOST_SPELLINGS_COMPARED]:
        name = encoded.candidates[place].wordings[0]
        found[place] = SequenceMatcher(None, said, name).find_longest_match().size / len(said)
    return found


def _form(phrase: range, question: Question) -> list[bool]:
    first, last = question.tokens[phrase.start], question.tokens[phrase[-1]]
    return [
        len(phrase) > 1,
        first.text[0].isupper() and phrase.start > 0,
        first.word.startswith(NEGATING),
        last.word.endswith("s"),
        last.word.endswith("ed"),
        last.word.endswith("ing"),
    ]


def _place(phrase: range, question: Question) -> list[bool]:
    """What stands before and after it."""
    words = [token.word for token in question.tokens]
    word_before = words[phrase.start - 1] if phrase.start else ""
    before = {span.kind for span in question.spans if span.end == phrase.start}
    after = {span.kind for span in question.spans if span.start == phrase.stop}
    is_last = not any(token.is_a_word for token in question.tokens[phrase.stop :])
    return [
        phrase.start == 0,
        is_last,
        not is_last and words[phrase.stop] in vocabulary().glue,
        *(word_before in group for group in WORDS_BEFORE),
        *(not before.isdisjoint(kinds) for kinds in NEIGHBOURS),
        *(not after.isdisjoint(kinds) for kinds in NEIGHBOURS),
    ]
