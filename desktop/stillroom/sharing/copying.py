"""Building a copy of a project to give away. It starts empty, and takes only what a record proves safe."""

from stillroom.core.chats import Chat
from stillroom.core.progress import Progress
from stillroom.core.provenance import Provenance
from stillroom.core.runs import Cell, Run
from stillroom.core.wording import counted, listed, named, quoted
from stillroom.data.lessons import lesson_text
from stillroom.data.tables import Tables
from stillroom.project.project import Project
from stillroom.project.records import Dataset, Version
from stillroom.project.typed import typed_texts
from stillroom.sharing.choices import Manifest, Sharing, removed_columns
from stillroom.sharing.lineage import Lineages
from stillroom.sharing.mentions import Mentions, Values, values_of
from stillroom.sharing.taking_chats import ChatTaker, Repeat
from stillroom.sharing.taking_report import Meanings, ReportTaker
from stillroom.sharing.taking_tables import TableTaker
from stillroom.sharing.visibility import Visibility
from stillroom.stages.outline import Outline, Withheld, outline_of
from stillroom.tables.steps import Fill, Replace
from stillroom.tables.things import thing_columns

LEFT_OUT = "(Left out of this copy)"
MOST_LISTED = 20


class CopyBuilder:
    """Its calls block."""

    def __init__(
        self, project: Project, tables: Tables, sharing: Sharing, copy: Project, repeat: Repeat, meanings: Meanings
    ) -> None:
        self._project = project
        self._tables = tables
        self._sharing = sharing
        self._copy = copy
        self._repeat = repeat
        self._meanings = meanings
        lineages = Lineages(project, tables)
        self._visibility = Visibility(project, lineages, sharing)
        self._mentions = self._find_mentions()
        self._taker = TableTaker(project, copy, tables, lineages, self._visibility, self._mentions, self._take_blob)
        self._blobs = {"": ""}
        self._whole_runs: set[int] = set()
        self._manifest = Manifest()

    def build(self, progress: Progress) -> Manifest:
        for dataset in self._project.datasets.all():
            progress(f"Copying {dataset.name}")
            self._take_table(dataset)
        progress("Copying documents and analyses")
        self._take_documents()
        for run in self._project.runs.all():
            self._take_analysis(run)
        self._take_lessons_and_jobs()
        self._take_chats(progress)
        self._take_notes_and_history(self._take_report())
        self._add_cautions()
        # Whoever opens the copy guesses from what it holds.
        self._copy.guesses.remove(*self._copy.guesses.all())
        return self._manifest

    def _find_mentions(self) -> Mentions:
        project, visibility = self._project, self._visibility
        hidden = values_of(project, self._tables, [v for v in project.versions.all() if not visibility.is_whole(v)])
        shown = []
        names = []
        for dataset in (dataset for dataset in project.datasets.all() if visibility.travels(dataset.id)):
            version = project.current(dataset)
            names += [dataset.name, *visibility.shown_columns(version)]
            columns = [name for name in version.names if not visibility.treatment(version, name)]
            things = None if self._sharing.rows else thing_columns(version.columns, version.rows)
            if hidden and project.has_rows(version):
                shown.append(Values(self._tables.rows(version), columns, things))
        steps = [] if self._sharing.rows else [step for version in project.versions.all() for step in version.steps]
        typed = [value for step in steps if isinstance(step, Fill | Replace) for value in step.typed_values()]
        return Mentions(self._tables.engine, typed_texts(project), hidden, shown, names, typed)

    def _take_blob(self, blob: str) -> str:
        if blob not in self._blobs:
            file = self._project.blobs.unpack(blob, self._tables.new_folder() / "blob")
            self._blobs[blob] = self._copy.blobs.put_file(file)
            self._copy.blobs.publish(self._blobs[blob])
            file.unlink()
        return self._blobs[blob]

    def _take_table(self, dataset: Dataset) -> None:
        version = self._project.current(dataset)
        if not self._visibility.travels(dataset.id):
            self._stays(f"The table {quoted(dataset.name)}, as it was made from something that stays behind.")
            return
        taken = self._taker.take_table(dataset, self._sharing.rows)
        self._describe_table(dataset, version, taken)

    def _describe_table(self, dataset: Dataset, version: Version, taken: Version) -> None:
        name = quoted(dataset.name)
        columns = counted(len(taken.columns), "column")
        if self._visibility.is_whole(version):
            self._goes(f"{name}: {counted(taken.rows, 'row')} and {columns}, with the text of its file.")
        elif self._copy.has_rows(taken):
            self._goes(f"{name}: the {counted(taken.rows, 'row')} and {columns} that you see.")
        else:
            self._goes(f"{name}: the names, types and rounded ranges of {columns}.")
        pseudonymised = [each for each in taken.names if self._visibility.treatment(version, each)]
        if pseudonymised and self._copy.has_rows(taken):
            self._goes(f"{name}: pseudonyms in place of {named(pseudonymised, MOST_LISTED)}.")
        gone = [each for each in version.names if each not in taken.names]
        if gone := gone + ([] if self._visibility.is_whole(version) else removed_columns(self._project, dataset)):
            self._stays(f"{name}: the {'column' if len(gone) == 1 else 'columns'} {named(gone, MOST_LISTED)}.")
        if steps := [step.title() for step in version.steps if step not in taken.steps]:
            self._stays(f"{name}: {counted(len(steps), 'step')}, whose effect is kept: {'; '.join(steps)}.")
        earlier = len(dataset.history) + len(dataset.undone) - len(self._copy.datasets[dataset.id].history)
        if earlier:
            self._stays(f"{name}: {counted(earlier, 'earlier or undone version')}.")

    def _take_documents(self) -> None:
        documents = self._project.documents.all()
        if not documents:
            return
        line = f"{counted(len(documents), 'document')}: {named((each.name for each in documents), MOST_LISTED)}."
        if not self._sharing.documents:
            self._stays(line)
            return
        for document in documents:
            blobs = {"file": self._take_blob(document.file), "vectors": self._take_blob(document.vectors)}
            with self._copy.transaction():
                self._copy.documents.put(document.changed(**blobs))
                self._copy.contents.put(self._project.contents.of(document.id)[0])
        self._goes(line)

    def _take_analysis(self, run: Run) -> None:
        version = self._project.versions[run.framing.version]
        subject = f"The analysis of {quoted(run.framing.target)}"
        if not self._visibility.travels(version.table):
            self._stays(f"{subject}, as its table stays behind.")
            return
        is_whole = not self._visibility.objection(Provenance.of_whole([version.id]))
        is_whole = is_whole and not self._mentions(run.framing.goal)
        try:
            taken = self._whole_analysis(run) if is_whole else self._outline(run, version)
        except Withheld as reason:
            self._stays(f"{subject}. {reason}")
            return
        self._taker.take_version(version, with_rows=is_whole, with_steps=True)
        self._put_analysis(taken)
        if is_whole:
            self._whole_runs.add(run.id)
            self._project.copy_checkpoints(run.id, self._copy)
        self._goes(f"{subject}, whole." if is_whole else f"{subject}: its model and score, without its cells.")

    def _outline(self, run: Run, version: Version) -> Outline:
        outline = outline_of(self._project, run, self._visibility.hidden_columns(version))
        for model in outline.models:
            if why := self._visibility.objection(model.read):
                raise Withheld(f"Its model stays behind, as {why}.")
        return outline

    def _whole_analysis(self, run: Run) -> Outline:
        project = self._project
        visits = project.visits.of(run.id)
        cells = [self._safe_cell(cell) for visit in visits for cell in project.cells.of(visit.id)]
        return Outline(
            run,
            visits,
            [cell for cell in cells if cell],
            [experiment for visit in visits for experiment in project.experiments.of(visit.id)],
            [approval for visit in visits for approval in project.approvals.of(visit.id)],
            project.models.of(run.id),
        )

    def _safe_cell(self, cell: Cell) -> Cell | None:
        """A cell that is not Stillroom's own could read any table."""
        if cell.author == "stillroom":
            return cell
        if self._mentions(cell.code) or self._mentions(cell.title):
            return None
        could_show_more = self._visibility.objection(Provenance.of_whole(self._project.versions.ids()))
        return cell.changed(outputs=[]) if could_show_more else cell

    def _put_analysis(self, taken: Outline) -> None:
        copy = self._copy
        cells = [
            cell.changed(stored={name: self._take_blob(blob) for name, blob in cell.stored.items()})
            for cell in taken.cells
        ]
        models = [model.changed(blob=self._take_blob(model.blob)) for model in taken.models]
        with copy.transaction():
            if taken.run.chat not in copy.chats.ids():
                copy.chats.put(Chat(id=taken.run.chat, name=f"Predict {taken.run.framing.target}"))
            copy.runs.put(taken.run)
            for visit in {visit.id: visit for visit in taken.visits}.values():
                copy.visits.put(visit)
            for cell in cells:
                copy.cells.put(cell)
            for experiment in taken.experiments:
                copy.experiments.put(experiment)
            for approval in {approval.id: approval for approval in taken.approvals}.values():
                copy.approvals.put(approval)
            for model in models:
                copy.models.put(model)

    def _take_lessons_and_jobs(self) -> None:
        tables = {dataset.name for dataset in self._copy.datasets.all()}
        for lesson in self._project.lessons.all():
            why = self._visibility.objection(lesson.read)
            if not why and (self._mentions(lesson.value) or lesson.table not in {"", *tables}):
                why = "it names something that stays behind"
            if why:
                self._stays(f"The lesson {quoted(lesson_text(lesson))}, as {why}.")
                continue
            self._taker.take_versions(lesson.read.versions)
            self._copy.lessons.put(lesson)
        for job in self._project.jobs.all():
            if job.table in tables and not self._mentions(job.name):
                self._copy.jobs.put(job.changed(outcome=""))
            else:
                self._stays(f"The job {quoted(job.name)}.")
        counts = {"lesson": len(self._copy.lessons.ids()), "job": len(self._copy.jobs.ids())}
        if any(counts.values()):
            what = listed(counted(count, noun) for noun, count in counts.items() if count)
            self._goes(f"{what}, for the receiver to accept.")

    def _take_chats(self, progress: Progress) -> None:
        chats = self._project.chats.all()
        if not self._sharing.chats:
            if chats:
                self._stays(f"{counted(len(chats), 'chat')}, with any pinned answers.")
            return
        taker = ChatTaker(
            self._project, self._copy, self._visibility, self._mentions, self._taker, self._repeat, self._whole_runs
        )
        for number, chat in enumerate(chats):
            progress("Copying the chats", number / len(chats))
            taker.take(chat)
        tally = taker.tally
        if tally.as_they_are:
            self._goes(f"{counted(tally.as_they_are, 'question with its reply', 'questions with their replies')}.")
        if tally.worked_out_again:
            self._goes(f"{counted(tally.worked_out_again, 'answer')} worked out again without what is hidden.")
        for text, why in tally.left[:MOST_LISTED]:
            self._stays(f"{quoted(text)}, as {why}.")
        if more := tally.left[MOST_LISTED:]:
            self._stays(f"{counted(len(more), 'more question')}.")

    def _take_report(self) -> set[str]:
        """Return what the notes on its tiles that can go along are about."""
        parts = (self._visibility, self._mentions, self._taker, self._meanings, self._whole_runs, self._manifest)
        taker = ReportTaker(self._project, self._copy, self._sharing, *parts)
        taker.take()
        return taker.unchanged

    def _take_notes_and_history(self, tiles: set[str]) -> None:
        """A note goes along with what it is about. So do the details of an entry in the history."""
        project, copy = self._project, self._copy
        versions = project.versions.all()
        not_whole = {version.table for version in versions if not self._visibility.is_whole(version)}
        subjects = {
            "",
            *tiles,
            *(f"table {id}" for id in copy.datasets.ids() if id not in not_whole),
            *(f"version {version.id}" for version in versions if self._visibility.is_whole(version)),
            *(f"document {id}" for id in copy.documents.ids()),
            *(f"run {id}" for id in copy.runs.ids()),
            *(f"model {model.id}" for model in copy.models.all() if model.run in self._whole_runs),
            *(f"message {m.id}" for m in copy.messages.all() if m.reply == project.messages[m.id].reply),
        }
        notes = project.notes.all()
        kept = [note for note in notes if note.about in subjects and not self._mentions(note.text)]
        with copy.transaction():
            for note in kept:
                copy.notes.put(note)
            for entry in project.history.all():
                is_safe = entry.about in subjects and not self._mentions(entry.what)
                copy.history.put(entry if is_safe else entry.changed(what=LEFT_OUT, about=""))
        with_notes = f" and {counted(len(kept), 'note')}" if kept else ""
        self._goes(f"The history{with_notes}, with the names of their authors.")
        if len(kept) < len(notes):
            self._stays(f"{counted(len(notes) - len(kept), 'note')} on what stays behind.")

    def _add_cautions(self) -> None:
        cautions = self._manifest.cautions
        if self._copy.models.ids() and not self._sharing.rows:
            cautions.append("A model can be probed for more than it shows, most of all one that learned from few rows.")
        if self._sharing.rows and any(self._sharing.columns.values()):
            cautions.append("The columns that go along can still identify someone, alone or together.")
        hides_something = not self._sharing.rows or any(self._sharing.columns.values())
        if not self._sharing.rows and any(tile.shelves and not tile.frozen for tile in self._copy.tiles.all()):
            cautions.append(
                "A tile from Explore or Statistics shows no figures without the rows, unless you freeze it."
            )
        if hides_something and any(tile.text for tile in self._copy.tiles.all()):
            cautions.append("Your own text in the report goes along as it is, with any figures that you wrote in it.")
        if hides_something and self._copy.documents.ids():
            cautions.append("Documents go along as they are, with any names and figures in them.")

    def _goes(self, line: str) -> None:
        self._manifest.goes_along.append(line)

    def _stays(self, line: str) -> None:
        self._manifest.stays_behind.append(line)
