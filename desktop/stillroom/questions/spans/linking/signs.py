"""What the scorer is told about a phrase, and about each thing that it could mean."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

import numpy as np

from stillroom.inference.dictionary import entry_of
from stillroom.inference.word_states import States
from stillroom.questions.spans.lexicon import HEAD_ALONE
from stillroom.questions.spans.linking.candidates import SORTS
from stillroom.questions.spans.linking.vectors import (
    EncodedCandidates,
    encoder,
    tuned_layers,
    tuned_vector_of,
    vector_of,
)
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import Token
from stillroom.questions.spans.vocabulary import vocabulary

NEIGHBOURS = (("count",), ("SUMMARY", "how_much"), ("by", "each"), ("which",), ("NOUN",), ("COLUMN", "MEASURE"))
WORDS_BEFORE = (("of",), ("for", "from", "on", "in", "at", "to"), ("is", "are", "was", "were"), ("a", "an", "have"))
NEGATING = ("un", "non", "in", "dis")
MOST_SPELLINGS_COMPARED = 8
MOST_DEFINITIONS = 2
COSINE_SCALE, KINSHIP_SCALE = 4, 2
"""They bring all signs to about the same size."""


@dataclass(frozen=True)
class Signs:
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

    @cached_property
    def tuned_states(self) -> States:
        return tuned_layers().states(self.states)

    def characters(self, phrase: range) -> tuple[int, int]:
        return self.tokens[phrase.start].start, self.tokens[phrase[-1]].end

    def said(self, phrase: range) -> str:
        return self.text[slice(*self.characters(phrase))]


def tuned_vectors_of(phrase: range, question: Question) -> np.ndarray:
    """The phrase's vector when it stands alone, and its vector in the question."""
    alone = tuned_vector_of(question.said(phrase).lower())
    return np.array([alone, _in_context(question.tuned_states, question.characters(phrase), alone)])


def _in_context(states: States, characters: tuple[int, int], alone: np.ndarray) -> np.ndarray:
    found = states.between(*characters)
    return alone if found is None else found


def signs_of(phrase: range, question: Question, encoded: EncodedCandidates) -> Signs:
    said = question.said(phrase).lower()
    alone = vector_of(said)
    in_context = _in_context(question.states, question.characters(phrase), alone)
    likeness = encoded.likeness(alone)
    likeness_in_context = encoded.likeness(in_context)
    headword = " ".join(token.word for token in question.tokens[phrase.start : phrase.stop]).replace(" - ", " ")
    entry = entry_of(headword)
    defined = np.array([vector_of(f"{said}: {each}") for each in entry.definitions[:MOST_DEFINITIONS]] or [alone])
    likeness_as_defined = np.max([encoded.likeness(vector) for vector in defined], axis=0)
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
            likeness_as_defined,
            _lead(likeness_as_defined),
            (encoded.settings @ defined.T).max(axis=1),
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
            KINSHIP_SCALE * np.array([_kinship(headword, candidate.wordings) for candidate in encoded.candidates]),
            [candidate.value in named for candidate in encoded.candidates],
            encoded.sorts,
        ]
    )
    best_of_each_sort = [likeness[encoded.sorts[:, sort]].max(initial=0) for sort in range(len(SORTS))]
    nearest = COSINE_SCALE * np.array([likeness.max(), *best_of_each_sort])
    of_the_phrase = np.array([*nearest, *_form(phrase, question), *_place(phrase, question), *entry.topics])
    return Signs(of_the_phrase, of_each)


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


@lru_cache(maxsize=8192)
def _kinship(headword: str, wordings: tuple[str, ...]) -> tuple[float, ...]:
    """By the dictionary: with a candidate's whole wordings, then with any word of its name."""
    entry = entry_of(headword)
    words = [word for word in wordings[0].split() if word not in vocabulary().glue]
    is_in_a_definition = not set(words).isdisjoint(" ".join(entry.definitions[:MOST_DEFINITIONS]).split())
    same_topic = float(np.dot(entry.topics, entry_of(*words[-1:]).topics) >= 1)
    return (*entry.kinship(entry_of(*wordings)), *entry.kinship(entry_of(*words)), is_in_a_definition, same_topic)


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
