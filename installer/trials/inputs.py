"""Writes what smoke.sh works on into the folder that is named: a table, and a PDF that is only a picture."""

import shutil
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from stillroom.core.paths import bundled

if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    page = Image.new("RGB", (1400, 600), "white")
    text = "The warehouse in Bergen is managed by Ingrid Solheim."
    ImageDraw.Draw(page).text((80, 200), text, "black", ImageFont.load_default(44))
    page.save(folder / "scan.pdf", resolution=170)
    for source in (*bundled("resources", "samples").glob("*.csv"), Path(__file__).with_name("smoke.sh")):
        shutil.copy(source, folder)
