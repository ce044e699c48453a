import pytest

from stillroom.tables import steps


@pytest.fixture
def tile(shop):
    typed = {"outcome": ["profit"], "columns": ["sales,region,tier"]}
    options = {"references": ["region=West", "tier (customers)=Plain"], "interactions": ["sales*region"]}
    return shop.reports.pin_study(shop.statistics.study("regression", "orders", typed, options, "sales > 30"))


def figures(block):
    assert not block.warning
    return [cell for grid in block.grids for row in grid.rows for cell in row if isinstance(cell, float)]


def test_it_shows_the_findings_and_follows_slicers_and_steps(shop, tile, sales):
    reports = shop.reports
    block = reports.block_of(tile)
    findings = shop.statistics.run(tile.study).outcome.findings
    assert (block.title, block.text) == ("Linear Regression: profit, sales, region and tier", findings.text)
    assert [grid.apa.title for grid in block.grids] == [table.title for table in findings.tables]
    reports.choose(reports.add_slicer("orders", "category"), ["Lamps"])
    lamps = sales.query("day < '2025' and sales > 30 and category == 'Lamps'")
    assert f"It uses {len(lamps):,} rows" in reports.block_of(tile).text
    shop.tables.add_step(shop.dataset("orders"), steps.Filter(condition="sales < 500"))
    assert f"It uses {(lamps.sales < 500).sum():,} rows" in reports.block_of(tile).text
    frozen = reports.freeze(tile)
    assert reports.block_of(shop.project.tiles[frozen.id]).grids == frozen.frozen.block.grids


def test_it_follows_renamed_tables_and_columns_in_its_options(shop, tile):
    before = figures(shop.reports.block_of(tile))
    shop.tables.add_step(shop.dataset("orders"), steps.Rename(column="region", name="area = zone"))
    shop.tables.add_step(shop.dataset("orders"), steps.Rename(column="sales", name="takings"))
    shop.rename_table(shop.dataset("customers").id, "buyers")
    shop.rename_table(shop.dataset("orders").id, "bills")
    (tile,) = shop.reports.tiles()
    assert figures(shop.reports.block_of(tile)) == pytest.approx(before)
    assert shop.reports.study_of(tile).options == {
        "references": ["area = zone=West", "tier (buyers)=Plain"],
        "interactions": ["takings*area = zone"],
    }


def test_a_pinned_answer_outlives_its_chat(shop, tile, pinned):
    answer = pinned(shop.statistics.run(tile.study))
    wanted = figures(shop.reports.block_of(answer))
    shop.chats.delete(shop.project.chats.all()[0].id)
    assert [figures(shop.reports.block_of(each)) for each in shop.reports.tiles()] == [wanted, wanted]


async def test_it_goes_with_a_table_that_it_reads(shop, tile):
    await shop.remove(shop.plan_removal(shop.dataset("customers")))
    assert shop.reports.tiles() == []


@pytest.mark.parametrize("suffix", [".pdf", ".docx", ".xlsx", ".pptx", ".html", ".ipynb"])
def test_a_report_with_one_is_exported(shop, tile, tmp_path, suffix):
    (out,) = shop.reports.export(tmp_path / f"report{suffix}")
    assert out.stat().st_size > 2000
