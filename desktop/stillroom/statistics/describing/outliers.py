"""How many values lie far from the rest."""

from dataclasses import dataclass

import numpy as np

from stillroom.core.statistics import Findings
from stillroom.core.wording import counted, measured, percent
from stillroom.statistics.describing.groups import Part, headings, testable
from stillroom.statistics.describing.layout import N, told
from stillroom.statistics.describing.pictures import spread_charts
from stillroom.statistics.describing.summaries import quartiles_of
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.tables import Field, labelled_table

USUAL_REACH = {"quartiles": 1.5, "z": 3}
UNITS = {"quartiles": "interquartile ranges beyond a quartile", "z": "standard deviations from the average"}
LIMITS = [Field("Lower limit"), Field("Upper limit")]
FIELDS = [Field("Outliers", "count"), *LIMITS, N, Field("Lowest outlier"), Field("Highest outlier")]


@dataclass(frozen=True)
class Fenced:
    part: Part
    low: float
    high: float
    outside: np.ndarray

    @property
    def figures(self) -> list[float | None]:
        """In the order of `FIELDS`."""
        ends = [self.outside.min(), self.outside.max()] if len(self.outside) else [None, None]
        return [len(self.outside), self.low, self.high, len(self.part.values), *ends]


def outliers(sample: Sample, options: Options) -> Findings:
    parts, used, notes = testable(sample)
    rule = options.text("rule")
    reach = options.number("reach") or USUAL_REACH[rule]
    results = [_fenced(part, rule, reach) for part in parts]
    rows = [[*each.part.labels, *each.figures] for each in results]
    limit = f"{reach:g} {UNITS[rule]}"
    found = labelled_table("Outliers", headings(sample), FIELDS, rows, f"An outlier lies more than {limit}.")
    return Findings(
        text=told([_sentence(each, limit) for each in results]),
        used=used,
        left_out=sample.left_out + sample.rows - used,
        headline=found,
        tables=[found],
        charts=spread_charts(parts) if options.is_on("charts") else [],
        notes=notes,
        smallest_group=1,
    )


def _fenced(part: Part, rule: str, reach: float) -> Fenced:
    values = part.values
    if rule == "z":
        lower = upper = values.mean()
        unit = values.std()
    else:
        lower, _, upper = quartiles_of(values)
        unit = upper - lower
    low, high = lower - reach * unit, upper + reach * unit
    return Fenced(part, low, high, values[(values < low) | (values > high)])


def _sentence(fenced: Fenced, limit: str) -> str:
    count = len(fenced.outside)
    return (
        f"{fenced.part.name} has {counted(count, 'outlier')} ({percent(count / len(fenced.part.values))} of its "
        f"values): values below {measured(fenced.low)} or above {measured(fenced.high)}, which is {limit}."
    )
