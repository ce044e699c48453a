"""Putting the report into a copy: each tile and slicer that holds nothing which the copy hides."""

from collections.abc import Callable
from dataclasses import dataclass, field

from stillroom.core.catalogue import Catalogue
from stillroom.core.errors import BadInput
from stillroom.core.provenance import Provenance
from stillroom.core.query import Call, Expression, Item, Name, Query, Value, query_of, walk
from stillroom.core.studies import StatisticsStudy
from stillroom.core.tiles import Frozen, Slicer, Tile
from stillroom.core.views import PivotView
from stillroom.core.wording import counted, listed, quoted
from stillroom.project.project import Project
from stillroom.project.typed import texts_of, texts_of_slicer
from stillroom.queries.compiling.weights import weight_of
from stillroom.queries.kinds import column_of
from stillroom.queries.printing import text_of
from stillroom.queries.resolving import resolve, resolve_line
from stillroom.queries.running import Runner
from stillroom.queries.sampling.fields import usual_weight
from stillroom.reports.arranging import without_its_message
from stillroom.reports.renaming import Renames, changed_view
from stillroom.reports.scope import check_table, condition_of, key_of_slicer
from stillroom.reports.titles import title_of_reply, title_of_study, title_of_view
from stillroom.sharing.choices import Manifest, Sharing
from stillroom.sharing.mentions import Mentions
from stillroom.sharing.taking_tables import TableTaker
from stillroom.sharing.translation import COMPARED_WITH_VALUES, Translation
from stillroom.sharing.visibility import Visibility
from stillroom.statistics.checking import names_levels

NAMES_A_VALUE = "it names a value that stays behind"
NEEDS_MORE = "it needs something that stays behind"
PERSONAL_ROLES = ("name", "identifier", "code", "text")


class StaysBehind(Exception):
    """Its message says why."""


@dataclass
class Meanings:
    """Each is slow the first time, and is asked for only if a tile or a slicer needs it."""

    ours: Callable[[], Catalogue]
    copys: Callable[[], Catalogue]
    runner_of_copy: Callable[[], Runner]


