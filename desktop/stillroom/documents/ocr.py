"""Words and their places in a picture."""

import re
import threading
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image

from stillroom.documents.layout import BROKEN, Piece

LONG_SIDE = 842
PADDING = 0.1
"""What the box of a line has around its letters, as a share of its height."""
_turn = threading.Lock()


@cache
def _engine() -> Any:
    import rapidocr

    # Each file is named, or RapidOCR would download those that it prefers.
    folder = Path(rapidocr.__file__).parent / "models"
    files = {f"{part}.model_path": str(next(folder.glob(f"*{part.lower()}*.onnx"))) for part in ("Det", "Cls", "Rec")}
    return rapidocr.RapidOCR(params=files | {"Global.log_level": "critical"})


def read_picture(picture: Image) -> list[Piece]:
    """Read its lines."""
    with _turn:
        found = _engine()(picture.convert("RGB"))
    if not found.txts:
        return []
    # On a page that lies askew, the two ends of a line are at different heights, and the margins slant.
    tops = found.boxes[:, 1] - found.boxes[:, 0]
    slope = np.median(tops[:, 1] / np.maximum(tops[:, 0], 1))
    lines = []
    for text, corners in zip(found.txts, found.boxes, strict=True):
        across, down = corners.T
        shown = (
            across.min() / picture.width,
            down.min() / picture.height,
            across.max() / picture.width,
            down.max() / picture.height,
        )
        upright = (across + slope * down) * scale_of(picture)
        level = (down - slope * across) * scale_of(picture)
        padding = min(PADDING * np.ptp(level), np.ptp(upright) / 4)
        left, top = float(upright.min() + padding), float(level.min() + padding)
        right, bottom = float(upright.max() - padding), float(level.max() - padding)
        lines.append(Piece(text.strip(), left, top, right, bottom, shown=shown))
    return [line for line in lines if line.text]


def scale_of(picture: Image) -> float:
    """Give the points to a pixel, as if the picture were a sheet of paper."""
    return LONG_SIDE / max(picture.size)


def words_of(lines: list[Piece]) -> list[Piece]:
    """Give each word the share of its line that it has of the letters, and half of the space after it."""
    words = []
    for line in lines:
        left, top, right, bottom = line.shown
        for found in re.finditer(r"\S+", re.sub(r"(?<=[a-z]{2})-$", BROKEN, line.text)):
            start = found.start() / len(line.text)
            end = min((found.end() + 0.5) / len(line.text), 1)
            box = (line.left + start * line.width, line.top, line.left + end * line.width, line.bottom)
            shown = (left + start * (right - left), top, left + end * (right - left), bottom)
            words.append(Piece(found[0], *box, shown=shown))
    return words
