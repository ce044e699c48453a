"""The chance that each quote is the answer, against the others and against none of them being it."""

import math
import re

from stillroom.documents.checks import YES_OR_NO, asks_a_value, fault_in, is_of_the_kind
from stillroom.documents.coverage import Coverage
from stillroom.documents.evidence import Evidence

WEIGHTS: dict[str, float] = {}


def candidates_among(question, evidence):
    return [e for e in evidence if not e.quote.is_of_figures and not fault_in(question, e.quote.text, e.quote.text, e.quote.passage)]


def signs_of(question: str, one: Evidence, every: list[Evidence], coverage: Coverage) -> dict[str, float]:
    quote = one.quote
    share = coverage.share(quote.with_heading)
    margin = max(min(one.margin, 10), -20)
    answer = quote.passage.text[slice(*one.answer)] if one.answer else ""
    yn = bool(YES_OR_NO.search(question))
    return {
        "bias": 1,
        "margin": margin / 10,
        "margin_pos": max(margin, 0) / 10,
        "margin_gap": max(one.margin - max(e.margin for e in every), -20) / 10,
        "margin_x_share": margin / 10 * share,
        "rel": one.relevance / 10,
        "rel_gap": (one.relevance - max(e.relevance for e in every)) / 10,
        "cos": one.closeness * 3,
        "cos_gap": (one.closeness - max(e.closeness for e in every)) * 3,
        "prel": (one.hit.relevance or 0) / 10,
        "prel_gap": ((one.hit.relevance or 0) - max(e.hit.relevance or 0 for e in every)) / 10,
        "score_gap": one.hit.score - max(e.hit.score for e in every),
        "share": share,
        "pshare": coverage.share(quote.passage.with_heading),
        "rarest": coverage.rarest_lacking(quote.passage.with_heading),
        "counted": 1 - coverage.has_what_is_counted(quote.with_heading),
        "value": asks_a_value(question),
        "span_unkind": not is_of_the_kind(question, answer, quote.text),
        "yn": yn,
        "list": quote.is_a_list,
        "fragment": len(quote.text.split()) < 7 and not quote.text.endswith("."),
        "length": math.log(len(quote.text) / 150),
        "question": quote.text.endswith("?"),
        "sort": coverage.has_another_sort(quote.with_heading),
        "absent": coverage.absent_share(),
        "nlack": min(len(coverage.lacking(quote.passage.with_heading)), 3) / 2,
        "whole": not coverage.lacking(quote.passage.with_heading),
        "row": " | " in quote.text,
        "cut": not re.search(r"[.!?][\"”’)]*\W*$", quote.text) and not quote.is_a_list and " | " not in quote.text,
        "why": bool(re.search(r"(?i)^why|^what (\w+ed|drove|held|led)\b", question)) and not re.search(r"(?i)because|due to|driven|result|so that|reason|since|caus|order to|owing|reflect|led to|lead", quote.text),
        "yn_margin": yn * margin / 10,
        "yn_rel": yn * one.relevance / 10,
        "value_margin": asks_a_value(question) * margin / 10,
        "value_kind": asks_a_value(question) and is_of_the_kind(question, answer, quote.text),
        "longspan": min(len(answer.split()), 15) / 10,
        "plural": bool(re.search(r"(?i)^(what are|which (\w+ ){0,2}?\w+[^su]s |what (\w+ )?\w+[^sui]s (do|does|are|did)|list)", question)) and not quote.is_a_list and not re.search(r",.*\b(and|or)\b", quote.text),
    }


def sure_answer(question, evidence, coverage):
    return None


def agree(one, other):
    from stillroom.core.english import stems_of
    if one is other or one.quote.text in other.quote.text or other.quote.text in one.quote.text:
        return True
    said = one.answer and other.answer and stems_of(other.quote.passage.text[slice(*other.answer)])
    return bool(said and said == stems_of(one.quote.passage.text[slice(*one.answer)]))
