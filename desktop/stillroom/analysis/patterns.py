"""Work with no target: segments, and unusual rows. Columns are numbers, or categories of a few values."""

import numpy as np
import pandas as pd

from stillroom.core.errors import BadInput
from stillroom.core.wording import listed, measured, percent

FEWEST_ROWS = 30
MOST_SEGMENTS = 7
SAMPLE = 20_000
MOST_REASONS = 3


def _scaled(rows: pd.DataFrame) -> pd.DataFrame:
    """Each number as a distance from its median, with long tails drawn in. A gap counts as usual."""
    if len(rows) < FEWEST_ROWS or rows.shape[1] < 1:
        raise BadInput(f"That needs {FEWEST_ROWS} rows, and a column of numbers or categories that varies.")
    numbers = rows.select_dtypes("number")
    spread = (numbers.quantile(0.9) - numbers.quantile(0.1)) / 2.56
    distances = (numbers - numbers.median()) / spread.where(spread > 0, numbers.std())
    return 3 * np.arcsinh(distances.fillna(0) / 3)


def find_segments(rows: pd.DataFrame, count: int = 0) -> tuple[np.ndarray, float]:
    """Each row's segment, from 1 for the largest, and how well they stand apart, as a silhouette."""
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    numbers = _scaled(rows)
    others = rows.select_dtypes(exclude="number")
    parts = [(numbers / numbers.std().replace(0, 1)).to_numpy(np.float32)]
    parts += [pd.get_dummies(column).to_numpy(np.float32) for _, column in others.items()]
    points = np.hstack(parts)
    some = points[np.random.default_rng(0).permutation(len(points))[:SAMPLE]]
    most = min(len(np.unique(some, axis=0)), len(some) // 2)
    if most < max(count, 2):
        raise BadInput("The rows are too much alike for that many segments.")
    fits = [
        KMeans(k, n_init=3, random_state=0).fit(some)
        for k in ([count] if count else range(2, min(MOST_SEGMENTS, most) + 1))
    ]
    scores = [
        silhouette_score(some[:2000], fit.labels_[:2000]) if len(set(fit.labels_[:2000])) > 1 else 0 for fit in fits
    ]
    labels = fits[int(np.argmax(scores))].predict(points)
    return np.argsort(np.argsort(-np.bincount(labels)))[labels] + 1, float(max(scores))


def describe_segment(rows: pd.DataFrame, inside: np.ndarray) -> str:
    """Describe a segment by the columns in which it differs most from the whole."""
    traits = []
    for name, shift in _scaled(rows)[inside].mean().sub(_scaled(rows).mean()).items():
        here = measured(rows[name][inside].mean())
        overall = measured(rows[name].mean())
        traits.append((abs(shift), f"{'high' if shift > 0 else 'low'} {name} ({here} against {overall})"))
    for name, column in rows.select_dtypes(exclude="number").items():
        here, overall = (each.value_counts(normalize=True) for each in (column[inside], column))
        if len(here):
            value = (here - overall).idxmax()
            traits.append(
                (
                    2 * (here[value] - overall[value]),
                    f"{name} {value} ({percent(here[value])} against {percent(overall[value])})",
                )
            )
    return (
        listed(text for size, text in sorted(traits, reverse=True)[:MOST_REASONS] if size > 0.2) or "near the average"
    )


def unusual_rows(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """The `count` oddest, by position, with a score and reasons. A score is like a number of standard deviations."""
    alone = _scaled(rows)
    centred = alone - alone.mean()
    # How far each value is from what the row's other numbers lead one to expect.
    precision = np.linalg.inv(centred.cov() + 0.01 * np.eye(alone.shape[1]))
    given_others = (centred @ precision / np.sqrt(np.diag(precision))).set_axis(alone.columns, axis=1)
    others = rows.select_dtypes(exclude="number")
    shares = others.apply(lambda column: column.map(column.value_counts(normalize=True))).astype(float).fillna(1)
    surprise = pd.concat(
        [np.maximum(alone.abs(), given_others.abs()), np.sqrt((-2 * np.log(shares * others.nunique())).clip(lower=0))],
        axis=1,
    )
    scores = surprise.max(axis=1).nlargest(count)

    def reason(row: int, name: str) -> str:
        value = rows.at[row, name]
        if name in others:
            return f"{name} {value} is rare ({percent(shares.at[row, name])} of rows)"
        if abs(alone.at[row, name]) >= 0.7 * surprise.at[row, name]:
            return f"{name} {measured(value)} is far from the usual {measured(rows[name].median())}"
        return f"{name} {measured(value)} is {'high' if given_others.at[row, name] > 0 else 'low'} for its other values"

    def reasons(row: int) -> str:
        top = surprise.loc[row][rows.loc[row].notna()].nlargest(MOST_REASONS)
        return listed(reason(row, name) for name in top.index[top >= 0.7 * top.max()])

    return pd.DataFrame({"score": scores, "why": [reasons(row) for row in scores.index]})
