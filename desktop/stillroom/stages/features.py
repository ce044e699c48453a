"""Features: how each column reaches the model, and which new ones earn a place."""

import math
from contextlib import suppress
from itertools import combinations
from typing import Any

from stillroom.core.chart import Chart
from stillroom.core.errors import BadInput
from stillroom.core.facts import ExploreFacts, FeatureFacts, IdeaResult, PrepareFacts
from stillroom.core.wording import counted, named, percent, words_of
from stillroom.inference.catalogue import best_installed
from stillroom.stages.work import Work, listing
from stillroom.tables.expressions import check_expression
from stillroom.tables.sql import name_sql

Idea = dict[str, list[str]]
LISTS = {"number": "numbers", "category": "categories", "date": "dates", "text": "texts"}
TIME_SHARE = 0.08
TEXTS_A_SECOND = 250


async def build_features(work: Work) -> None:
    prepared = work.history.facts(PrepareFacts)
    explored = work.history.facts(ExploreFacts)
    roles = {name: role for name, role in prepared.roles.items() if name not in explored.dropped}
    lists = _standard_lists(work, roles, prepared.traits)
    earlier = work.history.to_build_on("features")
    results = earlier.facts_as(FeatureFacts).results if earlier else {}
    ideas = _ideas(roles, prepared.traits, explored, wide=work.visit.move.focus == "widen" or bool(earlier))
    # Every row has to be embedded, so on a small budget the words alone are read.
    if best_installed("embedding") and prepared.train_rows < TEXTS_A_SECOND * work.seconds_left * TIME_SHARE:
        ideas |= {f"The meaning of {name}": ({"meanings": [name]}, [name]) for name in lists["texts"][:1]}
    ideas = await _proposed(work, list(roles)) | ideas
    results = {name: result for name, result in results.items() if name in ideas}

    def code(chosen: list[str]) -> str:
        merged = {name: list(values) for name, values in lists.items()}
        for idea in chosen:
            for name, values in ideas[idea][0].items():
                merged.setdefault(name, []).extend(values)
        lines = [f"    {name}={listing(values, 4)}," for name, values in merged.items() if values]
        return "\n".join(
            ["features = Features(", "    task,", *lines, *(["    clip=True,"] if prepared.clip else []), ")"]
        )

    kept_before = [name for name in results if results[name].kept]
    await work.cell("Say how each column is used", code(kept_before))
    if new := [name for name in ideas if name not in results]:
        seconds = max(work.seconds_left * TIME_SHARE * (3 if earlier else 1), 0.5)
        await work.cell(
            "Try ideas for new features, by cross-validation",
            "ideas = {\n" + "".join(f"    {name!r}:\n        {ideas[name][0]!r},\n" for name in new) + "}",
            f"tried = try_features(train, features, ideas, seconds={seconds:.1f})",
            "tried",
            store=("tried",),
            timed=True,
        )
        for row in await work.records("tried"):
            if not math.isnan(row["gain"]):
                results[row["idea"]] = IdeaResult(gain=row["gain"], kept=row["kept"])

    chosen = []
    for name in ideas:
        result = results.get(name)
        why = _verdict(result) if result else "There was no time to try it."
        helps = bool(result and result.kept)
        if work.decide_whether(f"idea:{name}", name, why, helps, routine=not helps):
            chosen.append(name)
    if chosen != kept_before:
        await work.cell("Keep the ideas that help", code(chosen))

    if results:
        best = sorted(results, key=lambda name: -results[name].gain)[:8]
        rows: list[list[Any]] = [[name, results[name].gain] for name in best]
        work.key_chart = Chart(
            mark="bar", title="What each idea does to the error", x="Idea", y="Error removed", rows=rows, percent=True
        )
    if chosen:
        work.find(f"New features: {named(chosen)}.", "good")
    elif results:
        work.find("No new feature helped, so the columns go in as they are.")
    tried = f"Of {counted(len(results), 'idea')} tried, {len(chosen)} kept." if results else "No new feature was tried."
    work.summary = f"{counted(len(roles), 'column')} in use. {tried}"
    work.facts = FeatureFacts(
        code=code(chosen),
        results=results,
        proposed=work.run.ideas,
        pairs_offered=[pair for _, pair in ideas.values()],
        pairs_tried=[ideas[name][1] for name in results],
        pairs_used=[ideas[name][1] for name in chosen],
    )


