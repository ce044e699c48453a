"""Holding an answer to its question: its kind, its subject, its period and its unit."""

import re

from stillroom.core.english import FILLERS, MONTH_NUMBERS, NUMBER_WORDS, WEEKDAYS, YEAR, stem, stems_of
from stillroom.core.slips import slips_between
from stillroom.documents.paraphrases import reworded
from stillroom.documents.passages import Passage


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{pattern})", re.IGNORECASE)


SPELT = "|".join(
    [*NUMBER_WORDS, "one|no|none|zero|free|half|dozen|hundred|thousand|million|billion|third|quarter|twice|double"]
)
NUMBER = rf"\d|[½¼¾]|(?:{SPELT})s?\b"
TIMES = r"(?:second|minute|hour|day|week|month|quarter|year|decade|centur|annual|daily)"
MEASURES = (
    "price|cost|budget|size|rate|amount|number|salary|fee|value|speed|total|revenue|sales|income|profit|margin|ratio|"
    "headcount|height|altitude|weight|length|width|temperature|voltage|capacity|rent|deductible|premium"
)
ASKS_A_SHARE = _words(r"what (?:percent|share|proportion|portion|fraction|%)|percentage of|in (?:%|percent)")
ASKS_A_COUNT = _words(r"how many\b|what (?:is|was) the number of")
ASKS_A_PRICE = _words(
    r"(?:what|how much) (?:is|are|was|were|did|does|do|would|will) .*\b(?:worth\W*$|cost(?= to |\W*$| it to ))"
    r"|what (?:did|does|do) (?:\w+ ){1,3}pay (?:per|for)\b"
)
MONEY = r"[$£€¥]|dollar|euro|pound|pence|cents?\b|usd|eur\b|gbp|illion"
PRICE = rf"{MONEY}|%|free|no (?:charge|cost)|(?:day|week|month)s?['’]"
ASKS_AN_AMOUNT = _words(
    r"how (?:many|much|big|large|small|high|far|old|tall|heavy|fast)\b"
    rf"|what (?:(?:is|was|are|were) (?:[^\s,]+ ){{1,4}}?|)(?:{MEASURES})\b(?! [a-z]{{5}})"
    r"|what (?:did|does|do|would|will) .*\b(?:cost|pay|charge|spend)\b"
)
KINDS = [
    (ASKS_A_SHARE, re.compile(r"%|percent|per cent|half|third|quarter|fifth|tenth|\d/\d", re.IGNORECASE)),
    (
        _words(r"how (?:long|often|soon)\b"),
        _words(rf"{NUMBER}|until|(?:an?|each|every|per) (?:\w+ )?{TIMES}|{TIMES}\w*ly|daily"),
    ),
    (ASKS_A_PRICE, re.compile(PRICE, re.IGNORECASE)),
    (ASKS_AN_AMOUNT, _words(NUMBER)),
    (_words(r"(?:what|which) year\b(?! [a-z]+s\b)"), re.compile(r"\d\d")),
    (
        _words(
            r"(?:what|which) (?:day|date|month)\b|^when (?:did|was|were)\b|^by when\b|what is the (?:\w+ )?deadline"
        ),
        _words(rf"{NUMBER}|{TIMES}|{'|'.join([*MONTH_NUMBERS, *WEEKDAYS])}|after|before|during|when|period|age|era"),
    ),
    (_words(r"^who\b"), re.compile(r"[^\W\d]{2}")),
]
"""How each kind of answer is asked for, and what such an answer holds. The first that is asked for counts."""
YES_OR_NO = re.compile(
    r"^(?!.*\b(?:what|which|who|whom|where|when|why|how)\b)(?:.*[.,] +)?"
    r"(?:is|are|am|was|were|do|does|did|has|have|can|could|may|must|should|will)\b(?!.* or )",
    re.IGNORECASE,
)
MORE = "more|less|fewer|higher|lower|longer|faster|bigger"
ASKS_A_CHANGE = _words(
    rf"by (?:what (?:percent|amount|margin|%)|how (?:much|many))|how (?:much|many) (?:{MORE}|extra \w+ .*compared)\b"
    r"|how much did .*\b(?:change|grow|rise|fall|drop|increase|decrease|go (?:up|down))\b"
    r"|difference (?:in|between) .*\d"
)
MOVED = "(?:increase|decrease|grew|growth|rose|fell|decline|drop|up|down|reduce|reduction|improve)"
MONTH = rf"(?:{'|'.join(MONTH_NUMBERS)})\b"
SAYS_A_CHANGE = _words(
    rf"{MOVED}\w* (?:of )?(?:\w+ )?[$£€]?\d|by (?!{MONTH})(?:[a-z]+ ){{0,3}}[$£€]?(?!(?:19|20)\d\d\b)(?:{NUMBER})"
    rf"|(?<!or )(?:{MORE})"
)
COMPARES = _words(r"than\b|compared|versus|vs\b|outperform|surpass|exceed|over\b")
PERCENTAGE = re.compile(r"\d[\d.]* ?(?:%|per ?cent)")
AS_A_CHANGE = re.compile(rf"\b{MOVED}\w* (?:\S+ ){{0,3}}\Z")
"""What stands before a percentage that is no share."""
ASKS_A_PART = _words(r"what (?:percent|percentage|share|proportion|portion|fraction|%) (?!(?:did|has|have)\b)")
ASKS_TWICE = _words(r"and (?:what|which|who|when|where|why|how) (?:\w+ ){2}")
ASKS_A_SUM = _words(
    r"add(?:ing|ed)? (?:up|together)\b|^adding\b|combined|sum of|on average|altogether|per (?!share|cent)\w+ did"
    r"|at (?:its|that|the) .*pace|ratio\b"
)
GIVEN_AMOUNT = re.compile(r"[$£€]\d[\d,.]*\d|(?<![\w.,-])(?!(?:19|20)\d\d\b)\d[\d,.]*(?=k? [a-z]{3})")
"""A question's own quantity, as in "for 340 miles"."""
NAME = re.compile(r"(?<=[\w,] )(?<![.?!] )(?:[A-Z][\w&-]*[^\W_]|\d+[A-Z-]\w*)")
NUMBERED_THING = re.compile(r"\b([A-Za-z]{3,}) (\d\d?)\b(?![.,]\d)")
LONG_NAME = re.compile(r"(?<= )[A-Z][a-z]+(?: [A-Z][a-z]+)+")
ADJECTIVE = re.compile(r"(?:ern|ian|ish|ic|(?<=a)n)$")
SHORTEST_MISSPELT = 5
PART_OF_A_YEAR = _words(r"(first|second|third|fourth|last)[ -]quarter|q([1-4])\b")
COMPARED = re.compile(r"compared (?:to|with) [^.]*?(?:19|20)\d\d\.?$|\((?:19|20)\d\d: [^)]*\)")
"""A figure of another year that is given beside the sentence's own."""
QUARTERS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "last": "4"}
NO_AMOUNT = re.compile(
    rf"{YEAR.pattern}|\[\d+\]|^\W*(?:\d+\.)+\d* (?=[A-Z])|\b(?i:note|section|figure|table|page) [\d.]+", re.M
)
"""Years, references and the numbers of clauses."""


