"""Tables and phrases that the Describe family shares."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stillroom.core.statistics import Cell, CellKind, ResultTable
from stillroom.core.wording import percent

MOST_CHARTS = 8
MOST_TOLD = 3


class Field(NamedTuple):
    """A column of a table."""

    title: str
    kind: CellKind = "number"
    spanner: str = ""


N = Field("N", "count")
MISSING = Field("Missing", "count")
P = Field("p", "p")
QUARTILE_FIELDS = [Field("Lower quartile"), Field("Median"), Field("Upper quartile")]


def interval_fields(kind: CellKind = "number") -> list[Field]:
    return [Field("Lower", kind, "95% CI"), Field("Upper", kind, "95% CI")]


MEAN_FIELDS = [Field("Mean"), Field("SD"), Field("SE"), *interval_fields()]


def table(
    title: str, labels: Sequence[str], fields: Sequence[Field], rows: Sequence[Sequence[Any]], note: str = ""
) -> ResultTable:
    """`labels` head the first columns, which name the row. A figure that is NaN is left blank."""
    fields = [*(Field(label, "text") for label in labels), *fields]
    spanners = [field.spanner for field in fields]
    return ResultTable(
        title=title,
        columns=[field.title for field in fields],
        kinds=[field.kind for field in fields],
        rows=[[_cell(value) for value in row] for row in rows],
        labels=len(labels),
        spanners=spanners if any(spanners) else [],
        note=note.strip(),
    )


def _cell(value: Any) -> Cell:
    plain: Cell = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(plain, float) and not np.isfinite(plain) else plain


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
