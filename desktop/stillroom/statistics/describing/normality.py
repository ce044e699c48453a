"""Whether numbers could have come from a normal distribution."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from stillroom.core.chart import Chart
from stillroom.core.statistics import Findings
from stillroom.statistics.describing.groups import Part, headings, testable
from stillroom.statistics.describing.layout import MOST_CHARTS, N, P, told
from stillroom.statistics.describing.summaries import moments_of
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import Field, labelled_table
from stillroom.statistics.wording import p_text

MOST_FOR_SHAPIRO = 5000
"""Shapiro and Wilk's p-value is not reliable for more values."""
FEW = 20
MOST_POINTS = 250


@dataclass(frozen=True)
class Tested:
    part: Part
    test: str
    statistic: float
    p: float
    skewness: float
    kurtosis: float


def normality(sample: Sample, options: Options) -> Findings:
    parts, used, notes = testable(sample)
    results = [_tested(part) for part in parts]
    fields = [Field("Test", "text"), Field("Statistic"), P, Field("Skewness"), Field("Kurtosis"), N]
    rows = [
        [*each.part.labels, each.test, each.statistic, each.p, each.skewness, each.kurtosis, len(each.part.values)]
        for each in results
    ]
    note = "Skewness and excess kurtosis are the rows’ own, with no correction for the size of the sample."
    found = labelled_table("Tests of normality", headings(sample), fields, rows, note)
    if any(len(part.values) > MOST_FOR_SHAPIRO for part in parts):
        notes.append("With thousands of rows, a departure too slight to matter gives a small p-value.")
    return Findings(
        text=told([_sentence(each, options.number("threshold")) for each in results]),
        used=used,
        left_out=sample.left_out + sample.rows - used,
        headline=found,
        tables=[found],
        charts=[_quantile_plot(part) for part in parts[:MOST_CHARTS]] if options.is_on("charts") else [],
        notes=notes,
        smallest_group=1 if options.is_on("charts") else min(len(part.values) for part in parts),
    )


def _scores(part: Part) -> np.ndarray:
    return np.asarray((part.values - part.values.mean()) / part.values.std(ddof=1))


def _tested(part: Part) -> Tested:
    is_small = len(part.values) <= MOST_FOR_SHAPIRO
    statistic, p = (stats.shapiro if is_small else stats.normaltest)(_scores(part))
    return Tested(part, "Shapiro-Wilk" if is_small else "D’Agostino", statistic, p, *moments_of(part.values))


def _sentence(tested: Tested, level: float) -> str:
    if tested.p < level:
        verdict = "is not normally distributed"
    elif len(tested.part.values) < FEW:
        verdict = "is consistent with a normal distribution, though so few rows would hide most departures"
    else:
        verdict = "is consistent with a normal distribution"
    return f"{tested.part.name} {verdict} ({tested.test} test, {p_text(tested.p)}; skewness {tested.skewness:.2f})."


def _quantile_plot(part: Part) -> Chart:
    rows = len(part.values)
    ranks = np.unique(np.linspace(0, rows - 1, MOST_POINTS).round().astype(int))
    normal = stats.norm.ppf((ranks + 0.5) / rows)
    return Chart(
        mark="point",
        title=f"Q-Q plot of {', '.join(part.labels)}",
        x="Normal quantile",
        y="Standardised value",
        rows=np.column_stack([normal, np.sort(_scores(part))[ranks]]).tolist(),
        reference="diagonal",
        reference_label="Normal",
    )
