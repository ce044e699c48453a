"""A language model that travels beside the Windows installer, in parts that fit on any USB stick.

The installer runs this as: OUT SHA256 PART...
"""

import hashlib
import sys
from pathlib import Path

from stillroom.core.errors import BadInput
from stillroom.core.paths import written_whole


def join_parts(out: Path, sha256: str, parts: list[Path]) -> None:
    if missing := [part.name for part in parts if not part.is_file()]:
        raise BadInput(f"{', '.join(missing)} was not found beside the installer.")
    digest = hashlib.sha256()
    out.parent.mkdir(exist_ok=True)
    with written_whole(out) as partial, partial.open("wb") as whole:
        for part in parts:
            with part.open("rb") as file:
                while block := file.read(1 << 22):
                    digest.update(block)
                    whole.write(block)
        if digest.hexdigest() != sha256:
            raise BadInput(f"The copy of {out.name} beside the installer is damaged: its checksum is wrong.")


if __name__ == "__main__":
    try:
        join_parts(Path(sys.argv[1]), sys.argv[2], list(map(Path, sys.argv[3:])))
    except (BadInput, OSError) as error:
        sys.exit(str(error))
