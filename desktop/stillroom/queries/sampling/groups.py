"""How few people or things the findings of an analysis describe, which is what sharing goes by."""

import numpy as np

from stillroom.core.query import Call, Has, Summary, walk
from stillroom.core.statistics import Findings
from stillroom.queries.provenance import Versions, things_in
from stillroom.queries.sampling.fetching import Fetched
from stillroom.statistics.sample import Variable
from stillroom.tables.things import most_rows_of_one

OF_SINGLE_ROWS = ("point", "box", "histogram")


def smallest_group_in(findings: Findings, fetched: Fetched, versions: Versions) -> int:
    """It is 0 wherever nothing can be proved."""
    reads_other_tables = len({table for table, _ in fetched.compiled.columns}) > 1
    draws_rows = any(chart.mark in OF_SINGLE_ROWS for chart in findings.charts)
    if reads_other_tables or draws_rows or any(map(_may_pick_rows, walk(fetched.query))):
        return 0
    rows = min(findings.smallest_group, findings.used, *map(_rarest, fetched.sample.variables))
    table = fetched.query.table
    things = things_in(table, fetched.catalogue, versions)
    return rows // most_rows_of_one([column for column in versions[table].columns if column.name in things])


def _may_pick_rows(node: object) -> bool:
    return isinstance(node, Summary | Has) or (isinstance(node, Call) and node.function == "formula")


def _rarest(variable: Variable) -> int:
    """The rows of its rarest level. The average of a yes or no gives both of its counts away."""
    if variable.is_category or len(variable.levels) == 2:
        counts = np.bincount(variable.groups[variable.groups >= 0])
        return int(counts[counts > 0].min()) if counts.any() else 0
    return int(variable.present.sum())
