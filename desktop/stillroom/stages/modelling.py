"""Model: candidates compared by cross-validation, beside a naive guess."""

import asyncio
from typing import Any

from stillroom.core.facts import FeatureFacts, ModelFacts, PrepareFacts
from stillroom.core.measures import MEASURES
from stillroom.core.runs import Case, Experiment, Visit
from stillroom.core.wording import counted, listed, percent
from stillroom.stages.work import Work, first_chart

KINDS = {
    "all": ("All kinds", ["boosting", "forest", "neural", "kernel", "curves", "linear"]),
    "trees": ("Trees only", ["boosting", "forest"]),
    "linear": ("Linear only, the easiest to explain", ["linear"]),
}
SPECIALISTS: dict[Any, list[str]] = {
    "simple": ["linear", "curves"],
    "accurate": ["boosting", "forest", "neural", "kernel"],
}
PICKS = {"simple": "Simple pick", "accurate": "Accurate pick"}
TIME_SHARE = 0.85
"""Of the time left, for the search and fitting its choice. The rest is for testing and explaining that."""


async def search(work: Work) -> None:
    measure = MEASURES[work.run.framing.measure]
    earlier = work.history.to_build_on("modelling")
    why = "Different kinds make different mistakes, and which suits a table cannot be told beforehand."
    kinds = work.decide("kinds", "Models to try", why, {key: label for key, (label, _) in KINDS.items()}, "all")
    blend = work.decide_whether(
        "blend", "Blend the best", "An average of good models usually beats each of them.", True
    )
    seconds = max((work.seconds_left - 1) * TIME_SHARE, 1)
    options = {"1": "As the budget allows", "3": "Three times as long", "10": "Ten times as long"}
    seconds *= int(
        work.decide("effort", "Time to search", f"The budget leaves about {seconds:.0f} s for this.", options, "1")
    )

    features = work.history.facts(FeatureFacts).code
    focus = work.visit.move.focus if earlier else ""
    arguments = f"seconds={seconds:.1f}, blend={blend}, watch=show_live,\n    kinds={KINDS[kinds][1]!r}"
    cases = [case for case in work.run.cases if case.kind in KINDS[kinds][1]]
    if cases and not earlier:
        arguments += f",\n    proposed={ {PICKS[case.specialist]: (case.kind, case.flexibility) for case in cases}!r}"
    if earlier:
        await _unpack_search(work, earlier)
        arguments += f",\n    focus={focus!r}, earlier=load('earlier_search')"
    if earlier and not focus and earlier.facts_as(ModelFacts).features == features:
        title = "The features are as before, so the last search stands"
        code = "search = load('earlier_search')"
    else:
        title = "Compare candidates by cross-validation"
        searching = f"search = search_models(\n    train, features, {arguments},\n)"
        code = f"from stillroom.kernel.inside import show_live\n\n{searching}"
    await work.cell(title, code, store=("search",), timed=True)
    work.key_chart = first_chart(await work.cell("Rank them", "search.chart()", timed=True))

    board = await work.records("search.leaderboard()")
    facts = ModelFacts(features=features, **await work.kernel.value("search.summary()"))
    work.experiments = [Experiment.model_validate(row | {"visit": work.visit.id}) for row in board]
    work.facts = facts
    work.cases = _cases(work, board, facts.kinds)
    work.summary = (
        f"{measure.name} {measure.shown(facts.score)} in cross-validation. "
        f"A naive guess gives {measure.shown(facts.baseline)}."
    )
    members = sorted((row for row in board if row["weight"]), key=lambda row: -row["weight"])
    shares = listed(f"{row['name']} ({percent(row['weight'])})" for row in members)
    chosen = f"a blend of {shares}" if len(members) > 1 else members[0]["name"]
    work.find(f"Of {counted(facts.candidates, 'candidate')}, the choice is {chosen}.")
    if earlier:
        before = earlier.facts_as(ModelFacts).score
        is_visibly_better = measure.beats(facts.score, before) and measure.shown(before) != measure.shown(facts.score)
        work.find(f"Before going back it was {measure.shown(before)}.", "good" if is_visibly_better else "plain")
    if facts.rows < work.history.facts(PrepareFacts).train_rows:
        work.find(
            f"To fit the time, candidates were compared on about {facts.rows:,} rows. The choice learns from all."
        )


def _cases(work: Work, board: list[dict[str, Any]], kinds: dict[str, str]) -> list[Case]:
    """Each specialist's own pick, or else the best of its kinds. The board is in order, so the scores settle it."""
    measure = MEASURES[work.run.framing.measure]
    found = {}
    for specialist, its_kinds in SPECIALISTS.items():
        own = [case for case in work.run.cases if case.specialist == specialist and PICKS[specialist] in kinds]
        rows = [
            row for row in board if (row["name"] == PICKS[specialist] if own else kinds.get(row["name"]) in its_kinds)
        ]
        if rows:
            case = own[0] if own else Case(specialist=specialist, kind=kinds[rows[0]["name"]])
            name = f"{case.kind.capitalize()}, {case.flexibility} flexibility" if own else rows[0]["name"]
            found[board.index(rows[0])] = case.changed(
                candidate=name, score=f"{measure.name} {measure.shown(rows[0]['score'])}"
            )
    return [case.changed(wins=place == min(found)) for place, case in found.items()] if len(found) == 2 else []


async def _unpack_search(work: Work, earlier: Visit) -> None:
    blob = next(cell.stored["search"] for cell in work.project.cells.of(earlier.id) if "search" in cell.stored)
    await asyncio.to_thread(work.project.blobs.unpack, blob, work.kernel.folder / "earlier_search")
