"""What each stage of a run establishes, for later stages, the review and the orchestrator to build on.

A field with a default may be absent from an analysis that came in a shared copy.
"""

from typing import Annotated, Literal

from pydantic import Field

from stillroom.core.record import Record


class Exclusion(Record):
    """A column that the model does not learn from."""

    column: str
    reason: str


class Suspect(Record):
    """A column that was kept, though it may be known only after the outcome."""

    column: str
    why: str


class PrepareFacts(Record):
    stage: Literal["preprocessing"] = "preprocessing"
    roles: dict[str, str] = {}
    """How each column in use is read: as a number, category, date or text."""
    traits: dict[str, list[str]] = {}
    excluded: list[Exclusion] = []
    suspects: list[Suspect] = []
    clip: bool = False
    """Whether extreme numbers are reined in."""
    classes: list[str] = []
    """Empty where the target is a number. Of two classes, the one looked for is last."""
    train_rows: int = 0


class ExploreFacts(Record):
    stage: Literal["exploration"] = "exploration"
    strength: dict[str, float]
    """What each column alone tells of the target, the strongest first."""
    pairs: list[list[str]] = []
    """Columns that act together."""
    dropped: list[str] = []
    """Columns that the analyst left out because another says the same."""


class IdeaResult(Record):
    gain: float
    """The share of the error that the idea removes in cross-validation."""
    kept: bool


class FeatureFacts(Record):
    stage: Literal["features"] = "features"
    code: str
    """The code that defines the chosen features."""
    results: dict[str, IdeaResult]
    """By the name of each idea that was tried."""
    proposed: list[str]
    """The language model's formulas that had arrived when the stage began."""
    pairs_offered: list[list[str]]
    """The columns that each idea combines. The next two lists hold those of the ideas tried, and of those kept."""
    pairs_tried: list[list[str]]
    pairs_used: list[list[str]]


class ModelFacts(Record):
    """Scores here come from cross-validation."""

    stage: Literal["modelling"] = "modelling"
    features: str
    """The code of the features that the search used."""
    score: float
    """By the run's own measure, as is `baseline`."""
    baseline: float
    standard: float
    """By the standard measure for this kind of problem, as are `lead_standard` and `training`."""
    lead: str
    """The candidate with the most weight in the blend."""
    lead_standard: float
    training: float | None
    """The lead's score on the rows that it learned from, where that says anything."""
    candidates: int
    kinds: dict[str, str]
    """Each candidate's kind of model, by its name."""
    rows: int
    """How many rows the candidates were compared on."""
    refit_seconds: float
    cuts: list[list[int]]
    """With two classes, the cases found and the false alarms at each cut, in steps of one percent."""


class RareCases(Record):
    """Reviewing the `review` likeliest test rows finds `found` of the `cases`."""

    review: int
    found: int
    cases: int


class Figures(Record):
    """How a model did on the test rows."""

    score: float
    interval: tuple[float, float]
    baseline: float
    standard: float
    rows: int
    threshold: float
    by_cost: bool
    """Whether the threshold follows from the cost of a miss."""
    plain: float
    """The share of right answers, or for a number the average error."""
    plain_baseline: float
    covered: float | None = None
    """For a number, the share of rows that lie within their prediction intervals."""
    smallest_class: int = 0
    rare: RareCases | None = None


class CheckFacts(Record):
    stage: Literal["evaluation"] = "evaluation"
    reliance: dict[str, float]
    """Each column's share of what the model relies on, the largest first."""
    threshold: float
    figures: Figures | None = None


Facts = Annotated[PrepareFacts | ExploreFacts | FeatureFacts | ModelFacts | CheckFacts, Field(discriminator="stage")]
