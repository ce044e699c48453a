"""How often the 95% intervals of the Compare family hold the true value."""

from collections import defaultdict

import numpy as np
from scipy import stats

from stillroom.statistics.comparing import studentized
from stillroom.statistics.comparing.cells import Cells, Model
from stillroom.statistics.comparing.checks import classic_f
from stillroom.statistics.comparing.factorial import partial_eta
from stillroom.statistics.comparing.groups import Group, estimates_of
from stillroom.statistics.comparing.mcnemar import paired_difference, paired_odds
from stillroom.statistics.comparing.proportions import difference, ratio, share_of
from stillroom.statistics.comparing.ranks import friedman, kruskal_wallis, mann_whitney, ranked, wilcoxon
from stillroom.statistics.comparing.standardised import cohens_d
from stillroom.statistics.comparing.two_groups import differences_of, effects_of
from stillroom.statistics.comparing.within import Measurements
from stillroom.statistics.effects import eta_squared_interval
from stillroom.statistics.sample import Sample, Variable

REPEATS = 2_000
MANY = 100_000
MEANS = np.array([0, 0.5, 1])
random = np.random.default_rng(0)
hits: dict[str, list[bool]] = defaultdict(list)


def check(name, interval, truth):
    hits[name].append(interval[0] <= truth <= interval[1])


def normal(mean, rows, deviation=1):
    return Group("", random.normal(mean, deviation, rows))


def weighted(mean, rows):
    """Values above the mean are sampled twice as often as the others."""
    errors = random.normal(size=3 * rows)
    weights = np.where(errors > 0, 1.0, 2.0)
    kept = np.flatnonzero(random.random(3 * rows) < 1 / weights)[:rows]
    return Group("", mean + errors[kept], weights[kept])


def averages():
    one = normal(0.5, 25)
    check("mean", one.estimate.interval, 0.5)
    check("d of one sample", cohens_d(one.estimate, one.variance, 24).interval, 0.5)
    check("signed-rank share", wilcoxon(normal(0.5, 40).values).interval, stats.norm.cdf(0.5 * np.sqrt(2)))
    pair = normal(0.6, 20), normal(0, 30)
    gaps = differences_of(*pair)
    d, g, _ = effects_of(*pair, gaps)
    check("Student's difference", gaps["student"].interval, 0.6)
    check("Cohen's d", d.interval, 0.6)
    check("Hedges' g", g.interval, 0.6)
    pair = normal(1, 25, 2), normal(0, 50)
    gaps = differences_of(*pair)
    check("Welch's difference", gaps["welch"].interval, 1)
    check("d, not pooled", effects_of(*pair, gaps)[-1].interval, 1 / np.sqrt(2.5))
    check("superiority", mann_whitney(pair[0].values, pair[1].values).interval, stats.norm.cdf(1 / np.sqrt(5)))
    pair = weighted(0.6, 100), weighted(0, 150)
    gaps = differences_of(*pair)
    check("weighted mean", pair[0].estimate.interval, 0.6)
    check(
        "weighted d of one sample",
        cohens_d(pair[0].estimate, pair[0].variance, pair[0].effective_count - 1).interval,
        0.6,
    )
    check("weighted difference", gaps["design"].interval, 0.6)
    check("weighted d", effects_of(*pair, gaps)[0].interval, 0.6)


def variances(true_epsilon):
    for name, rows, spread in (("medium", 20, 1), ("large", 10, 4)):
        test, _, _ = classic_f([normal(spread * mean, rows) for mean in MEANS], "")
        signal = (spread * MEANS).var()
        interval = eta_squared_interval(test.statistic, test.df, test.error_df)
        check(f"eta squared, {name}", interval, signal / (signal + 1))
    check("epsilon squared", kruskal_wallis(ranked([normal(mean, 30) for mean in MEANS]))[1].interval, true_epsilon)


