"""The language model beside a run."""

import asyncio

import pytest

from driving import until
from helpers import analyse, approve_all, by_skill
from stillroom.chat.turns import nobody_to_ask
from stillroom.core.errors import BadInput
from stillroom.core.runs import Answer


@pytest.fixture
def plots(workspace, write):
    import numpy as np
    import pandas as pd

    a, b, c = np.random.default_rng(0).uniform(1, 9, (3, 400)).round(2)
    frame = pd.DataFrame(
        {"a": a, "b": b, "c": c, "y": (np.sin(3 * a - 2 * b + c) + np.random.default_rng(1).normal(0, 0.5, 400))}
    )
    return workspace.imports.add([write(frame)])[0]


async def test_ideas_are_screened_and_tried_and_survive_into_predict(workspace, plots, write):
    project = workspace.project
    good = 'SIN(3 * "a" - 2 * "b" + "c") + 0 * LN("c")'
    formulas = [good, "y * 2", "a - a", "upper(a)", "sum(a)"]
    pick = lambda request: {  # noqa: E731
        "kind": request.shape["properties"]["kind"]["enum"][0], "flexibility": "low",
        "case": "It is steady. It scores 0.987.",
    }  # fmt: skip
    workspace.chats.use(by_skill(formulas={"formulas": formulas}, kind=pick))

    async def patient(gate):
        await until(lambda: project.runs[1].ideas and (gate.visit == 1 or len(project.runs[1].cases) == 2))
        return Answer(action="approve", go_back=False)

    await analyse(workspace, plots, "y", patient, seconds=8)
    features, modelling = project.standing_visits(1)[2:4]
    assert "proposed 3 formulas, with 1 fit to try" in str(features.findings) and good in features.facts.code
    scores = {row.name: row.score for row in project.experiments.of(modelling.id)}
    winner = "simple" if scores["Simple pick"] > scores["Accurate pick"] else "accurate"
    assert [(c.specialist, c.argument, c.wins) for c in modelling.cases] == [
        (name, "It is steady.", name == winner) for name in ("simple", "accurate")
    ]
    assert project.models.all()[0].result.score > 0.5
    assert (
        await workspace.predictions.score(project.models.all()[0], write("a,b,c\n1,2,0\n2,3,4\n", "new.csv"))
    ).count == 2


async def test_a_model_that_never_replies_holds_up_nothing(workspace, plots):
    never = lambda request: asyncio.Event().wait()  # noqa: E731
    workspace.chats.use(model := by_skill(formulas=never, kind=never, remarks=never))
    assert (await analyse(workspace, plots, "y")).status == "done" and model.requests
    assert {case.specialist for case in workspace.project.standing_visits(1)[3].cases} == {"simple", "accurate"}


async def test_the_reviewer_is_grounded_and_only_the_analyst_sends_the_run_back(workspace, plots):
    project, proposals = workspace.project, []
    workspace.chats.use(by_skill(remarks={"remarks": ["It gets 0.987.", "Look at the pairs."], "go_back": "features"}))

    async def approver(gate):
        if project.visits[gate.visit].stage != "features" or len(proposals) == 2:
            return Answer(action="approve", go_back=False)
        proposals.append(await until(lambda: [r for r in project.visits[gate.visit].remarks if r.by_model]))
        return Answer(action="approve", to=proposals[0][0].back if len(proposals) == 1 else None)

    await analyse(workspace, plots, "y", approver)
    assert [remark.text for remark in proposals[0]] == ["Look at the pairs."]
    assert [visit.stage for visit in project.visits.of(1)][2:] == ["features", "features", "modelling", "evaluation"]


async def test_words_become_typed_changes_even_to_an_earlier_stage(workspace, write, customers):
    project, (dataset,) = workspace.project, workspace.imports.add([write(customers)])
    changes = [
        ("plan", "Leave out"),
        ("tenure", "Leave out"),
        ("Cost of a miss", 7),
        ("Cost of a miss", 5),
        ("Rows to use", "fee > 30"),
    ]
    reply = {"changes": [{"decision": what, "value": value} for what, value in changes], "other": "Something else"}
    workspace.chats.use(by_skill(changes=reply))

    async def approver(gate):
        if gate.visit != 2:
            return await approve_all(gate)
        text = "Leave out plan, use fees over 30, and missing a leaver costs five times more"
        wishes = await workspace.agents.read_wishes(project.visits[2], text)
        assert wishes.shown == ["plan: Leave out", "Cost of a miss: 5 times", 'Rows to use: "fee" > 30']
        assert (wishes.other, project.runs[1].choices) == ("", {})
        return Answer(action="modify", changes=wishes.changes)

    await analyse(workspace, dataset, "left", approver)
    prepared, *_, checked = project.standing_visits(1)
    assert "plan" not in project.models.all()[0].columns and checked.facts.threshold == pytest.approx(1 / 6)
    assert prepared.facts.train_rows + checked.facts.figures.rows == (customers.fee > 30).sum()


async def test_extra_cells_see_a_stage_and_leave_it_as_it_was(workspace, plots):
    async def park(gate):
        return None

    await analyse(workspace, plots, "y", park)
    agents, visit = workspace.agents, workspace.project.visits[1]
    workspace.chats.use(by_skill(code={"code": "len(train)"}))
    cell = await agents.write_cell(visit, "Count the rows", nobody_to_ask)
    assert (cell.author, cell.outputs[0].text.strip()) == ("language model", "320")
    workspace.chats.use(by_skill(code={"code": "pd.DataFrame({'a': [1, 2]})"}))
    with pytest.raises(BadInput, match=r"cannot do this here.*makes up data"):
        await agents.write_cell(visit, "Invent some", nobody_to_ask)

    original = workspace.project.cells.of(1)[0]
    mine = await agents.run_cell(visit, "train = train[:5]\nlen(train) / 0", original)
    assert mine.id != original.id and "ZeroDivisionError" in mine.outputs[0].text
    again = await agents.run_cell(visit, "train.a", mine)
    assert (again.id, again.outputs[0].count) == (mine.id, 5)
    await workspace.analyses.resume(workspace.project.runs[1], approve_all)
    assert workspace.project.standing_visits(1)[3].facts.rows == 320
