"""From a changed option to findings on 100,000 rows, beside SciPy or statsmodels: python benchmarks/statistical.py

The peer has its rows in memory, and works out the main test or fit alone: no effect size, check or chart.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import inputs  # noqa: F401  It puts the tests' helpers on the path.
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.stats.contingency_tables import mcnemar

from stillroom.core.errors import BadInput
from stillroom.statistics.forms import FORMS
from stillroom.workspace import Workspace
from surveying import ITEMS, changes_of, study_of, survey

ROWS = 100_000
TERMS = "age + income + region + sex"


def peers(rows: pd.DataFrame) -> dict[str, Callable[[], object]]:
    items = ITEMS.split(",")

    def by(column: str) -> list[pd.Series]:
        return [values for _, values in rows.groupby(column).stress]

    def ordinal() -> object:
        rated = rows.assign(q1=pd.Categorical(rows.q1, ordered=True), income=rows.income / 1e4).dropna()
        return OrderedModel.from_formula(f"q1 ~ {TERMS}", rated, distr="logit").fit(method="bfgs", disp=False)

    return {
        "descriptives": lambda: rows.groupby("region")[["stress", "income"]].describe(),
        "crosstab": lambda: stats.chi2_contingency(pd.crosstab(rows.region, rows.sex)),
        "normality": lambda: stats.normaltest(rows.stress),
        "one-sample": lambda: stats.ttest_1samp(rows.stress, 0),
        "t-test": lambda: stats.ttest_ind(*by("sex"), equal_var=False),
        "paired": lambda: stats.ttest_rel(rows.stress, rows.later),
        "mcnemar": lambda: mcnemar(pd.crosstab(rows.smokes, rows.drinks)),
        "anova": lambda: (stats.f_oneway(*by("region")), stats.tukey_hsd(*by("region")).pvalue),
        "ancova": lambda: sm.stats.anova_lm(smf.ols("stress ~ C(region, Sum) * C(sex, Sum) + age", rows).fit(), typ=3),
        "correlations": lambda: rows[["stress", "age", "income"]].corr(),
        "regression": lambda: smf.ols(f"stress ~ {TERMS}", rows).fit().bse,
        "logistic": lambda: smf.logit(f"smokes ~ {TERMS}", rows.astype({"smokes": int})).fit(disp=False),
        "ordinal": ordinal,
        "poisson": lambda: smf.glm(f"visits ~ {TERMS}", rows, family=sm.families.Poisson()).fit(),
        "mixed": lambda: smf.mixedlm("stress ~ age + sex", rows, groups="clinic").fit(),
        "components": lambda: sm.PCA(rows[items], ncomp=1),
        "factors": lambda: sm.Factor(rows[items], 1).fit(),
        "kaplan-meier": lambda: sm.duration.survdiff(rows.days, rows.drinks, np.asarray(rows.sex)),
    }


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def changes(workspace: Workspace, analysis: str) -> dict[str, float]:
    """The seconds for each option, with and without a weight. One that does not suit the data is passed over."""
    times = {}
    for weight in ("", "pull") if FORMS[analysis].takes_weights else ("",):
        workspace.statistics.run(study_of(workspace, analysis, weight=weight))
        for options in changes_of(analysis):
            study = study_of(workspace, analysis, options, weight)
            with suppress(BadInput):
                times[f"{options}{' weighted' * bool(weight)}"] = seconds_for(partial(workspace.statistics.run, study))
    return times


def main(folder: Path) -> None:
    os.environ["STILLROOM_HOME"] = str(folder / "home")
    rows = survey(ROWS)
    rows.to_csv(folder / "survey.csv", index=False)
    workspace = Workspace(folder / "survey.stillroom", create=True)
    workspace.add([folder / "survey.csv"])
    peer_of = peers(rows)
    print(f"{'':<14}{'new variables':>14}{'same rows':>11}{'peer':>8}{'slowest option':>16}")
    for analysis in sys.argv[1:] or FORMS:
        workspace.statistics.prepare(FORMS[analysis])
        run = partial(workspace.statistics.run, study_of(workspace, analysis))
        first, again = seconds_for(run), seconds_for(run)
        peer = f"{seconds_for(peer_of[analysis]):.2f}" if analysis in peer_of else ""
        slowest, seconds = max(changes(workspace, analysis).items(), key=lambda pair: pair[1])
        print(f"{analysis:<14}{first:14.2f}{again:11.2f}{peer:>8}{seconds:16.2f}  {slowest}", flush=True)
    workspace.close_files()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
