"""Which encoding a text file is in."""

import codecs
import re
from pathlib import Path

import chardet

from stillroom.core.errors import BadInput
from stillroom.core.wording import quoted

BLOCK_BYTES = 1 << 20
# Windows-1250 has Ł and Ą where Windows-1252 has £ and ¥. The detector weighs letters, and cannot tell by a price.
SIGN_ALONE = re.compile(rb"(?<![A-Za-z\x80-\xff])[\xa3\xa5](?![A-Za-z\x80-\xff]{2})")
POLISH_IN_A_WORD = re.compile(rb"[\xa3\xb3\xb9][a-z\xf3\xea\xb9]{2}|[a-z]{2}[\xb3\xb9]")


def encoding_of(path: Path, file_name: str, named: str | None) -> str:
    """The encoding that the analyst has named, or else the one that the detector finds."""
    name = named
    if not name:
        with path.open("rb") as file:
            # ASCII tells the detector nothing, so it is shown the first block that has anything else.
            blocks = iter(lambda: file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES), b"")
            sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
        has_prices = SIGN_ALONE.search(sample) and not POLISH_IN_A_WORD.search(sample)
        name = chardet.detect(
            sample,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            exclude_encodings=["cp1250", "cp1257"] if has_prices else None,
            max_bytes=2 * BLOCK_BYTES,
        )["encoding"]
    if not name:
        raise BadInput(f"{file_name} is not text. It may be a picture or another kind of file under a wrong name.")
    try:
        "".encode(name)
        return codecs.lookup(name).name.removesuffix("-sig")
    except LookupError as error:
        raise BadInput(f"{quoted(name)} is not an encoding. Usual ones are utf-8, utf-16 and cp1252.") from error
