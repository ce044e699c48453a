"""Putting a page together, whatever format it came from."""

import re
import unicodedata

from stillroom.core.documents import CELL_GAP, Grid, Page

# Ligatures, and Arabic in its joined forms. The rest of NFKC would turn m² into m2.
JOINED_LETTERS = re.compile("[\ufb00-\ufdff\ufe70-\ufefe]+")
UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺˒"
RAISE = str.maketrans("0123456789-+,−", RAISED + "⁻")


def with_raised(text: str, raised: str, gap: str = "") -> str:
    """Add a footnote's mark or a power, whose digits must not run into a number. As in 10⁶ and m², a power follows
    something short, and stays joined to it."""
    if raised in ("st", "nd", "rd", "th"):
        return text + raised
    is_a_power = re.search(r"(?<![\w.,])\w{1,2}$", text[-4:])
    if re.fullmatch("[a-h]", raised) and text and not is_a_power:
        return f"{text} ({raised})"
    if not re.fullmatch(r"[-−+]?\d[\d,]*", raised.strip()):
        return text + (" " if raised.startswith("(") else gap) + raised
    goes_on = text.endswith(tuple(RAISED))
    return text + ("" if is_a_power or goes_on else " ") + raised.translate(RAISE)


def tidy(text: str) -> str:
    return " ".join(
        JOINED_LETTERS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), UNSEEN.sub("", text)).split()
    )


def line_of(row: list[str]) -> str:
    """Write a table's row as it stands in a page's text."""
    return CELL_GAP.join(cell for cell in row if cell)


class PageWriter:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._headings: list[str] = []
        self._tables: list[Grid] = []

    def paragraph(self, text: str, is_heading: bool = False) -> None:
        if text := tidy(text):
            self.lines.append(text)
            if is_heading and len(text) < 300:
                self._headings.append(text)

    def table(self, grid: Grid) -> None:
        grid = [row for row in ([tidy(cell) for cell in row] for row in grid) if any(row)]
        self.lines += map(line_of, grid)
        if sum(sum(map(bool, row)) > 1 for row in grid) > 1:
            self._tables.append(grid)

    def page(self, scanned: bool = False) -> Page:
        return Page(text="\n".join(self.lines), headings=self._headings, tables=self._tables, scanned=scanned)
