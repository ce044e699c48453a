"""Who did something, and when."""

import getpass
from datetime import UTC, datetime


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # An account with no name.
        return "someone"
