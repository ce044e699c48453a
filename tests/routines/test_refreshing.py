"""A change to a table reaches all that was made from it, or leaves it marked as out of date."""

from datetime import date, timedelta

import pytest

from helpers import rows_of
from stillroom.core.errors import BadInput
from stillroom.core.progress import Progress
from stillroom.core.recipes import Recipe
from stillroom.core.studies import ForecastStudy, PatternsStudy
from stillroom.core.views import PivotView, ViewValue
from stillroom.data.freshness import out_of_date
from stillroom.project.integrity import faults_in
from stillroom.sharing.choices import Sharing
from stillroom.tables import steps
from stillroom.tables.records import Reading
from stillroom.workspace import Workspace

MAY = "day,shop,qty\n2024-05-01,N,1\n2024-05-02,S,2\n2024-05-03,N,4\n"
JUNE = "day,shop,qty\n2024-06-01,N,10\n2024-06-02,W,20\n"
JULY = "day,shop,qty\n2024-07-01,S,100\n"
BY_SHOP = steps.Group(by=["shop"], of=["qty"])


@pytest.fixture
def sales(workspace, write):
    return workspace.add([write(MAY, "sales.csv")]).tables[0]


def body(workspace, name):
    return rows_of(workspace, workspace.dataset(name))[1:]


def step(workspace, name, made, new_name=""):
    return workspace.tables.add_step(workspace.dataset(name), made, new_name)


def save(workspace, line, name):
    return workspace.refreshing.save_result(workspace.questions.run(line).outcome, name)


def stale(workspace):
    return {workspace.project.datasets[id].name: cause for id, cause in out_of_date(workspace.project).items()}


def test_one_file_refreshes_each_kind_of_table_in_order_and_so_does_the_next(workspace, write, sales):
    workspace.add([write("shop,town\nN,Oslo\nS,Rome\nW,Cork\n", "shops.csv")])
    totals = step(workspace, "sales", BY_SHOP, "totals")
    step(workspace, "totals", steps.Filter(condition='"sum of qty" > 4'), "large")
    step(workspace, "shops", steps.Join(other=totals.version, keys=[("shop", "shop")]))
    save(workspace, 'show sum("sum of qty") from shops', "all")
    view = PivotView(table="sales", rows=["shop"], values=[ViewValue(line="sum(qty)")])
    workspace.refreshing.save_view(view, "By shop: 50/50")
    workspace.reports.pin_view(view, "Sold")

    done = workspace.refreshing.replace(write(JUNE, "june.csv"))
    assert ([(table.name, table.rows) for table in done.tables], done.failed) == ([("sales", 2)], [])
    assert done.refreshed == ["totals", "shops", "large", "all", "By shop: 50/50", "Sold"]
    assert body(workspace, "large") == [["N", 1, 10], ["W", 1, 20]]
    assert body(workspace, "shops")[2] == ["W", "Cork", 1, 20] and body(workspace, "all") == [[30]]
    assert sorted(body(workspace, "By shop: 50/50")) == [["N", 10], ["W", 20]]

    workspace.refreshing.replace(write(JULY, "july.csv"), "large")
    assert (body(workspace, "all"), body(workspace, "large"), stale(workspace)) == ([[100]], [["S", 1, 100]], {})


def test_a_step_a_reading_and_undo_reach_the_tables_made_from_it(workspace, sales):
    first = step(workspace, "sales", BY_SHOP, "totals")
    save(workspace, "show sum(qty) from sales", "all")
    step(workspace, "sales", steps.Filter(condition="qty > 1"))
    assert (body(workspace, "totals"), body(workspace, "all")) == ([["N", 1, 4], ["S", 1, 2]], [[6]])
    workspace.tables.undo(workspace.dataset("sales"))
    assert (workspace.dataset("totals").version, body(workspace, "all")) == (first.version, [[7]])

    dataset = workspace.dataset("sales")
    options = workspace.imports.source(dataset).receipt.options
    gap = {"qty": Reading(type="integer", placeholders=[4])}
    workspace.imports.accept(workspace.imports.reread(dataset, options.changed(readings=gap)))
    assert (body(workspace, "totals")[0], body(workspace, "all")) == (["N", 2, 1], [[3]])


