"""Text as glyphs: the font for each letter, the order of right-to-left words, and the shapes that letters take."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb

from stillroom.core.paths import bundled

AS_TYPED = {"calt": False, "liga": False}
"""Inter would turn -> into an arrow, and the x of 2x4 into a times sign."""
DIRECTIONS = {"L": "L", "R": "R", "AL": "R", "EN": "1", "AN": "1", "CS": ",", "ES": ",", "ET": "%", "NSM": "m"}
"""Unicode's classes, each as one letter: left to right, right to left, a digit, what goes with digits, or a mark."""


class Face:
    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self.face = hb.Face(path.read_bytes())
        self.font = hb.Font(self.face)
        self.font.scale = (1000, 1000)

    def has(self, letter: str) -> bool:
        return bool(self.font.get_nominal_glyph(ord(letter)))


class Glyph(NamedTuple):
    """Its measures are in thousandths of the text's size."""

    number: int
    advance: int
    across: int
    up: int


@dataclass
class Cluster:
    """The fewest letters that can be drawn by themselves, such as a syllable of Hindi."""

    face: Face
    text: str
    """From left to right, like its line. A reader of PDF files turns Arabic round again."""
    glyphs: list[Glyph]


@cache
def _face(path: Path) -> Face:
    return Face(path)


@cache
def _font_files(is_bold: bool) -> list[Path]:
    import matplotlib

    fonts = bundled("resources", "fonts")
    spare = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    return [fonts / ("Inter-SemiBold.otf" if is_bold else "Inter-Regular.otf"), *sorted(fonts.glob("Noto*")), spare]


@cache
def _face_for(letter: str, is_bold: bool) -> Face:
    files = _font_files(is_bold)
    return next((face for face in map(_face, files) if face.has(letter)), _face(files[0]))


def _by_face(text: str, is_bold: bool) -> list[tuple[Face, str]]:
    if text.isascii():
        return [(_face_for(" ", is_bold), text)]
    faces: list[Face] = []
    for letter in text:
        kind = unicodedata.category(letter)
        stays = faces and (kind == "Cf" or (kind.startswith("M") and faces[-1].has(letter)))
        faces.append(faces[-1] if stays else _face_for(letter, is_bold))
    runs = groupby(zip(faces, text, strict=True), lambda pair: pair[0])
    return [(face, "".join(letter for _, letter in run)) for face, run in runs]


def _by_direction(text: str) -> list[tuple[str, bool]]:
    """The pieces of a line from left to right, and whether each is itself read from the right."""
    if text.isascii():
        return [(text, False)]
    kinds = "".join(DIRECTIONS.get(unicodedata.bidirectional(letter), " ") for letter in text)
    if "R" not in kinds:
        return [(text, False)]
    kinds = re.sub("(.)m+", lambda found: found[1] * len(found[0]), kinds)
    kinds = re.sub("%*1+(?:,1+)*%*", lambda found: "1" * len(found[0]), kinds)
    pieces: list[tuple[str, bool]] = []
    for passage in re.finditer("(R(?:[^L]*[R1])?)|[^R]+" if "L" in kinds else "(.+)", kinds):
        if passage[1]:
            parts = re.compile("(1+)|[^1]+").finditer(kinds, *passage.span())
            pieces += reversed([(text[part.start() : part.end()], not part[1]) for part in parts])
        else:
            pieces.append((text[passage.start() : passage.end()], False))
    return pieces


def _buffers(text: str, is_bold: bool, is_tabular: bool) -> list[tuple[Face, str, hb.Buffer]]:
    buffers = []
    for piece, is_from_the_right in _by_direction(text.replace("\t", " ").replace("\n", " ")):
        runs = _by_face(piece, is_bold)
        for face, run in reversed(runs) if is_from_the_right else runs:
            buffer = hb.Buffer()
            buffer.add_codepoints(list(map(ord, run)))
            buffer.direction = "rtl" if is_from_the_right else "ltr"
            buffer.guess_segment_properties()
            hb.shape(face.font, buffer, AS_TYPED | {"tnum": is_tabular} if face.name.startswith("Inter") else {})
            buffers.append((face, run, buffer))
    return buffers


def shaped(text: str, is_bold: bool = False, is_tabular: bool = False) -> list[Cluster]:
    """One line, from left to right. Tabular digits are all of one width, so that they line up in a column."""
    clusters = []
    for face, run, buffer in _buffers(text, is_bold, is_tabular) if text else []:
        glyphs: dict[int, list[Glyph]] = {}
        for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
            glyph = Glyph(info.codepoint, place.x_advance, place.x_offset, place.y_offset)
            glyphs.setdefault(info.cluster, []).append(glyph)
        starts = sorted(glyphs)
        ends = dict(zip(starts, [*starts[1:], len(run)], strict=True))
        step = -1 if buffer.direction == "rtl" else 1
        clusters += [Cluster(face, run[start : ends[start]][::step], each) for start, each in glyphs.items()]
    return clusters


@lru_cache(20_000)
def width_of(text: str, is_bold: bool = False, is_tabular: bool = False) -> float:
    """As a multiple of the text's size."""
    buffers = _buffers(text, is_bold, is_tabular) if text else []
    return sum(place.x_advance for _, _, buffer in buffers for place in buffer.glyph_positions) / 1000
