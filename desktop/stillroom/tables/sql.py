"""Names and values, quoted for SQL. Users' text enters a query only through these."""

from stillroom.tables.records import ColumnType

SQL_TYPES: dict[ColumnType, str] = {
    "integer": "BIGINT",
    "number": "DOUBLE",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "datetime": "TIMESTAMP",
    "text": "VARCHAR",
}
ROW = "__row"
"""Each row's position in the table that a query reads."""


def name_sql(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text_sql(text: object) -> str:
    return "'" + str(text).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def names_sql(names: list[str]) -> str:
    return ", ".join(map(name_sql, names))
