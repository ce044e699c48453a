"""The local model's own work, with a real small model: saved states, grammars and threads."""

import asyncio
import json
from enum import StrEnum

import pytest
from pydantic import BaseModel

from stillroom.core.errors import StillroomError
from stillroom.core.paths import user_folder
from stillroom.core.settings import Settings
from stillroom.inference import cores, states
from stillroom.inference.interface import Request, complete
from stillroom.inference.local import LocalModel
from stillroom.inference.prompts import Undated
from stillroom.inference.shapes import literal
from stillroom.inference.writer import Writer

RULES = "Answer briefly. " * 30
FRANCE = "What is the capital of France?"
AWKWARD = ['size 5" pipe', "back\\slash", "größe 名前", "two\nlines", "a]|#b", "<|im_end|>"]


def asking(*texts, **fields):
    roles = ["system", *["user", "assistant"] * len(texts)]
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]
    return Request(messages=messages, **{"most_tokens": 12} | fields)


def reply(writer, request):
    """The text, and how many tokens were read for it."""
    before = writer.reader.tokens_read
    return "".join(writer.reply(request)), writer.reader.tokens_read - before


@pytest.fixture
def writer(small_model):
    return Writer(str(small_model), 1024)


@pytest.fixture
def model(small_model):
    made = LocalModel(small_model, Settings())
    yield made
    made.close()


@pytest.mark.parametrize("rewinds", [True, False])
def test_a_prompts_start_is_read_once_also_where_the_model_cannot_rewind(writer, rewinds):
    writer.reader.states.rewinds = rewinds
    _, first = reply(writer, asking(RULES, "Name a colour."))
    text, second = reply(writer, asking(RULES, FRANCE, stop=["ris"]))
    assert first > 90 and second < 25 and text.endswith("Pa")


def test_a_model_that_cannot_rewind_goes_on_from_its_last_step(writer):
    writer.reader.states.rewinds = False
    reply(writer, asking("Be brief.", RULES))
    assert reply(writer, asking("Be brief.", RULES, "Not what it wrote.", FRANCE))[1] < 35


@pytest.mark.parametrize("rewinds", [True, False])
def test_each_start_that_was_read_ahead_comes_back_after_other_prompts(writer, rewinds):
    writer.reader.states.rewinds = rewinds
    starts = {name: (RULES, f"My dog is called {name}. " * 5, "Noted.") for name in ("Rex", "Bella")}
    (text, first), (_, second) = (reply(writer, asking(*s, saved=[1, 3], most_tokens=0)) for s in starts.values())
    assert text == "" and second < first - 90
    reply(writer, asking("Something else.", "Hello."))
    for name, start in starts.items():
        text, read = reply(writer, asking(*start, "What is my dog called?", saved=[1, 3]))
        assert name in text and read < 15


def test_only_a_stock_message_is_kept_on_disk_and_a_damaged_copy_is_read_again(writer, small_model):
    reply(writer, asking("Private. " * 9, FRANCE, saved=[1]))
    assert not list(user_folder("prompts").iterdir())
    request = asking(RULES, "Private.", "Noted.", FRANCE, saved=[1, 3], is_stock=True)
    _, cold = reply(writer, request)
    (file,) = user_folder("prompts").iterdir()
    text, warm = reply(Writer(str(small_model), 1024), asking(RULES, FRANCE, is_stock=True))
    assert "Paris" in text and warm < 15
    file.write_bytes(file.read_bytes()[:-4] + b"oops")
    assert reply(Writer(str(small_model), 1024), request)[1] > cold - 5


def test_the_states_used_longest_ago_make_room(monkeypatch, write):
    monkeypatch.setattr(states, "MOST_BYTES", 25)
    kept = states.States(rewinds=True)
    for tokens in ((1, 1), (2, 2)):
        kept.keep(tokens, bytearray(10))
    kept.use((1, 1))
    kept.keep((3, 3), bytearray(10))
    assert [kept.reach(kept.nearest((n, n, 0)), (n, n, 0)) for n in (1, 2, 3)] == [2, 0, 2]
    stock = states.StockStates(write(b"GGUF", "m.gguf"), "1")
    for number in range(states.MOST_FILES + 2):
        stock.save((number,), bytearray(b"state"))
    assert len(list(user_folder("prompts").iterdir())) == states.MOST_FILES


def test_a_template_does_not_learn_the_date():
    assert not any(map(str.isdigit, Undated('{{ strftime_now("%d %B %Y") }}', "", "")(messages=[]).prompt))


