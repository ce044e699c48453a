"""Tiles side by side, running on over pages or slides."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from stillroom.core.pages import Block
from stillroom.export.contents import Content, Words, contents_of, lines_that_fit, tile_width
from stillroom.export.strips import Measures, Strip, strips_of
from stillroom.export.tables import Table

TALLEST_CHART = 1.6
"""Beside a taller tile, as a multiple of the height that suits it."""
MOST_REPEATED = 0.3
"""The share of a page that a repeated title, or a repeated heading, may take."""


def _height(strips: Sequence[Strip]) -> float:
    return sum(strip.height for strip in strips)


@dataclass
class Frame:
    """As much of a tile as is on one page. Places count from the top left of the page's usable area."""

    left: float
    width: float
    padding: float
    """A frame with none has no border."""
    strips: list[Strip] = field(default_factory=list)
    is_continued: bool = False
    top: float = 0
    height: float = 0

    @property
    def inner_width(self) -> float:
        return self.width - 2 * self.padding

    def placed(self) -> Iterator[tuple[float, Strip]]:
        """Each strip, after the place of its top."""
        top = self.top + self.padding
        for strip in self.strips:
            yield top, strip
            top += strip.height

    def height_with(self, growth: float) -> float:
        return 2 * self.padding + sum(max(strip.height, strip.wanted * growth) for strip in self.strips)

    def fill(self, height: float) -> None:
        least = self.height_with(0)
        lacking = self.height_with(TALLEST_CHART) - least
        share = min((height - least) / lacking, 1) if lacking > 0 else 0
        for strip in self.strips:
            if strip.wanted:
                strip.height += share * (strip.wanted * TALLEST_CHART - strip.height)
        self.height = height


class _Tile:
    """What is left of a tile to place."""

    def __init__(self, contents: Sequence[Content], frame: Frame, measures: Measures) -> None:
        self.frame = frame
        self.waiting = deque(strips_of(contents, frame.inner_width, measures))
        self._most_repeated = measures.height * MOST_REPEATED
        again = [
            replace(words, text=f"{words.text} (continued)") if words.role == "title" else words
            for words in contents
            if isinstance(words, Words) and words.role in ("title", "warning")
        ]
        self._title_again = strips_of(again, frame.inner_width, measures)
        if again:
            self._title_again.append(Strip(measures.table_size * 0.7))

    def _repeated(self) -> list[Strip]:
        groups = (self._title_again, self.waiting[0].heading) if self.frame.is_continued else ()
        return [strip for group in groups if _height(group) <= self._most_repeated for strip in group]

    def count_in(self, room: float) -> tuple[int, int]:
        """How many strips fit up to a good place to break, and how many fit at all."""
        room -= 2 * self.frame.padding + _height(self._repeated())
        good = 0
        for count, strip in enumerate(self.waiting):
            room -= strip.height
            if room < 0:
                return good, count
            if not strip.keeps_with_next:
                good = count + 1
        return len(self.waiting), len(self.waiting)

    def take(self, room: float) -> Frame:
        good, possible = self.count_in(room)
        strips = self._repeated() + [self.waiting.popleft() for _ in range(good or possible or 1)]
        while self.waiting and self.waiting[0].content is None:
            self.waiting.popleft()
        frame = replace(self.frame, strips=strips)
        self.frame.is_continued = True
        return frame


class Flow:
    """Charts are placed at their shortest, and then share what is left of their page."""

    def __init__(self, measures: Measures) -> None:
        self._measures = measures
        self.pages: list[list[Frame]] = [[]]
        self._unsettled: list[list[Frame]] = []
        self._settled_to = 0.0
        self._room = measures.height

    def add_words(self, words: Sequence[Words]) -> None:
        self._add_line([_Tile(words, Frame(0, self._measures.width, 0), self._measures)])

    def add_blocks(self, blocks: list[Block], has_borders: bool = True) -> None:
        measures = self._measures
        padding = measures.padding if has_borders else 0

        def fits(block: Block) -> bool:
            width = tile_width(block.width, measures.width, measures.gap) - 2 * padding
            return all(Table(grid).fits(width / measures.table_size) for grid in block.grids)

        for line in lines_that_fit(blocks, fits):
            tiles = []
            left = 0.0
            for block in line:
                width = tile_width(block.width, measures.width, measures.gap)
                tiles.append(_Tile(contents_of(block), Frame(left, width, padding), measures))
                left += width + measures.gap
            self._add_line(tiles)
        self._settle()

    def new_page(self) -> None:
        self._settle()
        if self.pages[-1]:
            self.pages.append([])
        self._settled_to = 0
        self._room = self._measures.height

    def _add_line(self, tiles: list[_Tile]) -> None:
        tiles = [tile for tile in tiles if tile.waiting]
        height = max((_height(tile.waiting) + 2 * tile.frame.padding for tile in tiles), default=0)
        can_start = all(tile.count_in(self._room)[0] for tile in tiles)
        is_kept_whole = height <= self._measures.kept_whole and any(tile.frame.padding for tile in tiles)
        if height > self._room and (is_kept_whole or not can_start):
            self.new_page()
        while tiles:
            frames = [tile.take(self._room) for tile in tiles]
            self.pages[-1] += frames
            self._unsettled.append(frames)
            self._room -= max(frame.height_with(0) for frame in frames) + self._measures.gap
            tiles = [tile for tile in tiles if tile.waiting]
            if tiles:
                self.new_page()

    def _settle(self) -> None:
        measures = self._measures
        least = [max(frame.height_with(0) for frame in line) for line in self._unsettled]
        wanted = [max(frame.height_with(measures.chart_growth) for frame in line) for line in self._unsettled]
        lacking = sum(wanted) - sum(least)
        share = min(max(self._room + measures.gap, 0) / lacking, 1) if lacking > 0 else 0
        for line, low, high in zip(self._unsettled, least, wanted, strict=True):
            for frame in line:
                frame.top = self._settled_to
                frame.fill(low + share * (high - low))
            self._settled_to += line[0].height + measures.gap
        self._unsettled = []
        self._room = measures.height - self._settled_to
