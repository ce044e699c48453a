"""The records of a conversation."""

from typing import Any, Literal

from stillroom.core.catalogue import Format, Sense
from stillroom.core.chart import Chart
from stillroom.core.documents import Citation
from stillroom.core.provenance import Provenance
from stillroom.core.record import Record, Stored
from stillroom.core.runs import Output
from stillroom.core.statistics import Findings
from stillroom.core.studies import StatisticsStudy, Study


class Outcome(Record):
    """What one piece of code gave. A reply's table, chart and numbers all come from these."""

    code: str = ""
    language: Literal["sql", "python"] = "sql"
    columns: list[str] = []
    rows: list[list[Any]] = []
    count: int = 0
    """How many rows there were, which may be more than were kept."""
    text: str = ""
    chart: Chart | None = None
    picture: str = ""
    """A free-form figure, as a PNG in Base64."""
    read: Provenance = Provenance()
    conditions: str = ""
    """The filters and limits that the code applied. Their numbers may be quoted."""
    line: str = ""
    """The query that gave it, in the notation."""
    formats: list[Format] = []
    """How each column's numbers are shown."""
    study: Study | None = None
    findings: Findings | None = None
    """All that a statistical analysis gave. The rows are its headline."""
    citations: list[Citation] = []
    cell_citations: list[list[list[Citation]]] = []
    """For a question across documents, the sources of each answer of each row."""
    addresses: list[tuple[str, str]] = []
    """Pages of the web, each with its title."""

    @property
    def versions(self) -> list[int]:
        return self.read.versions


class TracedStep(Record):
    """One tool call. The steps of a reply are its trace."""

    tool: str
    arguments: dict[str, Any] = {}
    status: Literal["done", "failed", "refused"] = "done"
    problem: str = ""
    outcome: Outcome | None = None
    seconds: float = 0


class NumberSource(Record):
    """Where a number in a reply stands: in a step's outcome, or in a line of the ledger."""

    start: int
    end: int
    step: int | None = None
    row: int | None = None
    line: str = ""


class Subtask(Record):
    text: str
    done: bool = False


class StepRequest(Record):
    """A step that was asked for in the chat, with the fields that are known."""

    table: int
    kind: str
    values: dict[str, Any] = {}


class Option(Record):
    """Something that the analyst can choose in place of a reply: another reading, a formula, a step or a panel."""

    text: str
    line: str = ""
    """The query that it runs."""
    reading: str = ""
    """The line in words, where `text` is only the answer to a short question."""
    teaches: list[Sense] = []
    message: str = ""
    then_ask: str = ""
    """The question that is answered once `message` or `teaches` has been learned."""
    step: StepRequest | None = None
    study: StatisticsStudy | None = None
    """The analysis whose panel it opens, with the variables that are known."""
    citations: list[Citation] = []


class Marked(Record):
    """A text, and where some of its parts start and end."""

    text: str
    places: list[tuple[int, int]]


class Reply(Record):
    status: Literal["answered", "unsure", "unanswerable"]
    text: str
    reading: str = ""
    outcome: Outcome | None = None
    links: list[NumberSource] = []
    citations: list[Citation] = []
    marked: tuple[int, int] | None = None
    """The part of the text that is the answer."""
    options: list[Option] = []
    noted: str = ""
    """What was kept in the catalogue from the choice that led to it."""
    unplaced: Marked | None = None
    """The question, with the words that no reading placed."""
    asked: str = ""
    """The question about documents that it answers, made whole if it was a follow-up."""
    plan: list[Subtask] = []
    steps: list[TracedStep] = []
    ending: Literal["finished", "out of steps", "errors", "refused", "stopped", "failed"] = "finished"
    read: Provenance | None = None
    """All that it was made from. With none, it counts as holding anything that was in the project."""
    engine: str = ""
    seconds: float = 0


class Permission(Record):
    """A tool call that waits for the analyst."""

    what: str
    why: str
    code: str = ""
    language: Literal["sql", "python", "text"] = "python"
    asker: str = "The language model"


class Chat(Stored):
    name: str
    named_after: int = 0
    """The message whose words are its name. It is 0 for any other name."""


class Message(Stored):
    chat: int
    role: Literal["analyst", "stillroom"]
    text: str
    reply: Reply | None = None
    run: int | None = None
    read: Provenance = Provenance()
    """What it may hold copies of. A question has the same as its reply."""


def outputs_of(outcome: Outcome) -> list[Output]:
    some = f"The first {len(outcome.rows):,} of {outcome.count:,} rows" if outcome.count > len(outcome.rows) else ""
    outputs = [
        outcome.text and Output(kind="text", text=outcome.text),
        outcome.chart and Output(kind="chart", chart=outcome.chart),
        outcome.picture and Output(kind="picture", text=outcome.picture),
        outcome.columns and Output(kind="table", columns=outcome.columns, rows=outcome.rows, text=some),
    ]
    return [output for output in outputs if isinstance(output, Output)]
