"""What a message can ask for."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Overview:
    """What is in the table?"""


Topic = Literal[
    "contents", "tables", "table count", "documents", "document count", "models",
    "columns", "column count", "measures", "size", "row", "dates", "links", "meaning",
    "accuracy", "target",
]  # fmt: skip


@dataclass(frozen=True)
class AboutProject:
    """A question that the project's records answer, such as which columns there are."""

    topic: Topic
    tables: list[str] = field(default_factory=list)
    """Those that it names."""
    name: str = ""
    """Of a column, a measure or a model, as it was said."""


@dataclass(frozen=True)
class BuildModel:
    pass


@dataclass(frozen=True)
class AskAgent:
    pass


@dataclass(frozen=True)
class SearchWeb:
    query: str


@dataclass(frozen=True)
class Summarise:
    documents: list[str]


@dataclass(frozen=True)
class Forecast:
    words: str
    """Those that say what to forecast, and how far."""


@dataclass(frozen=True)
class FindDrivers:
    words: str


@dataclass(frozen=True)
class FindMovers:
    who: str
    what: str
    falling: bool


@dataclass(frozen=True)
class FindPatterns:
    kind: Literal["segments", "unusual rows"]
    columns: list[str] = field(default_factory=list)
    count: int = 0


@dataclass(frozen=True)
class StudyNetwork:
    table: str


@dataclass(frozen=True)
class PrepareTable:
    table: str
    kind: str
    """Of step."""
    words: dict[str, str] = field(default_factory=dict)
    """What was said for each of the step's fields."""


@dataclass(frozen=True)
class SetFiscalYear:
    first_month: int


@dataclass(frozen=True)
class SetWeight:
    column: str
    """As it was said. With none, weighting is turned off."""
    may_be_a_question: bool = False
    """ "Weight by age" may ask for kilograms."""


@dataclass(frozen=True)
class Define:
    name: str
    formula: str
    """As it was said. It may turn out to be no formula."""


@dataclass(frozen=True)
class ApplyLimit:
    """Which rows are past a limit that a document states?"""

    rows: str
    limit: str
    is_over: bool


@dataclass(frozen=True)
class AskDocuments:
    pass


@dataclass(frozen=True)
class AskTables:
    pass


Question = AskTables | AskDocuments | AskAgent
Intent = (
    Question
    | (Overview | BuildModel | SearchWeb | Summarise | PrepareTable | SetFiscalYear | SetWeight | Define | ApplyLimit)
    | (AboutProject | Forecast | FindDrivers | FindMovers | FindPatterns | StudyNetwork)
)
