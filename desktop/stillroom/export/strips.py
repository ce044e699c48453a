"""A tile cut into the strips between which a page or a slide may end: lines of text, charts and rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from stillroom.charts.layout import natural_height
from stillroom.core.chart import Chart
from stillroom.core.pages import Grid
from stillroom.export.contents import Content, Role, Words, small
from stillroom.export.shaping import width_of
from stillroom.export.tables import PADDING, ROWS_KEPT_TOGETHER, Cell, Part, Table, spread
from stillroom.export.wrapping import wrapped

# These are multiples of the text's size.
LEADING = 1.32
ROW_MARGIN = 0.26
INDENT = 1.2
"""Of a point in a list."""
SPACE_BEFORE: dict[Role, float] = {"figure": 0.1, "comparison": 0.05, "point": 0.3, "small": 0.4}
USUAL_SPACE = 0.5
OVER_A_TABLE = 1.4

LINES_IN_A_STRIP = 14
"""A row with more goes on in a second strip, so that no row is taller than a page."""
SHORTEST_CHART = 0.7
"""As a share of the height that suits it."""


@dataclass(frozen=True)
class Measures:
    """In points, as are all lengths of a strip."""

    width: float
    height: float
    gap: float
    padding: float
    sizes: dict[Role, float]
    table_size: float
    chart_pixel: float
    chart_growth: float
    """How much taller than suits it a chart is drawn, where there is room."""
    kept_whole: float
    """A line of tiles with borders up to this tall starts a new page, sooner than run on."""


@dataclass
class Line:
    words: Words
    text: str
    size: float
    is_first: bool


@dataclass
class Row:
    part: Part
    cells: list[Cell]
    lines: list[list[str]]
    """Of each cell."""
    is_ruled: bool
    """It has a faint line under it. Its cells may have rules of their own."""


@dataclass
class Strip:
    height: float
    content: Line | Row | Chart | None = None
    keeps_with_next: bool = False
    heading: Sequence["Strip"] = field(default=(), repr=False)
    """What is repeated above it, where it starts a page."""
    wanted: float = 0
    """The height that suits a chart."""


def strips_of(contents: Sequence[Content], width: float, measures: Measures) -> list[Strip]:
    strips: list[Strip] = []
    for content in contents:
        if isinstance(content, Words):
            size = measures.sizes[content.role]
            if strips and content.role in ("small", "comparison", "warning"):
                strips[-1].keeps_with_next = True
            space = (
                OVER_A_TABLE
                if content.is_over_a_table and content.is_bold
                else SPACE_BEFORE.get(content.role, USUAL_SPACE)
            )
            _add(strips, size * space, _lines(content, width, size))
        elif isinstance(content, Grid):
            for part in Table(content).parts(width / measures.table_size):
                _add(strips, measures.table_size * (1 if part.caption else 0.7), _table(part, width, measures))
        else:
            wanted = natural_height(content) * measures.chart_pixel
            least = min(wanted * SHORTEST_CHART, measures.height * 0.7)
            _add(strips, measures.table_size * USUAL_SPACE, [Strip(least, content, wanted=wanted)])
    return strips


def _add(strips: list[Strip], space: float, further: list[Strip]) -> None:
    if strips:
        strips.append(Strip(space, keeps_with_next=True))
    strips += further


def _lines(words: Words, width: float, size: float) -> list[Strip]:
    if words.role == "figure":
        size = max(min(size, width / (width_of(words.text, True) or 1)), size / 2)
    room = width / size - (INDENT if words.role in ("point", "warning") else 0)
    texts = wrapped(words.text, room, words.is_bold)
    is_a_heading = words.is_bold or words.is_over_a_table
    return [
        Strip(size * LEADING, Line(words, text, size, not number), is_a_heading or (not number and len(texts) > 1))
        for number, text in enumerate(texts)
    ]


def _table(part: Part, width: float, measures: Measures) -> list[Strip]:
    size = measures.table_size * part.scale
    heading = _lines(small(part.caption), width, measures.sizes["small"]) if part.caption else []
    for cells in part.table.headings(part.columns):
        heading += _row(part, cells, size)
    heading = [replace(strip, keeps_with_next=True) for strip in heading]
    strips = list(heading)
    count = len(part.table.grid.rows)
    for number in range(count):
        for strip in _row(part, part.table.cells(number, part.columns), size):
            strip.heading = heading
            strip.keeps_with_next = count <= ROWS_KEPT_TOGETHER or number < 3 or number >= count - 3
            strips.append(strip)
    if strips:
        strips[-1].keeps_with_next = False
    return strips


def _row(part: Part, cells: list[Cell], size: float) -> list[Strip]:
    widths = spread(cells, part.widths)
    lines = [
        [cell.text] if cell.is_number else wrapped(cell.text, width - 2 * PADDING, cell.is_bold)
        for cell, width in zip(cells, widths, strict=True)
    ]
    tallest = max(map(len, lines))
    strips = []
    for start in range(0, tallest, LINES_IN_A_STRIP):
        end = min(start + LINES_IN_A_STRIP, tallest)
        row = Row(part, cells, [each[start:end] for each in lines], end == tallest and not part.table.grid.apa)
        strips.append(Strip(size * ((end - start) * LEADING + 2 * ROW_MARGIN), row))
    return strips
