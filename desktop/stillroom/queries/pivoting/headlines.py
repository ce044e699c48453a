"""One figure, set against the same period a year before."""

from dataclasses import replace
from typing import Any

from stillroom.core.catalogue import Format
from stillroom.core.formatting import written
from stillroom.core.pages import Headline
from stillroom.core.query import Window, all_of, conjuncts
from stillroom.core.wording import capitalised
from stillroom.queries.formats import FRACTION, format_of, is_a_percentage
from stillroom.queries.periods import Kept, period_name
from stillroom.queries.phrases import Phrases
from stillroom.queries.pivoting.cube import Cube
from stillroom.queries.pivoting.spans import Span


def headline_of(cube: Cube) -> Headline:
    """Of the first value. The label always says which days it takes."""
    shelves = cube.shelves
    catalogue, span = shelves.catalogue, shelves.span
    headline = Headline(cube.cell((), (), 0), format_of(shelves.values[0].figure, catalogue))
    if not span:
        periods = all_of(*shelves.periods_kept)
        return replace(headline, label=capitalised(Phrases(catalogue).condition(periods)) if periods else "")
    name = period_name(span.period, catalogue)
    headline.label = capitalised(name) if span.tests else f"Year to date: {name}"
    if span.is_within_a_year and headline.value is not None:
        headline.change, headline.comparison = _comparison(cube, span, headline)
    return headline


def _comparison(cube: Cube, span: Span, headline: Headline) -> tuple[float | None, str]:
    shelves = cube.shelves
    catalogue, figure = shelves.catalogue, shelves.values[0].figure
    period = span.year_before(catalogue)
    before = None
    if span.has_a_year_before(catalogue):
        others = [test for test in conjuncts(shelves.conditions) if test not in span.tests]
        query = replace(shelves.grouped([figure], ()), where=all_of(*others, Kept(span.day, period).condition))
        before = cube.evidence.run(query).rows[0][0]
    if before is None:
        return None, "Nothing to compare with a year before"
    change = headline.value - before
    if is_a_percentage(headline.format) or before == 0:
        amount = _signed(change, format_of(Window("change", figure), catalogue))
    else:
        change /= abs(before)
        amount = _signed(change, FRACTION)
    days = "weekdays" if span.is_of_a_week else "days"
    when = f"the same {days} a year before" if span.bound else period_name(period, catalogue)
    details = filter(None, [written(before, headline.format), span.caution(catalogue)])
    return change, f"{amount} on {when} ({'; '.join(details)})"


def _signed(change: Any, format: Format) -> str:
    return ("+" if change > 0 else "") + written(change, format)
