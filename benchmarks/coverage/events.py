"""How often the 95% intervals of survival, medians, hazard ratios and concordance hold the true value."""

from collections import defaultdict

import numpy as np

from stillroom.statistics.events.concordance import concordance
from stillroom.statistics.events.curves import curve_of, log_rank
from stillroom.statistics.events.durations import Durations
from stillroom.statistics.events.hazards import CoxModel

REPEATS = 1_500
ROWS = 300
EFFECTS = np.array([0.6, -0.4])
TIME = 0.5


def _drawn(random, rows, is_weighted=False):
    """With weights, cases that have an early event are sampled twice as often."""
    predictors = np.column_stack([random.integers(2, size=3 * rows), random.normal(size=3 * rows)])
    until_event = random.exponential(np.exp(-predictors @ EFFECTS))
    until_lost = random.uniform(0, 3, 3 * rows)
    weights = np.where(is_weighted & (until_event > 0.4), 2.0, 1.0)
    kept = np.flatnonzero(random.random(3 * rows) < 1 / weights)[:rows]
    everyone = Durations(np.minimum(until_event, until_lost), until_event <= until_lost, weights / weights[kept].mean())
    return everyone.at(kept), predictors[kept]


def coverages() -> dict[str, float]:
    random = np.random.default_rng(0)
    hits: dict[str, list[bool]] = defaultdict(list)
    everyone, predictors = _drawn(random, 400_000)
    curve = curve_of(everyone)
    survival, median = curve.survival[np.searchsorted(curve.times, TIME)], curve.quantile(0.5)[0]
    true_concordance = concordance(everyone, predictors @ EFFECTS)[0]
    for _ in range(REPEATS):
        for prefix, is_weighted in (("", False), ("weighted ", True)):
            durations, predictors = _drawn(random, ROWS, is_weighted)
            curve = curve_of(durations, ROWS if is_weighted else None)
            place = np.searchsorted(curve.times, TIME, side="right") - 1
            hits[f"{prefix}survival"].append(curve.low[place] <= survival <= curve.high[place])
            _, low, high = curve.quantile(0.5)
            hits[f"{prefix}median"].append(low <= median <= high)
            for errors in ("design",) if is_weighted else ("robust", "model"):
                model = CoxModel(durations, predictors, errors)
                for place, kind in enumerate(("a group", "a number")):
                    _, low, high = model.ratio(place)
                    hits[f"hazard ratio of {kind}, {errors} errors"].append(low <= np.exp(EFFECTS[place]) <= high)
            *_, low, high = concordance(model.durations, model.log_risks)
            hits[f"{prefix}concordance"].append(low <= true_concordance <= high)
            # A test that is right finds nothing in 95% of the samples where there is nothing.
            hits[f"{prefix}proportional hazards kept"].append(model.drifts({"both": [0, 1]})["both"].p >= 0.05)
            test = log_rank(durations, random.integers(3, size=ROWS), is_weighted)
            hits[f"{prefix}log-rank finds nothing"].append(test.p >= 0.05)
    return {name: float(np.mean(each)) for name, each in hits.items()}


if __name__ == "__main__":
    for name, coverage in coverages().items():
        print(f"{name}: {coverage:.1%}")
