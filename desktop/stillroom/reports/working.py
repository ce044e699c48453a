"""Working a tile out from the tables as they are now. These calls block."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from stillroom.core.apa import block_of
from stillroom.core.catalogue import Catalogue, Format
from stillroom.core.chats import Message, Outcome, Reply
from stillroom.core.citing import listed_sources
from stillroom.core.doors import Door
from stillroom.core.errors import BadInput
from stillroom.core.pages import Block, Grid, Headline
from stillroom.core.provenance import Provenance
from stillroom.core.query import Drawn, Expression, Item, Query, Statement, Window, all_of, query_of, with_query
from stillroom.core.studies import AnyStudy, StatisticsStudy
from stillroom.core.tiles import Tile
from stillroom.core.values import plain
from stillroom.core.viewed import Viewed
from stillroom.core.views import PivotView
from stillroom.core.wording import counted, quoted
from stillroom.data.freshness import warning_for
from stillroom.data.weights import not_weighted
from stillroom.documents.comparison import in_brief
from stillroom.explore.questions import Questions
from stillroom.explore.views import Views
from stillroom.export.report import model_block, model_title
from stillroom.project.damage import NotWhole
from stillroom.project.project import Project
from stillroom.queries.kinds import is_a_time
from stillroom.queries.parsing import WrongLine, parse
from stillroom.queries.printing import text_of
from stillroom.queries.resolving import resolve, resolve_line
from stillroom.queries.running import MOST_ROWS
from stillroom.queries.weighting import Weighting
from stillroom.reports.narrowed_rows import NarrowedQuestions
from stillroom.reports.renaming import Renames
from stillroom.reports.scope import Narrowing, Scope, check_table, with_conditions
from stillroom.reports.titles import title_of_reply, title_of_statement, title_of_study, title_of_view

RunStudy = Callable[[AnyStudy, Questions], Reply]
MOST_KEPT = 300
MOST_EXPORTED = 1_048_575
NO_ROWS = "This copy of the project has no rows of {} to work it out from."
OR_FREEZE = "or freeze the tile to keep it as it was."
OWN_DATES = {"forecast": "a forecast needs all of the past", "movers": "it compares stretches of its own"}
"""Why the reporting period does not apply to a kind of study."""


@dataclass
class Worked:
    """All that a tile could show, under a title that is made from it. Nobody changes it, as it is kept."""

    block: Block
    read: Provenance = field(default_factory=Provenance)
    reading: str = ""
    """How it was made, where its small print does not say."""
    scope: str = ""
    """What narrowed it, in words."""
    remarks: list[str] = field(default_factory=list)
    """What could not narrow it."""
    problem: str = ""
    """Why it has no figures."""
    outcome: Outcome | None = None
    viewed: Viewed | None = None

    def result(self) -> Outcome | None:
        return self.viewed.reply.outcome if self.viewed else self.outcome


class Worker:
    """It is for one catalogue, and so for one version of each table and one set of lessons. Any thread may call it."""

    def __init__(
        self,
        project: Project,
        catalogue: Catalogue,
        questions: Questions,
        views: Views,
        run_study: RunStudy,
        scratch: Path,
    ) -> None:
        self.catalogue = catalogue
        self.renames = Renames(project)
        self._project = project
        self._questions = questions
        self._views = views
        self._run_study = run_study
        self._scratch = scratch
        self.versions = {name: version.id for name, version in questions.versions().items()}
        """Of the tables that have rows."""
        self._kept: dict[Hashable, Door[Any]] = {}

    def work(self, tile: Tile, scope: Scope, keeps_old: bool = False) -> Worked:
        """With `keeps_old`, what cannot be worked out again gives the figures that it had."""
        try:
            if tile.view:
                return self._view(tile, tile.view, scope)
            if tile.study:
                return self._statistics(tile.study, scope)
            if tile.message:
                return self._answer(self._project.messages[tile.message], scope, keeps_old)
            return self._model(tile, scope, keeps_old) if tile.model else Worked(Block("", text=tile.text))
        except BadInput as error:
            if isinstance(error, NotWhole) and self._project.has_source_of(tile):
                raise
            problem = error.problem if isinstance(error, WrongLine) else str(error)
            warning = f"This cannot be worked out now, so it shows no figures. {problem}"
            return Worked(Block(self._plain_title(tile), warning=warning), problem=problem)

    def is_cut(self, worked: Worked) -> bool:
        """Whether its table is only the start of what its line gives."""
        outcome = worked.outcome
        if not outcome or not outcome.line or not worked.block.grids:
            return False
        has_rows = set(outcome.versions) <= set(self.versions.values())
        return has_rows and outcome.count > max(len(outcome.rows), len(worked.block.grids[0].rows))

    def whole_grid(self, worked: Worked) -> Grid:
        outcome = worked.outcome
        assert outcome
        if outcome.count > MOST_EXPORTED:
            raise BadInput(
                f"{quoted(worked.block.title)} has {counted(outcome.count, 'row')}, and a report takes up to "
                f"{MOST_EXPORTED:,}. Narrow it, or save it as a table and export that."
            )
        query = Weighting(query_of(self._resolved(outcome.line)), self.catalogue).with_counts()
        table = self._questions.runner().table(query)
        rows = [list(map(plain, row)) for row in zip(*(column.to_pylist() for column in table.columns), strict=True)]
        return Grid([outcome.columns], rows, outcome.formats, worked.block.grids[0].labels)

    def viewed_of(self, worked: Worked) -> Viewed | None:
        """What tells the rows of each mark of its chart."""
        if worked.viewed or not (worked.outcome and worked.outcome.line and self.versions):
            return worked.viewed
        view = self._views.view_of(worked.outcome.line)
        chart = worked.outcome.chart
        return self._views.run(view.changed(look=chart.mark) if chart and view.look == "table" else view)

    def view_of(self, tile: Tile) -> PivotView | None:
        if tile.view:
            return self.renames.view(tile.view)
        reply = self._project.messages[tile.message].reply if tile.message else None
        if not (reply and reply.outcome and reply.outcome.line):
            return None
        return self._views.view_of(self.renames.line(reply.outcome.line))

    def _once(self, key: Hashable, work: Callable[[], Any]) -> Any:
        """A second thread that wants the same waits for the first."""
        if len(self._kept) > MOST_KEPT:
            self._kept = dict(list(self._kept.items())[-MOST_KEPT // 2 :])
        return self._kept.setdefault(key, Door(work))()

    def _resolved(self, line: str) -> Statement:
        statement: Statement = self._once(line, lambda: resolve(parse(line), self.catalogue))
        return statement

    def _plain_title(self, tile: Tile) -> str:
        if tile.view:
            return title_of_view(tile.view)
        if tile.study:
            return title_of_study(tile.study)
        if not self._project.has_source_of(tile):
            return "Removed"
        if tile.model:
            return model_title(self._project, self._project.models[tile.model])
        return title_of_reply(self._project.messages[tile.message].reply)

    def check_rows(self, table: str) -> None:
        check_table(table, self.catalogue)
        if table not in self.versions:
            raise BadInput(NO_ROWS.format(quoted(table)))

    # Views.

    def _view(self, tile: Tile, stored: PivotView, scope: Scope) -> Worked:
        view = self.renames.view(stored)
        self.check_rows(view.table)
        query = self._outline(view)
        if view.look == "table" and tile.shows != "table" and query.by:
            view = view.changed(look="line" if is_a_time(query.by[0], self.catalogue) else "bar")
        narrowing = scope.narrowing(query)
        key = view.model_dump_json(), *narrowing.conditions
        worked: Worked = self._once(("view", key), lambda: self._run_view(view, narrowing.conditions))
        if view.filters and (tile.title or view.line or worked.block.title.endswith("(filtered)")):
            conditions = "; ".join(self._views.title_of(view.table, line) for line in view.filters)
            worked = replace(worked, block=replace(worked.block, small=[f"Where {conditions}.", *worked.block.small]))
        return _narrowed(worked, narrowing)

    def _outline(self, view: PivotView) -> Query:
        """What it sums up, groups by and keeps, which is all that the period and the slicers go by. It is never run."""

        def resolved(line: str) -> Expression:
            return resolve_line(line, self.catalogue, view.table)

        where = all_of(*map(resolved, view.filters))
        if view.line:
            query = query_of(self._resolved(view.line))
            return replace(query, where=all_of(query.where, where))
        items = [Item(resolved(value.line)) for value in view.values]
        if any(value.show_as == "running" for value in view.values):
            items.append(Item(Window("running", items[0].expression)))
        keys = [resolved(line) for line in (*view.rows, *view.columns, view.colour) if line and view.look != "figure"]
        return Query("show", tuple(items), view.table, tuple(keys), where)

    def _run_view(self, view: PivotView, conditions: list[str]) -> Worked:
        viewed = self._views.run(view, conditions)
        charts = [viewed.chart] if viewed.chart and viewed.chart.rows else []
        block = Block(viewed.title, headline=viewed.headline, charts=charts, grids=[viewed.grid])
        if not viewed.grid.rows:
            block.text, block.grids = viewed.advice or "No row is left by the filters.", []
        elif viewed.advice:
            block.small.append(viewed.advice)
        block.small += [caution for caution in viewed.cautions if caution not in viewed.grid.note]
        block.small += self._doubts(viewed.read)
        if view.line:
            block.title = title_of_statement(self._resolved(view.line), self.catalogue)
        outcome = viewed.reply.outcome if view.line and len(viewed.grid.rows) == MOST_ROWS else None
        return Worked(block, viewed.read, viewed.reading, outcome=outcome, viewed=viewed)

    def _doubts(self, read: Provenance) -> list[str]:
        """About how the columns were read from their files."""
        brief = Reply(status="unsure", text="", outcome=Outcome(read=read))
        doubts = self._questions.with_doubts(brief, self._questions.versions()).reading.strip()
        return [doubts] if doubts else []

    def _plainly(self, text: str, read: Provenance) -> str:
        """Without the sentence on a table that is out of date, which is the tile's warning."""
        return text.removesuffix(warning_for(self._project, read.versions)).rstrip()

    # Answers.

    def _answer(self, message: Message, scope: Scope, keeps_old: bool) -> Worked:
        reply = message.reply or Reply(status="answered", text=message.text)
        outcome = reply.outcome or Outcome()
        versions = [self._project.versions[id] for id in self._project.versions.ids() if id in outcome.versions]
        tables = {dataset.id: dataset for dataset in self._project.datasets.all()}
        has_rows = all(each.table not in tables or tables[each.table].name in self.versions for each in versions)
        if outcome.line and has_rows:
            return self._line(message, reply, outcome, scope)
        if isinstance(outcome.study, StatisticsStudy) and has_rows:
            return self._statistics(outcome.study, scope)
        if outcome.study and has_rows:
            return self._study(outcome.study, scope)
        worked = self._as_it_was(message, reply)
        if not self._project.is_current(worked.read.versions) and not keeps_old:
            raise BadInput(f"Its table has changed since. Ask or run it again, {OR_FREEZE}")
        return _narrowed(worked, scope.passing_by())

    def _line(self, message: Message, stored: Reply, then: Outcome, scope: Scope) -> Worked:
        statement = self._resolved(self.renames.line(then.line))
        narrowing = scope.narrowing(query_of(statement))

        def work() -> Worked:
            narrowed = with_query(statement, with_conditions(query_of(statement), narrowing.conditions))
            reply = self._questions.run(narrowed, citations=then.citations)
            assert reply.outcome
            is_the_same = not narrowing.conditions and reply.outcome.rows == then.rows
            reply = reply.changed(text=self._plainly(reply.text, reply.outcome.read))
            if stored.steps and is_the_same and self._project.is_current((stored.read or message.read).versions):
                reply = reply.changed(text=stored.text, read=message.read)  # A language model's words still hold.
            title = title_of_statement(statement, self.catalogue)
            return _of_reply(title, reply.changed(status=stored.status), statement)

        return _narrowed(self._once((message.id, *narrowing.conditions), work), narrowing)

    def _statistics(self, stored: StatisticsStudy, scope: Scope) -> Worked:
        study = self.renames.statistics(stored)
        self.check_rows(study.table)
        where = resolve_line(study.where, self.catalogue, study.table) if study.where else None
        query = Query("list", table=study.table, where=where)
        narrowing = scope.narrowing(query)
        if where := with_conditions(query, narrowing.conditions).where:
            study = study.changed(where=text_of(where))

        def work() -> Worked:
            worked = _of_reply(title_of_study(study), self._run_study(study, self._questions))
            worked.block.small += self._doubts(worked.read)
            return worked

        return _narrowed(self._once(study.model_dump_json(), work), narrowing)

    def _study(self, stored: AnyStudy, scope: Scope) -> Worked:
        study = self.renames.study(stored)
        self.check_rows(study.table)
        why_no_period = "it has dates of its own" if getattr(study, "since", "") or getattr(study, "until", "") else ""
        narrowing = scope.narrowing(Query("list", table=study.table), OWN_DATES.get(study.kind, why_no_period))

        def work() -> Worked:
            questions = self._questions
            if narrowing.conditions:
                questions = NarrowedQuestions(questions, study.table, narrowing.conditions, self._scratch)
            reply = self._run_study(study, questions)
            worked = _of_reply(title_of_reply(reply), reply)
            if isinstance(questions, NarrowedQuestions):  # What it recorded is of the rows that it was shown.
                worked.read = worked.read.joined(questions.read)
            return worked

        return _narrowed(self._once((study.model_dump_json(), *narrowing.conditions), work), narrowing)

    def _as_it_was(self, message: Message, reply: Reply) -> Worked:
        """A quote, a result of SQL or of a language model, or any answer in a copy that has no rows."""
        outcome = reply.outcome
        if outcome and outcome.line:
            try:
                statement = self._resolved(outcome.line)
                return _of_reply(title_of_statement(statement, self.catalogue), reply, statement)
            except BadInput:
                return _of_reply(title_of_reply(reply), reply)
        worked = _of_reply(title_of_reply(reply), reply.changed(read=reply.read or message.read))
        outcomes = [each for each in (outcome, *(step.outcome for step in reply.steps)) if each]
        if reply.citations and not any(each.versions for each in outcomes):
            worked.read = worked.read.changed(tables=[])
        asked = [each for each in self._project.messages.of(message.chat) if each.id < message.id][-1:]
        if asked and asked[0].role == "analyst" and not (outcome and outcome.study):
            worked.reading = f"It answers {quoted(reply.asked or asked[0].text)}"
        return worked

    # Models.

    def _model(self, tile: Tile, scope: Scope, keeps_old: bool) -> Worked:
        model = self._project.models[tile.model]
        version = self._project.runs[model.run].framing.version
        if not self._project.is_current([version]) and not keeps_old:
            raise BadInput(f"Its table has changed since the model was built. Build it again, {OR_FREEZE}")
        block = self._once(("model", model.id, model.visit), lambda: model_block(self._project, model))
        if unweighted := not_weighted(self._project, [version]):
            block = replace(block, small=[*block.small, unweighted])
        return _narrowed(Worked(block, Provenance.of_whole([version])), scope.passing_by())


