"""What an administrator has forbidden on this computer. No setting or variable can loosen it."""

import json
import sys
from pathlib import Path
from typing import Literal, get_args

from stillroom.core.errors import BadInput

Ability = Literal["servers", "web search", "mcp", "python"]
FILE = Path(
    {"win32": "C:/ProgramData/Stillroom", "darwin": "/Library/Application Support/Stillroom"}.get(
        sys.platform, "/etc/stillroom"
    ),
    "policy.json",
)


def forbidden() -> set[str]:
    """A file that is there but cannot be understood forbids everything."""
    try:
        named = {word.lower() for word in json.loads(FILE.read_bytes())["forbid"]}
    except FileNotFoundError:
        return set()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        named = {"?"}
    return named if named <= set(get_args(Ability)) else set(get_args(Ability))


def require(ability: Ability) -> None:
    if ability in forbidden():
        raise BadInput(f"This computer’s administrator has forbidden that ({ability}), in {FILE}.")
