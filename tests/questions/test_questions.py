"""That the trained network reads plain questions, and that their answers are right."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as models
from scipy import stats

from helpers import call, script
from stillroom.questions.periods import periods_in


@pytest.fixture
def sales():
    random, rows = np.random.default_rng(1), 400
    frame = pd.DataFrame(
        {
            "order date": pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(0, 712, rows), "D"),
            "region": random.choice(["North", "South", "East", "West"], rows),
            "channel": random.choice(["Online", "Shop"], rows),
            "unit price": random.uniform(5, 90, rows).round(2),
            "quantity": random.integers(1, 9, rows),
            "weight": pd.Series(random.normal(20, 4, rows).round(1)).mask(random.random(rows) < 0.1),
        }
    )
    return frame.assign(profit=(frame["unit price"] * 0.3 + random.normal(0, 4, rows)).round(2))


@pytest.fixture
def ask(workspace, write, sales):
    workspace.imports.add([write(sales, "orders.csv")])
    chat = workspace.chats.open().id
    return lambda text: workspace.chats.send(chat, text)


def figures(workspace, method, *columns, group=None):
    names = ", ".join(f'"{name}"' for name in columns)
    line = f"test {method.replace('-', '_')}: list {names}" + (f" by {group}" if group else "")
    outcome = workspace.questions.run(line).outcome
    return pd.DataFrame(outcome.rows, columns=outcome.columns)


QUESTIONS = {
    "How many orders are there in the North region?": lambda f: (f.region == "North").sum(),
    "What is the average profit of orders with a quantity above 4?": lambda f: f.profit[f.quantity > 4].mean(),
    "What was the total profit in March 2022?": lambda f: f.profit[
        f["order date"].dt.strftime("%Y%m") == "202203"
    ].sum(),
    "Which region has the highest total profit?": lambda f: f.groupby("region").profit.sum().idxmax(),
    "What percentage of orders are Online?": lambda f: (f.channel == "Online").mean(),
    "Are there any orders with a unit price over 100?": lambda f: False,
    "How many different regions are there?": lambda f: 4,
}


async def test_plain_questions_are_answered_with_no_language_model(workspace, ask, sales):
    for question, expected in QUESTIONS.items():
        reply = await workspace.chats.send(workspace.chats.open().id, question)
        assert (question, reply.status) == (question, "answered")
        assert reply.outcome.rows[0][0] == pytest.approx(expected(sales)), question


async def test_follow_ups_edit_the_last_plan_and_gaps_are_counted(workspace, ask, sales):
    reply = await ask("What is the average weight?")
    assert f"Left out: {sales.weight.isna().sum()} orders" in reply.reading
    await ask("by region")
    reply, later = await ask("only 2023"), sales[sales["order date"].dt.year == 2023]
    assert dict(reply.outcome.rows) == pytest.approx(later.groupby("region").weight.mean().to_dict())
    assert "order date is in 2023" in reply.reading and "may be incomplete" in reply.reading
    assert (reply.outcome.chart.mark, (await ask("as a line")).outcome.chart.mark) == ("bar", "line")
    behind = workspace.questions.behind(reply.outcome, ["East", 0])
    assert behind.count == (later.region == "East").sum()


@pytest.mark.parametrize(
    "question",
    [
        "How many orders were delivered by bicycle?",
        "What is the average salary?",
        "Which region has the worst average weight?",
        "What is the total profit of damaged orders?",
    ],
)
async def test_what_the_plan_cannot_account_for_is_not_answered(ask, question):
    assert (await ask(question)).status != "answered"


async def test_a_measure_that_the_columns_suggest_is_used(ask, sales):
    revenue = sales["unit price"] * sales.quantity
    assert (await ask("What is the total revenue?")).outcome.rows == [[pytest.approx(revenue.sum())]]
    assert (await ask("What is the average revenue?")).outcome.rows == [[pytest.approx(revenue.mean())]]


async def test_a_taught_ratio_is_total_over_total(ask, sales):
    assert (await ask("yield is profit over quantity")).status == "answered"
    ratio = sales.profit.sum() / sales.quantity.sum()
    for question in ("What is the yield?", "What is the average yield?"):
        assert (await ask(question)).outcome.rows == [[pytest.approx(ratio)]]


async def test_every_suggestion_works(workspace, ask):
    options = workspace.questions.suggestions("orders")
    assert [(await workspace.chats.choose(1, option)).outcome.chart.mark for option in options] == [
        "bar",
        "line",
        "bar",
    ]


async def test_the_agents_answer_counts_only_if_it_passes_the_checks(workspace, ask):
    model = script(workspace, call("query", sql="SELECT count(*) AS n FROM orders"), "There are 400.")
    reply = await ask("Explain how many North orders were delivered by bicycle.")
    assert ['"answer"' in json.dumps(request.shape) for request in model.requests[:2]] == [False, True]
    assert (reply.status, reply.outcome.rows) == ("unsure", [[400]])


@pytest.mark.parametrize(
    ("text", "first_month", "first", "until"),
    [
        ("last quarter", 1, "2025-10-01", "2026-01-01"),
        ("last quarter", 2, "2025-11-01", "2026-02-01"),
        ("this year", 4, "2025-04-01", "2026-04-01"),
        ("Q1 2024", 7, "2023-07-01", "2023-10-01"),
        ("the last 2 months", 1, "2025-12-01", "2026-02-01"),
    ],
)
def test_periods_follow_the_fiscal_year(text, first_month, first, until):
    ((_, _, period),) = periods_in(text, date(2026, 2, 10), first_month)
    assert (str(period.first), str(period.until)) == (first, until)


def test_statistics_agree_with_scipy_and_statsmodels(workspace, ask, sales):
    price, profit = sales["unit price"], sales.profit
    channels, regions = ([part for _, part in profit.groupby(sales[key])] for key in ("channel", "region"))
    expected = [
        (("correlation", "unit price", "profit"), None, stats.pearsonr(price, profit)),
        (("spearman", "unit price", "profit"), None, stats.spearmanr(price, profit)),
        (("normality", "weight"), None, stats.shapiro(sales.weight.dropna())),
        (("compare", "profit"), "channel", stats.ttest_ind(*channels, equal_var=False)),
        (("ranks", "profit"), "channel", stats.mannwhitneyu(*channels)),
        (("anova", "profit"), "region", stats.f_oneway(*regions)),
        (("ranks", "profit"), "region", stats.kruskal(*regions)),
        (("chi-square", "region", "channel"), None, stats.chi2_contingency(pd.crosstab(sales.region, sales.channel))),
    ]
    for arguments, group, theirs in expected:
        ours = figures(workspace, *arguments, group=group).iloc[0]
        assert ours["p"] == pytest.approx(theirs.pvalue, rel=1e-9, abs=0), arguments
    ours = figures(workspace, "correlation", "unit price", "profit").iloc[0]
    assert (ours["Lower"], ours["Upper"]) == pytest.approx(stats.pearsonr(price, profit).confidence_interval())
    ours, theirs = (
        figures(workspace, "regression", "weight", group="profit"),
        models.ols("profit ~ weight", sales).fit(),
    )
    assert ours.Coefficient.tolist() == pytest.approx([*theirs.params, theirs.rsquared])
    assert figures(workspace, "z-scores", "weight").Outliers[0] == (abs(stats.zscore(sales.weight.dropna())) > 3).sum()


async def test_charts(workspace, ask):
    for text, mark, columns in [
        ("Scatter plot of profit against unit price colored by region", "point", {"profit", "unit price", "region"}),
        ("Histogram of weight", "histogram", {"weight"}),
        ("Box plot of profit by channel", "box", {"profit", "channel"}),
        ("Heat map of average profit by region and channel", "heatmap", {"profit", "region", "channel"}),
        ("Total profit over time", "line", {"profit", "order date"}),
    ]:
        chart = (await workspace.chats.send(workspace.chats.open().id, text)).outcome.chart
        assert (chart.mark, set(chart.sources.values()) - {None}) == (mark, columns)


async def test_the_oldest_by_date_and_a_choice_between_columns(workspace, write):
    songs = pd.DataFrame(
        {"title": [f"Song {n}" for n in range(40)], "rating": range(40), "genre": ["folk", "pop"] * 20}
    )
    workspace.add([write(songs.assign(released=pd.date_range("2001-01-01", periods=40, freq="90D")), "songs.csv")])

    async def first_reading(question):
        reply = await workspace.chats.send(workspace.chats.open().id, question)
        return reply.outcome.line if reply.outcome else reply.options[0].line

    for word, end in (("oldest", "bottom"), ("newest", "top")):
        assert f"{end} 1 by released" in await first_reading(f"What is the title of the {word} song?")
    assert " or " in await first_reading("Find the songs that are either rated above 30 or folk")
    assert " and " in await first_reading("Find the songs with a rating of 30 or more in the genre folk")
