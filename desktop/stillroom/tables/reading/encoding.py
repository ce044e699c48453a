"""Which encoding a text file is in."""

import codecs
from pathlib import Path

import chardet

from stillroom.core.errors import BadInput
from stillroom.core.wording import quoted

BLOCK_BYTES = 1 << 20


def encoding_of(path: Path, file_name: str, named: str | None) -> str:
    """The encoding that the analyst has named, or else the one that the detector finds."""
    name = named
    if not name:
        with path.open("rb") as file:
            # ASCII tells the detector nothing, so it is shown the first block that has anything else.
            blocks = iter(lambda: file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES), b"")
            sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
        name = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=2 * BLOCK_BYTES)[
            "encoding"
        ]
    if not name:
        raise BadInput(f"{file_name} is not text. It may be a picture or another kind of file under a wrong name.")
    try:
        "".encode(name)
        return codecs.lookup(name).name.removesuffix("-sig")
    except LookupError as error:
        raise BadInput(f"{quoted(name)} is not an encoding. Usual ones are utf-8, utf-16 and cp1252.") from error
