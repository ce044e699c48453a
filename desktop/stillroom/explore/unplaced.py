"""The words of a question that its reading leaves out."""

from collections.abc import Iterable

from stillroom.questions.exact.reader import Reading
from stillroom.questions.spans.finding import OF_THE_DATA, Spanned
from stillroom.questions.spans.span import Span

SAYING_SOMETHING = (*OF_THE_DATA, "NUMBER", "WHEN", "TEXT", "not")


def unplaced_in(question: Spanned, reading: Reading | None) -> list[range]:
    """Runs of tokens. Where the reading does not say, they are those that could stand for nothing."""
    unknown = unknown_in(question)
    if not reading or not (reading.spans or reading.unplaced):
        return runs_of(unknown)
    # In "total takings by", the first and last words are left out only because of the one between them.
    operators = _covered(span for span in question.spans if span.kind not in SAYING_SOMETHING)
    operators -= _covered(span for span in question.spans if span.kind in SAYING_SOMETHING and not span.is_a_guess)
    places = []
    for run in runs_of(reading.unplaced):
        has_a_cause = any(place in unknown for place in run)
        places += [place for place in run if not (has_a_cause and place in operators)]
    return runs_of(places)


def unknown_in(question: Spanned) -> list[int]:
    """The tokens that could stand for nothing."""
    known = _covered([*question.spans, *question.talk])
    return [place for place, token in enumerate(question.tokens) if place not in known and not token.is_a_mark]


def _covered(spans: Iterable[Span]) -> set[int]:
    return {place for span in spans for place in range(span.start, span.end)}


def runs_of(places: list[int]) -> list[range]:
    runs: list[range] = []
    for place in sorted(places):
        if runs and runs[-1].stop == place:
            runs[-1] = range(runs[-1].start, place + 1)
        else:
            runs.append(range(place, place + 1))
    return runs


def places_of(question: Spanned, runs: list[range]) -> list[tuple[int, int]]:
    """Where each run starts and ends in the text."""
    return [(question.tokens[run.start].start, question.tokens[run[-1]].end) for run in runs]