@dataclass
class ReportTaker:
    """It comes after the tables, analyses, lessons and chats."""

    project: Project
    copy: Project
    sharing: Sharing
    visibility: Visibility
    mentions: Mentions
    tables: TableTaker
    meanings: Meanings
    whole_runs: set[int]
    manifest: Manifest
    unchanged: set[str] = field(default_factory=set)
    """The subjects of the tiles that show in the copy what they show here, so that their notes can go along."""

    def take(self) -> None:
        for tile in self.project.tiles.all():
            try:
                self._take_tile(tile)
            except StaysBehind as why:
                if not (tile.model and tile.model not in self.copy.models.ids()):  # Its analysis has been told of.
                    self.manifest.stays_behind.append(f"The tile {quoted(self._name(tile))}, as {why}.")
        report = self.project.report()
        slicers = [taken for slicer in report.slicers if (taken := self._safe_slicer(slicer))]
        if report.id:
            self.copy.reports.put(report.changed(title=self._safe_title(report.title), slicers=slicers))
        counts = {"tile": len(self.copy.tiles.ids()), "slicer": len(slicers)}
        if any(counts.values()):
            what = listed(counted(count, noun) for noun, count in counts.items() if count)
            self.manifest.goes_along.append(f"The report, with {what}.")

    def _name(self, tile: Tile) -> str:
        if tile.title or tile.is_text:
            return tile.title or tile.text
        if tile.view:
            return title_of_view(tile.view)
        if tile.study:
            return title_of_study(tile.study)
        return title_of_reply(self.project.messages[tile.message].reply) if tile.message else "Model"

    def _safe_title(self, title: str) -> str:
        if not self.mentions(title):
            return title
        self.manifest.stays_behind.append(f"The title {quoted(title)}, as {NAMES_A_VALUE}.")
        return ""

    # Tiles.

    def _take_tile(self, tile: Tile) -> None:
        taken = tile if self.copy.has_source_of(tile) else self._without_its_message(tile)
        if taken.view:
            taken = taken.changed(view=self._safe_view(taken.view))
        if taken.study:
            taken = taken.changed(study=self._safe_study(taken.study))
        if taken.frozen:
            self._check_frozen(taken.frozen)
        if any(map(self.mentions, texts_of(taken))):
            raise StaysBehind(NAMES_A_VALUE)
        if taken.frozen and taken.frozen.read:
            self.tables.take_versions(taken.frozen.read.versions)
        if tile.model and self.project.models[tile.model].run not in self.whole_runs:
            taken = taken.changed(title="")  # It speaks of the full model.
        self.copy.tiles.put(taken.changed(title=self._safe_title(taken.title)))
        if tile.is_text or (tile.shelves and self.sharing.rows and not any(self.sharing.columns.values())):
            self.unchanged.add(tile.subject)

    def _without_its_message(self, tile: Tile) -> Tile:
        """An answer of last month stays behind with last month's rows. Its line holds good for those that go along."""
        if not tile.message or not self.sharing.chats:
            raise StaysBehind("its chat stays behind")
        message = self.project.messages[tile.message]
        taken = without_its_message(tile, message)
        if not taken or not self.sharing.rows or (message.read.documents and not self.sharing.documents):
            raise StaysBehind("its answer stays behind")
        if any(map(self.mentions, texts_of(Tile(view=taken.view, study=taken.study)))):
            raise StaysBehind(NAMES_A_VALUE)
        return taken

    def _check_frozen(self, frozen: Frozen) -> None:
        project = self.project
        read = frozen.read or Provenance.of_whole(project.versions.ids(), project.documents.ids())
        if why := self.visibility.objection(read):
            raise StaysBehind(f"it is frozen and {why}")

    def _safe_view(self, view: PivotView) -> PivotView:
        """With pseudonyms in its conditions. It has to mean in the copy what it means here."""
        try:
            safe = changed_view(Renames(self.project).view(view), lambda node: self._safe_expression(node, view.table))
            weights = {weight_of(view.table, each) for each in (self.meanings.ours(), self.meanings.copys())}
            if len(weights) > 1 and (view.values or view.line) and not view.unweighted:
                raise StaysBehind(NEEDS_MORE)
            return safe
        except BadInput as error:
            if self._hides_nothing():
                return view  # It is as broken there as here.
            raise StaysBehind(NEEDS_MORE) from error

    def _safe_study(self, stored: StatisticsStudy) -> StatisticsStudy:
        if self._hides_nothing():
            return stored
        try:
            study = Renames(self.project).statistics(stored)
            weight = study.weight
            if weight is None:  # Without the catalogue's weight, the copy would give other figures.
                check_table(study.table, self.meanings.ours())
                weight = usual_weight(study.table, self.meanings.ours())
            self._safe_view(PivotView(table=study.table, rows=study.changed(weight=weight).lines))
            if not self.sharing.rows and names_levels(study) and self._has_a_personal_variable(study):
                raise StaysBehind(NAMES_A_VALUE)
            return self._translation(study.table).study(study)
        except BadInput as error:
            raise StaysBehind(NEEDS_MORE) from error

    def _has_a_personal_variable(self, study: StatisticsStudy) -> bool:
        ours = self.meanings.ours()
        return any(_is_personal(resolve_line(line, ours, study.table), ours) for line in study.variable_lines)

    def _translation(self, table: str) -> Translation:
        return Translation(self.project.current_versions(), table, self.visibility, self.tables.pseudonyms.of)

    def _hides_nothing(self) -> bool:
        return all(map(self.visibility.is_whole, self.project.versions.all()))

    def _safe_expression(self, node: Expression, table: str) -> Expression:
        ours, copys = self.meanings.ours(), self.meanings.copys()
        check_table(table, ours)
        check_table(table, copys)
        resolved = resolve_line(text_of(node), ours, table)
        translated = self._translation(table)(resolved)
        safe = node if translated == resolved else translated
        if _names_in(resolve_line(text_of(safe), copys, table), copys) != _names_in(resolved, ours):
            raise StaysBehind(NEEDS_MORE)
        for call in (part for part in walk(resolved) if isinstance(part, Call)):
            if call.function == "formula" and (not self.sharing.rows or any(self.sharing.columns.values())):
                raise StaysBehind("its formula may name what stays behind")
            if not self.sharing.rows and _picks_someone_out(call, ours):
                raise StaysBehind(NAMES_A_VALUE)
        return safe

    # Slicers.

    def _safe_slicer(self, slicer: Slicer) -> Slicer | None:
        name = f"slicer {quoted(slicer.field.strip(chr(34)))}"
        try:
            view = self._safe_view(PivotView(table=slicer.table, rows=[slicer.field]))
            bare = Slicer(table=slicer.table, field=view.rows[0])
            if any(map(self.mentions, texts_of_slicer(bare))):
                raise StaysBehind(NAMES_A_VALUE)
        except StaysBehind as why:
            self.manifest.stays_behind.append(f"The {name}, as {why}.")
            return None
        if self._hides_nothing() or not slicer.values:
            return bare.changed(values=slicer.values)
        values = self._values_in_the_copy(bare, slicer) if self.sharing.rows else []
        if lost := len(slicer.values) - len(values):
            self.manifest.stays_behind.append(f"{counted(lost, 'chosen value')} of the {name}.")
        return bare.changed(values=values)

    def _values_in_the_copy(self, bare: Slicer, slicer: Slicer) -> list[object]:
        """The copy's own rows say which they are, so none can be a hidden one."""
        runner = self.meanings.runner_of_copy()
        try:
            key = key_of_slicer(bare, self.meanings.ours())
            condition = self._safe_expression(condition_of(key, slicer.values), bare.table)
            query = Query("list", (Item(key),), bare.table, where=condition, distinct=True)
            found = [value for (value,) in runner.run(query_of(resolve(query, runner.catalogue))).rows]
        except (BadInput, StaysBehind):
            return []
        is_a_list = isinstance(key, Call) and key.function == "items"
        return [value for value in found if not is_a_list or value in slicer.values]


def _names_in(node: Expression, catalogue: Catalogue) -> list[tuple[Name, str]]:
    """Each column, and each measure with its formula."""
    names = [part for part in walk(node) if isinstance(part, Name)]
    measures = [catalogue.table(name.table).measure(name.name) for name in names]
    return [(name, measure.line if measure else "") for name, measure in zip(names, measures, strict=True)]


def _picks_someone_out(call: Call, catalogue: Catalogue) -> bool:
    """Whether it sets a name or an identifier against a value, which may be too short or too common to be noticed."""
    if call.function not in COMPARED_WITH_VALUES or not any(isinstance(part, Value) for part in call.arguments):
        return False
    return _is_personal(call, catalogue)


def _is_personal(node: Expression, catalogue: Catalogue) -> bool:
    columns = [column_of(part, catalogue) for part in walk(node)]
    return any(column and column.role in PERSONAL_ROLES for column in columns)
