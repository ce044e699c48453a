"""The manual against the program: its commands, code, menu paths and example questions are all tried."""

import json
import re
import shlex
import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
import typer

import papers
from stillroom.agent.skills import load_skills, routed
from stillroom.agent.tools import TOOLS
from stillroom.cli.app import COMMANDS, build_app
from stillroom.core import policy
from stillroom.core.paths import bundled, user_folder
from stillroom.core.settings import Settings
from stillroom.inference.catalogue import catalogue
from stillroom.project.records import Job
from stillroom.tables.expressions import FUNCTIONS, check_expression
from stillroom.tables.steps import STEP_TYPES
from stillroom.ui.commands import MENUS
from stillroom.workspace import Workspace

PAGES = {path.stem: path.read_text("utf-8") for path in bundled("docs").glob("*.md")}
WHOLE = "\n".join(PAGES.values())


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def cells(page, heading):
    """The column of that heading, in each table that has it."""
    found = []
    for table in re.findall(r"(?m)(?:^\|.*\n)+", PAGES[page]):
        headings, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        found += [row[headings.index(heading)] for row in rows if heading in headings]
    assert found
    return found


def in_ticks(text):
    return re.findall(r"`([^`\n]+)`", text)


@pytest.fixture
def shop(write):
    random, count = np.random.default_rng(1), 1500
    tenure, plan = random.integers(1, 60, 300), random.choice(["Basic", "Plus", "Max"], 300)
    customers = pd.DataFrame({"customer_id": range(1001, 1301), "name": [f"Firm {n:03}" for n in range(300)]}).assign(
        country=random.choice(["Spain", "Italy", "Norway"], 300),
        region=random.choice(["North", "South", "East"], 300),
        plan=plan,
        age=random.integers(18, 80, 300),
        tenure=tenure,
        fee=(random.normal(40, 5, 300) + 10 * (plan == "Plus")).round(2),
        churned=np.where(tenure + random.normal(0, 9, 300) < 20, "Yes", "No"),
    )
    days = pd.Timestamp(date.today() - timedelta(1)) - pd.to_timedelta(
        random.integers(0, (date.today() - date(2023, 1, 1)).days, count), "D"
    )
    orders = pd.DataFrame({"order_id": range(1, count + 1), "customer_id": random.integers(1001, 1290, count)}).assign(
        order_date=days,
        ship_date=days + pd.to_timedelta(random.integers(0, 9, count), "D"),
        product=random.choice(["Lamp", "Desk", "Chair"], count),
        channel=random.choice(["Web", "Shop", None], count),
        price=random.uniform(5, 200, count).round(2),
        quantity=random.integers(1, 9, count),
    )
    orders["amount"] = (orders["price"] * orders["quantity"]).round(2)
    orders["profit"] = (orders["amount"] * random.uniform(0, 0.3, count)).round(2)
    write(customers[:20].drop(columns="churned"), "new_customers.csv")
    return [write(customers, "customers.csv"), write(orders, "orders.csv")]


