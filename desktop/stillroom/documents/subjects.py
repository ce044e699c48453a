"""Which documents a question is about: those whose company, title or file name it names."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath

from stillroom.core.english import FILLERS, MONTH_NUMBERS, YEAR, stem, stems_of
from stillroom.documents.index import Index

WORD = re.compile(r"(?P<word>[^\W_]+(?:-[A-Z]\w*)*)(?P<owns>['’]s\b)?")
KINDS = frozenset(["document", "report", "paper", "pdf", "article", "survey", "handbook", "manual", "guide", "filing"])
"""What a document is called. These words name none alone."""
MOST_NAMED = 0.6
"""A word of a title names its documents if they hold this share of the passages that use it."""
CAPITALISED = 0.8
"""A word is a name if it has a capital in this share of its uses."""
USES_READ = 300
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
        named = _named_by(word["word"], following, index)
        if named := {name for name in named if among is None or name in among}:
            names[place] = named
    # Someone who writes one name with a capital writes them all so.
    names = {place: named for place, named in names.items() if words[place]["word"][0].isupper()} or names
    if not names:
        return Subject([], question)
    documents = set.union(*names.values())
    # In "Acme's stores in Ohio", the document that speaks of both is meant, and not the one on Ohio.
    speaking = [named | {p.document for p in index.holding(words[place]["word"])} for place, named in names.items()]
    documents = set.intersection(*names.values()) or documents.intersection(*speaking)
    if not documents:
        return Subject(sorted(set.union(*names.values())), question)
    own = [place for place, named in names.items() if documents <= named]
    return Subject(sorted(documents), _without(question, words, own, documents, index))


def _named_by(word: str, following: str, index: Index) -> set[str]:
    plain = word.casefold()
    if len(plain) < 3 or not plain.isalpha() or plain in FILLERS or plain in MONTH_NUMBERS or plain in KINDS:
        return set()
    titled = index.titled.get(stem(plain), set())
    if not titled or following.casefold() in KINDS:
        return titled
    passages = index.holding(word)
    # Any word has a capital where it opens a sentence.
    inside = re.compile(rf"(?<=[\w,] ){word}\b", re.IGNORECASE)
    uses = [use for passage in passages[:USES_READ] for use in inside.findall(passage.text)]
    filed = {name for name in titled if plain in PurePath(name).stem.casefold()}
    if sum(use[0].isupper() for use in uses) < CAPITALISED * len(uses) or not (uses or filed or word[0].isupper()):
        return set()
    is_theirs = sum(passage.document in titled for passage in passages) >= MOST_NAMED * len(passages)
    return titled if is_theirs else filed


def _without(question: str, words: list[re.Match[str]], own: list[int], documents: set[str], index: Index) -> str:
    """Take out each name, with the words of the title that stand beside it."""

    titles = " ".join(word for name in documents for word in re.findall(r"[^\W_]+", index.titles[name].casefold()))

    def are_one_name(place: int) -> bool:
        """Whether the word at this place and the next belong together."""
        left, right = words[place], words[place + 1]
        if question[left.end() : right.start()] != " ":
            return False
        if right["word"].casefold() in KINDS or (place in own and place + 1 in own):
            return True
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
        before = re.sub(r"\bthe $", "", rest[: words[first].start()], flags=re.IGNORECASE)
        after = rest[words[last].end() :]
        if words[last]["owns"]:
            rest = f"{before}the{after}"
        elif source := re.search(rf"\b{SOURCE}$", before, re.IGNORECASE):
            rest = before[: source.start()].rstrip(" ,") + after
        elif not before or re.search(r"\b(?:an?|which|what|as|many) $", before, re.IGNORECASE):
            rest = before + after.lstrip()
        else:
            rest = f"{before}it{after}"
    return rest.lstrip(" ,:") if stems_of(YEAR.sub("", rest)) else question
