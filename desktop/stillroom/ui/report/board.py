"""The page of tiles, twelve units wide, and arranging it with the mouse and the keyboard."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QGridLayout, QScrollArea, QWidget

from stillroom.core.pages import PAGE_COLUMNS, Block, lines_of
from stillroom.core.tiles import NARROWEST, Tile
from stillroom.ui.report.actions import TileActions
from stillroom.ui.report.card import TileCard
from stillroom.ui.report.dragging import GAP, Carried, gap_at, nearest
from stillroom.ui.report.live import LiveReport
from stillroom.ui.widgets import column, label, panel

MARGIN = 16
CARDS_AT_ONCE = 4
"""Building more in one go would stall the window."""
SCROLLING_EDGE = 36
HINT = "Drag a tile by its title to move it, or by its right edge to resize it. Click a bar to filter the other tiles."


@dataclass
class Drag:
    card: TileCard
    start: QPoint
    is_of_the_edge: bool
    pointer: QPoint
    width: int
    gap: int | None = None
    carried: Carried | None = None


class Board(QScrollArea):
    def __init__(self, live: LiveReport) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("The report’s tiles")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._live = live
        self.cards: dict[int, TileCard] = {}
        """By their tiles' ids, in the page's order."""
        self._arranged: list[tuple[TileCard, int]] = []
        self._drag: Drag | None = None
        self._is_building = False
        self._sought = 0
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(GAP)
        self._grid.setHorizontalSpacing(0)
        # Each gap is a column. Qt would leave out the spacing where no two tiles meet, and the units would differ.
        for unit in range(PAGE_COLUMNS):
            self._grid.setColumnStretch(2 * unit, 1)
            if unit:
                self._grid.setColumnMinimumWidth(2 * unit - 1, GAP)
        self._hint = label(HINT, "small")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._page = panel(column(self._grid, None, gap=0))
        self.setWidget(self._page)
        self._set_margins()
        self.verticalScrollBar().rangeChanged.connect(self._set_margins)
        self._building = QTimer(self, singleShot=True, interval=0)
        self._building.timeout.connect(self._follow)
        self._levelling = QTimer(self, singleShot=True, interval=0)
        self._levelling.timeout.connect(self._level_figures)
        self._scrolling = QTimer(self, interval=30)
        self._scrolling.timeout.connect(self._scroll_to_the_pointer)
        live.changed.connect(self._follow)
        live.sought.connect(self._seek)
        live.worked_out.connect(self._show_block)

    def _set_margins(self) -> None:
        """The scroll bar stands in the margin, so that the tiles end where the buttons above them do."""
        bar = self.verticalScrollBar()
        taken = bar.sizeHint().width() if bar.maximum() else 0
        self._page.setContentsMargins(MARGIN, GAP - 4, MARGIN - taken, MARGIN)

    def cover_the_outdated(self) -> None:
        for card in self.cards.values():
            card.cover_at_once()

    def _seek(self, tile: Tile) -> None:
        """Go to the tile, as soon as it has been worked out."""
        card = self.cards.get(tile.id)
        if card and card.is_current and card.tile == tile:
            self._reveal_soon(card)
        else:
            self._sought = tile.id

    def _follow(self) -> None:
        tiles = self._live.tiles
        for gone in self.cards.keys() - tiles.keys():
            self._discard(self.cards.pop(gone))
        new = [tile for tile in tiles.values() if tile.id not in self.cards]
        if new and self.cards and not self._is_building:
            self._seek(new[0])
        self._is_building = len(new) > CARDS_AT_ONCE
        if self._is_building:
            self._building.start()
        for tile in new[:CARDS_AT_ONCE]:
            self._card_of(tile)
        self.cards = {id: self.cards[id] for id in tiles if id in self.cards}
        for id, card in self.cards.items():
            card.tile = tiles[id]
            self._mark(card)
            if id in self._live.outdated:
                card.outdate()
        self._arrange()

    def _card_of(self, tile: Tile) -> TileCard:
        if tile.id not in self.cards:
            card = self.cards[tile.id] = TileCard(tile)
            actions = TileActions(self._live, card, partial(self._neighbour, card))
            card.key_pressed.connect(partial(self._on_key, card, actions))
            card.pressed.connect(partial(self._begin_drag, card))
            card.dragged.connect(self._drag_to)
            card.released.connect(self._drop)
            card.title_reflowed.connect(self._levelling.start)
        return self.cards[tile.id]

    def _discard(self, card: TileCard) -> None:
        if self._drag and self._drag.card is card:
            self._end_drag()
        if card.isAncestorOf(QApplication.focusWidget() or self) and self.cards:
            others = list(self.cards.values())
            others[nearest([each.geometry() for each in others], card.geometry().center())].setFocus()
        self._grid.removeWidget(card)
        card.hide()
        card.deleteLater()

    def _show_block(self, id: int, block: Block) -> None:
        if id not in self.cards:
            self._card_of(self._live.tiles[id])
            self._follow()
        card = self.cards[id]
        stops = card.content.stops()
        card.show_block(block)
        self._mark(card)
        if card.content.stops() != stops:
            self._order_stops()
        if id == self._sought:
            self._sought = 0
            self._reveal_soon(card)

    def _mark(self, card: TileCard) -> None:
        picked = self._live.reports.picked
        card.mark(picked.row if picked and picked.tile == card.tile.id else None)

    def _width_of(self, card: TileCard) -> int:
        return self._drag.width if self._drag and self._drag.card is card else card.tile.width

    def _arrange(self) -> None:
        wanted = [(card, self._width_of(card)) for card in self.cards.values()]
        if wanted == self._arranged:
            return
        self._arranged = wanted
        for part in (*self.cards.values(), self._hint):
            self._grid.removeWidget(part)
        cards = iter(self.cards.values())
        lines = lines_of([Block("", width) for _, width in wanted])
        for number, line in enumerate(lines):
            unit = 0
            for block in line:
                self._grid.addWidget(next(cards), number, 2 * unit, 1, 2 * block.width - 1)
                unit += block.width
        self._grid.addWidget(self._hint, len(lines), 0, 1, 2 * PAGE_COLUMNS - 1)
        self._order_stops()
        self._levelling.start()
        for card in self.cards.values():
            if card.hasFocus() and not self._drag:
                self._reveal_soon(card)

    def _level_figures(self) -> None:
        """Figures that stand side by side stay level, even if one has a longer title."""
        figures = [card for card in self.cards.values() if card.content.headlines]
        for card in self.cards.values():
            line = [each for each in figures if each.y() == card.y()] if card in figures else []
            card.title.setMinimumHeight(max((each.title_height() for each in line), default=0))

    def _order_stops(self) -> None:
        stops = [stop for card in self.cards.values() for stop in (card, card.more, *card.content.stops())]
        for first, second in pairwise([self, *stops]):
            QWidget.setTabOrder(first, second)

    def _reveal_soon(self, card: TileCard) -> None:
        QTimer.singleShot(30, card, lambda: self._reveal(card))  # The page has to be laid out first.

    def _reveal(self, card: TileCard) -> None:
        """Scroll as little as shows all of it, or else its top."""
        bar = self.verticalScrollBar()
        shows_its_foot = card.geometry().bottom() + GAP - self.viewport().height()
        bar.setValue(min(max(bar.value(), shows_its_foot), card.y() - GAP))

    def _areas(self) -> list[QRect]:
        return [card.geometry() for card in self.cards.values()]

    def _neighbour(self, card: TileCard, direction: str) -> int | None:
        """The place of the tile that is Left, Right, Up or Down from this one."""
        areas = self._areas()
        place = list(self.cards.values()).index(card)
        if direction in ("Left", "Right"):
            found = place + (1 if direction == "Right" else -1)
        else:
            y = areas[place].top() - 2 * GAP if direction == "Up" else areas[place].bottom() + 2 * GAP
            found = nearest(areas, QPoint(areas[place].left() + GAP, y))
        return found if found != place and 0 <= found < len(areas) else None

    def _on_key(self, card: TileCard, actions: TileActions, event: QKeyEvent) -> None:
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        key = QKeySequence(modifiers.value | event.key()).toString()
        if self._drag and key == "Esc":
            self._end_drag()
        elif key in ("Left", "Right", "Up", "Down"):
            if (place := self._neighbour(card, key)) is not None:
                other = list(self.cards.values())[place]
                other.setFocus()
                self._reveal(other)
        elif not actions.use_key(key):
            return
        event.accept()

    def _begin_drag(self, card: TileCard, pointer: QPoint, is_of_the_edge: bool) -> None:
        self._end_drag()
        self._drag = Drag(card, pointer, is_of_the_edge, pointer, card.tile.width)

    def _drag_to(self, pointer: QPoint) -> None:
        if not (drag := self._drag):
            return
        drag.pointer = pointer
        room = self._grid.geometry().width()
        if drag.is_of_the_edge:
            units = round((pointer.x() - drag.start.x()) * PAGE_COLUMNS / (room + GAP))
            drag.width = min(max(drag.card.tile.width + units, NARROWEST), PAGE_COLUMNS)
            self._arrange()
        elif drag.carried or (pointer - drag.start).manhattanLength() >= QApplication.startDragDistance():
            point = self._page.mapFromGlobal(pointer)
            drag.gap, marker = gap_at(self._areas(), point, room)
            drag.carried = drag.carried or Carried(self._page, drag.card)
            drag.carried.point_at(point, marker)
            if not self._scrolling.isActive():
                self._scrolling.start()

    def _scroll_to_the_pointer(self) -> None:
        if self._drag:
            y = self.viewport().mapFromGlobal(self._drag.pointer).y()
            past = min(y - SCROLLING_EDGE, 0) + max(y - self.viewport().height() + SCROLLING_EDGE, 0)
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + past // 2)
            self._drag_to(self._drag.pointer)

    def _drop(self) -> None:
        if not (drag := self._drag):
            return
        reports = self._live.reports
        tile = drag.card.tile
        place = list(self.cards).index(tile.id)
        if drag.width != tile.width:
            self._live.change(lambda: reports.change(tile, width=drag.width))
        elif drag.gap is not None and drag.gap not in (place, place + 1):
            self._live.change(partial(reports.move, tile, drag.gap - (drag.gap > place)))
        self._end_drag()

    def _end_drag(self) -> None:
        if self._drag and self._drag.carried:
            self._drag.carried.hide()
            self._drag.carried.deleteLater()
        self._drag = None
        self._scrolling.stop()
        self._arrange()
