"""Other names for a column's values: "women" for F, "Texas" for TX."""

from functools import cache

from stillroom.core.words import plain, words_file
from stillroom.queries.inferring.headings import Heading
from stillroom.queries.inferring.vocabulary import flag_words, listed, synonyms

LONGEST_CODE = 3
LEAST_SHARE = 0.6
"""Of a column's values, so many have to be among the codes that its heading points to."""
ENOUGH_WITHOUT_A_HEADING = 8
"""So many different values, all of them codes of one list, are not so by chance."""


def value_words(heading: Heading, values: list[str]) -> dict[str, list[str]]:
    spelled = {plain(value) for value in values}
    names = _names_of_codes(heading, spelled)
    contest = outcomes(values)
    found = {}
    for value in values:
        if named := names.get(plain(value)):
            words = [*named, *synonyms("values", named[0])]
        else:
            words = [] if _may_mean_anything(value, heading, spelled) else synonyms("values", value)
        if contest and len(values) > len(contest):
            words = [*words, "closed" if value in contest else "open"]
        if words := [word for word in dict.fromkeys(words) if len(word) > 1 and plain(word) not in spelled]:
            found[value] = words
    return found


def outcomes(values: list[str]) -> tuple[str, str] | None:
    """The values for won and for lost, if these are the stages of a contest."""
    for value in values:
        said = flag_words(value)
        others = [other for other in values if said and plain(other) in said.against]
        if len(others) == 1:
            return value, others[0]
    return None


def _may_mean_anything(value: str, heading: Heading, spelled: set[str]) -> bool:
    """A letter or two means something else in each column: M is also a size, and IT a country."""
    if len(value) == 1:
        return not (heading.has("sex", "gender") or spelled == {"m", "f"})
    if len(value) == 2 and value.lower() not in ("us", "uk", "ev"):
        return not heading.has("department", "team", "employment", "function")
    return False


def _names_of_codes(heading: Heading, spelled: set[str]) -> dict[str, list[str]]:
    """The list of codes.toml that the values are from, if there is just one."""
    if not any(len(value) <= LONGEST_CODE for value in spelled):
        return {}
    shares = []
    for headings, names in _code_lists():
        share = len(spelled & names.keys()) / len(spelled)
        is_plain_to_see = share == 1 and len(spelled) >= ENOUGH_WITHOUT_A_HEADING
        if is_plain_to_see or (share >= LEAST_SHARE and heading.has(*headings)):
            shares.append((heading.has(*headings), share, names))
    best = [each[2] for each in shares if each[:2] == max(other[:2] for other in shares)]
    return best[0] if len(best) == 1 else {}


@cache
def _code_lists() -> list[tuple[list[str], dict[str, list[str]]]]:
    lists = []
    for each in words_file("codes").values():
        entries = [entry.partition(":") for entry in each["names"].split(";")]
        names = {code: listed(said) for codes, _, said in entries for code in codes.split()}
        lists.append((listed(each["headings"]), names))
    return lists
