"""What kind a document is, by its title or by what it calls itself, so that "each contract" leaves out a handbook."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import PurePath
from typing import Any

from stillroom.core.paths import bundled

ANY = "any"
WORD = re.compile(r"10-[kq]|e-mail|[^\W\d_]+")
ITSELF = re.compile(r"\bthis (?:annual )?(\w+)")


@cache
def _words() -> dict[str, Any]:
    return tomllib.loads(bundled("resources", "words", "document_kinds.toml").read_text("utf-8"))


def plural_of(noun: str) -> str:
    return noun if noun.endswith("s") else re.sub("y$", "ie", noun) + "s"


def _with_plurals(kinds: dict[str, list[str]]) -> dict[str, str]:
    names = {name: kind for kind, names in kinds.items() for name in names}
    return names | {plural_of(name): kind for name, kind in names.items()}


@cache
def nouns() -> dict[str, str]:
    """The kind that each noun of a question stands for."""
    words = _words()
    return _with_plurals(words["kinds"] | {ANY: words[ANY]}) | _with_plurals(words["subjects"])


@cache
def _in_titles() -> dict[str, str]:
    return _with_plurals(_words()["kinds"] | _words()["other_kinds"])


def is_a_subject(noun: str) -> bool:
    """As a company is of its report."""
    return noun in _with_plurals(_words()["subjects"])


def is_a_party(word: str) -> bool:
    return bool({word, word.removesuffix("s")} & set(_words()["parties"]))


def kinds_of(name: str, title: str, opening: Iterable[str]) -> set[str]:
    """`opening` is its first passages. With no sign either way, it has no kind."""
    known = _in_titles()
    words = WORD.findall(f"{title} {PurePath(name).suffix}".casefold())
    if titled := {known[word] for word in words if word in known}:
        return titled
    said = Counter(known[word] for text in opening for word in ITSELF.findall(text.casefold()) if word in known)
    return {kind for kind, _ in said.most_common(1)}
