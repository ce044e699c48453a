"""Questions as analysts type them, each held to an answer that pandas works out."""

import numpy as np
import pandas as pd
import pytest

from stillroom.queries.printing import line_of
from stillroom.questions.exact.reader import read_exactly
from stillroom.questions.spans.finding import spans_in
from stillroom.questions.spans.lexicon import Lexicon
from stillroom.workspace import Workspace


def _sales():
    random = np.random.default_rng(3)
    order = np.sort(random.integers(0, 300, 700))
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 730, 300), "D")
    clients = np.array(
        [f"{first} {last}" for first in ("Ada", "Bo", "Cy", "Di") for last in ("Moss", "Lund", "Rao", "Kim")]
    )
    return pd.DataFrame(
        {
            "Order ID": [f"SO-{n}" for n in order],
            "Order Date": days[order],
            "Customer Name": random.choice(clients, 300)[order],
            "Region": random.choice(["North", "South", "West"], 300)[order],
            "Country": random.choice(["US", "Spain", "Peru"], 300)[order],
            "Product": random.choice(["Kettle", "Lamp", "Stool", "Rug"], 700),
            "Qty": random.integers(1, 6, 700),
            "Sales": random.uniform(5, 900, 700).round(2),
            "Profit": random.uniform(-50, 200, 700).round(2),
        }
    )


def _staff():
    random = np.random.default_rng(4)
    left = pd.Series(pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 730, 200), "D"))
    return pd.DataFrame(
        {
            "emp_id": range(1000, 1200),
            "dept": random.choice(["Finance", "Legal", "Support"], 200),
            "gender": random.choice(["F", "M"], 200),
            "age": random.integers(20, 65, 200),
            "hire_date": pd.Timestamp("2015-01-01") + pd.to_timedelta(random.integers(0, 2900, 200), "D"),
            "exit_date": left.where(random.random(200) < 0.3),
            "annual_salary": random.integers(30_000, 99_000, 200),
            "perf_rating": random.uniform(1, 5, 200).round(1),
            "remote": random.choice(["Yes", "No"], 200),
        }
    )


SALES, STAFF = _sales(), _staff()
YEAR = SALES["Order Date"].dt.year
IN_2023, IN_2024 = SALES[YEAR == 2023], SALES[YEAR == 2024]
HAS_LEFT = STAFF["exit_date"].notna()


class Reader:
    def __init__(self, folder, name, table):
        table.to_csv(folder / f"{name}.csv", index=False)
        self.workspace = Workspace(folder / f"{name}.stillroom", create=True)
        self.workspace.add([folder / f"{name}.csv"])
        self.runner = self.workspace.questions.runner()
        self.lexicon = Lexicon(self.runner.catalogue, lambda _, column: list(table[column].dropna().unique()))

    def read(self, *turns):
        """The likeliest reading of the last turn, if it leaves out no word and rests on no guess."""
        last = None
        for text in turns:
            readings = read_exactly(spans_in(text, self.lexicon, link=False), self.runner.catalogue, last=last)
            if not readings or readings[0].unplaced or any(span.is_a_guess for span in readings[0].spans):
                return None
            last = readings[0].statement
        return last

    def answer(self, *turns):
        """One figure, or the first figure of each group."""
        query = self.read(*turns)
        assert query, "It was not read."
        rows = self.runner.run(query).rows
        return {row[0]: row[len(query.by)] for row in rows} if query.by else rows[0][0]


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exact")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STILLROOM_HOME", str(folder / "home"))
        found = {"sales": Reader(folder, "order_lines", SALES), "staff": Reader(folder, "employees", STAFF)}
        yield found
        for reader in found.values():
            reader.workspace.close_files()


def _by(table, group, column, summary="sum"):
    return table.groupby(group)[column].agg(summary)


