"""Takes the fonts for other scripts from Debian's fonts-noto-core and fonts-noto-cjk.

python resources/fonts/make.py /usr/share/fonts
"""

import shutil
import sys
from pathlib import Path

import uharfbuzz as hb

HERE = Path(__file__).parent
SCRIPTS = ["Arabic", "Bengali", "Devanagari", "Tamil", "Thai"]
SIMPLIFIED_CHINESE = 2
"""Its place in the collection. Where regions draw a character differently, this is the form that is kept."""
EAST_ASIAN = [
    (0x0020, 0x0020),  # The space.
    (0x1100, 0x11FF),  # Korean letters.
    (0x3000, 0x33FF),  # Punctuation, kana and signs.
    (0x4E00, 0x9FFF),  # Chinese characters.
    (0xAC00, 0xD7A3),  # Korean syllables.
    (0xF900, 0xFAFF),  # Variants of Chinese characters.
    (0xFF00, 0xFFEF),  # Full and half widths.
]


def east_asian(collection: Path) -> bytes:
    """One face, without its hints and its rarest characters."""
    wanted = hb.SubsetInput()
    for first, last in EAST_ASIAN:
        wanted.unicode_set.add_range(first, last)
    wanted.layout_feature_tag_set.clear()
    wanted.name_id_set.update([13, 14])  # The licence.
    # A PDF names a glyph by its number, which has to be its place in the font.
    wanted.flags = hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.CFF_IDENTITY_CHARSET | hb.SubsetFlags.NOTDEF_OUTLINE
    return hb.subset(hb.Face(collection.read_bytes(), SIMPLIFIED_CHINESE), wanted).blob.data


if __name__ == "__main__":
    fonts = Path(sys.argv[1])
    for script in SCRIPTS:
        shutil.copy(fonts / "truetype" / "noto" / f"NotoSans{script}-Regular.ttf", HERE)
    (HERE / "NotoSansCJK-Regular.otf").write_bytes(east_asian(fonts / "opentype" / "noto" / "NotoSansCJK-Regular.ttc"))
