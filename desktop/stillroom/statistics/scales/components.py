"""Principal components of the correlations."""

import numpy as np
from scipy import special

from stillroom.core.statistics import Findings, ResultTable
from stillroom.statistics.options import Options
from stillroom.statistics.sample import Sample
from stillroom.statistics.scales.items import items_of
from stillroom.statistics.scales.loadings import findings_from
from stillroom.statistics.scales.rotating import rotated
from stillroom.statistics.scales.structure import Structure, number_to_keep, structure_of
from stillroom.statistics.wording import LEVEL


def components(sample: Sample, options: Options) -> Findings:
    structure = structure_of(items_of(sample, fewest=2))
    count, how_chosen = number_to_keep(structure, options, structure.rank, "component")
    loadings = structure.directions[:, :count] * np.sqrt(structure.eigenvalues[:count])
    solution = rotated(loadings, options.text("rotation"))
    findings = findings_from(structure, solution, "component", "Principal components", how_chosen)
    # An interval would not hold for a cut among eigenvalues that are nearly equal.
    if count != structure.above_chance or count == structure.rank:
        return findings
    share = ResultTable(
        title="Variance explained in all",
        columns=["Components", "% of variance", "SE", "Lower", "Upper"],
        kinds=["count", "percent", "number", "percent", "percent"],
        spanners=["", "", "", "95% CI", "95% CI"],
        rows=[[count, *(100 * figure for figure in share_explained(structure, count))]],
    )
    return findings.changed(tables=[*findings.tables, share])


def share_explained(structure: Structure, count: int) -> tuple[float, float, float, float]:
    """The first components' share, with its linearised error and an interval made on the logit scale."""
    scores = structure.items.matrix()
    scores -= scores.mean(axis=0)
    scores /= scores.std(axis=0)
    directions = structure.directions[:, :count]
    communalities = directions**2 @ structure.eigenvalues[:count]
    influence = (((scores @ directions) ** 2).sum(axis=1) - scores**2 @ communalities) / structure.size
    share, error = communalities.mean(), influence.std(ddof=1) / np.sqrt(structure.rows)
    reach = special.stdtrit(structure.rows - 1, 1 - LEVEL / 2) * error / (share * (1 - share))
    low, high = special.expit(special.logit(share) + np.array([-reach, reach]))
    return float(share), float(error), float(low), float(high)
