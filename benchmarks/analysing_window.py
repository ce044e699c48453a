"""Changes in the Statistics tab on 100,000 rows, through the window: python benchmarks/analysing_window.py

Each is timed from the change until its findings are painted. An analysis's first run includes loading its libraries.
"""

import asyncio
from pathlib import Path

from windowed import idle, run, timed

ROWS = 100_000
ITEMS = [f"q{number}" for number in range(1, 11)]
CASES = {
    "frequencies": ({"columns": ITEMS}, {"order": "counts"}),
    "descriptives": ({"columns": ["age", "before", "after"], "by": ["region"]}, {"quartiles": "spss"}),
    "crosstab": ({"columns": ["region", "q1"]}, {"residuals": True}),
    "t-test": ({"outcome": ["after"], "by": ["left"]}, {"test": "ranks"}),
    "anova": ({"outcome": ["after"], "by": ["region"]}, {"pairs": "dunn"}),
    "correlations": ({"columns": ITEMS}, {"method": "spearman"}),
    "regression": ({"outcome": ["after"], "columns": ["before", "age", "region"]}, {"plots": True}),
    "logistic": ({"outcome": ["left"], "columns": ["before", "age", "region"]}, {"interactions": ["age*region"]}),
    "reliability": ({"columns": ITEMS}, {"reversed": ["q3"]}),
    "factors": ({"columns": ITEMS}, {"number": 2}),
    "cox": ({"time": ["months"], "event": ["left"], "columns": ["age", "region"]}, {"robust": True}),
}
"""Each analysis's variables, and the option that is then changed."""


def write_survey(folder: Path) -> None:
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(0)
    mood = random.normal(size=ROWS)
    survey = pd.DataFrame({item: (3 + mood + random.normal(size=ROWS)).round().clip(1, 5) for item in ITEMS})
    survey["region"] = random.choice(["North", "South", "East", "West", "Capital"], ROWS)
    survey["age"] = random.integers(18, 80, ROWS)
    survey["before"] = (50 + 8 * mood).round(2)
    survey["after"] = (survey.before + random.normal(2, 5, ROWS)).round(2)
    survey["left"] = np.where(mood + random.normal(size=ROWS) < -1, "yes", "no")
    survey["months"] = (1 + random.exponential(20, ROWS)).round(1)
    survey.to_csv(folder / "survey.csv", index=False)


async def session(window, folder: Path) -> None:
    from analysing import analysis, settled
    from driving import command, drop, table_shown

    async def painted(tab) -> None:
        await settled(tab)
        assert not tab.analysing.problem, tab.analysing.problem
        tab.repaint()
        await asyncio.sleep(0.006)  # A stall is seen only once it has ended.

    drop(window, folder / "survey.csv")
    await table_shown(window, ROWS)
    await idle(window)
    async with timed("Five seconds, while the tabs are built"):
        await asyncio.sleep(5)
    async with timed("Open Statistics"):
        command(window, "Statistics")
        await painted(tab := window.panes.statistics)
    for name, (variables, options) in CASES.items():
        tab.analysing.change(tab.analysing.study.changed(variables={}))
        async with timed(f"{name}: chosen, filled and first run"):
            await analysis(window, name)
            tab.analysing.change(tab.analysing.study.changed(variables=variables))
            await painted(tab)
        await asyncio.sleep(0.2)
        async with timed(f"{name}: a changed option"):
            tab.analysing.change(tab.analysing.study.changed(options=options))
            await painted(tab)


if __name__ == "__main__":
    run(write_survey, session)
