"""Shaped text in a PDF, which can be selected and searched.

ReportLab cannot embed these fonts, and loses the letters behind a shaped glyph, so both are done here.
"""

from functools import lru_cache
from itertools import groupby

import uharfbuzz as hb
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName, PDFStream, PDFString, PDFZCompress
from reportlab.pdfgen.canvas import Canvas

from stillroom.export.shaping import Cluster, Face, shaped

LETTERS_MAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <0000> <FFFF> endcodespacerange
{}
endcmap CMapName currentdict /CMap defineresource pop end end"""
MOST_IN_A_SECTION = 100
SYMBOLIC = 4
SLANT = 0.2
"""The fonts have no italics, so their letters are leaned over."""


def _hex(text: str) -> str:
    return text.encode("utf-16-be").hex()


def _stream(content: bytes | str, **entries: object) -> PDFStream:
    return PDFStream(PDFDictionary(entries), content, [PDFZCompress])


class _Font:
    """The glyphs of one face that the document uses."""

    def __init__(self, face: Face) -> None:
        self._face = face
        self._widths: dict[int, int] = {}
        self._letters: dict[int, str] = {}

    def note(self, cluster: Cluster) -> bool:
        """Whether its one glyph says which letters it stands for."""
        numbers = [glyph.number for glyph in cluster.glyphs]
        for number in numbers:
            if number not in self._widths:
                self._widths[number] = self._face.font.get_glyph_h_advance(number)
        if len(numbers) == 1 and numbers[0]:
            return self._letters.setdefault(numbers[0], cluster.text) == cluster.text
        for letter in cluster.text:  # For viewers that ignore the text that is given with a cluster.
            number = self._face.font.get_nominal_glyph(ord(letter))
            if number and number in numbers:
                self._letters.setdefault(number, letter)
        return False

    def shown(self, clusters: list[Cluster]) -> str:
        operators = []
        for up, glyphs in groupby((glyph for each in clusters for glyph in each.glyphs), lambda glyph: glyph.up):
            codes = ""
            for glyph in glyphs:
                back = self._widths[glyph.number] + glyph.across - glyph.advance
                codes += f"{-glyph.across or ''}<{glyph.number:04x}>{back or ''} "
            showing = f"[{codes.replace('> <', '')}] TJ"
            operators.append(f"{up / 1000} Ts {showing} 0 Ts" if up else showing)
        return " ".join(operators)

    def _program(self) -> bytes:
        wanted = hb.SubsetInput()
        wanted.glyph_set.update(self._widths)
        wanted.layout_feature_tag_set.clear()
        wanted.flags = hb.SubsetFlags.RETAIN_GIDS | hb.SubsetFlags.NOTDEF_OUTLINE
        subset = hb.subset(self._face.face, wanted)
        return subset.reference_table("CFF ").data if self._is_postscript else subset.blob.data

    @property
    def _is_postscript(self) -> bool:
        return "CFF " in self._face.face.table_tags

    def _letters_map(self) -> str:
        pairs = [f"<{number:04x}> <{_hex(text)}>" for number, text in sorted(self._letters.items())]
        sections = [pairs[start : start + MOST_IN_A_SECTION] for start in range(0, len(pairs), MOST_IN_A_SECTION)]
        return LETTERS_MAP.format("\n".join(f"{len(each)} beginbfchar {' '.join(each)} endbfchar" for each in sections))

    def embed(self, canvas: Canvas) -> None:
        document = canvas._doc
        name = PDFName(f"STILLR+{self._face.name}")
        program = self._program()
        descriptor = {"Type": "/FontDescriptor", "FontName": name, "Flags": SYMBOLIC, "ItalicAngle": 0, "StemV": 80}
        descriptor |= {"Ascent": 950, "Descent": -250, "CapHeight": 720, "FontBBox": PDFArray([-700, -500, 2600, 1200])}
        widths = [each for number, width in sorted(self._widths.items()) for each in (number, number, width)]
        system = {"Registry": PDFString("Adobe"), "Ordering": PDFString("Identity"), "Supplement": 0}
        glyphs = {"Type": "/Font", "BaseFont": name, "CIDSystemInfo": PDFDictionary(system), "W": PDFArray(widths)}
        if self._is_postscript:
            descriptor["FontFile3"] = document.Reference(_stream(program, Subtype="/CIDFontType0C"))
            glyphs["Subtype"] = "/CIDFontType0"
        else:
            descriptor["FontFile2"] = document.Reference(_stream(program, Length1=len(program)))
            glyphs |= {"Subtype": "/CIDFontType2", "CIDToGIDMap": "/Identity"}
        glyphs["FontDescriptor"] = document.Reference(PDFDictionary(descriptor))
        font = {"Type": "/Font", "Subtype": "/Type0", "BaseFont": name, "Encoding": "/Identity-H"}
        font["DescendantFonts"] = PDFArray([document.Reference(PDFDictionary(glyphs))])
        font["ToUnicode"] = document.Reference(_stream(self._letters_map()))
        document.idToObject["BasicFonts"].dict[self._face.name] = document.Reference(PDFDictionary(font))


class Pen:
    """Writes on a canvas, in its fill colour. Call `embed_fonts` before the canvas is saved."""

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self.lacked_a_glyph = False
        self._fonts: dict[Face, _Font] = {}
        self._operators = lru_cache(20_000)(self._operators_for)

    def write(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        is_bold: bool = False,
        is_tabular: bool = False,
        is_italic: bool = False,
    ) -> None:
        """One line, from the left end of its baseline."""
        operators, lacks_a_glyph = self._operators(text, is_bold, is_tabular)
        self.lacked_a_glyph |= lacks_a_glyph
        slant = f"{size * SLANT:.2f}" if is_italic else "0"
        self.canvas.addLiteral(f"BT {size:.2f} 0 {slant} {size:.2f} {x:.2f} {y:.2f} Tm {operators} ET")

    def _operators_for(self, text: str, is_bold: bool, is_tabular: bool) -> tuple[str, bool]:
        operators = []
        line = shaped(text, is_bold, is_tabular)
        for face, run in groupby(line, lambda cluster: cluster.face):
            if face not in self._fonts:
                self._fonts[face] = _Font(face)
            font = self._fonts[face]
            operators.append(f"/{face.name} 1 Tf")
            for is_plain, clusters in groupby(run, font.note):
                if is_plain:
                    operators.append(font.shown(list(clusters)))
                    continue
                for cluster in clusters:
                    operators.append(
                        f"/Span <</ActualText <feff{_hex(cluster.text)}>>> BDC {font.shown([cluster])} EMC"
                    )
        return " ".join(operators), any(not cluster.glyphs[0].number for cluster in line)

    def embed_fonts(self) -> None:
        for font in self._fonts.values():
            font.embed(self.canvas)
