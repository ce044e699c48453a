"""Cutting a request into the names of analyses, their options, columns and the words between."""

from stillroom.questions.analyses.wording import Choice, Piece, phrases_in
from stillroom.questions.spans.finding import Spanned
from stillroom.questions.spans.span import SURE_NAME, Span
from stillroom.questions.spans.tokens import tokens_of

PRECEDENCE = (
    "column", "analysis", "choice", "unweighted", "both_crossed", "role", "role_after", "joining", "crossing", "cued",
    "narrowing", "value", "number", "talk", "unknown",
)  # fmt: skip
"""Among pieces of the same words."""
AFTER_A_COLUMN = ("joining", "crossing", "role", "role_after", "narrowing", "may_narrow", "range")
NO_SMALL_TALK = ("verbs",)
RIVAL = 0.2
"""A column that costs less than this more than the likeliest could as well be meant."""


def pieces_of(question: Spanned) -> list[Piece]:
    """Each token is in one piece. At each place the longest is taken."""
    phrases = phrases_in(tokens_of(question.text))  # As they were typed, before any spelling was corrected.
    talk = [Piece(span.start, span.end, "talk") for span in question.talk if _is_small_talk(span)]
    talk += [Piece(place, place + 1, "talk") for aside in question.asides for place in aside]
    # A remark on the significance level has been followed, and has left a threshold if that is not the usual one.
    phrases = [piece for piece in phrases if piece.value != "level" or piece.start in question.asked]
    levels = [
        Piece(span.start, span.end, "choice", Choice("", {"threshold": span.value}))
        for span in question.spans
        if span.kind == "THRESHOLD"
    ]
    others = [piece for piece in (*phrases, *levels, *talk) if piece.kind in PRECEDENCE]
    names = _names_in(question)
    candidates = others + [name for name in names if _stands_as_a_name(name, others, phrases, names, question)]
    pieces: list[Piece] = []
    place = 0
    while place < len(question.tokens):
        here = [Piece(place, place + 1, "unknown"), *(piece for piece in candidates if piece.start == place)]
        if pieces and pieces[-1].kind == "role" and any(piece.kind == "column" for piece in here):
            here = [piece for piece in here if piece.kind != "role"]  # "…on after adjusting for before".
        pieces.append(min(here, key=lambda piece: (-piece.end, PRECEDENCE.index(piece.kind))))
        place = pieces[-1].end
    return pieces


def _is_small_talk(span: Span) -> bool:
    return span.value not in (*NO_SMALL_TALK, "aside")


def _names_in(question: Spanned) -> list[Piece]:
    """A column's piece holds each column that its words could as well mean."""
    sure = [span for span in question.spans if span.cost <= SURE_NAME and not span.is_a_guess]
    pieces = [Piece(span.start, span.end, "number", span.value) for span in sure if span.kind == "NUMBER"]
    for start, end in dict.fromkeys((span.start, span.end) for span in sure):
        here = [span for span in sure if (span.start, span.end) == (start, end)]
        columns = [(span.cost, span.value) for span in here if span.kind == "COLUMN"]
        columns = columns or [(span.cost, span.value.column) for span in here if _is_a_yes(span)]
        values = [span.value for span in here if span.kind == "VALUE"]
        if columns and not (values and min(cost for cost, _ in columns) > 0):
            least = min(cost for cost, _ in columns)
            pieces.append(Piece(start, end, "column", [name for cost, name in columns if cost < least + RIVAL]))
        elif len(values) == 1:
            pieces.append(Piece(start, end, "value", values[0]))
        elif any(span.kind == "NOUN" and not span.value.key for span in here):
            pieces.append(Piece(start, end, "talk"))
    return pieces


def _is_a_yes(span: Span) -> bool:
    return span.kind == "FLAG" and span.value.is_yes and not span.value.is_by_presence


def _stands_as_a_name(
    name: Piece, others: list[Piece], phrases: list[Piece], names: list[Piece], question: Spanned
) -> bool:
    """A column called "a", "time" or "x" is meant only where no other name or request goes on from it."""
    if name.kind != "column" or not any((each.start, each.end) == (name.start, name.end) for each in others):
        return True
    if name.end == len(question.tokens) or question.tokens[name.end].word in ".?!;)":
        return True
    if any(each.start == name.end and each.kind in AFTER_A_COLUMN for each in phrases):
        return True
    return not any(each.start == name.end for each in (*names, *others))
