"""Putting fields on the shelves of a view, moving them and taking them off. Each edit gives a new view."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from stillroom.core.query import Name, walk
from stillroom.core.viewed import Field
from stillroom.core.views import PivotView, ViewValue
from stillroom.queries.parsing import WrongLine, parse_expression
from stillroom.queries.printing import text_of

Shelf = Literal["rows", "columns", "values", "colour", "filters"]
SHELVES: tuple[Shelf, ...] = ("rows", "columns", "values", "colour", "filters")
GROUPING: tuple[Shelf, ...] = ("rows", "columns", "colour")


@dataclass(frozen=True)
class Place:
    shelf: Shelf
    index: int


def _held(view: PivotView, shelf: Shelf) -> list[Any]:
    if shelf == "colour":
        return [view.colour] if view.colour else []
    return list(getattr(view, shelf))


def _holding(view: PivotView, shelf: Shelf, held: list[Any]) -> PivotView:
    """The view with this on the shelf. A sort stays with its value, and a ranking goes with the last row."""
    if shelf == "colour":
        return view.changed(colour=held[0] if held else "")
    if shelf == "values" and view.sort and view.sort.value is not None:
        sorted_by = view.values[view.sort.value : view.sort.value + 1]
        places = [index for index, value in enumerate(held) if any(value is each for each in sorted_by)]
        view = view.changed(sort=view.sort.changed(value=places[0]) if places else None)
    if shelf in ("rows", "values") and not held:
        view = view.changed(top=0)
    return view.changed(**{shelf: held})


def lines_on(view: PivotView, shelf: Shelf) -> list[str]:
    return [value.line for value in view.values] if shelf == "values" else _held(view, shelf)


def all_lines(view: PivotView) -> list[str]:
    return [line for shelf in SHELVES for line in lines_on(view, shelf)]


def is_empty(view: PivotView) -> bool:
    """Whether it has nothing to show. It may have filters."""
    return not (view.line or view.values or view.rows or view.columns or view.colour)


def without(view: PivotView, lines: Collection[str], shelves: Sequence[Shelf] = SHELVES) -> PivotView:
    for shelf in shelves:
        pairs = list(zip(lines_on(view, shelf), _held(view, shelf), strict=True))
        kept = [held for line, held in pairs if line not in lines]
        if len(kept) < len(pairs):
            view = _holding(view, shelf, kept)
    return view


def removed(view: PivotView, place: Place) -> PivotView:
    held = _held(view, place.shelf)
    del held[place.index]
    return _holding(view, place.shelf, held)


def added(view: PivotView, shelf: Shelf, line: str, index: int | None = None) -> PivotView:
    """At the end, with no index. A field groups the rows once, so it leaves the shelf that it was on."""
    if view.line and shelf != "filters":
        view = PivotView(table=view.table, filters=view.filters, unweighted=view.unweighted)
    if shelf != "values":
        view = without(view, [line], GROUPING if shelf in GROUPING else [shelf])
    held = [] if shelf == "colour" else _held(view, shelf)
    held.insert(len(held) if index is None else index, ViewValue(line=line) if shelf == "values" else line)
    return _holding(view, shelf, held)


def replaced(view: PivotView, place: Place, line: str) -> PivotView:
    if place.shelf == "values":
        return with_value(view, place.index, line=line, title="")
    return added(removed(view, place), place.shelf, line, place.index).changed(top=view.top)


def with_value(view: PivotView, index: int, **changes: Any) -> PivotView:
    values = list(view.values)
    values[index] = values[index].changed(**changes)
    return view.changed(values=values)


def reordered(view: PivotView, place: Place, index: int) -> PivotView:
    held = _held(view, place.shelf)
    held.insert(index, held.pop(place.index))
    return _holding(view, place.shelf, held)


def swapped(view: PivotView) -> PivotView:
    return view.changed(rows=view.columns, columns=view.rows, sort=None, top=0)


def usual_shelf(field: Field) -> Shelf:
    return "values" if field.kind in ("number", "measure") or not field.levels else "rows"


def suits(field: Field, shelf: Shelf) -> bool:
    return bool(field.summaries if shelf == "values" else field.levels)


def usual_line(view: PivotView, field: Field, shelf: Shelf) -> str:
    """A date that is already on a shelf comes at another of its levels."""
    if shelf == "values":
        return field.summaries[0].line
    in_use = {line for each in GROUPING for line in lines_on(view, each)} if field.kind == "date" else set()
    return next((level.line for level in field.levels if level.line not in in_use), field.levels[0].line)


class Fields:
    """A table's fields, each found by any line that is made from it alone."""

    def __init__(self, table: str = "", listed: Sequence[Field] = ()) -> None:
        self.table = table
        self.listed = list(listed)
        self._by_line = {choice.line: field for field in listed for choice in (*field.summaries, *field.levels)}
        self._by_line |= {field.line: field for field in listed}

    def behind(self, line: str) -> Field | None:
        if line in self._by_line:
            return self._by_line[line]
        try:
            expression = parse_expression(line)
        except WrongLine:
            return None
        names = {text_of(node, self.table) for node in walk(expression) if isinstance(node, Name)}
        return self._by_line.get(names.pop()) if len(names) == 1 else None
