"""A copy with a passphrase, in the age format."""

from pathlib import Path

import pyrage

from stillroom.core.errors import BadInput, NeedsPassword
from stillroom.core.outputs import writing_output

LOCKED = ".age"
MOST_LOCKED_BYTES = 2_000_000_000


def check_free(out: Path) -> None:
    if out.exists():
        raise BadInput(f"{out.name} is already there, and a project is never overwritten. Choose another name.")


def locked(path: Path, passphrase: str) -> bytes:
    if path.stat().st_size > MOST_LOCKED_BYTES:
        raise BadInput("A copy with a passphrase can be up to 2 GB. Leave out the rows or the documents.")
    return bytes(pyrage.passphrase.encrypt(path.read_bytes(), passphrase))


def unlock(path: Path, passphrase: str | None, out: Path) -> Path:
    check_free(out)
    if not passphrase:
        raise NeedsPassword(path, was_given=False)
    try:
        data = pyrage.passphrase.decrypt(path.read_bytes(), passphrase)
    except pyrage.DecryptError as error:
        raise NeedsPassword(path, was_given=True) from error
    with writing_output(out) as partial:
        partial.write_bytes(data)
    return out
