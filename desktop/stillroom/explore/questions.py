"""Queries of the project's tables, and questions that are read as queries. These calls block."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.core.chats import Option, Outcome, Reply
from stillroom.core.disk import writing_scratch
from stillroom.core.documents import Citation
from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Drawn, Expression, Query, Statement, Summary, Tested, Value, query_of, walk
from stillroom.core.values import plain
from stillroom.core.wording import counted, quoted, unused_name
from stillroom.data.catalogues import Catalogues
from stillroom.data.freshness import with_warning
from stillroom.data.tables import Tables
from stillroom.data.weights import saying_not_weighted
from stillroom.explore.suggestions import suggestions
from stillroom.project.project import Project
from stillroom.project.records import Version
from stillroom.queries.answering import ENGINE, answer
from stillroom.queries.behind import rows_behind
from stillroom.queries.compiling import shown_by
from stillroom.queries.currencies import split_by_currency
from stillroom.queries.formats import format_of
from stillroom.queries.functions import FUNCTIONS
from stillroom.queries.parsing import WrongLine, parse
from stillroom.queries.printing import line_of
from stillroom.queries.resolving import resolve
from stillroom.queries.running import Runner
from stillroom.queries.weighting import Weighting
from stillroom.tables.numerals import no_order
from stillroom.tables.reading.clocks import from_seconds

if TYPE_CHECKING:
    from stillroom.explore.doubts import Doubts
    from stillroom.explore.hearing import Hearing
    from stillroom.explore.readers import Readers
    from stillroom.explore.typing import Preview
    from stillroom.questions.asking import Attempt, Understanding
    from stillroom.questions.spans.lexicon import Lexicon
    from stillroom.questions.survey import Schema

ROWS_COMPARED = 1000
MOST_SHOWN_OF_A_LINE = 60


class Questions:
    """The reader of English is imported when a question is asked, as a line needs none of it."""

    _as_of: Sequence[int] = ()

    def __init__(self, project: Project, tables: Tables, catalogues: Catalogues) -> None:
        self._project = project
        self._tables = tables
        self._catalogues = catalogues

    def as_of(self, versions: Sequence[int]) -> Questions:
        """Like this one, with these versions standing in for their tables' current ones."""
        questions = Questions(self._project, self._tables, self._catalogues)
        questions._as_of = versions
        return questions

    def forget(self) -> None:
        """Drop the values that were kept in memory, after a removal."""
        vars(self).pop("_readers", None)

    # Running queries.

    def versions(self, earlier: Sequence[int] = ()) -> dict[str, Version]:
        """The tables that have rows, as they are now or as these `earlier` versions had them."""
        project = self._project
        versions = {name: each for name, each in project.current_versions().items() if project.has_rows(each)}
        for version in (project.versions[id] for id in (*self._as_of, *earlier)):
            if not project.has_rows(version):
                raise BadInput("The rows that gave this answer were left out when the project was shared.")
            versions[project.datasets[version.table].name] = version
        return versions

    def runner(self, earlier: Sequence[int] = ()) -> Runner:
        return self.runner_on(self.versions(earlier))

    def runner_on(self, versions: dict[str, Version]) -> Runner:
        """It keeps to these versions, so what a result read is known even if a step lands meanwhile."""
        files = {name: self._tables.rows(version) for name, version in versions.items()}
        catalogue = self._catalogues.current([version.id for version in versions.values()])
        if len(catalogue.tables) != len(files):
            tables = [table for table in catalogue.tables if table.name in files]
            links = [link for link in catalogue.links if link.child in files and link.parent in files]
            catalogue = catalogue.changed(tables=tables, links=links)
        return Runner(self._tables.engine, catalogue, files)

    def run(self, asked: str | Statement, shown: str = "", citations: list[Citation] | None = None) -> Reply:
        """Raises BadInput. `citations` are where its conditions come from.

        `shown` is the table to take where the line suits several. The outcome's line names its table.
        """
        versions = self.versions()
        runner = self.runner_on(versions)
        statement = resolve(parse(asked if isinstance(asked, str) else line_of(asked)), runner.catalogue, shown)
        reply = self.with_doubts(answer(statement, runner, versions), versions)
        assert reply.outcome
        cited = citations or []
        documents = self._project.documents.ids_named({citation.document for citation in cited})
        read = reply.outcome.read.changed(documents=documents)
        outcome = reply.outcome.changed(citations=cited, read=read)
        return reply.changed(citations=cited, read=read, outcome=outcome)

    def reply_to(self, line: str, shown: str = "", citations: list[Citation] | None = None) -> Reply:
        """Like `run`, but a line that cannot be run gets an unanswerable reply that says why."""
        try:
            return self.run(line, shown, citations)
        except BadInput as error:
            at = error.at if isinstance(error, WrongLine) else -1
            rest = line[at : at + MOST_SHOWN_OF_A_LINE] if at >= 0 else ""
            reading = f"The line goes wrong from {quoted(rest)}." if rest else ""
            return Reply(status="unanswerable", text=str(error), reading=reading, engine=ENGINE)

    def sql_of(self, line: str, files: dict[str, Path]) -> str:
        """SQL that runs by itself, on these files of its tables."""
        runner = self.runner()
        query = query_of(resolve(parse(line), runner.catalogue))
        return replace(runner, files=files).whole(runner.compiled(query))

    def with_doubts(self, reply: Reply, versions: dict[str, Version]) -> Reply:
        """With any doubt about how the columns that it read were read from their file."""
        if not reply.outcome:
            return reply
        columns = {table.version: table.columns or [] for table in reply.outcome.read.tables}
        doubts = [
            doubt.as_taken
            for version in versions.values()
            for doubt in self._project.sources[version.source].receipt.doubts
            if doubt.column in columns.get(version.id, [])
        ]
        misfits = [
            f"{counted(count, 'cell')} of {quoted(name)} did not fit its type when read, and counted as missing."
            for version in versions.values()
            for name, count in self._project.sources[version.source].receipt.misfits.items()
            if name in columns.get(version.id, []) and version.column(name).missing
        ]
        return self.with_warning(reply.changed(reading=" ".join([reply.reading, *doubts, *misfits])))

    def with_warning(self, reply: Reply) -> Reply:
        return with_warning(self._project, reply)

    def saying_not_weighted(self, reply: Reply) -> Reply:
        return saying_not_weighted(self._project, reply)

    # Reading questions.

    @cached_property
    def _readers(self) -> Readers:
        from stillroom.explore.readers import Readers

        return Readers(self._tables, self._catalogues)

    def schema(self, text: str = "") -> Schema:
        """What the words of this text can refer to."""
        return self._readers.schema(self.versions(), text)

    def lexicon(self) -> Lexicon:
        """The words of the tables as they are now."""
        versions = self.versions()
        return self._readers.lexicon(self.runner_on(versions), versions)

    def understand(self, question: str, earlier_line: str = "", shown: str = "") -> Understanding:
        """The queries that a question may mean. None of them has been answered."""
        versions = self.versions()
        runner = replace(self.runner_on(versions), is_a_trial=True)
        return self._readers.understand(question, runner, versions, earlier_line, shown)

    def ask(self, question: str, earlier_line: str = "", shown: str = "") -> Attempt:
        """An answer, the likeliest readings to choose from, or what the tables lack."""
        from stillroom.explore.doubts import is_a_toss_up
        from stillroom.explore.numerals import taken_for_numbers
        from stillroom.questions.asking import Attempt

        understood = self.understand(question, earlier_line, shown)
        if column := taken_for_numbers(understood, self._catalogues.current()):
            reply = Reply(status="unanswerable", text=str(no_order(column)), engine=ENGINE)
            return Attempt(reply, understood, is_for_the_analyst=True)
        if understood.is_sure:
            reading = understood.readings[0]
            reply = self.reply_to(line_of(reading.statement))
            reply = reply.changed(reading=" ".join([reply.reading, *dict.fromkeys(reading.notes)]).strip())
        else:
            reply = self._doubts(understood, earlier_line, shown).reply()
        return Attempt(reply, understood, is_a_toss_up(understood.readings))

    def hearing(self, attempt: Attempt, earlier_line: str = "", shown: str = "") -> Hearing:
        """For putting a question that was not answered to a language model."""
        from stillroom.explore.hearing import Hearing

        doubts = self._doubts(attempt.understood, earlier_line, shown)
        return Hearing(attempt, doubts, self.runner(), self.lexicon())

    def _doubts(self, understood: Understanding, earlier_line: str, shown: str) -> Doubts:
        from stillroom.explore.doubts import Doubts
        from stillroom.explore.readers import last_query

        catalogue = self.runner().catalogue
        return Doubts(understood, catalogue, shown, last_query(earlier_line, catalogue), self._can_be_answered)

    def _can_be_answered(self, statement: Statement) -> bool:
        """Whether a chart or a test suits its columns shows only by making it."""
        with suppress(BadInput):
            if isinstance(statement, Query):
                self.runner().run(split_by_currency(statement, self.runner().catalogue), 1)
            else:
                self.run(statement)
            return True
        return False

    def suggestions(self, table: str) -> list[Option]:
        return suggestions(table, self._catalogues.current()) if table in self.versions() else []

    def completions(self) -> list[str]:
        from stillroom.explore.typing import completions_of

        return completions_of(self.lexicon())

    def preview(self, text: str, earlier_line: str = "", shown: str = "") -> Preview:
        """How a question that is being typed would be read."""
        from stillroom.explore.readers import last_query
        from stillroom.explore.typing import preview_of

        lexicon = self.lexicon()
        return preview_of(text, lexicon, shown, last_query(earlier_line, lexicon.catalogue))

    # What an answer was made from.

    def behind(self, answered: Outcome, row: list[Any] | None = None) -> Outcome:
        """The rows behind an answer, or behind one row of it, from the tables as they were when it was given."""
        runner = self.runner(answered.versions)
        statement = resolve(parse(answered.line), runner.catalogue)
        result = runner.run(
            rows_behind(query_of(statement), row if _shows_its_rows(statement) else None, runner.catalogue)
        )
        formats = [format_of(shown, runner.catalogue) for shown in result.shown]
        return Outcome(code=result.sql, columns=result.titles, rows=result.rows, count=result.count, formats=formats)

    def written(self, outcome: Outcome, full_titles: bool = False) -> Path:
        """A result as Parquet: all of it, with the citation that it rests on.

        A table's column names go into every shared copy, so only `full_titles` quote the values of a condition.
        """
        names: list[str] = []
        has_rows = all(self._project.has_rows(self._project.versions[id]) for id in outcome.versions)
        columns = self._whole_result(outcome) if outcome.line and has_rows else []
        if not columns and outcome.count > len(outcome.rows):
            raise BadInput(f"Only the first {len(outcome.rows):,} rows of that result were kept. Ask again.")
        if not columns:
            columns = [_column([row[n] for row in outcome.rows]) for n in range(len(outcome.columns))]
        for place, format in enumerate(outcome.formats):
            columns[place] = from_seconds(columns[place], format.style)
        cited = [(name, text) for c in outcome.citations for name, text in (("source", c.place), ("quote", c.quote))]
        titles = outcome.columns if full_titles or not outcome.line else _without_values(outcome)
        for name in (*titles, *(name for name, _ in cited)):
            names.append(unused_name(name, names))
        path = self._tables.new_folder() / "result.parquet"
        columns += [pa.repeat(text, len(columns[0])) for _, text in cited]
        with writing_scratch():
            pq.write_table(pa.table(columns, names=names), path)
        return path

    def _whole_result(self, outcome: Outcome) -> list[pa.ChunkedArray]:
        """Its columns with their types, or none if the line no longer gives the result that is shown."""
        runner = self.runner(outcome.versions)
        with suppress(BadInput):
            statement = resolve(parse(outcome.line), runner.catalogue)
            if _shows_its_rows(statement):
                table = runner.table(Weighting(query_of(statement), runner.catalogue).with_counts())
                is_alike = table.shape == (outcome.count, len(outcome.columns))
                # A measure or the reporting date may have been changed since.
                if is_alike and all(map(_are_alike, outcome.rows, table.slice(0, ROWS_COMPARED).to_pylist())):
                    return list(table.columns)
        return []


