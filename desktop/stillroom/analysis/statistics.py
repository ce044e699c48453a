"""Statistical tests, each with its effect size, interval and meaning in plain words. Arrays have no gaps."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from stillroom.core.errors import BadInput
from stillroom.core.wording import counted, listed, measured, percent, quoted

LEVEL = 0.05
MOST_GROUPS = 60
FEWEST = 3
Groups = dict[str, np.ndarray]


@dataclass
class Result:
    text: str
    rows: list[dict[str, Any]]


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def _size(value: float, bounds: tuple[float, float, float]) -> str:
    return ("negligible", "small", "medium", "large")[int(np.digitize(abs(value), bounds))]


def _check(*arrays: np.ndarray) -> None:
    if any(len(values) < FEWEST or np.ptp(values) == 0 for values in arrays):
        raise BadInput(f"That needs at least {FEWEST} rows, whose values are not all the same.")


def summary(name: str, values: np.ndarray) -> Result:
    _check(values)
    low, lower, median, upper, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
    figures = {"rows": len(values), "average": values.mean(), "standard deviation": values.std(ddof=1), "lowest": low}
    figures |= {"lower quartile": lower, "median": median, "upper quartile": upper, "highest": high}
    text = (
        f"{quoted(name)} averages {measured(values.mean())}, and half of its values lie from {measured(lower)} "
        f"to {measured(upper)}."
    )
    return Result(text, [figures | {"interquartile range": upper - lower}])


def correlation(names: list[str], x: np.ndarray, y: np.ndarray, by_rank: bool = False, level: float = LEVEL) -> Result:
    _check(x, y)
    if by_rank:
        r, p = stats.spearmanr(x, y)
        spread = 1 + r**2 / 2  # Bonett and Wright's allowance for ranks.
    else:
        r, p = stats.pearsonr(x, y)
        spread = 1
    error = stats.norm.isf(LEVEL / 2) * np.sqrt(spread / max(len(x) - 3, 1e-9))
    low, high = np.tanh(np.arctanh(np.clip(r, -1 + 1e-15, 1 - 1e-15)) + np.array([-error, error]))
    strength = ("very weakly", "weakly", "moderately", "strongly")[int(np.digitize(abs(r), (0.1, 0.3, 0.6)))]
    direction = "rise together" if r > 0 else "move in opposite directions"
    how = f"{strength} {direction}" if p < level else "show no clear link"
    text = (
        f"{listed(map(quoted, names))} {how}: {'Spearman' if by_rank else 'Pearson'} correlation {r:.3f}, with a "
        f"95% interval from {low:.2f} to {high:.2f} ({_p(p)})."
    )
    return Result(text, [{"correlation": r, "low": low, "high": high, "p-value": p, "rows": len(x)}])


def normality(name: str, values: np.ndarray, level: float = LEVEL) -> Result:
    """Shapiro and Wilk's p-value is not reliable for more than 5,000 values."""
    _check(values)
    test, (statistic, p) = (
        ("Shapiro-Wilk", stats.shapiro(values)) if len(values) <= 5000 else ("D’Agostino", stats.normaltest(values))
    )
    shape = {"skewness": stats.skew(values), "kurtosis": stats.kurtosis(values)}
    verdict = "is not normally distributed" if p < level else "is consistent with a normal distribution"
    text = f"{quoted(name)} {verdict} ({test} test, {_p(p)}; skewness {shape['skewness']:.2f})."
    return Result(text, [{"statistic": statistic, "p-value": p, **shape, "rows": len(values)}])


def outliers(name: str, values: np.ndarray, by_z: bool = False, reach: float | None = None) -> Result:
    _check(values)
    usual_reach = 3 if by_z else 1.5
    reach = abs(reach or usual_reach)
    lower, upper = np.quantile(values, [0.25, 0.75])
    low, high = (
        (values.mean() - reach * values.std(), values.mean() + reach * values.std())
        if by_z
        else (lower - reach * (upper - lower), upper + reach * (upper - lower))
    )
    found = values[(values < low) | (values > high)]
    rule = f"{reach:g} {'standard deviations from the average' if by_z else 'interquartile ranges beyond a quartile'}"
    text = (
        f"{quoted(name)} has {counted(len(found), 'outlier')} ({percent(len(found) / len(values))}): values "
        f"below {measured(low)} or above {measured(high)}, which is {rule}."
    )
    extremes = {
        "lowest outlier": found.min() if len(found) else None,
        "highest outlier": found.max() if len(found) else None,
    }
    return Result(
        text, [{"outliers": len(found), "lower limit": low, "upper limit": high, **extremes, "rows": len(values)}]
    )


