"""The report as the tab knows it: its records, and its tiles as they are worked out on threads."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from stillroom.core.chats import Message
from stillroom.core.documents import Document
from stillroom.core.errors import StillroomError
from stillroom.core.events import Event, Removed, Saved
from stillroom.core.pages import Block
from stillroom.core.runs import Model
from stillroom.core.tiles import Report, Tile
from stillroom.project.records import Dataset, Lesson, Note
from stillroom.ui.jobs import describe_error
from stillroom.ui.session import Session

T = TypeVar("T")
THREADS = 2
"""So many tiles are worked out at once. More would take the processor from the window."""


class LiveReport(QObject):
    """It rests while the tab is out of sight, and catches up before the tab is painted again."""

    changed = Signal()
    """The tiles, the title, the slicers, the period or the clicked bar may be other than they were."""
    tables_changed = Signal()
    sought = Signal(object)
    """A tile that the page should go to."""
    worked_out = Signal(int, object)
    """A tile's id and its Block, which is current."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.reports = session.workspace.reports
        self.tiles: dict[int, Tile] = {}
        self.report = Report()
        self.outdated: set[int] = set()
        """The tiles whose last figures may no longer hold."""
        self._is_watched = False
        self._have_tables_changed = True
        self._bases: dict[int, Any] = {}
        self._waiting: set[int] = set()
        self._running: set[int] = set()
        self._threads = 0
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.follow)
        session.happened.connect(self._on_event)

    def watch(self, is_watched: bool) -> None:
        self._is_watched = is_watched
        self.follow()

    def change(self, change: Callable[[], T]) -> T | None:
        """Make a quick change, or say why it cannot be made."""
        try:
            return change()
        except StillroomError as error:
            self.session.jobs.failed.emit(str(error))
            return None
        finally:
            self.follow()

    def change_slowly(self, title: str, change: Callable[[], T], then: Callable[[T], Any] = lambda _: None) -> None:
        async def changing() -> None:
            result = await self.session.jobs.in_turn(lambda _: change())
            self.follow()
            then(result)

        self.session.jobs.start(changing(), title)

    def _on_event(self, event: Event) -> None:
        record = event.record if isinstance(event, Saved | Removed) else None
        if isinstance(record, Dataset | Lesson | Document):
            self._have_tables_changed = True
        elif isinstance(record, Note):
            self._waiting |= {tile.id for tile in self.tiles.values() if tile.subject == record.about}
        elif isinstance(record, Message | Model):
            self._waiting |= {tile.id for tile in self.tiles.values() if record.id in (tile.message, tile.model)}
        elif not isinstance(record, Tile | Report):
            return
        self._soon.start()  # One change publishes many events.

    def follow(self) -> None:
        """Read the records again, and start on the tiles that they have made out of date."""
        if not self._is_watched:
            return
        self._soon.stop()
        self.report = self.reports.report()
        self.tiles = {tile.id: tile for tile in self.reports.tiles()}
        bases = {id: self._basis_of(tile) for id, tile in self.tiles.items()}
        self._outdate(id for id, basis in bases.items() if basis != self._bases.get(id))
        self._bases = bases
        self.outdated &= self.tiles.keys()
        if self._have_tables_changed:
            self._have_tables_changed = False
            self._outdate(id for id, tile in self.tiles.items() if not tile.is_text)
            self.tables_changed.emit()
        self.changed.emit()
        while self._threads < min(THREADS, len(self._waiting)):
            self._threads += 1
            self.session.jobs.start(self._work())

    def _basis_of(self, tile: Tile) -> Any:
        """All that the tile's block depends on, apart from the tables."""
        content = tile.changed(place=0, width=0)
        if tile.is_text or tile.frozen:
            return content
        picked = self.reports.picked
        slicers = [slicer for slicer in self.report.slicers if slicer.values]
        return content, slicers, self.report.period, picked if picked and picked.tile != tile.id else None

    def _outdate(self, ids: Iterable[int]) -> None:
        for id in ids:
            self.outdated.add(id)
            self._waiting.add(id)

    def _next_tile(self) -> Tile | None:
        ready = self._waiting - self._running if self._is_watched else set()
        return next((tile for tile in self.tiles.values() if tile.id in ready), None)

    async def _work(self) -> None:
        try:
            while tile := self._next_tile():
                self._waiting.discard(tile.id)
                self._running.add(tile.id)
                block = await self.session.jobs.on_thread(partial(self._block_of, tile))
                self._running.discard(tile.id)
                if self._soon.isActive():
                    self.follow()
                if not self._is_watched:
                    self._waiting.add(tile.id)
                elif tile.id in self.tiles and tile.id not in self._waiting:  # Otherwise it is late already.
                    self.outdated.discard(tile.id)
                    self.worked_out.emit(tile.id, block)
        finally:
            self._threads -= 1

    def _block_of(self, tile: Tile, _: object) -> Block:
        try:
            return self.reports.block_of(tile)
        except Exception as error:  # One broken tile must neither stop the others nor keep its old figures.
            return Block(tile.title or "This tile", warning=describe_error(error))
