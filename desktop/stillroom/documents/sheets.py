"""PDFs and pictures: files whose pages have a look, and whose words have a place."""

import ctypes
import io
import math
import re
import threading
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image, ImageOps

from stillroom.core.documents import Page
from stillroom.core.errors import BadInput, NeedsPassword
from stillroom.documents.blocks import mended, page_of, usual_height, words_in
from stillroom.documents.layout import BROKEN, Box, Piece, in_columns, rows_across
from stillroom.documents.margins import Margins
from stillroom.documents.ocr import read_picture
from stillroom.documents.pages import with_raised
from stillroom.documents.tabular import with_headers_carried

SCAN_PIXELS = 2000
PAGES_AT_ONCE = 50
"""So many pages are compared to find running headers and the size of the body text."""
BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi(?!um)|(?:cm|sf)bx")
FEW_WORDS = 25
"""A page with fewer words of its own than this, and a large picture, is a scan."""
WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
DIGIT = re.compile(r"\d")
HYPHEN = re.compile("[\x02\ufffe]")
ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")
BELOW_THE_PAGE = 100_000
"""Where text that runs up a margin is put, so that it is read after the rest."""
_pdfium = threading.RLock()  # It must never run on two threads at once.


class Sheets:
    def __len__(self) -> int:
        raise NotImplementedError

    def picture(self, number: int, pixels: int) -> Image.Image:
        raise NotImplementedError

    def words(self, number: int) -> tuple[list[Piece], bool]:
        """A page's words, and whether OCR read them."""
        return read_picture(self.picture(number, SCAN_PIXELS)), True

    def pages(self, report: Callable[[float], None]) -> list[Page]:
        pages = []
        margins = Margins()
        for first in range(0, len(self), PAGES_AT_ONCE):
            sheets = {}
            scanned = {}
            for number in range(first, min(first + PAGES_AT_ONCE, len(self))):
                report(number / len(self))
                words, scanned[number] = self.words(number)
                sheets[number] = rows_across(words)
            bodies = {number: in_columns(body) for number, body in margins.bodies(sheets).items()}
            usual = usual_height(row for number, rows in bodies.items() if not scanned[number] for row in rows)
            pages += [page_of(rows, usual, scanned[number]) for number, rows in bodies.items()]
        return with_headers_carried(mended(pages))

    def boxes(self, number: int, quote: str) -> list[Box]:
        """Where the quote stands on a page."""
        words = words_in(in_columns(rows_across(self.words(number)[0])))
        letters = [(letter, word) for word in words for letter in _letters(word.text)]
        start = "".join(letter for letter, _ in letters).find(_letters(quote))
        found = letters[start : start + len(_letters(quote))] if start >= 0 else []
        return list(dict.fromkeys(word.shown for _, word in found))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


class Pictures(Sheets):
    def __init__(self, path: Path) -> None:
        self._image = Image.open(io.BytesIO(path.read_bytes()))

    def __len__(self) -> int:
        return getattr(self._image, "n_frames", 1) if self._image.format == "TIFF" else 1

    def picture(self, number: int, pixels: int) -> Image.Image:
        self._image.seek(number)
        upright = ImageOps.exif_transpose(self._image).convert("RGBA")
        upright.thumbnail((pixels, pixels))
        return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")


class Pdf(Sheets):
    def __init__(self, path: Path, password: str | None = None) -> None:
        try:
            with _pdfium:
                self._file = pypdfium2.PdfDocument(path.read_bytes(), password)
                self._count = len(self._file)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pdfium.FPDF_ERR_PASSWORD:
                raise NeedsPassword(path, bool(password)) from error
            raise BadInput(f"{path.name} is damaged, or is not a PDF.") from error

    def __len__(self) -> int:
        return self._count

    def __del__(self) -> None:
        with _pdfium:
            if hasattr(self, "_file"):
                self._file.close()

    def save_unlocked(self, path: Path) -> None:
        with _pdfium:
            self._file.save(path, flags=pdfium.FPDF_REMOVE_SECURITY)

    def picture(self, number: int, pixels: int) -> Image.Image:
        with _pdfium:
            page = self._file[number]
            bitmap = page.render(pixels / max(page.get_size()))
            picture = bitmap.to_pil().copy()
            bitmap.close()
            page.close()
        return picture

    def words(self, number: int) -> tuple[list[Piece], bool]:
        with _pdfium:
            page = self._file[number]
            try:
                words = _words(page)
                is_scan = len(words) < FEW_WORDS and _is_drawn(page, bool(words))
            finally:
                page.close()
        read = super().words(number)[0] if is_scan else []
        return (
            (read, True)
            if sum(len(w.text) for w in read) > 1.2 * sum(len(w.text) + 1 for w in words)
            else (words, False)
        )


