"""The things that a question asks for side by side, as in "the name and address of". Each has to be shown."""

from stillroom.core.query import Name, Rows, walk
from stillroom.questions.check.contents import Contents
from stillroom.questions.spans.finding import SURE_NAME, Spanned
from stillroom.questions.spans.lexicon import rows_of
from stillroom.questions.spans.span import Span
from stillroom.questions.spans.tokens import root_of, words_in

JOINING = ("and", ",")
BEFORE_THE_FIRST = ("", "me", "is", "are", "show", "list", "find", "give", "return", "get")
ARTICLES = ("the", "their", "its")
NAMES = ("NOUN", "COLUMN", "MEASURE", "label")


def left_out(question: Spanned, contents: Contents) -> set[int]:
    """The places of the items of a list that the query does not hold."""
    names = [span for span in question.spans if span.kind in NAMES and span.cost <= SURE_NAME]
    places: set[int] = set()
    for span in names:
        if span.start in question.asked and _is_an_item(span, question):
            around = [each for each in question.spans if each.start <= span.start and span.end <= each.end]
            if not any(_is_held(each, question, contents) for each in around):
                places.update(range(span.start, span.end))
    return places


def _is_an_item(span: Span, question: Spanned) -> bool:
    before = ["", *(word for word in question.words(0, span.start) if word not in ARTICLES)][-1]
    after = [*question.words(span.end, span.end + 1), ""][0]
    if after in JOINING:
        return before in (*JOINING, *BEFORE_THE_FIRST)
    is_inside_a_name = any(each.start < span.end < each.end and each.kind in NAMES for each in question.spans)
    return before == "and" and after == "of" and span.kind == "COLUMN" and not is_inside_a_name


def _is_held(span: Span, question: Spanned, contents: Contents) -> bool:
    if span.kind in ("COLUMN", "MEASURE"):
        is_a_measure = any(contents.column(name) is None for name in contents.names)
        return is_a_measure or not contents.linked_to(span.value).isdisjoint(contents.names)
    if span.kind == "label":
        return _shows_a_name(contents, root_of(question.tokens[span.start].word))
    if span.kind != "NOUN":
        return span.kind in ("VALUE", "FLAG", "RATE", "TEXT") and span.cost <= SURE_NAME
    noun = span.value
    is_named = any(not contents.linked_to(name).isdisjoint(contents.names) for name in noun.columns)
    is_counted = not noun.key and Rows(noun.table) in contents.nodes
    return is_named or is_counted or (not noun.key and contents.query.kind == "list" and noun.table in contents.tables)


def _shows_a_name(contents: Contents, word: str) -> bool:
    labels = {name for table in contents.catalogue.tables for name in rows_of(table).columns}
    labels |= {Name(thing.label or thing.key, t.name) for t in contents.catalogue.tables for thing in t.things}
    for name in (node for node in walk((contents.query.items, contents.query.by)) if isinstance(node, Name)):
        column = contents.column(name)
        if name in labels or word in map(root_of, words_in(name.name)) or (column and column.role == "name"):
            return True
    return False
