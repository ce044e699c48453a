"""Checks of what the tests of averages assume."""

from dataclasses import replace

import numpy as np
from scipy import stats

from stillroom.core.statistics import Assumption, ResultTable
from stillroom.core.wording import named
from stillroom.statistics.comparing.groups import Group
from stillroom.statistics.comparing.results import F_TEST, Test, f_test
from stillroom.statistics.describing.summaries import ROUNDING
from stillroom.statistics.tables import table
from stillroom.statistics.wording import LEVEL, p_text

LARGE_GROUP = 30
ROWS_FOR_SKEW = 25
"""Cochran's rule: a mean is near normal with this many rows for each unit of squared skewness."""


def classic_f(groups: list[Group], name: str) -> tuple[Test, float, float] | None:
    """The test, and the sums of squares between and within the groups. None if nothing varies within them."""
    rows = sum(group.count for group in groups)
    grand_mean = sum(group.count * group.mean for group in groups) / rows
    between = sum(group.count * (group.mean - grand_mean) ** 2 for group in groups)
    within = sum((group.count - 1) * group.variance for group in groups)
    if within <= ROUNDING**2 * between:
        return None
    df, error_df = len(groups) - 1, rows - len(groups)
    return f_test(name, between / df / (within / error_df), df, error_df), between, within


def _oddness(group: Group) -> str:
    """Why the group's mean cannot be taken as normal, or nothing."""
    if group.count < 3 or not group.has_spread:
        return ""
    standard = (group.values - group.mean) / np.sqrt(group.variance)
    if group.count < LARGE_GROUP:
        p = stats.shapiro(standard).pvalue
        return f"Shapiro-Wilk test, {p_text(p)}" if p < LEVEL else ""
    skewness = float((standard * standard) @ standard / (standard @ standard) ** 1.5 * np.sqrt(group.count))
    return f"skewness {skewness:.2f}" if group.count < ROWS_FOR_SKEW * skewness**2 else ""


def normality(groups: list[Group]) -> Assumption:
    """A large group need not be normal, as its mean is."""
    odd = {group.label: reason for group in groups if (reason := _oddness(group))}
    if odd:
        reason = f" ({next(iter(odd.values()))})" if len(odd) == 1 else ""
        text = f"The values are too far from normal for their number of rows in {named(odd)}{reason}."
        return Assumption(name="Normality", holds=False, text=text)
    if all(group.count >= LARGE_GROUP for group in groups):
        text = "With this many rows and no strong skew, the test does not need normal values."
        return Assumption(name="Normality", holds=True, text=text)
    if any(group.count < 8 for group in groups):
        return Assumption(name="Normality", holds=None, text="The rows are too few to tell if the values are normal.")
    return Assumption(name="Normality", holds=True, text="The values are not clearly far from normal (Shapiro-Wilk).")


def equal_spread(groups: list[Group], remedy: str = "") -> tuple[Assumption, list[ResultTable]]:
    """Levene's test. `remedy` is what to say if it fails."""
    # Both rows of a group of two lie equally far from its middle, which says nothing of spread.
    tests = []
    if sum(group.count > 2 for group in groups) >= 2:
        several = [group for group in groups if group.count > 1]
        for name, centre in (("Levene, from the mean", np.mean), ("Levene, from the median", np.median)):
            distances = [replace(group, values=np.abs(group.values - centre(group.values))) for group in several]
            if found := classic_f(distances, name):
                tests.append(found[0])
    if not tests:
        text = "The rows are too few or too alike to compare the groups’ spreads."
        return Assumption(name="Equal variances", holds=None, text=text), []
    test = tests[-1]
    holds = bool(test.p >= LEVEL)
    cited = f"(Levene’s test, {p_text(test.p)})"
    text = f"The spreads do not clearly differ {cited}." if holds else f"The spreads differ {cited}. {remedy}".strip()
    tables = [table("Equality of variances", F_TEST, [test.f_cells for test in tests])]
    return Assumption(name="Equal variances", holds=holds, text=text), tables


def allowed_for(spread: Assumption) -> Assumption:
    """The check of equal variances, where the headline is Welch's and does not assume them."""
    return spread.changed(name="Unequal variances", holds=True) if spread.holds is False else spread


def enough_for_weights(sizes: dict[str, float]) -> Assumption:
    """`sizes` are the groups' effective numbers of rows."""
    small = [label for label, size in sizes.items() if size < LARGE_GROUP]
    text = f"The weights leave the worth of at least {LARGE_GROUP} rows behind each figure."
    if small:
        text = (
            f"The weights leave the worth of fewer than {LARGE_GROUP} rows in {named(small)}, so the design-based "
            "intervals and p-values may be too small."
        )
    return Assumption(name="Enough rows", holds=not small, text=text)


def weighted_check(groups: list[Group]) -> Assumption:
    return enough_for_weights({group.label: group.effective_count for group in groups})
