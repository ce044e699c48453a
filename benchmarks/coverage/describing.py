"""How often each 95% interval of the Describe family holds the true value, in seeded samples."""

from collections import defaultdict

import numpy as np

from stillroom.statistics.describing import balance
from stillroom.statistics.describing.association import Association
from stillroom.statistics.describing.shares import shares_of
from stillroom.statistics.describing.summaries import mean_of

REPEATS = 2000
ROWS = 200
POPULATION = 400_000


def population(random: np.random.Generator) -> dict[str, np.ndarray]:
    group = random.integers(0, 2, POPULATION)
    score = random.normal(0.5 * group, 1 + 0.4 * group)
    return {
        "group": group,
        "score": score,
        "skewed": random.gamma(4 + group),
        "yes": (score + random.normal(size=POPULATION) > 0.3).astype(int),
        "rare": (score + random.normal(size=POPULATION) > 1.8).astype(int),
        "level": np.digitize(score + random.normal(size=POPULATION), [-1.6, 0.6]),
    }


def intervals(data: dict[str, np.ndarray], weights: np.ndarray | None) -> dict[str, tuple[float, float, float]]:
    """Each estimate, with the ends of its interval."""
    group, rows = data["group"], len(data["group"])
    shares = shares_of(data["level"], 3, weights, rows)
    small = Association(group, data["yes"], weights, rows)
    found = {
        "Mean": mean_of(data["score"], weights, rows),
        "Mean, skewed": mean_of(data["skewed"], weights, rows),
        "Odds ratio": small.odds_ratio(),
        "Cramér’s V, 2 by 2": small.cramers_v,
        "Cramér’s V, 3 by 2": Association(data["level"], data["yes"], weights, rows).cramers_v,
        "Cramér’s V, a rare value": Association(data["level"], data["rare"], weights, rows).cramers_v,
        "Standardised difference": balance.difference_of_numbers(data["score"], group, weights, rows),
        "Standardised difference, skewed": balance.difference_of_numbers(data["skewed"], group, weights, rows),
        "Standardised difference of shares": balance.difference_of_categories(data["yes"], group, weights, rows),
    }
    return {name: (each.value, each.low, each.high) for name, each in found.items()} | {
        name: (shares.values[place], shares.lows[place], shares.highs[place])
        for name, place in (("Percent, near 10", 0), ("Percent, near 50", 1))
    }


def coverage() -> dict[str, float]:
    random = np.random.default_rng(1)
    everyone = population(random)
    truths = {name: value for name, (value, _, _) in intervals(everyone, None).items()}
    # Those with high scores are more likely to be sampled, so the unweighted figures would be biased.
    chances = (1 + (everyone["score"] > 0.5)) * random.uniform(0.5, 1.5, POPULATION)
    shape = (REPEATS, ROWS)
    samples = {
        "": random.choice(POPULATION, shape),
        ", weighted": random.choice(POPULATION, shape, p=chances / chances.sum()),
    }
    held: dict[str, float] = defaultdict(float)
    for suffix, each in samples.items():
        for rows in each:
            data = {name: values[rows] for name, values in everyone.items()}
            for name, (_, low, high) in intervals(data, 1 / chances[rows] if suffix else None).items():
                held[name + suffix] += (low <= truths[name] <= high) / REPEATS
    return held


if __name__ == "__main__":
    for name, share in coverage().items():
        print(f"{name}: {share:.1%}")
