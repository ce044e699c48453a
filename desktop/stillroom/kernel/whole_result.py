"""Inside the kernel: writing all the rows of a query to a file, where there are too many to send."""

from pathlib import Path

from stillroom.tables.engine import connect
from stillroom.tables.records import LINE


def write(sql: str, files: dict[str, str], out: str) -> None:
    with connect(Path.cwd()) as database:
        for name, file in files.items():
            database.read_parquet(str(Path(file).resolve())).project(f"* EXCLUDE ({LINE})").create_view(name)
        database.sql(sql).write_parquet(str(Path(out).resolve()))
