"""Running headers and footers, and page numbers."""

import re
from collections import Counter

from stillroom.documents.layout import Row, space_between

MARGIN = 0.12
"""The share of a page's height, at its top and its bottom."""
MOST_ROWS = 3
MOST_RUNS = 3
NUMBER = re.compile(r"\b\d{1,5}\b")
PAGE_NUMBER = re.compile(r"(?i)(?:page )?(\d{1,5})(?: (?:/|of) \d+)?")
FIRST_PAGES = 5
Sign = tuple[str, int | None]
"""A row's text, and by how much a number that was taken out of it differs from the page's."""


class Margins:
    """A row is running if other pages have it too, unchanged but for a number that keeps step with the pages. It
    stands once, where it first appears, as it often names the document."""

    def __init__(self) -> None:
        self._counts = Counter[Sign]()
        self._steps = Counter[int]()
        self._kept = set[str]()

    def bodies(self, pages: dict[int, list[Row]]) -> dict[int, list[Row]]:
        outer = {n: _outer_rows(rows) for n, rows in pages.items()}
        for n, rows in outer.items():
            self._counts.update({sign for row in rows for sign in _signs(row, n)})
            self._steps.update({step for row in rows for step in _steps(row, n)})
        return {n: [row for row in rows if row not in outer[n] or self._stays(row, n)] for n, rows in pages.items()}

    def _stays(self, row: Row, page: int) -> bool:
        for text, step in _signs(row, page):
            if self._counts[text, step] >= (3 if step is None else 2):
                is_first = text not in self._kept and not self._names_a_chapter(row, page)
                self._kept.add(text)
                return is_first and bool(re.search(r"[^\W\d]{3}", re.sub(r"(?i)page", "", text)))
        return not self._names_a_chapter(row, page)

    def _names_a_chapter(self, row: Row, page: int) -> bool:
        """After the first pages, what stands beside the page's number is a chapter's name, however seldom it comes."""
        has_a_title = max(run.height for run in row) > 1.3 * min(run.height for run in row)
        return (
            page >= FIRST_PAGES
            and not has_a_title
            and any(self._steps[step] >= FIRST_PAGES for step in _steps(row, page))
        )


def _steps(row: Row, page: int) -> list[int]:
    """List by how much a number that stands alone at an end of the row differs from the page's."""
    numbers = (PAGE_NUMBER.fullmatch(run.text) for run in (row[0], row[-1]))
    return [int(number[1]) - page for number in numbers if number]


def _signs(row: Row, page: int) -> list[Sign]:
    text = " ".join(run.text for run in row)
    numbered = [(text[: n.start()] + text[n.end() :], int(n[0]) - page) for n in NUMBER.finditer(text)]
    return [*numbered, (text, None)]


def _outer_rows(rows: list[Row]) -> list[Row]:
    """List the first and last rows that lie in a margin, with clear space between them and the body."""
    outer = []
    for count in range(1, min(MOST_ROWS, len(rows) - 1) + 1):
        if space_between(rows[count - 1], rows[count]) > 0.9 and all(map(_is_marginal, rows[:count])):
            outer += rows[:count]
        if space_between(rows[-count - 1], rows[-count]) > 0.5 and all(map(_is_marginal, rows[-count:])):
            outer += rows[-count:]
    return outer


def _is_marginal(row: Row) -> bool:
    if len(row) == 1 and NUMBER.fullmatch(row[0].text):
        return True
    _, top, _, bottom = row[0].words[0].shown
    return len(row) <= MOST_RUNS and (bottom < MARGIN or top > 1 - MARGIN)
