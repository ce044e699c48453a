"""What a tile shows, in its order, whatever the format."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from stillroom.core.apa import Italics, note_of
from stillroom.core.chart import Chart
from stillroom.core.colours import colours
from stillroom.core.grids import text_of
from stillroom.core.pages import PAGE_COLUMNS, Block, Grid, Headline, Page, lines_of
from stillroom.export.tables import is_loss
from stillroom.export.wrapping import wrapped

INK = colours("light")
Role = Literal["name", "title", "warning", "figure", "comparison", "text", "point", "caption", "small"]
"""The name is the page's title. A caption tells one of a tile's charts from the others."""
BOLD: tuple[Role, ...] = ("name", "title", "warning", "figure", "caption")


@dataclass(frozen=True, eq=False)
class Words:
    role: Role
    text: str
    ink: str = "text"
    italics: Italics = "none"
    is_over_a_table: bool = False

    @property
    def is_bold(self) -> bool:
        return self.role in BOLD


Content = Words | Chart | Grid


def small(text: str) -> Words:
    return Words("small", text, "muted")


def opening_of(page: Page) -> list[Words]:
    opening = [Words("name", page.title), Words("text", page.scope, "accent"), small(page.byline)]
    return [words for words in opening if words.text]


def contents_of(block: Block) -> list[Content]:
    """The warning comes early, so that no long table parts it from the title."""
    contents: list[Content] = [Words("title", block.title)]
    if block.headline:
        contents += _headline(block.headline)
    contents.append(Words("warning", block.warning, "warning"))
    contents += [Words("text", block.text), *(Words("point", point) for point in block.points)]
    for chart in block.charts:
        if len(block.charts) > 1 or not block.title:
            contents.append(Words("caption", chart.title, "muted"))
        contents += [chart, small("" if chart.note in block.small else chart.note)]
    for grid in block.grids:
        contents += title_of(grid)
        if grid.formats:
            contents.append(grid)
        if grid.note not in block.small:
            contents.append(note_under(grid))
    contents += map(small, block.small)
    return [content for content in contents if not isinstance(content, Words) or content.text]


def title_of(grid: Grid) -> list[Words]:
    """Only a table in APA style has one of its own."""
    if not grid.apa:
        return []
    number = [Words("caption", f"Table {grid.apa.number}", is_over_a_table=True)] if grid.apa.number else []
    return [*number, Words("text", grid.apa.title, italics="all", is_over_a_table=True)]


def note_under(grid: Grid) -> Words:
    return Words("small", note_of(grid), italics="symbols") if grid.apa else small(grid.note)


def _headline(headline: Headline) -> list[Words]:
    value_ink = "loss" if is_loss(headline.value, headline.format) else "text"
    change_ink = "muted"
    if headline.change:
        change_ink = "accent" if headline.change > 0 else "loss"
    return [
        Words("figure", text_of(headline.value, headline.format), value_ink),
        Words("comparison", headline.label, "muted"),
        Words("comparison", headline.comparison, change_ink),
    ]


def lines_that_fit(blocks: list[Block], fits: Callable[[Block], bool]) -> list[list[Block]]:
    """The lines as they were arranged, but a tile that does not fit in its place gets a whole line."""
    lines: list[list[Block]] = []
    for line in lines_of(blocks):
        for is_fitting, group in groupby(line, fits):
            neighbours = list(group)
            if not is_fitting:
                lines += [[replace(block, width=PAGE_COLUMNS)] for block in neighbours]
            elif len(neighbours) == len(line):
                lines.append(line)
            else:
                units = sum(block.width for block in neighbours)
                lines.append([replace(block, width=block.width * PAGE_COLUMNS // units) for block in neighbours])
    return lines


def tile_width(units: int, page_width: float, gap: float) -> float:
    return (page_width + gap) * units / PAGE_COLUMNS - gap


def running_title(page: Page, room: float) -> str:
    """For the foot of each page, where it has one line. `room` is a multiple of the text's size."""
    first, *rest = wrapped(" ".join(" · ".join(filter(None, [page.title, page.scope])).split()), room - 1)
    return f"{first.rstrip()}…" if rest else first
