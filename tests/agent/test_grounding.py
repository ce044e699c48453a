import pytest

from stillroom.agent.checks import check_python, check_select
from stillroom.agent.grounding import Evidence
from stillroom.agent.memory import latest, remembered, size_of
from stillroom.core.chats import Outcome, TracedStep
from stillroom.core.errors import BadInput

SALES = Outcome(
    columns=["region", "total", "growth"],
    rows=[["North", 1234567.8, 0.265], ["South", 1234.56, -0.031], ["Far East", 70, 0.5]],
    count=3,
    conditions="WHERE year = 2021",
)


@pytest.mark.parametrize(
    ("sentence", "holds"),
    [
        ("South sold about 1,235.", True),
        ("South sold about 1,200.", True),
        ("South sold about 1,000.", False),
        ("North sold $1.2 million, up 27%.", True),
        ("North sold 1.3M.", False),
        ("South fell by 3.1 percent in 2021.", True),
        ("North changed by -26.5%.", False),
        ("North grew by 27.", False),
        ("North sold 1,235.", False),
        ("Far East sold seventy, of three regions.", True),
        ("Far East sold seventy-one.", False),
        ("It was a million in Far East.", False),
        ("In 2022 it was 70.", False),
        ("North is the highest.", True),
        ("South sold the most.", False),
        ("2. Then look at Q4.", True),
        ("The model is right 81 times in 100.", True),
        ("There are 81 shops.", False),
    ],
)
def test_a_sentence_stands_only_if_the_results_back_it(sentence, holds):
    evidence = Evidence([TracedStep(tool="query", outcome=SALES)], ["Right 81 times in 100."])
    assert evidence.ground(sentence).text == sentence * holds


def test_each_number_links_to_its_row_or_line():
    evidence = Evidence(
        [TracedStep(tool="x", status="failed"), TracedStep(tool="query", outcome=SALES)], ["AUC is 0.91."]
    )
    found = evidence.ground("It is 99. South has 1,235. The AUC is 0.9.")
    assert [(found.text[k.start : k.end], k.step, k.row, k.line) for k in found.links] == [
        ("1,235", 1, 1, ""),
        ("0.9", None, None, "AUC is 0.91."),
    ]


def test_python_cannot_launder_a_number_by_printing_it():
    outcome = Outcome(language="python", code="print(len(train), 71.35)", text="240 71.35")
    assert (
        Evidence([TracedStep(tool="x", outcome=outcome)], []).ground("It has 240. It is 71.35.").text == "It has 240."
    )


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1; SELECT 2",
        "DELETE FROM sales",
        "COPY sales TO 'x.csv'",
        "SELECT * FROM read_csv('x.csv')",
        "SELECT * FROM 'x.csv'",
        "SELECT * FROM other.sales",
        "SELECT 71.35 AS share FROM sales",
        "SELECT 'about 71%' FROM sales",
        "WITH sales AS (SELECT 1 AS a) SELECT * FROM sales",
        "SELECT * FROM sales, (VALUES (5)) v",
        "SELECT random() * a FROM sales",
        "SELECT FROM WHERE (",
    ],
)
def test_only_one_select_over_the_projects_tables_passes(sql):
    with pytest.raises(BadInput):
        check_select(sql, ["sales"])


def test_a_sound_select_passes_with_its_tables_and_conditions():
    sql = "WITH big AS (SELECT * FROM Sales WHERE a > 30) SELECT 100.0 * count(*) / sum(1) FROM big LIMIT 5; -- done"
    select = check_select(sql, ["sales", "other"])
    assert (select.tables, "30" in select.conditions, "done" in select.sql) == (["sales"], True, False)


@pytest.mark.parametrize(
    ("code", "passes"),
    [
        ("tables['t'].fee.mean()", True),
        ("pd.DataFrame({'mean': [train.fee.mean(), 2]})", True),
        ("train.sample(5, random_state=1).fee.map({'a': 1})", True),
        ("df = pd.DataFrame({'fee': [10, 20]}); df.mean() + len(train)", False),
        ("data = {'fee': [10, 20]}\ntrain = pd.DataFrame(data)\ntrain", False),
        ("train['x'] = np.random.normal(size=9)", False),
        ("from sklearn.datasets import load_iris; load_iris(); train", False),
        ("print(42)", False),
        ("train.(", False),
    ],
)
def test_python_that_makes_up_data_is_refused(code, passes):
    if passes:
        assert check_python(code, {"tables", "train"}) is None
    else:
        with pytest.raises(BadInput):
            check_python(code, {"tables", "train"})


def test_a_long_chat_keeps_its_opening_a_summary_and_the_recent_turns():
    turns = [(f"question {n} " + "q" * 60, f"answer {n} " + "a" * 200) for n in range(500)]
    messages = remembered(turns, 1600, str)
    text = str(messages)
    assert size_of(messages) <= 1600 and [m["role"] for m in messages] == ["user", "assistant"] * (len(messages) // 2)
    assert "question 0 " in messages[0]["content"] and "answer 499" in messages[-1]["content"]
    assert "→ answer 49" in text and "question 250" not in text
    starts = {str(remembered(turns[:count], 1600, str)[:4]) for count in range(100, 116)}
    assert len(starts) <= 5


def test_a_call_is_never_parted_from_its_result():
    exchanges = [[{"content": f"call {n}"}, {"content": f"result {n}" + "x" * 100}] for n in range(9)]
    for room in range(0, 900, 37):
        kept = [message["content"].split()[0] for message in latest(exchanges, room)]
        assert kept and kept == ["call", "result"] * (len(kept) // 2)
