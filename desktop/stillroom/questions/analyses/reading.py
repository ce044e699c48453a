"""Reading a request for an analysis. It is clear only if each of its words has a place in one form."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Expression, all_of
from stillroom.core.studies import StatisticsStudy
from stillroom.core.wording import named
from stillroom.queries.kinds import column_of
from stillroom.queries.resolving import resolve_line
from stillroom.questions.analyses.casting import cast
from stillroom.questions.analyses.gathering import PLAIN, Gathered, analyses_in, gathered
from stillroom.questions.analyses.pieces import pieces_of
from stillroom.questions.analyses.wording import Analysis, Piece, kinds_in, phrases_in
from stillroom.questions.spans.finding import Spanned
from stillroom.statistics.forms import FORMS

ConditionOf = Callable[[str, str], Expression | None]
"""Reads some words as a condition on a table's rows. It gives None unless it is sure."""
LONGEST_REQUEST = 150
"""In tokens."""
MOST_CONDITIONS_READ = 6
NEVER_IN_A_CONDITION = ("analysis", "choice", "unweighted", "both_crossed")
ROLES_THAT_END_A_CONDITION = ("covariate", "weight", "cluster", "level")
LEADING_TO_THE_OUTCOME = {"affect", "affects", "predict", "predicts", "influence", "impact"}


@dataclass
class Request:
    study: StatisticsStudy
    """With what is known of it."""
    forms: list[str]
    """Those that the words could mean."""
    is_everyday: bool
    """Its words are also those of ordinary questions."""
    follows_up: bool
    problems: list[str] = field(default_factory=list)
    unplaced: list[int] = field(default_factory=list)
    """The tokens that it has no place for."""
    alternatives: list[StatisticsStudy] = field(default_factory=list)
    """Other analyses, which its variables would fit."""

    @property
    def is_clear(self) -> bool:
        return not (self.problems or self.unplaced)


def request_in(
    question: Spanned, catalogue: Catalogue, shown: str, condition_of: ConditionOf, last: StatisticsStudy | None = None
) -> Request | None:
    """None if it names no analysis, and is no follow-up to the `last` one."""
    if not 0 < len(question.tokens) <= LONGEST_REQUEST:
        return None
    pieces = pieces_of(question)
    if named_ones := analyses_in(pieces):
        return _Reading(question, catalogue, shown, named_ones).request(pieces, condition_of)
    if last:
        follow_up = _Reading(question, catalogue, last.table, [], last).request(pieces, condition_of)
        if follow_up.is_clear and follow_up.study != last:
            return follow_up
    if cued := _cued_in(pieces, question):
        pieces = _with_the_outcome_marked(pieces, question)
        return _Reading(question, catalogue, shown, cued).request(pieces, condition_of)
    return None


def _cued_in(pieces: list[Piece], question: Spanned) -> list[Analysis]:
    """The analysis that everyday words ask for beside "controlling for", or "different from" a number."""
    roles = {piece.value for piece in pieces if piece.kind == "role"}
    phrases = phrases_in(question.tokens)
    for word in (piece for piece in phrases if piece.kind == "cued" and piece.value.cue in roles):
        # "What is the mean where age is different from 30" tests nothing.
        asks_whether = any(each.kind == "asking_whether" and each.end <= word.start for each in phrases)
        is_a_test = asks_whether and "what" not in question.words(0, word.start)
        if word.value.cue != "differs" or (is_a_test and any(piece.kind == "number" for piece in pieces)):
            return [word.value]
    return []


def _with_the_outcome_marked(pieces: list[Piece], question: Spanned) -> list[Piece]:
    """ "Does X affect Y" has its outcome after the verb."""
    return [
        replace(piece, kind="role", value="outcome")
        if piece.kind == "cued" and question.tokens[piece.start].word in LEADING_TO_THE_OUTCOME
        else piece
        for piece in pieces
    ]


