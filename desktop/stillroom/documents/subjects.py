"""Which documents a question is about: those whose company, title or file name it names."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath

from stillroom.core.english import FILLERS, MONTH_NUMBERS, YEAR, stem, stems_of
from stillroom.documents.index import Index
from stillroom.documents.respelling import are_capitalised, uses_of
from stillroom.inference.dictionary import entry_of

WORD = re.compile(r"(?P<word>[^\W_]+(?:-[A-Z]\w*)*)(?P<owns>['’]s\b)?")
KINDS = frozenset(["document", "report", "paper", "pdf", "article", "survey", "handbook", "manual", "guide", "filing"])
"""What a document is called. These words name none alone."""
MOST_NAMED = 0.6
"""A word of a title names its documents if they hold this share of the passages that use it."""
NAME = re.compile(r"(?<=[\w,] )[A-Z][^\W_]{2,}|\b[A-Z][a-z]+[A-Z][^\W_]*")
"""A capital inside a sentence, or inside a word."""
DATED = re.compile(r"(?:19|20)\d\d")
SHORTEST_COINED = 5
"""A shorter word is part of too many file names, as 10K is."""
JOINS = (" ", " & ", ",")
LEADS_A_NOUN = re.compile(r"\b(?:the|an?|which|what|many|much|new|average|any|my|our) $", re.IGNORECASE)
LEADS_AN_ADJECTIVE = re.compile(r"\b(?:the|an?|many|my|our) (\w+) $", re.IGNORECASE)
LEADS_A_THING = re.compile(r"\b(?:an?|its|my|our|their)(?: \d{4})? $", re.IGNORECASE)
LEADS_A_SUBJECT = re.compile(r"\b(?:do|does|did|will|can|must|should|may|would) $", re.IGNORECASE)
PLURAL = re.compile(r" (?:[a-z]{2,}[^\Wsu]s|staff|people)\b")
NAMES_A_DOER = re.compile(r" [a-z]+s (?:\w+ )?(?:what|which|how)\b")
NO_NOUN = re.compile(r" (?:say|state|list|require|recommend|allow|define|mention|use)s?\b")
SOURCE = r"(?:according to|based on|in|under|from|per|at|for|of|by|to) (?:the )?"


@dataclass(frozen=True)
class Subject:
    documents: list[str]
    """Empty when the question names none."""
    rest: str
    """The question without the name, which tells no passage of those documents from another."""


def subject_of(question: str, index: Index, among: Collection[str] | None = None) -> Subject:
    words = list(WORD.finditer(question))
    names = {}
    for place, word in enumerate(words):
        following = words[place + 1]["word"] if place + 1 < len(words) else ""
        named = _named_by(word["word"], following, index) or _filed_under(words, place, index)
        if named := {name for name in named if among is None or name in among}:
            names[place] = named
    # Someone who writes one name with a capital writes them all so.
    names = {place: named for place, named in names.items() if words[place]["word"][0].isupper()} or names
    if not names:
        return Subject(_implied(question, index, among), question)
    documents = set.union(*names.values())
    # In "Acme's stores in Ohio", the document that speaks of both is meant, and not the one on Ohio.
    speaking = [named | {p.document for p in index.holding(words[place]["word"])} for place, named in names.items()]
    documents = set.intersection(*names.values()) or documents.intersection(*speaking)
    if not documents:
        return Subject(sorted(set.union(*names.values())), question)
    own = [place for place, named in names.items() if documents <= named and not _is_in_a_term(words[place])]
    return Subject(sorted(documents), _without(question, words, own, documents, index))


def _implied(question: str, index: Index, among: Collection[str] | None) -> list[str]:
    """The only document that has all of the question's names, such as a product's, if there is just one."""
    speaking = [{passage.document for passage in index.holding(name)} for name in NAME.findall(question)]
    if not speaking:
        return []
    documents = [name for name in set.intersection(*speaking) if among is None or name in among]
    return documents if len(documents) == 1 else []


def _is_in_a_term(word: re.Match[str]) -> bool:
    """Such as TCP in TCP/IP, or Windows in Windows 11."""
    is_numbered = re.match(r" \d{1,2}\b(?! ?%)", word.string[word.end() :])
    return bool(is_numbered) or "/" in word.string[max(word.start() - 1, 0) : word.end() + 1]


def _named_by(word: str, following: str, index: Index) -> set[str]:
    plain = word.casefold()
    if len(plain) < 3 or not plain.isalpha() or plain in FILLERS or plain in MONTH_NUMBERS or plain in KINDS:
        return set()
    titled = index.titled.get(stem(plain), set())
    if not titled or following.casefold() in KINDS:
        return titled
    passages = index.holding(word)
    uses = uses_of(word, index)
    filed = {name for name in titled if plain.removesuffix("s") in PurePath(name).stem.casefold()}
    if not are_capitalised(uses) or not (uses or filed or word[0].isupper()):
        return set()
    is_theirs = sum(passage.document in titled for passage in passages) >= MOST_NAMED * len(passages)
    return titled if is_theirs else filed


def _filed_under(words: list[re.Match[str]], place: int, index: Index) -> set[str]:
    """The documents whose file name holds this word, if it is no English one, or a name of two words with it."""
    word = words[place]["word"]
    names = [] if entry_of(word.lower()).senses or word.lower() in FILLERS else [word]
    for left, right in pairwise(words[max(place - 1, 0) : place + 2]):
        if left["word"].istitle() and right["word"].istitle() and right["word"].casefold() not in KINDS:
            names.append(left["word"] + right["word"])
    names = [name.casefold() for name in names if len(name) >= SHORTEST_COINED and not DATED.search(name)]
    files = {document: re.sub(r"[\W_]", "", PurePath(document).stem).casefold() for document in index.places}
    return {document for document, file in files.items() if any(name in file for name in names)}


def _without(question: str, words: list[re.Match[str]], own: list[int], documents: set[str], index: Index) -> str:
    """Take out each name, with the words of the title that stand beside it."""

    titles = " ".join(word for name in documents for word in re.findall(r"[^\W_]+", index.titles[name].casefold()))

    def are_one_name(place: int) -> bool:
        """Whether the word at this place and the next belong together."""
        left, right = words[place], words[place + 1]
        if question[left.end() : right.start()] not in JOINS:
            return False
        if right["word"].casefold() in KINDS or (place in own and place + 1 in own):
            return True
        if left["word"].istitle() and PLURAL.match(f" {right['word']}") and right["word"].islower():
            return False
        return not left["owns"] and f" {left['word']} {right['word']} ".casefold() in f" {titles} "

    runs = set()
    for place in own:
        first = last = place
        while first > 0 and words[first - 1]["word"].casefold() not in FILLERS and are_one_name(first - 1):
            first -= 1
        while last + 1 < len(words) and words[last + 1]["word"].casefold() not in FILLERS and are_one_name(last):
            last += 1
        runs.add((first, last))
    rest = question
    for first, last in sorted(runs, reverse=True):
        rest = _joined(rest[: words[first].start()], words[last], rest[words[last].end() :]) or rest
    return rest.lstrip(" ,:") if stems_of(YEAR.sub("", rest)) else question


def _joined(before: str, last: re.Match[str], after: str) -> str:
    """Close the gap that a name leaves, so that the question still reads as English. Nothing, if it cannot."""
    following = WORD.match(after, 1) if after.startswith(" ") else None
    may_describe = following and following["word"].casefold() not in FILLERS and last["word"].casefold() not in KINDS
    if may_describe and not last["owns"] and not NO_NOUN.match(after):
        is_its_subject = before.casefold() == "the " and following and following["word"].endswith("s")
        if LEADS_A_NOUN.search(before) and not is_its_subject:
            return before + after.lstrip()
        adjective = LEADS_AN_ADJECTIVE.search(before)
        if adjective and adjective[1] not in FILLERS and following and not following["word"].endswith(("s", "ed")):
            return before + after.lstrip()
        if LEADS_A_SUBJECT.search(before) and PLURAL.match(after):
            return before + after.lstrip()
        if before.endswith(" of ") and PLURAL.match(after):
            return before + after.lstrip()
    if LEADS_A_THING.search(before) and not last["owns"]:
        return ""
    before = re.sub(r"\bthe $", "", before, flags=re.IGNORECASE)
    if last["owns"]:
        return f"{before}the{after}"
    if source := re.search(rf"\b{SOURCE}$", before, re.IGNORECASE):
        return before[: source.start()].rstrip(" ,") + after
    if before.endswith(" as ") or not (before or NAMES_A_DOER.match(after)):
        return before + after.lstrip()
    if before.endswith(", ") and not after.strip(" ?.0123456789qQ"):
        return before.rstrip(", ") + after
    return f"{before}it{after}"
