"""Holding an answer to its question: its kind, its subject, its period and its unit."""

import re

from stillroom.core.english import FILLERS, MONTH_NUMBERS, NUMBER_WORDS, WEEKDAYS, YEAR, stems_of
from stillroom.documents.paraphrases import reworded
from stillroom.documents.passages import Passage


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


NUMBER = rf"\w*\d|(?:{'|'.join(NUMBER_WORDS)}|one|no|none|zero|half|dozen|hundred|thousand|million|billion|third|quarter|twice|double)s?\b"
TIMES = r"(?:second|minute|hour|day|week|month|quarter|year|decade|centur|annual|daily)"
MEASURES = "price|cost|budget|size|rate|amount|number|salary|fee|value|speed|total|revenue|sales|income|profit|margin|ratio"
ASKS_A_SHARE = _words(r"what (?:percent|share|proportion|fraction)|percentage of")
ASKS_A_COUNT = _words(r"how many\b")
ASKS_AN_AMOUNT = _words(
    rf"how (?:many|much|big|large|small|high|far|old|tall)\b|what (?:(?:is|was|are|were) (?:\S+ ){{1,4}}?|)(?:{MEASURES})\b"
)
KINDS = [
    (ASKS_A_SHARE, re.compile(r"%|percent|per cent|half|third|quarter|fifth|tenth|\d/\d", re.IGNORECASE)),
    (_words(r"how (?:long|often|soon)\b"), _words(rf"{NUMBER}|{TIMES}|until")),
    (ASKS_AN_AMOUNT, _words(NUMBER)),
    (_words(r"(?:what|which) year\b"), re.compile(r"\d\d")),
    (
        _words(r"(?:what|which) (?:day|date|month)\b|^when (?:did|was|were)\b"),
        _words(rf"{NUMBER}|{TIMES}|{'|'.join([*MONTH_NUMBERS, *WEEKDAYS])}|after|before|during|when|period|age|era"),
    ),
    (_words(r"^who\b"), re.compile(r"[^\W\d]{2}")),
]
"""How each kind of answer is asked for, and what such an answer holds. The first that is asked for counts."""
YES_OR_NO = re.compile(
    r"(?:^|[.,] +)(?:is|are|am|was|were|do|does|did|has|have|can|could|may|must|should|will)\b(?!.* or )(?!.*\bwh(?:at|ich|o|ere)\b)[^.,]*(?:,[^,]*)?$",
    re.IGNORECASE,
)
ASKS_A_CHANGE = _words(
    r"by (?:what|how)\b|how (?:much|many) (?:more|less|fewer|extra \w+ .*compared|higher|lower)\b|how much did .*\b(?:change|grow|rise|fall)\b"
)
SAYS_A_CHANGE = _words(r"increase|decrease|grew|rose|fell|declin|drop|more|less|fewer|higher|lower|up\b|down\b|by\b|reduc")
ASKS_A_SUM = _words(r"add(?:ing|ed)? (?:up|together|the)\b|combined|sum of|on average|per (?!share|cent)\w+ did|at (?:its|that|the) .*pace|ratio\b")
NAME = re.compile(r"(?<=[\w,] )(?<![.?!] )(?:[A-Z][\w&-]*[^\W_]|\d+[A-Z-]\w*)")
PART_OF_A_YEAR = _words(r"(first|second|third|fourth|last)[ -]quarter|q([1-4])\b")
QUARTERS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "last": "4"}


def fault_in(question: str, answer: str, sentence: str, passage: Passage) -> str:
    """Why a span of a passage's sentence cannot be the answer, or nothing if it can."""
    if not _is_of_the_kind(question, answer, sentence):
        return "kind"
    if not _is_of_the_period(question, sentence, passage):
        return "period"
    if names_lacking(question, f"{passage.document}\n{passage.with_heading}"):
        return "subject"
    return ""


def _is_of_the_kind(question: str, answer: str, sentence: str) -> bool:
    if YES_OR_NO.search(question):
        return True
    if not stems_of(answer) - stems_of(question) and " or " not in question:
        return False
    if ASKS_A_CHANGE.search(question) and not SAYS_A_CHANGE.search(sentence):
        return False
    if (working := ASKS_A_SUM.search(question)) and not stems_of(working[0]) <= stems_of(sentence):
        return False
    if ASKS_A_COUNT.search(question) and re.search(r"[$£€%]", answer) and not re.search("dollar|pound|euro|percent", question):
        return False
    asked, holds = next(((asked, holds) for asked, holds in KINDS if asked.search(question)), (None, None))
    if asked is ASKS_A_SHARE:
        answer = sentence[sentence.find(answer) :][: len(answer) + 10]
    elif asked is ASKS_AN_AMOUNT:
        answer = YEAR.sub("", answer)
    return not holds or bool(holds.search(answer))


def _quarters(text: str) -> set[str]:
    return {number or QUARTERS[word.lower()] for word, number in PART_OF_A_YEAR.findall(text)}


def _is_of_the_period(question: str, sentence: str, passage: Passage) -> bool:
    """An answer for another year or quarter is no answer. A sentence that names none has its passage's."""
    asked = set(YEAR.findall(question))
    said = set(YEAR.findall(sentence) or YEAR.findall(passage.with_heading))
    if asked and said and not asked & said:
        return False
    quarters = _quarters(question)
    return not (quarters and _quarters(sentence) and not quarters & _quarters(sentence))


def names_lacking(question: str, text: str) -> list[str]:
    """The names in a question that a text does not have, even in other words or as initials."""
    said = stems_of(text.replace("_", " "))
    initials = "".join(word[0] for word in re.findall(r"\w+", text) if word.casefold() not in FILLERS).upper()
    return [
        name
        for name in NAME.findall(reworded(question, text))
        if not stems_of(name) <= said and name not in initials and not YEAR.search(name)
    ]
