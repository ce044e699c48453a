"""A format 1 document whose file was stored is marked, so that today's reader can read it again."""

import sqlite3

from stillroom.project.migrations.stored import Body, rewrite


def convert(connection: sqlite3.Connection) -> None:
    rewrite(connection, "documents", _marked)


def _marked(document: Body) -> None:
    document["is_to_be_read_again"] = bool(document.get("file"))