def _narrowed(worked: Worked, narrowing: Narrowing) -> Worked:
    block = replace(worked.block, small=[*filter(None, [narrowing.days]), *worked.block.small])
    if block.headline and not block.headline.label:
        block.headline = replace(block.headline, label=narrowing.period)
    return replace(worked, block=block, scope=" · ".join(narrowing.words), remarks=narrowing.remarks)


def _of_reply(title: str, reply: Reply, statement: Statement | None = None) -> Worked:
    outcome = in_brief(reply.outcome or Outcome())
    block = Block(title, text=reply.text, charts=[outcome.chart] if outcome.chart and outcome.chart.rows else [])
    formats = outcome.formats or [Format()] * len(outcome.columns)
    query = statement and query_of(statement)
    is_one_value = statement is not None and outcome.count == len(outcome.columns) == 1
    is_drawn = isinstance(statement, Drawn) and statement.query.kind == "list" and statement.mark != "box"
    if outcome.findings:
        block = block_of(title, outcome.findings)
    elif is_one_value and query and query.kind == "show" and type(outcome.rows[0][0]) in (int, float):
        block.headline, block.text = Headline(outcome.rows[0][0], formats[0]), ""
    elif is_drawn and block.charts:
        block.text = ""  # It would only say the title again.
    elif outcome.rows and not is_one_value:
        is_cut = outcome.count > len(outcome.rows)
        note = f"The first {len(outcome.rows):,} of {counted(outcome.count, 'row')}." if is_cut else ""
        labels = len(statement.by) if isinstance(statement, Query) and statement.kind == "show" else 0
        block.grids = [Grid([outcome.columns], outcome.rows, formats, labels, note=note)]
    block.small = [reply.reading] if reply.reading else []
    if reply.status != "answered":
        block.small.append("Stillroom was not sure of this answer.")
    block.small += [c.place if c.quote in reply.text else f"{c.place}: “{c.quote}”" for c in listed_sources(reply)]
    return Worked(block, reply.read or outcome.read, outcome=reply.outcome)
