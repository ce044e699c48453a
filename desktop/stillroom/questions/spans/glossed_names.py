"""Columns that a request both describes in its own words and calls by their heading."""

from collections.abc import Iterator

from stillroom.core.query import Name
from stillroom.core.wording import quoted
from stillroom.questions.spans.passages import SURE, longest, places_of
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import Token, bare, words_in
from stillroom.questions.spans.vocabulary import vocabulary
from stillroom.questions.words import is_english

LONGEST_GLOSS = 3
SHORTEST_HEADING = 5
"""Fewer letters could be the initials of any words."""


def with_glossed_names(tokens: list[Token], spans: list[Span]) -> list[Span]:
    """The words of such a description then stand for that column and nothing else, wherever they are said."""
    headings = longest([span for span in spans if span.kind == "COLUMN" and _is_as_written(span, tokens)])
    words = [token.word for token in tokens]
    glosses = {
        tuple(words[place] for place in places): heading.value
        for heading in headings
        for places in (*_before_its_bracket(heading, tokens, spans), *_spelling_out(heading.value, words))
        if not any(each.start <= places.start and places.stop <= each.end for each in headings)
    }
    for gloss, column in glosses.items():
        for start in range(len(words)):
            places = range(start, start + len(gloss))
            if tuple(words[start : places.stop]) == gloss and not _picks_rows(places, spans):
                note = f"{quoted(' '.join(gloss))} is taken as {quoted(column.name)}."
                spans = [span for span in spans if not (span.start in places and span.end <= places.stop)]
                spans.append(Span(start, places.stop, "COLUMN", column, 0, note))
    return spans


def _is_as_written(column: Span, tokens: list[Token]) -> bool:
    return bare("".join(token.word for token in tokens[column.start : column.end])) == bare(column.value.name)


def _picks_rows(places: range, spans: list[Span]) -> bool:
    return any(span.start in places and span.kind in ("VALUE", "FLAG") and span.cost <= SURE for span in spans)


def _before_its_bracket(heading: Span, tokens: list[Token], spans: list[Span]) -> Iterator[range]:
    """ "The ticket class (Tclass)". The last word before the bracket has to be a part of the heading."""
    end = heading.start - 1
    is_closed = any(token.word == ")" for token in tokens[heading.end - 1 : heading.end + 1])
    if end < 1 or tokens[end].word != "(" or not is_closed:
        return
    if tokens[end - 1].word not in bare(heading.value.name):
        return
    names = places_of([span for span in spans if span.kind in ("COLUMN", "NOUN")])
    of_the_request = places_of([span for span in spans if span.kind.islower() or span.kind == "SUMMARY"]) - names
    start = end - 1
    while start > max(end - LONGEST_GLOSS, 0) and tokens[start - 1].is_a_word and start - 1 not in of_the_request:
        start -= 1
    if end - start > 1:
        yield range(start, end)


def _spelling_out(column: Name, words: list[str]) -> Iterator[range]:
    """Runs of words whose beginnings make up the heading, as "net present value per unit" does `npvPerUnit`."""
    letters = bare(column.name)
    if len(letters) < SHORTEST_HEADING or all(word.isdecimal() or is_english(word) for word in words_in(column.name)):
        return  # "Profit" is not short for "price of items".
    for start, word in enumerate(words):
        end = _end_of_spelling(letters, words, start) if word not in vocabulary().glue else None
        if end is not None and end - start > 2:
            yield range(start, end)


def _end_of_spelling(letters: str, words: list[str], place: int) -> int | None:
    """A number counts only whole, and "in the year" may stand before it."""
    if not letters:
        return place
    while letters.isdecimal() and words[place : place + 1] in (["in"], ["for"], ["of"], ["the"], ["year"]):
        place += 1
    if place == len(words):
        return None
    word = words[place]
    for length in [len(word)] if word.isdecimal() else range(len(word), 0, -1):
        if letters.startswith(word[:length]) and (end := _end_of_spelling(letters[length:], words, place + 1)):
            return end
    return None
