"""Explore: what goes with the target, in the training rows."""

from stillroom.core.chart import Chart
from stillroom.core.facts import ExploreFacts, PrepareFacts
from stillroom.core.wording import figure, listed, named, percent, quoted
from stillroom.stages.work import Work, first_chart, listing

TELLING = 0.05
CHARTED = 3
PAIRED = 8


async def explore(work: Work) -> None:
    roles = work.history.facts(PrepareFacts).roles
    target = work.run.framing.target
    texts = [name for name, role in roles.items() if role == "text"]
    cell = await work.cell(
        "Rank the columns by what each tells alone",
        f"strength = column_strength(train, task, columns, texts={listing(texts)})",
        f"ranking_chart(strength, {f'What each column alone tells of {target}'!r}, 'Strength, from 0 to 1')",
        store=("strength",),
    )
    work.key_chart = first_chart(cell)
    strength = {row["column"]: row["strength"] for row in await work.records("strength")}
    telling = [name for name in strength if strength[name] >= TELLING]
    work.summary = strongest_in_words(target, strength)

    if charted := [name for name in telling if name not in texts][:CHARTED]:
        cell = await work.cell(
            "See how the strongest act", *(f"display(effect_chart(train, task, {n!r}))" for n in charted)
        )
        for output in cell.outputs:
            if output.chart:
                work.find(effect_in_words(output.chart))
    for name in set(telling[:CHARTED]) & set(texts):
        work.find(f"The wording of {quoted(name)} is telling: strength {strength[name]:.2f} of 1.")

    pairs = []
    why = "Some columns matter only in combination. The next stage tries a feature for each such pair."
    if work.decide_whether("pairs", "Look for columns that act together", why, True):
        await work.cell(
            "Look for pairs that act together",
            "interactions = find_interactions(train, task, "
            f"{listing([n for n in strength if n not in texts][:PAIRED])})",
            "interactions",
            store=("interactions",),
        )
        pairs = [[row["first"], row["second"]] for row in await work.records("interactions")]
    if pairs:
        work.find(
            "These act together, beyond what each does alone: "
            f"{listed(f'{quoted(a)} with {quoted(b)}' for a, b in pairs)}."
        )

    await work.cell(
        "Look for columns that say the same", "alike = similar_columns(train, task, columns)", "alike", store=("alike",)
    )
    dropped: list[str] = []
    for row in (await work.records("alike"))[:4]:
        stronger, weaker = sorted((row["first"], row["second"]), key=lambda name: -strength[name])
        if not {stronger, weaker} & set(dropped) and not any(d.key.endswith(f"alike:{weaker}") for d in work.decisions):
            why = (
                f"It moves with {quoted(stronger)} (rank correlation {row['correlation']:.2f}). "
                "Keeping both does little harm."
            )
            if work.decide(f"alike:{weaker}", weaker, why, {"keep": "Keep", "out": "Leave out"}, "keep") == "out":
                dropped.append(weaker)
    work.facts = ExploreFacts(strength=strength, pairs=pairs, dropped=dropped)


def strongest_in_words(target: str, strength: dict[str, float]) -> str:
    if telling := [name for name in strength if strength[name] >= TELLING]:
        return f"{quoted(target)} goes most with {named(telling[:3])}."
    return f"No column alone tells much of {quoted(target)}."


def effect_in_words(chart: Chart) -> str:
    shown = percent if chart.percent else figure
    bars = sorted((float(value), band) for band, value in chart.rows)
    (low, low_band), (high, high_band) = bars[0], bars[-1]
    return (
        f"{chart.y} is {shown(high)} where {quoted(chart.x)} is {high_band}, and {shown(low)} where it is {low_band}."
    )
