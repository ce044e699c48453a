"""Made-up tables and documents of any size."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))


def write_mixed(path: Path, count: int) -> Path:
    """Ten columns: identifiers, whole numbers, amounts with gaps, categories, yes or no, dates, times and text."""
    import numpy as np
    import pandas as pd

    random, rows = np.random.default_rng(0), min(count, 1_000_000)
    words = np.array("late early damaged whole wrong right box parcel door desk".split())  # noqa: SIM905
    for part in range(count // rows):
        numbers = np.arange(rows) + part * rows
        pd.DataFrame(
            {
                "order": numbers + 1,
                "customer": "C" + pd.Series(random.integers(0, 200_000, rows)).astype(str),
                "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 1800, rows), "D"),
                "shipped": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 10**8, rows), "s"),
                "region": random.choice(["North", "South", "East", "West", "Far North"], rows),
                "quantity": random.integers(1, 50, rows),
                "price": random.lognormal(3, 1, rows).round(2),
                "weight": pd.Series(random.normal(20, 4, rows).round(4)).mask(random.random(rows) < 0.1),
                "returned": random.choice(["yes", "no"], rows),
                "note": pd.Series(random.choice(words, rows)) + " " + pd.Series(random.choice(words, rows)),
            }
        ).to_csv(path, mode="a", header=not part, index=False)
    return path


def write_pages(path: Path, count: int) -> Path:
    import papers

    text = [line[:95] for line in papers.POLICY.splitlines() if line] * 5
    return papers.pdf(path, *(papers.lines(*(f"{n}. {line}" for line in text)) for n in range(count)))
