"""The habits of a small model, and what keeps them from spoiling a turn."""

import asyncio
import json
from pathlib import Path

import pytest

from driving import until
from helpers import analyse, by_skill, call, script, steps_of
from stillroom.agent.changes import read_wishes
from stillroom.agent.grounding import Evidence
from stillroom.agent.prompts import worked_examples
from stillroom.agent.quoting import with_names_quoted
from stillroom.chat.turns import Turn
from stillroom.core.chats import Outcome, TracedStep
from stillroom.core.runs import Answer, Decision
from stillroom.inference.local import LocalModel

NAMES = ["Net Sales", "Net Sales (GBP)", "Disc %", "Shop", "Order By", "a - b", "Shop Desc"]


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("SUM(net sales), t.Net Sales (GBP), Disc %", 'SUM("Net Sales"), t."Net Sales (GBP)", "Disc %"'),
        ("sum(`Net Sales`)", 'sum("Net Sales")'),
        ("SELECT 'Shop', sum('Net Sales') GROUP BY 'Shop'", 'SELECT "Shop", sum("Net Sales") GROUP BY "Shop"'),
        ("""SELECT 'Shop' AS kind, "Net Sales" WHERE x = 'Net Sales' OR y = 'it''s Net Sales'""", None),
        ("SELECT a - b ORDER BY Shop DESC", None),
    ],
)
def test_names_are_quoted_and_text_is_left(written, mended):
    assert with_names_quoted(written, NAMES) == (mended or written)


@pytest.fixture
def ask(workspace, write):
    workspace.imports.add([write("Shop,Net Sales\nLeeds,100\nLeeds,250\nYork,40\n", "sales.csv")])
    return lambda text: workspace.chats.send(workspace.chats.open().id, text, Turn(agent=True))


def tools_in(request):
    return [each["properties"]["tool"]["const"] for each in request.shape["anyOf"] if "tool" in each["properties"]]


@pytest.mark.parametrize(
    ("text", "more"), [("Compare the shops", []), ("Add a tax", ["add_column"]), ("Use pandas", ["run_python"])]
)
async def test_python_and_changes_need_a_cue(workspace, ask, text, more):
    model = script(workspace, "Fine.")
    await ask(text)
    assert tools_in(model.requests[0]) == ["query", "draw_chart", *more]


async def test_a_failed_call_is_not_shown_again_and_python_follows_two(workspace, ask):
    ungrouped = call("query", sql="SELECT Shop, Net Sales FROM sales GROUP BY Shop")
    model = script(workspace, ungrouped, ungrouped, call("run_python", code="tables = pd.read_csv('s.csv')"))
    reply = await ask("Compare the shops")
    told = str(model.requests[2].messages[1:])
    assert told.count("must appear in the GROUP BY") == 2 and "ANY_VALUE" not in told and "FROM sales" not in told
    assert ["run_python" in tools_in(request) for request in model.requests] == [False, False, True]
    assert "no files to read" in reply.text


@pytest.mark.parametrize(("summary", "lessons"), [("sum", 1), ("max", 0)])
async def test_a_fix_is_learned_only_from_an_answer(workspace, ask, summary, lessons):
    queries = [call("query", sql=f"SELECT sum({name}) FROM sales") for name in ("Takings", "Net Sales")]
    script(workspace, *queries, "It is 390.", call("run_python", code=f"n = tables['sales']['Net Sales'].{summary}()"))
    await ask("Total takings")
    assert len(workspace.project.lessons.all()) == lessons


async def test_a_model_that_repeats_a_call_which_worked_has_to_answer(workspace, ask):
    total = call("query", sql="SELECT sum(Net Sales) FROM sales")
    model = script(workspace, total, total, "It is 390.")
    assert (await ask("Total sales")).text == "It is 390." and tools_in(model.requests[2]) == []


async def test_the_examples_run_on_the_table_and_back_no_number(workspace, write):
    rows = "".join(f"2024-01-{n % 28 + 1:02},{['Leeds', 'York'][n % 2]},{n},{n * 1.5}\n" for n in range(40))
    (dataset,) = workspace.imports.add([write(f"Day,Shop,Units,Net Sales\n{rows}", "sales.csv")])
    _, *examples = worked_examples("sales", workspace.project.current(dataset))
    calls = [call("query", sql=example.partition(": ")[2]) for example in examples]
    assert [status for status, _ in await steps_of(workspace, *calls)] == ["done"] * 4
    model = script(workspace, "Net Sales changed in 2020.")
    reply = await workspace.chats.send(workspace.chats.open().id, "When?", Turn(agent=True))
    assert examples[-1] in model.requests[0].messages[0]["content"] and "2020" not in reply.text


def test_the_highest_is_judged_by_the_column_that_is_quoted():
    outcome = Outcome(columns=["shop", "mean", "rows"], rows=[["Leeds", 28.5, 90], ["York", 29.5, 70]], count=2)
    evidence = Evidence([TracedStep(tool="query", outcome=outcome)], [])
    assert evidence.ground("Leeds has the highest mean, 28.5, over 90 rows.").left_out == 1
    assert evidence.ground("Leeds has the most rows, 90, at 28.5 each.").left_out == 0


