"""PDFs and pictures: files whose pages have a look, and whose words have a place."""

import io
import math
import re
import threading
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image, ImageOps

from stillroom.core.documents import Page
from stillroom.core.errors import BadInput, NeedsPassword
from stillroom.documents.layout import BROKEN, Box, Piece, mended, page_of, reading_order
from stillroom.documents.ocr import read_picture

SCAN_PIXELS = 2000
FEW_WORDS = 25
"""A page with fewer words of its own than this, and a large picture, is a scan."""
WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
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
        for number in range(len(self)):
            report(number / len(self))
            words, scanned = self.words(number)
            pages.append(page_of(reading_order(words), scanned))
        return mended(pages)

    def boxes(self, number: int, quote: str) -> list[Box]:
        """Where the quote stands on a page."""
        words = [word for row in reading_order(self.words(number)[0]) for run in row for word in run.words]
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
    if len(text) != (count := layer.count_chars()):
        text = "".join(chr(min(pdfium.FPDFText_GetUnicode(handle, n), 0x10FFFF)) for n in range(count))

    def box_at(place: int) -> Box:
        pdfium.FPDFText_GetLooseCharBox(handle, place, found)
        return found.left, -found.top, found.right, -found.bottom

    def turns_at(place: int) -> int:
        return -round(pdfium.FPDFText_GetCharAngle(handle, place) / math.pi * 2) % 4

    # A joined lam and alef is one glyph, whose two letters come out in the wrong order.
    text = ALEF_LAM.sub(lambda pair: pair[0][:: -1 if box_at(pair.start()) == box_at(pair.end() - 1) else 1], text)
    spans = [word.span() for word in reversed(list(WORD.finditer(text)))]
    turns = Counter(turns_at(start) for start, _ in spans[::9]).most_common(1)[0][0] if spans else 0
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
        word = Piece(HYPHEN.sub(BROKEN, text[start:end]), *_turned(box, turns), shown=shown)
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


def _turned(box: Box, quarters: int) -> Box:
    """Clockwise."""
    for _ in range(quarters):
        box = (-box[3], box[0], -box[1], box[2])
    return box


def open_sheets(path: Path, password: str | None = None) -> Sheets:
    return Pdf(path, password) if path.suffix.lower() == ".pdf" else Pictures(path)