def test_undo_in_a_derived_table_takes_back_its_own_step_and_not_a_refresh(workspace, write, sales):
    step(workspace, "sales", BY_SHOP, "totals")
    step(workspace, "totals", steps.Filter(condition="shop = 'N'"))
    workspace.refreshing.replace(write(JUNE, "june.csv"))
    workspace.tables.undo(workspace.dataset("totals"))
    assert body(workspace, "totals") == [["N", 1, 10], ["W", 1, 20]]
    workspace.tables.redo(workspace.dataset("totals"))
    assert (body(workspace, "totals"), len(body(workspace, "sales"))) == ([["N", 1, 10]], 2)


def test_a_pivot_outlives_the_renaming_of_its_column_and_the_undoing_of_that(workspace, sales):
    step(workspace, "sales", BY_SHOP, "totals")
    save(workspace, "show sum(qty) from sales", "all")
    step(workspace, "sales", steps.Rename(column="qty", name="units"))
    step(workspace, "sales", steps.Filter(condition="units > 1"))
    assert (body(workspace, "totals")[0], stale(workspace)) == (["N", 1, 4], {})
    assert body(workspace, "all") == [[6]]
    for _ in range(2):
        workspace.tables.undo(workspace.dataset("sales"))
    assert (workspace.project.current(workspace.dataset("totals")).steps, stale(workspace)) == ([BY_SHOP], {})


@pytest.fixture
def joined(workspace, write, sales):
    """A total by a column that a join brought in, as a table and as a tile."""
    shops = workspace.add([write("shop,town\nN,Oslo\nS,Rome\n", "shops.csv")]).tables[0]
    step(workspace, "sales", steps.Join(other=shops.version, keys=[("shop", "shop")]))
    step(workspace, "sales", steps.Group(by=["town"], of=["qty"]), "totals")
    return workspace.reports.pin_view(PivotView(table="sales", rows=["town"], values=[ViewValue(line="sum(qty)")]))


@pytest.mark.parametrize("column", ["town", "shop"])
def test_what_is_made_from_a_join_outlives_a_renaming_in_the_other_table(workspace, joined, column):
    step(workspace, "shops", steps.Rename(column=column, name="place"))
    for _ in range(2):
        assert ([row[0] for row in body(workspace, "totals")], stale(workspace)) == (["Oslo", "Rome"], {})
        grid = workspace.reports.block_of(joined).grids[0]
        assert grid.rows[:2] == [["Oslo", 5], ["Rome", 2]]
        assert grid.headings[0][0] in workspace.project.current(workspace.dataset("sales")).names
        if "place" in workspace.project.current(workspace.dataset("shops")).names:
            workspace.tables.undo(workspace.dataset("shops"))


def test_a_joined_column_that_takes_the_name_of_another_is_not_mistaken_for_it(workspace, joined):
    step(workspace, "shops", steps.Rename(column="town", name="day"))
    assert list(stale(workspace)) == ["totals"] and workspace.reports.block_of(joined).warning


@pytest.mark.parametrize("is_saved", [False, True])
def test_a_summary_that_is_joined_back_settles(workspace, write, sales, is_saved):
    summary = save(workspace, "show sum(qty) by shop", "t") if is_saved else step(workspace, "sales", BY_SHOP, "t")
    step(workspace, "sales", steps.Join(other=summary.version, keys=[("shop", "shop")], keep="matching rows only"))
    assert workspace.dataset("t").version == summary.version
    done = workspace.refreshing.replace(write(JUNE, "june.csv"))
    assert (done.failed, done.tables[0].rows) == ([], 2)
    assert [row[-1] for row in body(workspace, "sales")] == [10, 20]