def test_links_and_pictures_lead_somewhere():
    for page, text in PAGES.items():
        for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", text)):
            path = bundled("docs", target or f"{page}.md")
            assert path.exists(), (page, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
    assert [page for page in PAGES if page != "README" and f"({page}.md)" not in PAGES["README"]] == []


def test_menu_paths_and_shortcuts_are_the_windows():
    commands = [(menu, command) for menu, listed in MENUS.items() for command in listed if command]
    paths = {f"{menu} > {command.title}".replace("&", "").rstrip("…") for menu, command in commands}
    assert set(re.findall(r"\*\*((?!Settings)\w+ > [^*]+)\*\*", WHOLE)) - paths == set()
    shortcuts = {command.shortcut for _, command in commands if command.shortcut}
    assert set(re.findall(r"\b(?:(?:Ctrl|Alt)\+(?:Shift\+)?(?:\w+|[.,])|F1\b)", WHOLE)) == shortcuts | {
        "Ctrl+C",
        "Ctrl+Return",
    }


def test_the_reference_has_every_command_and_no_other_option():
    commands = typer.main.get_command(build_app(COMMANDS)).commands
    calls = [in_ticks(cell)[0].split()[0] for cell in cells("commands", "Command")]
    assert sorted(calls) == sorted(commands)
    for name, call, does in zip(calls, cells("commands", "Command"), cells("commands", "Does"), strict=True):
        options = {option for parameter in commands[name].params for option in parameter.opts if "--" in option}
        assert set(re.findall(r"--[a-z-]+", call + does)) <= options
        assert [option for option in options if option not in PAGES["commands"]] == []


def test_lists_are_whole():
    assert {name for cell in cells("settings", "Setting") for name in in_ticks(cell)} == set(Settings.model_fields)
    assert {name for cell in cells("chat", "Tool") for name in in_ticks(cell)} == set(TOOLS)
    assert {in_ticks(cell)[0] for cell in cells("language-models", "Name")} == {entry.name for entry in catalogue()}
    assert set(", ".join(cells("preparing", "Functions")).split(", ")) == FUNCTIONS
    assert [kind.menu for kind in STEP_TYPES if kind.menu and kind.menu not in PAGES["preparing"]] == []


async def test_shell_examples(stillroom, shop, small_model, tmp_path):
    """All but the one that downloads a model."""
    pages = ["commands", *(page for page in PAGES if page != "commands")]
    lines = [line for page in pages for block in blocks(page, "sh") for line in block.splitlines()]
    for line in (line for line in lines if line.startswith("stillroom") and "models install" not in line):
        words = shlex.split(line.replace("/media/usb/any.gguf", small_model.as_posix()), comments=True)[1:]
        if words[0] == "run":
            workspace = Workspace(tmp_path / words[1])
            workspace.schedules.save(Job(name=words[2], table="customers", scores=True), shop[0], tmp_path)
            await workspace.close()
        stillroom(*words, "--model", "none")
    assert "probability_Yes" in pd.read_csv(tmp_path / "scored.csv") and any(tmp_path.glob("Monthly scoring*.pdf"))


def test_python_examples(shop, tmp_path):
    def run(page, *arguments):
        command = [sys.executable, "-c", "\n".join(blocks(page, "python")), *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    printed = run("python")
    assert "highest average fee" in printed and "probability_Yes" in printed
    run("file-format", "work.stillroom")
    assert pd.read_parquet(tmp_path / "table-1.parquet")["fee"].equals(pd.read_csv(shop[0])["fee"])


def test_formulas_a_skill_and_a_policy(tmp_path, monkeypatch):
    columns = ["price", "quantity", "region", "order date", "age", "ordered", "shipped"]
    formulas = [check_expression(line, columns) for line in blocks("preparing", "sql")[0].splitlines()]
    assert {name for formula in formulas for name in formula.columns} == set(columns)
    (user_folder("skills") / "margins.yaml").write_text(blocks("chat", "yaml")[0])
    assert routed(load_skills(list(TOOLS)), "What is our gross profit?").prompt.startswith("Margin is")
    monkeypatch.setattr(policy, "FILE", tmp_path / "policy.json")
    policy.FILE.write_text(text := blocks("settings", "json")[0])
    assert policy.forbidden() == set(json.loads(text)["forbid"])


def questions_in(page, heading):
    return [question for cell in cells(page, heading) for question in re.split(r"(?<=[.?]) (?=[A-Z])", cell)]


def quoted_in(page):
    return re.findall(r'"([^"\n]+)"', re.sub(r"(?s)```.*?```|`[^`]*`", "", PAGES[page]))


async def replies_to(workspace, questions, chat=None):
    return {text: await workspace.chats.send(workspace.chats.open(chat).id, text) for text in questions}


READINGS = {
    "How many orders": "amount is more than 500",
    "What is the median": "The median fee",
    "What share": "churned rate",
    "Average fee": "average fee for each plan and region",
    "How many customers": "number of customers for each age band",
    "Which product": "the top 1 by total profit",
    "Who are": "the top 5 by age",
    "List the orders": "orders in “orders” where price is more than the average price",
    "Is the average": "average fee where plan is “Plus” is more than",
    "Average of": "price × quantity",
    "Average days": "average days from order_date to ship_date",
    "Orders per": "number of orders for each month of order_date",
    "Year over": "growth in total profit",
    "How long": "average days from order_date to ship_date",
    "Total amount in": "average total amount per week",
    "How many customers ordered": "is more than 1",
    "How many customers placed": "earliest order_date is in 2024",
    "Yield": "total profit ÷ total amount for each channel",
    "Are there any": "any order in “orders” where channel is missing",
    "Do all": "quantity is not less than 50 is 0",
    "Is Web": "channel is “Web”",
    "Top 5": "is in 2024, the top 5 by total amount",
    "Total amount": "total amount for each country",
    "Customers with": "no match in “orders”",
    "Describe": "summary of fee",
    "Are fee": "Pearson correlation of fee and tenure",
    "Does fee": "difference in fee for each plan",
    "Is plan": "chi-square test of plan and region",
    "Is fee": "normality of fee",
    "Are there outliers": "Outliers by the interquartile range in fee",
    "Regress": "Outcome: fee. Predictors: tenure and plan",
    "Crosstab": "plan and region",
    "Is the mean": "Outcome: age",
    "Two-way": "Groups: plan and region",
    "Does fee differ by": "Covariates: age",
}


async def test_questions_about_tables(workspace, shop):
    workspace.add(shop)
    replies = await replies_to(workspace, questions_in("questions", "Example") + cells("questions", "Ask"))
    for (question, reply), (start, reading) in zip(replies.items(), READINGS.items(), strict=True):
        assert (question.startswith(start), reply.status, reading in reply.reading) == (True, "answered", True), reply
    *_, last = (await replies_to(workspace, quoted_in("questions")[:4], "one chat")).values()
    orders = pd.read_csv(shop[1]).query("channel == 'Web' and order_date.str.startswith('2024')")
    assert last.outcome.rows == [["Web", pytest.approx(orders["amount"].sum())]]


async def test_lessons_steps_and_studies(workspace, shop, write):
    orders = pd.read_csv(shop[1]).rename(columns={"amount": "sales"})
    workspace.add([shop[0], write(orders.assign(net_amount=orders["sales"] * 0.8), "orders.csv")])
    assert {reply.engine for reply in (await replies_to(workspace, quoted_in("routines"))).values()} == {"lessons"}
    steps = [reply.options[0].step.kind for reply in (await replies_to(workspace, quoted_in("preparing"))).values()]
    assert steps == ["rename", "fill", "deduplicate", "compute", "join"]
    assert (await replies_to(workspace, quoted_in("models")))["Predict churn"].target == "churned"
    studies = [question for question in quoted_in("studies") if question[0].isupper()]
    for question, reply in (await replies_to(workspace, studies)).items():
        assert (reply.status, reply.engine) == ("answered", "study"), (question, reply.text)


async def test_questions_about_a_network(workspace, write):
    random = np.random.default_rng(0)
    transfers = pd.DataFrame(random.integers(0, 60, (400, 3)), columns=["sender", "receiver", "amount"])
    workspace.add([write(transfers.assign(time=pd.date_range("2024-01-01", periods=400, freq="5h")))])
    windows = [f"Describe the network {window}" for window in quoted_in("studies") if window[0].islower()]
    for question, reply in (await replies_to(workspace, cells("studies", "Ask") + windows)).items():
        assert (reply.status, reply.engine, "sender" in reply.reading) == ("answered", "study", True), question


async def test_questions_about_documents(workspace, shop, write, tmp_path):
    accounts = [*papers.ACCOUNTS, ["Operating income", "360", "20"], ["Capital expenditures", "85", "70"]]
    report = papers.pdf(tmp_path / "annual report.pdf", papers.lines("Sales grew.") + papers.grid(accounts))
    handbook = (
        "# Employing relatives\n\nA manager may not hire a member of their own family unless the board agrees.\n\n"
        "# Expenses\n\nThe following are never reimbursed:\n\n- speeding tickets;\n- gym fees.\n"
    )
    workspace.add([write(papers.POLICY, "purchasing policy.txt"), write(handbook, "handbook.md"), report])
    replies = await replies_to(workspace, questions_in("documents", "Ask"), "one chat")
    answers = ["Solheim", "unless the board", "gym fees", "85", "70", "30.0%", "200", "Sales grew"]
    for reply, answer in zip(replies.values(), answers, strict=True):
        assert reply.status == "answered" and answer in reply.text and reply.citations
    workspace.add(shop)
    (reply,) = (await replies_to(workspace, [text for text in quoted_in("documents") if "limit" in text])).values()
    assert "amount is more than 5,000" in reply.options[0].text.replace("5000", "5,000")
