"""Preparing tables: steps, formulas, undo, quality and replacing a source."""

from collections import Counter
from datetime import date

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import rows_of
from stillroom.core.errors import BadInput
from stillroom.tables import steps
from stillroom.tables.expressions import check_expression
from stillroom.tables.keys import sample_keys, suggest_keys
from stillroom.tables.quality import column_detail, find_faults
from stillroom.tables.records import LINE, Reading, View
from stillroom.tables.sql import name_sql

SALES = "shop,item,qty,price\nN,pen/red,2,1.5\nS,ink/blue,,4.25\nN,pad,3,2\nN,pad,3,2\n"


@pytest.fixture
def sales(workspace, write):
    return workspace.imports.add([write(SALES, "sales.csv")])[0]


def version_of(workspace, dataset):
    return workspace.project.current(dataset)


def column_after(workspace, dataset, step, name):
    names, *rows = rows_of(workspace, workspace.tables.add_step(dataset, step))
    return [row[names.index(name)] for row in rows]


@pytest.mark.parametrize(
    ("step", "name", "values"),
    [
        (steps.Rename(column="qty", name='a "b"'), 'a "b"', [2, None, 3, 3]),
        (steps.Retype(column="qty", reading=Reading(type="text")), "qty", ["2", None, "3", "3"]),
        (steps.Retype(column="price", reading=Reading(type="integer")), "price", [None, None, 2, 2]),
        (steps.Fill(column="qty", value="2.5"), "qty", [2, 2.5, 3, 3]),
        (steps.Replace(column="shop", old="N", new="O'Hare"), "shop", ["O'Hare", "S", "O'Hare", "O'Hare"]),
        (steps.Replace(column="item", old="p", new="", inside=True), "item", ["en/red", "ink/blue", "ad", "ad"]),
        (steps.Blank(column="price", condition="price > 4"), "price", [1.5, None, 2, 2]),
        (steps.Split(column="item", at="/"), "item_2", ["red", "blue", None, None]),
        (steps.Compute(name="v", formula="QTY * price"), "v", [3, None, 6, 6]),
        (steps.Compute(name="v", formula="1 / (qty - 2)"), "v", [None, None, 1, 1]),
        (steps.Filter(condition="shop = 'N' and qty > 2"), "item", ["pad", "pad"]),
        (steps.Deduplicate(), "item", ["pen/red", "ink/blue", "pad"]),
        (steps.Deduplicate(columns=["shop"]), "item", ["pen/red", "ink/blue"]),
        (steps.Group(by=["shop"], how="sum", of=["qty"]), "sum of qty", [8, None]),
        (steps.Pivot(by=["item"], across="shop", how="sum", of="price"), "N", [None, 4, 1.5]),
        (steps.Unpivot(columns=["qty", "price"]), "value", [2, 1.5, None, 4.25, 3, 2, 3, 2]),
        (steps.Drop(columns=["qty"]), "shop", ["N", "S", "N", "N"]),
    ],
)
def test_a_step_gives_the_right_values_and_can_be_undone(workspace, sales, step, name, values):
    before = rows_of(workspace, sales)
    assert workspace.tables.preview(version_of(workspace, sales), step, 0).count == len(values)
    assert column_after(workspace, sales, step, name) == values
    undone = workspace.tables.undo(workspace.project.datasets[sales.id])
    assert rows_of(workspace, undone) == before
    assert version_of(workspace, workspace.tables.redo(undone)).steps == [step]


def test_retyping_uses_the_imports_parsers_and_warns_of_losses(workspace, write):
    (dataset,) = workspace.imports.add([write("k,v\na,31.01.2024\nb,soon\nc,later\n")])
    step = steps.Retype(column="v", reading=Reading(type="date", order="dmy"))
    assert workspace.tables.preview(version_of(workspace, dataset), step, 0).effects == [
        "2 values will be missing, such as “later”."
    ]
    assert column_after(workspace, dataset, step, "v") == [date(2024, 1, 31), None, None]


