"""The runs of a question's words that are worth linking."""

from itertools import groupby

from stillroom.questions.spans.lexicon import HEAD_ALONE
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import Token
from stillroom.questions.spans.vocabulary import vocabulary

LONGEST_PHRASE = 3
MOST_PHRASES = 12
SHORTEST_WORD = 3


def phrases_to_link(tokens: list[Token], spans: list[Span]) -> list[range]:
    """Each run of words that no span covers, its parts, and the run with a loose word beside it ("ride time")."""
    covered = {place for span in spans for place in range(span.start, span.end)}

    def is_unknown(place: int) -> bool:
        return place not in covered and tokens[place].is_a_word and len(tokens[place].word) >= SHORTEST_WORD

    phrases = []
    for is_a_run, places in groupby(range(len(tokens)), is_unknown):
        if not is_a_run:
            continue
        run = list(places)
        start, end = run[0], run[-1] + 1
        phrases += [range(first, last + 1) for first in run for last in run if first <= last]
        if _is_loose(start - 1, tokens, spans):
            phrases.append(range(start - 1, end))
        if _is_loose(end, tokens, spans):
            phrases.append(range(start, end + 1))
    return [phrase for phrase in phrases if len(phrase) <= LONGEST_PHRASE][:MOST_PHRASES]


def _is_loose(place: int, tokens: list[Token], spans: list[Span]) -> bool:
    """Whether the word could be part of a longer name, with nothing that the question asks for lost in it."""
    if not 0 <= place < len(tokens) or not tokens[place].is_a_word or tokens[place].word in vocabulary().glue:
        return False
    over_it = [span for span in spans if span.start <= place < span.end]
    if tokens[place].word in vocabulary().general:
        return all(span.kind not in ("SUMMARY", "VALUE", "FLAG", "UNIT") for span in over_it)
    return all(span.kind == "talk" or (span.kind == "COLUMN" and span.cost >= HEAD_ALONE) for span in over_it)
