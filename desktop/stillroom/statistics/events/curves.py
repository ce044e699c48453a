"""Kaplan and Meier's estimate of survival, and the log-rank test."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from stillroom.statistics.design import covariance_of_totals
from stillroom.statistics.events.durations import Durations, sums_from
from stillroom.statistics.events.likelihood import Likelihood, RiskSets
from stillroom.statistics.wording import LEVEL

REACH = float(special.ndtri(1 - LEVEL / 2))
ROUNDING = 1e-9


@dataclass(frozen=True)
class Curve:
    """One entry for each time at which a row ends. The counts are of rows, whatever their weights."""

    times: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray
    survival: np.ndarray
    errors: np.ndarray
    low: np.ndarray
    high: np.ndarray
    """The errors and the interval are NaN where survival is 1 or 0."""

    def quantile(self, share: float) -> tuple[float | None, float | None, float | None]:
        """When that share has had the event, with Brookmeyer and Crowley's interval. None is not reached."""
        estimate, low, high = (self._crossing(line, 1 - share) for line in (self.survival, self.low, self.high))
        if low is None and estimate is not None:  # It fell straight to 0, where there is no band.
            low = estimate
        return estimate, low, high

    def _crossing(self, line: np.ndarray, height: float) -> float | None:
        """Where the line runs level at just this height, the middle of that stretch, as for a plain median."""
        reached, passed = self.times[line <= height + ROUNDING], self.times[line < height - ROUNDING]
        if not len(reached):
            return None
        return float(reached[0] + (passed[0] if len(passed) else self.times[-1])) / 2


def curve_of(durations: Durations, sampled: int | None = None) -> Curve:
    """The variance adds up each row's squared influence, which without weights is Greenwood's formula.

    `sampled` is the number of rows in a weighted sample, of which these may be a part.
    """
    times, places = np.unique(durations.times, return_inverse=True)
    weights, is_event = durations.weights, durations.is_event
    at_risk = sums_from(np.bincount(places, weights))
    ending = np.bincount(places, weights * is_event)
    rows_at_risk = sums_from(np.bincount(places))
    events = np.bincount(places[is_event], minlength=len(times))
    staying = np.where(events == rows_at_risk, 0, at_risk - ending)
    survival = np.cumprod(staying / at_risk)

    with np.errstate(divide="ignore", invalid="ignore"):
        exposure = np.cumsum(ending / at_risk / staying)
        final_influence = weights * (exposure[places] - is_event / staying[places])
        still_followed = np.append(sums_from(np.bincount(places, weights**2))[1:], 0)
        variance = np.cumsum(np.bincount(places, final_influence**2)) + still_followed * exposure**2
        if sampled:
            variance *= sampled / max(sampled - 1, 1)
        log_error = np.where((survival > 0) & (survival < 1), np.sqrt(variance), np.nan)
        stretch = np.exp(REACH * log_error / -np.log(survival))
        low, high = (np.exp(np.log(survival) * power) for power in (stretch, 1 / stretch))
    return Curve(times, rows_at_risk, events, survival, survival * log_error, low, high)


@dataclass(frozen=True)
class LogRank:
    observed: np.ndarray
    expected: np.ndarray
    chi_square: float
    df: int

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df, self.chi_square))


def log_rank(durations: Durations, groups: np.ndarray, is_weighted: bool) -> LogRank:
    """Its df are 0 where no two groups were ever at risk together."""
    count = groups.max() + 1
    weights, is_event = durations.weights, durations.is_event
    event_times = np.unique(durations.times[is_event])
    # A row is at risk at so many of the event times.
    reach = np.searchsorted(event_times, durations.times, side="right")
    leaving = np.bincount(reach * count + groups, weights, (len(event_times) + 1) * count).reshape(-1, count)
    at_risk_by_group = sums_from(leaving)[1:]
    at_risk = at_risk_by_group.sum(axis=1)
    shares = at_risk_by_group / at_risk[:, None]
    events = np.bincount(reach, weights * is_event)[1:]
    observed, expected = np.bincount(groups, weights * is_event), events @ shares

    differences = observed - expected
    if is_weighted:  # The score test of a Cox model of the groups, with the variance of the sample's design.
        order = np.argsort(durations.times)
        alike = Likelihood(RiskSets(durations.at(order)), np.eye(count)[groups[order]], np.zeros(count))
        differences, covariance = alike.score(), covariance_of_totals(alike.row_scores())
    else:
        spread = events * (at_risk - events) / np.maximum(at_risk - 1, 1)
        covariance = np.diag(spread @ shares) - (shares.T * spread) @ shares
    sizes, directions = np.linalg.eigh(covariance)
    is_free = sizes > ROUNDING * max(sizes[-1], 1)
    chi_square = ((differences @ directions[:, is_free]) ** 2 / sizes[is_free]).sum()
    return LogRank(observed, expected, float(chi_square), int(is_free.sum()))
