"""Format 1 noted what was read as strings such as "version 3". They become records that prove no more than that."""

import sqlite3
from collections.abc import Iterable
from itertools import pairwise

from stillroom.project.migrations.stored import Body, bodies, rewrite

ENGINES_WITH_A_TRACE = ("plan", "profile", "study")
LONGEST_CHAT_NAME = 40


def convert(connection: sqlite3.Connection) -> None:
    versions = bodies(connection, "versions")
    datasets = bodies(connection, "datasets")
    documents = list(bodies(connection, "documents"))
    messages = bodies(connection, "messages")
    chats: dict[int, list[int]] = {}
    for id, message in messages.items():
        chats.setdefault(message["chat"], []).append(id)
    following = {first: second for ids in chats.values() for first, second in pairwise(ids)}
    preceding = {second: first for first, second in following.items()}

    def read_by(id: int) -> Body:
        message = messages[id]
        if message["role"] == "analyst":
            reply = following.get(id)
            if reply and messages[reply].get("reply"):
                return read_by(reply)
            return _whole(versions, documents)
        read = _from_strings(message.get("read", []))
        reply_body = message.get("reply")
        if reply_body and reply_body.get("engine") not in ENGINES_WITH_A_TRACE and not read["documents"]:
            return read | {"documents": documents}
        return read

    def convert_message(message: Body) -> None:
        message["read"] = read_by(message["id"])
        reply = message.get("reply") or {}
        for outcome in filter(None, [reply.get("outcome"), *(step.get("outcome") for step in reply.get("steps", []))]):
            outcome["read"] = _whole(outcome.pop("versions", []))
        for option in reply.get("options", []):
            if option.get("message") and message["id"] in preceding:
                option["then_ask"] = messages[preceding[message["id"]]]["text"]

    def convert_chat(chat: Body) -> None:
        for id in chats.get(chat["id"], [])[:1]:
            first_words = " ".join(messages[id]["text"].split())
            if first_words.startswith(chat["name"][: LONGEST_CHAT_NAME - 1]):
                chat["named_after"] = id

    def convert_source(source: Body) -> None:
        source["made_from"] = _from_strings(source.get("made_from", []))

    def convert_lesson(lesson: Body) -> None:
        lesson["read"] = _whole(each["history"][-1] for each in datasets.values() if each["name"] == lesson["table"])

    rewrite(connection, "messages", convert_message)
    rewrite(connection, "chats", convert_chat)
    rewrite(connection, "sources", convert_source)
    rewrite(connection, "lessons", convert_lesson)


def _from_strings(parts: list[str]) -> Body:
    def numbers(kind: str) -> list[int]:
        return [int(part.split()[1]) for part in parts if part.startswith(kind)]

    return _whole(numbers("version "), numbers("document "))


def _whole(versions: Iterable[int], documents: Iterable[int] = ()) -> Body:
    tables = [{"version": id, "columns": None} for id in versions]
    return {"tables": tables, "documents": list(documents), "smallest_group": 0}
