"""Which language model the settings call for."""

from collections.abc import Callable
from contextlib import suppress

from stillroom.core.errors import BadInput
from stillroom.core.settings import Settings
from stillroom.inference.catalogue import chosen_model
from stillroom.inference.interface import LanguageModel
from stillroom.inference.local import LocalModel

DECIDING = {"model", "server", "server_model", "temperature", "reply_tokens", "context_tokens", "request_seconds"}


def provider_for(settings: Settings) -> LanguageModel | None:
    if settings.server:
        # Imported here, so that a question asked with no server does not wait for httpx.
        from stillroom.inference.server import ServerModel

        return ServerModel(settings)
    path = chosen_model(settings.model)
    return LocalModel(path, settings) if path else None


class Providers:
    """Each model is made once, and kept until the settings that it depends on change."""

    def __init__(self, settings: Callable[[], Settings]) -> None:
        self._settings = settings
        self.standin: LanguageModel | None = None
        self._made: dict[str, LanguageModel] = {}
        self._made_with: dict[str, object] = {}

    @property
    def has_a_model(self) -> bool:
        """Say whether a language model is available, without loading it."""
        settings = self._settings()
        with suppress(BadInput):  # A model that is named, and is not there.
            return bool(self.standin or settings.server or chosen_model(settings.model))
        return False

    def get(self, name: str = "") -> LanguageModel | None:
        """`name` is a skill's own model: one on the server if a server is in use, and otherwise a local one."""
        if self.standin:
            return self.standin
        settings = self._settings()
        if (deciding := settings.model_dump(include=DECIDING)) != self._made_with:
            self.close()
            self._made_with = deciding
        if name and (settings.server or settings.model.lower() != "none"):
            settings = settings.changed(model=name, server_model=name)
        if name not in self._made and (model := provider_for(settings)):
            self._made[name] = model
        return self._made.get(name)

    async def release(self) -> None:
        for model in [model for model in self._made.values() if isinstance(model, LocalModel)]:
            await model.release()

    def close(self) -> None:
        while self._made:
            self._made.popitem()[1].close()
