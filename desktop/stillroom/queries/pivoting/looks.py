"""A pivot as a chart. Where the shelves do not suit the look, it says what to change."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from stillroom.core.chart import Chart, Mark
from stillroom.core.errors import BadInput
from stillroom.core.query import Call, Expression, Summary, Window
from stillroom.core.wording import listed
from stillroom.queries.charting import MOST_COLOURS, Channels, chart_with
from stillroom.queries.compiling.calendar import YEARS
from stillroom.queries.formats import format_of
from stillroom.queries.functions import CYCLES, ZERO_FOR_NO_ROWS
from stillroom.queries.kinds import function_of, kind_of
from stillroom.queries.phrases import Prose
from stillroom.queries.pivoting.conditions import Keys, Path, conditions_on, label_of
from stillroom.queries.pivoting.grids import Layout
from stillroom.queries.pivoting.naming import by_keys, key_heading, scope_of, title_of_view, value_heading
from stillroom.queries.pivoting.shelves import CHANGES, SHARES
from stillroom.queries.totals import adds_up

BETWEEN_LABELS = " · "
NESTED_PERIODS = (("year", "quarter", "month", "day"), ("fiscal_year", "fiscal_quarter", "month", "day"))
"""Each names those before it, as "Mar 2024" does."""


class Unsuited(BadInput):
    """The shelves do not suit the look. Its message says what to add or take away."""


@dataclass
class Drawing:
    chart: Chart
    conditions_of: Callable[[list[Any]], list[str]]
    """What picks out one of the chart's rows."""


