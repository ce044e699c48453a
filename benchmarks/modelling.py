"""A model of a million rows, and whether reported intervals hold.

python benchmarks/modelling.py                  time, memory and size
python benchmarks/modelling.py CSV:TARGET...    for each table, the interval beside the score on a quarter kept outside
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measure import stillroom
from sklearn import metrics


def million(folder: Path) -> None:
    random, count = np.random.default_rng(0), 1_000_000
    rows = pd.DataFrame(random.normal(size=(count, 12)).round(3)).add_prefix("x")
    shop = random.integers(2000, size=count)
    rows["shop"], rows["plan"] = [f"S{n}" for n in shop], random.choice(["basic", "plus", "max"], count)
    rows["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(700, size=count), "D")
    odds = rows["x0"] * rows["x1"] + np.sin(2 * rows["x2"]) + (rows["plan"] == "max") + random.normal(size=2000)[shop]
    rows["left"] = odds + random.logistic(size=count) > 1
    rows.to_csv(folder / "rows.csv", index=False)
    stillroom("add", project := folder / "p.stillroom", folder / "rows.csv")
    size, start = project.stat().st_size, time.monotonic()
    report, peak = stillroom("analyze", project, "--target", "left", "--seconds", 120, "--yes")
    print(
        f"{time.monotonic() - start:.0f} s, {peak / 1e9:.2f} GB, {(project.stat().st_size - size) / 1e6:.0f} MB added. "
        f"AUC {report['score']:.3f}, where the true odds give {metrics.roc_auc_score(rows['left'], odds):.3f}."
    )


def interval_holds(folder: Path, table: Path, target: str) -> bool:
    rows = pd.read_csv(table, dtype=str, keep_default_na=False)
    outside = np.random.default_rng(2).random(len(rows)) < 0.25
    rows[~outside].to_csv(folder / "inside.csv", index=False)
    rows[outside].to_csv(folder / "outside.csv", index=False)
    stillroom("add", project := folder / f"{table.stem}.stillroom", folder / "inside.csv")
    report = stillroom("analyze", project, "--target", target, "--split", "random", "--seconds", 10, "--yes")[0]
    stillroom("predict", project, folder / "outside.csv", "--out", folder / "scored.csv")
    scored, truth = pd.read_csv(folder / "scored.csv", dtype=str, keep_default_na=False), rows[outside][target]
    if report["metric"] == "auc":
        score = metrics.roc_auc_score(truth == truth.iloc[0], scored[f"probability_{truth.iloc[0]}"].astype(float))
    elif report["metric"] == "r2":
        score = metrics.r2_score(truth.astype(float), scored["prediction"].astype(float))
    else:
        score = metrics.balanced_accuracy_score(truth, scored["prediction"])
    low, high = report["interval"]
    print(f"{table.stem:<28}{report['metric']:<20}{low:.3f} to {high:.3f}, and {score:.3f} outside", flush=True)
    return low <= score <= high


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        if tables := [argument.rpartition(":") for argument in sys.argv[1:]]:
            held = sum(interval_holds(Path(name), Path(table), target) for table, _, target in tables)
            print(f"It held in {held} of {len(tables)}.")
        else:
            million(Path(name))
