"""Weighted figures. The expected ones are those of R's `survey`, under svydesign(ids = ~1, weights = ~wt)."""

import pytest

from stillroom.chat.turns import Turn
from stillroom.core.errors import BadInput
from stillroom.core.studies import DriversStudy
from stillroom.core.views import PivotView, ViewValue
from stillroom.queries.parsing import parse
from stillroom.queries.printing import line_of
from stillroom.tables.steps import Rename

REGIONS = ("North", "South", "West")
ODD_WEIGHTS = {7: "", 8: 0, 9: -1}


def respondents(weight="wt", rows=60):
    lines = [f"respondent_id,region,sex,age,income,{weight}"]
    for n in range(1, rows + 1):
        income = "" if n % 13 == 0 else 1000 + n * n * 37 % 900 + 5 * n
        sex, wt = "Women" if n % 5 < 2 else "Men", ODD_WEIGHTS.get(n, 0.25 + n * 7 % 11 / 4)
        lines.append(f"{n},{REGIONS[n % 3]},{sex},{18 + n * 17 % 50},{income},{wt}")
    return "\n".join(lines)


def trips():
    made = [(who, 2 + (who * 5 + n * 3) % 19) for who in range(1, 61) for n in range(1 + who % 4)]
    return "\n".join(["trip_id,respondent_id,km", *(f"{1001 + n},{who},{km}" for n, (who, km) in enumerate(made))])


@pytest.fixture
def survey(workspace, write):
    workspace.add([write(respondents(), "respondents.csv"), write(trips(), "trips.csv")])
    workspace.catalogues.set_weight("respondents", "wt")
    return workspace


def run(workspace, line):
    return workspace.questions.run(line, "respondents")


def figure(workspace, line):
    return run(workspace, line).outcome.rows[0][0]


async def say(workspace, text):
    return await workspace.chats.send(workspace.chats.open("test").id, text, Turn())


FROM_R = {
    "show count()": 86.5,
    "show sum(income)": 128524,
    "show avg(income)": 1591.62848297,
    "show avg(income if sex = 'Women')": 1569.88235294,
    "show share(age > 40)": 0.476878612717,
    "show median(income)": 1612,
    "show percentile(income, 90)": 1968,
    "show median(income if sex = 'Women')": 1500,
    "show variance(income)": 85976.8152627,
    "show deviation(income) where region = 'West'": 328.933773533,
    "show correlation(age, income)": -0.0160539907949,
    "show sum(income) / sum(age if income is present)": 39.9018938218,
    "show sum(km) from trips": 2416.75,
    "show avg(km) from trips where sex = 'Men'": 10.8595505618,
    "show avg(sum(km) per respondent_id) from trips": 27.9393063584,
    "show median(count() per respondent_id) from trips": 3,
    "show distinct(respondent_id) from trips where km > 15": 42.75,
    "show avg(age) where km > 15 from respondents": 38.3625730994,
    "show avg(count() per region)": 28.8333333333,
}


async def test_figures_agree_with_r(survey):
    assert {line: figure(survey, line) for line in FROM_R} == pytest.approx(FROM_R, rel=1e-9)


async def test_whole_weights_give_the_figures_of_repeated_rows(workspace, write):
    rows = [(n * n % 17, 1 + n % 3) for n in range(20)]
    workspace.add([write("\n".join(["score,wt", *(f"{x},{w}" for x, w in rows)]), "short.csv")])
    workspace.add([write("\n".join(["score,one", *(f"{x},1" for x, w in rows for _ in range(w))]), "long.csv")])
    workspace.catalogues.set_weight("short", "wt")
    figures = "population_deviation(score), population_skewness(score), population_kurtosis(score), mode(score)"
    assert run(workspace, f"show {figures} from short").outcome.rows[0] == pytest.approx(
        run(workspace, f"show {figures} from long").outcome.rows[0]
    )
    plain = run(workspace, "show skewness(score), kurtosis(score) from long").outcome.rows[0]
    workspace.catalogues.set_weight("long", "one")
    assert run(workspace, "show skewness(score), kurtosis(score) from long").outcome.rows[0] == pytest.approx(plain)


async def test_a_group_of_equal_values_has_no_spread_and_no_correlation(survey):
    assert run(survey, "show deviation(age * 0 + 0.1), correlation(age * 0 + 0.1, income)").outcome.rows == [[0, None]]


async def test_groups_and_totals_of_a_view_are_each_weighted(survey):
    view = PivotView(table="respondents", rows=["region", "sex"], values=[ViewValue(line="median(income)")])
    viewed = survey.views.run(view)
    cells = {tuple(row[:2]): row[2] for row in viewed.grid.rows}
    for names, where in {
        ("West", "Men"): "region = 'West' and sex = 'Men'",
        ("West total", ""): "region = 'West'",
    }.items():
        assert cells[names] == figure(survey, f"show median(income) where {where}")
    assert cells["Total", ""] == FROM_R["show median(income)"]
    assert "Weighted by “wt”" in viewed.grid.note
    assert "60 respondents in all" in viewed.reading
    plain = survey.views.run(view.changed(unweighted=True))
    assert plain.grid.rows[-1][2] == figure(survey, "show median(income) unweighted") != cells["Total", ""]
    assert survey.views.view_of(survey.views.line_of(view.changed(unweighted=True))).unweighted


