"""The analyst's own SQL. It runs in the confined kernel, on copies of the tables that it names."""

import asyncio
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from stillroom.core.catalogue import Format
from stillroom.core.chats import Message, Outcome
from stillroom.core.errors import BadInput
from stillroom.core.provenance import Provenance
from stillroom.core.wording import find_name, quoted
from stillroom.data.tables import Tables
from stillroom.data.weights import saying_not_weighted
from stillroom.explore.sql_results import reply_of
from stillroom.kernel.process import CellFailed
from stillroom.project.project import Project
from stillroom.stages.bench import Bench, outcome_of

MOST_CHARACTERS = 20_000
READING = (exp.Query, exp.Pivot, exp.Summarize, exp.Describe)
MAKING_ROWS = (exp.GenerateSeries, exp.Unnest)
"""The only functions that may stand for a table. What any other reads could not be recorded."""


def tables_read(sql: str, tables: list[str]) -> list[str]:
    """Raises BadInput unless it is one query that reads nothing but these tables."""
    if len(sql) > MOST_CHARACTERS:
        raise BadInput(f"A query may have up to {MOST_CHARACTERS:,} characters.")
    try:
        trees = [tree for tree in sqlglot.parse(sql, read="duckdb") if tree and not isinstance(tree, exp.Semicolon)]
    except (SqlglotError, RecursionError) as error:
        raise BadInput(_fault_in(error)) from error
    if len(trees) != 1 or not isinstance(trees[0], READING) or trees[0].find(exp.DML, exp.DDL, exp.Into):
        raise BadInput("Write one SELECT. SQL reads the tables here, and cannot change them.")
    by_lower_case = {name.casefold(): name for name in tables}
    made_in_it = {part.alias.casefold() for part in trees[0].find_all(exp.CTE)}
    read = []
    for table in trees[0].find_all(exp.Table):
        name = table.name.casefold()
        if isinstance(table.this, MAKING_ROWS):
            continue
        if not isinstance(table.this, exp.Identifier):
            raise BadInput("SQL reads only the project’s tables. To use a file, add it to the project.")
        if name in by_lower_case or name not in made_in_it:
            read.append(by_lower_case.get(name) or find_name(table.name, tables, "table"))
    return list(dict.fromkeys(read))


def _fault_in(error: Exception) -> str:
    if isinstance(error, ParseError) and error.errors:
        first = error.errors[0]
        return f"The SQL goes wrong in line {first['line']}, at {quoted(first['highlight'])}."
    return "The SQL cannot be read. Look for a quote or a bracket that is not closed."


class OwnSql:
    """Use it from the main thread's event loop."""

    def __init__(self, project: Project, tables: Tables, bench: Callable[[], Bench]) -> None:
        self._project = project
        self._tables = tables
        self._bench = bench

    def start_ahead(self) -> None:
        self._bench().kernel.start_ahead()

    def reserved_words(self) -> set[str]:
        """A column that is named one of these needs quotes. It blocks."""
        rows = self._tables.engine.rows(
            "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category != 'unreserved'"
        )
        return {word for (word,) in rows}

    async def _tables_read(self, sql: str) -> list[str]:
        versions = self._project.current_versions()
        names = await asyncio.to_thread(tables_read, sql, list(versions))
        for name in names:
            if not self._project.has_rows(versions[name]):
                raise BadInput(f"The rows of {quoted(name)} were left out when the project was shared.")
        return names

    async def run(self, sql: str) -> Outcome:
        """Its first rows, and how many there are. Whole numbers are written plainly, as they may be years or codes."""
        try:
            outcome = await self._bench().query(sql, await self._tables_read(sql))
        except CellFailed as error:
            raise BadInput(re.sub(r"^\w+Exception: ([\w ]+ Error: )?", "", str(error)).split("\n\n")[0]) from error
        has_fractions = [
            any(isinstance(row[column], float) for row in outcome.rows[:200]) for column in range(len(outcome.columns))
        ]
        return outcome.changed(formats=[Format(style="number" if each else "plain") for each in has_fractions])

    async def written(self, sql: str) -> tuple[Path, Provenance]:
        """All the rows that it gives now, with their types, as Parquet in the app's scratch."""
        names = await self._tables_read(sql)
        bench = self._bench()
        versions = bench.versions()
        files = {name: f"{versions[name].id}.parquet" for name in names}
        path = self._tables.new_folder() / "result.parquet"
        made = f"{path.parent.name} {path.name}"
        code = f"__import__('stillroom.kernel.whole_result', fromlist=['_']).write(*{(sql, files, made)!r})"
        outcome_of(code, await bench.run(code, []))
        await asyncio.to_thread(shutil.move, bench.kernel.folder / made, path)
        return path, Provenance.of_whole(versions[name].id for name in names)

    async def repeat(self, message: Message) -> None:
        """Work out a recorded result again, from the tables as they are now."""
        assert message.reply and message.reply.outcome
        reply = saying_not_weighted(self._project, reply_of(await self.run(message.reply.outcome.code)))
        assert reply.read
        await asyncio.to_thread(
            lambda: self._project.messages.update(message.id, text=reply.text, reply=reply, read=reply.read)
        )
