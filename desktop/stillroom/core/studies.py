"""What a study was asked for. It is stored with the result, so that the study can be run again.

An amount, a time and a group are expressions in the query notation, as seen from the study's table.
"""

from typing import Annotated, Literal

from pydantic import Field

from stillroom.core.record import Record
from stillroom.core.statistics import OptionValue

UNIT_NAMES = ("hour", "day", "week", "month", "quarter", "year")
USUAL_AHEAD = 12
MOST_AHEAD = 1000
NetworkTask = Literal[
    "overview", "volume", "degree", "in-degree", "out-degree", "anomalies", "features", "neighbourhood"
]


class ForecastStudy(Record):
    kind: Literal["forecast"] = "forecast"
    table: str
    time: str
    value: str
    group: str = ""
    ahead: int = USUAL_AHEAD
    unit: str = ""
    """With none, that of the rows."""
    how: str = ""
    """Either "sum" or "mean". With neither, the amount's usual summary."""


class DriversStudy(Record):
    kind: Literal["drivers"] = "drivers"
    table: str
    value: str


class MoversStudy(Record):
    kind: Literal["movers"] = "movers"
    table: str
    value: str
    """With none, rows are counted."""
    time: str
    group: str
    falling: bool


class PatternsStudy(Record):
    kind: Literal["segments", "unusual rows"]
    table: str
    columns: list[str] = []
    """With none, all that suit."""
    count: int = 0


class NetworkStudy(Record):
    kind: Literal["network"] = "network"
    table: str
    roles: dict[str, str]
    task: NetworkTask = "overview"
    account: str = ""
    since: str = ""
    until: str = ""
    """Both days count."""


class StatisticsStudy(Record):
    kind: Literal["statistics"] = "statistics"
    analysis: str
    """The name of its form."""
    table: str
    variables: dict[str, list[str]]
    """The expressions in each slot."""
    options: dict[str, OptionValue] = {}
    """They know a variable by its name in the findings, which is not its expression."""
    where: str = ""
    weight: str | None = None
    """With None, the catalogue's, if the table has one. With "", the rows are not weighted."""

    @property
    def variable_lines(self) -> list[str]:
        return [line for lines in self.variables.values() for line in lines]

    @property
    def lines(self) -> list[str]:
        return [line for line in (*self.variable_lines, self.where, self.weight) if line]

    @property
    def option_texts(self) -> list[str]:
        """Some may be values of the table, as a reference level is."""
        lists = (value if isinstance(value, list) else [value] for value in self.options.values())
        return [value for values in lists for value in values if isinstance(value, str)]


AnyStudy = ForecastStudy | DriversStudy | MoversStudy | PatternsStudy | NetworkStudy | StatisticsStudy
Study = Annotated[AnyStudy, Field(discriminator="kind")]


def makes_a_table(study: AnyStudy) -> bool:
    return study.kind == "segments" or (isinstance(study, NetworkStudy) and study.task == "features")
