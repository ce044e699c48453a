"""From a question to the queries that it may mean, and whether the likeliest can be stated as the answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from stillroom.core.catalogue import Catalogue
from stillroom.core.chats import Reply
from stillroom.core.query import Name, Query, Statement, query_of, with_query
from stillroom.core.wording import named, quoted
from stillroom.queries.links import tables_above
from stillroom.queries.running import Runner
from stillroom.questions.check.checking import Findings, Made, check
from stillroom.questions.check.contents import Contents
from stillroom.questions.check.kinds import counts_kinds_unasked
from stillroom.questions.check.licences import unsettled
from stillroom.questions.exact.draft import swapped
from stillroom.questions.exact.reader import Reading, read_exactly
from stillroom.questions.habits import is_another_view, is_new_to_the_network, says_less, tested_in
from stillroom.questions.pointers import lacks_its_start, may_be_cut_short
from stillroom.questions.spans.finding import SURE_NAME, Spanned
from stillroom.questions.spans.span import OF_THE_DATA, Values
from stillroom.questions.spans.tokens import root_of, words_in
from stillroom.questions.spans.vocabulary import cue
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
MOSTLY_UNIQUE = 0.7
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
    understood: Understanding
    is_for_the_analyst: bool = False
    """No model can help: a word fits two columns equally well, or a column's type has to change."""

    @property
    def question(self) -> Spanned:
        return self.understood.question

    @property
    def has_a_whole_reading(self) -> bool:
        """One that leaves out no word, though it was not sure enough to be stated."""
        return any(each.spans and not each.unplaced for each in self.understood.readings)

    @property
    def could_be_a_query(self) -> bool:
        """A greeting names nothing in the tables, and no one query says why."""
        names = [span for span in self.question.spans if span.kind in (*OF_THE_DATA, "count") and not span.is_a_guess]
        is_of_the_tables = bool(names) or self.has_a_whole_reading
        return is_of_the_tables and cue("reasoning").isdisjoint(self.question.asked.values())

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
        stands = self.last is not None or not lacks_its_start(self.question)
        stated = (self._exact_answer() or self._guessed_answer()) if stands else None
        if stated and self.last and may_be_cut_short(self.question, query_of(stated.statement), query_of(self.last)):
            stated = None
        if stated and not self._is_suspiciously_empty(stated):
            return Understanding(self.question, [self._without_repeats(stated)], is_sure=True)
        guessed = [reading for reading, _ in self._guessed]
        if self._is_whole:
            # A whole reading is offered with its rivals, so that the one word in doubt can be asked about.
            close, objections = self._within(MARGIN), self._objections()
            passing = [reading for reading in guessed if not reading.unplaced]
            likeliest = objections if self.guesses.confidence >= TO_ANSWER and not close[1:] else []
            others = [*objections, *self._other_way_up(), *self._by_another_date(), *passing, *self.exact]
            return Understanding(self.question, self._different([*likeliest, *close, *others]))
        nearest = sorted([*self.exact[:1], *guessed[:1]], key=lambda reading: len(reading.unplaced))
        offered = self._different([*nearest, *guessed, *self.exact])
        return Understanding(self.question, offered, lacking=self.guesses.lacking)

    @property
    def _is_whole(self) -> bool:
        return bool(self.exact) and not self.exact[0].unplaced

    @cached_property
    def _guessed(self) -> list[tuple[Reading, Findings]]:
        """The network's readings, each with what the check finds."""
        checked = []
        for statement in self.guesses.statements[:MOST_READINGS]:
            found = check(statement, self.question, self.catalogue, self.last)
            checked.append((Reading(statement, 0, found.unplaced, found.notes), found))
        return checked

    @cached_property
    def _findings(self) -> Findings:
        """Of the best exact reading."""
        return self._checked(self.exact[0])

    def _checked(self, exact: Reading) -> Findings:
        made = Made(exact.spans, exact.unplaced, exact.idle)
        return check(exact.statement, self.question, self.catalogue, self.last, made)

    def _without_repeats(self, reading: Reading) -> Reading:
        """ "What classes does the maker sell" asks for each once, unless it is asked of each row."""
        query = reading.statement
        if not isinstance(query, Query) or query.kind != "list" or query.sort or query.ranking or query.limit:
            return reading
        contents = Contents(query, self.catalogue)
        columns = [contents.column(item.expression) for item in query.items if isinstance(item.expression, Name)]
        is_of_kinds = len(query.items) == 1 and any(column and column.role == "category" for column in columns)
        words = set(self.question.asked.values())
        is_of_each_row = not words.isdisjoint({"each", "every", "repeated", "repeats", "duplicates"})
        return (
            replace(reading, statement=replace(query, distinct=True)) if is_of_kinds and not is_of_each_row else reading
        )

    def _is_suspiciously_empty(self, reading: Reading) -> bool:
        """No row is left by a time that was tried on one of several dates, which no word chose."""
        if not self.trials.is_blank(reading.statement):
            return False
        contents = Contents(reading.statement, self.catalogue)
        tested = [column for test in contents.tests for column in test.columns if not test.is_negated]
        named = {span.value for span in self.question.spans if span.kind == "COLUMN" and span.cost <= SURE_NAME}
        for name in tested:
            columns = [Name(column.name, name.table) for column in self.catalogue.table(name.table).columns]
            if contents.is_a_time(name) and name not in named and sum(map(contents.is_a_time, columns)) > 1:
                return True
        return False

    def _exact_answer(self) -> Reading | None:
        """The best exact reading, if it is whole, rests on no guess, and has no rival with another result."""
        if not self._is_whole:
            return None
        best = self.exact[0]
        if _rests_on_a_guess(best) or not self.trials.runs(best.statement):
            return None
        if best.expects_one_row and self.trials.count(best.statement) > 1:
            return None
        if not self._findings.passes or counts_kinds_unasked(best.statement, self.question, self.catalogue):
            return None
        is_in_doubt = self._needs_a_second() or bool(self._values_like_names)
        if self._is_beyond_the_network() and not (is_in_doubt or self._has_a_rival(MARGIN_ALONE)):
            return best
        if self._guessed and self._seconds(self._guessed[0][0], best):
            return None if self._has_a_rival(MARGIN) else best
        return None if self._needs_a_second() or self._has_a_rival(MARGIN_ALONE) or self._objections() else best

    def _seconds(self, guessed: Reading, exact: Reading) -> bool:
        """A list that only repeats the other's rows agrees with it."""
        theirs = guessed.statement
        if isinstance(theirs, Query) and theirs.kind == "list" and query_of(exact.statement).distinct:
            theirs = replace(theirs, distinct=True)
        return self.trials.come_to_the_same(exact.statement, theirs)

    def _needs_a_second(self) -> bool:
        """Among several tables with none of dated amounts, the grammar often takes a word to be of the wrong one."""
        best, tables = self.exact[0], self.catalogue.tables
        has_dealings = any(table.main_amount and self._is_dated(table.name) for table in tables)
        is_at_home = has_dealings or best.follows_up or is_new_to_the_network(best, self.catalogue)
        return (len(tables) > 1 and not is_at_home) or self._counts_names_that_seldom_repeat()

    def _counts_names_that_seldom_repeat(self) -> bool:
        """Then "how many products" may be of the rows, some of which share a name by chance."""
        best = self.exact[0]
        contents = Contents(best.statement, self.catalogue)
        if any(span.kind == "distinct" for span in best.spans):
            return False
        for name in (each.of for each in contents.summaries if each.function == "distinct"):
            column = contents.column(name) if isinstance(name, Name) else None
            if isinstance(name, Name) and column and column.role not in ("identifier", "code"):
                rows = self.catalogue.table(name.table).rows
                if MOSTLY_UNIQUE * rows <= (column.distinct or 0) < rows:
                    return True
        return False

    def _has_a_rival(self, margin: float) -> bool:
        return any(map(self._is_a_rival, self._within(margin)[1:]))

    def _is_a_rival(self, other: Reading) -> bool:
        """It runs, gives another answer than the best, and either comes close to it or passes the check."""
        best = self.exact[0]
        if not self.trials.runs(other.statement) or self._are_alike(best, other):
            return False
        is_far_and_faulty = other.cost >= best.cost + MARGIN and not self._checked(other).passes
        return not (is_far_and_faulty or self.trials.differ_only_in_labels(best.statement, other.statement))

    def _objections(self) -> list[Reading]:
        """The network's first reading, if it is good enough to put the exact reader's in doubt."""
        if not self._guessed:
            return []
        reading, found = self._guessed[0]
        best = self.exact[0].statement
        if self.guesses.confidence < TO_OBJECT:
            return []
        if self.guesses.confidence >= TO_ANSWER_SECONDED and self._has_a_doubtful_value(reading.statement):
            return [reading]
        if self._is_beyond_the_network():
            return []
        if says_less(reading.statement, best, self.catalogue) or is_another_view(best, reading.statement):
            return []
        # Lists are what the network reads best, so there it may leave a word out and still be heard.
        ours, theirs = query_of(best), query_of(reading.statement)
        if theirs.having is not None and not theirs.by:  # It tests groups, and has none.
            return []
        picks_some = bool(theirs.ranking or theirs.limit)
        is_a_list = ours.kind == "list" and (not ours.ranking or (theirs.kind == "list" and picks_some))
        is_a_list = is_a_list and not self.exact[0].follows_up
        return [reading] if found.passes or (is_a_list and not found.unlicensed) else []

    @cached_property
    def _values_like_names(self) -> set[Name]:
        """The columns that the exact reading tests for a value which is also a word of the tables' headings."""
        columns = [column for table in self.catalogue.tables for column in table.columns if column.role != "date"]
        names = [*(table.name for table in self.catalogue.tables), *(column.name for column in columns)]
        headings = {root_of(word) for name in names for word in words_in(name)}
        values = [span for span in self.exact[0].spans if span.kind == "VALUE"]
        return {
            span.value.column
            for span in values
            if (last := self.question.tokens[span.end - 1]).text.islower() and root_of(last.word) in headings
        }

    def _has_a_doubtful_value(self, guessed: Statement) -> bool:
        """As "state" is in "the state of birth", where a department is called State and the network tests for none."""
        return not self._values_like_names <= tested_in(guessed, self.catalogue)

    def _is_beyond_the_network(self) -> bool:
        """Whether the exact reading is of plain names, and leans on the catalogue, which the network lacks."""
        best = self.exact[0]
        query = query_of(best.statement)
        is_plain = all(span.cost <= SURE_NAME for span in best.spans)
        sums_up_dealings = self._is_dated(query.table) and (query.kind == "show" or query.ranking is not None)
        return is_plain and (sums_up_dealings or is_new_to_the_network(best, self.catalogue))

    def _is_dated(self, table: str) -> bool:
        return any(self.catalogue.table(name).main_date for name in tables_above(self.catalogue, table))

    def _guessed_answer(self) -> Reading | None:
        """The network's first reading. Against a whole exact reading, it can only choose among that one's rivals."""
        if not self._guessed:
            return None
        reading, found = self._guessed[0]
        if not found.passes or not self.trials.runs(reading.statement):
            return None
        if counts_kinds_unasked(reading.statement, self.question, self.catalogue):
            return None
        choices = self._within(MARGIN_ALONE) if self._is_whole else self.exact[:MOST_READINGS]
        is_seconded = any(self._are_alike(reading, each) for each in choices)
        is_contested = self._is_whole and self._findings.passes and not _rests_on_a_guess(self.exact[0])
        if is_contested and (not is_seconded or self._a_word_has_two_columns()):
            return None
        if any(each.has_doubts for each in choices):
            return None
        if is_contested and says_less(reading.statement, self.exact[0].statement, self.catalogue):
            return None
        is_the_best = is_seconded and self._are_alike(reading, self.exact[0])
        needed = TO_ANSWER_SECONDED if is_the_best or (is_seconded and not self._is_whole) else TO_ANSWER
        if self.guesses.confidence < needed:
            return None
        return self.exact[0] if is_contested and is_the_best else reading

    def _a_word_has_two_columns(self) -> bool:
        """Which price of a table "price" means is for the analyst to say, however sure the network is."""
        meanings = defaultdict(set)
        for span in (span for reading in self._within(MARGIN) for span in reading.spans):
            if span.kind in ("COLUMN", "MEASURE"):
                meanings[span.start, span.end, span.value.table].add(span.value)
            elif span.kind == "VALUE":
                meanings[span.start, span.end, span.value.column.table].add(span.value.column)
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

    def _by_another_date(self) -> list[Reading]:
        best = self.exact[0]
        return [replace(best, statement=swapped(best.statement, *pair)) for pair in self._findings.dates.items()]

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


def _rests_on_a_guess(reading: Reading) -> bool:
    return any(span.is_a_guess for span in reading.spans)
