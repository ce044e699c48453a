"""The one check that every reader's query has to pass before it is stated as an answer."""

from dataclasses import dataclass, field

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Name, Statement
from stillroom.questions.check.contents import Contents
from stillroom.questions.check.dates import rival_dates
from stillroom.questions.check.fitting import fitting
from stillroom.questions.check.leeway import Leeway
from stillroom.questions.check.licences import unlicensed, unsettled
from stillroom.questions.check.listed import left_out
from stillroom.questions.pointers import edits_the_last, pointing_back
from stillroom.questions.spans.finding import OF_THE_DATA, SURE_NAME, TALK_THAT_NAMES, Spanned
from stillroom.questions.spans.lexicon import OTHER_WORD
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import root_of, words_in

CALCULATIONS = ("weighted", "running", "moving", "growth")
"""Where a query does not carry one out, its words are no column's and no group's: "weighted by weight"."""
SHOWN_BY_THE_QUERY = ("COLUMN", "NOUN", "VALUE", "FLAG", "label", "identifier", "descending")


@dataclass
class Made:
    spans: list[Span]
    """Those that the reader used."""
    unplaced: list[int]
    """The tokens that it left out. It took all others for talk."""
    idle: list[Span] = field(default_factory=list)
    """Names that it read as asking for no part, as in "leavers included" and "orders placed"."""


@dataclass
class Findings:
    unplaced: list[int]
    """The tokens that nothing in the query accounts for."""
    unlicensed: list[Name | str]
    """The columns, and other parts in words, that nothing asked for."""
    notes: list[str]
    """What its reading has to say, such as a spelling that was corrected."""
    dates: dict[Name, Name]
    """Those that it took by default, each with another that the question speaks of."""

    @property
    def passes(self) -> bool:
        return not self.unplaced and not self.unlicensed


def check(
    statement: Statement,
    question: Spanned,
    catalogue: Catalogue,
    last: Statement | None = None,
    made: Made | None = None,
) -> Findings:
    """Hold a resolved query to its question. `last` is the query that a follow-up builds on.

    A reader that works from spans says how the query was `made`. For any other, the spans that fit it are found here.
    """
    contents = Contents(statement, catalogue)
    spans = _best_fitting(question, contents)
    placed = _places_of([*spans, *(span for span in question.talk if span.cost < TALK_THAT_NAMES)])
    everywhere = set(range(len(question.tokens)))
    if made:
        placed |= everywhere - set(made.unplaced) - (_names_taken(made, contents) - _idle_in(made))
    excused = Leeway(question, contents, spans).spans_for(sorted(everywhere - placed))
    earlier = Contents(last, catalogue) if last else None
    dropped = left_out(question, contents) | (_not_kept_to(earlier, question, contents) if earlier else set())
    unplaced = sorted((everywhere - placed - _places_of(excused)) | dropped)
    dates = rival_dates(question, contents, made.spans if made else spans, earlier)
    by_default: list[Name | str] = [f"the choice of {date.name}" for date in dates]
    if made:  # A grammar adds no part but from a span, the last turn or the catalogue.
        return Findings(unplaced, unsettled(contents, made.spans) + by_default, [], dates)
    spans += excused
    notes = list(dict.fromkeys(span.note for span in spans if span.note))
    return Findings(unplaced, unlicensed(contents, spans, earlier) + by_default, notes, dates)


def _names_taken(made: Made, contents: Contents) -> set[int]:
    """The places of the names that the reader took in. Only the query itself shows that they reached it."""
    if any(contents.column(name) is None for name in contents.names):
        return set()  # They may be inside a measure, as the discount is in "revenue after discounts".
    valued = {span.value.column for span in made.spans if span.kind == "VALUE"}  # "The pickup is at the airport"
    names = [span for span in made.spans if span.kind in SHOWN_BY_THE_QUERY or span.value == "sum"]
    return _places_of([span for span in names if span.kind != "COLUMN" or span.value not in valued])


