"""Lines with answers worked out by hand: the manual's examples, awkward names and values, and wrong lines."""

import re
from datetime import date, datetime

import pytest

from linked_tables import LINKS, runner_on
from stillroom.core.paths import bundled
from stillroom.core.query import Item, Name, Query, Summary, call
from stillroom.queries.functions import FUNCTIONS, SUMMARIES, WINDOWS
from stillroom.queries.parsing import WrongLine, parse
from stillroom.queries.printing import line_of
from stillroom.queries.resolving import resolve

PAGE = (bundled("docs") / "notation.md").read_text("utf-8")
NO_END = date(9999, 12, 31)
TABLES = {
    "Invoice": {
        "id": [1, 2, 3, 4],
        "client": ["a", "a", "b", "c"],
        "branch": ["Leeds", "Hull", "Leeds", "Hull"],
        "plan": ["Plus", "Plus", "Basic", "Plus"],
        "method": ["Card", "Card", "Cash", "Cash"],
        "day": [date(2020, 2, 29), date(2021, 1, 5), date(2021, 1, 5), date(2021, 3, 1)],
        "until": [NO_END, date(2021, 6, 1), date(2021, 8, 1), NO_END],
        "amount": [100, 60, 5, 35],
        "profit": [10, 20, 0, 20],
        "Total": [100, 60, 5, 35],
        "fee": [1, 2, 3, 4],
        "hours": [4, 3, 2, 1],
        "late": ["Yes", "No", "No", "Yes"],
        "start": [datetime(2021, 1, day, 9) for day in (1, 1, 3, 4)],
        "end": [datetime(2021, 1, day, 9, 30) for day in (1, 1, 3, 4)],
    },
    "Client": {"name": ["a", "b", "c", "d"], "Country": ["UK", "UK", "Peru", "Peru"]},
    "Line": {"invoice": [1, 1, 2, 4], "Quantity": [1, 2, 3, 4], "tags": ["[x, y]", "[y]", "[]", None]},
}
EXAMPLES = {
    "Billing by branch in 2021": [["Hull", 95], ["Leeds", 5]],
    "Card payments over 50, or any in two cities": [[3]],
    "The 5 biggest clients": [["a", 160], ["c", 35], ["b", 5]],
    "The slowest month": [["2020-03-01", 0]],
    "The largest invoice in each branch": [["Hull", "a", 60], ["Leeds", "a", 100]],
    "The top client in each branch": [["Hull", "a", 60], ["Leeds", "a", 100]],
    "Margin": [[0.25]],
    "The share that is late": [["Basic", 0], ["Plus", 2 / 3]],
    "A part of a total": [[0.8]],
    "The mix in each branch": [["Hull", "Plus", 1], ["Leeds", "Basic", 0.5], ["Leeds", "Plus", 0.5]],
    "Growth on the month before": [["2021-01-01", None], ["2021-02-01", -1], ["2021-03-01", None]],
    "A quarter against a year before": [[0]],
    "The year to date": [[100]],
    "When the total passed 150": [["2021-01-05"]],
    "An average day": [[200 / 3]],
    "Repeat clients": [[1]],
    "Each client's first invoice": [["a", 100], ["b", 5], ["c", 35]],
    "Clients with no invoice": [["d"]],
    "Invoices by size": [["under 10", 1], ["10 to under 50", 1], ["50 and over", 2]],
    "Linked tables": [["Peru", 35, 4, 1], ["UK", 165, 6, 3]],
}
ANSWERS = {
    "show count(), distinct(client), avg(fee), median(fee), min(day), percentile(fee, 90) by plan": [
        ["Basic", 1, 1, 3, 3, "2021-01-05", 3],
        ["Plus", 3, 2, 7 / 3, 2, "2020-02-29", 3.6],
    ],
    "show sum(fee * hours) / sum(hours)": [[2]],
    "show share(late = 'Yes') by branch": [["Hull", 0.5], ["Leeds", 0.5]],
    "show percent_of_total(sum(amount)) by plan": [["Basic", 0.025], ["Plus", 0.975]],
    "show max(sum(amount) per month(day)) by branch": [["Hull", 60], ["Leeds", 100]],
    "show count() by client having count() > 1": [["a", 2]],
    "show avg(minutes(start, end))": [[30]],
    "any where amount > 900": [[False]],
    "show count() where late and client is present": [[2]],
    "show client, sum(amount) by client bottom 1": [["b", 5]],
    "show reporting_date() from Invoice": [["2021-03-15"]],
    "show mode(weekday(day))": [["Tuesday"]],
    "show count() by month(until)": [["2021-06-01", 1], ["2021-07-01", 0], ["2021-08-01", 1]],
    "show max(until), avg(days(day, until)), count(if until > '2021-07')": [["2021-08-01", 177.5, 3]],
    "show count() where until = '9999-12-31'": [[2]],
    "show running(count()) by until top 1": [["2021-08-01", 2]],
    "show change(count()) by day(start) where hour(start) = 9 having day(start) = '2021-01-03'": [["2021-01-03", 1]],
    "show count(per client having count() > 1) by method": [["Card", 1], ["Cash", 0]],
    "show sum(amount) by client having sum(amount) > avg(sum(amount) per client)": [["a", 160]],
    "show median(sum(amount) per client) by client having sum(amount) < median(sum(amount) per client)": [["b", 35]],
    "show sum(amount) - avg(sum(amount) per client) by branch, client where branch = 'Hull'": [
        ["Hull", "a", 12.5],
        ["Hull", "c", -12.5],
    ],
    "show count(per client having sum(amount) < avg(sum(amount) per client))": [[2]],
    "show avg(sum(amount) per client) by client": [["a", 160], ["b", 5], ["c", 35]],
    "show count(Client) where Invoice.branch != 'Hull'": [[2]],
    "show count(Line) by items(tags)": [["x", 1], ["y", 2]],
    "show sum(Quantity) where items(tags) in ('x', 'y')": [[3]],
    "show sum(formula('amount + 1') * 2) from Invoice": [[408]],
    "list fee as hours from Invoice sort hours limit 1": [[4]],
    "show previous(count()) by date(2021, fee * 2) limit 3": [
        ["2021-02-01", None],
        ["2021-03-01", 1],
        ["2021-04-01", 0],
    ],
}
WRONG_LINES = {
    "show sum(amuont)": ("amuont", "Did you mean “amount”?"),
    "show sum(branch)": ("branch", "is text"),
    "show count() by client where sum(amount) > 9": ("sum", "having"),
    "show avg(sum(amount))": ("avg", "per client"),
    "show sum(amount within branch) by branch, plan": ("sum", "a value in each row"),
    "show running(avg(amount)) by month(day)": ("running", "Only totals"),
    "show running(count(Client)) by month(day)": ("running", "each row once"),
    "show change(count()) by client": ("change", "runs over time"),
    "show year_before(sum(amount)) by month_number(day)": ("sum", "group by a period"),
    "list (amount if late)": ("(amount", "narrows a summary"),
    "show count() where amount > 1e999": ("1e999", "too large"),
    "show count() where branch = 'Hull": ("'Hull", "not closed"),
}
AWKWARD = [
    "k0",
    "f0",
    "c0",
    "v1",
    "item",
    "step",
    "ranked",
    "figures",
    "all_groups",
    "has_rows",
    "by",
    "a.b",
    ":a",
    "?",
]
AWKWARD += ['say "hi"', "it's", "a\nb", "back\\", "x'); DROP TABLE t; --", "file_row_number", "distinct", "Größe €"]


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    runner = runner_on(TABLES, tmp_path_factory.mktemp("tables"), LINKS[:2])
    invoice, *others = runner.catalogue.tables
    columns = [each.changed(role="flag", yes=["Yes"]) if each.name == "late" else each for each in invoice.columns]
    runner.catalogue = runner.catalogue.changed(tables=[invoice.changed(columns=columns), *others])
    return runner


