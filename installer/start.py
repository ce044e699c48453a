"""Set Stillroom up from a checkout and start it. It needs only Python 3.11 or newer.

python installer/start.py              open the window
python installer/start.py ARGUMENTS    run `stillroom ARGUMENTS`
python installer/start.py --test       run the tests, with no screen; further arguments go to pytest
python installer/start.py --set-up     only make the environment, with the encoders
"""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
LOCK = ROOT / "installer" / "requirements.lock"
TEST_MODEL = "smollm2-135m"
# Each entry lists the names that one package has in different releases.
DEBIAN_PACKAGES = [
    *(
        "build-essential",
        "cmake",
        "libgomp1",
        "fonts-dejavu-core",
        "libfontconfig1",
        "libegl1",
        "libgl1",
    ),
    *("libdbus-1-3", "libglib2.0-0t64 libglib2.0-0", "libxkbcommon0", "libxkbcommon-x11-0", "libxcb-cursor0"),
    *("libxcb-icccm4", "libxcb-keysyms1", "libxcb-shape0", "libxcb-xkb1", "libxcb-image0", "libxcb-render-util0"),
]
LLAMA_BUILD = {
    "CMAKE_BUILD_PARALLEL_LEVEL": "2",
    "CMAKE_ARGS": " ".join(
        f"-D{part}=OFF"
        for part in ("LLAVA_BUILD", "LLAMA_BUILD_COMMON", "LLAMA_BUILD_TOOLS", "LLAMA_CURL", "LLAMA_OPENSSL")
    ),
}


def say(text: str) -> None:
    print(f"Stillroom: {text}", file=sys.stderr, flush=True)


def run(*command: object, **variables: str) -> None:
    """Its output goes to standard error, so that a command's JSON stays alone on standard output."""
    done = subprocess.run(
        list(map(str, command)), env=os.environ | variables, stdout=sys.stderr, stdin=subprocess.DEVNULL
    )
    if done.returncode:
        raise SystemExit(f"Stillroom: set-up failed at: {' '.join(map(str, command))}")


def once(name: str, inputs: str, step: Callable[[], object]) -> None:
    """Do a step unless it was last done with the same inputs. One that returns False is tried again next time."""
    stamp = ENVIRONMENT / f"{name}.done"
    digest = hashlib.sha256(inputs.encode()).hexdigest()
    if (not stamp.exists() or stamp.read_text() != digest) and step() is not False:
        stamp.write_text(digest)


def install_system_packages() -> None:
    if not shutil.which("apt-get"):
        return

    def answers(*command: str) -> str:
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}).stdout

    listing = answers("dpkg-query", "-W", "-f", "${Package} ${db:Status-Status}\n").splitlines()
    present = {line.split()[0] for line in listing if line.endswith(" installed")}
    wanted = DEBIAN_PACKAGES + ([f"python3.{sys.version_info.minor}-venv"] if sys.base_prefix == "/usr" else [])
    missing = [names.split() for names in wanted if not present & set(names.split())]
    if not missing:
        return
    say(f"installing system packages: {', '.join(names[-1] for names in missing)}")
    apt = [*(["sudo"] if os.geteuid() != 0 else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    run(*apt, "update")
    offered = [next((name for name in names if answers("apt-cache", "show", name)), names[-1]) for names in missing]
    run(*apt, "install", "-y", "--no-install-recommends", *offered)


def install_libraries() -> None:
    say("installing libraries. Compiling llama.cpp takes a few minutes the first time.")
    run(PYTHON, "-m", "pip", "install", "--no-deps", "-r", LOCK, **LLAMA_BUILD)
    run(PYTHON, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--quiet", "-e", ROOT)


def set_up() -> None:
    install_system_packages()
    if not (ENVIRONMENT / "pyvenv.cfg").exists() or not PYTHON.exists():
        say(f"making {ENVIRONMENT.name}")
        venv.create(ENVIRONMENT, with_pip=True, clear=True, symlinks=sys.platform != "win32")
    once(
        "libraries", f"{ROOT}{LOCK.read_text('utf-8')}{(ROOT / 'pyproject.toml').read_text('utf-8')}", install_libraries
    )


def stillroom(*arguments: object) -> int:
    return subprocess.run([str(PYTHON), "-m", "stillroom", *map(str, arguments)]).returncode


def install_models(without: str, *roles: str) -> bool:
    say(f"choosing models for {', '.join(roles)}")
    done = subprocess.run([str(PYTHON), "-m", "stillroom", "models", "install", *roles], stdout=sys.stderr)
    if done.returncode:
        say(f"carrying on without. {without}")
    return not done.returncode


def install_test_server() -> None:
    say("installing llama-server, for the tests of the server provider")
    folder = ENVIRONMENT / "test-home" / "llama-server"
    run("micromamba", "create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge", "llama.cpp=*=cpu*")


def analyse_the_sample() -> int:
    say("there is no display, so here is the sample project, analysed in the terminal.")
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "sample.stillroom")
        added = stillroom("add", project, ROOT / "resources" / "samples" / "customers.csv", "--quiet")
        return added or stillroom("analyze", project, "--target", "churned", "--seconds", 20, "--yes")


def main(arguments: list[str]) -> int:
    if tuple(map(int, platform.python_version_tuple()[:2])) < (3, 11):
        raise SystemExit(f"Stillroom needs Python 3.11 or newer, and this is {platform.python_version()}.")
    set_up()
    catalogue = (ROOT / "models" / "catalogue.json").read_text("utf-8")
    without = "Documents are searched by keyword alone."
    once("encoders", catalogue, lambda: install_models(without, "embedding", "reranking", "reading"))
    if arguments == ["--set-up"]:
        return 0
    if arguments[:1] == ["--test"]:
        # The tests' model is kept apart from the user's own.
        home = {"STILLROOM_HOME": str(ENVIRONMENT / "test-home")}
        run(PYTHON, "-m", "stillroom", "models", "install", TEST_MODEL, **home)
        if sys.platform == "linux" and shutil.which("micromamba"):
            once("llama-server", "", install_test_server)
        return subprocess.run([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=ROOT).returncode
    if os.environ.get("STILLROOM_MODEL", "auto") == "auto" and arguments[:1] != ["models"]:
        once("model", catalogue, lambda: install_models("Only the agent needs one.", "language"))
    sys.path.insert(0, str(ROOT / "desktop"))
    from stillroom.ui import has_display

    return stillroom(*arguments) if arguments or has_display() else analyse_the_sample()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