def difference(name: str, groups: Groups, method: str = "compare", level: float = LEVEL) -> Result:
    """`compare` takes a test of ranks where a group is small and far from normal, or very skewed."""
    if not 2 <= len(groups) <= MOST_GROUPS or (method == "t-test" and len(groups) > 2):
        raise BadInput(
            f"That test compares {'two' if method == 't-test' else f'from 2 to {MOST_GROUPS}'} groups, and "
            f"there are {len(groups):,}."
        )
    samples = list(groups.values())
    _check(*samples)
    if method == "compare":
        is_odd = any(stats.shapiro(s)[1] < LEVEL if len(s) < 30 else len(s) < 25 * stats.skew(s) ** 2 for s in samples)
        if is_odd:
            method = "ranks"
        elif len(groups) == 2:
            method = "t-test"
        else:
            method = "welch"
    middle, centre = ("median", np.median) if method == "ranks" else ("average", np.mean)
    centres = {label: float(centre(values)) for label, values in groups.items()}
    top = max(centres, key=lambda label: centres[label])
    bottom = min(reversed(centres), key=lambda label: centres[label])
    if len(groups) == 2:
        samples = [groups[top], groups[bottom]]
    if len(groups) == 2 and method != "anova":
        test, figures, effect = _two(samples, method)
    else:
        test, figures, effect = _several(samples, method)
    verdict = "differs" if figures["p-value"] < level else "shows no clear difference"
    text = (
        f"{quoted(name)} {verdict} between the groups ({test}, {_p(figures['p-value'])}). Its {middle} is "
        f"{measured(centres[top])} for {top} and {measured(centres[bottom])} for {bottom}. {effect}"
    )
    return Result(text, [figures | {f"{middle} for {label}": centres[label] for label in (top, bottom)}])


def _two(samples: list[np.ndarray], method: str) -> tuple[str, dict[str, float], str]:
    a, b = samples
    if method == "ranks":
        statistic, p = stats.mannwhitneyu(a, b)
        wins = statistic / len(a) / len(b)
        # DeLong's variance, from where each value stands among the other group's.
        ranks = stats.rankdata(np.concatenate(samples))
        places = (ranks[: len(a)] - stats.rankdata(a)) / len(b), (ranks[len(a) :] - stats.rankdata(b)) / len(a)
        error = stats.norm.isf(LEVEL / 2) * np.sqrt(sum(each.var(ddof=1) / len(each) for each in places))
        low = max(wins - error, 0)
        high = min(wins + error, 1)
        effect = (
            f"A row of the first is higher in {percent(wins)} of pairs (95% interval {percent(low)} to "
            f"{percent(high)}), a {_size(wins - 0.5, (0.06, 0.14, 0.21))} effect."
        )
        return (
            "Mann-Whitney test",
            {"statistic": statistic, "p-value": p, "share of pairs": wins, "low": low, "high": high},
            effect,
        )
    found = stats.ttest_ind(a, b, equal_var=False)
    gap = a.mean() - b.mean()
    low, high = found.confidence_interval(1 - LEVEL)
    d = gap / np.sqrt((a.var() * len(a) + b.var() * len(b)) / (len(a) + len(b) - 2))
    effect = (
        f"The gap is {measured(gap)} (95% interval {measured(low)} to {measured(high)}), a "
        f"{_size(d, (0.2, 0.5, 0.8))} effect (Cohen’s d {d:.2f})."
    )
    return (
        "Welch’s t-test",
        {
            "statistic": found.statistic,
            "p-value": found.pvalue,
            "difference": gap,
            "low": low,
            "high": high,
            "Cohen’s d": d,
        },
        effect,
    )


def _several(samples: list[np.ndarray], method: str) -> tuple[str, dict[str, float], str]:
    statistic, p = (
        stats.kruskal(*samples) if method == "ranks" else stats.f_oneway(*samples, equal_var=method == "anova")
    )
    values = np.concatenate(samples)
    values = stats.rankdata(values) if method == "ranks" else values
    parts = np.split(values, np.cumsum(list(map(len, samples)))[:-1])
    share = sum(len(part) * (part.mean() - values.mean()) ** 2 for part in parts) / values.var() / len(values)
    low, high = _share_interval(
        share * len(values) / max(1 - share, 1e-12), len(samples) - 1, lambda nc: nc / (nc + len(values))
    )
    effect = (
        f"The groups account for {percent(share)} of its variation (95% interval {percent(low)} to "
        f"{percent(high)}), a {_size(share, (0.01, 0.06, 0.14))} effect."
    )
    test = {"ranks": "Kruskal-Wallis test", "anova": "analysis of variance"}.get(method, "Welch’s analysis of variance")
    return test, {"statistic": statistic, "p-value": p, "eta squared": share, "low": low, "high": high}, effect


