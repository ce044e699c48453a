"""Going down from a cell or a mark: to the next level of its date, or to the next finer field."""

from collections.abc import Sequence
from dataclasses import replace

from stillroom.core.query import Call, Expression, Item, Name, Query, Summary
from stillroom.core.views import PivotView
from stillroom.queries.kinds import column_of
from stillroom.queries.pivoting.shelves import Shelves
from stillroom.queries.pivoting.spans import main_date
from stillroom.queries.printing import text_of
from stillroom.queries.resolving import resolve_line
from stillroom.queries.running import Runner
from stillroom.queries.suiting import columns_around

FINER_PERIODS = {
    "year": "quarter",
    "quarter": "month",
    "fiscal_year": "fiscal_quarter",
    "fiscal_quarter": "month",
    "iso_year": "week",
    "month": "day",
    "week": "day",
    "quarter_number": "month_number",
    "month_number": "day_number",
}
PARTS_NEEDED = {"quarter": 2, "fiscal_quarter": 2, "month": 2, "month_number": 2}
"""Of a date that is held as parts. Any other level needs all three."""
GROUPING_ROLES = ("category", "name", "code", "identifier")
MOST_PARENTS = 1.2
"""A finer field's values each lie in one of the coarser one's, but for a few: two states may each have a Portland."""


def drilled(view: PivotView, conditions: Sequence[str], runner: Runner) -> PivotView | None:
    """The innermost field that the conditions name gives way to a finer one, and they join the filters."""
    catalogue = runner.catalogue
    if view.line or view.look in ("figure", "histogram"):
        return None
    shelves = Shelves(view.changed(values=[]), (), catalogue)
    tests = [resolve_line(line, catalogue, shelves.table) for line in conditions]
    picked = [test.arguments[0] for test in tests if isinstance(test, Call) and test.function == "="]
    for line in (*reversed(view.rows), *reversed(view.columns), *filter(None, [view.colour])):
        key = resolve_line(line, catalogue, shelves.table)
        finer = _finer(key, shelves, runner) if key in picked else None
        if finer and finer not in shelves.keys:
            instead = {line: text_of(finer, shelves.table)}
            return view.changed(
                rows=[instead.get(each, each) for each in view.rows],
                columns=[instead.get(each, each) for each in view.columns],
                colour=instead.get(view.colour, view.colour),
                filters=list(dict.fromkeys([*view.filters, *conditions])),
            )
    return None


def _finer(key: Expression, shelves: Shelves, runner: Runner) -> Expression | None:
    main = main_date(shelves.table, shelves.catalogue)
    if isinstance(main, Call) and key == main.arguments[0]:
        key = Call("year", (main,))
    if isinstance(key, Call) and key.function in FINER_PERIODS:
        unit, day = FINER_PERIODS[key.function], key.arguments[0]
        lacks_parts = (
            isinstance(day, Call) and day.function == "date" and len(day.arguments) < PARTS_NEEDED.get(unit, 3)
        )
        return None if lacks_parts else replace(key, function=unit)
    column = column_of(key, shelves.catalogue)
    if not column or column.role not in GROUPING_ROLES or not column.distinct:
        return None
    for candidate in _with_more_values(column.distinct, shelves):
        parents = Summary("avg", Summary("distinct", key), per=(candidate,))
        (found,), *_ = runner.run(Query("show", (Item(parents),), shelves.table, unweighted=True)).rows
        if found and found <= MOST_PARENTS:
            return candidate
    return None


def _with_more_values(count: int, shelves: Shelves) -> list[Name]:
    """From the fewest, and a name before its code. A field with a value for most rows would lie within any other."""
    catalogue = shelves.catalogue
    rows = catalogue.table(shelves.table).rows
    found = {
        name: (column.distinct, column.role in ("code", "identifier"))
        for name, column in columns_around(shelves.table, catalogue).items()
        if column.role in GROUPING_ROLES
        and column.distinct
        and count < column.distinct <= rows / 2
        and not column.is_list
    }
    return sorted(found, key=lambda name: found[name][::-1])
