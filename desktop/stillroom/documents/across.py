"""One question for many documents: how it is worded, what it asks of each, and which documents it means."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import PurePath
from typing import Any

from stillroom.core.english import YEAR, stems_of
from stillroom.core.paths import bundled
from stillroom.core.wording import capitalised

LONGEST_QUESTION = 500
ANY = "any"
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
ENDS_THE_NAME = r"(?=$|[,:;]| (?:in|for|on|at|as|by|during|from|if|when|what|who|how)\b)"
"""In "each contract year", no document is meant."""
FOR_THINGS = re.compile(
    r"What (?P<verb>is|are|was|were) (?P<things>.+?)"
    rf"(?P<period> (?:in|for|at the end of) (?:fiscal |FY ?)?(?:{YEAR.pattern}))?\?",
    re.IGNORECASE,
)
BETWEEN_THINGS = re.compile(r"(,? and |, )")
IS_ONE_THING = re.compile(r"\b(?:between|both|sum|combined|together|if|when|who|how|where|that|which)\b", re.IGNORECASE)


@dataclass(frozen=True)
class EachQuestion:
    question: str
    """As it is put to one document."""
    noun: str
    """What the documents were called."""


@dataclass(frozen=True)
class Column:
    title: str
    question: str

    @property
    def asks_whether(self) -> bool:
        return bool(WHETHER.match(self.question))


@cache
def _words() -> dict[str, Any]:
    return tomllib.loads(bundled("resources", "words", "document_kinds.toml").read_text("utf-8"))


@cache
def _kinds() -> dict[str, str]:
    """The kind that each name stands for, in the singular and the plural."""
    words = _words()
    names = {name: kind for kind, names in (words["kinds"] | {ANY: words[ANY]}).items() for name in names}
    return names | {re.sub("y$", "ie", name) + "s": kind for name, kind in names.items()}


def each_question(text: str) -> EachQuestion | None:
    """Turn "the fee in each contract" into "What is the fee?". None if the text is no such question."""
    if len(text) > LONGEST_QUESTION:
        return None
    text = OPENING.sub("", " ".join(text.replace("’", "'").split())).rstrip("?.! ")
    names = "|".join(map(re.escape, _kinds()))
    sort = r"(?:(?!(?:in|of|for|on|to|the|and|a)\b)[\w-]+ ){0,2}?"
    ours = "(?:(?:of )?(?:the|these|our|my) )?"
    plural = rf"{sort}(?P<noun>{names})(?<=s)"
    if found := re.fullmatch(rf"(?:which|what) {ours}{plural} (?P<rest>{SAYS}\b.*)", text, re.IGNORECASE):
        return EachQuestion(f"Does it {found['rest']}?", found["noun"].casefold())
    each = rf"(?:each|every|all(?= {ours}{sort}(?:{names})(?<=s)\b)) {ours}{sort}(?P<noun>{names})"
    # Each wording, with what takes its place.
    wordings = {
        rf"\b{each}'s?(?= )": "the",
        rf"\b(?:in|for|from|under|across|according to) {each}{ENDS_THE_NAME}[,:;]?": "",
        rf"\b(?P<verb>{AUXILIARY}) {each}\b": r"\g<verb> the \g<noun>",
        rf"\b{each}{ENDS_THE_NAME}": r"the \g<noun>",
    }
    for wording, instead in wordings.items():
        if found := re.search(wording, text, re.IGNORECASE):
            rest = " ".join(f"{text[: found.start()]}{found.expand(instead)}{text[found.end() :]}".split())
            return EachQuestion(_as_a_question(OPENING.sub("", rest)), found["noun"].casefold()) if rest else None
    return None


def _as_a_question(words: str) -> str:
    if ASKS.search(words):
        return f"{capitalised(words)}?"
    return f"What is the {re.sub('(?i)^the ', '', words)}?"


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
    return [Column(capitalised(name), f"{_asking_for(name)} {found['verb']} the {name}?") for name in names]


def _asking_for(name: str) -> str:
    last = name.split()[-1].casefold()
    return "Who" if {last, last.removesuffix("s")} & set(_words()["parties"]) else "What"


def documents_called(noun: str, titles: dict[str, str]) -> list[str]:
    """Those that may be of this kind. In a library of handbooks alone, "each invoice" means none of them."""
    wanted = _kinds()[noun]
    if wanted == ANY:
        return list(titles)
    kinds = {name: _kinds_in(f"{title} {PurePath(name).suffix}") for name, title in titles.items()}
    if any(kinds.values()) and not any(wanted in its_kinds for its_kinds in kinds.values()):
        return []
    return [name for name, its_kinds in kinds.items() if wanted in its_kinds or not its_kinds]


def _kinds_in(title: str) -> set[str]:
    words = re.findall(r"10-[kq]|e-mail|[^\W\d_]+", title.casefold())
    return {_kinds()[word] for word in words if word in _kinds()} - {ANY}