def _share_interval(chi_square: float, freedom: int, effect: Any) -> list[float]:
    """An effect's interval, from the noncentral chi-square distributions that could have given the statistic."""
    from scipy.special import chndtrinc

    ends = (
        chndtrinc(chi_square, freedom, tail) if stats.chi2.cdf(chi_square, freedom) > tail else 0
        for tail in (1 - LEVEL / 2, LEVEL / 2)
    )
    return [float(effect(end)) for end in ends]


def association(names: list[str], a: np.ndarray, b: np.ndarray, level: float = LEVEL) -> Result:
    if not all(2 <= len(set(values.tolist())) <= MOST_GROUPS for values in (a, b)):
        raise BadInput(f"A chi-square test needs two columns with from 2 to {MOST_GROUPS} different values each.")
    table = stats.contingency.crosstab(a, b).count
    found = stats.chi2_contingency(table)
    v = stats.contingency.association(table)
    is_thin = bool((found.expected_freq < 5).mean() > 0.2)
    test, p = (
        ("Fisher’s exact test", stats.fisher_exact(table)[1])
        if is_thin and table.shape == (2, 2)
        else ("chi-square test", found.pvalue)
    )
    scale = len(a) * (min(table.shape) - 1)
    low, high = _share_interval(v**2 * scale, found.dof, lambda nc: min(np.sqrt(nc / scale), 1))
    text = (
        f"{listed(map(quoted, names))} {'are associated' if p < level else 'show no clear association'} ({test}, "
        f"{_p(p)}). Cramér’s V is {v:.2f} (95% interval {low:.2f} to {high:.2f}), a {_size(v, (0.1, 0.3, 0.5))} "
        "effect."
    )
    caution = (
        " Many combinations are too rare for the p-value to be reliable." if is_thin and table.shape != (2, 2) else ""
    )
    return Result(
        text + caution,
        [{"chi-square": found.statistic, "p-value": p, "Cramér’s V": v, "low": low, "high": high, "rows": len(a)}],
    )


def regression(target: str, names: list[str], y: np.ndarray, x: np.ndarray) -> Result:
    """Logistic where the target is 0 or 1, and otherwise linear."""
    from statsmodels.discrete.discrete_model import Logit
    from statsmodels.regression.linear_model import OLS

    _check(y, *x.T)
    design = np.column_stack([np.ones(len(y)), x])
    is_logistic = set(np.unique(y)) == {0, 1}
    if np.linalg.matrix_rank(design / np.abs(design).max(axis=0)) < design.shape[1] or len(y) <= design.shape[1]:
        raise BadInput(
            "One of those columns follows from the others, or the rows are too few, so their effects cannot "
            "be told apart."
        )
    fit = Logit(y, design).fit(disp=0, method="newton", warn_convergence=False) if is_logistic else OLS(y, design).fit()
    if is_logistic and not fit.mle_retvals["converged"]:
        raise BadInput(f"Those columns separate {quoted(target)} perfectly, so a logistic regression has no answer.")
    rows = [
        {"term": name, "coefficient": value, "low": low, "high": high, "p-value": p}
        for name, value, (low, high), p in zip(
            ["(intercept)", *names], fit.params, fit.conf_int(LEVEL), fit.pvalues, strict=True
        )
    ]
    best = min(rows[1:], key=lambda row: row["p-value"])
    value, low, high = (
        measured(np.exp(best[key]) if is_logistic else best[key]) for key in ("coefficient", "low", "high")
    )
    effect = (
        f"{value} times the odds of {quoted(target)}" if is_logistic else f"a change of {value} in {quoted(target)}"
    )
    fit_name = "pseudo R²" if is_logistic else "R²"
    fit_value = fit.prsquared if is_logistic else fit.rsquared
    text = (
        f"One more of {quoted(best['term'])} goes with {effect} (95% interval {low} to {high}, "
        f"{_p(best['p-value'])}). The {'logistic' if is_logistic else 'linear'} regression’s "
        f"{fit_name} is {fit_value:.3f}. It shows a link, not a cause."
    )
    return Result(text, [*rows, {"term": fit_name, "coefficient": fit_value}])
