"""Names and values, quoted for SQL. Users' text enters a query only through these."""

from stillroom.tables.records import ColumnType

SQL_TYPES: dict[ColumnType, str] = {
    "integer": "BIGINT",
    "number": "DOUBLE",
    "boolean": "BOOLEAN",
    "date": "DATE",
    "datetime": "TIMESTAMP",
    "time": "TIME",
    "duration": "DECIMAL(18, 7)",
    "text": "VARCHAR",
}
ROW = "__row"
"""Each row's position in the table that a query reads."""


def name_sql(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text_sql(text: object) -> str:
    return "'" + str(text).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def as_text_sql(value: str, kind: ColumnType) -> str:
    """A duration is written as the grid shows it, and not as its seconds."""
    if kind != "duration":
        return f"CAST({value} AS VARCHAR)"
    interval = f"to_microseconds(CAST(CAST({value} AS DOUBLE) * 1e6 AS BIGINT))"
    return rf"regexp_replace(CAST({interval} AS VARCHAR), '^(-?)0', '\1')"


def as_type_sql(value: str, kind: ColumnType) -> str:
    return f"CAST({value} AS {SQL_TYPES[kind]})"


def names_sql(names: list[str]) -> str:
    return ", ".join(map(name_sql, names))
