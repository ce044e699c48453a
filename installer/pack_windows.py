"""An NSIS installer. That holds 2 GB at most, so the language model travels beside it."""

import hashlib
from pathlib import Path

from app import BUILD, DIST, INSTALLER, VERSION, App
from start import run

PART_BYTES, BLOCK = 4_000_000_000, 1_000_000
"""FAT32, which USB sticks often have, takes no file of 4 GiB."""


def split(model: Path, folder: Path, part_bytes: int = PART_BYTES) -> tuple[list[Path], str]:
    """Gives the parts and the checksum of the whole. A model that fits in one keeps its name."""
    size = model.stat().st_size
    digest = hashlib.sha256()
    parts = []
    with model.open("rb") as whole:
        for number in range(1, -(-size // part_bytes) + 1):
            parts.append(folder / (model.name if size <= part_bytes else f"{model.name}.part{number}"))
            with parts[-1].open("wb") as part:
                while block := whole.read(min(BLOCK, part_bytes - part.tell())):
                    digest.update(block)
                    part.write(block)
    return parts, digest.hexdigest()


def pack(app: App) -> list[Path]:
    out, parts = app.output("exe"), list[Path]()
    values: dict[str, object] = {"VERSION": VERSION, "APP": app.folder, "OUT": out, "ICON": BUILD / "icon.ico"}
    if app.model:
        parts, sha256 = split(app.model, DIST)
        values |= {
            "MODEL": app.model.name,
            "SHA256": sha256,
            "PARTS": " ".join(f'"$EXEDIR\\{part.name}"' for part in parts),
        }
    app.sign(*app.folder.glob("*.exe"))
    run(
        "makensis",
        "-V2",
        "-INPUTCHARSET",
        "UTF8",
        *(f"-D{name}={value}" for name, value in values.items()),
        INSTALLER / "windows.nsi",
    )
    app.sign(out)
    return [out, *parts]
