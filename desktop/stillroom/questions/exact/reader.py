"""The exact reader: every way to cover a question with clauses, and the queries that they come to, likeliest first."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.query import Item, Query, Statement, query_of, with_query
from stillroom.queries.resolving import resolve
from stillroom.questions.exact import rules  # noqa: F401  Importing them fills the grammar.
from stillroom.questions.exact.assembling import assembled
from stillroom.questions.exact.chart import Chart, Phrase
from stillroom.questions.exact.definitions import terms_in
from stillroom.questions.exact.draft import Draft, swapped
from stillroom.questions.exact.follow_ups import edited
from stillroom.questions.exact.grammar import GRAMMAR
from stillroom.questions.exact.meanings import Condition, Figure, Mention, Operation, Rank, Subject, Unreadable
from stillroom.questions.non_responders import without_non_responders
from stillroom.questions.pointers import pointing_back
from stillroom.questions.spans.finding import GLUE, Spanned
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.vocabulary import cue

CLAUSE = 1.0
UNPLACED = 8.0
"""What it costs to leave out a word that is not talk. Such a reading can only be offered."""
MOST_TRIED = 250
WORTH_KEEPING = 1.5
"""Readings that cost this much more than the best are not looked for."""
LONGEST_QUESTION = 120
POINTING_BACK = {"those", "them", "these", "that", "it", "their", "they", "its", "this"}
OPENINGS = cue("openings")


@dataclass
class Reading:
    statement: Statement
    cost: float
    unplaced: list[int] = field(default_factory=list)
    """The tokens that it leaves out."""
    notes: list[str] = field(default_factory=list)
    follows_up: bool = False
    expects_one_row: bool = False
    has_doubts: bool = False
    """The words leave open which of it and a rival is meant, so that only the analyst can choose."""
    spans: list[Span] = field(default_factory=list)
    """Those that it was made from."""
    idle: list[Span] = field(default_factory=list)
    """Those of them that name something, and yet ask for no part of the query."""


@dataclass(frozen=True)
class _Step:
    end: int
    cost: float
    phrase: Phrase | None = None
    is_unplaced: bool = False


def read_exactly(
    question: Spanned, catalogue: Catalogue, shown: str = "", last: Statement | None = None
) -> list[Reading]:
    if not 0 < len(question.asked) <= LONGEST_QUESTION:
        return []
    found: dict[Statement, Reading] = {}
    steps = _steps(question, Chart(GRAMMAR, question, catalogue))
    for tried, (cost, phrases, unplaced) in enumerate(_coverings(steps, len(question.tokens))):
        best = min((reading.cost for reading in found.values()), default=cost)
        if tried == MOST_TRIED or cost > best + WORTH_KEEPING:
            break
        for reading in _readings(phrases, question, catalogue, shown, last):
            reading = replace(reading, cost=reading.cost + cost, unplaced=unplaced)
            asked = _in_any_order(reading.statement)
            if asked not in found or reading.cost < found[asked].cost:
                found[asked] = reading
    return sorted(found.values(), key=lambda reading: reading.cost)


def _in_any_order(statement: Statement) -> Statement:
    """Readings that differ only in the order of their groups are one."""
    query = query_of(statement)
    return with_query(statement, replace(query, by=tuple(sorted(query.by, key=repr))))


def _steps(question: Spanned, chart: Chart) -> list[list[_Step]]:
    """From each token: a clause, talk, or leaving the token out."""
    steps = [[_Step(place + 1, UNPLACED, is_unplaced=True)] for place in range(len(question.tokens))]
    for span in question.talk:
        steps[span.start].append(_Step(span.end, span.cost))
    for span in question.spans:
        if span.kind in ("and", "again", "which") and not question.is_a_code(span):
            steps[span.start].append(_Step(span.end, 2 * GLUE))
    for term in terms_in(question):
        steps[term.start].append(_Step(term.end, CLAUSE + term.cost, term))
    for end, phrases in chart.ending.items():
        for phrase in phrases.get("Clause", ()):
            steps[phrase.start].append(_Step(end, CLAUSE + phrase.cost, phrase))
    return steps


def _coverings(steps: list[list[_Step]], length: int) -> Iterator[tuple[float, list[Phrase], list[int]]]:
    """Each different row of clauses that reaches the end, cheapest first."""
    rest = [0.0] * (length + 1)
    for place in reversed(range(length)):
        rest[place] = min(step.cost + rest[step.end] for step in steps[place])
    numbers = count()
    waiting: list[tuple[float, int, float, int, tuple[Phrase, ...], tuple[int, ...]]] = [(rest[0], 0, 0, 0, (), ())]
    seen: set[tuple[int, tuple[int, ...]]] = set()
    while waiting and len(seen) < 40 * MOST_TRIED:
        _, _, cost, place, phrases, unplaced = heapq.heappop(waiting)
        state = (place, tuple(map(id, phrases)))
        if state in seen:
            continue
        seen.add(state)
        if place == length:
            yield cost, list(phrases), list(unplaced)
            continue
        for step in steps[place]:
            more = (*phrases, step.phrase) if step.phrase else phrases
            left_out = (*unplaced, place) if step.is_unplaced else unplaced
            heapq.heappush(
                waiting, (cost + step.cost + rest[step.end], -next(numbers), cost + step.cost, step.end, more, left_out)
            )


def _readings(
    phrases: list[Phrase], question: Spanned, catalogue: Catalogue, shown: str, last: Statement | None
) -> Iterator[Reading]:
    follows_up = last is not None and _leans_on_the_last(phrases, question)
    draft = Draft.of(phrases, question, catalogue, shown)
    try:
        statement = edited(draft, last) if last and follows_up else assembled(draft)
        spans = [span for phrase in phrases for span in phrase.spans]
        notes = [span.note for span in spans if span.note]
        resolved = without_non_responders(resolve(statement, catalogue), catalogue)
        reading = Reading(
            resolved,
            draft.cost,
            [],
            notes,
            follows_up,
            draft.expects_one_row,
            bool(draft.doubts),
            spans,
            _idle(phrases, question),
        )
        yield reading
        for meant, other in draft.doubts:
            yield replace(
                reading, statement=resolve(swapped(statement, meant, other), catalogue), cost=reading.cost + GLUE
            )
        if draft.may_mean_one_row and isinstance(statement, Query) and statement.ranking and statement.having is None:
            ranking = replace(statement.ranking, by=draft.may_mean_one_row)
            rows = Query(
                "list", tuple(map(Item, statement.by)), statement.table, where=statement.where, ranking=ranking
            )
            yield replace(reading, statement=resolve(rows, catalogue), cost=reading.cost + GLUE)
    except (Unreadable, BadInput):
        return


def _leans_on_the_last(phrases: list[Phrase], question: Spanned) -> bool:
    """It opens as a follow-up does, points back, or asks for nothing of its own."""
    words = question.words(0, len(question.tokens))
    values = [phrase.value for phrase in phrases]
    heads = [
        value for value in values if isinstance(value, Figure | Mention | Subject) or getattr(value, "target", None)
    ]
    has_a_subject = any(
        isinstance(value, Subject) or (getattr(value, "counted", None) and value.counted.table) for value in values
    )
    in_a_clause = {place for phrase in phrases for place in range(phrase.start, phrase.end)}
    pointers = {word for place, word in question.asked.items() if word in POINTING_BACK and place not in in_a_clause}
    if len(heads) > 1 or has_a_subject:  # It has its own for "that" and "their" to point to.
        pointers &= {"those", "these", "them"}
    opens_so = any(words[: len(opening.split())] == opening.split() for opening in OPENINGS)
    is_whole = len(heads) > 1 or (
        has_a_subject
        and any(isinstance(value, Condition | Rank) for value in values)
        and words[0] in ("now", "ok", "okay")
    )
    is_whole = is_whole and not {"only", "just", "for"} & set(words[:3])
    edits = any(isinstance(value, Operation) and value.name in ("instead", "also") for value in values)
    return (
        not heads
        or bool(pointers)
        or bool(pointing_back(question))
        or edits
        or (opens_so and not (is_whole and words[0] in ("now", "ok", "okay", "and")))
    )


def _idle(phrases: list[Phrase], question: Spanned) -> list[Span]:
    """What is said to be left in or out, and a thing's name that serves as a verb, as "ordered" does."""
    idle = [
        span
        for phrase in phrases
        for span in phrase.spans
        if getattr(phrase.value, "name", "") in ("each", "left_in", "gross_of")
    ]
    nouns = [span for phrase in phrases for span in phrase.spans if span.kind == "NOUN"]
    idle += [span for span in nouns if question.tokens[span.end - 1].word.endswith("ed")]
    # The "order" of "order lines", and the patients that are only spoken of, say whose rows they are.
    idle += [span for span in nouns if any(other.start == span.end for other in nouns)]
    # A count of rows holds no name of theirs.
    idle += [
        span
        for phrase in phrases
        for span in phrase.spans
        if span in nouns and getattr(phrase.value, "counted", None) == span.value
    ]
    return idle
