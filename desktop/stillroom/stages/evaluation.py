"""Check: the chosen model meets the test rows, once, and is then fitted to all rows and kept."""

from stillroom.core.facts import CheckFacts, ExploreFacts, Figures, ModelFacts, PrepareFacts
from stillroom.core.runs import Model, leading_columns
from stillroom.core.wording import figure, listed, percent, quoted, unused_name
from stillroom.stages.exploration import effect_in_words
from stillroom.stages.replay import CHOSEN
from stillroom.stages.shareable import provenance_of, with_shareable
from stillroom.stages.verdict import has_learned, result_of, score_finding
from stillroom.stages.work import Work, first_chart, listing

COLUMNS_WEIGHED = 16
MOST_BAGS = 3


async def check(work: Work) -> None:
    framing = work.run.framing
    # Spare time goes on fitting each learner again with other seeds, as their average is steadier.
    refit = work.history.facts(ModelFacts).refit_seconds
    bags = max(min(int(0.6 * (work.seconds_left - 3) / refit), MOST_BAGS), 1)
    fitted = await work.cell(
        "Fit the choice to the training rows for testing, and to all rows for keeping",
        f"tested, model = fit_side_by_side(search.model(bags={bags}), [train, data])",
        store=("model",),
        replay_code=f"tested, model = fit_side_by_side({CHOSEN}, [train, data])",
    )
    cell = await work.cell(
        "Score it on the test rows",
        "evaluation = evaluate(tested, train, test)",
        "display(*evaluation.all_charts())",
        store=("evaluation",),
    )
    work.key_chart = first_chart(cell)
    figures = Figures.model_validate(await work.kernel.value("evaluation.figures"))
    used = await work.kernel.value("model.columns(list(data.columns))")
    ranked = [name for name in work.history.facts(ExploreFacts).strength if name in used]
    await work.cell(
        "See which columns it relies on",
        f"reliance = importance(tested, test, {listing(ranked[:COLUMNS_WEIGHED])})",
        "ranking_chart(reliance, 'What the model relies on', 'Share of the harm when shuffled')",
        store=("reliance",),
    )
    reliance = {row["column"]: row["share"] for row in await work.records("reliance")}
    leading = leading_columns(reliance)
    directions = await work.cell(
        "See which way they act",
        f"directions = direction_charts(tested, test, {listing(leading)})",
        "display(*directions)",
    )
    traits = work.history.facts(PrepareFacts).traits
    grouped = dict.fromkeys([*list(reliance)[:8], *(name for name in used if "personal" in traits[name])])
    await work.cell(
        "See where it does worst",
        f"worst = worst_groups(tested, test, {listing(list(grouped))})",
        "worst",
        store=("worst",),
    )

    learned = has_learned(framing, figures)
    result = result_of(framing, figures)
    work.summary = result.headline
    work.findings.append(score_finding(framing, figures))
    if learned and leading:
        among = f" Only the {COLUMNS_WEIGHED} strongest columns were weighed." if len(ranked) > COLUMNS_WEIGHED else ""
        work.find(f"It relies most on {listed(map(quoted, leading))}.{among}")
        for chart in (output.chart for output in directions.outputs if output.chart):
            work.find(effect_in_words(chart))
    if learned:
        await _find_worst_groups(work)
    if figures.covered is not None:
        work.find(f"Its 80% prediction intervals held {percent(figures.covered)} of the test rows.")
    if figures.threshold != 0.5:
        sought = work.history.facts(PrepareFacts).classes[1]
        cut = "which follows from the cost of a miss" if figures.by_cost else "a cut chosen on training rows"
        work.find(f"It predicts {quoted(sought)} above a probability of {percent(figures.threshold)}, {cut}.")

    work.facts = CheckFacts(reliance=reliance, threshold=figures.threshold, figures=figures)
    model = Model(
        run=work.run.id,
        visit=work.visit.id,
        name=unused_name(f"{framing.target} model", (model.name for model in work.project.models.all())),
        result=result,
        columns=used,
        blob=fitted.stored["model"],
        recipe=await work.kernel.value("model.recipe()"),
        libraries=await work.kernel.call("libraries"),
        read=provenance_of(work, used),
    )
    work.model = await with_shareable(work, model, reliance, learned)


async def _find_worst_groups(work: Work) -> None:
    for worst in (await work.records("worst"))[:3]:
        if work.run.framing.problem == "regression":
            errors = f"off by {figure(worst['error'])}, against {figure(worst['usual error'])} overall"
        else:
            errors = f"wrong in {percent(worst['error'])}, against {percent(worst['usual error'])} overall"
        where = f"{quoted(worst['column'])} is {worst['group']} ({worst['rows']:,} test rows)"
        work.find(f"It does worse where {where}: {errors}.")