def rows_of(line, runner):
    return runner.run(resolve(parse(line), runner.catalogue)).rows


def test_the_examples_in_the_manual_give_their_answers(runner):
    lines = dict(re.findall(r"(?m)^\| (.+) \| `((?:show|list|any) .*)` \|$", PAGE))
    assert list(lines) == list(EXAMPLES)
    for asked, line in lines.items():
        rows = runner.run(resolve(parse(line), runner.catalogue)).rows
        assert rows == [pytest.approx(row) for row in EXAMPLES[asked]], line


def test_the_manual_names_every_function():
    written = set(re.findall(r"\w+", " ".join(re.findall("`([^`]+)`", PAGE))))
    names = {name for name in (*FUNCTIONS, *SUMMARIES, *WINDOWS) if name.isidentifier()}
    assert names - written == {"during", "only"}  # These are written “in” and “if”.


@pytest.mark.parametrize("line", ANSWERS)
def test_a_line_gives_its_answer(line, runner):
    assert rows_of(line, runner) == [pytest.approx(row) for row in ANSWERS[line]]


@pytest.mark.parametrize("line", WRONG_LINES)
def test_a_wrong_line_points_at_its_fault(line, runner):
    place, problem = WRONG_LINES[line]
    with pytest.raises(WrongLine, match=re.escape(problem)) as raised:
        rows_of(line, runner)
    assert raised.value.at == line.index(place)


