"""Putting one question to a skill, for an answer of a given shape."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from stillroom.agent.actions import object_of, partial_json
from stillroom.agent.memory import within
from stillroom.agent.prompts import instructions
from stillroom.agent.skills import Skill, load_skills
from stillroom.agent.tools import TOOLS
from stillroom.core.errors import BadInput
from stillroom.inference.catalogue import NO_MODEL
from stillroom.inference.interface import LanguageModel, Messages, Request, complete
from stillroom.inference.local import LocalModel


class Consultant:
    def __init__(
        self, model_named: Callable[[str], LanguageModel | None], release: Callable[[], Awaitable[None]]
    ) -> None:
        self._model_named = model_named
        self.release = release
        """Unloads the local models that are idle."""

    def skills(self) -> dict[str, Skill]:
        return load_skills(list(TOOLS))

    def model_for(self, skill: Skill) -> LanguageModel:
        if not (model := self._model_named(skill.model)):
            raise BadInput(NO_MODEL)
        return model

    def is_left_to_the_laptop(self, name: str) -> bool:
        """Whether the skill would be run by a local model that was not chosen for it."""
        skill = self.skills()[name]
        return not skill.model and isinstance(self.model_for(skill), LocalModel)

    async def ask(
        self, name: str, facts: list[str], asked: str, properties: dict[str, Any], most_tokens: int | None = None
    ) -> dict[str, Any]:
        """Some servers ignore the shape, so check what comes back."""
        skill = self.skills()[name]
        model = self.model_for(skill)
        form = json.dumps({key: _example(part) for key, part in properties.items()})

        def build(room: int) -> Messages:
            return [
                {"role": "system", "content": instructions(skill.prompt, facts=facts, room=room * 2 // 3)},
                {"role": "user", "content": f"{asked}\nReply in JSON: {form}"},
            ]

        messages = await within(model, model.context * 3 // 4, build)
        return partial_json(
            await complete(model, Request(messages=messages, shape=object_of(properties), most_tokens=most_tokens)),
            whole=True,
        )


def _example(schema: dict[str, Any]) -> Any:
    if "anyOf" in schema:
        return dict.fromkeys(schema["anyOf"][0]["properties"], "...")
    return [_example(schema["items"])] if "items" in schema else " or ".join(schema.get("enum", ["..."]))
