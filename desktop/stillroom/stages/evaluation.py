"""Check: the chosen model meets the test rows, once, and is then fitted to all rows and kept."""

from typing import Any

from stillroom.core.measures import MEASURES
from stillroom.core.runs import Model, Result
from stillroom.core.wording import figure, listed, percent, quoted, unused_name
from stillroom.stages.exploration import effect_in_words
from stillroom.stages.work import Work, first_chart, listing

FEW_TEST_ROWS = 30
FEW_OF_A_CLASS = 5
COLUMNS_WEIGHED = 16
MOST_BAGS = 3


async def check(work: Work) -> None:
    framing = work.run.framing
    measure = MEASURES[work.run.framing.measure]
    # Spare time goes on fitting each learner again with other seeds, as their average is steadier.
    refit = work.facts_of("modelling")["refit_seconds"]
    bags = max(min(int(0.6 * (work.seconds_left - 3) / refit), MOST_BAGS), 1)
    fitted = await work.cell(
        "Fit the choice to the training rows for testing, and to all rows for keeping",
        f"tested, model = fit_side_by_side(search.model(bags={bags}), [train, data])",
        store=("model",),
    )
    cell = await work.cell(
        "Score it on the test rows",
        "evaluation = evaluate(tested, train, test)",
        "display(*evaluation.all_charts())",
        store=("evaluation",),
    )
    work.key_chart = first_chart(cell)
    figures = await work.kernel.value("evaluation.figures")
    used = await work.kernel.value("model.columns(list(data.columns))")
    ranked = [name for name in work.facts_of("exploration")["strength"] if name in used]
    await work.cell(
        "See which columns it relies on",
        f"reliance = importance(tested, test, {listing(ranked[:COLUMNS_WEIGHED])})",
        "ranking_chart(reliance, 'What the model relies on', 'Share of the harm when shuffled')",
        store=("reliance",),
    )
    reliance = {row["column"]: row["share"] for row in await work.records("reliance")}
    leading = [name for name in reliance if reliance[name] >= 0.05][:3]
    directions = await work.cell(
        "See which way they act",
        f"directions = direction_charts(tested, test, {listing(leading)})",
        "display(*directions)",
    )
    traits = work.facts_of("preprocessing")["traits"]
    grouped = dict.fromkeys([*list(reliance)[:8], *(name for name in used if "personal" in traits[name])])
    await work.cell(
        "See where it does worst",
        f"worst = worst_groups(tested, test, {listing(list(grouped))})",
        "worst",
        store=("worst",),
    )

    low, high = figures["interval"]
    learned = measure.beats(low if measure.higher_is_better else high, figures["baseline"])
    work.summary = _headline(work, figures, learned)
    work.find(
        f"{measure.name} ({measure.meaning}) is {measure.shown(figures['score'])} on {figures['rows']:,} test rows, "
        f"with a 95% interval from {measure.shown(low)} to {measure.shown(high)}. "
        f"A naive guess gives {measure.shown(figures['baseline'])}.",
        "good" if learned else "warning",
    )
    if learned and leading:
        among = f" Only the {COLUMNS_WEIGHED} strongest columns were weighed." if len(ranked) > COLUMNS_WEIGHED else ""
        work.find(f"It relies most on {listed(map(quoted, leading))}.{among}")
        for chart in (output.chart for output in directions.outputs if output.chart):
            work.find(effect_in_words(chart))
    shown, how = (figure, "off by") if framing.problem == "regression" else (percent, "wrong in")
    for worst in (await work.records("worst"))[:3] if learned else []:
        work.find(
            f"It does worse where {quoted(worst['column'])} is {worst['group']} ({worst['rows']:,} test rows): "
            f"{how} {shown(worst['error'])}, against {shown(worst['usual error'])} overall."
        )
    if "covered" in figures:
        work.find(f"Its 80% prediction intervals held {percent(figures['covered'])} of the test rows.")
    if figures["threshold"] != 0.5:
        sought = work.facts_of("preprocessing")["classes"][1]
        cut = "which follows from the cost of a miss" if figures["by_cost"] else "a cut chosen on training rows"
        work.find(f"It predicts {quoted(sought)} above a probability of {percent(figures['threshold'])}, {cut}.")

    work.facts |= figures | {"reliance": reliance, "learned": learned}
    work.model = Model(
        run=work.run.id,
        visit=work.visit.id,
        name=unused_name(f"{framing.target} model", (model.name for model in work.project.models.all())),
        result=Result(
            headline=work.summary,
            score=figures["score"],
            interval=(low, high),
            baseline=figures["baseline"],
            test_rows=figures["rows"],
        ),
        columns=used,
        blob=fitted.stored["model"],
        recipe=await work.kernel.value("model.recipe()"),
        libraries=await work.kernel.call("libraries"),
    )


def _headline(work: Work, figures: dict[str, Any], learned: bool) -> str:
    few = figures["rows"] < FEW_TEST_ROWS or (
        work.run.framing.problem == "binary" and figures["smallest_class"] < FEW_OF_A_CLASS
    )
    caution = " The test rows are too few to rely on this." if few else ""
    if not learned:
        return f"Nothing was learned: on the test rows the model is not clearly better than guessing.{caution}"
    if rare := figures.get("rare"):
        return (
            f"Review the top {rare['review']:,} of {figures['rows']:,} rows and find {rare['found']:,} of the "
            f"{rare['cases']:,} cases; a random pick finds "
            f"{rare['cases'] * rare['review'] / figures['rows']:.0f}.{caution}"
        )
    plain, naive = figures["plain"], figures["plain_baseline"]
    if work.run.framing.problem == "regression":
        return f"Off by {figure(plain)} on average; a naive guess is off by {figure(naive)}.{caution}"
    times = f"{plain * 100:.1f}" if 0.99 < plain < 1 else f"{plain * 100:.0f}"
    return f"Right {times} times in 100; guessing gives {naive * 100:.0f}.{caution}"
