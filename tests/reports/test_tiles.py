"""Tiles follow the tables, or say that they do not."""

import nbformat
import pandas as pd
import pytest

from stillroom.core.chats import Outcome, Reply
from stillroom.core.errors import BadInput
from stillroom.core.provenance import Provenance
from stillroom.core.studies import ForecastStudy, PatternsStudy
from stillroom.core.tiles import ReportingPeriod
from stillroom.core.views import PivotView, ViewValue
from stillroom.project.copying import Copier
from stillroom.project.integrity import faults_in, recover
from stillroom.tables import steps
from stillroom.workspace import Workspace

BY_REGION = PivotView(table="orders", rows=["region"], values=[ViewValue(line="sum(sales)")])


def own_sql(shop):
    read = Provenance.of_whole([shop.dataset("orders").version])
    outcome = Outcome(code="SELECT 4321 AS total", columns=["total"], rows=[[4321]], count=1, read=read)
    return Reply(status="answered", text="It is 4,321.", outcome=outcome, read=read)


def test_next_months_file_reaches_every_tile_but_a_frozen_one(shop, pinned, sales, write):
    reports = shop.reports
    pinned("show sum(sales) from orders")
    reports.pin_view(BY_REGION)
    pinned(shop.studies.run(ForecastStudy(table="orders", time="day", value="sales", unit="week", ahead=2)))
    frozen = reports.freeze(pinned("show sum(sales) from orders"))
    pinned(own_sql(shop))
    before = reports.page().blocks

    refresh = shop.refreshing.replace(write(sales, "later.csv"), "orders")
    total, pivot, forecast, kept, sql = reports.page().blocks
    assert total.headline.value == pivot.grids[0].rows[-1][1] == sales.sales.sum() != before[0].headline.value
    assert forecast.grids[0].rows[0][0] > before[2].grids[0].rows[0][0]
    assert not (total.warning or pivot.warning or forecast.warning)
    assert kept.headline == before[0].headline and kept.warning.startswith("Frozen on ")
    assert "table has changed" in sql.warning and not (sql.text or sql.grids) and before[4].grids
    assert [failure.name for failure in refresh.failed] == [sql.title] and total.title in refresh.refreshed
    assert reports.block_of(reports.thaw(frozen)).headline == total.headline


async def test_a_tile_follows_a_renamed_column_and_shows_nothing_without_it(shop, pinned):
    tiles = [pinned("show sum(sales) from orders by region"), shop.reports.pin_view(BY_REGION)]
    rows = [shop.reports.block_of(tile).grids[0].rows for tile in tiles]
    shop.tables.add_step(shop.dataset("orders"), steps.Rename(column="region", name="area"))
    assert [shop.reports.block_of(tile).grids[0].rows for tile in tiles] == rows
    shop.tables.add_step(shop.dataset("orders"), steps.Drop(columns=["area"]))
    for block in shop.reports.page().blocks:
        assert (
            "“region”" in block.warning
            and block.title == "Sales by region"
            and not (block.text or block.grids or block.charts)
        )
    assert len((await shop.checker.check(rerun=True)).failed) == 2
    with pytest.raises(BadInput, match="no figures to keep"):
        shop.reports.freeze(tiles[0])


def test_a_changed_measure_reaches_a_tile(shop, pinned):
    shop.catalogues.teach_measure("orders", "fee", "sum(sales) * 2")
    tile = pinned("show fee from orders")
    before = shop.reports.block_of(tile).headline.value
    shop.catalogues.teach_measure("orders", "fee", "sum(sales) * 4")
    assert shop.reports.block_of(tile).headline.value == 2 * before


def test_a_study_that_makes_a_table_makes_none_as_a_tile(shop, pinned):
    tile = pinned(
        shop.studies.run(PatternsStudy(kind="segments", table="orders", columns=["sales", "profit"], count=2))
    )
    tables = shop.project.datasets.all()
    assert shop.reports.block_of(tile).grids and shop.project.datasets.all() == tables


def test_a_model_of_an_earlier_table_shows_its_figures_only_if_it_is_frozen(finished):
    (tile,) = (tile for tile in finished.reports.tiles() if tile.model)
    headline = finished.project.models[tile.model].result.headline
    assert finished.reports.block_of(tile).text == headline
    finished.tables.add_step(finished.dataset(), steps.Filter(condition="amount > 12"))
    page = finished.reports.page()
    assert "since the model was built" in page.blocks[0].warning and headline not in repr(page)
    assert "Limits" not in [block.title for block in page.closing]
    block = finished.reports.block_of(finished.reports.freeze(tile))
    assert block.text == headline and "had already changed" in block.warning


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("show sum(sales) from orders by region where year(day) = 2024", "Sales by region in 2024"),
        ("show sum(sales) from orders by customer_name top 5", "Top 5 customers by sales"),
        ("show count() from orders where region = 'West'", "Number of orders for West"),
        ("test compare: list sales from orders by category", "Difference in sales by category"),
    ],
)
def test_an_answer_is_titled_by_what_it_shows(shop, pinned, line, title):
    assert shop.reports.block_of(pinned(line)).title == title


def test_a_tile_shows_its_chart_its_table_or_both(shop):
    tile = shop.reports.pin_view(BY_REGION)
    shop.reports.add_note(tile.subject, "Checked.")
    for shows, wanted in {"table": (0, 1), "chart": (1, 0), "both": (1, 1)}.items():
        block = shop.reports.block_of(shop.reports.change(tile, shows=shows, width=5))
        assert (len(block.charts), len(block.grids), block.width) == (*wanted, 5)
        assert block.points[0].startswith("Checked.")
    with pytest.raises(BadInput, match="units wide"):
        shop.reports.change(tile, width=13)