async def test_what_cannot_be_refreshed_says_so_wherever_it_is_read(workspace, write, sales):
    step(workspace, "sales", BY_SHOP, "totals")
    save(workspace, 'show sum("sum of qty") from totals', "all")
    done = workspace.refreshing.replace(write("day,shop\n2024-06-01,N\n", "june.csv"))
    causes = {failure.name: failure.cause for failure in done.failed}
    assert causes["totals"].endswith("no column named “qty”.") and "made from “totals”" in causes["all"]
    assert causes == stale(workspace) and done.refreshed == []
    reply = await workspace.chats.run_line(workspace.chats.open().id, "show count() from totals")
    assert reply.text.count("“totals” is out of date") == 1
    assert "out of date" not in workspace.questions.run("show count() from sales").text

    assert workspace.refreshing.replace(write(JULY, "july.csv")).failed == []
    assert (body(workspace, "all"), workspace.dataset("totals").failure) == ([[100]], "")


def test_a_table_is_marked_although_the_refresh_never_ran(workspace, write, sales):
    step(workspace, "sales", BY_SHOP, "totals")
    drop = workspace.refreshing.read(workspace.refreshing.successor(write(JUNE, "june.csv")))
    workspace.imports.store(drop.drafts("replace"))
    assert stale(workspace) == {"totals": "“sales” has changed since it was worked out."}
    assert workspace.refreshing.refresh().refreshed == ["totals"] and stale(workspace) == {}


def test_a_saved_result_is_out_of_date_once_its_measure_means_something_else(workspace, sales):
    workspace.catalogues.teach_measure("sales", "base", "sum(qty)")
    workspace.catalogues.teach_measure("sales", "worth", "base * 2")
    save(workspace, "show worth", "result")
    workspace.catalogues.teach_measure("sales", "unrelated", "min(qty)")
    assert stale(workspace) == {}
    workspace.catalogues.teach_measure("sales", "base", "max(qty)")
    assert "A measure" in stale(workspace)["result"]
    assert (workspace.refreshing.refresh().refreshed, body(workspace, "result")) == (["result"], [[8]])


def test_a_saved_view_has_its_columns_and_none_of_its_totals(workspace, write, sales):
    view = PivotView(table="sales", rows=["day"], columns=["shop"], values=[ViewValue(line="sum(qty)")])
    workspace.refreshing.save_view(view, "wide")
    workspace.refreshing.replace(write(JUNE, "june.csv"))
    names, *rows = rows_of(workspace, workspace.dataset("wide"))
    assert (names, rows) == (["day", "N", "W"], [[date(2024, 6, 1), 10, None], [date(2024, 6, 2), None, 20]])


def test_a_saved_result_keeps_its_steps_and_may_become_empty(workspace, write, sales):
    save(workspace, "list shop, qty from sales where qty < 15", "small")
    step(workspace, "small", steps.Compute(name="twice", formula="qty * 2"))
    workspace.refreshing.replace(write(JULY, "july.csv"))
    assert (rows_of(workspace, workspace.dataset("small")), stale(workspace)) == ([["shop", "qty", "twice"]], {})
    workspace.refreshing.replace(write(JUNE, "june.csv"))
    assert body(workspace, "small") == [["N", 10, 20]]
    with pytest.raises(BadInput, match="saved result"):
        workspace.refreshing.replace(write(JUNE, "june.csv"), "small")


