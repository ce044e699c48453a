"""What a query's reply says, draws and records."""

from datetime import UTC, date, datetime
from types import SimpleNamespace

import pandas as pd
import pytest
from matplotlib.figure import Figure

from stillroom.charts.draw import draw
from stillroom.core.catalogue import Catalogue, ColumnMeaning, Format, Link, Measure, TableMeaning, Thing
from stillroom.core.colours import colours
from stillroom.core.errors import BadInput
from stillroom.core.formatting import written
from stillroom.queries import provenance
from stillroom.queries.answering import answer
from stillroom.queries.behind import rows_behind
from stillroom.queries.formats import formatted
from stillroom.queries.parsing import parse
from stillroom.queries.resolving import resolve
from stillroom.queries.running import Runner
from stillroom.tables.engine import Engine

DOLLARS = Format(style="money", unit="$")
FRACTION = Format(style="fraction")
MONTHS = range(26)
"""One sale a month from January 2023 to February 2025, for $100 in the first year and $120 after it."""


def seconds(*day):
    return datetime(*day, tzinfo=UTC).timestamp()


def column(name, type, role, **more):
    return ColumnMeaning(name=name, type=type, role=role, **more)


CATALOGUE = Catalogue(
    reporting_date=date(2025, 2, 2),
    fiscal_start=4,
    links=[Link(child="lines", column="Client", parent="clients", key="Name")],
    tables=[
        TableMeaning(
            name="lines",
            row="order line",
            main_date="Day",
            things=[Thing(name="order", key="OrderID")],
            measures=[Measure(name="margin", line="sum(Profit) / sum(Sales)", format=FRACTION)],
            columns=[
                column("OrderID", "integer", "identifier"),
                column("Day", "date", "date", low=seconds(2023, 1, 2), high=seconds(2025, 2, 2)),
                column("Region", "text", "category", distinct=2),
                column("Client", "text", "name", distinct=12),
                column("Sales", "number", "amount", summary="sum", format=DOLLARS),
                column("Profit", "number", "amount", summary="sum", format=DOLLARS),
                column("Discount", "number", "level", summary="avg", format=FRACTION, missing=2),
                column("Late", "boolean", "flag", summary="share"),
            ],
        ),
        TableMeaning(
            name="clients", row="client", columns=[column("Name", "text", "name"), column("Land", "text", "category")]
        ),
    ],
)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    names = [f"Firm {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
    frames = {
        "lines": pd.DataFrame(
            {
                "OrderID": [n // 2 for n in MONTHS],
                "Day": [date(2023 + n // 12, n % 12 + 1, 2) for n in MONTHS],
                "Region": ["West" if n % 2 else "East" for n in MONTHS],
                "Client": [names[n % 12] for n in MONTHS],
                "Sales": [100.0 if n < 12 else 120.0 for n in MONTHS],
                "Profit": [float(n) for n in MONTHS],
                "Discount": [None if n < 2 else 0.1 for n in MONTHS],
                "Late": [n in (3, 7) for n in MONTHS],
            }
        ),
        "clients": pd.DataFrame({"Name": names, "Land": ["Peru"] * 2 + ["Chile"] * 18}),
    }
    for name, frame in frames.items():
        frame.to_parquet(folder / f"{name}.parquet")
    runner = Runner(Engine(folder), CATALOGUE, {name: folder / f"{name}.parquet" for name in frames})
    versions = {name: SimpleNamespace(id=id, columns=[], rows=len(frames[name])) for id, name in enumerate(frames, 1)}
    yield SimpleNamespace(runner=runner, ask=lambda line: answer(resolved(line), runner, versions))
    runner.engine.close()


def resolved(line):
    return resolve(parse(line), CATALOGUE, "lines")


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("show Sales where year(Day) = 2024", "Sales were $1,440 in 2024, up 20% on 2023."),
        ("show Sales where year(Day) = 2023", "Sales were $1,200 in 2023."),
        ("show Sales where year(Day) = 2025", "Sales were $240 in 2025."),
        ("show Sales where Day = '2024-Q2'", "Sales were $360 in Q2 2024, level with Q1 2024."),
        ("show avg(Sales) where year(Day) = 2024", "Average sales were $120 in 2024."),
        ("show distinct(OrderID) where Region = 'West'", "There are 13 orders for West."),
        ("show margin", "Margin is 11.3%."),
        ("show Late", "The late rate is 7.7% (2 of 26 order lines)."),
        ("show Profit by Region", "West has the highest profit ($169), and East has the lowest ($156)."),
        ("show Sales by Region", "It is a tie: sales are $1,440 for East and West."),
        ("show Sales by Client top 1", "Firm A and Firm B tie for the highest sales, at $340 each."),
        ("show Profit by Client top 2", "The top 2 clients by profit are Firm B ($39) and Firm A ($36)."),
        (
            "show Profit by year(Day)",
            "Profit went from $66 in 2023 to $49 in 2025 (incomplete). The high was $210 in 2024.",
        ),
        (
            "show running(sum(Sales)) by quarter(Day) where Day < '2025'",
            "The running total of sales before 1 Jan 2025 stood at $2,640 in Q4 2024.",
        ),
        ("list Name, Sales from clients", "There are 26 order lines."),
        ("show mode(Region)", "East and West tie for the most order lines, at 13 each."),
        (
            "any where Sales > 500",
            "No. There are no order lines where sales is more than $500. The highest sales is $120.",
        ),
        ("any where Sales > 110", "Yes. There are 14 order lines where sales is more than $110."),
        ("list Client, Sales where Sales > 500", "There are no order lines where sales is more than $500."),
        ("list distinct Region", "There are 2 different regions: East and West."),
    ],
)
def test_the_sentence(shop, line, text):
    assert shop.ask(line).text == text


def test_a_tie_at_the_cut_is_named(shop):
    assert "a tie at $220 with Firm D" in shop.ask("show Sales by Client top 3").text
    assert "a tie between Firm A and Firm B" in shop.ask("show Sales by Client top 2").text


def test_a_cut_result_calls_no_group_the_highest(shop):
    assert "highest" not in shop.ask("show Profit by Client limit 3").text


def test_rows_are_unrounded_and_hold_only_what_was_asked(shop):
    outcome = shop.ask("show margin where year(Day) = 2024").outcome
    assert (outcome.rows, outcome.formats) == ([[210 / 1440]], [FRACTION])
    assert shop.ask("show Sales where year(Day) = 2024").outcome.rows == [[1440]]


@pytest.mark.parametrize(
    ("figure", "value", "text"),
    [
        ("sum(Sales)", 336983.493000001, "$336,983"),
        ("sum(Sales) / count()", -12.5, "-$12.50"),
        ("sum(Profit) / sum(Sales)", 0.1264, "12.6%"),
        ("count(if Late) / count()", 0.99996, "99.996%"),
        ("change(margin)", 0.021, "2.1 points"),
        ("growth(sum(Sales))", 0.2, "20%"),
        ("variance(Sales)", 7.3e-05, "0.000073"),
        ("max(OrderID)", 10248, "10248"),
        ("max(month(Day))", "2024-03-01", "Mar 2024"),
        ("max(fiscal_year(Day))", 2024, "FY2024"),
        ("max(fiscal_quarter(Day))", "2024-04-01", "Q1 FY2025"),
        ("max(fiscal_quarter(Day))", "2025-01-01", "Q4 FY2025"),
    ],
)
def test_a_format_follows_the_expression(figure, value, text):
    assert formatted(value, resolved(f"show {figure}").items[0].expression, CATALOGUE) == text


def test_what_is_left_of_cancelling_numbers_is_zero():
    assert written(0.1 + 0.2 - 0.3, Format()) == "0"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("show margin", "“margin” is the total Profit ÷ total Sales."),
        ("show Sales where Day in last('month')", "1 Jan 2025 to 31 Jan 2025, counted from the reporting date, 2 Feb"),
        ("show Sales by year(Day)", "those of the calendar"),
        ("show Sales by year(Day)", "2025 may be incomplete: “Day” ends on 2 Feb 2025."),
        ("show Sales by fiscal_year(Day)", "The fiscal year starts in April"),
        ("show Discount", "Left out: 2 order lines with no “Discount”."),
        ("show Discount", "unweighted"),
        ("show Sales by month(Day) where Late", "Months with no rows count as 0."),
        ("show avg(sum(Sales) per week(Day))", "that have rows are taken."),
    ],
)
def test_the_reading_names_defaults_and_gaps(shop, line, said):
    assert said in shop.ask(line).reading