def test_a_conclusion_goes_with_the_sentence_that_it_leans_on():
    grounded = Evidence([], []).ground("This is all. Sales fell by 12. This suggests trouble. Ask again.")
    assert (grounded.text, grounded.left_out) == ("This is all. Ask again.", 2)


def decision(what, value, *options, **fields):
    return Decision(key=what, what=what, why="", options={each: each for each in options}, value=value, **fields)


DECISIONS = [
    decision("Beds", "Use as a number", "Use as a number", "Use as a category", "Leave out"),
    decision("Beds times and over Price", "No", "Yes", "No"),
    decision("Time to search", "As the budget allows", "As the budget allows", "Ten times as long"),
    decision("Blend the best", "Yes", "Yes", "No"),
    decision("Rows to use", "", "", accepts="condition"),
    decision("Cost of a miss", "", "", accepts="number"),
]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Drop beds, and a miss is five times as bad", ["Beds: Leave out", "Cost of a miss: 5"]),
        ("Only use houses with at least 3 beds", ['Rows to use: "Beds" >= 3']),
        ("Search for longer, with no ensemble", ["Time to search: Ten times as long", "Blend the best: No"]),
        ("Show the average price", []),
    ],
)
async def test_a_model_that_makes_every_change_makes_only_those_that_were_asked_for(workspace, text, shown):
    every = [(each.what, option) for each in DECISIONS for option in each.options]
    every += [("Rows to use", "SELECT * FROM houses WHERE Beds >= 3"), ("Cost of a miss", 5)]
    changes = [{"decision": what, "value": value} for what, value in every]
    workspace.chats.use(model := by_skill(changes={"changes": changes, "other": "a miss is"}))
    wishes = await read_wishes(workspace.agents.consultant, text, DECISIONS, ["Beds", "Price"])
    assert (wishes.shown, wishes.other, len(model.requests)) == (shown, "" if shown else text, bool(shown))


@pytest.mark.parametrize(
    ("text", "shown", "changes"),
    [
        ("remove beds and the list price column, they come later", ["Beds: Leave out", "List_Price: Leave out"], 2),
        ("don't use Beds", ["Beds: Leave out"], 1),
        ("drop the Agent column", ["Agent: Leave out (it is so already)"], 0),
        ("split the test rows at random", ["Which fifth to test on: Rows at random (it is so already)"], 0),
        ("don't drop Beds", [], 0),
        ("remove Beds over 5", [], 0),
    ],
)
async def test_plain_requests_are_read_though_the_model_makes_no_change(workspace, text, shown, changes):
    def deciding(what, value, **options):
        return Decision(key=what, what=what, why="", value=value, options=options)

    uses = {"number": "Use as a number", "out": "Leave out"}
    decisions = [
        deciding(name, use, **uses) for name, use in {"Beds": "number", "List_Price": "number", "Agent": "out"}.items()
    ]
    decisions.append(deciding("Which fifth to test on", "random", random="Rows at random", time="The latest by Day"))
    workspace.chats.use(by_skill(changes={"changes": [], "other": ""}))
    wishes = await read_wishes(workspace.agents.consultant, text, decisions, ["Beds", "List_Price", "Agent"])
    assert (wishes.shown, list(wishes.changes.values()), wishes.other) == (
        shown,
        ["out"] * changes,
        "" if shown else text,
    )


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("Leave out Beds and count the rows", "count the rows"),
        ("Summarise the prices, then drop Beds", "Summarise the prices"),
        ("drop Beds because it is late and noisy, and show the gaps", "show the gaps"),
        ("Please drop Beds from the model. It comes later.", ""),
    ],
)
async def test_what_is_asked_besides_leaving_a_column_out_is_kept(workspace, text, other):
    beds = Decision(key="k", what="Beds", why="", value="number", options={"number": "Use", "out": "Leave out"})
    workspace.chats.use(by_skill(changes={"changes": [], "other": ""}))
    wishes = await read_wishes(workspace.agents.consultant, text, [beds], ["Beds"])
    assert (wishes.changes, wishes.other) == ({"k": "out"}, other)


async def test_a_local_model_proposes_formulas_but_neither_debates_nor_reviews(workspace, write, customers):
    asked = []

    class Local(LocalModel):
        async def count_tokens(self, text):
            return 0

        async def stream(self, request):
            asked.extend(request.shape["properties"])
            pairs = [{"left": "fee", "sign": "/", "right": right} for right in ("fee", "tenure")]
            yield json.dumps({"formulas": pairs})

    async def after_a_turn_of_the_model(gate):
        await until(lambda: asked)
        await asyncio.sleep(0)
        return None if workspace.project.visits[gate.visit].stage == "features" else Answer(action="approve")

    workspace.chats.use(Local(Path("local.gguf"), workspace.settings))
    await analyse(workspace, workspace.imports.add([write(customers)])[0], "left", after_a_turn_of_the_model)
    assert asked == ["formulas"] and workspace.project.runs[1].ideas == ['"fee" / NULLIF("tenure", 0)']
