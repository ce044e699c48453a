"""The business English in resources/words, read once."""

from dataclasses import dataclass
from functools import cache, lru_cache

from stillroom.core.words import plain, words_file


@dataclass(frozen=True)
class FlagWords:
    yes: list[str]
    no: list[str]
    rate: list[str]
    opposite: list[str]
    against: tuple[str, ...] = ()
    """The other outcome of a contest. Its rate leaves out the rows that have neither yet."""


@cache
def kind(*names: str) -> frozenset[str]:
    """The words in these lists of headings.toml."""
    return frozenset(word for name in names for word in words_file("headings")["kinds"][name].split())


def listed(line: str) -> list[str]:
    return [part.strip() for part in line.split(",") if part.strip()]


@lru_cache(50_000)
def singular(word: str) -> str:
    if word in ("movies", "cookies", "calories", "warehouses", "houses", "leases", "releases", "licenses"):
        return word[:-1]
    if word.endswith("ies") and len(word) > 4 and word not in ("series", "species"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "tuses", "nuses", "puses")):
        return word[:-2]
    keeps_its_s = word.endswith(("ss", "us", "is", "ies", "ics")) or word in kind("money_amount", "rate", "level")
    return word[:-1] if word.endswith("s") and len(word) > 3 and not keeps_its_s else word


def _key(phrase: str) -> str:
    return "".join(map(singular, plain(phrase).split()))


@cache
def _synonyms(group: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for line in words_file("synonyms")[group]:
        same, _, pointing = line.partition(">")
        names = listed(same)
        others = names + listed(pointing)
        for name in names:
            found.setdefault(_key(name), others)
    return found


def synonyms(group: str, phrase: str) -> list[str]:
    """Other names for a phrase, from the "headings", "nouns" or "values" of synonyms.toml."""
    return [name for name in _synonyms(group).get(_key(phrase), []) if name != phrase.casefold()]


@cache
def _flags() -> dict[str, FlagWords]:
    found = {}
    for flag in words_file("flags")["flags"]:
        yes, no, rate, opposite = (listed(flag.get(part, "")) for part in ("yes", "no", "rate", "opposite"))
        for name in listed(flag["names"]):
            found[_key(name)] = FlagWords(yes, no, rate, opposite, tuple(listed(flag.get("against", ""))))
    return found


def flag_words(phrase: str) -> FlagWords | None:
    return _flags().get(_key(phrase))