def test_a_forecast_and_the_table_of_a_study_refresh(workspace, write):
    def days(year, count):
        rows = (f"{date(year, 1, 1) + timedelta(n)},{n % 7 + 9 * (n % 2)},{n % 5}" for n in range(count))
        return "\n".join(["day,qty,cost", *rows])

    workspace.add([write(days(2023, 40), "sales.csv")])
    forecast = workspace.studies.run(ForecastStudy(table="sales", time="day", value="qty", ahead=2))
    workspace.refreshing.save_result(forecast.outcome, "ahead")
    workspace.studies.run(PatternsStudy(kind="segments", table="sales", count=2))
    done = workspace.refreshing.replace(write(days(2024, 50), "later.csv"))
    assert (done.refreshed, done.failed) == (["ahead", "sales segments"], [])
    assert str(body(workspace, "ahead")[0][0]) == "2024-02-20" and len(body(workspace, "sales segments")) == 50
    assert len(workspace.project.datasets.ids()) == 3


async def test_tables_of_an_older_file_refresh_as_far_as_their_records_allow(workspace, write, sales):
    step(workspace, "sales", steps.Filter(condition="qty > 1"))
    pivot = step(workspace, "sales", BY_SHOP, "totals")
    workspace.project.versions.update(pivot.version, parent=0, inherited=None)
    chat = workspace.chats.open().id
    north, _ = [await workspace.chats.run_line(chat, f"show sum(qty) from sales where shop = '{s}'") for s in "NS"]
    unasked = workspace.questions.run("show max(qty), min(qty) from sales")
    for reply, name, recipe in (
        (north, "Result N", None),
        (unasked, "lost", None),
        (unasked, "kept", Recipe(is_final=True)),
    ):
        workspace.imports.add_rows(workspace.questions.written(reply.outcome), name, Progress(), reply.read, recipe)

    done = workspace.refreshing.replace(write(JUNE + "2024-06-03,N,1\n", "june.csv"))
    assert (body(workspace, "totals")[0], body(workspace, "Result N")) == (["N", 1, 10], [[10]])
    assert [(failure.name, "no record" in failure.cause) for failure in done.failed] == [("lost", True)]


async def test_a_shared_copy_goes_on_refreshing_and_removal_takes_all_that_followed(workspace, write, sales, tmp_path):
    totals = step(workspace, "sales", BY_SHOP, "totals")
    save(workspace, "show sum(qty) from sales", "all")
    workspace.add([write("shop,town\nN,Oslo\nS,Rome\n", "shops.csv")])
    step(workspace, "shops", steps.Join(other=totals.version, keys=[("shop", "shop")]))
    workspace.refreshing.replace(write(JUNE, "june.csv"), append=True)
    path, _ = workspace.sharing.share(tmp_path / "copy.stillroom", Sharing(), Progress())
    copy = Workspace(path)
    assert (stale(copy), faults_in(copy.project)) == ({}, [])
    assert copy.refreshing.replace(write(JULY, "july.csv"), append=True).failed == []
    assert (body(copy, "all"), body(copy, "shops")[1]) == ([[137]], ["S", "Rome", 2, 102])
    await copy.close()

    await workspace.remove(workspace.plan_removal(workspace.dataset("sales")))
    assert (workspace.project.datasets.ids(), workspace.project.sources.ids()) == ([], [])


async def test_a_copy_whose_tables_were_made_again_marks_those_that_cannot_follow(workspace, write, sales, tmp_path):
    step(workspace, "sales", BY_SHOP, "totals")
    path, _ = workspace.sharing.share(
        tmp_path / "copy.stillroom", Sharing(columns={"sales": {"day": "drop"}}), Progress()
    )
    copy = Workspace(path)
    done = copy.refreshing.replace(write(JUNE, "june.csv"))
    assert ([table.name for table in done.tables], [failure.name for failure in done.failed]) == (["sales"], ["totals"])
    await copy.close()


async def test_a_project_of_the_first_format_takes_a_file(finished, write):
    done = finished.refreshing.replace(write("id,zone,amount,late\n1,N,7000,no\n2,S,12,yes\n", "may.csv"))
    assert (done.tables[0].name, len(body(finished, "orders"))) == ("orders", 2)
    assert done.refreshed and "1 analysis" in done.notes[-1]
