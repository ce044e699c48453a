"""Questions about the project itself."""

from dataclasses import replace

import pytest

from stillroom.chat.intents import AboutProject
from stillroom.chat.routing import Context, route

SHOP = Context(tables={"orders": ["Order Date", "Sales", "Profit", "Client"], "clients": ["Client", "Town"]})
WORDINGS = {
    "contents": ["What's in this project?", "what data do we have", "which files have I loaded?"],
    "tables": ["What tables are there?", "list the tables", "how many rows in each table?", "show me all tables"],
    "table count": ["how many tables do we have?"],
    "documents": ["which documents are loaded?", "Can you list my documents, please?"],
    "document count": ["How many documents are there?"],
    "models": ["what models have we built?"],
    "columns": [
        "what columns are there?",
        "Which fields does the orders table have?",
        "column names",
        "tell me what columns we have",
        "What are the columns in this dataset?",
        "list all columns of clients",
    ],
    "column count": ["how many columns?", "How many columns does the table have?", "number of columns in orders"],
    "measures": ["what measures are available?", "which KPIs can I use"],
    "size": ["How many rows and columns are there?", "how big is the data?", "what's the shape of the table"],
    "row": ["what does each row represent?", "What is a row in orders?"],
    "dates": ["What dates does the data cover?", "what's the date range", "how far back does the data go?"],
    "links": ["How are the tables linked?", "how do orders and clients relate?", "how does orders join to clients"],
    "accuracy": [
        "How accurate is the model?",
        "model accuracy",
        "is the churn model any good?",
        "can I trust the model",
    ],
    "target": ["What does the model predict?", "which features does our model use?"],
    "meaning": ["What does Sales mean?", "how is margin calculated?", "what is the Town column?"],
}
OF_THE_DATA = [
    "how many rows have no client?",
    "How many columns have missing values?",
    "which columns are correlated with profit",
    "what is the date range of orders from Leeds?",
    "how big is the largest order?",
    "how big is orders",
    "how are sales related to profit?",
    "how many clients are there?",
    "what is the sales mean?",
    "What is the mean of the Sales column?",
    "show sales in a table",
    "list the clients in orders",
    "what dates does Acme cover",
]


@pytest.mark.parametrize(("topic", "text"), [(topic, text) for topic, texts in WORDINGS.items() for text in texts])
def test_each_wording_has_its_topic(topic, text):
    assert route(text, SHOP).topic == topic


@pytest.mark.parametrize("text", OF_THE_DATA)
def test_a_question_about_the_data_is_none_of_them(text):
    assert not isinstance(route(text, SHOP), AboutProject)


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("How many tables are there?", Context(tables={"bookings": ["table_no", "guests"]})),
        ("What documents do we have?", Context(tables={"Documents": ["id", "title"]})),
        ("What models are there?", Context(tables={"cars": ["Model", "price"]}, has_a_model=True)),
        ("How reliable is the Golf model?", Context(tables={"cars": ["Model", "price"]})),
        ("Which fields are there?", Context(tables={"harvest": ["Field", "tonnes"]})),
        ("model accuracy", Context(tables={"trials": ["model", "accuracy"]}, has_a_model=True)),
        ("How accurate is the model?", replace(SHOP, documents={"paper.pdf": 9})),
        ("What does Sales mean?", replace(SHOP, documents={"paper.pdf": 9}, chosen_documents=["paper.pdf"])),
    ],
)
def test_the_projects_own_use_of_a_word_comes_first(text, context):
    assert not isinstance(route(text, context), AboutProject)


async def test_the_records_answer(workspace, write):
    orders = "".join(f"{n},2024-0{1 + n % 3}-1{n % 10},C{n % 4},{10 * n}.5,{n}.25\n" for n in range(1, 25))
    clients = "Client ID,Town\nC0,Leeds\nC1,York\nC2,Hull\nC3,York\n"
    workspace.add(
        [write(f"Order ID,Day,Client ID,Sales,Profit\n{orders}", "orders.csv"), write(clients, "clients.csv")]
    )
    workspace.catalogues.teach_measure("orders", "cut", "sum(Profit) / sum(Sales)")

    async def ask(text):
        reply = await workspace.chats.send(workspace.chats.open().id, text)
        assert reply.status == "answered", reply.text
        return reply.outcome.rows if reply.outcome else reply.text

    assert await ask("what tables are there?") == [["orders", 24, 5], ["clients", 4, 2]]
    assert [name for name, *_ in await ask("what columns does clients have?")] == ["Client ID", "Town"]
    assert len(await ask("what columns are there?")) == 7
    assert await ask("how many columns are in orders?") == [[5]]
    assert await ask("how many rows and columns does the orders table have?") == [[24, 5]]
    assert await ask("what period does the data cover?") == [["2024-01-11", "2024-03-18"]]
    assert await ask("how are the tables related?") == [["orders", "Client ID", "clients", "Client ID"]]
    assert await ask("which documents are there?") == "The project has no documents."
    assert "sum(Profit) / sum(Sales)" in await ask("how is cut calculated?")
    assert "an amount, which adds up" in await ask("what does sales mean?")
    refusal = await workspace.chats.send(workspace.chats.open().id, "how accurate is the model?")
    assert refusal.status == "unanswerable" and "No model has been built" in refusal.text


async def test_a_model_is_described_from_its_test(finished):
    (model,) = finished.project.models.all()
    chat = finished.chats.open().id
    accuracy = await finished.chats.send(chat, "How accurate is the model?")
    assert model.result.headline in accuracy.text and f"{model.result.test_rows} test rows" in accuracy.text
    target = await finished.chats.send(chat, "What does the model predict?")
    assert f"predicts “{finished.project.runs[model.run].framing.target}”" in target.text
    assert set(model.read.versions) <= set(target.read.versions)
