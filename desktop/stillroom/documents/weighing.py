"""The chance that each quote is the answer, against the others and against none of them being it."""

import math
import re

from stillroom.core.documents import CELL_GAP
from stillroom.core.english import stems_of
from stillroom.documents.checks import YES_OR_NO, fault_in, is_of_the_kind
from stillroom.documents.coverage import Coverage
from stillroom.documents.evidence import Evidence

SURE = 0.55
SURE_AGAINST_THE_READER = 0.6
"""The chance above which a quote is stated as the answer, and the same where the reader finds none in it."""
WEIGHTS = {
    "any quote": 1.7,
    "margin": 0.14,
    "margin behind the best": -0.1,
    "relevance": 0.08,
    "cosine behind the best": -3.9,
    "search score behind the best": -1.6,
    "words in the span": 0.05,
    "span of another kind": -0.7,
    "lacks what is counted": -0.8,
    "is cut short": -0.7,
    "is itself a question": -0.5,
    "is a list": 0.4,
    "has one thing for several": -0.6,
}
"""What each sign adds to a quote's log odds against no answer. docs/figures.md says how they were fitted."""
LEAST_MARGIN, MOST_MARGIN = -20, 10
MOST_SPAN_WORDS = 15
LEAST_FOR_YES_OR_NO = 0.35
"""The share of such a question that its passage must speak of, since the reader cannot judge it."""
ASKS_FOR_A_ROLE = re.compile(r"Who (?:is|was) the \w+(?: \w+){0,2}\?")
ASKS_WHO_WAS_MADE = re.compile(r"Who (?:is|was) (?:named|appointed|elected|made) (?:as |the )*(\w+)")
ENDS = re.compile(r"[.!?]\W*$")
ASKS_FOR_SEVERAL = re.compile(
    r"what are|list|which (?:\w+ ){0,2}?\w+[^su]s |what (?:\w+ )?\w+[^sui]s (?:do|does|are|did)\b", re.IGNORECASE
)
HAS_SEVERAL = re.compile(r",.*\b(?:and|or)\b")


def by_chance(question: str, evidence: list[Evidence], coverage: Coverage) -> list[tuple[Evidence, float]]:
    """The quotes that pass the checks, likeliest first. One's chance includes that of those that say the same."""
    passing = [each for each in evidence if _passes(question, each, coverage)]
    signs = [signs_of(question, each, evidence, coverage) for each in passing]
    odds = [math.exp(sum(WEIGHTS[name] * value for name, value in its.items())) for its in signs]
    ranked = sorted(zip(passing, odds, strict=True), key=lambda pair: -pair[1])
    return [(one, sum(its for other, its in ranked if _agree(one, other)) / (1 + sum(odds))) for one, _ in ranked]


def is_sure(best: Evidence, chance: float) -> bool:
    return chance > (SURE if best.margin > 0 else SURE_AGAINST_THE_READER)


def rivals_of(best: Evidence, ranked: list[Evidence], coverage: Coverage) -> list[Evidence]:
    """The quotes of other documents that speak of the whole question, and answer it differently."""
    return [
        other
        for other in ranked
        if other.quote.passage.document != best.quote.passage.document
        and other.margin > 0
        and not coverage.lacking(other.quote.with_heading)
        and not _agree(best, other)
    ]


def _passes(question: str, one: Evidence, coverage: Coverage) -> bool:
    quote = one.quote
    if ASKS_FOR_A_ROLE.fullmatch(question) and coverage.lacking(quote.with_heading):
        return False
    role = ASKS_WHO_WAS_MADE.match(question)
    if role and role[1].casefold() in coverage.lacking(quote.with_heading):
        return False
    if YES_OR_NO.search(question) and coverage.share(quote.passage.with_heading) < LEAST_FOR_YES_OR_NO:
        return False
    return not (quote.is_of_figures or quote.only_leads_in or fault_in(question, quote.text, quote.text, quote.passage))


def signs_of(question: str, one: Evidence, every: list[Evidence], coverage: Coverage) -> dict[str, float]:
    quote = one.quote
    has_several = quote.is_a_list or HAS_SEVERAL.search(quote.text)
    return {
        "any quote": 1,
        "margin": max(min(one.margin, MOST_MARGIN), LEAST_MARGIN),
        "margin behind the best": min(max(each.margin for each in every) - one.margin, -LEAST_MARGIN),
        "relevance": one.relevance,
        "cosine behind the best": max(each.closeness for each in every) - one.closeness,
        "search score behind the best": max(each.hit.score for each in every) - one.hit.score,
        "words in the span": min(len(one.words.split()), MOST_SPAN_WORDS),
        "span of another kind": not is_of_the_kind(question, one.words, quote.text),
        "lacks what is counted": not coverage.has_what_is_counted(quote.with_heading),
        "is cut short": not (ENDS.search(quote.text) or quote.is_a_list or CELL_GAP in quote.text),
        "is itself a question": quote.text.endswith("?"),
        "is a list": quote.is_a_list,
        "has one thing for several": bool(ASKS_FOR_SEVERAL.match(question)) and not has_several,
    }


def _agree(one: Evidence, other: Evidence) -> bool:
    if one.quote.text in other.quote.text or other.quote.text in one.quote.text:
        return True
    return bool(stems_of(one.words)) and stems_of(one.words) == stems_of(other.words)
