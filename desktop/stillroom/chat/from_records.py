"""Replies about the project itself, from its records and its catalogue. These calls block."""

from collections.abc import Callable, Sequence
from typing import Any

from stillroom.chat.intents import AboutProject, Overview, Topic
from stillroom.chat.turns import Asked
from stillroom.core.catalogue import ColumnMeaning, Measure, TableMeaning
from stillroom.core.chats import Outcome, Reply
from stillroom.core.english import stems_of
from stillroom.core.provenance import Provenance, TableRead
from stillroom.core.runs import Model
from stillroom.core.wording import counted, listed, matching_name, named, quoted
from stillroom.data.catalogues import Catalogues
from stillroom.explore.questions import Questions
from stillroom.project.project import Project
from stillroom.queries.printing import name_text
from stillroom.stages.verdict import score_in_words
from stillroom.tables.gist import column_gist
from stillroom.tables.records import TYPE_NAMES

ENGINE = "profile"
NO_MODEL_YET = "No model has been built yet. To build one, type “Predict” and the name of a column."
ROLES = {
    "amount": "an amount, which adds up",
    "level": "a level, which is averaged and not added",
    "category": "a category",
    "flag": "a yes or no",
    "date": "a date",
    "year": "a year",
    "identifier": "an identifier",
    "name": "a name",
    "code": "a code, which is never added",
    "text": "free text",
}


