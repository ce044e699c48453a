"""Words and their places in a picture."""

import threading
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image

from stillroom.documents.layout import Piece

_turn = threading.Lock()


@cache
def _engine() -> Any:
    import rapidocr

    # Each file is named, or RapidOCR would download those that it prefers.
    folder = Path(rapidocr.__file__).parent / "models"
    files = {f"{part}.model_path": str(next(folder.glob(f"*{part.lower()}*.onnx"))) for part in ("Det", "Cls", "Rec")}
    return rapidocr.RapidOCR(params=files | {"Global.log_level": "critical"})


def read_picture(picture: Image) -> list[Piece]:
    with _turn:
        found = _engine()(picture.convert("RGB"))
    if not found.txts:
        return []
    # On a page that lies askew, the two ends of a line are at different heights.
    tops = found.boxes[:, 1] - found.boxes[:, 0]
    slope = np.median(tops[:, 1] / np.maximum(tops[:, 0], 1))
    pieces = []
    for text, corners in zip(found.txts, found.boxes, strict=True):
        across, down = corners.T
        level = down - slope * across
        shown = (
            across.min() / picture.width,
            down.min() / picture.height,
            across.max() / picture.width,
            down.max() / picture.height,
        )
        pieces.append(Piece(text, across.min(), level.min(), across.max(), level.max(), shown=shown))
    return pieces
