"""The base of everything that is stored or sent as JSON."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # Building validators on first use keeps short commands quick.
    model_config = ConfigDict(defer_build=True, frozen=True, ser_json_inf_nan="constants")

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)


class Stored(Record):
    """A record with a row of its own in the project file. Its id is 0 until it is added."""

    id: int = 0
