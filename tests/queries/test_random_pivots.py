"""Random views against pandas, and random lines against their views. SEEDS=200 in the environment tries more."""

import os
import random
from types import SimpleNamespace

import pandas as pd
import pytest

from linked_tables import random_tables, runner_on
from random_lines import Lines
from stillroom.core.query import query_of
from stillroom.core.views import PivotView, ViewSort, ViewValue
from stillroom.queries.parsing import parse
from stillroom.queries.pivoting.conditions import BLANK
from stillroom.queries.pivoting.lines import view_of
from stillroom.queries.pivoting.viewing import Viewer
from stillroom.queries.resolving import resolve

SEEDS = range(int(os.environ.get("SEEDS", "3")))
KEYS = ["branch", "method", "client", "size", "late", "Country", "year(day)", "month(day)", "weekday(day)"]
FILTERS = {"amount > 0": lambda rows: rows.amount > 0, "method = 'Card'": lambda rows: rows.method == "Card"}
VALUES = {
    "sum(amount)": lambda rows: rows.amount.sum(min_count=1),
    "count()": len,
    "avg(amount)": lambda rows: rows.amount.mean(),
    "median(amount)": lambda rows: rows.amount.dropna().median(),
    "distinct(client)": lambda rows: rows.client.nunique(),
    "typical": lambda rows: rows.amount.sum(min_count=1) / len(rows),
    "share(late)": lambda rows: rows.late.astype(float).mean(),
}


def viewer_on(tables, folder):
    return Viewer(runner_on(tables, folder), {name: SimpleNamespace(id=n, rows=50) for n, name in enumerate(tables)})


def invoices_of(tables):
    rows = pd.DataFrame(tables["Invoice"]).merge(
        pd.DataFrame(tables["Client"]), "left", left_on="client", right_on="name"
    )
    day = pd.to_datetime(rows.day)
    rows = rows.assign(**{"year(day)": day.dt.year, "month(day)": day.dt.strftime("%Y-%m-01")})
    return rows.assign(**{"weekday(day)": day.dt.day_name(), "amount": rows.amount.astype(float)})


def picked(rows, conditions):
    """By conditions as a grid gives them: `key = value`, or `key is missing`."""
    for condition in conditions:
        key, _, value = condition.removeprefix("Client.").removesuffix(" is missing").partition(" = ")
        wanted = {"true": True, "false": False}.get(value, int(value) if value.isdigit() else value.strip("'"))
        rows = rows[rows[key] == wanted] if value else rows[rows[key].isna()]
    return rows


def figure(line, rows):
    found = VALUES[line](rows) if len(rows) else None
    return None if pd.isna(found) else found


