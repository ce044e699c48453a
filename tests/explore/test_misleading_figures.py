"""Figures that would mislead: across currencies, of text that looks like numbers, and of extreme numbers."""

import pytest

from stillroom.core.errors import BadInput
from stillroom.core.views import PivotView, ViewValue
from stillroom.tables.steps import Filter, Group

MIXED = "client,amount\nAnn,$100\nBob,€200\nCy,¥50000\nAnn,$300\n"
NAMED = "client,amount,currency\nAnn,100,USD\nBob,200,EUR\nCy,50000,JPY\nAnn,300,USD\n"
LOADS = "shop,load\n" + "".join(f"S{n},{n * 3 if n % 4 else f'{n}x'}\n" for n in range(100))


@pytest.fixture
def added(workspace, write):
    return lambda text: workspace.imports.add([write(text, "invoices.csv")])[0]


@pytest.mark.parametrize("text", [MIXED, NAMED])
def test_a_total_is_split_by_currency(workspace, added, text):
    added(text)
    reply = workspace.questions.ask("Total amount").reply
    assert sorted(row[1] for row in reply.outcome.rows) == [200, 400, 50000]
    assert "mixes currencies" in reply.text and "highest" not in reply.text
    assert workspace.questions.ask("Total amount in EUR").reply.outcome.rows[0][-1] == 200


@pytest.mark.parametrize(
    "line",
    [
        "show sum(amount) by client top 1",
        "list client top 1 by amount",
        "show percent_of_total(sum(amount)) by client",
        "test summary: list amount",
    ],
)
def test_currencies_are_not_set_against_each_other(workspace, added, line):
    added(MIXED)
    with pytest.raises(BadInput, match="mixes currencies"):
        workspace.questions.run(line)


def test_a_pivot_has_no_total_across_currencies(workspace, added):
    added(MIXED)
    view = PivotView(table="invoices", rows=['"amount currency"', "client"], values=[ViewValue(line="sum(amount)")])
    totals = [row[-1] for row in workspace.views.run(view).grid.rows if not row[1]]
    assert totals == [400, 200, 50000]
    with pytest.raises(BadInput, match="mixes currencies"):
        workspace.views.run(view.changed(rows=["client"]))


def test_a_first_dashboard_opens_on_one_currency(workspace, added):
    added(MIXED)
    blocks = [workspace.reports.block_of(tile) for tile in workspace.reports.first_dashboard("invoices")]
    assert blocks[0].headline.value == 400 and not any(block.warning for block in blocks)


def test_amounts_can_be_converted_and_one_currency_can_be_set(workspace, added):
    added(NAMED)
    line = "show sum(amount * choose(currency = 'JPY', 0.01, 1))"
    assert workspace.questions.run(line).outcome.rows == [[1100]]
    workspace.catalogues.correct_column("invoices", "amount", format={"style": "money", "unit": "$"})
    assert workspace.questions.run("show sum(amount)").outcome.rows == [[50600]]


def test_a_group_step_keeps_currencies_apart(workspace, added):
    dataset = added(MIXED + "Bob,$1\n")
    with pytest.raises(BadInput, match="mixes currencies"):
        workspace.tables.add_step(dataset, Group(by=["client"], of=["amount"]))
    grouped = workspace.tables.add_step(dataset, Group(by=["client", "amount currency"], of=["amount"]))
    assert workspace.project.current(grouped).rows == 4


@pytest.mark.parametrize(
    "question",
    ["Highest load", "Total load", "How many rows have load over 100?", "Which shop has the highest load?"],
)
def test_a_question_does_not_take_text_for_numbers(workspace, added, question):
    added(LOADS)
    reply = workspace.questions.ask(question).reply
    assert reply.status == "unanswerable" and "“load” is text" in reply.text


@pytest.mark.parametrize("line", ["show max(load)", "show count() where load > '100'", "list shop sort load desc"])
def test_a_line_does_not_take_text_for_numbers(workspace, added, line):
    added(LOADS)
    assert "“load” is text" in workspace.questions.reply_to(line).text


