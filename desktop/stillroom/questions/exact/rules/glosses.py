"""Rules for words that spell out what the question has said, or that qualify it from afar."""

from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.meanings import (
    Operation,
    Target,
)
from stillroom.questions.spans.span import Noun, Number, When


@rule("Operation", "'a'|'per' ~UNIT", "'average'|'typical' ~UNIT", cost=0.3)
def _in_an_average_period(match: Match, unit: str) -> Operation | None:
    is_averaged = match.words(0)[0] in ("average", "typical")
    is_of_the_calendar = unit in ("day", "week", "month", "quarter", "year") and not match.words(1)[-1].endswith("s")
    return Operation("period", is_averaged, unit) if is_of_the_calendar else None


@rule("Operation", "that_is", cost=-0.8)
def _that_is(match: Match) -> Operation:
    return Operation("that_is")


@rule("Operation", "'count' ~each ~NOUN ~once", cost=-0.8)
def _each_once(match: Match, noun: Noun) -> Operation | None:
    """It says again that the things are counted, and not their rows."""
    is_named_before = any(span.value == noun and span.end <= match.parts[0].start for span in match.question.spans)
    return Operation("each") if is_named_before else None


@rule("Operation", "'all'|'both' ~NUMBER ~UNIT", cost=-0.8)
def _all_of_those_named(match: Match, number: Number, unit: str) -> Operation | None:
    """ "In all three years, 2022, 2023 and 2024"."""
    named = {span.value for span in match.question.spans if span.kind == "WHEN" and getattr(span.value, unit, None)}
    return Operation("each") if len(named) == number.value else None


@rule("Operation", "UNIT ~'itself'? ~and ~'the'? ~NUMBER ~UNIT? ~before", cost=-0.9)
def _window_spelled_out(match: Match, unit: str, earlier: Number, again: str | None) -> Operation | None:
    """ "That month and the two before" says what a moving average of three months is."""
    spans = match.question.spans
    sizes = {span.value.value for span in spans if span.kind == "NUMBER"}
    is_moving = any(span.kind in ("moving", "rolling") for span in spans)
    return Operation("each") if is_moving and earlier.value + 1 in sizes else None


@rule("Operation", "WHEN ~'included'|'inclusive'", cost=-0.9)
def _end_included(match: Match, when: When) -> Operation | None:
    """ "(December included)" of a time that was named before."""
    is_named_before = any(span.value == when and span.end <= match.parts[0].start for span in match.question.spans)
    return Operation("each") if is_named_before else None


@rule("Operation", "'all' ~Target ~'together'|'combined'", cost=-0.8)
def _all_together(match: Match, target: Target) -> Operation:
    return Operation("left_in")


@rule("Operation", "greater|smaller ~likely|'often'?", cost=-0.1)
def _more_likely(match: Match) -> Operation | None:
    follows_an_event = any(span.kind == "FLAG" and span.end == match.parts[0].start for span in match.question.spans)
    if match.parts[-1].kind != "likely" and not follows_an_event:
        return None
    return Operation("likely", unit=">" if match.parts[0].kind == "greater" else "<")


@rule("Operation", "'than' ~'those'|'ones'|'people'|'others' 'not'|'without'?", "'than' ~'the'? ~'rest'|'others'")
def _than_the_rest(match: Match) -> Operation | None:
    is_last = all(token.is_a_mark or token.word == "do" for token in match.question.tokens[match.parts[-1].end :])
    return Operation("than_the_rest") if is_last else None


@rule("Operation", "majority", cost=-0.5)
def _the_majority(match: Match) -> Operation | None:
    """ "Do most of them…?"."""
    return Operation("majority") if match.parts[0].start == 1 else None


@rule("Operation", "'with' NOUN ~and ~NOUN ~label", cost=-0.6)
def _with_their_names(match: Match, first: Noun, second: Noun) -> Operation | None:
    """ "With the category and product names", of things that were named before."""
    earlier = [span.value for span in match.question.spans if span.end <= match.parts[0].start]
    return Operation("label") if first in earlier and second in earlier else None
