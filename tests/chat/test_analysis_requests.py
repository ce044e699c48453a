"""Asking the chat for the analyses of the Statistics menu."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stillroom.chat.turns import Turn
from stillroom.statistics.forms import FORMS
from stillroom.workspace import Workspace
from surveying import survey

ROWS = 200
TABLE = survey(ROWS).rename(columns={"last": "final", "drinks": "died"}).drop(columns="pull")
ITEMS = "q1, q2, q3, q4, q5, q6"
ONLY_ROWS = {"row_percent": True, "column_percent": False, "total_percent": False}
REQUESTS = {
    "frequencies of q1": ("frequencies", "columns: q1"),
    "frequency table for q1-q3 in the North": ("frequencies", "columns: q1, q2, q3", {}, "region = 'North'"),
    "descriptives for q1 to q3 by sex": ("descriptives", "columns: q1, q2, q3; by: sex"),
    "crosstab of sex by region with row percentages": ("crosstab", "columns: sex, region", ONLY_ROWS),
    "In the North, cross-tabulate sex and smokes": ("crosstab", "columns: sex, smokes", {}, "region = 'North'"),
    "Fisher's exact test of sex and smokes": ("crosstab", "columns: sex, smokes", {"test": "fisher"}),
    "table 1 of age and region by sex": ("baseline", "columns: age, region; by: sex"),
    "multiple response table of smokes and died": ("multiple", "columns: smokes, died"),
    "Likert chart of q1 to q6": ("likert", f"columns: {ITEMS}"),
    "is stress normally distributed?": ("normality", "columns: stress"),
    "any outliers in income?": ("outliers", "columns: income"),
    "is the mean stress different from 25?": ("one-sample", "outcome: stress", {"value": 25}),
    "t-test of stress against -2": ("one-sample", "outcome: stress", {"value": -2}),
    "t-test of stress by sex where age > 40": ("t-test", "outcome: stress; by: sex", {}, "age > 40"),
    "Student's t-test of stress between North and South":
        ("t-test", "outcome: stress; by: region", {"test": "student"}, "region in ('North', 'South')"),
    "Mann-Whitney test of stress by sex": ("t-test", "outcome: stress; by: sex", {"test": "ranks"}),
    "paired t-test of stress and later": ("paired", "columns: stress, later"),
    "Wilcoxon test of stress and later": ("paired", "columns: stress, later", {"test": "ranks"}),
    "Is the proportion of smokes different from 30%?": ("proportions", "outcome: smokes", {"value": 0.3}),
    "McNemar's test of smokes and died": ("mcnemar", "columns: smokes, died"),
    "two-way anova of stress by sex and region": ("anova", "outcome: stress; by: sex, region"),
    "anova of stress by region with Tukey post hoc tests":
        ("anova", "outcome: stress; by: region", {"test": "classic", "pairs": "tukey"}),
    "Does stress differ by sex, controlling for age?": ("ancova", "outcome: stress; by: sex; covariates: age"),
    "repeated measures anova of stress, later and final": ("repeated", "columns: stress, later, final"),
    "Kendall correlation of age and stress": ("correlations", "columns: age, stress", {"method": "kendall"}),
    "regress stress on age and sex": ("regression", "outcome: stress; columns: age, sex"),
    "the effect of sex on stress, adjusting for age": ("regression", "outcome: stress; columns: sex, age"),
    "regress stress on age * region with West as the reference": (
        "regression", "outcome: stress; columns: age, region",
        {"references": ["region=West"], "interactions": ["age*region"]},
    ),
    "regress smokes on age": ("logistic", "outcome: smokes; columns: age"),
    "fit a logistic regression model of smokes on age": ("logistic", "outcome: smokes; columns: age"),
    "ordinal regression of q1 on age": ("ordinal", "outcome: q1; columns: age"),
    "Poisson regression of visits on age with days as exposure":
        ("poisson", "outcome: visits; columns: age; exposure: days"),
    "fit a mixed model of stress on age with a random intercept for clinic":
        ("mixed", "outcome: stress; columns: age; by: clinic"),
    "cronbach's alpha for q1 to q6 with q3 reversed": ("reliability", f"columns: {ITEMS}", {"reversed": ["q3"]}),
    "PCA on q1 through q6": ("components", f"columns: {ITEMS}"),
    "factor analysis of q1 to q6 with 2 factors and varimax rotation":
        ("factors", f"columns: {ITEMS}", {"number": 2, "rotation": "varimax"}),
    "Kaplan-Meier by sex": ("kaplan-meier", "time: days; event: died; by: sex"),
    "Cox regression of days and died on age and sex": ("cox", "time: days; event: died; columns: age, sex"),
}  # fmt: skip
OFFERS = {
    "factor analysis": ("Variables", "factors"),
    "is the mean different from 100": ("Outcome", "one-sample"),
    "t-test of stress and later": ("later", "t-test", "paired"),
    "t-test of stress by sex controlling for age": ("cannot control for “age”", "t-test", "ancova"),
    "one-tailed t-test of stress by sex": ("tailed", "t-test"),
    "paired t-test of stress by sex": ("sex", "paired"),
    "Mann-Whitney test of stress by region": ("two groups", "t-test"),
    "two-way anova of stress by sex": ("2 columns", "anova"),
    "regress stress on log age": ("log", "regression"),
    "regress stress on age by region": ("region", "regression"),
    "regression of stress and age": ("outcome", "regression"),
    "multinomial logistic regression of region on age": ("multinomial", "logistic"),
    "correlation of age and stress controlling for income": ("cannot control", "correlations"),
    "crosstab of sex by region with varimax rotation": ("varimax", "crosstab"),
    "frequencies of q1 for left-handers": ("handers", "frequencies"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    TABLE.to_csv(folder / "survey.csv", index=False)
    workspace = Workspace(folder / "survey.stillroom", create=True)
    workspace.add([folder / "survey.csv"])
    yield workspace
    workspace.close_files()


async def last_reply(workspace, *messages):
    chat = workspace.chats.open().id
    return [await workspace.chats.send(chat, text) for text in messages][-1]


def told(study):
    slots = [(slot.name, study.variables.get(slot.name)) for slot in FORMS[study.analysis].slots]
    variables = "; ".join(f"{slot}: {', '.join(lines)}" for slot, lines in slots if lines)
    return study.analysis, variables, study.options, study.where


def test_each_analysis_of_the_menu_is_asked_for():
    assert {expected[0] for expected in REQUESTS.values()} == set(FORMS)


@pytest.mark.parametrize(("text", "expected"), REQUESTS.items(), ids=list(REQUESTS))
async def test_a_request_runs_its_analysis(project, text, expected):
    reply = await last_reply(project, text)

    assert reply.status == "answered", reply.text
    assert told(reply.outcome.study) == (*expected, *({}, "")[len(expected) - 2 :])
    assert reply.outcome.rows == reply.outcome.findings.headline.rows
    assert "It uses" in reply.text


@pytest.mark.parametrize(("text", "expected"), OFFERS.items(), ids=list(OFFERS))
async def test_what_is_not_clear_is_named_and_its_panel_is_offered(project, text, expected):
    reply = await last_reply(project, text)

    assert reply.status != "answered"
    assert expected[0] in reply.text
    assert tuple(option.study.analysis for option in reply.options) == expected[1:]


async def test_an_ordinary_question_is_not_taken_for_a_test(project):
    reply = await last_reply(project, "What is the average stress where age is different from 30?")

    assert not (reply.outcome and reply.outcome.study)


async def test_a_follow_up_changes_the_analysis(project):
    asked = ("regress stress on age", "controlling for sex", "only the North", "with robust standard errors")
    reply = await last_reply(project, *asked)
    another = await last_reply(project, "regress stress on age", "average income in the North")

    expected = ("regression", "outcome: stress; columns: age, sex", {"robust": True}, "region = 'North'")
    assert told(reply.outcome.study) == expected
    assert another.outcome.rows == [[pytest.approx(TABLE[TABLE.region == "North"].income.mean())]]


def test_a_request_is_previewed_as_its_analysis(project):
    preview = project.chats.preview(project.chats.open().id, "crosstab of sex by region", Turn())

    assert "Cross-tab" in preview.reading and not preview.unplaced


async def test_a_line_says_how_many_rows_it_left_out(project):
    reply = project.questions.run("test regression: list income, sex by stress")
    gaps = int(TABLE.income.isna().sum())

    assert f"It uses {ROWS - gaps} rows, and leaves out {gaps}." in reply.text
    assert told(reply.outcome.study)[:2] == ("regression", "outcome: stress; columns: income, sex")


def test_a_line_can_run_a_test_for_each_group_or_column(project):
    by_group = project.questions.run("test correlation: list age, stress by sex").outcome
    by_column = project.questions.run("test t_test: list stress, age by sex").outcome
    women, men = (TABLE[TABLE.sex == sex] for sex in "FM")

    def column(outcome, name):
        return [row[outcome.columns.index(name)] for row in outcome.rows]

    assert column(by_group, "Correlation") == pytest.approx([each.age.corr(each.stress) for each in (women, men)])
    p_values = [stats.ttest_ind(women[name], men[name], equal_var=False).pvalue for name in ("stress", "age")]
    assert column(by_column, "p") == pytest.approx(p_values)


@pytest.mark.parametrize(
    ("question", "share", "said"),
    [
        ("what percent agree", 30 / 80, "20 respondents with no"),
        ("what percent do not agree", 50 / 80, "is not missing"),
        ("what percent are in the North", 45 / 90, "10 respondents with no"),
        ("what percent are not in the North", 55 / 100, "also count 10 respondents with no “region”"),
        ("percentage breakdown of opinion", 30 / 80, "is not missing"),
    ],
)
async def test_a_percentage_says_whom_it_counts(workspace, write, question, share, said):
    answers = np.repeat(["Agree", "Neutral", "Disagree", "Strongly agree", ""], [30, 20, 20, 10, 20])
    regions = ["North", "South"] * 45 + [""] * 10
    workspace.add([write(pd.DataFrame({"id": range(100), "opinion": answers, "region": regions}), "survey.csv")])
    reply = await last_reply(workspace, question)

    assert pytest.approx(share) in [cell for row in reply.outcome.rows for cell in row]
    assert said in reply.reading
