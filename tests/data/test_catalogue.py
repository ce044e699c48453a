"""The catalogue's guesses, and the analyst's corrections."""

from datetime import date

import pytest

from stillroom.core.catalogue import Format, Link
from stillroom.core.errors import BadInput
from stillroom.queries.inferring.levels import ordered_levels
from stillroom.queries.parsing import parse
from stillroom.queries.resolving import resolve
from stillroom.queries.running import Runner
from stillroom.tables.steps import Rename
from stillroom.workspace import Workspace

LINES = "Order No,Order Date,Sales,Profit,Qty\n7,2024-01-15,100,50,1\n7,2024-01-15,300,30,2\n8,2024-02-20,600,20,3\n"


def add(workspace, write, **tables):
    workspace.imports.add([write(text, f"{name}.csv") for name, text in tables.items()])
    return workspace.catalogues.current()


def figure(workspace, line):
    catalogue = workspace.catalogues.current()
    paths = {name: workspace.tables.rows(version) for name, version in workspace.project.current_versions().items()}
    return Runner(workspace.tables.engine, catalogue, paths).run(resolve(parse(line), catalogue)).rows[0][0]


async def test_only_amounts_add_up(workspace, write):
    roles = {
        "amount": "Sales,net_amt,QUANTITYORDERED,TotalPrice,no_of_orders,pageViews,Hours Worked,tax_amount,Cnt",
        "level": "UNITPRICE,Age,Unit Cost,tax_rate,Avg Sales,Salary,Days to Ship,Years at Company,cost_per_click,xyzzy",
        "identifier": "CustomerID,invoice_num,ORDERNUMBER,emp no",
        "code": "zip,Postal Code",
    }
    expected = {name: role for role, names in roles.items() for name in names.split(",")}
    rows = "".join(",".join([str(value)] * len(expected)) + "\n" for value in (120, 345, 345, 781))
    table = add(workspace, write, mixed=",".join(expected) + "\n" + rows).tables[0]
    assert {column.name: column.role for column in table.columns} == expected


async def test_lines_are_not_counted_as_orders(workspace, write):
    catalogue = add(workspace, write, Orders=LINES)
    table = catalogue.tables[0]
    assert (table.row, table.main_amount, table.main_date) == ("order line", "Sales", '"Order Date"')
    assert "order" not in table.row_words
    assert "revenue" in table.column("Sales").words
    assert catalogue.reporting_date == date(2024, 2, 20)
    assert figure(workspace, 'show "order value"') == 500
    assert figure(workspace, "show margin") == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [("discount", "0.15", ""), ("Discount", "15", "0"), ("disc_pct", "15", "0"), ("Discount", "15%", "0%"),
     ("discount_amt", "30", "0"), ("Discount", "$30", "$0")],
)  # fmt: skip
async def test_revenue_takes_off_the_discount(workspace, write, heading, first, second):
    add(workspace, write, sales=f"item,unit_price,qty,{heading}\na,100,2,{first}\nb,10,3,{second}\n")
    assert figure(workspace, "show revenue") == pytest.approx(200)
    assert figure(workspace, 'show "gross revenue"') == 230


async def test_a_discount_of_unknown_kind_gives_no_revenue_until_it_is_corrected(workspace, write):
    table = add(workspace, write, sales="price,qty,discount\n100,2,12.34\n10,3,1.07\n").tables[0]
    assert table.measure("revenue") is None
    workspace.catalogues.correct_column("sales", "discount", role="amount", format=Format(style="money"))
    assert figure(workspace, "show revenue") == pytest.approx(216.59)


async def test_links_need_both_headings_and_values(workspace, write):
    catalogue = add(
        workspace,
        write,
        sales="id,product_id,shipVia,qty,rating\n1,1,1,2,1\n2,1,2,1,2\n3,2,2,2,2\n",
        products="id,name,price,cost\n1,salt,10,4\n2,rice,5,1\n",
        shippers="id,name\n1,Swift\n2,Slow\n",
    )
    assert {(link.child, link.column, link.parent) for link in catalogue.links} == {
        ("sales", "product_id", "products"),
        ("sales", "shipVia", "shippers"),
    }
    assert [(each.name, each.key, each.label) for each in catalogue.table("products").things] == [
        ("product", "id", "name")
    ]
    assert figure(workspace, "show revenue") == 40
    assert figure(workspace, "show profit") == 26
    workspace.catalogues.remove_link(next(link for link in catalogue.links if link.parent == "products"))
    assert workspace.catalogues.current().table("sales").measure("revenue") is None
    with pytest.raises(BadInput, match="repeat"):
        workspace.catalogues.add_link(Link(child="products", column="id", parent="sales", key="product_id"))