def fault_in(question: str, answer: str, sentence: str, passage: Passage) -> str:
    """Why some words of a passage's sentence cannot be the answer, or nothing if they can."""
    if not is_of_the_kind(question, answer, sentence):
        return "kind"
    if ASKS_TWICE.search(question):
        return "parts"
    if _needs_working_out(question, sentence):
        return "arithmetic"
    if not _is_of_the_period(question, sentence, passage):
        return "period"
    if names_lacking(question, f"{passage.document}\n{passage.with_heading}") or _has_another_number(
        question, sentence
    ):
        return "subject"
    return ""


def is_of_the_kind(question: str, answer: str, sentence: str) -> bool:
    if YES_OR_NO.search(question):
        return True
    if not stems_of(answer) - stems_of(question) and " or " not in question:
        return False
    is_a_count = ASKS_A_COUNT.search(question) and not re.search("dollar|pound|euro|percent", question)
    if is_a_count:
        answer = re.sub(r"[$£€] ?[\d,.]+(?: [mb]illion)?|[\d.]+ ?%", "", answer)
    asked, holds = next(((asked, holds) for asked, holds in KINDS if asked.search(question)), (None, None))
    if ASKS_A_PART.search(question) and _has_only_changes(sentence) and not ASKS_A_CHANGE.search(question):
        return False
    if asked in (ASKS_A_SHARE, ASKS_A_PRICE):  # Its sign may stand just outside the words that were picked.
        answer = sentence[max(sentence.find(answer) - 1, 0) :][: len(answer) + 11]
    elif asked is ASKS_AN_AMOUNT:
        answer = NO_AMOUNT.sub("", answer)
    return not holds or bool(holds.search(answer))