@pytest.mark.parametrize(
    ("line", "smallest"),
    [
        ("show Sales", 12),
        ("show Sales by Region", 6),
        ("show Sales by Client", 1),
        ("show Sales by Land", 2),
        ("show Late", 2),
        ("show sum(Sales if not Late)", 2),
        ("show sum(Sales * (Client = 'Firm C'))", 1),
        ("show count(per OrderID having count() > 1)", 0),
        ("show count(per Name having count(clients) > 0) from clients", 20),
        ("show max(Sales)", 0),
        ("show percentile(Sales, 100)", 0),
        ("show count() where Sales > avg(Sales)", 0),
        ("list Region", 0),
        ("chart histogram: list Sales", 0),
        ("test summary: list Profit", 0),
    ],
)
def test_the_smallest_group(shop, line, smallest):
    assert shop.ask(line).read.smallest_group == smallest


def test_a_large_table_proves_its_groups_on_its_first_rows(shop, monkeypatch):
    monkeypatch.setattr(provenance, "LARGE", 20)
    monkeypatch.setattr(provenance, "FIRST_ROWS", 10)
    assert shop.ask("show Sales by Region").read.smallest_group == 5
    assert shop.ask("show Sales by year(Day)").read.smallest_group == 0
    assert shop.ask("show Sales where year(Day) = 2024").text == "Sales were $1,440 in 2024."


