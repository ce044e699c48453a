"""What the model is sent has to fit its context, and has to make a grammar."""

import json
from enum import Enum

from llama_cpp.llama_grammar import json_schema_to_gbnf
from pydantic import BaseModel

from helpers import by_skill, call, script
from stillroom.agent.actions import Grammar
from stillroom.agent.changes import read_wishes
from stillroom.agent.gateway import Tool
from stillroom.agent.servers import ServerTool
from stillroom.chat.turns import Turn
from stillroom.core.runs import Decision


class Size(Enum):
    SMALL = 1
    LARGE = 2


class Parcel(BaseModel):
    title: str
    size: Size
    inside: "list[Parcel]" = []


def post(parcel: Parcel, size: Size | None = None) -> str:
    """Post a parcel."""
    return ""


def test_an_enum_and_a_nested_argument_are_written_out():
    own = Tool(post)
    served = ServerTool(post, title="served", inputs=own.arguments.model_json_schema())
    elsewhere = ServerTool(post, title="elsewhere", inputs={"properties": {"a": {"$ref": "other.json#/a"}}})
    dialect = Grammar({"post": own, "served": served, "elsewhere": elsewhere})
    shape = json.dumps(dialect.request([]).shape)
    assert "$" not in shape and '"1" | "2"' in json_schema_to_gbnf(shape)
    for name in ("post", "served"):
        assert f"- {name}(parcel: {{title, size: 1|2, inside: [...]}}, size: 1|2)" in dialect.instructions()


async def test_a_column_with_a_double_quote_can_be_changed_in_words(workspace):
    def first_choice(request):
        (choice,) = request.shape["properties"]["changes"]["items"]["anyOf"]
        assert "\\" not in json.dumps(choice, ensure_ascii=False)
        return {"changes": [{"decision": choice["properties"]["decision"]["const"], "value": "Leave out"}]}

    workspace.chats.use(by_skill(changes=first_choice))
    name = 'size 12" a\\b'
    decision = Decision(key="k", what=name, why="", options={"use": "Use", "drop": "Leave out"}, value="use")
    wishes = await read_wishes(workspace.agents.consultant, f"Leave out {name}", [decision], [name])
    assert (wishes.changes, wishes.shown) == ({"k": "drop"}, [f"{name}: Leave out"])


async def test_two_results_of_digits_fit_a_model_that_takes_a_token_for_each(workspace, write):
    workspace.imports.add([write("a,b\n" + "".join(f"{n * 7919 + 10**8},{n * 104729}\n" for n in range(300)), "t.csv")])
    queries = [call("query", sql=f"SELECT a, b FROM t ORDER BY {column}") for column in "ab"]
    model = script(workspace, *queries, "Done.", context=4096)
    await workspace.chats.send(workspace.chats.open().id, "Show them", Turn(agent=True))
    text = " ".join(message["content"] for message in model.requests[2].messages)
    assert text.count("Result:") == 2
    assert sum(not letter.isalpha() for letter in text) + sum(map(str.isalpha, text)) / 4 < 4096 - 200


async def test_the_models_own_count_has_the_last_word(workspace, write):
    workspace.imports.add([write("a\n" + "".join(f"{'word ' * 9}{n}\n" for n in range(99)), "t.csv")])
    queries = [call("query", sql=f"SELECT a FROM t ORDER BY a {way}") for way in ("ASC", "DESC")]
    model = script(workspace, *queries, "Done.", context=4096)

    async def a_token_for_each_letter(text):
        return len(text)

    model.count_tokens = a_token_for_each_letter
    await workspace.chats.send(workspace.chats.open().id, "Show them", Turn(agent=True))
    assert sum(len(message["content"]) for message in model.requests[2].messages) < 4096 - 512
