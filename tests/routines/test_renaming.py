"""A table that is given another name."""

import pandas as pd
import pytest

from stillroom.core.chats import Message
from stillroom.core.errors import BadInput
from stillroom.core.tiles import Report, Slicer
from stillroom.core.views import PivotView, ViewSort, ViewValue
from stillroom.project.records import Job, Lesson
from stillroom.routines.renaming import Renaming

VIEW = PivotView(table="orders", rows=["customers.town"], values=[ViewValue(line="sum(amount)")])


@pytest.fixture
def shop(workspace, write):
    customers = pd.DataFrame({"id": range(1, 31), "town": ["Ayr", "Bath", "Cork"] * 10})
    days = pd.date_range("2024-01-01", periods=90)
    orders = pd.DataFrame({"day": days, "customer_id": list(range(1, 31)) * 3, "amount": [n * 1.5 for n in range(90)]})
    workspace.add([write(customers, "customers.csv"), write(orders, "orders.csv")])
    return workspace


def rename(workspace, old, new):
    return workspace.rename_table(workspace.dataset(old).id, new)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("show count() from orders where note = 'orders'", "show count() from \"All sold\" where note = 'orders'"),
        ("show sum(Orders.fee), count(orders) from c", 'show sum("All sold".fee), count("All sold") from c'),
        (
            "chart bar: show count() from c by a where has(orders)",
            'chart bar: show count() from c by a where has("All sold")',
        ),
        ('show count("All sold") from c', 'show count(if "All sold" is present) from c'),
        ("show  SUM(orders) from c", "show  SUM(orders) from c"),
    ],
)
def test_only_the_tables_name_changes_in_a_line(line, expected):
    assert Renaming("orders", "All sold", ["orders", "c"]).line(line) == expected


def test_tiles_lessons_links_saved_views_and_jobs_keep_working(shop, tmp_path):
    project = shop.project
    shop.catalogues.teach_measure("orders", "per head", "sum(amount) / count(customers)")
    reply = shop.questions.run('show "per head" from orders by customers.town')
    shop.reports.pin(project.messages.add(Message(chat=shop.chats.open().id, role="stillroom", text="", reply=reply)))
    shop.reports.pin_view(VIEW)
    project.reports.add(Report(slicers=[Slicer(table="orders", field="customers.town", values=["Ayr", "Cork"])]))
    saved = shop.refreshing.save_view(VIEW, "by town")
    for folder in ("in", "out"):
        (tmp_path / folder).mkdir()
    shop.schedules.save(Job(name="Monthly", table="orders"), tmp_path / "in", tmp_path / "out")

    def figures():
        blocks = [shop.reports.block_of(tile) for tile in shop.reports.tiles()]
        return [(block.warning, [row[1] for row in block.grids[0].rows]) for block in blocks]

    before = figures()
    rename(shop, "orders", "Sold 2024")
    rename(shop, "customers", "people we know")

    assert figures() == before and not any(warning for warning, _ in before)
    assert project.sources[project.current(saved).source].recipe.view.rows == ['"people we know".town']
    (job,) = project.jobs.all()
    assert job.table == "Sold 2024" and shop.schedules.here(job)
    assert not shop.waiting_for_acceptance() and not shop.reports.can_undo


def test_the_column_that_a_tile_is_sorted_by_follows(shop):
    shop.reports.pin_view(VIEW.changed(sort=ViewSort(value=0, at=["customers.town = 'Ayr'"])))
    rename(shop, "customers", "people")
    assert shop.reports.tiles()[0].view.sort.at == ["people.town = 'Ayr'"]


def test_a_lesson_that_waits_for_agreement_still_waits(shop):
    shop.project.lessons.add(Lesson(kind="measure", table="orders", name="double", value="2 * sum(amount)"))
    rename(shop, "orders", "sold")

    assert not shop.catalogues.current().table("sold").measure("double")
    assert "1 lesson" in shop.waiting_for_acceptance()


@pytest.mark.parametrize("name", ["", "  ", "Custo_mers", "x" * 200, "a\0b"])
def test_a_name_that_will_not_do_changes_nothing(shop, name):
    with pytest.raises(BadInput):
        rename(shop, "orders", name)

    assert [each.name for each in shop.project.datasets.all()] == ["customers", "orders"]