def _is_drawn(page: Any, has_words: bool) -> bool:
    """Say whether a page's content is in a picture, or, where it has no text at all, in any drawing."""
    areas = [
        (right - left) * (top - bottom)
        for part in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE] if has_words else None)
        for left, bottom, right, top in [part.get_bounds()]
    ]
    return sum(areas) > (0.3 if has_words else 0.005) * math.prod(page.get_size())


def _words(page: Any) -> list[Piece]:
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

    def is_bold_at(place: int) -> bool:
        pdfium.FPDFText_GetFontInfo(handle, place, font, len(font), None)
        return _is_bold(font.value)

    def spelt(start: int, end: int) -> str:
        """Spell a word whose letters differ in size, where the small ones may be raised."""
        boxes = [_turned(box_at(place), turns) for place in range(start, end)]
        _, top, _, bottom = max(boxes, key=lambda box: box[3] - box[1])
        are_raised = [box[3] < bottom - 0.22 * (bottom - top) for box in boxes]
        word = ""
        for is_raised, group in groupby(zip(are_raised, text[start:end], strict=True), itemgetter(0)):
            letters = "".join(letter for _, letter in group)
            word = with_raised(word, letters) if is_raised else word + letters
        return word

    # A joined lam and alef is one glyph, whose two letters come out in the wrong order.
    text = ALEF_LAM.sub(lambda pair: pair[0][:: -1 if box_at(pair.start()) == box_at(pair.end() - 1) else 1], text)
    spans = [word.span() for word in reversed(list(WORD.finditer(text)))]
    turns = Counter(turns_at(start) for start, _ in spans[::9]).most_common(1)[0][0] if spans else 0
    upright = 0 if turns % 2 else 1  # The side of a box that is the same all along a line.
    frame = page.get_bbox()
    page_turns = page.get_rotation() // 90
    words = []
    left, top, right, bottom = _turned((frame[0], -frame[3], frame[2], -frame[1]), page_turns)
    while spans:
        start, end = spans.pop()
        first = box_at(start)
        last = box_at(end - 1)
        box = (min(first[0], last[0]), min(first[1], last[1]), max(first[2], last[2]), max(first[3], last[3]))
        a, b, c, d = _turned(box, page_turns)
        shown = (
            (a - left) / (right - left),
            (b - top) / (bottom - top),
            (c - left) / (right - left),
            (d - top) / (bottom - top),
        )
        is_level = abs(first[upright] - last[upright]) < 0.5 and text[end - 1] not in ".,;"
        letters = text[start:end] if is_level or not DIGIT.search(text, start, end) else spelt(start, end)
        word = Piece(HYPHEN.sub(BROKEN, letters), *_turned(box, turns), shown=shown, is_bold=is_bold_at(start))
        if end - start > 1 and word.right - word.left > 1.3 * word.height * (end - start):
            # Cells of one character each can come with no space between them.
            spans += [(place, place + 1) for place in reversed(range(start, end))]
            continue
        if 1.7 * word.height > word.right - word.left and (own := turns_at(start)) != turns:
            a, b, c, d = _turned(box, own)
            word = Piece(word.text, a, b + BELOW_THE_PAGE, c, d + BELOW_THE_PAGE, shown=shown)
        words.append(word)
    layer.close()
    return words


@lru_cache(maxsize=256)
def _is_bold(font: bytes) -> bool:
    return bool(BOLD.search(font))


def _turned(box: Box, quarters: int) -> Box:
    """Clockwise."""
    for _ in range(quarters):
        box = (-box[3], box[0], -box[1], box[2])
    return box


def open_sheets(path: Path, password: str | None = None) -> Sheets:
    return Pdf(path, password) if path.suffix.lower() == ".pdf" else Pictures(path)
