"""Cox's partial likelihood with Efron's rule for ties. Sums over those at risk are running sums, so it is quick."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stillroom.statistics.events.durations import Durations, sums_from

MOST_STEPS = 30
MOST_HALVINGS = 20
SETTLED = 1e-7
"""A step this small, in standard deviations of a predictor, ends the search."""
LEAST_INFORMATION = 1e-9
WIDEST_LOG_RISK = 250
"""Risks that lie further apart than this cannot be added and squared as floats."""


class NoEstimate(Exception):
    """The likelihood has no top along these columns."""

    def __init__(self, is_involved: np.ndarray) -> None:
        self.is_involved = is_involved


class RiskSets:
    """Who is at risk at each event. The rows are in the order of time."""

    def __init__(self, durations: Durations) -> None:
        self.durations = durations
        self.events = np.flatnonzero(durations.is_event)
        times, self._tie_starts, self._tie, sizes = np.unique(
            durations.times[self.events], return_index=True, return_inverse=True, return_counts=True
        )
        self._has_ties = len(times) < len(self.events)
        self._tie_sizes = sizes[self._tie, None]
        self._first_at_risk = np.searchsorted(durations.times, times)
        self._times_reached = np.searchsorted(times, durations.times, side="right")
        # Efron takes tied events one by one, with an even share of all of them gone each time.
        self._gone = (np.arange(len(self.events)) - self._tie_starts[self._tie])[:, None] / self._tie_sizes
        self.event_weights = self.tie_means(durations.weights[self.events, None])

    def _tie_sums(self, of_events: np.ndarray) -> np.ndarray:
        return np.add.reduceat(of_events, self._tie_starts) if self._has_ties else of_events

    def tie_means(self, of_events: np.ndarray) -> np.ndarray:
        return np.asarray(self._tie_sums(of_events)[self._tie] / self._tie_sizes)

    def over_rows(self, of_rows: np.ndarray) -> np.ndarray:
        """For each event, the sum of each column over the rows that were at risk."""
        sums = sums_from(of_rows)[self._first_at_risk[self._tie]]
        if self._has_ties:
            sums -= self._gone * self._tie_sums(of_rows[self.events])[self._tie]
        return np.asarray(sums)

    def over_events(self, of_events: np.ndarray) -> np.ndarray:
        """For each row, the sum of each column over the events at which it was at risk."""
        running = np.zeros((len(self._tie_starts) + 1, of_events.shape[1]))
        np.cumsum(self._tie_sums(of_events), axis=0, out=running[1:])
        sums = running[self._times_reached]
        if self._has_ties:
            sums[self.events] -= self._tie_sums(self._gone * of_events)[self._tie]
        return np.asarray(sums)


@dataclass(frozen=True)
class Likelihood:
    """At one value of the coefficients. A `trend` has a row for each event, and multiplies the predictors then."""

    sets: RiskSets
    matrix: np.ndarray
    coefficients: np.ndarray

    @cached_property
    def log_risks(self) -> np.ndarray:
        scores = self.matrix @ self.coefficients
        return np.asarray(scores - scores.max())

    @cached_property
    def _risks(self) -> np.ndarray:
        return np.asarray(np.exp(self.log_risks.clip(-WIDEST_LOG_RISK)) * self.sets.durations.weights)[:, None]

    @cached_property
    def _risk_totals(self) -> np.ndarray:
        return self.sets.over_rows(self._risks)

    @cached_property
    def _means(self) -> np.ndarray:
        """Of the predictors, among those at risk at each event."""
        return np.asarray(self.sets.over_rows(self._risks * self.matrix) / self._risk_totals)

    def _hazards(self, trend: np.ndarray | float) -> np.ndarray:
        return np.asarray(trend * self.sets.event_weights / self._risk_totals)

    def _excess_events(self, trend: np.ndarray | float) -> np.ndarray:
        """For each row, its event less the events that the model expects of it."""
        excess = -self._risks * self.sets.over_events(self._hazards(trend))
        excess[self.sets.events] += trend * self.sets.durations.weights[self.sets.events, None]
        return np.asarray(excess)

    @cached_property
    def value(self) -> float:
        events = self.sets.events
        own = self.sets.durations.weights[events] @ self.log_risks[events]
        return float(own - (self.sets.event_weights * np.log(self._risk_totals)).sum())

    def score(self, trend: np.ndarray | float = 1) -> np.ndarray:
        return np.asarray(self._excess_events(trend)[:, 0] @ self.matrix)

    def information(self, trend: np.ndarray | float = 1) -> np.ndarray:
        expected = self._risks * self.sets.over_events(self._hazards(trend))
        of_means = (trend * self.sets.event_weights * self._means).T @ self._means
        return np.asarray((expected * self.matrix).T @ self.matrix - of_means)

    def row_scores(self, trend: np.ndarray | float = 1) -> np.ndarray:
        """Each row's weighted part in the score."""
        sets = self.sets
        parts = self._excess_events(trend) * self.matrix
        parts += self._risks * sets.over_events(self._hazards(trend) * self._means)
        parts[sets.events] -= trend * sets.durations.weights[sets.events, None] * sets.tie_means(self._means)
        return np.asarray(parts)


def maximised(start: Likelihood) -> Likelihood:
    """By Newton's steps. The predictors are standardised."""
    here = start
    for _ in range(MOST_STEPS):
        sizes, directions = np.linalg.eigh(here.information())
        is_flat = sizes < LEAST_INFORMATION * max(sizes[-1], 1)
        if is_flat.any():
            raise NoEstimate(abs(directions[:, is_flat]).max(axis=1) > 0.1)
        step = directions @ (here.score() @ directions / sizes)
        if abs(step).max() < SETTLED:
            return here
        here = _uphill(here, step)
    raise NoEstimate(abs(step) > 0.1 * abs(step).max())


def _uphill(here: Likelihood, step: np.ndarray) -> Likelihood:
    for halvings in range(MOST_HALVINGS):
        there = Likelihood(here.sets, here.matrix, here.coefficients + step / 2**halvings)
        is_in_range = there.log_risks[here.sets.events].min() > -WIDEST_LOG_RISK
        if is_in_range and there.value >= here.value - 1e-12 * abs(here.value):
            return there
    raise NoEstimate(abs(step) > 0.1 * abs(step).max())
