"""The report: its tiles worked out from today's tables, and writing it out. The calls that are added here block."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stillroom.core.chats import Message, Outcome, Reply
from stillroom.core.doors import Door
from stillroom.core.errors import BadInput
from stillroom.core.formatting import day_text
from stillroom.core.outputs import check_output, writing_output
from stillroom.core.pages import PAGE_COLUMNS, Block, Page
from stillroom.core.provenance import Provenance
from stillroom.core.signature import now
from stillroom.core.studies import StatisticsStudy
from stillroom.core.tiles import Frozen, ReportingPeriod, Slicer, Tile
from stillroom.core.views import PivotView
from stillroom.data.freshness import warning_for
from stillroom.export.report import closing_of
from stillroom.project.project import Project
from stillroom.reports.arranging import Arrangement, statistics_of, tile_for

if TYPE_CHECKING:
    from stillroom.data.catalogues import Catalogues
    from stillroom.data.tables import Tables
    from stillroom.explore.questions import Questions
    from stillroom.explore.views import Views
    from stillroom.reports.scope import Picked, Scope
    from stillroom.reports.working import RunStudy, Worked, Worker


@dataclass
class Refreshed:
    refreshed: list[str] = field(default_factory=list)
    """The titles of the tiles."""
    failed: list[tuple[str, str]] = field(default_factory=list)
    """Each with the reason."""


class Reports(Arrangement):
    """The window builds it on its own thread, so what works tiles out is imported when it is first needed."""

    def __init__(
        self,
        project: Project,
        tables: Door[Tables],
        catalogues: Door[Catalogues],
        questions: Door[Questions],
        views: Door[Views],
        run_study: RunStudy,
        scratch: Path,
    ) -> None:
        super().__init__(project)
        self._tables = tables
        self._catalogues = catalogues
        self._questions = questions
        self._views = views
        self._run_study = run_study
        self._scratch = scratch
        self._lock = threading.Lock()
        self._last_worker: Worker | None = None
        self._picked: Picked | None = None

    def forget(self) -> None:
        super().forget()
        self._last_worker = None
        self._picked = None

    # Tiles.

    def block_of(self, tile: Tile) -> Block:
        """A tile that cannot be worked out says so in its warning."""
        worker = self._worker()
        return self._dressed(tile, self._worked(tile, worker))

    def view_of(self, tile: Tile) -> PivotView | None:
        """What Explore opens for it, without the slicers and the period."""
        return self._worker().view_of(tile)

    def study_of(self, tile: Tile) -> StatisticsStudy | None:
        """What the Statistics panel opens for it, without the slicers and the period."""
        study = statistics_of(self._project.messages[tile.message]) if tile.message else tile.study
        return study and self._worker().renames.statistics(study)

    def freeze(self, tile: Tile) -> Tile:
        """Keep the figures that it has now, with the slicers and the period but without a click."""
        tile = self._stored(tile)
        if tile.frozen or tile.is_text:
            return tile
        worker = self._worker()
        worked = worker.work(tile, self._scope(worker, None), keeps_old=True)
        if worked.problem:
            raise BadInput(f"That tile has no figures to keep. {worked.problem}")
        if worker.is_cut(worked):
            raise BadInput(f"A frozen tile keeps up to {len(worked.block.grids[0].rows):,} rows. Narrow it first.")
        is_old = not self._project.is_current(worked.read.versions)
        warning = (
            "Its table had already changed by then." if is_old else warning_for(self._project, worked.read.versions)
        )
        block = replace(worked.block, warning=warning)
        read = worked.viewed.reply.read if worked.viewed else worked.read  # Only a reply counts its smallest group.
        return self.change(tile, frozen=Frozen(at=now(), block=block, scope=worked.scope, read=read))

    def refresh(self) -> Refreshed:
        """Work out each tile that is not frozen, and say how that went. What is unchanged is not run again."""
        refreshed = Refreshed()
        for tile in (tile for tile in self.tiles() if not tile.frozen and not tile.is_text):
            worked = self._worked(tile, self._worker())
            title = tile.title or worked.block.title
            if worked.problem:
                refreshed.failed.append((title, worked.problem))
            elif worked.read.tables and not tile.model:
                refreshed.refreshed.append(title)
        if any(slicer.values for slicer in self.report().slicers):
            for slicer in self._scope(self._worker(), None).lost:
                refreshed.failed.append(
                    (self.slicer_label(slicer), "This slicer’s field is gone, so it keeps every row.")
                )
        return refreshed

    def first_dashboard(self, table: str) -> list[Tile]:
        """Add a one-page review of the table. The title, period and slicers that the report has already stay."""
        from stillroom.reports.dashboard import dashboard_of

        table = self._project.dataset(table).name
        worker = self._worker()
        worker.check_rows(table)
        wanted, tiles = dashboard_of(table, worker.catalogue, self._project.current_versions())
        with self._step():
            report = self.report()
            if not self._project.tiles.ids() or report.period:
                self._store_report(period=report.period or wanted.period)
            fields = {(slicer.table, slicer.field) for slicer in report.slicers}
            slicers = [each for each in wanted.slicers if (each.table, each.field) not in fields]
            self._store_report(title=report.title or wanted.title, slicers=[*report.slicers, *slicers])
            there = [tile.view for tile in self.tiles()]
            return [self._project.add_tile(tile) for tile in tiles if tile.view not in there]

    def _worker(self) -> Worker:
        from stillroom.reports.working import Worker

        catalogue = self._catalogues().current()
        with self._lock:
            worker = self._last_worker
            if not worker or worker.catalogue is not catalogue:
                parts = (self._questions(), self._views(), self._run_study, self._scratch)
                worker = self._last_worker = Worker(self._project, catalogue, *parts)
        return worker

    def _scope(self, worker: Worker, picked: Picked | None) -> Scope:
        from stillroom.reports.scope import Scope

        return Scope(worker.renames.report(self.report()), picked, worker.catalogue)

    def _worked(self, tile: Tile, worker: Worker) -> Worked:
        from stillroom.reports.working import Worked

        if frozen := tile.frozen:
            day = day_text(datetime.fromisoformat(frozen.at).astimezone().date())
            scope = f", for {frozen.scope}" if frozen.scope else ""
            warning = f"Frozen on {day}{scope}. It does not follow the data, the period or the slicers."
            block = replace(frozen.block, warning=f"{warning} {frozen.block.warning}".strip())
            return Worked(block, frozen.read or Provenance())
        picked = self.picked
        worked = worker.work(tile, self._scope(worker, picked if picked and picked.tile != tile.id else None))
        if warning := warning_for(self._project, worked.read.versions):
            worked = replace(worked, block=replace(worked.block, warning=warning))
        return worked

    def _dressed(self, tile: Tile, worked: Worked) -> Block:
        """As the analyst arranged it. One that lacks a chart shows its table, and the other way round."""
        notes = [f"{note.text} ({note.who}, {note.at[:10]})" for note in self.notes(tile.subject)]
        block = worked.block
        block = replace(block, title=tile.title or block.title, width=tile.width, points=[*block.points, *notes])
        block.small = [*worked.remarks, *block.small]
        if tile.shows == "chart" and (block.charts or block.headline):
            if worked.viewed and block.charts:  # What a pivot's note says of its figures holds for its chart too.
                block.small += [grid.note for grid in block.grids if grid.note and grid.note != block.charts[0].note]
            block.grids = []
        elif tile.shows == "table" and block.grids:
            block.charts, block.headline = [], None
        return block

    # A click on a bar.

    @property
    def picked(self) -> Picked | None:
        """It is quick."""
        picked = self._picked
        return picked if picked and picked.tile in self._project.tiles.ids() else None

    def change(self, tile: Tile, **fields: Any) -> Tile:
        if self._picked and self._picked.tile == tile.id and fields.keys() & {"view", "frozen"}:
            self.clear_pick()
        return super().change(tile, **fields)

    def clear_pick(self) -> None:
        self._picked = None

    def pick(self, tile: Tile, chart_row: list[Any]) -> bool:
        """Filter the other tiles by this mark, or stop if it is the same again. False if it picks out no rows."""
        from stillroom.reports.scope import picked_by

        worker = self._worker()
        viewed = worker.viewed_of(self._worked(tile, worker))
        conditions = self._views().condition_of(viewed, chart_row) if viewed else []
        if (picked := self.picked) and (picked.tile, picked.conditions) == (tile.id, conditions):
            self.clear_pick()
        elif viewed and conditions:
            self._picked = picked_by(tile.id, chart_row, viewed.view.table, conditions, worker.catalogue)
        return bool(conditions)

    def rows_behind(self, tile: Tile, chart_row: list[Any] | None = None) -> Outcome:
        """Those of the tile as it is narrowed now, or of one of its marks."""
        worker = self._worker()
        if not (viewed := worker.viewed_of(self._worked(tile, worker))):
            raise BadInput("That tile is not worked out from rows that can be listed.")
        conditions = self._views().condition_of(viewed, chart_row) if chart_row else []
        return self._views().rows_behind(viewed.view, [*viewed.narrowed_by, *conditions])

    # The period and the slicers.

    def scope(self) -> str:
        return self._scope(self._worker(), self.picked).words()

    def period_choices(self) -> list[tuple[ReportingPeriod, str]]:
        """Those that move on with the data, and then the data's own years, quarters and months."""
        from stillroom.reports.periods import period_choices

        return period_choices(self._worker().catalogue)

    def slicer_choices(self) -> list[tuple[Slicer, str]]:
        """The fields that have no slicer yet."""
        from stillroom.reports.slicers import slicer_choices

        worker = self._worker()
        return slicer_choices(worker.renames.report(self.report()).slicers, worker.catalogue)

    def slicer_label(self, slicer: Slicer) -> str:
        from stillroom.reports.slicers import label_of

        worker = self._worker()
        return label_of(worker.renames.slicer(slicer), worker.catalogue)

    def slicer_values(self, slicer: Slicer) -> list[tuple[Any, str]]:
        """Each with its text. One that is chosen is listed even if no row has it any more."""
        worker = self._worker()
        renamed = worker.renames.slicer(slicer)
        worker.check_rows(renamed.table)
        values = [(each.value, each.label) for each in self._views().values_of(renamed.table, renamed.field)]
        present = [value for value, _ in values]
        return values + [(value, str(value)) for value in slicer.values if value not in present]

    # The whole page.

    def page(self) -> Page:
        """With every row of each table that it shows."""
        parts = self._parts()
        tiles = [tile for tile, _, worked in parts if not worked.problem]
        models = [self._project.models[tile.model] for tile in tiles if tile.model]
        readings = [f"{block.title}: {worked.reading}" for _, block, worked in parts if worked.reading]
        if any(tile.message for tile in tiles):
            readings.append("Each answer was computed from the sources, or quoted from them. Its small print says how.")
        read = reduce(Provenance.joined, (worked.read for _, _, worked in parts), Provenance())
        closing = closing_of(self._project, read, models, readings)
        blocks = [block for _, block, _ in parts]
        return Page(self.title(), f"Made with Stillroom on {day_text(date.today())}", self.scope(), blocks, closing)

    def export(self, out: Path) -> list[Path]:
        """Write the report in the format that `out` ends with."""
        from stillroom.export.formats import KINDS, WRITERS

        suffix = out.suffix.lower()
        sources = self._tables().source_files()
        check_output(out, sources)
        if suffix not in KINDS.values():
            raise BadInput(f"A report is saved as {', '.join(KINDS.values())}, and {out.name} is none of these.")
        if not self._exported():
            raise BadInput("There is nothing to report yet. Ask a question or build a model first.")
        title = self.report().title or (out.stem if self._project.is_unnamed else self.title())
        if suffix == ".ipynb":
            return self._export_notebook(title, out)
        page = replace(self.page(), title=title)
        with writing_output(out, sources) as partial:
            WRITERS[suffix](page, partial)
        return [out]

    def export_findings(self, reply: Reply, out: Path) -> None:
        """Write one statistical analysis by itself, in the format that `out` ends with."""
        from stillroom.export.apa import page_of
        from stillroom.export.formats import WRITERS
        from stillroom.reports.titles import title_of_reply

        if not (reply.outcome and reply.outcome.findings):
            raise BadInput("That answer is not a statistical analysis.")
        if not (write := WRITERS.get(out.suffix.lower())):
            raise BadInput(f"An analysis is saved as {', '.join(WRITERS)}, and {out.name} is none of these.")
        page = page_of(title_of_reply(reply), reply.outcome.findings, reply.reading)
        page.blocks[0].warning = warning_for(self._project, reply.outcome.versions)
        with writing_output(out, self._tables().source_files()) as partial:
            write(page, partial)

    def _exported(self) -> list[Tile]:
        """With no tile but those of models, every answer goes in."""
        tiles = self.tiles()
        if all(tile.model for tile in tiles):
            answers = filter(_is_a_finding, self._project.messages.all())
            tiles += [tile_for(answer).changed(width=PAGE_COLUMNS) for answer in answers]
        return tiles

    def _parts(self) -> list[tuple[Tile, Block, Worked]]:
        """All from one version of the tables: if one changes meanwhile, it starts again."""
        while True:
            worker = self._worker()
            parts = []
            for tile in self._exported():
                worked = self._worked(tile, worker)
                block = self._dressed(tile, worked)
                if block.grids and worker.is_cut(worked):
                    block.grids = [worker.whole_grid(worked)]
                if (picked := self.picked) and picked.tile == tile.id:
                    block.small.insert(0, "The selection was made in this tile, and filters only the others.")
                parts.append((tile, block, worked))
            if self._worker().versions == worker.versions:
                return parts

    def _export_notebook(self, title: str, out: Path) -> list[Path]:
        from stillroom.reports.notebooks import NotebookWriter  # It loads nbformat and the kernel's client.

        writer = NotebookWriter(self._project, self._tables(), self._questions(), title, out)
        if scope := self.scope():
            writer.book.heading(scope, 4)
        for tile, block, worked in self._parts():
            writer.add(tile, block, worked.result(), has_figures=not worked.problem)
        return writer.write()


def _is_a_finding(message: Message) -> bool:
    """An answer, and not the note that a lesson was learned."""
    return bool(message.reply and message.reply.status == "answered" and message.reply.engine != "lessons")
