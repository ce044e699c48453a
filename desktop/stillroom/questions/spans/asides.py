"""The parts of a message that ask nothing, such as why the analyst wants to know."""

import re

from stillroom.questions.spans.span import OF_THE_DATA, SURE_NAME, Span
from stillroom.questions.spans.tokens import Token
from stillroom.questions.spans.vocabulary import cue

SENTENCE_ENDS = (".", "?", "!", ";")
ASKER = re.compile(
    r"(?!which|what|who|how)(?:for the [\w ]{2,20}?,? (?:i|we) (?:need|want)|"
    r"(?:(?:the|my|our|a) )?[a-z]+ (?:wants?|needs?|(?:is|are) asking))(?= (?:to|the|a|our|what|how|for) )",
    re.IGNORECASE,
)
"""Says who wants to know, as in "the auditors want"."""
NARROWING = {"not", "by", "each", "more", "less", "highest", "lowest", "count", "how_much", "which", "SUMMARY", "share"}
PICKING = {"FLAG", "NUMBER", "WHEN", "TEXT"}
POINTERS = {"he", "she", "they", "them", "their", "his", "her", "there"}


def asides_in(text: str, tokens: list[Token], spans: list[Span]) -> list[range]:
    sentences = _sentences(text, tokens)
    sure = [span for span in spans if span.cost <= SURE_NAME]
    chatty = [sentence for sentence in sentences if _is_an_aside(sentence, tokens, sure)]
    if 0 < len(chatty) < len(sentences):
        return [run for sentence in chatty for run in _around_its_value(sentence, sure)]
    asker = ASKER.match(text)
    opening = range(sum(token.end <= asker.end() for token in tokens)) if asker else range(0)
    picks_rows = any(span.start in opening and span.kind in (*PICKING, "VALUE") for span in sure)
    return [opening] if opening and not (picks_rows and tokens[0].word == "for") else []


def _sentences(text: str, tokens: list[Token]) -> list[range]:
    sentences, start = [], 0
    for place, token in enumerate(tokens):
        is_a_dash = token.word in ("-", ":") and text[token.end : token.end + 1] == " "
        if token.word in SENTENCE_ENDS or is_a_dash or place == len(tokens) - 1:
            sentences.append(range(start, place + 1))
            start = place + 1
    return sentences


def _is_an_aside(sentence: range, tokens: list[Token], sure: list[Span]) -> bool:
    """It is about the analyst's own situation, and narrows nothing. It may name a value to point to."""
    words = [tokens[place].word for place in sentence]
    kinds = {span.kind for span in sure if span.start in sentence}
    if words[:2] in (["answer", "with"], ["answer", "true"]):
        return kinds.isdisjoint({"VALUE", "FLAG", "WHEN"})
    if words[-1] == "?" or "only" in words or not kinds.isdisjoint(PICKING | NARROWING):
        return False
    is_a_request = words[0] in cue("requests") or words[:2] in (["i", "need"], ["i", "want"], ["we", "need"])
    if is_a_request and not kinds.isdisjoint(OF_THE_DATA):
        return False  # "Give me the locations."
    is_pointed_to = any(token.word in POINTERS for token in tokens[sentence.stop :])
    named = {span.value for span in sure if span.kind == "VALUE" and span.start in sentence}
    if named and named <= {span.value for span in sure if span.kind == "VALUE" and span.start not in sentence}:
        kinds.discard("VALUE")  # The question names it again.
    if "VALUE" in kinds and not (is_pointed_to and len(_around_its_value(sentence, sure)) == 2):
        return False
    said = f" {' '.join(words)} "
    if any(f" {phrase} " in said for phrase in cue("chatting")):
        return True
    # "Thinking of trimming the menu." has nothing to do with the tables, and the question is still to come.
    return words[0].endswith("ing") and words[-1] == "." and sentence.start == 0 and kinds.isdisjoint(OF_THE_DATA)


def _around_its_value(sentence: range, sure: list[Span]) -> list[range]:
    """The runs of a sentence that name no value."""
    values = {place for span in sure if span.kind == "VALUE" for place in range(span.start, span.end)}
    runs, start = [], sentence.start
    for place in [*sorted(values.intersection(sentence)), sentence.stop]:
        if place > start:
            runs.append(range(start, place))
        start = place + 1
    return runs
