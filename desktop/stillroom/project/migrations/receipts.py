"""Format 1 tables keep their values. Their receipts are marked, so that the window can offer today's reading."""

import sqlite3

from stillroom.project.migrations.stored import Body, rewrite


def convert(connection: sqlite3.Connection) -> None:
    rewrite(connection, "sources", _marked)


def _marked(source: Body) -> None:
    source["receipt"]["is_of_format_1"] = True
