"""Tables and phrases that the Describe family shares."""

from typing import Any

import numpy as np

from stillroom.core.wording import percent
from stillroom.statistics.tables import Field, interval_fields

MOST_CHARTS = 8
MOST_TOLD = 3

N = Field("N", "count")
MISSING = Field("Missing", "count")
P = Field("p", "p")
QUARTILE_FIELDS = [Field("Lower quartile"), Field("Median"), Field("Upper quartile")]

MEAN_FIELDS = [Field("Mean"), Field("SD"), Field("SE"), *interval_fields()]


def percent_span(low: float, high: float) -> str:
    return " to ".join(percent_ends(low, high))


def percent_ends(low: float, high: float) -> list[str]:
    """Shares that are close get a decimal or two, so that they differ."""
    ends = [percent(low), percent(high)]
    for decimals in range(1, 6):
        if ends[0] == ends[1]:
            ends = [f"{low:.{decimals}%}", f"{high:.{decimals}%}"]
    return ends


def told(sentences: list[str]) -> str:
    return " ".join(sentences[:MOST_TOLD]) + (" The table has the rest." if len(sentences) > MOST_TOLD else "")


def fewest(counts: Any) -> int:
    """The smallest of the counts that are not zero."""
    counts = np.asarray(counts)
    return int(counts[counts > 0].min(initial=counts.max()))
