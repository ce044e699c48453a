"""Make the installer for this system, in `dist`. It needs Python 3.11 or newer, CMake and a C++ compiler."""

import argparse
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import llama
import pack_linux
import pack_macos
import pack_windows
import wine
from app import BUILD, DIST, INSTALLER, App
from start import PYTHON, run, say, set_up

ENCODERS = ("embedding", "reranking", "reading")
PACKERS = {"linux": pack_linux.pack, "win32": pack_windows.pack, "darwin": pack_macos.pack}


def language_model(choice: str) -> Path | None:
    if choice == "none":
        return None
    if not choice.lower().endswith(".gguf"):
        run(PYTHON, "-m", "stillroom", "models", "install", choice)
    find = "import sys; from stillroom.inference.catalogue import chosen_model; print(chosen_model(sys.argv[1]))"
    found = subprocess.run([str(PYTHON), "-X", "utf8", "-c", find, choice], capture_output=True, encoding="utf-8")
    if found.returncode:
        raise SystemExit(found.stderr.strip().rpartition("BadInput: ")[2])
    return Path(found.stdout.strip())


def freeze(app: App) -> None:
    python, variables = (wine.set_up(), wine.VARIABLES) if app.system != sys.platform else ([str(PYTHON)], {})
    libraries = llama.compile_for(app.system)
    run(PYTHON, INSTALLER / "icons.py", BUILD)
    say("freezing the app")
    run(
        *python,
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--log-level=WARN",
        f"--distpath={app.work}",
        f"--workpath={app.work / 'work'}",
        INSTALLER / "stillroom.spec",
        "--",
        json.dumps({"llama": str(libraries), "model": app.model and app.model.stem}),
        **variables,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="smollm3-3b", help="a name from the catalogue, a GGUF file, or none")
    parser.add_argument("--wine", action="store_true", help="on Linux, make a Windows installer for trying under Wine")
    parser.add_argument(
        "--sign", default=os.environ.get("STILLROOM_SIGN", ""), help="a command that signs the file put after it"
    )
    options = parser.parse_args()
    set_up()
    run(PYTHON, "-m", "stillroom", "models", "install", *ENCODERS)
    app = App("win32" if options.wine else sys.platform, language_model(options.model), shlex.split(options.sign))
    freeze(app)
    say("packing")
    DIST.mkdir(exist_ok=True)
    made = PACKERS[app.system](app)
    for notice in ("cdx.json", "licences.txt"):
        made.append(Path(shutil.copyfile(app.work / "work" / "stillroom" / f"stillroom.{notice}", app.output(notice))))
    sums = ""
    for path in made:
        with path.open("rb") as file:
            sums += f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}\n"
        say(f"made {path.name}, {path.stat().st_size / 1e6:,.0f} MB")
    app.output("sha256").write_text(sums, "utf-8", newline="\n")


if __name__ == "__main__":
    main()
