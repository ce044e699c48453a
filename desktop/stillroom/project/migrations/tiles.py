"""Format 1 kept a place in the report, and a title, on each message and model. Now a tile holds them."""

import json
import sqlite3

from stillroom.project.migrations.stored import Body, rewrite


def convert(connection: sqlite3.Connection) -> None:
    tiles: list[Body] = []

    def take_from_model(model: Body) -> None:
        place, title = int(model.pop("pinned", 1)), model.pop("title", "")
        if place:
            tiles.append({"place": place, "title": title, "model": model["id"], "shows": "chart"})

    def take_from_message(message: Body) -> None:
        place, title = int(message.pop("pinned", 0)), message.pop("title", "")
        if place:
            tiles.append({"place": place, "title": title, "message": message["id"]})

    rewrite(connection, "models", take_from_model)
    rewrite(connection, "messages", take_from_message)
    for place, tile in enumerate(sorted(tiles, key=lambda each: each["place"]), 1):
        connection.execute("INSERT INTO tiles (body) VALUES (?)", [json.dumps(tile | {"place": place})])
