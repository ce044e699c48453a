"""Questions about the project's tables, answered by a plan. These calls block."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from stillroom.core.chats import Option, Outcome, Reply
from stillroom.core.disk import writing_scratch
from stillroom.core.documents import Citation
from stillroom.core.errors import BadInput
from stillroom.core.plans import Plan, Term
from stillroom.core.wording import find_name, quoted, unused_name
from stillroom.data.lessons import Lessons
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Lesson, Version
from stillroom.questions.answer import answer
from stillroom.questions.asking import Attempt, ask_tables, suggestions
from stillroom.questions.charting import OF_ROWS
from stillroom.questions.compile import Query
from stillroom.questions.measures import as_formula
from stillroom.questions.source import QueryTables
from stillroom.questions.survey import Field, Schema, find_links, survey_table
from stillroom.tables.expressions import check_expression
from stillroom.tables.keys import sample_keys
from stillroom.tables.records import Column
from stillroom.tables.sql import name_sql


class Questions:
    def __init__(
        self, project: Project, tables: Tables, lessons: Lessons, described: Callable[[Version], dict[str, str]]
    ) -> None:
        """`described` gives the descriptions of a version's columns."""
        self._project = project
        self._tables = tables
        self._lessons = lessons
        self._described = described
        self._kept: dict[Any, Any] = {}
        self._lock = threading.RLock()

    def forget(self) -> None:
        """Drop the values that were kept in memory, after a removal."""
        with self._lock:
            self._kept = {}

    def _versions(self) -> dict[str, Version]:
        versions = self._project.current_versions()
        return {name: version for name, version in versions.items() if self._project.has_rows(version)}

    def source(self, earlier: Sequence[int] = ()) -> QueryTables:
        """The tables as they are now, or as these `earlier` versions had them. Each version is surveyed once."""
        with self._lock:
            tables = self._tables
            versions = self._versions()
            for version in (self._project.versions[id] for id in earlier):
                if not self._project.has_rows(version):
                    raise BadInput("The rows that gave this answer were left out when the project was shared.")
                versions[self._project.datasets[version.table].name] = version
            used: dict[Any, Any] = {}
            files = {name: tables.rows(version) for name, version in versions.items()}

            def kept(key: Any, make: Callable[..., Any], *arguments: Any) -> Any:
                used[key] = self._kept[key] if key in self._kept else make(*arguments)
                return used[key]

            fields, keys = list[Field](), list[Any]()
            for name, version in versions.items():
                given = (tables.engine, name, files[name], version.columns)
                fields += self._taught(kept(("fields", name, version.id), survey_table, *given, version.rows), version)
                keys += kept(("keys", name, version.id), sample_keys, *given) if len(versions) > 1 else []
            links = kept(tuple(used), find_links, keys)
            self._kept = used
            fiscal = self._lessons.applying("fiscal year")
        schema = Schema({each.place: each for each in fields}, links, first_month=int(fiscal[0].value) if fiscal else 1)
        return QueryTables(tables.engine, schema, files, versions)

    def _taught(self, fields: list[Field], version: Version) -> list[Field]:
        """With what the analyst and a data dictionary say of them."""
        table = fields[0].table
        lessons = [each for each in self._lessons.applying("measure", "synonym") if each.table == table]
        described = self._described(version)
        made = []
        for each in fields:
            aliases = [label] if (label := described.get(each.column.name)) else []
            taught = [lesson.name for lesson in lessons if (lesson.kind, lesson.value) == ("synonym", each.column.name)]
            made.append(replace(each, aliases=aliases, taught=taught) if aliases or taught else each)
        for lesson in (lesson for lesson in lessons if lesson.kind == "measure" and lesson.name not in version.names):
            with suppress(BadInput):
                formula = check_expression(lesson.value, version.names).sql
                made.append(
                    Field(
                        table,
                        Column(name=lesson.name, type="number", low=-1e12, high=1e12),
                        version.rows,
                        len(made),
                        formula=formula,
                    )
                )
        return made

    def ask(self, question: str, earlier: Plan | None = None, shown: str = "") -> Attempt:
        source = self.source()
        earlier = earlier if earlier and set(earlier.places) <= set(source.schema.fields) else None
        attempt = ask_tables(question, source, earlier, shown)
        return replace(attempt, reply=self._with_doubts(attempt.reply, source))

    def run(self, plan: Plan, citations: list[Citation] | None = None) -> Reply:
        """`citations` are where its conditions come from."""
        source, cited = self.source_for(plan), citations or []
        reply = self._with_doubts(answer(plan, source), source)
        assert reply.outcome
        documents = self._project.documents.ids_named({citation.document for citation in cited})
        read = reply.outcome.read.changed(documents=documents)
        return reply.changed(citations=cited, read=read, outcome=reply.outcome.changed(citations=cited, read=read))

    def source_for(self, plan: Plan, versions: Sequence[int] = ()) -> QueryTables:
        """Raises BadInput if the tables lack something that the plan needs."""
        source = self.source(versions)
        for table, column in [*plan.places, *((table, "") for table in (*plan.tables, plan.absent) if table)]:
            if (table, column) not in source.schema.fields:
                raise BadInput(f"That reading needs {quoted(column or table)}, which is no longer there.")
        return source

    def _with_doubts(self, reply: Reply, source: QueryTables) -> Reply:
        """With any doubt about how the columns that it read were read from their file."""
        if not reply.outcome:
            return reply
        columns = {table.version: table.columns or [] for table in reply.outcome.read.tables}
        doubts = [
            doubt.as_taken
            for version in source.versions.values()
            for doubt in self._project.sources[version.source].receipt.doubts
            if doubt.column in columns.get(version.id, [])
        ]
        return reply.changed(reading=" ".join([reply.reading, *doubts]))

    def definition(self, name: str, words: str) -> Lesson | None:
        """The lesson in "margin is profit over sales" or "revenue means net_amount", on the first table that suits."""
        for table, version in self._versions().items():
            text = as_formula(words, version.names)
            try:
                formula = check_expression(text, version.names)
            except BadInput:
                continue
            if not formula.columns or formula.is_test or name.casefold() in map(str.casefold, version.names):
                continue
            for column in formula.columns:
                if formula.sql == f"({name_sql(column)})":
                    return Lesson(kind="synonym", table=table, name=name, value=column)
            return Lesson(kind="measure", table=table, name=name, value=text)
        return None

    def column_term(self, table: str, name: str) -> Term:
        """A column or measure, by a name that the analyst typed."""
        names = [each.column.name for each in self.source().schema.columns(table)]
        return Term(table=table, column=find_name(name, names, "column"))

    def suggestions(self, table: str) -> list[Option]:
        schema = self.source().schema
        return suggestions(schema, table) if table in schema.tables else []

    def completions(self) -> list[str]:
        fields = self.source().schema.fields.values()
        return list(
            dict.fromkeys(
                [
                    *(f.column.name or f.table for f in fields),
                    *(v for f in fields for v in f.values[:2000] if len(v) < 50),
                ]
            )
        )

    def behind(self, answered: Outcome, row: list[Any] | None = None) -> Outcome:
        """The rows behind an answer, or behind one row of it, from the tables as they were when it was given."""
        plan = answered.plan
        assert plan
        source = self.source_for(plan, answered.versions)
        sql = Query(plan, source.schema).behind(None if plan.kind == "statistic" or plan.mark in OF_ROWS else row)
        columns, rows, count = source.rows(sql)
        return Outcome(code=sql, columns=columns, rows=rows, count=count)

    def written(self, outcome: Outcome) -> Path:
        """A result as Parquet: all of it, with the citation that it rests on."""
        plan, names = outcome.plan, list[str]()
        if (
            plan
            and plan.kind == "list"
            and plan.mark not in OF_ROWS
            and not plan.change
            and all(self._project.has_rows(self._project.versions[id]) for id in outcome.versions)
        ):
            source = self.source_for(plan, outcome.versions)
            columns = source.table(Query(plan, source.schema).sql()).columns
        elif outcome.count > len(outcome.rows):
            raise BadInput(f"Only the first {len(outcome.rows):,} rows of that result were kept. Ask again.")
        else:
            columns = [_column([row[n] for row in outcome.rows]) for n in range(len(outcome.columns))]
        cited = [(name, text) for c in outcome.citations for name, text in (("source", c.place), ("quote", c.quote))]
        for name in (*outcome.columns, *(name for name, _ in cited)):
            names.append(unused_name(name, names))
        path = self._tables.new_folder() / "result.parquet"
        columns += [pa.repeat(text, len(columns[0])) for _, text in cited]
        with writing_scratch():
            pq.write_table(pa.table(columns, names=names), path)
        return path


def _column(values: list[Any]) -> pa.Array:
    is_mixed = len({isinstance(value, str) for value in values if value is not None}) != 1
    return (
        pa.array([value if value is None else str(value) for value in values], pa.string())
        if is_mixed
        else pa.array(values)
    )