class _Reading:
    def __init__(
        self, question: Spanned, catalogue: Catalogue, shown: str, names: list[Analysis],
        last: StatisticsStudy | None = None,
    ) -> None:  # fmt: skip
        self._question = question
        self._catalogue = catalogue
        self._shown = shown
        self._names = names
        self._last = last

    def request(self, pieces: list[Piece], condition_of: ConditionOf) -> Request:
        """Some of its words may be a condition on the rows, if the rest is clear without them."""
        tried = 0
        for run in self._possible_conditions(pieces):
            rest = [piece for piece in pieces if piece not in run]
            without = self._without_a_condition(rest, None)
            if tried == MOST_CONDITIONS_READ or without.unplaced or (without.problems and run[0].kind != "narrowing"):
                continue
            tried += 1
            if where := condition_of(self._question.said(run[0].start, run[-1].end), without.study.table):
                return self._without_a_condition(rest, where)
        return self._without_a_condition(pieces, None)

    def _possible_conditions(self, pieces: list[Piece]) -> Iterator[list[Piece]]:
        """The runs of pieces that open as a condition does, longest first."""
        for first, opening in enumerate(pieces):
            kinds = kinds_in(self._question.said(opening.start, opening.end))
            is_one_word = opening.end - opening.start == 1 and opening.kind != "column"
            if not is_one_word or kinds.isdisjoint({"narrowing", "may_narrow"}):
                continue
            stops = [place for place in range(first, len(pieces)) if _ends_a_condition(pieces[place])]
            for end in range(min(stops, default=len(pieces)), first + 1, -1):
                run = pieces[first:end]
                is_at_a_break = end == len(pieces) or pieces[end].kind in ("role", "joining") or end in stops
                says_something = any(piece.kind in ("column", "value", "number", "unknown") for piece in run)
                could_be_a_variable = opening.kind == "role" and all(
                    each.kind in ("column", "talk") for each in run[1:]
                )
                if is_at_a_break and says_something and not could_be_a_variable:
                    yield run

    def _without_a_condition(self, pieces: list[Piece], where: Expression | None) -> Request:
        found = gathered(pieces, self._question, self._catalogue, self._shown)
        last = self._last
        if last and last.where:
            where = all_of(resolve_line(last.where, self._catalogue, last.table), where)
        forms = self._forms(found)
        casts = [cast(FORMS[form], found, self._names, where, self._catalogue, last) for form in forms]
        best = next((each for each in casts if not each.problems), casts[0])
        unplaced = [place for piece in found.unplaced for place in range(piece.start, piece.end)]
        controls = any(mention.role == "covariate" for mention in found.mentions)
        is_everyday = all(name.everyday for name in self._names) and not (last or found.has_a_range or controls)
        request = Request(best.study, forms, is_everyday, last is not None, [*found.doubts, *best.problems], unplaced)
        request.problems += self._conflicts(pieces, found)
        if request.problems and not unplaced:
            others = dict.fromkeys(form for name in self._names for form in name.or_else)
            casts = [cast(FORMS[form], found, [], where, self._catalogue) for form in others]
            request.alternatives = [each.study for each in casts if not each.problems][:1]
        return request

    def _forms(self, found: Gathered) -> list[str]:
        """A regression with no other name is logistic for an outcome of two values, and mixed with a random effect."""
        if self._last:
            adds_a_covariate = any(mention.role == "covariate" for mention in found.mentions)
            is_by_rank = self._last.options.get("test") == "ranks"
            becomes_an_ancova = adds_a_covariate and self._last.analysis == "t-test" and not is_by_rank
            return ["anova" if becomes_an_ancova else self._last.analysis]
        forms = [form for form in self._names[0].forms if all(form in name.forms for name in self._names)]
        if "regression" in forms and any(mention.role == "cluster" for mention in found.mentions):
            return ["mixed"]
        if forms == ["logistic", "regression"]:
            lines = cast(FORMS["logistic"], found, [], None, self._catalogue).study.variables.get("outcome", [])
            outcomes = [column_of(resolve_line(line, self._catalogue, found.table), self._catalogue) for line in lines]
            return ["logistic" if any(column and column.distinct == 2 for column in outcomes) else "regression"]
        return forms or self._names[0].forms

    def _conflicts(self, pieces: list[Piece], found: Gathered) -> Iterator[str]:
        options = [pair for name in self._names for pair in name.options.items()]
        is_one_analysis = any(all(form in name.forms for name in self._names) for form in FORMS)
        if not is_one_analysis or len(set(options)) > len(dict(options)):
            said = [self._question.said(piece.start, piece.end) for piece in pieces if piece.kind == "analysis"]
            yield f"Ask for {named(said)} one at a time."
        if self._last and (found.table != self._last.table or any(each.role == PLAIN for each in found.mentions)):
            yield "That is a new question."
        opens_with_a_condition = "may_narrow" in kinds_in(self._question.tokens[0].text) and pieces[0].start == 0
        if opens_with_a_condition and next((each.kind for each in pieces[1:] if each.kind != "talk"), "") == "column":
            yield "It is not clear which rows are meant."


def _ends_a_condition(piece: Piece) -> bool:
    return piece.kind in NEVER_IN_A_CONDITION or (piece.kind == "role" and piece.value in ROLES_THAT_END_A_CONDITION)