@pytest.mark.parametrize(
    "expression", ["(" * 500 + "1", "not " * 500 + "late", "(" * 30 + "1" + ("+1" * 30 + ")") * 30]
)
def test_a_line_that_nests_too_deep_is_wrong(expression):
    with pytest.raises(WrongLine, match="deep"):
        parse(f"show {expression}")


@pytest.mark.parametrize("text", AWKWARD)
def test_any_name_or_value_stays_text(text, tmp_path):
    value = f"{text}\0'"
    runner = runner_on({text: {text: [value, value, "other"], "n": [1, 2, 9], "g": [1, 3, 3]}}, tmp_path, [])
    column, n, g = Name(text), Name("n"), Name("g")
    above_its_least = call(">", n, Summary("min", n, within=(column,)))
    answers = {
        Query(items=(Item(Summary("sum", n), text),), where=call("=", column, value)): [[3]],
        Query(items=(Item(Summary("max", Summary("sum", n), per=(column,))),), by=(g,)): [[1, 1], [3, 9]],
        Query(items=(Item(Summary("count", column)),), by=(column,), where=above_its_least): [[value, 1]],
        Query("list", (Item(n, text), Item(column, "n")), ranking=parse("list top 1 by n").ranking): [[9, "other"]],
    }
    for query, rows in answers.items():
        resolved = resolve(query, runner.catalogue)
        assert resolve(parse(line_of(resolved)), runner.catalogue) == resolved
        assert runner.run(resolved).rows == rows


@pytest.mark.parametrize(
    "days",
    [
        ["2021-01-29", "2021-01-30", "2021-01-31", "2021-02-01"],
        ["2021-01-22", "2021-01-29", "2021-02-05", "2021-02-12"],
        ["2021-01-01", "2021-02-01", "2021-03-01", "2021-04-01"],
        ["2021-01-31", "2021-02-28", "2021-03-31", "2021-04-30"],
        ["2021-03-31", "2021-06-30", "2021-09-30", "2021-12-31"],
        ["2018-07-01", "2019-07-01", "2020-07-01", "2021-07-01"],
    ],
)
def test_a_date_column_is_filled_in_at_its_own_pace(days, tmp_path):
    held = [date.fromisoformat(days[number]) for number in (0, 1, 3)]
    runner = runner_on({"Stock": {"day": held, "amount": [5, 7, 4]}}, tmp_path, [])
    changes = [[day, change] for day, change in zip(days, [None, 2, -7, 4], strict=True)]
    assert rows_of("show change(sum(amount)) by day", runner) == changes


def test_a_simple_query_has_simple_sql(runner):
    query = resolve(parse("show sum(amount) as billed by branch where fee > 1 top 2"), runner.catalogue)
    assert runner.compiled(query).sql.upper().count("SELECT") == 1
