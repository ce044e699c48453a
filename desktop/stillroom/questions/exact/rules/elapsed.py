"""Rules for the words of a question about how long something took, in whatever order they come."""

from stillroom.core.query import Name
from stillroom.questions.exact.chart import Match
from stillroom.questions.exact.grammar import rule
from stillroom.questions.exact.knowing import DURATIONS
from stillroom.questions.exact.meanings import Operation
from stillroom.questions.spans.vocabulary import cue

ENDS = {"from": "first", "after": "first", "to": "last", "until": "last", "before": "last", "'ahead'": "last"}


@rule("Operation", "count? ~UNIT ~'late'|'early'|'ahead'?", "'in' ~UNIT", cost=0.1)
def _in_a_unit_of_time(match: Match, unit: str) -> Operation | None:
    said = [word for part in range(len(match.parts)) if match.parts[part].kind == "UNIT" for word in match.words(part)]
    is_plural = said[-1].endswith("s") and said != ["dates"]
    return Operation("elapsed", unit=unit) if is_plural and f"{unit}s" in DURATIONS else None


@rule("Operation", "how_long|elapsed", cost=0.1)
def _how_long(match: Match) -> Operation:
    return Operation("elapsed")


@rule("Operation", "from|to|between|and|after|before|until|'ahead'? Moment", cost=-0.3)
def _one_end(match: Match, date: Name) -> Operation | None:
    words = set(match.question.asked.values())
    end = ENDS.get(match.parts[0].kind, "")
    return None if words.isdisjoint(cue("elapsing")) else Operation("moment", unit=end, operand=date)


@rule("Operation", "first Noun? and|to latest Noun|Moment?", cost=-0.5)
def _first_to_latest(match: Match, *things: object) -> Operation:
    return Operation("first_to_latest")


@rule("Operation", "between", cost=-0.8)
def _between(match: Match) -> Operation | None:
    kinds = {span.kind for span in match.question.spans}
    return Operation("between") if {"first", "latest"} <= kinds else None
