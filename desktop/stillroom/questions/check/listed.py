"""The things that a question asks for side by side, as in "the name and address of". Each has to be shown."""

from stillroom.core.query import Query, Rows
from stillroom.questions.check.contents import Contents
from stillroom.questions.check.leeway import is_half_a_name
from stillroom.questions.spans.finding import SURE_NAME, Spanned
from stillroom.questions.spans.span import Span

JOINING = ("and", ",")
BEFORE_THE_FIRST = ("", "me", "is", "are", "show", "list", "find", "give", "return", "get")
ARTICLES = ("the", "their", "its", "first", "last", "full")
NAMES = ("NOUN", "COLUMN", "MEASURE", "label")


def left_out(question: Spanned, contents: Contents) -> set[int]:
    """The places of the items of a list that the query does not hold."""
    names = [span for span in question.spans if span.kind in NAMES and span.cost <= SURE_NAME]
    # What opens a list, as "sent" does in "sent, opens and clicks", is no verb, however little of a heading it is.
    names += [span for span in question.spans if span.kind == "COLUMN" and span.start == 0 and not span.is_a_guess]
    places = _names_for_numbers(question, contents)
    for span in names:
        if span.start in question.asked and _is_an_item(span, question):
            around = [each for each in question.spans if each.start <= span.start and span.end <= each.end]
            if not any(_is_held(each, question, contents) for each in around):
                places.update(range(span.start, span.end))
    return places | _names_of_the_rows(question, contents) | _halves_of_a_name(question, contents)


def _is_an_item(span: Span, question: Spanned) -> bool:
    before = ["", *(word for word in question.words(0, span.start) if word not in ARTICLES)][-1]
    after = [*question.words(span.end, span.end + 1), ""][0]
    if after in JOINING:
        return before in (*JOINING, *BEFORE_THE_FIRST)
    is_inside_a_name = any(each.start < span.end < each.end - 1 and each.kind in NAMES for each in question.spans)
    return before == "and" and after in ("of", "for") and span.kind in ("COLUMN", "label") and not is_inside_a_name


def _is_held(span: Span, question: Spanned, contents: Contents) -> bool:
    if span.kind in ("COLUMN", "MEASURE"):
        is_a_measure = any(contents.column(name) is None for name in contents.names)
        return is_a_measure or not contents.linked_to(span.value).isdisjoint(contents.names)
    if span.kind == "label":
        return _shows_a_name(question, contents)
    if span.kind != "NOUN":
        return span.kind in ("VALUE", "FLAG", "RATE", "TEXT") and span.cost <= SURE_NAME
    noun = span.value
    is_named = any(not contents.linked_to(name).isdisjoint(contents.names) for name in noun.columns)
    is_counted = not noun.key and Rows(noun.table) in contents.nodes
    return is_named or is_counted or (not noun.key and contents.query.kind == "list" and noun.table in contents.tables)


def _shows_a_name(question: Spanned, contents: Contents) -> bool:
    """Most words can serve as a name, but not a number, nor a column that was asked for besides."""
    labels = {span.start for span in question.spans if span.kind == "label"}
    nouns = {span.start for span in question.spans if span.kind == "NOUN"}
    besides = {span.value for span in question.spans if span.kind == "COLUMN" and span.start not in labels | nouns}
    in_words = [name for name in contents.shown if contents.is_in_words(name)]
    return any(name not in besides or "name" in name.name.lower() for name in in_words)


def _names_of_the_rows(question: Spanned, contents: Contents) -> set[int]:
    """ "Who", "which county" and "the name of" are not answered by figures alone."""
    if contents.query.kind == "any" or not isinstance(contents.statement, Query):
        return set()
    columns = [contents.column(name) for name in contents.shown]
    if contents.query.by or any(column and column.role not in ("amount", "level") for column in columns):
        return set()
    words = question.words(0, len(question.tokens))
    is_a_choice = bool(contents.query.ranking) or bool(contents.functions & {"min", "max"})
    nouns = {span.start for span in question.spans if span.kind == "NOUN" and span.cost <= SURE_NAME}
    labels = {span.start for span in question.spans if span.kind == "label"}
    which = {place for place in nouns if words[place - 1 : place] == ["which"] and place <= 1}
    which |= {0} if words[0] == "who" else set()
    labels = {place for place in labels if words[place - 1 : place] == ["the"] or place + 2 >= len(words)}
    return (which | labels) & set(question.asked) if is_a_choice else set()


def _names_for_numbers(question: Spanned, contents: Contents) -> set[int]:
    """ "The name of the day" is not its number."""
    columns = [contents.column(name) for name in contents.shown]
    if not columns or any(column is None or column.type not in ("integer", "number") for column in columns):
        return set()
    labels = [span for span in question.spans if span.kind == "label" and span.start in question.asked]
    asked_for = [
        span for span in labels if question.words(span.start, span.end + 1) in (["name", "of"], ["names", "of"])
    ]
    return {span.start for span in asked_for}


def _halves_of_a_name(question: Spanned, contents: Contents) -> set[int]:
    """Where first and last names are held apart, a full name is both."""
    if sum(map(is_half_a_name, contents.shown)) != 1:
        return set()
    words = question.words(0, len(question.tokens))
    return {
        place
        for place, word in enumerate(words)
        if (word == "full" and words[place + 1 : place + 2] in (["name"], ["names"]))
        or words[place : place + 3] == ["first", "and", "last"]
    }
