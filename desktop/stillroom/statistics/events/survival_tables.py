"""The tables and the chart of Kaplan-Meier curves."""

from math import floor, log10

import numpy as np

from stillroom.core.catalogue import Format
from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.statistics import Cell, ResultTable
from stillroom.statistics.events.curves import ROUNDING, Curve

USUAL_TIMES = 8
MOST_TIMES = 100
MOST_ROWS = 2_000
MOST_POINTS = 2_000
MOST_BANDS = 4
"""More would hide each other."""
BY_GREENWOOD = "Errors are Greenwood’s, and intervals are made on the log-log scale."
BY_DESIGN = "Counts are of rows. Survival is weighted, with design-based errors and log-log intervals."


def median_table(curves: dict[str, Curve], heading: str) -> ResultTable:
    rows: list[list[Cell]] = []
    for name, curve in curves.items():
        size, events = int(curve.at_risk[0]), int(curve.events.sum())
        quartiles = [curve.quantile(share)[0] for share in (0.25, 0.75)]
        rows.append([name, size, events, size - events, *curve.quantile(0.5), *quartiles])
    return ResultTable(
        title="Median time to the event",
        columns=[heading, "N", "Events", "Censored", "Median", "Lower", "Upper", "25% by", "75% by"],
        kinds=["text", "count", "count", "count", "number", "number", "number", "number", "number"],
        spanners=["", "", "", "", "", "95% CI", "95% CI", "", ""],
        rows=rows,
        note="An empty time was not reached while cases were followed.",
    )


def set_times(last: float, every: float) -> np.ndarray:
    if not last:
        return np.zeros(1)
    if not every:
        power = 10.0 ** floor(log10(last / USUAL_TIMES))
        every = next(power * size for size in (1, 2, 5, 10) if last / (power * size) <= USUAL_TIMES)
    if last / every > MOST_TIMES:
        raise BadInput(f"Survival can be given at {MOST_TIMES} times at most. The last time is {last:g}.")
    return np.array([float(f"{number * every:.12g}") for number in range(floor(last / every + ROUNDING) + 1)])


def survival_table(
    title: str, curves: dict[str, Curve], times: dict[str, np.ndarray], heading: str, is_weighted: bool
) -> ResultTable:
    rows = [[name, *_at(curve, time)] for name, curve in curves.items() for time in times[name].tolist()]
    return ResultTable(
        title=title,
        columns=[heading, "Time", "At risk", "Events so far", "% without the event", "SE", "Lower", "Upper"],
        kinds=["text", "text", "count", "count", "percent", "number", "percent", "percent"],
        spanners=["", "", "", "", "", "", "95% CI", "95% CI"],
        rows=rows,
        labels=2,
        note=BY_DESIGN if is_weighted else BY_GREENWOOD,
    )


def _at(curve: Curve, time: float) -> list[Cell]:
    coming, passed = (int(np.searchsorted(curve.times, time, side)) for side in ("left", "right"))
    at_risk = int(curve.at_risk[coming]) if coming < len(curve.times) else 0
    counts: list[Cell] = [time, at_risk, int(curve.events[:passed].sum())]
    if not passed:
        return [*counts, 100.0, None, None, None]
    if not at_risk and curve.survival[-1] > 0:  # Nobody was followed this far.
        return [*counts, None, None, None, None]
    figures = (line[passed - 1] for line in (curve.survival, curve.errors, curve.low, curve.high))
    return counts + [None if np.isnan(figure) else 100 * float(figure) for figure in figures]


def step_chart(curves: dict[str, Curve], time_name: str, group_name: str | None) -> Chart:
    has_bands = len(curves) <= MOST_BANDS
    rows: list[list[str | float | int]] = []
    for name, curve in curves.items():
        group = [name] if group_name else []
        for corner in _corners(curve, MOST_POINTS // len(curves) // 2 - 1):
            rows.append([*(corner if has_bands else corner[:2]), *group])
    return Chart(
        mark="band" if has_bands else "line",
        title="Kaplan-Meier survival",
        x=time_name,
        y="Without the event",
        color=group_name,
        rows=rows,
        percent=True,
        formats={"x": Format()},
        note="The bands are 95% intervals at each time." if has_bands else "",
    )


def _corners(curve: Curve, most_steps: int) -> list[list[float]]:
    """Each step has two corners at one time. Of too many steps, those at even heights are kept."""
    steps = np.flatnonzero(curve.events)
    if len(steps) > most_steps:
        falls = 1 - curve.survival[steps]
        steps = steps[np.unique(np.searchsorted(falls, np.linspace(falls[0], falls[-1], most_steps)))]
    edges = [np.where(np.isnan(edge), curve.survival, edge) for edge in (curve.low, curve.high)]
    heights = [1.0, 1.0, 1.0]
    corners = [[0.0, *heights]]
    for time, *after in np.column_stack([curve.times, curve.survival, *edges])[steps].tolist():
        corners += [[time, *heights], [time, *after]]
        heights = after
    return [*corners, [float(curve.times[-1]), *heights]]
