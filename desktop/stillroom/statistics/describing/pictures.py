"""Charts of how numbers are spread."""

from itertools import groupby

import numpy as np

from stillroom.core.chart import Chart
from stillroom.statistics.describing.groups import Part
from stillroom.statistics.describing.layout import MOST_CHARTS
from stillroom.statistics.describing.summaries import quartiles_of

MOST_BINS = 40
MOST_BOXES = 40
WHISKER = 1.5


def spread_charts(parts: list[Part]) -> list[Chart]:
    """For each variable, a box for each of its groups, or a histogram where there are no groups."""
    by_variable = [list(own) for _, own in groupby(parts, lambda part: part.variable.name)]
    drawn = [own for own in by_variable if any(part.varies for part in own)][:MOST_CHARTS]
    return [_boxes(own) if own[0].group.labels else _histogram(own[0]) for own in drawn]


def _histogram(part: Part) -> Chart:
    low, high = part.values.min(), part.values.max()
    bins = min(int(np.sqrt(len(part.values))) + 1, MOST_BINS)
    width = (high - low) / bins
    if (part.values == part.values.round()).all():  # Each bin must span as many whole numbers as the next.
        width = np.ceil((high - low + 1) / MOST_BINS) if high - low < MOST_BINS else np.ceil((high - low + 1) / bins)
        low -= 0.5
        bins = int((high - low) / width) + 1
    places = np.minimum((part.values - low) / width, bins - 1).astype(int)
    heights = np.bincount(places, part.weights, bins)
    name = part.variable.name
    return Chart(
        mark="histogram",
        title=f"Distribution of {name}",
        x=name,
        y="Rows" if part.weights is None else "Weighted count",
        rows=[[float(low + width * (place + 0.5)), height] for place, height in enumerate(heights.tolist())],
    )


def _boxes(parts: list[Part]) -> Chart:
    filled = [part for part in parts if len(part.values)]
    rows: list[list[str | float | int]] = []
    for part in filled[:MOST_BOXES]:
        lower, median, upper = quartiles_of(part.values, part.weights)
        reach = WHISKER * (upper - lower)
        near = part.values[(part.values >= lower - reach) & (part.values <= upper + reach)]
        rows.append([part.group.name, *map(float, (near.min(), lower, median, upper, near.max()))])
    name = parts[0].variable.name
    note = f"Whiskers reach the last values within {WHISKER} interquartile ranges of the box."
    if len(filled) > MOST_BOXES:
        note += f" These are the first {MOST_BOXES} groups."
    return Chart(mark="box", title=f"{name} by group", x="Group", y=name, rows=rows, note=note)
