"""The typed words of a PDF's page, with their places."""

import ctypes
import math
import re
from collections import Counter
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import pypdfium2.raw as pdfium

from stillroom.documents.layout import BROKEN, Box, Piece
from stillroom.documents.pages import with_raised

BOLD = re.compile(r"(?i)bold|black|heavy|demi|-medi(?!um)|(?:cm|sf)bx")
WORD = re.compile(r"\.{4,}|(?:[^\s\x02\ufffe.]+|\.(?!\.{3}))+[\x02\ufffe]?")
"""Dots that lead to a figure are a word of their own."""
HYPHEN = re.compile("[\x02\ufffe]")
ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")
BELOW_THE_PAGE = 100_000
"""Where text that runs up a margin is put, so that it is read after the rest."""


class Frame:
    """Turns a page's boxes so that its text is upright, or into shares of the page as it is displayed."""

    def __init__(self, page: Any, turns: int) -> None:
        self.turns = turns
        self._page_turns = page.get_rotation() // 90
        self._whole = _turned(box_of(*page.get_bbox()), self._page_turns)

    def upright(self, box: Box) -> Box:
        return _turned(box, self.turns)

    def shown(self, box: Box) -> Box:
        left, top, right, bottom = self._whole
        a, b, c, d = _turned(box, self._page_turns)
        width = right - left
        height = bottom - top
        return (a - left) / width, (b - top) / height, (c - left) / width, (d - top) / height


def box_of(left: float, bottom: float, right: float, top: float) -> Box:
    """A PDF counts upwards, and a box downwards."""
    return left, -top, right, -bottom


def typed_words(page: Any) -> tuple[list[Piece], Frame]:
    layer = page.get_textpage()
    handle = layer.raw
    text = layer.get_text_range()
    found = pdfium.FS_RECTF()
    font = ctypes.create_string_buffer(200)
    if len(text) != (count := layer.count_chars()):
        text = "".join(chr(min(pdfium.FPDFText_GetUnicode(handle, n), 0x10FFFF)) for n in range(count))

    def box_at(place: int) -> Box:
        pdfium.FPDFText_GetLooseCharBox(handle, place, found)
        return found.left, -found.top, found.right, -found.bottom

    def turns_at(place: int) -> int:
        return -round(pdfium.FPDFText_GetCharAngle(handle, place) / math.pi * 2) % 4

    def font_at(place: int) -> str:
        pdfium.FPDFText_GetFontInfo(handle, place, font, len(font), None)
        return font.value.decode("latin-1")

    def spelt(start: int, end: int) -> tuple[str, float, float]:
        """Spell a word whose letters differ in size, where the small ones may be raised. Its top and bottom are those
        of the large ones."""
        boxes = [_turned(box_at(place), turns) for place in range(start, end)]
        _, top, _, bottom = max(boxes, key=lambda box: box[3] - box[1])
        are_raised = [box[3] < bottom - 0.22 * (bottom - top) for box in boxes]
        word = ""
        for is_raised, group in groupby(zip(are_raised, text[start:end], strict=True), itemgetter(0)):
            letters = "".join(letter for _, letter in group)
            word = with_raised(word, letters) if is_raised else word + letters
        return word, top, bottom

    # A joined lam and alef is one glyph, whose two letters come out in the wrong order.
    text = ALEF_LAM.sub(lambda pair: pair[0][:: -1 if box_at(pair.start()) == box_at(pair.end() - 1) else 1], text)
    spans = [word.span() for word in reversed(list(WORD.finditer(text)))]
    turns = Counter(turns_at(start) for start, _ in spans[::9]).most_common(1)[0][0] if spans else 0
    upright = 0 if turns % 2 else 1  # The side of a box that is the same all along a line.
    frame = Frame(page, turns)
    words = []
    while spans:
        start, end = spans.pop()
        first = box_at(start)
        last = box_at(end - 1)
        box = (min(first[0], last[0]), min(first[1], last[1]), max(first[2], last[2]), max(first[3], last[3]))
        shown = frame.shown(box)
        is_level = abs(first[upright] - last[upright]) < 0.5
        if text[end - 1] in ".,;" and end - start > 2 and text[end - 2].isdigit():
            is_level &= abs(box_at(end - 2)[upright] - last[upright]) < 0.5
        name = font_at(start)
        word = Piece(text[start:end], *_turned(box, turns), shown=shown, is_bold=_is_bold(name), font=name)
        if not is_level and turns_at(start) == turns:
            word.text, word.top, word.bottom = spelt(start, end)
        word.text = HYPHEN.sub(BROKEN, word.text)
        if end - start > 1 and word.width > 1.3 * word.height * (end - start):
            # Cells of one character each can come with no space between them.
            spans += [(place, place + 1) for place in reversed(range(start, end))]
            continue
        if 1.7 * word.height > word.width and (own := turns_at(start)) != turns:
            a, b, c, d = _turned(box, own)
            word = Piece(word.text, a, b + BELOW_THE_PAGE, c, d + BELOW_THE_PAGE, shown=shown)
        words.append(word)
    layer.close()
    return words, frame


@lru_cache(maxsize=256)
def _is_bold(font: str) -> bool:
    return bool(BOLD.search(font))


def _turned(box: Box, quarters: int) -> Box:
    """Clockwise."""
    for _ in range(quarters):
        box = (-box[3], box[0], -box[1], box[2])
    return box
