"""What searching documents and reading questions both need to know of English."""

import re
from functools import lru_cache

FILLERS = frozenset(
    """a about all also am an and any are as at be been being but by can could did do does for from give had has have he
    her his how i if in into is it its list many me much my of on or our please she should show so tell than that the
    their them then there these they this those to us was we were what when where which who whom whose why will with
    would you your s""".split()  # noqa: SIM905
)
ENDINGS = (
    ("ies", "y"),
    ("ied", "y"),
    ("sses", "ss"),
    ("ss", "ss"),
    ("us", "us"),
    ("ing", ""),
    ("ed", ""),
    ("es", ""),
    ("s", ""),
    ("e", ""),
)


@lru_cache(50_000)
def stem(word: str) -> str:
    """`cities` and `city`, or `priced` and `prices`, give the same."""
    for ending, instead in ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) + len(instead) >= (2 if ending == "s" else 3):
            return word[: -len(ending)] + instead
    return word


def telling_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+|\d+", text.casefold()) if word not in FILLERS]


def stems_of(text: str) -> set[str]:
    return set(map(stem, telling_words(text)))


_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: value for value, word in enumerate(f"{_SMALL} eighteen nineteen".split(), 2)}
NUMBER_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
ORDINALS = {word: value for value, word in enumerate(["first", "second", "third", "fourth", "fifth", "sixth"], 1)}
SCALES = {"hundred": 1e2, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
# Spelled out, because the calendar module follows the computer's locale.
_MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, 9)}
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?![\d,])")
