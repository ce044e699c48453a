"""What share of the rows each level has, with its interval."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from stillroom.statistics import design
from stillroom.statistics.wording import LEVEL

NORMAL_REACH = float(special.ndtri(1 - LEVEL / 2))


@dataclass(frozen=True)
class Shares:
    """Each array has a place for each level."""

    counts: np.ndarray
    totals: np.ndarray
    """The sums of the weights, or else the counts."""
    values: np.ndarray
    errors: np.ndarray
    lows: np.ndarray
    highs: np.ndarray

    def percents(self, place: int) -> list[float]:
        """One level's percent, and the ends of its interval."""
        return [100 * each[place] for each in (self.values, self.lows, self.highs)]


def t_reach(df: float) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    return float(special.stdtrit(df, 1 - LEVEL / 2))


def interval_note(is_weighted: bool) -> str:
    if is_weighted:
        return "Percents are weighted, and their intervals are design-based, on the logit scale."
    return "Intervals are Wilson’s."


def shares_of(places: np.ndarray, levels: int, weights: np.ndarray | None, sampled: int) -> Shares:
    """`places` has no gaps. With no rows, all but the counts and totals is NaN."""
    counts = np.bincount(places, minlength=levels)
    rows = len(places)
    if not rows:
        unknown = np.full(levels, np.nan)
        return Shares(counts, counts, unknown, unknown, unknown, unknown)
    if weights is None:
        values = counts / rows
        return Shares(counts, counts, values, np.sqrt(values * (1 - values) / rows), *wilson(values, rows))
    found = design.proportions(places, levels, weights, sampled)
    values = np.where(counts == rows, 1.0, found.values)
    # A share of none or all has no error to go by, so its interval rests on the effective number of rows.
    lows, highs = wilson(values, design.effective_size(weights))
    is_mixed = (values > 0) & (values < 1)
    mixed = values[is_mixed]
    reach = t_reach(rows - 1) * found.errors[is_mixed] / (mixed * (1 - mixed))
    lows[is_mixed] = special.expit(special.logit(mixed) - reach)
    highs[is_mixed] = special.expit(special.logit(mixed) + reach)
    return Shares(counts, np.bincount(places, weights, levels), values, found.errors, lows, highs)


def wilson(shares: np.ndarray, rows: float) -> tuple[np.ndarray, np.ndarray]:
    pull = NORMAL_REACH**2 / rows
    centres = (shares + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * shares * (1 - shares) + pull**2 / 4) / (1 + pull)
    return np.where(shares == 0, 0.0, centres - reach), np.where(shares == 1, 1.0, centres + reach)