class RecordReplies:
    def __init__(self, project: Project, questions: Questions, catalogues: Catalogues) -> None:
        self._project = project
        self._questions = questions
        self._catalogues = catalogues
        self._by_topic: dict[Topic, Callable[[AboutProject, Asked], Reply | None]] = {
            "contents": self._contents,
            "tables": self._tables,
            "table count": self._table_count,
            "documents": self._documents,
            "document count": self._document_count,
            "models": self._models,
            "columns": self._columns,
            "column count": self._column_count,
            "measures": self._measures,
            "size": self._size,
            "row": self._row,
            "dates": self._dates,
            "links": self._links,
            "accuracy": self._accuracy,
            "target": self._target,
            "meaning": self._meaning,
        }

    def reply(self, about: AboutProject, asked: Asked) -> Reply | None:
        """None if the records hold nothing by the name that was said."""
        return self._by_topic[about.topic](about, asked)

    def overview(self, intent: Overview, asked: Asked) -> Reply:
        assert asked.table
        name = asked.table.name
        rows = self._profile(name)
        return _answer(self._size_of(name), self._whole([name]), ["Column", "Type", "Values"], rows)

    def is_only_guessed(self, name: str) -> bool:
        """Whether it is the name of a column that has no description."""
        found = [each for _, each in self._called(name)]
        return bool(found) and not any(isinstance(each, Measure) or each.description for each in found)

    # What the project holds.

    def _contents(self, about: AboutProject, asked: Asked) -> Reply:
        project = self._project
        tables = project.current_versions()
        documents = project.documents.all()
        models = project.models.all()
        rows = [[name, "Table", counted(version.rows, "row")] for name, version in tables.items()]
        rows += [[document.name, "Document", counted(document.pages, "page")] for document in documents]
        rows += [[model.name, "Model", counted(len(model.columns), "column")] for model in models]
        counts = {"table": len(tables), "document": len(documents), "model": len(models)}
        held = listed(counted(count, noun) for noun, count in counts.items() if count)
        read = Provenance.of_whole((version.id for version in tables.values()), project.documents.ids())
        return _answer(f"The project holds {held or 'nothing yet'}.", read, ["Name", "Kind", "Size"], rows)

    def _tables(self, about: AboutProject, asked: Asked) -> Reply:
        tables = self._project.current_versions()
        rows = [[name, version.rows, len(version.columns)] for name, version in tables.items()]
        text = _holding("The project", "table", list(tables))
        return _answer(text, self._whole(list(tables)), ["Table", "Rows", "Columns"], rows)

    def _table_count(self, about: AboutProject, asked: Asked) -> Reply:
        names = list(self._project.current_versions())
        return _answer(_holding("The project", "table", names), self._whole(names), ["Tables"], [[len(names)]])

    def _documents(self, about: AboutProject, asked: Asked) -> Reply:
        documents = self._project.documents.all()
        text = _holding("The project", "document", [document.name for document in documents])
        read = Provenance(documents=[document.id for document in documents])
        return _answer(text, read, ["Document", "Pages"], [[each.name, each.pages] for each in documents])

    def _document_count(self, about: AboutProject, asked: Asked) -> Reply:
        listing = self._documents(about, asked)
        assert listing.read
        return _answer(listing.text, listing.read, ["Documents"], [[len(listing.read.documents)]])

    # Tables.

    def _meant(self, about: AboutProject, asked: Asked) -> list[str]:
        """The tables that were named, else the one that "this" points to, else all."""
        if about.tables:
            return about.tables
        if asked.turn.shown and "this" in asked.text.casefold().split():
            return [asked.turn.shown.name]
        return list(self._project.current_versions())

    def _whole(self, tables: Sequence[str]) -> Provenance:
        versions = self._project.current_versions()
        return Provenance.of_whole(versions[name].id for name in tables)

    def _profile(self, table: str) -> list[list[Any]]:
        version = self._project.current_versions()[table]
        return [[each.name, TYPE_NAMES[each.type], column_gist(each, version.rows)] for each in version.columns]

    def _size_of(self, table: str) -> str:
        version = self._project.current_versions()[table]
        return f"{quoted(table)} has {counted(version.rows, 'row')} and {counted(len(version.columns), 'column')}."

    def _columns(self, about: AboutProject, asked: Asked) -> Reply | None:
        tables = self._meant(about, asked)
        if len(tables) == 1:
            rows = self._profile(tables[0])
            text = _holding(quoted(tables[0]), "column", [name for name, *_ in rows])
            return _answer(text, self._whole(tables), ["Column", "Type", "Values"], rows)
        rows = [[table, *row] for table in tables for row in self._profile(table)]
        text = f"The {len(tables)} tables have {counted(len(rows), 'column')} in all."
        return _answer(text, self._whole(tables), ["Table", "Column", "Type", "Values"], rows) if tables else None

    def _column_count(self, about: AboutProject, asked: Asked) -> Reply:
        tables = self._meant(about, asked)
        if len(tables) != 1:
            return self._tables(about, asked)
        count = len(self._project.current_versions()[tables[0]].columns)
        text = f"{quoted(tables[0])} has {counted(count, 'column')}."
        return _answer(text, self._whole(tables), ["Columns"], [[count]])

    def _size(self, about: AboutProject, asked: Asked) -> Reply:
        tables = self._meant(about, asked)
        if len(tables) != 1:
            return self._tables(about, asked)
        version = self._project.current_versions()[tables[0]]
        rows = [[version.rows, len(version.columns)]]
        return _answer(self._size_of(tables[0]), self._whole(tables), ["Rows", "Columns"], rows)

    def _dates(self, about: AboutProject, asked: Asked) -> Reply | None:
        """The first and last of each table's main date."""
        with_rows = self._questions.versions()
        tables = [table for table in self._meanings(about, asked) if table.main_date and table.name in with_rows]
        replies = [
            self._questions.run(f"show min({table.main_date}), max({table.main_date}) from {name_text(table.name)}")
            for table in tables
        ]
        if len(replies) < 2:
            return next(iter(replies), None)
        rows = [
            [table.name, table.main_date.strip('"'), *reply.outcome.rows[0]]
            for table, reply in zip(tables, replies, strict=True)
            if reply.outcome
        ]
        read = self._whole([table.name for table in tables])
        return _answer(f"{len(rows)} tables have dates.", read, ["Table", "Main date", "First", "Last"], rows)

    # The catalogue.

    def _meanings(self, about: AboutProject, asked: Asked) -> list[TableMeaning]:
        meant = self._meant(about, asked)
        return [table for table in self._catalogues.current().tables if table.name in meant]

    def _row(self, about: AboutProject, asked: Asked) -> Reply | None:
        tables = self._meanings(about, asked)
        sentences = [
            f"Each row of {quoted(table.name)} is taken to be one {table.row}."
            if table.row != "row"
            else f"The catalogue does not say what a row of {quoted(table.name)} is."
            for table in tables
        ]
        return _answer(" ".join(sentences), self._whole([table.name for table in tables])) if tables else None

    def _measures(self, about: AboutProject, asked: Asked) -> Reply | None:
        tables = self._meanings(about, asked)
        rows = [[measure.name, measure.line, table.name] for table in tables for measure in table.measures]
        text = _holding("The catalogue", "measure", [name for name, *_ in rows])
        read = self._whole([table.name for table in tables])
        return _answer(text, read, ["Measure", "Formula", "Table"], rows) if tables else None

    def _links(self, about: AboutProject, asked: Asked) -> Reply | None:
        links = [link for link in self._catalogues.current().links if {link.child, link.parent} >= set(about.tables)]
        if about.tables and not links:
            return None
        if len(links) == 1:
            link = links[0]
            text = (
                f"Each row of {quoted(link.child)} refers by {quoted(link.column)} "
                f"to {quoted(link.key)} in {quoted(link.parent)}."
            )
        elif links:
            text = f"The tables have {len(links)} links."
        else:
            text = "No tables are linked. You can add a link on the Catalogue tab."
        rows = [[link.child, link.column, link.parent, link.key] for link in links]
        read = self._whole([table for link in links for table in (link.child, link.parent)])
        return _answer(text, read, ["Table", "Column", "Refers to", "By its column"], rows)

    def _called(self, name: str) -> list[tuple[TableMeaning, ColumnMeaning | Measure]]:
        """The columns and measures that have this name or, with none, this other word."""
        every: list[tuple[TableMeaning, ColumnMeaning | Measure]] = []
        for table in self._catalogues.current().tables:
            every += [(table, column) for column in table.columns]
            every += [(table, measure) for measure in table.measures]
        by_name = [(table, each) for table, each in every if matching_name(name, [each.name])]
        return by_name or [(table, each) for table, each in every if matching_name(name, each.words)]

    def _meaning(self, about: AboutProject, asked: Asked) -> Reply | None:
        found = self._called(about.name)
        if not found:
            return None
        versions = self._project.current_versions()
        paragraphs = []
        read = []
        for table, each in found:
            version = versions[table.name]
            if isinstance(each, Measure):
                origin = "You added it." if each.is_taught else "The columns suggested it."
                sentences = [f"{quoted(each.name)} is a measure of {quoted(table.name)}: {each.line}.", origin]
            else:
                sentences = [
                    f"{quoted(each.name)} in {quoted(table.name)} is taken as {ROLES[each.role]}.",
                    f"It is described as “{each.description}”." if each.description else "",
                    f"Its values: {column_gist(version.column(each.name), version.rows)}.",
                ]
            if each.words:
                sentences.append(f"It is also called {named(each.words)}.")
            paragraphs.append(" ".join(filter(None, sentences)))
            read.append(TableRead(version=version.id, columns=None if isinstance(each, Measure) else [each.name]))
        # A description may come from a data dictionary.
        is_described = any(isinstance(each, ColumnMeaning) and each.description for _, each in found)
        documents = self._project.documents.ids() if is_described else []
        return _answer("\n\n".join(paragraphs), Provenance(tables=read, documents=documents))

    # Models.

    def _models(self, about: AboutProject, asked: Asked) -> Reply:
        models = self._project.models.all()
        if not models:
            return _answer(NO_MODEL_YET, Provenance())
        read = Provenance()
        for model in models:
            read = read.joined(self._read_by(model))
        rows = [[model.name, self._project.runs[model.run].framing.target, model.result.headline] for model in models]
        text = _holding("The project", "model", [model.name for model in models])
        return _answer(text, read, ["Model", "Predicts", "On the test rows"], rows)

    def _read_by(self, model: Model) -> Provenance:
        return Provenance.of_whole([self._project.runs[model.run].framing.version]).joined(model.read)

    def _model_reply(self, about: AboutProject, tell: Callable[[Model], str]) -> Reply | None:
        """About the latest model that has the words which were said in its name."""
        models = self._project.models.all()
        if not models:
            return None if about.name else Reply(status="unanswerable", text=NO_MODEL_YET, engine=ENGINE)
        meant = [model for model in models if stems_of(about.name) <= stems_of(model.name)]
        if not meant:
            return None
        reply = _answer(tell(meant[-1]), self._read_by(meant[-1]))
        return reply.changed(reading=f"It is the latest of {len(meant)} models.") if meant[1:] else reply

    def _accuracy(self, about: AboutProject, asked: Asked) -> Reply | None:
        def tell(model: Model) -> str:
            score = score_in_words(self._project.runs[model.run].framing, model.result)
            return f"{quoted(model.name)}: {model.result.headline} {score}"

        return self._model_reply(about, tell)

    def _target(self, about: AboutProject, asked: Asked) -> Reply | None:
        def tell(model: Model) -> str:
            framing = self._project.runs[model.run].framing
            inputs = f"{counted(len(model.columns), 'column')}: {named(model.columns, 12)}"
            return f"{quoted(model.name)} predicts {quoted(framing.target)} in {quoted(framing.table)}, from {inputs}."

        return self._model_reply(about, tell)


def _holding(holder: str, noun: str, names: list[str]) -> str:
    return f"{holder} has {counted(len(names), noun)}: {named(names)}." if names else f"{holder} has no {noun}s."


def _answer(text: str, read: Provenance, columns: Sequence[str] = (), rows: Sequence[list[Any]] = ()) -> Reply:
    outcome = Outcome(columns=list(columns), rows=list(rows), count=len(rows), read=read) if rows else None
    return Reply(status="answered", text=text, outcome=outcome, read=read, engine=ENGINE)
