"""Questions that take a column of text for the numbers that it looks like."""

from stillroom.core.catalogue import Catalogue, ColumnMeaning
from stillroom.core.identifiers import names_an_identifier
from stillroom.core.query import Name, Statement, walk
from stillroom.queries.inferring.headings import heading_of
from stillroom.queries.inferring.vocabulary import kind
from stillroom.queries.kinds import column_of, function_of
from stillroom.questions.asking import Understanding
from stillroom.questions.spans.span import SURE_NAME, Span
from stillroom.questions.spans.vocabulary import cue


def taken_for_numbers(understood: Understanding, catalogue: Catalogue) -> str:
    """The column of which it asks a total, an extreme or a bound, unless a sure reading has another use for it."""
    question = understood.question
    words = [token.word for token in question.tokens]
    for span in question.spans:
        column = column_of(span.value, catalogue) if span.kind == "COLUMN" and span.cost <= SURE_NAME else None
        if not column or not column.looks_like_numbers or column.levels or _names_things(column):
            continue
        is_used = understood.is_sure and _is_used(span.value, understood.readings[0].statement)
        if not is_used and _is_asked_as_a_quantity(span, words):
            return column.name
    return ""


def _names_things(column: ColumnMeaning) -> bool:
    """In “total invoices” and “the largest invoice”, the invoice's number stands for the invoice."""
    heading = heading_of(column.name)
    return names_an_identifier(heading.said) or heading.head in kind("people", "things", "deals", "events")


def _is_used(name: Name, statement: Statement) -> bool:
    nodes = list(walk(statement))
    is_measured = any(function_of(node) == "length" and name in walk(node) for node in nodes)
    return name in nodes and not is_measured


def _is_asked_as_a_quantity(span: Span, words: list[str]) -> bool:
    before = [word for word in words[: span.start] if word not in ("of", "the")]
    after = [word for word in words[span.end :] if word not in ("is", "are", "was", "of", "at")]
    is_ranked = before[-1:] == ["by"] and before[0] in ("top", "bottom") and not after
    is_summed_up = bool(before) and before[-1] in cue("of_quantities")
    is_bounded = (
        bool(after) and after[0] in cue("bounds_of_quantities") and any(word[0].isdigit() for word in after[:4])
    )
    return is_ranked or is_summed_up or is_bounded