@pytest.mark.parametrize("step", [Filter(condition="\"load\" > '100'"), Group(by=["shop"], how="maximum", of=["load"])])
def test_a_step_does_not_take_text_for_numbers(workspace, added, step):
    with pytest.raises(BadInput, match="“load” is text"):
        workspace.tables.add_step(added(LOADS), step)


def test_words_and_codes_of_one_width_keep_their_order(workspace, added):
    added("shop,season\nNorth,2012-13\nSouth,2013-14\n")
    assert workspace.questions.run("show max(shop), max(season)").outcome.rows == [["South", "2013-14"]]


def test_an_answer_says_that_a_cell_did_not_fit(workspace, added):
    added("shop,amount\na,297\nb,<5\nc,99\nd,120\n")
    reply = workspace.questions.run("show count() where amount > 100")
    assert reply.outcome.rows == [[2]] and "1 cell of “amount” did not fit" in reply.reading


@pytest.mark.parametrize("line", ["show sum(amount)", "test summary: list amount", "chart histogram: list amount"])
def test_what_would_overflow_is_refused(workspace, added, line):
    added("kind,amount\na,1e308\na,1.5e308\nb,-1e307\nc,4\nc,5\n")
    assert "too large" in workspace.questions.reply_to(line).text
    assert workspace.questions.run("show sum(amount) where kind = 'c'").outcome.rows == [[9]]


def test_a_huge_total_has_no_false_digits(workspace, added):
    added("kind,amount\n" + "a,1.23456789012345e19\n" * 3)
    assert "37,037,036,703,703,500,000" in workspace.questions.run("show sum(amount)").text


IN_DOLLARS = "day,client,amount\n2024-01-05,Ann,$100\n2024-01-06,Bob,$200\n"
IN_EUROS = "day,client,amount\n2024-02-05,Ann,€10\n2024-02-06,Cy,€20.50\n"


def test_a_file_in_another_currency_replaces_one_with_its_own(workspace, added, write):
    dataset = added(IN_DOLLARS)
    done = workspace.refreshing.replace(write(IN_EUROS, "later.csv"))
    assert "“amount” is in € in later.csv, and was in $ before" in " ".join(done.notes)
    assert "€30.50" in workspace.questions.run("show sum(amount)").text
    assert not workspace.imports.source(workspace.project.datasets[dataset.id]).receipt.misfits


def test_appended_files_each_keep_their_currency(workspace, added, write):
    dataset = added(IN_DOLLARS)

    def totals():
        return dict(workspace.questions.run("show sum(amount)").outcome.rows)

    workspace.refreshing.replace(write(IN_EUROS, "second.csv"), append=True)
    assert totals() == {"$": 300, "EUR": 30.5}
    workspace.refreshing.replace(write("day,client,amount\n2024-03-05,Di,£7\n", "third.csv"), append=True)
    assert totals() == {"$": 300, "EUR": 30.5, "GBP": 7}
    dataset = workspace.project.datasets[dataset.id]
    workspace.imports.accept(workspace.imports.reread(dataset, workspace.imports.source(dataset).receipt.options))
    assert totals() == {"$": 300, "EUR": 30.5, "GBP": 7}


def test_the_same_amounts_in_another_currency_are_no_repeats(workspace, added, write):
    added("client,amount\nAnn,$100\nBob,$200\n")
    workspace.refreshing.replace(write("client,amount\nAnn,€100\nBob,€200\n", "later.csv"), append=True)
    assert dict(workspace.questions.run("show sum(amount)").outcome.rows) == {"$": 300, "EUR": 300}


def test_another_spelling_of_the_currency_mixes_nothing(workspace, added, write):
    added(IN_EUROS)
    workspace.refreshing.replace(write("day,client,amount\n2024-03-05,Di,7 EUR\n", "later.csv"), append=True)
    assert workspace.questions.run("show sum(amount)").outcome.rows == [[37.5]]