def _idle_in(made: Made) -> set[int]:
    """A verb asks for nothing in "orders placed", but in "the total invoiced" it is what is to be added up."""
    summaries = {span.end for span in made.spans if span.kind == "SUMMARY"}
    counts = {span.start for span in made.spans if span.kind == "count"}
    is_summed = [span for span in made.idle if span.start in summaries and any(span.end < each for each in counts)]
    return _places_of(made.idle) - _places_of(is_summed)


def _not_kept_to(earlier: Contents, question: Spanned, contents: Contents) -> set[int]:
    """The places of words such as "those", if the query forgets what they point to."""
    pointers = pointing_back(question)
    keeps_its_figures = all(item.expression in contents.nodes for item in earlier.query.items)
    has_other_rows = earlier.query.where != contents.query.where and earlier.query.items == contents.query.items
    if has_other_rows and earlier.query.by and (adding := {n for n, word in question.asked.items() if word == "add"}):
        return adding  # It would show the new figure in place of the old one.
    if not _picks_the_same(earlier, contents):
        return pointers
    return set() if keeps_its_figures else {place for place in pointers if edits_the_last(question, place)}


def _picks_the_same(earlier: Contents, contents: Contents) -> bool:
    """Whether the query keeps what the last one picked out, or has a condition of its own in its place."""
    tested = {column for test in contents.tests for column in test.columns}
    tests = [test for test in earlier.tests if test.sign != "present"]
    keeps_conditions = all(not tested.isdisjoint(test.columns) for test in tests if test.columns)
    keeps_groups = _picks_groups(contents) or not _picks_groups(earlier)
    return keeps_conditions and keeps_groups and (not earlier.query.ranking or bool(contents.query.ranking))


def _picks_groups(contents: Contents) -> bool:
    return contents.query.having is not None or any(summary.having is not None for summary in contents.summaries)


def _places_of(spans: list[Span]) -> set[int]:
    return {place for span in spans for place in range(span.start, span.end)}


def _best_fitting(question: Spanned, contents: Contents) -> list[Span]:
    """Without those that are only a far-fetched reading of words which plainly name something else."""
    fit = fitting([span for span in question.spans if not span.is_a_guess or _is_spelled_so(span, question)], contents)
    plain = [span for span in question.spans if span.kind in OF_THE_DATA and span.cost <= SURE_NAME]
    passed_over = [span for span in plain if not any(_stands_in_for(each, span) for each in fit)]
    passed_over += [span for span in question.spans if span.kind in CALCULATIONS and not _is_held(span, fit, question)]
    return [
        span for span in fit if not any(other.start <= span.start and span.end <= other.end for other in passed_over)
    ]


def _is_held(calculation: Span, fit: list[Span], question: Spanned) -> bool:
    """The query carries it out, or it starts with a word of the name of something that the query holds."""
    around = [span for span in fit if span.start <= calculation.start < span.end]
    word = question.tokens[calculation.start].word
    return any(span.cost == 0 or (span.kind == "COLUMN" and word in words_in(span.value.name)) for span in around)


def _is_spelled_so(guess: Span, question: Spanned) -> bool:
    """Its words are in the name of its column, and could be no other's."""
    there = [span for span in question.spans if (span.start, span.end) == (guess.start, guess.end)]
    if guess.kind != "COLUMN" or sum(span.kind in OF_THE_DATA for span in there) > 1:
        return False
    return set(map(root_of, question.words(guess.start, guess.end))) <= set(map(root_of, words_in(guess.value.name)))


def _stands_in_for(span: Span, plain: Span) -> bool:
    """It takes in all of the other's words, and is not much less likely."""
    if span.start > plain.start or span.end < plain.end:
        return False
    if span.end - span.start > plain.end - plain.start:
        return True
    # "Orders" are not the order date, however the query uses that.
    is_a_scrap = plain.kind == "NOUN" and span.kind == "COLUMN" and span.cost > plain.cost + OTHER_WORD
    return span.cost <= plain.cost + SURE_NAME and not is_a_scrap
