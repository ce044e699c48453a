"""Which models there are, which are installed, and which to use."""

import json
import sys
from pathlib import Path

import psutil

from stillroom.core.children import IS_FROZEN
from stillroom.core.errors import BadInput
from stillroom.core.paths import bundled, user_folder
from stillroom.core.record import Record
from stillroom.core.wording import find_name

LANGUAGE = "language"
ENCODER_ROLES = ("embedding", "reranking", "reading")
NO_MODEL = "No language model is installed or switched on. Add one in Settings, or with “stillroom models install”."


class Entry(Record):
    name: str
    role: str = LANGUAGE
    repository: str = ""
    files: dict[str, str] = {}
    """What is fetched from the repository, each with its SHA-256 where that is pinned."""
    quantisation: str = ""
    """Set where the hub has safetensors, which are converted on installing."""
    licence: str = ""
    gigabytes: float = 0
    memory_gigabytes: float = 0

    @property
    def path(self) -> Path:
        """A language model is a file, and an encoder a folder. A checkout keeps its encoders, as an installer does."""
        if self.role == LANGUAGE:
            files = [folder / f"{self.name}.gguf" for folder in _language_folders()]
            return next((file for file in files if file.exists()), files[0])
        ours = bundled("models", "downloads", self.name)
        return ours if ours.exists() or bundled("pyproject.toml").exists() else user_folder("models") / self.name

    @property
    def installed(self) -> bool:
        return self.path.exists()

    @property
    def fits(self) -> bool:
        # A computer sold with 8 GB shows a little less.
        return psutil.virtual_memory().total / 2**30 >= 0.9 * self.memory_gigabytes


def _language_folders() -> list[Path]:
    """The user's, then the installer's. That one is beside the app's own files, so that an upgrade leaves it alone."""
    return [user_folder("models"), *([Path(sys.prefix).parent / "models"] if IS_FROZEN else [])]


def catalogue() -> list[Entry]:
    """Those that the user added, then the catalogued ones, best first."""
    known = [Entry(**entry) for entry in json.loads(bundled("models", "catalogue.json").read_bytes())]
    files = {path.stem: path for folder in _language_folders() for path in sorted(folder.glob("[!.]*.gguf"))}
    added = [Entry(name=name, gigabytes=round(path.stat().st_size / 1e9, 2)) for name, path in files.items()]
    return [entry for entry in added if entry.name not in {other.name for other in known}] + known


def find_entry(name: str) -> Entry:
    entries = {entry.name: entry for entry in catalogue()}
    return entries[find_name(name, list(entries), "model")]


def check_gguf(path: Path) -> Path:
    try:
        with path.open("rb") as file:
            if file.read(4) == b"GGUF":
                return path
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    raise BadInput(f"{path.name} is not a language model in the GGUF format.")


def best_installed(role: str) -> Path | None:
    return next((entry.path for entry in catalogue() if entry.role == role and entry.installed and entry.fits), None)


def chosen_model(setting: str) -> Path | None:
    """The file for a `model` setting: auto, none, a name or a path."""
    if setting.lower() == "none":
        return None
    if setting.lower() == "auto":
        return best_installed(LANGUAGE)
    if setting.lower().endswith(".gguf") or Path(setting).is_file():
        return check_gguf(Path(setting).resolve())
    entry = find_entry(setting)
    if entry.role != LANGUAGE:
        raise BadInput(f"{entry.name} is for {entry.role}, and is not a language model.")
    if not entry.installed:
        raise BadInput(f"The language model {entry.name} is not installed. Run: stillroom models install {entry.name}")
    return entry.path
