"""Building a result's table from headings and rows."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from stillroom.core.statistics import Cell, CellKind, ResultTable


class Field(NamedTuple):
    """A column of a table."""

    title: str
    kind: CellKind = "number"
    spanner: str = ""


Heading = Field | tuple[str, CellKind]


def interval_fields(kind: CellKind = "number", spanner: str = "95% CI") -> list[Field]:
    return [Field("Lower", kind, spanner), Field("Upper", kind, spanner)]


INTERVAL = interval_fields()
BOUNDED_INTERVAL = interval_fields("bounded")
PERCENT_INTERVAL = interval_fields("percent")


def table(
    title: str, headings: Sequence[Heading], rows: Iterable[Sequence[Any]], labels: int = 1, note: str = ""
) -> ResultTable:
    """The first `labels` columns name the row. A short row is filled with empty cells."""
    fields = [Field(*heading) for heading in headings]
    kinds = [field.kind for field in fields]
    spanners = [field.spanner for field in fields]
    return ResultTable(
        title=title,
        columns=[field.title for field in fields],
        kinds=kinds,
        rows=[[*map(_cell, row, kinds), *[None] * (len(fields) - len(row))] for row in rows],
        labels=labels,
        spanners=spanners if any(spanners) else [],
        note=" ".join(note.split()),
    )


def labelled_table(
    title: str, labels: Sequence[str], headings: Sequence[Heading], rows: Iterable[Sequence[Any]], note: str = ""
) -> ResultTable:
    """`labels` head the columns that name the row, and `headings` the others."""
    return table(title, [*(Field(label, "text") for label in labels), *headings], rows, len(labels), note)


def _cell(value: Any, kind: CellKind) -> Cell:
    if value is None or isinstance(value, str):
        return value
    return int(value) if kind in ("count", "df") and float(value).is_integer() else float(value)
