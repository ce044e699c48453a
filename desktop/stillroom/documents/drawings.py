"""What a PDF's page holds besides typed words: rules, pictures, strokes through words, and a form's fields."""

import ctypes
import math
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium

from stillroom.documents.layout import Box, Piece
from stillroom.documents.text_layer import Frame, box_of

THICKEST_RULE = 3.2
FIELD_TEXT_HEIGHT = 12
TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
WRITTEN = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)


class Drawings:
    def __init__(self, page: Any, frame: Frame) -> None:
        self.rules = list[Box]()
        self.pictures = list[Box]()
        """Their places on the page as it is displayed."""
        self.most_pixels = 0
        """Along the longest side of any picture."""
        self._struck = [frame.upright(box) for box in _struck_by_comments(page)]
        handle = page.raw
        for number in range(pdfium.FPDFPage_CountObjects(handle)):
            part = pdfium.FPDFPage_GetObject(handle, number)
            kind = pdfium.FPDFPageObj_GetType(part)
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                self.rules += map(frame.upright, _rules_of(part))
            elif kind != pdfium.FPDF_PAGEOBJ_TEXT and (pixels := _pixels_of(part)):
                self.pictures.append(frame.shown(_bounds(part)))
                self.most_pixels = max(self.most_pixels, pixels)

    def not_struck(self, words: list[Piece]) -> list[Piece]:
        """Leave out the words under a stroke that runs through their middle, and starts and ends with them."""
        level = [rule for rule in self.rules if rule[3] - rule[1] < rule[2] - rule[0]]
        if not level and not self._struck:
            return words
        ordered = sorted(words, key=lambda word: word.top + word.bottom)
        middles = [(word.top + word.bottom) / 2 for word in ordered]
        struck = set[int]()
        for left, top, right, bottom in (*level, *self._struck):
            y = (top + bottom) / 2
            under = [
                word
                for word in ordered[bisect(middles, y - 4) : bisect(middles, y + 4)]
                if left < word.middle < right and word.top + 0.35 * word.height < y < word.top + 0.7 * word.height
            ]
            if not under:
                continue
            overhang = max(min(word.left for word in under) - left, right - max(word.right for word in under))
            if overhang < 0.6 * under[0].height:
                struck.update(map(id, under))
        for word, after in pairwise(words if struck else []):
            if id(word) in struck and word.is_beside(after) and 0 < after.left - word.right < after.height:
                after.left = word.left  # The gap that is left must not look like one between cells.
        return [word for word in words if id(word) not in struck]


def is_drawn_on(page: Any) -> bool:
    """Say whether a page with no text has anything on it but a rule."""
    bounds = (part.get_bounds() for part in page.get_objects())
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > 0.005 * math.prod(page.get_size()))


def _bounds(part: Any) -> Box:
    left, bottom, right, top = sides = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(part, *sides)
    return box_of(left.value, bottom.value, right.value, top.value)


def _rules_of(path: Any) -> list[Box]:
    """A thin shape is a rule, and an outlined rectangle is four."""
    left, top, right, bottom = box = _bounds(path)
    if min(right - left, bottom - top) < THICKEST_RULE:
        return [box] if max(right - left, bottom - top) > THICKEST_RULE else []
    is_outlined = ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, ctypes.c_int(), is_outlined)
    if not is_outlined.value or pdfium.FPDFPath_CountSegments(path) != 5:
        return []
    return [(left, y, right, y) for y in (top, bottom)] + [(x, top, x, bottom) for x in (left, right)]


def _pixels_of(part: Any) -> int:
    """The longest side of the pictures in a part, or 0 if it has none."""
    if pdfium.FPDFPageObj_GetType(part) != pdfium.FPDF_PAGEOBJ_FORM:
        width, height = ctypes.c_uint(), ctypes.c_uint()
        pdfium.FPDFImageObj_GetImagePixelSize(part, width, height)
        return max(width.value, height.value)
    inner = (pdfium.FPDFFormObj_GetObject(part, n) for n in range(pdfium.FPDFFormObj_CountObjects(part)))
    return max(map(_pixels_of, inner), default=0)


def _annotations(page: Any, kind: int) -> Iterator[Any]:
    for number in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, number)
        is_hidden = pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        if pdfium.FPDFAnnot_GetSubtype(annotation) == kind and not is_hidden:
            yield annotation
        pdfium.FPDFPage_CloseAnnot(annotation)


def _struck_by_comments(page: Any) -> Iterator[Box]:
    found = pdfium.FS_QUADPOINTSF()
    for annotation in _annotations(page, pdfium.FPDF_ANNOT_STRIKEOUT):
        for number in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
            pdfium.FPDFAnnot_GetAttachmentPoints(annotation, number, found)
            across = (found.x1, found.x2, found.x3, found.x4)
            up = (found.y1, found.y2, found.y3, found.y4)
            yield box_of(min(across), min(up), max(across), max(up))


def with_fields(words: list[Piece], page: Any, frame: Frame) -> list[Piece]:
    """Add what a form's fields hold. A value follows a label that ends in a colon as the rest of its line."""
    if not page.formenv:
        return words
    words = list(words)
    found = pdfium.FS_RECTF()
    for field in _annotations(page, pdfium.FPDF_ANNOT_WIDGET):
        if not (text := _value(page.formenv, field)):
            continue
        pdfium.FPDFAnnot_GetRect(field, found)
        box = box_of(found.left, found.bottom, found.right, found.top)
        left, top, right, bottom = frame.upright(box)
        height = min(FIELD_TEXT_HEIGHT, bottom - top)
        top += min((bottom - top - height) / 2, height / 2)
        right = min(right, left + len(text) * height)
        value = Piece(text, left, top, right, top + height, shown=frame.shown(box))
        before = [n for n, word in enumerate(words) if word.is_beside(value) and word.middle < left]
        place = max(before, key=lambda n: words[n].right, default=len(words) - 1)
        if before and words[place].text.endswith(":"):
            value.left, value.top, value.bottom = words[place].right, words[place].top, words[place].bottom
        words.insert(place + 1, value)
    return words


def _value(form: Any, field: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, field)
    if kind in TICKED:
        return "☒" if pdfium.FPDFAnnot_IsChecked(form, field) else "☐"
    is_secret = pdfium.FPDFAnnot_GetFormFieldFlags(form, field) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    if kind not in WRITTEN or is_secret:
        return ""
    size = pdfium.FPDFAnnot_GetFormFieldValue(form, field, None, 0)
    letters = (pdfium.FPDF_WCHAR * (size // 2))()
    pdfium.FPDFAnnot_GetFormFieldValue(form, field, letters, size)
    return " ".join(bytes(letters)[:-2].decode("utf-16-le", "replace").split())