ANSWERS = {
    "sales by region 2024": _by(IN_2024, "Region", "Sales"),
    "2024 revenue for each region please": _by(IN_2024, "Region", "Sales"),
    "What was our totl revenue in Q4 2023?": IN_2023[IN_2023["Order Date"].dt.quarter == 4]["Sales"].sum(),
    "how many orders did we have": SALES["Order ID"].nunique(),
    "what is the overall margin": SALES["Profit"].sum() / SALES["Sales"].sum(),
    "average order value": SALES["Sales"].sum() / SALES["Order ID"].nunique(),
    "top 3 customers by revenue": _by(SALES, "Customer Name", "Sales").nlargest(3),
    "Which region is second in sales?": _by(SALES, "Region", "Sales").nlargest(2).tail(1),
    "how many kettles did we sell": SALES[SALES["Product"] == "Kettle"]["Qty"].sum(),
    "sales in the US": SALES[SALES["Country"] == "US"]["Sales"].sum(),
    "sales in May 2024": IN_2024[IN_2024["Order Date"].dt.month == 5]["Sales"].sum(),
    "profit excluding lamps and Peru": SALES.query("Product != 'Lamp' and Country != 'Peru'")["Profit"].sum(),
    "profit on rugs or in the North": SALES.query("Product == 'Rug' or Region == 'North'")["Profit"].sum(),
    "total sales of lines with 4+ units": SALES[SALES["Qty"] >= 4]["Sales"].sum(),
    "what share of sales came from Spain": SALES[SALES["Country"] == "Spain"]["Sales"].sum() / SALES["Sales"].sum(),
    "sales growth from 2023 to 2024": IN_2024["Sales"].sum() / IN_2023["Sales"].sum() - 1,
    "how many more orders in 2024 than in 2023": IN_2024["Order ID"].nunique() - IN_2023["Order ID"].nunique(),
    "how many customers spent over 20k": (_by(SALES, "Customer Name", "Sales") > 20_000).sum(),
    "unique customers in Peru": SALES[SALES["Country"] == "Peru"]["Customer Name"].nunique(),
    "average revenue per customer": _by(SALES, "Customer Name", "Sales").mean(),
    "sales by product // only 2023 // what about profit": _by(IN_2023, "Product", "Profit"),
    "sales by region // as a % of the total": _by(SALES, "Region", "Sales") / SALES["Sales"].sum(),
}
ANSWERS_ON_STAFF = {
    "current headcount by department": _by(STAFF[~HAS_LEFT], "dept", "emp_id", "count"),
    "how many leavers in 2024": (STAFF["exit_date"].dt.year == 2024).sum(),
    "avg salary, leavers included": STAFF["annual_salary"].mean(),
    "attrition rate": HAS_LEFT.mean(),
    "what % of women are remote": (STAFF[STAFF["gender"] == "F"]["remote"] == "Yes").mean(),
    "median performance rating, Legal vs Finance": _by(
        STAFF[STAFF["dept"] != "Support"], "dept", "perf_rating", "median"
    ),
    "how many people over 50 are not in Support": len(STAFF.query("age > 50 and dept != 'Support'")),
}


@pytest.mark.parametrize(
    ("table", "question"), [*(("sales", each) for each in ANSWERS), *(("staff", each) for each in ANSWERS_ON_STAFF)]
)
def test_a_question_gets_its_answer(readers, table, question):
    wanted = (ANSWERS | ANSWERS_ON_STAFF)[question]
    wanted = wanted.to_dict() if isinstance(wanted, pd.Series) else wanted
    assert readers[table].answer(*question.split(" // ")) == pytest.approx(wanted)


@pytest.mark.parametrize(
    "question",
    [
        "how many returns did we have",
        "sales by salesperson",
        "sales in Norway",
        "how much did they spend in the spa in 2024",
        "sales after tax",
        "where is Ada Moss",
        "how many customers attended",
        "how many orders did the top customer have",
    ],
)
def test_what_the_table_cannot_say_is_not_read(readers, question):
    query = readers["sales"].read(question)
    assert query is None, line_of(query)


@pytest.mark.parametrize(
    ("time", "condition"),
    [
        ("FY24", 'fiscal_year("Order Date") = 2024'),
        ("2023/24", 'fiscal_year("Order Date") = 2024'),
        ("week 2 of 2024", "\"Order Date\" = '2024-W02'"),
        ("last month", "\"Order Date\" in last('month')"),
        ("from 3 to 9 March 2024", "\"Order Date\" between '2024-03-03' and '2024-03-09'"),
    ],
)
def test_a_time_is_read_as_it_is_typed(readers, time, condition):
    assert line_of(readers["sales"].read(f"sales {time}")).endswith(f"where {condition}")


def test_no_order_of_words_crashes_the_reader(readers):
    random = np.random.default_rng(0)
    words = [word for question in ANSWERS for word in question.split()] + ["vs", "than", "not", "running", "top", "who"]
    statements = [readers["sales"].read("sales by region", " ".join(random.choice(words, 5))) for _ in range(150)]
    statements += [readers["sales"].read(" ".join(random.choice(words, 5))) for _ in range(300)]
    assert any(statements)


def test_a_time_is_of_what_was_done_and_not_of_when_the_doer_joined(workspace, write):
    joined = pd.to_datetime(["2020-01-05", "2024-02-01", "2024-03-01", "2021-06-01"])
    customers = pd.DataFrame({"customer_id": [1, 2, 3, 4], "customer_name": list("WXYZ"), "join_date": joined})
    sold = pd.to_datetime(["2024-05-01", "2023-05-01", "2025-01-01", "2025-02-01", "2025-03-01"])
    sales = pd.DataFrame({"sale_id": range(5), "customer_id": [1, 1, 2, 3, 4], "sale_date": sold, "amount": 9.5})
    workspace.add([write(customers, "customers.csv"), write(sales, "sales.csv")])
    assert workspace.questions.ask("how many customers bought in 2024").reply.outcome.rows == [[1]]
    assert workspace.questions.ask("how many customers joined in 2024").reply.outcome.rows == [[2]]
