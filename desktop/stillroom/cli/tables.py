"""add, list, show and search."""

import time
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from stillroom.cli.opening import opened
from stillroom.cli.terminal import (
    Json,
    ModelName,
    ProjectFile,
    Quiet,
    json_lines,
    print_json,
    print_table,
    say,
    showing_progress,
)
from stillroom.core.documents import Document
from stillroom.core.errors import BadInput
from stillroom.core.without_pandas import start_arrow_without_pandas
from stillroom.core.wording import counted, find_name
from stillroom.data.freshness import out_of_date, warning_for
from stillroom.tables.profile import as_texts
from stillroom.tables.records import CLOCKED, ReadOptions

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "bar": "|"}
DATE_ORDERS = {"dmy": "dmy", "day-first": "dmy", "mdy": "mdy", "month-first": "mdy", "ymd": "ymd", "year-first": "ymd"}
HOW_TO_CHANGE = {"dates": "--dates", "decimal": "--decimal"}
ROWS_FOR_A_PERSON = 20


def add(
    project: ProjectFile,
    files: Annotated[list[Path], typer.Argument(help="Files, or folders of them.")],
    encoding: Annotated[str | None, typer.Option(help="Such as utf-8 or cp1252.")] = None,
    separator: Annotated[str | None, typer.Option(help="One character, or tab.")] = None,
    decimal: Annotated[Literal[".", ",", "point", "comma"] | None, typer.Option(help="The decimal mark.")] = None,
    password: Annotated[str | None, typer.Option(help="For a locked PDF.")] = None,
    dates: Annotated[str | None, typer.Option(help="dmy, mdy or ymd; or day-first, month-first.")] = None,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    separator = SEPARATOR_NAMES.get(separator or "", separator)
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
        raise BadInput("--separator takes one plain character, or the word tab.")
    options = ReadOptions.model_validate(
        {
            "encoding": encoding,
            "separator": separator,
            "decimal": {"point": ".", "comma": ","}.get(decimal or "", decimal),
            "dates": dates and DATE_ORDERS[find_name(dates, list(DATE_ORDERS), "order of dates")],
        }
    )
    added: list[dict[str, Any]] = []
    with opened(project, create=True, model=model) as workspace, showing_progress(quiet) as progress:
        found = workspace.add(
            files, options=options, password=password, progress=progress, meanwhile=start_arrow_without_pandas
        )
        if found.documents:
            workspace.documents.embed(progress)
        if found.problems and not (found.tables or found.documents):
            raise BadInput("\n".join(map(str, found.problems)))
        for dataset in found.tables:
            receipt = workspace.imports.source(dataset).receipt
            doubts = [
                f"{d.as_taken} Change that with {HOW_TO_CHANGE.get(d.kind, 'the window')}." for d in receipt.doubts
            ]
            added.append(
                {
                    "name": dataset.name,
                    "rows": receipt.rows_kept,
                    "columns": len(receipt.readings),
                    "notes": doubts + receipt.notes,
                }
            )
    for table in added:
        for note in table["notes"]:
            say(f"{table['name']}: {note}", aside=True)
        if not json:
            say(f"Added {table['name']}: {counted(table['rows'], 'row')}, {counted(table['columns'], 'column')}.")
    for problem in found.problems:
        say(str(problem), aside=True)
    for document in found.documents:
        for note in document.notes:
            say(f"{document.name}: {note}", aside=True)
        if not json:
            say(f"Added {document.name}: {counted(document.pages, 'page')}.")
    if json:
        documents = [document.model_dump(include={"name", "pages", "notes"}) for document in found.documents]
        print_json({"tables": added, "documents": documents, "problems": list(map(str, found.problems))})
    if found.problems:
        raise typer.Exit(2)


def list_(project: ProjectFile, json: Json = False, quiet: Quiet = False, model: ModelName = None) -> None:
    with opened(project, read_only=True, model=model) as workspace:
        if waiting := workspace.waiting_for_acceptance():
            say(waiting, aside=True)
        shelves = workspace.project
        versions = shelves.current_versions()
        causes = out_of_date(shelves)
        held: dict[str, list[dict[str, Any]]] = {
            "tables": [
                {"name": name, "rows": v.rows, "columns": len(v.columns)}
                | ({"out_of_date": causes[v.table]} if v.table in causes else {})
                for name, v in versions.items()
            ],
            "documents": [{"name": d.name, "pages": d.pages} for d in shelves.documents.all()],
            "models": [
                {"name": m.name, "table": shelves.runs[m.run].framing.table, "result": m.result.headline}
                for m in shelves.models.all()
            ],
            "chats": [
                {"name": chat.name, "messages": len(shelves.messages.of(chat.id))} for chat in shelves.chats.all()
            ],
        }
    if json:
        print_json(held)
        return
    for kind, items in held.items():
        if items:
            say(kind.title())
            for item in items:
                say(f"  {item['name']}  ({', '.join(f'{key}: {value}' for key, value in list(item.items())[1:])})")


def show(
    project: ProjectFile,
    name: Annotated[str, typer.Argument(help="A table's or a document's name.")],
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    with opened(project, read_only=True, model=model) as workspace:
        if isinstance(document := workspace.project.item(name), Document):
            pages = [page.text for page in workspace.documents.pages(document)]
            if json:
                print_json({"pages": pages})
            else:
                say("\n\n".join(f"Page {number}\n{text}" for number, text in enumerate(pages, 1)))
            return
        version = workspace.project.current(workspace.dataset(name))
        table = workspace.tables.pages(version).read(0, version.rows if json else ROWS_FOR_A_PERSON)
        cells = (as_texts(table[c.name]) if c.type in CLOCKED else table[c.name] for c in version.columns)
        rows = list(zip(*(each.to_pylist() for each in cells), strict=True))
        if warning := warning_for(workspace.project, [version.id]):
            say(warning, aside=True)
    if json:
        columns = [{"name": column.name, "type": column.type} for column in version.columns]
        print_json({"columns": columns, "rows": rows} | ({"out_of_date": warning} if warning else {}))
    else:
        print_table(version.names, rows)
        say(f"{len(rows):,} of {version.rows:,} rows")


def search(
    project: ProjectFile,
    query: Annotated[str, typer.Argument(help="Or - to read JSON lines of {query} from standard input.")],
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most passages.")] = 10,
    json: Json = False,
    quiet: Quiet = False,
    model: ModelName = None,
) -> None:
    with opened(project, model=model) as workspace:
        with showing_progress(quiet) as progress:
            workspace.documents.embed(progress)
        workspace.documents.index()  # Building it is no part of a search's time.
        lines = json_lines("query") if query == "-" else [{"query": query}]
        for line in lines:
            start = time.monotonic()
            hits = [
                {"document": h.passage.document, "page": h.passage.page, "text": h.passage.text, "score": h.score}
                for h in workspace.documents.search(str(line["query"]), limit)
            ]
            if json:
                print_json({"hits": hits, "seconds": time.monotonic() - start})
            else:
                say(
                    "\n\n".join("{document}, page {page}\n{text}".format(**hit) for hit in hits) or "Nothing was found."
                )