def test_rows_keep_their_source_line(workspace, sales):
    dataset = workspace.tables.add_step(sales, steps.Filter(condition="qty = 3"))
    assert workspace.tables.pages(version_of(workspace, dataset)).read(0, 9)[LINE].to_pylist() == [4, 5]


def test_an_edit_that_breaks_a_later_step_is_refused(workspace, sales):
    with pytest.raises(BadInput, match=r"Step 2.*no column named “qty”"):
        workspace.tables.set_steps(sales, [steps.Drop(columns=["qty"]), steps.Fill(column="qty", value="0")], "edit")
    assert workspace.project.datasets[sales.id] == sales


def test_join_suggests_its_key_and_tells_of_unmatched_and_multiplied_rows(workspace, write, sales):
    (shops,) = workspace.imports.add([write("Shop,price\nN,9\nN,8\nW,7\n", "shops.csv")])
    sides = [(workspace.tables.rows(v), v.columns) for v in (version_of(workspace, d) for d in (sales, shops))]
    assert suggest_keys(*(sample_keys(workspace.tables.engine, "", *side) for side in sides))[0] == ("shop", "Shop")
    step = steps.Join(other=shops.version, keys=[("shop", "Shop")])
    unmatched, multiplied = workspace.tables.preview(version_of(workspace, sales), step, 0).effects
    assert "1 row here, 1 there" in unmatched and "3 rows" in multiplied
    assert column_after(workspace, sales, step, "price_2") == [9, 8, None, 9, 8, 9, 8]


def test_a_code_with_leading_zeros_does_not_match_a_number(workspace, write):
    codes, numbers = workspace.imports.add([write("k,a\n007,x\n", "a.csv"), write("k,b\n7,y\n", "b.csv")])
    assert column_after(workspace, codes, steps.Join(other=numbers.version, keys=[("k", "k")]), "b") == [None]


def test_append_matches_columns_by_name(workspace, write, sales):
    (more,) = workspace.imports.add([write("QTY,Shop,note\n9,W,new\n", "more.csv")])
    assert rows_of(workspace, workspace.tables.add_step(sales, steps.Append(other=more.version)))[-1] == [
        "W",
        None,
        9,
        None,
        "new",
    ]


def test_reconcile(workspace, write):
    ours, theirs = workspace.imports.add(
        [write("no,sum\n1,5\n2,6\n3,7\n3,7\n", "a.csv"), write("no,sum\n1,5\n2,9\n3,7\n4,1\n", "b.csv")]
    )
    result = workspace.tables.add_step(ours, steps.Reconcile(other=theirs.version, keys=[("no", "no")]), "differences")
    assert rows_of(workspace, result)[1:] == [
        [2, "changed", "sum", 6, 9],
        [3, "only here", None, 7, None],
        [4, "only there", None, None, 1],
    ]
    assert workspace.project.datasets[ours.id] == ours


def test_near_duplicates(workspace, write):
    text = 'payee,sum\nAcme Ltd,50\n"LTD., ACME",50\nAcme Ltd,60\nJon Smithson,70\nJohn Smithson,70\nOther,70\n'
    (dataset,) = workspace.imports.add([write(text)])
    found = rows_of(workspace, workspace.tables.add_step(dataset, steps.FindDuplicates(same=["sum"], similar="payee")))
    assert [row[:2] for row in found[1:]] == [[1, 2], [1, 3], [2, 5], [2, 6]]


