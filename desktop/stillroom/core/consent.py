"""What this user has agreed to. It is kept on the computer, so that a project file can never claim it."""

import hashlib
from pathlib import Path

from stillroom.core.paths import user_folder


def _mark(parts: tuple[object, ...]) -> Path:
    return user_folder("accepted") / hashlib.sha256(repr(parts).encode()).hexdigest()


def is_accepted(*parts: object) -> bool:
    return _mark(parts).exists()


def set_accepted(*parts: object, accepted: bool = True) -> None:
    if accepted:
        _mark(parts).touch()
    else:
        _mark(parts).unlink(missing_ok=True)
