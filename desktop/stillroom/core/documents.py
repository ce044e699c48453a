"""The records of documents."""

from stillroom.core.record import Record, Stored

CELL_GAP = " | "
Grid = list[list[str]]


class Page(Record):
    text: str = ""
    """A paragraph, a heading or a table's row on each line."""
    headings: list[str] = []
    tables: list[Grid] = []
    scanned: bool = False


class Document(Stored):
    name: str
    sha256: str
    pages: int
    tables: int = 0
    notes: list[str] = []
    file: str = ""
    """The blob of a PDF or a picture, whose pages can be shown as they look."""
    encoder: str = ""
    vectors: str = ""
    """The blob of its passages' vectors, as 16-bit floats."""
    is_to_be_read_again: bool = False
    """Its text is as format 1 read it, and its file is stored."""


class Content(Stored):
    document: int
    pages: list[Page]
    passages: list[tuple[int, int, int, str]]
    """Each one's page, start, end and heading."""


class Citation(Record):
    document: str
    page: int
    quote: str
    scanned: bool = False

    @property
    def place(self) -> str:
        return f"{self.document}, page {self.page}{' (read by OCR)' if self.scanned else ''}"
