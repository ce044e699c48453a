"""The report: what is in it, notes on results, and writing it out. `export` blocks."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stillroom.core.chats import Message, Reply, outputs_of
from stillroom.core.doors import Door
from stillroom.core.errors import BadInput
from stillroom.core.outputs import check_output, writing_output
from stillroom.core.runs import STAGE_NAMES, Model
from stillroom.core.signature import now, user_name
from stillroom.export.formats import write_docx, write_html, write_pdf
from stillroom.export.report import Item, build_report, finding_of, items_of, key_of, title_of
from stillroom.project.project import Project
from stillroom.project.records import Note

if TYPE_CHECKING:
    from stillroom.data.tables import Tables
    from stillroom.explore.questions import Questions
    from stillroom.export.notebook import Notebook

KINDS = {"PDF": ".pdf", "Word": ".docx", "Web page": ".html", "Excel workbook": ".xlsx", "Jupyter notebook": ".ipynb"}
WRITERS = {".html": write_html, ".pdf": write_pdf, ".docx": write_docx}


class Reports:
    def __init__(
        self,
        project: Project,
        tables: Door[Tables],
        questions: Door[Questions],
        record: Callable[[int, str, Reply], Message],
    ) -> None:
        """`record` stores a question and its reply in a chat."""
        self._project = project
        self._tables = tables
        self._questions = questions
        self._record = record

    def change(self, item: Item, **fields: Any) -> None:
        (self._project.models if isinstance(item, Model) else self._project.messages).update(item.id, **fields)

    def pin(self, item: Item, pinned: bool = True) -> None:
        """Put the item at the end of the report, or take it out."""
        last_place = max((each.pinned for each in items_of(self._project)), default=0)
        self.change(item, pinned=last_place + 1 if pinned else 0)

    def move(self, item: Item, by: int) -> None:
        items = items_of(self._project)
        place = list(map(key_of, items)).index(key_of(item))
        items.insert(max(place + by, 0), items.pop(place))
        with self._project.transaction():
            for number, each in enumerate(items, 1):
                self.change(each, pinned=number)

    def repeat_pinned(self) -> None:
        """Each pinned answer whose table has changed is worked out again, and takes the old one's place."""
        project = self._project
        for old in (item for item in items_of(project) if isinstance(item, Message) and item.reply):
            if (
                (outcome := old.reply and old.reply.outcome)
                and outcome.line
                and not project.is_current(outcome.versions)
            ):
                reply = self._questions().run(outcome.line, citations=outcome.citations)
                with project.transaction():
                    new = self._record(old.chat, title_of(project, old), reply)
                    self.change(new, pinned=old.pinned, title=old.title)
                    self.change(old, pinned=0)

    def notes(self, about: str) -> list[Note]:
        return [note for note in self._project.notes.all() if note.about == about]

    def add_note(self, about: str, text: str) -> None:
        if text.strip():
            self._project.notes.add(Note(about=about, text=text.strip(), who=user_name(), at=now()))

    def remove_note(self, note: Note) -> None:
        self._project.notes.remove(note)

    def export(self, out: Path) -> list[Path]:
        """Write the report in the format that `out` ends with. With nothing pinned, every answer goes in."""
        project = self._project
        suffix = out.suffix.lower()
        items = items_of(project) or [m for m in project.messages.all() if m.reply and m.reply.status == "answered"]
        sources = self._tables().source_files()
        check_output(out, sources)
        if suffix not in KINDS.values():
            raise BadInput(f"A report is saved as {', '.join(KINDS.values())}, and {out.name} is none of these.")
        if not items:
            raise BadInput("There is nothing to report yet. Ask a question or build a model first.")
        if suffix == ".ipynb":
            return self._export_notebook(items, out)
        with writing_output(out, sources) as partial:
            if suffix == ".xlsx":
                from stillroom.reports.workbook import write_report_workbook  # It loads pyarrow.

                write_report_workbook(project, self._questions, items, partial)
            else:
                title = out.stem if project.is_unnamed else project.path.stem
                WRITERS[suffix](build_report(project, items, title), partial)
        return [out]

    def _export_notebook(self, items: list[Item], out: Path) -> list[Path]:
        """The notebook and its data files take their places only once all of them are written."""
        sources = self._tables().source_files()
        book, data_files = self._notebook(items, out)
        with ExitStack() as outputs:
            book.write(outputs.enter_context(writing_output(out, sources)))
            for path, rows in data_files.items():
                shutil.copyfile(rows, outputs.enter_context(writing_output(path, sources)))
        return [out, *data_files]

    def _notebook(self, items: list[Item], out: Path) -> tuple[Notebook, dict[Path, Path]]:
        """The notebook, and each file that it expects beside it with the rows to put there."""
        from stillroom.export.notebook import Notebook  # It loads nbformat.
        from stillroom.stages.recovery import TABLE_FILE  # These load the kernel's client.
        from stillroom.stages.replay import replayable

        project = self._project
        book = Notebook(self._project.path.stem)
        data_files: dict[Path, Path] = {}

        def beside(id: int) -> str:
            path = out.with_name(f"{out.stem} data {id}.parquet")
            data_files[path] = self._tables().rows(project.versions[id])
            return path.name

        for item in items:
            book.heading(title_of(project, item), 2, finding_of(item))
            if isinstance(item, Model):
                if project.runs[item.run].is_outline:
                    continue  # It came without its cells.
                name = beside(project.runs[item.run].framing.version)
                visit = None
                for cell in replayable(project, item):
                    if not visit or visit.id != cell.visit:
                        visit = project.visits[cell.visit]
                        book.heading(STAGE_NAMES[visit.stage], 3, visit.summary)
                    book.code(cell.code.replace(repr(TABLE_FILE), repr(name)), cell.outputs)
                book.code("evaluation.figures", [])
            elif (
                item.reply and (outcome := item.reply.outcome) and outcome.line and project.is_current(outcome.versions)
            ):
                files = {project.datasets[project.versions[id].table].name: Path(beside(id)) for id in outcome.versions}
                sql = self._questions().sql_of(outcome.line, files)
                book.code(f"import duckdb\n\ndisplay(duckdb.sql({sql!r}).df())", outputs_of(outcome))
        return book, data_files
