"""PDFs and pictures: files whose pages have a look, and whose words have a place."""

import io
import threading
import unicodedata
from collections.abc import Callable
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image, ImageOps

from stillroom.core.documents import Page
from stillroom.core.errors import BadInput, NeedsPassword
from stillroom.documents.blocks import body_of, mended, page_of, words_in
from stillroom.documents.drawings import Drawings, is_drawn_on, with_fields
from stillroom.documents.grids.ruled import with_ruled_tables
from stillroom.documents.layout import Box, Piece, in_order, rows_across
from stillroom.documents.margins import Margins
from stillroom.documents.ocr import read_picture, scale_of, words_of
from stillroom.documents.reading_order import in_columns
from stillroom.documents.tabular import with_headers_carried
from stillroom.documents.text_layer import typed_words

SCAN_PIXELS = 2000
PAGES_AT_ONCE = 50
"""So many pages are compared to find running headers and the size of the body text."""
FEW_WORDS = 25
"""Large pictures with fewer typed words than this on them may be a scan."""
MANY_WORDS = 150
LEAST_SCAN_PIXELS = 1000
"""Among typed text, a picture with no side so long is an illustration, such as that of a window in a manual."""
LARGE = 0.2
"""As a share of the page."""
_pdfium = threading.RLock()  # It must never run on two threads at once.


class Sheets:
    def __len__(self) -> int:
        raise NotImplementedError

    def picture(self, number: int, pixels: int) -> Image.Image:
        raise NotImplementedError

    def words(self, number: int) -> tuple[list[Piece], bool]:
        """A page's words, and whether OCR read them."""
        return in_order(words_of(read_picture(self.picture(number, SCAN_PIXELS)))), True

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
            bodies = {number: in_columns(rows) for number, rows in margins.bodies(sheets).items()}
            body = body_of(row for number, rows in bodies.items() if not scanned[number] for row in rows)
            pages += [page_of(rows, body, scanned[number]) for number, rows in bodies.items()]
        return with_headers_carried(mended(pages))

    def boxes(self, number: int, quote: str) -> list[Box]:
        """Where the quote stands on a page."""
        words = words_in(in_columns(rows_across(self.words(number)[0])))
        letters = [(letter, word) for word in words for letter in _letters(word.text)]
        start = "".join(letter for letter, _ in letters).find(_letters(quote))
        found = letters[start : start + len(_letters(quote))] if start >= 0 else []
        return list(dict.fromkeys(word.shown for _, word in found))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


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
                self._file.init_forms()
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
                words, frame = typed_words(page)
                drawings = Drawings(page, frame)
                words = with_fields(drawings.not_struck(words), page, frame)
                is_drawn = not words and is_drawn_on(page)
            finally:
                page.close()
        if is_drawn or self._holds_a_scan(number, words, drawings):
            picture = self.picture(number, SCAN_PIXELS)
            read = [line for line in read_picture(picture) if not any(_is_within(word, line.shown) for word in words)]
            if _adds_text(read, words):
                return in_order([*(_on(picture, word) for word in words), *words_of(read)]), True
        return with_ruled_tables(in_order(words), drawings.rules), False

    def _holds_a_scan(self, number: int, words: list[Piece], drawings: Drawings) -> bool:
        if len(words) >= FEW_WORDS and drawings.most_pixels < LEAST_SCAN_PIXELS:
            return False
        pictures = drawings.pictures
        areas = [(right - left) * (bottom - top) for left, top, right, bottom in pictures]
        covered = sum(areas) if len(words) < MANY_WORDS else max(areas, default=0)
        if covered < (LARGE if len(words) < FEW_WORDS else 1.5 * LARGE):
            return False
        if sum(any(_is_within(word, shown) for shown in pictures) for word in words) >= FEW_WORDS:
            return False
        lefts, tops, rights, bottoms = zip(*pictures, strict=True)
        return _is_paper(self.picture(number, 200), (min(lefts), min(tops), max(rights), max(bottoms)))


def _adds_text(read: list[Piece], typed: list[Piece]) -> bool:
    """A single line beside typed text is a logo or a stamp. Beside much of it, short labels are a chart's."""
    if len(typed) < MANY_WORDS:
        return len(read) > (1 if typed else 0)
    return sum(len(line.text.split()) > 4 for line in read) > 2


def _on(picture: Image.Image, word: Piece) -> Piece:
    """Place a typed word among those that OCR read."""
    left, top, right, bottom = word.shown
    width, height = (side * scale_of(picture) for side in picture.size)
    return Piece(word.text, left * width, top * height, right * width, bottom * height, shown=word.shown)


def _is_paper(picture: Image.Image, shown: Box) -> bool:
    """Say whether a part of a page is mostly light, as a scan is and a photograph seldom is."""
    left, top, right, bottom = (min(max(side, 0), 1) for side in shown)
    part = picture.crop((left * picture.width, top * picture.height, right * picture.width, bottom * picture.height))
    shades = part.convert("L").histogram()
    return sum(shades[160:]) > 0.7 * sum(shades)


def _is_within(word: Piece, shown: Box) -> bool:
    left, top, right, bottom = word.shown
    return shown[0] <= (left + right) / 2 <= shown[2] and shown[1] <= (top + bottom) / 2 <= shown[3]


def open_sheets(path: Path, password: str | None = None) -> Sheets:
    return Pdf(path, password) if path.suffix.lower() == ".pdf" else Pictures(path)
