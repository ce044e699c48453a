"""What Explore shows: fields on shelves. Each field is an expression in the query notation."""

from typing import Literal

from stillroom.core.record import Record

Look = Literal["table", "bar", "line", "area", "combo", "point", "histogram", "box", "heatmap", "waterfall", "figure"]
"""A combo is bars with a line. A figure is one number, with a comparison."""
ShowAs = Literal[
    "value", "percent_of_row", "percent_of_column", "percent_of_total", "running",
    "change", "growth", "year_change", "year_growth",
]  # fmt: skip


class ViewValue(Record):
    line: str
    """A summary, such as `sum(Sales)` or a measure. For a histogram, a box or points of single rows, a column."""
    title: str = ""
    show_as: ShowAs = "value"


class ViewSort(Record):
    value: int | None = None
    """Which of the values the rows are sorted by. With none, they go by their labels."""
    descending: bool = False
    at: list[str] = []
    """The conditions of the column that is sorted by. With none, or if that column is gone, it is the rows' totals."""


class PivotView(Record):
    table: str
    rows: list[str] = []
    """Such as `Region` or `month("Order Date")`, the outermost first."""
    columns: list[str] = []
    values: list[ViewValue] = []
    colour: str = ""
    filters: list[str] = []
    """Conditions, all of which have to hold."""
    sort: ViewSort | None = None
    top: int = 0
    """Only so many of the innermost rows are kept, by the first value. Below 0, those from the bottom."""
    look: Look = "table"
    stacked: bool = False
    totals: bool = True
    subtotals: bool = True
    unweighted: bool = False
    """Each row counts once, though its table has a weight."""
    line: str = ""
    """A whole line that the shelves cannot hold. With one, only `filters` and `unweighted` apply besides."""