def _has_only_changes(sentence: str) -> bool:
    before = [sentence[: found.start()] for found in PERCENTAGE.finditer(sentence)]
    return bool(before) and all(map(AS_A_CHANGE.search, before))


def _needs_working_out(question: str, sentence: str) -> bool:
    """A sentence that holds the inputs of a sum does not hold its result."""
    if ASKS_A_CHANGE.search(question) and not SAYS_A_CHANGE.search(sentence):
        return True
    if ASKS_A_CHANGE.search(question) and COMPARES.search(question) and not COMPARES.search(sentence):
        return True
    if " + " in question:
        return True
    if (working := ASKS_A_SUM.search(question)) and not stems_of(working[0]) <= stems_of(sentence):
        return True
    given = GIVEN_AMOUNT.findall(question) if ASKS_AN_AMOUNT.search(question) else []
    return any(amount not in sentence for amount in given)


def _quarters(text: str) -> set[str]:
    return {number or QUARTERS[word.lower()] for word, number in PART_OF_A_YEAR.findall(text)}


def _years(text: str) -> set[str]:
    return set(YEAR.findall(re.sub(r"(?<=\d{4}),(?!\d)", " ", text)))


def _is_of_the_period(question: str, sentence: str, passage: Passage) -> bool:
    """An answer for another year or quarter is no answer. A sentence that names none has its passage's."""
    asked = _years(question)
    own = COMPARED.sub("", sentence)
    said = _years(sentence) if _years(own) else _years(COMPARED.sub("", passage.with_heading))
    if asked and said and not asked & said:
        return False
    quarters = _quarters(question)
    if quarters:
        return not _quarters(sentence) or bool(quarters & _quarters(sentence))
    is_for_a_whole_year = re.search(r"(?i)\b(?:full|whole|entire)\b", question) and asked
    return not (is_for_a_whole_year and _quarters(sentence))


def _has_another_number(question: str, sentence: str) -> bool:
    """What is said of phase 1 is no answer about phase 3."""
    for thing, number in NUMBERED_THING.findall(question):
        is_numbered = thing.lower() not in FILLERS and re.search(rf"(?i)\b{thing} \d\d?\b", sentence)
        if is_numbered and not re.search(rf"\b{number}\b", sentence):
            return True
    return False


def names_lacking(question: str, text: str) -> list[str]:
    """The names in a question that a text does not have, even in other words or as initials."""
    said = stems_of(text.replace("_", " "))
    initials = _initials(text)
    still_asked = reworded(question, text)
    for long_name in LONG_NAME.findall(question):
        if re.search(rf"\b{_initials(long_name)}\b", text):
            still_asked = still_asked.replace(long_name, "")
    names = (name for name in NAME.findall(question) if name in still_asked and not YEAR.search(name))
    return [name for name in names if name not in initials and not _is_said(name, said)]


def _initials(text: str) -> str:
    return "".join(word[0] for word in re.findall(r"\w+", text) if word.casefold() not in FILLERS).upper()


def _is_said(name: str, said: set[str]) -> bool:
    """An adjective and its place stand for each other, as "Eastern" and "East" do."""
    return all(word in said or said & _kindred(word) or _is_misspelt(word, said) for word in stems_of(name))


def _is_misspelt(word: str, said: set[str]) -> bool:
    alike = (other for other in said if other[:3] == word[:3])
    return len(word) >= SHORTEST_MISSPELT and any(slips_between(word, other) == 1 for other in alike)


def _kindred(word: str) -> set[str]:
    place = ADJECTIVE.sub("", word)
    return {stem(place), *(place + ending for ending in ("a", "ia", "n", "an", "ian", "ern", "ish"))}
