"""Headings and values that shorten the question's words, and words of the question that shorten a heading."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, product

from stillroom.core.wording import quoted
from stillroom.queries.inferring.vocabulary import singular
from stillroom.questions.spans.lexicon import OTHER_WORD, PART, SHORTENED, Lexicon
from stillroom.questions.spans.span import OF_THE_DATA, Span
from stillroom.questions.spans.tokens import Token, form_of
from stillroom.questions.spans.vocabulary import vocabulary
from stillroom.questions.words import is_english

LONGEST_HEADING = 4
SHORTEST = 3


def abbreviated(tokens: list[Token], spans: list[Span], lexicon: Lexicon) -> Iterator[Span]:
    named = {place for span in spans if span.kind in OF_THE_DATA for place in range(span.start, span.end)}
    yield from _with_an_initial(tokens, lexicon)
    yield from _shortened_headings(tokens, spans, lexicon)
    yield from _shortened_nouns(tokens, named, lexicon)
    yield from _acronyms(tokens, named, lexicon)
    yield from _shortened_values(tokens, spans, lexicon)


def _with_an_initial(tokens: list[Token], lexicon: Lexicon) -> Iterator[Span]:
    """`Pclass` and `fname` are an initial, and a whole word."""
    for start, (first, second) in enumerate(pairwise(tokens)):
        joined = first.word[0] + second.word
        if first.word not in vocabulary().words and len(second.word) > SHORTEST and not is_english(joined):
            for kind, value, cost in lexicon.by_form.get(form_of([joined]), []):
                if kind == "COLUMN" and cost == 0:
                    yield Span(start, start + 2, kind, value, 2 * OTHER_WORD)


def _shortened_headings(tokens: list[Token], spans: list[Span], lexicon: Lexicon) -> Iterator[Span]:
    """One word alone has to be short for no word of its own: Age is no agent."""
    forms = [[token.word, *_other_forms(token, lexicon.heading_words)] for token in tokens]
    known = {(span.start, span.end, span.value) for span in spans if span.kind == "COLUMN"}
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + LONGEST_HEADING, len(tokens)) + 1):
            for words in islice(product(*forms[start:end]), 1, None):
                is_listed = vocabulary().abbreviations.get(tokens[start].word) == words[0]
                if len(words) == 1 and is_english(words[0]) and not is_listed:
                    continue
                for kind, value, cost in lexicon.by_form.get(form_of(list(words)), []):
                    if kind == "COLUMN" and (start, end, value) not in known:
                        is_a_guess = cost >= PART and (len(words) > 1 or is_listed)
                        yield Span(start, end, kind, value, cost + OTHER_WORD, is_a_guess=is_a_guess)


def _other_forms(token: Token, heading_words: set[str]) -> list[str]:
    """The words of headings that are short for it, or that it is the usual abbreviation of."""
    if token.word in heading_words:
        return []
    in_full = "" if token.word in vocabulary().words else vocabulary().abbreviations.get(token.word, "")
    return [in_full] if in_full in heading_words else _short_for(token, heading_words)


def _short_for(token: Token, candidates: Iterable[str]) -> list[str]:
    """ "Outst" is short for "outstanding", and "chnl" for "channel"."""
    word = token.word
    if not token.is_a_word or word in vocabulary().glue:
        return []
    consonants = word[0] + re.sub("[aeiou]", "", word[1:])
    starts = (word, consonants, re.sub(r"(.)\1", r"\1", consonants))
    shorter = [short for short in candidates if SHORTEST <= len(short) < len(word) - 1]
    return [short for short in shorter if any(start.startswith(short) for start in starts)]


def _shortened_nouns(tokens: list[Token], named: set[int], lexicon: Lexicon) -> Iterator[Span]:
    """ "Opps" are opportunities."""
    for place, token in enumerate(tokens):
        known = vocabulary().abbreviations if place not in named else {}
        in_full = known.get(token.word) or known.get(singular(token.word))
        for kind, noun, cost in lexicon.by_form.get(form_of([in_full]), []) if in_full else ():
            if kind == "NOUN":
                yield Span(place, place + 1, kind, noun, cost + OTHER_WORD)


def _acronyms(tokens: list[Token], named: set[int], lexicon: Lexicon) -> Iterator[Span]:
    """ "DTI" is Debt To Income, and "days past due" is DPD."""
    for start, token in enumerate(tokens):
        if token.text.isupper() and start not in named:
            names = lexicon.by_initials.get(token.word, [])
            yield from (Span(start, start + 1, "COLUMN", name, SHORTENED) for name in names)
        for end in range(start + SHORTEST, min(start + LONGEST_HEADING, len(tokens)) + 1):
            run = tokens[start:end]
            ends_in_talk = run[0].word in vocabulary().glue or run[-1].word in vocabulary().glue
            if ends_in_talk or not named.isdisjoint(range(start, end)) or not all(each.is_a_word for each in run):
                continue
            initials = "".join(each.word[0] for each in run)
            for kind, name, cost in lexicon.by_form.get(initials, []) if not is_english(initials) else ():
                if kind == "COLUMN" and cost <= SHORTENED:
                    yield Span(start, end, kind, name, SHORTENED)


def _shortened_values(tokens: list[Token], spans: list[Span], lexicon: Lexicon) -> Iterator[Span]:
    """A code such as PLAT or SLVR, for a word that is nothing else."""
    covered = {place for span in spans for place in range(span.start, span.end)}
    for place, token in enumerate(tokens):
        codes = _short_for(token, lexicon.by_code) if place not in covered else []
        if len(codes) == 1 and len(values := lexicon.by_code[codes[0]]) == 1:
            note = f"{quoted(token.text)} is taken as {quoted(values[0].values[0])}."
            yield Span(place, place + 1, "VALUE", values[0], SHORTENED, note, is_a_guess=len(codes[0]) == SHORTEST)
