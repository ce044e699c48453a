"""A Windows Python under Wine 8, with the locked libraries, for trying the Windows installer on Linux.

It needs Debian's wine, wine64, nsis and g++-mingw-w64-x86-64-posix, and micromamba.
"""

import re
import shutil
import subprocess
from pathlib import Path

import llama
from app import BUILD
from start import LOCK, PYTHON, once, run, say

HOME = BUILD / "wine"
WINDOWS_PYTHON = HOME / "python"
SYSTEM = HOME / "prefix" / "drive_c" / "windows" / "system32"
PACKAGES = WINDOWS_PYTHON / "Lib" / "site-packages"
VARIABLES = {
    "WINEPREFIX": str(HOME / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "ucrtbase=n,b;wbemprox,mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d",
    "WINEPATH": f"Z:{WINDOWS_PYTHON / 'Library' / 'bin'}",
}
ELSEWHERE = re.compile(r"sys_platform (!= 'win32'|== 'linux'|== 'darwin')|>= '3.12'|^llama-cpp-python")


def set_up() -> list[str]:
    """Gives the command that runs Python."""
    if not WINDOWS_PYTHON.exists():
        say("setting Wine up")
        _from_conda(WINDOWS_PYTHON, "python=3.11")
        run("winecfg", "-v", "win10", **VARIABLES)
    once("wine-libraries", f"{LOCK.read_text('utf-8')}{WINDOWS_PYTHON.stat().st_ino}", _install_libraries)
    # Its output has to be a pipe: Wine's Python does not start with a file.
    return ["bash", "-o", "pipefail", "-c", 'wine "$@" 2>&1 | cat', "bash", str(WINDOWS_PYTHON / "python.exe")]


def _from_conda(folder: Path, package: str) -> None:
    run(
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        folder,
        "--platform=win-64",
        "--channel=conda-forge",
        package,
    )


def _install_libraries() -> None:
    # pip would judge each line's condition by the system that it runs on.
    wanted = [
        line.partition(";")[0].strip() for line in LOCK.read_text("utf-8").splitlines() if not ELSEWHERE.search(line)
    ]
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--upgrade", "--no-deps", "--no-compile", "--target", PACKAGES)
    plain = [name for name in wanted if name.startswith("antlr4")]  # It is pure Python, and has no wheel.
    run(
        *pip,
        "--platform=win_amd64",
        "--python-version=3.11",
        "--only-binary=:all:",
        *(n for n in wanted if n not in plain),
    )
    run(*pip, *plain, llama.source(), **llama.WITHOUT_LIBRARIES)
    _stand_in_for_system_libraries()


def _stand_in_for_system_libraries() -> None:
    """Windows has these and Wine 8 lacks them, or parts of them. They go into Wine's own folder, not the installer."""
    shutil.copy(WINDOWS_PYTHON / "ucrtbase.dll", SYSTEM)
    _forward("bcryptprimitives", {"ProcessPrng": "advapi32.SystemFunction036"})
    _from_conda(HOME / "icu", "icu")
    for library in (HOME / "icu" / "Library" / "bin").glob("icu[ud][ct][0-9]*.dll"):
        shutil.copy(library, SYSTEM)
    version = next(SYSTEM.glob("icuuc[0-9]*.dll")).stem.removeprefix("icuuc")
    imports = subprocess.check_output(["objdump", "-p", PACKAGES / "PySide6" / "Qt6Core.dll"], text=True)
    names = imports.partition("DLL Name: icuuc.dll")[2].partition("\n\n")[0].splitlines()[2:]
    _forward("icuuc", {name: f"icuuc{version}.{name}_{version}" for name in (line.split()[-1] for line in names)})


def _forward(library: str, functions: dict[str, str]) -> None:
    exports = HOME / f"{library}.def"
    exports.write_text("EXPORTS\n" + "".join(f"{name} = {target}\n" for name, target in functions.items()))
    run("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", SYSTEM / f"{library}.dll", exports)
