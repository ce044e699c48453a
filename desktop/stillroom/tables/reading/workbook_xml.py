"""What an .xlsx says beside its values: formats, formulas, and what is hidden.

Calamine gives none of these, and the libraries that do visit every cell in Python, which takes many times as long
as the whole import. So a sheet's XML is searched for just the tags that matter.
"""

import html
import io
import posixpath
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field

from lxml import etree

from stillroom.tables.reading.workbook_grid import closed_up, column_letters, column_number
from stillroom.tables.reading.workbook_units import BUILT_IN_FORMATS, unit_of

WORKBOOK = "xl/workbook.xml"
STYLES = "xl/styles.xml"
RELATIONS = "xl/_rels/workbook.xml.rels"
CELL = rb'<c r="([A-Z]{1,3})(\d+)"'
FORMULA = re.compile(CELL + rb"([^<>]*+)>\s*+<f\b([^<>]*)>([^<]*)(?:</f>\s*)?(?:<v(?: [^<>]*)?>([^<]*)|(<is))?")
HIDDEN = rb' hidden="(?:1|true)"'
HIDDEN_ROW = re.compile(rb'<row r="(\d+)"[^<>]*' + HIDDEN)
HIDDEN_COLUMNS = re.compile(rb"<col(?=[^<>]*" + HIDDEN + rb')(?=[^<>]* min="(\d+)")(?=[^<>]* max="(\d+)")')
LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"')
HEAD_BYTES = 1 << 12
LAST_LINE = 1 << 20


@dataclass(slots=True)
class Formula:
    line: int
    column: int
    text: str
    written_at: tuple[int, int]
    """A formula that was filled across or down is stored once, as it stands in its first cell."""
    is_saved: bool


@dataclass
class Markings:
    formulas: list[Formula] = field(default_factory=list)
    units: dict[int, dict[int, str]] = field(default_factory=dict)
    """The currency, percent sign or other unit that a cell's format shows, by column and then by line."""
    hidden_lines: list[int] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)

    @property
    def unsaved(self) -> list[tuple[int, int]]:
        """The line and column of each formula that was saved without its result."""
        return [(formula.line, formula.column) for formula in self.formulas if not formula.is_saved]


@dataclass
class ClosedUp:
    """A workbook whose sheet has lost its long gaps, with the real number of each line and column."""

    file: io.BytesIO
    lines: list[int]
    columns: list[int]


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        book = self._tree(WORKBOOK)
        targets = {each.get("Id"): each.get("Target", "") for each in self._tree(RELATIONS)}
        self._sheets = {}
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            target = next((targets.get(id, "") for key, id in sheet.items() if key.endswith("}id")), "")
            self._sheets[sheet.get("name")] = posixpath.join("/xl", target.removeprefix("xl/"))[1:].lower()
        self._awaits_calculation = any(
            each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr")
        )
        styles = self._tree(STYLES)
        codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
        units = {id: unit_of(code) for id, code in (BUILT_IN_FORMATS | codes).items()}
        self._units = {
            b"%d" % number: unit
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
            if (unit := units.get(style.get("numFmtId")))
        }

    def read(self, sheet: str) -> tuple[Markings, ClosedUp | None]:
        part = self._sheets.get(sheet, "")
        xml = _in_usual_form(self._bytes(part))
        markings = Markings(self._formulas(xml), self._cell_units(xml))
        if b" hidden=" in xml:
            markings.hidden_lines = [int(line) for line in HIDDEN_ROW.findall(xml)]
            columns = HIDDEN_COLUMNS.findall(xml, 0, xml.find(b"<sheetData"))
            markings.hidden_columns = [range(int(first), int(last) + 1) for first, last in columns]
        return markings, self._closed_up(part, xml) if _is_mostly_empty(xml) else None

    def _bytes(self, part: str) -> bytes:
        return self._archive.read(self._members[part]) if part in self._members else b""

    def _tree(self, part: str) -> etree._Element:
        parser = etree.XMLParser(resolve_entities=False, recover=True)
        root = etree.fromstring(self._bytes(part).strip() or b"<none/>", parser)
        return etree.Element("none") if root is None else root

    def _formulas(self, xml: bytes) -> list[Formula]:
        if b"</f>" not in xml:
            return []
        formulas = []
        shared: dict[bytes, Formula] = {}
        only_zeros = True
        for found in FORMULA.finditer(xml):
            letters, digits, cell, about, text, value, inline = found.groups(b"")
            place = int(digits), column_number(letters)
            is_saved = bool(value or inline) or b't="str"' in cell
            only_zeros = only_zeros and value in (b"0", b"")
            formula = Formula(*place, html.unescape(text.decode(errors="replace")).strip(), place, is_saved)
            if about and (group := re.search(rb' si="(\d+)"', about)):
                first = shared.setdefault(group[1], formula)
                formula.text, formula.written_at = first.text, first.written_at
            formulas.append(formula)
        # Some programs that write workbooks store 0 for every formula, and leave the working out to Excel.
        if only_zeros and self._awaits_calculation:
            for formula in formulas:
                formula.is_saved = False
        return formulas

    def _cell_units(self, xml: bytes) -> dict[int, dict[int, str]]:
        units: dict[int, dict[int, str]] = defaultdict(dict)
        if self._units:
            for found in re.finditer(CELL + rb'[^<>]*? s="(%b)"' % b"|".join(self._units), xml):
                units[column_number(found[1])][int(found[2])] = self._units[found[3]]
        return units

    def _closed_up(self, part: str, xml: bytes) -> ClosedUp:
        """Calamine holds a place for every cell up to the last, so it is given a sheet without the gaps."""
        lines = closed_up(map(int, re.findall(rb'<row r="(\d+)"', xml)))
        columns = closed_up(map(column_number, set(re.findall(rb'<c r="([A-Z]{1,3})\d', xml))))
        if lines and lines[-1] > max(LAST_LINE, len(xml)):
            raise ValueError(f"it names line {lines[-1]:,}, and a worksheet ends at {LAST_LINE:,}")
        xml = _with_columns_moved(_with_lines_moved(xml, lines), columns)
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as copy:
            for each in self._members.keys() - self._sheets.values():
                if each.endswith((".xml", ".rels")):
                    copy.writestr(self._members[each], self._bytes(each))
            copy.writestr(self._members[part], xml)
        file.seek(0)
        return ClosedUp(file, lines, columns)


