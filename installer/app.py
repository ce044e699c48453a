"""What is being built, and where."""

import platform
import tomllib
from dataclasses import dataclass
from pathlib import Path

from start import ROOT, run

INSTALLER = ROOT / "installer"
BUILD = ROOT / "build"
DIST = ROOT / "dist"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION: str = PROJECT["version"]
SYSTEM_NAMES = {"linux": "linux", "win32": "windows", "darwin": "macos"}


@dataclass
class App:
    system: str
    model: Path | None
    signer: list[str]

    @property
    def work(self) -> Path:
        return BUILD / SYSTEM_NAMES[self.system]

    @property
    def folder(self) -> Path:
        """PyInstaller's one-folder build."""
        return self.work / ("Stillroom.app" if self.system == "darwin" else "stillroom")

    def output(self, suffix: str) -> Path:
        processor = platform.machine().lower().replace("amd64", "x86_64")
        return DIST / f"stillroom-{VERSION}-{SYSTEM_NAMES[self.system]}-{processor}.{suffix}"

    def sign(self, *paths: Path) -> None:
        for path in paths if self.signer else ():
            run(*self.signer, path)
