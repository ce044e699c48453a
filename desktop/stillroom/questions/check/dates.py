"""A date that was taken by default, where the question speaks of another: "new listings" are by the date listed."""

from dataclasses import replace

from stillroom.core.query import Call, Name, walk
from stillroom.queries.inferring.vocabulary import kind
from stillroom.questions.check.contents import Contents
from stillroom.questions.check.leeway import are_akin, harmless
from stillroom.questions.spans.finding import Spanned
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import root_of, words_in
from stillroom.questions.spans.vocabulary import cue

DURATIONS = ("days", "hours", "minutes", "weeks", "months", "years")


def rival_dates(question: Spanned, contents: Contents, spans: list[Span], last: Contents | None) -> dict[Name, Name]:
    """Each such date of the query, with the one that is spoken of. `spans` are those that the query holds."""
    chosen = {span.value for span in spans if span.kind == "COLUMN"} | set(last.names if last else [])
    chosen |= {name for test in contents.tests if test.sign in ("missing", "present") for name in test.columns}
    durations = [node for node in contents.nodes if isinstance(node, Call) and node.function in DURATIONS]
    chosen |= set(walk(tuple(durations)))
    query = contents.query
    if query.kind == "list" and len(query.items) == len(contents.catalogue.table(query.table).columns):
        chosen |= set(contents.shown) - set(walk(replace(query, items=())))  # Whole rows show every date.
    rivals: dict[Name, Name] = {}
    for name in (name for name in contents.names if _is_a_date(name, contents) and name not in chosen):
        columns = [Name(column.name, name.table) for column in contents.catalogue.table(name.table).columns]
        spoken_of = [each for each in columns if _is_a_date(each, contents) and _is_spoken_of(each, question, spans)]
        if spoken_of and name not in spoken_of:
            rivals[name] = spoken_of[0]
        elif not spoken_of and (of_the_event := _date_of_its_event(name, contents)):
            rivals[name] = of_the_event
    return rivals


def _date_of_its_event(date: Name, contents: Contents) -> Name | None:
    """A lot's only date may be when it was paid for, which some never are. Its auction has a likelier one."""
    column, catalogue = contents.column(date), contents.catalogue
    if not column or not column.missing or cue("endings").isdisjoint(words_in(date.name)):
        return None
    for parent in (catalogue.table(link.parent) for link in catalogue.links if link.child == date.table):
        own = parent.column(parent.main_date.strip('"'))
        if own and parent.row not in kind("people", "things") and cue("beginnings").isdisjoint(words_in(own.name)):
            return Name(own.name, parent.name)
    return None


def _is_a_date(name: Name, contents: Contents) -> bool:
    column = contents.column(name)
    return column is not None and column.type in ("date", "datetime")


def _is_spoken_of(date: Name, question: Spanned, spans: list[Span]) -> bool:
    """The words of another column's name, as "ship" is in "ship mode", do not speak of it."""
    others = [span for span in spans if span.kind in ("COLUMN", "MEASURE", "RATE") and span.value != date]
    taken = {place for span in others for place in range(span.start, span.end)}
    own = [word for word in words_in(date.name) if root_of(word) not in harmless("of_any_date")]
    return any(are_akin(said, word) for place, said in question.asked.items() if place not in taken for word in own)
