"""How often the 95% intervals of the Relate family hold the true value."""

from collections import defaultdict

import numpy as np

from stillroom.statistics.forms import FORMS
from stillroom.statistics.relating.pairs import correlation_of
from stillroom.statistics.running import findings_of
from stillroom.statistics.sample import Sample, Variable

REPEATS = 2_000
SLOPE = 0.5
random = np.random.default_rng(0)
hits: dict[str, list[bool]] = defaultdict(list)


def check(name, interval, truth):
    hits[name].append(interval[0] <= truth <= interval[1])


def intervals(analysis, x, y, weights=None, groups=None, **options):
    """Each table's intervals, by its title and row. A second predictor has no link."""
    slots = {
        "outcome": [Variable("y", y.astype(float))],
        "columns": [Variable("x", x), Variable("noise", random.normal(size=len(x)))],
        "by": [] if groups is None else [Variable("group", groups.astype(float))],
        "exposure": [],
    }
    findings = findings_of(FORMS[analysis], Sample(slots, len(x), weights), options)
    return {
        (table.title, row[0]): row[table.columns.index("Lower") :][:2]
        for table in findings.tables
        if "Lower" in table.columns
        for row in table.rows
    }


def sampled(x, y):
    """Rows of a low outcome are taken half as often as the others."""
    weights = np.where(y > y.mean(), 1.0, 2.0)
    is_taken = random.random(len(y)) < 1 / weights
    return x[is_taken], y[is_taken], weights[is_taken]


def places(values):
    return np.unique(values, return_inverse=True)[1]


def correlations():
    r = 0.5
    truths = {"pearson": r, "spearman": 6 / np.pi * np.arcsin(r / 2), "kendall": 2 / np.pi * np.arcsin(r)}
    x, y = random.multivariate_normal([0, 0], [[1, r], [r, 1]], 400).T
    taken_x, taken_y, weights = sampled(x, y)
    for method, truth in truths.items():
        given = np.asarray if method == "pearson" else places
        check(method, correlation_of(given(x[:40]), given(y[:40]), method).interval, truth)
        if method != "kendall":
            found = correlation_of(given(taken_x), given(taken_y), method, weights)
            check(f"{method}, weighted", found.interval, truth)


def linear():
    x, errors = random.normal(size=(2, 400))
    for slope in (SLOPE, 2):
        share = slope**2 / (slope**2 + 1)
        found = intervals("regression", x[:60], (slope * x + errors)[:60])
        check(f"R² of {share:.1f}", found["Model fit", "y"], share)
    check("linear B", found["Coefficients", "x"], slope)
    share = SLOPE**2 / (SLOPE**2 + 1)
    uneven = SLOPE * x + errors * np.sqrt((1 + x**2) / 2)
    for name, found in {
        "robust, uneven variance": intervals("regression", x[:150], uneven[:150], robust=True),
        "weighted": intervals("regression", *sampled(x, SLOPE * x + errors)),
    }.items():
        check(f"linear B, {name}", found["Coefficients", "x"], SLOPE)
        check(f"R², {name}", found["Model fit", "y"], share)


def ratios():
    x = random.normal(size=400)
    latent = SLOPE * x + random.logistic(size=400)
    means = np.exp(SLOPE * x)
    outcomes = {
        "logistic": latent > 0,
        "ordinal": np.digitize(latent, [-1, 0, 1]),
        "poisson": random.poisson(means * random.gamma(2, 0.5, 400)),
    }
    for analysis, y in outcomes.items():
        plain = random.poisson(means) if analysis == "poisson" else y
        for name, found in {
            "": intervals(analysis, x[:150], plain[:150], robust=False),
            ", robust": intervals(analysis, x[:150], y[:150], robust=True),
            ", weighted": intervals(analysis, *sampled(x, y)),
        }.items():
            check(f"{analysis} ratio{name}", found["Coefficients", "x"], np.exp(SLOPE))
            if analysis == "ordinal":
                check(f"ordinal threshold{name}", found["Thresholds", "2 | 3"], 1)
    found = intervals("poisson", x[:150], outcomes["poisson"][:150], robust=False)
    check("poisson ratio, overdispersed", found["Coefficients", "x"], np.exp(SLOPE))


def mixed():
    groups = np.repeat(np.arange(20), random.integers(2, 10, 20))
    x = random.normal(size=20)[groups] + random.normal(0, 0.5, len(groups))
    y = SLOPE * x + random.normal(0, 0.7, 20)[groups] + random.normal(size=len(groups))
    found = intervals("mixed", x, y, groups=groups)
    check("mixed B", found["Coefficients", "x"], SLOPE)
    check("ICC", found["Model fit", "y"], 0.49 / 1.49)
    check("mixed B, robust", intervals("mixed", x, y, groups=groups, robust=True)["Coefficients", "x"], SLOPE)


if __name__ == "__main__":
    for simulate in (correlations, linear, ratios, mixed):
        for _ in range(REPEATS):
            simulate()
    for name, found in hits.items():
        print(f"{name:50} {np.mean(found):.1%}")