def models():
    for prefix, rows, draw in (("", 12, normal), ("weighted ", 60, weighted)):
        places = np.arange(6 * rows)
        factors = [
            Variable("", places=places // 2 % 3, levels=list("abc")),
            Variable("", places=places % 2, levels=list("xy")),
        ]
        errors, covariate = draw(0, 6 * rows), Variable("", random.normal(size=6 * rows))
        outcome = MEANS[factors[0].groups] + 0.4 * factors[1].groups + 0.3 * covariate.values + errors.values
        cells = Cells(factors)
        model = Model(cells, cells.terms(2), [covariate], errors.weights)
        model.fit(Variable("", outcome), 6 * rows)
        eta = partial_eta(model.tests()[0], model, Sample({}, 6 * rows, errors.weights))
        check(f"{prefix}partial eta squared", eta.interval, MEANS.var() / (MEANS.var() + 1))
        mean = estimates_of(model.marginal_means((0,)), model.error_df)[0]
        check(f"{prefix}marginal mean", mean.interval, 0.2 + 0.3 * model.covariate_means[0])
        check(f"{prefix}slope", estimates_of(model.slopes(), model.error_df)[0].interval, 0.3)


def visits(rows):
    return random.normal(size=(rows, 1)) + MEANS + random.normal(size=(rows, 3))


def measurements(true_w):
    values = visits(30)
    model = Measurements([values])
    signal = (MEANS.var() * 3) / 2
    eta = model.within("", "")[0].effect(model.greenhouse_geisser)
    check("repeated partial eta squared", eta.interval, signal / (signal + 1))
    check("Kendall's W", friedman(stats.rankdata(values, axis=1))[1].interval, true_w)


def shares():
    for prefix, rows, draw in (("", 70, normal), ("weighted ", 150, weighted)):
        first, second = (
            share_of(Group("", (group.values < stats.norm.ppf(share)) * 1.0, group.weights))
            for group, share in ((draw(0, rows), 0.42), (draw(0, rows + 20), 0.23))
        )
        check(f"{prefix}share", first.interval, 0.42)
        check(f"{prefix}difference of shares", difference(first, second).interval, 0.19)
        check(f"{prefix}ratio of shares", ratio(first, second)[0].interval, 0.42 / 0.23)
    first_only, second_only, _ = random.multinomial(120, [0.22, 0.12, 0.66])
    check("paired difference", paired_difference(first_only, second_only, 120).interval, 0.1)
    check("paired odds ratio", paired_odds(first_only, second_only)[0].interval, 0.22 / 0.12)


def all_pairs():
    """Whether the intervals of all six pairs hold zero together."""
    counts = np.array([10, 15, 20, 30])
    firsts, seconds = np.triu_indices(4, 1)
    for name, deviations in (("Tukey", np.ones(4)), ("Games-Howell", np.array([3, 2, 1, 1]))):
        means = random.normal(0, deviations / np.sqrt(counts), (REPEATS, 4))
        squares = deviations**2 * random.chisquare(counts - 1, (REPEATS, 4))
        pooled = squares.sum(axis=1, keepdims=True) / (counts - 1).sum()
        each = (pooled if name == "Tukey" else squares / (counts - 1)) / counts
        together = each[:, firsts] + each[:, seconds]
        wobbles = each**2 / (counts - 1)
        df = together**2 / (wobbles[:, firsts] + wobbles[:, seconds])
        reach = studentized.critical(4, np.array([(counts - 1).sum()]) if name == "Tukey" else df.round(1))
        is_held = np.abs(means[:, firsts] - means[:, seconds]) <= reach * np.sqrt(together / 2)
        hits[f"{name}, all pairs"] = is_held.all(axis=1).tolist()


if __name__ == "__main__":
    epsilon = kruskal_wallis(ranked([normal(mean, MANY) for mean in MEANS]))[1].value
    w = friedman(stats.rankdata(visits(MANY), axis=1))[1].value
    for _ in range(REPEATS):
        averages()
        variances(epsilon)
        models()
        measurements(w)
        shares()
    all_pairs()
    for name, each in hits.items():
        print(f"{name}: {np.mean(each):.1%}")
