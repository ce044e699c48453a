"""A name that is in use never comes to stand for another column."""

import pytest

from stillroom.core.errors import BadInput
from stillroom.core.views import PivotView, ViewValue
from stillroom.data.lessons import present_names
from stillroom.tables import steps

TOTAL = PivotView(table="orders", rows=["region"], values=[ViewValue(line="sum(sales)")])
USES = {
    "a tile": lambda shop: shop.reports.pin_view(TOTAL),
    "a slicer": lambda shop: shop.reports.add_slicer("orders", "sales"),
    "the lesson": lambda shop: shop.catalogues.teach_measure("orders", "twice", "2 * sum(sales)", "Typed"),
    "the table “saved”": lambda shop: shop.refreshing.save_view(TOTAL, "saved"),
    "the table “large”": lambda shop: step(shop, steps.Filter(condition="sales > 500"), "large"),
    "an answer": lambda shop: shop.chats.record(
        shop.chats.open().id, "total", shop.questions.run("show sum(sales) from orders")
    ),
}


def step(shop, step, new_name=""):
    return shop.tables.add_step(shop.dataset("orders"), step, new_name)


def rename(shop, column, name):
    return step(shop, steps.Rename(column=column, name=name))


def total(shop, tile):
    return shop.reports.block_of(tile).grids[0].rows[-1][1]


@pytest.mark.parametrize("user", USES)
def test_a_former_name_that_is_in_use_is_not_given_away(shop, user):
    USES[user](shop)
    before = rename(shop, "sales", "gross")
    for taking in (steps.Rename(column="profit", name="sales"), steps.Compute(name="sales", formula="profit")):
        with pytest.raises(BadInput, match=f"“gross” still goes by it in {user}"):
            step(shop, taking)
    assert shop.dataset("orders") == before
    assert "sales" in shop.project.current(rename(shop, "gross", "sales")).names


def test_a_name_that_nothing_uses_is_free_and_undo_does_not_change_what_it_shows(shop, sales):
    rename(shop, "sales", "gross")
    dataset = rename(shop, "profit", "sales")
    tile = shop.reports.pin_view(TOTAL)
    with pytest.raises(BadInput, match="a tile of the report"):
        shop.tables.undo(dataset)
    assert total(shop, tile) == sales[sales.day < "2025"].profit.sum()
    assert "sales" not in present_names(shop.project.current(step(shop, steps.Drop(columns=["sales"]))))


def test_undo_of_a_plain_rename_keeps_the_tile(shop, sales):
    tile = shop.reports.pin_view(TOTAL)
    shop.tables.redo(shop.tables.undo(rename(shop, "sales", "gross")))
    assert total(shop, tile) == sales[sales.day < "2025"].sales.sum()
