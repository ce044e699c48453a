"""From a file to its pages. To add a format, list its reader here and its suffix in `core/formats.py`."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import chardet
from lxml import etree

from stillroom.core.disk import writing_scratch
from stillroom.core.documents import Page
from stillroom.core.errors import BadInput, NeedsPassword
from stillroom.core.formats import MAIL, OLD_OFFICE, PICTURES
from stillroom.core.progress import Progress
from stillroom.core.wording import listed
from stillroom.documents import markup
from stillroom.documents.mail import read_mail
from stillroom.tables.reading.limits import check_size
from stillroom.tables.reading.snapshot import Snapshot, take_snapshot

MOST_BYTES = 1_000_000_000
MOST_PAGES = 20_000
UNLOCKED = "It is stored without its password."
PACKAGED = {".docx": markup.read_docx, ".pptx": markup.read_pptx, ".odt": markup.read_odt}
WRITTEN: dict[str, Callable[[str], list[Page]]] = {
    **dict.fromkeys((".html", ".htm"), markup.read_html),
    **dict.fromkeys((".md", ".markdown"), markup.read_markdown),
    ".txt": markup.read_text,
}


@dataclass
class Read:
    pages: list[Page]
    notes: list[str]
    shown: Path | None
    """The file to keep, where its pages can be shown as they look."""


def snapshot_of(path: Path, scratch: Path) -> Snapshot:
    """The copy to read. Checks the file's kind and size first."""
    suffix = path.suffix.lower()
    if suffix in OLD_OFFICE:
        raise BadInput(f"{path.name} is in an old format. Save it as {OLD_OFFICE[suffix]} or as a PDF first.")
    try:
        check_size(path.name, path.stat().st_size, markup.MOST_MARKUP_BYTES if suffix in WRITTEN else MOST_BYTES)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    return take_snapshot(path, scratch)


def read_document(path: Path, scratch: Path, password: str | None, progress: Progress) -> Read:
    suffix = path.suffix.lower()
    shown = None
    notes: list[str] = []
    try:
        if suffix in PACKAGED:
            pages = PACKAGED[suffix](path)
        elif suffix in WRITTEN:
            pages = WRITTEN[suffix](_text_of(path))
        elif suffix == MAIL:
            pages, notes = read_mail(path)
        else:
            pages, shown = _read_sheets(path, scratch, password, progress)
    except (zipfile.BadZipFile, etree.LxmlError, KeyError, ValueError, OSError, RuntimeError, StopIteration) as error:
        kind = "a picture" if suffix in PICTURES else f"a {suffix[1:].upper()} file"
        raise BadInput(f"{path.name} is damaged or locked, or is not {kind}.") from error
    if not any(page.text for page in pages):
        raise BadInput(f"No text was found in {path.name}.")
    lists = {
        "Read by OCR, so check its figures": [n for n, page in enumerate(pages, 1) if page.scanned],
        "No text was found": [n for n, page in enumerate(pages, 1) if not page.text],
    }
    notes += [f"{what}: page {listed(map(str, numbers))}." for what, numbers in lists.items() if numbers]
    return Read(pages, notes + ([UNLOCKED] if shown not in (None, path) else []), shown)


def _text_of(path: Path) -> str:
    data = path.read_bytes()
    detected = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
    encoding = detected["encoding"]
    if not encoding:
        raise BadInput(f"{path.name} is not text. It may be another kind of file under a wrong name.")
    return data.decode(encoding, "replace")


def _read_sheets(path: Path, scratch: Path, password: str | None, progress: Progress) -> tuple[list[Page], Path]:
    from PIL.Image import DecompressionBombError

    from stillroom.documents.sheets import Pdf, open_sheets

    shown = path
    try:
        sheets = open_sheets(path)
    except NeedsPassword:
        sheets = Pdf(path, password)
        shown = scratch / "unlocked.pdf"
        with writing_scratch():
            sheets.save_unlocked(shown)
    except DecompressionBombError as error:
        raise BadInput(f"{path.name} has more than 178 million pixels, which is the limit.") from error
    if len(sheets) > MOST_PAGES:
        raise BadInput(f"{path.name} has {len(sheets):,} pages, and the limit is {MOST_PAGES:,}. Split it.")
    return sheets.pages(lambda share: progress(f"Reading {path.name}", share)), shown