def random_view(chance):
    keys = chance.sample(KEYS, chance.choice([1, 2, 2, 3]))
    depth = chance.randint(1, len(keys))
    ways = ["value"] * 5 + ["percent_of_row", "percent_of_column", "percent_of_total"]
    lines = chance.choice([["sum(amount)", "count()"], chance.sample(list(VALUES), 2)])
    return PivotView(
        table="Invoice",
        rows=keys[:depth],
        columns=keys[depth:],
        values=[ViewValue(line=line, show_as=chance.choice(ways)) for line in lines],
        filters=chance.sample(list(FILTERS), chance.choice([0, 0, 1])),
        top=chance.choice([0, 0, 2, -1]),
        sort=chance.choice([None, ViewSort(descending=True), ViewSort(value=1)]),
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_each_cell_subtotal_and_total_is_the_figure_of_its_own_rows(seed, tmp_path):
    tables, chance = random_tables(seed), random.Random(seed)
    viewer, invoices = viewer_on(tables, tmp_path), invoices_of(tables)
    for view in (random_view(chance) for _ in range(10)):
        viewed, rows = viewer.run(view), invoices
        for line in view.filters:
            rows = rows[FILTERS[line](rows)]
        if any(value.show_as != "value" for value in view.values):
            rows = rows.dropna(subset={"year(day)", "month(day)"} & {*view.rows, *view.columns})
        grid = viewed.grid
        if not view.top and view.rows + view.columns not in (["year(day)"], ["month(day)"]):
            assert grid.row_kinds.count("plain") == len(rows.drop_duplicates(view.rows)) or not grid.row_kinds, view
        for place in chance.sample(range(len(grid.rows)), min(len(grid.rows), 5)) + [-1] * bool(grid.rows):
            down = picked(rows, viewed.conditions_of_row(place))
            for across, number, cell in zip(
                viewed.column_conditions, viewed.column_values, grid.rows[place], strict=True
            ):
                if number is None:
                    continue
                value = view.values[number]
                expected = figure(value.line, picked(down, across))
                if value.show_as != "value":
                    wholes = {"percent_of_row": down, "percent_of_column": picked(rows, across)}
                    whole = figure(value.line, wholes.get(value.show_as, rows))
                    expected = expected / whole if whole and expected is not None else None
                is_an_empty_period = cell == 0 and picked(down, across).empty
                assert is_an_empty_period or cell == pytest.approx(expected), (view, place, across)


def plain_cells(viewed):
    """Each of the innermost figures, with the conditions that pick it out."""
    grid = viewed.grid
    return {
        (frozenset(viewed.conditions_of_row(place) + viewed.column_conditions[column]), number): row[column]
        for place, row in enumerate(grid.rows)
        if not grid.row_kinds or grid.row_kinds[place] == "plain"
        for column, number in enumerate(viewed.column_values)
        if number is not None and column not in grid.total_columns and row[column] is not None
    }


def cells_of_line(viewer, line):
    viewed = viewer.run(PivotView(table="Invoice", line=line))
    keys = viewed.grid.labels
    return {
        (frozenset(viewed.conditions_of_row(place)), number): cell
        for place, row in enumerate(viewed.grid.rows)
        for number, cell in enumerate(row[keys:])
        if cell is not None
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_the_view_of_a_line_has_its_figures(seed, tmp_path):
    viewer, lines, shelved = viewer_on(random_tables(seed), tmp_path), Lines(seed), 0
    for line in (lines.line() for _ in range(30)):
        statement = resolve(parse(line), viewer.runner.catalogue)
        view = view_of(statement, viewer.runner.catalogue)
        viewed = viewer.run(view)
        if view.line:
            assert viewed.grid.rows == list(map(pytest.approx, viewer.runner.run(query_of(statement)).rows)), line
            continue
        shelved += 1
        cells, expected = plain_cells(viewed), cells_of_line(viewer, line)
        # A line has no row for what has no date.
        more = {key for key in cells.keys() - expected.keys() if any("is missing" in each for each in key[0])}
        assert {key: cells[key] for key in cells.keys() - more} == pytest.approx(expected), line
    assert shelved


def test_a_blank_has_a_label_of_its_own_and_comes_last(tmp_path):
    viewer = viewer_on(random_tables(0), tmp_path)
    view = PivotView(table="Invoice", rows=["size"], values=[ViewValue(line="count()")])
    assert [row[0] for row in viewer.run(view).grid.rows] == ["small", "medium", "large", BLANK, "Total"]
    falling = viewer.run(view.changed(sort=ViewSort(descending=True)))
    assert [row[0] for row in falling.grid.rows] == ["large", "medium", "small", BLANK, "Total"]


def test_a_client_with_invoices_in_two_branches_counts_once_in_the_total(tmp_path):
    tables = random_tables(0)
    values = [ViewValue(line="count()"), ViewValue(line="sum(Invoice.amount)")]
    grid = viewer_on(tables, tmp_path).run(PivotView(table="Client", rows=["Invoice.method"], values=values)).grid
    invoices = invoices_of(tables)
    assert [row[1] for row in grid.rows] == [*invoices.groupby("method").name.nunique(), 7]
    assert grid.rows[-1][2] == invoices.amount.sum()
    assert "only once in a total" in grid.note
