"""A CycloneDX bill of materials and the licences, of what the frozen app really holds."""

import json
import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path
from typing import Any

from app import ROOT, VERSION

LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice")


@dataclass(frozen=True)
class Part:
    name: str
    version: str
    licence: str
    text: str = ""
    kind: str = "library"
    purl: str = ""

    def component(self) -> dict[str, Any]:
        known = {"type": self.kind, "name": self.name, "version": self.version, "purl": self.purl}
        return {key: value for key, value in known.items() if value} | {
            "licenses": [{"license": {"name": self.licence}}]
        }


def python_part(package: Distribution) -> Part:
    about: Any = package.metadata
    classified = [line.rpartition(" :: ")[2] for line in about.get_all("Classifier", []) if line.startswith("License")]
    licence = (
        about.get("License-Expression")
        or " OR ".join(classified)
        or about.get("License", "").strip().partition("\n")[0]
    )
    if all(re.search(r"\bA?GPL", option) for option in licence.split(" OR ")):
        raise SystemExit(f"{package.name} is under {licence}, and cannot go into the installer.")
    files = [
        file for file in package.files or [] if LICENCE_FILE.search(str(file)) and file.suffix not in (".py", ".pyc")
    ]
    text = "\n\n".join(Path(file.locate()).read_text("utf-8", "replace") for file in files)
    purl = f"pkg:pypi/{package.name.lower().replace('_', '-')}@{package.version}"
    return Part(package.name, package.version, licence or "See its text", text or about.get("License", ""), purl=purl)


def debian_parts(libraries: list[Path]) -> list[Part]:
    """The packages that the system's libraries were taken from."""

    def query(*arguments: str) -> list[str]:
        return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True).stdout.splitlines()

    owners = query("-S", *(f"*/{path.resolve().name}" for path in libraries))
    names = sorted({line.partition(":")[0] for line in owners if line.startswith(("lib", "zlib"))})
    parts = []
    for name, version in (line.split() for line in query("-W", "-f", "${Package} ${Version}\n", *names)):
        notice = Path("/usr/share/doc", name, "copyright")
        text = notice.read_text("utf-8", "replace") if notice.exists() else ""
        parts.append(Part(name, version, "See its text", text, purl=f"pkg:deb/debian/{name}@{version}"))
    return parts


def model_parts(language_model: str | None) -> list[Part]:
    catalogue = {entry["name"]: entry for entry in json.loads((ROOT / "models" / "catalogue.json").read_bytes())}
    names = [*sorted(path.name for path in (ROOT / "models" / "downloads").iterdir()), *filter(None, [language_model])]
    kind = "machine-learning-model"
    own = {"licence": "Chosen by whoever built this installer", "repository": "a file"}
    entries = {name: catalogue.get(name, own) for name in names}
    return [
        Part("stillroom-questions", VERSION, "CC-BY-SA-4.0", (ROOT / "models" / "README.md").read_text("utf-8"), kind),
        Part("WordNet", "3.0", "WordNet", (ROOT / "models" / "linker" / "WordNet.txt").read_text("utf-8"), "file"),
        *(Part(name, "", e["licence"], f"Converted from {e['repository']}.", kind) for name, e in entries.items()),
    ]


def write(folder: Path, modules: list[str], files: list[tuple[str, str, str]], language_model: str | None) -> None:
    """`files` are PyInstaller's: each one's place in the app, its source and its kind."""
    tops = {name.partition(".")[0] for name in (*modules, *(Path(place).parts[0] for place, *_ in files))}
    names = {name for top, owners in packages_distributions().items() if top in tops for name in owners} - {"stillroom"}
    parts = [python_part(distribution(name)) for name in sorted(names, key=str.lower)]
    system = [Path(source) for _, source, kind in files if kind == "BINARY" and source.startswith(("/lib", "/usr/lib"))]
    parts += debian_parts(system) if system and shutil.which("dpkg-query") else []
    python = next(
        (path for path in Path(sys.base_prefix).glob("**/LICENSE*.txt") if "site-packages" not in path.parts), None
    )
    font_licence = (ROOT / "resources" / "fonts" / "OFL.txt").read_text("utf-8")
    parts += [
        Part("Python", platform.python_version(), "PSF-2.0", python.read_text("utf-8") if python else "", "platform"),
        Part(
            "PyInstaller's bootloader",
            distribution("pyinstaller").version,
            "GPL-2.0-or-later WITH Bootloader-exception",
        ),
        Part("llama.cpp", "", "MIT", "Compiled from the source in llama-cpp-python."),
        Part("HarfBuzz", "", "MIT-Modern-Variant", "Compiled into uharfbuzz."),
        *(Part(name, "", "OFL-1.1", font_licence, "file") for name in ("Inter", "Noto Sans", "Noto Sans CJK")),
        *model_parts(language_model),
    ]
    ours = Part("Stillroom", VERSION, "MIT", kind="application").component()
    bill = {"bomFormat": "CycloneDX", "specVersion": "1.5", "version": 1, "metadata": {"component": ours}}
    (folder / "stillroom.cdx.json").write_text(
        json.dumps(bill | {"components": [p.component() for p in parts]}, indent=1), "utf-8"
    )
    texts = (f"{'=' * 79}\n{part.name} {part.version}\n{part.licence}\n\n{part.text}\n" for part in parts)
    (folder / "stillroom.licences.txt").write_text("\n".join(texts), "utf-8")
