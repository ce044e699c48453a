"""A question as words and numbers, and the keys by which names and values are looked up."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from stillroom.core.english import stem
from stillroom.queries.inferring.vocabulary import singular

LETTERS = r"[^\W\d_]"
TOKEN = re.compile(
    r"\d{4}-\d\d?-\d\d?(?:[ T]\d\d?:\d\d(?::\d\d)?)?|\d\d?:\d\d"
    r"|\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<!\w)\.\d+"
    rf"|n['’]t\b|{LETTERS}+?(?:(?<=[a-z])(?=[A-Z][a-z]|[A-Z]{{2}})|(?<=[A-Z])(?=[A-Z][a-z]{{2}})|(?=n['’]t\b)|(?!{LETTERS}))"
    r"|[<>!=]=|<>|[^\s_]"
)
WHOLE_WORDS = re.compile(r"\b(?:YoY|MoM|QoQ|WoW)\b")
WITHOUT_APOSTROPHE = re.compile(r"\b(do|does|did|is|are|was|were|has|have|had|could|would|should)(nt)\b", re.IGNORECASE)
RUN_TOGETHER = {
    "whats": "what",
    "whos": "who",
    "hows": "how",
    "thats": "that",
    "theres": "there",
    "im": "i",
    "ive": "i",
}
IRREGULAR = {
    "timers": "time",
    "won": "win",
    "lost": "lose",
    "paid": "pay",
    "payout": "pay",
    "sold": "sell",
    "spent": "spend",
    "receipt": "receive",
}
DERIVED = re.compile(r"(?<=[a-z]{5})(?:ees?|ions?)$|(?<=[a-z]{5}e)ly$|(?<=[a-z]{4})(?:ment|al)s?$")
REMEMBERED = 20_000
QUOTES = "\"'“”‘’`"


@dataclass(frozen=True, slots=True)
class Token:
    word: str
    """In lower case."""
    text: str
    start: int
    end: int

    @property
    def is_a_word(self) -> bool:
        return self.word[0].isalpha()

    @property
    def is_a_mark(self) -> bool:
        return not any(letter.isalnum() for letter in self.word)


def tokens_of(text: str) -> list[Token]:
    """`unitPrice` is two words, and `didn't` is `did` and `not`. A hyphen between letters is a space."""
    plain = WHOLE_WORDS.sub(lambda found: found[0].lower(), text).replace("–", "-").replace("—", "-")
    negations = {found.start(2) for found in WITHOUT_APOSTROPHE.finditer(plain)}
    tokens = []
    for found in TOKEN.finditer(plain):
        start, end = found.span()
        word = found[0].lower()
        if word in QUOTES or (word == "-" and plain[start - 1 : start].isalnum() and plain[end : end + 1].isalpha()):
            continue
        if word == "nt" and start in negations:
            tokens.append(Token("not", text[start:end], start, end))
        elif end - 2 in negations:
            tokens += [Token(word[:-2], text[start : end - 2], start, end - 2), Token("not", "nt", end - 2, end)]
        else:
            word = "not" if word in ("n't", "n’t") else RUN_TOGETHER.get(word, word)
            tokens.append(Token(word, text[start:end], start, end))
    return tokens


def words_in(name: str) -> list[str]:
    return [token.word for token in tokens_of(name) if not token.is_a_mark or token.word in ("%", "#")]


def bare(text: str) -> str:
    """Without letter case, accents, spaces and punctuation."""
    folded = text.casefold().replace("&", "and")
    return re.sub(r"[\W_]", "", folded if folded.isascii() else unicodedata.normalize("NFKD", folded))


@lru_cache(REMEMBERED)
def root_of(word: str) -> str:
    """`shipped`, `shipment` and `ship` give the same, and so do `won` and `win`, and both spellings of `colour`."""
    plain = bare(word) or word
    plain = DERIVED.sub("", IRREGULAR.get(plain, plain))
    root = stem(plain).replace("our", "or").replace("iz", "is")
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] and root[-1].isalpha() else root


def key_of(words: list[str]) -> str:
    return "".join(map(root_of, words))


def form_of(words: list[str]) -> str:
    """The same for a singular and its plural, and for nothing else."""
    return (
        "".join(bare(singular(re.sub("(?<=.)people$", "person", word))) or word for word in words)
        .replace("our", "or")
        .replace("iz", "is")
        .replace("llm", "lm")
    )