class Looks:
    def __init__(self, layout: Layout) -> None:
        self._cube = layout.cube
        self._shelves = shelves = layout.cube.shelves
        self._catalogue = shelves.catalogue
        self._formats = layout.formats()
        self._key_formats = [format_of(key, self._catalogue) for key in shelves.keys]
        self._rows = [row for row in layout.rows if len(row) == len(shelves.rows)]
        self._columns = list(dict.fromkeys(path for path, _ in layout.columns if len(path) == len(shelves.columns)))
        self._numbers = [
            n for n, each in enumerate(shelves.values) if kind_of(each.figure, self._catalogue) == "number"
        ]
        self._keys = tuple(key for key in shelves.keys if not self._is_implied(key))
        self._paths: dict[tuple[Any, ...], Path] = {}
        self._notes: list[str] = []

    def _is_implied(self, key: Expression) -> bool:
        """Whether a finer period on the same shelf names it."""
        shelves = self._shelves
        if not isinstance(key, Call) or key == shelves.colour:
            return False
        beside = shelves.rows if key in shelves.rows else shelves.columns
        finer = [
            unit for units in NESTED_PERIODS if key.function in units for unit in units[units.index(key.function) :]
        ]
        return any(Call(unit, key.arguments) in beside for unit in finer if unit != key.function)

    def drawing(self, mark: Mark) -> Drawing:
        """Raises Unsuited."""
        if not self._numbers:
            raise Unsuited("Put a number on Values to draw it.")
        if not self._keys:
            raise Unsuited("Put a field on Rows, such as a date or a category, to draw the values by.")
        draw = {"combo": self._combo, "heatmap": self._heatmap, "point": self._points}.get(mark, self._series)
        chart = draw(mark)
        chart = chart.changed(note=" ".join([*self._notes, chart.note]).strip())
        paths, keys, table = self._paths, self._shelves.keys, self._shelves.table
        return Drawing(chart, lambda row: conditions_on(keys, paths.get(tuple(row), ()), table))

    def _labeller(self, keys: Keys) -> Callable[[Path], Any]:
        places = [self._shelves.keys.index(key) for key in keys]
        formats = self._key_formats
        return lambda path: BETWEEN_LABELS.join(label_of(path[place], formats[place]) for place in places)

    def _chart_rows(self, made: Callable[[Path, Callable[[int], Any]], list[list[Any]]]) -> list[list[Any]]:
        """`made` gives the chart's rows for one cell, from its path and what gives each of its values."""
        rows = []
        for row in self._rows:
            for column in self._columns:
                path = row + column
                for each in made(path, partial(self._cube.cell, row, column)):
                    if None not in each:
                        rows.append(each)
                        self._paths[tuple(each)] = path
        return rows

    def _split(self, mark: Mark) -> tuple[Keys, Keys]:
        """The groups along the axis, and then those of the colours and the panels."""
        shelves = self._shelves
        free = tuple(key for key in self._keys if key != shelves.colour) or self._keys
        along = tuple(key for key in free if key in shelves.rows) or free[:1]
        if mark in ("line", "area"):
            along = (max(free, key=self._suits_an_axis),)
        others = [shelves.colour] if shelves.colour and shelves.colour not in along else []
        return along, (*others, *(key for key in free if key not in along))

    def _suits_an_axis(self, key: Expression) -> tuple[bool, bool, bool]:
        """Months of the year go along the axis and years beside each other, unless the months are columns."""
        shelves = self._shelves
        is_of_the_calendar = key in shelves.times or function_of(key) in CYCLES
        return is_of_the_calendar, key in shelves.rows, is_of_the_calendar and function_of(key) not in YEARS

    def _drawn_values(self, room: int) -> list[int]:
        """As many as there is room for, of those that can share the first one's axis."""
        first = self._formats[self._numbers[0]]
        return self._noting_the_rest([number for number in self._numbers if self._formats[number] == first][:room])

    def _noting_the_rest(self, drawn: list[int]) -> list[int]:
        if rest := [self._heading(n) for n in range(len(self._shelves.values)) if n not in drawn]:
            self._notes.append(f"The table also has {listed(rest)}.")
        return drawn

    def _heading(self, number: int) -> str:
        return value_heading(self._shelves.values[number], self._catalogue)

    def _headings(self, keys: Keys) -> str:
        return BETWEEN_LABELS.join(key_heading(key, self._catalogue) for key in keys)

    def _adds_up(self, number: int) -> bool:
        value = self._shelves.values[number]
        is_whole = not value.compares_groups and adds_up(value.in_full, self._catalogue)
        return is_whole and not self._shelves.overlapping and value.show_as not in ("growth", "year_growth")

    def _chart(self, mark: Mark, drawn: list[int], channels: Channels, rows: list[list[Any]], **names: Any) -> Chart:
        title = title_of_view(self._shelves, [self._shelves.values[number] for number in drawn])
        channels = dict.fromkeys(("x", "y", "color", "facet")) | channels
        is_ranked = self._shelves.sort.value is not None
        return chart_with(mark, title, channels, rows, self._catalogue, is_ranked=is_ranked).changed(**names)

    def _shown(self, number: int) -> Expression:
        value = self._shelves.values[number]
        return Window(value.show_as, value.figure) if value.show_as in CHANGES else self._shelves.shown(value)

    def _series(self, mark: Mark) -> Chart:
        along, others = self._split(mark)
        if len(others) > 2:
            raise Unsuited("A chart has room for an axis, colours and panels. Take a field away, or use a table.")
        drawn = self._drawn_values(1 if others or mark == "waterfall" else MOST_COLOURS)
        if mark == "waterfall":
            self._check_steps(drawn[0], others)
        x = self._along_an_axis(along[0]) if mark in ("line", "area") else self._labeller(along)
        series = [self._labeller((key,)) for key in others]
        names = {number: [self._heading(number)] if drawn[1:] else [] for number in drawn}
        # A line must not pass over a period with no rows, where the total is nothing.
        empty = 0 if mark in ("line", "area") and all(map(self._is_zero_for_no_rows, drawn)) else None

        def made(path: Path, value: Callable[[int], Any]) -> list[list[Any]]:
            is_there = path in self._cube.cells
            if not is_there and empty is None:
                return []
            labels = [label(path) for label in series]
            return [[x(path), value(n) if is_there else empty, *labels, *names[n]] for n in drawn]

        channels: Channels = {"x": along[-1], "y": self._shown(drawn[0])}
        channels |= dict(zip(("color", "facet"), others, strict=False))
        headings = dict(zip(("color", "facet"), (self._headings((key,)) for key in others), strict=False))
        headings |= {"y": "Value", "color": "Figure"} if drawn[1:] else {"y": self._heading(drawn[0])}
        rows = self._chart_rows(made)
        # Bars that each have one colour would be thin, if room were kept beside them for the others.
        has_one_each = mark == "bar" and bool(others) and len({row[0] for row in rows}) == len(rows)
        stacked = has_one_each or self._stacks(drawn)
        return self._chart(mark, drawn, channels, rows, x=self._headings(along), stacked=stacked, **headings)

    def _is_zero_for_no_rows(self, number: int) -> bool:
        value = self._shelves.values[number]
        is_a_total = isinstance(value.in_full, Summary) and value.in_full.function in ZERO_FOR_NO_ROWS
        return (
            is_a_total and not value.compares_groups and value.show_as in ("value", *SHARES) and not self._shelves.top
        )

    def _along_an_axis(self, key: Expression) -> Callable[[Path], Any]:
        """Dates and quantities keep their values, and anything else has its label."""
        place = self._shelves.keys.index(key)
        is_a_quantity = kind_of(key, self._catalogue) == "number" and function_of(key) not in CYCLES
        if key not in self._shelves.times and not (is_a_quantity and self._shelves.has_an_order(key)):
            return self._labeller((key,))
        if any(path[place] is None for path in self._cube.cells):
            self._notes.append(f"Rows with no {key_heading(key, self._catalogue)} are in the table alone.")
        return lambda path: path[place]

    def _stacks(self, drawn: list[int]) -> bool:
        if self._shelves.view.stacked and not all(map(self._adds_up, drawn)):
            self._notes.append("It is not stacked, as these figures do not add up.")
            return False
        return self._shelves.view.stacked

    def _check_steps(self, number: int, others: Keys) -> None:
        if others:
            raise Unsuited("A waterfall has one run of steps. Move the fields on Columns and Colour to Rows.")
        if not self._adds_up(number) or self._shelves.values[number].show_as in ("running", "percent_of_row"):
            raise Unsuited("A waterfall adds up its steps. Put a total or a count first on Values.")
        if self._shelves.top:
            self._notes.append("Its total is that of the steps that are shown.")

    def _combo(self, mark: Mark) -> Chart:
        along, others = self._split(mark)
        if len(self._numbers) < 2:
            raise Unsuited("Put a second number on Values. The first makes the bars, and the second the line.")
        if others:
            raise Unsuited("Bars with a line have one axis. Move the fields on Columns and Colour to Rows.")
        bar, line = self._noting_the_rest(self._numbers[:2])
        x = self._labeller(along)
        rows = self._chart_rows(lambda path, value: [[x(path), value(bar), "" if value(line) is None else value(line)]])
        channels: Channels = {"x": along[-1], "y": self._shown(bar), "color": self._shown(line)}
        names = {"x": self._headings(along), "y": self._heading(bar), "color": self._heading(line)}
        return self._chart(mark, [bar, line], channels, rows, **names)

    def _heatmap(self, mark: Mark) -> Chart:
        if len(self._keys) < 2:
            raise Unsuited("A heat map needs two fields. Put one on Rows and one on Columns.")
        down = tuple(key for key in self._keys if key in self._shelves.rows)
        down = down if 0 < len(down) < len(self._keys) else self._keys[:-1]
        across = tuple(key for key in self._keys if key not in down)
        (number,) = self._drawn_values(1)
        x, y = self._labeller(across), self._labeller(down)
        rows = self._chart_rows(lambda path, value: [[x(path), y(path), value(number)]])
        channels: Channels = {"x": across[-1], "y": down[-1], "color": self._shown(number)}
        names = {"x": self._headings(across), "y": self._headings(down), "color": self._heading(number)}
        return self._chart(mark, [number], channels, rows, **names)

    def _points(self, mark: Mark) -> Chart:
        shelves = self._shelves
        if len(self._numbers) < 2:
            raise Unsuited("Put a second number on Values. The first goes across, and the second up.")
        x, y = self._noting_the_rest(self._numbers[:2])
        colour = shelves.colour or self._keys[-1]
        name = self._labeller((colour,))
        is_coloured = shelves.colour or len(set(map(name, self._cube.cells))) <= MOST_COLOURS
        rows = self._chart_rows(lambda path, value: [[value(x), value(y), *([name(path)] if is_coloured else [])]])
        channels: Channels = {"x": self._shown(x), "y": self._shown(y), "color": colour if is_coloured else None}
        by = by_keys(shelves.keys, self._catalogue) + scope_of(shelves.filters, self._catalogue)
        title = f"{self._heading(y)} against {shelves.values[x].title or Prose(self._catalogue).of(self._shown(x))}{by}"
        return self._chart(mark, [x, y], channels, rows, x=self._heading(x), y=self._heading(y), title=title)
