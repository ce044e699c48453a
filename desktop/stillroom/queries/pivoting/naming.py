"""A view in words: its title, its headings, and what a reader has to know of its figures."""

from collections.abc import Iterator

from stillroom.core.catalogue import Catalogue
from stillroom.core.query import Expression, Name, Query, Rows
from stillroom.core.views import ShowAs
from stillroom.core.wording import capitalised, listed, quoted
from stillroom.queries.notes import notes_on_periods
from stillroom.queries.periods import period_name
from stillroom.queries.phrases import Phrases, Prose
from stillroom.queries.pivoting.conditions import Keys
from stillroom.queries.pivoting.cube import Cube
from stillroom.queries.pivoting.shelves import CHANGES, Shelves, Shown

SHOWN_AS: dict[ShowAs, str] = {
    "value": "",
    "percent_of_row": ", % of row",
    "percent_of_column": ", % of column",
    "percent_of_total": ", % of total",
    "running": ", running total",
    "change": ", change on the period before",
    "growth": ", % change on the period before",
    "year_change": ", change on a year before",
    "year_growth": ", % change on a year before",
}
LONGEST_SCOPE = 60


def key_heading(key: Expression, catalogue: Catalogue) -> str:
    return key.name if isinstance(key, Name) else capitalised(Prose(catalogue).of(key))


def value_heading(value: Shown, catalogue: Catalogue) -> str:
    return value.title or capitalised(Prose(catalogue).of(value.figure)) + SHOWN_AS[value.show_as]


def by_keys(keys: Keys, catalogue: Catalogue) -> str:
    prose = Prose(catalogue)
    return f" by {listed(dict.fromkeys(prose.thing(key) or prose.of(key) for key in keys))}" if keys else ""


def scope_of(filters: Expression | None, catalogue: Catalogue) -> str:
    """After a space. A long condition is left to the reading."""
    if not filters:
        return ""
    words = Prose(catalogue).narrowing(filters)
    return f" {words}" if len(words) <= LONGEST_SCOPE else " (filtered)"


def title_of_view(shelves: Shelves, values: list[Shown]) -> str:
    """Such as "Sales by region", or "Top 10 customers by sales"."""
    catalogue = shelves.catalogue
    prose = Prose(catalogue)
    scope = scope_of(shelves.filters, catalogue)
    if not values:
        return capitalised(listed(prose.groups((key,)) for key in shelves.keys) + scope)
    if shelves.top:
        each = f" in each {prose.group(shelves.rows[:-1])}" if shelves.rows[1:] else ""
        across = f", for each {prose.group(shelves.columns)}" if shelves.columns else ""
        return capitalised(f"{_top_rows(shelves)}{each}{scope}{across}")
    names = listed(dict.fromkeys(value.title or prose.of(value.figure) for value in values), 3)
    ways = {"" if value.title else SHOWN_AS[value.show_as] for value in values}
    return capitalised(f"{names}{by_keys(shelves.keys, catalogue)}{scope}{ways.pop() if len(ways) == 1 else ''}")


def title_of_query(query: Query, catalogue: Catalogue) -> str:
    """For a line that the shelves cannot hold."""
    prose = Prose(catalogue)
    names = [item.title or prose.of(item.expression) for item in query.items if item.expression not in query.by]
    if query.kind == "show" and names:
        subject = listed(names, 3) + by_keys(query.by, catalogue)
    elif query.kind == "show":
        subject = prose.groups(query.by)
    else:
        subject = listed(names) if 1 <= len(names) <= 3 else prose.of(Rows(query.table))
    kept = [f"whose {prose.condition(query.having)}"] if query.having and query.by else []
    kept += [f"{'top' if query.ranking.highest else 'bottom'} {query.ranking.count:,}"] if query.ranking else []
    kept += [f"first {query.limit:,}"] if query.limit else []
    return capitalised(subject + scope_of(query.where, catalogue)) + (f" ({', '.join(kept)})" if kept else "")


def _top_rows(shelves: Shelves) -> str:
    prose = Prose(shelves.catalogue)
    first, count, inner = shelves.values[0], abs(shelves.top), shelves.rows[-1:]
    which = f"{count:,} {prose.groups(inner)}" if count > 1 else prose.group(inner)
    is_a_change = first.show_as in CHANGES and not shelves.columns
    by = first.title or prose.of(first.figure) + (SHOWN_AS[first.show_as] if is_a_change else "")
    return f"{'top' if shelves.top > 0 else 'bottom'} {which} by {by}"


def total_label(shelves: Shelves, of: str = "") -> str:
    """Beside the top rows, it says that it takes the others too."""
    label = f"{of} total" if of else "Total"
    return f"{label}, all {Prose(shelves.catalogue).groups(shelves.rows[-1:])}" if shelves.top else label


def notes_on_view(cube: Cube) -> Iterator[str]:
    shelves = cube.shelves
    catalogue = shelves.catalogue
    phrases = Phrases(catalogue)
    if not cube.cells:
        yield "No rows match." if shelves.conditions else "There is nothing to show."
        return
    if cube.ranked:
        others = Prose(catalogue).groups(shelves.rows[-1:])
        yield f"It shows the {_top_rows(shelves)}. Totals and shares take all {others}, shown or not."
        if cube.ranked.tied:
            yield "Some that are not shown are level with the last one."
    for key in shelves.never_blank:
        yield f"Any row with no {quoted(phrases.of(key))} is left out."
    for key in shelves.overlapping:
        yield f"A row counts under each {quoted(phrases.of(key))} that it has, but only once in a total."
    if shelves.span and shelves.span.bound:
        yield f"The change is that of {period_name(shelves.span.period, catalogue)} on the same days a year before."
    if shelves.span and (caution := shelves.span.caution(catalogue)):
        yield f"The year before is not all there: {caution}."
    if not shelves.span and any(value.show_as in CHANGES for value in shelves.values):
        yield from periods_in_part(cube)


def periods_in_part(cube: Cube) -> Iterator[str]:
    finest = [result for result in cube.evidence.results if result.query.by == cube.shelves.keys]
    return notes_on_periods(finest[0], cube.shelves.catalogue) if finest else iter(())
