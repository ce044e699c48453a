"""Diagnostic plots."""

import numpy as np
from scipy import special

from stillroom.core.chart import Chart

MOST_POINTS = 2000
EXTREMES = 50
BINS = 10


def scatter(title: str, x: str, y: str, across: np.ndarray, up: np.ndarray) -> Chart:
    """Of many rows it shows a fixed sample, and those at either end of each axis."""
    shown = np.arange(len(across))
    note = ""
    if len(across) > MOST_POINTS:
        sample = np.random.default_rng(0).choice(len(across), MOST_POINTS - 4 * EXTREMES, replace=False)
        ends = [np.argpartition(side, EXTREMES)[:EXTREMES] for side in (across, -across, up, -up)]
        shown = np.unique(np.concatenate([sample, *ends]))
        note = f"It shows {len(shown):,} of {len(across):,} points: the most extreme, and a sample of the rest."
    rows = np.column_stack([across[shown], up[shown]]).tolist()
    return Chart(mark="point", title=title, x=x, y=y, rows=rows, note=note)


def residuals_plot(fitted: np.ndarray, residuals: np.ndarray, name: str = "Residual") -> Chart:
    return scatter("Residuals against fitted values", "Fitted value", name, fitted, residuals).changed(reference=0.0)


def normal_plot(values: np.ndarray, what: str) -> Chart:
    expected = special.ndtri((np.arange(len(values)) + 0.5) / len(values))
    observed = np.sort(values - values.mean()) / values.std(ddof=1)
    return scatter(
        f"Normal Q-Q plot of the {what}", "Normal quantile", "Standardised value", expected, observed
    ).changed(reference="diagonal")


def influence_plot(leverages: np.ndarray, distances: np.ndarray) -> Chart:
    return scatter("Influence of each row", "Leverage", "Cook’s distance", leverages, distances)


def calibration_plot(chances: dict[str, tuple[np.ndarray, np.ndarray]], weights: np.ndarray) -> Chart:
    """For each event, its fitted chances and whether it came about, averaged over each tenth of the rows."""
    rows: list[list[str | float | int]] = []
    for name, (fitted, observed) in chances.items():
        edges = np.quantile(fitted, np.arange(1, BINS) / BINS)
        bins = np.searchsorted(edges, fitted)
        totals, expected, found = (np.bincount(bins, weights * each) for each in (1, fitted, observed))
        for place in np.flatnonzero(totals):
            rows.append([float(expected[place] / totals[place]), float(found[place] / totals[place]), name])
    return Chart(
        mark="point",
        title="Observed share against fitted chance",
        x="Fitted chance",
        y="Observed share",
        color="Outcome",
        rows=rows,
        reference="diagonal",
        note="Each point is about a tenth of the rows.",
    )
