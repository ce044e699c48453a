"""The habits of a small model, and what keeps them from spoiling a turn."""

import pytest

from helpers import call, script
from stillroom.agent.quoting import with_names_quoted
from stillroom.chat.turns import Turn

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
