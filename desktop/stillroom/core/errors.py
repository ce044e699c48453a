"""Outcomes that are expected, and whose message is fit to show to an analyst."""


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
