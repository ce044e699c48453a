"""Getting models onto the computer. This is the only code in Stillroom that uses the network."""

import hashlib
import os
import shutil
import ssl
import tempfile
from pathlib import Path

import httpx

from stillroom.core.errors import BadInput, StillroomError
from stillroom.core.paths import user_folder, written_whole
from stillroom.core.progress import Progress
from stillroom.inference.catalogue import LANGUAGE, Entry, catalogue, check_gguf


def install_best(role: str, progress: Progress) -> tuple[Entry, list[str]]:
    """The best catalogued model that fits this computer and can be fetched, and why better ones were passed over."""
    passed_over: list[str] = []
    for entry in (entry for entry in catalogue() if entry.repository and entry.role == role):
        try:
            if not entry.fits:
                raise StillroomError(f"{entry.name} needs {entry.memory_gigabytes:g} GB of memory.")
            return install(entry, progress), passed_over
        except StillroomError as error:
            passed_over.append(str(error))
    raise StillroomError(f"No {role} model could be installed. {' '.join(passed_over)}")


def install(entry: Entry, progress: Progress) -> Entry:
    if entry.installed:
        return entry
    try:
        entry.path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=entry.path.parent) as name:
            folder = Path(name)
            for file, sha256 in entry.files.items():
                if _download(entry, file, folder, progress) != sha256 and sha256:
                    raise StillroomError(f"{entry.name} arrived damaged or changed: the checksum of {file} is wrong.")
            _prepare(entry, folder, progress).replace(entry.path)
    except httpx.HTTPStatusError as error:
        raise StillroomError(
            f"{entry.name} cannot be fetched: the hub answered {error.response.status_code}."
        ) from error
    except (httpx.HTTPError, OSError) as error:
        raise StillroomError(f"{entry.name} cannot be fetched: {error}.") from error
    return entry


def _prepare(entry: Entry, folder: Path, progress: Progress) -> Path:
    if entry.role != LANGUAGE:
        return _prepare_encoder(entry, folder)
    if not entry.quantisation:
        return check_gguf(next(folder.glob("*.gguf")))
    from stillroom.inference.convert import convert_to_gguf

    return convert_to_gguf(folder, entry.name, entry.quantisation, progress)


def _prepare_encoder(entry: Entry, folder: Path) -> Path:
    from stillroom.inference.graphs import convert_to_onnx

    ready = folder / "ready"
    ready.mkdir()
    (folder / "tokenizer.json").replace(ready / "tokenizer.json")
    convert_to_onnx(folder, entry.role, ready / "model.onnx")
    return ready


def _download(entry: Entry, file: str, folder: Path, progress: Progress) -> str:
    url = f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co')}/{entry.repository}/resolve/main/{file}"
    digest = hashlib.sha256()
    timeout = httpx.Timeout(300, connect=10)
    # The system's certificates, so that a company's own proxy is trusted as it is by the browser.
    with httpx.stream(
        "GET", url, follow_redirects=True, timeout=timeout, verify=ssl.create_default_context()
    ) as response:
        size = int(response.raise_for_status().headers.get("content-length", 0))
        with (folder / file).open("wb") as out:
            for block in response.iter_bytes(1 << 20):
                out.write(block)
                digest.update(block)
                progress(f"Downloading {entry.name}", out.tell() / size if size else None)
    return digest.hexdigest()


def add_from(source: Path) -> list[str]:
    """Copy a GGUF file from a drive; or a folder's GGUF files, and the encoders that another computer installed.

    Gives the language models' names.
    """
    encoders = [e for e in catalogue() if e.role != LANGUAGE and (source / e.name / "model.onnx").is_file()]
    for entry in (entry for entry in encoders if not entry.installed):
        shutil.copytree(source / entry.name, entry.path)
    files = sorted(source.glob("*.gguf")) if source.is_dir() else [source]
    if not files and not encoders:
        raise BadInput(f"{source} holds no .gguf file.")
    names = [next((e.name for e in catalogue() if file.name in e.files), check_gguf(file).stem) for file in files]
    for file, name in zip(files, names, strict=True):
        try:
            with written_whole(user_folder("models") / f"{name}.gguf") as partial:
                shutil.copyfile(file, partial)
        except OSError as error:
            raise StillroomError(f"{file.name} cannot be copied: {error.strerror}.") from error
    return names
