"""How often the 95% intervals of alpha, of variance explained and of the RMSEA hold the true value."""

from collections import defaultdict

import numpy as np

from stillroom.statistics.sample import Sample, Variable
from stillroom.statistics.scales.alpha import alpha_of, by_feldt, raw_and_standardised
from stillroom.statistics.scales.components import share_explained
from stillroom.statistics.scales.factors import extracted, fit_of
from stillroom.statistics.scales.items import items_of
from stillroom.statistics.scales.structure import structure_of

REPEATS = 2_000
POPULATION = 1_000_000
ROWS = 200
LOADINGS = np.array([0.8, 0.7, 0.7, 0.6, 0.5, 0.4])
CUTS = {"even": [-1.3, -0.4, 0.4, 1.3], "skewed": [-2, -1.5, -0.9, 0], "yes or no": [0.6]}


def coverages() -> dict[str, float]:
    random = np.random.default_rng(0)
    hits: dict[str, list[bool]] = defaultdict(list)
    traits = random.normal(size=(POPULATION, 1))
    normal = traits * LOADINGS + random.normal(size=(POPULATION, len(LOADINGS))) * np.sqrt(1 - LOADINGS**2)
    # Those who are high in the trait are sampled twice as often, and weigh half as much.
    doubled = np.append(np.arange(POPULATION), np.flatnonzero(traits > 0))
    for shape, cuts in CUTS.items():
        answers = np.digitize(normal, cuts).astype(float)
        correlations = np.corrcoef(answers.T)
        truths = alpha_of(np.cov(answers.T)), alpha_of(correlations)
        share = np.linalg.eigvalsh(correlations)[-1] / len(LOADINGS)
        for repeat in range(REPEATS):
            rows = answers[random.integers(POPULATION, size=ROWS)]
            raw, standardised = _alphas(rows, np.ones(ROWS))
            hits[f"alpha, {shape} items"].append(raw.low <= truths[0] <= raw.high)
            hits[f"standardised alpha, {shape} items"].append(standardised.low <= truths[1] <= standardised.high)
            if shape == "even":
                classic = by_feldt(raw.value, *rows.shape)
                hits["alpha by Feldt, even items"].append(classic.low <= truths[0] <= classic.high)
                few, _ = _alphas(rows[:20], np.ones(20))
                hits["alpha, 20 rows of even items"].append(few.low <= truths[0] <= few.high)
                picked = random.choice(doubled, ROWS)
                weighted, _ = _alphas(answers[picked], np.where(traits[picked, 0] > 0, 0.5, 1))
                hits["weighted alpha"].append(weighted.low <= truths[0] <= weighted.high)
            if repeat % 2:
                *_, low, high = share_explained(_structure(rows), 1)
                hits[f"variance explained, {shape} items"].append(low <= share <= high)
    hits["RMSEA"] = _rmsea_hits(random)
    return {name: float(np.mean(each)) for name, each in hits.items()}


def _alphas(rows, weights):
    shares = weights / weights.sum()
    centred = rows - shares @ rows
    return raw_and_standardised(centred, shares, (centred.T * shares) @ centred)


def _structure(rows):
    variables = [Variable(str(place), column) for place, column in enumerate(rows.T)]
    return structure_of(items_of(Sample({"columns": variables}, len(rows)), 2))


def _rmsea_hits(random):
    """One factor is fitted where two items also share something else."""
    correlations = np.outer(LOADINGS, LOADINGS)
    np.fill_diagonal(correlations, 1)
    correlations[4, 5] = correlations[5, 4] = 0.38
    truth = np.sqrt(extracted(correlations, 1, True).misfit / 9)
    hits = []
    for _ in range(REPEATS // 2):
        rows = random.multivariate_normal(np.zeros(6), correlations, 2 * ROWS)
        *_, low, high = fit_of(len(rows), 6, 1, extracted(np.corrcoef(rows.T), 1, True).misfit)
        hits.append(low <= truth <= high)
    return hits


if __name__ == "__main__":
    for name, coverage in coverages().items():
        print(f"{name}: {coverage:.1%}")
