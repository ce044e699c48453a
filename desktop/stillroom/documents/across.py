"""One question for many documents: how it is worded, what it asks of each, and which documents it means."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from stillroom.core.english import YEAR, stems_of
from stillroom.core.wording import capitalised
from stillroom.documents.kinds import ANY, is_a_party, is_a_subject, nouns

LONGEST_QUESTION = 500
COMPARE = re.compile(r"\bcompare\b|\b(?:per|by) \w+$", re.IGNORECASE)
MOST = "(?:longest|shortest|highest|lowest|largest|smallest|biggest|earliest|latest)"
OPENING = re.compile(
    r"^(?:(?:please|can you|could you|list|show|give|tell|find|get|extract|compare|me|make a table of),? )+",
    re.IGNORECASE,
)
AUXILIARY = r"(?:is|are|was|were|do|does|did|has|have|can|may|must|will|should)"
WHETHER = re.compile(rf"{AUXILIARY}\b", re.IGNORECASE)
ASKS = re.compile(rf"\b(?:what|which|who|whom|whose|when|where|why|how)\b|^{AUXILIARY}\b", re.IGNORECASE)
SAYS = (
    "(?:allow|permit|let|prohibit|forbid|ban|restrict|limit|require|mention|say|state|specify|discuss|refer|cover|"
    "contain|include|have|provide|offer|give|grant|charge|renew|expire|end)"
)
"""What a document can do. "Which documents must I bring?" asks something else."""
COMBINED = re.compile(rf"\b(?:total|sum|average|mean|combined|altogether|minimum|maximum|{MOST})\b", re.IGNORECASE)
ENDS_THE_NAME = r"(?=$|[,:;]| (?:in|for|on|at|as|by|during|from|if|when|what|who|how)\b)"
"""In "each contract year", no document is meant."""
FOR_THINGS = re.compile(
    r"What (?P<verb>is|are|was|were) (?P<things>.+?)"
    rf"(?P<period> (?:in|for|at the end of) (?:fiscal |FY ?)?(?:{YEAR.pattern}))?\?",
    re.IGNORECASE,
)
PLURAL = re.compile("[^su]s$")
BETWEEN_THINGS = re.compile(r"(,? and |, )")
IS_ONE_THING = re.compile(r"\b(?:between|both|sum|combined|together|if|when|who|how|where|that|which)\b", re.IGNORECASE)


@dataclass(frozen=True)
class EachQuestion:
    question: str
    """As it is put to one document."""
    noun: str
    """What the documents were called."""
    sort: str = ""
    """The words before the noun, which may name some of them."""
    is_loose: bool = False
    """Its wording could as well be of a question for one document."""
    ranks: bool = False
    """It asks which has the most or the least."""
    combines: bool = False
    """It asks for one figure from them all."""


@dataclass(frozen=True)
class Wording:
    pattern: str
    instead: str
    """What takes the place of the words that match."""
    is_loose: bool = False
    ranks: bool = False


@dataclass(frozen=True)
class Column:
    title: str
    question: str

    @property
    def asks_whether(self) -> bool:
        return bool(WHETHER.match(self.question))


def each_question(text: str) -> EachQuestion | None:
    """Turn "the fee in each contract" into "What is the fee?". None if the text is no such question."""
    if len(text) > LONGEST_QUESTION:
        return None
    whole = " ".join(text.replace("’", "'").split()).rstrip("?.! ")
    text = OPENING.sub("", whole)
    for wording in _wordings():
        if not (found := re.search(wording.pattern, text, re.IGNORECASE)):
            continue
        noun = found["noun"].casefold()
        if wording.is_loose and nouns()[noun] == ANY and not COMPARE.search(whole):
            continue  # "What is the fee in the documents?" asks for one answer.
        rest = " ".join(f"{text[: found.start()]}{found.expand(wording.instead)}{text[found.end() :]}".split())
        if not (rest := OPENING.sub("", rest)):
            return None
        combines = bool(COMBINED.search(rest)) and not re.search(r"(?i)\b(?:each|every|per|by|which)\b", found[0])
        is_loose = wording.is_loose or is_a_subject(noun)
        return EachQuestion(_as_a_question(rest), noun, found["sort"].strip(), is_loose, wording.ranks, combines)
    return None


@cache
def _wordings() -> list[Wording]:
    names = "|".join(map(re.escape, nouns()))
    sort = r"(?:(?!(?:in|of|for|on|to|the|and|a)\b)[\w-]+ ){0,2}?"
    one = rf"(?P<sort>{sort})(?P<noun>{names})"
    several = rf"{one}(?<=s)"
    our = "(?:the|these|our|my)"
    ours = f"(?:(?:of )?{our} )?"
    each = rf"(?:each|every|all(?= {ours}{sort}(?:{names})(?<=s)\b)) {ours}{one}"
    source = "(?:in|for|from|under|across|according to)"
    return [
        Wording(
            rf"^(?:which|what) {ours}{one} (?:has|had|have|gives|offers) the {MOST} ", "", is_loose=True, ranks=True
        ),
        Wording(rf"^(?:which|what) {ours}{several} (?={SAYS}\b)", "Does it "),
        Wording(rf"\b{each}'s?(?= )", "the"),
        Wording(rf"\b{source} {each}{ENDS_THE_NAME}[,:;]?", ""),
        Wording(rf"\b(?P<verb>{AUXILIARY}) {each}\b", r"\g<verb> the \g<noun>"),
        Wording(rf"\b{each}{ENDS_THE_NAME}", r"the \g<noun>"),
        Wording(rf"\b(?:per|by) {one}$", "", is_loose=True),
        Wording(rf"^{our} {several} (?:on|by) ", "", is_loose=True),
        Wording(rf"\b(?:{source}|of|between) {our} {several}{ENDS_THE_NAME}", "", is_loose=True),
    ]


def _as_a_question(words: str) -> str:
    if ASKS.search(words):
        return f"{capitalised(words)}?"
    return f"What {'are' if PLURAL.search(words) else 'is'} the {re.sub('(?i)^the ', '', words)}?"


def columns_of(question: str, is_a_phrase: Callable[[str], bool]) -> list[Column]:
    """One for each thing in a list. "Research and development" stays whole where the documents have that phrase."""
    found = FOR_THINGS.fullmatch(question)
    if not found or IS_ONE_THING.search(question):
        return [Column("Answer", question)]
    first, *rest = BETWEEN_THINGS.split(found["things"])
    things = [first]
    for joint, thing in zip(rest[::2], rest[1::2], strict=True):
        is_only_a_period = not stems_of(YEAR.sub("", thing))
        if is_only_a_period or is_a_phrase(f"{things[-1].split()[-1]}{joint}{thing.split()[0]}"):
            things[-1] += joint + thing
        else:
            things.append(thing)
    period = found["period"] or ""
    names = dict.fromkeys(re.sub("(?i)^the ", "", thing) + ("" if YEAR.search(thing) else period) for thing in things)
    return [Column(capitalised(name), _asking_for(name, found["verb"] in ("was", "were"))) for name in names]


def _asking_for(thing: str, is_past: bool) -> str:
    last = thing.split()[-1].casefold()
    one, several = ("was", "were") if is_past else ("is", "are")
    return f"{'Who' if is_a_party(last) else 'What'} {several if PLURAL.search(last) else one} the {thing}?"


def documents_meant(asked: EachQuestion, kinds: dict[str, set[str]], is_spoken_of: bool) -> list[str]:
    """Those of the kind, with those of no known kind. `is_spoken_of` is whether the documents use the noun's plural.

    A handbook that speaks of policies is asked about "each policy" as about anything else.
    """
    wanted = nouns()[asked.noun]
    if wanted == ANY:
        return list(kinds)
    certain = [name for name in kinds if wanted in kinds[name]]
    if len(certain) < 2 and (asked.is_loose or is_spoken_of):
        return []
    if not certain and any(kinds.values()):
        return []
    return [name for name in kinds if name in certain or not kinds[name]]
