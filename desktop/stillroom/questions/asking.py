"""From a question to the queries that it may mean, and whether the likeliest can be stated as the answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from stillroom.core.catalogue import Catalogue
from stillroom.core.chats import Reply
from stillroom.core.query import Call, Drawn, Name, Query, Statement, query_of, with_query
from stillroom.core.wording import named, quoted
from stillroom.queries.links import tables_above
from stillroom.queries.running import Runner
from stillroom.questions.check.checking import Made, check
from stillroom.questions.check.contents import Contents
from stillroom.questions.check.licences import unsettled
from stillroom.questions.exact.reader import Reading, read_exactly
from stillroom.questions.spans.finding import SURE_NAME, Spanned
from stillroom.questions.spans.span import Values
from stillroom.questions.trials import Trials

if TYPE_CHECKING:
    from stillroom.questions.guessing import Guesses

MARGIN = 0.35
"""A reading that costs less than this more than the best is its rival."""
TIE = 0.01
MARGIN_ALONE = 0.8
"""The same, for a reading that the network does not share."""
TO_OBJECT, TO_ANSWER_SECONDED, TO_ANSWER = 0.3, 0.5, 0.8
"""How confident the network has to be. A reading is seconded where the exact reader comes near to the same."""
MOST_READINGS = 3
MOST_TRIED = 8
MOST_HINTS = 6


@dataclass
class Understanding:
    question: Spanned
    readings: list[Reading] = field(default_factory=list)
    """Likeliest first. Each of them runs, and no two give the same result."""
    is_sure: bool = False
    """The first may be stated as the answer."""
    lacking: list[str] = field(default_factory=list)
    """Words for which the tables seem to hold nothing."""


@dataclass
class Attempt:
    reply: Reply
    question: Spanned

    @property
    def hints(self) -> list[str]:
        """The columns and values that the question seems to name, for a language model."""
        spans = [span for span in self.question.spans if span.cost <= SURE_NAME]
        columns = dict.fromkeys(s.value.name for s in spans if s.kind == "COLUMN" and isinstance(s.value, Name))
        hints = [f"The question may mean the columns {named(columns)}."] if columns else []
        for span in [span for span in spans if span.kind == "VALUE" and isinstance(span.value, Values)][:MOST_HINTS]:
            said, value, column = self.question.said(span.start, span.end), span.value.values[0], span.value.column
            hints.append(f"{quoted(said)} may mean the value {quoted(value)} of {quoted(column.name)}.")
        return hints


def understand(
    question: Spanned, runner: Runner, shown: str, last: Statement | None, guess: Callable[[], Guesses]
) -> Understanding:
    """Read it exactly, and weigh that against what the network may `guess`."""
    trials = Trials(runner)
    exact = read_exactly(question, runner.catalogue, shown, last)[:MOST_TRIED]
    exact = [reading for reading in exact if trials.compiles(reading.statement)]
    return Weighing(question, runner.catalogue, last, exact, guess, trials).understanding()


@dataclass
class Weighing:
    """The two readers' readings of one question. The exact reader's goes first, and the network's stands behind it."""

    question: Spanned
    catalogue: Catalogue
    last: Statement | None
    exact: list[Reading]
    guess: Callable[[], Guesses]
    trials: Trials

    @cached_property
    def guesses(self) -> Guesses:
        """The network takes as long as all the rest, so it is asked only where it could change the outcome."""
        return self.guess()

    def understanding(self) -> Understanding:
        lacks_its_start = self.last is None and self.question.is_a_follow_up
        if not lacks_its_start and (stated := self._exact_answer() or self._guessed_answer()):
            return Understanding(self.question, [stated], is_sure=True)
        guessed = [reading for reading, _ in self._guessed]
        if self._is_whole:
            # A whole reading is offered with its rivals, so that the one word in doubt can be asked about.
            close, objections = self._within(MARGIN), self._objections()
            passing = [reading for reading in guessed if not reading.unplaced]
            likeliest = objections if self.guesses.confidence >= TO_ANSWER and not close[1:] else []
            others = [*objections, *self._other_way_up(), *passing, *self.exact]
            return Understanding(self.question, self._different([*likeliest, *close, *others]))
        nearest = sorted([*self.exact[:1], *guessed[:1]], key=lambda reading: len(reading.unplaced))
        offered = self._different([*nearest, *guessed, *self.exact])
        return Understanding(self.question, offered, lacking=self.guesses.lacking)

    @property
    def _is_whole(self) -> bool:
        return bool(self.exact) and not self.exact[0].unplaced

    @cached_property
    def _guessed(self) -> list[tuple[Reading, bool]]:
        """The network's readings, each with whether it passes the check."""
        checked = []
        for statement in self.guesses.statements[:MOST_READINGS]:
            found = check(statement, self.question, self.catalogue, self.last)
            checked.append((Reading(statement, 0, found.unplaced, found.notes), found.passes))
        return checked

    def _exact_answer(self) -> Reading | None:
        """The best exact reading, if it is whole, rests on no guess, and has no rival with another result."""
        if not self._is_whole:
            return None
        best = self.exact[0]
        if any(span.is_a_guess for span in best.spans) or not self.trials.runs(best.statement):
            return None
        if best.expects_one_row and self.trials.count(best.statement) > 1:
            return None
        made = Made(best.spans, best.unplaced, best.idle)
        if not check(best.statement, self.question, self.catalogue, self.last, made).passes:
            return None
        if self._is_beyond_the_network() and not self._has_a_rival(MARGIN_ALONE):
            return best
        if self._guessed and self._are_alike(best, self._guessed[0][0]):
            return None if self._has_a_rival(MARGIN) else best
        return None if self._has_a_rival(MARGIN_ALONE) or self._objections() else best

    def _has_a_rival(self, margin: float) -> bool:
        rivals = [rival for rival in self._within(margin)[1:] if self.trials.runs(rival.statement)]
        return not all(self._are_alike(self.exact[0], rival) for rival in rivals)

    def _objections(self) -> list[Reading]:
        """The network's first reading, if it is good enough to put the exact reader's in doubt."""
        if not self._guessed:
            return []
        reading, passes = self._guessed[0]
        ours, theirs = query_of(self.exact[0].statement), query_of(reading.statement)
        has_lost_a_condition = ours.where and not (theirs.where or theirs.having)
        is_a_plain_list = isinstance(reading.statement, Query) and theirs.kind == "list"
        only_lists = ours.kind == "show" and is_a_plain_list and not (theirs.where or theirs.ranking)
        if self.guesses.confidence < TO_OBJECT or has_lost_a_condition or only_lists or self._is_beyond_the_network():
            return []
        if _is_another_view(self.exact[0].statement, reading.statement):
            return []
        # Plain lists are what the network reads best, so there it need not pass the check to be heard.
        return [reading] if passes or ours.kind == "list" else []

    def _is_beyond_the_network(self) -> bool:
        """Whether the exact reading is of plain names, and leans on the catalogue, which the network lacks."""
        best = self.exact[0]
        query = query_of(best.statement)
        is_plain = all(span.cost <= SURE_NAME for span in best.spans)
        is_new_to_it = any(span.kind in ("MEASURE", "RATE") for span in best.spans)
        is_new_to_it |= any(isinstance(key, Call) and key.function == "bands" for key in query.by)
        table = self.catalogue.table(query.table)
        is_of_dealings = any(self.catalogue.table(name).main_date for name in tables_above(self.catalogue, table.name))
        return is_plain and (is_new_to_it or (is_of_dealings and (query.kind == "show" or query.ranking is not None)))

    def _guessed_answer(self) -> Reading | None:
        """The network's first reading. Against a whole exact reading, it can only choose among that one's rivals."""
        if not self._guessed:
            return None
        reading, passes = self._guessed[0]
        if not passes or not self.trials.runs(reading.statement):
            return None
        choices = self._within(MARGIN_ALONE) if self._is_whole else self.exact[:MOST_READINGS]
        is_seconded = any(self._are_alike(reading, each) for each in choices)
        if self._is_whole and (not is_seconded or self._a_word_has_two_columns()):
            return None
        needed = TO_ANSWER_SECONDED if is_seconded and not self._is_whole else TO_ANSWER
        return reading if self.guesses.confidence >= needed else None

    def _a_word_has_two_columns(self) -> bool:
        """Which price of a table "price" means is for the analyst to say, however sure the network is."""
        meanings = defaultdict(set)
        for span in (span for reading in self._within(MARGIN) for span in reading.spans):
            if span.kind in ("COLUMN", "MEASURE"):
                meanings[span.start, span.end, span.value.table].add(span.value)
        # So too is whose "town" it is, where nothing at all tells two tables apart.
        for span in (span for reading in self._within(TIE) for span in reading.spans):
            if span.kind == "COLUMN" and span.cost == 0:
                meanings[span.start, span.end, ""].add(span.value)
        return any(len(names) > 1 for names in meanings.values())

    def _other_way_up(self) -> list[Reading]:
        """The best exact reading with its ranking turned round, where nothing says which end is the better."""
        best = self.exact[0]
        query = query_of(best.statement)
        if not query.ranking or not unsettled(Contents(best.statement, self.catalogue), best.spans):
            return []
        turned = replace(query, ranking=replace(query.ranking, highest=not query.ranking.highest))
        return [replace(best, statement=with_query(best.statement, turned))]

    def _within(self, margin: float) -> list[Reading]:
        return [reading for reading in self.exact if reading.cost < self.exact[0].cost + margin]

    def _are_alike(self, one: Reading, other: Reading) -> bool:
        return self.trials.come_to_the_same(one.statement, other.statement)

    def _different(self, readings: list[Reading]) -> list[Reading]:
        """The first few that run and differ in their results."""
        kept: list[Reading] = []
        for reading in readings:
            if len(kept) == MOST_READINGS:
                break
            if self.trials.runs(reading.statement) and not any(self._are_alike(each, reading) for each in kept):
                kept.append(reading)
        return kept


def _is_another_view(exact: Statement, guessed: Statement) -> bool:
    """The network sums a date up by month unasked, and tests the two columns that the exact reader draws as points."""
    ours, theirs = query_of(exact), query_of(guessed)
    keys = {key.arguments[0] if isinstance(key, Call) and key.function == "month" else key for key in theirs.by}
    is_of_the_same = (set(ours.items), set(ours.by), ours.where) == (set(theirs.items), keys, theirs.where)
    are_points = isinstance(exact, Drawn) and exact.mark == "point"
    return is_of_the_same and ours.ranking == theirs.ranking and (are_points or keys != set(theirs.by))