async def test_flags_rates_and_dates_in_parts(workspace, write):
    text = (
        "Yr,Month,churn,backup,sex,visits,signups,signup_rate\n2023,Jan,1,Yes,F,1000,10,0.01\n"
        "2023,Nov,0,No,M,10,5,0.5\n2024,Feb,0,No internet service,F,40,10,0.25\n2022,Dec,0,Yes,M,50,30,0.6\n"
    )
    catalogue = add(workspace, write, figures=text)
    table = catalogue.tables[0]
    assert (table.main_date, catalogue.reporting_date) == ("date(Yr, Month)", date(2024, 2, 29))
    assert table.column("backup").yes == ["Yes"]
    assert "left" in table.column("churn").yes_words
    assert "women" in table.column("sex").value_words["F"]
    assert figure(workspace, 'show "retention rate"') == 0.75
    assert figure(workspace, f'show "{table.column("signup_rate").pooled}"') == pytest.approx(0.05)


@pytest.mark.parametrize(
    "levels",
    [["Low", "Medium", "High", "Unknown"], ["Under 18", "18-24", "25-34", "65+"], ["Disagree", "Neutral", "Agree"],
     ["<$25k", "$25k-$100k", "$100k+"], ["Week 2", "Week 10"], ["0-6 months", "1-2 years"]],
)  # fmt: skip
def test_levels_come_in_their_order(levels):
    assert ordered_levels(levels[::-1]) == levels


@pytest.mark.parametrize(
    ("formula", "value"),
    [("Profit / Sales", 0.1), ("Sales * Qty", 2500), ("1 - Profit / Sales", 0.9), ("margin * 100", 10),
     ("max(Sales)", 600), ('CASE WHEN "Qty" > 1 THEN "Profit" ELSE 0 END / NULLIF("Sales", 0)', 0.05)],
)  # fmt: skip
async def test_a_taught_measure_is_a_summary(workspace, write, formula, value):
    add(workspace, write, lines=LINES)
    workspace.catalogues.teach_measure("lines", "mine", formula)
    assert figure(workspace, "show mine") == pytest.approx(value)


async def test_corrections_outlive_steps_and_the_next_file(workspace, write):
    first = add(workspace, write, lines=LINES)
    assert workspace.catalogues.current() is first
    workspace.catalogues.correct_column("lines", "Profit", role="level")
    workspace.catalogues.teach_measure("lines", "gain", "Profit / Qty")
    workspace.tables.add_step(workspace.dataset(), Rename(column="Profit", name="Surplus"))
    later = write(LINES + "9,2024-03-15,50,20,4\n", "later.csv")
    workspace.refreshing.replace(later)
    assert workspace.catalogues.current().tables[0].column("Surplus").summary == "avg"
    assert figure(workspace, "show gain") == 12


async def test_a_colleagues_corrections_wait_until_they_are_accepted(workspace, write, tmp_path, monkeypatch):
    add(workspace, write, lines=LINES)
    workspace.catalogues.set_fiscal_start(4)
    workspace.catalogues.teach_word("lines", "gain", "Profit")
    monkeypatch.setenv("STILLROOM_HOME", str(tmp_path / "colleague"))
    theirs = Workspace(workspace.project.path, read_only=True)
    try:
        assert theirs.catalogues.current().fiscal_start == 1
        for lesson in theirs.project.lessons.all():
            theirs.lessons.accept(lesson)
        assert theirs.catalogues.current().fiscal_start == 4
        assert "gain" in theirs.catalogues.current().tables[0].column("Profit").words
    finally:
        await theirs.close()


async def test_removing_a_table_removes_its_guesses(workspace, write):
    add(workspace, write, lines=LINES, staff="name,band\nAda,Zebra 1\nBo,Zebra 2\n")
    assert b"Zebra" in workspace.project.guesses.all()[0].model_dump_json().encode()
    await workspace.remove(workspace.plan_removal(workspace.dataset("staff")))
    assert [table.name for table in workspace.catalogues.current().tables] == ["lines"]
    assert b"Zebra" not in workspace.project.path.read_bytes()


async def test_a_discount_of_unknown_size_gives_gross_revenue_only(workspace, write):
    table = add(workspace, write, sales="price,qty,discount_applied\n100,2,yes\n10,3,no\n").tables[0]
    assert table.measure("revenue") is None
    assert figure(workspace, 'show "gross revenue"') == 230
