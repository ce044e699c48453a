"""Columns that a request names loosely, in ways that leave no doubt which is meant."""

from collections.abc import Iterator
from dataclasses import replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Name
from stillroom.core.wording import quoted
from stillroom.questions.spans.passages import LIKELY, places_of
from stillroom.questions.spans.span import OF_THE_DATA, Span
from stillroom.questions.spans.tokens import Token, words_in
from stillroom.questions.spans.wording import words_for
from stillroom.questions.words import is_english

LOOSE, PARTLY = 0.4, 1.0
SHORTEST_STEM = 5
MOST_LISTED = 20


def with_loose_names(tokens: list[Token], spans: list[Span], catalogue: Catalogue) -> list[Span]:
    """Where the same words name the same column twice, the likelier span is kept."""
    loose = [
        *_nearly_written(tokens, spans, catalogue),
        *_without_their_units(tokens, catalogue),
        *_without_an_initial(tokens, spans, catalogue),
        *_with_all_their_values(tokens, spans, catalogue),
    ]
    for span in loose:
        same = [each for each in spans if replace(each, cost=span.cost, note=span.note) == span]
        if all(each.cost > span.cost for each in same):
            spans = [*(each for each in spans if each not in same), span]
    return spans


def _nearly_written(tokens: list[Token], spans: list[Span], catalogue: Catalogue) -> Iterator[Span]:
    """A heading of several words, one of which is shortened or lacks its last letter: "nw sales", "unit pric"."""
    known = places_of([span for span in spans if span.kind not in ("REMARK", "TALK_ON")])
    unknown = [place for place, token in enumerate(tokens) if place not in known and token.is_a_word]
    if not unknown:
        return
    words = [token.word for token in tokens]
    for table in catalogue.tables:
        for column in table.columns:
            heading = words_in(column.name)
            for place in unknown if len(heading) > 1 else ():
                for n, whole in enumerate(heading):
                    start, end = place - n, place - n + len(heading)
                    is_the_rest = start >= 0 and words[start:end] == [*heading[:n], words[place], *heading[n + 1 :]]
                    if is_the_rest and _is_short_for(words[place], whole):
                        note = f"{quoted(tokens[place].text)} is taken as {quoted(whole)}."
                        yield Span(start, end, "COLUMN", Name(column.name, table.name), LOOSE, note)


def _without_their_units(tokens: list[Token], catalogue: Catalogue) -> Iterator[Span]:
    """ "Weight" for the heading "Weight (kg)"."""
    words = [token.word for token in tokens]
    for table in catalogue.tables:
        for column in (column for column in table.columns if column.name.endswith(")")):
            heading = words_in(column.name.partition("(")[0])
            for start in range(len(words)) if heading else ():
                if words[start : start + len(heading)] == heading:
                    yield Span(start, start + len(heading), "COLUMN", Name(column.name, table.name), LOOSE)


def _without_an_initial(tokens: list[Token], spans: list[Span], catalogue: Catalogue) -> Iterator[Span]:
    """ "Grade" for the heading "Sgrade", where the word names nothing else."""
    named = places_of([span for span in spans if span.kind in OF_THE_DATA])
    places = [n for n, token in enumerate(tokens) if n not in named and len(token.word) >= SHORTEST_STEM]
    for table in catalogue.tables:
        for column in table.columns:
            heading = column.name.lower()
            for place in places:
                if tokens[place].word == heading[1:] and heading.isalpha() and not is_english(heading):
                    yield Span(place, place + 1, "COLUMN", Name(column.name, table.name), PARTLY)


def _is_short_for(short: str, whole: str) -> bool:
    if short == whole[:-1]:
        return True
    letters = iter(whole)
    has_its_letters = short[0] == whole[0] and all(letter in letters for letter in short)
    return has_its_letters and len(short) > 1 and (set(short).isdisjoint("aeiouy") or not is_english(short))


def _with_all_their_values(tokens: list[Token], spans: list[Span], catalogue: Catalogue) -> Iterator[Span]:
    """ "The four regions", "grade (1, 2 and 3)" and "grade = 1, grade = 2" name only the column, if it has no more."""
    numbers = {span.start: span for span in spans if span.kind == "NUMBER" and span.end - span.start == 1}
    if not numbers:
        return
    for span in (span for span in spans if span.kind == "COLUMN" and span.cost <= LIKELY):
        column = catalogue.table(span.value.table).column(span.value.name)
        if column is None or not column.distinct or not 1 < column.distinct <= MOST_LISTED:
            continue
        count = numbers.get(span.start - 1)
        is_of_all = span.start > 1 and tokens[span.start - 2].word in words_for("all_of")
        if count and is_of_all and count.value.value == column.distinct:
            yield replace(span, start=count.start)
        again = places_of([each for each in spans if each.kind == "COLUMN" and each.value == span.value])
        listed, end = _numbers_from(span.end, tokens, numbers, again)
        is_a_run = column.type == "integer" and (column.high or 0) - (column.low or 0) + 1 == column.distinct
        if is_a_run and listed == [(column.low or 0) + step for step in range(column.distinct)]:
            yield replace(span, end=end)


def _numbers_from(start: int, tokens: list[Token], numbers: dict[int, Span], name: set[int]) -> tuple[list[float], int]:
    """Those that are listed there, and where the list ends. The column's `name` may be said again before each."""
    listed, end = [], start
    for place in range(start, len(tokens)):
        if place in numbers:
            listed.append(numbers[place].value.value)
            end = place + 1
        elif tokens[place].word not in ("(", ":", ",", "and", "=") and place not in name:
            break
    return listed, end
