"""Outcomes that are expected, and whose message is fit to show to an analyst."""

from pathlib import Path


class StillroomError(Exception):
    """The work failed. The command line exits with 1."""


class BadInput(StillroomError):
    """A wrong call, setting or file. The command line exits with 2."""


class Busy(BadInput):
    """Something else is running, and this has to wait for it."""


class Stopped(StillroomError):
    """The analyst pressed Stop."""


class Retryable(StillroomError):
    """The same call may well work a second time."""


class NeedsPassword(BadInput):
    def __init__(self, path: Path, was_given: bool) -> None:
        super().__init__(f"{path.name} needs {'another' if was_given else 'its'} password.")
        self.path = path