def test_with_no_tile_every_answer_is_exported_whole(workspace, write):
    workspace.add([write(pd.DataFrame({"item": [f"i{n}" for n in range(10_050)], "cost": range(10_050)}))])
    for line in ("list item, cost", "show sum(cost)"):
        message = workspace.chats.record(workspace.chats.open().id, line, workspace.questions.run(line))
    listing, total = workspace.reports.page().blocks
    assert len(listing.grids[0].rows) == 10_050 and listing.grids[0].rows[-1] == ["i10049", 10_049]
    assert not listing.grids[0].note and total.headline
    workspace.reports.pin(message)
    workspace.reports.pin_view(PivotView(table="table", line="list item, cost"))
    assert [len(grid.rows) for block in workspace.reports.page().blocks for grid in block.grids] == [10_050]


def test_a_model_alone_does_not_keep_the_answers_out(finished):
    (answer,) = (tile for tile in finished.reports.tiles() if tile.message)
    title = finished.reports.block_of(answer).title
    finished.reports.remove(answer)
    titles = [block.title for block in finished.reports.page().blocks]
    assert titles == ["Predicting late", title]


def test_every_change_to_the_page_is_undone_and_redone(shop, pinned):
    reports = shop.reports
    states = [([], "", [], None)]

    def state():
        report = reports.report()
        return reports.tiles(), report.title, report.slicers, report.period

    for change in (
        lambda: pinned("show sum(sales) from orders"),
        lambda: reports.add_text("A good month."),
        lambda: reports.move(reports.tiles()[1], 0),
        lambda: reports.freeze(reports.tiles()[1]),
        lambda: reports.change(reports.tiles()[1], view=BY_REGION, title="Regions"),
        lambda: reports.set_title("Review"),
        lambda: reports.set_period(ReportingPeriod(unit="year")),
        lambda: reports.first_dashboard("orders"),
        lambda: reports.choose(reports.report().slicers[0], ["West"]),
        lambda: reports.remove(reports.tiles()[0]),
    ):
        change()
        assert state() != states[-1]
        states.append(state())
    for earlier in reversed(states[:-1]):
        reports.undo()
        assert state() == earlier
    assert not reports.can_undo
    for later in states[1:]:
        reports.redo()
        assert state() == later
    assert not reports.can_redo and faults_in(shop.project) == []


def test_a_pinned_query_outlives_its_chat(shop, pinned):
    for asked in ("show sum(sales) from orders by region", own_sql(shop)):
        tile = pinned(asked)
        shop.reports.add_note(tile.subject, "Checked.")
        shop.chats.delete(shop.project.messages[tile.message].chat)
    for move in (shop.reports.undo, shop.reports.undo, shop.reports.redo, shop.reports.redo):
        move()
    (block,) = shop.reports.page().blocks
    assert (block.title, len(block.grids[0].rows), len(block.charts), len(block.points)) == ("Sales by region", 3, 1, 1)


def test_the_notebook_gives_the_tiles_figures_as_they_are_narrowed(shop, pinned, sales, tmp_path, monkeypatch):
    shop.reports.pin_view(BY_REGION)
    shop.reports.freeze(pinned("show sum(sales) from orders by category"))
    shop.reports.set_period(ReportingPeriod(unit="month"))
    book = nbformat.read(shop.reports.export(tmp_path / "a.ipynb")[0], 4)
    monkeypatch.chdir(tmp_path)
    shown = []
    for cell in [cell for cell in book.cells if cell.cell_type == "code"][1:]:
        exec(cell.source, {"display": shown.append})
    totals = [sales[sales.day.between(first, "2024-12-31")].sales.sum() for first in ("2024-12-01", "2023-01-01")]
    assert [frame.iloc[:, 1].sum() for frame in shown] == totals
    assert "Dec 2024" in book.cells[2].source and "Frozen on" in str(book)


async def test_recovery_loses_a_damaged_tile_and_one_whose_message_is_lost(shop, pinned, tmp_path):
    pinned(Reply(status="answered", text="A marked answer"))
    shop.reports.add_text("A marked text")
    kept = shop.reports.freeze(shop.reports.pin_view(BY_REGION))
    shop.reports.set_title("Review")
    damaged = tmp_path / "damaged.stillroom"
    shop.project.database.copy(damaged)
    damaged.write_bytes(damaged.read_bytes().replace(b"A marked", b"A Marked"))
    lost = recover(damaged, tmp_path / "new.stillroom")
    assert {"A tile of the report.", "1 tile of the report, with what was pinned there."} <= set(lost)
    new = Workspace(tmp_path / "new.stillroom")
    assert (new.reports.tiles(), new.reports.title(), faults_in(new.project)) == ([kept], "Review", [])
    await new.close()


async def test_a_format_1_project_keeps_its_report_and_a_model_brings_its_tile(finished, workspace):
    model, answer = finished.reports.tiles()
    assert (model.model, model.place, answer.place) == (finished.project.models.ids()[0], 1, 2) and answer.message
    finished.reports.change(model, title="Who is late")
    Copier(finished.project, workspace.project, workspace.scratch).bring(finished.project.models.all())
    (block,) = workspace.reports.page().blocks
    assert block.title == "Who is late" and block.charts and not block.warning


def test_ask_pins_an_answer_and_nothing_else(stillroom, write, sales, tmp_path):
    stillroom("add", "p.stillroom", write(sales, "orders.csv"))
    questions = '{"question": "Total sales by region"}\n{"question": "zorb blat"}\n'
    stillroom("ask", "p.stillroom", "-", "--pin", "--json", "--model", "none", lines=questions)
    opened = Workspace(tmp_path / "p.stillroom")
    assert [opened.reports.block_of(tile).title for tile in opened.reports.tiles()] == ["Sales by region"]
    opened.close_files()
