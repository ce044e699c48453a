"""Tables in which one category holds the total of the others."""

import pytest

from stillroom.core.views import PivotView, ViewValue

YEARS = range(2018, 2024)


def census(total="Total", off=0):
    lines = ["year,sex,population"]
    for year in YEARS:
        men, women = 1000 + year % 7 * 10, 1100 + year % 5 * 10
        lines += [f"{year},Men,{men}", f"{year},Women,{women}", f"{year},{total},{men + women + off}"]
    return "\n".join(lines)


MEN, WOMEN = sum(1000 + year % 7 * 10 for year in YEARS), sum(1100 + year % 5 * 10 for year in YEARS)


@pytest.fixture
def rows(workspace, write):
    def adding(text):
        workspace.add([write(text, "census.csv")])
        return lambda line: workspace.questions.run(line).outcome.rows

    return adding


@pytest.mark.parametrize("total", ["Total", "All", "Both sexes"])
def test_a_sum_takes_only_the_parts_and_says_so(workspace, rows, total):
    assert rows(census(total))("show sum(population)") == [[MEN + WOMEN]]
    assert f"Rows whose “sex” is “{total}” are left out" in workspace.questions.ask("Total population").reply.text


def test_the_total_can_be_asked_for_by_name(workspace, rows):
    of = rows(census(off=1))
    whole = MEN + WOMEN + len(YEARS)
    assert of("show sum(population) where sex = 'Total'") == [[whole]]
    assert workspace.questions.ask("Sum of population where sex is Total").reply.outcome.rows == [[whole]]
    assert of("show sum(population if sex = 'Total') - sum(population)") == [[len(YEARS)]]
    assert of("show sum(population) where sex != 'Men'") == [[WOMEN]]
    assert of("show count()") == [[len(of("list population"))]] == [[3 * len(YEARS)]]


def test_rankings_lookups_views_and_charts_leave_it_out(workspace, rows):
    of = rows(census())
    assert of("show sum(population) by sex top 1") == [["Women", WOMEN]]
    assert of("show avg(sum(population) per year)") == [[pytest.approx((MEN + WOMEN) / len(YEARS))]]
    assert of("show count() where population > avg(population)") == [[len(YEARS)]]
    assert sum(row[1] for row in of("chart histogram: list population")) == 2 * len(YEARS)
    view = PivotView(table="census", rows=["sex"], values=[ViewValue(line="sum(population)")])
    viewed = workspace.views.run(view)
    assert viewed.grid.rows == [["Men", MEN], ["Women", WOMEN], ["Total", MEN + WOMEN]]
    assert "are left out" in viewed.reading
    assert workspace.views.rows_behind(view, []).count == 2 * len(YEARS)
    assert "Total" in [each.value for each in workspace.views.values_of("census", "sex")]


def test_a_withheld_part_and_a_second_total_do_not_hide_it(rows):
    lines = ["year,sex,age,population"]
    for year in YEARS:
        for sex, factor in (("Men", 2), ("Women", 3), ("All", 5)):
            for age, size in (("Young", 10), ("Old", 30), ("All ages", 40)):
                lines.append(f"{year},{sex},{age},{'' if (year, sex, age) == (2018, 'Men', 'Old') else factor * size}")
    assert rows("\n".join(lines))("show sum(population) where year = 2020") == [[200]]


def test_a_category_that_is_only_called_so_stays(rows):
    assert rows(census(off=-700))("show sum(population)") == [[2 * (MEN + WOMEN) - 700 * len(YEARS)]]


def test_the_guess_can_be_corrected(workspace, rows):
    of = rows(census())
    workspace.catalogues.correct_column("census", "sex", total="")
    assert of("show sum(population)") == [[2 * (MEN + WOMEN)]]
