"""The user's settings: a JSON file, overridden by STILLROOM_* variables."""

import json
import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from stillroom.core.errors import BadInput
from stillroom.core.paths import user_folder, written_whole
from stillroom.core.policy import Ability, forbidden, require
from stillroom.core.record import Record

ADDRESS = r"^$|^https?://[^\s@?#/]+(/[^\s?#]*)?$"
ActionMode = Literal["auto", "grammar", "tools", "text"]


class ToolServer(Record):
    """An MCP server."""

    name: str = Field(pattern=r"^[A-Za-z]\w{0,19}$")
    address: str = Field(min_length=1)
    """A URL, or a command that speaks over standard input and output."""
    safe: list[str] = []
    """Its tools that the user lets run unasked."""
    seconds: float = Field(30, gt=0)


class Settings(Record):
    """A project file holds none of these, so it can never switch a server on."""

    theme: Literal["system", "light", "dark"] = Field("system", title="Theme")
    persona: Literal["plain", "technical"] = Field("plain", title="Wording of replies")
    good_score: float = Field(0.85, ge=0, le=1, title="Finish when the score is above")
    weak_score: float = Field(0.65, ge=0, le=1, title="Rework the data when it is below")
    gate_seconds: float = Field(600, gt=0, le=86_400, title="Wait for an approval up to (seconds)")
    cell_seconds: float = Field(600, gt=0, le=86_400, title="Time limit of a cell (seconds)")
    kernel_memory_share: float = Field(0.6, ge=0.05, le=1, title="Share of memory for the kernel")
    remember_projects: bool = Field(False, title="Find similar work in my other projects")
    model: str = Field("auto", title="Language model")
    server: str = Field("", pattern=ADDRESS, title="Or a server’s address")
    server_model: str = Field("", title="The server’s model")
    temperature: float = Field(0, ge=0, le=2, title="Temperature")
    reply_tokens: int = Field(512, ge=16, le=32_768, title="Longest reply (tokens)")
    context_tokens: int = Field(0, ge=0, le=1_000_000, title="Context (tokens; 0 for the usual)")
    request_seconds: float = Field(300, gt=0, le=86_400, title="Time limit of a request (seconds)")
    mode: ActionMode = Field("auto", title="How tools are called")
    max_steps: int = Field(8, ge=1, le=100, title="Most steps for a question")
    max_tool_errors: int = Field(5, ge=1, le=100, title="Most tool errors for a question")
    search_address: str = Field("", pattern=ADDRESS, title="Web search address")
    search_kind: Literal["searxng", "tavily"] = Field("searxng", title="Web search service")
    tool_servers: list[ToolServer] = []


def _file() -> Path:
    return user_folder() / "settings.json"


def _stored() -> dict[str, Any]:
    try:
        return dict(json.loads(_file().read_bytes())) if _file().exists() else {}
    except (ValueError, TypeError) as error:
        raise BadInput(f"{_file()} is not a settings file ({error}). Correct it or delete it.") from error


def _checked(values: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] in (("server",), ("search_address",)):  # It is not quoted, as it may hold a password.
            raise BadInput("The server’s address must be like http://host:8080/v1, with no password in it.") from None
        raise BadInput(f"The setting “{first['loc'][0]}” cannot be {first['input']!r}. {first['msg']}.") from error


def load_settings(**overrides: Any) -> Settings:
    variables = {name: os.environ.get(f"STILLROOM_{name.upper()}") or None for name in Settings.model_fields}
    given = {name: value for layer in (variables, overrides) for name, value in layer.items() if value is not None}
    if "model" in given:  # Naming a model, or none, sets a saved server aside.
        given.setdefault("server", "")
    off: dict[str, dict[str, Any]] = {
        "servers": {"server": ""},
        "web search": {"search_address": ""},
        "mcp": {"tool_servers": []},
    }
    return _checked(
        _stored() | given | {name: value for ability in forbidden() for name, value in off.get(ability, {}).items()}
    )


def save_settings(**changes: Any) -> None:
    abilities: dict[str, Ability] = {"server": "servers", "search_address": "web search", "tool_servers": "mcp"}
    for name in filter(changes.get, abilities):
        require(abilities[name])
    _checked(_stored() | changes)
    with written_whole(_file()) as partial:
        partial.write_text(json.dumps(_stored() | changes, indent=1), "utf-8")
