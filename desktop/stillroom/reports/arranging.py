"""What is on the report's page, and undoing changes to it. These calls are quick."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from stillroom.core.chats import Message
from stillroom.core.errors import BadInput
from stillroom.core.pages import PAGE_COLUMNS
from stillroom.core.query import query_of
from stillroom.core.runs import Model
from stillroom.core.signature import now, user_name
from stillroom.core.studies import StatisticsStudy
from stillroom.core.tiles import NARROWEST, Report, ReportingPeriod, Slicer, Tile
from stillroom.core.views import PivotView
from stillroom.project.project import Project, Shelf
from stillroom.project.records import Note

Item = Message | Model
Step = list[tuple[Shelf[Any], Any, Any]]
"""For each record that a change touched: its shelf, and the record before and after. None is no record."""
MOST_STEPS = 200
HALF, QUARTER = PAGE_COLUMNS // 2, PAGE_COLUMNS // 4


def key_of(item: Item) -> str:
    """What its notes are about."""
    return tile_for(item).subject


def tile_for(item: Item) -> Tile:
    if isinstance(item, Model):
        return Tile(model=item.id, shows="chart")
    outcome = item.reply and item.reply.outcome
    is_one_figure = outcome and outcome.line and outcome.count == len(outcome.columns) == 1
    return Tile(message=item.id, width=QUARTER if is_one_figure else PAGE_COLUMNS)


def tile_of_view(view: PivotView, title: str = "") -> Tile:
    if view.look == "table":
        is_wide = view.columns or view.line or len(view.rows) + len(view.values) > 4
        return Tile(view=view, title=title, shows="table", width=PAGE_COLUMNS if is_wide else HALF)
    return Tile(view=view, title=title, shows="chart", width=QUARTER if view.look == "figure" else HALF)


def as_a_view(message: Message) -> PivotView | None:
    """What shows its answer without it, if it has a line."""
    from stillroom.queries.parsing import parse

    outcome = message.reply and message.reply.outcome
    if not outcome or not outcome.line:
        return None
    look: Any = outcome.chart.mark if outcome.chart else "table"
    return PivotView(table=query_of(parse(outcome.line)).table, line=outcome.line, look=look)


def statistics_of(message: Message) -> StatisticsStudy | None:
    outcome = message.reply and message.reply.outcome
    return outcome.study if outcome and isinstance(outcome.study, StatisticsStudy) else None


def without_its_message(tile: Tile, message: Message) -> Tile | None:
    """The same tile, if it can be worked out from the tables alone."""
    if study := statistics_of(message):
        return tile.changed(message=0, study=study)
    view = as_a_view(message)
    return tile.changed(message=0, view=view) if view else None


def release(project: Project, messages: list[Message]) -> None:
    """Before these are deleted. A tile with a line or statistics carries on without its message, and any other goes."""
    by_id = {message.id: message for message in messages}
    for tile in (tile for tile in project.tiles.all() if tile.message in by_id):
        if kept := without_its_message(tile, by_id[tile.message]):
            project.tiles.update(tile.id, message=0, view=kept.view, study=kept.study)
            for note in (note for note in project.notes.all() if note.about == tile.subject):
                project.notes.update(note.id, about=kept.subject)
        else:
            project.tiles.remove(tile)


class Arrangement:
    """Each call that changes the page is one step to undo."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._done: list[Step] = []
        self._undone: list[Step] = []

    def tiles(self) -> list[Tile]:
        return sorted(self._project.tiles.all(), key=lambda tile: tile.place)

    def report(self) -> Report:
        return self._project.report()

    def title(self) -> str:
        return self.report().title or self._project.path.stem

    # Tiles.

    def tile_of(self, item: Item) -> Tile | None:
        return next((tile for tile in self._project.tiles.all() if tile.subject == key_of(item)), None)

    def pin(self, item: Item) -> Tile:
        return self.tile_of(item) or self._add(tile_for(item))

    def pin_answer_of(self, chat: int) -> Tile | None:
        """Pin the chat's last message, if that is an answer."""
        last = self._project.messages.latest(chat, 1)
        return self.pin(last[0]) if last and last[0].reply and last[0].reply.status == "answered" else None

    def unpin(self, item: Item) -> None:
        if tile := self.tile_of(item):
            self.remove(tile)

    def pin_view(self, view: PivotView, title: str = "") -> Tile:
        return self._add(tile_of_view(view, title.strip()))

    def pin_study(self, study: StatisticsStudy, title: str = "") -> Tile:
        return self._add(Tile(study=study, title=title.strip()))

    def add_text(self, text: str, title: str = "") -> Tile:
        return self._add(Tile(text=text, title=title.strip()))

    def _add(self, tile: Tile) -> Tile:
        with self._step():
            return self._project.add_tile(tile)

    def change(self, tile: Tile, **fields: Any) -> Tile:
        """Set its `title`, `width`, `shows`, `text`, `view` or `study`. The last two replace all that it showed."""
        if not NARROWEST <= fields.get("width", NARROWEST) <= PAGE_COLUMNS:
            raise BadInput(f"A tile is from {NARROWEST} to {PAGE_COLUMNS} units wide.")
        if "title" in fields:
            fields["title"] = fields["title"].strip()
        with self._step():
            tile = self._stored(tile)
            view = fields.get("view")
            if view and (not tile.view or (tile.view.look == "table") != (view.look == "table")):
                fields.setdefault("shows", tile_of_view(view).shows)
            if view or fields.get("study"):
                fields = {"view": None, "study": None} | fields | {"message": 0, "model": 0, "text": "", "frozen": None}
            return self._project.tiles.update(tile.id, **fields)

    def thaw(self, tile: Tile) -> Tile:
        return self.change(tile, frozen=None)

    def move(self, tile: Tile, place: int) -> None:
        """`place` is its index among the tiles, afterwards."""
        with self._step():
            tiles = [each for each in self.tiles() if each.id != tile.id]
            tiles.insert(max(place, 0), self._stored(tile))
            for number, each in enumerate(tiles, 1):
                if each.place != number:
                    self._project.tiles.update(each.id, place=number)

    def remove(self, tile: Tile) -> None:
        with self._step():
            self._project.tiles.remove(self._stored(tile))

    def _stored(self, tile: Tile) -> Tile:
        if tile.id not in self._project.tiles.ids():
            raise BadInput("That tile is no longer in the report.")
        return self._project.tiles[tile.id]

    # What applies to all of them.

    def set_title(self, title: str) -> None:
        self._change_report(title=title.strip())

    def set_period(self, period: ReportingPeriod | None) -> None:
        self._change_report(period=period)

    def add_slicer(self, table: str, field: str) -> Slicer:
        slicer = Slicer(table=table, field=field)
        slicers = self.report().slicers
        if there := next((each for each in slicers if _is_same_field(each, slicer)), None):
            return there
        self._change_report(slicers=[*slicers, slicer])
        return slicer

    def choose(self, slicer: Slicer, values: list[Any]) -> None:
        chosen = slicer.changed(values=list(values))
        self._change_report(
            slicers=[chosen if _is_same_field(each, slicer) else each for each in self.report().slicers]
        )

    def remove_slicer(self, slicer: Slicer) -> None:
        self._change_report(slicers=[each for each in self.report().slicers if not _is_same_field(each, slicer)])

    def _change_report(self, **fields: Any) -> None:
        with self._step():
            self._store_report(**fields)

    def _store_report(self, **fields: Any) -> None:
        reports = self._project.reports
        reports.update(self.report().id or reports.add(Report()).id, **fields)

    # Undo.

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def undo(self) -> None:
        self._take_back(self._done, self._undone)

    def redo(self) -> None:
        self._take_back(self._undone, self._done)

    def forget(self) -> None:
        """After a removal, so that undo brings nothing of it back."""
        self._done.clear()
        self._undone.clear()

    @contextmanager
    def _step(self) -> Iterator[None]:
        shelves: list[Shelf[Any]] = [self._project.tiles, self._project.reports]
        with self._project.transaction():
            earlier = [_by_id(shelf) for shelf in shelves]
            yield
            step: Step = []
            for shelf, before in zip(shelves, earlier, strict=True):
                after = _by_id(shelf)
                ids = [id for id in before | after if before.get(id) != after.get(id)]
                step += [(shelf, before.get(id), after.get(id)) for id in ids]
            # Listeners hear of the change once it is committed, and ask `can_undo` then.
            if step:
                self._done = [*self._done[1 - MOST_STEPS :], step]
                self._undone.clear()

    def _take_back(self, steps: list[Step], opposite: list[Step]) -> None:
        if not steps:
            return
        with self._project.transaction():
            back: Step = []
            for shelf, before, after in steps[-1]:
                id = (before or after).id
                present = shelf[id] if id in shelf.ids() else None  # Deleting a chat may have changed it since.
                if present or before:
                    back.append((shelf, present, before))
                self._restore(shelf, before, id)
            steps.pop()
            opposite.append(back)

    def _restore(self, shelf: Shelf[Any], record: Tile | Report | None, id: int) -> None:
        if isinstance(record, Tile) and not self._project.has_source_of(record):
            return  # Its chat has been deleted since.
        is_there = id in shelf.ids()
        if record and is_there:
            shelf.update(id, **{name: value for name, value in record if name != "id"})
        elif record:
            shelf.put(record)
        elif is_there:
            shelf.remove(shelf[id])

    # Notes.

    def notes(self, about: str) -> list[Note]:
        return [note for note in self._project.notes.all() if note.about == about]

    def add_note(self, about: str, text: str) -> None:
        if text.strip():
            self._project.notes.add(Note(about=about, text=text.strip(), who=user_name(), at=now()))

    def remove_note(self, note: Note) -> None:
        self._project.notes.remove(note)


def _by_id(shelf: Shelf[Any]) -> dict[int, Any]:
    return {record.id: record for record in shelf.all()}


def _is_same_field(one: Slicer, other: Slicer) -> bool:
    return (one.table, one.field) == (other.table, other.field)
