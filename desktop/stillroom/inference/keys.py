"""A server's key, which lives in the environment or the system's key store and nowhere else."""

import os
from contextlib import suppress

from stillroom.core.errors import BadInput

VARIABLE = "STILLROOM_SERVER_KEY"


def server_key(server: str, variable: str = VARIABLE) -> str:
    """Each address has its own stored key, so changing the address never sends a key elsewhere. It may block."""
    if key := os.environ.get(variable):
        return key.strip()
    import keyring

    with suppress(keyring.errors.KeyringError):
        return keyring.get_password("Stillroom", server) or ""
    return ""


def store_key(server: str, key: str) -> None:
    import keyring

    try:
        keyring.set_password("Stillroom", server, key.strip())
    except keyring.errors.KeyringError as error:
        raise BadInput(f"This computer has no key store that can be used. Set {VARIABLE} in its place.") from error