def _with_lines_moved(xml: bytes, lines: list[int]) -> bytes:
    moves = {b"%d" % old: b"%d" % new for new, old in enumerate(lines, 1) if new != old}
    if not moves:
        return xml
    start = re.search(rb'<row r="(?:%b)"' % b"|".join(list(moves)[:2]), xml)
    split = start.start() if start else 0
    address = re.compile(rb'(<(?:c|row) r="[A-Z]{0,3})(\d+)')
    return xml[:split] + address.sub(lambda tag: tag[1] + moves.get(tag[2], tag[2]), xml[split:])


def _with_columns_moved(xml: bytes, columns: list[int]) -> bytes:
    moves = {
        column_letters(old).encode(): column_letters(new).encode() for new, old in enumerate(columns, 1) if new != old
    }
    if not moves:
        return xml
    staying = b"|".join(column_letters(old).encode() for old in columns[: -len(moves)][:100]) or b"-"
    return re.sub(rb'<c r="(?!(?:%b)\d)([A-Z]+)' % staying, lambda tag: b'<c r="' + moves.get(tag[1], tag[1]), xml)


def _is_mostly_empty(xml: bytes) -> bool:
    """Whether the sheet spans more cells than its XML has bytes. Not every program states the span."""
    corners = LAST_CELL.findall(xml, 0, HEAD_BYTES) + re.findall(CELL, xml[max(xml.rfind(b"<c r="), 0) :][:32])
    return any(column_number(letters) * int(line) > len(xml) for letters, line in corners)


def _in_usual_form(xml: bytes) -> bytes:
    """As Excel writes it: no prefix on the tags, and each row and cell opens with its address."""
    if prefix := re.search(rb"<(\w+:)worksheet\b", xml[:HEAD_BYTES]):
        xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
    if not re.search(rb'<(?:c|row)\b(?! r=")', xml):
        return xml
    line = column = 0

    def addressed(tag: re.Match[bytes]) -> bytes:
        nonlocal line, column
        name, rest = tag[1], tag[2].replace(b"'", b'"')
        given = re.search(rb'\sr="([A-Z]{0,3})(\d+)"', rest)
        if given:
            rest = rest.replace(given[0], b"")
            line, column = int(given[2]), column_number(given[1])
        elif name == b"row":
            line, column = line + 1, 0
        else:
            column += 1
        return b'<%b r="%b%d"%b' % (name, column_letters(column).encode(), line, rest)

    return re.sub(rb"<(c|row)\b([^<>]*)", addressed, xml)