async def test_a_weighted_count_gives_its_rows_and_names_those_left_out(survey):
    reply = await say(survey, "How many respondents are there?")
    assert reply.outcome.rows == [[FROM_R["show count()"], 60]]
    assert "Weighted by “wt”. Unweighted, the count is 60." in reply.text
    assert (
        "1 respondent with no “wt”, 1 respondent whose “wt” is 0 and 1 respondent whose “wt” is negative"
        in reply.reading
    )
    grouped = run(survey, "show count() by region")
    assert [row[2] for row in grouped.outcome.rows] == [20, 20, 20]
    assert grouped.outcome.columns[2] == "unweighted number of respondents"
    assert "Weighted by “wt”" in grouped.outcome.chart.note
    assert survey.refreshing.save_result(grouped.outcome, "Counts").name == "Counts"


async def test_rows_without_a_weight_can_be_counted_and_are_no_base_of_a_share(survey):
    assert run(survey, "show count() where wt is missing").outcome.rows == [[1]]
    assert "(from 57 respondents)" in run(survey, "show share(age > 40)").text


async def test_what_takes_no_weight_says_so(survey):
    for line in ("show distinct(region)", "show min(age)", "show sum(wt)", "show sum(km) by respondent_id from trips"):
        reply = run(survey, line)
        assert reply.outcome.rows == run(survey, f"{line} unweighted").outcome.rows
        assert "Not weighted by “wt”" in reply.text
    assert "Weighted by “wt”, but not the highest age." in run(survey, "show avg(age), max(age)").text
    assert "Each row counts once here" in run(survey, "list age where age > 60").reading
    assert "each row counts once" in run(survey, "chart point: list age, income").outcome.chart.note
    drivers = survey.studies.run(DriversStudy(table="respondents", value="income"))
    assert "“wt”, is not applied here" in drivers.text


async def test_histograms_and_boxes_are_weighted(survey):
    bars = run(survey, "chart histogram 10: list age")
    assert sum(row[1] for row in bars.outcome.rows) == pytest.approx(FROM_R["show count()"])
    assert "Weighted by “wt”" in bars.outcome.chart.note
    boxes = {row[0]: row[3] for row in run(survey, "chart box: list income by sex").outcome.rows}
    assert boxes["Women"] == FROM_R["show median(income if sex = 'Women')"]
    assert sum(row[1] for row in run(survey, "chart histogram 10: list age unweighted").outcome.rows) == 60


async def test_the_smallest_group_goes_by_rows_that_have_a_weight(workspace, write):
    rows = [f"{'ab'[n % 2]},{n % 7},{500 if n < 7 else ''}" for n in range(40)]
    workspace.add([write("\n".join(["kind,score,wt", *rows]))])
    workspace.catalogues.set_weight("table", "wt")
    assert run(workspace, "show avg(score), count() by kind").read.smallest_group == 3


async def test_the_chat_turns_weighting_on_and_off(workspace, write):
    workspace.add([write(respondents(), "respondents.csv")])
    plain = (await say(workspace, "average income")).outcome.rows[0][0]
    assert (await say(workspace, "weight the data by region")).status == "unanswerable"
    assert "weighted by “wt”" in (await say(workspace, "weight by wt")).text
    weighted = pytest.approx(FROM_R["show avg(income)"])
    asked = {
        "average income": weighted,
        "unweighted?": plain,
        "and weighted": weighted,
        "What is the unweighted average income?": plain,
        "weighted average income": weighted,
        "average income without weights": plain,
        "average income weighted by wt": weighted,
    }
    for text, expected in asked.items():
        assert (await say(workspace, text)).outcome.rows[0][0] == expected, text
    await say(workspace, "turn weighting off")
    reply = await say(workspace, "average income")
    assert (reply.outcome.rows[0][0], "eighted" in reply.text + reply.reading) == (plain, False)


async def test_kilograms_are_never_taken_for_a_weight(workspace, write):
    workspace.add([write(respondents("weight"), "patients.csv")])
    await say(workspace, "weight by age")
    assert workspace.catalogues.current().table("patients").weight == ""
    with pytest.raises(BadInput, match="holds no numbers"):
        workspace.catalogues.set_weight("patients", "sex")


async def test_the_weight_follows_a_new_name_and_the_next_file(workspace, write):
    workspace.add([write(respondents(rows=30), "respondents.csv")])
    saved = workspace.refreshing.save_result(run(workspace, "show avg(income)").outcome, "Average")
    workspace.catalogues.set_weight("respondents", "wt")
    workspace.tables.add_step(workspace.dataset("respondents"), Rename(column="wt", name="factor"))
    workspace.refreshing.replace(write(respondents(), "next.csv"), "respondents")
    reply = run(workspace, "show avg(income) from respondents")
    assert (reply.outcome.rows[0][0], "by “factor”" in reply.text) == (pytest.approx(FROM_R["show avg(income)"]), True)
    assert run(workspace, f"list from {saved.name}").outcome.rows[0][0] == pytest.approx(FROM_R["show avg(income)"])


async def test_a_weight_that_is_gone_is_missed(workspace, write):
    workspace.add([write(respondents(), "respondents.csv")])
    workspace.catalogues.set_weight("respondents", "wt")
    workspace.refreshing.replace(write(respondents("other"), "next.csv"), "respondents")
    assert "Not weighted, as “wt” cannot be used now" in run(workspace, "show avg(income)").text


async def test_every_tile_says_that_it_is_weighted(survey, tmp_path):
    for look in ("table", "bar", "figure", "histogram"):
        view = PivotView(table="respondents", rows=["sex"], values=[ViewValue(line="avg(income)")], look=look)
        tile = survey.reports.pin_view(view, look)
        assert "Weighted by “wt”" in survey.reports.export(tmp_path / f"{look}.html")[0].read_text("utf-8")
        survey.project.tiles.remove(tile)


def test_the_notation_keeps_what_is_unweighted():
    for line in (
        "show count(), unweighted(count()) by sex",
        "show unweighted unweighted",
        "chart box: list age unweighted",
    ):
        assert line_of(parse(line)) == line
