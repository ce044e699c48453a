"""Editing a query, and the edits that are offered for one."""

import random
from datetime import date

import numpy as np
import pandas as pd
import pytest

from stillroom.core.catalogue import Catalogue, ColumnMeaning, Link, Measure, TableMeaning
from stillroom.core.errors import BadInput
from stillroom.core.query import Drawn, query_of
from stillroom.queries import editing
from stillroom.queries.offers import Offers
from stillroom.queries.parsing import parse
from stillroom.queries.printing import line_of
from stillroom.queries.resolving import resolve, resolve_line
from stillroom.queries.running import Runner
from stillroom.tables.engine import Engine

SALES = TableMeaning(
    name="sales",
    main_date="day",
    measures=[Measure(name="basket", line="sum(amount) / count()")],
    columns=[
        ColumnMeaning(name="day", type="date", role="date"),
        ColumnMeaning(name="shop", type="text", role="category", distinct=3),
        ColumnMeaning(name="method", type="text", role="category", distinct=2),
        ColumnMeaning(name="amount", type="number", role="amount", summary="sum"),
        ColumnMeaning(name="price", type="number", role="level", summary="avg"),
        ColumnMeaning(name="late", type="boolean", role="flag", summary="share", distinct=2),
    ],
)
SHOPS = TableMeaning(
    name="shops",
    columns=[
        ColumnMeaning(name="code", type="text", role="identifier", distinct=3),
        ColumnMeaning(name="region", type="text", role="category", distinct=2),
    ],
)
CATALOGUE = Catalogue(
    tables=[SALES, SHOPS],
    links=[Link(child="sales", column="shop", parent="shops", key="code")],
    reporting_date=date(2024, 6, 30),
)
VALUES = {"shop": ["a", "b", "c"], "method": ["Card", "Cash"], "region": ["North", "South"]}


def read(line):
    return resolve(parse(line), CATALOGUE, "sales")


def part(text):
    return resolve_line(text, CATALOGUE, "sales")


def offered(statement):
    offers = Offers(statement, CATALOGUE, lambda name: VALUES.get(name.name, []))
    parts = offers.parts(statement.mark if isinstance(statement, Drawn) else "")
    return [*(edit for each in parts for edit in each.edits()), *offers.additions()]


@pytest.mark.parametrize(
    ("line", "edit", "parts", "expected"),
    [
        (
            "show sum(amount) by shop having sum(amount) > 9 top 2 by sum(amount)",
            editing.change_figure,
            ["sum(amount)", "avg(amount)"],
            "show avg(amount) by shop having sum(amount) > 9 top 2 by avg(amount)",
        ),
        (
            "show sum(amount), count() by shop top 2",
            editing.remove_figure,
            ["sum(amount)"],
            "show count() by shop top 2 by sum(amount)",
        ),
        (
            "show count() where method = 'Card' or late",
            editing.add_condition,
            ["shop = 'a'"],
            "show count() where (method = 'Card' or late) and shop = 'a'",
        ),
        (
            "show count() where (method = 'Card' or late) and shop = 'a'",
            editing.remove_condition,
            ["shop = 'a'"],
            "show count() where method = 'Card' or late",
        ),
        (
            "show growth(count()) by month(day) where month(day) >= '2024-02'",
            editing.change_group,
            ["month(day)", "quarter(day)"],
            "show growth(count()) by quarter(day) where month(day) >= '2024-02'",
        ),
        ("show growth(count()) by month(day)", editing.change_group, ["month(day)", "shop"], "show count() by shop"),
        (
            "show percent_of_total(count() within shop) by shop, method top 1 per shop",
            editing.change_group,
            ["shop", "region"],
            "show percent_of_total(count() within region) by region, method top 1 per region",
        ),
        ("chart bar: show percent_of_total(count()) by shop top 2", editing.remove_group, ["shop"], "show count()"),
        (
            "chart heatmap: show count() by shop, method",
            editing.remove_group,
            ["shop"],
            "chart bar: show count() by method",
        ),
        (
            "chart bar panels: show count() by shop, method",
            editing.add_group,
            ["late"],
            "chart bar panels: show count() by shop, late, method",
        ),
    ],
)
def test_an_edit_changes_its_part_and_what_leans_on_it(line, edit, parts, expected):
    assert edit(read(line), *map(part, parts)) == read(expected)


def test_a_window_takes_the_place_of_another():
    growth = read("show growth(count()) by month(day)")
    moving = editing.set_window(growth, part("growth(count())"), "moving", 3)
    assert moving == read("show moving(count(), 3) by month(day)")
    assert editing.set_window(growth, part("growth(count())"), "") == read("show count() by month(day)")


def test_a_typed_value_stays_a_value():
    def typed(line, text):
        return next(edit for edit in offered(read(line)) if edit.title == "Another Value…").result(text)

    assert typed("show count() where amount > 5", " -2.5 ") == read("show count() where amount > -2.5")
    assert typed("show count() where shop = 'a'", "x' or late") == read("show count() where shop = 'x'' or late'")
    with pytest.raises(BadInput, match="“1,5” is not a number"):
        typed("show count() where amount > 5", "1,5")


def test_only_edits_that_suit_are_offered():
    def titles(line):
        return {edit.title for edit in offered(read(line))}

    assert "Running Total" in titles("show sum(amount) by month(day)") - titles("show sum(amount) by shop")
    assert "Share of the Total" in titles("show sum(amount) by shop") - titles("show avg(price) by shop")
    assert "Heat Map" in titles("chart bar: show count() by shop, method") - titles("chart bar: show count() by shop")
    assert "Average" not in titles("show distinct(shop)")


@pytest.fixture
def runner(tmp_path):

    chance = np.random.default_rng(0)
    sales = {name: chance.choice(VALUES[name], 60) for name in ("shop", "method")}
    sales["day"] = (pd.Timestamp("2023-01-01") + pd.to_timedelta(chance.integers(0, 540, 60), "D")).date
    sales |= {"amount": chance.random(60) * 90, "price": chance.random(60), "late": chance.random(60) < 0.3}
    pd.DataFrame(sales).to_parquet(tmp_path / "sales")
    pd.DataFrame({"code": VALUES["shop"], "region": ["North", "South", "North"]}).to_parquet(tmp_path / "shops")
    engine = Engine(tmp_path)
    yield Runner(engine, CATALOGUE, {name: tmp_path / name for name in ("sales", "shops")})
    engine.close()


@pytest.mark.parametrize(
    "line",
    [
        "show count()",
        "chart line: show year_growth(sum(amount)) by month(day) where day >= '2024-01' having count() > 1",
        "chart bar stacked: show sum(amount) by shop, method top 1 per shop",
        "chart histogram: list amount where not late",
        "list shop, amount top 3 by amount",
        "any where amount > 50",
    ],
)
def test_any_run_of_offered_edits_gives_a_query_that_runs(runner, line):
    chance = random.Random(line)
    for _ in range(4):
        statement = read(line)
        for _ in range(6):
            by_heading = {}
            for edit in offered(statement):
                by_heading.setdefault(edit.under[:1], []).append(edit)
            result = chance.choice(chance.choice(list(by_heading.values()))).result
            if not callable(result):
                statement = result
                assert read(line_of(statement)) == statement
                assert runner.run(query_of(statement)).titles