def _without_values(outcome: Outcome) -> list[str]:
    """Its titles, with a plain one for each column that tests for a value and that the analyst did not name."""
    statement = parse(outcome.line)
    items = shown_by(query_of(statement))
    tests_a_value = [not item.title and any(map(_tests_a_value, walk(item.expression))) for item in items]
    if not any(tests_a_value):
        return outcome.columns
    if not _shows_its_rows(statement) or len(items) != len(outcome.columns):
        return ["column"] * len(outcome.columns)
    plain_titles = [item.expression.function if isinstance(item.expression, Summary) else "value" for item in items]
    choices = zip(plain_titles, outcome.columns, tests_a_value, strict=True)
    return [plain_title if is_telling else title for plain_title, title, is_telling in choices]


def _tests_a_value(node: Expression) -> bool:
    is_a_test = isinstance(node, Call) and (FUNCTIONS[node.function].gives == "condition" or node.function == "formula")
    return is_a_test and any(isinstance(part, Value) for part in walk(node))


def _are_alike(stored: list[Any], fresh: dict[str, Any]) -> bool:
    pairs = zip(stored, map(plain, fresh.values()), strict=True)
    return all(math.isclose(a, b) if isinstance(a, float) and isinstance(b, float) else a == b for a, b in pairs)


def _shows_its_rows(statement: Statement) -> bool:
    """The table of a test, and of a chart of single rows, is not the result of its query."""
    draws_rows = isinstance(statement, Drawn) and statement.query.kind == "list"
    return not (draws_rows or isinstance(statement, Tested))


def _column(values: list[Any]) -> pa.Array:
    is_mixed = len({isinstance(value, str) for value in values if value is not None}) != 1
    return (
        pa.array([value if value is None else str(value) for value in values], pa.string())
        if is_mixed
        else pa.array(values)
    )