def test_a_measure_reads_its_columns(shop):
    (read,) = shop.ask("show margin by Region").read.tables
    assert (read.version, set(read.columns)) == (1, {"Profit", "Sales", "Region"})


@pytest.mark.parametrize(
    ("line", "mark", "sources"),
    [
        ("show count() by Region", "bar", ["Region", None, None, None]),
        ("show Sales by Region, month(Day)", "line", ["Day", "Sales", "Region", None]),
        ("chart bar panels: show Sales by Client, Region", "bar", ["Client", "Sales", None, "Region"]),
        ("chart heatmap: show margin by Client, Region", "heatmap", ["Client", "Region", "margin", None]),
        ("chart point: list Sales, Profit by Region", "point", ["Sales", "Profit", "Region", None]),
        ("chart histogram panels: list Profit by Region", "histogram", ["Profit", None, None, "Region"]),
        ("test compare: list Profit by Region", "box", ["Region", "Profit", None, None]),
    ],
)
def test_a_chart_names_its_sources_and_can_be_drawn(shop, line, mark, sources):
    chart = shop.ask(line).outcome.chart
    assert (chart.mark, [chart.sources[channel] for channel in ("x", "y", "color", "facet")]) == (mark, sources)
    figure = Figure()
    draw(chart, figure, colours("light"))
    figure.draw_without_rendering()


def test_bars_keep_both_ends_and_the_format(shop, monkeypatch):
    monkeypatch.setattr("stillroom.queries.charting.MOST_NAMES", 4)
    chart = shop.ask("show Profit by Client").outcome.chart
    figure = Figure()
    draw(chart, figure, colours("light"))
    assert [text.get_text() for text in figure.texts if "$" in text.get_text()] == ["$39", "$36", "$18", "$16"]
    assert f"{chart.left_out} more" in [text.get_text() for text in figure.texts]


def test_a_histogram_counts_every_row(shop):
    assert shop.ask("chart histogram 10: list Profit").outcome.rows == [[5, 10], [15, 10], [25, 6]]


@pytest.mark.parametrize("line", ["chart point: list Sales", "chart bar: show Sales", "test anova: list Sales"])
def test_a_chart_or_test_that_lacks_columns_says_so(shop, line):
    with pytest.raises(BadInput, match=r"needs|takes"):
        shop.ask(line)


@pytest.mark.parametrize(
    "key", ["Region", "quarter(Day)", "weekday(Day)", "bands(Profit, 5)", "Discount", "Late", "Land"]
)
def test_the_rows_behind_a_group_are_those_that_it_counted(shop, key):
    query = resolved(f"show count(lines) by {key} where Profit < 20")
    for row in shop.runner.run(query).rows:
        assert shop.runner.run(rows_behind(query, row, CATALOGUE)).count == row[1]
    assert shop.runner.run(rows_behind(query, None, CATALOGUE)).count == 20


def test_a_value_that_no_row_has_is_named_with_the_nearest(shop):
    assert "No row has “Wset” in “Region”. Did you mean “West”?" in shop.ask("show Sales where Region = 'Wset'").reading
    assert "No row has" not in shop.ask("show Sales where Region = 'West'").reading


def test_an_answer_that_may_be_shared_suggests_no_value(shop):
    reply = shop.ask("show Sales where Client != 'Frim A'")
    assert reply.read.smallest_group and "No row has “Frim A”" in reply.reading and "Firm A" not in reply.reading


def test_the_reading_says_which_groups_an_average_is_taken_across(shop):
    reply = shop.ask("show Sales by Region, Client having Sales > avg(Sales per Client)")
    assert [row[1] for row in reply.outcome.rows] == ["Firm A", "Firm B"]
    assert "is taken across all clients of the same Region." in reply.reading.replace("Clients", "clients")
