"""llama.cpp's libraries for any processor. pip's build is tied to the one that compiled it."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from app import BUILD, SYSTEM_NAMES
from start import LOCK, PYTHON, run, say

REQUIREMENT = re.findall(r"(?m)^llama-cpp-python==\S+", LOCK.read_text("utf-8"))[0]
# llama.cpp takes the best that the processor can run: no AVX, AVX2, or AVX-512 without and with VNNI.
VARIANTS = ("sse42", "haswell", "skylakex", "icelake")
OFF = (
    "GGML_NATIVE",
    "GGML_OPENMP",
    "GGML_CCACHE",
    "LLAMA_OPENSSL",
    *(f"LLAMA_BUILD_{part}" for part in ("COMMON", "TOOLS", "TESTS", "EXAMPLES", "SERVER", "APP")),
)
MINGW = {
    "CMAKE_SYSTEM_NAME": "Windows",
    "CMAKE_SYSTEM_PROCESSOR": "AMD64",
    "CMAKE_C_COMPILER": "x86_64-w64-mingw32-gcc-posix",
    "CMAKE_CXX_COMPILER": "x86_64-w64-mingw32-g++-posix",
    "CMAKE_C_FLAGS": "-D_WIN32_WINNT=0x0601",  # MinGW 12 lacks a header that later versions of Windows would need.
}
MINGW_RUNTIME = ("libstdc++-6.dll", "libgcc_s_seh-1.dll", "libwinpthread-1.dll")
WITHOUT_LIBRARIES = {"CMAKE_ARGS": "-DLLAMA_BUILD=OFF"}


def source() -> Path:
    """That of the locked llama-cpp-python, whose Python has to match its own copy of llama.cpp."""
    folder = BUILD / REQUIREMENT.replace("-", "_").replace("==", "-")
    if not folder.exists():
        run(
            PYTHON,
            "-m",
            "pip",
            "download",
            "--quiet",
            "--no-deps",
            "--no-binary=llama-cpp-python",
            "-d",
            BUILD,
            REQUIREMENT,
        )
        with tarfile.open(f"{folder}.tar.gz") as archive:
            archive.extractall(BUILD, filter="data")
        # It has no option for some of its fourteen variants, and all would take three times as long.
        recipe = folder / "vendor" / "llama.cpp" / "ggml" / "src" / "CMakeLists.txt"
        others = rf"(?m)^ *ggml_add_cpu_backend_variant\((?!{'|'.join(VARIANTS)}).*"
        recipe.write_text(re.sub(others, "", recipe.read_text("utf-8")), "utf-8")
    return folder


def compile_for(system: str) -> Path:
    """Gives the folder of the libraries. CMake skips what it has compiled before."""
    say("compiling llama.cpp for every processor")
    work = source() / f"build-{SYSTEM_NAMES[system]}"
    has_variants = platform.machine().lower() in ("x86_64", "amd64") and system != "darwin"
    options = dict.fromkeys(OFF, "OFF") | {"BUILD_SHARED_LIBS": "ON", "CMAKE_BUILD_TYPE": "Release"}
    options |= {"CMAKE_BUILD_RPATH_USE_ORIGIN": "ON", "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON"}
    options |= dict.fromkeys(("GGML_BACKEND_DL", "GGML_CPU_ALL_VARIANTS") if has_variants else (), "ON")
    options |= MINGW if system != sys.platform else {}
    run(
        "cmake",
        "--log-level=WARNING",
        "-S",
        source() / "vendor" / "llama.cpp",
        "-B",
        work,
        *(f"-D{n}={v}" for n, v in options.items()),
    )
    run("cmake", "--build", work, "--config", "Release", "--parallel", min(os.cpu_count() or 2, 8), "--target", "llama")
    (out := work / "libraries").mkdir(exist_ok=True)
    for library in (path for path in (work / "bin").rglob("*") if path.suffix in (".so", ".dll", ".dylib")):
        shutil.copy2(library, out)
    for name in MINGW_RUNTIME if system != sys.platform else ():
        shutil.copy2(
            subprocess.check_output([MINGW["CMAKE_CXX_COMPILER"], f"-print-file-name={name}"], text=True).strip(), out
        )
    return out