def test_a_sample_is_seeded_and_in_proportion(workspace, write):
    (dataset,) = workspace.imports.add([write(pd.DataFrame({"n": range(100), "kind": ["a"] * 80 + ["b"] * 20}))])
    first, again, other = (
        rows_of(workspace, workspace.tables.add_step(dataset, steps.Sample(rows=10, by=["kind"], seed=seed), "sample"))[
            1:
        ]
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert Counter(kind for _, kind in first) == {"a": 8, "b": 2}


@pytest.mark.parametrize(
    "formula",
    [
        "(SELECT 1)",
        "sum(a)",
        "a; DROP TABLE x",
        "read_text('x')",
        "getenv('HOME')",
        "random()",
        "now()",
        "row_number() OVER ()",
        "b",
        "a +",
        "*",
        "a.lower()",
        "(" * 3000,
    ],
    ids=lambda formula: formula[:20],
)
def test_a_formula_is_only_ever_row_wise(formula):
    with pytest.raises(BadInput):
        check_expression(formula, ["a"])


def test_the_engine_reads_nothing_outside_its_folder(workspace, write):
    with pytest.raises(BadInput, match=r"(?i)permission|disabled"):
        workspace.tables.engine.rows(f"SELECT * FROM read_csv('{write(SALES)}')")


@given(
    name=st.text("a\"'.;- %*?$(é", max_size=8).map("x{}y".format).filter(lambda name: "  " not in name),
    value=st.text("a\"'\\;-%?", min_size=1, max_size=6),
)
def test_any_name_and_value_stay_text(workspace, write, name, value):
    (dataset,) = workspace.imports.add([write(pd.DataFrame({"n": [1, 2], name: ["a", None]}))])
    dataset = workspace.tables.add_step(dataset, steps.Fill(column=name, value=value))
    assert column_after(workspace, dataset, steps.Compute(name="copy", formula=name_sql(name)), "copy") == ["a", value]


def test_find_filter_and_sort(workspace, sales):
    def items(**view):
        return workspace.tables.pages(version_of(workspace, sales), View(**view)).read(0, 9)["item"].to_pylist()

    assert items(find="BLUE") == ["ink/blue"]
    assert items(sort="qty", descending=True) == ["pad", "pad", "pen/red", "ink/blue"]
    assert items(condition="price > 100") == []


def test_every_fault_has_a_fix_that_works(workspace, write):
    frame = pd.DataFrame({"city": ["NY"] * 6 + ["ny ", "N.Y.", "A+", "A-"], "age": [30, 30, None, 200, *range(31, 37)]})
    (dataset,) = workspace.imports.add([write(frame)])

    def faults():
        version = version_of(workspace, dataset)
        return find_faults(workspace.tables.engine, workspace.tables.rows(version), version.columns, version.rows)

    assert [fault.kind for fault in faults()] == ["Duplicates", "Spellings", "Impossible values", "Gaps"]
    for _ in range(6):
        dataset = workspace.tables.add_step(dataset, faults()[0].fix) if faults() else dataset
    assert faults() == []
    assert {city for city, _ in rows_of(workspace, dataset)[1:]} == {"NY", "A+", "A-"}


def test_a_profile_finds_outliers(workspace, write):
    (dataset,) = workspace.imports.add([write(pd.DataFrame({"k": "x", "v": [*range(20), 500]}))])
    version = version_of(workspace, dataset)
    detail = column_detail(workspace.tables.engine, workspace.tables.rows(version), version.column("v"))
    assert (detail.outliers, detail.figures["Median"], detail.distinct) == (1, 10, 21)


def test_replacing_the_source_replays_steps_and_says_what_changed(workspace, write, sales):
    dataset = workspace.tables.add_step(sales, steps.Compute(name="value", formula="qty * price"))
    june = write("SHOP;Qty;price;till\nW;10;2,5;1\n", "june.csv")
    drop = workspace.refreshing.read(workspace.refreshing.successor(june, dataset.name))
    changes = [finding.text for finding in drop.changes("replace")[dataset.name] if finding.tone == "plain"]
    assert changes[:3] == ["Rows: 4 before, 1 now.", "New columns: “till”.", "Columns gone: “item”."]
    assert changes[-1] == "Total of “value”: 15 before, 25 now."
    workspace.refreshing.take(drop, "replace")
    assert rows_of(workspace, workspace.dataset())[1] == ["W", 10, 2.5, 1, 25]
