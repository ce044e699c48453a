"""Skills: what the language model is told and may use for each job. The user's folder adds to ours, or overrides."""

from functools import cache
from pathlib import Path
from typing import Literal

import yaml
from pydantic import ConfigDict, Field, ValidationError

from stillroom.core.errors import BadInput
from stillroom.core.paths import bundled, user_folder
from stillroom.core.record import Record
from stillroom.core.runs import STAGES
from stillroom.core.wording import listed, words_of

GENERAL = "general"


class Skill(Record):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["chat", "stage", "specialist", "helper", "persona"]
    prompt: str = Field(min_length=1)
    tools: list[str] = []
    routes: list[str] = []
    """Words or phrases that send a chat message to this skill."""
    cues: dict[str, list[str]] = {}
    """Tools that a model under a grammar may call only if the message has one of these words or phrases."""
    model: str = ""

    def uncued(self, text: str) -> set[str]:
        return {tool for tool, cues in self.cues.items() if not _standing_in(text, cues)}


def load_skills(tool_names: list[str]) -> dict[str, Skill]:
    """By file name. The user's are read afresh each time, so an edit counts from the next question."""
    ours = _bundled()
    theirs = {path: _read(path) for path in sorted(user_folder("skills").glob("*.y*ml"))}
    for path, skill in theirs.items():
        if unknown := [name for name in skill.tools if name not in tool_names]:
            raise _mistake(path, "tools", f"there is no tool {unknown[0]}. There are {listed(tool_names, 20)}")
        if skill.kind != (kind := ours[path.stem].kind if path.stem in ours else "chat"):
            why = f"the stages are fixed: {listed(STAGES)}" if skill.kind == "stage" else f"it must be {kind}"
            raise _mistake(path, "kind", why)
        if path.stem not in ours and not skill.routes:
            raise _mistake(path, "routes", "a new skill needs at least one, or no message would reach it")
    return ours | {path.stem: skill for path, skill in theirs.items()}


def routed(skills: dict[str, Skill], text: str) -> Skill:
    """The chat skill with the longest route that stands in the text."""
    routes = {route: skill for skill in skills.values() if skill.kind == "chat" for route in skill.routes}
    found = _standing_in(text, list(routes))
    return routes[max(found, key=len)] if found else skills[GENERAL]


def _standing_in(text: str, phrases: list[str]) -> list[str]:
    spoken = f" {' '.join(words_of(text))} "
    return [phrase for phrase in phrases if words_of(phrase) and f" {' '.join(words_of(phrase))} " in spoken]


@cache
def _bundled() -> dict[str, Skill]:
    return {path.stem: _read(path) for path in bundled("resources", "skills").glob("*.yaml")}


def _read(path: Path) -> Skill:
    try:
        return Skill.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        line = (
            f" at line {error.problem_mark.line + 1}"
            if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark
            else ""
        )
        raise BadInput(f"The skill {path} is not valid YAML{line}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise _mistake(path, str(first["loc"][0]) if first["loc"] else "kind", first["msg"]) from error


def _mistake(path: Path, field: str, what: str) -> BadInput:
    return BadInput(f"The skill {path} has a mistake in “{field}”: {what}.")
