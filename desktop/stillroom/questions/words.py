"""A question's words, and what words mean."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from tokenizers.models import WordPiece

from stillroom.core.paths import bundled

TOKEN = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?(?:[ T]\d\d?:\d\d(?::\d\d)?)?|\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"
    r"|[^\W\d_]+?(?:(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?=n['’]t\b)|(?![^\W\d_]))|[<>!=]=|[^\s_]"
)


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start: int
    end: int

    @property
    def lower(self) -> str:
        return self.text.lower()


def words_in(text: str) -> list[Word]:
    """`unitPrice` is two words, and so is `didn't`: `did` and `not`."""
    spans = re.finditer(rf"n['’]t\b|{TOKEN.pattern}", text)
    return [Word("not" if found[0] in ("n't", "n’t") else found[0], *found.span()) for found in spans]


@lru_cache(50_000)
def name_words(name: str) -> list[str]:
    return [word.lower for word in words_in(name) if word.text[0].isalnum()]


def key_of(text: str) -> str:
    """What is left of a value without letter case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold() if text.isascii() else unicodedata.normalize("NFKD", text.casefold()))


@cache
def _table() -> tuple[WordPiece, np.ndarray]:
    with np.load(bundled("models", "questions", "words.npz")) as stored:
        pieces = stored["pieces"].tobytes().decode().split("\n")
        return WordPiece(dict(zip(pieces, range(len(pieces)), strict=True)), unk_token="[UNK]"), stored["vectors"]


@lru_cache(50_000)
def vector(*words: str) -> np.ndarray:
    """Of length 1, so a product is a cosine. All numbers mean the same here."""
    pieces, table = _table()
    total = np.zeros(table.shape[1], np.float32)
    for word in words:
        total += table[[token.id for token in pieces.tokenize("7" if word[:1].isdigit() else word)]].mean(axis=0)
    return total / (np.linalg.norm(total) or 1)


def is_english(word: str) -> bool:
    """Whether it is among the common words that the vectors know whole, or is the plural of one."""
    return any(_table()[0].token_to_id(form) is not None for form in (word, word.removesuffix("s")))
