"""The records of a pipeline run."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, TypeVar, get_args

from stillroom.core.chart import Chart
from stillroom.core.facts import Facts
from stillroom.core.measures import Problem, Split
from stillroom.core.provenance import Provenance
from stillroom.core.record import Record, Stored

Stage = Literal["preprocessing", "exploration", "features", "modelling", "evaluation"]
STAGES: tuple[Stage, ...] = get_args(Stage)
STAGE_NAMES: dict[Stage, str] = dict(zip(STAGES, ("Prepare", "Explore", "Features", "Model", "Check"), strict=True))
Focus = Literal["", "tune", "simplify", "widen", "clean"]
"""What a return to a stage is meant to try."""
StageFacts = TypeVar("StageFacts", bound=Facts)
ENOUGH = "enough"
"""A file of this name in the kernel's folder ends a search, with the best model so far."""


class Framing(Record):
    table: str
    version: int
    target: str
    problem: Problem
    measure: str
    goal: str = ""
    split: Split = "auto"
    seconds: float = 60


class Finding(Record):
    text: str
    tone: Literal["plain", "good", "warning"] = "plain"


class Decision(Record):
    key: str
    what: str
    why: str
    options: dict[str, str]
    """Each value that it may take, with its label."""
    value: str
    accepts: Literal["", "number", "condition"] = ""
    """Values beyond the options that it can take, when they are asked for in words."""
    routine: bool = False
    """One of many alike, which a dialog may fold away."""


class Move(Record):
    """Where a run goes next, and why."""

    stage: Stage
    focus: Focus = ""
    why: str = ""
    changed_by_analyst: bool = False


class Remark(Finding):
    back: Move | None = None
    by_model: bool = False
    """A language model wrote it, so the run goes back only if the analyst says so."""


class Case(Record):
    """A specialist's candidate model and its argument. The score is measured."""

    specialist: Literal["simple", "accurate"]
    kind: str
    flexibility: Literal["low", "middle", "high"] = "middle"
    argument: str = ""
    candidate: str = ""
    score: str = ""
    wins: bool = False


class Output(Record):
    kind: Literal["text", "error", "table", "chart", "picture"]
    text: str = ""
    """For a picture, a PNG in Base64."""
    columns: list[str] = []
    rows: list[list[Any]] = []
    count: int = 0
    chart: Chart | None = None
    live: bool = False
    """It takes the place of the cell's earlier outputs."""


class Variable(Record):
    name: str
    type: str
    shape: list[int] = []


class Run(Stored):
    chat: int
    framing: Framing
    status: Literal["running", "parked", "stopped", "failed", "done"] = "running"
    message: str = ""
    choices: dict[str, str] = {}
    """The analyst's changes to decisions, by key."""
    taught: dict[str, str] = {}
    """Decisions that come from lessons or from an earlier analysis."""
    first_visit: int = 0
    """Visits before this one belong to an attempt that was started again."""
    ideas: list[str] = []
    """Formulas that a language model proposed as features."""
    cases: list[Case] = []
    is_outline: bool = False
    """It came in a shared copy, with a coarser model and its findings, and without its code or variables."""


class Visit(Stored):
    """One pass through one stage."""

    run: int
    move: Move
    status: Literal["running", "waiting", "approved", "done", "modified", "rejected", "outdated"] = "running"
    summary: str = ""
    findings: list[Finding] = []
    decisions: list[Decision] = []
    remarks: list[Remark] = []
    cases: list[Case] = []
    key_chart: Chart | None = None
    facts: Facts | None = None
    """What the stage established. None until it has finished."""
    seconds: float = 0

    @property
    def stage(self) -> Stage:
        return self.move.stage

    @property
    def stands(self) -> bool:
        return self.status in ("waiting", "approved", "done")

    def facts_as(self, kind: type[StageFacts]) -> StageFacts:
        """Its facts, where the caller knows which stage this is and that it has finished."""
        if not isinstance(self.facts, kind):
            raise TypeError(f"Visit {self.id} holds no {kind.__name__}.")
        return self.facts


class Cell(Stored):
    """Code that ran. With the variables that each cell made, these are the ledger."""

    visit: int
    title: str
    code: str
    outputs: list[Output] = []
    variables: list[Variable] = []
    stored: dict[str, str] = {}
    """The blob of each variable that is reloaded, and never worked out again."""
    timed: bool = False
    """What it finds depends on the time that it is given, so a rerun takes its choices as they were."""
    replay_code: str = ""
    """What a rerun or a notebook runs in place of `code`, where that builds on a timed cell."""
    author: Literal["stillroom", "analyst", "language model"] = "stillroom"
    """Only Stillroom's cells make up the stage. The others look at its variables, in another kernel."""


def charts_by_variable(cells: list[Cell]) -> dict[str, list[Chart]]:
    """The charts that each cell showed, under the names of the variables that it made."""
    return {made.name: [out.chart for out in cell.outputs if out.chart] for cell in cells for made in cell.variables}


class Experiment(Stored):
    visit: int
    name: str
    settings: str = ""
    score: float
    seconds: float
    weight: float = 0


class Gate(Record):
    """A question that a run waits on: a stage's end, or starting again."""

    run: int
    visit: int
    back: Move | None = None
    """Where the run means to go back to, if the stage is approved."""
    restart: str = ""


class Answer(Record):
    action: Literal["approve", "modify", "redo", "stop"]
    """`redo` and `stop` both reject the stage."""
    changes: dict[str, str] = {}
    go_back: bool = True
    """False carries on forward even where the run meant to go back."""
    to: Move | None = None
    """Where the analyst sends the run."""


Approver = Callable[[Gate], Awaitable[Answer | None]]
"""It gives None to park the run."""


class Approval(Stored):
    visit: int
    answer: Answer
    who: str = ""
    at: str = ""


class Result(Record):
    headline: str
    score: float
    interval: tuple[float, float]
    baseline: float
    test_rows: int


LEADING_SHARE = 0.05


def leading_columns(reliance: dict[str, float]) -> list[str]:
    """The few that a model relies on most. `reliance` gives each column's share, the largest first."""
    return [name for name, share in reliance.items() if share >= LEADING_SHARE][:3]


SHAREABLE = "shareable"
"""The stored variable that holds a model's coarser copy."""


class Shareable(Record):
    """A model's coarser copy, with its own test. `read` covers the copy and everything here."""

    read: Provenance
    columns: list[str]
    result: Result
    threshold: float
    reliance: dict[str, float]
    findings: list[Finding]
    charts: dict[str, list[Chart]]
    """By the variable that shows the same of the full model."""


class Model(Stored):
    run: int
    visit: int
    name: str
    result: Result
    columns: list[str]
    blob: str
    recipe: str
    libraries: dict[str, str]
    threshold: float | None = None
    """The analyst's own cut between two classes."""
    read: Provenance = Provenance()
    """It names no table where that was not recorded."""
    shareable: Shareable | None = None
    why_unshareable: str = ""
