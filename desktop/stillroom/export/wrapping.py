"""Where the lines of a text end. Office's own fonts are narrower than the one measured here, so they fit too."""

import re
import unicodedata
from collections.abc import Iterator

from stillroom.export.shaping import width_of

UNSPACED = "\u3041-\u9fff"
"""Chinese and Japanese may be broken between any two characters, but not before a stop or a closing bracket."""
WORD = re.compile(rf"[{UNSPACED}][、。，！？）」』]* *|[^ {UNSPACED}]+ *| +")
VIRAMA = 9
"""The class of a mark that joins two consonants."""
THAI_LEADING_VOWELS = "เแโใไ"
THAI_TRAILING_VOWELS = "ะาำ"


def wrapped(text: str, room: float, is_bold: bool = False) -> list[str]:
    """The lines, which give `text` again when they are joined. `room` is a multiple of the text's size."""
    room += 0.01
    if "\n" not in text and width_of(text, is_bold) <= room:
        return [text]
    lines = []
    for paragraph in text.splitlines(keepends=True):
        line = ""
        used = 0.0
        for word in _pieces(paragraph, room, is_bold):
            if line and word.strip() and used + width_of(word.rstrip(), is_bold) > room:
                lines.append(line)
                line = ""
                used = 0
            line += word
            used += width_of(word, is_bold)
        lines.append(line)
    return lines


def _pieces(paragraph: str, room: float, is_bold: bool) -> Iterator[str]:
    """Its words, or the letters of a word that is longer than a line."""
    for word in WORD.findall(paragraph):
        if width_of(word.rstrip(), is_bold) <= room:
            yield word
            continue
        piece = word[0]
        for letter in word[1:]:
            if not _are_joined(piece[-1], letter):
                yield piece
                piece = ""
            piece += letter
        yield piece


def _are_joined(first: str, second: str) -> bool:
    leans_back = unicodedata.category(second).startswith("M") or second in THAI_TRAILING_VOWELS
    return leans_back or first in THAI_LEADING_VOWELS or unicodedata.combining(first) == VIRAMA