async def _proposed(work: Work, columns: list[str]) -> dict[str, tuple[Idea, list[str]]]:
    """The language model's formulas that have arrived, and that use only columns which are still in use."""
    formulas = []
    for formula in work.run.ideas:
        with suppress(BadInput):
            check_expression(formula, columns)
            formulas.append(formula)
    if not formulas:
        return {}
    await work.cell(
        "Check the formulas that the language model proposed",
        f"screened = screen_formulas(train, task, {listing(formulas)})",
        "screened",
        store=("screened",),
    )
    sound = [row["formula"] for row in await work.records("screened") if not row["fault"]]
    work.find(f"The language model proposed {counted(len(formulas), 'formula')}, with {len(sound)} fit to try.")
    return {formula: ({"formulas": [formula]}, []) for formula in sound}


def _verdict(result: IdeaResult) -> str:
    if result.kept:
        return f"It removes {percent(result.gain)} of the error in cross-validation."
    return "It made no clear difference in cross-validation."


def _standard_lists(work: Work, roles: dict[str, str], traits: dict[str, list[str]]) -> dict[str, list[str]]:
    lists = {key: [name for name in roles if roles[name] == role] for role, key in LISTS.items()}
    if lists["dates"]:
        work.find(f"{named(lists['dates'])}: used as time, month, weekday and hour, with the gaps between dates.")
    if lists["texts"]:
        work.find(f"{named(lists['texts'])}: read by words and parts of words, with length, digits and capitals.")
    if lists["categories"]:
        work.find(
            f"{counted(len(lists['categories']), 'category column')}: a value never seen before counts as a rare one."
        )
    why = "Values such as “74 bhp” hold an amount, which says more as a number."
    with_numbers = [name for name in roles if "has numbers" in traits[name]]
    lists["numbers_in_text"] = [
        n for n in with_numbers if work.decide_whether(f"amount:{n}", f"Take the numbers in {n}", why, True)
    ]
    why = "Values made of parts, such as a make and a model, are often alike when they start alike."
    lists["codes"] = [
        name
        for name in roles
        if roles[name] == "category"
        and "wordy" in traits[name]
        and work.decide_whether(f"code:{name}", f"Group {name} by how it starts", why, True)
    ]
    return lists


def _ideas(
    roles: dict[str, str], traits: dict[str, list[str]], explored: ExploreFacts, wide: bool
) -> dict[str, tuple[Idea, list[str]]]:
    """Each idea by name, likeliest first, with the columns that it combines."""
    ideas: dict[str, tuple[Idea, list[str]]] = {}
    ranked = [name for name in explored.strength if name in roles]
    numbers = [name for name in ranked if roles[name] == "number"]
    place = [
        next((n for n in numbers if set(words_of(n)) & words), "")
        for words in ({"lat", "latitude"}, {"lon", "lng", "longitude"})
    ]
    if all(place):
        ideas["What nearby places are like"] = {"coordinates": place}, place

    def combine(a: str, b: str) -> None:
        x, y = name_sql(a), name_sql(b)
        if a in numbers and b in numbers:
            ideas[f"{a} times and over {b}"] = (
                {"formulas": [f"CAST({x} AS DOUBLE) * {y}", f"{x} / nullif({y}, 0)"]},
                [a, b],
            )
        elif {roles.get(a), roles.get(b)} == {"category"}:
            ideas[f"{a} together with {b}"] = {"formulas": [f"concat({x}, ' / ', {y})"]}, [a, b]

    for pair in explored.pairs:
        combine(*pair)
    for name in ranked:
        if roles[name] == "category" and "wordy" in traits[name]:
            ideas[f"The wording of {name}"] = {"texts": [name]}, [name]
    if wide:
        for a, b in (
            *combinations(numbers[:5], 2),
            *combinations([n for n in ranked if roles[n] == "category"][:3], 2),
        ):
            if not any({a, b} == set(columns) for _, columns in ideas.values()):
                combine(a, b)
    return ideas
