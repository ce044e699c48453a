"""The app's icon as a PNG and an ICO file, in the folder that is named."""

import sys
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from stillroom.core.paths import bundled

if __name__ == "__main__":
    reader = QImageReader(str(bundled("resources", "icons", "stillroom.svg")))
    out = Path(sys.argv[1], "icon.png")
    reader.setScaledSize(QSize(512, 512))
    reader.read().save(str(out))
    Image.open(out).save(out.with_suffix(".ico"))
