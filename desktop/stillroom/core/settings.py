"""The user's settings: a JSON file, overridden by STILLROOM_* variables."""

import json
import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from stillroom.core.errors import BadInput
from stillroom.core.paths import user_folder, written_whole
from stillroom.core.record import Record


class Settings(Record):
    theme: Literal["system", "light", "dark"] = Field("system", title="Theme")
    model: str = Field("auto", title="Language model")
    good_score: float = Field(0.85, ge=0, le=1, title="Finish when the score is above")
    weak_score: float = Field(0.65, ge=0, le=1, title="Rework the data when it is below")
    gate_seconds: float = Field(600, gt=0, le=86_400, title="Park an unanswered stage after (seconds)")
    cell_seconds: float = Field(600, gt=0, le=86_400, title="Time limit of a cell (seconds)")
    kernel_memory_share: float = Field(0.6, ge=0.05, le=1, title="Share of memory for the kernel")


def _file() -> Path:
    return user_folder() / "settings.json"


def _stored() -> dict[str, Any]:
    try:
        return dict(json.loads(_file().read_bytes())) if _file().exists() else {}
    except (ValueError, TypeError) as error:
        raise BadInput(f"{_file()} is not a settings file ({error}). Correct it or delete it.") from error


def load_settings(**overrides: Any) -> Settings:
    variables = {name: os.environ.get(f"STILLROOM_{name.upper()}") or None for name in Settings.model_fields}
    given = {name: value for layer in (variables, overrides) for name, value in layer.items() if value is not None}
    try:
        return Settings.model_validate(_stored() | given)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"The setting “{first['loc'][0]}” cannot be {first['input']!r}. {first['msg']}.") from error


def save_settings(**changes: Any) -> None:
    with written_whole(_file()) as partial:
        partial.write_text(json.dumps(_stored() | changes, indent=1), "utf-8")