def test_what_a_grammar_forces_is_read_in_one_go(writer, monkeypatch):
    passes, append = [], writer.reader.append
    monkeypatch.setattr(writer.reader, "append", lambda tokens: passes.append(tokens) or append(tokens))
    before, after = "As all the world has known for a long time, it is ", ", and that is the end of the matter."
    grammar = f'root ::= {literal(before)} ("Paris" | "Pasta") {literal(after)}'
    text, _ = reply(writer, asking("Be brief.", FRANCE, grammar=grammar, shape={"type": "null"}, most_tokens=60))
    assert text == f"{before}Paris{after}" and len(passes) < 6


def test_a_reply_under_a_grammar_is_whole_or_fails(writer):
    with pytest.raises(ValueError, match="before the reply was whole"):
        reply(writer, asking("Be brief.", FRANCE, grammar="root ::= [a-z ]{400}"))


class Unit(StrEnum):
    INCH = 'in "'


class Part(BaseModel):
    unit: Unit
    corner: tuple[bool, None]


class Order(BaseModel):
    part: Part


def test_definitions_are_found_where_a_tool_left_them(writer):
    shape = {"type": "object", "properties": {"arguments": Order.model_json_schema()}, "required": ["arguments"]}
    text, _ = reply(writer, asking("Be brief.", "Order one part.", shape=shape, most_tokens=200))
    assert Order.model_validate(json.loads(text)["arguments"]).part.unit == Unit.INCH


def test_any_name_can_be_a_key_or_a_choice(writer):
    shape = {"properties": {name: {"enum": [name]} for name in AWKWARD}, "required": AWKWARD}
    text, _ = reply(writer, asking("Be brief.", "Go.", shape=shape, most_tokens=200))
    assert json.loads(text) == {name: name for name in AWKWARD}


def test_a_shape_may_hold_itself(writer):
    shape = {"type": "array", "items": {"$ref": "#"}, "minItems": 1}
    assert reply(writer, asking("Be brief.", "Go.", shape=shape))[0].startswith("[[[[")


def test_a_long_token_is_written_whole(writer):
    text, _ = reply(writer, asking("Be brief.", "Go.", grammar=f'root ::= "a" {literal("-" * 150)}', most_tokens=40))
    assert text == "a" + "-" * 150


@pytest.mark.parametrize(
    ("shape", "fits"),
    [
        ({"type": "array", "items": {"type": "boolean"}, "minItems": 2, "maxItems": 2}, lambda got: len(got) == 2),
        ({"type": "array", "items": {"const": 1}, "maxItems": 1}, lambda got: got in ([], [1])),
        ({"type": "string", "minLength": 2, "maxLength": 4}, lambda got: 2 <= len(got) <= 4),
        ({"properties": {"a": {"const": 1}, "b": {"const": 2}}}, lambda got: got.items() <= {("a", 1), ("b", 2)}),
        ({"type": "object", "properties": {}}, lambda got: got == {}),
        ({"type": ["integer", "null"]}, lambda got: got is None or isinstance(got, int)),
    ],
)
def test_a_reply_keeps_to_its_shape(writer, shape, fits):
    assert fits(json.loads(reply(writer, asking("Be brief.", FRANCE, shape=shape, most_tokens=40))[0]))


async def test_no_faulty_form_ends_the_process(model):
    assert await model.count_tokens("the cat 1234") == 7
    process = model.process
    faulty = [
        *({"shape": shape} for shape in ({"$ref": "#/$defs/Gone"}, {"enum": []}, {"$ref": "#"}, {"properties": 3})),
        *({"grammar": f"root ::= {rule}"} for rule in ('"open', "gone", 'root "a"', "[z-a]")),
        {"grammar": 'other ::= "a"'},
        {"grammar": f'root ::= {"(" * 100_000}"a"{")" * 100_000}'},
    ]
    for form in faulty:
        with pytest.raises(StillroomError, match="could not reply"):
            await complete(model, asking("Be brief.", FRANCE, **form))
    assert "Paris" in await complete(model, asking("Be brief.", FRANCE)) and model.process is process


async def test_reading_ahead_gives_way_to_a_question(model):
    ahead = [complete(model, asking(word * 2000, most_tokens=0, is_stock=True)) for word in ("one ", "two ")]
    replies = await asyncio.gather(*ahead, complete(model, asking("Be brief.", FRANCE)))
    assert replies[:2] == ["", ""] and "Paris" in replies[2] and not list(user_folder("prompts").iterdir())


def test_cores_that_other_programs_use_are_left_to_them(monkeypatch):
    readings = [(0, 0), (1, 3.9), (2, 6.9), (2.01, 6.9), (3, 7), (4, 15)]
    monkeypatch.setattr(cores, "read_clocks", lambda: cores.Clocks(*readings.pop(0)))
    monkeypatch.setattr(cores, "most_threads", lambda: 4)
    free = cores.FreeCores()
    assert [free.threads() for _ in range(5)] == [4, 3, 3, 1, 4]
