"""A second look at a stage's work, in the light of what earlier stages found."""

from collections.abc import Callable, Iterator

from stillroom.core.facts import CheckFacts, ExploreFacts, FeatureFacts, ModelFacts, PrepareFacts
from stillroom.core.measures import MEASURES, MEASURES_FOR
from stillroom.core.runs import Move, Remark, Stage, Visit
from stillroom.core.wording import listed, percent, quoted
from stillroom.stages.history import History

OVERFIT = 0.15
TEST_SHORTFALL = 0.08


def _features(visit: Visit, history: History) -> Iterator[Remark]:
    facts = visit.facts_as(FeatureFacts)
    unused = [pair for pair in history.facts(ExploreFacts).pairs if pair not in facts.pairs_used]
    untried = [pair for pair in unused if pair in facts.pairs_offered and pair not in facts.pairs_tried]

    def names(pairs: list[list[str]]) -> str:
        return listed(f"{quoted(a)} with {quoted(b)}" for a, b in pairs)

    if untried:
        text = (
            f"Exploration found that columns act together ({names(untried)}), but no feature has been tried for that."
        )
        yield Remark(
            text=text,
            tone="warning",
            back=Move(stage="features", focus="widen", why="To try the pairs that were left out."),
        )
    if rest := [pair for pair in unused if pair not in untried]:
        yield Remark(
            text=(
                f"No feature combines {names(rest)}, though they act together. Tree models can find that by themselves."
            )
        )


def _modelling(visit: Visit, history: History) -> Iterator[Remark]:
    facts = visit.facts_as(ModelFacts)
    name = MEASURES[MEASURES_FOR[history.run.framing.problem][0]].name
    if facts.training is not None and facts.training - facts.lead_standard > OVERFIT:
        yield Remark(
            text=f"{facts.lead} does far better on the rows it learned from ({name} {facts.training:.2f}) "
            f"than on others ({facts.lead_standard:.2f}): it has partly learned them by heart.",
            tone="warning",
            back=Move(stage="modelling", focus="simplify", why="To try simpler models, which learn less by heart."),
        )
    if facts.standard > 0.95 and (suspects := history.facts(PrepareFacts).suspects):
        yield Remark(
            text=f"A score this high may rest on {quoted(suspects[0].column)}, a suspect from Prepare.",
            tone="warning",
        )


def _evaluation(visit: Visit, history: History) -> Iterator[Remark]:
    """Nothing here sends the run back: a choice made on the test rows would spoil the test."""
    expected = history.facts(ModelFacts).standard
    tested = visit.facts_as(CheckFacts).figures
    name = MEASURES[MEASURES_FOR[history.run.framing.problem][0]].name
    if tested and expected - tested.standard > TEST_SHORTFALL:
        yield Remark(
            text=f"The test ({name} {tested.standard:.2f}) falls short of cross-validation ({expected:.2f}). "
            "The test rows may differ from the others. Go by the lower figure.",
            tone="warning",
        )
    for column, share in relied_on_suspects(visit, history).items():
        yield Remark(
            text=f"It leans on {quoted(column)} ({percent(share)}), which may be known only after the outcome.",
            tone="warning",
        )


def relied_on_suspects(evaluation: Visit, history: History) -> dict[str, float]:
    suspects = [item.column for item in history.facts(PrepareFacts).suspects]
    reliance = evaluation.facts_as(CheckFacts).reliance
    return {name: share for name, share in reliance.items() if name in suspects and share > 0.25}


REVIEWS: dict[Stage, Callable[[Visit, History], Iterator[Remark]]] = {
    "features": _features,
    "modelling": _modelling,
    "evaluation": _evaluation,
}


def review(visit: Visit, history: History) -> list[Remark]:
    if visit.stage not in REVIEWS:
        return []
    try:
        return list(REVIEWS[visit.stage](visit, history)) or [
            Remark(text="It agrees with the earlier findings.", tone="good")
        ]
    except Exception as error:  # A failed review never stops the run.
        return [
            Remark(text=f"The review could not be finished ({type(error).__name__}), so this stage had no second look.")
        ]
